"""Implements what the replies of the three APIs share: errors, usage, and the merging of several rounds into one.

Each event of a stream passes a `Holdback`, which keeps a tool call until the guard has judged it, and then a
`StreamMerger`, which takes out hidden and blocked calls. An API's `Replies` names its own two, and reads whole replies.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from gateway.wire.rawjson import Json, dump, number_of, object_of, objects_of, summed, text_of, value_in
from gateway.wire.request import Reply, Request, ToolCall, Usage
from gateway.wire.sse import Event, encode_event, parse_arguments, parse_object, read_values

MAX_ERROR_BYTES = 64 << 10
"""Only this much of an error's body is read."""
_NAMED_STATUSES = {
    "invalid_request_error": 400,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}

Parsed = tuple[Event, Json]
Check = Callable[[ToolCall], str]
"""Returns why a call must not reach the client, or an empty string."""

K = TypeVar("K", bound=Hashable)

_SPENT = ("completion", "output", "reasoning", "cost", "server_tool_use")
"""How the keys of a usage begin that count what a round produced or cost. The others describe its input."""

# Where providers put each figure of a usage, in any API. A dot leads into an object.
_INPUT = ("prompt_tokens", "input_tokens")
_OUTPUT = ("completion_tokens", "output_tokens")
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_tokens_details.thinking_tokens",
    "reasoning_tokens",
)
_CACHED = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "cache_read_input_tokens",
    "prompt_cache_hit_tokens",  # DeepSeek
    "cached_tokens",  # Kimi
)
_WRITTEN = (
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "cache_creation_input_tokens",
    "prompt_tokens_details.cache_creation_input_tokens",  # Qwen
)
# No reply is this large or this dear, and one such figure would stop an agent at its limit.
_MAX_TOKENS, _MAX_SEARCHES, _MAX_DOLLARS = 20_000_000, 1000, 10_000
_TICKS_A_DOLLAR = 10**10
OTHER_TEXT = "other_text"
"""The key under which a gathered stream has `Reply.other_text`."""


def error_in_reply(reply: Json) -> str:
    """Returns what the `error` of a reply says, or an empty string if it has none."""
    if not (error := reply.get("error")):
        return ""
    fields = object_of(error)
    message = text_of(fields.get("message")) or text_of(error) or dump(error).decode()
    # OpenRouter's message is only "Provider returned error", and the provider's own is beside it.
    detail = text_of(object_of(fields.get("metadata")).get("raw"))
    kind = text_of(fields.get("code")) or text_of(fields.get("type")) or text_of(fields.get("status"))
    return "\n".join(filter(None, (f"{message} ({kind})" if kind not in message else message, detail)))


def status_in_error(body: bytes) -> int:
    """Returns the status that an error sent with 200 stands for: the one that it names, or else 500."""
    error = object_of(parse_object(body).get("error"))
    for name in (error.get("code"), error.get("type")):
        status = number_of(name) or _NAMED_STATUSES.get(text_of(name), 0)
        if 400 <= status < 600:
            return status
    return 500


def error_in_body(body: bytes) -> str:
    """Returns what the body of an error status says. A body in no known shape is returned as it is."""
    body = body[:MAX_ERROR_BYTES].strip()
    # Gemini wraps its error in an array, and some servers send theirs as an event.
    values = (parse_object(body.removeprefix(b"[").removesuffix(b"]")), *read_values(body))
    return next(filter(None, map(error_in_reply, values)), "") or body.decode(errors="replace")


class Verdicts:
    """Records which calls of one round are blocked, and why. Each call is checked once."""

    def __init__(self, check: Check = lambda _: "", apology: str = "") -> None:
        self._check = check
        self.apology = apology
        """What the user is told when a reply ends on a blocked call."""
        self.reasons: dict[ToolCall, str] = {}
        self.positions: set[Hashable] = set()
        """Where the blocked calls are in the stream, in the API's own numbering."""
        self._streamed_ids: dict[str, str] = {}

    def reason(self, call: ToolCall) -> str:
        if call not in self.reasons:
            self.reasons[call] = self._check(call)
        return self.reasons[call]

    @property
    def blocked(self) -> dict[ToolCall, str]:
        return {call: reason for call, reason in self.reasons.items() if reason}

    def check_streamed(self, position: Hashable, call: ToolCall) -> None:
        if reason := self.reason(call):
            self.positions.add(position)
            self._streamed_ids[call.id] = reason

    def settled(self, call: ToolCall) -> str:
        """Returns the verdict on a call of the finished reply, where cut-off arguments may have been dropped."""
        if call not in self.reasons and call.id in self._streamed_ids:
            return self._streamed_ids[call.id]
        return self.reason(call)


