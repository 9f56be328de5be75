"""The embeddings of an index's slots, at a byte for each dimension, with a bit for each to find candidates by."""

import numpy as np
from numpy.typing import NDArray

from gateway.memory.meaning.encoder import Encoder, Floats
from gateway.memory.search.index import Index, Slots
from gateway.state.embeddings import Codes

_SPARE_ROOM = 1.25


def quantise(vectors: Floats) -> Codes:
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * (127 / peaks)), np.int8)


class Vectors:
    """One writer fills slots while others read: a slot counts only once its norm is set, which comes last."""

    def __init__(self, encoder: Encoder, width: int, capacity: int) -> None:
        self.encoder = encoder
        self._codes = np.zeros((capacity, width), np.int8)
        self._signs = np.zeros((-(-width // 64), capacity), np.uint64)
        self._norms = np.zeros(capacity, np.float32)

    def fill(self, slots: Slots, codes: Codes) -> None:
        self._codes[slots] = codes
        self._signs[:, slots] = self._pack(codes > 0).T
        self._norms[slots] = np.sqrt(np.maximum(np.einsum("ij,ij->i", codes, codes, dtype=np.float32), 1))

    def filled(self, slots: Slots | slice) -> NDArray[np.bool_]:
        return self._norms[slots] > 0

    def following(self, old: Index, new: Index, *, shared: bool) -> "Vectors":
        """The vectors for `new`, with those of the chunks that it kept. If `shared`, it only appended to `old`."""
        size, first = len(new.chunks), len(old.chunks) if shared else 0
        result = self
        if not shared or size > len(self._norms):
            result = Vectors(self.encoder, self._codes.shape[1], int(size * _SPARE_ROOM) + 1)
            result._codes[:first], result._norms[:first] = self._codes[:first], self._norms[:first]
            result._signs[:, :first] = self._signs[:, :first]
        donors = old.alive & self.filled(slice(len(old.chunks)))
        sources = np.flatnonzero(donors & ~new.alive[:first] if shared else donors)
        by_key = dict(zip(old.profiles["key"][sources].tolist(), sources.tolist(), strict=True))
        origins = np.array([by_key.get(key, -1) for key in new.profiles["key"][first:].tolist()], np.intp)
        result.fill(first + np.flatnonzero(origins >= 0), self._codes[origins[origins >= 0]])
        return result

    def rows(self, slots: Slots) -> Floats:
        """Unit vectors; zero where a slot has none yet."""
        norms = self._norms[slots]
        return np.asarray(self._codes[slots] * ((norms > 0) / np.maximum(norms, 1))[:, None], np.float32)

    def cosines(self, question: Floats, slots: Slots) -> Floats:
        norms = self._norms[slots]
        # einsum, because a matrix product would wake BLAS's threads, which then spin.
        products = np.einsum("ij,j->i", self._codes[slots].astype(np.float32), question)
        return np.asarray(products * (norms > 0) / np.maximum(norms, 1), np.float32)

    def nearest(self, question: Floats, alive: NDArray[np.bool_], count: int) -> Slots:
        """About the nearest `count` slots, by how many signs differ."""
        size = len(alive)
        distances = np.zeros(size, np.uint16)
        for signs, word in zip(self._signs, self._pack(question[None] > 0)[0], strict=True):
            distances += np.bitwise_count(signs[:size] ^ word)
        usable = alive & self.filled(slice(size))
        distances[~usable] = self._codes.shape[1] + 1
        reach = np.bincount(distances).cumsum().searchsorted(count)
        return np.flatnonzero((distances <= reach) & usable)[-2 * count :]

    def _pack(self, bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
        padded = np.zeros((len(bits), 64 * len(self._signs)), bool)
        padded[:, : bits.shape[1]] = bits
        return np.packbits(padded, axis=1).view(np.uint64)
