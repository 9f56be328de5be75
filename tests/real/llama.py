"""A real llama-server on loopback. GATEWAY_TEST_GGUF names its model; the program is looked for on PATH."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import psutil

from tests.rig import eventually, free_port

NEEDS = "llama-server on PATH, and a model file at GATEWAY_TEST_GGUF"
PATIENCE_SECONDS = 7200
"""On a CPU, a long prompt keeps the server silent for many minutes."""


@dataclass(frozen=True)
class Llama:
    url: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return times.user + times.system


def is_installed() -> bool:
    return bool(shutil.which("llama-server") and os.environ.get("GATEWAY_TEST_GGUF"))


@contextmanager
def llama_server(context: int) -> Iterator[Llama]:
    """With one slot and no second cache, it can reuse the previous request's prefix and nothing else."""
    port = free_port()
    command = ["llama-server", "--model", os.environ["GATEWAY_TEST_GGUF"], "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(context), "--parallel", "1", "--cache-ram", "0", "--timeout", str(PATIENCE_SECONDS)]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:

        def is_ready() -> bool:
            if process.poll() is not None:
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read().decode(errors='replace')[-2000:]}")
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
            return False

        try:
            eventually(is_ready, 120)
            yield Llama(f"http://127.0.0.1:{port}", psutil.Process(process.pid))
        finally:
            process.kill()
