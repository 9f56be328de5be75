"""Plans and runs one round of upkeep. The commands run the same steps one by one."""

import datetime as dt
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from gateway.memory.store import MemoryStore
from gateway.memory.store.backups import Backups, ColdStorageError
from gateway.memory.store.review import Review
from gateway.memory.upkeep.compression import Compressor, Summariser
from gateway.memory.upkeep.details import age_days
from gateway.memory.upkeep.sweep import Conditions, Sweep, choose, protection, ram_pressure
from gateway.memory.upkeep.value import Appraiser, UsageStats, UsageTracker, weights_of
from gateway.memory.write.edits import Reviser, Revision, writing
from gateway.memory.write.model import Model
from gateway.settings import Settings
from gateway.state.database import Database

BATCH = 50

log = logging.getLogger(__name__)


Pause = Callable[[], bool]
"""Is called between batches, with no lock held, and returns whether to stop."""


def _go_on() -> bool:
    return False


@dataclass(frozen=True)
class RoundReport:
    """Counts what a round did. Backups are counted in files, and the rest in memories."""

    compressed: int = 0
    forgotten: int = 0
    waiting: int = 0
    excess: int = 0
    backups_moved: int = 0
    backups_expired: int = 0


@dataclass(frozen=True)
class Round:
    """Holds everything that a round needs except the workspace, so that it can be sent to another process."""

    settings: Settings
    now: dt.datetime
    stats: UsageStats
    conditions: Conditions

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
        moved, expired = self._age_backups(store) if daily else (0, 0)
        return RoundReport(originals, len(forgotten), len(sweep.waiting), sweep.excess, moved, expired)

    def plan_compression(self, store: MemoryStore, older_than: float, target: int | None = None) -> list[Revision]:
        """Plans the compression of memories at least `older_than` days old. `target` includes protected memories."""
        memories, kept = store.all(), Review(store.files).kept(self.now)
        eligible = [each for each in memories if age_days(each, self.now) >= older_than and not protection(each, kept)]
        model = self.settings.memory.model if self.settings.forget.summarise else None
        if self.settings.forget.summarise and not model:
            log.warning("forget.summarise has no effect until memory.model is set.")
        compressor = Compressor(self.settings.forget, self.now, Summariser(Model(model)) if model else None)
        return list(compressor.plan(eligible, None if target is None else target - (len(memories) - len(eligible))))

    def plan_sweep(self, store: MemoryStore, size: int | None) -> Sweep:
        memories, settings = store.all(), self.settings.forget
        if size is None or len(memories) <= size:
            return Sweep()
        appraiser = Appraiser(memories, self.stats, weights_of(settings), self.now)
        kept = Review(store.files).kept(self.now)
        return choose(memories, appraiser, size, self.conditions.threshold, settings.important, kept)

    def sweep(self, store: MemoryStore, sweep: Sweep, pause: Pause = _go_on) -> list[Revision]:
        if sweep != Sweep():
            waiting = {change.originals[0].id: change.reason for change in sweep.waiting}
            Review(store.files).ask(waiting, sweep.size, self.settings.forget.max_memories)
        return self.apply(store, sweep.going, pause)

    def apply(self, store: MemoryStore, changes: Iterable[Revision], pause: Pause = _go_on) -> list[Revision]:
        """Applies changes in batches, and returns those that were made.

        A change is skipped if its memories were edited, pinned or kept after it was planned.
        """
        paths = {}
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
                made += Reviser(part, by="upkeep").apply(batch, self.now)
        return made

    def _age_backups(self, store: MemoryStore) -> tuple[int, int]:
        settings = self.settings.forget
        backups = Backups(store.files, settings.cold_storage)
        moved = expired = 0
        try:
            if settings.purge_after_days is not None:
                expired = backups.expire(self._days_ago(settings.purge_after_days))
            if settings.cold_storage:
                moved = backups.move_to_cold(self._days_ago(settings.cold_after_days))
        except ColdStorageError as error:
            log.warning("Old backups stay where they are. %s", error)
        return moved, expired

    def _days_ago(self, days: float) -> dt.date:
        return (self.now - dt.timedelta(days=days)).astimezone(dt.UTC).date()
