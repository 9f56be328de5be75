"""Reading and changing the recorded memories. The Markdown is all there is: this only caches it."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import page
from gateway.memory.store.memory import Memory
from gateway.memory.store.page import Block
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

FULL_BYTES = 64 * 1024
"""A file of this size takes no new entry, so a write and the indexing after it cost the same in any store."""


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
        return next(iter(_memories(page.parse(self.path, _decode(self.data)))), None)


@dataclass(frozen=True, slots=True)
class _Known:
    stamp: str | None
    """None after the store's own write, so that the next look reads what is really there."""
    memories: tuple[Memory, ...] = ()
    has_room: bool = False


class MemoryStore:
    """Safe between threads and processes. Each call sees hand edits. A write may raise `OSError`."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._cache = threading.RLock()
        self._known: dict[str, _Known] = {}
        self._live: dict[str, Memory] = {}
        self._paths: dict[str, str] = {}
        self._repeated: set[str] = set()

    def lock(self) -> AbstractContextManager[object]:
        """Hold this to make several calls one step for every other writer."""
        return self.files.lock()

    def all(self) -> tuple[Memory, ...]:
        """Every memory, superseded ones too, oldest first."""
        with self._cache:
            self._refresh()
            return tuple(sorted(self._live.values(), key=_order))

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        """Each file's memories. A tuple stays the same object until its file changes, so callers can cache by it."""
        with self._cache:
            self._refresh()
            return {path: known.memories for path, known in self._known.items()}

    def get(self, id: str) -> Memory | None:
        with self._cache:
            self._refresh()
            return self._live.get(id)

    def add(self, *memories: Memory) -> None:
        """Write memories to the files of their days. An id that is already stored is left alone."""
        with self.lock():
            stored = self._locate(memory.id for memory in memories)
            taken = {id for ids in stored.values() for id in ids}
            days: defaultdict[str, list[Block]] = defaultdict(list)
            for memory in sorted({memory.id: memory for memory in memories}.values(), key=_order, reverse=True):
                if memory.id not in taken:
                    days[memory.time.date().isoformat()].append(page.render(memory))
            for day, waiting in days.items():
                self._fill(day, waiting)

    def replace(self, *memories: Memory) -> None:
        """Rewrite what differs in the stored memories of the same ids."""
        wanted = {memory.id: memory for memory in memories}
        with self.lock():
            stored = self._locate(wanted)
            if missing := set(wanted).difference(*stored.values()):
                raise UnknownMemoryError(min(missing))
            for path, ids in stored.items():
                blocks = self._open(path)
                for id, place in _places(blocks, ids).items():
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
        for path, held in self._locate(ids).items():
            blocks = self._open(path)
            offsets = _offsets(blocks)
            for id, place in _places(blocks, held).items():
                found.append(Entry(id, path, offsets[place], _encode(blocks[place].source)))
        return found

    def remove(self, ids: Iterable[str]) -> None:
        """Take entries out, with one write for each file. Unknown ids are ignored. It makes no backup."""
        with self.lock():
            for path, held in self._locate(ids).items():
                blocks = self._open(path)
                going = set(_places(blocks, held).values())
                self._save(path, [block for place, block in enumerate(blocks) if place not in going])

    def restore(self, entries: Iterable[Entry]) -> None:
        """Put entries back byte for byte, in any order. One whose id is live is left alone."""
        wanted = {entry.id: entry for entry in entries}
        with self.lock():
            live = {id for ids in self._locate(wanted).values() for id in ids}
            by_path: defaultdict[str, list[Entry]] = defaultdict(list)
            for entry in sorted(wanted.values(), key=lambda entry: entry.position):
                if entry.id not in live:
                    by_path[entry.path].append(entry)
            for path, returning in by_path.items():
                blocks = self._open(path)
                for entry in returning:
                    _insert(blocks, Block([(page.STRAY, [_decode(entry.data)])], entry.memory), entry.position)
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
            known = self._known.get(path)
            if known is None or known.has_room:
                blocks = self._open(path)
                size = len(_encode(page.join(blocks)))
                while waiting and size < FULL_BYTES:
                    size += len(_encode(waiting[-1].source))
                    _insert(blocks, waiting.pop())
                self._save(path, blocks)

    def _locate(self, ids: Iterable[str]) -> dict[str, set[str]]:
        found: defaultdict[str, set[str]] = defaultdict(set)
        wanted = list(ids)
        with self._cache:
            self._refresh()
            for id in wanted:
                if id in self._paths:
                    found[self._paths[id]].add(id)
        return found

    def _open(self, path: str) -> list[Block]:
        """A file as it is this moment, to be changed."""
        try:
            text = _decode(self.files.read(path))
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
            self.files.write(path, _encode(text))
        with self._cache:
            if path in self._known:
                self._known[path] = _Known(None, self._known[path].memories)

    def _refresh(self) -> None:
        stamps = {path: stamp for path, stamp in self.files.stamps(OWN_FOLDER).items() if path.lower().endswith(".md")}
        stale = [path for path, known in self._known.items() if known.stamp != stamps.get(path, "")]
        for path in stale:
            for memory in self._known.pop(path).memories:
                self._live.pop(memory.id, None)
                self._paths.pop(memory.id, None)
        fresh = stamps.keys() - self._known.keys()
        for path in fresh:
            self._known[path] = self._read(path, stamps[path])
        for path in fresh:
            self._register(path)
        if self._repeated and (stale or fresh):
            self._settle_repeats()

    def _register(self, path: str) -> None:
        for memory in self._known[path].memories:
            if memory.id not in self._live:
                self._live[memory.id], self._paths[memory.id] = memory, path
            elif memory.id not in self._repeated:
                self._repeated.add(memory.id)
                log.warning("Two memories have the id %s, one in %s. Give one of them another id.", memory.id, path)

    def _settle_repeats(self) -> None:
        """An id that a copy and paste doubled means its first entry, in every process alike."""
        for path in sorted(self._known, reverse=True):
            for memory in reversed(self._known[path].memories):
                if memory.id in self._repeated:
                    self._live[memory.id], self._paths[memory.id] = memory, path

    def _read(self, path: str, stamp: str) -> _Known:
        try:
            data = self.files.read(path)
        except (OSError, WorkspaceError) as error:
            log.warning("The memories in %s are skipped: %s", path, error)
            return _Known(stamp)
        text = _decode(data)
        if page.is_newer(text):
            log.warning("%s was written by a newer gateway: it is searched, but never changed.", path)
            return _Known(stamp)
        return _Known(stamp, _memories(page.parse(path, text)), len(data) < FULL_BYTES and b"\0" not in data)


