"""Implements `index`, `search` and `eval`, which build the search, try it and measure it."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Annotated

import click
from pydantic import BeforeValidator, Field, ValidationError

from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.cli.context import CommandContext, json_option, with_context
from gateway.cli.output import print_json, print_table, printable, progress, writing
from gateway.errors import GatewayError, SettingsError, WorkspaceError
from gateway.language.sentences import counted
from gateway.language.terms import letters
from gateway.memory.core.selection import selection_of
from gateway.memory.index.block import caption, entry
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.ranking import Snippet, rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace
from gateway.settings.load import read_document
from gateway.settings.memory import SearchSettings
from gateway.settings.section import SettingsGroup

_REDRAW_SECONDS = 0.2


_Texts = Annotated[
    tuple[Annotated[str, Field(pattern=r"[^\W_]")], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given or ()),
]

_WIDTH, _HEIGHT = 560, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 520, 50, 280
_INK, _GRID, _LINE = "#333", "#ddd", "#1f6feb"

_BUDGETS = (100, 200, 500, 1000, 2000)
_BAR_WIDTH = 30
_MISSES_SHOWN = 20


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
        click.echo(f"Files: {len(corpus.documents()):,}. Chunks: {corpus.size:,}. Tokens: {corpus.tokens:,}.")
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


class Case(SettingsGroup):
    """Holds one question of an evaluation file."""

    ask: str = Field(min_length=1)
    needs: _Texts = ()
    """Lists words from each note that the answer needs. If it is empty, nothing should be injected."""
    earlier: _Texts = ()
    """Lists the turns before the question."""
    scheduled: bool = False
    """Is true if `ask` is a scheduled job, which no person wrote."""
    checklist: _Texts = ()
    """Lists the jobs in HEARTBEAT.md, if `ask` is a heartbeat."""


class _Cases(SettingsGroup):
    questions: tuple[Case, ...] = Field(min_length=1)


@dataclass(frozen=True, slots=True)
class Miss:
    """Describes a needed note that was not injected, and why."""

    ask: str
    needs: str
    reason: str


@dataclass(frozen=True, slots=True)
class Result:
    """Holds the figures for one token budget."""

    budget: int
    recall: float | None
    """Gives the mean fraction of a question's needs that were injected."""
    mean_tokens: float
    noise: float | None
    """Gives the fraction of the prompts with no needs that still got an injection."""
    misses: tuple[Miss, ...]


def read_cases(file: Path) -> tuple[Case, ...]:
    try:
        document = read_document(file)
        return _Cases.model_validate(document.values).questions
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = next(part for part in reversed(error["loc"]) if isinstance(part, str))
        problem = f"{document.place(error['loc'])}: {key} is wrong ({error['msg']})."
    except SettingsError as error:
        problem = str(error).removesuffix(" `gateway init` writes one.")
    raise SettingsError(f"{problem} The file holds `questions:`, a list of entries with `ask` and `needs`.")


def unanswerable(corpus: Corpus, cases: Sequence[Case]) -> list[str]:
    """Returns the needs that no note contains, which are probably mistyped."""
    memory = letters(" ".join(chunk.text for chunks in corpus.documents().values() for chunk in chunks))
    return [need for case in cases for need in case.needs if letters(need) not in memory]


