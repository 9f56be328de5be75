"""Relays the streams of a request's rounds to the client as one."""

from collections.abc import Sequence

import aiohttp

from gateway.errors import RequestError
from gateway.server.proxy.downstream import KeepAlive
from gateway.server.proxy.relay import Relay
from gateway.wire.rawjson import Json, dump, object_of
from gateway.wire.replies import Parsed, Verdicts
from gateway.wire.sse import Event, EventReader, encode_event, parse_object, read_events


def _is_error(event: Json) -> bool:
    return bool(event.get("error")) or event.get("type") in ("error", "response.failed")


class Stream:
    """Passes each event through the holdback, if the request is guarded, and then through the merger."""

    def __init__(self, relay: Relay) -> None:
        flow = relay.flow
        self._relay = relay
        self._client = relay.client
        self._replies = replies = flow.adapter.replies
        self._is_guarded = flow.guard is not None
        self._must_note_id = flow.request.stored
        self._merger = replies.merger(flow.hidden_tools) if flow.request.takes_rounds else replies.single_round_merger()
        self._holdback = replies.holdback(self._merger.verdicts)
        self._keep_alive = KeepAlive(relay.client)
        self._ending: list[Parsed] = []
        self.error = b""
        """The error with which the upstream ended this round, if it did."""
        self.has_opened = False
        """Whether this round had an event before any error."""

    async def relay(self, reply: aiohttp.ClientResponse, verdicts: Verdicts) -> Json:
        """Relays one round and returns it as a whole reply. Its ending may wait for `next_round` or `finish`."""
        self._merger.verdicts = verdicts
        self._holdback = self._replies.holdback(verdicts)
        self.error = b""
        self.has_opened = False
        reader, values = EventReader(), list[Json]()
        try:
            with self._relay.call.failures():
                async for piece in self._relay.pieces(reply):
                    await self._pass_on(reader.feed(piece), values)
            await self._pass_on(reader.finish(), values)
            await self._write(self._merged(self._holdback.finish()))
        except BaseException:  # the provider bills what it has generated, whoever cut the stream
            so_far = self._replies.summary(self._replies.gathered(values))
            self._relay.flow.replies.append(so_far)
            if so_far.complete and not (self._ending or self._holdback.is_holding):
                self._relay.flow.shown = so_far  # the client has had it all, and need not wait for the last byte
            raise
        return self._replies.gathered(values)

    async def next_round(self, shown: Json, *, last: bool) -> None:
        await self._write(self._merged_ending())
        self._merger.next_round(shown, last=last)
        self._keep_alive.start(self._holdback.empty_event)

    async def start_over(self, refused: Json | None) -> None:
        """Drops a round's error, for another try to take its place. `refused` is what was sent of that round."""
        self._ending = []
        if refused is None:
            self._must_note_id = self._relay.flow.request.stored
        else:
            await self.next_round(refused, last=False)

    async def finish(self) -> None:
        self._merger.last = True
        await self._end(self._merged_ending())

    async def fail(self, error: Json) -> None:
        await self._end(self._merger.failure(error))

    def close(self) -> None:
        self._keep_alive.stop()

    async def _pass_on(self, events: Sequence[Event], values: list[Json]) -> None:
        released: list[Parsed] = []
        for event in events:
            value = event.json()
            values.append(value)
            if not value:
                value = self._unframed_error(event)
            if _is_error(value):
                self.error = dump(object_of(value.get("response")) or value)
            elif value and not self.error:
                self.has_opened = True
            if not value:
                self._check_unframed(event)
            elif self._must_note_id:
                self._must_note_id = False
                await self._relay.note_id(value)
            released += self._holdback.feed(event, value) if self._is_guarded else [(event, value)]
        await self._write(self._merged(released))

    def _unframed_error(self, event: Event) -> Json:
        """Returns the error that some servers send as plain JSON in place of a stream, or else an empty object."""
        whole = parse_object(event.raw)
        return whole if _is_error(whole) else {}

    def _check_unframed(self, event: Event) -> None:
        """Rejects a blocked call in plain JSON, which some servers send instead of a stream and some clients accept."""
        whole = parse_object(event.raw) if self._is_guarded else {}
        if any(map(self._merger.verdicts.reason, self._replies.summary(whole).calls if whole else ())):
            raise RequestError(502, "The upstream sent a blocked tool call as plain JSON in place of a stream.")

    def _merged(self, events: Sequence[Parsed]) -> bytes:
        ready = []
        for event, value in events:
            if self._ending or _is_error(value) or (self._replies.is_ending(value) and self._ending_waits(value)):
                self._ending.append((event, value))
            else:
                ready.append(self._merger.pass_on(event, value))
        return b"".join(ready)

    def _ending_waits(self, ending: Json) -> bool:
        """Returns whether to delay the final events: another round may follow, or the ledger must be written first."""
        merger = self._merger
        if not merger.is_plain or merger.verdicts.blocked:
            return True
        # Some servers send a call in the very event that ends the reply.
        return any(call.name in merger.hidden for call in self._replies.summary(self._replies.gathered([ending])).calls)

    def _merged_ending(self) -> bytes:
        ending, self._ending = self._ending, []
        return b"".join(self._merger.pass_on(event, value) for event, value in ending) + self._merger.release()

    def _with_unfolded_usage(self, data: bytes) -> bytes:
        unreported = self._relay.flow.plan.unreported_tokens
        if not (unreported and b'"usage"' in data):
            return data
        events = []
        for event in read_events(data):
            value = event.json() if b'"usage"' in event.raw else {}
            raised = self._replies.with_more_input(value, unreported) if value else value
            events.append(event.raw if raised is value else encode_event(raised, named="type" in value))
        return b"".join(events)

    async def _write(self, data: bytes) -> None:
        if data:
            self._keep_alive.stop()
            await self._client.relay(self._with_unfolded_usage(data))
        if self._holdback.is_holding or self._merger.earlier or self._merger.verdicts.positions:
            self._keep_alive.start(self._holdback.empty_event)

    async def _end(self, data: bytes) -> None:
        self._keep_alive.stop()
        await self._client.relay(self._with_unfolded_usage(data), last=True)
