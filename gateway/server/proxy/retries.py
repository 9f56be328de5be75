"""Sends a refused request again in other ways, and keeps the reply's own headers true to the way that was taken."""

from collections.abc import Iterator

import aiohttp

from gateway.assemble.tracing import tokens_after
from gateway.runtime.process import Runtime
from gateway.runtime.recovery import further_tries, may_be_caused_by_edits, note_outcome
from gateway.runtime.result import RequestResult
from gateway.runtime.rewrite import RewrittenRequest
from gateway.server.proxy.downstream import Downstream
from gateway.server.proxy.upstream import Headers, UpstreamRequest


def own_headers(rewritten: RewrittenRequest, trace: str) -> Headers:
    plan = rewritten.plan
    return [
        (b"x-gateway-prompt", plan.verdict.kind.encode()),
        (b"x-gateway-bootstrap", b"light" if plan.conversation.bootstrap.light else b"full"),
        (b"x-gateway-tokens-before", b"%d" % rewritten.request.tokens),
        (b"x-gateway-tokens-after", b"%d" % tokens_after(rewritten.context, plan)),
        (b"x-gateway-trace", trace.encode()),
        *([(b"x-gateway-shadow", b"1")] if rewritten.is_shadow else []),
    ]


class Retries:
    """Makes the further tries of one request. Each is made once, whichever round was refused."""

    def __init__(self, call: UpstreamRequest, client: Downstream, result: RequestResult, runtime: Runtime) -> None:
        self._call, self._client, self._result, self._runtime = call, client, result, runtime
        self._first, self._headers = result.rewritten, call.headers
        self._tries: Iterator[RewrittenRequest] | None = None
        self._first_error = b""

    async def past_refusal(self, reply: aiohttp.ClientResponse) -> aiohttp.ClientResponse:
        """Returns the first reply that is no refusal, which may be `reply` itself, or else the last."""
        while reply.status >= 400:
            if "retry-after" in reply.headers:
                break  # the upstream expects to take this very request later
            following = await self.after(reply.status, await self._call.read(reply))
            if following is None:
                break
            reply = following
        return reply

    async def after(self, status: int, error: bytes) -> aiohttp.ClientResponse | None:
        """Sends the next try and returns its reply. Returns None if no try is left that could help."""
        if not may_be_caused_by_edits(self._first, status, error, after_round=bool(self._result.rounds)):
            return None
        if self._tries is None:
            self._tries, self._first_error = further_tries(self._first, status, error), error
        tries = self._tries
        again = await self._runtime.in_thread(lambda: next(tries, None))
        if again is None:
            return None
        self._result.rewritten, self._client.own_headers = again, own_headers(again, self._result.id)
        self._call.headers = again.adapter.with_beta(self._headers, again.beta) if again.beta else self._headers
        return await self._call.send(again.body)

    def learn(self) -> None:
        """Notes what made the upstream answer. Call it once the result has its status."""
        if self._tries is not None and self._result.reply().complete:
            note_outcome(self._first, self._first_error, self._result.rewritten)
