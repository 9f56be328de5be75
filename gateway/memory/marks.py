"""Inline marks, such as `[pinned]` and `[importance: 0.9]`, by which users correct what is derived from a note."""

import datetime as dt
import re
from typing import Any

from gateway.memory.dates import find_date
from gateway.memory.terms import fold

_MARK = re.compile(r"[\[［【] ?(\w{2,12})(?: ?[:：]{1,2} ?([^\[\]［］【】\n]{1,120}))? ?[\]］】](?!\()|📌")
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
}


def read_marks(text: str) -> dict[str, Any]:
    """The marks in a text, by name. Brackets that are not a valid mark are ordinary text."""
    if not ("[" in text or "［" in text or "【" in text or "📌" in text):  # nearly every note, and ten times quicker
        return {}
    return dict(filter(None, map(_read, _MARK.finditer(text))))


def without_marks(text: str) -> str:
    """The text as a reader should see it, on one line."""
    return " ".join(_MARK.sub(lambda match: "" if _read(match) else match[0], text).split())


def _read(match: re.Match[str]) -> tuple[str, Any] | None:
    name = fold(match[1] or "pinned")
    name = _ALIASES.get(name, name)
    value = _value(name, (match[2] or "").strip())
    return None if value is None else (name, value)


def _value(name: str, text: str) -> bool | float | str | tuple[str, ...] | dt.date | None:
    match name:
        case "pinned" | "superseded":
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
