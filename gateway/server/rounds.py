"""The inner loop: the gateway runs its own tools, and the client sees one ordinary reply."""

import datetime as dt
from collections.abc import Sequence

import aiohttp

from gateway.errors import RequestError
from gateway.memory.tools import ToolResult
from gateway.server.leg import Leg
from gateway.wire.rawjson import dump
from gateway.wire.replies import Weaver
from gateway.wire.request import Call, Splice
from gateway.wire.shapes import Json, object_of, text_of
from gateway.wire.sse import Event, EventReader, parse_object

MOST_ROUNDS = 4
MOST_CALLS = 16
"""In one round."""


async def run_rounds(leg: Leg, first: aiohttp.ClientResponse) -> None:
    await _Rounds(leg, streamed=leg.is_stream(first)).run(first)


class _Rounds:
    def __init__(self, leg: Leg, *, streamed: bool) -> None:
        self._leg = leg
        self._outcome = leg.outcome
        self._adapter = leg.outcome.forwarding.adapter
        self._hidden = leg.outcome.forwarding.hidden_tools
        self._weaver = self._adapter.replies.weaver(self._hidden) if streamed else None
        self._rounds: list[Json] = []
        self._said: list[bytes] = []

    async def run(self, reply: aiohttp.ClientResponse) -> None:
        body = self._outcome.forwarding.body
        if self._weaver:
            await self._leg.start(reply)
        while True:
            async with reply:
                ending = await self._streamed(reply, self._weaver) if self._weaver else await self._plain(reply)
            next_body = await self._after_round(body)
            if next_body is None:
                break
            if self._weaver:
                await self._leg.write(ending)
            body, following = next_body, await self._next(next_body)
            if following is None:
                return
            reply = following
        await self._finish(reply, ending)

    async def _plain(self, reply: aiohttp.ClientResponse) -> bytes:
        body = await self._leg.whole(reply)
        self._rounds.append(parse_object(body))
        return body

    async def _streamed(self, reply: aiohttp.ClientResponse, weaver: Weaver) -> bytes:
        """Relay a round, and return its ending, which waits until the ledger has what the next request will need."""
        reader, values, ending = EventReader(), list[Json](), list[bytes]()

        def woven(events: Sequence[Event]) -> bytes:
            ready = list[bytes]()
            for event in events:
                values.append(event.json())
                is_ending = ending or self._adapter.replies.is_ending(values[-1])
                (ending if is_ending else ready).append(weaver.pass_on(event, values[-1]))
            return b"".join(ready)

        with self._leg.call.failures():
            async for piece in reply.content.iter_any():
                await self._leg.write(woven(reader.feed(piece)))
        await self._leg.write(woven(reader.finish()))
        self._rounds.append(self._adapter.replies.gathered(values))
        return b"".join(ending)

    async def _after_round(self, body: bytes) -> bytes | None:
        """Run the round's hidden calls. Returns the next request, or None if the reply is now the client's."""
        replies, outcome, whole = self._adapter.replies, self._outcome, self._rounds[-1]
        reply = replies.summary(whole)
        outcome.reply_ids.append(reply.id)
        outcome.usages += [reply.usage] if reply.usage else []
        ours = [call for call in reply.calls if call.name in self._hidden] if reply.complete else []
        theirs = tuple(call.id for call in reply.calls if call.name not in self._hidden)
        is_over = len(self._rounds) > MOST_ROUNDS
        results = await self._leg.runtime.in_thread(lambda: self._run(ours, is_over=is_over)) if ours else []
        said = [dump(turn) for turn in replies.said(whole)]
        if ours and not theirs and not is_over:
            self._said += [*said, *self._adapter.result_turns(results)]
            last = len(self._rounds) == MOST_ROUNDS
            if self._weaver:
                self._weaver.next_round(whole, last=last)
            return self._adapter.continued(body, said, results, last=last)
        if ours or self._said:
            turns, owed = (tuple(part.decode() for part in parts) for parts in ([*self._said, *said], results))
            outcome.splice = Splice(turns, owed, theirs)
        return None

    def _run(self, calls: Sequence[Call], *, is_over: bool) -> list[bytes]:
        forwarding, results = self._outcome.forwarding, []
        tenant, corpora = forwarding.visitor.tenant, forwarding.situation.corpora
        for number, call in enumerate(calls):
            if not corpora or is_over or number >= MOST_CALLS:
                result = ToolResult("No more memory calls for now. Answer with what you have.", is_error=True)
            else:
                result = tenant.call_tool(call.name, call.arguments or "{}", dt.datetime.now().astimezone(), corpora[0])
            self._outcome.tool_calls.append(call.name)
            self._outcome.tool_chunks += result.chunks
            results.append(self._adapter.result(call.id, result.text, failed=result.is_error))
        return results

    async def _next(self, body: bytes) -> aiohttp.ClientResponse | None:
        """The next round's reply; None if there is none, and the client has been told."""
        try:
            reply = await self._leg.send(body)
            if reply.status == 200:
                return reply
            refusal = await self._leg.whole(reply)
            if not self._weaver:
                await self._leg.answer(reply, refusal)
                return None
            message = text_of(object_of(parse_object(refusal).get("error")).get("message"))
            error = RequestError(reply.status, message or f"The upstream answered {reply.status} after a memory call.")
        except RequestError as failure:
            if not self._weaver:
                raise
            error = failure
        self._outcome.ending, self._outcome.problem = "failed", f"a hidden round failed with {error.status}"
        await self._leg.client.write(self._weaver.failure(self._adapter.error(error.status, str(error))), last=True)
        return None

    async def _finish(self, reply: aiohttp.ClientResponse, ending: bytes) -> None:
        replies, outcome = self._adapter.replies, self._outcome
        merged = replies.merged(self._rounds, self._hidden) if outcome.splice else self._rounds[-1]
        outcome.shown = replies.summary(merged)
        if outcome.splice or outcome.forwarding.situation.view.request.stored:
            await self._leg.note(outcome.shown)
        if self._weaver:
            await self._leg.client.write(ending, last=True)
        else:
            await self._leg.answer(reply, dump(merged) if outcome.splice else ending)
