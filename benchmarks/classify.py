"""Measures how many tasks the classifier mistakes for small talk, and how many pleasantries it recognises.

python -m benchmarks.classify [PROMPTS.jsonl]   rows of {"text", "kind", "after"}; by default the bundled cases
"""

import json
import sys
import time
from pathlib import Path

import yaml

from gateway.language.pleasantries import classify
from gateway.resources import compile_deferred
from gateway.settings.memory import BootstrapSettings

MAX_LOST = 0.001
MIN_RECOGNISED = 0.8
CASES = Path(__file__).parent / "data" / "classifier.yaml"


def bundled_cases() -> list[dict[str, str]]:
    return [
        {"text": text, "kind": kind, "after": group["after"]}
        for group in yaml.load(CASES.read_bytes(), yaml.BaseLoader)  # "yes" and "no" are text here
        for kind in ("casual", "task")
        for text in filter(None, group.get(kind, "").split(" | "))
    ]


def main(path: str | None = None) -> bool:
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()] if path else bundled_cases()
    settings, wrong = BootstrapSettings(), {}
    compile_deferred()  # as a server does once it has started
    for kind in ("task", "casual"):
        own = [row for row in rows if row["kind"] == kind]
        start = time.process_time()
        missed = sum(classify(row["text"], row.get("after", ""), settings).kind != kind for row in own)
        each = (time.process_time() - start) / len(own)
        wrong[kind] = missed / len(own)
        print(f"{kind}: {len(own) - missed} of {len(own)} right ({1 - wrong[kind]:.1%}), {each * 1e6:.0f} µs each")
    return wrong["task"] <= MAX_LOST and 1 - wrong["casual"] >= MIN_RECOGNISED


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
