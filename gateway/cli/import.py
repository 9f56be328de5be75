"""Implements `gateway import`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from gateway.cli._context import (
    agent_option,
    config_option,
    open_context,
    state_option,
    tenant_option,
    workspace_option,
)
from gateway.cli._table import printable
from gateway.memory.imports import importer
from gateway.memory.imports.archive import ExportError
from gateway.state.files import IMPORTED_FOLDER

_MAX_LISTED = 10
_LINES_WHEN_PIPED = 4
_QUIET_BELOW = {"Reading": 10 << 20, "Writing": 100}


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--whole", is_flag=True, help="Keep long messages and replies whole, not only their beginnings.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and write nothing.")
@workspace_option
@config_option
@state_option
@agent_option
@tenant_option
def command(path: Path, whole: bool, dry_run: bool, **place: Any) -> None:
    """Turn a ChatGPT or Claude data export into searchable notes.

    PATH is the zip archive, its unpacked folder, or a conversations.json. A second import adds only what is new.
    """
    try:
        # Unlike `with_context`, this does not load the tokenizer, which would double the memory needed.
        with open_context(**place) as context, _progress() as progress:
            report = importer.import_export(path, context.workspace(), whole=whole, dry_run=dry_run, progress=progress)
    except ExportError as error:
        raise ExportError(f"{printable(str(error))} Nothing was changed.") from error
    for problem in report.unreadable[:_MAX_LISTED]:
        click.echo(f"Skipped {printable(problem)}", err=True)
    click.echo("\n".join(_summary(report, whole=whole, dry_run=dry_run)))


def _summary(report: importer.Report, *, whole: bool, dry_run: bool) -> Iterator[str]:
    if report.messages:
        yield (
            f"{'Would add' if dry_run else 'Added'} {_counted(report.messages, 'message')} from "
            f"{report.conversations:,} of {_counted(report.found, 'conversation')} to {IMPORTED_FOLDER}/."
        )
    else:
        yield f"Nothing is new in {_counted(report.found, 'conversation')}."
    if report.redacted:
        yield f"Secrets were left out of {_counted(report.redacted, 'message')}."
    if report.shortened:
        yield f"Shortened {_counted(report.shortened, 'long message')}." + " --whole keeps more." * (not whole)
    if report.private:
        yield f"Left out {_counted(report.private, 'conversation')} that you had marked not to be remembered."
    if report.unreadable:
        yield f"Skipped {_counted(len(report.unreadable), 'conversation')} that could not be read."
    if report.messages and not dry_run:
        yield "A running gateway indexes the notes by itself. To do it now, run `gateway index`."


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def _progress() -> Iterator[importer.Progress]:
    """Shows progress on stderr: a bar on a terminal, and otherwise a few lines for each long step."""
    console, reported = Console(stderr=True), set[tuple[str, int]]()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Opening", total=None)

        def show(step: str, done: int, total: int) -> None:
            bar.update(task, description=step, completed=done, total=total)
            part = done * _LINES_WHEN_PIPED // max(total, 1)
            if part and total >= _QUIET_BELOW[step] and not console.is_terminal and (step, part) not in reported:
                reported.add((step, part))
                click.echo(f"{step}: {done / total:.0%}", err=True)

        yield show
