"""Implements `gateway serve`."""

import gc
from pathlib import Path

import click

from gateway.cli._context import config_option, state_option, workspace_option


@click.command("serve")
@click.option("--upstream", metavar="URL", help="The model server, such as https://api.openai.com/v1.")
@click.option("--host", metavar="ADDRESS", help="The address to listen on (127.0.0.1).")
@click.option("--port", type=int, help="The port to listen on (8787).")
@click.option("--workers", type=int, help="How many processes serve (1).")
@click.option("--shadow", flag_value=True, default=None, help="Change nothing; only report what would be saved.")
@workspace_option
@config_option
@state_option
def command(config: Path | None, **flags: object) -> None:
    """Run the gateway."""
    gc.disable()  # what is imported lives until exit. The server turns the collector on again.
    from gateway.runtime.process import Launch
    from gateway.server.run import serve

    serve(Launch(config, flags))
