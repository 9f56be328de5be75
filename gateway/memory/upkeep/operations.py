"""Offers upkeep on request, to the commands and the inspector."""

import datetime as dt
from dataclasses import dataclass, replace

from gateway.errors import GatewayError, StateError
from gateway.memory.store import Memory
from gateway.memory.upkeep.compression import Compressor
from gateway.memory.upkeep.purge import Purge, plan_purge, purge, purge_queue
from gateway.memory.upkeep.round import Round, Sweep, protection
from gateway.memory.upkeep.value import Appraiser, weights_of
from gateway.memory.write.edits import Replacement, Reviser, require_unpinned, writing
from gateway.memory.write.queue import TurnQueue
from gateway.settings import Settings
from gateway.state.database import Database
from gateway.state.locations import queue_place


@dataclass(frozen=True, slots=True)
class Waiting:
    """Holds an important memory that awaits confirmation before it is forgotten, and the reason."""

    memory: Memory
    reason: str


@dataclass
class Upkeep(Reviser):
    """Adds the changes that need a tenant's settings or database: sweeping, compressing and purging."""

    database: Database
    tenant: str
    settings: Settings

    def __post_init__(self) -> None:
        self.cold_storage = self.settings.forget.cold_storage

    @property
    def excess(self) -> int:
        """Returns by how many memories the store is past `forget.max_memories`."""
        size = self.settings.forget.max_memories
        return 0 if size is None else max(0, len(self.store.by_id()) - size)

    def waiting(self) -> list[Waiting]:
        """Returns the memories that await confirmation, lowest value first: as many as the store is over its size."""
        live = self.store.by_id()
        queue = []
        for id, reason in self.review.waiting().items():
            if id in live and not live[id].pinned:
                queue.append(Waiting(live[id], reason))
        return queue[: self.review.excess(len(live), self.settings.forget.max_memories)]

    def confirm(self, id: str, now: dt.datetime) -> Replacement:
        """Forgets a memory that awaits confirmation."""
        reason = self.review.waiting().get(id)
        if reason is None:
            raise GatewayError(f"The memory {id} does not wait for confirmation. See `gateway memory review`.")
        # The fact is given up as of little use, not as wrong, so what it superseded stays superseded.
        return self._apply_one(Replacement((self._unpinned(id),), None, f"you confirmed: {reason}"), now)

    def sweep(self, size: int | None, now: dt.datetime) -> Sweep:
        """Forgets the least valuable memories until `size` remain."""
        round = self._round(now)
        sweep = round.plan_sweep(self.store, size)
        if self.dry_run:
            return sweep
        with writing():
            return replace(sweep, going=tuple(round.sweep(self.store, sweep)))

    def compress(self, now: dt.datetime, older_than: float = 0, target: int | None = None) -> list[Replacement]:
        round = self._round(now)
        changes = round.plan_compression(self.store, older_than, target)
        return changes if self.dry_run else round.apply(self.store, changes)

    def compress_one(self, id: str, length: int, now: dt.datetime) -> Replacement | None:
        change = Compressor(self.settings.forget, now).alone(self._unpinned(id), length)
        return change and self._apply_one(change, now)

    def purge(self, *ids: str) -> Purge:
        """Permanently erases memories, whether they are live or backed up."""
        with self.changing(dt.datetime.now().astimezone()) as draft:
            plan = plan_purge(self, self.database, self.tenant, ids)
            if self.dry_run:
                return plan
            purge(self, self.database, self.tenant, plan)
            draft.note_erasure(len(plan.erased))
        with writing():
            purge_queue(TurnQueue(queue_place(self.database, self.tenant)), plan.wordings)
        try:
            self.database.scrub()
        except StateError as error:
            left = f"Its rows are deleted, but the database's files may hold their bytes until the next purge. {error}"
            plan = replace(plan, unreached=(left, *plan.unreached))
        return plan

    def explain_value(self, memory: Memory, now: dt.datetime) -> list[str]:
        """Returns lines that give a memory's value, the factors behind it, and whether it could be forgotten."""
        round = self._round(now)
        settings = self.settings.forget
        others = [other for other in self.store.all() if other.id != memory.id]
        appraiser = Appraiser([memory, *others], round.stats, weights_of(settings), now)
        value, threshold = appraiser.value(memory), round.conditions.threshold
        factors, weights = value.factors, value.weights
        if protected := protection(memory, self.review.kept(now)):
            verdict = f"It is not forgotten unasked: {protected}."
        elif value.total >= threshold:
            verdict = f"It stays: only a memory below {threshold:.2f} may go."
        elif memory.importance >= settings.important:
            verdict = f"It is below {threshold:.2f}, but important: it would wait for your confirmation."
        else:
            verdict = f"It is below {threshold:.2f}, so it may go once the store is past its size."
        kind = f"{'superseded ' if memory.superseded else ''}{memory.type} of importance {memory.importance:g}"
        return [
            f"value: {value.total:.2f} ({settings.strategy})",
            f"  type       {factors.type:.2f} × {weights.type:.2f}  {kind}",
            f"  access     {factors.access:.2f} × {weights.access:.2f}  {appraiser.uses(memory):.1f} recent uses",
            f"  relevance  {factors.relevance:.2f} × {weights.relevance:.2f}  "
            "how many of its words are in recent turns",
            f"  links      {factors.links:.2f} × {weights.links:.2f}  how much the memories linked to it are used",
            verdict,
        ]

    def _round(self, now: dt.datetime) -> Round:
        return replace(Round.at(now, self.database, self.tenant, self.settings), by=self.by)

    def _apply_one(self, change: Replacement, now: dt.datetime) -> Replacement:
        if not self.apply([change], now):
            raise GatewayError(f"The memory {change.newest.id} was changed meanwhile. Look at it, and try again.")
        return change

    def _unpinned(self, id: str) -> Memory:
        memory = self.store.require(id)
        require_unpinned([memory])
        return memory
