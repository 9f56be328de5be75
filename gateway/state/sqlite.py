"""Stores state in SQLite, for a single machine."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import Any

from filelock import FileLock, Timeout

from gateway.errors import StateError
from gateway.patience import holds_up_a_request
from gateway.state.database import Database

FILE_NAME = "gateway.db"
_BUSY_SECONDS = 10
_REQUEST_WAIT_SECONDS = 0.4
"""A request is served without the database once that has been locked for this long."""
_TRY_SECONDS = 0.05


class SQLite(Database):
    dialect = "sqlite"
    types = MappingProxyType({"blob": "BLOB", "vector": "BLOB", "real": "REAL"})
    _driver_error = sqlite3.Error

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder / FILE_NAME))
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / FILE_NAME).touch(mode=0o600)
        except OSError as error:
            raise StateError(
                f"The state folder {folder} is not writable ({error}). Choose one with --state."
            ) from error
        # SQLite makes a second writer sleep and retry. Within one process, a lock hands over without that delay.
        self._writer = threading.RLock()
        self._locked: tuple[float, float] | None = None
        """Holds when the current lock was first and last met. The next write that succeeds clears it."""
        self._leader = FileLock(folder / "jobs.lock", thread_local=False)
        # Switching to WAL ignores the busy timeout, so workers that start together do it one at a time.
        with FileLock(folder / "open.lock"):
            self.query("PRAGMA journal_mode = WAL")

    def leads(self) -> bool:
        if not self._leader.is_locked:
            try:
                self._leader.acquire(blocking=False)
            except Timeout:
                return False
        return True

    def scrub(self) -> None:
        # Even with secure_delete, a page that was split can keep a stale copy of a row. VACUUM rewrites every page.
        with self._write_lock():
            self._note_locked()  # so that requests do not wait for it
            self.execute("VACUUM")
        deadline = time.monotonic() + _BUSY_SECONDS
        while self.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            if time.monotonic() > deadline:
                raise StateError(f"Another program is reading {self.name}, so its write-ahead log cannot be emptied.")
            time.sleep(_TRY_SECONDS)

    def tables(self) -> list[str]:
        return [name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")]

    def close(self) -> None:
        super().close()
        self._leader.release(force=True)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.name, _TRY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            # Each connection has its own page cache, which is small because the system's serves them all.
            for pragma in ("synchronous = NORMAL", "secure_delete = ON", "cache_size = -512"):
                self._run(connection, f"PRAGMA {pragma}", ())
        except (sqlite3.Error, StateError):
            connection.close()
            raise
        return connection

    def _run(self, connection: Any, sql: str, parameters: Sequence[object]) -> Any:
        """Retries while another process holds the lock. SQLite's own timeout would start anew for each statement."""
        while True:
            try:
                cursor = connection.execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                self._note_locked()
                self._check_patience()
                time.sleep(_TRY_SECONDS / 10)  # some kinds of lock are reported with no wait
            else:
                if not sql.startswith(("SELECT", "PRAGMA")):
                    self._locked = None
                return cursor

    def _note_locked(self) -> None:
        now = first_met = time.monotonic()
        locked = self._locked
        if locked and now - locked[1] < _BUSY_SECONDS:
            first_met = locked[0]
        self._locked = first_met, now

    def _check_patience(self) -> None:
        locked, patience = self._locked, _REQUEST_WAIT_SECONDS if holds_up_a_request() else _BUSY_SECONDS
        if locked and time.monotonic() - locked[0] > patience:
            raise StateError(f"The database at {self.name} is locked by a purge or by another program.")

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """Waits for this process's other writers. A request does not wait for one that is itself locked out."""
        while not self._writer.acquire(timeout=_TRY_SECONDS / 5):
            if holds_up_a_request():
                self._check_patience()
        try:
            yield
        finally:
            self._writer.release()

    def _begin(self, connection: Any) -> None:
        self._run(connection, "BEGIN IMMEDIATE", ())

    def _failed(self, error: Exception) -> str:
        if _code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return super()._failed(error)
        return (
            f"The database at {self.name} is damaged ({error}). Stop the gateway, move {FILE_NAME} and any "
            f"{FILE_NAME}-wal and {FILE_NAME}-shm out of that folder, and start it again. No memory is lost: only "
            "traces, savings and the edits of open conversations are."
        )

    def _lock(self, connection: Any, name: str) -> None:
        """Does nothing, because an immediate transaction already excludes every other writer."""


def _code(error: Exception) -> int:
    """Returns SQLite's primary result code, or 0 for an error of the Python module."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
