"""Fits the weights of the search's gate to the bundled sets in benchmarks/data/recall, and prints them.

python -m training.gate [STATE]

STATE is a folder that keeps the embeddings between runs. Copy the result to `WEIGHTS` in gateway/memory/index/gate.py.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from random import Random
from unittest.mock import patch

import numpy as np
import yaml

from benchmarks.recall import ASKED, BUNDLED, SETS, STRANGERS, bundled
from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.language.terms import chinese_share
from gateway.memory.index import gate, ranking
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.registry import CorpusRegistry
from gateway.settings.memory import SearchSettings
from gateway.state import open_database

NAMES = list(gate.WEIGHTS)
# A missing line costs more than a needless one. The sets have few unrelated questions, and very few follow-ups.
WORTH = {"question": 3.0, "follow-up question": 24.0, "question at work": 1.5, "unrelated": 2.0, "work": 1.0}
# Keywords serve alone only until the model is loaded, or where it is turned off.
WORTH_WITHOUT_MEANING = 0.25
WORK_LET_THROUGH = 0.07
# A few Chinese notes put English ones under the multilingual model, so the English sets are read with both.
RUNS = [
    (SearchSettings(), list(BUNDLED)),
    (SearchSettings(model="multilingual"), ["en", "chat"]),
    (SearchSettings(meaning=False), list(BUNDLED)),
]
RIDGE = 0.3
STEPS = 20
# What people put before and after a question that they ask in the middle of other work.
OPENINGS = {
    False: ["ok that works, thanks. ", "unrelated, but ", "hey can you check something for me, ", "hmm wait. ", "", ""],
    True: ["好了，先不管这个。", "对了，", "顺便问一下，", "你帮我查查，", "", ""],
}
ENDINGS = {
    False: [" I need it for a form", " can't find it anywhere", " then carry on with the rest", "", ""],
    True: ["我要填个表", "一时想不起来了", "查完继续刚才的", "", ""],
}

Turn = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class Example:
    kind: str
    by_meaning: bool
    readings: np.ndarray
    """Holds a row of evidence for each reading of the turn. The likeliest one decides."""


def is_chinese(text: str) -> bool:
    return chinese_share(text) > 0.3


def working_turns() -> list[Turn]:
    talks = yaml.safe_load((SETS / "work.yaml").read_bytes())["conversations"]
    return [(talk[at], tuple(talk[:at])) for talk in talks for at in range(0, len(talk), 2)]


def at_work(question: str, work: Sequence[Turn]) -> Turn:
    random, chinese = Random(question), is_chinese(question)
    earlier = random.choice([earlier for text, earlier in work if earlier and is_chinese(text) == chinese])
    return random.choice(OPENINGS[chinese]) + question + random.choice(ENDINGS[chinese]), earlier


def turns_of(registry: CorpusRegistry, names: Sequence[str]) -> Iterator[tuple[str, Corpus, Turn]]:
    work = working_turns()
    for name in names:
        suite = bundled(registry, name)
        registry.wait()
        for corpus, cases in suite:
            for case in cases:
                yield "question" if case.needs else "unrelated", corpus, (case.ask, tuple(case.earlier))
                if case.needs and not case.earlier:
                    yield "question at work", corpus, at_work(case.ask, work)
            for turn in work if name in STRANGERS else ():
                # A prompt in Chinese would move English notes to another model.
                if name in ("zh", "diary") or not is_chinese(turn[0]):
                    yield "work", corpus, turn


def example_of(kind: str, corpus: Corpus, turn: Turn, settings: SearchSettings) -> Example | None:
    """Returns None if the gate has no say: nothing matches, or the turn asks for lines that go whatever it says."""
    rows = []

    def record(*arguments) -> float:
        evidence = gate.evidence_for(*arguments)
        rows.append([float(evidence.get(name, 0)) for name in NAMES])
        return 0.0

    with patch.object(ranking, "confidence_in", record):
        found = search_pass([corpus], Query(turn[0], ASKED, 1000, turn[1]), settings)
    if not rows or "broad request" in found.reason:
        return None
    if kind == "question" and any(row[NAMES.index("follow-up")] for row in rows):
        kind = "follow-up question"
    return Example(kind, settings.meaning, np.array(rows))


def fit(examples: Sequence[Example]) -> np.ndarray:
    """Runs Newton's method from zero, each step on every example's likeliest reading."""
    needed = np.array(["question" in each.kind for each in examples])
    worth = np.array([WORTH[each.kind] * (1 if each.by_meaning else WORTH_WITHOUT_MEANING) for each in examples])
    weights = np.zeros(len(NAMES))
    for _ in range(STEPS):
        rows = np.array([each.readings[(each.readings @ weights).argmax()] for each in examples])
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (worth * (chances - needed)) + RIDGE * weights
        curvature = (rows.T * worth * chances * (1 - chances)) @ rows + RIDGE * np.eye(len(NAMES))
        weights -= 0.8 * np.linalg.solve(curvature, slope)
    return weights


def with_bases(examples: Sequence[Example], weights: np.ndarray) -> np.ndarray:
    """Moves the two base odds so that `WORK_LET_THROUGH` of the working turns pass, with meaning and without."""
    weights = weights.round(1)
    for by_meaning, name in ((False, "judged by keywords alone"), (True, "judged by meaning")):
        work = [each for each in examples if each.kind == "work" and each.by_meaning == by_meaning]
        odds = [(each.readings @ weights).max() for each in work]
        weights[NAMES.index(name)] -= np.quantile(odds, 1 - WORK_LET_THROUGH)
    return weights.round(1)


def report(examples: Sequence[Example], weights: np.ndarray) -> None:
    for name, weight in zip(NAMES, weights, strict=True):
        print(f'    "{name}": {weight},')
    for by_meaning in (True, False):
        shares = []
        for kind in WORTH:
            group = [each for each in examples if each.kind == kind and each.by_meaning == by_meaning]
            shares.append(f"{kind} {np.mean([(each.readings @ weights).max() >= 0 for each in group]):.1%}")
        print("Let through by", "meaning:" if by_meaning else "keywords:", ", ".join(shares))


def read_examples(state: str) -> list[Example]:
    tokens.load_vocabulary()
    examples = []
    with open_database(state) as database:
        for settings, names in RUNS:
            with closing(CorpusRegistry(settings, database)) as registry:
                examples += [example_of(*each, settings) for each in turns_of(registry, names)]
    return [each for each in examples if each]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        read = read_examples(sys.argv[1] if sys.argv[1:] else scratch)
    report(read, with_bases(read, fit(read)))
