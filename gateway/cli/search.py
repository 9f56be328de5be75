"""Implements `index` and `search`."""

import datetime as dt
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gateway.assemble.search_pass import Query, search_pass
from gateway.cli.context import CommandContext, with_context
from gateway.cli.output import printable
from gateway.errors import WorkspaceError
from gateway.memory.index.block import caption, entry
from gateway.memory.index.ranking import Snippet, rank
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


@click.command("index")
@with_context
def index_command(context: CommandContext) -> None:
    """Index the workspace and fetch the model now, so that the first start is quick."""
    with indexed(context) as (workspace, registry):
        corpus = workspace.corpus
        click.echo(f"{len(corpus.documents()):,} files, {corpus.size:,} chunks, {corpus.tokens:,} tokens.")
        if corpus.size:
            click.echo(f"{corpus.embedded():,} chunks have embeddings. {printable(registry.meaning)}")
        else:
            click.echo("Nothing to search: memory is read from MEMORY.md, MEMORY_FULL.md and memory/.")
        if workspace.problems:
            raise WorkspaceError(f"Not indexed: {printable(', '.join(workspace.problems))}. The warnings say why.")


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most matches to show.")
@click.option("--json", "as_json", is_flag=True, help="Print the matches as a list of objects.")
@with_context
def search_command(context: CommandContext, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the notes that best match a query, and which of them the search pass would inject."""
    text, now, settings = " ".join(query), dt.datetime.now().astimezone(), context.settings.search
    with indexed(context) as (workspace, library):
        library.expect_language([workspace.corpus], text)
        library.wait()
        found = search_pass([workspace.corpus], Query(text, now, settings.budget_tokens), settings)
        ranked = {snippet.chunk: snippet for snippet in (*rank(workspace.corpus, text, now, limit), *found.snippets)}
    matches = sorted(ranked.values(), key=lambda snippet: -snippet.score)[:limit]
    if as_json:
        rows = [_as_object(snippet, injected=snippet in found.snippets) for snippet in matches]
        click.echo(json.dumps(rows, ensure_ascii=False, indent=2).encode("utf-8", "backslashreplace"))
        return
    for snippet in matches:
        click.echo(_as_lines(snippet, injected=snippet in found.snippets))
    click.echo(f"{'* would be injected' if found.block else 'Nothing would be injected'}: {found.reason}.")


def _as_object(snippet: Snippet, *, injected: bool) -> dict[str, object]:
    chunk = snippet.chunk
    return {
        "path": chunk.path,
        "start": chunk.start,
        "end": chunk.end,
        "date": chunk.date and chunk.date.isoformat(),
        "headings": chunk.headings,
        "lead": chunk.lead,
        "text": chunk.text,
        "superseded": bool(chunk.traits and chunk.traits.superseded),
        "score": round(snippet.score, 4),
        "injected": injected,
    }


def _as_lines(snippet: Snippet, *, injected: bool) -> str:
    mark = "*" if injected else " "
    return f"{mark} {snippet.score:.2f}  {printable(caption(snippet.chunk))}\n        {printable(entry(snippet.chunk))}"
