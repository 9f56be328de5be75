"""Plans and runs one round of upkeep: it compresses, forgets the least valuable memories and ages the backups."""

import datetime as dt
import heapq
import logging
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import psutil

from gateway.language.chunk import Chunk
from gateway.memory.index.kind import is_standing
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import CORRECTION_OF_NOTES
from gateway.memory.store.journal import Author, ColdStorageError, Journal
from gateway.memory.store.review import Review
from gateway.memory.upkeep.compression import Compressor, Summariser
from gateway.memory.upkeep.details import age_days
from gateway.memory.upkeep.value import Appraiser, UsageStats, UsageTracker, weights_of
from gateway.memory.write.edits import Replacement, Reviser, writing
from gateway.memory.write.model import Model
from gateway.settings import Settings
from gateway.state.database import Database

BASE = 0.5
LOAD_SWING = 0.1
ACTIVITY_SWING = 0.1
PRESSURE_SWING = 0.2
MIN_RETENTION, MAX_RETENTION = 0.1, 0.9
# RAM use up to this fraction does not count as memory pressure.
_RAM_PRESSURE_START = 0.7

MAX_WAITING = 500
"""Limits the review queue to what a person could go through. The other memories stay, and are queued later."""

BATCH = 50

log = logging.getLogger(__name__)


Pause = Callable[[], bool]
"""Is called between batches, with no lock held, and returns whether to stop."""


@dataclass(frozen=True)
class Conditions:
    """Holds the load, user activity and RAM pressure, each from 0 to 1. The defaults give the base retention."""

    load: float = 0.5
    activity: float = 0.5
    pressure: float = 0.0

    @property
    def retention(self) -> float:
        """Returns the retention, which falls with load and RAM pressure and rises with user activity."""
        load = LOAD_SWING * (1 - 2 * self.load)
        activity = ACTIVITY_SWING * (2 * self.activity - 1)
        return min(MAX_RETENTION, max(MIN_RETENTION, BASE + load + activity - PRESSURE_SWING * self.pressure))

    @property
    def threshold(self) -> float:
        """Returns the value below which a memory may be forgotten."""
        return 1 - self.retention


def ram_pressure() -> float:
    return max(0.0, (psutil.virtual_memory().percent / 100 - _RAM_PRESSURE_START) / (1 - _RAM_PRESSURE_START))


@dataclass(frozen=True)
class Sweep:
    """Describes which memories to forget and which to queue for review."""

    going: tuple[Replacement, ...] = ()
    """Holds the memories to forget, lowest value first."""
    waiting: tuple[Replacement, ...] = ()
    """Holds the important memories that need confirmation first, as many as it takes to reach the size."""
    excess: int = 0
    """Counts how far the store remains over its size limit, because too few memories qualify."""
    size: int | None = None
    """Gives the number of memories that the sweep aims for."""


def protection(memory: Memory, kept: Container[str]) -> str | None:
    """Returns why a memory is protected from automatic compression and forgetting, or None if it is not."""
    if memory.pinned:
        return "it is pinned"
    if memory.id in kept:
        return "you chose to keep it"
    if memory.reason == CORRECTION_OF_NOTES and not memory.superseded:
        return "it corrects a line of your own files"
    if is_standing(Chunk("", 1, 1, memory.text, traits=memory.traits)):
        return "it is a standing rule"
    return None


def choose(
    memories: Sequence[Memory],
    appraiser: Appraiser,
    size: int,
    threshold: float,
    important: float,
    kept: Container[str],
) -> Sweep:
    """Chooses the memories to forget so that `size` remain, or as near to that as the threshold allows."""
    queue = [(appraiser.value(memory).total, index) for index, memory in enumerate(memories)]
    heapq.heapify(queue)
    excess = max(0, len(memories) - size)
    going: list[Replacement] = []
    waiting: list[Replacement] = []
    while queue and len(going) < excess and queue[0][0] < threshold:
        memory = memories[heapq.heappop(queue)[1]]
        if not protection(memory, kept):
            reason = f"{appraiser.value(memory)} is below {threshold:.2f}, in a store past its size of {size:,}"
            change = Replacement((memory,), None, reason)
            if memory.importance >= important:
                waiting.append(change)
            else:
                going.append(change)
    excess -= len(going)
    return Sweep(tuple(going), tuple(waiting[: min(excess, MAX_WAITING)]), excess, size)


def _go_on() -> bool:
    return False


@dataclass(frozen=True)
class RoundReport:
    """Counts what a round did, in memories."""

    compressed: int = 0
    forgotten: int = 0
    waiting: int = 0
    excess: int = 0


