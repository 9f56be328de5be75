"""Does the work that no client waits for, in the background: recording, traces, the console line and the counts."""

import asyncio
import datetime as dt
import logging
import queue
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from gateway.assemble.sizes import cache_observation
from gateway.assemble.tenant import Tenant
from gateway.billing.prices import bucket_of
from gateway.cache import SizedLRU
from gateway.errors import RequestError, StateError
from gateway.language.prompt import may_ask_to_remember
from gateway.logs import degraded
from gateway.memory.tools import FORGETTING_TOOL, RECORDING_TOOL
from gateway.memory.upkeep.value import Use
from gateway.memory.write.turn import CompletedTurn
from gateway.patience import free_worker_slot, working_for_request
from gateway.runtime.auth import Caller
from gateway.runtime.bodies import BodySaver
from gateway.runtime.flow import Flow
from gateway.runtime.memory_requests import recorded_ids, said_before
from gateway.runtime.recording import RecordingWorker
from gateway.runtime.trace_log import (
    Relayed,
    TracedRequest,
    print_line,
    store_traces,
    traced,
    traced_refusal,
    traced_relay,
)
from gateway.state.trace import Trace
from gateway.state.traces import RENEWAL_SECONDS, Traces
from gateway.wire.request import Reply

log = logging.getLogger("gateway.requests")

WAITING_SECONDS = 1.0
"""A request that has not ended after this long is listed as waiting."""
GATHER_SECONDS = 0.05
"""Flows that end within this time share one transaction."""
REFUSALS_A_MINUTE = 60
"""No more refusals than this are traced for one tenant and status, because anyone can cause them."""
_LARGEST_BATCH = 40
_MAX_WAITING = 80
_RECORDING_SECONDS = 5


@contextmanager
def _job(what: str) -> Iterator[None]:
    try:
        yield
    except StateError as error:
        degraded(what, str(error))
    except Exception:  # boundary: a background job
        log.exception("A job after a reply failed: %s.", what)


