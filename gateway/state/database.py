"""Defines the interface that SQLite and PostgreSQL share, and the form of the records that they store.

SQL is written once, with `?` for each parameter. A list stands for all its values, as in `id IN (?)` or `VALUES (?)`.
"""

import json
import re
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, ClassVar, Literal, Self, TypeVar

import msgspec

from gateway.errors import StateError

Row = tuple[Any, ...]
T = TypeVar("T")

BATCH = 400
"""One statement takes at most this many rows, so that requests can write in between."""

_ENCODER = json.JSONEncoder(separators=(",", ":"))
_IDENTIFIER = re.compile(r"[a-z0-9_]*")
# In these fields, a single word is no id or tag.
_PROSE = ("query", "content", "text")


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


def encode(record: object) -> str:
    """Encodes a record as ASCII JSON, which both databases accept whatever text the record contains."""
    return _ENCODER.encode(msgspec.to_builtins(record))


def decode(body: str, kind: type[T]) -> T:
    """Decodes a stored record. Fields that an older release did not write take their defaults."""
    try:
        return msgspec.convert(json.loads(body), kind, str_keys=True)
    except ValueError as error:
        raise StateError(f"A stored {kind.__name__} cannot be read: {error}") from error


def strings_in(value: object) -> Iterator[str]:
    """Yields every string in a JSON value."""
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)
    elif isinstance(value, str):
        inner = _nested(value)
        yield from [value] if inner is None else strings_in(inner)


def with_strings_changed(record: T, change: Callable[[str], str]) -> T:
    """Returns the record with `change` applied to each string in it, apart from ids and tags."""
    before = json.loads(encode(record))
    after = _changed(before, change)
    return record if after == before else msgspec.convert(after, type(record), str_keys=True)


def _changed(value: object, change: Callable[[str], str], field: str = "") -> object:
    if isinstance(value, dict):
        return {key: _changed(child, change, key) for key, child in value.items()}
    if isinstance(value, list):
        return [_changed(child, change) for child in value]
    if not isinstance(value, str) or (field not in _PROSE and _IDENTIFIER.fullmatch(value)):
        return value
    if (inner := _nested(value)) is None:
        return change(value)
    changed = _changed(inner, change)
    return value if changed == inner else json.dumps(changed, ensure_ascii=False)


def _nested(text: str) -> object:
    """Returns the JSON inside a string, as in a stored tool call, or None if it holds none."""
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith(("{", "[")) else None
    return None
