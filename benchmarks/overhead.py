"""Measures the gateway's cost on the request path, beside a bare Starlette and httpx relay and LiteLLM's proxy.

Every setting is at its default, so meaning search, recall, recording and traces are on. No request is a retry:
each question opens a new conversation, and each tool result extends one that the gateway has seen.
"""

import argparse
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from benchmarks import load
from tests.agent import tool_round

ROUNDS = 3
STREAMS = 1000
STEPS = 4
LONG_EXCHANGES = 40


class Requests:
    """Fresh requests, made from a captured one by changing its turns."""

    def __init__(self, captures):
        self._numbers, self._chance = count(), random.Random(1)
        self._template = json.loads((captures / "chat-2-task.json").read_bytes())
        *self._opening, _, self._carrier = self._template["messages"]
        self._shell = json.dumps(self._template | {"messages": [self._opening[0], "TURNS"]}, ensure_ascii=False)
        lines = (captures / "workspace/MEMORY.md").read_text(encoding="utf-8").splitlines()
        self._facts = [line[2:].split() for line in lines if line.startswith("- ")]

    def _body(self, turns):
        listed = json.dumps([*self._opening[1:], *turns, self._carrier], ensure_ascii=False)[1:-1]
        return self._shell.replace('"TURNS"', listed).encode()

    def _said(self, text):
        return {"role": "user", "content": f"[Fri 2026-12-25 11:25 UTC] {text}"}

    def _question(self):
        words = " ".join(self._chance.choice(self._facts)[:6])[:40]
        return self._said(f"When did I note {words} ({next(self._numbers)})?")

    def questions(self, number):
        return [self._body([self._question()]) for _ in range(number)]

    def statements(self, number):
        said = (f"Remember that parcel {next(self._numbers)} is in the hall." for _ in range(number))
        return [self._body([self._said(text)]) for text in said]

    def tool_loops(self, number, steps=10, padding=0):
        """The requests that open some loops, and `number` that each add one tool result to them."""
        openings, later = [], []
        filler = [turn for n in range(padding) for turn in tool_round("chat", f"p{n}", f"Line {n} of a file.\n" * 150)]
        while len(later) < number:
            turns = [self._question(), *filler]
            openings.append(self._body(turns))
            for step in range(steps):
                turns += tool_round("chat", f"c{step}", f"Result {next(self._numbers)}.\n" * 20)
                later.append(self._body(turns))
        return openings, later[:number]

    def long_loops(self, number, steps=20):
        """Returns what `tool_loops` does, for conversations whose 100,000 tokens of earlier exchanges are folded."""
        history, openings, later = [], [], []
        for exchange in range(LONG_EXCHANGES):
            history.append(self._said(f"Check batch {exchange}."))
            for call in range(3):
                lines = (f"Line {n} of /srv/batch-{exchange}/part-{call}.log is fine.\n" for n in range(47))
                history += tool_round("chat", f"h{exchange}x{call}", "".join(lines))
            history.append({"role": "assistant", "content": f"Batch {exchange} is in order."})
        while len(later) < number:
            turns = [*history, self._question()]
            openings.append(self._body(turns))
            for step in range(steps):
                turns += tool_round("chat", f"c{step}", f"Result {next(self._numbers)}.\n" * 20)
                later.append(self._body(turns))
        return openings, later[:number]

    def conversations(self, requests):
        """Each is a question and the tool results that follow it."""
        for _ in range(requests // (1 + STEPS)):
            openings, later = self.tool_loops(STEPS, steps=STEPS)
            yield [*openings, *later]


def loop_cpu(proxy, requests, number, padding=0):
    openings, later = requests.tool_loops(number, padding=padding)
    load.send(proxy, openings)
    return load.cpu_per_request(proxy, later)


def throughput(report, what, proxies, conversations_of):
    def rate(proxy, number):
        conversations, began = list(conversations_of(max(3 * number, 64 * (1 + STEPS)))), time.perf_counter()
        return len(load.converse(proxy, conversations, 64)) / (time.perf_counter() - began)

    rates = medians(proxies, rate)
    report.figures(f"Throughput at 64 connections, {what}", proxies, rates, 1, "a second")
    for other, least in zip(range(1, len(proxies)), (1, 3), strict=False):
        report.ratio(f"throughput, against {proxies[other].name}", rates[0] / rates[other], least=least)


def medians(proxies, measure):
    """The proxies take turns, so that a busy moment on the machine falls on all alike."""
    runs = [[measure(proxy, 40 if proxy.name == "LiteLLM" else 200) for proxy in proxies] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


class Report:
    def __init__(self):
        self.missed = []

    def figures(self, what, proxies, values, scale, unit):
        print(f"{what}:", "; ".join(f"{p.name} {v * scale:.2f} {unit}" for p, v in zip(proxies, values, strict=True)))

    def ratio(self, what, value, least=-float("inf"), most=float("inf")):
        holds = least <= value <= most
        target = f"at least {least}" if least > 0 else f"at most {most}"
        print(f"  {what}: {value:.2f} ({target}){'' if holds else ' MISSED'}")
        self.missed += [what] * (not holds)


def compare(report, proxies, requests):
    for proxy in proxies:
        load.converse(proxy, requests.conversations(100), 1)
    loops = medians(proxies, lambda proxy, number: loop_cpu(proxy, requests, number))
    report.figures("CPU for a tool-loop turn", proxies, loops, 1000, "ms")
    report.ratio("tool-loop turn, against the bare relay", loops[0] / loops[1], most=1.2)
    asked = medians(proxies, lambda proxy, number: load.cpu_per_request(proxy, requests.questions(number)))
    report.figures("CPU for a new question", proxies, asked, 1000, "ms")
    report.ratio("new question, against the bare relay", asked[0] / asked[1], most=3)
    throughput(report, "new conversations", proxies, requests.conversations)
    sizes = [len(requests.tool_loops(1, padding=padding)[1][0]) for padding in (0, 205)]
    large = loop_cpu(proxies[0], requests, 100, padding=205)
    report.ratio(f"CPU for a request {sizes[1] / sizes[0]:.1f} times the size", large / loops[0], most=12)


def long_conversations(report, proxies, requests):
    def cpu(proxy, number):
        openings, later = requests.long_loops(number // 2)
        load.send(proxy, openings)
        return load.cpu_per_request(proxy, later)

    costs = medians(proxies, cpu)
    report.figures("CPU for a tool-loop turn of 100,000 tokens", proxies, costs, 1000, "ms")
    report.ratio("long tool-loop turn, against the bare relay", costs[0] / costs[1], most=1.5)


def captured(report, proxies, captures):
    """The captures as they are. After the first pass they are retries, which is the least work."""
    bodies = [file.read_bytes() for file in sorted(captures.glob("chat-*.json"))]
    costs = medians(proxies, lambda proxy, number: load.cpu_per_request(proxy, bodies * (number // len(bodies))))
    report.figures("CPU for a captured request, repeated", proxies, costs, 1000, "ms")
    report.ratio("captured request, against the bare relay", costs[0] / costs[1], most=3)
    throughput(
        report, "captured requests", proxies, lambda number: [[body] for body in bodies] * (number // len(bodies))
    )


def last_byte(report, recording, silent, requests):
    """Both search the same workspace, so only the recording differs. A pause follows each reply, as with a person."""
    times = {proxy.name: [] for proxy in (recording, silent)}
    for body in requests.statements(60):
        for proxy in (silent, recording):
            times[proxy.name] += load.send(proxy, [body])
            time.sleep(0.4)
    middles = [statistics.median(each) for each in times.values()]
    report.figures("Time to the last byte of a turn worth recording", (recording, silent), middles, 1000, "ms")
    report.ratio("recording on, against off", middles[0] / middles[1], most=1.1)


def writable_copy(workspace, place):
    copy = shutil.copytree(workspace, place, copy_function=shutil.copyfile)
    for folder in (copy, copy / "memory"):
        folder.chmod(0o755)
    return copy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path, help="a folder of captured OpenClaw requests, with their workspace/")
    parser.add_argument("--relay-python", default=sys.executable, help="the interpreter for the bare relay")
    parser.add_argument("--litellm", help="the path of a `litellm` command")
    parser.add_argument("--long-only", action="store_true", help="measure only the tool-loop turn of 100,000 tokens")
    arguments = parser.parse_args()
    report, requests = Report(), Requests(arguments.captures)
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        scratch = Path(name)
        url = stack.enter_context(load.upstream(scratch)).url

        def workspace(name):
            return writable_copy(arguments.captures / "workspace", scratch / name)

        def gateway(name, folder, settings=None):
            return stack.enter_context(load.gateway(name, folder, url, scratch, settings))

        proxies = [
            gateway("gateway", workspace("main")),
            stack.enter_context(load.bare_relay(arguments.relay_python, url, scratch)),
        ]
        proxies += [stack.enter_context(load.litellm(arguments.litellm, url, scratch))] if arguments.litellm else []
        long_conversations(report, proxies, requests)
        if arguments.long_only:
            return 1 if report.missed else 0
        compare(report, proxies, requests)
        captured(report, proxies, arguments.captures)
        whole = load.converse(
            proxies[0], [[body] for body in requests.questions(STREAMS)], STREAMS, f"?together={STREAMS}"
        )
        print(f"{len(whole):,} streams, all open at once, finished whole.")
        shared = workspace("shared")
        silent = gateway("not recording", shared, {"memory": {"record": False}})
        last_byte(report, gateway("recording", shared), silent, requests)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
