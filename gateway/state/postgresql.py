"""Stores state in PostgreSQL, for deployments on several machines.

A circuit breaker makes calls fail at once while the server is down, and one thread retries until it is back.
"""

import logging
import selectors
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from types import MappingProxyType
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import Conninfo, PGconn, Ping, TransactionStatus

from gateway.errors import GatewayError, StateError
from gateway.logs import degraded
from gateway.patience import holds_up_a_request
from gateway.state.database import Database, Row

log = logging.getLogger(__name__)

MAX_AT_ONCE = 8
"""Limits concurrent statements outside transactions.
Each tenant has its own threads, and by default a server accepts only 100 connections."""
_SILENCE_SECONDS = 1.0
_SCRUB_WAIT_SECONDS = 60
_REQUEST_WAIT_SECONDS = 0.6
"""A request is served without the database once a statement has had no answer for this long."""
_RETRY_SECONDS = 0.5
_DEFAULTS = {"connect_timeout": 2, "tcp_user_timeout": 10_000, "keepalives_idle": 10, "application_name": "gateway"}
_IDENTITY_OPTIONS = ("service", "host", "hostaddr", "port", "dbname", "user", "options")
# With these keepalives, the server frees the locks of a vanished machine in 20 seconds instead of two hours.
_SESSION_SETUP = (
    "SELECT pg_backend_pid(); SET lock_timeout = '2s'; "
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3"
)
# These SQLSTATE classes (a deadlock, a statement over a limit) do not mean that the server is down.
_STATEMENT_ERROR_CLASSES = ("40", "54")
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class _Connection(psycopg.Connection[Row]):
    """Times out when the server stops responding, but keeps waiting for a slow statement.

    No socket option can tell the two apart, so after a silence it asks on a second connection
    whether the backend is busy.
    """

    pid = 0
    holds_up_a_request = False
    is_backend_busy: Callable[[int], bool] = staticmethod(lambda _: False)

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        last_activity, was_idle, ready = time.monotonic(), False, None
        try:
            while True:
                ready = yield steps.send(ready)
                if ready:
                    last_activity, was_idle = time.monotonic(), False
                elif self.holds_up_a_request and time.monotonic() - last_activity > _REQUEST_WAIT_SECONDS:
                    raise psycopg.OperationalError("a table is locked, or the server is slow to answer")
                elif time.monotonic() - last_activity > _SILENCE_SECONDS:
                    is_idle = not self.is_backend_busy(self.pid)
                    if is_idle and was_idle:  # after one idle check, the result may still be in transit
                        raise psycopg.OperationalError("the server does not answer")
                    last_activity, was_idle = time.monotonic(), is_idle
        except StopIteration as end:
            return end.value


