"""Writes a memory's fields as Markdown list items, escaped, and parses them again.

It uses character references, so Markdown viewers show the original text.
"""

import dataclasses
import datetime as dt
import math
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from gateway.memory.store.memory import EmotionChange, Memory, Thought, ThoughtType

# Matches characters that end a line, hide or reorder text, or cannot be encoded; the start of a tag or an image; text
# that looks like one of these escapes; and trailing whitespace.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
    r"|<(?=[A-Za-z/!?])|!(?=\[)|&(?=(?:lt|amp|#[0-9]{1,5});)|\s\Z"
)
_REFERENCE = re.compile(r"&(lt|amp|#[0-9]{1,5});")
_NAMES = {"<": "lt", "&": "amp"}
_CHARACTERS = {name: character for character, name in _NAMES.items()}

ITEM = re.compile(r"[-*+][ \t]+([A-Za-z][A-Za-z _]{0,24})[:：](.*)", re.DOTALL)
_FLAGS = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
_LOOSE_DAY = re.compile(r"\A(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")


def escape(text: str) -> str:
    """Escapes text as one line with no trailing whitespace."""
    return _UNSAFE.sub(lambda match: _reference(match[0]), text)


def escape_value(text: str) -> str:
    """Escapes text as one line with no leading or trailing whitespace."""
    return _reference(text[0]) + escape(text[1:]) if text[:1].isspace() else escape(text)


def escape_item(text: str) -> str:
    """Escapes one item of a comma-separated list."""
    return escape_value(text).replace(",", _reference(","))


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    return _REFERENCE.sub(lambda match: _CHARACTERS.get(match[1]) or chr(int(match[1][1:])), text)


def quote(text: str) -> list[str]:
    """Returns the text as the lines of a Markdown block quote."""
    return [f"> {escape(line)}" if line else ">" for line in text.split("\n")]


def unquote(lines: list[str]) -> str:
    return "\n".join(unescape(line.strip()[1:].removeprefix(" ")) for line in lines)


def _reference(character: str) -> str:
    return f"&{_NAMES.get(character) or f'#{ord(character)}'};"


@dataclass(frozen=True, slots=True)
class Codec:
    """Converts one type of field value to and from text."""

    read: Callable[[str], Any]
    """Raises `ValueError` if the text is not a valid value."""
    write: Callable[[Any], str]


def _read_time(text: str) -> dt.datetime:
    padded = _LOOSE_DAY.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text)
    time = dt.datetime.fromisoformat(padded.upper())
    if not dt.MINYEAR < time.year < dt.MAXYEAR:  # converting these years to another time zone overflows
        raise ValueError(text)
    return time if time.tzinfo else time.astimezone()


def _write_time(time: dt.datetime) -> str:
    whole_milliseconds = time.microsecond and not time.microsecond % 1000
    return time.isoformat(" ", "milliseconds" if whole_milliseconds else "auto")


def _number(low: float, high: float) -> Codec:
    def read(text: str) -> float:
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if not low <= number <= high or math.isinf(number):
            raise ValueError(text)
        return number

    return Codec(read, lambda number: repr(float(min(max(number, low), high))))


def _choice(choices: Mapping[str, Any], write: Callable[[Any], str]) -> Codec:
    def read(text: str) -> Any:
        if text.lower() not in choices:
            raise ValueError(text)
        return choices[text.lower()]

    return Codec(read, write)


def _read_list(text: str) -> tuple[str, ...]:
    return tuple(sys.intern(unescape(item.strip())) for item in text.split(",") if item.strip())


def _read_state(text: str) -> dict[str, float]:
    pairs = (item.strip().rpartition(" ") for item in text.split(",") if item.strip())
    return {unescape(name.strip()): _FRACTION.read(value) for name, _, value in pairs}


def _write_state(state: Mapping[str, float]) -> str:
    return ", ".join(f"{escape_item(name)} {_FRACTION.write(value)}" for name, value in state.items())


_TEXT = Codec(unescape, escape_value)
_WORD = Codec(lambda text: sys.intern(unescape(text)), escape_value)  # these values repeat, so they are interned
_TIME = Codec(_read_time, _write_time)
_FRACTION = _number(0, 1)
_LIST = Codec(_read_list, lambda items: ", ".join(map(escape_item, items)))
_STATE = Codec(_read_state, _write_state)

