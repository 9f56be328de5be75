"""Measures the cost of sweeping a large store, and its effect on concurrent requests. POSIX only.

python -m benchmarks.sweep growth|latency [--memories N] [--seconds N]
"""

import argparse
import gc
import itertools
import math
import random
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks.year.site import lived
from benchmarks.year.world import END, World
from gateway.memory.store import MemoryStore
from tests.model import Model
from tests.rig import as_command, write_settings

MAX_SLOWDOWN = 1.5
NOISE_ALLOWANCE = 1.15
REQUESTS_A_SECOND = 10
WINDOW_SECONDS, SETTLING_SECONDS = 33, 1  # at 100,000 memories, a window holds one batch and its pause


def many(world, count):
    """The year's memories over and over, each time with other ids and one more word."""
    copies = ((copy, memory) for copy in itertools.count() for memory in world.memories)
    return [
        replace(memory, id=f"{memory.id}{copy}", text=f"{memory.text} v{copy}")
        for copy, memory in itertools.islice(copies, count)
    ]


def growth(world, options):
    sizes, costs = [options.memories // 10, options.memories // 3, options.memories], []
    print("| Memories | Forgotten | CPU seconds | Microseconds ÷ n log n |\n|---|---|---|---|")
    for size in sizes:
        with lived(many(world, size)) as forgetting:
            unread = replace(forgetting, store=MemoryStore(forgetting.store.files))
            started = time.process_time()
            forgotten = len(unread.sweep(size // 2, END).going)
            seconds = time.process_time() - started
        costs.append(seconds / (size * math.log2(size)))
        print(f"| {size:,} | {forgotten:,} | {seconds:.1f} | {costs[-1] * 1e6:.1f} |", flush=True)
    return costs[-1] <= costs[0] * NOISE_ALLOWANCE


def timed(gateway, questions, seconds):
    """Requests are due at a fixed rate and timed from when they were due, so a stall counts for all that it delays."""
    start, latencies = time.perf_counter(), []
    for number in range(int(seconds * REQUESTS_A_SECOND)):
        due = start + number / REQUESTS_A_SECOND
        time.sleep(max(0, due - time.perf_counter()))
        gateway.send({"model": "m", "messages": [{"role": "user", "content": next(questions)}]})
        latencies.append(time.perf_counter() - due)
    return latencies


def latency(world, options):
    """The sweep is frozen in every other window, so that whatever else the machine does falls on both sides alike."""
    facts, dice = [fact for fact in world.facts if fact.ids], random.Random(0)
    questions = (f"{dice.choice(facts).question} #{number}" for number in itertools.count())
    samples = {"idle": [], "valuing": [], "removing": []}
    with lived(many(world, options.memories)) as forgetting, tempfile.TemporaryDirectory() as state:
        root, config = forgetting.store.files.root, Path(state, "settings.yaml")
        forget = {"max_memories": options.memories // 2, "compress_after_days": None}
        write_settings(config, {"memory": {"record": False}, "forget": forget})
        flags = {"workspace": root, "state": state}
        with closing(Model()) as model, as_command(model, config, flags | {"upstream": model.url}) as gateway:
            gc.freeze()  # the simulated year, which a collection in this process would walk in the middle of a request
            while not (children := psutil.Process(gateway.process.pid).children()):
                timed(gateway, questions, 1)
            while len(samples["removing"]) < options.seconds * REQUESTS_A_SECOND and children[0].is_running():
                children[0].suspend()
                timed(gateway, questions, SETTLING_SECONDS)
                samples["idle"] += timed(gateway, questions, WINDOW_SECONDS)
                children[0].resume()
                window = timed(gateway, questions, WINDOW_SECONDS)
                samples["removing" if (root / "memory/gateway/.backups").exists() else "valuing"] += window
        print(f"{len(forgetting.journal.steps()):,} memories were forgotten meanwhile.\n")
    p99 = {name: np.percentile(times, 99) for name, times in samples.items() if times}
    print("| The sweep is | Requests | p50, ms | p99, ms | p99 ÷ idle |\n|---|---|---|---|---|")
    for name, worst in p99.items():
        middle = np.median(samples[name])
        print(
            f"| {name} | {len(samples[name]):,} | {middle * 1e3:.1f} | {worst * 1e3:.1f} | {worst / p99['idle']:.2f} |"
        )
    return max(p99.values()) <= MAX_SLOWDOWN * p99["idle"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["growth", "latency"])
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=165, help="how long to measure while memories are removed")
    options = parser.parse_args()
    return 0 if {"growth": growth, "latency": latency}[options.measure](World(1), options) else 1


if __name__ == "__main__":
    sys.exit(main())
