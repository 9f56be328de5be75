"""Defines the interfaces for reading an API's replies, and for merging several rounds into one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, ClassVar

from gateway.wire.holdback import Holdback, Verdicts
from gateway.wire.reply import Reply
from gateway.wire.shapes import Json, number_of, object_of, summed
from gateway.wire.sse import Event, parse_object, read_values

_SPENT = ("completion", "output", "reasoning", "cost", "server_tool_use")
"""How the keys of a usage begin that count what a round produced or cost. The others describe its input."""


class StreamMerger(ABC):
    """Turns the streams of several rounds into the one stream that the client expects.

    Until the model calls a hidden tool or a call is blocked, events pass as they came.
    """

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
        self.last, self._hid, self._showed = last, False, False

    def _hides(self, name: object, position: Hashable) -> bool:
        """Records a call in this round, and returns whether to hide it from the client."""
        hidden = (isinstance(name, str) and name in self.hidden) or position in self.verdicts.positions
        self._hid, self._showed = self._hid or hidden, self._showed or not hidden
        return hidden

    @abstractmethod
    def pass_on(self, event: Event, value: Json) -> bytes:
        """Returns the bytes to send to the client for an event, whose parsed data is `value`."""

    def release(self) -> bytes:
        """Returns the events that were waiting for a later one, once the upstream's stream has ended."""
        return b""

    @abstractmethod
    def failure(self, error: Json) -> bytes:
        """Returns the error event that ends a stream whose next round failed."""


class Replies(ABC):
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

    @abstractmethod
    def _cached_input(self, usage: Json, tokens: int) -> Json:
        """Returns what to add to `usage` for more cached input. It is empty if `usage` does not count input."""

    def read(self, body: bytes, *, streamed: bool) -> Reply:
        return self.summary(self.whole(body, streamed=streamed))

    def whole(self, body: bytes, *, streamed: bool) -> Json:
        return self.gathered(read_values(body)) if streamed else parse_object(body)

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

    @abstractmethod
    def merger(self, hidden: Collection[str]) -> StreamMerger: ...

    def single_round_merger(self) -> StreamMerger:
        """Returns the merger for a request that allows no hidden round."""
        return self.merger(())

    @abstractmethod
    def holdback(self, verdicts: Verdicts) -> Holdback[Any]: ...

    @abstractmethod
    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        """Removes the blocked calls. If the `last` round has no other call, it gets the apology instead."""


def with_valid_arguments(call: Json) -> Json:
    """Replaces arguments that were cut off, since servers refuse a history with invalid JSON in a call."""
    arguments = call.get("arguments")
    is_cut = isinstance(arguments, str) and not parse_object(arguments.encode("utf-8", "backslashreplace"))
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
