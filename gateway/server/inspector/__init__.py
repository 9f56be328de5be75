"""Serves the web inspector, whose pages are rendered on the server with all text escaped. See docs/inspector.md."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route, Router

from gateway.errors import RequestError
from gateway.runtime.process import Runtime
from gateway.server.inspector import memories, reports, requests
from gateway.server.inspector.page_request import HOME, SECURITY_HEADERS, PageRequest, endpoint
from gateway.server.inspector.rendering import render
from gateway.server.urls import ASK_FOR_PASSWORD, home_of

_STATIC = {
    "inspector.css": "text/css",
    "inspector.js": "text/javascript",
    "forms.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
# A browser keeps the key as an HTTP Basic password, which it sends to this port alone. It offers no way to forget one,
# so signing out has it replace the key with this, which only `_sign_out` accepts.
_SIGNED_OUT = "Basic " + b64encode(b"signed-out:signed-out").decode()


def refusal(error: RequestError, headers: Mapping[str, str], home: str) -> Response:
    """Returns the page that tells a browser why it was refused."""
    if error.status != 401:
        return _sign_in_page(error.status, "refused", home, str(error))
    was_given = headers.get("authorization", _SIGNED_OUT) != _SIGNED_OUT
    return _sign_in_page(401, "wrong key" if was_given else "no key", home, headers=ASK_FOR_PASSWORD)


def _sign_out(request: Request) -> Response:
    if request.headers.get("authorization") != _SIGNED_OUT:
        return Response(status_code=401, headers=SECURITY_HEADERS | ASK_FOR_PASSWORD)
    return Response(status_code=204, headers=SECURITY_HEADERS | {"clear-site-data": '"cache"'})


def _signed_out(_: Request) -> Response:
    return _sign_in_page(200, "signed out", HOME)


def _sign_in_page(
    status: int, state: str, home: str, message: str = "", headers: Mapping[str, str] | None = None
) -> Response:
    html = render("sign_in", state=state, home=home, message=message)
    return HTMLResponse(html, status, {**SECURITY_HEADERS, **(headers or {})})


def _static(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _STATIC:
        return Response(status_code=404)
    return Response((Path(__file__).parent / "static" / name).read_bytes(), 200, SECURITY_HEADERS, _STATIC[name])


def _missing(page_request: PageRequest) -> Response:
    path = page_request.request.url.path
    if path.endswith("/") and path.startswith(HOME) and page_request.request.method == "GET":
        return RedirectResponse((page_request.home + path.removeprefix(HOME)).rstrip("/"))
    raise RequestError(404, "There is no such page.")


_PAGES: list[tuple[str, str, Callable[[PageRequest], Response]]] = [
    ("GET", "", requests.listing),
    ("GET", "requests/{id}", requests.one),
    ("GET", "requests/{id}/{side}", requests.as_json),
    ("GET", "savings", reports.savings_page),
    ("GET", "playground", requests.blank_playground),
    ("POST", "playground", requests.tried_in_playground),
    ("GET", "memories", memories.listing),
    ("POST", "memories", memories.act),
    ("GET", "erase", memories.confirm_erasing),
    ("POST", "erase", memories.erase),
    ("GET", "memories/{id}", memories.one),
    ("POST", "memories/{id}/pin", memories.pin),
    ("POST", "memories/{id}/edit", memories.edit),
    ("POST", "memories/{id}/forget", memories.forget),
    ("POST", "memories/{id}/unlink", memories.unlink),
    ("POST", "add", memories.add),
    ("GET", "line", memories.own_line),
    ("POST", "line", memories.change_line),
    ("GET", "source", reports.source_page),
    ("GET", "audit", reports.audit_page),
    ("GET", "emotions", reports.emotions_page),
    ("GET", "review", memories.queue),
    ("POST", "review", memories.decide),
    ("GET", "changes", memories.changes),
    ("POST", "changes", memories.undo),
    ("GET", "backups", memories.changes),  # the page's address in earlier releases
    ("POST", "backups", memories.undo),
    ("GET", "{rest:path}", _missing),
]


def inspector(runtime: Runtime) -> Router:
    routes = []
    for path, public in {"static/{name}": _static, "sign-out": _sign_out, "signed-out": _signed_out}.items():
        routes += [Route(HOME + path, public), Route(f"{HOME}{path}/", public)]
    for method, path, handler in _PAGES:
        routes.append(Route(HOME + path, endpoint(runtime, handler), methods=[method]))
    routes.append(Route(HOME.rstrip("/"), lambda request: RedirectResponse(home_of(request.scope))))
    return Router(routes)
