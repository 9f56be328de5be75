"""Measures the search pass's recall on the bundled sets, or on daily notes with evidence lines.

python -m benchmarks.recall [--model NAME|none] [--reranker NAME] [--ablate] [--unrelated PROMPTS.jsonl] [NOTES.jsonl]

A row of NOTES.jsonl is {"files": {path: text}, "questions": [{"question", "evidence": [{"path", "line"}]}]}.
A row of PROMPTS.jsonl is {"text", "kind"}; those of kind "task" are used.
"""

import argparse
import datetime as dt
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import yaml

from benchmarks.filler import FILLER, padded
from gateway import tokens
from gateway.cli.search import Case, evaluate, read_cases
from gateway.memory.index import ranking as signals
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.registry import CorpusRegistry
from gateway.settings.memory import SearchSettings
from gateway.state import open_database

SETS = Path(__file__).parent / "data" / "recall"
ASKED = dt.datetime(2026, 12, 25, 12, tzinfo=dt.UTC)
# For each bundled set: the budget, the least recall, and the greatest share of unrelated prompts that get a block.
# The two workspace sets are so small that only a small budget tests the ranking.
# The diary's floor only guards against a regression: the goal is 0.90, and docs/benchmarks.md says why it is missed.
BUNDLED = {"zh": (200, 0.85, 0.25), "en": (200, 0.85, 0.25), "chat": (1000, 0.77, 0.25), "diary": (1000, 0.76, 0.25)}
BUNDLED["agent"] = (1000, 0.90, 0.25)
# The greatest share of working turns that get a block, over the notes of the sets that have nothing to do with them.
MAX_WORK_NOISE, STRANGERS = 0.15, ("zh", "en", "chat", "diary")
TARGETS = {500: 0.83, 1000: 0.90}
MAX_NOISE = 0.10
UNRELATED_STRIDE = 26

Suite = list[tuple[Corpus, Sequence[Case]]]


def bundled(registry: CorpusRegistry, name: str) -> Suite:
    suite: Suite = []
    for folder in sorted(SETS.glob(f"{name}-*")):
        texts = {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in sorted(folder.rglob("*.md"))}
        texts = padded(texts, name) if name in FILLER else texts
        suite.append((registry.corpus(texts, folder.name), read_cases(folder / "questions.yaml")))
    return suite


def from_notes(registry: CorpusRegistry, notes: Path, prompts: Path | None) -> Suite:
    unrelated = [Case(ask=row["text"]) for row in rows(prompts) if row["kind"] == "task"] if prompts else []
    suite: Suite = []
    for number, row in enumerate(rows(notes)):
        lines = {path: text.split("\n") for path, text in row["files"].items()}
        cases = [
            Case(ask=asked["question"], needs=[lines[at["path"]][at["line"] - 1] for at in asked["evidence"]])
            for asked in row["questions"]
        ]
        suite.append((registry.corpus(row["files"], str(number)), cases + unrelated[number::UNRELATED_STRIDE]))
    return suite


def noise_at_work(registry: CorpusRegistry, settings: SearchSettings) -> bool:
    """Plays conversations about work against other people's notes, and counts the turns that get a block."""
    turns = []
    for talk in yaml.safe_load((SETS / "work.yaml").read_bytes())["conversations"]:
        turns += [Case(ask=talk[at], earlier=talk[:at]) for at in range(0, len(talk), 2)]
    shares = {}
    for name in STRANGERS:
        # A prompt in Chinese would move English notes to another model.
        cases = [case for case in turns if name in ("zh", "diary") or case.ask.isascii()]
        results = [evaluate(corpus, cases, 1000, ASKED, settings) for corpus, _ in bundled(registry, name)]
        shares[name] = fmean(result.noise or 0 for result in results)
    noise, each = fmean(shares.values()), ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
    print(f"{len(turns)} working turns: {noise:.1%} get a stranger's notes ({each}); target {MAX_WORK_NOISE:.0%}")
    return noise <= MAX_WORK_NOISE


def rows(file: Path) -> Iterator[dict]:
    return map(json.loads, file.read_bytes().splitlines())


def measure(suite: Suite, budget: int, settings: SearchSettings) -> tuple[float, float, str]:
    """Recall and noise over the whole suite, and a line that also gives each memory's recall."""
    results = [evaluate(corpus, cases, budget, ASKED, settings) for corpus, cases in suite]
    asked = [sum(bool(case.needs) for case in cases) for _, cases in suite]
    idle = [len(cases) - count for (_, cases), count in zip(suite, asked, strict=True)]
    recall = fmean([result.recall for result in results], asked)
    noise = fmean([result.noise or 0 for result in results], idle) if any(idle) else 0
    each = " ".join(f"{result.recall:.3f}" for result in results)
    size = fmean([result.mean_tokens for result in results], asked)
    line = f"recall {recall:.3f} of {sum(asked)} ({each}), {size:.0f} tokens, unrelated {noise:.1%} of {sum(idle)}"
    return recall, noise, line


def ablate(suite: Suite, budgets: Sequence[int], settings: SearchSettings) -> None:
    suite = [(corpus, [case for case in cases if case.needs]) for corpus, cases in suite]
    whole = [measure(suite, budget, settings)[0] for budget in budgets]
    changes = {name: patch.dict(signals.WEIGHTS, {name: 0}) for name in signals.WEIGHTS}
    changes["matches shared with neighbours"] = patch.object(signals, "SPREAD", 0)
    for name, change in changes.items():
        with change:
            lost = [full - measure(suite, budget, settings)[0] for budget, full in zip(budgets, whole, strict=True)]
        print(f"  {name} adds", " ".join(f"{each:+.3f}" for each in lost), flush=True)


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("notes", type=Path, nargs="?")
    parser.add_argument("--unrelated", type=Path)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--reranker")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--state", help="A state folder that keeps the embeddings between runs.")
    given = parser.parse_args()
    settings = SearchSettings(meaning=given.model != "none", model=given.model, reranker=given.reranker)
    tokens.load_vocabulary()
    held = True
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_database(given.state or scratch) as database,
        closing(CorpusRegistry(settings, database)) as registry,
    ):
        if given.notes:
            trials = {given.notes.name: (from_notes(registry, given.notes, given.unrelated), TARGETS, MAX_NOISE)}
        else:
            trials = {
                name: (bundled(registry, name), {budget: least}, most)
                for name, (budget, least, most) in BUNDLED.items()
            }
        registry.wait()
        print(registry.meaning)
        for name, (suite, targets, most_noise) in trials.items():
            for budget, target in targets.items():
                recall, noise, line = measure(suite, budget, settings)
                print(f"{name} at {budget}: {line}; target {target}", flush=True)
                held &= recall >= target and noise <= most_noise
            if given.ablate:
                ablate(suite, list(targets), settings)
        if not given.notes:
            held &= noise_at_work(registry, settings)
    return held


if __name__ == "__main__":
    sys.exit(not main())
