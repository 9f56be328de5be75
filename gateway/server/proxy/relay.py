"""Carries one flow to the upstream, tries it again after a refusal, and passes a plain reply on to the client."""

import asyncio
import copy
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial

import aiohttp

from gateway.assemble.sizes import tokens_after
from gateway.errors import RequestError
from gateway.runtime.flow import Flow
from gateway.runtime.process import Runtime
from gateway.runtime.rewrite import further_tries, may_be_caused_by_edits, note_outcome
from gateway.server.proxy.downstream import Downstream
from gateway.server.proxy.upstream import BODY_HEADERS, Upstream, UpstreamRequest
from gateway.wire.rawjson import Json
from gateway.wire.request import Reply
from gateway.wire.sse import EventReader

CLOSING_SECONDS = 0.25
"""The longest that a stream's last event waits for the upstream to end its reply."""


class Relay:
    def __init__(self, flow: Flow, client: Downstream, runtime: Runtime, upstream: Upstream) -> None:
        self.flow = flow
        self.client = client
        self.runtime = runtime
        dropped = (*BODY_HEADERS, b"accept-encoding")
        self.call = UpstreamRequest(upstream, client.scope, flow.caller, flow.destination, dropped)
        self.retries = 0
        self._first = flow
        self._first_headers = self.call.headers
        self._first_error = b""
        self._tries: Iterator[Flow] | None = None
        self._set_own_headers()

    async def send(self, body: bytes) -> aiohttp.ClientResponse:
        """Sends a round. Returns the first reply that is no refusal, or else the last refusal."""
        reply = await self.call.send(body)
        # With Retry-After, the upstream expects to take this very request later.
        if reply.status < 400 or "retry-after" in reply.headers:
            return reply
        return await self.try_again(reply.status, await self.call.read(reply)) or reply

    async def try_again(self, status: int, error: bytes) -> aiohttp.ClientResponse | None:
        """Sends the next try, or returns None if none is left that could help. Each is made once in a flow."""
        flow = self.flow
        if not may_be_caused_by_edits(self._first, status, error, after_round=bool(flow.rounds)):
            return None
        if self._tries is None:
            self._first = copy.copy(flow)
            self._tries = further_tries(self._first, status, error)
            self._first_error = error
        tries = self._tries
        again = await self.runtime.in_thread(lambda: next(tries, None))
        if again is None:
            return None
        self.retries += 1
        flow.switch_to(again)
        self._set_own_headers()
        self.call.headers = flow.adapter.with_beta(self._first_headers, flow.beta) if flow.beta else self._first_headers
        return await self.send(flow.body)

    async def read_whole(self, reply: aiohttp.ClientResponse) -> bytes:
        """Reads a reply that is no stream. If the model's answer breaks off, what came of it is still billed."""
        if reply.status != 200:
            return await self.call.read(reply)
        body = bytearray()
        try:
            with self.call.failures():
                async for piece in reply.content.iter_any():
                    body += piece
        except RequestError:
            self.flow.replies.append(Reply(other_text=body.decode(errors="replace")))
            raise
        return bytes(body)

    async def pass_on_whole(self, reply: aiohttp.ClientResponse) -> None:
        body = await self.read_whole(reply)
        self.flow.keep(body)
        if reply.status == 200 and self.flow.request.stored:
            replies = self.flow.adapter.replies
            await self.runtime.in_thread(lambda: self.flow.note_now(replies.read(body, streamed=False)))
        await self.client.relay_whole(reply, body)

    async def pass_on_stream(self, reply: aiohttp.ClientResponse) -> None:
        """Relays each piece as it arrives. The reply is parsed later, off its path."""
        await self.client.start_relay(reply)
        must_note_id = reply.status == 200 and self.flow.request.stored
        reader = EventReader()
        with self.call.failures():
            async for piece in self.pieces(reply):
                if must_note_id and (values := [value for event in reader.feed(piece) if (value := event.json())]):
                    must_note_id = False
                    await self.note_id(values[0])
                await self.client.relay(piece)
                self.flow.keep(piece)
        await self.client.relay(b"", last=True)

    async def pieces(self, reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        """Yields a stream's bytes as they arrive, and `[DONE]` once the stream has ended.

        OpenAI's SDKs send their next request as soon as they read it, and this one must have been counted by then.
        """
        end = self.flow.adapter.replies.stream_end
        async for piece in reply.content.iter_any():
            if end and piece.endswith(end):
                with suppress(TimeoutError, aiohttp.ClientError):  # the next read raises a failure again
                    async with asyncio.timeout(CLOSING_SECONDS):
                        await reply.content.wait_eof()
            yield piece

    async def note_id(self, first_event: Json) -> None:
        """Records a stored reply's id, since a client may continue that reply the moment it has the id."""
        replies = self.flow.adapter.replies
        opening = Reply(id=replies.summary(replies.gathered([first_event])).id)
        await self.runtime.in_thread(partial(self.flow.note_now, opening))

    def finish(self) -> None:
        """Notes how the flow ended, and what made the upstream answer."""
        flow, client = self.flow, self.client
        flow.status = client.status
        flow.opening = client.opening()
        flow.seconds = time.perf_counter() - flow.began
        if client.first_byte_at:
            flow.first_byte_seconds = client.first_byte_at - flow.began
        if self.retries and flow.reply().complete:
            note_outcome(self._first, self._first_error, flow)

    def _set_own_headers(self) -> None:
        flow = self.flow
        self.client.own_headers = [
            (b"x-gateway-prompt", flow.plan.verdict.kind.encode()),
            (b"x-gateway-bootstrap", b"light" if flow.plan.conversation.bootstrap.light else b"full"),
            (b"x-gateway-tokens-before", b"%d" % flow.request.tokens),
            (b"x-gateway-tokens-after", b"%d" % tokens_after(flow.context, flow.plan)),
            (b"x-gateway-trace", flow.id.encode()),
        ]
        if flow.is_shadow:
            self.client.own_headers.append((b"x-gateway-shadow", b"1"))
