"""Runs one maintenance round, so that a crash at any point leaves every memory live or restorable.

The order guarantees this: it writes the backups, then the replacements, and only then removes the originals.

The commands run the same steps individually.
"""

import datetime as dt
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Self

from gateway.digest import digest
from gateway.memory.store import Entry, Memory, MemoryStore, page
from gateway.memory.store.backups import Backup, Backups, ColdStorage, ColdStorageError
from gateway.memory.store.review import Review
from gateway.memory.upkeep.compression import Change, Compressor, Summariser
from gateway.memory.upkeep.details import age_days
from gateway.memory.upkeep.sweep import Conditions, Sweep, choose, protection, ram_pressure
from gateway.memory.upkeep.value import Appraiser, UsageStats, UsageTracker, weights_of
from gateway.memory.write.model import Model
from gateway.settings import Settings
from gateway.state.database import Database
from gateway.state.files import Changed, Files

BATCH = 50

log = logging.getLogger(__name__)


def apply_in_batches(
    store: MemoryStore, backups: Backups, changes: Iterable[Change], now: dt.datetime, pause: Callable[[], bool]
) -> list[Change]:
    """Applies changes in batches, and returns those that were made.

    A change is skipped if its memories were edited, pinned or kept after it was planned. `pause` is called between
    batches, with no lock held, and returns whether to stop.
    """
    paths = {memory.id: path for path, in_file in sorted(store.by_file().items(), reverse=True) for memory in in_file}
    present = (change for change in changes if all(memory.id in paths for memory in change.originals))
    # Sorting by file means that each file is rewritten and re-indexed about once.
    ordered = sorted(present, key=lambda change: paths[_newest(change).id])
    review, made = Review(store.files), []
    for start in range(0, len(ordered), BATCH):
        if start and pause():
            break
        with store.lock():
            kept = review.kept(now)
            batch = [each for each in ordered[start : start + BATCH] if kept.isdisjoint(_ids(each.originals))]
            made += apply(_store_for_batch(store.files, batch, paths), backups, batch, now)
    return made


def apply(store: MemoryStore, backups: Backups, changes: Sequence[Change], now: dt.datetime) -> list[Change]:
    """Applies the changes whose originals are unchanged in the store, and returns them."""
    with store.lock():
        copies = store.entries(id for each in changes for id in _ids(each.originals))
        entries = {entry.id: entry for entry in copies}
        stored = {id: entry.memory for id, entry in entries.items()}
        valid = [each for each in changes if all(stored.get(memory.id) == memory for memory in each.originals)]
        causes = {id: (each.reason, _merged_id(each)) for each in valid for id in _ids(each.originals)}
        backups.save([Backup(entry, now, *causes[entry.id]) for entry in copies if entry.id in causes])
        leaving = [each for each in valid if not each.result or _merged_id(each)]
        if merged := [entry_like(entries[_newest(each).id], each.result) for each in leaving if each.result]:
            store.restore(merged)
        if shortened := [each.result for each in valid if each.result and not _merged_id(each)]:
            store.replace(*shortened)
        store.remove(id for each in leaving for id in _ids(each.originals))
    return valid


def entry_like(template: Entry, memory: Memory) -> Entry:
    """Returns an entry for `memory` at the same path and position as `template`."""
    return Entry(memory.id, template.path, template.position, page.render(memory).source.encode())


def _ids(memories: Iterable[Memory]) -> list[str]:
    return [memory.id for memory in memories]


def _newest(change: Change) -> Memory:
    return max(change.originals, key=lambda memory: memory.time)


def _merged_id(change: Change) -> str | None:
    return change.result.id if change.result and len(change.originals) > 1 else None


def _store_for_batch(files: Files, batch: Sequence[Change], paths: Mapping[str, str]) -> MemoryStore:
    """Returns a store that sees only the batch's files.

    A store checks all its files on every call, so using the full one would make a sweep quadratic.
    """
    ids = (memory.id for change in batch for memory in (*change.originals, change.result) if memory)
    return MemoryStore(_FileSubset(files, {paths[id] for id in ids if id in paths}))


