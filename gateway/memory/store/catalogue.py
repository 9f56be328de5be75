"""Which memories are in which file. Only files whose stamps changed are read again."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from gateway.errors import WorkspaceError
from gateway.memory.store import layout, page
from gateway.memory.store.memory import Memory
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

FULL_BYTES = 64 * 1024
"""A file of this size takes no new entry, so a write and the indexing after it cost the same in any store."""


@dataclass(frozen=True, slots=True)
class _Known:
    stamp: str | None
    memories: tuple[Memory, ...] = ()
    has_room: bool = False


class Catalogue:
    """Safe between threads. Every answer is from the files as they are at that moment."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._lock = threading.Lock()
        self._known: dict[str, _Known] = {}
        self._live: dict[str, Memory] = {}
        self._paths: dict[str, str] = {}
        self._repeated: set[str] = set()

    def memories(self) -> list[Memory]:
        with self._lock:
            self._refresh()
            return list(self._live.values())

    def by_file(self) -> dict[str, tuple[Memory, ...]]:
        with self._lock:
            self._refresh()
            return {path: known.memories for path, known in self._known.items()}

    def get(self, id: str) -> Memory | None:
        with self._lock:
            self._refresh()
            return self._live.get(id)

    def locate(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """The ids that exist, by their file."""
        found: defaultdict[str, set[str]] = defaultdict(set)
        wanted = list(ids)
        with self._lock:
            self._refresh()
            for id in wanted:
                if id in self._paths:
                    found[self._paths[id]].add(id)
        return found

    def has_room(self, path: str) -> bool:
        """As of the last look."""
        known = self._known.get(path)
        return known is None or known.has_room

    def doubt(self, path: str) -> None:
        """Read this file again at the next look, whatever its stamp: two quick writes can share one."""
        with self._lock:
            if path in self._known:
                self._known[path] = replace(self._known[path], stamp=None)

    def _refresh(self) -> None:
        stamps = {path: stamp for path, stamp in self._files.stamps(OWN_FOLDER).items() if path.lower().endswith(".md")}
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
            data = self._files.read(path)
        except (OSError, WorkspaceError) as error:
            log.warning("The memories in %s are skipped: %s", path, error)
            return _Known(stamp)
        text = layout.decode(data)
        if page.is_newer(text):
            log.warning("%s was written by a newer gateway: it is searched, but never changed.", path)
            return _Known(stamp)
        return _Known(stamp, layout.memories(page.parse(path, text)), len(data) < FULL_BYTES and b"\0" not in data)
