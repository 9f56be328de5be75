"""Reading and changing the recorded memories. The Markdown is all there is: this only caches it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import layout, page
from gateway.memory.store.catalogue import FULL_BYTES, Catalogue
from gateway.memory.store.memory import Memory
from gateway.memory.store.page import Block
from gateway.state.files import OWN_FOLDER, Files


class UnknownMemoryError(GatewayError):
    """No memory has this id."""

    def __init__(self, id: str) -> None:
        super().__init__(f"No memory has the id {id!r}. `gateway memory list` shows the ids.")


@dataclass(frozen=True, slots=True)
class Entry:
    """A memory exactly as it is stored: all that `MemoryStore.restore` needs."""

    id: str
    path: str
    position: int
    """Its offset in the file, in characters."""
    data: bytes

    @property
    def memory(self) -> Memory | None:
        """None if the bytes hold no memory, as in a damaged backup."""
        return next(iter(layout.memories(page.parse(self.path, layout.decode(self.data)))), None)


class MemoryStore:
    """Safe between threads and processes. Each call sees hand edits. A write may raise `OSError`."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._catalogue = Catalogue(files)

    def lock(self) -> AbstractContextManager[object]:
        """Hold this to make several calls one step for every other writer."""
        return self.files.lock()

    def all(self) -> tuple[Memory, ...]:
        """Every memory, superseded ones too, oldest first."""
        return tuple(sorted(self._catalogue.memories(), key=layout.order))

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        """Each file's memories. A tuple stays the same object until its file changes, so callers can cache by it."""
        return self._catalogue.by_file()

    def get(self, id: str) -> Memory | None:
        return self._catalogue.get(id)

    def add(self, *memories: Memory) -> None:
        """Write memories to the files of their days. An id that is already stored is left alone."""
        with self.lock():
            stored = self._catalogue.locate(memory.id for memory in memories)
            taken = {id for ids in stored.values() for id in ids}
            days: defaultdict[str, list[Block]] = defaultdict(list)
            for memory in sorted({memory.id: memory for memory in memories}.values(), key=layout.order, reverse=True):
                if memory.id not in taken:
                    days[memory.time.date().isoformat()].append(page.render(memory))
            for day, waiting in days.items():
                self._fill(day, waiting)

    def replace(self, *memories: Memory) -> None:
        """Rewrite what differs in the stored memories of the same ids."""
        wanted = {memory.id: memory for memory in memories}
        with self.lock():
            stored = self._catalogue.locate(wanted)
            if missing := set(wanted).difference(*stored.values()):
                raise UnknownMemoryError(min(missing))
            for path, ids in stored.items():
                blocks = self._open(path)
                for id, place in layout.places(blocks, ids).items():
                    blocks[place] = page.revise(blocks[place], wanted[id])
                self._save(path, blocks)

    def update(self, id: str, change: Callable[[Memory], Memory]) -> Memory:
        """Replace a memory with `change(memory)`, with no other writer in between."""
        with self.lock():
            memory = self.get(id)
            if memory is None:
                raise UnknownMemoryError(id)
            changed = change(memory)
            self.replace(changed)
            return changed

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        """The stored form of each id that exists. Under `lock()`, this is what `remove` will take out."""
        found = []
        for path, held in self._catalogue.locate(ids).items():
            blocks = self._open(path)
            offsets = layout.offsets(blocks)
            for id, place in layout.places(blocks, held).items():
                found.append(Entry(id, path, offsets[place], layout.encode(blocks[place].source)))
        return found

    def remove(self, ids: Iterable[str]) -> None:
        """Take entries out, with one write for each file. Unknown ids are ignored. It makes no backup."""
        with self.lock():
            for path, held in self._catalogue.locate(ids).items():
                blocks = self._open(path)
                going = set(layout.places(blocks, held).values())
                self._save(path, [block for place, block in enumerate(blocks) if place not in going])

    def restore(self, entries: Iterable[Entry]) -> None:
        """Put entries back byte for byte, in any order. One whose id is live is left alone."""
        wanted = {entry.id: entry for entry in entries}
        with self.lock():
            live = {id for ids in self._catalogue.locate(wanted).values() for id in ids}
            by_path: defaultdict[str, list[Entry]] = defaultdict(list)
            for entry in sorted(wanted.values(), key=lambda entry: entry.position):
                if entry.id not in live:
                    by_path[entry.path].append(entry)
            for path, returning in by_path.items():
                blocks = self._open(path)
                for entry in returning:
                    layout.insert(
                        blocks, Block([(page.STRAY, [layout.decode(entry.data)])], entry.memory), entry.position
                    )
                self._save(path, blocks)

    def emotion_triggers(self, limit: int = 10) -> list[tuple[str, int]]:
        """What set off emotion changes most often, with how many times."""
        changes = (change for memory in self.all() for change in memory.emotion_changes)
        return Counter(change.trigger for change in changes).most_common(limit)

    def _fill(self, day: str, waiting: list[Block]) -> None:
        """Move the blocks, last first, into the day's files that have room."""
        paths = (f"{OWN_FOLDER}/{day}{f'_{number}' if number > 1 else ''}.md" for number in count(1))
        while waiting:
            path = next(paths)
            if self._catalogue.has_room(path):
                blocks = self._open(path)
                size = len(layout.encode(page.join(blocks)))
                while waiting and size < FULL_BYTES:
                    size += len(layout.encode(waiting[-1].source))
                    layout.insert(blocks, waiting.pop())
                self._save(path, blocks)

    def _open(self, path: str) -> list[Block]:
        """A file as it is this moment, to be changed."""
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
        self._catalogue.doubt(path)
