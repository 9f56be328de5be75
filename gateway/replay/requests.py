"""Rebuilds the requests that an agent sent during one conversation.

The workspace's files are real. The agent's own text is filler of the right size, in the agent's layout.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from gateway import tokens
from gateway.billing.prices import Prices
from gateway.errors import WorkspaceError
from gateway.replay.transcript import LinkedTurn, ModelCall, Transcript
from gateway.resources import load_data
from gateway.state.files import Folder
from gateway.wire import CHAT
from gateway.wire.content import IMAGE_TOKENS
from gateway.wire.rawjson import as_array, as_object, dump
from gateway.wire.request import Request, Turn

_LAYOUTS = load_data("replay")
# Conversations whose recorded sizes are this close are taken to have had one prompt, and so to have shared a cache.
_SAME_SIZE = 0.03
# If the files do not fit the recorded size, they are cut to leave the agent this share of it.
_SMALLEST_OWN_SHARE = 0.3
_LARGEST_PROMPT = 500_000
_WORDS_A_LINE = 40
_TOKENIZERS = _LAYOUTS["tokenizers"]
# A chat template puts these tokens around each turn, and around each tool call or result for its id and name.
_TURN_FRAMING, _CALL_FRAMING = 4, 12
# With cache markers, a provider looks this many blocks back from a marker for a prefix that it has cached.
_LOOK_BACK = 20
_OPENING_BLOCKS = 2

_MARKER, _HOUR_MARKER = b'{"type":"ephemeral"}', b'{"type":"ephemeral","ttl":"1h"}'


@dataclass(frozen=True, slots=True)
class Opening:
    """Holds a conversation's opening: its system prompt and tools, as JSON."""

    system: bytes
    tools: bytes
    tokens: int


class Openings:
    """Builds each conversation's opening, and reuses it for later conversations of about the same size."""

    def __init__(self) -> None:
        self._built: defaultdict[object, list[tuple[int | None, Opening]]] = defaultdict(list)

    def of(self, transcript: Transcript, workspace: Path | None, size: int | None) -> Opening:
        """Returns an opening of about `size` tokens or, with no size, one as large as a new install's."""
        if transcript.system_prompt:
            return _opening(transcript.system_prompt, _LAYOUTS[transcript.agent]["sizes"]["tools"])
        size = None if size is None else min(max(size, 1), _LARGEST_PROMPT)
        built = self._built[transcript.agent, workspace, transcript.kind]
        for known, opening in reversed(built):
            if known == size or (known and size and abs(known - size) <= _SAME_SIZE * size):
                return opening
        built.append((size, _build(transcript.agent, _files(transcript, workspace), size)))
        return built[-1][1]


def _files(transcript: Transcript, workspace: Path | None) -> dict[str, str]:
    agent, files = _LAYOUTS[transcript.agent], {}
    folder = Folder(workspace) if workspace else None
    paths = {path.lower(): path for path in {**folder.stamps(deep=False), **folder.stamps("memory")}} if folder else {}
    for name in agent.get("files", {}).get(transcript.kind, ()):
        text = agent.get("missing", {}).get(name, "")
        if folder and name.lower() in paths:
            with suppress(OSError, WorkspaceError):
                text = folder.read(paths[name.lower()]).decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()
        if text:
            files[name] = _cut(text, agent.get("max_file_characters", len(text)))
    return files


