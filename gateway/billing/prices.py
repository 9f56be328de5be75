"""Looks up what tokens cost at a provider, and learns how long its cache lasts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from gateway.digest import digest
from gateway.resources import load_data
from gateway.settings.server import Destination
from gateway.state.counts import CacheHits, Counts

_HOUR_MARKER = re.compile(rb'"ttl"\s*:\s*"1h"')
_MAX_MODEL_NAME = 200
_HOUR_WRITE, _HOUR = 2, 3600
# These match a reseller's prefix, and the suffixes that name a release of the same model.
_RESELLER = re.compile(r"\A.*(?:/|(?:anthropic|minimax|moonshotai|qwen|zai)\.)")
_RELEASE = re.compile(r"(?:[-@](?:\d{4}-?\d\d-?\d\d|latest|preview|chat|v\d:\d))*")

BUCKETS = (60, 180, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400)
"""The upper edges, in seconds, of the idle times that are counted together."""
MIN_EVIDENCE = 2.5
"""A different TTL must explain this many more observations than the listed one, since caches also miss by chance."""


@dataclass(frozen=True, slots=True)
class Prices:
    """Holds a model's prices and cache rules.

    `read` and `write` are multiples of the uncached price, `minimum` is the shortest cacheable prompt in tokens, and
    `lifetime` is the cache's TTL in seconds.
    """

    per_million: float
    read: float
    write: float
    minimum: int
    lifetime: float
    window: int = 128_000
    """Is the size of the model's context window, in tokens."""
    needs_markers: bool = False
    """Is true if the provider caches only when the request has cache markers."""
    is_assumed: bool = False
    """Is true if `per_million` is an estimate, because the model is unknown."""
    cache_key: str = ""
    """Names the cache whose hits and misses are counted. It is empty if the lifetime is not learned."""
    output_per_million: float = 0
    """Is the price in dollars of a million output tokens, reasoning included."""

    def caches(self, tokens: float) -> bool:
        """Returns whether a prefix of this length is cheaper the second time."""
        return tokens >= self.minimum and self.read < self.write

    def cost(self, tokens: float, cached: float = 0) -> float:
        """Returns the cost, in uncached tokens, of a prompt whose first `cached` tokens are in the provider's cache."""
        if tokens < self.minimum:
            return tokens
        cached = min(cached, tokens) if cached >= self.minimum else 0
        return self.read * cached + self.write * (tokens - cached)

    def dollars(self, tokens: float, cached: float, output: float) -> float:
        return (self.cost(tokens, cached) * self.per_million + output * self.output_per_million) / 1e6


@cache
def _table() -> Any:
    return load_data("prices")


def prices_for(destination: Destination, model: str, body: bytes) -> Prices:
    """Returns the prices for a request, taking its cache markers and their TTL into account."""
    plain, marked = (_listed(destination, model[:_MAX_MODEL_NAME], has_markers=each) for each in (False, True))
    if not plain.needs_markers and plain == marked:
        return plain  # so a long body need not be scanned
    has_markers = b'"cache_control"' in body
    prices = marked if has_markers else plain
    if not prices.needs_markers:
        return prices
    if not has_markers:
        return replace(prices, read=1, write=1)
    return replace(prices, write=_HOUR_WRITE, lifetime=_HOUR) if _HOUR_MARKER.search(body) else prices


def is_free_model(destination: Destination, model: str) -> bool:
    """Returns whether a request for this model costs nothing, so that it may go on past a limit. It may block."""
    prices = prices_for(destination, model, b"")
    return model.endswith(":free") or not (prices.is_assumed or prices.per_million or prices.output_per_million)


@lru_cache(maxsize=1024)
def _listed(destination: Destination, model: str, *, has_markers: bool) -> Prices:
    table, host = _table(), urlsplit(destination.url or "").hostname
    name = _RESELLER.sub("", model.lower())
    name = name.replace(".", "-") if name.startswith("claude-") else name
    by_host = (provider for provider in table["providers"] if host in provider["hosts"])
    by_name = (provider for provider in table["providers"] if name.startswith(tuple(provider["models"])))
    nearest = max(filter(name.startswith, table["models"]), key=len, default="")
    own = destination.prices.model_dump(exclude_none=True)
    known = next(chain(by_host, by_name), {"prices": {}})["prices"] | table["models"].get(nearest, {})
    marked = known.pop("marked", {})
    known |= (marked if has_markers else {}) | own
    if destination.context_window:
        known["window"] = destination.context_window
    if own.get("read") == 1:
        known["write"] = own.get("write", 1)
    is_listed = nearest and _RELEASE.fullmatch(name.removeprefix(nearest))
    if "per_million" in own and "output_per_million" not in own:
        listed = table["models"].get(nearest) if is_listed else None
        known["output_per_million"] = own["per_million"] * _output_ratio(listed)
    return Prices(**table["unknown"] | known, is_assumed=not (is_listed or "per_million" in own))


def _output_ratio(listed: Mapping[str, float] | None) -> float:
    """Returns how many times dearer output is than input, for a user who has given only the price of input."""
    row = listed if listed and listed["per_million"] else _table()["unknown"]
    return float(row["output_per_million"] / row["per_million"])


def provider_key(destination: Destination, model: str, listed: Prices) -> str:
    """Returns a key for one cache. It includes the listed TTL, because cache markers can ask for another."""
    return digest(destination.url or "", model, repr(listed.lifetime))


def with_learned_lifetime(listed: Prices, destination: Destination, model: str, hits: CacheHits | None) -> Prices:
    """Returns the prices with the lifetime that was observed, unless the user has set one."""
    if hits is None or destination.prices.lifetime or listed.read >= listed.write:
        return listed
    key = provider_key(destination, model, listed)
    return replace(listed, lifetime=likeliest_lifetime(hits.counts(key), listed.lifetime), cache_key=key)


def likeliest_lifetime(counts: Counts, listed: float) -> float:
    """Returns the lifetime that contradicts the fewest observations and, among equals, is nearest to the listed one."""

    def errors(lifetime: float) -> float:
        return sum(misses if seconds <= lifetime else hits for seconds, (hits, misses) in counts.items())

    if errors(listed) < MIN_EVIDENCE:
        return listed
    best = min((0, *BUCKETS), key=lambda lifetime: (round(errors(lifetime), 3), abs(lifetime - listed)))
    return best if errors(listed) - errors(best) >= MIN_EVIDENCE else listed


def bucket_of(idle_seconds: float) -> int | None:
    return next((edge for edge in BUCKETS if idle_seconds < edge), None)
