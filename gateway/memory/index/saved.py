"""Keeps what is slow to compute again: a large workspace's keyword index, MEMORY.md's judgements, and embeddings.

The index is saved in segments of whole files. A segment holds its notes' text, so it is deleted as soon as one of them
changes. It is only a cache: any failure to read or write it costs nothing but time.
"""

import datetime as dt
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from gateway import tokens
from gateway.digest import digest
from gateway.language.chunk import Chunk
from gateway.memory.index.encoder import Embedding, Encoder
from gateway.memory.index.features import COLUMNS
from gateway.memory.index.inverted import Index
from gateway.memory.index.judge import Judgement
from gateway.state.database import Database, batches
from gateway.state.files import replace_file

log = logging.getLogger(__name__)

SEGMENT_CHUNKS = 1000
"""A segment has at least this many chunks, so a small workspace saves nothing."""
_DAY = 86_400
KEPT_UNUSED_SECONDS = 90 * _DAY

_PACKAGE = Path(__file__).parents[2]
_ANALYSIS = ("language/*.py", "memory/index/*.py", "memory/store/page.py", "data/*.*")
_LIBRARIES = ("markdown-it-py", "opencc", "PyStemmer")

_Row = tuple[int, int, str, tuple[str, ...], dt.date | None, str]


class _Segment(msgspec.Struct):
    analysis: str
    stamps: dict[str, str]
    chunks: list[list[_Row]]
    """Holds the chunks of each file, in the order of `stamps`."""
    columns: bytes
    postings: dict[str, bytes]


class SavedIndex:
    """Reads and writes the segments of one group of notes. Paths are those of the corpus."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._segment_of: dict[str, Path] = {}

    def load(self, stamps: Mapping[str, str]) -> Iterator[Index]:
        """Yields each segment whose files all still have these stamps, and deletes the others."""
        for file in sorted(self.folder.glob("*")):
            try:
                segment = msgspec.msgpack.decode(file.read_bytes(), type=_Segment)
                index = _index_of(segment) if self._is_current(segment, stamps) else None
            except (OSError, ValueError):
                index = None
            if index is None:
                _delete(file)
                continue
            self._segment_of |= dict.fromkeys(index.documents, file)
            yield index

    def _is_current(self, segment: _Segment, stamps: Mapping[str, str]) -> bool:
        is_new = self._segment_of.keys().isdisjoint(segment.stamps)
        return is_new and segment.analysis == _analysis() and segment.stamps.items() <= stamps.items()

    def build(self, documents: Mapping[str, tuple[Chunk, ...]], stamps: Mapping[str, str]) -> Iterator[Index]:
        """Indexes and saves as many full segments as the documents fill, and yields each."""
        batch: dict[str, tuple[Chunk, ...]] = {}
        size = 0
        for path, chunks in documents.items():
            batch[path] = chunks
            size += len(chunks)
            if size >= SEGMENT_CHUNKS:
                analysis, index = _analysis(), Index.of(batch)
                self._save(index, {path: stamps[path] for path in batch}, analysis)
                yield index
                batch, size = {}, 0

    def _save(self, index: Index, stamps: dict[str, str], analysis: str) -> None:
        rows = [
            [(c.start, c.end, c.text, c.headings, c.date, c.lead) for c in index.documents[path]] for path in stamps
        ]
        segment = _Segment(analysis, stamps, rows, index.columns.tobytes(), dict(index.postings))
        # Processes that index the same files choose the same name.
        file = self.folder / digest(*stamps, *stamps.values())
        try:
            replace_file(file, msgspec.msgpack.encode(segment))
        except (OSError, UnicodeError) as error:
            log.debug("A part of the index is not saved: %s", error)
        self._segment_of |= dict.fromkeys(stamps, file)

    def discard(self, paths: Iterable[str]) -> None:
        """Deletes the segments that hold any of these files."""
        for file in {self._segment_of.pop(path) for path in paths if path in self._segment_of}:
            _delete(file)


def _index_of(segment: _Segment) -> Index:
    documents = {}
    for path, rows in zip(segment.stamps, segment.chunks, strict=True):
        documents[path] = tuple(
            Chunk(path, start, end, text, headings, day, None, lead) for start, end, text, headings, day, lead in rows
        )
    return Index.restored(documents, np.frombuffer(segment.columns, COLUMNS), segment.postings)


class SavedJudgements:
    """Reads and writes a model's judgements of one version of MEMORY.md. The file holds none of its text."""

    def __init__(self, folder: Path, text: str, encoder: Encoder) -> None:
        self._file = folder / "judgements"
        self._version = digest(text, encoder.name, _code_digest())

    def load(self) -> list[Judgement] | None:
        try:
            version, judgements = msgspec.msgpack.decode(self._file.read_bytes(), type=tuple[str, list[Judgement]])
        except (OSError, ValueError):
            return None
        return judgements if version == self._version else None

    def save(self, judgements: list[Judgement]) -> None:
        with suppress(OSError):
            replace_file(self._file, msgspec.msgpack.encode((self._version, judgements)))


def _delete(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _analysis() -> str:
    """Returns a digest of everything besides its notes that a segment depends on, to detect an outdated one."""
    return f"{_code_digest()} {tokens.is_exact()}"


@cache
def _code_digest() -> str:
    sources = (file.read_bytes() for pattern in _ANALYSIS for file in sorted(_PACKAGE.glob(pattern)))
    return digest(*sources, *map(version, _LIBRARIES))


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
