"""Times each command, and a restart, on the sample workspace and on a large one, once the index is built.

python -m benchmarks.commands [--against CHECKOUT] [--only COMMAND] [--notes N] [--runs N]

Each figure is the least of the runs. With another checkout, the two take turns, and it fails if a command takes more
than its allowed share of the other's time. It judges by CPU time, which a busy machine moves far less than the clock.
"""

import argparse
import json
import os
import resource
import shutil
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from benchmarks.notes import write_notes
from gateway.resources import BUNDLED
from tests.model import Model
from tests.rig import free_port

# These are shares of the times of c9f5091, on the sample.
MAX_SHARES = {"--help": 1 / 3, "audit": 1 / 2, "explain": 1 / 2}
QUESTION = "Where is the spare key?"
# Each command, and the arguments that follow it. `restart` is `serve`, until /healthz answers.
COMMANDS = {
    "--help": [],
    "audit": [],
    "doctor": [],
    "eval": ["questions.yaml"],
    "explain": [],
    "index": [],
    "limit show": [],
    "memory add": ["My kiln is blue."],
    "memory compress": ["--dry-run"],
    "memory forget": ["--dry-run"],
    "memory list": [],
    "memory restore": [],
    "memory review": [],
    "memory split": [],
    "restart": [],
    "search": [QUESTION],
    "stats": [],
}
_POLL_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.cpu:6.2f} s CPU {self.megabytes:5.0f} MB"


@dataclass
class Site:
    """Is a checkout with a workspace and a state of its own."""

    checkout: Path
    folder: Path
    upstream: str

    def prepare(self, notes: int) -> None:
        if notes:
            write_notes(self.folder / "workspace", notes)
        shutil.copytree(BUNDLED / "workspace_sample", self.folder / "workspace", dirs_exist_ok=True)
        (self.folder / "questions.yaml").write_text(json.dumps({"questions": [{"ask": QUESTION}]}))
        self.run("index")

    def run(self, name: str) -> Cost:
        port = free_port()
        words = [*name.split(), *COMMANDS[name]]
        if name == "restart":
            words = ["serve", "--port", str(port)]
        if name in ("doctor", "restart"):
            words += ["--upstream", self.upstream]
        if name != "--help":
            words += ["--workspace", "workspace", "--state", "state"]
        environment = os.environ | {"PYTHONPATH": str(self.checkout)}
        start, cpu_before = time.perf_counter(), _cpu_of_children()
        with tempfile.TemporaryFile() as printed:
            command = [sys.executable, "-m", "gateway", *words]
            process = psutil.Popen(command, cwd=self.folder, env=environment, stdout=printed, stderr=printed)
            megabytes = _watch(process, port if name == "restart" else None)
            if process.returncode > 0:
                printed.seek(0)
                sys.exit(f"{name} failed in {self.checkout}:\n{printed.read().decode()}")
        return Cost(time.perf_counter() - start, _cpu_of_children() - cpu_before, megabytes)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _watch(process: psutil.Popen, port: int | None) -> float:
    """Waits for the process, or kills it once it is ready on the port. Returns the most megabytes that it held."""
    peak = 0
    with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, httpx.TransportError):
                peak = max(peak, process.memory_info().rss)
                if port and client.get(f"http://127.0.0.1:{port}/healthz").is_success:
                    process.kill()
            time.sleep(_POLL_SECONDS)
    return peak / (1 << 20)


def least_costs(sites: list[Site], name: str, runs: int) -> list[Cost]:
    rounds = [[site.run(name) for site in sites] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout")
    parser.add_argument("--only", action="append", choices=COMMANDS)
    parser.add_argument("--notes", type=int, default=2000, help="the size of the large workspace; 0 leaves it out")
    parser.add_argument("--runs", type=int, default=3)
    flags = parser.parse_args()
    checkouts = [Path(__file__).parent.parent, *filter(None, [flags.against])]
    holds = True
    for notes in sorted({0, flags.notes}):
        print(f"The sample and {notes:,} more notes" if notes else "The sample")
        with tempfile.TemporaryDirectory() as scratch, closing(Model()) as model:
            sites = [Site(checkout.resolve(), Path(scratch, str(n)), model.url) for n, checkout in enumerate(checkouts)]
            for site in sites:
                site.prepare(notes)
            for name in flags.only or COMMANDS:
                own, *others = least_costs(sites, name, flags.runs)
                line = f"  {name:<16}{own}"
                for other in others:
                    share = own.cpu / other.cpu
                    line += f"   against {other}   {share:.2f}"
                    if not notes and share > MAX_SHARES.get(name, share):
                        holds = False
                        line += f"  MISSED: at most {MAX_SHARES[name]:.2f}"
                print(line, flush=True)
    return holds


if __name__ == "__main__":
    sys.exit(not main())
