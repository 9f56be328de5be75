"""Implements `index` and `search`."""

import datetime as dt
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.cli.context import CommandContext, json_option, with_context
from gateway.cli.output import print_json, printable, progress
from gateway.errors import WorkspaceError
from gateway.memory.core.selection import selection_of
from gateway.memory.index.block import caption, entry
from gateway.memory.index.ranking import Snippet, rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace

_REDRAW_SECONDS = 0.2


@contextmanager
def indexed(context: CommandContext) -> Iterator[tuple[Workspace, CorpusRegistry]]:
    """Yields the workspace once it is indexed, and shows the progress until then."""
    tokens.load_vocabulary()
    with closing(CorpusRegistry(context.settings.search, context.database, context.settings.clients)) as registry:
        workspace = registry.workspace(context.workspace(), context.row_key)
        with progress(Embedding=1) as show:
            workspace.load()
            while not workspace.ready.wait(_REDRAW_SECONDS):
                show("Embedding", workspace.corpus.embedded(), workspace.corpus.size)
        yield workspace, registry


@click.command("index")
@with_context
def index_command(context: CommandContext) -> None:
    """Index the workspace and fetch the model now, so that the first start is quick."""
    with indexed(context) as (workspace, registry):
        selection_of(workspace, context.settings.bootstrap, patience=None)  # this saves the judgement of each line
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
@json_option
@with_context
def search_command(context: CommandContext, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the notes that best match a query, and which of them the search pass would inject."""
    text, now, settings = " ".join(query), dt.datetime.now().astimezone(), context.settings.search
    with indexed(context) as (workspace, registry):
        registry.expect_language([workspace.corpus], text)
        registry.wait()
        found = search_pass([workspace.corpus], Query(text, now, settings.budget_tokens), settings)
        ranked = {snippet.chunk: snippet for snippet in (*rank(workspace.corpus, text, now, limit), *found.snippets)}
    matches = sorted(ranked.values(), key=lambda snippet: -snippet.score)[:limit]
    if as_json:
        rows = [_as_object(snippet, injected=snippet in found.snippets) for snippet in matches]
        print_json(rows)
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
