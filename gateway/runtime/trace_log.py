"""Describes requests as traces and console lines, and stores the traces without any erased text."""

import datetime as dt
import logging
import time
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from gateway import tokens
from gateway.assemble.plan import edits_for
from gateway.assemble.tenant import Tenant
from gateway.assemble.tracing import prompt_excerpt, texts_in, trace_of
from gateway.billing.limits import LimitError
from gateway.errors import RequestError, StateError
from gateway.language.secrets import redact
from gateway.logs import degraded, warn_now_and_then
from gateway.runtime.auth import Caller
from gateway.runtime.bodies import BodySaver, Cleaner, Exchange
from gateway.runtime.flow import Flow, trace_id
from gateway.state.trace import WAITING, Trace
from gateway.wire import COUNTING_ROUTES, EDITED_ROUTES
from gateway.wire.replies import error_in_body, error_in_reply
from gateway.wire.sse import parse_object, read_values

log = logging.getLogger("gateway.requests")

MAX_ERROR_LENGTH = 2000
_MAX_NAME = 200
_REPLY_STARTS = (b"{", b"[", b"data:", b"event:", b"id:", b"retry:", b":")
_LOGGED_FIELDS = ("api", "model", "status", "outcome", "kind", "bootstrap", "tokens_before", "tokens_after", "seconds")


@dataclass(frozen=True, slots=True)
class TracedRequest:
    trace: Trace
    exchange: Exchange | None = None
    """Holds the request's bodies, if they are to be kept."""
    diffs: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Relayed:
    """Holds what is known of a request that is relayed unedited, and so has no flow."""

    caller: Caller
    trace: Trace
    """Is the trace as it stands while the request is in flight."""
    status: int = 0
    ending: str = ""
    problem: str = ""
    opening: bytes | None = None
    """These four mean what they do in a `Flow`."""
    seconds: float = 0

    def end(self, status: int, opening: bytes | None) -> None:
        self.status, self.opening = status, opening
        self.seconds = time.time() - self.trace.created


def store_traces(tenant: Tenant, requests: Sequence[TracedRequest], saver: BodySaver) -> None:
    """Stores traces with their bodies and diffs. All that the inspector shows passes the filter here."""
    to_store = tenant.erased.to_store
    exchanges = {each.trace.id: each.exchange for each in requests if each.exchange}
    try:
        bodies = saver.save(tenant, exchanges, to_store)
    except StateError as error:
        degraded("requests' bodies", str(error))
        bodies = {}
    except Exception:  # boundary: a background job, whose failure must not cost the traces
        log.exception("Requests' bodies could not be kept.")
        bodies = {}
    ended, diffs = [], dict[str, str]()
    for each in requests:
        trace = to_store(replace(each.trace, bodies=bodies.get(each.trace.id, "")))
        if trace.outcome == WAITING:
            tenant.traces.add_waiting(trace)
        else:
            ended.append(trace)
            diffs |= each.diffs
    if ended:
        tenant.traces.add(ended, {key: to_store(diff) for key, diff in diffs.items()})


def traced(flow: Flow, *, has_ended: bool) -> TracedRequest:
    settings = flow.tenant.settings.traces
    if not flow.may_keep_text:
        settings = settings.model_copy(update={"text": False})
    trace, diffs = trace_of(flow.context, flow.plan, flow.id, settings)
    trace = replace(
        trace,
        outcome=WAITING,
        shadow=flow.is_shadow,
        assembly_seconds=flow.assembly_seconds,
        upstream=urlsplit(flow.destination.url or "").netloc,
    )
    if has_ended:
        trace = _with_reply(trace, flow, with_text=settings.text)
    if not settings.keeps_bodies:
        return TracedRequest(trace, None, diffs)
    return TracedRequest(trace, Exchange(flow.caller, flow.profiled, _planned_body(flow), tuple(flow.rounds)), diffs)


def _planned_body(flow: Flow) -> bytes:
    """Returns what was sent or, in shadow mode, what would have been."""
    if not (flow.is_shadow and flow.in_ledger):
        return flow.body
    return flow.adapter.write(flow.request, edits_for(flow.plan.conversation, flow.profiled, flow.context.match))


def _with_reply(trace: Trace, flow: Flow, *, with_text: bool) -> Trace:
    reply = flow.reply()
    warnings = [*trace.warnings, *flow.warnings]
    warnings += [f"the overwrite guard blocked a call of {call}" for call in flow.blocked_calls]
    if flow.problem:
        warnings.append(flow.problem)
    trace = replace(
        trace,
        warnings=tuple(warnings),
        tool_calls=tuple(flow.tool_calls),
        blocked_calls=tuple(flow.blocked_calls),
        first_byte_seconds=flow.first_byte_seconds,
        bill=flow.bill(),
    )
    said, answered_with = flow.upstream_error or reply.error, ""
    is_empty = not (said or reply.complete or reply.id or reply.text or reply.reasoning or reply.calls)
    if is_empty and flow.status == 200 and not flow.ending and flow.opening is not None:
        said, answered_with = flow.opening.decode(errors="replace"), _described(flow.opening)
    return _ended(trace, flow, said, answered_with, is_complete=reply.complete, with_text=with_text)


