"""Does the work that follows a reply, in the background: the trace, the console line and recording."""

import asyncio
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

from gateway.assemble.bill import cache_observation
from gateway.assemble.bootstrap import previous_words
from gateway.assemble.context import RequestContext
from gateway.assemble.injection import listener_of
from gateway.assemble.tracing import trace_of
from gateway.billing.prices import bucket_of
from gateway.cache import SizedLRU
from gateway.errors import StateError
from gateway.language.chunk import Chunk
from gateway.language.prompt import may_ask_to_remember
from gateway.language.secrets import redact
from gateway.logs import degraded, warn_now_and_then
from gateway.memory.tools import FORGETTING_TOOL, RECORDING_TOOL
from gateway.memory.upkeep.value import Use
from gateway.memory.write.turn import CompletedTurn
from gateway.patience import hurried, step_aside
from gateway.runtime.auth import Caller
from gateway.runtime.bodies import BodySaver, Cleaner, Exchange
from gateway.runtime.plain_requests import said_before
from gateway.runtime.recording import RecordingWorker
from gateway.runtime.result import MAX_ERROR_LENGTH, RequestResult
from gateway.runtime.rewrite import RewrittenRequest
from gateway.runtime.tenant import Tenant, recorded_ids
from gateway.state.trace import Trace
from gateway.state.traces import HOUR
from gateway.wire.request import Reply

log = logging.getLogger("gateway.requests")

Observer = Callable[[Caller, Trace], None]

