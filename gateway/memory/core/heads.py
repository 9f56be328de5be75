"""Loads the judge's trained weights: one linear head over wording, and one over each bundled model's embeddings."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gateway.memory.embeddings.encoder import Encoder, Floats
from gateway.memory.embeddings.models import ENGLISH, MULTILINGUAL
from gateway.resources import DATA

WORDING = "wording"
MODELS = {"english": ENGLISH, "multilingual": MULTILINGUAL}


@dataclass(frozen=True, slots=True)
class Head:
    weights: NDArray[np.floating]
    """A row for each feature, and a column for each logit."""
    bias: Floats
    blend: Floats
    """A row for each way to be core: in context, or as a plain rule. Each weighs the evidence, and ends in a bias."""

    def final(self, evidence: Floats) -> Floats:
        """Returns each line's logit of being core, by whichever way gives the higher."""
        ways = np.einsum("ij,kj->ik", evidence, self.blend[:, :-1]) + self.blend[:, -1]
        return np.asarray(ways.max(axis=1), np.float32)

    def save(self, name: str) -> None:
        np.savez_compressed(_path(name), weights=self.weights.astype(np.float16), bias=self.bias, blend=self.blend)


@cache
def load_head(name: str) -> Head:
    with np.load(_path(name)) as stored:
        return Head(stored["weights"], stored["bias"], stored["blend"])


def head_for(encoder: Encoder) -> Head | None:
    """Returns the head that was trained on this encoder's model, if there is one."""
    model = encoder.name.rpartition(":")[0]
    return next((load_head(name) for name, known in MODELS.items() if known == model), None)


def _path(name: str) -> Path:
    return DATA / f"core_{name}.npz"
