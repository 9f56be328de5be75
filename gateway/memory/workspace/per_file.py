"""Caches a result for each file of a corpus, and recomputes it only when that file changes."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from gateway.memory.text.chunk import Chunk
from gateway.memory.workspace.corpus import Corpus

Part = TypeVar("Part")
Whole = TypeVar("Whole")
Key = TypeVar("Key", bound=Hashable)

_MAX_WHOLES = 4


@dataclass
class _Findings(Generic[Part, Key, Whole]):
    version: int | None = None
    documents: Mapping[str, tuple[Chunk, ...]] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)
    wholes: dict[Key, Whole] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class PerFileCache(Generic[Part, Key, Whole]):
    """Caches `read`'s result for each file and `combine`'s result for them all, while the corpus lives.

    Most files hold nothing of interest, so an empty or false result is left out.
    """

    def __init__(
        self, read: Callable[[tuple[Chunk, ...]], Part], combine: Callable[[Sequence[Part], Key], Whole]
    ) -> None:
        self._read, self._combine = read, combine
        self._findings: WeakKeyDictionary[Corpus, _Findings[Part, Key, Whole]] = WeakKeyDictionary()

    def of(self, corpus: Corpus, key: Key) -> Whole:
        findings = self._findings.get(corpus) or self._findings.setdefault(corpus, _Findings())
        with findings.lock:
            version = corpus.version  # read first, so that a change made meanwhile is noticed next time
            if findings.version != version:
                self._follow(findings, corpus.documents())
                findings.version, findings.wholes = version, {}
            if key not in findings.wholes:
                if len(findings.wholes) >= _MAX_WHOLES:
                    del findings.wholes[next(iter(findings.wholes))]
                findings.wholes[key] = self._combine(list(findings.parts.values()), key)
            return findings.wholes[key]

    def _follow(self, findings: _Findings[Part, Key, Whole], documents: Mapping[str, tuple[Chunk, ...]]) -> None:
        known = findings.documents.get
        kept = {path: part for path, part in findings.parts.items() if documents.get(path) is known(path)}
        changed = [path for path, chunks in documents.items() if known(path) is not chunks]
        findings.parts = kept | {path: part for path in changed if (part := self._read(documents[path]))}
        findings.documents = documents
