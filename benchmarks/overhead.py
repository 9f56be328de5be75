"""Measures what the gateway costs to run: a client's wait, a restart and memory. It needs a quiet machine.

python -m benchmarks.overhead SHARED [--litellm COMMAND]

SHARED is the folder with the captures, their workspace, data/prompts.jsonl and the yardstick, tools/bare.py: a relay
that only parses the JSON. Waits are timed as its `measure.py wait` times them. Every setting is at its default.
"""

import argparse
import base64
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx
import psutil

from tests.agent import ROUTES, body, tool_round
from tests.model import Model, Says, stream_of
from tests.rig import eventually, free_port

MAX_QUESTION_WAIT, MAX_TOOL_WAIT, MAX_RESTART = 2.5, 1.3, 8
"""Each is a multiple of the bare relay's time."""
MAX_MEGABYTES, MAX_ADDED_BY_PHOTOS = 270, 50

TIMED, WARM_UP, PAUSE_SECONDS = 200, 20, 0.03
RESTARTS = 5
CONVERSATIONS, TOOL_CALLS = 400, 4
PHOTOS, PHOTO_BYTES = 40, 5_000_000
STREAMS = 1000
SETTLE_SECONDS = 6
"""The gateway gives free memory back to the system every five seconds."""
HEADERS = {"authorization": "Bearer sk-benchmark", "content-type": "application/json"}
TOOL_RESULT = "One more line of the file that was read.\n" * 30


class Requests:
    """Makes new requests from a captured one. None repeats another, because a retry is the least work."""

    def __init__(self, shared):
        captured = json.loads((shared / "captures/chat-2-task.json").read_bytes())
        captured.pop("stream_options", None)
        self._captured = captured | {"stream": False}
        *self._opening, self._question, self._carrier = captured["messages"]
        rows = map(json.loads, (shared / "data/prompts.jsonl").read_bytes().splitlines())
        self._prompts = [row["text"] for row in rows if row["kind"] == "task"]

    def _body(self, *turns):
        return json.dumps(self._captured | {"messages": [*self._opening, *turns, self._carrier]})

    def _said(self, prompt):
        return self._question | {"content": f"[Fri 2026-12-25 12:00 UTC] {prompt}"}

    def questions(self):
        for prompt in self._prompts[::9][: WARM_UP + TIMED]:
            yield self._body(self._said(prompt))

    def tool_turns(self):
        for number in range(WARM_UP + TIMED):
            yield self._body(self._question, *tool_round("chat", f"c{number}", TOOL_RESULT))

    def conversations(self):
        for number, prompt in enumerate(self._prompts[1::3][:CONVERSATIONS]):
            turns = [self._said(prompt)]
            yield self._body(*turns)
            for call in range(TOOL_CALLS):
                turns += tool_round("chat", f"c{call}", f"Part {call} of file {number}.\n" * 20)
                yield self._body(*turns)

    def photos(self):
        for number in range(PHOTOS):
            photo = base64.b64encode(random.Random(number).randbytes(PHOTO_BYTES)).decode()
            image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{photo}"}}
            yield self._body({"role": "user", "content": [{"type": "text", "text": "What is this?"}, image]})


@dataclass
class Proxy:
    client: httpx.Client
    process: psutil.Process
    seconds_to_start: float

    def send(self, request):
        """Returns the seconds until the reply's last byte."""
        began = time.perf_counter()
        self.client.post(ROUTES["chat"], content=request).raise_for_status()
        return time.perf_counter() - began

    def median_wait(self, requests):
        waits = []
        for request in requests:
            time.sleep(PAUSE_SECONDS)
            waits.append(self.send(request))
        return median(waits[WARM_UP:])

    def megabytes(self):
        time.sleep(SETTLE_SECONDS)
        return self.process.memory_info().rss / 1e6

    def wait_until_idle(self):
        """Waits out the work of a first start, such as embedding the workspace."""
        eventually(lambda: self.process.cpu_percent(interval=1) < 10, 300)


class Proxies:
    """Starts each proxy as a process of its own, in front of one model."""

    def __init__(self, shared, model, scratch):
        self._shared, self._model, self._scratch = shared, model, scratch
        self._workspace = shutil.copytree(shared / "captures/workspace", scratch / "w", copy_function=shutil.copyfile)
        for folder in (self._workspace, self._workspace / "memory"):
            folder.chmod(0o755)

    def bare_relay(self):
        command = [sys.executable, self._shared / "tools/bare.py", "serve", "--upstream", self._model.url]
        return self._running(command, "/healthz")

    def gateway(self):
        command = [sys.executable, "-m", "gateway", "serve", "--upstream", self._model.url]
        return self._running([*command, "--workspace", self._workspace, "--state", self._scratch / "state"], "/readyz")

    def litellm(self, program):
        route = {"model": "openai/m", "api_base": self._model.url, "api_key": "k"}
        config = self._scratch / "litellm.yaml"
        config.write_text(json.dumps({"model_list": [{"model_name": "*", "litellm_params": route}]}))
        environment = {"LITELLM_MASTER_KEY": "sk-benchmark", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        return self._running([program, "--config", config, "--host", "127.0.0.1"], "/health/liveliness", environment)

    @contextmanager
    def _running(self, command, probe, environment=None):
        port, log = free_port(), self._scratch / "log"
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=HEADERS, timeout=60, trust_env=False)

        def is_ready():
            assert process.poll() is None, log.read_text()[-2000:]
            with suppress(httpx.TransportError):
                return client.get(probe).status_code == 200

        words = [*map(str, command), "--port", str(port)]
        with client, log.open("wb") as output:
            began = time.perf_counter()
            process = subprocess.Popen(words, stdout=output, stderr=output, env=os.environ | (environment or {}))
            try:
                eventually(is_ready, 300)
                yield Proxy(client, psutil.Process(process.pid), time.perf_counter() - began)
            finally:
                process.terminate()
                process.wait()
                self._model.seen.clear()


