"""Describes requests as traces and console lines, and stores the traces without any erased text."""

import datetime as dt
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from gateway import tokens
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

log = logging.getLogger("gateway.requests")

MAX_ERROR_LENGTH = 2000
_MAX_NAME = 200
_LOGGED_FIELDS = ("api", "model", "status", "outcome", "kind", "bootstrap", "tokens_before", "tokens_after", "seconds")


@dataclass(frozen=True, slots=True)
class TracedRequest:
    trace: Trace
    exchange: Exchange | None = None
    """Holds the request's bodies, if they are to be kept."""
    diffs: Mapping[str, str] = field(default_factory=dict)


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
    exchange = Exchange(flow.caller, flow.profiled, flow.body, tuple(flow.rounds)) if settings.keeps_bodies else None
    return TracedRequest(trace, exchange, diffs)


def _with_reply(trace: Trace, flow: Flow, *, with_text: bool) -> Trace:
    outcome = _outcome(flow)
    error, error_by = _error(flow, with_text=with_text)
    warnings = [*trace.warnings, *flow.warnings]
    warnings += [f"the overwrite guard blocked a call of {call}" for call in flow.blocked_calls]
    if flow.problem:
        warnings.append(flow.problem)
    return replace(
        trace,
        warnings=tuple(warnings),
        status=flow.status,
        outcome=outcome,
        tool_calls=tuple(flow.tool_calls),
        blocked_calls=tuple(flow.blocked_calls),
        first_byte_seconds=flow.first_byte_seconds,
        seconds=flow.seconds,
        bill=flow.bill(),
        error=error,
        error_by=error_by,
    )


def _outcome(flow: Flow) -> str:
    reply = flow.reply()
    if reply.complete:  # even if the client hung up between a stream's last event and its last byte
        return "complete"
    if flow.ending:
        return flow.ending
    if flow.status != 200:
        return "refused"
    return "failed" if reply.error else "incomplete"


def _error(flow: Flow, *, with_text: bool) -> tuple[str, str]:
    """Returns why a request failed, and who said so. A provider's message may quote the prompt, or the key."""
    if said := flow.upstream_error or flow.reply().error:
        cleaned = Cleaner(flow.caller.secrets(flow.request.model)).text(said) if with_text else ""
        return cleaned[:MAX_ERROR_LENGTH], "upstream"
    if flow.problem:
        return flow.problem, "connection"
    return "", "upstream" if flow.status not in (0, 200) else ""


def traced_refusal(caller: Caller, method: str, route: str, error: RequestError, now: dt.datetime) -> TracedRequest:
    """Describes a request that the gateway itself refused, and so never assembled."""
    cleaner = Cleaner(caller.keys)
    adapter = EDITED_ROUTES.get(route) or COUNTING_ROUTES.get(route)
    error_by = "connection" if error.status in (502, 504) else "gateway"
    trace = Trace(
        trace_id(now),
        now.timestamp(),
        adapter.name if adapter else "",
        exact=tokens.is_exact(),
        status=error.status,
        outcome="refused",
        error=cleaner.text(str(error))[:MAX_ERROR_LENGTH],
        error_by="limit" if isinstance(error, LimitError) else error_by,
        route=cleaner.text(f"{method} {route}")[:_MAX_NAME],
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
