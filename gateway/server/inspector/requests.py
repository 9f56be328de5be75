"""The list of requests, and one request's trace."""

from collections.abc import Callable, Collection, Mapping

from starlette.responses import RedirectResponse, Response

from gateway.assemble.access import WORKSPACE
from gateway.errors import RequestError
from gateway.memory.terms import fold
from gateway.server.inspector.visit import HOME, PAGE_SIZE, Visit
from gateway.state.trace import Trace
from gateway.state.traces import is_trace_id

MOST_SCANNED = 1000
"""A filter looks at this many traces for one page, so that it costs the same in any store."""

_FILTERS: Mapping[str, tuple[str, Callable[[Trace], bool]]] = {
    "": ("All requests", lambda trace: True),
    "injected": ("With snippets", lambda trace: bool(trace.snippets)),
    "bare": ("Tasks without snippets", lambda trace: trace.kind == "task" and not trace.snippets),
    "light": ("Sent light", lambda trace: trace.bootstrap == "light"),
    "problems": (
        "Problems",
        lambda trace: bool(trace.warnings or trace.files_suspected) or trace.outcome != "complete",
    ),
}


def listing(visit: Visit) -> Response:
    query, show, before = visit.asked("q"), visit.asked("show"), visit.asked("before")
    if is_trace_id(query):
        return RedirectResponse(f"{HOME}requests/{query}", 303)
    if show not in _FILTERS or (before and not is_trace_id(before)):
        raise RequestError(400, "This address names a filter or a place that the list does not have.")
    words, passes = fold(query).split(), _FILTERS[show][1]

    def is_wanted(trace: Trace) -> bool:
        text = fold(f"{trace.prompt} {trace.model} {trace.client} {trace.conversation}") if words else ""
        return passes(trace) and all(word in text for word in words)

    traces, older = visit.tenant.traces.page(is_wanted, PAGE_SIZE, MOST_SCANNED, before)
    filters = {name: label for name, (label, _) in _FILTERS.items()}
    return visit.page("requests", traces=traces, older=older, filters=filters, is_live=not (query or show or before))


def one(visit: Visit) -> Response:
    traces = visit.tenant.traces
    trace = traces.get(visit.id) if is_trace_id(visit.id) else None
    if trace is None:
        raise RequestError(404, "There is no such trace. One is written when its reply ends, and dropped when old.")
    diffs = {change.diff: traces.diff(change.diff) for hook in trace.hooks for change in hook.changes if change.diff}
    return visit.page("request", trace=trace, diffs=diffs, sources=sources_of(visit, trace))


def sources_of(visit: Visit, trace: Trace) -> Collection[str]:
    """The files that a snippet can link to. A request's own MEMORY.md has the workspace's name, but not its lines."""
    holdings = visit.tenant.holdings
    return holdings.workspace.corpus.documents() if holdings and trace.memory == WORKSPACE else ()
