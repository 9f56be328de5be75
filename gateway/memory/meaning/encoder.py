"""What search needs from an embedding model, wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.errors import GatewayError
from gateway.memo import MEGABYTE, Memo

Floats = NDArray[np.float32]


class ModelError(GatewayError):
    """A model cannot be fetched, loaded or run. Keywords serve meanwhile."""


@dataclass(frozen=True, slots=True)
class Scale:
    """Models spread their cosines differently. These two put every model on one scale, from 0 to 1."""

    unrelated: float
    """The usual cosine of a question and a note about something else."""
    answering: float
    """The usual cosine of a question and the note that answers it."""


class Encoder(ABC):
    """Safe between threads. Every failure is a `ModelError`."""

    scale = Scale(0.0, 1.0)
    reads_chinese = True

    def __init__(self, name: str) -> None:
        self.name = name
        """Vectors are comparable only under the same name."""
        self._questions: Memo[str, Floats] = Memo(2 * MEGABYTE)

    def passages(self, texts: Sequence[str]) -> Floats:
        """A row of unit length for each text."""
        return _unit(self._embed([_encodable(text) for text in texts], waited_on=False))

    def question(self, text: str) -> Floats:
        vector = self._questions.get(text)
        if vector is None:
            vector = _unit(self._embed([_encodable(text)], waited_on=True))[0]
            self._questions.put(text, vector, vector.nbytes + 2 * len(text))
        return vector

    def close(self) -> None:  # noqa: B027
        """Release what garbage collection would not."""

    @abstractmethod
    def _embed(self, texts: Sequence[str], *, waited_on: bool) -> Floats:
        """`waited_on` is set when a request is held up until this returns."""


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)
