"""Wraps the inspector's handlers with origin checks, form parsing, error pages and security headers."""

import datetime as dt
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gateway.assemble.access import WORKSPACE
from gateway.assemble.tenant import Tenant
from gateway.assemble.tracing import MAX_SNIPPET_LENGTH
from gateway.billing.limits import banners, limits_seen_by
from gateway.billing.spending import weeks_loss
from gateway.cache import MEGABYTE
from gateway.errors import GatewayError, RequestError, StateError, WorkspaceError
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import Memory, UnknownMemoryError
from gateway.memory.upkeep.operations import Upkeep
from gateway.runtime.auth import Caller
from gateway.runtime.process import Runtime
from gateway.server.inspector.rendering import render
from gateway.server.urls import home_of
from gateway.state.files import is_own
from gateway.state.locations import DEFAULT_TENANT, is_operators, with_own_commands
from gateway.state.trace import Trace
from gateway.state.traces import is_origin

HOME = "/gateway/"
PAGE_SIZE = 50
MAX_SCANNED = 1000
"""A page scans at most this many traces, which bounds its cost in a large store."""
LARGEST_FORM = 8 * MEGABYTE
_MAX_FIELDS = 20 + PAGE_SIZE
_LISTS = ("memories", "changes")
_LIST_FIELDS = ("q", "from", "to", "show", "skip", "page")
SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    # With no-referrer, a browser would send its own forms with `Origin: null`.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def injected_memories(trace: Trace) -> set[str]:
    """Returns the opening of each recorded memory that a request was sent."""
    recalled = trace.recall.snippets if trace.recall else ()
    return {snippet.text[:MAX_SNIPPET_LENGTH] for snippet in (*trace.snippets, *recalled) if is_own(snippet.path)}


@dataclass(frozen=True)
class PageRequest:
    """Gives a page handler its inputs. Handlers run in a thread, and may block."""

    runtime: Runtime
    request: Request
    now: dt.datetime
    form: Mapping[str, str] = field(default_factory=dict)

    @property
    def caller(self) -> Caller:
        caller: Caller = self.request.scope["caller"]
        return caller

    @property
    def tenant(self) -> Tenant:
        return self.caller.tenant

    @property
    def home(self) -> str:
        """Returns the path that this agent's pages start with."""
        return home_of(self.request.scope)

    @property
    def agents(self) -> dict[str, str]:
        """Returns the home of each agent that the visitor may switch to, by name."""
        names = self.caller.config.settings.agents
        if not (names and is_operators(self.tenant.name)):
            return {}
        return {name: home_of(self.request.scope, name) for name in (DEFAULT_TENANT, *names)}

    @property
    def workspace(self) -> Workspace:
        return self.tenant.require_workspace()

    @property
    def upkeep(self) -> Upkeep:
        return Upkeep(self.tenant.store, self.runtime.database, self.tenant.row_key, self.tenant.settings, by="page")

    @property
    def back(self) -> str:
        """Returns the list to go back to, with its filter and page, as an address relative to `HOME`, or ""."""
        own = f"{self.request.url.path.removeprefix(HOME)}?{self.request.url.query}"
        given = self.form.get("back") or self.asked("back") or (own if self.request.method == "GET" else "")
        path, _, query = given.partition("?")
        fields = urlencode([pair for pair in parse_qsl(query) if pair[0] in _LIST_FIELDS])
        return f"{path}?{fields}".removesuffix("?") if path in _LISTS else ""

    @property
    def skip(self) -> int:
        """Returns how many rows come before the page that was asked for."""
        return (self.number("page") - 1) * PAGE_SIZE if self.number("page") else self.number("skip")

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def number(self, name: str) -> int:
        """Returns a non-negative integer from the query string, or 0."""
        given = self.asked(name)
        return int(given) if given.isdecimal() and len(given) < 10 else 0

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        html = render(template, page_request=self, home=self.home, notices=list(self._notices(template)), **values)
        html = with_own_commands(html, self.tenant.name, "<code>")
        return HTMLResponse(html.encode(errors="replace"), status)

    def memories_of(self, trace: Trace) -> list[tuple[str, Memory]]:
        """Returns the recorded memories that a request `Recorded` or was `Sent`, each with that label."""
        if self.tenant.workspace is None or trace.memory != WORKSPACE:
            return []
        memories, injected = self.tenant.store.all(), injected_memories(trace)
        recorded = [("Recorded", memory) for memory in memories if is_origin(trace, memory.time)]
        sent = [("Sent", memory) for memory in memories if memory.text[:MAX_SNIPPET_LENGTH] in injected]
        return recorded + sent

    def paged(self, name: str, rows: Sequence[object]) -> dict[str, object]:
        """Returns a template's values for the page of `rows` that was asked for, or else for the last page."""
        skip = min(self.skip, max(0, len(rows) - 1)) // PAGE_SIZE * PAGE_SIZE
        return {name: rows[skip : skip + PAGE_SIZE], "total": len(rows), "skip": skip, "size": PAGE_SIZE}

    def done(self, path: str, what: str, **fields: str) -> Response:
        """Reindexes after a change, and redirects so that reloading the page does not repeat it.

        If `path` is a list, it goes to the list that the form came from instead.
        """
        self.workspace.refresh()
        if self.back and path in _LISTS:
            path = self.back
        elif self.back:
            fields["back"] = self.back
        joint = "&" if "?" in path else "?"
        return RedirectResponse(f"{self.home}{path}{joint}{urlencode({'done': what, **fields})}", 303)

    def _notices(self, template: str) -> Iterator[tuple[str, str]]:
        # Errors in the settings may name other tenants' folders, so only the operator sees them.
        if self.runtime.reload_problem and is_operators(self.tenant.name):
            yield "The settings on disk were refused, and the old ones stay in use.", self.runtime.reload_problem
        settings = self.caller.config.settings
        limits = self.runtime.spend.measure(limits_seen_by(settings, self.tenant.name))
        yield from banners(limits, self.tenant.name, settings.limits.scheduled_share)
        loss = weeks_loss(self.runtime.database, self.tenant.row_key, settings, self.now.timestamp())
        if loss and (loss.is_open or template == "savings"):
            yield loss.headline, loss.advice
        if self.tenant.settings.server.shadow:
            yield "Shadow mode.", "Requests go out unchanged. The figures show what would have been sent."
        if workspace := self.tenant.workspace:
            if not workspace.ready.is_set():
                yield "Memory is being indexed.", "Until that is done, a search may miss some notes."
            if problems := workspace.problems:
                path, why = min(problems.items())
                others = f", nor can {len(problems) - 1} more" if len(problems) > 1 else ""
                yield f"{path} cannot be read{others}:", why


