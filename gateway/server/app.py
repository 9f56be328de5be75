"""The ASGI application checks the Host and Origin, identifies the caller, and picks the route."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import ModuleType

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from gateway.billing.limits import LimitError, check
from gateway.errors import RequestError, StateError
from gateway.runtime.accounts import Connection
from gateway.runtime.auth import Caller
from gateway.runtime.jobs import Jobs
from gateway.runtime.process import Runtime
from gateway.server.metrics import Metrics
from gateway.server.proxy.downstream import ClientLeftError, Downstream
from gateway.server.proxy.handler import check_rate, handle
from gateway.server.proxy.passthrough import pass_through_socket
from gateway.server.proxy.upstream import Upstream
from gateway.server.spans import open_spans
from gateway.server.urls import ASK_FOR_PASSWORD, home_of, is_public, take_prefixes, with_provider
from gateway.state.locations import is_operators
from gateway.wire.rawjson import dump

log = logging.getLogger("gateway.requests")

_PROBES = ("/healthz", "/readyz")
_ASK_FOR_PASSWORD = [(name.encode(), value.encode()) for name, value in ASK_FOR_PASSWORD.items()]
_POLICY_VIOLATION = 1008


class App:
    """Serves model requests on bare ASGI for speed, and the gateway's own routes through Starlette."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._upstream = Upstream()
        self._inspector: ASGIApp | None = None
        self._metrics = Metrics(runtime)
        runtime.after_reply.observers.append(self._metrics.observe)
        self._spans = open_spans()
        if self._spans:
            runtime.after_reply.observers.append(self._spans.observe)
        routes = [Route("/metrics", self._scrape), Route("/gateway/providers", self._providers)]
        self._own = Starlette(routes=routes, lifespan=self._lifespan)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        await asyncio.to_thread(self._runtime.start)
        jobs = Jobs(self._runtime)
        try:
            yield
        finally:
            await self._upstream.close()
            await asyncio.to_thread(jobs.close)
            await asyncio.to_thread(self._runtime.close)
            if self._spans:
                await asyncio.to_thread(self._spans.close)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._own(scope, receive, send)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        take_prefixes(scope, headers)
        if scope["type"] == "websocket":
            return await self._socket(WebSocket(scope, receive, send), headers)
        path, caller = scope["path"].rstrip("/"), None
        is_page = path in ("/gateway", "/metrics") or path.startswith("/gateway/")
        is_browser = headers.get("accept", "").startswith("text/html")
        client = Downstream(scope, headers, receive, send)
        try:
            self._runtime.auth.check_host_and_origin(headers)
            if path in _PROBES:
                return await self._probe(path, client)
            if is_browser and scope["method"] == "GET" and path in ("", "/v1"):
                return await client.answer(302, [(b"location", home_of(scope).encode())], b"")
            if is_public(path):
                return await self._page(scope, receive, send)
            caller = await self._caller(scope, headers)
            if is_page:
                scope["caller"] = replace(caller, shares_url=False)
                await self._page(scope, receive, send)
            elif path == "/mcp":
                await check_rate(caller, self._runtime)
                await (await _loaded("mcp")).serve_http(caller.tenant, scope, receive, send)
            else:
                await handle(caller, client, self._runtime, self._upstream)
        except RequestError as error:
            log.warning("%s %s %d %s", scope["method"], path[:200], error.status, error)
            if is_page and is_browser:
                page: ASGIApp = (await _loaded("inspector")).refusal(error, headers, home_of(scope))
                return await page(scope, receive, send)
            if not (is_page or client.status or path == "/favicon.ico"):
                self._trace_refusal(caller, client, error)
            await client.refuse(error, _ASK_FOR_PASSWORD if is_page and error.status == 401 else None)
        except ClientLeftError:
            log.info("%s %s abandoned by the client", scope["method"], path[:200])

    async def _caller(self, scope: Scope, headers: Mapping[str, str]) -> Caller:
        # `gateway serve` gives each connection its own. Under another server, each request is looked up.
        connection: Connection = scope.get("state", {}).get("connection") or Connection()
        account = partial(connection.account, scope.get("client"), scope.get("server"))
        caller = await self._runtime.auth.authenticate(headers, account)
        return caller.at_agents_url(scope["agent"])

    def _trace_refusal(self, caller: Caller | None, client: Downstream, error: RequestError) -> None:
        """Lists a refusal among its tenant's requests, or among the operator's if its caller is unknown."""
        caller = caller or self._runtime.auth.operator(client.headers)
        if isinstance(error, LimitError) and error.profiled:
            caller, _ = caller.routed(error.profiled)
        self._runtime.after_reply.list_as_refused(caller, client.method, client.path, error)

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serves one of the gateway's own pages, which finds its `Caller` in `scope["caller"]`."""
        if scope["path"].rstrip("/") in ("/metrics", "/gateway/providers"):
            await self._own(scope, receive, send)
        else:
            self._inspector = self._inspector or (await _loaded("inspector")).inspector(self._runtime)
            await self._inspector(scope, receive, send)

    def _scrape(self, request: Request) -> Response:
        shown = self._metrics.seen_by(request.scope["caller"])
        return Response(generate_latest(shown), media_type=CONTENT_TYPE_LATEST)

    def _providers(self, request: Request) -> Response:
        """Lets `gateway setup` and `gateway doctor` tell this gateway from anything else on the port."""
        tenant, config = request.scope["caller"].tenant, self._runtime.launch.config
        shown = str(config.resolve()) if config and is_operators(tenant.name) else None
        return JSONResponse({"config": shown, "providers": [each.name for each in tenant.settings.upstream.providers]})

    async def _socket(self, socket: WebSocket, headers: Mapping[str, str]) -> None:
        try:
            self._runtime.auth.check_host_and_origin(headers)
            caller = await self._caller(socket.scope, headers)
            await check_rate(caller, self._runtime)
            caller, model = with_provider(caller, socket.scope), socket.query_params.get("model", "")
            destination = caller.destination(model)
            await self._runtime.in_thread(partial(check, caller.payer, self._runtime.spend, destination, model))
            await pass_through_socket(socket, caller, destination, self._upstream)
        except RequestError as error:
            log.warning("WebSocket %s refused: %s", socket.scope["path"][:200], error)
            await socket.close(_POLICY_VIOLATION)

    async def _probe(self, path: str, client: Downstream) -> None:
        """Answers a health probe.

        A replica without its database can still serve, so it stays ready and reports that.
        """
        is_ready = self._runtime.is_ready
        state = {"status": "ready" if is_ready else "indexing"}
        if path == "/readyz":
            state["database"] = "down"
            with suppress(StateError):
                await asyncio.to_thread(self._runtime.database.query, "SELECT 1")
                state["database"] = "up"
        await client.answer(200 if is_ready else 503, [(b"content-type", b"application/json")], dump(state))


async def _loaded(name: str) -> ModuleType:
    """Imports the inspector or MCP on first use. They are slow to import, and many gateways never need them."""
    return await asyncio.to_thread(import_module, f"gateway.server.{name}")
