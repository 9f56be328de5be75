"""Relays the routes that the gateway does not edit, byte for byte and within the limits."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

import aiohttp
from starlette.types import Scope
from starlette.websockets import WebSocket, WebSocketDisconnect

from gateway.billing.bill import Round, dollars_unedited, is_billed
from gateway.billing.limits import all_limits, check
from gateway.billing.prices import note_cost, prices_of_reply
from gateway.errors import RequestError
from gateway.runtime.after_reply import WAITING_SECONDS
from gateway.runtime.auth import Caller
from gateway.runtime.flow import MAX_KEPT
from gateway.runtime.process import Runtime
from gateway.runtime.trace_log import relayed_request
from gateway.server.proxy.downstream import ClientLeftError, Downstream, decoded
from gateway.server.proxy.upstream import BODY_HEADERS, Upstream, UpstreamRequest, end_to_end
from gateway.settings.server import MAX_BODY, Destination
from gateway.state.trace import INTERRUPTED
from gateway.wire import CHAT, EDITED_ROUTES
from gateway.wire.rawjson import check_values, load, members, text_of

log = logging.getLogger(__name__)

_HANDSHAKE = (b"sec-websocket-key", b"sec-websocket-version", b"sec-websocket-extensions", b"sec-websocket-protocol")
# These close codes are reserved and may not be sent, so each maps to the nearest valid one.
_SENDABLE = {1005: 1000, 1006: 1011}

_FREE = ("/count_tokens", "/input_tokens", "/cancel")


def is_free(path: str) -> bool:
    """Returns whether a POST to this route costs nothing, so that it may go on past a limit."""
    return path.endswith(_FREE)


async def pass_through(
    caller: Caller, client: Downstream, runtime: Runtime, upstream: Upstream, replacement: bytes | None = None
) -> None:
    """Relays a request untouched, or with the body `replacement`, unless a limit is reached."""
    limits = all_limits(caller.config.settings) if caller.shares_url else caller.payer.limits
    is_limited = client.method == "POST" and not is_free(client.path) and bool(limits)
    # The request counts towards the limit, so its reply is kept, uncompressed.
    dropped = [b"accept-encoding"] if is_limited else []

    headers = caller.headers
    has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
    is_json = client.path in EDITED_ROUTES or "json" in headers.get("content-type", "")
    needs_model = is_limited or caller.tenant.settings.upstream.routes
    body: bytes | AsyncIterator[bytes] | None = client.pieces()
    whole, model = b"", ""
    if (is_json and needs_model) or not has_body:
        whole = await client.body()
        body = whole or None
    if whole:
        caller, model = await asyncio.to_thread(_sender_and_model, caller, client.path, whole)
    if is_limited:
        await runtime.in_thread(partial(check, caller.payer, runtime.spend, caller.destination(model), model))
    if replacement:
        body = replacement
        dropped += BODY_HEADERS

    call = UpstreamRequest(upstream, client.scope, caller, caller.destination(model), dropped)
    relayed = relayed_request(caller, client.method, client.path, model, call.host, bypassed=client.asks_for_bypass)
    waiting = asyncio.get_running_loop().call_later(WAITING_SECONDS, runtime.after_reply.list_as_waiting, relayed)
    is_for_model = client.method == "POST" and client.path in EDITED_ROUTES
    if not is_for_model:
        waiting.cancel()
    kept = bytearray()
    try:
        with client.while_present():
            async with await call.send(body, decode=False) as reply:
                await client.start(reply.status, end_to_end(reply.raw_headers))
                with call.failures():
                    async for piece in reply.content.iter_any():
                        await client.write(piece)
                        if is_limited and len(kept) < MAX_KEPT:
                            kept += piece
        await client.write(b"", last=True)
    except RequestError as error:
        relayed.ending, relayed.problem = "failed", str(error)
        await client.refuse(error)
    except ClientLeftError:
        relayed.ending = "abandoned"
    except asyncio.CancelledError:
        relayed.ending = INTERRUPTED
        raise
    finally:
        waiting.cancel()
        has_left = relayed.ending == "abandoned"
        if is_limited and (client.status == 200 or (has_left and not client.status)):
            cost = partial(_cost, caller, client.path, model, whole, bytes(kept), has_left=has_left)
            runtime.spend.add(caller.payer, cost)
        # Clients probe with GET for what a server offers, so a refusal of that is no problem.
        if is_for_model or relayed.problem or (client.method == "POST" and client.status >= 400):
            relayed.end(client.status, client.opening())
            runtime.after_reply.list_as_relayed(relayed)
    ending = f"{relayed.ending} {relayed.problem}".strip() or "relayed untouched"
    log.info("%s %s %d %s", call.method, _logged_path(client.scope), client.status, ending)


def _logged_path(scope: Scope) -> str:
    return str(scope["raw_path"][:200].decode("ascii", "replace"))


def _sender_and_model(caller: Caller, path: str, body: bytes) -> tuple[Caller, str]:
    """Returns the caller as the agent that a body names, and its model. The upstream validates the body."""
    model = ""
    with suppress(RequestError):
        check_values(raw := decoded(body, caller.headers.get("content-encoding", "")))
        model = text_of(load(members(raw).get("model", b"null")))
        if caller.shares_url and path in EDITED_ROUTES:
            with suppress(Exception):  # boundary: a bypass must work whatever fails in the reading of a request
                caller, _ = caller.routed(caller.config.clients.profile(EDITED_ROUTES[path].read(raw), caller.headers))
    return caller, model


async def pass_through_socket(socket: WebSocket, caller: Caller, destination: Destination, upstream: Upstream) -> None:
    call = UpstreamRequest(upstream, socket.scope, caller, destination, _HANDSHAKE)
    with call.failures():
        far = await call.session.ws_connect(
            call.url,
            headers=call.headers,
            proxy=call.proxy,
            protocols=socket.scope["subprotocols"],
            max_msg_size=MAX_BODY,
        )
    log.info("WebSocket %s relayed untouched", _logged_path(socket.scope))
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


def _cost(caller: Caller, path: str, model: str, sent: bytes, received: bytes, *, has_left: bool) -> float:
    """Returns what a relayed request cost. On a route that the gateway cannot read, only reported usage counts."""
    adapter = EDITED_ROUTES.get(path)
    reply = (adapter or CHAT).replies.read(received, streamed=True)
    raw = decoded(sent, caller.headers.get("content-encoding", ""))
    if reply.usage and reply.usage.input and is_billed(reply):
        counted = reply.usage.input
    elif adapter and (is_billed(reply) or (has_left and not reply.error)):
        counted = adapter.read(raw).tokens
    else:
        return 0
    destination = caller.destination(model)
    dollars = dollars_unedited(Round(reply, prices_of_reply(destination, model, raw, None, reply)), counted)
    if reply.complete:
        note_cost(destination, model, dollars)
    return dollars