class AfterReplyWorker:
    """Works through a queue in one thread. Recording has another, since it may wait for a disk or a model."""

    def __init__(self) -> None:
        self.observers: list[Callable[[Caller, Trace], None]] = []
        self.recording = RecordingWorker()
        self._queue: queue.SimpleQueue[Flow | Callable[[], None] | None] = queue.SimpleQueue()
        self._nothing_to_keep: SizedLRU[tuple[str, int | None, str], bool] = SizedLRU()
        self._bodies = BodySaver()
        self._in_flight: dict[str, tuple[Tenant, float]] = {}
        """Gives the tenant and the start of each request that is listed as waiting, by its id."""
        self._renewed = 0.0
        self._minute = 0
        self._refusals = Counter[tuple[str, int]]()
        self._thread = threading.Thread(target=self._run, name="after-reply", daemon=True)
        self._thread.start()

    async def wait_for_capacity(self) -> None:
        """Delays a new request while the queue is long, because each queued flow keeps its request in memory."""
        while self._queue.qsize() > _MAX_WAITING:  # noqa: ASYNC110 - the queue is another thread's
            await asyncio.sleep(GATHER_SECONDS)

    def reserve(self, flow: Flow) -> None:
        """Puts a request to remember on disk before it is sent, so that a kill cannot lose it. It blocks."""
        with _job("recording"):
            flow.reservation = self.recording.reserve(flow.tenant, _turn(flow, Reply()))

    def submit(self, flow: Flow) -> None:
        self._queue.put(flow)

    def list_as_waiting(self, request: Flow | Relayed) -> None:
        """Traces a request that is still in flight. Its final trace replaces this one."""
        tenant = request.caller.tenant
        if isinstance(request, Flow):
            self._in_flight[request.id] = tenant, request.context.now.timestamp()
            self._trace_if_idle(tenant, partial(traced, request, has_ended=False))
        else:
            self._in_flight[request.trace.id] = tenant, request.trace.created
            self._trace_if_idle(tenant, partial(TracedRequest, request.trace))

    def list_as_relayed(self, relayed: Relayed) -> None:
        write = partial(self._trace, relayed.caller.tenant, partial(traced_relay, relayed))
        if self._in_flight.pop(relayed.trace.id, None) or not self._is_behind():
            self._queue.put(write)

    def list_as_refused(self, caller: Caller, method: str, route: str, error: RequestError) -> None:
        minute = int(time.monotonic() // 60)
        if minute != self._minute:
            self._minute = minute
            self._refusals.clear()
        self._refusals[caller.tenant.name, error.status] += 1
        if self._refusals[caller.tenant.name, error.status] <= REFUSALS_A_MINUTE:
            now = dt.datetime.now().astimezone()
            self._trace_if_idle(caller.tenant, partial(traced_refusal, caller, method, route, error, now))

    def wait_for_recording(self) -> None:
        """Blocks until the turns submitted so far have been recorded, for a few seconds at most."""
        reached = threading.Event()
        self._queue.put(partial(self.recording.set_when_done, reached))
        free_worker_slot()
        reached.wait(_RECORDING_SECONDS)

    def close(self) -> None:
        """Returns once everything submitted has been written."""
        self._queue.put(None)
        self._thread.join()
        self.recording.close()

    def _is_behind(self) -> bool:
        return self._queue.qsize() > _MAX_WAITING // 2

    def _trace_if_idle(self, tenant: Tenant, describe: Callable[[], TracedRequest]) -> None:
        """Queues a trace, unless that could hold up requests. Every request is also logged."""
        if not self._is_behind():
            self._queue.put(partial(self._trace, tenant, describe))

    def _trace(self, tenant: Tenant, describe: Callable[[], TracedRequest]) -> None:
        with _job("traces and totals"):
            tenant.erased.catch_up()
            store_traces(tenant, [describe()], self._bodies)

    def _renew_waiting(self) -> None:
        """Shows, to the inspector of any process, that the requests in flight still have a process."""
        now = time.time()
        if abs(now - self._renewed) < RENEWAL_SECONDS:
            return
        self._renewed = now
        waits: defaultdict[Traces, dict[str, float]] = defaultdict(dict)
        for name, (tenant, created) in self._in_flight.copy().items():
            waits[tenant.traces][name] = now - created
        for traces, seconds in waits.items():
            with _job("traces and totals"):
                traces.renew_waiting(seconds)

    def _run(self) -> None:
        # Requests wait once the queue is full, so from half full on this thread does not wait for the database.
        with working_for_request(self._is_behind):
            while self._run_batch():
                pass

    def _run_batch(self) -> bool:
        """Returns False after `close`. The batch is freed on return, so an idle gateway keeps no request's bytes."""
        self._renew_waiting()
        try:
            batch = [self._queue.get(timeout=RENEWAL_SECONDS if self._in_flight else None)]
        except queue.Empty:
            return True
        if self._queue.qsize() < _LARGEST_BATCH:
            time.sleep(GATHER_SECONDS)
        batch += [self._queue.get() for _ in range(min(self._queue.qsize(), _LARGEST_BATCH))]
        by_tenant: defaultdict[int, list[Flow]] = defaultdict(list)
        for item in batch:
            if isinstance(item, Flow):
                by_tenant[id(item.tenant)].append(item)
        for flows in by_tenant.values():
            self._finish(flows[0].tenant, flows)
        for job in filter(callable, batch):
            job()
        return None not in batch

    def _finish(self, tenant: Tenant, flows: Sequence[Flow]) -> None:
        tenant.erased.catch_up()
        requests = []
        for flow in flows:
            self._in_flight.pop(flow.id, None)
            with _job("recording"):
                self._pass_to_recording(flow)
            with _job("a trace"):
                request = traced(flow, has_ended=True)
                requests.append(request)
                print_line(flow, request.trace)
                for observe in self.observers:
                    observe(flow.caller, request.trace)
            with _job("learning cache lifetimes"):
                _observe_cache(flow)
        with _job("the ledger's record of replies"):
            tenant.ledger.add_replies([row for flow in flows for row in flow.ledger_rows(flow.reply())])
        with _job("traces and totals"):
            store_traces(tenant, requests, self._bodies)
        with _job("the record of which memories are used"):
            if uses := list(filter(None, map(_use, flows))):
                tenant.usage.note(uses)

    def _pass_to_recording(self, flow: Flow) -> None:
        """Submits the turn, unless an earlier reply to the same prompt has shown that it holds nothing to keep."""
        key = (flow.plan.conversation.entry.conversation, flow.profiled.human, flow.profiled.prompt)
        if not flow.context.is_human_turn and self._nothing_to_keep.get(key):
            return
        turn = _completed_turn(flow)
        if not self.recording.submit(flow.tenant, turn, flow.reservation) and turn:
            self._nothing_to_keep.put(key, True, 2 * len(turn.prompt))


def needs_reservation(flow: Flow) -> bool:
    """Returns whether a request is worth passing to `reserve`. It is cheap enough for the event loop."""
    return flow.context.is_human_turn and _is_recorded(flow) and may_ask_to_remember(flow.profiled.prompt)


def _is_recorded(flow: Flow) -> bool:
    return flow.in_ledger and flow.context.is_recorded


def _completed_turn(flow: Flow) -> CompletedTurn | None:
    """Returns the turn to record, if any. It is checked at its last reply, and at its first in case it never ends."""
    reply = flow.reply()
    is_checked = reply.complete and (not reply.calls or flow.context.is_human_turn)
    return _turn(flow, reply) if is_checked and _is_recorded(flow) else None


def _turn(flow: Flow, reply: Reply) -> CompletedTurn:
    context, tools = flow.context, flow.hidden_tools
    model_records = context.settings.memory.mode == "auto" and RECORDING_TOOL in tools
    return CompletedTurn(
        flow.profiled.own_words,
        reply.text,
        context.now,
        reply.reasoning,
        previous=context.previous_reply,
        injected=tuple(chunk.text for chunk in flow.memory_shown),
        listener=context.listener,
        keeps_context=flow.may_keep_text,
        asked=said_before(context),
        requests_only=model_records or context.leaves_recording_to_agent,
        may_change=FORGETTING_TOOL not in tools,
    )


def _observe_cache(flow: Flow) -> None:
    cache_key = flow.context.prices.cache_key
    usage = flow.replies[0].usage if flow.replies else None
    if not (cache_key and usage) or flow.is_shadow:
        return
    if seen := cache_observation(flow.context, flow.plan, usage):
        idle_seconds, is_hit = seen
        if bucket := bucket_of(idle_seconds):
            flow.tenant.cache_hits.add(cache_key, bucket, is_hit=is_hit)


def _use(flow: Flow) -> Use | None:
    """Returns which memories a turn of the owner's used. A new turn that used none counts too."""
    context = flow.context
    if not flow.in_ledger or flow.is_shadow or flow.profiled.is_automated or context.access.source != "workspace":
        return None
    ids = recorded_ids(flow.memory_shown)
    is_new = context.is_human_turn and not flow.plan.is_retry
    return Use(context.now, flow.profiled.prompt, ids) if is_new or ids else None
