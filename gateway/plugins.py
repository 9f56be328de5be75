"""Loads a user's hook or memory source, and calls it with a timeout."""

import asyncio
import difflib
import inspect
import sys
import threading
import traceback
import types
import weakref
from collections.abc import Awaitable, Callable
from importlib.metadata import entry_points
from pathlib import Path
from traceback import extract_tb
from typing import Any

from gateway.digest import digest
from gateway.errors import PluginError
from gateway.patience import free_worker_slot

MAX_OVERDUE = 4
"""Python cannot stop a thread, so a function with this many timed-out calls still running is skipped."""
_QUICK_SECONDS = 0.02
"""While a call takes longer than this, other requests go ahead of the one that waits for it."""
_CANCEL_DELAY = 0.1
"""An async call is cancelled this long after its timeout, so that its current line can be reported first."""


def load_plugin(name: str, function: str, group: str, built_in: Path | None = None) -> Callable[..., Any]:
    """Returns the plugin's `function`, loaded from a .py path, a file in `built_in`, or an entry point of `group`."""
    files = {file.stem: file for file in built_in.glob("*.py")} if built_in else {}
    file = Path(name) if name.lower().endswith(".py") else files.get(name)
    if file is None and name not in entry_points(group=group).names:
        choices = sorted({*files, *entry_points(group=group).names})
        nearest = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, choices, 1))
        raise PluginError(f"No plugin is named {name}.{nearest} Give the path of a .py file, or one of {choices}.")
    try:
        loaded = _run_file(file) if file else entry_points(group=group)[name].load()
    except (Exception, SystemExit) as error:  # boundary: a plugin's own code
        raise PluginError(f"{name} could not be loaded: {describe_failure(error, str(file))}") from error
    found = getattr(loaded, function, loaded)
    if not callable(found):
        raise PluginError(f"{name} has no function named {function}. Define one at the top level of the file.")
    return found  # type: ignore[no-any-return]


def _run_file(file: Path) -> types.ModuleType:
    # The file is compiled each time, because Python's bytecode cache misses an edit made within the same second.
    module = types.ModuleType(f"gateway_plugin_{digest(str(file))}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), str(file), "exec"), module.__dict__)
    return module


def describe_failure(error: BaseException, file: str) -> str:
    """Describes an error, with the last line of the plugin's own file that appears in its traceback."""
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    return f"{type(error).__name__}: {error}" + (f" ({file}, line {lines[-1]})" if lines else "")


class OverrunError(Exception):
    """Signals that a call timed out, or was skipped because earlier ones never ended."""


class _Call(threading.Thread):
    """Runs one call of a function. It is a daemon, so a call that hangs does not block exit."""

    def __init__(self, function: Callable[["_Call"], object]) -> None:
        super().__init__(name="hook", daemon=True)
        self._function = function
        """It is given the call, since a closure over the call would be a cycle that keeps the request in memory."""
        self.result: object = None
        self.error: BaseException | None = None
        self.awaited: object = None

    def run(self) -> None:
        try:
            self.result = self._function(self)
        except BaseException as error:  # noqa: BLE001 (boundary: a hook)
            self.error = error


class Runner:
    """Calls one function off the caller's thread. Safe between threads."""

    def __init__(self, function: Callable[[Any], object], seconds: float, file: str) -> None:
        self._function = function
        self._seconds = seconds
        self._file = file
        self._overdue: list[_Call] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def call(self, argument: object) -> object:
        """Returns the function's result. Raises the function's own error, or `OverrunError`."""
        with self._lock:
            self._overdue = [call for call in self._overdue if call.is_alive()]
            if len(self._overdue) >= MAX_OVERDUE:
                raise OverrunError(f"skipped, because {len(self._overdue)} earlier calls have not ended")
        call = _Call(lambda own: self._finish(own, self._function(argument)))
        call.start()
        call.join(min(self._seconds, _QUICK_SECONDS))
        if call.is_alive():
            free_worker_slot()
            call.join(min(self._seconds - _QUICK_SECONDS, threading.TIMEOUT_MAX))
        if call.is_alive():
            with self._lock:
                self._overdue.append(call)
            raise OverrunError(f"still running after {self._seconds:g} s{self._place(call)}")
        if call.error:
            try:
                raise call.error
            finally:
                call.error = None  # its traceback refers to the call
        return call.result

    def _finish(self, call: _Call, result: object) -> object:
        if not inspect.isawaitable(result):
            return result
        call.awaited = result
        bounded = _bounded(result, self._seconds + _CANCEL_DELAY)
        result, error = asyncio.run_coroutine_threadsafe(bounded, self._own_loop()).result()
        if error:
            raise error
        return result

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        """Returns the function's own event loop, since a client that it keeps between calls is bound to one."""
        with self._lock:
            if self._loop is None:
                loop = self._loop = asyncio.new_event_loop()
                threading.Thread(target=_run_loop, args=(loop,), name="hook-loop", daemon=True).start()
                weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False
            return self._loop

    def _place(self, call: _Call) -> str:
        """Names the line of the plugin's file at which a call is stuck."""
        frame = getattr(call.awaited, "cr_frame", None) or sys._current_frames().get(call.ident or 0)
        frames = traceback.walk_stack(frame) if frame else ()
        line = next((line for each, line in frames if each.f_code.co_filename == self._file), None)
        return f" ({self._file}, line {line})" if line else ""


async def _bounded(awaitable: Awaitable[object], seconds: float) -> tuple[object, BaseException | None]:
    try:
        async with asyncio.timeout(seconds):
            return await awaitable, None
    except BaseException as error:  # noqa: BLE001 (boundary: a hook, whose SystemExit would end the loop)
        return None, error


def _run_loop(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()
