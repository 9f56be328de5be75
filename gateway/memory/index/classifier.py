"""Defines the linear classifier that judges the lines of the core and the statements of a prompt.

Each job has one classifier over hashed features of the wording, and one over each bundled embedding model's vectors.
`training/` fits them all.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gateway.memory.index.encoder import ENGLISH, MULTILINGUAL, Encoder, Floats
from gateway.resources import DATA

WORDING = "wording"
MODELS = {"english": ENGLISH, "multilingual": MULTILINGUAL}
BUCKETS = 1 << 15
"""Features hash into this many columns."""

Features = list[tuple[int, float]]
"""Lists columns with their values. The values of a repeated column add up."""


@dataclass(frozen=True, slots=True)
class Classifier:
    """Holds trained weights."""

    weights: NDArray[np.floating]
    """Has a row for each feature, and a column for each logit. An embedding's features come last."""
    bias: Floats
    blend: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """Holds the weights with which a job combines several logits, if it does."""

    def of_features(self, features: Features) -> Floats:
        """Returns the logits of one example."""
        columns, values = zip(*features, strict=True)
        return np.asarray(np.array(values, np.float32) @ self.weights[list(columns)] + self.bias, np.float32)

    def of_vectors(self, vectors: Floats) -> Floats:
        """Returns what each row of embeddings adds to the logits."""
        return np.asarray(np.einsum("ij,jk->ik", vectors, self.weights[-vectors.shape[1] :].astype(np.float32)))

    def save(self, job: str, name: str) -> None:
        np.savez_compressed(_path(job, name), weights=self.weights.astype(np.float16), bias=self.bias, blend=self.blend)


@cache
def load(job: str, name: str = WORDING) -> Classifier:
    """Returns a job's classifier over the wording, or over one of `MODELS`."""
    with np.load(_path(job, name)) as stored:
        return Classifier(stored["weights"], stored["bias"], stored["blend"])


def load_for(job: str, encoder: Encoder) -> Classifier | None:
    """Returns the job's classifier that was trained on this encoder's model, if there is one."""
    model = encoder.name.rpartition(":")[0]
    return next((load(job, name) for name, known in MODELS.items() if known == model), None)


def hashed(prefix: str, names: Iterable[str], value: float) -> Features:
    """Returns a feature with this value for each name."""
    return [(zlib.crc32(f"{prefix}:{name}".encode("utf-8", "replace")) % BUCKETS, value) for name in names]


def hashed_group(prefix: str, names: Iterable[str], length: float) -> Features:
    """Returns features that together have the given length, so that a long text weighs no more than a short one."""
    unique = list(dict.fromkeys(names))
    return hashed(prefix, unique, length / max(len(unique), 1) ** 0.5)


def _path(job: str, name: str) -> Path:
    return DATA / f"{job}_{name}.npz"