def _decode(data: bytes) -> str:
    """Bytes that are not UTF-8, and a byte order mark, must come through a rewrite unchanged."""
    return data.decode("utf-8", "surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _order(memory: Memory) -> tuple[float, str]:
    return memory.time.timestamp(), memory.id


def _memories(blocks: list[Block]) -> tuple[Memory, ...]:
    return tuple(block.memory for block in blocks if block.memory)


def _places(blocks: list[Block], ids: set[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, block in enumerate(blocks):
        if block.memory and block.memory.id in ids:
            places.setdefault(block.memory.id, place)
    return places


def _offsets(blocks: list[Block]) -> list[int]:
    offsets = [0]
    for block in blocks:
        offsets.append(offsets[-1] + len(block.source))
    return offsets


def _insert(blocks: list[Block], block: Block, position: int | None = None) -> None:
    """Entries stand in order of time, so one that returns finds its old place whatever else came or went.

    Among the user's own lines it goes nearest to `position`, or after them.
    """
    low = high = len(blocks)
    while low > 0:
        above = blocks[low - 1].memory
        if above and (block.memory is None or _order(above) <= _order(block.memory)):
            break
        low -= 1
        high = low if above else high
    if position is not None and low < high:
        offsets = _offsets(blocks)
        high = min(
            range(low, high + 1), key=lambda place: (offsets[place] == 0 < position, abs(offsets[place] - position))
        )
    blocks.insert(high, block)
