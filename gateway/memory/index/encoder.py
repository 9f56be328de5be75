"""Defines the interface of an embedding model, and implements it for one behind an endpoint."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from gateway.cache import SizedLRU
from gateway.errors import GatewayError, SettingsError
from gateway.network import http_client

Floats = NDArray[np.float32]

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

WORD_BITS = 192
MAX_WORDS = 24

_REQUEST_SECONDS = 2.0
_BACKGROUND_SECONDS = 60.0
# After a failure, requests go by keywords for this long instead of each waiting on the endpoint.
_REST_SECONDS = 10.0


class EmbeddingError(GatewayError):
    """A model cannot be fetched, loaded or run. Keywords serve meanwhile."""


@dataclass(frozen=True, slots=True)
class Embedding:
    """Holds a text's embedding in the quantised form that the index uses."""

    codes: NDArray[np.int8]
    """Holds the vector of the whole text, quantised to one byte per dimension."""
    words: bytes = b""
    """Holds the sign bits of each content word's contextual vector. It is empty if an endpoint made the embedding."""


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


class EndpointEncoder(Encoder):
    def __init__(self, url: str, model: str, api_key_env: str | None) -> None:
        parts = urlsplit(url)
        super().__init__(f"{model} at {parts.netloc.rpartition('@')[2]}")
        key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
        if api_key_env and not (key and key.isascii() and key.isprintable()):
            raise EmbeddingError(f"{api_key_env} holds no key. Set it, or change search.api_key_env.")
        self._url = parts._replace(path=f"{parts.path.rstrip('/') or '/v1'}/embeddings").geturl()
        self._model = model
        try:
            self._client = http_client(url)
        except SettingsError as error:
            raise EmbeddingError(str(error)) from error
        if key:
            self._client.headers["authorization"] = f"Bearer {key}"
        self._resting_until = 0.0
        self._width: int | None = None

    def close(self) -> None:
        self._client.close()

    def _embed(self, texts: Sequence[str], *, waited_on: bool) -> list[Embedding]:
        import httpx2  # only a gateway with an endpoint pays for loading these
        from socksio import SOCKSError

        if waited_on and time.monotonic() < self._resting_until:
            raise EmbeddingError(f"{self.name} failed a moment ago.")
        try:
            return list(map(compact, self._ask(texts, _REQUEST_SECONDS if waited_on else _BACKGROUND_SECONDS)))
        except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, ValueError, LookupError, TypeError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            # The error's own text can hold the URL, and with it a password.
            cause = error.response.status_code if isinstance(error, httpx2.HTTPStatusError) else type(error).__name__
            raise EmbeddingError(
                f"{self.name} gave no embeddings ({cause}). Check search.endpoint and its key."
            ) from None

    def _ask(self, texts: Sequence[str], seconds: float) -> Floats:
        reply = self._client.post(self._url, json={"model": self._model, "input": list(texts)}, timeout=seconds)
        rows = sorted(reply.raise_for_status().json()["data"], key=lambda row: row["index"])
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        if vectors.shape != (len(texts), self._width or vectors.shape[-1]) or not np.isfinite(vectors).all():
            raise ValueError("not one vector for each text")
        self._width = vectors.shape[1]
        return vectors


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
