"""Implements `gateway key`."""

import secrets
from pathlib import Path

import click

from gateway.cli._context import config_option, settings_file, state_option
from gateway.errors import SettingsError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.settings.server import KEY_PREFIX


@click.command("key")
@click.option("--url", is_flag=True, help="Instead, print a secret address for a gateway that has no keys.")
@config_option
@state_option
def command(url: bool, config: Path | None, state: str | None) -> None:
    """Make a gateway key for a tenant, and the hash that goes in the settings."""
    from gateway.runtime.config import key_hash

    if url:
        _print_secret_address(load_settings(settings_file(config), state=state))
        return
    key = f"gw-{secrets.token_urlsafe(32)}"
    click.echo(f"Key, shown only now:   {key}\nFor key_hashes:        {key_hash(key)}")


def _print_secret_address(settings: Settings) -> None:
    from gateway.runtime.accounts import make_secret, secret_file

    if settings.server.access_key_env or settings.tenants:
        raise SettingsError(f"This gateway has keys. To send one in the URL, start its path with {KEY_PREFIX}KEY.")
    address = settings.server.address + KEY_PREFIX + make_secret(settings)
    click.echo(f"Base URL:    {address}/v1\nInspector:   {address}/gateway/")
    click.echo(f"Whoever has it can read your memory. To revoke it, delete {secret_file(settings)}.")
