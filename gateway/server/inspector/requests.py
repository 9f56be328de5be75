"""Renders the list of requests, and one request's trace."""

from collections.abc import Callable, Collection, Mapping

from starlette.responses import RedirectResponse, Response

from gateway.assemble.access import WORKSPACE
from gateway.errors import RequestError
from gateway.ledger.lookup import RETRY_SECONDS
from gateway.runtime.bodies.loading import Bodies, load_bodies
from gateway.runtime.result import first_trace_id
from gateway.server.inspector.comparison import compare, turn_text
from gateway.server.inspector.page_request import PAGE_SIZE, PageRequest
from gateway.server.inspector.request_search import has_failed, is_id_part, matcher
from gateway.state.trace import Trace
from gateway.state.traces import is_trace_id

MAX_SCANNED = 1000
"""A filter scans at most this many traces for a page, which bounds its cost in a large store."""

_FILTERS: Mapping[str, tuple[str, Callable[[Trace], bool]]] = {
    "": ("All requests", lambda trace: True),
    "injected": ("With snippets", lambda trace: bool(trace.snippets or trace.resent)),
    "bare": ("Tasks without snippets", lambda trace: trace.kind == "task" and not (trace.snippets or trace.resent)),
    "light": ("Sent light", lambda trace: trace.bootstrap == "light"),
    "problems": ("Problems", lambda trace: bool(trace.warnings or trace.files_suspected) or has_failed(trace)),
}


def listing(page_request: PageRequest) -> Response:
    query, show, before = page_request.asked("q"), page_request.asked("show"), page_request.asked("before")
    store, wanted = page_request.tenant.traces, query.lower()
    if is_trace_id(wanted):
        return RedirectResponse(f"{page_request.home}requests/{wanted}", 303)
    if show not in _FILTERS or (before and not is_trace_id(before)):
        raise RequestError(400, "This address names a filter or a place that the list does not have.")
    matches, passes = matcher(query), _FILTERS[show][1]
    traces, older = store.page(lambda trace: passes(trace) and matches(trace), PAGE_SIZE, MAX_SCANNED, before)
    if older and not traces and is_id_part(wanted):
        traces = list(filter(passes, store.newest(PAGE_SIZE, before=older, waiting=True, id_part=wanted)))
        older = traces[-1].id if traces else older
    filters = {name: label for name, (label, _) in _FILTERS.items()}
    return page_request.page(
        "requests", traces=traces, older=older, filters=filters, is_live=not (query or show or before)
    )


def one(page_request: PageRequest) -> Response:
    traces, trace = page_request.tenant.traces, find_trace(page_request, page_request.id)
    diffs = {change.diff: traces.diff(change.diff) for hook in trace.hooks for change in hook.changes if change.diff}
    bodies, shown = load_bodies(traces, trace), dict[str, object](rounds=())
    if bodies:
        rounds = ("\n\n".join(turn_text(bodies.adapter.turn(raw)) for raw in turns) for turns in bodies.rounds)
        shown = {
            "comparison": compare(bodies.adapter, bodies.received, bodies.sent or bodies.received),
            "was_sent": bodies.sent is not None,
            "rounds": list(zip(bodies.stored.rounds, rounds, strict=True)),
        }
    return page_request.page(
        "request",
        trace=trace,
        diffs=diffs,
        sources=sources_of(page_request, trace),
        bodies=bodies,
        first_try=_first_try(page_request, trace) if trace.resent else None,
        **shown,
    )


def as_json(page_request: PageRequest) -> Response:
    """Returns one of a request's stored bodies."""
    bodies = find_bodies(page_request, page_request.id)
    body = {"received": bodies.received, "sent": bodies.sent}.get(page_request.request.path_params["side"])
    if body is None:
        raise RequestError(404, "This request has no such body.")
    return Response(body, media_type="application/json")


def find_trace(page_request: PageRequest, trace_id: str) -> Trace:
    trace = page_request.tenant.traces.get(trace_id, waiting=True) if is_trace_id(trace_id) else None
    if trace is None:
        raise RequestError(404, "There is no such request. Its trace is deleted with age, and by a purge.")
    return trace


def find_bodies(page_request: PageRequest, trace_id: str) -> Bodies:
    bodies = load_bodies(page_request.tenant.traces, find_trace(page_request, trace_id))
    if bodies is None:
        raise RequestError(404, "The text of this request is not kept, or no longer held.")
    return bodies


def _first_try(page_request: PageRequest, retry: Trace) -> Trace | None:
    """Returns the trace of the request that chose the snippets which a retry sent again."""
    since = first_trace_id(retry.created - RETRY_SECONDS)
    earlier = page_request.tenant.traces.newest(MAX_SCANNED, before=retry.id, after=since, waiting=True)
    return next((trace for trace in earlier if trace.entry == retry.entry and trace.snippets), None)


def sources_of(page_request: PageRequest, trace: Trace) -> Collection[str]:
    """Returns the files that snippets can link to. An embedded MEMORY.md has other line numbers, so it gets no link."""
    tenant_memory = page_request.tenant.memory
    return tenant_memory.workspace.corpus.documents() if tenant_memory and trace.memory == WORKSPACE else ()
