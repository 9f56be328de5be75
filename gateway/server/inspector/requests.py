"""Renders the list of requests, one request's trace, and the playground."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from gateway.assemble.access import WORKSPACE
from gateway.errors import RequestError
from gateway.language.terms import fold
from gateway.ledger.lookup import RETRY_SECONDS
from gateway.resources import BUNDLED
from gateway.runtime.auth import Caller
from gateway.runtime.bodies import Bodies, load_bodies
from gateway.runtime.rewrite import preview
from gateway.server.inspector.comparison import compare, turn_text
from gateway.server.inspector.page_request import MAX_SCANNED, PAGE_SIZE, PageRequest
from gateway.state.trace import INTERRUPTED, WAITING, Trace
from gateway.state.traces import id_at, is_trace_id
from gateway.wire import ADAPTERS

_Test = Callable[[Trace], bool]

_WORDS = re.compile(r'["“「]([^"”」]+)["”」]|(\S+)')
_STATUS = re.compile(r"200|[45](?:\d\d|xx)")
_ID_PART = re.compile(r"[0-9a-f]{4,}")
# An id starts with a time, so a shorter number would often be found in unrelated ones.
_UNMISTAKABLE = re.compile(r"(?=.*\d)[0-9a-f]{8,}")
_FAILURES = ("failed", "fail", "failure", "error", "errors", "失败", "错误")
_OUTCOMES = ("complete", "incomplete", "refused", "abandoned", WAITING, INTERRUPTED)

_APIS = {"": "Guess the API", "chat": "Chat Completions", "responses": "Responses", "messages": "Anthropic Messages"}


def has_failed(trace: Trace) -> bool:
    return trace.outcome not in ("complete", WAITING)


def _has_problem(trace: Trace) -> bool:
    return bool(trace.warnings or trace.files_suspected) or trace.outcome != "complete"


def is_id_part(query: str) -> bool:
    """Returns whether the whole query is almost certainly part of a trace id."""
    return bool(_UNMISTAKABLE.fullmatch(query))


def _matchers(query: str, passes: _Test) -> Iterator[_Test]:
    """Yields the tests to try in turn, until one finds a request. Each includes the list's filter, `passes`.

    A query of only statuses and outcomes means those first. Otherwise each word may also be in the text.
    """
    found = _WORDS.findall(fold(query))
    states = [state for _, word in found if (state := _state_named(word))]
    if states and len(states) == len(found):
        yield lambda trace: passes(trace) and all(state(trace) for state in states)
    tests = [_in_text(quoted) if quoted else _test(word) for quoted, word in found]
    yield lambda trace: passes(trace) and all(test(trace) for test in tests)


def _state_named(word: str) -> _Test | None:
    if _STATUS.fullmatch(word):
        return lambda trace: str(trace.status).startswith(word.rstrip("x"))
    if word in _FAILURES:
        return has_failed
    if word in _OUTCOMES:
        return lambda trace: trace.outcome == word
    return None


def _test(word: str) -> _Test:
    in_text = _in_text(word)
    if state := _state_named(word):
        return lambda trace: state(trace) or in_text(trace)
    if is_id_part(word):
        return lambda trace: word in trace.id or trace.conversation.startswith(word) or in_text(trace)
    if _ID_PART.fullmatch(word):
        return lambda trace: word in trace.id[-10:] or trace.id.startswith(word) or in_text(trace)
    return in_text


def _in_text(words: str) -> _Test:
    return lambda trace: words in fold(f"{trace.prompt}\n{trace.model} {trace.client} {trace.route}\n{trace.error}")


_FILTERS: Mapping[str, tuple[str, _Test]] = {
    "": ("All requests", lambda trace: True),
    "injected": ("With snippets", lambda trace: bool(trace.snippets or trace.resent)),
    "bare": ("Tasks without snippets", lambda trace: trace.kind == "task" and not (trace.snippets or trace.resent)),
    "light": ("Sent light", lambda trace: trace.bootstrap == "light"),
    "problems": ("Problems", _has_problem),
}


def listing(page_request: PageRequest) -> Response:
    query, show, before = page_request.asked("q"), page_request.asked("show"), page_request.asked("before")
    store, wanted = page_request.tenant.traces, query.lower()
    if is_trace_id(wanted):
        return RedirectResponse(f"{page_request.home}requests/{wanted}", 303)
    if show not in _FILTERS or (before and not is_trace_id(before)):
        raise RequestError(400, "This address names a filter or a place that the list does not have.")
    passes = _FILTERS[show][1]
    for matches in _matchers(query, passes):
        traces, older = store.page(matches, PAGE_SIZE, MAX_SCANNED, before)
        if traces:
            break
    if older and len(traces) < PAGE_SIZE and is_id_part(wanted):
        room = PAGE_SIZE - len(traces)
        further = store.named(wanted, room, older)
        traces += filter(passes, further)
        if further:
            older = further[-1].id if len(further) == room else ""
    filters = {name: label for name, (label, _) in _FILTERS.items()}
    return page_request.page(
        "requests",
        traces=traces,
        balances=store.balances(traces),
        older=older,
        filters=filters,
        is_live=not (query or show or before),
    )


def one(page_request: PageRequest) -> Response:
    traces, trace = page_request.tenant.traces, find_trace(page_request, page_request.id)
    diffs = {change.diff: traces.diff(change.diff) for hook in trace.hooks for change in hook.changes if change.diff}
    bodies = load_bodies(traces, trace)
    shown: dict[str, object] = {"rounds": ()}
    if bodies:
        rounds = ("\n\n".join(turn_text(bodies.adapter.turn(raw)) for raw in turns) for turns in bodies.rounds)
        shown = {
            "comparison": compare(bodies.adapter, bodies.received, bodies.sent or bodies.received, bodies.lost_tokens),
            "was_sent": bodies.sent is not None,
            "rounds": list(zip(bodies.stored.rounds, rounds, strict=True)),
        }
    return page_request.page(
        "request",
        trace=trace,
        diffs=diffs,
        sources=sources_of(page_request, trace),
        bodies=bodies,
        balances=traces.balances([trace]),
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
    since = id_at(retry.created - RETRY_SECONDS)
    earlier = page_request.tenant.traces.newest(MAX_SCANNED, before=retry.id, after=since, waiting=True)
    return next((trace for trace in earlier if trace.entry == retry.entry and trace.snippets), None)


def sources_of(page_request: PageRequest, trace: Trace) -> Collection[str]:
    """Returns the files that snippets can link to. An embedded MEMORY.md has other line numbers, so it gets no link."""
    workspace = page_request.tenant.workspace
    return workspace.corpus.documents() if workspace and trace.memory == WORKSPACE else ()


def blank_playground(page_request: PageRequest) -> Response:
    if trace_id := page_request.asked("request"):
        bodies = find_bodies(page_request, trace_id)
        return _playground_result(page_request, bodies.received.decode(), bodies.adapter.name, bodies)
    text = (BUNDLED / "config/request.json").read_text(encoding="utf-8") if _is_request(page_request) else ""
    return _playground_page(page_request, 200, text, "", trace=None, problem="")


def tried_in_playground(page_request: PageRequest) -> Response:
    try:
        bodies = find_bodies(page_request, page_request.asked("request"))
    except RequestError:
        bodies = None
    response = _playground_result(
        page_request, page_request.form.get("text", ""), page_request.form.get("api", ""), bodies
    )
    # A browser cannot go Back to the answer to a form unless it may keep a copy.
    response.headers["cache-control"] = "private, no-cache"
    return response


def _is_request(page_request: PageRequest) -> bool:
    return page_request.asked("as") == "request" or bool(page_request.asked("request"))


def _playground_result(page_request: PageRequest, text: str, api: str, earlier: Bodies | None) -> Response:
    model = page_request.form.get("model", "").strip() or "playground"
    plain = {"model": model, "messages": [{"role": "user", "content": text}]}
    try:
        if not text.strip():
            raise RequestError(400, "Type something first.")
        raw = (text if _is_request(page_request) else json.dumps(plain)).encode()
        shown = preview(_as_earlier(page_request.caller, earlier), raw, ADAPTERS.get(api))
    except RequestError as error:
        return _playground_page(page_request, error.status, text, api, trace=None, problem=str(error))
    flow = shown.flow
    return _playground_page(
        page_request,
        200,
        text,
        api,
        problem="",
        trace=shown.trace,
        diffs=shown.diffs,
        sources=sources_of(page_request, shown.trace),
        added_tokens=flow.context.added_tokens,
        injected=flow.plan.injection.text,
        comparison=compare(flow.adapter, raw, flow.body, {}),
        balances={},
        was_sent=True,
        body=flow.body.decode(),
    )


def _as_earlier(caller: Caller, earlier: Bodies | None) -> Caller:
    """Returns the caller with the provider and headers of the request that is tried again."""
    if earlier is None:
        return caller
    named = (each for each in caller.tenant.settings.upstream.providers if each.name == earlier.stored.provider)
    return replace(caller, headers=earlier.stored.headers, provider=next(named, None))


def _playground_page(page_request: PageRequest, status: int, text: str, api: str, **values: object) -> Response:
    typed = {"text": text, "api": api, "model": page_request.form.get("model", "")}
    return page_request.page("playground", status, is_request=_is_request(page_request), apis=_APIS, **typed, **values)