def _cut(text: str, length: int) -> str:
    """Keeps the whole lines in the first three quarters of `length` and in the last quarter, as OpenClaw does."""
    if len(text) <= length or text.startswith("[MISSING]"):
        return text
    head, tail = text[: length * 3 // 4], text[len(text) - length // 4 :]
    return "\n".join(filter(None, (head.rpartition("\n")[0] or head, tail.partition("\n")[2])))


def _build(name: str, files: Mapping[str, str], size: int | None) -> Opening:
    agent = _LAYOUTS[name]
    sizes: dict[str, int] = agent["sizes"]
    if size is not None:
        whole = sum(map(tokens.count, files.values()))
        share = min(1, (1 - _SMALLEST_OWN_SHARE) * size / max(whole, 1))
        files = {file: _cut(text, int(len(text) * share)) for file, text in files.items()}
        own = max(0, size - _opening(_system(name, files, {}), 0).tokens)
        # A prompt that is larger than a new install's is taken to have more tools, which no preset shrinks.
        scale = min(1, own / sum(sizes.values()))
        sizes = {part: int(count * scale) for part, count in sizes.items()}
    system = _system(name, files, sizes)
    return _opening(system, sizes["tools"] if size is None else size - tokens.count(system))


def _system(name: str, files: Mapping[str, str], sizes: Mapping[str, int]) -> str:
    agent = _LAYOUTS[name]
    parts = {part: _filler(sizes.get(part, 0)) for part in ("prose", "light")}
    parts |= {part: _catalogue(part, sizes.get(part, 0)) for part in _LAYOUTS["catalogues"]}
    apart = {file: text for file, text in files.items() if "memory" in agent and file.endswith("MEMORY.md")}
    parts["memory"] = "".join(agent["memory"].format(text=text) for text in apart.values())
    parts["files"] = "".join(agent["file"].format(name=file, text=files[file]) for file in files if file not in apart)
    return str(agent["layout"]).format_map(parts)


def _catalogue(name: str, size: int) -> str:
    catalogue = _LAYOUTS["catalogues"][name]
    about = _filler(catalogue["tokens"] - tokens.count(catalogue["entry"].format(number=0, about="")))
    entries = range(size // catalogue["tokens"])
    return "".join(catalogue["entry"].format(number=number, about=about.replace("\n", "")) for number in entries)


def _filler(size: int) -> str:
    """Returns a text of about `size` tokens. Each word is one token, and so is each line break."""
    lines, rest = divmod(max(0, size), _WORDS_A_LINE + 1)
    return (" lorem" * _WORDS_A_LINE + "\n") * lines + " lorem" * rest


def _opening(system: str, tool_tokens: int) -> Opening:
    def tools(description: str) -> bytes:
        return dump([{"type": "function", "function": {"name": "tools", "description": description}}])

    filled = tools(" lorem" * max(0, tool_tokens - tokens.count(tools("").decode())))
    size = tokens.count(system) + tokens.count(filled.decode())
    return Opening(dump({"role": "system", "content": system}), filled, size)


def tokenizer_ratio(model: str) -> float:
    return next((float(ratio) for pattern, ratio in _TOKENIZERS.items() if re.search(pattern, model.lower())), 1.0)


def billed_tokens(turn: Turn) -> int:
    size = turn.tokens + _TURN_FRAMING + _CALL_FRAMING * (len(turn.calls) + len(turn.results))
    for piece in turn.pieces:
        if piece.kind == "image":
            size += IMAGE_TOKENS
    return size


class PromptCache:
    """Holds the prefixes that one account has cached, each with the time at which it expires."""

    def __init__(self) -> None:
        self._expiry: dict[int, float] = {}
        self._size_when_swept = 0
        self._turns: tuple[Turn, ...] = ()
        self._keys: list[int] = []
        self._sizes: list[int] = []
        """Holds the last request's size up to the end of its tools, and of each turn. `_keys` has a hash of each."""

    def use(self, request: Request, prices: Prices, now: float) -> tuple[float, float]:
        """Returns the request's tokens and how many of them were cached, and caches it."""
        self._measure(request)
        keys, ratio = self._keys, tokenizer_ratio(request.model)
        found: Sequence[int] = range(len(keys))
        written = keys
        if prices.needs_markers:  # agents mark the tools, the system prompt and the newest turn
            found, written = [*found[:_OPENING_BLOCKS], *found[-_LOOK_BACK:]], [*keys[:_OPENING_BLOCKS], keys[-1]]
        cached = next((self._sizes[at] for at in reversed(found) if self._expiry.get(keys[at], 0) > now), 0) * ratio
        self._expiry.update(zip(written, repeat(now + prices.lifetime)))
        if len(self._expiry) > 2 * self._size_when_swept + 1000:
            self._expiry = {key: expiry for key, expiry in self._expiry.items() if expiry > now}
            self._size_when_swept = len(self._expiry)
        return self._sizes[-1] * ratio, cached if prices.caches(cached) else 0

    def _measure(self, request: Request) -> None:
        """Measures only the new turns of a request that extends the last one."""
        turns, first = request.opening + request.turns, hash((request.model, request.tools_digest))
        if self._keys[:1] != [first] or turns[: len(self._turns)] != self._turns:
            self._turns, self._keys, self._sizes = (), [first], [request.tool_tokens]
        for turn in turns[len(self._turns) :]:
            self._keys.append(hash((self._keys[-1], turn.raw)))
            self._sizes.append(self._sizes[-1] + billed_tokens(turn))
        self._turns = turns


class Requests:
    """Builds each call's request. The first recorded usage sizes the system prompt, and tells how it was cached."""

    def __init__(
        self, transcript: Transcript, workspace: Path | None, openings: Openings, prices: Callable[[ModelCall], Prices]
    ) -> None:
        first = next((call for call in transcript.calls if call.usage), None)
        self._prices = prices
        self._opening = openings.of(transcript, workspace, _opening_size(first) if first else None)
        self._dropped: LinkedTurn | None = None
        self._marker = _HOUR_MARKER if first and first.is_cached_for_an_hour else _MARKER
        if first and (usage := first.usage) and prices(first).needs_markers:
            was_uncached = usage.input >= prices(first).minimum and not (usage.cached or usage.written)
            if was_uncached:
                self._marker = b""

    def body(self, call: ModelCall) -> bytes:
        """Returns the request. If it has outgrown the model's window, the agent must have dropped its oldest turns."""
        prices = self._prices(call)
        messages = call.reply.history(after=self._dropped)[:-1]
        body = self._written(call, messages, prices)
        window = max(prices.window, 2 * call.usage.input if call.usage else 0)
        if len(body) <= window:  # no token is shorter than a byte, so a short request needs no count
            return body
        request = CHAT.read(body)
        if request.tokens > window and (start := _half(request, window)):
            self._dropped = messages[start - 1]
            return self._written(call, messages[start:], prices)
        return body

    def _written(self, call: ModelCall, messages: Sequence[LinkedTurn], prices: Prices) -> bytes:
        turns = as_array([self._opening.system, *(message.raw for message in messages)])
        fields = {"model": dump(call.model), "messages": turns, "tools": self._opening.tools}
        if self._marker and prices.needs_markers:
            fields["cache_control"] = self._marker
        return as_object(fields)


def _half(request: Request, window: int) -> int:
    """Returns the first turn to keep, so that the request fills about half of the window."""
    size, start = request.tokens, 0
    for at, turn in enumerate(request.turns):
        if turn.role != "tool":
            start = at
            if size <= window / 2:
                break
        size -= turn.tokens
    return start


def _opening_size(call: ModelCall) -> int:
    """Returns the part of a call's recorded input that its messages do not explain."""
    messages = sum(billed_tokens(CHAT.turn(message.raw)) for message in call.reply.history()[:-1])
    return round((call.usage.input if call.usage else 0) / tokenizer_ratio(call.model)) - messages
