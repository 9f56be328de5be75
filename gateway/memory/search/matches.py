"""Picks the candidate chunks for a question, and measures how each matches by words, meaning and date."""

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gateway.memory.embeddings.encoder import WORD_BITS, EmbeddingError, Floats, direction
from gateway.memory.search.cues import tells
from gateway.memory.search.features import subject_id
from gateway.memory.search.index import Index, Slots
from gateway.memory.search.intents import is_lenient
from gateway.memory.search.periods import closeness
from gateway.memory.search.question import Question
from gateway.memory.search.variants import other_spellings, related_terms
from gateway.memory.search.vectors import Vectors
from gateway.memory.text.terms import terms
from gateway.memory.workspace.corpus import Snapshot

log = logging.getLogger(__name__)

# Up to this size every chunk is a candidate. Past it, the best by each measure are, with their neighbours.
EXHAUSTIVE = 2000
_SEEDS = 48
_WEAKEST_SEED = 0.25
_BY_SIGNS = 512
_REACH = np.arange(-2, 3)
_MAX_TERMS = 24
# A note loses this share of its likeness to its nearest neighbours. Only the best matches are worth the comparison.
_HUBNESS, _NEIGHBOURS, _HUB_CANDIDATES = 0.6, 10, 128
_SMALLEST_SAMPLE, _CENTRE_SAMPLE = 20, 400
_MAX_WORDS_BYTES = 12 * WORD_BITS // 8

K1, B = 0.9, 0.25
# A word is taken for a name if it opens this share of the chunks, kept within these counts.
_NAME_SHARE, _NAME_COUNT, _MAX_NAME_COUNT = 0.01, 5, 10
_CAPITALISED = re.compile(r"\b([A-Z][a-z]+)(['’]s)?\b")
_BEFORE_WEIGHT = 0.6
_MISSPELT_WEIGHT, _RELATED_WEIGHT = 0.7, 0.5


@dataclass(frozen=True, slots=True)
class Matches:
    """Holds the match measures of the candidates. The last axis of each array runs over `slots`."""

    slots: Slots
    profiles: NDArray[Any]
    terms: Floats
    """Holds a row of BM25 scores for each of the question's terms that the index has."""
    telling: Floats
    """Counts the question's terms that the chunk holds, each by how much it says of a subject."""
    complete: NDArray[np.bool_]
    """Is true if the chunk holds all of the question's terms."""
    named: NDArray[np.bool_]
    """Is true if the chunk is by or about someone whom the question names."""
    dated: Floats
    embedded: NDArray[np.bool_]
    meaning: Floats
    """Gives the cosine, on the scale where an unrelated note has 0 and an answer 1."""
    is_lenient: bool
    """Is true if the model finds any two sentences in the same tone alike."""
    distinct: Floats
    """Gives `meaning` without the advantage of a generic note, or of one among many that are alike."""
    words: Floats
    """Holds a row for each of the question's words: its similarity to the chunk's closest word."""


@dataclass(frozen=True, slots=True)
class _Term:
    rarity: float
    slots: Slots
    scores: Floats


def match(snapshot: Snapshot, question: Question) -> Matches:
    index, vectors = snapshot.index, snapshot.vectors
    enough = min(max(_NAME_COUNT, _NAME_SHARE * index.size), _MAX_NAME_COUNT)
    names = [term for term in question.terms if index.subjects[subject_id(term)] >= enough]
    topic = {term: _rarity(index, term, weight) for term, weight in question.terms.items() if term not in names}
    held = _held_terms(index, question, topic)
    vector, words = _embed(snapshot, question)
    dated = closeness(index, question)
    slots = _candidates(snapshot, list(held.values()) or [_look_up(index, name, 1) for name in names], vector, dated)
    profiles = index.profiles.take(slots)

    embedded, meaning, nearest = np.zeros(len(slots), bool), np.zeros(len(slots), "f4"), np.zeros((0, len(slots)), "f4")
    distinct = meaning
    if vectors and vector is not None:
        embedded = vectors.filled(slots) & (vectors.encoder.reads_chinese | ~profiles["chinese"])
        scale = vectors.encoder.scale
        meaning = (vectors.cosines(vector, slots) - scale.unrelated) / scale.unit
        centre, generic = _genericness(index, vectors, slots, embedded)
        distinct = meaning - np.einsum("i,i", vector, centre) * generic * ~profiles["spoken"] / scale.unit
        # Lines of MEMORY.md are alike because they share headings, not because they are routine.
        notes = embedded & ~profiles["spoken"] & ~profiles["curated"]
        distinct -= _HUBNESS * _hubness(vectors, slots, meaning, notes) / scale.unit
        nearest = vectors.word_matches(words, slots)
    named = np.zeros(len(slots), bool)
    for name in names:
        mentions = _at(_look_up(index, name, 1), slots) > 0
        named |= (profiles["subject"] == subject_id(name)) | (mentions & ~profiles["spoken"])
    scores = np.array([_at(term, slots) for term in held.values()], "f4").reshape(len(held), len(slots))
    worth = np.array([question.terms[term] * tells(term) for term in held], "f4")
    return Matches(
        slots,
        profiles,
        terms=scores,
        telling=((scores > 0) * worth[:, None]).sum(axis=0),
        complete=((scores > 0).sum(axis=0) == len(topic)) & (not question.untranslated),
        named=named,
        dated=np.zeros(len(slots), "f4") if dated is None else dated[slots],
        embedded=embedded,
        meaning=meaning,
        is_lenient=bool(vectors and is_lenient(vectors.encoder)),
        distinct=distinct,
        words=nearest,
    )


