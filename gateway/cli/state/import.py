"""Implements `gateway state import`."""

from pathlib import Path

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.state._transfer import chosen_folder, copying, folder_argument, overwrite_option, report, shared_files
from gateway.memory.store.transfer import import_folder
from gateway.state.files import Folder


@click.command("import")
@folder_argument
@click.option("--from", "source", type=click.Path(path_type=Path), metavar="DIR", help="The same as DIR.")
@overwrite_option
@with_context
def command(context: CommandContext, folder: Path | None, source: Path | None, overwrite: bool) -> None:
    """Copy a folder's Markdown, recorded memories and backups into PostgreSQL. By default, the workspace's."""
    with copying():
        shared = shared_files(context)
        click.echo(report(import_folder(Folder(chosen_folder(context, folder, source)), shared, overwrite=overwrite)))
