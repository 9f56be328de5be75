"""Traces the requests that have no reply to wait for: those that the gateway refuses, and those still in flight."""

import asyncio
import datetime as dt
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from gateway import tokens
from gateway.assemble.tracing import prompt_excerpt, texts_in, trace_of
from gateway.errors import RequestError, StateError
from gateway.logs import degraded
from gateway.runtime.auth import Caller
from gateway.runtime.bodies import BodySaver, Cleaner, Exchange
from gateway.runtime.limits import LimitError
from gateway.runtime.result import MAX_ERROR_LENGTH, RequestResult, trace_id
from gateway.state.trace import WAITING, Trace
from gateway.wire import COUNTING_ROUTES, EDITED_ROUTES

log = logging.getLogger(__name__)

WAITING_SECONDS = 1.0
"""A request that has not ended after this long is listed as waiting."""
REFUSALS_A_MINUTE = 60
"""No more refusals than this are traced for one tenant and status, because anyone can cause them."""
_MAX_QUEUED = 50
_MAX_NAME = 200


class EarlyTraces:
    """Writes in a thread of its own. It drops what it cannot keep up with, since every request is also logged."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "early-traces")
        self._room = threading.Semaphore(_MAX_QUEUED)
        self._saver = BodySaver()
        self._minute, self._refusals = 0, Counter[tuple[str, int]]()

    @contextmanager
    def while_waiting(self, result: RequestResult) -> Iterator[None]:
        """Lists the request as waiting if the block takes long. Its final trace replaces that one."""
        timer = asyncio.get_running_loop().call_later(WAITING_SECONDS, self._submit, lambda: self._waiting(result))
        try:
            yield
        finally:
            timer.cancel()

    def refused(self, caller: Caller, method: str, route: str, error: RequestError) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._refusals = minute, Counter()
        self._refusals[caller.tenant.name, error.status] += 1
        if self._refusals[caller.tenant.name, error.status] <= REFUSALS_A_MINUTE:
            now = dt.datetime.now().astimezone()
            self._submit(lambda: self._refusal(caller, method, route, error, now))

    def close(self) -> None:
        self._thread.shutdown()

    def _submit(self, write: Callable[[], None]) -> None:
        if self._room.acquire(blocking=False):
            self._thread.submit(self._run, write)

    def _run(self, write: Callable[[], None]) -> None:
        try:
            write()
        except StateError as error:
            degraded("traces and totals", str(error))
        except Exception:  # boundary: a background job
            log.exception("A trace could not be written.")
        finally:
            self._room.release()

    def _waiting(self, result: RequestResult) -> None:
        rewritten, tenant = result.rewritten, result.rewritten.caller.tenant
        tenant.erased.catch_up()
        context = tenant.erased.for_tracing(rewritten.context)
        trace = trace_of(context, rewritten.plan, result.id)[0]
        trace = replace(trace, outcome=WAITING, shadow=rewritten.is_shadow, assembly_seconds=rewritten.seconds)
        if context.settings.traces.keeps_bodies:
            exchange = Exchange(rewritten.caller, context.profiled, rewritten.body)
            trace = replace(trace, bodies=self._saver.save(tenant, [exchange])[0])
        tenant.traces.add_waiting(tenant.erased.blanked(replace(trace, upstream=result.upstream)))

    def _refusal(self, caller: Caller, method: str, route: str, error: RequestError, now: dt.datetime) -> None:
        tenant, cleaner, is_limit = caller.tenant, Cleaner(caller.keys), isinstance(error, LimitError)
        adapter = EDITED_ROUTES.get(route) or COUNTING_ROUTES.get(route)
        trace = Trace(
            trace_id(now),
            now.timestamp(),
            adapter.name if adapter else "",
            model="",
            client="",
            kind="",
            kind_reason="",
            bootstrap="",
            bootstrap_reason="",
            memory="",
            tokens_before=0,
            tokens_after=0,
            exact=tokens.is_exact(),
            status=error.status,
            outcome="refused",
            error=cleaner.text(str(error))[:MAX_ERROR_LENGTH],
            error_by="limit" if is_limit else "connection" if error.status in (502, 504) else "gateway",
            route=cleaner.text(f"{method} {route}")[:_MAX_NAME],
        )
        tenant.erased.catch_up()
        if isinstance(error, LimitError) and (profiled := error.profiled):
            request, settings = profiled.request, tenant.context.settings.traces
            trace = replace(
                trace, model=request.model[:_MAX_NAME], client=profiled.client.name, tokens_before=request.tokens
            )
            if settings.text and not tenant.erased.are_in(request):
                bodies = self._saver.save(tenant, [Exchange(caller, profiled)])[0] if settings.bodies else ""
                prompt = cleaner.text(prompt_excerpt(profiled))
                trace = replace(trace, prompt=prompt, bodies=bodies, texts_in=texts_in(profiled, settings))
        tenant.traces.add([tenant.erased.blanked(trace)])