class Holdback(ABC, Generic[K]):
    """Queues a round's events while a call is open. Events are never changed or reordered."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._open: dict[K, list[Json]] = {}
        self._queue: list[Parsed] = []

    @property
    def is_holding(self) -> bool:
        return bool(self._open)

    def feed(self, event: Event, value: Json) -> list[Parsed]:
        """Returns the events that may now go on. Every call in them has a verdict."""
        self._track(value)
        self._queue.append((event, value))
        return [] if self._open else self.finish()

    def finish(self) -> list[Parsed]:
        """Checks the open calls as far as they got, and returns the queue."""
        self._close(*self._open)
        released, self._queue = self._queue, []
        return released

    def _close(self, *positions: K) -> None:
        for position in positions:
            if position in self._open:
                self._verdicts.check_streamed(position, self._call(self._open.pop(position)))

    @abstractmethod
    def _track(self, value: Json) -> None:
        """Adds an event to the open call that it belongs to, and closes the calls that it completes."""

    @abstractmethod
    def _call(self, pieces: list[Json]) -> ToolCall:
        """Joins the pieces of one call."""

    @abstractmethod
    def empty_event(self) -> bytes:
        """Returns an event that adds nothing to the reply, for clients whose idle timer ignores SSE comments."""


class StreamMerger(ABC):
    """Turns the streams of several rounds into the one stream that the client expects.

    Until the model calls a hidden tool or a call is blocked, events pass as they came.
    """

    names_events: ClassVar[bool] = True
    """Whether each event has an `event:` line."""

    def __init__(self, hidden: Collection[str]) -> None:
        self.hidden = hidden
        self.earlier: list[Json] = []
        """The rounds that have ended, each as a whole reply."""
        self.last = False
        """Set when no round may follow this one."""
        self.verdicts = Verdicts()
        """The guard's verdicts on the calls of this round."""
        self._hid = self._showed = False

    @property
    def is_plain(self) -> bool:
        """Tells whether the client has so far been sent just what the upstream sent."""
        return not self._hid and not self.earlier

    @property
    def _goes_on(self) -> bool:
        return self._hid and not self._showed and not self.last

    @property
    def _apology(self) -> str:
        """Returns the words that end the reply if its last round leaves the client with only blocked calls."""
        return self.verdicts.apology if self.last and not self._showed and self.verdicts.blocked else ""

    def next_round(self, ended: Json, *, last: bool) -> None:
        self.earlier.append(ended)
        self.last = last
        self._hid = self._showed = False

    def _hides(self, name: object, position: Hashable) -> bool:
        """Records a call in this round, and returns whether to hide it from the client."""
        hidden = (isinstance(name, str) and name in self.hidden) or position in self.verdicts.positions
        if hidden:
            self._hid = True
        else:
            self._showed = True
        return hidden

    @abstractmethod
    def pass_on(self, event: Event, value: Json) -> bytes:
        """Returns the bytes to send to the client for an event, whose parsed data is `value`."""

    def release(self) -> bytes:
        """Returns the events that were waiting for a later one, once the upstream's stream has ended."""
        return b""

    def failure(self, error: Json) -> bytes:
        """Returns the error event that ends a stream whose next round failed."""
        return encode_event(error, named=self.names_events)


class Replies(ABC):
    """Reads one API's replies, whole or streamed, and merges several rounds into one."""

    holdback: ClassVar[type[Holdback[Any]]]
    merger: ClassVar[type[StreamMerger]]
    input_key: ClassVar[str] = "input_tokens"
    stream_end: ClassVar[bytes] = b""
    envelope: ClassVar[str] = ""
    """The key under which some stream events hold a whole reply, with its usage."""

    def with_more_input(self, value: Json, tokens: int) -> Json:
        """Returns a reply or event whose usage counts `tokens` more of cached input, or `value` if it has none."""
        if inner := object_of(value.get(self.envelope)):
            raised = self.with_more_input(inner, tokens)
            return value if raised is inner else value | {self.envelope: raised}
        usage = object_of(value.get("usage"))
        more = self._cached_input(usage, tokens) if tokens and usage else {}
        return value | {"usage": summed(usage, more)} if more else value

    def _cached_input(self, usage: Json, tokens: int) -> Json:
        """Returns what to add to `usage` for more cached input. It is empty if `usage` does not count input."""
        if self.input_key not in usage:
            return {}
        totals = {key: tokens for key in (self.input_key, "total_tokens", *_CACHED) if key in usage}
        return totals | {f"{self.input_key}_details": {"cached_tokens": tokens}}

    def read(self, body: bytes, *, streamed: bool) -> Reply:
        return self.summary(self.whole(body, streamed=streamed))

    def whole(self, body: bytes, *, streamed: bool) -> Json:
        """Parses a reply. Some servers answer a request for a stream with plain JSON."""
        whole = parse_object(body)
        return self.gathered(read_values(body)) if streamed and not whole else whole

    @abstractmethod
    def gathered(self, events: Iterable[Json]) -> Json:
        """Builds the equivalent non-streaming reply from a stream's events."""

    @abstractmethod
    def is_ending(self, event: Json) -> bool:
        """Returns whether a client may treat this event as the end of the reply."""

    @abstractmethod
    def summary(self, reply: Json) -> Reply: ...

    @abstractmethod
    def ran_providers_tool(self, reply: Json) -> bool:
        """Tells whether the model read the result of a tool that the provider ran, such as a web search."""

    @abstractmethod
    def said(self, reply: Json) -> list[Json]:
        """Returns the reply as turns of a later request."""

    @abstractmethod
    def merged(self, rounds: Sequence[Json], hidden: Collection[str]) -> Json:
        """Returns several rounds as one reply, with no call of a hidden tool, that the client can send back."""

    def single_round_merger(self) -> StreamMerger:
        """Returns the merger for a request that allows no hidden round, such as one with several choices."""
        merger = self.merger(())
        merger.last = True
        return merger

    def notice(self, request: Request, text: str) -> bytes:
        """Returns the body of a finished reply to `request` that says `text` and used no tokens."""
        whole, events = self._notice(request.model, text, secrets.token_hex(12))
        if not request.stream:
            return dump(whole)
        return b"".join(encode_event(event, named=self.merger.names_events) for event in events) + self.stream_end

    @abstractmethod
    def _notice(self, model: str, text: str, name: str) -> tuple[Json, list[Json]]:
        """Returns such a reply as a whole, and as the events of a stream. `name` makes its id unique."""

    @abstractmethod
    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        """Removes the blocked calls. If the `last` round has no other call, it gets the apology instead."""


