"""What input tokens cost at a provider, with prompt caching counted."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

from gateway.resources import load_data
from gateway.settings.upstream import Destination

_HOUR_MARKER = re.compile(rb'"ttl"\s*:\s*"1h"')
_LONGEST_MODEL_NAME = 200
_HOUR_WRITE, _HOUR = 2, 3600
# A reseller's prefix, and the endings that name a release of a model, not another model.
_RESELLER = re.compile(r"\A.*(?:/|anthropic\.)")
_RELEASE = re.compile(r"(?:[-@](?:\d{4}-?\d\d-?\d\d|latest|preview|chat|v\d:\d))*")


@dataclass(frozen=True, slots=True)
class Prices:
    per_million: float
    read: float
    write: float
    minimum: int
    lifetime: float
    needs_markers: bool = False
    """Whether nothing is cached unless the request asks for it."""
    is_assumed: bool = False
    """Whether `per_million` is a stand-in, because the model is not known."""

    def caches(self, tokens: float) -> bool:
        """Whether a prefix of this length is any cheaper the second time."""
        return tokens >= self.minimum and self.read < self.write

    def cost(self, tokens: float, cached: float = 0) -> float:
        """In fresh tokens: the cost of a prompt whose first `cached` tokens the provider has seen lately."""
        if tokens < self.minimum:
            return tokens
        cached = min(cached, tokens) if cached >= self.minimum else 0
        return self.read * cached + self.write * (tokens - cached)


@cache
def _table() -> Any:
    return load_data("prices")


def prices_for(destination: Destination, model: str, body: bytes) -> Prices:
    prices = _listed(destination, model[:_LONGEST_MODEL_NAME])
    if not prices.needs_markers:
        return prices
    if b'"cache_control"' not in body:
        return replace(prices, read=1, write=1)
    return replace(prices, write=_HOUR_WRITE, lifetime=_HOUR) if _HOUR_MARKER.search(body) else prices


@lru_cache(maxsize=1024)
def _listed(destination: Destination, model: str) -> Prices:
    table, host = _table(), urlsplit(destination.url or "").hostname
    name = _RESELLER.sub("", model.lower())
    name = name.replace(".", "-") if name.startswith("claude-") else name
    by_host = (provider for provider in table["providers"] if host in provider["hosts"])
    by_name = (provider for provider in table["providers"] if name.startswith(tuple(provider["models"])))
    nearest = max(filter(name.startswith, table["models"]), key=len, default="")
    own = destination.prices.model_dump(exclude_none=True)
    known = next(chain(by_host, by_name), {"prices": {}})["prices"] | table["models"].get(nearest, {}) | own
    if own.get("read") == 1:
        known["write"] = own.get("write", 1)
    is_listed = nearest and _RELEASE.fullmatch(name.removeprefix(nearest))
    return Prices(**table["unknown"] | known, is_assumed=not (is_listed or "per_million" in own))
