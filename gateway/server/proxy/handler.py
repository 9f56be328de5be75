"""Serves one request for the model, from its first byte to the last byte of its reply."""

import logging
import math
import time
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial

import aiohttp
from starlette.types import Scope

from gateway.errors import RequestError, StateError
from gateway.logs import degraded
from gateway.runtime.after_reply import needs_reservation
from gateway.runtime.auth import Caller
from gateway.runtime.limits import check_other, check_turn
from gateway.runtime.process import Runtime
from gateway.runtime.result import RequestResult, trace_id
from gateway.runtime.rewrite import RewrittenRequest, rewrite_request
from gateway.server.proxy.downstream import ClientLeftError, Downstream, decoded
from gateway.server.proxy.passthrough import is_free, relay_within_limits
from gateway.server.proxy.retries import Retries, own_headers
from gateway.server.proxy.tool_loop import run_tool_loop
from gateway.server.proxy.upstream import BODY_HEADERS, Upstream, UpstreamRequest, is_stream, with_provider
from gateway.state import counts
from gateway.wire import COUNTING_ROUTES, EDITED_ROUTES
from gateway.wire.adapter import Adapter
from gateway.wire.rawjson import check_values
from gateway.wire.request import Reply
from gateway.wire.sse import EventReader

log = logging.getLogger(__name__)


async def handle(scope: Scope, caller: Caller, client: Downstream, runtime: Runtime, upstream: Upstream) -> None:
    await check_rate(caller, runtime)
    caller = with_provider(caller, scope)
    adapter = EDITED_ROUTES.get(client.path) or COUNTING_ROUTES.get(client.path)
    if adapter is None or scope["method"] != "POST" or _asks_for_bypass(client.headers):
        return await relay_within_limits(scope, caller, client, runtime, upstream)

    # Read.
    began, body = time.perf_counter(), await client.body()
    dry = client.path in COUNTING_ROUTES

    # Check the daily limits, and assemble.
    await runtime.after_reply.wait_for_capacity()
    try:
        rewritten = await runtime.in_thread(lambda: _assembled(caller, adapter, body, client.path, runtime))
    except RequestError:
        raise
    except Exception:  # boundary: assembly
        log.exception("The request could not be prepared, so it goes as it came.")
        filtered = await runtime.in_thread(lambda: _without_withheld(caller, adapter, body))
        return await relay_within_limits(scope, caller, client, runtime, upstream, filtered)
    caller = rewritten.caller  # the request may have named its agent
    call = UpstreamRequest(upstream, scope, caller, rewritten.destination, (*BODY_HEADERS, b"accept-encoding"))
    result = RequestResult(rewritten, trace_id(rewritten.context.now), began)
    client.own_headers = own_headers(rewritten, result.id)
    if needs_reservation(rewritten):
        await runtime.in_thread(partial(runtime.after_reply.reserve, result))

    retries = Retries(call, client, result, runtime)
    try:
        with client.while_present(), nullcontext() if dry else runtime.early_traces.while_waiting(result):
            # Send.
            reply = await retries.past_refusal(await call.send(rewritten.body))

            # Relay.
            async with reply:
                if reply.status == 200 and (result.rewritten.hidden_tools or result.rewritten.guard):
                    await run_tool_loop(reply, call, client, result, runtime, retries)
                elif reply.status < 400 and is_stream(reply, was_asked=rewritten.request.stream):
                    await _relay_stream(reply, call, client, result, runtime)
                else:
                    await _relay_whole(reply, call, client, result, runtime)
    except RequestError as error:
        result.ending, result.problem = "failed", str(error)
        await client.refuse(error)
    except ClientLeftError:
        result.ending = "abandoned"
    finally:
        # Finish. The trace, the bill and recording are done off the reply's path.
        result.status, result.seconds = client.status, time.perf_counter() - began
        result.first_byte = client.first_byte_at - began if client.first_byte_at else None
        retries.learn()
        if not is_free(client.path):
            runtime.spend.add(caller, result.dollars)
        runtime.after_reply.submit(result, dry=dry)


async def check_rate(caller: Caller, runtime: Runtime) -> None:
    """Counts the request against its rate limit. Raises `RequestError` to refuse it."""
    tenant, limit = caller.tenant.name, caller.tenant.requests_per_minute
    if limit is None:
        return
    try:
        wait = await runtime.in_thread(lambda: counts.take(runtime.database, tenant, limit, time.time()))
    except StateError as error:
        degraded("rate limits", str(error))
        return
    if wait:
        raise RequestError(429, f"This key may send {limit} requests a minute. Wait, and try again.", math.ceil(wait))


def _assembled(caller: Caller, adapter: Adapter, body: bytes, route: str, runtime: Runtime) -> RewrittenRequest:
    """Returns the request to forward. Raises `LimitError` if a daily limit forbids it. It blocks."""
    raw = decoded(body, caller.headers.get("content-encoding", ""))
    check_values(raw)
    if route in EDITED_ROUTES:
        check_turn(caller, runtime.spend, adapter, raw)
    elif not is_free(route):
        check_other(caller, runtime.spend)
    wait = runtime.after_reply.wait_for_recording
    return rewrite_request(caller, adapter, raw, dry=route in COUNTING_ROUTES, wait_for_recording=wait)


def _without_withheld(caller: Caller, adapter: Adapter, body: bytes) -> bytes | None:
    """Returns a request that could not be prepared without its withheld lines, or None if it has none."""
    try:
        request = adapter.read(decoded(body, caller.headers.get("content-encoding", "")))
        filtered = caller.tenant.erased.filtered_body(adapter, request)
    except Exception:  # noqa: BLE001 - boundary: assembly, whose failure has been logged
        return None
    return None if filtered is request.raw else filtered


def _asks_for_bypass(headers: Mapping[str, str]) -> bool:
    return headers.get("x-gateway-bypass", "").strip().lower() in ("1", "true", "yes")


async def _relay_whole(
    reply: aiohttp.ClientResponse, call: UpstreamRequest, client: Downstream, result: RequestResult, runtime: Runtime
) -> None:
    body, replies = await call.read(reply), result.rewritten.adapter.replies
    result.keep(body)
    if reply.status == 200 and result.rewritten.request.stored:
        await runtime.in_thread(lambda: result.note_now(replies.read(body, streamed=False)))
    await client.relay_whole(reply, body)


async def _relay_stream(
    reply: aiohttp.ClientResponse, call: UpstreamRequest, client: Downstream, result: RequestResult, runtime: Runtime
) -> None:
    """Relays each piece as it arrives. The reply is parsed later, off its path."""
    replies, result.streamed = result.rewritten.adapter.replies, True
    await client.start_relay(reply)
    # A client may continue a stored reply the moment it has the id, so the ledger must have the id first.
    opening = EventReader() if reply.status == 200 and result.rewritten.request.stored else None
    with call.failures():
        async for piece in reply.content.iter_any():
            if opening and (events := [value for event in opening.feed(piece) if (value := event.json())]):
                opening, first = None, Reply(id=replies.summary(replies.gathered(events[:1])).id)
                await runtime.in_thread(partial(result.note_now, first))
            await client.relay(piece)
            result.keep(piece)
    await client.write(b"", last=True)
