"""Selects the few memories that may be recalled today, from a corpus of any size."""

import datetime as dt
import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from gateway.language.chunk import Chunk, Traits, read_marks, without_marks
from gateway.language.dates import find_date, find_periods
from gateway.language.terms import Lexicon, fold, is_unspaced, terms, words
from gateway.language.traits import MAX_READ, traits_of
from gateway.memory.index.corpus import Corpus, PerFileCache
from gateway.memory.index.features import wording
from gateway.memory.index.kind import is_standing
from gateway.memory.index.lines import time_of
from gateway.memory.index.question import tells
from gateway.resources import load_data
from gateway.state.files import is_imported

MAX_KEYWORDS = 15
_MAX_CHARACTERS = 400
_MAX_EARLIER_TURNS = 4

EMOTIONAL = 0.5
"""A memory counts as emotional if its emotional weight is at least this."""
MAX_MEMORY_BYTES = 640
"""This is in UTF-8 bytes. A memory is quoted whole or not at all, because search will not send it again."""
_NOON = dt.time(12)
_DATA = load_data("recall")
_THREADS = Lexicon(_DATA["threads"])
_AHEAD = re.compile(_DATA["ahead"])
_CLAUSE_END = re.compile(r"[;。]|[,.](?! ?\d)")

NEWEST_COUNT = 10
IMPORTANT_COUNT = 5
LOOK_BACK = dt.timedelta(days=90)
FOLLOW_UP_FOR = dt.timedelta(days=7)
MAX_THREADS = 5
_ZONE_SLACK = dt.timedelta(days=1)
"""The user's date may be one day ahead of the server's."""


def keywords(text: str) -> list[str]:
    """Returns the distinct search terms, in order.

    Single Chinese characters are too common, so they count only if there are no longer terms.
    """
    found = dict.fromkeys(terms(text))
    return [term for term in found if len(term) > 1] or [term for term in found if is_unspaced(term)]


def subjects(text: str) -> frozenset[str]:
    """Returns the keywords that say what a text is about."""
    return frozenset(term for term in keywords(text) if tells(term))


def context_keywords(prompt: str, earlier: Sequence[str]) -> frozenset[str]:
    """Returns the prompt's first keywords, topped up from the preceding turns."""
    found: dict[str, None] = {}
    for text in (prompt, *reversed(earlier[-_MAX_EARLIER_TURNS:])):
        found |= dict.fromkeys(keywords(text[:_MAX_CHARACTERS]))
        if len(found) >= MAX_KEYWORDS:
            break
    return frozenset(list(found)[:MAX_KEYWORDS])


def day_of(chunk: Chunk) -> dt.date | None:
    """Returns the day that a memory is recalled as being from, or None if it is never recalled."""
    if is_imported(chunk.path):
        return None
    if chunk.traits:
        return chunk.traits.time.date() if chunk.traits.time else chunk.date
    marked: dt.date | None = read_marks(chunk.text).get("date")
    return marked or chunk.date


@dataclass(frozen=True, eq=False)
class DatedMemory:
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
    def wording(self) -> int:
        return wording(self.chunk)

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


@dataclass(frozen=True, slots=True)
class Pool:
    """Holds the memories that may be recalled today."""

    candidates: tuple[DatedMemory, ...]
    follow_ups: frozenset[DatedMemory]
    """Holds the candidates that are open threads whose event has just passed."""


def pool_of(corpus: Corpus, today: dt.date) -> Pool:
    """Returns today's candidates.

    The first call reads the whole corpus, so make it in the background after indexing.
    """
    return _PER_FILE.of(corpus, today)


def _recency(candidate: DatedMemory) -> tuple[dt.date, float, str, int]:
    return candidate.day, time_of(candidate.chunk), candidate.chunk.path, candidate.chunk.start


def _importance(candidate: DatedMemory) -> tuple[float, tuple[dt.date, float, str, int]]:
    return candidate.traits.importance, _recency(candidate)


class _DatedFile:
    """Caches one file's dated memories. They are analysed only if the file has recent ones."""

    def __init__(self, chunks: tuple[Chunk, ...]) -> None:
        self._chunks = chunks
        self.last_day = max(filter(None, map(day_of, chunks)), default=dt.date.min)

    def __bool__(self) -> bool:
        return self.last_day > dt.date.min

    @cached_property
    def newest_first(self) -> list[DatedMemory]:
        dated = (DatedMemory(chunk, day) for chunk in self._chunks if (day := day_of(chunk)))
        return sorted(dated, key=_recency, reverse=True)

    @cached_property
    def threads(self) -> list[DatedMemory]:
        return [candidate for candidate in self.newest_first if candidate.due]


def _gather(files: Sequence[_DatedFile], today: dt.date) -> Pool:
    files = sorted(files, key=lambda file: file.last_day, reverse=True)
    newest = _newest(files, today + _ZONE_SLACK)
    if not newest:
        return Pool((), frozenset())
    first = dt.date.fromordinal(max(1, newest[-1].day.toordinal() - LOOK_BACK.days))
    cutoff = _recency(newest[-1])
    older = [each for each in _since(files, first) if _recency(each) < cutoff]
    older.sort(key=_importance, reverse=True)
    important = islice((each for each in older if each.eligible), IMPORTANT_COUNT)
    follow_ups = _follow_ups([file for file in files if file.last_day >= today - LOOK_BACK], today)
    return Pool(tuple(dict.fromkeys([*newest, *important, *follow_ups])), frozenset(follow_ups))


def _since(files: Sequence[_DatedFile], first: dt.date) -> Iterator[DatedMemory]:
    for file in files:
        if file.last_day >= first:
            yield from takewhile(lambda candidate: candidate.day >= first, file.newest_first)


def _newest(files: Sequence[_DatedFile], latest: dt.date) -> list[DatedMemory]:
    found: list[DatedMemory] = []
    for file in files:
        if len(found) == NEWEST_COUNT and file.last_day < found[-1].day:
            break
        own = islice((each for each in file.newest_first if each.day <= latest and each.eligible), NEWEST_COUNT)
        found = heapq.nlargest(NEWEST_COUNT, [*found, *own], key=_recency)
    return found


def _follow_ups(files: Sequence[_DatedFile], today: dt.date) -> list[DatedMemory]:
    """Returns the open threads whose day has just passed, and that no later note has mentioned."""
    earliest = today - FOLLOW_UP_FOR
    due = [
        each for file in files for each in file.threads if each.due and earliest <= each.due < today and each.eligible
    ]
    likeliest = heapq.nlargest(MAX_THREADS, due, key=_importance)
    return [thread for thread in likeliest if not _is_settled(thread, files)]


def _is_settled(thread: DatedMemory, files: Sequence[_DatedFile]) -> bool:
    """Returns whether a later note mentions the same event, either after its day or to cancel or move it."""
    for later in _since(files, thread.day):
        if "occasion" not in later.cues or _recency(later) <= _recency(thread):
            continue
        ends_it = later.day >= (thread.due or thread.day) or not later.cues.isdisjoint(("closed", "moved"))
        if ends_it and not thread.occasion.isdisjoint(later.terms):
            return True
    return False


_PER_FILE = PerFileCache(_DatedFile, _gather)
