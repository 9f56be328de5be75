"""Has the GNU C library give freed memory back to the system. With any other C library, it does nothing."""

import ctypes
import platform

from gateway.cache import MEGABYTE

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_compact() -> None:
    """Sets the allocator up for a long-running process. Call it before any thread starts."""
    if _libc:
        # By default each thread has a heap of its own, and what one frees is of no use to the others.
        _libc.mallopt(_M_ARENA_MAX, 1)
        # By default this threshold rises to the largest block ever freed, so that photos would stay in the heap.
        _libc.mallopt(_M_MMAP_THRESHOLD, 2 * MEGABYTE)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 * MEGABYTE)


def release_free_memory() -> None:
    if _libc:
        _libc.malloc_trim(0)
