"""Runs a maintenance round in a low-priority child process, so that it does not compete with requests for the GIL.

The child opens no files. It asks its parent for each file operation over a pipe, so it works with any store. If either
process dies, the other sees the pipe close, and the lock is released.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

import psutil

from gateway.errors import GatewayError
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.round import Round, RoundReport
from gateway.state.files import Changed, Files

# This is not the lowest priority, which on a busy machine would starve the child while it
# holds the lock that recording needs.
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_STOP_CHECK_SECONDS = 0.2


def run_in_child(round: Round, files: Files, stop: threading.Event, pause: float, *, daily: bool) -> RoundReport:
    """Runs the round in a child process, serves its file operations, and returns its report."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as child; child.main()"]
    # A separate process group sends a terminal's Ctrl-C only to the parent, which then stops the child. A separate
    # session would cancel the low priority, because Linux divides the CPU between sessions first.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
    assert child.stdin and child.stdout
    threading.Thread(target=_kill_on_stop, args=(child, stop), name="upkeep stop", daemon=True).start()
    try:
        with suppress(psutil.Error):
            psutil.Process(child.pid).nice(_LOW_PRIORITY)
        _send(child.stdin, (round, pause, daily))
        return _serve(files, child.stdout, child.stdin)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
        if stop.is_set():
            return RoundReport()
        raise GatewayError("The process that compresses and forgets ended early. No memory is lost.") from error
    finally:
        child.kill()
        child.wait()
        child.stdout.close()
        with suppress(BrokenPipeError):
            child.stdin.close()


def _kill_on_stop(child: subprocess.Popen[bytes], stop: threading.Event) -> None:
    while child.poll() is None:
        if stop.wait(_STOP_CHECK_SECONDS):
            child.kill()
            return


def _serve(files: Files, requests: IO[bytes], answers: IO[bytes]) -> RoundReport:
    """Answers the child's requests until it sends its report or an error."""
    with ExitStack() as locks:
        calls: dict[str, Any] = {
            "stamps": lambda folder, deep: files.stamps(folder, deep=deep),
            "read": files.read,
            "write": files.write,
            "delete": files.delete,
            "lock": lambda: locks.enter_context(files.lock()) and None,
            "unlock": locks.close,
            "log": lambda name, level, message: logging.getLogger(name).log(level, "%s", message),
        }
        while not isinstance(request := pickle.load(requests), RoundReport):
            if isinstance(request, Exception):
                raise request
            try:
                answer = calls[request[0]](*request[1:])
            except (OSError, GatewayError) as error:
                answer = error
            _send(answers, answer)
        return request


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class _Parent(logging.Handler):
    """Forwards the child's file operations and log records to the parent."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        super().__init__(logging.WARNING)
        self._requests, self._answers = requests, answers

    def call(self, *request: object) -> Any:
        _send(self._requests, request)
        answer = pickle.load(self._answers)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def emit(self, record: logging.LogRecord) -> None:
        self.call("log", record.name, record.levelno, record.getMessage())


class _ParentFiles:
    def __init__(self, parent: _Parent) -> None:
        self._call = parent.call
        self._depth = 0

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        return dict(self._call("stamps", folder, deep))

    def read(self, path: str) -> bytes:
        return bytes(self._call("read", path))

    def write(self, path: str, data: bytes) -> None:
        self._call("write", path, data)

    def delete(self, path: str) -> None:
        self._call("delete", path)

    @contextmanager
    def lock(self) -> Iterator[None]:
        if not self._depth:
            self._call("lock")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                self._call("unlock")

    def changes(self, stop: threading.Event) -> Iterator[Changed]:
        return iter(())


def main() -> None:
    requests, answers = sys.stdout.buffer, sys.stdin.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(100_000)  # a round creates millions of long-lived objects and almost no cycles
    with suppress(EOFError, BrokenPipeError):  # the parent has exited
        round, pause, daily = pickle.load(answers)
        parent, never = _Parent(requests, answers), threading.Event()
        logging.getLogger().addHandler(parent)
        try:
            outcome = round.run(MemoryStore(_ParentFiles(parent)), lambda: never.wait(pause), daily=daily)
        except (OSError, GatewayError) as error:
            outcome = error
        _send(requests, outcome)
    os._exit(0)