def endpoint(runtime: Runtime, handler: Callable[[PageRequest], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        page_request = PageRequest(runtime, request, dt.datetime.now().astimezone())
        try:
            if request.method == "POST":
                _check_origin(request.headers)
                page_request = replace(page_request, form=await run_in_threadpool(_fields, await _body(request)))
            response = await run_in_threadpool(handler, page_request)
        except (GatewayError, OSError) as error:
            status, message = explained(error)
            response = await run_in_threadpool(page_request.page, "error", status, message=message)
        for name, value in SECURITY_HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return answer


def explained(error: GatewayError | OSError) -> tuple[int, str]:
    match error:
        case RequestError():
            return error.status, str(error)
        case UnknownMemoryError():
            return 404, "No memory has this id. If it was forgotten or merged, it is listed under Changes."
        case StateError() | WorkspaceError():
            return 503, str(error)
        case OSError():
            return 503, f"The workspace cannot be changed: {error.strerror or error}. Check its permissions and disk."
        case _:
            return 400, str(error)


def _check_origin(headers: Mapping[str, str]) -> None:
    """Requires the same origin, because the authenticator also allows pages on other local ports.

    Sec-Fetch-Site is checked first, since it stays correct behind a proxy that rewrites Host.
    """
    if site := headers.get("sec-fetch-site"):
        is_same = site == "same-origin"
    else:
        is_same = "origin" in headers and urlsplit(headers["origin"]).netloc == headers.get("host")
    if not is_same:
        raise RequestError(403, "A change must come from one of the inspector's own pages. Nothing was changed.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > LARGEST_FORM:
                raise RequestError(413, f"A form may hold {LARGEST_FORM // MEGABYTE} MB. Use `gateway explain FILE`.")
    except ClientDisconnect:
        raise RequestError(400, "The form was cut short.") from None
    return bytes(body)


def _fields(body: bytes) -> dict[str, str]:
    try:
        pairs = parse_qsl(body.decode(), errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise RequestError(400, "The form cannot be read. Reload its page, and send it again.") from None
    return {name: value.replace("\r\n", "\n") for name, value in pairs}
