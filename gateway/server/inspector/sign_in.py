"""Serves the pages that need no key: why a browser was refused, and signing out.

A browser keeps the key as an HTTP Basic password, which it sends to this port alone. It offers no way to forget one,
so signing out has it replace the key with `_SIGNED_OUT`, which only `sign_out` accepts.
"""

from base64 import b64encode
from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gateway.errors import RequestError
from gateway.server.inspector.page_request import HOME, SECURITY_HEADERS
from gateway.server.inspector.rendering import render
from gateway.server.pages import ASK_FOR_PASSWORD

_SIGNED_OUT = "Basic " + b64encode(b"signed-out:signed-out").decode()


def refusal(error: RequestError, headers: Mapping[str, str], home: str) -> Response:
    if error.status != 401:
        return _page(error.status, "refused", home, str(error))
    was_given = headers.get("authorization", _SIGNED_OUT) != _SIGNED_OUT
    return _page(401, "wrong key" if was_given else "no key", home, headers=ASK_FOR_PASSWORD)


def sign_out(request: Request) -> Response:
    if request.headers.get("authorization") != _SIGNED_OUT:
        return Response(status_code=401, headers=SECURITY_HEADERS | ASK_FOR_PASSWORD)
    return Response(status_code=204, headers=SECURITY_HEADERS | {"clear-site-data": '"cache"'})


def signed_out(_: Request) -> Response:
    return _page(200, "signed out", HOME)


def _page(status: int, state: str, home: str, message: str = "", headers: Mapping[str, str] | None = None) -> Response:
    html = render("sign_in", state=state, home=home, message=message)
    return HTMLResponse(html, status, {**SECURITY_HEADERS, **(headers or {})})
