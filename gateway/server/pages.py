"""The gateway's own pages and metrics. Each route finds its `Visitor` in `scope["visitor"]`."""

from starlette.routing import BaseRoute

from gateway.server.runtime import Runtime


def own_routes(runtime: Runtime) -> list[BaseRoute]:
    return []
