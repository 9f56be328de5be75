"""Fits the weights that tell a lasting fact from other statements, and writes them to gateway/data.

pip install -e '.[training]' && python -m training.statements REQUESTS.jsonl

REQUESTS.jsonl is the training set of CLINC150 (Larson et al., 2019; CC BY 3.0), one {"text", "intent"} object a line.
It serves as examples of requests. Every other example is model-labelled, and is in this repository.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from gateway.memory.index.encoder import Floats, direction
from gateway.memory.index.judge import MODELS
from gateway.memory.write import facts as classifier
from gateway.memory.write.facts import Statement, read_statements
from gateway.memory.write.turn import HIGH_WEIGHT
from training.encoders import load_encoder

DATA = Path(__file__).parent / "data/statements"
EXCHANGES = Path(__file__).parent.parent / "benchmarks/data"
FOLDS = 5
# The inverse strength of regularisation.
WORDING_C = 8.0
MEANING_C = 4.0
# The cues were written to fit the tuning sets, so those sets overstate how far a cue can be trusted.
TUNING_WEIGHT = 0.5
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
    statements = [statement for statement in read_statements(prompt) if statement.normalised]
    return [] if is_fact and len(statements) > 1 else [Example(each, is_fact, weight) for each in statements]


def own_examples() -> Iterator[Example]:
    for path in sorted(DATA.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield from examples_in(line, is_fact=path.name.startswith("facts"))
    for path in sorted(EXCHANGES.glob("exchanges_*tuning.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if row["label"] != "request" and not row.get("previous"):
                yield from examples_in(row["prompt"], is_fact=row["label"] == "fact", weight=TUNING_WEIGHT)


def request_examples(path: Path) -> list[Example]:
    """Returns the requests that look most like facts, by having a cue, and a sample of the others."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    texts = [row["text"] for row in rows if row["intent"] not in NOT_REQUESTS]
    found = [example for text in texts for example in examples_in(text, is_fact=False)]
    random.Random(0).shuffle(found)
    strongest = {id(each): max((cue.weight for cue in each.statement.cues), default=0) for each in found}
    found = sorted((each for each in found if strongest[id(each)] < HIGH_WEIGHT), key=lambda e: -strongest[id(e)])
    return [replace(each, weight=REQUEST_WEIGHT) for each in [*found[: REQUESTS // 2], *found[-REQUESTS // 2 :]]]


def matrix(rows: Sequence[classifier.Features]) -> sparse.csr_matrix:
    values, columns = [value for row in rows for value in row.values()], [column for row in rows for column in row]
    return sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), classifier.BUCKETS))


def fit(inputs: sparse.csr_matrix, examples: Sequence[Example], c: float) -> tuple[Floats, Floats]:
    """Returns a head's weights, and each example's log-odds from a head that was fitted without it."""
    labels, weights = np.array([each.is_fact for each in examples]), np.array([each.weight for each in examples])

    def weights_for(rows: np.ndarray) -> Floats:
        model = LogisticRegression(C=c, fit_intercept=False, solver="liblinear", random_state=0)
        return np.asarray(model.fit(inputs[rows], labels[rows], weights[rows]).coef_[0], np.float32)

    folds, unseen = np.arange(len(examples)) % FOLDS, np.zeros(len(examples), np.float32)
    for fold in range(FOLDS):
        unseen[folds == fold] = inputs[folds == fold] @ weights_for(folds != fold)
    return weights_for(folds >= 0), unseen


def report(name: str, odds: Floats, examples: Sequence[Example]) -> None:
    labels = np.array([each.is_fact for each in examples])
    facts, others = (odds[labels] >= 0).mean(), (odds[~labels] >= 0).mean()
    print(f"{name}: cross-validation passes {facts:.1%} of facts and {others:.1%} of other statements")


def main(requests: Path) -> None:
    examples = [*own_examples(), *request_examples(requests)]
    shapes = [classifier.shape(each.statement) for each in examples]
    wordings = matrix(
        [shape | classifier.wording(each.statement) for shape, each in zip(shapes, examples, strict=True)]
    )
    heads = {}
    heads[classifier.WORDING], by_wording = fit(wordings, examples, WORDING_C)
    report(classifier.WORDING, by_wording, examples)
    for name in MODELS:
        encoder = load_encoder(name)
        rows = [row for row, each in enumerate(examples) if classifier.can_read(encoder, each.statement)]
        readable = [examples[row] for row in rows]
        vectors = np.stack(list(map(direction, encoder.passages([each.statement.normalised for each in readable]))))
        heads[name], by_meaning = fit(sparse.hstack([matrix(shapes)[rows], vectors], "csr"), readable, MEANING_C)
        report(f"wording and {name}", by_wording[rows] + by_meaning, readable)
    np.savez_compressed(classifier.WEIGHTS, **{name: head.astype(np.float16) for name, head in heads.items()})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
