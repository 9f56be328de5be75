"""Measures the inspector's CPU time as traces accumulate.

python -m benchmarks.inspector [LARGE]    LARGE is how many traces the large store holds: 100000
"""

import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from gateway.server.inspector.page_request import MAX_SCANNED
from tests import rig
from tests.agent import KEY_QUESTION, SAMPLE
from tests.model import Model
from tests.scene import ask

SMALL = 2 * MAX_SCANNED
MAX_GROWTH = 2
SPREAD_SECONDS = 13 * 86400
ROUNDS = 9


def started(model, folder):
    folder.mkdir()
    rig.write_settings(folder / "gateway.yaml", {"traces": {"max_megabytes": 4096}})
    flags = {"upstream": model.url, "workspace": shutil.copytree(SAMPLE, folder / "sample"), "state": folder}
    return rig.in_thread(model, folder / "gateway.yaml", flags)


def fill(gateway, trace, size):
    """Copies of a real trace, spread over the same days whatever their number."""
    for first in range(0, size, SMALL):
        numbers = range(first, min(size, first + SMALL))
        copies = [
            replace(trace, id=f"{n:024x}", created=trace.created - SPREAD_SECONDS * (1 - n / size)) for n in numbers
        ]
        gateway.runtime.config.tenants["default"].traces.add(copies)


def pages(size):
    return {
        "the list": "",
        "its oldest page": f"?before={60:024x}",
        "a filter that matches nothing": "?q=zebra",
        "one request": f"requests/{size // 2:024x}",
        "savings over 30 days": "savings?span=month",
    }


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def page_costs(gateways):
    """Returns each page's best time in each store. The stores alternate, so that machine load affects both alike."""
    costs = {}
    for _ in range(ROUNDS):
        for size, gateway in gateways.items():
            for name, path in pages(size).items():
                took = cpu_seconds(lambda g=gateway, p=path: g.client.get(f"/gateway/{p}").raise_for_status())
                costs[name, size] = min(took, costs.get((name, size), took))
    return costs


def main(large=100_000):
    with tempfile.TemporaryDirectory() as folder, closing(Model()) as model, ExitStack() as running:
        gateways = {size: running.enter_context(started(model, Path(folder, str(size)))) for size in (SMALL, large)}
        for size, gateway in gateways.items():
            trace = ask(gateway, KEY_QUESTION)
            fill(gateway, trace, size)
        costs = page_costs(gateways)
        print(f"{'milliseconds':32}{SMALL:>9,}{large:>9,}    ratio")
        ratios = {name: costs[name, large] / costs[name, SMALL] for name in pages(large)}
        for name, ratio in ratios.items():
            print(f"{name:32}{costs[name, SMALL] * 1e3:9.1f}{costs[name, large] * 1e3:9.1f}{ratio:9.2f}")
    return max(ratios.values()) > MAX_GROWTH


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
