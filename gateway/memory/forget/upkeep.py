"""The background job: when a round is due, and where it runs."""

import datetime as dt
import logging
import threading
from contextlib import suppress

from gateway.errors import WorkspaceError
from gateway.memory.forget.child import run_in_child
from gateway.memory.forget.retention import interval
from gateway.memory.forget.round import Report, Round
from gateway.memory.store import MemoryStore
from gateway.settings import Settings
from gateway.state.database import Database
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3.0
MEMORIES_PER_FURTHER_PAUSE = 10_000
"""After each batch the server updates its index, which slows the requests of that moment. That takes longer in a
larger store, so the pause grows too, and such moments stay well under a hundredth of the time."""
MOST_IN_THREAD = 200
"""A larger store is worth the second that it takes to start a process for it."""
_DAY = dt.timedelta(days=1)


class Upkeep:
    """Call `run` every `interval()` seconds, from one thread. A round with nothing to do only looks at file stamps."""

    def __init__(self, store: MemoryStore, files: Files, database: Database, tenant: str, settings: Settings) -> None:
        self._store, self._files, self._tenant, self._settings = store, files, tenant, settings
        self._database = database
        self._counts: dict[str, tuple[str, int]] = {}
        self._last_daily: dt.datetime | None = None
        self._left: int | None = None  # by the last round: while it stays so, another would do no better

    def interval(self) -> float:
        return interval(self._count())

    def run(self, stop: threading.Event, now: dt.datetime, load: float) -> Report:
        """One round, cut short if `stop` is set. It raises `OSError` or `GatewayError` and may then be run again."""
        now, count, size = now.astimezone(), self._count(), self._settings.forget.max_memories
        daily = self._last_daily is None or abs(now - self._last_daily) >= _DAY
        if stop.is_set() or not (daily or (size is not None and count > size and count != self._left)):
            return Report()
        round = Round.at(now, self._database, self._tenant, self._settings, load)
        pause = PAUSE_SECONDS * (1 + count / MEMORIES_PER_FURTHER_PAUSE)
        if count > MOST_IN_THREAD:
            report = run_in_child(round, self._files, stop, pause, daily=daily)
        else:
            report = round.run(self._store, lambda: stop.wait(pause), daily=daily)
        self._last_daily = now if daily else self._last_daily
        self._left = left if size is not None and (left := self._count()) > size else None
        _tell(report)
        return report

    def _count(self) -> int:
        """How many memories there are, by their headings: parsing a large store here would hold up requests."""
        counts = {}
        for path, stamp in self._files.stamps(OWN_FOLDER).items():
            if self._counts.get(path, ("", 0))[0] == stamp:
                counts[path] = self._counts[path]
            elif path.lower().endswith(".md"):
                with suppress(OSError, WorkspaceError):
                    counts[path] = stamp, self._files.read(path).lower().count(b"## memory `")
        self._counts = counts
        return sum(count for _, count in counts.values())


def _tell(report: Report) -> None:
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