# psycopg_pool does not fit here. It connects in background threads, so while the server is down each caller waits out
# the pool's timeout and gets `PoolTimeout` instead of the cause (such as a wrong password), whereas a request must fail
# at once. Its size limit would also make a transaction queue behind statements that are waiting for that transaction's
# locks. The breaker is one lock and one retry thread: breaker libraries test recovery with a caller's request, which
# would stall that request for the connect timeout.
class PostgreSQL(Database):
    dialect = "postgresql"
    types = MappingProxyType({"blob": "BYTEA", "vector": "vector", "real": "DOUBLE PRECISION"})
    _driver_error = psycopg.Error

    def __init__(self, url: str) -> None:
        given = _parsed(url)
        address = ":".join(str(given[part]) for part in ("host", "port") if part in given)
        super().__init__(f"postgresql://{address}/{given.get('dbname', '')}")
        known = {each.keyword.decode(): each.val and each.val.decode() for each in Conninfo.get_defaults()} | given
        self.identity = repr([known.get(part) for part in _IDENTITY_OPTIONS])
        self._options: dict[str, Any] = _DEFAULTS | given
        self._slots = threading.Semaphore(MAX_AT_ONCE)
        self._down = threading.Lock()
        """Stays locked while the server is down. The retry thread releases it."""
        self._waiting_jobs: deque[Callable[[], None]] = deque()
        self._coming_up = threading.Lock()
        self._leader: _Connection | None = None

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self._slot():
            return super().query(sql, parameters)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        with self._slot():
            return super().execute(sql, parameters)

    @property
    def is_down(self) -> bool:
        # The retry thread runs the waiting jobs while the breaker is still open for every other thread.
        return self._down.locked() and not getattr(self._local, "is_retrying", False)

    def check_reachable(self) -> None:
        """Opens the circuit breaker if no server answers. One that refuses the password or the name does answer."""
        if PGconn.ping(make_conninfo(**self._options).encode()) in (Ping.NO_RESPONSE, Ping.REJECT):
            degraded("the database", f"Nothing answers at {self.name}. Start the server, or check --state.")
            self._open_breaker()

    def when_up(self, job: Callable[[], None]) -> None:
        with self._coming_up:
            if self.is_down:
                self._waiting_jobs.append(job)
                return
        job()

    def _slot(self) -> AbstractContextManager[object]:
        # A transaction never waits for a slot, because the statements in the slots may be waiting for its locks.
        return nullcontext() if getattr(self._local, "connection", None) else self._slots

    def leads(self) -> bool:
        # A session's advisory lock is re-entrant, and is released when the session ends.
        try:
            self._leader = self._leader or self._connect()
            sql = "SELECT pg_try_advisory_lock(hashtext('gateway jobs'))"
            return self._leader.execute(sql).fetchone() == (True,)
        except (psycopg.Error, StateError):
            self._resign()
            return False

    def scrub(self) -> None:
        columns = self.query(
            "SELECT table_name, column_name, data_type FROM information_schema.columns "
            "WHERE table_schema = current_schema() AND column_name IN ('body', 'data', 'words') "
            "AND table_name IN (SELECT table_name FROM information_schema.columns WHERE column_name = 'tenant')"
        )
        for table, column, kind in columns:
            # Setting a column's type, even to the same one, drops the sample values that the query planner keeps.
            self.execute(f"ALTER TABLE {_quoted(table)} ALTER COLUMN {_quoted(column)} TYPE {kind}")
        is_alone = self._outwait_older_transactions()
        # A plain VACUUM only marks space as free. The server skips pg_statistic unless this user owns the database.
        self.execute(f"VACUUM FULL {', '.join(_quoted(table) for table, _, _ in columns)}, pg_catalog.pg_statistic")
        if not is_alone:
            raise StateError(f"A long transaction on the server of {self.name} keeps the deleted rows on its disk.")

    def _outwait_older_transactions(self) -> bool:
        """Returns whether they ended in time. While one runs, in any database, even VACUUM FULL keeps deleted rows."""
        ((now,),) = self.query("SELECT pg_current_xact_id()::xid::text")
        # This query's own snapshot is among those listed, and reaches back to the server's oldest transaction.
        older = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND age(backend_xmin) >= age(?::xid)"
        deadline = time.monotonic() + _SCRUB_WAIT_SECONDS
        while self.query(older, (now,)):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    def tables(self) -> list[str]:
        rows = self.query("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1")
        return [name for (name,) in rows]

    def close(self) -> None:
        super().close()
        self._resign()

    def _resign(self) -> None:
        if self._leader:
            self._leader.close()
        self._leader = None

    def _acquire(self) -> Any:
        connection = self._live_connection()
        connection.holds_up_a_request = holds_up_a_request()
        return connection

    def _live_connection(self) -> Any:
        """Returns a live connection. An idle one that has data to read was closed by the server, as in a restart."""
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return self._connect()
            with _Selector() as selector:
                selector.register(connection, selectors.EVENT_READ)
                if not (self.is_down or selector.select(0)):
                    return connection
            connection.close()

    def _connect(self) -> _Connection:
        self._raise_if_down()
        connection = self._open()
        try:
            (connection.pid,) = connection.execute(_SESSION_SETUP).fetchall()[0]
        except psycopg.Error:
            connection.close()
            raise
        connection.is_backend_busy = self._is_backend_busy
        return connection

    def _open(self) -> _Connection:
        return _Connection.connect(autocommit=True, **self._options)

    def _raise_if_down(self) -> None:
        if self.is_down:
            raise StateError(f"The database at {self.name} is down.")

    def _is_backend_busy(self, pid: int) -> bool:
        self._raise_if_down()
        with self._open() as connection:
            sql = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state <> ALL('{idle,idle in transaction}')"
            return bool(connection.execute(sql, (pid,)).fetchall())

    def _translate(self, sql: str) -> str:
        return sql.replace("%", "%%").replace("?", "%s")

    def _begin(self, connection: Any) -> None:
        connection.execute("BEGIN")

    def _commit(self, connection: Any) -> None:
        # After an error that the caller caught, COMMIT would roll back and still report success.
        if connection.info.transaction_status != TransactionStatus.INTRANS:
            raise StateError(f"The database at {self.name} failed in the middle of a change, which was undone.")
        connection.commit()

    def _lock(self, connection: Any, name: str) -> None:
        connection.holds_up_a_request = False  # a change to memory waits for its turn
        connection.execute("SET LOCAL lock_timeout = '10min'")
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", (name,))

    def _failed(self, error: Exception) -> str:
        """Opens the circuit breaker if the error means that the server is unreachable."""
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "")[:2] not in _STATEMENT_ERROR_CLASSES:
            self._open_breaker()
        return super()._failed(error)

    def _open_breaker(self) -> None:
        if self._down.acquire(blocking=False):
            self._close_idle()
            threading.Thread(target=self._retry_until_up, name="database", daemon=True).start()

    def _retry_until_up(self) -> None:
        self._local.is_retrying = True
        while not self._closed.wait(_RETRY_SECONDS):
            try:
                self._open().close()
                self._come_up()
            except (psycopg.Error, GatewayError, OSError) as error:
                if self._waiting_jobs:  # the gateway has never reached it, so the cause may be in the settings
                    degraded("the database", " ".join(str(error).split()))
            else:
                log.info("The database at %s answers again.", self.name)
                return

    def _come_up(self) -> None:
        while True:
            with self._coming_up:
                if not self._waiting_jobs:
                    self._down.release()
                    return
            self._waiting_jobs[0]()
            self._waiting_jobs.popleft()


def _parsed(url: str) -> dict[str, Any]:
    """Parses a URL without leaking its password.

    The driver's own error would quote the URL, or mistake part of the password for the host.
    """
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
