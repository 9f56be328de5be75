"""Serves the memory tools over the Model Context Protocol."""

import asyncio
import datetime as dt
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from gateway.assemble.tenant import Tenant
from gateway.errors import RequestError, StateError
from gateway.memory.tools import TOOLS, ToolResult
from gateway.memory.upkeep.value import Use
from gateway.runtime.memory_requests import call_tool, recorded_ids


def _server(tenant: Tenant) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.parameters,
                    annotations=types.ToolAnnotations(read_only_hint=not tool.writes, destructive_hint=tool.destroys),
                )
                for tool in TOOLS
            ]
        )

    async def on_call(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await asyncio.to_thread(_call, tenant, call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.is_error)

    return Server("context-gateway", version=version("context-gateway"), on_list_tools=list_tools, on_call_tool=on_call)


def _call(tenant: Tenant, name: str, arguments: object) -> ToolResult:
    now = dt.datetime.now().astimezone()
    result = call_tool(tenant, name, arguments, now)
    if ids := recorded_ids(result.chunks):
        with suppress(StateError):  # the count of uses only informs forgetting
            tenant.usage.note([Use(now, "", ids)])
    return result


async def serve_http(tenant: Tenant, scope: Scope, receive: Receive, send: Send) -> None:
    """Serves one stateless MCP request, so that any replica can answer and tenants never share a session."""
    if scope["method"] != "POST":
        raise RequestError(405, "MCP takes POST here: the gateway keeps no session and sends nothing unasked.")
    sessions = StreamableHTTPSessionManager(_server(tenant), json_response=True, stateless=True)
    async with sessions.run():
        await sessions.handle_request(scope, receive, send)


async def serve_stdio(tenant: Tenant) -> None:
    server = _server(tenant)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
