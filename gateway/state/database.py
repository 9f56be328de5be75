"""Defines the interface that SQLite and PostgreSQL share.

SQL is written once, with `?` for each parameter. A list stands for all its values, as in `id IN (?)` or `VALUES (?)`.
"""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, ClassVar, Literal, Self, TypeVar

from gateway.errors import StateError

Row = tuple[Any, ...]


T = TypeVar("T")

BATCH = 400
"""One statement takes at most this many rows, so that requests can write in between."""


def batches(values: Iterable[T]) -> Iterator[list[T]]:
    listed = list(values)
    for start in range(0, len(listed), BATCH):
        yield listed[start : start + BATCH]


def _expanded(sql: str, parameters: Sequence[object]) -> tuple[str, Sequence[object]]:
    """Gives each value of a list its own `?`."""
    if list not in map(type, parameters):
        return sql, parameters
    expanded, *pieces = sql.split("?")
    values: list[object] = []
    for parameter, piece in zip(parameters, pieces, strict=True):
        own = parameter if isinstance(parameter, list) else [parameter]
        values += own
        expanded += ",".join("?" * len(own)) + piece
    return expanded, values


class Database(ABC):
    """Runs SQL on a thread-safe pool of connections. Every failure raises `StateError`."""

    dialect: ClassVar[Literal["sqlite", "postgresql"]]
    types: ClassVar[Mapping[str, str]]
    """Maps the type placeholders in migrations, such as `{blob}`, to this database's column types."""
    _driver_error: ClassVar[type[Exception]]

    def __init__(self, name: str) -> None:
        self.name = name
        """Says where the database is. It contains no password, so it is safe in messages."""
        self.identity = name
        """Identifies the database. It differs even between two schemas on one server."""
        self._idle: deque[Any] = deque()
        self._local = threading.local()
        self._closed = threading.Event()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self._connection() as connection:
            return list(self._run(connection, *_expanded(sql, parameters)).fetchall())

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Runs a statement that writes, and returns the number of rows that it changed."""
        with self._write_lock(), self._connection() as connection:
            return int(self._run(connection, *_expanded(sql, parameters)).rowcount)

    def first(self, sql: str, parameters: Sequence[object] = ()) -> Row | None:
        rows = self.query(f"{sql} LIMIT 1", parameters)
        return rows[0] if rows else None

    def scan(self, table: str, tenant: str) -> Iterator[tuple[str, str]]:
        """Yields the id and body of each of a tenant's rows, without loading them all."""
        sql = f"SELECT id, body FROM {table} WHERE tenant = ? AND id > ? ORDER BY id LIMIT {BATCH}"
        last = ""
        while rows := self.query(sql, (tenant, last)):
            yield from rows
            last = rows[-1][0]

    def delete(self, table: str, tenant: str, column: str, values: Iterable[str]) -> None:
        """Deletes a tenant's rows that have one of these values in `column`."""
        for batch in batches(values):
            self.execute(f"DELETE FROM {table} WHERE tenant = ? AND {column} IN (?)", (tenant, batch))

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._connection() as connection:
            connection.cursor().executemany(self._translate(sql), rows)

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[None]:
        """Makes this thread's statements atomic. Transactions that name the same `lock` run one at a time."""
        with self._write_lock(), self._connection() as connection:
            outermost = getattr(self._local, "connection", None) is None
            if outermost:
                self._begin(connection)
                self._local.connection = connection
            try:
                if lock:
                    self._lock(connection, lock)
                yield
                if outermost:
                    self._commit(connection)
            finally:
                if outermost:
                    self._local.connection = None

    @property
    def is_down(self) -> bool:
        """Returns whether the server is known to be unreachable, so that every call fails at once."""
        return False

    def when_up(self, job: Callable[[], None]) -> None:
        """Runs `job` now or, if the server is down, once it is back and before any other statement."""
        job()

    def _run(self, connection: Any, sql: str, parameters: Sequence[object]) -> Any:
        return connection.execute(self._translate(sql), parameters)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        """Yields the connection of this thread's open transaction, or else one from the pool."""
        current = getattr(self._local, "connection", None)
        try:
            connection = current or self._acquire()
            try:
                yield connection
            except BaseException:
                if current is None:
                    connection.close()  # closing also rolls back
                raise
            if current is None:
                self._idle.append(connection)
                if self._closed.is_set():
                    self._close_idle()
        except self._driver_error as error:
            raise StateError(self._failed(error)) from error

    def _acquire(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def close(self) -> None:
        """Closes the pool. A statement that runs later, or is running now, closes its connection when it ends."""
        self._closed.set()
        self._close_idle()

    def _close_idle(self) -> None:
        with suppress(IndexError):  # another thread may take the last one
            while True:
                self._idle.pop().close()

    def _commit(self, connection: Any) -> None:
        connection.commit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def leads(self) -> bool:
        """Returns whether this process is the leader, which runs background jobs.

        If the leader dies, another process takes over.
        """

    @abstractmethod
    def scrub(self) -> None:
        """Rewrites the tables, so that deleted rows leave nothing on disk. Writers wait meanwhile."""

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def _connect(self) -> Any: ...

    def _translate(self, sql: str) -> str:
        return sql

    def _write_lock(self) -> AbstractContextManager[object]:
        return nullcontext()

    @abstractmethod
    def _begin(self, connection: Any) -> None: ...

    @abstractmethod
    def _lock(self, connection: Any, name: str) -> None: ...

    def _failed(self, error: Exception) -> str:
        """Reacts to an error of the driver, and returns what the user is told."""
        return f"The database at {self.name} failed: {' '.join(str(error).split())}"
