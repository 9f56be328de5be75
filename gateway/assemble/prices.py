"""What input tokens cost at a provider, with prompt caching counted."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

from gateway.resources import load_data
from gateway.settings.upstream import Destination

_HOUR_MARKER = re.compile(rb'"ttl"\s*:\s*"1h"')
_LONGEST_MODEL_NAME = 200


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
    return replace(prices, write=2, lifetime=3600) if _HOUR_MARKER.search(body) else prices


@lru_cache(maxsize=1024)
def _listed(destination: Destination, model: str) -> Prices:
    table, host = _table(), urlsplit(destination.url or "").hostname
    name = model.rpartition("/")[2].lower()
    provider: dict[str, Any] = next(
        (p for p in table["providers"] if host in p["hosts"] or name.startswith(tuple(p["models"]))), {}
    )
    listed = table["models"].get(max(filter(name.startswith, table["models"]), key=len, default=""), {})
    known = {k: v for k, v in provider.items() if k not in ("hosts", "models")} | listed
    known |= destination.prices.model_dump(exclude_none=True)
    if known.get("read") == 1:
        known.setdefault("write", 1)
    return Prices(**table["unknown"] | known, is_assumed="per_million" not in known)
