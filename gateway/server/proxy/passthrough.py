"""Relays the routes that the gateway does not edit, byte for byte and within the limits."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
from starlette.types import Scope
from starlette.websockets import WebSocket, WebSocketDisconnect

from gateway import tokens
from gateway.billing.prices import prices_for
from gateway.errors import RequestError
from gateway.runtime.auth import Caller
from gateway.runtime.limits import check_other, limits_for
from gateway.runtime.process import Runtime
from gateway.runtime.result import MAX_KEPT
from gateway.server.proxy.downstream import Downstream, decoded
from gateway.server.proxy.upstream import BODY_HEADERS, Upstream, UpstreamRequest, end_to_end, with_provider
from gateway.settings.server import MAX_BODY
from gateway.wire import EDITED_ROUTES
from gateway.wire.adapter import Adapter
from gateway.wire.rawjson import check_values, load, members, text_of
from gateway.wire.request import Usage

log = logging.getLogger(__name__)

_HANDSHAKE = (b"sec-websocket-key", b"sec-websocket-version", b"sec-websocket-extensions", b"sec-websocket-protocol")
# These close codes are reserved and may not be sent, so each maps to the nearest valid one.
_SENDABLE = {1005: 1000, 1006: 1011}

_FREE = ("/count_tokens", "/input_tokens", "/cancel")


@dataclass
class Copy:
    """Receives a request's body, and about the first `room` bytes of its reply, uncompressed."""

    room: int
    request: bytes = b""
    reply: list[bytes] = field(default_factory=list)


async def pass_through(
    scope: Scope,
    caller: Caller,
    client: Downstream,
    upstream: Upstream,
    copy: Copy | None = None,
    replacement: bytes | None = None,
) -> None:
    headers, model = caller.headers, ""
    body: bytes | AsyncIterator[bytes] | None = client.pieces()
    has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
    if copy or not has_body or (caller.tenant.upstream.routes and "json" in headers.get("content-type", "")):
        body = await client.body() or None
        model = await asyncio.to_thread(_model_in, body, headers.get("content-encoding", "")) if body else ""
        if copy:
            copy.request = body or b""
    dropped = [b"accept-encoding"] if copy else []
    if replacement:
        body, dropped = replacement, [*dropped, *BODY_HEADERS]
    call = UpstreamRequest(upstream, scope, caller, caller.destination(model), tuple(dropped))
    with client.while_present():
        async with await call.send(body, decode=False) as reply:
            await client.start(reply.status, end_to_end(reply.raw_headers))
            with call.failures():
                async for piece in reply.content.iter_any():
                    await client.write(piece)
                    if copy and copy.room > 0:
                        copy.room -= len(piece)
                        copy.reply.append(piece)
    await client.write(b"", last=True)
    log.info(
        "%s %s %d relayed untouched", call.method, scope["raw_path"][:200].decode("ascii", "replace"), reply.status
    )


def _model_in(body: bytes, encoding: str) -> str:
    with suppress(RequestError):  # the upstream validates the body
        check_values(raw := decoded(body, encoding))
        return text_of(load(members(raw).get("model", b"null")))
    return ""


async def pass_through_socket(socket: WebSocket, caller: Caller, upstream: Upstream) -> None:
    caller = with_provider(caller, socket.scope)
    call = UpstreamRequest(
        upstream, socket.scope, caller, caller.destination(socket.query_params.get("model", "")), _HANDSHAKE
    )
    with call.failures():
        far = await call.session.ws_connect(
            call.url,
            headers=call.headers,
            proxy=call.proxy,
            protocols=socket.scope["subprotocols"],
            max_msg_size=MAX_BODY,
        )
    log.info("WebSocket %s relayed untouched", socket.scope["raw_path"][:200].decode("ascii", "replace"))
    async with far:
        await socket.accept(far.protocol)
        outward = asyncio.create_task(_outward(socket, far))
        with suppress(WebSocketDisconnect, RuntimeError):  # the client disconnected first
            async for message in far:
                kind = "text" if isinstance(message.data, str) else "bytes"
                if message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                    await socket.send({"type": "websocket.send", kind: message.data})
            await socket.close(_SENDABLE.get(code := far.close_code or 1000, code))
        outward.cancel()


async def _outward(socket: WebSocket, far: aiohttp.ClientWebSocketResponse) -> None:
    with suppress(ConnectionError):
        while (message := await socket.receive())["type"] == "websocket.receive":
            await (far.send_bytes(message["bytes"]) if message.get("text") is None else far.send_str(message["text"]))
    await far.close()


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