def waits(starting, requests):
    """Returns the median wait for a new question, and for a tool turn."""
    with starting as proxy:
        proxy.wait_until_idle()
        return proxy.median_wait(requests.questions()), proxy.median_wait(requests.tool_turns())


def restarts(proxies):
    """Returns the gateway's median time and the relay's. They take turns, so that a busy moment falls on both."""
    own, bare = [], []
    for _ in range(RESTARTS):
        for times, start in ((own, proxies.gateway), (bare, proxies.bare_relay)):
            with start() as proxy:
                times.append(proxy.seconds_to_start)
    return median(own), median(bare)


def whole_streams(proxy, model):
    """Returns how many streams arrive whole when the model holds each after its first event until all are open."""
    all_open = threading.Barrier(STREAMS, timeout=120)
    first, *rest = stream_of("chat", Says())

    def answer(handler):
        handler.start_stream()
        handler.chunk(first)
        all_open.wait()
        handler.chunk(b"".join(rest))
        handler.chunk(b"")

    def arrives_whole(number):
        request = json.dumps(body("chat", f"Count to {number}.", stream=True))
        with closing(http.client.HTTPConnection("127.0.0.1", proxy.client.base_url.port, timeout=180)) as connection:
            connection.request("POST", ROUTES["chat"], request, HEADERS)
            stream = connection.getresponse().read()
        return stream.startswith(first) and stream.endswith(rest[-1])

    model.default = answer
    with ThreadPoolExecutor(STREAMS) as clients:
        return sum(clients.map(arrives_whole, range(STREAMS)))


def within(what, value, limit):
    holds = value <= limit
    print(f"  {what}: {value:.2f} (at most {limit}){'' if holds else ' MISSED'}", flush=True)
    return holds


def check_waits(proxies, requests, litellm):
    startings = {"bare relay": proxies.bare_relay(), "gateway": proxies.gateway()}
    if litellm:
        startings["LiteLLM"] = proxies.litellm(litellm)
    medians = {name: waits(starting, requests) for name, starting in startings.items()}
    bare_question, bare_tool = medians["bare relay"]
    for name, (question, tool) in medians.items():
        print(
            f"{name}: a new question {question * 1000:.1f} ms ({question / bare_question:.2f}x), "
            f"a tool turn {tool * 1000:.1f} ms ({tool / bare_tool:.2f}x)"
        )
    question, tool = medians["gateway"]
    return [
        within("a new question, against the bare relay", question / bare_question, MAX_QUESTION_WAIT),
        within("a tool turn, against the bare relay", tool / bare_tool, MAX_TOOL_WAIT),
    ]


def check_restart(proxies):
    own, bare = restarts(proxies)
    print(f"A restart is ready in {own:.2f} s, and the bare relay in {bare:.2f} s.")
    return [within("a restart, against the bare relay", own / bare, MAX_RESTART)]


def check_load(proxies, requests, model):
    def megabytes_after(sent):
        for request in sent:
            proxy.send(request)
            model.seen.clear()
        return proxy.megabytes()

    print("Resident memory, in millions of bytes:")
    with proxies.gateway() as proxy:
        in_use = megabytes_after(requests.conversations())
        held = [within(f"after {CONVERSATIONS * (1 + TOOL_CALLS):,} requests", in_use, MAX_MEGABYTES)]
        added = megabytes_after(requests.photos()) - in_use
        held.append(within(f"added by {PHOTOS} photos", added, MAX_ADDED_BY_PHOTOS))
        whole = whole_streams(proxy, model)
    print(f"Of {STREAMS:,} streams that were open at once, {whole:,} arrived whole.")
    return [*held, whole == STREAMS]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--litellm", help="the `litellm` command of an environment that has litellm[proxy]")
    given = parser.parse_args()
    requests = Requests(given.shared)
    with tempfile.TemporaryDirectory() as scratch, closing(Model()) as model:
        proxies = Proxies(given.shared, model, Path(scratch))
        held = check_waits(proxies, requests, given.litellm)
        held += check_restart(proxies)
        held += check_load(proxies, requests, model)
    return all(held)


if __name__ == "__main__":
    sys.exit(not main())
