"""Defines the interface of an embedding model, local or remote."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.cache import SizedLRU
from gateway.errors import GatewayError
from gateway.state.embeddings import Embedding

Floats = NDArray[np.float32]

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

WORD_BITS = 192
MAX_WORDS = 24


class EmbeddingError(GatewayError):
    """A model cannot be fetched, loaded or run. Keywords serve meanwhile."""


@dataclass(frozen=True, slots=True)
class Scale:
    """Maps a model's cosines to a common scale: 0 for an unrelated note, about 1 for an answer."""

    unrelated: float
    """Gives the usual cosine between a question and an unrelated note."""
    unit: float


class Encoder(ABC):
    """Embeds texts. It is thread-safe, and every failure raises `EmbeddingError`."""

    scale = Scale(0.0, 1.0)
    reads_chinese = True

    def __init__(self, name: str) -> None:
        self.name = name
        """Vectors are comparable only under the same name."""
        self.landmarks: Floats | None = None
        """Holds a unit vector for each of `units.LANDMARKS`, which are embedded while the model loads."""
        self._questions: SizedLRU[str, Embedding] = SizedLRU()

    @property
    def is_lenient(self) -> bool:
        """Returns whether the model was trained on paraphrases, and so finds any two sentences in one tone alike."""
        return "paraphrase" in self.name

    def passages(self, texts: Sequence[str]) -> list[Embedding]:
        return self._embed([_encodable(text) for text in texts], waited_on=False)

    def question(self, text: str) -> Embedding:
        size = 2 * (len(text) + WORD_BITS * MAX_WORDS // 8)
        return self._questions.fetch(text, size, lambda: self._embed([_encodable(text)], waited_on=True)[0])

    def close(self) -> None:  # noqa: B027
        """Releases resources that garbage collection would not."""

    @abstractmethod
    def _embed(self, texts: Sequence[str], *, waited_on: bool) -> list[Embedding]:
        """Embeds the texts. `waited_on` is true when a request is blocked until this returns."""


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def compact(vector: Floats, words: Floats | None = None) -> Embedding:
    codes = np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8)
    if words is None or words.shape[1] < WORD_BITS:
        return Embedding(codes)
    return Embedding(codes, np.packbits(words[:MAX_WORDS, :WORD_BITS] > 0).tobytes())


def direction(embedding: Embedding) -> Floats:
    """Returns the vector scaled to unit length."""
    vector = embedding.codes.astype(np.float32)
    return vector / np.float32(max(float(np.sqrt(np.square(vector).sum())), 1))
