"""Implements the forgetting operations that the commands and the inspector offer."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.errors import GatewayError, StateError
from gateway.memory.store import Memory, MemoryStore, UnknownMemoryError
from gateway.memory.store.backups import Backup, Backups, ColdStorage
from gateway.memory.store.review import Review
from gateway.memory.upkeep.compression import Change, Compressor
from gateway.memory.upkeep.purge import Purge, plan_purge, purge, purge_queue
from gateway.memory.upkeep.round import Round, apply
from gateway.memory.upkeep.sweep import Sweep
from gateway.memory.write.edits import (
    ASKED,
    Restoration,
    forget_memories,
    is_live,
    plan_restore,
    plan_restore_since,
    require_unpinned,
    restore,
    stored,
    writing,
)
from gateway.memory.write.queue import TurnQueue
from gateway.settings import Settings
from gateway.state.database import Database
from gateway.state.locations import queue_place


@dataclass(frozen=True, slots=True)
class Waiting:
    """Holds an important memory that awaits confirmation before it is forgotten, and the reason."""

    memory: Memory
    reason: str


@dataclass(frozen=True)
class Forgetting:
    """Forgets, compresses, restores and purges memories on request.

    Every method blocks, is safe while a gateway is running, and raises `GatewayError` on failure. With `dry_run`, a
    method returns what it would do and writes nothing.
    """

    store: MemoryStore
    database: Database
    tenant: str
    settings: Settings
    dry_run: bool = False

    def waiting(self) -> list[Waiting]:
        """Returns the memories that await confirmation, lowest value first: as many as the store is over its size."""
        stored, review = self.store.all(), Review(self.store.files)
        live = {memory.id: memory for memory in stored if not memory.pinned}
        queue = [Waiting(live[id], why) for id, why in review.waiting().items() if id in live]
        return queue[: review.excess(len(stored), self.settings.forget.max_memories)]

    def confirm(self, memory_id: str, now: dt.datetime) -> Change:
        """Forgets a memory that awaits confirmation."""
        reason = Review(self.store.files).waiting().get(memory_id)
        if reason is None:
            raise GatewayError(f"The memory {memory_id} does not wait for confirmation. See `gateway memory review`.")
        # The fact is given up as of little use, not as wrong, so what it superseded stays superseded.
        change = Change((self._unpinned(memory_id),), None, f"you confirmed: {reason}")
        self._apply_one(change, now)
        return change

    def keep(self, memory_id: str, now: dt.datetime) -> Memory:
        """Removes a memory from the review queue, and protects it for a year."""
        memory = self._get(memory_id)
        if not self.dry_run:
            with writing():
                Review(self.store.files).resolve([memory_id], keep_from=now)
        return memory

    def forget(self, memory_id: str, now: dt.datetime, reason: str = ASKED) -> Change:
        """Forgets one memory, keeping a backup."""
        return self.forget_all([memory_id], now, reason)[0]

    def forget_all(self, ids: Iterable[str], now: dt.datetime, reason: str = ASKED) -> list[Change]:
        """Forgets all of these memories, keeping backups, or none if one is unknown or pinned."""
        if self.dry_run:
            require_unpinned(going := stored(self.store, ids))
        else:
            going = forget_memories(self.store, ids, now, reason)
        return [Change((memory,), None, reason) for memory in going]

    def sweep(self, size: int | None, now: dt.datetime) -> Sweep:
        """Forgets the least valuable memories until `size` remain."""
        round = self._round(now)
        sweep = round.plan_sweep(self.store, size)
        if self.dry_run:
            return sweep
        with writing():
            return replace(sweep, going=tuple(round.sweep(self.store, sweep, _never_stop)))

    def compress(self, now: dt.datetime, older_than: float = 0, target: int | None = None) -> list[Change]:
        round = self._round(now)
        changes = round.plan_compression(self.store, older_than, target)
        with writing():
            return changes if self.dry_run else round.apply(self.store, changes, _never_stop)

    def compress_one(self, memory_id: str, length: int, now: dt.datetime) -> Change | None:
        change = Compressor(self.settings.forget, now).alone(self._unpinned(memory_id), length)
        if change:
            self._apply_one(change, now)
        return change

    def backups(self, limit: int | None = None, *, cold: bool = False) -> list[Backup]:
        """Returns the restorable backups, newest first. Cold storage is read only if `cold` is set."""
        live = {memory.id: memory for memory in self.store.all()}
        found: dict[str, Backup] = {}
        for backup in self._backups.newest_first(cold=cold):
            if len(found) == limit:
                break
            if not is_live(backup, live):
                found.setdefault(backup.key, backup)
        return list(found.values())

    def history(self, memory_id: str) -> list[Backup]:
        """Returns a memory's earlier versions and what it was merged from, newest first, apart from cold storage."""
        live = {memory.id: memory for memory in filter(None, [self.store.get(memory_id)])}
        found = {each.key: each for each in self._backups.about(memory_id, cold=False) if not is_live(each, live)}
        return sorted(found.values(), key=lambda backup: backup.time)[::-1]

    def restore(self, key: str, now: dt.datetime) -> Restoration:
        """Restores a memory. `key` is either its id or the `key` of one backup."""
        return self._restore(plan_restore(self.store, self._backups, key), now)

    def restore_since(self, since: dt.datetime, now: dt.datetime) -> Restoration:
        return self._restore(plan_restore_since(self.store, self._backups, since), now)

    def purge(self, memory_id: str, *more: str) -> Purge:
        """Permanently erases memories, whether they are live or backed up."""
        ids = (memory_id, *more)
        if self.dry_run:
            return self._plan_purge(ids)
        with writing():
            with self.store.lock():
                plan = self._plan_purge(ids)
                purge(self.store, self._backups, self.database, self.tenant, plan)
            purge_queue(TurnQueue(queue_place(self.database, self.tenant)), plan.wordings)
        try:
            self.database.scrub()
        except StateError as error:
            left = f"Its rows are deleted, but the database's files may hold their bytes until the next purge. {error}"
            plan = replace(plan, unreached=(left, *plan.unreached))
        return plan

    @property
    def _backups(self) -> Backups:
        return Backups(self.store.files, ColdStorage(self.settings.forget.cold_storage))

    def _round(self, now: dt.datetime) -> Round:
        return Round.at(now, self.database, self.tenant, self.settings)

    def _plan_purge(self, ids: Sequence[str]) -> Purge:
        plan = plan_purge(self.store, self._backups, self.database, self.tenant, ids)
        require_unpinned(memory for memory in self.store.all() if memory.id in plan.erased)
        return plan

    def _restore(self, restoration: Restoration, now: dt.datetime) -> Restoration:
        if not self.dry_run:
            with writing():
                restore(self.store, self._backups, restoration, now)
        return restoration

    def _apply_one(self, change: Change, now: dt.datetime) -> None:
        if self.dry_run:
            return
        memory_id = change.originals[0].id
        with writing():
            if change.result is None:
                Review(self.store.files).resolve([memory_id])
            if not apply(self.store, self._backups, [change], now):
                raise GatewayError(f"The memory {memory_id} was changed meanwhile. Look at it, and try again.")

    def _get(self, memory_id: str) -> Memory:
        memory = self.store.get(memory_id)
        if memory is None:
            raise UnknownMemoryError(memory_id)
        return memory

    def _unpinned(self, memory_id: str) -> Memory:
        require_unpinned([memory := self._get(memory_id)])
        return memory


def _never_stop() -> bool:
    return False