@dataclass(frozen=True)
class Round:
    """Holds everything that a round needs except the workspace, so that it can be sent to another process."""

    settings: Settings
    now: dt.datetime
    stats: UsageStats
    conditions: Conditions
    by: Author = "upkeep"

    @classmethod
    def at(cls, now: dt.datetime, database: Database, tenant: str, settings: Settings, load: float = 0.5) -> Self:
        """Prepares a round for the time `now`. The default load, which commands use, does not affect retention."""
        stats = UsageTracker(database, tenant).stats(now)
        return cls(settings, now, stats, Conditions(min(max(load, 0.0), 1.0), stats.activity, ram_pressure()))

    def run(self, store: MemoryStore, pause: Pause, *, daily: bool) -> RoundReport:
        """Runs the round. Compression and cold storage depend only on age, so they run only if `daily` is set."""
        days = self.settings.forget.compress_after_days
        compressed = []
        if daily and days is not None:
            compressed = self.apply(store, self.plan_compression(store, days), pause)
        originals = sum(len(change.originals) for change in compressed)
        if compressed and pause():
            return RoundReport(originals)
        sweep = self.plan_sweep(store, self.settings.forget.max_memories)
        forgotten = self.sweep(store, sweep, pause)
        if daily:
            self._age_backups(store)
        return RoundReport(originals, len(forgotten), len(sweep.waiting), sweep.excess)

    def plan_compression(self, store: MemoryStore, older_than: float, target: int | None = None) -> list[Replacement]:
        """Plans the compression of memories at least `older_than` days old. `target` includes protected memories."""
        memories = store.all()
        kept = Review(store.files).kept(self.now)
        eligible = [each for each in memories if age_days(each, self.now) >= older_than and not protection(each, kept)]
        summariser = None
        if self.settings.forget.summarise and self.settings.memory.model:
            summariser = Summariser(Model(self.settings.memory.model))
        elif self.settings.forget.summarise:
            log.warning("forget.summarise has no effect until memory.model is set.")
        if target is not None:
            target -= len(memories) - len(eligible)
        return list(Compressor(self.settings.forget, self.now, summariser).plan(eligible, target))

    def plan_sweep(self, store: MemoryStore, size: int | None) -> Sweep:
        memories = store.all()
        settings = self.settings.forget
        if size is None or len(memories) <= size:
            return Sweep()
        appraiser = Appraiser(memories, self.stats, weights_of(settings), self.now)
        kept = Review(store.files).kept(self.now)
        return choose(memories, appraiser, size, self.conditions.threshold, settings.important, kept)

    def sweep(self, store: MemoryStore, sweep: Sweep, pause: Pause = _go_on) -> list[Replacement]:
        if sweep != Sweep():
            waiting = {change.originals[0].id: change.reason for change in sweep.waiting}
            Review(store.files).ask(waiting, sweep.size, self.settings.forget.max_memories)
        return self.apply(store, sweep.going, pause)

    def apply(self, store: MemoryStore, changes: Iterable[Replacement], pause: Pause = _go_on) -> list[Replacement]:
        """Applies changes in batches, and returns those that were made.

        A change is skipped if its memories were edited, pinned or kept after it was planned.
        """
        paths: dict[str, str] = {}
        for path, memories in sorted(store.by_file().items(), reverse=True):
            paths |= {memory.id: path for memory in memories}
        pending = [change for change in changes if all(id in paths for id in change.ids)]
        # Sorting by file means that each file is rewritten and re-indexed about once.
        pending.sort(key=lambda change: paths[change.newest.id])
        made = []
        for start in range(0, len(pending), BATCH):
            if start and pause():
                break
            with writing(), store.lock():
                kept = Review(store.files).kept(self.now)
                batch = [change for change in pending[start : start + BATCH] if kept.isdisjoint(change.ids)]
                touched = [memory.id for change in batch for memory in (*change.originals, change.result) if memory]
                # To check every file for every batch would make a sweep quadratic.
                part = MemoryStore(store.files, only={paths[id] for id in touched if id in paths})
                made += Reviser(part, by=self.by).apply(batch, self.now)
        return made

    def _age_backups(self, store: MemoryStore) -> None:
        settings = self.settings.forget
        journal = Journal(store.files, settings.cold_storage)
        try:
            if settings.purge_after_days is not None:
                journal.expire(self._days_ago(settings.purge_after_days))
            if settings.cold_storage:
                journal.move_to_cold(self._days_ago(settings.cold_after_days))
        except ColdStorageError as error:
            log.warning("Old backups stay where they are. %s", error)

    def _days_ago(self, days: float) -> dt.date:
        return (self.now - dt.timedelta(days=days)).astimezone(dt.UTC).date()
