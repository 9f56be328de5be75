"""Fits the weights that tell a lasting fact from other statements, and writes them to gateway/data.

pip install -e '.[training]' && python -m training.statements REQUESTS.jsonl

REQUESTS.jsonl is the training set of CLINC150 (Larson et al., 2019; CC BY 3.0), one {"text", "intent"} object a line.
It serves as examples of requests. Every other example is model-labelled, and is in this repository.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from gateway.memory.index.classifier import BUCKETS, MODELS, WORDING
from gateway.memory.index.encoder import Floats, direction
from gateway.memory.write.facts import JOB, Statement, shape, statements, wording
from training.encoders import load_encoder
from training.fitting import FOLDS, Matrix, fit, matrix

DATA = Path(__file__).parent / "data/statements"
EXCHANGES = Path(__file__).parent.parent / "benchmarks/data"
# The inverse strength of regularisation.
WORDING_C = 8.0
MEANING_C = 4.0
REQUEST_WEIGHT = 0.3
REQUESTS = 1500
# These intents state a lasting fact or give a standing instruction.
NOT_REQUESTS = {"change_user_name", "change_ai_name", "change_language", "user_name"}


@dataclass(frozen=True)
class Example:
    statement: Statement
    is_fact: bool
    weight: float


def examples_in(prompt: str, *, is_fact: bool, weight: float = 1.0) -> list[Example]:
    """Returns a prompt's statements. It returns none if the label could apply to any one of several."""
    found = statements(prompt)
    return [] if is_fact and len(found) > 1 else [Example(each, is_fact, weight) for each in found]


def own_examples() -> Iterator[Example]:
    for path in sorted(DATA.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield from examples_in(line, is_fact=path.name.startswith("facts"))
    for path in sorted(EXCHANGES.glob("exchanges_*tuning.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if row["label"] != "request" and not row.get("previous"):
                yield from examples_in(row["prompt"], is_fact=row["label"] == "fact")


def request_examples(path: Path) -> list[Example]:
    """Returns a sample of the requests that are worded as statements."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    texts = [row["text"] for row in rows if row["intent"] not in NOT_REQUESTS]
    found = [example for text in texts for example in examples_in(text, is_fact=False, weight=REQUEST_WEIGHT)]
    return random.Random(0).sample(found, REQUESTS)


def train(name: str, inputs: Matrix, examples: Sequence[Example], c: float) -> Floats:
    """Saves a classifier, and returns each example's log-odds from one that was fitted without it."""
    labels = np.array([each.is_fact for each in examples])
    weights = np.array([each.weight for each in examples])
    fit(inputs, labels, weights, c).save(JOB, name)
    unseen = np.zeros(len(examples), np.float32)
    for fold in range(FOLDS):
        held = np.arange(len(examples)) % FOLDS == fold
        classifier = fit(inputs[~held], labels[~held], weights[~held], c)
        unseen[held] = inputs[held] @ classifier.weights[:, 0] + classifier.bias[0]
    return unseen


def report(name: str, odds: Floats, examples: Sequence[Example]) -> None:
    labels = np.array([each.is_fact for each in examples])
    facts, others = (odds[labels] >= 0).mean(), (odds[~labels] >= 0).mean()
    print(f"{name}: cross-validation passes {facts:.1%} of facts and {others:.1%} of other statements")


def main(requests: Path) -> None:
    examples = [*own_examples(), *request_examples(requests)]
    shapes = matrix([shape(each.statement) for each in examples], BUCKETS)
    wordings = matrix([wording(each.statement) for each in examples], BUCKETS)
    by_wording = train(WORDING, shapes + wordings, examples, WORDING_C)
    report(WORDING, by_wording, examples)
    for name in MODELS:
        encoder = load_encoder(name)
        rows = [row for row, each in enumerate(examples) if encoder.reads_chinese or not each.statement.is_chinese]
        readable = [examples[row] for row in rows]
        vectors = np.stack(list(map(direction, encoder.passages([each.statement.normalised for each in readable]))))
        by_meaning = train(name, sparse.hstack([shapes[rows], vectors], "csr"), readable, MEANING_C)
        report(f"wording and {name}", by_wording[rows] + by_meaning, readable)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