# Results that arrive within this time share one transaction.
GATHER_SECONDS = 0.05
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
    """Runs two threads, so that recording, which may wait for a disk or a model, does not delay traces."""

    def __init__(self) -> None:
        self.observers: list[Observer] = []
        self._results: queue.SimpleQueue[RequestResult | threading.Event | None] = queue.SimpleQueue()
        self._stored_diffs: SizedLRU[tuple[str, str, int], bool] = SizedLRU()
        self._nothing_to_keep: SizedLRU[tuple[str, int | None, str], bool] = SizedLRU()
        self._bodies = BodySaver()
        self.recording = RecordingWorker()
        self._thread = threading.Thread(target=self._write, name="after-reply", daemon=True)
        self._thread.start()

    async def wait_for_capacity(self) -> None:
        """Delays a new request while the queue is long, because each queued result keeps its request in memory."""
        while self._results.qsize() > _MAX_WAITING:  # noqa: ASYNC110 - the queue is another thread's
            await asyncio.sleep(GATHER_SECONDS)

    def reserve(self, result: RequestResult) -> None:
        """Puts a request to remember on disk before it is sent, so that a kill cannot lose it. It blocks."""
        if memory := result.rewritten.caller.tenant.memory:
            with _job("recording"):
                result.reservation = self.recording.reserve(memory, _turn(result, Reply()))

    def submit(self, result: RequestResult, *, dry: bool = False) -> None:
        if dry:
            log.info("%s token count or compaction %d", result.rewritten.adapter.name, result.status)
        else:
            self._results.put(result)

    def wait_for_recording(self) -> None:
        """Blocks until the turns submitted so far have been recorded, for a few seconds at most."""
        self._results.put(reached := threading.Event())
        step_aside()
        reached.wait(_RECORDING_SECONDS)

    def close(self) -> None:
        """Returns once everything submitted has been written."""
        self._results.put(None)
        self._thread.join()
        self.recording.close()

    def _write(self) -> None:
        # Requests wait once the queue is full, so from half full on this thread does not wait for the database.
        with hurried(lambda: self._results.qsize() > _MAX_WAITING // 2):
            while self._write_next_batch():
                pass

    def _write_next_batch(self) -> bool:
        """Returns False after `close`. The batch is freed on return, so an idle gateway keeps no request's bytes."""
        batch = [self._results.get()]
        if self._results.qsize() < _LARGEST_BATCH:
            time.sleep(GATHER_SECONDS)
        batch += [self._results.get() for _ in range(min(self._results.qsize(), _LARGEST_BATCH))]
        results = (each for each in batch if isinstance(each, RequestResult))
        for _, group in groupby(sorted(results, key=_tenant_id), key=_tenant_id):
            self._write_batch(list(group))
        for waiting in (each for each in batch if isinstance(each, threading.Event)):
            self.recording.set_when_done(waiting)
        return None not in batch

    def _pass_to_recording(self, result: RequestResult) -> None:
        """Submits the turn, unless an earlier reply to the same prompt has shown that it holds nothing to keep."""
        context, memory = result.rewritten.context, result.rewritten.caller.tenant.memory
        key = (result.rewritten.plan.conversation.entry.conversation, context.profiled.human, context.profiled.prompt)
        if memory is None or (not context.is_human_turn and self._nothing_to_keep.get(key)):
            return
        turn = _completed_turn(result)
        if not self.recording.submit(memory, turn, result.reservation) and turn:
            self._nothing_to_keep.put(key, True, 2 * len(turn.prompt))

    def _write_batch(self, results: Sequence[RequestResult]) -> None:
        tenant, traces, diffs = results[0].rewritten.caller.tenant, list[Trace](), dict[str, str]()
        exchanges = dict[str, Exchange]()
        tenant.erased.catch_up()
        for result in results:
            with _job("recording"):
                self._pass_to_recording(result)
            with _job("a trace"):
                rewritten = result.rewritten
                context = tenant.erased.for_tracing(rewritten.context)
                traces.append(_trace(result, context, diffs))
                if context.settings.traces.keeps_bodies:
                    exchanges[result.id] = Exchange(rewritten.caller, context.profiled, rewritten.body, result.rounds)
                _print(tenant, traces[-1], result)
                for observe in self.observers:
                    observe(result.rewritten.caller, traces[-1])
        with _job("the ledger's record of replies"):
            tenant.ledger.add_replies([row for result in results for row in result.ledger_rows(result.reply())])
        with _job("learning cache lifetimes"):
            for result in results:
                _observe_cache(result)
        with _job("requests' bodies"):
            saved = dict(zip(exchanges, self._bodies.save(tenant, list(exchanges.values())), strict=True))
            traces = [replace(trace, bodies=saved.get(trace.id, "")) for trace in traces]
        with _job("traces and totals"):
            keys = {key: (tenant.context.row_key, key, int(time.time() // HOUR)) for key in diffs}
            new = {key: tenant.erased.blanked(diffs[key]) for key in diffs if not self._stored_diffs.get(keys[key])}
            tenant.traces.add([tenant.erased.blanked(trace) for trace in traces], new)
            for key in keys.values():
                self._stored_diffs.put(key, True, 100)
        with _job("the record of which memories are used"):
            if uses := [use for result in results if (use := _use(result))]:
                tenant.usage.note(uses)


def needs_reservation(rewritten: RewrittenRequest) -> bool:
    """Returns whether a request is worth passing to `reserve`. It is cheap enough for the event loop."""
    context = rewritten.context
    return context.is_human_turn and _is_recorded(rewritten) and may_ask_to_remember(context.profiled.prompt)


def _tenant_id(result: RequestResult) -> int:
    return id(result.rewritten.caller.tenant)


def _observe_cache(result: RequestResult) -> None:
    rewritten = result.rewritten
    context, hits = rewritten.context, rewritten.context.tenant.cache_hits
    if hits and context.prices.cache_key and result.usages and not rewritten.is_shadow:
        seen = cache_observation(context, rewritten.plan, result.usages[0])
        if seen and (seconds := bucket_of(seen[0])):
            hits.add(context.prices.cache_key, seconds, is_hit=seen[1])


def _shown(result: RequestResult) -> list[Chunk]:
    injection = result.rewritten.plan.injection
    recalled = injection.recall.chunks if injection.recall else ()
    return [
        *(snippet.chunk for snippet in injection.found.snippets),
        *recalled,
        *injection.corrections.chunks,
        *result.tool_chunks,
    ]


def _is_private_talk(result: RequestResult) -> bool:
    rewritten = result.rewritten
    is_real = rewritten.in_ledger and not rewritten.is_shadow and not rewritten.context.profiled.is_automated
    return is_real and rewritten.context.access.source == "workspace"


def _is_recorded(rewritten: RewrittenRequest) -> bool:
    return rewritten.in_ledger and rewritten.context.is_recorded


def _completed_turn(result: RequestResult) -> CompletedTurn | None:
    """Returns the turn to record, if any.

    A turn is checked at its last reply, and at its first in case it never ends.
    """
    rewritten, reply = result.rewritten, result.reply()
    is_checked = reply.complete and (not reply.calls or rewritten.context.is_human_turn)
    return _turn(result, reply) if is_checked and _is_recorded(rewritten) else None


def _turn(result: RequestResult, reply: Reply) -> CompletedTurn:
    context, tools = result.rewritten.context, result.rewritten.hidden_tools
    model_records = context.settings.memory.mode == "auto" and RECORDING_TOOL in tools
    return CompletedTurn(
        context.profiled.own_words,
        reply.text,
        context.now,
        reply.reasoning,
        previous=previous_words(context)[0],
        injected=tuple(chunk.text for chunk in _shown(result)),
        listener=listener_of(context),
        keeps_context=not result.rewritten.caller.tenant.erased.are_in(context.profiled.request),
        asked=said_before(context),
        requests_only=model_records or context.leaves_recording_to_agent,
        may_change=FORGETTING_TOOL not in tools,
    )


def _use(result: RequestResult) -> Use | None:
    context = result.rewritten.context
    ids = recorded_ids(_shown(result))
    is_new = context.is_human_turn and not result.rewritten.plan.is_retry
    return Use(context.now, context.profiled.prompt, ids) if _is_private_talk(result) and (is_new or ids) else None


def _trace(result: RequestResult, context: RequestContext, diffs: dict[str, str]) -> Trace:
    rewritten, reply = result.rewritten, result.reply()
    trace, own_diffs = trace_of(context, rewritten.plan, result.id)
    diffs.update(own_diffs)
    error, error_by = _error(result, with_text=context.settings.traces.text)
    cut_short = "refused" if result.status != 200 else "failed" if reply.error else "incomplete"
    # A client may hang up between a stream's last event and its last byte.
    ending = "complete" if reply.complete else result.ending or cut_short
    return replace(
        trace,
        warnings=(*trace.warnings, *rewritten.warnings, *filter(None, [result.problem])),
        shadow=rewritten.is_shadow,
        status=result.status,
        outcome=ending,
        tool_calls=tuple(result.tool_calls),
        blocked_calls=tuple(result.blocked_calls),
        assembly_seconds=rewritten.seconds,
        first_byte_seconds=result.first_byte,
        seconds=result.seconds,
        bill=result.bill() if result.status == 200 else None,
        upstream=result.upstream,
        error=error,
        error_by=error_by,
    )


def _error(result: RequestResult, *, with_text: bool) -> tuple[str, str]:
    """Returns why a request failed, and who said so. A provider's message may quote the prompt, or the key."""
    rewritten, said = result.rewritten, result.upstream_error or result.reply().error
    if said:
        cleaned = Cleaner(rewritten.caller.secrets(rewritten.request.model)).text(said) if with_text else ""
        return cleaned[:MAX_ERROR_LENGTH], "upstream"
    if result.problem:
        return result.problem, "connection"
    return "", "upstream" if result.status not in (0, 200) else ""


def _print(tenant: Tenant, trace: Trace, result: RequestResult) -> None:
    about = "" if trace.exact else "~"
    shadow = " (shadow)" if trace.shadow else ""
    words = [
        f"{trace.api} {trace.model} {trace.status or '-'}",
        f"{trace.kind}/{trace.bootstrap}",
        f"{about}{trace.tokens_before:,} -> {about}{trace.tokens_after:,} tokens{shadow}",
        f"{len(trace.snippets)} snippets" if trace.snippets else "",
        f"{trace.tokens_folded:,} folded" if trace.tokens_folded else "",
        "no memory" if trace.memory.startswith("none") else "",
        f"{trace.outcome} {result.problem}".strip() if trace.outcome != "complete" else "",
        f"{trace.seconds:.2f}s",
        f"tenant {tenant.name}" if tenant.context.settings.tenants or tenant.context.settings.agents else "",
        f"trace {trace.id}",
    ]
    named = ("api", "model", "status", "outcome", "kind", "bootstrap", "tokens_before", "tokens_after", "seconds")
    fields = {"tenant": tenant.name, "trace": trace.id} | {name: getattr(trace, name) for name in named}
    log.info("%s", "  ".join(filter(None, words)), extra={"fields": fields})
    if (access := result.rewritten.context.access).is_warning:
        warn_now_and_then(access.reason, f"Workspace memory was withheld: {access.reason}.")
    for chunk in _shown(result) if tenant.context.settings.memory.print_hint else ():
        log.info("[Memory] %s:%d %s", chunk.path, chunk.start, redact(chunk.text))