def _genericness(index: Index, vectors: Vectors, slots: Slots, embedded: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Returns the mean direction of the notes, and how much closer to it each slot is than the average slot."""
    sample = np.arange(0, len(index.alive), 1 + len(index.alive) // _CENTRE_SAMPLE)
    centre = vectors.centre(sample)
    likeness, trust = vectors.cosines(centre, slots), len(sample) / (len(sample) + _SMALLEST_SAMPLE)
    average = likeness[embedded].sum() / max(1, int(embedded.sum()))
    return centre, np.asarray(trust * (likeness - average) * embedded, "f4")


def _hubness(vectors: Vectors, slots: Slots, meaning: Floats, notes: NDArray[np.bool_]) -> Floats:
    """Returns how much more crowded each of the best notes' neighbourhoods is than their average.

    Without this, a diary's dozens of similar lunch entries would all outrank the one line that answers.
    """
    places, hubness = np.flatnonzero(notes), np.zeros(len(slots), "f4")
    if len(places) >= _SMALLEST_SAMPLE:
        best = places[np.argsort(-meaning[places], kind="stable")[:_HUB_CANDIDATES]]
        crowding = vectors.crowding(slots[best], slots[places[:: 1 + len(places) // _CENTRE_SAMPLE]], _NEIGHBOURS)
        hubness[best] = crowding - crowding.mean()
    return hubness


def _held_terms(index: Index, question: Question, topic: Mapping[str, float]) -> dict[str, _Term]:
    """Looks up the rarest terms that memory holds, as they are written or in a variant."""
    by_rarity = sorted(topic, key=topic.__getitem__, reverse=True)
    variants = {
        term: dict.fromkeys(related_terms(index, term), _RELATED_WEIGHT)
        | dict.fromkeys(other_spellings(index, term), _MISSPELT_WEIGHT)
        for term in by_rarity[:_MAX_TERMS]
    }
    held = {}
    for term in islice((term for term in by_rarity if variants.get(term) or index.frequency(term)), _MAX_TERMS):
        found = [_look_up(index, term, topic[term])] if index.frequency(term) else []
        for variant, weight in variants.get(term, {}).items():
            rarity = min(topic[term], _rarity(index, variant, question.terms[term]))
            found.append(_look_up(index, variant, weight * rarity))
        held[term] = _joined(found)
    return held


def _joined(variants: list[_Term]) -> _Term:
    """Returns one term for all the variants. Where a chunk holds several, the first counts."""
    if len(variants) == 1:
        return variants[0]
    slots, first = np.unique(np.concatenate([term.slots for term in variants]), return_index=True)
    return _Term(variants[0].rarity, slots, np.concatenate([term.scores for term in variants])[first])


def _rarity(index: Index, term: str, weight: float) -> float:
    """Returns the inverse document frequency, scaled to at most `weight` so that it compares across index sizes."""
    size = max(index.size, _SMALLEST_SAMPLE)
    return weight * math.log(1 + size / max(index.frequency(term), 1)) / math.log(1 + size)


def _look_up(index: Index, term: str, rarity: float) -> _Term:
    slots, counts = index.occurrences(term)
    scores = rarity * (K1 + 1) * counts / (counts + K1 * (1 - B) + K1 * B * index.lengths.take(slots))
    return _Term(rarity, slots, np.asarray(scores, "f4"))


def _at(term: _Term, slots: Slots) -> Floats:
    if not len(term.slots):
        return np.zeros(len(slots), "f4")
    places = np.minimum(term.slots.searchsorted(slots), len(term.slots) - 1)
    return np.asarray(term.scores[places] * (term.slots[places] == slots), "f4")


def _embed(snapshot: Snapshot, question: Question) -> tuple[Floats | None, bytes]:
    encoder = snapshot.vectors.encoder if snapshot.vectors else None
    if encoder is None or not question.terms or (question.chinese and not encoder.reads_chinese):
        return None, b""
    try:
        own = encoder.question(_in_first_person(snapshot.index, question.focus))
        vector = direction(own)
        if question.before:
            vector = vector + _BEFORE_WEIGHT * direction(encoder.question(question.before))
    except EmbeddingError as error:
        log.warning("This search went by keywords alone: %s", error)
        return None, b""
    return vector / np.sqrt(np.square(vector).sum()), own.words[:_MAX_WORDS_BYTES]


def _in_first_person(index: Index, text: str) -> str:
    """Replaces speakers' names with "I", since a name would match the lines that greet that speaker."""

    def rewrite(word: re.Match[str]) -> str:
        speaks = any(index.speakers[subject_id(term)] >= _NAME_COUNT for term in terms(word[1]))
        return ("my" if word[2] else "I") if speaks else word[0]

    return _CAPITALISED.sub(rewrite, text) if index.speakers else text


def _candidates(snapshot: Snapshot, held: list[_Term], vector: Floats | None, dated: Floats | None) -> Slots:
    index = snapshot.index
    if index.size <= EXHAUSTIVE:
        return np.flatnonzero(index.alive)
    totals = np.zeros(len(index.alive), "f4") if dated is None else dated * index.alive
    for term in held:
        totals[term.slots] += term.scores
    hits = np.flatnonzero(totals > _WEAKEST_SEED * totals.max())
    seeds = _best(hits, totals[hits])
    if snapshot.vectors and vector is not None:
        near = snapshot.vectors.nearest(vector, index.alive, _BY_SIGNS)
        seeds = np.concatenate([seeds, _best(near, snapshot.vectors.cosines(vector, near))])
    slots = np.sort((seeds[:, None] + _REACH) % len(index.alive), axis=None)
    slots = slots[np.diff(slots, prepend=-1) > 0]
    return np.asarray(slots[index.alive[slots]])


def _best(slots: Slots, scores: Floats) -> Slots:
    return slots if len(slots) <= _SEEDS else slots[np.argpartition(-scores, _SEEDS)[:_SEEDS]]
