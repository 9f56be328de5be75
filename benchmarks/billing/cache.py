"""Providers' prompt caches, modelled from their documentation. Nothing here knows what the gateway expects."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from gateway import tokens

MAX_MARKERS, LOOK_BACK = 4, 20
FIVE_MINUTES, HOUR = 300, 3600
_FRAMING_TOKENS = 3
"""What a chat template puts round a block."""


@dataclass(frozen=True)
class Provider:
    """`read` and `write` are multiples of a fresh token's price."""

    name: str
    model: str
    api: str
    read: float
    write: float
    minimum: int
    lifetime: int
    step: int = 1
    """Hits come in multiples of this many tokens."""
    ttl: str = ""
    """What the client's markers ask for, where only marked prefixes are cached."""
    retention: str = ""
    """The client's `prompt_cache_retention`."""


PROVIDERS = (
    Provider("OpenAI", "gpt-5.4", "chat", 0.1, 1, 1024, FIVE_MINUTES, step=128, retention="in_memory"),
    Provider("OpenAI new", "gpt-5.6", "responses", 0.1, 1.25, 1024, 1800),
    Provider("Claude", "claude-sonnet-4-5", "messages", 0.1, 1.25, 1024, FIVE_MINUTES, ttl="5m"),
    Provider("Claude 1h", "claude-haiku-4-5", "messages", 0.1, 2, 4096, HOUR, ttl="1h"),
    Provider("DeepSeek", "deepseek-flash", "chat", 0.02, 1, 64, HOUR, step=64),
    Provider("no cache", "claude-sonnet-4-5", "messages", 1, 1, 0, FIVE_MINUTES),
)


@dataclass(frozen=True)
class Charge:
    tokens: int
    read: int
    written: int
    cost: float
    """In fresh tokens."""


@dataclass
class Cache:
    provider: Provider
    _expiry: dict[int, float] = field(default_factory=dict)

    def charge(self, body: dict, now: float) -> Charge:
        """Bill one request, and keep what it leaves in the cache."""
        provider, blocks = self.provider, list(_blocks(body))
        if provider.ttl:
            total, read, kept = self._by_markers(blocks, now)
        else:
            total, read, kept = self._by_prefix([piece for text, _ in blocks for piece in _pieces(text)], now)
        if provider.read == 1:
            read = kept = 0
        written = max(0, kept - read)
        return Charge(total, read, written, provider.read * read + provider.write * written + total - read - written)

    def _by_prefix(self, pieces: list[tuple[int, int]], now: float) -> tuple[int, int, int]:
        prefixes = _prefixes(pieces)
        total, read = prefixes[-1][1], self._longest(prefixes, now)
        if total < self.provider.minimum:
            return total, 0, 0
        self._expiry.update((key, now + self.provider.lifetime) for key, _ in prefixes)
        return total, read - read % self.provider.step, total

    def _by_markers(self, blocks: list[tuple[str, bool]], now: float) -> tuple[int, int, int]:
        """An entry is written only at a marker, and found only from a marker not far behind it."""
        prefixes = _prefixes([(hash(text), sum(size for _, size in _pieces(text))) for text, _ in blocks])
        markers = [at for at, (_, marked) in enumerate(blocks) if marked]
        if len(markers) > MAX_MARKERS:
            raise ValueError(f"the request has {len(markers)} cache markers")
        read = self._longest([each for at in markers for each in prefixes[max(0, at - LOOK_BACK) : at + 1]], now)
        kept = [prefixes[at] for at in markers if prefixes[at][1] >= self.provider.minimum]
        renewed = [*kept, *(each for each in prefixes if each[1] == read)]
        self._expiry.update((key, now + self.provider.lifetime) for key, _ in renewed)
        return prefixes[-1][1], read, kept[-1][1] if kept else 0

    def _longest(self, prefixes: list[tuple[int, int]], now: float) -> int:
        longest = max((size for key, size in prefixes if self._expiry.get(key, now) > now), default=0)
        return longest if longest >= self.provider.minimum else 0


def _prefixes(pieces: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The identity and the tokens of each prefix."""
    return list(accumulate(pieces, lambda before, piece: (hash((before[0], piece[0])), before[1] + piece[1])))


@lru_cache(4096)
def _pieces(text: str) -> tuple[tuple[int, int], ...]:
    """Prefixes are compared by the line, which is within a few tokens of comparing them by the token."""
    return ((0, _FRAMING_TOKENS), *((hash(line), tokens.count(line)) for line in text.splitlines(keepends=True)))


def _blocks(body: dict) -> Iterator[tuple[str, bool]]:
    """The prompt in the order in which it is cached: each block's text, and whether it bears a marker."""
    if tools := body.get("tools"):
        yield _json([_unmarked(tool) for tool in tools]), any("cache_control" in tool for tool in tools)
    system = {"role": "system", "content": body.get("system") or body.get("instructions")}
    for turn in (system, *body.get("messages", body.get("input", ()))):
        content = turn.get("content") or turn.get("output") or ()
        for block in [{"text": content}] if isinstance(content, str) else content:
            text = block.get("text") or block.get("content") or _json(_unmarked(block))
            yield f"{turn.get('role', 'tool')} {text}", "cache_control" in block
        if calls := turn.get("tool_calls") or turn.get("arguments"):
            yield _json(calls), False


def _unmarked(block: dict) -> dict:
    return {key: value for key, value in block.items() if key != "cache_control"}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
