"""Kills a process while it records, compresses or forgets, and checks that every memory is live or restorable.

python -m benchmarks.kills [--kills N]    POSIX only
"""

import argparse
import datetime as dt
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.year.world import END, World
from gateway.digest import digest
from gateway.memory.store import MemoryStore
from gateway.memory.store.journal import Journal
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.write.recorder import Recorder
from gateway.settings import Settings
from gateway.state import open_database
from gateway.state.files import Folder

MEMORIES = 240
RECORDED = 25


def recording(forgetting, acknowledge):
    recorder = Recorder(forgetting.store, forgetting.settings.memory)
    for number in range(RECORDED):
        time = END - dt.timedelta(days=number % 5, minutes=number)
        acknowledge(recorder.add(f"Crate {number} holds the spare parts of batch {7 * number}.", time).id)


def compressing(forgetting, _):
    forgetting.compress(END + dt.timedelta(days=200), target=MEMORIES // 2)


def forgetting_half(forgetting, _):
    later = END + dt.timedelta(days=200)
    forgetting.sweep(MEMORIES // 3, later)
    cold = forgetting.cold_storage
    Journal(forgetting.store.files, cold).move_to_cold(dt.date.max)


def opened(context, database):
    settings = Settings.model_validate({"forget": {"cold_storage": str(context / "cold")}})
    return Upkeep(MemoryStore(Folder(context / "workspace")), database, "default", settings)


def run(job, context, seconds):
    """Run the job in a child, and kill it after `seconds`. Returns whether it was killed, its time and what it said."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        status = 1
        try:
            forgetting = opened(context, open_database(context / "state"))
            os.write(writing, b"!")
            job(forgetting, lambda id: os.write(writing, f"{id} ".encode()))
            status = 0
        finally:
            os._exit(status)
    os.close(writing)
    os.read(reading, 1)
    started = time.monotonic()
    if seconds is not None:
        time.sleep(seconds)
        os.kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if status > 0:
        raise SystemExit(f"{job.__name__} failed by itself")
    with os.fdopen(reading) as said:
        return status < 0, time.monotonic() - started, said.read().split()


def contents(context):
    return {path.name: path.read_bytes() for path in (context / "workspace/memory/gateway").glob("*.md")}


def is_whole(context, template, acknowledged):
    """Whether all that was acknowledged is there, and restoring gives back every file byte for byte."""
    with open_database(context / "state") as database:
        forgetting = opened(context, database)
        forgetting.restore_since(END, END + dt.timedelta(days=300))
        recorded = {memory.id for memory in forgetting.store.all() if memory.text.startswith("Crate")}
        forgetting.store.remove(recorded)
    return recorded.issuperset(acknowledged) and contents(context) == contents(template)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    wanted, dice, jobs = parser.parse_args().kills, random.Random(1), (recording, compressing, forgetting_half)
    kills, faults, states = Counter(), Counter(), {job: set() for job in jobs}
    with tempfile.TemporaryDirectory() as scratch:
        template, context = Path(scratch, "template"), Path(scratch, "site")
        (template / "workspace").mkdir(parents=True)
        MemoryStore(Folder(template / "workspace")).add(*World(1, a_day=8).memories[-MEMORIES:])
        open_database(template / "state").close()

        def fresh():
            shutil.rmtree(context, ignore_errors=True)
            return shutil.copytree(template, context)

        lasts = {job: run(job, fresh(), None)[1] for job in jobs}
        while kills.total() < wanted:
            job = jobs[kills.total() % len(jobs)]
            killed, waited, acknowledged = run(job, fresh(), dice.uniform(0, lasts[job]))
            lasts[job] = lasts[job] if killed else (lasts[job] + waited) / 2  # it ended sooner than it was timed
            kills[job] += killed
            files = sorted(
                f"{path.relative_to(context)} {path.stat().st_size}" for path in context.glob("[wc]*/**/*.*")
            )
            states[job].add(digest(*files))
            faults[job] += not is_whole(context, template, acknowledged)
    print("| Killed while | Kills | Different states left on disk | Not restored byte for byte |\n|---|---|---|---|")
    for job in jobs:
        print(f"| {job.__name__.partition('_')[0]} | {kills[job]} | {len(states[job])} | {faults[job]} |")
    return 1 if faults.total() else 0


if __name__ == "__main__":
    sys.exit(main())
