"""How well the rules decide what to record, on model-labelled exchanges.

python -m benchmarks.recording [--mistakes]    the flag lists mistakes in the tuning sets, never the held-out ones

Requests to remember have no target: only those that open with the command are meant to be recorded by rules.
"""

import datetime as dt
import json
import sys
import tempfile
from pathlib import Path

from gateway.memory.store import MemoryStore
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings
from gateway.state.files import Folder

DATA = Path(__file__).parent / "data"
NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
TARGETS = {"worth keeping": 0.9, "facts recorded": 0.8}


def is_recorded(row):
    with tempfile.TemporaryDirectory() as folder:
        store = MemoryStore(Folder(Path(folder)))
        turn = CompletedTurn(row["prompt"], row.get("reply", "OK."), NOW, previous=row.get("previous", ""))
        Recorder(store, MemorySettings()).record(turn)
        return bool(store.all())


def outcomes(half):
    lines = (DATA / f"exchanges_{half}.jsonl").read_text(encoding="utf-8").splitlines()
    return [{**row, "recorded": is_recorded(row)} for row in map(json.loads, lines)]


def figures(rows):
    """Each figure as its hits and its total."""
    groups = {
        "worth keeping": [row["label"] != "junk" for row in rows if row["recorded"]],
        "facts recorded": [row["recorded"] for row in rows if row["label"] == "fact"],
        "requests recorded": [row["recorded"] for row in rows if row["label"] == "request"],
    }
    return {name: (sum(hits), len(hits)) for name, hits in groups.items()}


def main():
    met = True
    for half in ("tuning", "held_out", "hard_tuning", "hard_held_out"):
        rows = outcomes(half)
        for language in ("en", "zh-Hans", "zh-Hant", "all"):
            found = figures([row for row in rows if language in (row["language"], "all")])
            print(f"{half:15}{language:8}", "  ".join(f"{name} {a}/{b}" for name, (a, b) in found.items()))
        found = figures(rows)
        met &= all(found[name][0] >= target * found[name][1] > 0 for name, target in TARGETS.items())
        if half.endswith("tuning") and "--mistakes" in sys.argv:
            for row in rows:
                if row["recorded"] == (row["label"] == "junk"):
                    print(f"  {row['label']}: {row['prompt']}")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