class _FileSubset:
    # This implements `Files`, but lists only the given paths.
    def __init__(self, files: Files, paths: set[str]) -> None:
        self._files, self._paths = files, paths

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        found = {}
        for path in self._paths:
            with suppress(FileNotFoundError):
                found[path] = digest(self.read(path))
        return found

    def read(self, path: str) -> bytes:
        return self._files.read(path)

    def write(self, path: str, data: bytes) -> None:
        self._files.write(path, data)

    def delete(self, path: str) -> None:
        self._files.delete(path)

    def lock(self) -> AbstractContextManager[object]:
        return self._files.lock()

    def changes(self, stop: threading.Event) -> Iterator[Changed]:
        return self._files.changes(stop)


@dataclass(frozen=True)
class Report:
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

    def run(self, store: MemoryStore, pause: Callable[[], bool], *, daily: bool) -> Report:
        """Runs the round. Compression and cold storage depend only on age, so they run only if `daily` is set."""
        days = self.settings.forget.compress_after_days
        compressed = self.apply(store, self.plan_compression(store, days), pause) if daily and days is not None else []
        sweep = Sweep() if compressed and pause() else self.plan_sweep(store, self.settings.forget.max_memories)
        forgotten = self.sweep(store, sweep, pause)
        moved, expired = self._age_backups(store) if daily else (0, 0)
        originals = sum(len(change.originals) for change in compressed)
        return Report(originals, len(forgotten), len(sweep.waiting), sweep.excess, moved, expired)

    def plan_compression(self, store: MemoryStore, older_than: float, target: int | None = None) -> list[Change]:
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

    def sweep(self, store: MemoryStore, sweep: Sweep, pause: Callable[[], bool]) -> list[Change]:
        if sweep != Sweep():
            waiting = {change.originals[0].id: change.reason for change in sweep.waiting}
            Review(store.files).ask(waiting, sweep.size, self.settings.forget.max_memories)
        return self.apply(store, sweep.going, pause)

    def apply(self, store: MemoryStore, changes: Iterable[Change], pause: Callable[[], bool]) -> list[Change]:
        return apply_in_batches(store, self._backups(store), changes, self.now, pause)

    def _age_backups(self, store: MemoryStore) -> tuple[int, int]:
        settings, backups = self.settings.forget, self._backups(store)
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

    def _backups(self, store: MemoryStore) -> Backups:
        return Backups(store.files, ColdStorage(self.settings.forget.cold_storage))


def explain_value(
    memory: Memory, store: MemoryStore, database: Database, tenant: str, settings: Settings, now: dt.datetime
) -> list[str]:
    """Returns lines that give a memory's value, the factors behind it, and whether it could be forgotten."""
    round = Round.at(now, database, tenant, settings)
    others = [other for other in store.all() if other.id != memory.id]
    appraiser = Appraiser([memory, *others], round.stats, weights_of(settings.forget), now)
    value, threshold = appraiser.value(memory), round.conditions.threshold
    factors, weights = value.factors, value.weights
    if protected := protection(memory, Review(store.files).kept(now)):
        verdict = f"It is not forgotten unasked: {protected}."
    elif value.total >= threshold:
        verdict = f"It stays: only a memory below {threshold:.2f} may go."
    elif memory.importance >= settings.forget.important:
        verdict = f"It is below {threshold:.2f}, but important: it would wait for your confirmation."
    else:
        verdict = f"It is below {threshold:.2f}, so it may go once the store is past its size."
    kind = f"{'superseded ' if memory.superseded else ''}{memory.type} of importance {memory.importance:g}"
    return [
        f"value: {value.total:.2f} ({settings.forget.strategy})",
        f"  type       {factors.type:.2f} × {weights.type:.2f}  {kind}",
        f"  access     {factors.access:.2f} × {weights.access:.2f}  {appraiser.uses(memory):.1f} recent uses",
        f"  relevance  {factors.relevance:.2f} × {weights.relevance:.2f}  how many of its words are in recent turns",
        f"  links      {factors.links:.2f} × {weights.links:.2f}  how much the memories linked to it are used",
        verdict,
    ]
