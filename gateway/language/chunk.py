"""Defines the chunk, the unit of memory, and reads its inline marks, such as `[pinned]`."""

import datetime as dt
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from gateway.digest import digest
from gateway.language.dates import find_date
from gateway.language.terms import fold
from gateway.resources import load_data

Kind = Literal["safety", "rule", "profile", "reference"]

_BRACKETS = r"[\[［【] ?((?i:on[ -])?\w{2,12})(?: ?[:：]{1,2} ?([^\[\]［］【】\n]{1,120}))? ?[\]］】]"
_MARK = re.compile(rf"{_BRACKETS}(?!\()")
# Leaves out links of every kind, footnotes and subscripts.
_POSSIBLE_MARK = re.compile(rf"(?<![\[\]!A-Za-z0-9_]){_BRACKETS}(?![(\[\]:])")
_UNCLOSED = re.compile(r"(?i)(?<!\[)\[(pinned|core|always|on[ -]demand)[)}]?\s*$")
_CODE = re.compile(r"`[^`\n]*`")
_PROMOTED = re.compile(r"\[score=\d|^[\s-]*candidate: ?(?:assistant|user):", re.IGNORECASE)
_NEAR = 0.82
_LIST_SEPARATOR = re.compile(r"[,，、;]")
_LEVELS = {"high": 0.9, "medium": 0.5, "low": 0.2, "高": 0.9, "中": 0.5, "低": 0.2}
_SWITCHES = {"": True, "true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}
_ALIASES = {
    "pin": "pinned",
    "置顶": "pinned",
    "钉选": "pinned",
    "已过时": "superseded",
    "类型": "type",
    "人物": "people",
    "心情": "feelings",
    "重要性": "importance",
    "情绪": "emotion",
    "日期": "date",
    "到期": "due",
    "always": "core",
    "核心": "core",
    "常驻": "core",
    "按需": "on demand",
    "ondemand": "on demand",
    "on-demand": "on demand",
    "on_demand": "on demand",
}
_SWITCH_NAMES = ("pinned", "superseded", "core", "always", "on demand")
_EXPECTED = dict.fromkeys(_SWITCH_NAMES, "yes, no, or no value") | {
    "importance": "a number from 0 to 1, or high, medium or low",
    "emotion": "a number from 0 to 1, or high, medium or low",
    "date": "a date such as 2027-01-31",
    "due": "a date such as 2027-01-31",
    "type": "a word",
    "people": "names",
    "feelings": "words",
}
_ORDINARY_WORDS = frozenset(load_data("rules")["not_marks"].split())


@dataclass(frozen=True, slots=True)
class Reading:
    """Holds the kind of a line, and the grounds for it. `gateway.memory.index.kind` decides it."""

    kind: Kind
    score: float
    """Says how surely the line belongs to the core, from 0 to 1."""
    reason: str
    is_caution: bool = False
    """Is true for a rule that reads as a matter of health, consent or privacy. It outlasts other rules under a cap."""


@dataclass(frozen=True, slots=True)
class Traits:
    """Holds a memory's metadata, which is stored for a recorded memory and derived for a user's own note."""

    id: str | None = None
    """Is set only for a memory that the gateway recorded."""
    time: dt.datetime | None = None
    type: str = "fact"
    people: tuple[str, ...] = ()
    feelings: tuple[str, ...] = ()
    importance: float = 0.5
    emotion: float = 0.0
    """Gives the emotional weight, from 0 to 1."""
    pinned: bool = False
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Chunk:
    """Holds one bullet, paragraph or table row of a memory file, or one recorded memory."""

    path: str
    start: int
    end: int
    """Gives the last line, as `start` gives the first. Both count from 1."""
    text: str
    headings: tuple[str, ...] = ()
    date: dt.date | None = None
    traits: Traits | None = None
    """Is set only for a memory that the gateway recorded."""
    lead: str = ""
    """Holds the context needed to understand the text: its parent bullet, or its table's header row."""
    reading: Reading | None = field(default=None, compare=False, repr=False)
    """Is set for a line of MEMORY.md, whose kind depends on the lines around it. Read it with `kind_of`."""
    key: str = field(init=False, compare=False)
    """Identifies the chunk by its content, so it stays the same when lines move. The ledger stores it."""

    def __post_init__(self) -> None:
        outdated = "superseded" if self.traits and self.traits.superseded else ""
        key = digest(self.path, *self.headings, self.lead, " ".join(self.text.split()), outdated)[:16]
        object.__setattr__(self, "key", key)


def read_marks(text: str) -> dict[str, Any]:
    """Returns the marks in a text, by name. Brackets that are not a valid mark are ordinary text."""
    if not ("[" in text or "［" in text or "【" in text):  # nearly every note, and ten times quicker
        return {}
    return dict(filter(None, map(_read, _MARK.finditer(text))))


def without_marks(text: str) -> str:
    """Returns the text on one line, with its marks removed."""
    return " ".join(_MARK.sub(lambda match: "" if _read(match) else match[0], text).split())


def core_mark(text: str, path: str) -> bool | None:
    """Returns True if a mark says to always send the text, False if on demand, and None if no mark says.

    A pushpin counts only in MEMORY.md, since agents decorate their other notes with it.
    """
    if text.lstrip().startswith(("```", "~~~")):
        return None
    text = _CODE.sub("", text)
    marks = read_marks(text)
    if "core" in marks:
        return bool(marks["core"])
    has_pushpin = "📌" in text and path.lower() == "memory.md" and not is_promoted(text)
    return True if marks.get("pinned", has_pushpin) else None


def is_pinned(chunk: Chunk) -> bool:
    """Tells whether a recorded memory is pinned, or the nearest mark on a line, its parent or a heading pins it."""
    if chunk.traits:
        return chunk.traits.pinned
    for text in (chunk.text, chunk.lead, *reversed(chunk.headings)):
        if (mark := core_mark(text, chunk.path)) is not None:
            return mark
    return False


def is_promoted(text: str) -> bool:
    """Tells whether a client copied the text from a chat into the file, so that its orders are only quoted."""
    return bool(_PROMOTED.search(text))


def mistyped_marks(line: str) -> Iterator[str]:
    """Yields a message for each pair of brackets that was probably meant as a mark, and is not one."""
    line = _CODE.sub("", line)
    if unclosed := _UNCLOSED.search(line):
        yield f"{unclosed[0].strip()} is not a mark. Did you mean [{unclosed[1]}]?"
    for match in _POSSIBLE_MARK.finditer(line):
        name, value = _name(match), (match[2] or "").strip()
        if _read(match):
            if name == "type" and fold(value) not in ("rule", "role") and _nearest(fold(value), ("rule",)):
                yield f"{match[0]} does not make a rule. Did you mean [type: rule]?"
        elif name in _EXPECTED:
            if value:
                yield f"{match[0]} is ignored: it takes {_EXPECTED[name]}."
        elif meant := _nearest(name, tuple(_EXPECTED) if value else _SWITCH_NAMES):
            yield f"{match[0]} is not a mark. Did you mean [{meant}{value and ': '}{value}]?"


def _nearest(typed: str, names: tuple[str, ...]) -> str | None:
    if typed in _ORDINARY_WORDS:
        return None
    alike = [name for name in names if name[:1] == typed[:1]]
    swapped = [name for name in alike if sorted(name) == sorted(typed)]
    return next(iter(swapped or difflib.get_close_matches(typed, alike, 1, _NEAR)), None)


def _name(match: re.Match[str]) -> str:
    name = fold(match[1])
    return _ALIASES.get(name, name)


def _read(match: re.Match[str]) -> tuple[str, Any] | None:
    name = _name(match)
    value = _value(name, (match[2] or "").strip())
    if name == "on demand" and value is not None:
        return "core", not value
    return None if value is None else (name, value)


def _value(name: str, text: str) -> bool | float | str | tuple[str, ...] | dt.date | None:
    match name:
        case "pinned" | "superseded" | "core" | "on demand":
            return _SWITCHES.get(fold(text))
        case "importance" | "emotion":
            return _fraction(fold(text))
        case "type" if text:
            return fold(text)
        case "people" | "feelings" if text:
            return tuple(filter(None, map(str.strip, _LIST_SEPARATOR.split(text))))
        case "date" | "due":
            return find_date(text)
    return None


def _fraction(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return _LEVELS.get(text)
    return number if 0 <= number <= 1 else None
