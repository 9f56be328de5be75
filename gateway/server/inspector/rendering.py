"""Loads the templates, and formats figures for them."""

import datetime as dt
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gateway.language.chunk import Chunk
from gateway.state.trace import Bill, SnippetTrace, Trace, text_digest
from gateway.wire.embedded import MEMORY

GROUPS = {
    "prompt": "System prompt",
    "tools": "Tools",
    "files": "Other files",
    "memory": MEMORY,
    "turns": "Conversation",
    "injected": "Injected",
}
_NAMED = {
    "system prompt": "prompt",
    "client's prompt": "prompt",
    "tools": "tools",
    "context_restore": "tools",
    MEMORY: "memory",
    "turns": "turns",
    **dict.fromkeys(
        ("snippets", "recall", "on demand", "folded lines", "new standing rules", "earlier injections"), "injected"
    ),
}

FATES = {
    "prompt": "It is in the system prompt.",
    "turn": "It is elsewhere in the conversation.",
    "gate": "The prompt did not seem to need memory.",
    "budget": "It did not fit. Raise search.budget_tokens.",
    "cap": "Enough of its kind were sent. Raise search.max_dated or search.max_undated.",
    "weak": "It matches much less well than the best line. If the model always needs it, pin it or mark it as core.",
}
"""Explains each value of `SnippetTrace.fate`."""

_ADVICE = {
    "memory is not needed": (
        "The confidence is how sure the search is that this prompt needs memory at all. "
        "To have such prompts get their best lines, set search.threshold below it."
    ),
    "nothing fits the budget": "Raise search.budget_tokens.",
    "nothing in memory matches": (
        "No note has these words. With search.meaning on, notes are also found by meaning; "
        "for notes that are not in English, set search.model to multilingual."
    ),
    "a casual turn": "Small talk gets only the standing rules.",
    "the settings turn the search pass off": (
        "It runs if search.enabled is on, search.budget_tokens is above 0 and memory.mode is not agent_control."
    ),
    "there is no memory to search": "See Memory, under Decisions, for the reason.",
}

_MINUS = "−"
_DIFF_LINES = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True, slots=True)
class Segment:
    group: str
    label: str
    tokens: int
    start: float
    width: float
    """Both in percent of the longer bar."""


def group_of(part: str) -> str:
    return _NAMED.get(part, "files")


def bars(trace: Trace) -> tuple[list[Segment], list[Segment]]:
    before, after = Counter[str](), Counter[str]()
    for part in trace.parts:
        before[group_of(part.name)] += part.before
        after[group_of(part.name)] += part.after
    longest = max(before.total(), after.total())
    return _stacked(before, longest), _stacked(after, longest)


def _stacked(sizes: Counter[str], longest: int) -> list[Segment]:
    segments, start = [], 0.0
    for group, label in GROUPS.items():
        if sizes[group] > 0:
            width = 100 * sizes[group] / longest
            segments.append(Segment(group, label, sizes[group], round(start, 2), round(width, 2)))
            start += width
    return segments


def is_dearer(bill: Bill) -> bool:
    """Returns whether a request cost more than the unmodified one, by more than a rounding."""
    return bill.total_sent > bill.total_direct * 1.001


def advice_for(search_reason: str) -> str:
    """Returns advice on what to change, given the reason why a search injected nothing."""
    return next((advice for start, advice in _ADVICE.items() if search_reason.startswith(start)), "")


def count(number: float) -> str:
    return f"{number:,.0f}".replace("-", _MINUS)


def dollars(amount: float) -> str:
    """Formats an amount to the cent, or to three significant figures if it is under a dollar."""
    places = 2 if abs(amount) >= 0.9995 or not amount else min(6, 2 - math.floor(math.log10(abs(amount))))
    sign = _MINUS if amount < 0 else ""
    return f"{sign}${abs(amount):,.{places}f}"


def change(before: float, after: float) -> str:
    """Formats a change as a percentage, or as tokens added if the prompt more than doubled."""
    if before == after:
        return "same"
    if after > 2 * before:
        return f"+{count(after - before)}"
    return f"{max(-0.99 if after else -1, after / before - 1):+.0%}".replace("-", _MINUS)


def score(value: float) -> str:
    """Formats a score to three decimals, because all but the best match score close to zero."""
    return f"{value:.3f}" if value >= 0.0005 else "<.001"


def seconds(duration: float) -> str:
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.{1 if duration < 0.01 else 0}f} ms"


def moment(time: float | dt.datetime, pattern: str = "%Y-%m-%d %H:%M") -> str:
    local = time.astimezone() if isinstance(time, dt.datetime) else dt.datetime.fromtimestamp(time)
    return local.strftime(pattern)


def with_code(text: str) -> Markup:
    """Escapes a text, and shows what it has between backticks as code."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def diff_lines(diff: str) -> list[tuple[str, str]]:
    return [(_DIFF_LINES.get(line[:1], "kept"), line) for line in diff.split("\n")]


def fingerprint(piece: SnippetTrace | Chunk) -> str:
    """Returns what a link needs to find a snippet again. A trace from an earlier version has only the text."""
    return (piece.digest if isinstance(piece, SnippetTrace) else "") or text_digest(piece.text)


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {each.__name__: each for each in (dollars, score, seconds, moment, diff_lines, group_of)}
_templates.filters |= {"figure": count, "with_code": with_code, "is_dearer": is_dearer}
_templates.filters |= {"fingerprint": fingerprint, "advice": advice_for, "fate": FATES.get}
_templates.globals |= {"change": change, "bars": bars, "groups": GROUPS}


def style_sheet() -> str:
    """Returns the inspector's CSS, for a page that is saved as one file."""
    return (Path(__file__).parent / "static/inspector.css").read_text(encoding="utf-8")


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)
