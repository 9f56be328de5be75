"""Caches for pure functions of large texts, bounded by size so that memory stays flat."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

MEGABYTE = 1 << 20
_ENTRY_OVERHEAD = 400


class Memo(Generic[K, V]):
    """Keeps the most recently used values, up to about `capacity` bytes. Safe between threads."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._size = 0
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: K, value: V, size: int) -> V:
        size += _ENTRY_OVERHEAD
        if size > self._capacity // 2:
            return value
        with self._lock:
            self._size += size - self._entries.pop(key, (value, 0))[1]
            self._entries[key] = (value, size)
            while self._size > self._capacity:
                self._size -= self._entries.popitem(last=False)[1][1]
        return value

    def fetch(self, key: K, size: int, compute: Callable[[], V]) -> V:
        """The cached value, or else `compute()`, which is kept."""
        value = self.get(key)
        return self.put(key, compute(), size) if value is None else value
