"""A dated memory, with what recall needs to know about it."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property

from gateway.assemble.recall.keywords import keywords
from gateway.memory.chunk import Chunk, Traits
from gateway.memory.dates import find_date, find_periods
from gateway.memory.lexicon import Lexicon, words
from gateway.memory.marks import read_marks, without_marks
from gateway.memory.rules import urgency_of
from gateway.memory.terms import fold, terms
from gateway.memory.traits import MOST_READ, traits_of
from gateway.resources import load_data

EMOTIONAL = 0.5
"""A memory of at least this emotional weight is emotional."""
LONGEST_MEMORY = 640
"""In UTF-8 bytes. A memory is quoted whole or not at all, because a search will not send it again."""
_NOON = dt.time(12)
_DATA = load_data("recall")
_THREADS = Lexicon(_DATA["threads"])
_AHEAD = re.compile(_DATA["ahead"])
_CLAUSE_END = re.compile(r"[;。]|[,.](?! ?\d)")


def day_of(chunk: Chunk) -> dt.date | None:
    if chunk.traits:
        return chunk.traits.time.date() if chunk.traits.time else chunk.date
    marked: dt.date | None = read_marks(chunk.text).get("date")
    return marked or chunk.date


@dataclass(frozen=True, eq=False)
class Candidate:
    """Each property is worked out when first needed: most memories are never looked at."""

    chunk: Chunk
    day: dt.date

    @property
    def time(self) -> dt.datetime | None:
        """Known only for a recorded memory."""
        return self.chunk.traits.time if self.chunk.traits else None

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.chunk)

    @cached_property
    def eligible(self) -> bool:
        """A pinned entry is eligible: it is left out as a standing rule only where the conversation holds it."""
        traits = self.traits
        if traits.superseded or not traits.importance or self.size > LONGEST_MEMORY:
            return False
        return traits.pinned or urgency_of(self.chunk) is None

    @cached_property
    def size(self) -> int:
        return len(f"{self.chunk.lead}{self.chunk.text}".encode("utf-8", "surrogatepass"))

    @property
    def emotional(self) -> bool:
        return self.traits.emotion >= EMOTIONAL

    @cached_property
    def text(self) -> str:
        return without_marks(" › ".join(filter(None, (self.chunk.lead, self.chunk.text[:MOST_READ]))))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def spaced(self) -> str:
        """The words of the text and of its people, between spaces, for finding a name."""
        return f" {' '.join(words(' '.join((self.text, *self.traits.people))))} "

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(_THREADS.labels(words(self.text)))

    @cached_property
    def due(self) -> dt.date | None:
        """The last day of the occasion that this memory looks forward to, if it is an open thread."""
        marked: dt.date | None = read_marks(self.chunk.text).get("due")
        if marked or self.cues - {"moved"} != {"occasion"}:
            return marked
        periods = find_periods(self.text, self.day)
        days: list[dt.date | None] = [period.last for period in periods if not period.repeats]
        if len(days) < len(periods):  # which Friday is meant depends on the tense of its clause
            clauses = _CLAUSE_END.split(fold(self.text))
            days += [find_date(part, self.day) for each in clauses for part in {each, _AHEAD.split(each)[-1]}]
        return max((day for day in days if day and day > self.day), default=None)

    @cached_property
    def occasion(self) -> frozenset[str]:
        """The keywords that name what an open thread is about."""
        return frozenset(keywords(" ".join(_THREADS.phrases(words(self.text), "occasion"))))

    def age(self, now: dt.datetime) -> dt.timedelta:
        """A note with only a date counts from that day's noon."""
        then = self.time or dt.datetime.combine(self.day, _NOON, now.tzinfo)
        return dt.timedelta(seconds=max(0.0, now.timestamp() - then.timestamp()))
