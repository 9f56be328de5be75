"""Caches the results of pure functions of large texts. All caches share one memory budget."""

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

MEGABYTE = 1 << 20
DEFAULT_BUDGET_MEGABYTES = 16
_ENTRY_OVERHEAD = 400


class Budget:
    """Limits the total size of some caches. Room is taken from the largest, so that small ones keep their entries."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._caches: weakref.WeakSet[SizedLRU[Any, Any]] = weakref.WeakSet()
        self._room = 0
        """How many bytes may be added before the caches must be measured again."""
        self._lock = threading.Lock()

    def join(self, cache: "SizedLRU[Any, Any]") -> None:
        with self._lock:
            self._caches.add(cache)

    def resize(self, limit: int) -> None:
        self.limit, self._room = limit, 0
        self.spend(1)

    def spend(self, size: int) -> None:
        """Notes that a cache has grown, and evicts entries if the total is over the limit."""
        with self._lock:
            self._room -= size
            if self._room < 0:
                self._room = self._make_room()

    def _make_room(self) -> int:
        # A little more than is needed goes, so that a full budget is not measured at every entry.
        caches, spare = list(self._caches), self.limit // 32
        room = self.limit - sum(cache.size for cache in caches)
        while room < spare and caches:
            largest = max(caches, key=lambda cache: cache.size)
            if freed := largest.evict(min(spare - room, largest.size // 4)):
                room += freed
            else:
                caches.remove(largest)
        return max(room, spare)


BUDGET = Budget(DEFAULT_BUDGET_MEGABYTES * MEGABYTE)
"""The budget of this process, which `server.cache_megabytes` sets."""


class SizedLRU(Generic[K, V]):
    """Keeps the most recently used values, up to about `capacity` bytes and within the budget. It is thread-safe."""

    def __init__(self, capacity: int, budget: Budget = BUDGET) -> None:
        self._entries: LRUCache[K, tuple[V, int]] = LRUCache(capacity, getsizeof=lambda entry: entry[1])
        self._lock = threading.Lock()
        self._budget = budget
        budget.join(self)

    @property
    def size(self) -> int:
        return int(self._entries.currsize)

    def get(self, key: K) -> V | None:
        with self._lock:
            try:
                return self._entries[key][0]
            except KeyError:
                return None

    def put(self, key: K, value: V, size: int) -> V:
        """Caches and returns `value`. A value over half the capacity is not cached, as it would evict too much."""
        size += _ENTRY_OVERHEAD
        if size <= self._entries.maxsize // 2:
            with self._lock:
                self._entries[key] = (value, size)
            self._budget.spend(size)
        return value

    def fetch(self, key: K, size: int, compute: Callable[[], V]) -> V:
        """Returns the cached value. On a miss, it calls `compute` and caches the result."""
        value = self.get(key)
        return self.put(key, compute(), size) if value is None else value

    def evict(self, wanted: int) -> int:
        """Drops about `wanted` bytes of the oldest entries, and returns how many it dropped.

        The newest entry stays. Without it, a memory larger than the budget would be indexed again for every request.
        """
        freed = 0
        with self._lock:
            while freed < wanted and len(self._entries) > 1:
                freed += self._entries.popitem()[1][1]
        return freed
