"""Embeds corpora on one background thread, a batch from each in turn. Each model is loaded when it is first needed."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from gateway.digest import digest
from gateway.errors import StateError
from gateway.language.chunk import Chunk
from gateway.logs import warn_now_and_then
from gateway.memory.index.corpus import Corpus, Rerank
from gateway.memory.index.encoder import (
    ENGLISH,
    MULTILINGUAL,
    Embedding,
    EmbeddingError,
    Encoder,
    EndpointEncoder,
    Floats,
    Scale,
    direction,
)
from gateway.memory.index.features import passage
from gateway.memory.index.saved import Embeddings
from gateway.memory.index.units import LANDMARKS
from gateway.network import prepare_libraries
from gateway.resources import load_data
from gateway.settings.memory import SearchSettings
from gateway.state import Database

log = logging.getLogger(__name__)

# Below this share, the Chinese notes are a stray quotation or two among the notes of someone who writes English.
MULTILINGUAL_FROM = 0.005
RETRY_SECONDS = 60.0
_DEVIATIONS_TO_AN_ANSWER = 7
_BATCH = 48
_CLOSING_SECONDS = 5
_SWEEP_SECONDS = 86_400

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
        encoder: Encoder
        if self._settings.endpoint:
            encoder = EndpointEncoder(self._settings.endpoint, name, self._settings.api_key_env)
            embed = Encoder.passages  # asking it also shows whether it works
        else:
            from gateway.memory.index.local_model import LocalEncoder  # only a local model pays for the runtime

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


def erase_embeddings(database: Database, tenant: str, chunks: Iterable[Chunk]) -> None:
    """Removes these chunks' vectors from the database."""
    Embeddings(database, tenant).discard([digest(passage(chunk)) for chunk in chunks])


class Embedder:
    def __init__(self, models: Models, database: Database | None) -> None:
        self._models = models
        self._database = database
        # Weak, so that a corpus that has left the cache is not worked on.
        self._pending: WeakKeyDictionary[Corpus, list[Callable[[], None]]] = WeakKeyDictionary()
        self._to_retry: WeakSet[Corpus] = WeakSet()
        self._turn = threading.Condition()
        self._busy = self._closed = False
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self._swept: dict[str, float] = {}
        self._thread: threading.Thread | None = None

    def submit(self, corpus: Corpus, *done: Callable[[], None]) -> None:
        """Queues the corpus's missing embeddings. Each of `done` is called when they finish or fail."""
        with self._turn:
            self._pending.setdefault(corpus, []).extend(done)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="embedder", daemon=True)
                self._thread.start()
            self._turn.notify_all()

    def wait(self, timeout: float | None) -> bool:
        with self._turn:
            return self._turn.wait_for(lambda: self._closed or not (self._pending or self._busy), timeout)

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._turn.notify_all()
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)
        self._models.close()

    def _run(self) -> None:
        while job := self._next():
            corpus, done = job
            try:
                more = self._step(corpus)
            except Exception:  # boundary: a background job
                log.exception("Embedding failed. Keywords serve for what is left.")
                more = False
            if more:
                self.submit(corpus, *done)
                continue
            if self._models.failing:
                self._to_retry.add(corpus)
            for call in done:
                call()

    def _next(self) -> tuple[Corpus, list[Callable[[], None]]] | None:
        with self._turn:
            self._busy = False
            self._turn.notify_all()
            while not self._closed:
                if time.monotonic() >= self._retry_at:
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    while self._to_retry:
                        self._pending.setdefault(self._to_retry.pop(), [])
                for corpus in self._pending:
                    self._busy = True
                    return corpus, self._pending.pop(corpus)
                self._turn.wait(self._retry_at - time.monotonic())
            return None

    def _step(self, corpus: Corpus) -> bool:
        """Embeds one batch, and returns whether there may be more."""
        snapshot = corpus.snapshot
        if not snapshot.index.size:
            return False
        corpus.rerank = self._models.reranker()
        embed = partial(self._fetch, corpus.tenant, ["fixed sentence"])
        encoder = self._models.encoder(corpus.chinese_share, snapshot.encoder, embed)
        if encoder is None:
            return False
        chunks = corpus.unembedded(encoder, _BATCH)
        if not chunks:
            self._sweep(corpus.tenant)  # only now, when what it uses has been marked as used
            return False
        texts = list(map(passage, chunks.values()))
        found = self._models.attempt(encoder.name, lambda: self._fetch(corpus.tenant, [], encoder, texts))
        if found is not None:
            corpus.fill(encoder, chunks, found)
        return found is not None

    def _fetch(self, tenant: str, kind: Sequence[str], encoder: Encoder, texts: Sequence[str]) -> list[Embedding]:
        """Returns the texts' vectors: from the database, or else from the model. `kind` keeps them apart from notes."""
        names = [digest(*kind, text) for text in texts]
        stored = self._database and Embeddings(self._database, tenant)
        known, now = {}, time.time()
        if stored:
            with suppress(StateError):  # saving them then fails too, and says so
                known = stored.load(encoder.name, names, now)
        missing = {name: text for name, text in zip(names, texts, strict=True) if name not in known}
        fresh = dict(zip(missing, encoder.passages(list(missing.values())), strict=True)) if missing else {}
        try:
            if stored and fresh:
                stored.save(encoder.name, fresh, now)
        except StateError as error:
            warn_now_and_then("embeddings", f"Embeddings are kept in memory only: {error}")
        known |= fresh
        return [known[name] for name in names]

    def _sweep(self, tenant: str) -> None:
        now = time.time()
        if self._database and now > self._swept.get(tenant, 0) + _SWEEP_SECONDS:
            self._swept[tenant] = now
            with suppress(StateError):  # tomorrow will do
                Embeddings(self._database, tenant).discard_unused(now)
