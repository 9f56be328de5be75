"""A running gateway on a real socket: in a thread, which is quick, or as the real command."""

import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import uvicorn

from gateway.runtime.process import Launch, Runtime
from gateway.server.app import App
from tests.agent import ROUTES
from tests.model import Model

QUIET = {"search": {"meaning": False}, "recall": {"enabled": False}, "bootstrap": {"hook_seconds": 60}}
"""What a test gets unless it says otherwise: no embedding model, and nothing left to chance or to the load."""


def free_port():
    """Returns a port that a server can bind, and that the system gives to no other test for about a minute.

    A connection that the listening side closes first leaves the port in TIME_WAIT, which reserves it.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def eventually(check, seconds=30):
    """The first true result of `check`."""
    deadline, pause = time.monotonic() + seconds, 0.001
    while not (result := check()):
        assert time.monotonic() < deadline, "what the test waited for never came"
        time.sleep(pause)
        pause = min(1.5 * pause, 0.02)
    return result


def write_settings(file, settings):
    sections = {name: QUIET[name] | settings.get(name, {}) for name in QUIET}
    file.write_text(json.dumps(settings | sections, default=str), encoding="utf-8")


@dataclass
class Gateway:
    url: str
    client: httpx.Client
    model: Model
    config: Path
    runtime: Runtime | None = None
    """In a thread only."""
    process: subprocess.Popen | None = None
    log: Path | None = None
    """As a command only; a thread's log goes to `caplog`."""

    def post(self, body, api="chat", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.client.post(
            ROUTES[api], content=body if isinstance(body, bytes) else json.dumps(body), headers=named
        )

    def send(self, body, api="chat", **headers):
        """What the model was sent for this request, with the client's reply as `.reply`."""
        reply = self.post(body, api, **headers)
        assert reply.status_code == 200, reply.text
        self.model.last.reply = reply
        return self.model.last

    def trace(self, reply, tenant="default"):
        return eventually(lambda: self.runtime.config.tenants[tenant].traces.get(reply.headers["x-gateway-trace"]))

    def is_ready(self):
        assert self.process is None or self.process.poll() is None, self.log.read_text(encoding="utf-8")
        with suppress(httpx.TransportError):
            return self.client.get("/healthz").status_code == 200


def _client(url):
    headers = {"authorization": "Bearer test-key", "content-type": "application/json"}
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)


class PromptServer(uvicorn.Server):
    """Stops as soon as it is told to. Uvicorn's own sleeps twice for 0.1 s, and a thousand tests would wait."""

    def __init__(self, app):
        options = {"log_config": None, "server_header": False, "date_header": False, "timeout_graceful_shutdown": 5}
        super().__init__(uvicorn.Config(app, **options))
        self.told_to_stop = Future()

    async def main_loop(self):
        await asyncio.wrap_future(self.told_to_stop)

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=self.config.timeout_graceful_shutdown)
        for task in self.server_state.tasks:
            task.cancel()
        await self.lifespan.shutdown()


@contextmanager
def in_thread(model, config, flags):
    runtime = Runtime(Launch(config, flags))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = PromptServer(App(runtime))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with _client(url) as client:
                gateway = Gateway(url, client, model, config, runtime)
                eventually(gateway.is_ready, 180)
                yield gateway
        finally:
            server.told_to_stop.set_result(None)
            thread.join()


@contextmanager
def as_command(model, config, flags):
    port, log = free_port(), config.with_suffix(".log")
    arguments = [word for name, value in flags.items() if value is not None for word in (f"--{name}", str(value))]
    command = [sys.executable, "-m", "gateway", "serve", "--config", str(config), "--port", str(port), *arguments]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            with _client(url := f"http://127.0.0.1:{port}") as client:
                gateway = Gateway(url, client, model, config, process=process, log=log)
                eventually(gateway.is_ready, 180)
                yield gateway
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
