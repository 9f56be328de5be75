"""Stores embeddings, so that after a restart only changed text is embedded again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.state.database import Database, batches

_DAY = 86_400
KEPT_UNUSED_SECONDS = 90 * _DAY


@dataclass(frozen=True, slots=True)
class Embedding:
    """Holds a text's embedding in the quantised form that the index uses."""

    codes: NDArray[np.int8]
    """Holds the vector of the whole text, quantised to one byte per dimension."""
    words: bytes = b""
    """Holds the sign bits of each content word's contextual vector. It is empty if an endpoint made the embedding."""


class Embeddings:
    """Reads and writes one tenant's embeddings. A passage is keyed by its digest, and its text is never stored."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def load(self, model: str, passages: Sequence[str], now: float) -> dict[str, Embedding]:
        """Returns the stored embeddings of `passages`, and refreshes their last-used time if it is over a week old."""
        found: dict[str, Embedding] = {}
        for batch in batches(passages):
            where = "tenant = ? AND model = ? AND passage IN (?)"
            values = (self._tenant, model, batch)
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
        self._database.delete("embeddings", self._tenant, "passage", passages)

    def discard_unused(self, now: float) -> None:
        """Deletes long-unused vectors: those of old models, and of notes removed while the gateway was not running."""
        sql = "DELETE FROM embeddings WHERE tenant = ? AND used < ?"
        self._database.execute(sql, (self._tenant, now - KEPT_UNUSED_SECONDS))

    def _encode(self, codes: NDArray[np.int8]) -> bytes | str:
        return codes.tobytes() if self._database.dialect == "sqlite" else str(codes.tolist())


def _decode(stored: bytes | str) -> NDArray[np.int8]:
    if isinstance(stored, str):
        return np.array(stored.strip("[]").split(","), np.float32).astype(np.int8)
    return np.frombuffer(stored, np.int8)
