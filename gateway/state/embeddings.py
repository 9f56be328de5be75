"""Embeddings on disk, so that a restart embeds only what changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.state.database import Database, marks

_DAY = 86_400
KEPT_UNUSED_SECONDS = 90 * _DAY
_PER_STATEMENT = 500


@dataclass(frozen=True, slots=True)
class Embedding:
    """A text's meaning, as compact as the index holds it."""

    codes: NDArray[np.int8]
    """The whole text's vector, scaled to a byte for each dimension."""
    words: bytes = b""
    """The signs of each telling word's vector in its context. An endpoint gives none."""


class Embeddings:
    """One tenant's rows. A passage is named by its digest; its text is never stored."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def load(self, model: str, passages: Sequence[str], now: float) -> dict[str, Embedding]:
        found: dict[str, Embedding] = {}
        for some in _batches(passages):
            where, values = f"tenant = ? AND model = ? AND passage IN ({marks(some)})", (self._tenant, model, *some)
            rows = self._database.query(f"SELECT passage, embedding, words, used FROM embeddings WHERE {where}", values)
            found |= {passage: Embedding(_decode(codes), bytes(words)) for passage, codes, words, _ in rows}
            if any(used < now - 7 * _DAY for *_, used in rows):
                self._database.execute(f"UPDATE embeddings SET used = ? WHERE {where}", (now, *values))
        return found

    def save(self, model: str, vectors: Mapping[str, Embedding], now: float) -> None:
        self._database.execute_many(
            "INSERT INTO embeddings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(self._tenant, name, model, self._encode(v.codes), v.words, now) for name, v in sorted(vectors.items())],
        )

    def discard(self, passages: Sequence[str]) -> None:
        for some in _batches(passages):
            sql = f"DELETE FROM embeddings WHERE tenant = ? AND passage IN ({marks(some)})"
            self._database.execute(sql, (self._tenant, *some))

    def discard_unused(self, now: float) -> None:
        """Drop the vectors of notes that were removed while nothing was watching, and of models no longer used."""
        sql = "DELETE FROM embeddings WHERE tenant = ? AND used < ?"
        self._database.execute(sql, (self._tenant, now - KEPT_UNUSED_SECONDS))

    def _encode(self, codes: NDArray[np.int8]) -> bytes | str:
        return codes.tobytes() if self._database.dialect == "sqlite" else str(codes.tolist())


def _decode(stored: bytes | str) -> NDArray[np.int8]:
    if isinstance(stored, str):
        return np.array(stored.strip("[]").split(","), np.float32).astype(np.int8)
    return np.frombuffer(stored, np.int8)


def _batches(passages: Sequence[str]) -> Iterator[Sequence[str]]:
    return (passages[start : start + _PER_STATEMENT] for start in range(0, len(passages), _PER_STATEMENT))
