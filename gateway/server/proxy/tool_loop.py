"""Answers the gateway's own tool calls and blocked calls in hidden rounds, so that the client sees one reply."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial

import aiohttp

from gateway.assemble.fold.restore import RESTORE, Restorer
from gateway.assemble.guard.checks import advice, apology, summary
from gateway.errors import RequestError
from gateway.memory.tools import ToolResult
from gateway.runtime.flow import HiddenRound
from gateway.runtime.memory_requests import NO_MORE_CALLS, answer_memory_call
from gateway.server.proxy.relay import Relay
from gateway.server.proxy.stream import Stream
from gateway.wire.rawjson import Json, dump, object_of, text_of, with_member
from gateway.wire.replies import Verdicts, error_in_body, status_in_error
from gateway.wire.request import HiddenToolTurns, Reply, ToolCall
from gateway.wire.sse import parse_object

log = logging.getLogger(__name__)

MAX_ROUNDS = 4
MAX_CALLS = 16
"""The most calls that are answered in one round."""


@dataclass(frozen=True, slots=True)
class _Round:
    """Describes how a round ended."""

    raw: bytes
    """The reply's body, unless it was streamed."""
    next_body: bytes | None = None
    """The next round's request, if the model waits for the gateway's answers."""
    refusal: bytes = b""
    """The error that the upstream sent, with the status 200, in place of a reply."""