def usage_of(usage: Json, service: object = "", searches: int = 0) -> Usage | None:
    """Reads the usage of any API. A figure that cannot be true is left out, for the bill to estimate."""
    if not usage:
        return None
    sent, output = _count(usage, *_INPUT), _count(usage, *_OUTPUT) or 0
    cached, written = _count(usage, *_CACHED), _count(usage, *_WRITTEN)
    total, reasoning = _count(usage, "total_tokens") or 0, _count(usage, *_REASONING) or 0
    in_cache = (cached or 0) + (written or 0)
    if sent is None:
        sent = max(0, total - output)
    elif _leaves_out_cache(usage) or (total == sent + in_cache + output and in_cache != reasoning):
        sent += in_cache
    if in_cache > sent:
        cached = written = None
    # Some providers count reasoning beside the output, and some only in the total.
    if reasoning > output:
        output += reasoning
    output = max(output, total - sent)
    for step in objects_of(usage.get("iterations")):
        if step.get("type") == "compaction":  # Anthropic bills it, but leaves it out of the other counts
            sent += _count(step, *_INPUT) or 0
            output += _count(step, *_OUTPUT) or 0
    return Usage(
        sent,
        output,
        cached,
        written,
        written_for_an_hour=_count(usage, "cache_creation.ephemeral_1h_input_tokens"),
        searches=int(_figure(usage, "server_tool_use.web_search_requests", _MAX_SEARCHES) or searches),
        service="fast" if usage.get("speed") == "fast" else text_of(service)[:20],
        cost=_cost(usage),
    )


def _leaves_out_cache(usage: Json) -> bool:
    """Returns whether this is Anthropic's usage, whose input is only what the cache neither served nor stored."""
    return "prompt_tokens" not in usage and "input_tokens_details" not in usage


def _cost(usage: Json) -> float | None:
    """Returns the dollars that the provider itself reports, as OpenRouter, Perplexity and xAI do."""
    cost = _figure(usage, "cost.total_cost" if object_of(usage.get("cost")) else "cost", _MAX_DOLLARS)
    if usage.get("is_byok"):  # the cost is only OpenRouter's fee, and the model's maker bills the user's own key
        makers = _figure(usage, "cost_details.upstream_inference_cost", _MAX_DOLLARS)
        return makers + (cost or 0) if makers else None
    ticks = _figure(usage, "cost_in_usd_ticks", _MAX_DOLLARS * _TICKS_A_DOLLAR)
    return ticks / _TICKS_A_DOLLAR if ticks and cost is None else cost


def _count(usage: Json, *paths: str) -> int | None:
    """Returns the largest of these figures, since a router may fill the names that it does not use with 0."""
    figures = (_figure(usage, path, _MAX_TOKENS) for path in paths)
    return max((int(figure) for figure in figures if figure is not None), default=None)


def _figure(usage: Json, path: str, limit: float) -> float | None:
    """Returns a number from 0 to `limit`, also if it came as a string, or else None."""
    value = value_in(usage, path)
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        figure = float(value)
    except (ValueError, OverflowError):
        return None
    return figure if 0 <= figure <= limit else None


def with_valid_arguments(call: Json) -> Json:
    """Replaces arguments that were cut off, since servers refuse a history with invalid JSON in a call."""
    arguments = call.get("arguments")
    is_cut = isinstance(arguments, str) and not parse_arguments(arguments)
    return call | {"arguments": "{}"} if is_cut else call


def usage_for_client(rounds: Sequence[Json]) -> Json:
    """Returns the last round's input and the output of all rounds. Agents take the input for their context's size."""
    usages = [usage for reply in rounds if (usage := object_of(reply.get("usage")))]
    if not usages:
        return {}
    total = usages[-1]
    for usage in usages[:-1]:
        spent = {key: value for key, value in usage.items() if key.startswith(_SPENT)}
        if "total_tokens" in total:
            # Some providers count reasoning only in the total.
            sent = number_of(usage.get("prompt_tokens") or usage.get("input_tokens"))
            spent["total_tokens"] = max(0, number_of(usage.get("total_tokens")) - sent)
        total = summed(spent, total)
    return total
