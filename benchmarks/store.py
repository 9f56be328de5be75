"""Measures the CPU time of recording, and how it grows with the store.

python -m benchmarks.store [LARGE]    LARGE is the size of the large store: 100000
"""

import datetime as dt
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.recording import DATA, NOW
from gateway.language.secrets import redact
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings
from gateway.state.files import Folder

SMALL = 1000
MAX_PASSING_MS = 1.0
MAX_WRITE_GROWTH = 10
"""For a store a hundred times the size. Only the listing of its files grows."""
MAX_TEXT_GROWTH = 15
"""For ten times the text."""
AWKWARD = [
    "password ",
    "a",
    "a.",
    "1 ",
    "-----BEGIN PRIVATE KEY-----",
    "密码是",
    "://a:",
    "key=",
    "An ordinary line.\n",
]


def milliseconds(work, items):
    start = time.process_time()
    for item in items:
        work(item)
    return (time.process_time() - start) * 1000 / len(items)


def passing_cost(folder):
    rows = map(json.loads, (DATA / "exchanges_tuning.jsonl").read_text(encoding="utf-8").splitlines())
    junk = [CompletedTurn(row["prompt"], "A long reply. " * 200, NOW) for row in rows if row["label"] == "junk"]
    return milliseconds(Recorder(MemoryStore(folder), MemorySettings()).record, junk * 20)


def filled(folder, size):
    """Memories 40 a day, each with some context."""
    for start in range(0, size, SMALL):
        memories = (
            Memory(
                time=NOW - dt.timedelta(days=n / 40), text=f"Parcel {n} went to depot {n % 97}", outcome="Noted. " * 15
            )
            for n in range(start, start + SMALL)
        )
        with tempfile.TemporaryDirectory() as scratch:
            MemoryStore(batch := Folder(Path(scratch))).add(*memories)
            for path in batch.stamps("memory/gateway"):
                folder.write(path.replace(".md", f"_{start}.md"), batch.read(path))


def write_cost(folder, size):
    filled(folder, size)
    before, store = psutil.Process().memory_info().rss, MemoryStore(folder)
    recorder = Recorder(store, MemorySettings())

    def record(number):
        assert recorder.record(CompletedTurn(f"Remember that crate {number} is sealed", "Noted.", NOW)).remember

    reading, first = milliseconds(lambda _: store.all(), [0]), milliseconds(record, [0])
    each = milliseconds(record, range(1, 31))
    megabytes = (psutil.Process().memory_info().rss - before) / 1e6
    print(f"{size:,}: read {reading:,.0f} ms, first write {first:,.0f} ms, then {each:.1f} ms; {megabytes:.0f} MB")
    return each


def text_growth(folder):
    recorder = Recorder(MemoryStore(folder), MemorySettings())
    worst = 0.0
    for piece in AWKWARD:
        short, long = (piece * (length // len(piece)) for length in (50_000, 500_000))
        cost = milliseconds(redact, [long])
        worst = max(worst, cost / milliseconds(redact, [short] * 10))
        recording = milliseconds(recorder.record, [CompletedTurn(f"Remember {long}", long, NOW, long, long)])
        print(f"500,000 characters of {piece!r}: redact {cost:.0f} ms, record {recording:.0f} ms")
    return worst


def in_workspace(measure, *arguments):
    with tempfile.TemporaryDirectory() as scratch:
        return measure(Folder(Path(scratch)), *arguments)


def main(large=100_000):
    passing, growth = in_workspace(passing_cost), in_workspace(text_growth)
    small = in_workspace(write_cost, SMALL)
    writes = in_workspace(write_cost, int(large)) / small
    print(f"an exchange that is not recorded: {passing:.2f} ms (at most {MAX_PASSING_MS})")
    print(f"redacting ten times the text: {growth:.1f} times the cost (at most {MAX_TEXT_GROWTH})")
    print(f"a write to the large store: {writes:.1f} times the cost (at most {MAX_WRITE_GROWTH})")
    return passing <= MAX_PASSING_MS and growth <= MAX_TEXT_GROWTH and writes <= MAX_WRITE_GROWTH


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
