"""`gateway serve` in a process of its own, before an upstream on loopback that always says the same."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

REPLY = json.dumps({"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "Noted."}}]})


class Upstream(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.server.last = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(flags):
    """Yields the gateway's process id, and a function that sends it a prompt and returns what was forwarded."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.serve_forever, args=(0.05,), daemon=True).start()
        places = ["--port", str(port), "--upstream", f"http://127.0.0.1:{upstream.server_port}/v1"]
        process = subprocess.Popen(
            [sys.executable, "-m", "gateway", "serve", *places, *flags], stderr=subprocess.DEVNULL
        )
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)

        def ask(prompt):
            body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
            client.post("/v1/chat/completions", json=body).raise_for_status()
            return upstream.last

        try:
            _wait_until_ready(client, process)
            yield process.pid, ask
        finally:
            client.close()
            process.terminate()
            process.wait()
            upstream.shutdown()


def _wait_until_ready(client, process):
    while process.poll() is None:
        with suppress(httpx.TransportError):
            if client.get("/healthz").is_success:
                return
        time.sleep(0.1)
    raise RuntimeError("The gateway did not start.")
