"""Provides the code shared by the commands that copy Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gateway.cli._context import CommandContext
from gateway.errors import StateError, WorkspaceError
from gateway.memory.store.transfer import Transfer
from gateway.state.database_files import SharedFiles

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that differ.")
folder_argument = click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")


def shared_files(context: CommandContext) -> SharedFiles:
    if context.database.dialect == "sqlite":
        raise StateError("With SQLite, the workspace folder is the Markdown itself. Give --state postgresql://...")
    return SharedFiles(context.database, context.name)


def chosen_folder(context: CommandContext, *given: Path | None) -> Path:
    if folder := next(filter(None, (*given, context.settings.workspace)), None):
        return folder
    raise click.UsageError("Name the folder.")


@contextmanager
def copying() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(f"{error.filename!r} cannot be copied: {error.strerror}.") from error


def report(transfer: Transfer) -> str:
    left = f" {transfer.outdated} left out: changed or removed in the database since their import (see --overwrite)."
    return f"Files: {transfer.copied} copied, {transfer.same} already there." + (left if transfer.outdated else "")
