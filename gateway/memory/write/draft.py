"""Collects changes to memory, and writes them together with their steps in the journal."""

import datetime as dt
from dataclasses import replace
from functools import cached_property

from gateway.digest import digest
from gateway.language.sentences import counted
from gateway.memory.store import Memory, MemoryStore, StoredMemory, new_id
from gateway.memory.store.changes import ChangeLog, LineReference, read_log, update_log
from gateway.memory.store.journal import CHANGE_PREFIX, FIELDS, Act, Author, Journal, Step
from gateway.memory.store.review import Review


class Draft:
    """Holds memory as it will be after some changes. Keep the store's lock from the first call until `commit`."""

    def __init__(self, store: MemoryStore, by: Author, now: dt.datetime) -> None:
        self.steps: list[Step] = []
        self.kept: set[str] = set()
        """The memories that the user took back from upkeep, which must not take them again."""
        self.store = store
        self._stored = store.by_id()
        self._planned: dict[str, Memory | None] = {}
        self._places: dict[str, StoredMemory] = {}
        self._change = Step(change="", act="", time=now, by=by)

    @cached_property
    def log(self) -> ChangeLog:
        return read_log(self.store.files)

    @property
    def change_ids(self) -> list[str]:
        return list(dict.fromkeys(step.change for step in self.steps))

    def get(self, id: str) -> Memory | None:
        return self._planned.get(id, self._stored.get(id))

    def begin(self, act: Act, reason: str = "", undoes: str = "") -> None:
        """Starts a change. The steps that follow are listed, and undone, as one."""
        self._change = replace(self._change, change=CHANGE_PREFIX + new_id(), act=act, reason=reason, undoes=undoes)

    def put(self, memory: Memory, place: StoredMemory | None = None) -> None:
        """Adds or revises a memory. One that is not in the store goes in as `place`, or else to its day's file."""
        old = self.get(memory.id)
        fields: tuple[str, ...] = ("text", "pinned")
        if old:
            fields = tuple(name for name in FIELDS if getattr(old, name) != getattr(memory, name))
        elif place:
            self._places[memory.id] = place
        if fields:
            self._note(replace(self._change, id=memory.id, fields=fields, after=digest(memory.text)))
            self._planned[memory.id] = memory

    def remove(self, id: str, into: str | None = None) -> None:
        self._note(replace(self._change, id=id, into=into))
        self._planned[id] = None

    def mark(self, id: str, line: LineReference, *, is_marked: bool = True) -> None:
        """Withholds a line or, if `id` names a memory, makes that a correction of the line. Or it ends either."""
        self.steps.append(replace(self._change, id=id, line=line, is_marked=is_marked))
        self.log = self.log.with_mark(id, line, self._change.time if is_marked else None)

    def note_erasure(self, count: int) -> None:
        """Lists a purge, which writes for itself because it may leave no backup. The step names no memory."""
        self.begin("erase", counted(count, "memory", "memories"))
        self.steps.append(self._change)

    def commit(self) -> None:
        """Writes the changes. In this order, a crash at any point leaves every memory live or restorable."""
        store = self.store
        staying = {id: memory for id, memory in self._planned.items() if memory}
        places = [self._places[id] for id in staying if id in self._places]
        if self.kept:
            Review(store.files).keep(self.kept, self._change.time)
        # The journal already has what is being restored, and must not call it restored before it is.
        if self._change.act == "restore":
            store.restore(places)
        Journal(store.files).append(self.steps)
        store.restore(places)
        store.add(*(memory for id, memory in staying.items() if id not in self._stored and id not in self._places))
        store.replace(*(memory for memory in staying.values() if memory != self._as_written(memory)))
        if any(step.line for step in self.steps):
            update_log(store.files, lambda _: {"withheld": self.log.withheld, "updates": self.log.updates})
        store.remove(self._planned.keys() - staying.keys())

    def _as_written(self, memory: Memory) -> Memory | None:
        """Returns what the store holds of a memory once it has been put in, and before it is revised."""
        if memory.id in self._stored:
            return self._stored[memory.id]
        return self._places[memory.id].memory if memory.id in self._places else memory

    def _note(self, step: Step) -> None:
        """Adds a step with a backup of the memory as it now is, and one for each copy that a sync tool made."""
        memory = self.get(step.id)
        if memory is None:
            self.steps.append(step)
            return
        entries = [self._places[step.id]] if step.id in self._places else self.store.entries([step.id])
        if step.id in self._planned and entries[-1].memory != memory:
            entries = [entries[-1].holding(memory)]
        self.steps += [replace(step, entry=entry) for entry in entries]
