"""Fits the core judge's weights to training/data, and writes them to gateway/data.

pip install -e '.[training]' && python -m training.core
"""

import random
from dataclasses import dataclass

import numpy as np

from gateway.memory.index import judge
from gateway.memory.index.classifier import BUCKETS, MODELS, WORDING, Classifier, load
from gateway.memory.index.encoder import Encoder, Floats
from gateway.memory.index.judge import CORE_KINDS, JOB, PlacedLine, can_read, embed, read_lines
from training.augment import loose_headings, loose_lines, shuffled_files
from training.encoders import load_encoder
from training.fitting import FOLDS, Matrix, fit, matrix
from training.labelled import DATA, read_files

# The share of core lines, in whole files that a classifier has not seen, that its threshold is set to keep.
WORDING_RECALL = 0.965
# Of the core lines that wording keeps, since a classifier over embeddings can only take lines away.
MEANING_RECALL = 0.995
# The share of reference lines that may pass for rules by their own words, whatever their heading.
PLAIN_RULE_ERRORS = 0.05
# The inverse strength of regularisation.
WORDING_C = 2.0
MEANING_C = 2.0
SHUFFLED_WEIGHT = 0.25


@dataclass(frozen=True)
class Examples:
    """The lines of every training file. Each array has an entry for each line."""

    lines: list[PlacedLine]
    kinds: np.ndarray
    files: np.ndarray
    folds: np.ndarray
    shuffled: np.ndarray

    @property
    def core(self) -> np.ndarray:
        return self.kinds != "reference"

    @property
    def weights(self) -> np.ndarray:
        return np.where(self.shuffled, SHUFFLED_WEIGHT, 1.0)

    def only(self, rows: np.ndarray) -> "Examples":
        lines = [self.lines[row] for row in np.flatnonzero(rows)]
        return Examples(lines, self.kinds[rows], self.files[rows], self.folds[rows], self.shuffled[rows])


def read_examples() -> Examples:
    """Returns the examples. No line or loose heading is dealt into two folds, so a fold is new to the others."""
    rng = random.Random(0)
    sources = read_files(DATA / "train"), loose_lines(), loose_headings()
    rows, number = [], 0
    for fold in range(FOLDS):
        files, loose, headings = (source[fold::FOLDS] for source in sources)
        for file in [*files, *shuffled_files(files, loose, headings, rng)]:
            number += 1
            labelled = zip(read_lines(file.chunks), file.kinds, strict=True)
            rows += [(line, kind, number, fold, file.name == "shuffled") for line, kind in labelled if not line.noise]
    lines, *columns = zip(*rows, strict=True)
    return Examples(list(lines), *map(np.array, columns))


def fit_logits(inputs: Matrix, own: int, examples: Examples, c: float) -> tuple[Floats, Floats]:
    """Returns a classifier's weights and biases. The first `own` inputs describe the line alone."""
    weights, bias = np.zeros((inputs.shape[1], judge.KINDS.stop), np.float32), np.zeros(judge.KINDS.stop, "f")
    core = examples.core
    # A profile line cannot be told from news of someone else without its place.
    views = (judge.ALONE, examples.kinds != "profile", own), (judge.PLACED, slice(None), inputs.shape[1])
    for column, rows, width in views:
        model = fit(inputs[rows][:, :width], core[rows], examples.weights[rows], c)
        weights[:width, column], bias[column] = model.weights[:, 0], model.bias[0]
    kinds = np.array([CORE_KINDS.index(kind) for kind in examples.kinds[core]])
    model = fit(inputs[core], kinds, examples.weights[core], c)
    weights[:, judge.KINDS], bias[judge.KINDS] = model.weights, model.bias
    return weights, bias


def unseen_evidence(inputs: Matrix, own: int, examples: Examples, c: float) -> Floats:
    """Returns each line's evidence from a classifier fitted to the other folds, as a user's file will look."""
    logits = np.zeros((len(examples.lines), judge.KINDS.stop), np.float32)
    for fold in range(FOLDS):
        held = examples.folds == fold
        weights, bias = fit_logits(inputs[~held], own, examples.only(~held), c)
        logits[held] = inputs[held] @ weights + bias
    files = np.split(np.arange(len(logits)), np.flatnonzero(np.diff(examples.files)) + 1)
    return np.vstack([judge.evidence(logits[rows], [examples.lines[row] for row in rows]) for rows in files])


def fit_blend(name: str, evidence: Floats, examples: Examples, recall: float, offered: np.ndarray) -> Floats:
    """Returns the weights of the evidence, with the biases at which `recall` of the `offered` core lines are kept."""
    core, reference = (~examples.shuffled & side for side in (examples.core, ~examples.core))
    in_context = fit(evidence, examples.core, examples.weights, 1.0).weights[:, 0]
    plain = np.zeros_like(in_context)
    plain[judge.OWN_WORDS] = 1 / len(plain[judge.OWN_WORDS])
    plain_bias = -np.quantile(evidence[reference] @ plain, 1 - PLAIN_RULE_ERRORS)
    logits, is_plain = evidence @ in_context, evidence @ plain + plain_bias >= 0
    bias = -np.quantile(np.where(is_plain, logits.max(), logits)[core & offered], 1 - recall)
    sent = offered & (is_plain | (logits + bias >= 0))
    print(f"{name}: cross-validation keeps {sent[core].mean():.1%} of core, {sent[reference].mean():.1%} of reference")
    return np.array([[*in_context, bias], [*plain, plain_bias]], np.float32)


def train_wording(examples: Examples) -> Floats:
    """Saves the wording classifier, and returns its evidence for the others to build on."""
    problem = matrix([judge.wording(line) for line in examples.lines], 2 * BUCKETS), BUCKETS, examples, WORDING_C
    evidence = unseen_evidence(*problem)
    blend = fit_blend(WORDING, evidence, examples, WORDING_RECALL, np.ones(len(evidence), bool))
    Classifier(*fit_logits(*problem), blend).save(JOB, WORDING)
    return evidence


def train_meaning(name: str, encoder: Encoder, examples: Examples, wording: Floats) -> None:
    rows = np.array([can_read(encoder, line) for line in examples.lines])
    examples = examples.only(rows)
    vectors = embed(examples.lines, encoder)
    problem = vectors, vectors.shape[1] // len(judge.passages(examples.lines[0])), examples, MEANING_C
    evidence = np.hstack([wording[rows], unseen_evidence(*problem)])
    offered = judge.blended(load(JOB), wording[rows]) >= 0
    Classifier(*fit_logits(*problem), fit_blend(name, evidence, examples, MEANING_RECALL, offered)).save(JOB, name)


def main() -> None:
    examples = read_examples()
    wording = train_wording(examples)
    for name in MODELS:
        train_meaning(name, load_encoder(name), examples, wording)


if __name__ == "__main__":
    main()
