"""Embeds corpora on one background thread, taking a batch from each in turn."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

from gateway.digest import digest
from gateway.errors import StateError
from gateway.language.chunk import Chunk
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.encoder import Encoder
from gateway.memory.index.features import passage
from gateway.memory.index.models import RETRY_SECONDS, Models
from gateway.state import Database
from gateway.state.embeddings import Embedding, Embeddings

log = logging.getLogger(__name__)

_BATCH = 48
_CLOSING_SECONDS = 5
_SWEEP_SECONDS = 86_400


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
        self._busy = self._closed = self._database_failing = False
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
        share = 1.0 if corpus.asked_in_chinese else snapshot.index.chinese_share
        encoder = self._models.encoder(share, snapshot.encoder, partial(self._fetch_sentences, corpus.tenant))
        if encoder is None:
            return False
        chunks = corpus.unembedded(encoder, _BATCH)
        if not chunks:
            self._sweep(corpus.tenant)  # only now, when what it uses has been marked as used
            return False
        texts = list(map(passage, chunks.values()))
        digests = list(map(digest, texts))
        found = self._models.attempt(encoder.name, lambda: self._fetch(encoder, corpus.tenant, digests, texts))
        if found is not None:
            corpus.fill(encoder, chunks, found)
        return found is not None

    def _fetch_sentences(self, tenant: str, encoder: Encoder, sentences: Sequence[str]) -> list[Embedding]:
        return self._fetch(encoder, tenant, [digest("fixed sentence", each) for each in sentences], sentences)

    def _fetch(self, encoder: Encoder, tenant: str, digests: Sequence[str], texts: Sequence[str]) -> list[Embedding]:
        """Returns the texts' vectors: from the database, or else from the model."""
        stored = self._database and Embeddings(self._database, tenant)
        known, now = {}, time.time()
        if stored:
            with self._unless_the_database_fails():
                known = stored.load(encoder.name, digests, now)
        missing = {name: text for name, text in zip(digests, texts, strict=True) if name not in known}
        fresh = dict(zip(missing, encoder.passages(list(missing.values())), strict=True)) if missing else {}
        if stored and fresh:
            with self._unless_the_database_fails():
                stored.save(encoder.name, fresh, now)
        known |= fresh
        return [known[name] for name in digests]

    def _sweep(self, tenant: str) -> None:
        now = time.time()
        if self._database and now > self._swept.get(tenant, 0) + _SWEEP_SECONDS:
            self._swept[tenant] = now
            with suppress(StateError):  # tomorrow will do
                Embeddings(self._database, tenant).discard_unused(now)

    @contextmanager
    def _unless_the_database_fails(self) -> Iterator[None]:
        was_failing, self._database_failing = self._database_failing, False
        try:
            yield
        except StateError as error:
            self._database_failing = True
            if not was_failing:
                log.warning("Embeddings are kept in memory only: %s", error)
