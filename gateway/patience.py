"""Tells blocking code whether a request is waiting for it, and lets it free its worker slot during a long wait.

Without this, a locked database or a few slow hooks would stall every request. `benchmarks.stalls` measures that.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _Thread(threading.local):
    holds_up_a_request: Callable[[], bool] = staticmethod(lambda: False)
    free_slot: Callable[[], object] = staticmethod(lambda: None)


_thread = _Thread()


@contextmanager
def working_for_request(
    when: Callable[[], bool] = lambda: True, free_slot: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Marks this thread as one that a request waits on, whenever `when` returns true."""
    before = _thread.holds_up_a_request, _thread.free_slot
    _thread.holds_up_a_request = when
    _thread.free_slot = free_slot
    try:
        yield
    finally:
        _thread.holds_up_a_request, _thread.free_slot = before


def holds_up_a_request() -> bool:
    """Returns whether this thread should fail rather than wait for a database that is locked or silent."""
    return _thread.holds_up_a_request()


def free_worker_slot() -> None:
    """Lets the next request begin. Call it before a wait that may be long."""
    _thread.free_slot()
