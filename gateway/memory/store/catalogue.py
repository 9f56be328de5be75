"""Tracks which memories are in which file, re-reading only the files whose stamps changed."""

import logging
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gateway.errors import WorkspaceError
from gateway.memory.store import layout, page
from gateway.memory.store.memory import Memory
from gateway.state.files import OWN_FOLDER, Files, holds_memories

log = logging.getLogger(__name__)

FULL_BYTES = 64 * 1024
"""A file of this size takes no new entries, so a write and its re-indexing cost the same however large the store is."""


@dataclass(frozen=True, slots=True)
class _ParsedFile:
    stamp: str | None
    memories: tuple[Memory, ...] = ()
    has_room: bool = False


class Catalogue:
    """Caches the parsed memory files. It is thread-safe, and each lookup first checks the files for changes."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._lock = threading.Lock()
        self._parsed: dict[str, _ParsedFile] = {}
        self._live: dict[str, Memory] = {}
        self._paths: dict[str, str] = {}
        self._duplicate_ids: set[str] = set()
        self._edited_from: Counter[str] = Counter()
        self._listing: dict[str, str] | None = None
        """The stamps that `_parsed` reflects, or None if a file must be read again whatever its stamp."""
        self._trusting: int | None = None
        """The thread that is inside `listed_once`."""

    @contextmanager
    def listed_once(self) -> Iterator[None]:
        """Lists the files now. This thread's lookups then skip that, until `invalidate`. Hold the write lock."""
        with self._lock:
            self._refresh()
        self._trusting = threading.get_ident()
        try:
            yield
        finally:
            self._trusting = None

    def memories(self) -> list[Memory]:
        with self._lock:
            self._refresh()
            return list(self._live.values())

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        with self._lock:
            self._refresh()
            return {path: parsed.memories for path, parsed in self._parsed.items()}

    def get(self, id: str) -> Memory | None:
        with self._lock:
            self._refresh()
            return self._live.get(id)

    def edited_away(self, digests: Iterable[str]) -> set[str]:
        """Returns those of these wordings' digests that some memory had before an edit."""
        with self._lock:
            self._refresh()
            return {each for each in digests if self._edited_from[each]}

    def select(self, ids: Iterable[str]) -> dict[str, Memory]:
        """Returns the memories with these ids as they were at the last refresh."""
        with self._lock:
            return {id: self._live[id] for id in ids if id in self._live}

    def locate(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """Groups the given ids by the file that contains them, omitting unknown ids.

        An id is also listed under each conflict copy of its file. Those come first.
        """
        found: defaultdict[str, set[str]] = defaultdict(set)
        wanted = list(ids)
        with self._lock:
            self._refresh()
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

    def has_room(self, path: str) -> bool:
        """Returns whether the file could take another entry at the last refresh."""
        parsed = self._parsed.get(path)
        return parsed is None or parsed.has_room

    def invalidate(self, path: str) -> None:
        """Forces the next refresh to re-read this file, because two quick writes can produce the same stamp."""
        with self._lock:
            self._listing = None
            if path in self._parsed:
                self._parsed[path] = replace(self._parsed[path], stamp=None)

    def _refresh(self) -> None:
        if self._listing is not None and self._trusting == threading.get_ident():
            return
        listing = self._files.stamps(OWN_FOLDER)
        if listing != self._listing:
            self._listing = None
            self._follow(listing)
            self._listing = listing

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
            data = self._files.read(path)
        except (OSError, WorkspaceError) as error:
            log.warning("The memories in %s are skipped: %s", path, error)
            return _ParsedFile(stamp)
        text = layout.decode(data)
        if page.is_newer(text):
            log.warning("%s was written by a newer gateway: it is searched, but never changed.", path)
            return _ParsedFile(stamp)
        # The index skips a file in another encoding, so a memory that was added to one would never be found.
        has_room = len(data) < FULL_BYTES and _is_utf8_text(data)
        return _ParsedFile(stamp, layout.memories(page.parse(path, text)), has_room)


def _stem(path: str) -> str:
    return path[: -len(".md")]


def _is_utf8_text(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError:
        return False
