"""Chooses the model for a corpus, and loads each model once, when it is first needed."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from gateway.memory.embeddings.encoder import EmbeddingError, Encoder, Floats, Scale, direction
from gateway.memory.search.intents import LANDMARKS
from gateway.memory.workspace.corpus import Rerank
from gateway.network import prepare_libraries
from gateway.resources import load_data
from gateway.settings.search import SearchSettings
from gateway.state.embeddings import Embedding

log = logging.getLogger(__name__)

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Below this share, the Chinese notes are a stray quotation or two among the notes of someone who writes English.
MULTILINGUAL_FROM = 0.005
RETRY_SECONDS = 60.0
_DEVIATIONS_TO_AN_ANSWER = 7

T = TypeVar("T")
Embed = Callable[[Encoder, Sequence[str]], list[Embedding]]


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
        names = [{"english": ENGLISH, "multilingual": MULTILINGUAL}.get(self._settings.model, self._settings.model)]
        if names == ["auto"]:
            chinese = chinese_share >= MULTILINGUAL_FROM or (current and current.reads_chinese)
            names = [MULTILINGUAL, ENGLISH] if chinese else [ENGLISH]
        return next(filter(None, (self._encoder(name, embed) for name in names)), None)

    def reranker(self) -> Rerank | None:
        name = self._settings.reranker
        if name and self._rerank is None:
            from gateway.memory.embeddings.local import Reranker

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
            from gateway.memory.embeddings.endpoint import EndpointEncoder

            encoder = EndpointEncoder(self._settings.endpoint, name, self._settings.api_key_env)
            embed = Encoder.passages  # asking it also shows whether it works
        else:
            from gateway.memory.embeddings.local import LocalEncoder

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
