"""Serves one request for the model, from its first byte to the last byte of its reply."""

import asyncio
import logging
import math
import time
from functools import partial

from gateway.billing.limits import Limit, check, warning_in_chat
from gateway.errors import RequestError, StateError
from gateway.logs import degraded
from gateway.runtime.after_reply import WAITING_SECONDS, needs_reservation
from gateway.runtime.auth import Caller
from gateway.runtime.flow import Flow
from gateway.runtime.process import Runtime
from gateway.runtime.rewrite import as_it_came, rewrite_request
from gateway.server.proxy.downstream import ClientLeftError, Downstream, decoded
from gateway.server.proxy.passthrough import is_free, pass_through
from gateway.server.proxy.relay import Relay
from gateway.server.proxy.remark import Remark, is_owners_chat
from gateway.server.proxy.tool_loop import ToolLoop
from gateway.server.proxy.upstream import Upstream, is_stream
from gateway.server.urls import with_provider
from gateway.state import counts
from gateway.state.trace import INTERRUPTED
from gateway.wire import COUNTING_ROUTES, EDITED_ROUTES
from gateway.wire.adapter import Adapter
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.rawjson import check_values

log = logging.getLogger(__name__)


async def handle(caller: Caller, client: Downstream, runtime: Runtime, upstream: Upstream) -> None:
    # Admit the request. Only a model request is edited.
    await check_rate(caller, runtime)
    caller = with_provider(caller, client.scope)
    adapter = EDITED_ROUTES.get(client.path) or COUNTING_ROUTES.get(client.path)
    if adapter is None or client.method != "POST" or client.asks_for_bypass:
        return await pass_through(caller, client, runtime, upstream)

    # Read it.
    began = time.perf_counter()
    body = await client.body()

    # Check the limits, assemble it and write it.
    await runtime.after_reply.wait_for_capacity()
    try:
        flow, near = await runtime.in_thread(partial(_assemble, caller, adapter, body, client.path, runtime))
    except RequestError:
        raise
    except Exception:  # boundary: assembly
        log.exception("The request could not be prepared, so it goes as it came.")
        replacement = await runtime.in_thread(partial(_without_withheld, caller, adapter, body))
        return await pass_through(caller, client, runtime, upstream, replacement)
    flow.began = began
    relay = Relay(flow, client, runtime, upstream)
    if near:
        flow.remark = warning_in_chat(near, flow.caller.payer, flow.profiled.prompt)
        client.remark = Remark(flow, partial(runtime.in_thread, partial(runtime.spend.claim_warning, near)))
    if needs_reservation(flow):
        await runtime.in_thread(partial(runtime.after_reply.reserve, flow))

    waiting = asyncio.get_running_loop().call_later(WAITING_SECONDS, runtime.after_reply.list_as_waiting, flow)
    if client.path in COUNTING_ROUTES:
        waiting.cancel()
    try:
        with client.while_present():
            # Send it, and again in another way if the upstream refuses the edits.
            reply = await relay.send(flow.body)

            # Relay the reply, and answer any calls of the gateway's own tools.
            async with reply:
                flow.streamed = reply.status < 400 and is_stream(reply, was_asked=flow.request.stream)
                if reply.status == 200 and (flow.hidden_tools or flow.guard):
                    await ToolLoop(relay).run(reply)
                elif flow.streamed:
                    await relay.pass_on_stream(reply)
                else:
                    await relay.pass_on_whole(reply)
    except RequestError as error:
        flow.ending = "failed"
        flow.problem = str(error)
        await client.refuse(error)
    except ClientLeftError:
        flow.ending = "abandoned"
    except asyncio.CancelledError:
        flow.ending = INTERRUPTED
        raise
    finally:
        # Leave the bill, the trace and recording to the background.
        waiting.cancel()
        relay.finish()
        if not is_free(client.path):
            runtime.spend.add(flow.caller.payer, flow.dollars)
        if client.path in COUNTING_ROUTES:
            log.info("%s token count or compaction %d", adapter.name, flow.status)
        else:
            runtime.after_reply.submit(flow)


async def check_rate(caller: Caller, runtime: Runtime) -> None:
    """Counts the request against its rate limit. Raises `RequestError` to refuse it."""
    name = caller.tenant.name
    entry = caller.config.settings.tenants.get(name)
    if entry is None or (limit := entry.requests_per_minute) is None:
        return
    try:
        wait = await runtime.in_thread(lambda: counts.take(runtime.database, name, limit, time.time()))
    except StateError as error:
        degraded("rate limits", str(error))
        return
    if wait:
        raise RequestError(429, f"This key may send {limit} requests a minute. Wait, and try again.", math.ceil(wait))


def _assemble(caller: Caller, adapter: Adapter, body: bytes, route: str, runtime: Runtime) -> tuple[Flow, Limit | None]:
    """Returns the request to forward, and any limit to warn of. Raises `LimitError` if one forbids it. It blocks."""

    def admit(routed: Caller, profiled: ProfiledRequest) -> None:
        model = profiled.request.model
        if not is_free(route):
            check(routed.payer, runtime.spend, routed.destination(model), model, profiled if is_turn else None)

    is_turn = route in EDITED_ROUTES
    raw = decoded(body, caller.headers.get("content-encoding", ""))
    check_values(raw)
    wait = runtime.after_reply.wait_for_recording
    flow = rewrite_request(caller, adapter, raw, dry=not is_turn, admit=admit, wait_for_recording=wait)
    payer = flow.caller.payer
    if is_turn and payer.limits and payer.settings.limits.refuse_with == "message" and is_owners_chat(flow.context):
        return flow, runtime.spend.unwarned(payer)
    return flow, None


def _without_withheld(caller: Caller, adapter: Adapter, body: bytes) -> bytes | None:
    """Returns a request that could not be prepared without its withheld lines, or None if it has none."""
    try:
        request = adapter.read(decoded(body, caller.headers.get("content-encoding", "")))
        filtered = as_it_came(caller.tenant, adapter, request)
    except Exception:  # noqa: BLE001 - boundary: assembly, whose failure has been logged
        return None
    return None if filtered is request.raw else filtered
