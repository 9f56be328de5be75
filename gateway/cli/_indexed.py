"""Indexes a workspace for the duration of one command."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gateway.cli._context import CommandContext
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace

_REDRAW_SECONDS = 0.2
_LINES_WHEN_PIPED = 10


@contextmanager
def indexed(context: CommandContext) -> Iterator[tuple[Workspace, CorpusRegistry]]:
    """Yields the indexed workspace. Progress goes to stderr, as a bar on a terminal or else a line every 10%."""
    with closing(CorpusRegistry(context.settings.search, context.database, context.settings.clients)) as registry:
        workspace = registry.workspace(context.workspace(), context.row_key)
        console = Console(stderr=True)
        columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            task, reported = progress.add_task("Reading", total=None), 0
            workspace.load()
            total = workspace.corpus.size
            while not workspace.ready.wait(_REDRAW_SECONDS):
                done = workspace.corpus.embedded()
                progress.update(task, description="Embedding" if done else "Loading", completed=done, total=total)
                if not console.is_terminal and done * _LINES_WHEN_PIPED // max(total, 1) > reported:
                    reported = done * _LINES_WHEN_PIPED // total
                    click.echo(f"Embedded {done:,} of {total:,} chunks.", err=True)
        yield workspace, registry
