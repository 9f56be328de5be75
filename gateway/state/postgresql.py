"""The store for several machines."""

import time
from contextlib import AbstractContextManager, nullcontext
from types import MappingProxyType
from typing import Any
from urllib.parse import urlsplit

import psycopg

from gateway.errors import StateError
from gateway.state.database import Database

# After a lost connection, requests do without the database for this long instead of each waiting on it.
_REST_SECONDS = 2.0
_TIMEOUTS: dict[str, Any] = {"connect_timeout": 3, "tcp_user_timeout": 5000, "keepalives_idle": 10}


class PostgreSQL(Database):
    dialect = "postgresql"
    types = MappingProxyType({"blob": "BYTEA", "vector": "vector", "real": "DOUBLE PRECISION"})
    _driver_error = psycopg.Error

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        super().__init__(f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}")
        self._url = url
        self._resting_until = 0.0
        self._leader: psycopg.Connection | None = None

    def leads(self) -> bool:
        # A session's advisory lock can be taken again by its holder, and ends with the session.
        try:
            self._leader = self._leader or self._connect()
            return self._leader.execute("SELECT pg_try_advisory_lock(hashtext('gateway jobs'))").fetchone() == (True,)
        except (psycopg.Error, StateError):
            self._resign()
            return False

    def scrub(self) -> None:
        self.execute("VACUUM")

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

    def _connect(self) -> psycopg.Connection:
        if time.monotonic() < self._resting_until:
            raise StateError(f"The database at {self.name} is down.")
        return psycopg.connect(self._url, autocommit=True, **_TIMEOUTS)

    def _translate(self, sql: str) -> str:
        return sql.replace("%", "%%").replace("?", "%s")

    def _writing(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _begin(self, connection: Any) -> None:
        connection.execute("BEGIN")

    def _lock(self, connection: Any, name: str) -> None:
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", (name,))

    def _failed(self, error: Exception) -> None:
        if isinstance(error, psycopg.OperationalError):
            self._resting_until = time.monotonic() + _REST_SECONDS
            Database.close(self)
