"""Implements `gateway search`."""

import datetime as dt
import json
from typing import TYPE_CHECKING

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli._table import printable

if TYPE_CHECKING:
    from gateway.memory.index.ranking import Snippet


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most matches to show.")
@click.option("--json", "as_json", is_flag=True, help="Print the matches as a list of objects.")
@with_context
def command(context: CommandContext, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the notes that best match a query, and which of them the search pass would inject."""
    from gateway.assemble.search_pass import Query, search_pass
    from gateway.cli._indexed import indexed
    from gateway.memory.index.ranking import rank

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


def _as_object(snippet: "Snippet", *, injected: bool) -> dict[str, object]:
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


def _as_lines(snippet: "Snippet", *, injected: bool) -> str:
    from gateway.memory.index.block import caption, entry

    mark = "*" if injected else " "
    return f"{mark} {snippet.score:.2f}  {printable(caption(snippet.chunk))}\n        {printable(entry(snippet.chunk))}"
