"""Defines a recall candidate: a dated memory and the properties that recall uses."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property

from gateway.assemble.inject.recall.keywords import keywords, subjects
from gateway.memory.core.kind import is_standing
from gateway.memory.text.chunk import Chunk, Traits
from gateway.memory.text.dates import find_date, find_periods
from gateway.memory.text.lexicon import Lexicon, words
from gateway.memory.text.marks import read_marks, without_marks
from gateway.memory.text.terms import fold, terms
from gateway.memory.text.traits import MAX_READ, traits_of
from gateway.resources import load_data
from gateway.state.files import is_imported

EMOTIONAL = 0.5
"""A memory counts as emotional if its emotional weight is at least this."""
MAX_MEMORY_BYTES = 640
"""This is in UTF-8 bytes. A memory is quoted whole or not at all, because search will not send it again."""
_NOON = dt.time(12)
_DATA = load_data("recall")
_THREADS = Lexicon(_DATA["threads"])
_AHEAD = re.compile(_DATA["ahead"])
_CLAUSE_END = re.compile(r"[;。]|[,.](?! ?\d)")


def day_of(chunk: Chunk) -> dt.date | None:
    """Returns the day that a memory is recalled as being from, or None if it is never recalled."""
    if is_imported(chunk.path):
        return None
    if chunk.traits:
        return chunk.traits.time.date() if chunk.traits.time else chunk.date
    marked: dt.date | None = read_marks(chunk.text).get("date")
    return marked or chunk.date


@dataclass(frozen=True, eq=False)
class Candidate:
    """Wraps a dated chunk. Properties are computed lazily, because most memories are never examined."""

    chunk: Chunk
    day: dt.date

    @property
    def time(self) -> dt.datetime | None:
        """Returns the time of a recorded memory, or None for a user's own note."""
        return self.chunk.traits.time if self.chunk.traits else None

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.chunk)

    @cached_property
    def eligible(self) -> bool:
        """Returns whether the memory may be recalled.

        Standing rules may not, except for pinned ones,
        which are excluded only if the conversation already contains them.
        """
        traits = self.traits
        if traits.superseded or not traits.importance or self.size > MAX_MEMORY_BYTES:
            return False
        return traits.pinned or not is_standing(self.chunk)

    @cached_property
    def size(self) -> int:
        return len(f"{self.chunk.lead}{self.chunk.text}".encode("utf-8", "surrogatepass"))

    @property
    def emotional(self) -> bool:
        return self.traits.emotion >= EMOTIONAL

    @cached_property
    def text(self) -> str:
        return without_marks(" › ".join(filter(None, (self.chunk.lead, self.chunk.text[:MAX_READ]))))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def subjects(self) -> frozenset[str]:
        return subjects(self.text)

    @cached_property
    def spaced(self) -> str:
        """Returns the words of the text and its people, with a space on each side, for matching whole names."""
        return f" {' '.join(words(' '.join((self.text, *self.traits.people))))} "

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(_THREADS.labels(words(self.text)))

    @cached_property
    def due(self) -> dt.date | None:
        """Returns the last day of the upcoming event that this memory mentions, if any.

        Such a memory is called an open thread.
        """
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
        """Returns the keywords that name an open thread's event."""
        return frozenset(keywords(" ".join(_THREADS.phrases(words(self.text), "occasion"))))

    def age(self, now: dt.datetime) -> dt.timedelta:
        """Returns the memory's age. A note with only a date is counted from noon on that day."""
        then = self.time or dt.datetime.combine(self.day, _NOON, now.tzinfo)
        return dt.timedelta(seconds=max(0.0, now.timestamp() - then.timestamp()))
