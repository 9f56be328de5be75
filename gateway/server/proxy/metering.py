"""Applies the daily limits to requests that are relayed untouched."""

from starlette.types import Scope

from gateway import tokens
from gateway.assemble.cost.prices import prices_for
from gateway.runtime.auth import Caller
from gateway.runtime.enforce import check_other
from gateway.runtime.limits import limits_for
from gateway.runtime.process import Runtime
from gateway.runtime.result import MAX_KEPT
from gateway.server.proxy.downstream import Downstream, decoded
from gateway.server.proxy.passthrough import Copy, pass_through
from gateway.server.proxy.upstream import Upstream
from gateway.wire import EDITED_ROUTES
from gateway.wire.adapter import Adapter
from gateway.wire.reply import Usage

_FREE = ("/count_tokens", "/input_tokens", "/cancel")


def is_free(path: str) -> bool:
    """Returns whether a POST to this route costs nothing, so that it may go on past a limit."""
    return path.endswith(_FREE)


async def relay_within_limits(
    scope: Scope, caller: Caller, client: Downstream, runtime: Runtime, upstream: Upstream, body: bytes | None = None
) -> None:
    """Relays a request untouched unless a limit is reached. A bypassed model request counts towards the limit.

    `body` is sent in place of the client's, if it is given.
    """
    if scope["method"] != "POST" or is_free(client.path) or not limits_for(caller):
        return await pass_through(scope, caller, client, upstream, replacement=body)
    await runtime.in_thread(lambda: check_other(caller, runtime.spend))
    if (adapter := EDITED_ROUTES.get(client.path)) is None:
        return await pass_through(scope, caller, client, upstream)
    copy = Copy(room=MAX_KEPT)
    try:
        await pass_through(scope, caller, client, upstream, copy, body)
    finally:
        if client.status == 200:
            runtime.spend.add(caller, lambda: _cost(caller, adapter, copy))


def _cost(caller: Caller, adapter: Adapter, copy: Copy) -> float:
    request = adapter.read(decoded(copy.request, caller.headers.get("content-encoding", "")))
    reply = adapter.replies.read(b"".join(copy.reply), streamed=request.stream)
    usage = reply.usage or Usage(request.tokens, tokens.count(reply.text))
    prices = prices_for(caller.destination(request.model), request.model, request.raw)
    paid_for = prices.cost(usage.input, usage.cached or 0)
    return (paid_for * prices.per_million + usage.output * prices.output_per_million) / 1e6
