"""Keeps the texts of traced requests, in RAM or in the database.

A conversation resends its turns, so each is kept once, under its digest.
"""

import secrets
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from gateway.cache import MEGABYTE
from gateway.state.database import Database, batches
from gateway.state.locations import readable_row_keys

MAX_HELD = 8 * MEGABYTE
"""A process holds this many bytes of compressed texts, for all its tenants together."""
_HELD_OVERHEAD = 300
_ROW_OVERHEAD = 100


class RequestTexts:
    """Reads and writes one tenant's texts in the database, each of which is ASCII JSON."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant
        self._keys = readable_row_keys(tenant)
        self._lock = f"request texts {tenant}"

    def add(self, texts: Mapping[str, str], now: float, *, if_kept: str = "") -> bool:
        """Stores texts by id. If `if_kept` names a text that has been deleted, it stores none and returns False."""
        with self._database.transaction(lock=self._lock):
            if if_kept and not any(self._select("id", self._tenant, [if_kept])):
                return False
            self._database.execute_many(
                "INSERT INTO request_texts VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (tenant, id) DO UPDATE SET used = excluded.used",
                [(self._tenant, key, now, len(body) + _ROW_OVERHEAD, body) for key, body in texts.items()],
            )
        return True

    def renew(self, ids: Sequence[str], now: float) -> set[str]:
        """Marks texts as used at `now`, which keeps them from being trimmed. Returns the ids of those that exist."""
        found = {key for (key,) in self._select("id", self._tenant, ids)}
        for batch in batches(sorted(found)):
            sql = "UPDATE request_texts SET used = ? WHERE tenant = ? AND id IN (?)"
            with self._database.transaction(lock=self._lock):
                self._database.execute(sql, (now, self._tenant, batch))
        return found

    def get(self, ids: Sequence[str]) -> dict[str, str]:
        """Returns those of the texts that are still kept, by id."""
        return {key: body for tenant in self._keys for key, body in self._select("id, body", tenant, ids)}

    def trim(self, oldest: float, max_bytes: float) -> int:
        """Deletes the texts last used before `oldest`, then the least recently used until the rest fit `max_bytes`.

        Returns the size of those that stay.
        """
        kept = 0
        sql = "SELECT used, SUM(size) FROM request_texts WHERE tenant IN (?) GROUP BY used ORDER BY used DESC"
        for used, size in self._database.query(sql, (self._keys,)):
            if used <= oldest or kept + size > max_bytes:
                self._database.execute(
                    "DELETE FROM request_texts WHERE tenant IN (?) AND used <= ?", (self._keys, used)
                )
                break
            kept += size
        return kept

    def clear(self) -> None:
        """Deletes every text."""
        with self._database.transaction(lock=self._lock):
            self._database.execute("DELETE FROM request_texts WHERE tenant IN (?)", (self._keys,))

    def _select(self, columns: str, tenant: str, ids: Sequence[str]) -> Iterator[tuple[str, ...]]:
        for batch in batches(ids):
            sql = f"SELECT {columns} FROM request_texts WHERE tenant = ? AND id IN (?)"
            yield from self._database.query(sql, (tenant, batch))


class _Ram:
    """Holds a process's compressed texts by tenant and id. Use it under its lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.texts: LRUCache[tuple[str, str], bytes] = LRUCache(MAX_HELD, lambda data: len(data) + _HELD_OVERHEAD)
        self.markers: dict[str, str] = {}
        """Names, for each tenant with texts here, a row in the database whose deletion tells that they must go."""


_rams: WeakKeyDictionary[Database, _Ram] = WeakKeyDictionary()


class HeldTexts:
    """Holds one tenant's texts in this process's RAM, and has the methods of `RequestTexts`.

    Only an empty row reaches the database. Any process deletes that with the stored texts, in a purge or for age, and
    the texts in RAM then go before they are next read.
    """

    def __init__(self, database: Database, tenant: str) -> None:
        self._stored = RequestTexts(database, tenant)
        self._tenant = tenant
        self._ram = _rams.setdefault(database, _Ram())

    def add(self, texts: Mapping[str, str], now: float, *, if_kept: str = "") -> bool:
        packed = {key: zlib.compress(text.encode(), level=1) for key, text in texts.items()}
        self.catch_up()
        marker = self._ram.markers.get(self._tenant)
        if marker is None:
            marker = secrets.token_hex(10)
            self._stored.add({marker: "null"}, now)
        with self._ram.lock:
            self._ram.markers.setdefault(self._tenant, marker)
            if if_kept and (self._tenant, if_kept) not in self._ram.texts:
                return False
            for key, data in packed.items():
                with suppress(ValueError):  # it is larger than all the room
                    self._ram.texts[self._tenant, key] = data
        return True

    def renew(self, ids: Sequence[str], now: float) -> set[str]:
        with self._ram.lock:
            return {key for key in ids if self._ram.texts.get((self._tenant, key))}

    def get(self, ids: Sequence[str]) -> dict[str, str]:
        self.catch_up()
        with self._ram.lock:
            packed = {key: self._ram.texts.get((self._tenant, key)) for key in ids}
        return {key: zlib.decompress(data).decode() for key, data in packed.items() if data}

    def catch_up(self) -> None:
        """Drops the tenant's texts if their row in the database has been deleted."""
        marker = self._ram.markers.get(self._tenant)
        if marker and not self._stored.get([marker]):
            with self._ram.lock:
                if self._ram.markers.get(self._tenant) == marker:
                    del self._ram.markers[self._tenant]
                    for key in [key for key in self._ram.texts if key[0] == self._tenant]:
                        del self._ram.texts[key]
