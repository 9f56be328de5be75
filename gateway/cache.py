"""Caches the results of pure functions of large texts. All caches share one memory budget."""

import math
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

MEGABYTE = 1 << 20
DEFAULT_BUDGET_MEGABYTES = 16
_ENTRY_OVERHEAD = 400
# These are shares of the budget.
_SPARE, _SMALL_CACHE, _LARGE_ENTRY, _STEP = 1 / 32, 1 / 64, 1 / 16, 1 / 256
_ABANDONED = 4
"""An entry counts as abandoned once this many times the budget has been cached since its last use."""


class Budget:
    """Limits the total size of some caches. The least recently used entries go first, and small caches' go last."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.clock = 0
        """Counts the bytes that have been cached. An entry's age is measured in these."""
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
            self.clock += min(size, self.limit // 4)  # so that a few huge entries do not age all the others
            self._room -= size
            if self._room < 0:
                self._room = self._make_room()

    def _make_room(self) -> int:
        # A little more than is needed goes, so that a full budget is not measured at every entry.
        spare = int(self.limit * _SPARE)
        room = self.limit - sum(cache.size for cache in self._caches)
        ranks = {cache: self._rank(cache) for cache in self._caches if cache.size} if room < spare else {}
        while room < spare and ranks:
            first = min(ranks, key=ranks.__getitem__)
            if freed := first.evict(self.limit * _STEP):
                room += freed
                ranks[first] = self._rank(first)
            else:
                del ranks[first]
        return max(room, spare)

    def _rank(self, cache: "SizedLRU[Any, Any]") -> tuple[bool, float]:
        return cache.size <= self.limit * _SMALL_CACHE, cache.oldest_use


BUDGET = Budget(DEFAULT_BUDGET_MEGABYTES * MEGABYTE)
"""The budget of this process, which `server.cache_megabytes` sets."""


@dataclass(slots=True)
class _Entry(Generic[V]):
    value: V
    size: int
    used: int


class SizedLRU(Generic[K, V]):
    """Keeps the most recently used values, up to about `capacity` bytes and within the budget. It is thread-safe."""

    def __init__(self, capacity: int, budget: Budget = BUDGET) -> None:
        self.size = 0
        self._capacity = capacity
        self._entries: OrderedDict[K, _Entry[V]] = OrderedDict()
        self._lock = threading.Lock()
        self._budget = budget
        budget.join(self)

    @property
    def oldest_use(self) -> float:
        """Returns the budget's clock at the last use of the entry that would go next."""
        with self._lock:
            return next((entry.used for entry in self._entries.values()), math.inf)

    def get(self, key: K) -> V | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            entry.used = self._budget.clock
            return entry.value

    def put(self, key: K, value: V, size: int) -> V:
        """Caches and returns `value`. A value over half the capacity is not cached, as it would evict too much."""
        size += _ENTRY_OVERHEAD
        if size <= self._capacity // 2:
            with self._lock:
                replaced = self._entries.pop(key, None)
                self._entries[key] = _Entry(value, size, self._budget.clock)
                self.size += size - (replaced.size if replaced else 0)
                while self.size > self._capacity:
                    self._drop_oldest()
            self._budget.spend(size)
        return value

    def fetch(self, key: K, size: int, compute: Callable[[], V]) -> V:
        """Returns the cached value. On a miss, it calls `compute` and caches the result."""
        value = self.get(key)
        return self.put(key, compute(), size) if value is None else value

    def evict(self, wanted: float) -> int:
        """Drops about `wanted` bytes of the oldest entries, and returns how many it dropped.

        The newest entry stays, unless it is large and abandoned. Without it, a memory larger than the budget would be
        indexed again for every request.
        """
        freed = 0
        with self._lock:
            while freed < wanted and (len(self._entries) > 1 or any(map(self._is_a_waste, self._entries.values()))):
                freed += self._drop_oldest()
        return freed

    def _is_a_waste(self, entry: _Entry[V]) -> bool:
        limit = self._budget.limit
        return entry.size > limit * _LARGE_ENTRY and self._budget.clock - entry.used > limit * _ABANDONED

    def _drop_oldest(self) -> int:
        size = self._entries.popitem(last=False)[1].size
        self.size -= size
        return size
