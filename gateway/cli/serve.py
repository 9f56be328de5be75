"""Implements the commands that prepare and run a gateway: `init`, `key`, `serve` and `mcp`.

Each imports its own libraries when it runs, because they have none in common.
"""

import asyncio
import gc
import secrets
import shlex
import shutil
from pathlib import Path

import click

from gateway import tokens
from gateway.cli.context import (
    CommandContext,
    config_option,
    find_target,
    state_option,
    with_context,
    workspace_option,
)
from gateway.errors import SettingsError
from gateway.resources import BUNDLED
from gateway.settings import Settings
from gateway.settings.reference import reference
from gateway.settings.server import KEY_PREFIX

_HOOK = "hooks/example.py"


@click.command("init")
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False), default=".", metavar="[DIR]")
def init_command(folder: Path) -> None:
    """Write a settings file, a sample workspace and an example hook. Nothing that exists is changed."""
    from gateway.cli.output import writing

    settings = reference({"workspace": "workspace", "bootstrap.hooks": [*Settings().bootstrap.hooks, _HOOK]})
    writers = {
        "gateway.yaml": lambda path: path.write_text(settings, encoding="utf-8"),
        # The folder is copied whole or not at all, so that sample notes are never mixed with real ones.
        "workspace": lambda path: shutil.copytree(BUNDLED / "workspace_sample", path, copy_function=shutil.copyfile),
        _HOOK: lambda path: shutil.copyfile(BUNDLED / "config/example_hook.py", path),
        "request.json": lambda path: shutil.copyfile(BUNDLED / "config/request.json", path),
    }
    for name, write in writers.items():
        path = folder / name
        click.echo(f"{'kept   ' if path.exists() else 'written'}  {path}")
        if not path.exists():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path)  # type: ignore[no-untyped-call]
                path.chmod(0o700 if path.is_dir() else 0o600)  # settings and notes are no other account's to read
    config, request = (shlex.quote(str(folder / name)) for name in ("gateway.yaml", "request.json"))
    click.echo(f"\nSee the saving:  gateway explain {request} --config {config}")
    click.echo(f"Then serve:      gateway serve --config {config} --upstream https://api.openai.com/v1")


@click.command("key")
@click.option("--url", is_flag=True, help="Instead, print a secret address for a gateway that has no keys.")
@config_option
@state_option
def key_command(url: bool, config: Path | None, state: str | None) -> None:
    """Make a gateway key for a tenant, and the hash that goes in the settings."""
    from gateway.runtime.config import key_hash

    if url:
        _print_secret_address(find_target(None, config, state).settings)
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


@click.command("serve")
@click.option("--upstream", metavar="URL", help="The model server, such as https://api.openai.com/v1.")
@click.option("--host", metavar="ADDRESS", help="The address to listen on (127.0.0.1).")
@click.option("--port", type=int, help="The port to listen on (8787).")
@click.option("--workers", type=int, help="How many processes serve (1).")
@click.option("--shadow", flag_value=True, default=None, help="Change nothing; only report what would be saved.")
@workspace_option
@config_option
@state_option
def serve_command(config: Path | None, **flags: object) -> None:
    """Run the gateway."""
    gc.disable()  # what is imported lives until exit. The server turns the collector on again.
    from gateway.runtime.process import Launch
    from gateway.server.run import serve

    serve(Launch(config, flags))


@click.command("mcp")
@with_context
def mcp_command(context: CommandContext) -> None:
    """Serve the memory tools over MCP, on standard input and output."""
    from gateway.runtime.audit import open_caller
    from gateway.server.mcp import serve_stdio

    context.workspace()
    tokens.load_vocabulary()
    with open_caller(context.settings, context.database, context.name) as caller:
        workspace = caller.tenant.require_workspace()
        workspace.start()
        workspace.refresh()
        try:
            asyncio.run(serve_stdio(caller.tenant))
        finally:
            caller.tenant.recorder.record_queued()