def traced_relay(relayed: Relayed) -> TracedRequest:
    """Describes a relayed request that has ended. Only the start of its reply is read."""
    opening, said, answered_with = relayed.opening, "", ""
    if opening is not None and not relayed.ending:
        if relayed.status != 200:
            said = error_in_body(opening)
        elif opening.removeprefix(BOM_UTF8).lstrip().startswith(_REPLY_STARTS):
            said = next(filter(None, map(error_in_reply, (parse_object(opening), *read_values(opening)))), "")
        else:
            said, answered_with = opening.decode(errors="replace"), _described(opening)
    is_complete = relayed.status == 200 and not (relayed.ending or said or answered_with)
    with_text = relayed.caller.tenant.settings.traces.text
    return TracedRequest(
        _ended(relayed.trace, relayed, said, answered_with, is_complete=is_complete, with_text=with_text)
    )


def _described(opening: bytes) -> str:
    """Says what an upstream sent in place of a reply."""
    start = opening.removeprefix(BOM_UTF8).lstrip()
    if start.startswith(b"<"):
        return "an HTML page"
    return "something that is no reply of this API" if start else "an empty body"


def _ended(
    trace: Trace, end: Flow | Relayed, said: str, answered_with: str, *, is_complete: bool, with_text: bool
) -> Trace:
    """Adds how a request ended. What the upstream `said` may quote the prompt, or the key."""
    if is_complete:  # even if the client hung up between a stream's last event and its last byte
        outcome = "complete"
    elif end.ending:
        outcome = end.ending
    elif end.status != 200:
        outcome = "refused"
    elif said or answered_with:
        outcome = "failed"
    else:
        outcome = "incomplete"
    error, error_by = "", ""
    if end.problem and not said:
        error, error_by = end.problem, "connection"
    elif said or answered_with or end.status not in (0, 200):
        error_by = "upstream"
        if with_text:
            error = Cleaner(end.caller.secrets(trace.model)).text(said)[:MAX_ERROR_LENGTH]
    return replace(
        trace,
        status=end.status,
        outcome=outcome,
        seconds=end.seconds,
        error=error,
        error_by=error_by,
        answered_with=answered_with,
    )


def relayed_request(caller: Caller, method: str, route: str, model: str, upstream: str, *, bypassed: bool) -> Relayed:
    trace = _unplanned(caller, method, route, dt.datetime.now().astimezone())
    if method != "POST" or not trace.api:
        why = "the gateway does not edit this route"
    elif bypassed:
        why = "the client asked for a bypass"
    else:
        why = "the gateway failed to prepare it"
        trace = replace(trace, warnings=(f"{why}; the log has the cause",))
    # The request is not read, so an error that quotes it may be off the record, and stays off the disk.
    return Relayed(caller, replace(trace, model=model[:_MAX_NAME], upstream=upstream, unedited=why, texts_in="ram"))


def _unplanned(caller: Caller, method: str, route: str, now: dt.datetime) -> Trace:
    adapter = EDITED_ROUTES.get(route) or COUNTING_ROUTES.get(route)
    shown = Cleaner(caller.keys).text(f"{method} {route}")[:_MAX_NAME]
    api = adapter.name if adapter else ""
    return Trace(trace_id(now), now.timestamp(), api, exact=tokens.is_exact(), outcome=WAITING, route=shown)


def traced_refusal(caller: Caller, method: str, route: str, error: RequestError, now: dt.datetime) -> TracedRequest:
    """Describes a request that the gateway itself refused, and so never assembled."""
    cleaner = Cleaner(caller.keys)
    error_by = "connection" if error.status in (502, 504) else "gateway"
    trace = replace(
        _unplanned(caller, method, route, now),
        status=error.status,
        outcome="refused",
        error=cleaner.text(str(error))[:MAX_ERROR_LENGTH],
        error_by="limit" if isinstance(error, LimitError) else error_by,
    )
    if not (isinstance(error, LimitError) and error.profiled):
        return TracedRequest(trace)
    profiled, request, settings = error.profiled, error.profiled.request, caller.tenant.settings.traces
    trace = replace(trace, model=request.model[:_MAX_NAME], client=profiled.client.name, tokens_before=request.tokens)
    if not settings.text or caller.tenant.erased.are_in(request):
        return TracedRequest(trace)
    trace = replace(trace, prompt=cleaner.text(prompt_excerpt(profiled)), texts_in=texts_in(profiled, settings))
    return TracedRequest(trace, Exchange(caller, profiled) if settings.bodies else None)


def print_line(flow: Flow, trace: Trace) -> None:
    """Logs the request's one line on the console."""
    settings = flow.tenant.settings
    about = "" if trace.exact else "~"
    shadow = " (shadow)" if trace.shadow else ""
    words = [
        f"{trace.api} {trace.model} {trace.status or '-'}",
        f"{trace.kind}/{trace.bootstrap}",
        f"{about}{trace.tokens_before:,} -> {about}{trace.tokens_after:,} tokens{shadow}",
        f"{len(trace.snippets)} snippets" if trace.snippets else "",
        f"{trace.tokens_folded:,} folded" if trace.tokens_folded else "",
        "no memory" if trace.memory.startswith("none") else "",
        f"{trace.outcome} {flow.problem}".strip() if trace.outcome != "complete" else "",
        f"{trace.seconds:.2f}s",
        f"tenant {flow.tenant.name}" if settings.tenants or settings.agents else "",
        f"trace {trace.id}",
    ]
    fields = {"tenant": flow.tenant.name, "trace": trace.id} | {name: getattr(trace, name) for name in _LOGGED_FIELDS}
    log.info("%s", "  ".join(filter(None, words)), extra={"fields": fields})
    if (access := flow.context.access).is_warning:
        warn_now_and_then(access.reason, f"Workspace memory was withheld: {access.reason}.")
    if settings.memory.print_hint:
        for chunk in flow.memory_shown:
            log.info("[Memory] %s:%d %s", chunk.path, chunk.start, redact(chunk.text))
