"""Stores the small counts that all workers share: cache hits, request rates, recalls and uses of memories."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass

from gateway.cache import SizedLRU
from gateway.errors import StateError
from gateway.state.database import Database

KEPT_SHARE = 0.9
"""Each new observation leaves this share of its bucket's counts, so a provider that changes is learned anew."""

Counts = Mapping[int, tuple[float, float]]
"""Holds the hits and misses of each bucket, by the bucket's upper edge in seconds."""

MINUTE = 60.0
_ROUNDING = 1e-3


class CacheHits:
    """Keeps one tenant's counts in RAM, and rereads a provider's whenever it adds to them."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database, self._tenant = database, tenant
        self._counts: SizedLRU[str, Counts] = SizedLRU()

    def counts(self, provider: str) -> Counts:
        """Returns no counts while the database is down."""
        if (counts := self._counts.get(provider)) is not None:
            return counts
        with suppress(StateError):
            return self._read(provider)
        return self._counts.put(provider, {}, 1000)

    def add(self, provider: str, seconds: int, *, is_hit: bool) -> None:
        hits, misses = self.counts(provider).get(seconds, (0, 0))
        if (hits if is_hit else misses) > 0.95 / (1 - KEPT_SHARE):  # the bucket says so already: spare the write
            return
        self._database.execute(
            "INSERT INTO cache_hits VALUES (?, ?, ?, ?, ?) ON CONFLICT (tenant, provider, seconds) DO UPDATE SET "
            f"hits = {KEPT_SHARE} * cache_hits.hits + excluded.hits, "
            f"misses = {KEPT_SHARE} * cache_hits.misses + excluded.misses",
            (self._tenant, provider, seconds, float(is_hit), float(not is_hit)),
        )
        self._read(provider)

    def _read(self, provider: str) -> Counts:
        sql = "SELECT seconds, hits, misses FROM cache_hits WHERE tenant = ? AND provider = ?"
        rows = self._database.query(sql, (self._tenant, provider))
        return self._counts.put(provider, {seconds: (hits, misses) for seconds, hits, misses in rows}, 1000)


def take(database: Database, tenant: str, per_minute: int, now: float) -> float:
    """Counts one request. Returns 0 if it is allowed, or else the seconds to wait."""
    interval = MINUTE / per_minute
    latest = now + MINUTE - interval + _ROUNDING
    if database.execute(
        "INSERT INTO rates VALUES (?, ?) ON CONFLICT (tenant) DO UPDATE "
        "SET paid_until = CASE WHEN rates.paid_until > ? THEN rates.paid_until + ? ELSE excluded.paid_until END "
        "WHERE rates.paid_until <= ?",
        (tenant, now + interval, now, interval, latest),
    ):
        return 0
    (paid_until,) = database.query("SELECT paid_until FROM rates WHERE tenant = ?", (tenant,))[0]
    return max(_ROUNDING, float(paid_until) - latest)


@dataclass(frozen=True, slots=True)
class Recalled:
    """Holds a memory's last recall time, and a score for how well the user has received its recalls."""

    at: dt.datetime
    welcome: float


class RecallHistory:
    """Reads and writes one tenant's recalls, by chunk key, across all conversations."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def read(self, keys: Sequence[str]) -> dict[str, Recalled]:
        if not keys:
            return {}
        sql = "SELECT chunk, recalled_at, welcome FROM recalls WHERE tenant = ? AND chunk IN (?)"
        rows = self._database.query(sql, (self._tenant, list(keys)))
        return {key: Recalled(dt.datetime.fromtimestamp(at, dt.UTC), welcome) for key, at, welcome in rows}

    def add(self, keys: Iterable[str], now: dt.datetime) -> None:
        self._database.execute_many(
            "INSERT INTO recalls (tenant, chunk, recalled_at, welcome, awaiting) VALUES (?, ?, ?, 1, 1) "
            "ON CONFLICT (tenant, chunk) DO UPDATE SET recalled_at = excluded.recalled_at, awaiting = 1",
            [(self._tenant, key, now.timestamp()) for key in sorted(keys)],
        )

    def react(self, keys: Sequence[str], since: dt.datetime, change: Callable[[float], float]) -> None:
        """Applies `change` to the `welcome` of memories recalled after `since`.

        Only the first reaction to a recall counts.
        """
        self._database.execute_many(
            "UPDATE recalls SET welcome = ?, awaiting = 0 WHERE tenant = ? AND chunk = ? AND awaiting = 1",
            [
                (change(past.welcome), self._tenant, key)
                for key, past in sorted(self.read(keys).items())
                if past.at >= since
            ],
        )

    def erase(self, keys: Iterable[str]) -> None:
        self._database.delete("recalls", self._tenant, "chunk", sorted(keys))


@dataclass(frozen=True, slots=True)
class DayUse:
    """Holds one day's usage counts."""

    day: int
    """Identifies the day by its ordinal, in UTC."""
    turns: int = 0
    buckets: bytes = b""


class UsageTables:
    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def changing(self) -> AbstractContextManager[None]:
        """Returns a transaction during which no other replica changes this tenant's rows."""
        return self._database.transaction(lock=f"usage {self._tenant}")

    def weights(self) -> dict[str, float]:
        return dict(self._database.query("SELECT memory_id, weight FROM memory_use WHERE tenant = ?", (self._tenant,)))

    def add_weights(self, weights: Mapping[str, float]) -> None:
        self._database.execute_many(
            "INSERT INTO memory_use VALUES (?, ?, ?) "
            "ON CONFLICT (tenant, memory_id) DO UPDATE SET weight = memory_use.weight + excluded.weight",
            [(self._tenant, *pair) for pair in weights.items()],
        )

    def erase_weights(self, memory_ids: Iterable[str]) -> None:
        self._database.delete("memory_use", self._tenant, "memory_id", memory_ids)

    def days(self, first: int, last: int) -> list[DayUse]:
        rows = self._database.query(
            "SELECT day, turns, buckets FROM day_use WHERE tenant = ? AND day BETWEEN ? AND ?",
            (self._tenant, first, last),
        )
        return [DayUse(day, turns, bytes(buckets)) for day, turns, buckets in rows]

    def put_day(self, use: DayUse) -> None:
        self._database.execute(
            "INSERT INTO day_use VALUES (?, ?, ?, ?) "
            "ON CONFLICT (tenant, day) DO UPDATE SET turns = excluded.turns, buckets = excluded.buckets",
            (self._tenant, use.day, use.turns, use.buckets),
        )

    def prune(self, first_day: int, min_weight: float) -> None:
        self._database.execute("DELETE FROM day_use WHERE tenant = ? AND day < ?", (self._tenant, first_day))
        self._database.execute("DELETE FROM memory_use WHERE tenant = ? AND weight < ?", (self._tenant, min_weight))
