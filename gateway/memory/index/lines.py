"""Finds lines of a corpus by their id, their key or their words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from gateway.language.chunk import Chunk
from gateway.language.terms import fold, is_pair, is_unspaced, terms
from gateway.memory.index.corpus import Corpus, PerFileCache
from gateway.memory.store.changes import id_of

MAX_COMPARED = 60
"""At most this many lines are returned for some words, however large the corpus is."""


def recorded_memories(corpus: Corpus) -> Mapping[str, Chunk]:
    """Returns the recorded memories by id."""
    return _RECORDED.of(corpus, None)


def with_key(corpus: Corpus, key: str) -> Chunk | None:
    index = corpus.snapshot.index
    slots = np.flatnonzero((index.columns["key"] == hash(key)) & index.alive)
    return index.chunks[int(slots[0])] if len(slots) else None


def is_current(chunk: Chunk) -> bool:
    return not (chunk.traits and chunk.traits.superseded)


def time_of(chunk: Chunk) -> float:
    """Returns when a memory was last stated, as a timestamp, or 0 for a line of the user's own."""
    return chunk.traits.time.timestamp() if chunk.traits and chunk.traits.time else 0.0


def sharing_terms(corpus: Corpus, wanted: Iterable[str]) -> list[Chunk]:
    """Returns the lines that have most of the rarest of these terms. Among equals, later ones come first."""
    index, scores = corpus.snapshot.index, Counter[int]()
    for term in set(wanted):
        slots = index.tagged([term])
        scores.update(dict.fromkeys(slots[-50 * MAX_COMPARED :].tolist(), index.size // (len(slots) or 1)))
    best = sorted(scores, key=lambda slot: (scores[slot], slot), reverse=True)[:MAX_COMPARED]
    return [index.chunks[slot] for slot in best]


def with_every_word(corpus: Corpus, words: str) -> list[Chunk]:
    """Returns the lines that hold every word. A heading or a parent may supply some of them, but not all."""
    index, wanted = corpus.snapshot.index, _written_terms(words)
    postings = [index.tagged([term]) for term in wanted if not is_pair(term)]
    slots = reduce(np.union1d, postings).tolist() if postings else []
    lines = (index.chunks[slot] for slot in slots)
    return [line for line in lines if _holds(line, wanted) and not _is_table_header(corpus, line)]


def _written_terms(text: str) -> set[str]:
    """Returns the terms of a text, without the regional synonyms that `terms` adds."""
    folded = fold(text)
    return {term for term in terms(text) if not is_unspaced(term) or term in folded}


def _holds(line: Chunk, wanted: set[str]) -> bool:
    own = set(terms(line.text))
    held = own.union(terms(" ".join([*line.headings[-1:], line.lead])))
    pairs = set(filter(is_pair, wanted))
    if own.isdisjoint(wanted) or not held >= wanted - pairs:
        return False
    # Chinese has no spaces, so a character that was written beside others must be found beside one of them.
    return set("".join(pairs)).intersection(wanted) <= set("".join(pairs & held))


def _is_table_header(corpus: Corpus, chunk: Chunk) -> bool:
    header = " ".join(chunk.text.split())
    return header.startswith("|") and any(each.lead.endswith(header) for each in corpus.documents().get(chunk.path, ()))


def _merged(parts: Sequence[dict[str, Chunk]], _: None) -> dict[str, Chunk]:
    return {id: chunk for part in parts for id, chunk in part.items()}


_RECORDED = PerFileCache(lambda chunks: {id_of(chunk): chunk for chunk in chunks if chunk.traits}, _merged)