class ToolLoop:
    def __init__(self, relay: Relay) -> None:
        flow = relay.flow
        self._relay = relay
        self._flow = flow
        self._adapter = flow.adapter
        self._request = flow.request
        self._hidden = flow.hidden_tools
        self._stream = Stream(relay) if flow.streamed else None
        self._restorer = Restorer(flow.profiled)
        self._body = flow.body
        """What was sent for the current round."""
        self._rounds: list[Json] = []
        """The rounds so far, without their blocked calls."""
        self._said: list[bytes] = []
        self._keys: list[str] = []
        self._ran_providers_tool = False
        self._last_reply = Reply()

    async def run(self, first: aiohttp.ClientResponse) -> None:
        """Relays the reply that starts with `first`, and asks the model again while it calls only the gateway."""
        if not self._stream:
            return await self._run_rounds(first)
        with closing(self._stream):
            await self._relay.client.start_relay(first)
            return await self._run_rounds(first)

    async def _run_rounds(self, reply: aiohttp.ClientResponse) -> None:
        while True:
            ended = await self._relay_round(reply)
            retries = self._relay.retries
            try:
                following = await self._following(ended)
                if following and following.status != 200:
                    return await self._relay_refusal(following)
            except RequestError as error:
                if not self._stream:
                    raise
                return await self._fail(self._stream, error)
            if following is None:
                return await self._finish(reply, ended.raw)
            if self._relay.retries > retries:
                await self._start_over(ended)
            reply = following

    async def _relay_round(self, reply: aiohttp.ClientResponse) -> _Round:
        verdicts, raw = self._verdicts(self._body), b""
        try:
            async with reply:
                if self._stream:
                    whole = await self._stream.relay(reply, verdicts)
                    error = self._stream.error
                else:
                    raw = await self._relay.read_whole(reply)
                    whole = parse_object(raw)
                    error = raw if whole.get("error") else b""
            next_body = await self._after_round(whole, verdicts)
        finally:
            self._report(verdicts)
        if error and not self._adapter.replies.said(whole):
            return _Round(raw, refusal=error)
        return _Round(raw, next_body)

    async def _following(self, ended: _Round) -> aiohttp.ClientResponse | None:
        """Sends the next round, or another try of the whole request. Returns None if the reply is final."""
        if ended.next_body:
            if self._stream:
                await self._stream.next_round(self._rounds[-1], last=self._is_over)
            self._body = ended.next_body
            return await self._relay.send(self._body)
        if ended.refusal:
            return await self._relay.try_again(status_in_error(ended.refusal), ended.refusal)
        return None

    async def _start_over(self, ended: _Round) -> None:
        """Forgets the hidden calls so far, since the try that the upstream has now accepted does not hold them."""
        flow = self._flow
        flow.splice = None
        self._body = flow.body
        self._said = []
        self._keys = []
        self._restorer = Restorer(flow.profiled)
        begun = None
        if ended.refusal and self._stream and self._stream.has_opened:
            begun = self._rounds[-1]
        elif ended.refusal:
            del self._rounds[-1], flow.reply_ids[-1]
        if self._stream:
            await self._stream.start_over(begun)

    @property
    def _is_over(self) -> bool:
        """Tells whether the hidden rounds are used up."""
        return len(self._rounds) >= MAX_ROUNDS

    def _verdicts(self, body: bytes) -> Verdicts:
        """Returns a round's verdicts, which the guard bases on the request that was sent for that round."""
        guard = self._flow.guard
        if guard is None:
            return Verdicts()
        # The check must not refer to this loop: a cycle would keep the request in memory after its reply.
        hidden, forwarded = self._hidden, cache(partial(self._adapter.read, body))
        return Verdicts(lambda call: "" if call.name in hidden else guard.check(call, forwarded), apology())

    def _report(self, verdicts: Verdicts) -> None:
        flow = self._flow
        # A streamed call may have been checked twice: as its deltas gave it, and as the finished reply did.
        for call, reason in {call.id or call: (call, reason) for call, reason in verdicts.blocked.items()}.values():
            blocked = f"{call.name[:100]}: {summary(reason)}"
            log.warning("The overwrite guard blocked a call of %s (trace %s).", blocked, flow.id)
            flow.blocked_calls.append(blocked)

    async def _after_round(self, whole: Json, verdicts: Verdicts) -> bytes | None:
        """Answers the round's hidden and blocked calls. Returns the next request, or None if the reply is final."""
        replies, flow = self._adapter.replies, self._flow
        reply = self._last_reply = replies.summary(whole)
        self._ran_providers_tool |= replies.ran_providers_tool(whole)
        flow.reply_ids.append(reply.id)
        flow.replies.append(reply)
        theirs = [call for call in reply.calls if call.name not in self._hidden and not verdicts.settled(call)]
        can_answer = reply.complete and self._request.takes_rounds
        ours = [call for call in reply.calls if call not in theirs] if can_answer else []
        # A second round would add to an answer that must be one JSON value.
        has_answered = self._request.structured and bool(parse_object(reply.text.encode("utf-8", "replace")))
        is_over = self._is_over
        goes_on = bool(ours) and not (theirs or is_over or has_answered)
        self._rounds.append(replies.without_blocked(whole, verdicts, last=not goes_on))
        if not (ours or self._said):
            return None
        results = await self._relay.runtime.in_thread(
            lambda: self._answer(ours, verdicts, is_over=is_over, goes_on=goes_on)
        )
        said = self._adapter.beside_tools([dump(turn) for turn in replies.said(whole)], self._request.model)
        if ours:
            flow.rounds.append(HiddenRound([*said, *self._adapter.result_turns(results)], reply.usage))
        if goes_on:
            answers = list(self._adapter.result_turns(results))
            if images := self._restorer.take_images():
                answers.append(self._adapter.user_turn(images))
            self._said += [*said, *answers]
            return self._continued(reply, said, answers)
        turns = tuple(turn.decode() for turn in (*self._said, *said))
        owed = tuple(result.decode() for result in results)
        hidden = HiddenToolTurns(turns, owed, tuple(call.id for call in theirs), keys=tuple(dict.fromkeys(self._keys)))
        flow.splice = self._restorer.for_ledger(hidden)
        return None

    def _continued(self, reply: Reply, said: Sequence[bytes], answers: Sequence[bytes]) -> bytes:
        """Returns the next round's request. The last forbids calls, unless the client needs one of its own."""
        request = self._request
        needs_own_call = request.tool_forced and bool(self._hidden) and "tools" in request.fields
        if not (self._is_over and needs_own_call) or request.fixes_prefix:
            return self._adapter.continued(self._body, reply.id, said, answers, last=self._is_over)
        body = self._adapter.continued(self._body, reply.id, said, answers, last=False)
        return with_member(body, "tools", request.fields["tools"])

    def _answer(self, calls: Sequence[ToolCall], verdicts: Verdicts, *, is_over: bool, goes_on: bool) -> list[bytes]:
        results = []
        for number, call in enumerate(calls):
            if reason := verdicts.settled(call):
                results.append(self._adapter.refusal(call, advice(reason)))
                continue
            answer = NO_MORE_CALLS if is_over or number >= MAX_CALLS else self._run(call, goes_on=goes_on)
            self._flow.tool_calls.append(call.name)
            self._flow.tool_chunks += answer.chunks
            self._keys += [*(chunk.key for chunk in answer.chunks), *answer.written]
            results.append(self._adapter.result(call.id, answer.text, failed=answer.is_error))
        return results

    def _run(self, call: ToolCall, *, goes_on: bool) -> ToolResult:
        arguments = call.arguments or "{}"
        if call.name == RESTORE.name:
            restored = self._restorer.answer(arguments, can_show_image=goes_on)
            return ToolResult(restored.text, is_error=restored.is_error)
        follows_result = self._ran_providers_tool or RESTORE.name in self._flow.tool_calls
        return answer_memory_call(self._flow.context, call.name, arguments, follows_result=follows_result)

    async def _relay_refusal(self, reply: aiohttp.ClientResponse) -> None:
        refusal = await self._relay.call.read(reply)
        self._flow.upstream_error = error_in_body(refusal)
        if not self._stream:
            return await self._relay.client.relay_whole(reply, refusal)
        message = text_of(object_of(parse_object(refusal).get("error")).get("message"))
        error = RequestError(reply.status, message or f"The upstream answered {reply.status} in a hidden round.")
        return await self._fail(self._stream, error)

    async def _fail(self, stream: Stream, error: RequestError) -> None:
        self._flow.ending = "failed"
        self._flow.problem = f"a hidden round failed with {error.status}"
        await stream.fail(self._adapter.error(error.status, str(error)))

    async def _finish(self, reply: aiohttp.ClientResponse, raw: bytes) -> None:
        replies, flow = self._adapter.replies, self._flow
        is_merged = flow.splice or len(self._rounds) > 1
        merged = replies.merged(self._rounds, self._hidden) if is_merged else self._rounds[-1]
        is_edited = is_merged or flow.blocked_calls
        flow.shown = replies.summary(merged) if is_edited else self._last_reply
        if flow.splice or self._request.stored:
            await self._relay.runtime.in_thread(partial(flow.note_now, flow.shown))
        if self._stream:
            await self._stream.finish()
        else:
            shown = replies.with_more_input(merged, flow.plan.unreported_tokens)
            await self._relay.client.relay_whole(reply, dump(shown) if is_edited or shown is not merged else raw)
