"""The store for several machines. While it is down, callers are told so at once, and one thread keeps trying it."""

import logging
import selectors
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from types import MappingProxyType
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Conninfo, TransactionStatus

from gateway.errors import StateError
from gateway.state.database import Database, Row

log = logging.getLogger(__name__)

MOST_AT_ONCE = 8
"""Statements outside transactions. Each tenant has threads of its own, and a server takes 100 connections."""
_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.5
_DEFAULTS = {"connect_timeout": 2, "tcp_user_timeout": 10_000, "keepalives_idle": 10, "application_name": "gateway"}
_PLACE = ("service", "host", "hostaddr", "port", "dbname", "user", "options")
# The keepalives make the server free the locks of a machine that has vanished in 20 seconds, not in two hours.
_SESSION = (
    "SELECT pg_backend_pid(); SET lock_timeout = '2s'; "
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3"
)
# A deadlock and a statement past a limit say nothing about the server.
_OWN_FAULTS = ("40", "54")
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class _Connection(psycopg.Connection[Row]):
    """Gives up on a server that has stopped answering, but not on a slow statement. No socket option can tell."""

    process = 0
    is_at_work: Callable[[int], bool] = staticmethod(lambda _: False)

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard, was_idle, ready = time.monotonic(), False, None
        try:
            while True:
                ready = yield steps.send(ready)
                if ready:
                    heard, was_idle = time.monotonic(), False
                elif time.monotonic() - heard > _PATIENCE_SECONDS:
                    is_idle = not self.is_at_work(self.process)
                    if is_idle and was_idle:  # the first time, its answer may have been on the way
                        raise psycopg.OperationalError("the server does not answer")
                    heard, was_idle = time.monotonic(), is_idle
        except StopIteration as end:
            return end.value


class PostgreSQL(Database):
    dialect = "postgresql"
    types = MappingProxyType({"blob": "BYTEA", "vector": "vector", "real": "DOUBLE PRECISION"})
    _driver_error = psycopg.Error

    def __init__(self, url: str) -> None:
        given = _parsed(url)
        place = ":".join(str(given[part]) for part in ("host", "port") if part in given)
        super().__init__(f"postgresql://{place}/{given.get('dbname', '')}")
        known = {each.keyword.decode(): each.val and each.val.decode() for each in Conninfo.get_defaults()} | given
        self.identity = repr([known.get(part) for part in _PLACE])
        self._options: dict[str, Any] = _DEFAULTS | given
        self._turns = threading.Semaphore(MOST_AT_ONCE)
        self._down = threading.Lock()
        """Held, for the thread that keeps trying, as long as the server is down."""
        self._closed = threading.Event()
        self._leader: _Connection | None = None

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self._turn():
            return super().query(sql, parameters)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        with self._turn():
            return super().execute(sql, parameters)

    def _turn(self) -> AbstractContextManager[object]:
        # A transaction never waits for a turn: those who have one may be waiting for its locks.
        return nullcontext() if getattr(self._held, "connection", None) else self._turns

    def leads(self) -> bool:
        # A session's advisory lock can be taken again by its holder, and ends with the session.
        try:
            self._leader = self._leader or self._connect()
            sql = "SELECT pg_try_advisory_lock(hashtext('gateway jobs'))"
            return self._leader.execute(sql).fetchone() == (True,)
        except (psycopg.Error, StateError):
            self._resign()
            return False

    def scrub(self) -> None:
        self.execute(f"VACUUM (SKIP_LOCKED) {', '.join(map(_quoted, self.tables()))}")

    def tables(self) -> list[str]:
        rows = self.query("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1")
        return [name for (name,) in rows]

    def close(self) -> None:
        self._closed.set()
        super().close()
        self._resign()

    def _resign(self) -> None:
        if self._leader:
            self._leader.close()
        self._leader = None

    def _take(self) -> Any:
        """An idle connection with something to read has been ended by the server, as by a restart."""
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return self._connect()
            with _Selector() as selector:
                selector.register(connection, selectors.EVENT_READ)
                if not (self._down.locked() or selector.select(0)):
                    return connection
            connection.close()

    def _connect(self) -> _Connection:
        self._check_up()
        connection = self._open()
        try:
            (connection.process,) = connection.execute(_SESSION).fetchall()[0]
        except psycopg.Error:
            connection.close()
            raise
        connection.is_at_work = self._is_at_work
        return connection

    def _open(self) -> _Connection:
        return _Connection.connect(autocommit=True, **self._options)

    def _check_up(self) -> None:
        if self._down.locked():
            raise StateError(f"The database at {self.name} is down.")

    def _is_at_work(self, process: int) -> bool:
        self._check_up()
        with self._open() as connection:
            sql = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state <> ALL('{idle,idle in transaction}')"
            return bool(connection.execute(sql, (process,)).fetchall())

    def _translate(self, sql: str) -> str:
        return sql.replace("%", "%%").replace("?", "%s")

    def _writing(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _begin(self, connection: Any) -> None:
        connection.execute("BEGIN")

    def _commit(self, connection: Any) -> None:
        # After a failure that the caller caught, COMMIT would roll back and report success.
        if connection.info.transaction_status != TransactionStatus.INTRANS:
            raise StateError(f"The database at {self.name} failed in the middle of a change, which was undone.")
        connection.commit()

    def _lock(self, connection: Any, name: str) -> None:
        connection.execute("SET LOCAL lock_timeout = '10min'")
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", (name,))

    def _failed(self, error: Exception) -> None:
        is_lost = isinstance(error, psycopg.OperationalError) and not (error.sqlstate or "").startswith(_OWN_FAULTS)
        if is_lost and self._down.acquire(blocking=False):
            Database.close(self)
            threading.Thread(target=self._await_return, name="database", daemon=True).start()

    def _await_return(self) -> None:
        while not self._closed.wait(_RETRY_SECONDS):
            with suppress(psycopg.Error):
                self._open().close()
                self._down.release()
                log.info("The database at %s answers again.", self.name)
                return


def _parsed(url: str) -> dict[str, Any]:
    """The driver's own message would quote the URL, or take part of a password for the host."""
    with suppress(psycopg.Error, UnicodeError):
        given = conninfo_to_dict(url)
        if not any("@" in str(given.get(part)) for part in ("host", "port", "dbname")):
            return given
    raise StateError(
        "The database's URL cannot be read. Give postgresql://USER:PASSWORD@HOST:PORT/NAME, "
        "with any @, / or % in the password written as %40, %2F or %25."
    )


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
