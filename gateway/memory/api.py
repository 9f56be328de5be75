"""Provides the Python API, equivalent to `gateway memory list|show|add|update|forget|restore|pin|unpin`."""

import datetime as dt
import os
from pathlib import Path

from gateway.errors import GatewayError
from gateway.memory.store import EmotionChange, Memory, MemoryStore, Thought
from gateway.memory.store.changes import WithheldLine, id_of
from gateway.memory.store.journal import Author
from gateway.memory.write.editor import Editor, is_place
from gateway.memory.write.edits import Reviser
from gateway.memory.write.recorder import Recorder
from gateway.settings.memory import MemorySettings
from gateway.state.files import Files, Folder

__all__ = ["EmotionChange", "GatewayError", "Memories", "Memory", "Thought", "WithheldLine"]


class Memories:
    """Reads and changes the memories of one workspace.

    It is safe to use while a gateway is running, and every failure raises `GatewayError`.
    """

    def __init__(self, workspace: str | os.PathLike[str] | Files, *, by: Author = "python") -> None:
        """`by` is the author under which its changes are listed."""
        files = Folder(Path(workspace).expanduser()) if isinstance(workspace, str | os.PathLike) else workspace
        self._store = MemoryStore(files)
        self._reviser = Reviser(self._store, by=by)
        self._by = by
        self._recorder = Recorder(self._store, MemorySettings())

    def list(self) -> tuple[Memory, ...]:
        """Returns every memory, including superseded ones, oldest first."""
        return self._store.all()

    def get(self, id: str) -> Memory:
        """Returns the memory with this id, or raises `GatewayError` if there is none."""
        return self._store.require(id)

    def add(
        self, text: str, *, pinned: bool = False, importance: float | None = None, time: dt.datetime | None = None
    ) -> Memory:
        """Records a fact, with any secrets removed.

        A repeated fact returns the existing memory. Two facts that conflict both stay, each with its date.
        """
        now = _now()
        return self._recorder.add(text, time or now, pinned=pinned, importance=importance, by=self._by, now=now)

    def edit(self, id: str, text: str) -> Memory:
        """Replaces a memory's text, with any secrets removed. The old text is backed up."""
        return self._reviser.edit(id, text, _now())

    def update(self, id: str, text: str) -> Memory:
        """Edits a memory, or corrects the line of your own files at PATH:LINE. Returns the memory with the new text.

        Your file is not edited: the correction is recorded, and is sent whenever that line is.
        """
        if not is_place(id):
            return self.edit(id, text)
        editor = Editor.of(self._store, self._by)
        return editor.update(editor.at(id), text, _now())

    def forget(self, *ids: str) -> tuple[Memory, ...]:
        """Moves memories to the backups, and returns them. What they superseded becomes current again."""
        going = self._store.require_all(ids)
        self._reviser.forget(ids, _now())
        return tuple(going)

    def withhold(self, place: str) -> str:
        """Keeps the line at PATH:LINE from the model without editing its file. Returns the id that restores it."""
        editor = Editor.of(self._store, self._by)
        line = editor.at(place)
        editor.forget(line, _now())
        return id_of(line)

    def withheld(self) -> tuple[WithheldLine, ...]:
        """Returns the lines of your own files that are kept from the model."""
        return tuple(Editor.of(self._store, self._by).workspace.withheld_lines())

    def restore(self, id: str) -> tuple[Memory, ...]:
        """Undoes the last forgetting, edit, compression or supersession of a memory, and returns what came back.

        Given the id of a withheld line, it lets that line be sent again. Given that of a change, it undoes the change.
        """
        restored = dict.fromkeys(step.id for step in self._reviser.restore([id], _now()).steps if step.fields)
        return tuple(map(self.get, restored))

    def pin(self, id: str) -> Memory:
        """Keeps a memory from being compressed or forgotten and, unless it is superseded, puts it in the core."""
        return self._reviser.pin([id], _now())[0]

    def unpin(self, id: str) -> Memory:
        return self._reviser.pin([id], _now(), pinned=False)[0]

    def emotion_triggers(self, limit: int = 10) -> tuple[tuple[str, int], ...]:
        """Returns the most frequent triggers of emotion changes, with their counts."""
        return tuple(self._store.emotion_triggers(limit))


def _now() -> dt.datetime:
    return dt.datetime.now().astimezone()
