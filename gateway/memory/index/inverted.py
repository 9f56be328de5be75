"""Defines an immutable inverted index, and the embeddings of its chunks."""

import io
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gateway.language.chunk import Chunk
from gateway.memory.index.encoder import MAX_WORDS, WORD_BITS, Embedding, Encoder, Floats
from gateway.memory.index.features import COLUMNS, TERM_UNIT, describe

Slots = NDArray[np.intp]
Documents = Mapping[str, tuple[Chunk, ...]]
"""Maps each file to its chunks."""

_SPARE_ROOM = 1.25
_WORD_PARTS = WORD_BITS // 64


@dataclass(frozen=True, eq=False)
class Index:
    """Stores chunks in numbered slots, each file's together. An edit marks a file's slots dead and appends new ones."""

    documents: Documents = field(default_factory=dict)
    chunks: list[Chunk] = field(default_factory=list)
    columns: NDArray[Any] = field(default_factory=lambda: np.zeros(0, COLUMNS))
    alive: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))
    _starts: Mapping[str, int] = field(default_factory=dict)
    postings: Mapping[str, bytes] = field(default_factory=dict)
    """Maps each term to packed (slot, count) pairs. Bytes take a third of an array's memory."""

    @classmethod
    def of(cls, documents: Documents) -> "Index":
        """Analyses the chunks of some files."""
        columns, slot = [np.zeros(0, COLUMNS)], 0
        postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        for chunks in documents.values():
            rows = []
            for row, counts in describe(chunks, slot):
                rows.append(row)
                for term, count in counts.items():
                    postings[term].extend((slot, count))
                slot += 1
            columns.append(np.array(rows, COLUMNS))
        return cls.restored(documents, np.concatenate(columns), {term: own.tobytes() for term, own in postings.items()})

    @classmethod
    def restored(cls, documents: Documents, columns: NDArray[Any], postings: Mapping[str, bytes]) -> "Index":
        """Returns the index of documents that were analysed before, perhaps by another process."""
        chunks, columns = list(chain.from_iterable(documents.values())), columns.copy()
        columns["key"] = [hash(chunk.key) for chunk in chunks]
        starts = dict(zip(documents, accumulate(map(len, documents.values()), initial=0), strict=False))
        return cls(documents, chunks, columns, np.ones(len(chunks), bool), starts, postings)

    def without(self, paths: Iterable[str]) -> "Index":
        """Returns this index with the slots of these files marked dead."""
        documents, starts, alive = dict(self.documents), dict(self._starts), self.alive.copy()
        for path in documents.keys() & paths:
            start = starts.pop(path)
            alive[start : start + len(documents.pop(path))] = False
        return Index(documents, self.chunks, self.columns, alive, starts, self.postings)

    def joined(self, others: Iterable["Index"]) -> "Index":
        """Returns this index with others appended, which must hold other files. No chunk is analysed again."""
        documents, starts, chunks = dict(self.documents), dict(self._starts), list(self.chunks)
        columns, alive = [self.columns], [self.alive]
        pieces = defaultdict[str, list[bytes]](list)
        for other in others:
            first = len(chunks)
            documents |= other.documents
            starts |= {path: first + start for path, start in other._starts.items()}
            chunks += other.chunks
            alive.append(other.alive)
            columns.append(other.columns.copy())
            columns[-1]["section"] += first
            pairs = np.frombuffer(b"".join(other.postings.values()), np.int32).reshape(-1, 2)
            moved = io.BytesIO((pairs + np.array([first, 0], np.int32)).tobytes())
            for term, own in other.postings.items():
                pieces[term].append(moved.read(len(own)))
        postings = dict(self.postings)
        for term, parts in pieces.items():
            postings[term] = postings.get(term, b"") + b"".join(parts)
        return Index(documents, chunks, np.concatenate(columns), np.concatenate(alive), starts, postings)

    def frequency(self, term: str) -> int:
        """Returns how many chunks hold a term."""
        return len(self._pairs(term)) if term in self.postings else 0

    def occurrences(self, term: str) -> tuple[Slots, NDArray[np.float32]]:
        """Returns the slots that hold a term, in order, and its count in each."""
        pairs = self._pairs(term)
        return pairs[:, 0].astype(np.intp), np.divide(pairs[:, 1], TERM_UNIT, dtype=np.float32)

    def among(self, terms: Iterable[str]) -> list[str]:
        """Returns those of the terms or tags that some chunk has."""
        return [term for term in dict.fromkeys(filter(self.postings.__contains__, terms)) if self.frequency(term)]

    def tagged(self, tags: Iterable[str]) -> Slots:
        """Returns the slots that have any of the tags, in order."""
        found = [self._pairs(tag)[:, 0] for tag in tags if tag in self.postings]
        return np.unique(np.concatenate(found)).astype(np.intp) if found else np.zeros(0, np.intp)

    def section(self, slot: int) -> Slots:
        """Returns the slots that stand under the same heading as `slot`."""
        first = int(self._sections[slot])
        return np.arange(first, self._sections.searchsorted(np.int32(first), "right"))

    def worded(self, wording: int) -> list[Chunk]:
        """Returns every chunk that has this `features.wording`."""
        return [self.chunks[slot] for slot in np.flatnonzero(self._wordings == wording).tolist() if self.alive[slot]]

    def holds(self, key: str) -> bool:
        at = int(self._keys.searchsorted(hash(key)))
        return at < len(self._keys) and self._keys[at] == hash(key)

    @cached_property
    def size(self) -> int:
        return int(self.alive.sum())

    @cached_property
    def tokens(self) -> int:
        return int(self._column("tokens").sum())

    @cached_property
    def lengths(self) -> NDArray[np.float32]:
        """Returns each slot's number of terms, divided by the average."""
        return np.asarray(self.columns["length"] / max(1.0, self._column("length").sum() / max(1, self.size)), "f4")

    @cached_property
    def calendar(self) -> tuple[NDArray[np.int32], Slots, Slots]:
        """Returns the sorted days (0 for undated), each slot's position among them, and each day's chunk count."""
        days, places = np.unique(self.columns["day"], return_inverse=True)
        return days, places, np.bincount(places[self.alive], minlength=len(days))

    @cached_property
    def chinese_share(self) -> float:
        return float(self._column("chinese").sum()) / max(1, self.size)

    @cached_property
    def subjects(self) -> Counter[int]:
        """Counts the chunks that open with each capitalised word, keyed by the `subject_id` of its term."""
        return Counter(self._column("subject").tolist())

    @cached_property
    def speakers(self) -> Counter[int]:
        """Counts the turns of each speaker in a conversation, keyed by the `subject_id` of the name's term."""
        return Counter(self._column("subject")[self._column("spoken")].tolist())

    @cached_property
    def _sections(self) -> NDArray[np.int32]:
        return np.ascontiguousarray(self.columns["section"])

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        return np.sort(self._column("key"))

    @cached_property
    def _wordings(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.columns["wording"])

    def _pairs(self, term: str) -> NDArray[np.int32]:
        pairs = np.frombuffer(self.postings.get(term, b""), np.int32).reshape(-1, 2)
        return pairs if self.size == len(self.alive) else pairs.compress(self.alive.take(pairs[:, 0]), axis=0)

    def _column(self, name: str) -> NDArray[Any]:
        return self.columns[name][self.alive]


