"""What a text claims, in forms that show a repeat or a change. In doubt, two texts are unrelated and both stay."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from gateway.memory.compress.cut import sentences
from gateway.memory.dates import find_periods
from gateway.memory.lexicon import HAN
from gateway.memory.record.clauses import clauses
from gateway.memory.record.wording import DATA, level, pattern, spell_out
from gateway.memory.terms import terms

LONGEST_COMPARED = 1000
"""A longer text is a repeat only if it is the same to the letter."""

_IDLE = pattern(DATA["idle"])
_ORDERED = pattern(DATA["ordered"])
_SLOTS = [(name, pattern(source)) for name, sources in DATA["slots"].items() for source in sources]
_STANCES = [(name, pattern(source)) for name, sources in DATA["stances"].items() for source in sources]
_TOKEN = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:[+#]+|(?<=[a-z])-(?!\w))?|(?<!\w)-(?=\d)|[$£€¥%]")
_PAUSE = re.compile(r"[,;(]| and | - |—")
_LABEL = re.compile(r"\A(?:\d{4}-\d\d-\d\d|note|fact|health|diet|preference|备注)\W{0,3}:\s*")
_NUMBER = re.compile(r"\d+")
_JOINED = pattern(DATA["joined"])
_NO_SLOT = pattern(DATA["no_slot"])
_AMOUNT = pattern(DATA["amount"])
_SELF = re.compile(r"\A(?:i|we|我们?)\Z")


@dataclass(frozen=True, slots=True)
class Claim:
    """A value for something that has only one at a time."""

    slot: str
    value: str


def gist(text: str) -> str:
    """Equal for texts that say the same."""
    return text if len(text) > LONGEST_COMPARED else _gist(" ".join(map(spell_out, sentences(level(text)))))


def gists(text: str) -> set[str]:
    """The gist of a text, and of each part that stands without the rest: a sentence, or its opening clauses."""
    found = {gist(text)}
    for sentence in sentences(level(text[:LONGEST_COMPARED])):
        pieces = _PAUSE.split(spell_out(_LABEL.sub("", sentence)))
        found.update(map(_gist, accumulate(pieces[:4], lambda head, piece: f"{head} {piece}")))
        found.update(_gist(piece) for piece in pieces[1:] if piece.lstrip().startswith(("i ", "my ", "我")))
    return found


def same_days(text: str, day: dt.date, other: str, other_day: dt.date | None) -> bool:
    """Whether "next Friday" in a text is the day that it was when the other was written."""
    if other_day is None or other_day == day:
        return True
    periods = [period for period in find_periods(text, day) if period.repeats != "yearly"]
    return set(periods) <= set(find_periods(other, other_day))


def claims(text: str) -> list[Claim | None]:
    """One for each clause that says something: None where no later fact could be known to replace it."""
    parts = (part for sentence in sentences(text[:LONGEST_COMPARED]) for part in clauses(sentence))
    found: list[Claim | None] = []
    for said in (part.said for part in parts if part.said):
        first, *more = _JOINED.split(said)
        found += [None if _NO_SLOT.search(first) else next(_claims(first), None), *(None for _ in more)]
    return found


def _claims(said: str) -> Iterator[Claim]:
    for name, slot in _SLOTS:
        if found := slot.match(said):
            groups = found.groupdict()
            owner = _SELF.sub("", groups.get("who") or "")
            yield Claim(f"{name} {_gist(owner)} {_gist(groups.get('what', ''))}", _gist(groups["value"]))
    for name, stance in _STANCES:
        if found := stance.match(said):
            amounts = _NUMBER.findall(found["what"])
            if len(amounts) == 1 and _AMOUNT.match(said):
                yield Claim(f"amount {_gist(_NUMBER.sub(' ', found['what']))}", amounts[0])
            yield Claim(f"{name} {_gist(found['what'])}", "no" if found["no"] else "yes")


def _gist(said: str) -> str:
    tokens = [_stem(token) for token in _TOKEN.findall(_IDLE.sub(" ", said))]
    # The first word keeps its place: "Tom owes me" is not "I owe Tom".
    keeps_order = _ORDERED.search(said) or len(_NUMBER.findall(said)) > 1 or not said.isascii()
    return " ".join(tokens if keeps_order else [*tokens[:1], *sorted(tokens[1:])])


def _stem(token: str) -> str:
    return next(iter(terms(token)), token) if token.isascii() and token.isalpha() else token
