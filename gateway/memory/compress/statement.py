"""What a memory says, in the forms by which memories are compared."""

import datetime as dt
import re
from dataclasses import dataclass

from gateway.memory.compress.cut import sentences
from gateway.memory.compress.details import Detail, details, names_a_near_day
from gateway.memory.lexicon import HAN
from gateway.memory.store import Memory
from gateway.memory.terms import fold, terms
from gateway.resources import load_data

HALF_LIFE_DAYS = 180
LEAST_DECAY = 0.25
"""Age takes a weight down to this share of itself and no further, so an old memory is not cut again and again."""

_WORDS = load_data("compress")
PASSING_TYPES = frozenset(_WORDS["passing_types"])
_FILLER = frozenset(_WORDS["filler"].split())
_FILLER_PHRASE = re.compile("|".join(rf"\b{each}\b" if each.isascii() else each for each in _WORDS["filler_phrases"]))
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+|[^\w\s.,;:!'\"。、’“”-]")


@dataclass(frozen=True, slots=True)
class Statement:
    memory: Memory
    weight: float
    """Its compression weight, decayed by its age."""
    details: tuple[Detail, ...]
    wording: str
    """Its words in order, without filler or punctuation, each sentence between two line ends."""
    terms: frozenset[str]
    day: dt.date | None
    """The day on which it was recorded, if it is about that day. Said on another day, it would be another fact."""

    @property
    def figures(self) -> frozenset[str]:
        """Its numbers and dates."""
        return frozenset(detail.key for detail in self.details if detail.kind != "name")

    @property
    def meaning(self) -> tuple[object, ...]:
        """Equal for duplicates, and only for them."""
        return self.wording, self.figures, self.day

    def includes(self, other: "Statement") -> bool:
        """Whether it has the other's sentences, and more."""
        longer = len(self.wording) > len(other.wording)
        return longer and other.wording in self.wording and other.figures <= self.figures and self.day == other.day


def read_statement(memory: Memory, now: dt.datetime) -> Statement:
    found = details(memory.text, memory.people)
    passing = memory.type in PASSING_TYPES or names_a_near_day(found, memory.text)
    return Statement(
        memory,
        decayed_weight(memory, now),
        tuple(found),
        _wording(memory.text, found),
        frozenset(terms(memory.text)),
        memory.time.date() if passing else None,
    )


def age_days(memory: Memory, now: dt.datetime) -> float:
    return max(0.0, (now - memory.time) / dt.timedelta(days=1))


def decayed_weight(memory: Memory, now: dt.datetime) -> float:
    return memory.compression_weight * max(LEAST_DECAY, float(0.5 ** (age_days(memory, now) / HALF_LIFE_DAYS)))


def _wording(text: str, found: list[Detail]) -> str:
    filler = _FILLER.difference(detail.key for detail in found)  # the A of "plan A" is a name
    said = (_TOKEN.findall(_FILLER_PHRASE.sub(" ", fold(sentence))) for sentence in sentences(text))
    worded = filter(None, (" ".join(token for token in tokens if token not in filler) for tokens in said))
    return "\n".join(["", *worded, ""])
