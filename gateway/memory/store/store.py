"""Reads and changes the recorded memories. The Markdown files are the only source of truth."""

import logging
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from itertools import count

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import page
from gateway.memory.store.memory import Memory
from gateway.memory.store.page import PageBlock
from gateway.state.files import OWN_FOLDER, Files, holds_memories

log = logging.getLogger(__name__)

FULL_BYTES = 64 * 1024
"""A file of this size takes no new entries, so a write and its re-indexing cost the same however large the store is."""


@dataclass(frozen=True, slots=True)
class _ParsedFile:
    stamp: str | None
    memories: tuple[Memory, ...] = ()
    has_room: bool = False


class UnknownMemoryError(GatewayError):
    """Signals that no memory has this id."""

    def __init__(self, id: str) -> None:
        super().__init__(f"No memory has the id {id!r}. `gateway memory list` shows the ids.")


@dataclass(frozen=True, slots=True)
class StoredMemory:
    """Holds a memory exactly as it is stored, which is all that `MemoryStore.restore` needs."""

    id: str
    path: str
    position: int
    """Gives the entry's offset in the file, in characters."""
    data: bytes

    @property
    def memory(self) -> Memory | None:
        """Returns the parsed memory, or None if the bytes contain none, as in a damaged backup."""
        return next(iter(page.memories(page.parse(self.path, page.decode(self.data)))), None)

    def holding(self, memory: Memory) -> "StoredMemory":
        """Returns an entry for another memory, at the same place."""
        return StoredMemory(memory.id, self.path, self.position, page.render(memory).source.encode())


