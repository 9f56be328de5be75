"""Selects the few memories that may be recalled today, from a corpus of any size."""

import datetime as dt
import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from gateway.assemble.inject.recall.candidate import Candidate, day_of
from gateway.memory.text.chunk import Chunk
from gateway.memory.workspace.corpus import Corpus
from gateway.memory.workspace.per_file import PerFileCache

NEWEST_COUNT = 10
IMPORTANT_COUNT = 5
LOOK_BACK = dt.timedelta(days=90)
FOLLOW_UP_FOR = dt.timedelta(days=7)
MAX_THREADS = 5
_ZONE_SLACK = dt.timedelta(days=1)
"""The user's date may be one day ahead of the server's."""


@dataclass(frozen=True, slots=True)
class Pool:
    """Holds the memories that may be recalled today."""

    candidates: tuple[Candidate, ...]
    follow_ups: frozenset[Candidate]
    """Holds the candidates that are open threads whose event has just passed."""


def pool_of(corpus: Corpus, today: dt.date) -> Pool:
    """Returns today's candidates.

    The first call reads the whole corpus, so make it in the background after indexing.
    """
    return _PER_FILE.of(corpus, today)


def _recency(candidate: Candidate) -> tuple[dt.date, float, str, int]:
    time = candidate.time
    return candidate.day, time.timestamp() if time else 0.0, candidate.chunk.path, candidate.chunk.start


def _importance(candidate: Candidate) -> tuple[float, tuple[dt.date, float, str, int]]:
    return candidate.traits.importance, _recency(candidate)


class _File:
    """Caches one file's dated memories. They are analysed only if the file has recent ones."""

    def __init__(self, chunks: tuple[Chunk, ...]) -> None:
        self._chunks = chunks
        self.last_day = max(filter(None, map(day_of, chunks)), default=None)
        self._window: tuple[dt.date, list[Candidate]] | None = None

    def __bool__(self) -> bool:
        return self.last_day is not None

    @cached_property
    def newest_first(self) -> list[Candidate]:
        dated = (Candidate(chunk, day) for chunk in self._chunks if (day := day_of(chunk)))
        return sorted(dated, key=_recency, reverse=True)

    def since(self, first: dt.date) -> Iterator[Candidate]:
        return takewhile(lambda candidate: candidate.day >= first, self.newest_first)

    def most_important_first(self, first: dt.date) -> list[Candidate]:
        if self._window is None or self._window[0] != first:
            self._window = first, sorted(self.since(first), key=_importance, reverse=True)
        return self._window[1]

    @cached_property
    def threads(self) -> list[Candidate]:
        return [candidate for candidate in self.newest_first if candidate.due]


def _gather(files: Sequence[_File], today: dt.date) -> Pool:
    dated = sorted(((file.last_day, file) for file in files if file.last_day), key=lambda pair: pair[0], reverse=True)
    newest = _newest(dated, today + _ZONE_SLACK)
    if not newest:
        return Pool((), frozenset())
    first = dt.date.fromordinal(max(1, newest[-1].day.toordinal() - LOOK_BACK.days))
    recent = [file for last_day, file in dated if last_day >= first]
    ranked = heapq.merge(*(file.most_important_first(first) for file in recent), key=_importance, reverse=True)
    older = (each for each in ranked if _recency(each) < _recency(newest[-1]) and each.eligible)
    follow_ups = _follow_ups([file for last_day, file in dated if last_day >= today - LOOK_BACK], today)
    return Pool(tuple(dict.fromkeys([*newest, *islice(older, IMPORTANT_COUNT), *follow_ups])), frozenset(follow_ups))


def _newest(dated: Sequence[tuple[dt.date, _File]], latest: dt.date) -> list[Candidate]:
    found: list[Candidate] = []
    for last_day, file in dated:
        if len(found) == NEWEST_COUNT and last_day < found[-1].day:
            break
        own = islice((each for each in file.newest_first if each.day <= latest and each.eligible), NEWEST_COUNT)
        found = heapq.nlargest(NEWEST_COUNT, [*found, *own], key=_recency)
    return found


def _follow_ups(files: Sequence[_File], today: dt.date) -> list[Candidate]:
    """Returns the open threads whose day has just passed, and that no later note has mentioned."""
    earliest = today - FOLLOW_UP_FOR
    due = [
        each for file in files for each in file.threads if each.due and earliest <= each.due < today and each.eligible
    ]
    likeliest = heapq.nlargest(MAX_THREADS, due, key=_importance)
    return [thread for thread in likeliest if not _is_settled(thread, files)]


def _is_settled(thread: Candidate, files: Sequence[_File]) -> bool:
    """Returns whether a later note mentions the same event, either after its day or to cancel or move it."""
    later = (each for file in files if file.last_day and file.last_day >= thread.day for each in file.since(thread.day))
    return any(
        (each.day >= (thread.due or thread.day) or not each.cues.isdisjoint(("closed", "moved")))
        and _recency(each) > _recency(thread)
        and not thread.occasion.isdisjoint(each.terms)
        for each in later
        if "occasion" in each.cues
    )


_PER_FILE = PerFileCache(_File, _gather)
