"""Reads and changes the recorded memories. The Markdown files are the only source of truth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import count

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import layout, page
from gateway.memory.store.catalogue import FULL_BYTES, Catalogue
from gateway.memory.store.memory import Memory
from gateway.memory.store.page import Block
from gateway.state.files import OWN_FOLDER, Files


class UnknownMemoryError(GatewayError):
    """Signals that no memory has this id."""

    def __init__(self, id: str) -> None:
        super().__init__(f"No memory has the id {id!r}. `gateway memory list` shows the ids.")


@dataclass(frozen=True, slots=True)
class Entry:
    """Holds a memory exactly as it is stored, which is all that `MemoryStore.restore` needs."""

    id: str
    path: str
    position: int
    """Gives the entry's offset in the file, in characters."""
    data: bytes

    @property
    def memory(self) -> Memory | None:
        """Returns the parsed memory, or None if the bytes contain none, as in a damaged backup."""
        return next(iter(layout.memories(page.parse(self.path, layout.decode(self.data)))), None)


class MemoryStore:
    """Reads and writes the memories of one workspace.

    It is safe across threads and processes, and each call sees edits made by hand. A write may raise `OSError`.
    """

    def __init__(self, files: Files) -> None:
        self.files = files
        self._catalogue = Catalogue(files)

    def lock(self) -> AbstractContextManager[object]:
        """Returns the write lock. Hold it to make several calls atomic with respect to other writers."""
        return self.files.lock()

    @contextmanager
    def brief_lock(self) -> Iterator[None]:
        """Holds the write lock, and looks for other writers' changes only on entry. All writes must use this store."""
        with self.lock(), self._catalogue.listed_once():
            yield

    def all(self) -> tuple[Memory, ...]:
        """Returns every memory, including superseded ones, oldest first."""
        return tuple(sorted(self._catalogue.memories(), key=layout.order))

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        """Returns each file's memories.

        A tuple stays the same object until its file changes, so callers can use it as a cache key.
        """
        return self._catalogue.by_file()

    def get(self, id: str) -> Memory | None:
        return self._catalogue.get(id)

    def edited_away(self, digests: Iterable[str]) -> set[str]:
        """Returns those of these wordings' digests that some memory had before an edit."""
        return self._catalogue.edited_away(digests)

    def add(self, *memories: Memory) -> None:
        """Writes each memory to the file for its day, skipping ids that are already stored."""
        with self.lock():
            stored = self._catalogue.locate(memory.id for memory in memories)
            taken = {id for ids in stored.values() for id in ids}
            days: defaultdict[str, list[Block]] = defaultdict(list)
            for memory in sorted({memory.id: memory for memory in memories}.values(), key=layout.order, reverse=True):
                if memory.id not in taken:
                    days[memory.time.date().isoformat()].append(page.render(memory))
            for day, pending in days.items():
                self._append_to_day(day, pending)

    def replace(self, *memories: Memory) -> None:
        """Updates the stored memories with the same ids, and their copies, rewriting only the fields that differ."""
        wanted = {memory.id: memory for memory in memories}
        with self.lock():
            stored = self._catalogue.locate(wanted)
            if missing := set(wanted).difference(*stored.values()):
                raise UnknownMemoryError(min(missing))
            before = self._catalogue.select(wanted)
            for path, ids in stored.items():
                blocks = self._open(path)
                for id, index in layout.places(blocks, ids).items():
                    blocks[index] = page.revise(blocks[index], wanted[id], before[id])
                self._save(path, blocks)

    def update(self, id: str, change: Callable[[Memory], Memory]) -> Memory:
        """Replaces a memory with `change(memory)` atomically, and returns the result."""
        with self.lock():
            memory = self.get(id)
            if memory is None:
                raise UnknownMemoryError(id)
            changed = change(memory)
            self.replace(changed)
            return changed

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        """Returns the stored form of each id that exists, after any copies of it in other files.

        Under `lock()`, this is exactly what `remove` would delete.
        """
        found = []
        for path, ids_in_file in self._catalogue.locate(ids).items():
            blocks = self._open(path)
            offsets = layout.offsets(blocks)
            for id, index in layout.places(blocks, ids_in_file).items():
                found.append(Entry(id, path, offsets[index], layout.encode(blocks[index].source)))
        return found

    def remove(self, ids: Iterable[str]) -> None:
        """Deletes entries with one write per file, and makes no backup. Unknown ids are ignored."""
        with self.lock():
            for path, ids_in_file in self._catalogue.locate(ids).items():
                blocks = self._open(path)
                removed = set(layout.places(blocks, ids_in_file).values())
                self._save(path, [block for index, block in enumerate(blocks) if index not in removed])

    def restore(self, entries: Iterable[Entry]) -> None:
        """Puts entries back byte for byte, in any order, skipping ids that are already stored."""
        wanted = {entry.id: entry for entry in entries}
        with self.lock():
            live = {id for ids in self._catalogue.locate(wanted).values() for id in ids}
            by_path: defaultdict[str, list[Entry]] = defaultdict(list)
            for entry in sorted(wanted.values(), key=lambda entry: entry.position):
                if entry.id not in live:
                    by_path[entry.path].append(entry)
            for path, restored in by_path.items():
                blocks = self._open(path)
                for entry in restored:
                    layout.insert(
                        blocks, Block([(page.STRAY, [layout.decode(entry.data)])], entry.memory), entry.position
                    )
                self._save(path, blocks)

    def emotion_triggers(self, limit: int = 10) -> list[tuple[str, int]]:
        """Returns the most frequent triggers of emotion changes, with their counts."""
        changes = (change for memory in self.all() for change in memory.emotion_changes)
        return Counter(change.trigger for change in changes).most_common(limit)

    def _append_to_day(self, day: str, pending: list[Block]) -> None:
        """Pops the blocks, from the end of the list, into those of the day's files that have room."""
        paths = (f"{OWN_FOLDER}/{day}{f'_{number}' if number > 1 else ''}.md" for number in count(1))
        while pending:
            path = next(paths)
            if self._catalogue.has_room(path):
                blocks = self._open(path)
                size = len(layout.encode(page.join(blocks)))
                while pending and size < FULL_BYTES:
                    size += len(layout.encode(pending[-1].source))
                    layout.insert(blocks, pending.pop())
                self._save(path, blocks)

    def _open(self, path: str) -> list[Block]:
        """Reads and parses a file for editing, bypassing the cache."""
        try:
            text = layout.decode(self.files.read(path))
        except FileNotFoundError:
            text = ""
        if page.is_newer(text):
            raise WorkspaceError(f"{path} was written by a newer gateway. Upgrade this one to change it.")
        return page.parse(path, text or page.HEADER)

    def _save(self, path: str, blocks: list[Block]) -> None:
        text = page.join(blocks)
        if text in ("", page.HEADER):
            self.files.delete(path)
        else:
            self.files.write(path, layout.encode(text))
        self._catalogue.invalidate(path)
