"""The gateway's own pages and metrics. Each route finds its `Caller` in `scope["caller"]`."""

import asyncio
import re
from urllib.parse import quote

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.runtime.process import Runtime
from gateway.server.metrics import Metrics
from gateway.server.spans import open_spans
from gateway.settings.server import AGENT_PREFIX
from gateway.state.locations import DEFAULT_TENANT, is_operators

ASK_FOR_PASSWORD = {"www-authenticate": 'Basic realm="gateway", charset="UTF-8"'}
_PUBLIC = re.compile(r"/gateway/(?:static/[\w.]+|sign-out|signed-out)")


def is_public(path: str) -> bool:
    """Returns whether a page needs no key. Such a page gets no `Caller`."""
    return bool(_PUBLIC.fullmatch(path))


def home_of(scope: Scope, agent: str | None = None) -> str:
    """Returns the path of the inspector, for `agent` or else the URL's own, with the key that the URL holds."""
    agent = agent or scope["agent"] or DEFAULT_TENANT
    prefix = "" if agent == DEFAULT_TENANT else AGENT_PREFIX + quote(agent, safe="")
    return f"{scope['key_prefix']}{prefix}/gateway/"


def own_routes(runtime: Runtime) -> list[BaseRoute]:
    metrics = Metrics(runtime)
    runtime.after_reply.observers.append(metrics.observe)
    if spans := open_spans():
        runtime.after_reply.observers.append(spans.observe)
        runtime.closers.append(spans.close)

    def scrape(request: Request) -> Response:
        return Response(generate_latest(metrics.seen_by(request.scope["caller"])), media_type=CONTENT_TYPE_LATEST)

    def providers(request: Request) -> Response:
        """Lets `gateway setup` and `gateway doctor` tell this gateway from anything else on the port."""
        tenant, config = request.scope["caller"].tenant, runtime.launch.config
        shown = str(config.resolve()) if config and is_operators(tenant.name) else None
        return JSONResponse({"config": shown, "providers": [each.name for each in tenant.settings.upstream.providers]})

    return [
        Route("/metrics", scrape),
        Route("/gateway/providers", providers),
        Route("/gateway{rest:path}", _OnFirstVisit(runtime)),
    ]


class _OnFirstVisit:
    """The inspector, which a gateway that nobody looks at never loads."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._inspector: ASGIApp | None = None

    def _load(self) -> ASGIApp:
        from gateway.server.inspector import inspector

        return inspector(self._runtime)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._inspector = self._inspector or await asyncio.to_thread(self._load)
        await self._inspector(scope, receive, send)