def evaluate(corpus: Corpus, cases: Sequence[Case], budget: int, now: dt.datetime, settings: SearchSettings) -> Result:
    shares, sizes, noise, misses = list[float](), list[int](), list[bool](), list[Miss]()
    absent = unanswerable(corpus, cases)
    for case in cases:
        query = Query(case.ask, now, budget, case.earlier, checklist=case.checklist, is_scheduled=case.scheduled)
        found = search_pass([corpus], query, settings)
        if not case.needs:
            noise.append(bool(found.block))
            continue
        # Match only the notes' own words, not the paths and line numbers around them or any text that was cut.
        shown = letters(found.block)
        chunks = sorted((snippet.chunk for snippet in found.snippets), key=lambda chunk: (chunk.path, chunk.start))
        sent = letters(" ".join(chunk.text for chunk in chunks))
        lacking = []
        for need in case.needs:
            is_cut = len(chunks) == 1 and letters(need) not in shown
            if is_cut or letters(need) not in sent:
                lacking.append(need)
        reason = "outranked" if found.block else found.reason
        misses += [Miss(case.ask, need, "no note holds it" if need in absent else reason) for need in lacking]
        shares.append(1 - len(lacking) / len(case.needs))
        sizes.append(tokens.count(found.block))
    return Result(budget, _mean(shares), _mean(sizes) or 0, _mean(noise), tuple(misses))


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def recall_chart(points: Sequence[tuple[int, float]]) -> str:
    """Returns the chart for (budget, recall) points in ascending order of budget, which is drawn on a log scale."""
    log_min, span = math.log(points[0][0]), math.log(points[-1][0] / points[0][0]) or 1
    xs = [round(_LEFT + (_RIGHT - _LEFT) * (math.log(budget) - log_min) / span) for budget, _ in points]
    line = " ".join(f"{x},{_height(recall)}" for x, (_, recall) in zip(xs, points, strict=True))
    shapes = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>']
    for level in (0, 0.25, 0.5, 0.75, 1):
        shapes += [f'<path d="M{_LEFT} {_height(level)}H{_RIGHT}" stroke="{_GRID}"/>']
        shapes += [_label(_LEFT - 35, _height(level) + 4, f"{level:.2f}")]
    shapes += [f'<polyline points="{line}" fill="none" stroke="{_LINE}" stroke-width="2"/>']
    for x, (budget, recall) in zip(xs, points, strict=True):
        shapes += [f'<circle cx="{x}" cy="{_height(recall)}" r="4" fill="{_LINE}"/>']
        shapes += [_label(x, _height(recall) - 10, f"{recall:.2f}"), _label(x, _BOTTOM + 20, f"{budget:,}")]
    shapes += [_label(_WIDTH // 2, 20, "Recall against budget"), _label(_WIDTH // 2, _HEIGHT - 14, "Budget in tokens")]
    size = f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])


def _height(recall: float) -> int:
    return round(_BOTTOM - (_BOTTOM - _TOP) * recall)


def _label(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="middle" fill="{_INK}">{text}</text>'


@click.command("eval")
@click.argument("questions", type=click.Path(path_type=Path), metavar="QUESTIONS.yaml")
@click.option("--budget", "budgets", type=click.IntRange(1), multiple=True, help="A budget to try; may be repeated.")
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), help="The day on which the questions are asked.")
@click.option("--plot", type=click.Path(path_type=Path), metavar="FILE.svg", help="Also draw recall against budget.")
@json_option
@with_context
def eval_command(
    context: CommandContext,
    questions: Path,
    budgets: tuple[int, ...],
    on: dt.datetime | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Measure recall and tokens on your own questions.

    \b
    questions:
      - {ask: "Where did I leave my spare key?", needs: "Mr Abara"}
      - {ask: "Tell me a joke"}     # should get nothing
    """
    cases = read_cases(questions)
    settings = context.settings.search
    now = (on or dt.datetime.now()).astimezone()
    if plot and plot.suffix.lower() != ".svg":
        raise GatewayError(f"The plot is an SVG image. Name it {plot.stem}.svg.")
    with indexed(context) as (workspace, registry):
        corpus = workspace.corpus
        for need in unanswerable(corpus, cases):
            click.echo(f"No note holds {need!r}, so it counts as missed. Copy the words from the note.", err=True)
        tried = sorted(set(budgets or (*_BUDGETS, settings.budget_tokens)))
        results = [evaluate(corpus, cases, budget, now, settings) for budget in tried]
    if as_json:
        print_json(list(map(asdict, results)))
    else:
        size = f"{corpus.tokens:,} tokens of memory{'' if tokens.is_exact() else ' (estimated)'}"
        click.echo(f"{counted(len(cases), 'prompt')}, {size}. {printable(registry.meaning)}")
        _print_results(results)
    if plot:
        with writing(plot):
            plot.write_text(recall_chart([(each.budget, each.recall or 0) for each in results]), encoding="utf-8")


def _print_results(results: list[Result]) -> None:
    rows = [
        (
            f"{result.budget:,}",
            "" if result.recall is None else f"{result.recall:.3f}",
            "█" * round(_BAR_WIDTH * (result.recall or 0)),
            f"{result.mean_tokens:,.0f}",
            "" if result.noise is None else f"{result.noise:.0%}",
        )
        for result in results
    ]
    print_table(("Budget", "Recall", "", "Mean tokens", "Unrelated injected"), rows, (0, 1, 3, 4))
    if misses := results[-1].misses:
        click.echo(f"Missed at {results[-1].budget:,} tokens: {len(misses)}")
        print_table(("Question", "Needs", "Why"), [(m.ask, m.needs, m.reason) for m in misses[:_MISSES_SHOWN]], ())
