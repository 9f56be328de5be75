"""Stores the review queue of important memories, and the memories that the user chose to keep."""

import datetime as dt
from collections.abc import Mapping, Set
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from gateway.memory.store.changes import read_document
from gateway.state.files import OWN_FOLDER, Files

PATH = f"{OWN_FOLDER}/.review.json"
KEPT_FOR = dt.timedelta(days=365)


class _Decisions(BaseModel):
    format: Literal[1] = 1
    waiting: dict[str, str] = {}
    """Maps each queued memory to the reason for forgetting it, lowest value first."""
    kept: dict[str, AwareDatetime] = {}
    """Maps each memory to when it was kept or restored."""
    size: int | None = None
    """Gives the number of memories that the sweep which made the queue aimed for."""
    max_memories: int | None = None
    """Gives the setting at that time. It differs from `size` after `gateway memory forget --size`."""


class Review:
    """Reads and writes the review file. It is in the workspace, so decisions survive the loss of the state folder."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def waiting(self) -> dict[str, str]:
        return self._read().waiting

    def kept(self, now: dt.datetime) -> set[str]:
        """Returns the ids that are protected from automatic compression and forgetting."""
        return {memory_id for memory_id, time in self._read().kept.items() if now - time < KEPT_FOR}

    def excess(self, count: int, max_memories: int | None) -> int | None:
        """Returns how many of `count` memories must still go, or None if the queue does not say what size it is for."""
        known = self._read()
        if known.size is None:
            return None
        size = known.size if max_memories == known.max_memories else max_memories
        return 0 if size is None else max(0, count - size)

    def ask(self, waiting: Mapping[str, str], size: int | None = None, max_memories: int | None = None) -> None:
        """Replaces the review queue."""
        with self._files.lock():
            known = self._read()
            new = _Decisions(waiting=dict(waiting), kept=known.kept, size=size, max_memories=max_memories)
            if new != known and (waiting or known.waiting):
                self._write(new)

    def keep(self, memory_ids: Set[str], now: dt.datetime) -> None:
        """Removes memories from the queue, and protects them for a year."""
        with self._files.lock():
            known = self._read()
            waiting = {memory_id: why for memory_id, why in known.waiting.items() if memory_id not in memory_ids}
            kept = {memory_id: time for memory_id, time in known.kept.items() if now - time < KEPT_FOR}
            kept |= dict.fromkeys(sorted(memory_ids), now)
            self._write(known.model_copy(update={"waiting": waiting, "kept": kept}))

    def _read(self) -> _Decisions:
        loss = "it holds only the queue and which memories you chose to keep. Until then, nothing is forgotten"
        return read_document(self._files, PATH, _Decisions, loss)

    def _write(self, decisions: _Decisions) -> None:
        self._files.write(PATH, decisions.model_dump_json(indent=1).encode())