# Fields are written in this order. A field's label is its name with spaces instead of underscores.
_PLAIN: dict[str, Codec] = {
    "time": _TIME,
    "updated": _TIME,
    "type": _WORD,
    "importance": _FRACTION,
    "pinned": _choice(_FLAGS, lambda flag: "yes" if flag else "no"),
    "people": _LIST,
    "feelings": _LIST,
    "emotion": _FRACTION,
    "happiness": _number(-1, 1),
    "drive": _WORD,
    "compression_weight": _number(0, math.inf),
    "links": _LIST,
    "superseded_by": Codec(lambda text: unescape(text) or None, escape_value),
    "edited_from": _LIST,
    "reason": _WORD,
    "situation": _TEXT,
    "action": _TEXT,
    "outcome": _TEXT,
    "output_type": _WORD,
    "output": _TEXT,
}
_ALWAYS_WRITTEN = ("time", "type", "importance")
_THOUGHT_TYPE = _choice({name: name for name in get_args(ThoughtType)}, str)
_THOUGHT = {"weight": _FRACTION, "type": _THOUGHT_TYPE, "drive": _WORD, "time": _TIME}
_EMOTION_CHANGE = {"before": _STATE, "after": _STATE, "reason": _TEXT, "time": _TIME}
_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Memory)}

NAMES = (*_PLAIN, "thoughts", "emotion_changes")
REPEATED = {"thought": "thoughts", "emotion_change": "emotion_changes"}
_DETAILS = {"thoughts": {*_THOUGHT}, "emotion_changes": {*_EMOTION_CHANGE, "change", "total"}}


def split_item(line: str) -> tuple[str, str]:
    """Returns the field that a list item names and the text after its colon. The name is empty if it is no field."""
    match = ITEM.fullmatch(line)
    if not match:
        return "", ""
    name = match[1].strip().lower().replace(" ", "_")
    return REPEATED.get(name) or (name if name in _PLAIN else ""), match[2].strip()


def is_detail(name: str, line: str) -> bool:
    """Returns whether an indented line belongs to the field above it."""
    if line.lstrip().startswith(">"):
        return _PLAIN.get(name) is _TEXT
    match = ITEM.fullmatch(line.strip())
    return match is not None and match[1].strip().lower() in _DETAILS.get(name, ())


def read_field(name: str, value: str, details: list[str]) -> Any:
    """Parses the value of one list item and the lines under it. Raises `ValueError` if it is invalid."""
    if name == "thoughts":
        return Thought(unescape(value), **_read_details(_THOUGHT, details))
    if name == "emotion_changes":
        return EmotionChange(unescape(value), **_read_details(_EMOTION_CHANGE, details))
    if details:
        return unquote([f"> {value}", *details] if value else details)
    return _PLAIN[name].read(value)


def write_field(name: str, memory: Memory) -> list[str]:
    """Returns the lines of one field. Most fields are omitted when they have their default value."""
    value, label = getattr(memory, name), name.replace("_", " ")
    if value == _DEFAULTS[name] and name not in _ALWAYS_WRITTEN:
        return []
    if name == "thoughts":
        return [line for thought in value for line in _write_nested("thought", thought.content, _THOUGHT, thought)]
    if name == "emotion_changes":
        return [line for change in value for line in _write_emotion_change(change)]
    if _PLAIN[name] is _TEXT and "\n" in value:
        return [f"- {label}:", *(f"  {line}" for line in quote(value))]
    return [f"- {label}: {_PLAIN[name].write(value)}".rstrip()]


def _read_details(codecs: Mapping[str, Codec], lines: list[str]) -> dict[str, Any]:
    matches = filter(None, (ITEM.fullmatch(line.strip()) for line in lines))
    given = {match[1].strip().lower(): match[2].strip() for match in matches}
    return {name: codec.read(given[name]) for name, codec in codecs.items() if name in given}


def _write_nested(label: str, head: str, codecs: Mapping[str, Codec], item: object) -> list[str]:
    values = ((name, codec, getattr(item, name)) for name, codec in codecs.items())
    details = [f"  - {name}: {codec.write(value)}" for name, codec, value in values if value or value == 0]
    return [f"- {label}: {escape_value(head)}".rstrip(), *details]


def _write_emotion_change(change: EmotionChange) -> list[str]:
    lines = _write_nested("emotion change", change.trigger, _EMOTION_CHANGE, change)
    deltas = ", ".join(f"{escape_item(name)} {delta:+g}" for name, delta in change.changes.items())
    return [*lines, f"  - change: {deltas}", f"  - total: {change.total:g}"] if deltas else lines