class Vectors:
    """Holds each slot's vector. Other threads read during a write, so a slot's norm is set last to mark it ready."""

    def __init__(self, encoder: Encoder, width: int, capacity: int) -> None:
        self.encoder = encoder
        self._codes = np.zeros((capacity, width), np.int8)
        self._signs = np.zeros((-(-width // 64), capacity), np.uint64)
        self._words = np.zeros((capacity, MAX_WORDS, _WORD_PARTS), np.uint64)
        self._norms = np.zeros(capacity, np.float32)

    def fill(self, slot: int, embedding: Embedding) -> None:
        self._codes[slot] = embedding.codes
        self._signs[:, slot] = self._pack(embedding.codes > 0)
        # Repeating the words fills the row without changing any best match.
        self._words[slot] = np.resize(np.frombuffer(embedding.words, np.uint64), (MAX_WORDS, _WORD_PARTS))
        self._norms[slot] = max(1, np.sqrt(np.square(embedding.codes, dtype=np.float32).sum()))

    def filled(self, slots: Slots | slice) -> NDArray[np.bool_]:
        return self._norms[slots] > 0

    def following(self, old: Index, new: Index, *, shared: bool) -> "Vectors":
        """Returns the vectors for `new`, reusing those of unchanged chunks. `shared` means that it only appended."""
        size, first = len(new.chunks), len(old.chunks) if shared else 0
        result = self
        if not shared or size > len(self._norms):
            result = Vectors(self.encoder, self._codes.shape[1], int(size * _SPARE_ROOM) + 1)
            result._copy(self, slice(first), slice(first))
        donors = old.alive & self.filled(slice(len(old.chunks)))
        sources = np.flatnonzero(donors & ~new.alive[:first] if shared else donors)
        by_key = dict(zip(old.columns["key"][sources].tolist(), sources.tolist(), strict=True))
        origins = np.array([by_key.get(key, -1) for key in new.columns["key"][first:].tolist()], np.intp)
        result._copy(self, origins[origins >= 0], first + np.flatnonzero(origins >= 0))
        return result

    def cosines(self, question: Floats, slots: Slots) -> Floats:
        # einsum, because a matrix product would wake BLAS's threads, which then spin.
        products = np.einsum("ij,j->i", self._codes[slots].astype(np.float32), question)
        return np.asarray(products / np.maximum(self._norms[slots], 1), np.float32)

    def centre(self, slots: Slots) -> Floats:
        """Returns the unit vector of what the slots have in common."""
        total = np.einsum("ij,i->j", self._codes[slots].astype(np.float32), 1 / np.maximum(self._norms[slots], 1))
        return np.asarray(total / max(float(np.sqrt(np.square(total).sum())), 1e-9), np.float32)

    def crowding(self, slots: Slots, others: Slots, count: int) -> Floats:
        """Returns each slot's mean cosine with its `count` nearest `others`, estimated from the sign bits."""
        width = self._codes.shape[1]
        distances = np.where(slots[:, None] == others, np.uint16(width), np.uint16(0))
        for signs in self._signs:
            distances += np.bitwise_count(signs[slots][:, None] ^ signs[others])
        nearest = np.partition(distances, count - 1, axis=1)[:, :count]
        return np.asarray(np.cos(nearest.mean(axis=1) * np.pi / width), np.float32)

    def word_matches(self, words: bytes, slots: Slots) -> Floats:
        """Returns a row for each of a question's words: its similarity, from -1 to 1, to each slot's closest word."""
        asked = np.frombuffer(words, np.uint64).reshape(-1, _WORD_PARTS)
        held = np.ascontiguousarray(self._words[slots].T)
        distances = np.zeros((len(asked), len(slots)), np.uint8)
        for row, word in zip(distances, asked, strict=True):
            np.bitwise_count(held ^ word[:, None, None]).sum(axis=0, dtype=np.uint8).min(axis=0, out=row)
        return 1 - distances.astype(np.float32) * np.float32(2 / WORD_BITS)

    def nearest(self, question: Floats, alive: NDArray[np.bool_], count: int) -> Slots:
        """Returns approximately the nearest `count` slots, by the Hamming distance of the sign bits."""
        size = len(alive)
        distances = np.zeros(size, np.uint16)
        for signs, part in zip(self._signs, self._pack(question > 0), strict=True):
            distances += np.bitwise_count(signs[:size] ^ part)
        usable = alive & self.filled(slice(size))
        distances[~usable] = self._codes.shape[1] + 1
        reach = np.bincount(distances).cumsum().searchsorted(count)
        near = np.flatnonzero((distances <= reach) & usable)
        return near[np.argsort(distances[near], kind="stable")[:count]]

    def _copy(self, source: "Vectors", origins: Slots | slice, targets: Slots | slice) -> None:
        self._codes[targets] = source._codes[origins]
        self._signs[:, targets] = source._signs[:, origins]
        self._words[targets] = source._words[origins]
        self._norms[targets] = source._norms[origins]

    def _pack(self, bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
        padded = np.zeros(64 * len(self._signs), bool)
        padded[: len(bits)] = bits
        return np.packbits(padded).view(np.uint64)
