"""Looks up what tokens cost at a provider, and learns how long its cache lasts.

Prices come from the list inside the genai-prices package, and caching rules from `data/prices.yaml`.
"""

import datetime as dt
import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.resources import load_data
from gateway.settings.server import Destination
from gateway.state.counts import CacheHits, Counts
from gateway.wire.request import Reply, Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

Rules = dict[str, Any]
"""Some of the fields of `Prices`."""

_DATA = load_data("prices")
_MAX_MODEL_NAME = 200
_PRICES_LAST_SECONDS = 900
"""Off-peak rates begin and end on a quarter of an hour."""
# These match a reseller's prefix, and the suffixes that name a release of the same model or a route to it.
_RESELLER = re.compile(r"\A.*(?:/|(?:anthropic|minimax|moonshotai|openai|qwen|zai)\.)")
_RELEASE = re.compile(
    r"(?:[-@](?:\d{4}-?\d\d-?\d\d|\d\d-?\d\d|\d\d-\d{4}|00\d|latest|preview|v\d:\d)"
    r"|:(?:nitro|floor|online|exacto|thinking|beta)){1,3}\Z"
)
_was_free: SizedLRU[tuple[Destination, str], bool] = SizedLRU()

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
    """Is true if `per_million` is an estimate, because the model is not listed for this provider."""
    cache_key: str = ""
    """Names the cache whose hits and misses are counted. It is empty if the lifetime is not learned."""
    output_per_million: float = 0
    """Is the price in dollars of a million output tokens, reasoning included."""
    tiers: tuple[tuple[int, float, float], ...] = ()
    """Holds, in rising order, a prompt's length and the prices of input and output for any longer one."""
    per_search: float = 0
    """Is the price in dollars of a web search that the provider runs."""

    @property
    def is_free(self) -> bool:
        return not (self.per_million or self.output_per_million)

    def for_prompt(self, tokens: float) -> "Prices":
        """Returns the prices for a prompt of this length. Some models charge more for all of a long request."""
        for start, for_input, for_output in reversed(self.tiers):
            if tokens > start:
                return replace(self, per_million=for_input, output_per_million=for_output, tiers=())
        return self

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
        tier = self.for_prompt(tokens)
        return (self.cost(tokens, cached) * tier.per_million + output * tier.output_per_million) / 1e6


def prices_for(destination: Destination, model: str, body: bytes, at: dt.datetime | None = None) -> Prices:
    """Returns the prices for a request at a time, or now, with the caching that its body asks for."""
    return _prices(destination, model, body, at, Usage(0, 0))


def prices_of_reply(destination: Destination, asked: str, body: bytes, at: dt.datetime | None, reply: Reply) -> Prices:
    """Returns the prices of the model that really answered, for the service and the caching that it reports."""
    url, usage = destination.url or "", reply.usage or Usage(0, 0)
    asked, served = _lowered(asked), _lowered(reply.model)
    # A reply often names the plain model behind a variant such as `:free`.
    plain = asked.partition(":")[0]
    if served in ("", asked, plain):
        return _prices(destination, asked, body, at, usage)
    listing = _listing(url, served)
    if _is_given_away(url, served) or (listing and listing != _listing(url, plain)):
        return _prices(destination, served, body, at, usage)
    prices = _prices(destination, asked, body, at, usage)
    is_certain = listing or prices.is_free or destination.prices.per_million is not None
    return prices if is_certain else replace(prices, is_assumed=True)


def is_free_model(destination: Destination, model: str) -> bool:
    """Returns whether a request for this model costs nothing, so that it may go on past a limit. It may block."""
    was_free = _was_free.get((destination, _lowered(model)))
    return prices_for(destination, model, b"").is_free if was_free is None else was_free


def note_cost(destination: Destination, model: str, dollars: float) -> None:
    """Remembers whether a model's latest reply was free, which says more than its name or a list does."""
    _was_free.put((destination, _lowered(model)), not dollars, _MAX_MODEL_NAME)


@cache
def load_price_list() -> "dict[str, Provider]":
    """Returns the providers by id. The import takes a tenth of a second, so a server calls this once it is ready."""
    from genai_prices.data import providers

    return {provider.id: provider for provider in providers}


