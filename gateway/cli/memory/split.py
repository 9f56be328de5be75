"""Implements `gateway memory split`."""

from pathlib import Path

import click

from gateway import tokens
from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._view import one_line
from gateway.errors import WorkspaceError
from gateway.memory.upkeep.split import FULL, INDEX, Split, propose_split
from gateway.state.files import Folder


@click.command("split")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--characters", type=click.IntRange(min=100), default=1000, help="The room for the list of sections.")
@with_context
def command(context: CommandContext, folder: Path | None, characters: int) -> None:
    """Propose a short MEMORY.md and a MEMORY_FULL.md, as new files in FOLDER. With no FOLDER, print the index."""
    files = context.workspace()
    split = propose_split(files, characters)
    if folder is None:
        click.echo("\n".join(map(one_line, split.index.splitlines())))
    elif isinstance(files, Folder) and _is_searched(folder.resolve(), files.root):
        raise WorkspaceError(f"The gateway would read what is in {folder} as memory. Choose another folder.")
    else:
        _write(split, folder)
        click.echo(f"Wrote {folder / INDEX} and {folder / FULL}. To use them, copy both into the workspace.")
    before, after = tokens.count(split.original), tokens.count(split.index)
    verdict = "" if after < before else " It is short enough as it is."
    click.echo(f"{INDEX} would go from {before:,} tokens to {after:,}.{verdict}", err=True)


def _is_searched(folder: Path, workspace: Path) -> bool:
    return folder == workspace or folder.is_relative_to(workspace / "memory")


def _write(split: Split, folder: Path) -> None:
    contents = {folder / FULL: split.full, folder / INDEX: split.index.encode()}
    try:
        if taken := next((path for path in contents if path.exists()), None):
            raise WorkspaceError(f"{taken} exists, and split replaces nothing. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, data in contents.items():
            path.touch(0o600, exist_ok=False)
            path.write_bytes(data)
    except OSError as error:
        raise WorkspaceError(f"{folder} cannot be written: {error.strerror}. Choose another folder.") from error