class MemoryStore:
    """Reads and writes the memories of one workspace.

    It is safe across threads and processes, and each call sees edits made by hand. A write may raise `OSError`.
    """

    def __init__(self, files: Files, only: Collection[str] | None = None) -> None:
        """With `only`, the store sees just those files, and so need not check all the others on every call."""
        self.files = files
        self._only = only
        self._cache_lock = threading.Lock()
        self._parsed: dict[str, _ParsedFile] = {}
        self._live: dict[str, Memory] = {}
        self._paths: dict[str, str] = {}
        self._duplicate_ids: set[str] = set()
        self._edited_from: Counter[str] = Counter()
        self._listing: dict[str, str] | None = None
        """The stamps that `_parsed` reflects, or None if a file must be read again whatever its stamp."""
        self._trusting: int | None = None
        """The thread that is inside `brief_lock`."""

    def lock(self) -> AbstractContextManager[object]:
        """Returns the write lock. Hold it to make several calls atomic with respect to other writers."""
        return self.files.lock()

    @contextmanager
    def brief_lock(self) -> Iterator[None]:
        """Holds the write lock, and looks for other writers' changes only on entry. All writes must use this store."""
        with self.lock():
            with self._cache():
                self._trusting = threading.get_ident()
            try:
                yield
            finally:
                self._trusting = None

    def all(self) -> tuple[Memory, ...]:
        """Returns every memory, including superseded ones, oldest first."""
        return tuple(sorted(self.by_id().values(), key=page.order))

    def by_id(self) -> dict[str, Memory]:
        with self._cache():
            return dict(self._live)

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        """Returns each file's memories.

        A tuple stays the same object until its file changes, so callers can use it as a cache key.
        """
        with self._cache():
            return {path: parsed.memories for path, parsed in self._parsed.items()}

    def get(self, id: str) -> Memory | None:
        with self._cache():
            return self._live.get(id)

    def require(self, id: str) -> Memory:
        return self.require_all([id])[0]

    def require_all(self, ids: Iterable[str]) -> list[Memory]:
        """Returns the memories with these ids, once each. Raises `UnknownMemoryError` if one is not in the store."""
        wanted = dict.fromkeys(ids)
        with self._cache():
            try:
                return [self._live[id] for id in wanted]
            except KeyError as error:
                raise UnknownMemoryError(error.args[0]) from None

    def edited_away(self, digests: Iterable[str]) -> set[str]:
        """Returns those of these wordings' digests that some memory had before an edit."""
        with self._cache():
            return {each for each in digests if self._edited_from[each]}

    def add(self, *memories: Memory) -> None:
        """Writes each memory to the file for its day, skipping ids that are already stored."""
        with self.lock():
            new = {memory.id: memory for memory in memories}
            for id in self._stored(new):
                del new[id]
            days: defaultdict[str, list[PageBlock]] = defaultdict(list)
            for memory in sorted(new.values(), key=page.order, reverse=True):
                days[memory.time.date().isoformat()].append(page.render(memory))
            for day, pending in days.items():
                self._append_to_day(day, pending)

    def replace(self, *memories: Memory) -> None:
        """Updates the stored memories with the same ids, and their copies, rewriting only the fields that differ."""
        wanted = {memory.id: memory for memory in memories}
        with self.lock():
            before = self._stored(wanted)
            if missing := wanted.keys() - before.keys():
                raise UnknownMemoryError(min(missing))
            for path, ids in self._locate(wanted).items():
                blocks = self._open(path)
                for id, index in page.places(blocks, ids).items():
                    blocks[index] = page.revise(blocks[index], wanted[id], before[id])
                self._save(path, blocks)

    def entries(self, ids: Iterable[str]) -> list[StoredMemory]:
        """Returns the stored form of each id that exists, after any copies of it in other files.

        Under `lock()`, this is exactly what `remove` would delete.
        """
        found = []
        for path, ids_in_file in self._locate(ids).items():
            blocks = self._open(path)
            offsets = page.offsets(blocks)
            for id, index in page.places(blocks, ids_in_file).items():
                found.append(StoredMemory(id, path, offsets[index], page.encode(blocks[index].source)))
        return found

    def remove(self, ids: Iterable[str]) -> None:
        """Deletes entries with one write per file, and makes no backup. Unknown ids are ignored."""
        with self.lock():
            for path, ids_in_file in self._locate(ids).items():
                blocks = self._open(path)
                removed = set(page.places(blocks, ids_in_file).values())
                self._save(path, [block for index, block in enumerate(blocks) if index not in removed])

    def restore(self, entries: Iterable[StoredMemory]) -> None:
        """Puts entries back byte for byte, in any order, skipping ids that are already stored."""
        wanted = {entry.id: entry for entry in entries}
        with self.lock():
            live = self._stored(wanted)
            by_path: defaultdict[str, list[StoredMemory]] = defaultdict(list)
            for entry in sorted(wanted.values(), key=lambda entry: entry.position):
                if entry.id not in live:
                    by_path[entry.path].append(entry)
            for path, restored in by_path.items():
                blocks = self._open(path)
                for entry in restored:
                    verbatim = PageBlock([(page.STRAY, [page.decode(entry.data)])], entry.memory)
                    page.insert(blocks, verbatim, entry.position)
                self._save(path, blocks)

    def emotion_triggers(self, limit: int = 10) -> list[tuple[str, int]]:
        """Returns the most frequent triggers of emotion changes, with their counts."""
        changes = (change for memory in self.all() for change in memory.emotion_changes)
        return Counter(change.trigger for change in changes).most_common(limit)

    def _append_to_day(self, day: str, pending: list[PageBlock]) -> None:
        """Pops the blocks, from the end of the list, into those of the day's files that have room."""
        paths = (f"{OWN_FOLDER}/{day}{f'_{number}' if number > 1 else ''}.md" for number in count(1))
        while pending:
            path = next(paths)
            parsed = self._parsed.get(path)
            if parsed is None or parsed.has_room:
                blocks = self._open(path)
                size = len(page.encode(page.join(blocks)))
                while pending and size < FULL_BYTES:
                    size += len(page.encode(pending[-1].source))
                    page.insert(blocks, pending.pop())
                self._save(path, blocks)

    def _open(self, path: str) -> list[PageBlock]:
        """Reads and parses a file for editing, bypassing the cache."""
        try:
            text = page.decode(self.files.read(path))
        except FileNotFoundError:
            text = ""
        if page.is_newer(text):
            raise WorkspaceError(f"{path} was written by a newer gateway. Upgrade this one to change it.")
        return page.parse(path, text or page.HEADER)

    def _save(self, path: str, blocks: list[PageBlock]) -> None:
        text = page.join(blocks)
        if text in ("", page.HEADER):
            self.files.delete(path)
        else:
            self.files.write(path, page.encode(text))
        # Two quick writes can produce the same stamp, so the file is read again whatever its stamp.
        with self._cache_lock:
            self._listing = None
            if path in self._parsed:
                self._parsed[path] = replace(self._parsed[path], stamp=None)

    def _stored(self, ids: Collection[str]) -> dict[str, Memory]:
        if not ids:
            return {}
        with self._cache():
            return {id: self._live[id] for id in ids if id in self._live}

    def _locate(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """Groups the given ids by the file that contains them, omitting unknown ids.

        An id is also listed under each conflict copy of its file. Those come first.
        """
        wanted = list(ids)
        if not wanted:
            return {}
        found: defaultdict[str, set[str]] = defaultdict(set)
        with self._cache():
            for id in self._duplicate_ids.intersection(wanted, self._paths):
                for path in self._copies(id):
                    found[path].add(id)
            for id in wanted:
                if id in self._paths:
                    found[self._paths[id]].add(id)
        return found

    def _copies(self, id: str) -> list[str]:
        """Returns the files with this id that sync tools made, by adding a suffix to the name of its own file."""
        is_copy = re.compile(rf"{re.escape(_stem(self._paths[id]))}(?!_\d+\Z).").match
        named = (path for path in sorted(self._parsed) if is_copy(_stem(path)))
        return [path for path in named if any(memory.id == id for memory in self._parsed[path].memories)]

    @contextmanager
    def _cache(self) -> Iterator[None]:
        """Brings the parsed files up to date, and keeps other threads from changing them."""
        with self._cache_lock:
            is_trusted = self._listing is not None and self._trusting == threading.get_ident()
            if not is_trusted and (listing := self._list()) != self._listing:
                self._listing = None
                self._follow(listing)
                self._listing = listing
            yield

    def _list(self) -> dict[str, str]:
        if self._only is None:
            return self.files.stamps(OWN_FOLDER)
        stamps: dict[str, str] = {}
        for path in self._only:
            stamps |= self.files.stamps(path)
        return stamps

    def _follow(self, stamps: dict[str, str]) -> None:
        stale = [path for path, parsed in self._parsed.items() if parsed.stamp != stamps.get(path, "")]
        for path in stale:
            for memory in self._parsed.pop(path).memories:
                self._live.pop(memory.id, None)
                self._paths.pop(memory.id, None)
                if memory.edited_from:
                    self._edited_from.subtract(memory.edited_from)
        fresh = [path for path in stamps.keys() - self._parsed.keys() if holds_memories(path)]
        for path in fresh:
            self._parsed[path] = self._read(path, stamps[path])
            self._register(path)
        if self._duplicate_ids and (stale or fresh):
            self._resolve_duplicates()

    def _register(self, path: str) -> None:
        for memory in self._parsed[path].memories:
            if memory.edited_from:
                self._edited_from.update(memory.edited_from)
            if memory.id not in self._live:
                self._live[memory.id], self._paths[memory.id] = memory, path
            elif memory.id not in self._duplicate_ids:
                self._duplicate_ids.add(memory.id)
                log.warning("Two memories have the id %s, one in %s. Give one of them another id.", memory.id, path)

    def _resolve_duplicates(self) -> None:
        """Resolves an id duplicated by copy and paste to its first entry, so that every process agrees."""
        for path in sorted(self._parsed, key=_stem, reverse=True):
            for memory in reversed(self._parsed[path].memories):
                if memory.id in self._duplicate_ids:
                    self._live[memory.id], self._paths[memory.id] = memory, path

    def _read(self, path: str, stamp: str) -> _ParsedFile:
        try:
            data = self.files.read(path)
        except (OSError, WorkspaceError) as error:
            log.warning("The memories in %s are skipped: %s", path, error)
            return _ParsedFile(stamp)
        text = page.decode(data)
        if page.is_newer(text):
            log.warning("%s was written by a newer gateway: it is searched, but never changed.", path)
            return _ParsedFile(stamp)
        # The index skips a file in another encoding, so a memory that was added to one would never be found.
        has_room = len(data) < FULL_BYTES and _is_utf8_text(data)
        return _ParsedFile(stamp, page.memories(page.parse(path, text)), has_room)


def _stem(path: str) -> str:
    return path[: -len(".md")]


def _is_utf8_text(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError:
        return False
