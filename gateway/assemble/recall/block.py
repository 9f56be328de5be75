"""The text that asks the model to bring a memory up."""

import datetime as dt
import re

from gateway.assemble.recall.candidate import Candidate
from gateway.resources import load_data

TAG = "proactive_recall"
_LONGEST_TYPE = 20
_LONGEST_PEOPLE = 60
_INSTRUCTIONS = load_data("recall")["instructions"]
_MEMORY_LINE = re.compile(r"^(?:Memory|Linked) \([^\n]*?\): (.*)", re.MULTILINE)
_UNITS_IN_DAYS = (("year", 365), ("month", 30), ("week", 7), ("day", 1))


def write_block(memory: Candidate, link: Candidate | None, now: dt.datetime, *, follow_up: bool) -> str:
    traits = memory.traits
    lines = [
        f"<{TAG}>",
        _INSTRUCTIONS["follow_up" if follow_up else "mention"],
        f"Memory ({_as_data(traits.type[:_LONGEST_TYPE])}, {when(memory, now)}): {_as_data(memory.text)}",
        f"Related to: {_as_data(', '.join(traits.people)[:_LONGEST_PEOPLE])}" if traits.people else "",
        f"Emotional weight: {traits.emotion:.1f}",
        f"Linked ({when(link, now)}): {_as_data(link.text)}" if link else "",
        f"</{TAG}>",
    ]
    return "\n".join(filter(None, lines))


def memory_in(text: str) -> str:
    """The memories' own words, if the text is a block; else the text."""
    return "\n".join(_MEMORY_LINE.findall(text)) if text.startswith(f"<{TAG}>") else text


def when(memory: Candidate, now: dt.datetime) -> str:
    """Such as "2 hours ago". A note with only a date is never given an hour."""
    age = memory.age(now)
    if memory.time and not age.days:
        hours, minutes = divmod(age.seconds // 60, 60)
        return _ago(hours, "hour") if hours else _ago(minutes, "minute") if minutes else "just now"
    days = age.days if memory.time else (now.date() - memory.day).days
    if days <= 1:
        return "yesterday" if days == 1 else "today"
    return next(_ago(days // length, unit) for unit, length in _UNITS_IN_DAYS if days >= 2 * length)


def _ago(count: int, unit: str) -> str:
    return f"{count} {unit}{'s' * (count != 1)} ago"


def _as_data(text: str) -> str:
    """One line that can neither open nor close a tag."""
    return " ".join(text.split()).replace("<", "&lt;")
