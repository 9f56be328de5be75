"""Noticing that a shared workspace has changed, with one query for all of a process's tenants."""

import threading
import time
from weakref import WeakKeyDictionary

from gateway.errors import StateError
from gateway.state.database import Database, Row

POLL_SECONDS = 0.4
# Stamps are random numbers, so any write moves their sum.
_VERSIONS = "SELECT tenant, COUNT(*), SUM(CAST(stamp AS BIGINT)) FROM files GROUP BY tenant"

_asking = threading.Lock()
_latest: WeakKeyDictionary[Database, tuple[float, dict[str, Row]]] = WeakKeyDictionary()


def version_of(database: Database, tenant: str) -> Row | None:
    """A value that changes when the tenant's files do, at most `POLL_SECONDS` old. None while the database is down."""
    with _asking:
        until, versions = _latest.get(database, (0.0, {}))
        if time.monotonic() >= until:
            until = time.monotonic() + POLL_SECONDS
            try:
                versions = {row[0]: row for row in database.query(_VERSIONS)}
            except StateError:
                return None
            _latest[database] = (until, versions)
    return versions.get(tenant, ())
