"""Recorded memories from Python: what `gateway memory list|show|add|pin|unpin` do."""

import datetime as dt
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.record import Recorder
from gateway.memory.store import EmotionChange, Memory, MemoryStore, Thought, UnknownMemoryError
from gateway.settings.memory import MemorySettings
from gateway.state.files import OWN_FOLDER, Files
from gateway.state.folder import Folder

__all__ = ["EmotionChange", "GatewayError", "Memories", "Memory", "Thought"]


class Memories:
    """The memories of one workspace. Safe beside a running gateway. Every failure is a `GatewayError`."""

    def __init__(self, workspace: str | os.PathLike[str] | Files) -> None:
        files = Folder(Path(workspace).expanduser()) if isinstance(workspace, str | os.PathLike) else workspace
        self._store = MemoryStore(files)
        self._recorder = Recorder(self._store, MemorySettings())

    def list(self) -> tuple[Memory, ...]:
        """Every memory, superseded ones too, oldest first."""
        return self._store.all()

    def get(self, id: str) -> Memory:
        memory = self._store.get(id)
        if memory is None:
            raise UnknownMemoryError(id)
        return memory

    def add(
        self, text: str, *, pinned: bool = False, importance: float | None = None, time: dt.datetime | None = None
    ) -> Memory:
        """Record a fact, without its secrets. A repeat returns the old memory; a change supersedes it."""
        with _writing():
            return self._recorder.add(
                text, time or dt.datetime.now().astimezone(), pinned=pinned, importance=importance
            )

    def edit(self, id: str, text: str) -> Memory:
        """Reword a memory in place. Secrets are left out here too."""
        with _writing():
            return self._recorder.edit(id, text)

    def pin(self, id: str) -> Memory:
        """Keep a memory among the standing rules, and never compress or forget it."""
        with _writing():
            return self._store.update(id, lambda memory: replace(memory, pinned=True))

    def unpin(self, id: str) -> Memory:
        with _writing():
            return self._store.update(id, lambda memory: replace(memory, pinned=False))

    def emotion_triggers(self, limit: int = 10) -> tuple[tuple[str, int], ...]:
        """What set off emotion changes most often, with how many times."""
        return tuple(self._store.emotion_triggers(limit))


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise WorkspaceError(f"{OWN_FOLDER}/ cannot be written: {cause}. Check its permissions and disk.") from error
