"""Measures the gateway's memory and start-up time, with the default settings and the English model."""

import argparse
import base64
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks import load
from benchmarks.overhead import Report, Requests, writable_copy
from gateway.runtime.jobs import TICK_SECONDS
from tests.rig import eventually

ENGLISH = {"search": {"model": "english"}}
PHOTOS, PHOTO_BYTES = 40, 5_000_000
RESTARTS = 5


def with_photo(body, number):
    request, photo = json.loads(body), base64.b64encode(random.Random(number).randbytes(PHOTO_BYTES)).decode()
    turn = request["messages"][-2]
    image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{photo}"}}
    turn["content"] = [{"type": "text", "text": turn["content"]}, image]
    return json.dumps(request).encode()


def wait_until_ready(proxy):
    eventually(lambda: httpx.get(f"{proxy.url}/readyz", trust_env=False, verify=False).status_code == 200, 300)


def settled(proxy):
    time.sleep(TICK_SECONDS + 1)  # the gateway gives free memory back at each tick
    return proxy.megabytes()


def memory(report, proxy, requests, number):
    wait_until_ready(proxy)
    load.converse(proxy, requests.conversations(500), 1)
    warm = settled(proxy)
    report.ratio("megabytes after 500 requests", warm, most=250)
    for each, body in enumerate(requests.questions(PHOTOS)):
        load.send(proxy, [with_photo(body, each)])
    report.ratio(f"megabytes added by {PHOTOS} photos", settled(proxy) - warm, most=50)
    sizes = []
    for _ in range(number // 5000):
        load.converse(proxy, requests.conversations(5000), 4)
        sizes.append(settled(proxy))
    print("Megabytes after each 5,000 more requests:", *(f"{size:.1f}" for size in sizes))
    report.ratio("megabytes at the most, with the caches full", max(sizes, default=warm), most=250)
    if len(later := sizes[len(sizes) // 2 :]) > 1:
        slope = statistics.linear_regression(range(len(later)), later).slope
        report.ratio("megabytes for each 10,000 requests in the second half", 2 * slope, most=0.5)


def seconds_to_start(start, wait=lambda proxy: None):
    began = time.perf_counter()
    with start() as proxy:
        wait(proxy)
        return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path, help="a folder of captured OpenClaw requests, with their workspace/")
    parser.add_argument("--requests", type=int, default=60_000, help="how many requests to watch the growth over")
    arguments = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as name, load.upstream(scratch := Path(name)) as upstream:
        workspace = writable_copy(arguments.captures / "workspace", scratch / "workspace")

        def gateway():
            return load.gateway("gateway", workspace, upstream.url, scratch, ENGLISH)

        with gateway() as proxy:
            wait_until_ready(proxy)
            time.sleep(10)  # the first start embeds the workspace
        pairs = [
            (
                seconds_to_start(gateway, wait_until_ready),
                seconds_to_start(lambda: load.bare_relay(sys.executable, upstream.url, scratch)),
            )
            for _ in range(RESTARTS)
        ]
        own, bare = map(statistics.median, zip(*pairs, strict=True))
        print(f"Seconds until a restart is ready: gateway {own:.2f}; bare relay {bare:.2f}")
        report.ratio("restart, against the bare relay", own / bare, most=4)
        with gateway() as proxy:
            memory(report, proxy, Requests(arguments.captures), arguments.requests)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
