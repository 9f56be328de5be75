"""Caches the results of pure functions of large texts. All caches share one store, and so one memory budget."""

import functools
import threading
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from operator import itemgetter
from typing import Any, Generic, ParamSpec, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
P = ParamSpec("P")

MEGABYTE = 1 << 20
DEFAULT_BUDGET_MEGABYTES = 16
_ENTRY_OVERHEAD = 400
_BYTES_A_CHARACTER = 4
LARGEST_VALUE = 40 * MEGABYTE
"""No larger value is kept, not even as the newest."""

_lock = threading.Lock()
_store: LRUCache[tuple[object, Hashable], tuple[Any, int]] = LRUCache(
    DEFAULT_BUDGET_MEGABYTES * MEGABYTE, getsizeof=itemgetter(1)
)
"""Maps a cache and its key to a value and its size in bytes."""


def set_budget(megabytes: int) -> None:
    """Sets the budget of this process, `server.cache_megabytes`. A change empties the store."""
    global _store
    with _lock:
        if _store.maxsize != megabytes * MEGABYTE:
            _store = LRUCache(megabytes * MEGABYTE, getsizeof=itemgetter(1))


def budget() -> int:
    """Returns the budget in bytes."""
    return int(_store.maxsize)


class SizedLRU(Generic[K, V]):
    """Keeps values in the shared store, which drops the least recently used first. It is thread-safe.

    Each cache also holds on to its newest value. Without that, a memory larger than the budget would be indexed again
    for every request.
    """

    def __init__(self) -> None:
        self._name = object()
        self._newest: tuple[K, V] | None = None

    def get(self, key: K) -> V | None:
        try:
            with _lock:
                value: V = _store[self._name, key][0]
        except KeyError:
            newest = self._newest
            return newest[1] if newest and newest[0] == key else None
        return value

    def put(self, key: K, value: V, size: int) -> V:
        """Caches and returns `value`, which with its key takes about `size` bytes."""
        size += _ENTRY_OVERHEAD
        with _lock:
            self._newest = (key, value) if size <= LARGEST_VALUE + _ENTRY_OVERHEAD else None
            if size <= _store.maxsize // 2:  # a larger one would push out too much
                _store[self._name, key] = (value, size)
            else:
                _store.pop((self._name, key), None)
        return value

    def fetch(self, key: K, size: int, compute: Callable[[], V]) -> V:
        """Returns the cached value. On a miss, it calls `compute` and caches the result."""
        value = self.get(key)
        return self.put(key, compute(), size) if value is None else value


def cached(function: Callable[P, V]) -> Callable[P, V]:
    """Caches a pure function whose result is about as large as its text arguments. All arguments must be hashable."""
    results: SizedLRU[Hashable, tuple[V]] = SizedLRU()

    @functools.wraps(function)
    def with_cache(*arguments: P.args, **named: P.kwargs) -> V:
        key = (*arguments, *named.items())
        found = results.get(key)
        if found is None:
            found = results.put(key, (function(*arguments, **named),), _size_of(key))
        return found[0]

    return with_cache


def _size_of(value: object) -> int:
    if isinstance(value, str | bytes):
        return _BYTES_A_CHARACTER * len(value)
    if isinstance(value, tuple | frozenset):
        return sum(map(_size_of, value))
    if is_dataclass(value):
        return sum(_size_of(getattr(value, field.name)) for field in fields(value))
    return 0
