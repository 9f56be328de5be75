"""Implements `gateway state export`."""

from pathlib import Path

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.state._transfer import chosen_folder, copying, folder_argument, overwrite_option, report, shared_files
from gateway.memory.store.transfer import export_folder


@click.command("export")
@folder_argument
@click.option("--to", "target", type=click.Path(path_type=Path), metavar="DIR", help="The same as DIR.")
@overwrite_option
@with_context
def command(context: CommandContext, folder: Path | None, target: Path | None, overwrite: bool) -> None:
    """Write the Markdown, recorded memories and backups in PostgreSQL to a folder. By default, the workspace."""
    with copying():
        click.echo(
            report(export_folder(shared_files(context), chosen_folder(context, folder, target), overwrite=overwrite))
        )
