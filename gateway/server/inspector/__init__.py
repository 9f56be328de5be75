"""Serves the web inspector, whose pages are rendered on the server with all text escaped. See docs/inspector.md."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, Router

from gateway.errors import RequestError
from gateway.runtime.process import Runtime
from gateway.server.inspector import memories, reports, requests, sign_in
from gateway.server.inspector import memories as browse
from gateway.server.inspector import memories as maintenance
from gateway.server.inspector import memories as selection
from gateway.server.inspector import requests as playground
from gateway.server.inspector.page_request import HOME, SECURITY_HEADERS, PageRequest, endpoint
from gateway.server.pages import home_of

_STATIC = {
    "inspector.css": "text/css",
    "inspector.js": "text/javascript",
    "forms.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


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
    ("GET", "playground", playground.blank),
    ("POST", "playground", playground.tried),
    ("GET", "memories", browse.listing),
    ("POST", "memories", selection.act),
    ("GET", "erase", selection.confirm_erasing),
    ("POST", "erase", selection.erase),
    ("GET", "memories/{id}", memories.one),
    ("POST", "memories/{id}/pin", memories.pin),
    ("POST", "memories/{id}/edit", memories.edit),
    ("POST", "memories/{id}/forget", maintenance.forget),
    ("GET", "source", reports.source_page),
    ("GET", "audit", reports.page),
    ("GET", "emotions", reports.emotions_page),
    ("GET", "review", maintenance.queue),
    ("POST", "review", maintenance.decide),
    ("GET", "backups", maintenance.backups),
    ("POST", "backups", maintenance.restore),
    ("GET", "{rest:path}", _missing),
]


def inspector(runtime: Runtime) -> Router:
    served = partial(endpoint, runtime)
    routes = [Route(HOME + path, served(handler), methods=[method]) for method, path, handler in _PAGES]
    public = {"static/{name}": _static, "sign-out": sign_in.sign_out, "signed-out": sign_in.signed_out}
    routes[:0] = [Route(f"{HOME}{path}{slash}", handler) for path, handler in public.items() for slash in ("", "/")]
    return Router([*routes, Route(HOME.rstrip("/"), lambda request: RedirectResponse(home_of(request.scope)))])
