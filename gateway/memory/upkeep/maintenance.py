"""Schedules maintenance rounds, and runs each in a thread or a child process."""

import datetime as dt
import logging
import threading
from contextlib import suppress

from gateway.errors import WorkspaceError
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.child import run_in_child
from gateway.memory.upkeep.round import Round, RoundReport
from gateway.memory.upkeep.sweep import interval
from gateway.settings import Settings
from gateway.state.database import Database
from gateway.state.files import OWN_FOLDER, Files, holds_memories

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3.0
MEMORIES_PER_EXTRA_PAUSE = 10_000
"""After each batch the server updates its index, which briefly slows requests. That takes longer in a larger store, so
the pause grows with the store to keep those moments well under 1% of the time."""
MAX_MEMORIES_IN_THREAD = 200
"""Above this many memories, a round is worth the second that it takes to start a child process."""
_DAY = dt.timedelta(days=1)


class MaintenanceJob:
    """Runs one tenant's maintenance in the background.

    Call `run` every `interval()` seconds, from one thread. A round with nothing to do only checks file stamps.
    """

    def __init__(self, store: MemoryStore, files: Files, database: Database, tenant: str, settings: Settings) -> None:
        self._store, self._files, self._tenant, self._settings = store, files, tenant, settings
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
        now, count, size = now.astimezone(), self._count(), self._settings.forget.max_memories
        daily = self._last_daily is None or abs(now - self._last_daily) >= _DAY
        if stop.is_set() or not (daily or (size is not None and count > size and count != self._count_left)):
            return RoundReport()
        round = Round.at(now, self._database, self._tenant, self._settings, load)
        pause = PAUSE_SECONDS * (1 + count / MEMORIES_PER_EXTRA_PAUSE)
        if count > MAX_MEMORIES_IN_THREAD:
            report = run_in_child(round, self._files, stop, pause, daily=daily)
        else:
            report = round.run(self._store, lambda: stop.wait(pause), daily=daily)
        self._last_daily = now if daily else self._last_daily
        self._count_left = left if size is not None and (left := self._count()) > size else None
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
            "Compressed %d memories and forgot %d. `gateway memory restore` lists their backups.",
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
