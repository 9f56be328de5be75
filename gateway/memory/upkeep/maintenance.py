"""Runs rounds of upkeep in the background.

A large store's round runs in a child process of low priority, so that it does not compete with requests for the GIL.
The child opens the workspace as a command does, and may be killed at any point. It ends when its parent does.
"""

import datetime as dt
import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from logging.handlers import QueueHandler
from pathlib import Path
from typing import IO

import psutil

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.round import Round, RoundReport
from gateway.settings import Settings
from gateway.state import Database, open_database
from gateway.state.database_files import SharedFiles
from gateway.state.files import OWN_FOLDER, Files, Folder, holds_memories

# This is not the lowest priority, which on a busy machine would starve the child while it
# holds the lock that recording needs.
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_STOP_CHECK_SECONDS = 0.2

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3.0
MEMORIES_PER_EXTRA_PAUSE = 10_000
"""After each batch the server updates its index, which briefly slows requests. That takes longer in a larger store, so
the pause grows with the store to keep those moments well under 1% of the time."""
MAX_MEMORIES_IN_THREAD = 200
"""Above this many memories, a round is worth the second that it takes to start a child process."""
_DAY = dt.timedelta(days=1)


def interval(memories: int) -> float:
    """Returns the seconds between background rounds."""
    return max(60.0, 3600.0 - 10 * memories)


class MaintenanceJob:
    """Runs one tenant's maintenance in the background.

    Call `run` every `interval()` seconds, from one thread. A round with nothing to do only checks file stamps.
    """

    def __init__(self, store: MemoryStore, files: Files, database: Database, tenant: str, settings: Settings) -> None:
        self._store = store
        self._files = files
        self._tenant = tenant
        self._settings = settings
        self._database = database
        self._counts: dict[str, tuple[str, int]] = {}
        self._last_daily: dt.datetime | None = None
        # This is the count that the last round left, if over the limit.
        # Until it changes, another round would do no better.
        self._count_left: int | None = None

    def interval(self) -> float:
        return interval(self._count())

    def run(self, stop: threading.Event, now: dt.datetime, load: float) -> RoundReport:
        """Runs one round, stopping early if `stop` is set. After an `OSError` or `GatewayError` it is safe to retry."""
        now = now.astimezone()
        count = self._count()
        size = self._settings.forget.max_memories
        daily = self._last_daily is None or abs(now - self._last_daily) >= _DAY
        may_shrink = size is not None and count > size and count != self._count_left
        if stop.is_set() or not (daily or may_shrink):
            return RoundReport()
        round = Round.at(now, self._database, self._tenant, self._settings, load)
        pause = PAUSE_SECONDS * (1 + count / MEMORIES_PER_EXTRA_PAUSE)
        if count > MAX_MEMORIES_IN_THREAD:
            place = self._files.root if isinstance(self._files, Folder) else self._tenant
            report = _run_in_child(round, place, stop, pause, daily=daily)
        else:
            report = round.run(self._store, lambda: stop.wait(pause), daily=daily)
        if daily:
            self._last_daily = now
        left = self._count()
        self._count_left = left if size is not None and left > size else None
        _log_report(report)
        return report

    def _count(self) -> int:
        """Counts the memories by their headings, because parsing a large store here would delay requests."""
        counts = {}
        for path, stamp in self._files.stamps(OWN_FOLDER).items():
            if self._counts.get(path, ("", 0))[0] == stamp:
                counts[path] = self._counts[path]
            elif holds_memories(path):
                with suppress(OSError, WorkspaceError):
                    counts[path] = stamp, self._files.read(path).lower().count(b"## memory `")
        self._counts = counts
        return sum(count for _, count in counts.values())


def _log_report(report: RoundReport) -> None:
    if report.compressed or report.forgotten:
        log.info(
            "Compressed %d memories and forgot %d. `gateway memory restore` lists the changes.",
            report.compressed,
            report.forgotten,
        )
    if report.waiting:
        log.info("%d important memories wait for your word: `gateway memory review`.", report.waiting)
    if report.excess:
        log.warning(
            "The store stays %d past forget.max_memories: too few memories have a low enough value. "
            "Raise the size, or run `gateway memory compress --target N`.",
            report.excess,
        )


def _run_in_child(round: Round, place: Path | str, stop: threading.Event, pause: float, *, daily: bool) -> RoundReport:
    """Runs the round in a child process. `place` is the workspace's folder, or its tenant in PostgreSQL."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as child; child.main()"]
    # A separate process group sends a terminal's Ctrl-C only to the parent, which then stops the child. A separate
    # session would cancel the low priority, because Linux divides the CPU between sessions first.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
    assert child.stdin and child.stdout
    threading.Thread(target=_kill_on_stop, args=(child, stop), name="upkeep stop", daemon=True).start()
    try:
        with suppress(psutil.Error):
            psutil.Process(child.pid).nice(_LOW_PRIORITY)
        _send(child.stdin, (round, place, pause, daily))
        while isinstance(message := pickle.load(child.stdout), logging.LogRecord):
            logging.getLogger(message.name).handle(message)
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
    if isinstance(message, RoundReport):
        return message
    raise message


def _kill_on_stop(child: subprocess.Popen[bytes], stop: threading.Event) -> None:
    while child.poll() is None:
        if stop.wait(_STOP_CHECK_SECONDS):
            child.kill()
            return


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class _Parent:
    """Stands for the parent process in the child. To the log it is a queue."""

    def __init__(self) -> None:
        self._input, self._output = sys.stdin.buffer, sys.stdout.buffer
        sys.stdout = sys.stderr
        self.order: tuple[Round, Path | str, float, bool] = pickle.load(self._input)
        threading.Thread(target=self._exit_with_it, daemon=True).start()

    def put_nowait(self, message: object) -> None:
        _send(self._output, message)

    def _exit_with_it(self) -> None:
        self._input.read()
        os._exit(0)


def main() -> None:
    gc.set_threshold(100_000)  # a round creates millions of long-lived objects and almost no cycles
    with suppress(EOFError, BrokenPipeError):  # the parent has exited
        parent = _Parent()
        round, place, pause, daily = parent.order
        logging.getLogger().addHandler(QueueHandler(parent))  # type: ignore[arg-type]  # it only ever puts
        try:
            if isinstance(place, Path):
                files: Files = Folder(place)
            else:
                files = SharedFiles(open_database(round.settings.state), place)
            parent.put_nowait(round.run(MemoryStore(files), lambda: threading.Event().wait(pause), daily=daily))
        except (OSError, GatewayError) as error:
            parent.put_nowait(error)
    os._exit(0)