def _lowered(model: str) -> str:
    return model[:_MAX_MODEL_NAME].strip().lower()


def _plain_name(model: str) -> str:
    return _RESELLER.sub("", model).replace(".", "-")


def _prices(destination: Destination, model: str, body: bytes, at: dt.datetime | None, usage: Usage) -> Prices:
    model = _lowered(model)
    period = int((at or dt.datetime.now()).timestamp() // _PRICES_LAST_SECONDS)
    rules = dict(_rules(destination.url or "", model, period, usage.service))
    marked, unmarked = rules.pop("marked", {}), rules.pop("unmarked", {})
    needs_markers = rules.get("needs_markers", False)
    # A proxy may add markers of its own, which only the usage shows.
    has_markers = bool(usage.written or (needs_markers and usage.cached))
    if marked or unmarked or needs_markers:  # otherwise a long body need not be scanned
        has_markers = has_markers or b'"cache_control"' in body
    rules |= marked if has_markers else unmarked
    if usage.written and usage.written_for_an_hour is not None:
        share = min(1, usage.written_for_an_hour / usage.written)
        rules["write"] += share * (_DATA["one_hour"]["write"] - rules["write"])
    else:
        for asked in _DATA["lifetimes"]:
            if re.match(asked["names"], _plain_name(model)) and _holds(body, asked["key"], asked["value"]):
                rules |= asked["rules"]
    prices = _overridden(Prices(**rules), destination)
    return replace(prices, read=1, write=1) if needs_markers and not has_markers else prices


def _holds(body: bytes, key: str, value: str) -> bool:
    """Tells whether a body has the key anywhere, with a value that matches a pattern. A plain search is far quicker."""
    first = body.find(key.encode())
    return first > 0 and bool(re.compile(rf'"{key}"\s*:\s*{value}'.encode()).search(body, first - 1))


def _overridden(listed: Prices, destination: Destination) -> Prices:
    own = destination.prices.model_dump(exclude_none=True)
    if own.get("read") == 1:
        own.setdefault("write", 1)
    if "per_million" in own:
        usual = listed if listed.per_million else Prices(**_DATA["unknown"])
        own.setdefault("output_per_million", own["per_million"] * usual.output_per_million / usual.per_million)
        own |= {"tiers": (), "per_search": 0, "is_assumed": False}
    elif "output_per_million" in own:
        own["tiers"] = tuple((start, for_input, own["output_per_million"]) for start, for_input, _ in listed.tiers)
    if destination.context_window:
        own["window"] = destination.context_window
    return replace(listed, **own) if own else listed


@lru_cache(maxsize=1024)
def _rules(url: str, model: str, period: int, service: str) -> Rules:
    """Returns all that is known of a model at a provider: its family's caching rules, and then its own prices."""
    name, listing = _plain_name(model), _listing(url, model)
    family = _family(url, name)
    caching = dict(family.get("rules", {}))
    for pattern, differences in family.get("models", {}).items():
        if re.match(pattern, name):
            caching |= differences
    rules: Rules = _DATA["unknown"] | caching | {"is_assumed": listing is None or listing.is_assumed}
    if _is_given_away(url, model) and not (listing and listing.is_hosts_own):
        return rules | {"per_million": 0, "output_per_million": 0, "is_assumed": False}
    if listing is None:
        return rules
    if not listing.is_assumed:  # a cache discount that the seller does not list is not given
        rules |= {"read": caching.get("read", 1), "write": caching.get("write", 1)}
    if isinstance(listing.model, dict):
        return rules | listing.model
    at = dt.datetime.fromtimestamp(period * _PRICES_LAST_SECONDS, dt.UTC)
    rules["window"] = listing.model.context_window or rules["window"]
    return rules | _rates(listing.model.get_prices(at, {"service_tier": service, "speed": service}))


def _family(url: str, name: str) -> Rules:
    families, host = _DATA["families"], urlsplit(url).hostname
    by_host = [family for family in families if host in family["hosts"]]
    by_name = [family for family in families if re.match(family["names"], name)]
    return next(iter(by_host + by_name), {})


def _is_given_away(url: str, model: str) -> bool:
    free = _DATA["free"]
    is_local = re.match(free["urls"], url) and not re.fullmatch(free["except_names"], model)
    return bool(is_local or re.fullmatch(free["names"], model))


def _rates(price: "ModelPrice") -> Rules:
    """Converts the library's prices, each of which is missing, a number, or a base with tiers."""

    def rate(listed: Any, tokens: int = 0) -> float:
        passed = [tier.price for tier in getattr(listed, "tiers", ()) if tokens > tier.start]
        return float(passed[-1] if passed else getattr(listed, "base", listed or 0))

    for_input, for_output = price.input_mtok, price.output_mtok
    starts = sorted({tier.start for listed in (for_input, for_output) for tier in getattr(listed, "tiers", ())})
    rates: Rules = {
        "per_million": rate(for_input),
        "output_per_million": rate(for_output),
        "tiers": tuple((start, rate(for_input, start + 1), rate(for_output, start + 1)) for start in starts),
        "per_search": rate(price.web_searches_kcount) / 1000,
    }
    if rate(for_input) and price.cache_read_mtok is not None:
        rates["read"] = min(1, round(rate(price.cache_read_mtok) / rate(for_input), 6))
    if rate(for_input) and price.cache_write_mtok is not None:
        rates["write"] = max(1, round(rate(price.cache_write_mtok) / rate(for_input), 6))
    return rates


@dataclass(frozen=True, slots=True)
class _Listing:
    model: "ModelInfo | Rules"
    is_hosts_own: bool = False
    is_assumed: bool = False
    """Is true if this is another seller's price for the model."""


@lru_cache(maxsize=1024)
def _listing(url: str, model: str) -> _Listing | None:
    """Finds a model in the list of the upstream's host, or else in its maker's, or else in OpenRouter's."""
    providers = load_price_list()
    host = next((each for each in providers.values() if re.match(each.api_pattern, url)), None)
    if host:
        for seller in (host.id, *(host.fallback_model_providers or ())):
            if found := _find(providers[seller], model, may_be_free=True):
                return _Listing(found, is_hosts_own=True)
    if unlisted := _DATA["unlisted"].get(_RELEASE.sub("", _plain_name(model))):
        return _Listing(unlisted, is_assumed=host is not None)
    bare = _RESELLER.sub("", model)
    makers = [each.id for each in providers.values() if each.model_match and each.model_match.is_match(bare)]
    # By its name alone, the library gives a GLM its price in mainland China, and OpenAI's embeddings none.
    for maker in (*makers, "openai"):
        if found := _find(providers["zai" if maker == "zhipuai" else maker], model):
            return _Listing(found, is_assumed=host is not None)
    found = _find(providers["openrouter"], model)
    return _Listing(found, is_assumed=True) if found else None


def _find(provider: "Provider", model: str, *, may_be_free: bool = False) -> "ModelInfo | None":
    """Returns the provider's entry for this very model, if it is priced by the token."""
    bare = _RESELLER.sub("", model)
    for name in dict.fromkeys((model, bare, f"{bare}-preview", _RELEASE.sub("", model), _RELEASE.sub("", bare))):
        for entry in provider.models:
            if _is_named(entry, name):
                price = entry.get_prices(dt.datetime.now(dt.UTC))
                if price.input_mtok or (may_be_free and not any(vars(price).values())):
                    return entry
    return None


def _is_named(entry: "ModelInfo", name: str) -> bool:
    """Returns whether an entry is for the model of this name, and not for one whose name is a part of it."""
    if not entry.is_match(name):
        return _plain_name(entry.id.lower()) == name.replace(".", "-")
    # Some entries match by prefix, which would give `claude-opus-4-10` the price of `claude-opus-4-1`.
    matches_by_prefix = entry.is_match(f"{name}-other")
    return not matches_by_prefix or _words(name) == _words(entry.id.lower())


def _words(model: str) -> list[str]:
    return sorted(_RELEASE.sub("", _plain_name(model)).split("-"))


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
