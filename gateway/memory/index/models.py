"""Chooses the model for a corpus, and loads each model once, when it is first needed."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from typing import TypeVar
from urllib.parse import urlsplit

import numpy as np

from gateway.errors import SettingsError
from gateway.memory.index.corpus import Rerank
from gateway.memory.index.encoder import (
    ENGLISH,
    MULTILINGUAL,
    EmbeddingError,
    Encoder,
    Floats,
    Scale,
    compact,
    direction,
)
from gateway.memory.index.units import LANDMARKS
from gateway.network import http_client, prepare_libraries
from gateway.resources import load_data
from gateway.settings.memory import SearchSettings
from gateway.state.embeddings import Embedding

_REQUEST_SECONDS = 2.0
_BACKGROUND_SECONDS = 60.0
# After a failure, requests go by keywords for this long instead of each waiting on the endpoint.
_REST_SECONDS = 10.0

log = logging.getLogger(__name__)

# Below this share, the Chinese notes are a stray quotation or two among the notes of someone who writes English.
MULTILINGUAL_FROM = 0.005
RETRY_SECONDS = 60.0
_DEVIATIONS_TO_AN_ANSWER = 7

T = TypeVar("T")
Embed = Callable[[Encoder, Sequence[str]], list[Embedding]]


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


class Models:
    """Holds the loaded models. Only the embedding thread uses it, but any thread may read `state`."""

    def __init__(self, settings: SearchSettings) -> None:
        prepare_libraries()  # the hub's library reads its variables once, when it is imported
        self._settings = settings
        self._encoders: dict[str, Encoder] = {}
        self._rerank: Rerank | None = None
        self._failures: dict[str, tuple[float, str]] = {}

    @property
    def state(self) -> str:
        serving = " and ".join(list(self._encoders))
        failures = [reason.rstrip(".") + "." for _, reason in list(self._failures.values())]
        if serving:
            return " ".join([f"Meaning search uses {serving}.", *failures])
        return " ".join(["Keywords serve alone.", *failures]) if failures else "Keywords serve until a model is loaded."

    @property
    def failing(self) -> bool:
        return bool(self._failures)

    def encoder(self, chinese_share: float, current: Encoder | None, embed: Embed = Encoder.passages) -> Encoder | None:
        """Returns the best available encoder. A corpus that has the multilingual one keeps it.

        A local model's fixed sentences go through `embed`, which may have their vectors stored.
        """
        wanted = self._settings.model
        if wanted != "auto":
            return self._encoder({"english": ENGLISH, "multilingual": MULTILINGUAL}.get(wanted, wanted), embed)
        if chinese_share >= MULTILINGUAL_FROM or (current and current.reads_chinese):
            return self._encoder(MULTILINGUAL, embed) or self._encoder(ENGLISH, embed)
        return self._encoder(ENGLISH, embed)

    def reranker(self) -> Rerank | None:
        name = self._settings.reranker
        if name and self._rerank is None:
            from gateway.memory.index.local_model import Reranker

            self._rerank = self.attempt(name, lambda: Reranker(name).scores)
        return self._rerank

    def attempt(self, name: str, action: Callable[[], T]) -> T | None:
        """Returns the action's result, or None if it fails now or failed recently. Logs each new failure once."""
        failed_at, known = self._failures.get(name, (-RETRY_SECONDS, ""))
        if time.monotonic() < failed_at + RETRY_SECONDS:
            return None
        try:
            result = action()
        except EmbeddingError as error:
            self._failures[name] = (time.monotonic(), str(error))
            if not known:
                log.warning("%s. Search goes on without it, and it is tried again later.", str(error).rstrip("."))
            return None
        self._failures.pop(name, None)
        return result

    def close(self) -> None:
        for encoder in list(self._encoders.values()):
            encoder.close()

    def _encoder(self, name: str, embed: Embed) -> Encoder | None:
        if name not in self._encoders and (encoder := self.attempt(name, lambda: self._load(name, embed))):
            self._encoders[name] = encoder
            log.info("Meaning search uses %s.", name)
        return self._encoders.get(name)

    def _load(self, name: str, embed: Embed) -> Encoder:
        # Imported here, so that a gateway with no local model never pays for the runtime.
        encoder: Encoder
        if self._settings.endpoint:
            encoder = EndpointEncoder(self._settings.endpoint, name, self._settings.api_key_env)
            embed = Encoder.passages  # asking it also shows whether it works
        else:
            from gateway.memory.index.local_model import LocalEncoder

            encoder = LocalEncoder(name)
        try:
            _calibrate(encoder, embed)
            encoder.landmarks = np.stack(list(map(direction, embed(encoder, LANDMARKS))))
        except EmbeddingError:
            encoder.close()
            raise
        return encoder


def _calibrate(encoder: Encoder, embed: Embed) -> None:
    probes = load_data("probes")
    english, chinese = (_cosines(encoder, embed, probes[language]) for language in ("english", "chinese"))
    unrelated = english[~np.eye(len(english), dtype=bool)]
    lift = float(english.diagonal().mean() - unrelated.mean())
    # Two estimates of how far an answer stands from chance. On so few probes, either alone is rough.
    encoder.scale = Scale(float(unrelated.mean()), (lift + _DEVIATIONS_TO_AN_ANSWER * float(unrelated.std())) / 2)
    encoder.reads_chinese = bool((chinese.argmax(axis=1) == np.arange(len(chinese))).mean() > 0.6)
    if lift <= 0:
        raise EmbeddingError(f"{encoder.name} cannot tell an answer from an unrelated note. Choose an embedding model.")


def _cosines(encoder: Encoder, embed: Embed, pairs: list[list[str]]) -> Floats:
    vectors = np.stack(list(map(direction, embed(encoder, [text for pair in pairs for text in pair]))))
    return np.asarray(np.einsum("ik,jk->ij", vectors[::2], vectors[1::2]), np.float32)
