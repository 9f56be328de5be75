"""Defines the corpus, a set of chunks that many threads can search while it is updated."""

import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from gateway.language.chunk import Chunk
from gateway.memory.index.encoder import Embedding, Encoder, Floats
from gateway.memory.index.inverted import Documents, Index, Vectors

_versions = itertools.count(1)

Rerank = Callable[[str, Sequence[str]], Floats]

Part = TypeVar("Part")
Whole = TypeVar("Whole")
Key = TypeVar("Key", bound=Hashable)

_MAX_WHOLES = 4


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Holds the state of a corpus at one moment."""

    index: Index = field(default_factory=Index)
    vectors: Vectors | None = None
    version: int = 0

    @property
    def encoder(self) -> Encoder | None:
        return self.vectors.encoder if self.vectors else None


class Corpus:
    def __init__(self, tenant: str = "", consult: "Callable[[str], Sequence[Corpus]]" = lambda text: ()) -> None:
        self.tenant = tenant
        self.consult = consult
        """Returns the source plugins' results for a text."""
        self.rerank: Rerank | None = None
        self.index_folder: Path | None = None
        """Is where a workspace keeps what it has computed from this corpus."""
        self.asked_in_chinese = False
        """Is true once the user has written Chinese, so that the corpus needs the multilingual model."""
        self.is_memory = True
        """Is false for a client's own text, whose language says nothing of the user's."""
        self.snapshot = Snapshot()
        self._writing = threading.Lock()

    @property
    def version(self) -> int:
        """Returns a number that changes with the content, and is unique among non-empty corpora."""
        return self.snapshot.version

    @property
    def tokens(self) -> int:
        return self.snapshot.index.tokens

    @property
    def size(self) -> int:
        """Returns the number of chunks."""
        return self.snapshot.index.size

    @property
    def chinese_share(self) -> float:
        """Returns how much of the user's writing is taken to be Chinese, which decides the model."""
        if self.asked_in_chinese:
            return 1.0
        return self.snapshot.index.chinese_share if self.is_memory else 0.0

    def holds(self, key: str) -> bool:
        return bool(self.snapshot.index.holds(key))

    def documents(self) -> Documents:
        return self.snapshot.index.documents

    def update(self, changes: Mapping[str, tuple[Chunk, ...] | None]) -> None:
        """Replaces the chunks of these files. None stands for a file that was deleted."""
        with self._writing:
            old = self.snapshot.index
            changed = {path: chunks for path, chunks in changes.items() if chunks != old.documents.get(path)}
            if not changed:
                return
            added = {path: chunks for path, chunks in changed.items() if chunks is not None}
            kept = old.without(changed)
            is_mostly_dead = len(kept.chunks) - kept.size > kept.size + sum(map(len, added.values()))
            if is_mostly_dead:
                self._publish(Index.of({**kept.documents, **added}), is_appended=False)
            else:
                self._publish(kept.joined([Index.of(added)]), is_appended=True)

    def extend(self, indexes: Iterable[Index]) -> None:
        """Adds files that are already indexed, and that the corpus does not have."""
        with self._writing:
            new = self.snapshot.index.joined(indexes)
            if len(new.documents) > len(self.documents()):
                self._publish(new, is_appended=True)

    def _publish(self, index: Index, *, is_appended: bool) -> None:
        old = self.snapshot
        vectors = old.vectors and old.vectors.following(old.index, index, shared=is_appended)
        self.snapshot = Snapshot(index, vectors, next(_versions))

    def inherit(self, other: "Corpus") -> None:
        """Copies from `other` the vectors of the chunks that both corpora have."""
        with self._writing:
            theirs = other.snapshot
            if theirs.vectors:
                vectors = theirs.vectors.following(theirs.index, self.snapshot.index, shared=False)
                self.snapshot = replace(self.snapshot, vectors=vectors)

    def unembedded(self, encoder: Encoder, limit: int | None = None) -> dict[int, Chunk]:
        """Returns the chunks that have no vector from `encoder`, by slot and newest first."""
        snapshot = self.snapshot
        wanted = snapshot.index.alive
        if snapshot.vectors and snapshot.encoder is encoder:
            wanted = wanted & ~snapshot.vectors.filled(slice(len(wanted)))
        return {slot: snapshot.index.chunks[slot] for slot in np.flatnonzero(wanted)[::-1][:limit].tolist()}

    def fill(self, encoder: Encoder, chunks: Mapping[int, Chunk], embeddings: Sequence[Embedding]) -> None:
        """Stores the embeddings of the chunks from `unembedded`, skipping any that has lost its slot since."""
        with self._writing:
            held, vectors = self.snapshot.index.chunks, self.snapshot.vectors
            if vectors is None or vectors.encoder is not encoder:
                vectors = Vectors(encoder, len(embeddings[0].codes), len(held))
            for (slot, chunk), embedding in zip(chunks.items(), embeddings, strict=True):
                if slot < len(held) and held[slot] is chunk:
                    vectors.fill(slot, embedding)
            self.snapshot = replace(self.snapshot, vectors=vectors)

    def embedded(self) -> int:
        """Returns how many chunks have a vector."""
        snapshot = self.snapshot
        alive = snapshot.index.alive
        return int((alive & snapshot.vectors.filled(slice(len(alive)))).sum()) if snapshot.vectors else 0


class PerFileCache(Generic[Part, Key, Whole]):
    """Caches `read`'s result for each file and `combine`'s result for them all, while the corpus lives.

    Most files hold nothing of interest, so an empty or false result is left out.
    """

    def __init__(
        self, read: Callable[[tuple[Chunk, ...]], Part], combine: Callable[[Sequence[Part], Key], Whole]
    ) -> None:
        self._read, self._combine = read, combine
        self._locks: WeakKeyDictionary[Corpus, threading.Lock] = WeakKeyDictionary()
        self._known: WeakKeyDictionary[Corpus, tuple[Documents, dict[str, Part], dict[Key, Whole]]]
        self._known = WeakKeyDictionary()

    def of(self, corpus: Corpus, key: Key) -> Whole:
        with self._locks.setdefault(corpus, threading.Lock()):
            before, parts, wholes = self._known.get(corpus, ({}, {}, {}))
            documents = corpus.documents()
            if documents is not before:
                parts = {path: part for path, part in parts.items() if documents.get(path) is before[path]}
                for path, chunks in documents.items():
                    if before.get(path) is not chunks and (part := self._read(chunks)):
                        parts[path] = part
            if documents is not before or len(wholes) > _MAX_WHOLES:
                wholes = {}
                self._known[corpus] = documents, parts, wholes
            if key not in wholes:
                wholes[key] = self._combine(list(parts.values()), key)
            return wholes[key]
