"""The interface that both stores share. SQL is written once, with `?` for parameters."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, ClassVar, Literal, Self

from gateway.errors import StateError

Row = tuple[Any, ...]


def marks(values: Sequence[object]) -> str:
    """The parameter list of an `IN (...)` clause."""
    return ",".join("?" * len(values))


class Database(ABC):
    """A pool of connections, safe between threads. Every failure is a `StateError`."""

    dialect: ClassVar[Literal["sqlite", "postgresql"]]
    types: ClassVar[Mapping[str, str]]
    """The column types that migrations name in braces."""
    _driver_error: ClassVar[type[Exception]]

    def __init__(self, name: str) -> None:
        self.name = name
        """Where the database is, with no password: fit for a message."""
        self.identity = name
        """Differs for any two databases, even two schemas of one server."""
        self._idle: deque[Any] = deque()
        self._held = threading.local()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self._connection() as connection:
            return list(connection.execute(self._translate(sql), parameters).fetchall())

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Run a statement that writes, and return how many rows it changed."""
        with self._writing(), self._connection() as connection:
            return int(connection.execute(self._translate(sql), parameters).rowcount)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._connection() as connection:
            connection.cursor().executemany(self._translate(sql), rows)

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[None]:
        """All or nothing, for this thread's statements. Transactions that name the same `lock` take turns."""
        with self._writing(), self._connection() as connection:
            outermost = getattr(self._held, "connection", None) is None
            if outermost:
                self._begin(connection)
                self._held.connection = connection
            try:
                if lock:
                    self._lock(connection, lock)
                yield
                if outermost:
                    self._commit(connection)
            finally:
                if outermost:
                    self._held.connection = None

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        held = getattr(self._held, "connection", None)
        try:
            connection = held or self._take()
            try:
                yield connection
            except BaseException:
                if held is None:
                    connection.close()  # which also rolls back
                raise
            if held is None:
                self._idle.append(connection)
        except self._driver_error as error:
            self._failed(error)
            raise StateError(f"The database at {self.name} failed: {' '.join(str(error).split())}") from error

    def _take(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def close(self) -> None:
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
        """Whether this process is the one that runs background jobs. Another takes over when it dies."""

    @abstractmethod
    def scrub(self) -> None:
        """Overwrite what deleted rows left behind on disk, as far as the store allows."""

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _translate(self, sql: str) -> str: ...

    @abstractmethod
    def _writing(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def _begin(self, connection: Any) -> None: ...

    @abstractmethod
    def _lock(self, connection: Any, name: str) -> None: ...

    @abstractmethod
    def _failed(self, error: Exception) -> None: ...
