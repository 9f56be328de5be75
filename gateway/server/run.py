"""Starts the server, in one process or several."""

import gc
import json
import logging
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from gateway.errors import GatewayError
from gateway.logs import configure_logging
from gateway.runtime.accounts import Connection
from gateway.runtime.jobs import keep_compact
from gateway.runtime.process import Launch, Runtime
from gateway.server.app import App
from gateway.server.metrics import shared_between_workers
from gateway.settings.server import MAX_BODY, ServerSettings
from gateway.state.running import recorded

log = logging.getLogger(__name__)

_LAUNCH_VARIABLE = "GATEWAY_LAUNCH"
_OPEN_FILES = 65536
# Longer than any client keeps a connection, so that it is always the client that closes one.
_KEEP_ALIVE_SECONDS = 120


def serve(launch: Launch) -> None:
    keep_compact()
    settings = launch.settings()
    server = settings.server
    configure_logging(server.log_format)
    _allow_many_connections()
    _check_port(server)
    runtime = Runtime(launch)
    address = server.address
    log.info("Base URL for OpenAI clients: %s/v1. For Anthropic clients: %s. Inspector: %s/gateway/", *[address] * 3)
    with recorded(settings, launch.config, {name for name, value in launch.flags.items() if value}):
        if server.workers == 1:
            uvicorn.run(_app(runtime), **_options(server))
        else:
            runtime.close()  # it was opened only to check that the workers can start
            _run_workers(launch, server)


def _run_workers(launch: Launch, server: ServerSettings) -> None:
    gc.enable()
    os.environ[_LAUNCH_VARIABLE] = json.dumps([launch.config, launch.flags], default=str)
    config = uvicorn.Config(
        f"{__name__}:worker", factory=True, workers=server.workers, timeout_worker_healthcheck=60, **_options(server)
    )
    with shared_between_workers():
        _Workers(config, sockets=[config.bind_socket()]).run()


class _Protocol(HttpToolsProtocol):
    """Gives the requests of one connection a `Connection` to share, since ASGI does not say which belong together."""

    def __init__(self, *, app_state: dict[str, Any], **arguments: Any) -> None:
        super().__init__(app_state=app_state | {"connection": Connection()}, **arguments)


class _Workers(Multiprocess):
    def terminate_all(self) -> None:
        # Left open here, the port would go on taking connections that no worker will ever answer.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def worker() -> App:
    keep_compact()
    config, flags = json.loads(os.environ[_LAUNCH_VARIABLE])
    launch = Launch(Path(config) if config else None, flags)
    configure_logging(launch.settings().server.log_format)
    return _app(Runtime(launch))


def _app(runtime: Runtime) -> App:
    app = App(runtime)
    gc.freeze()  # objects loaded so far live until exit, so the collector can skip them
    gc.set_threshold(20_000)  # a request makes thousands of objects, and next to no cycles
    gc.enable()
    return app


def _options(server: ServerSettings) -> dict[str, Any]:
    return {
        "host": server.host,
        "port": server.port,
        "http": _Protocol,
        "lifespan": "on",
        "log_config": None,
        "access_log": False,
        "server_header": False,
        "date_header": False,
        "proxy_headers": False,
        "ws_max_size": MAX_BODY,
        "timeout_keep_alive": _KEEP_ALIVE_SECONDS,
        "timeout_graceful_shutdown": server.shutdown_seconds,
    }


def _check_port(server: ServerSettings) -> None:
    family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        try:
            probe.bind((server.host, server.port))
        except OSError as error:
            place = f"{server.host}:{server.port}"
            raise GatewayError(f"The gateway cannot listen on {place}: {error.strerror}. Try --port.") from error


def _allow_many_connections() -> None:
    """Raises the limit on open files, because each stream holds two sockets and the usual limit is 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
