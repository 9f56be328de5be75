"""Picks the candidate chunks for a question, and measures how each matches by words, meaning and date."""

import calendar
import datetime as dt
import logging
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gateway.language.dates import Period
from gateway.language.terms import CHINESE_FOR, CHINESE_WORD, ENGLISH_FOR, fold, is_pair, is_unspaced, terms
from gateway.memory.index.corpus import Snapshot
from gateway.memory.index.encoder import WORD_BITS, EmbeddingError, Floats, direction
from gateway.memory.index.features import subject_id
from gateway.memory.index.inverted import Index, Slots, Vectors
from gateway.memory.index.question import Question, tells
from gateway.resources import load_data

log = logging.getLogger(__name__)

# Spelling. Shorter words are mostly one letter away from some other word, but a swap seldom makes one.
_SHORTEST_SWAPPED, _SHORTEST, _LONGEST = 4, 5, 20
_MAX_SLIPS_IN_NOTES = 2

# Translation.
_TRANSLATED_WEIGHT = 0.8
# A Chinese word has about two characters.
_CHARACTER_SHARE = 0.5

# Dates. A thing is often written down some days after it happens, and now and then a little before.
_DAYS_AFTER, _DAYS_BEFORE = 7.0, 3.0
_MAX_PERIODS, _MAX_YEARS = 4, 10
# The narrowest period is taken to hold this share of the notes.
_NARROWEST = 0.04
# "Today", "tomorrow" or a bare weekday more often says when to act than when a note was written.
_VAGUE = 0.5

# Candidates. Up to this size every chunk is a candidate. Past it, the best by each measure are, with their neighbours.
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

# Words. These two are the parameters of BM25.
K1, B = 0.9, 0.25
# A word is taken for a name if it opens this share of the chunks, kept within these counts.
_NAME_SHARE, _NAME_COUNT, _MAX_NAME_COUNT = 0.01, 5, 10
_CAPITALISED = re.compile(r"\b([A-Z][a-z]+)(['’]s)?\b")
_BEFORE_WEIGHT = 0.6
_MISSPELT_WEIGHT, _RELATED_WEIGHT = 0.7, 0.5


def _terms_of(listing: str) -> list[str]:
    return [term for word in listing.split() for term in (terms(word) if word.isascii() else [word[:2]])]


_RELATED = {
    term: _terms_of(particular) for general, particular in load_data("related").items() for term in _terms_of(general)
}


def related_terms(index: Index, term: str) -> list[str]:
    """Returns the terms of the index that are instances of a general term, or go with it."""
    return [other for other in index.among(_RELATED.get(term, ())) if other != term]


def other_spellings(index: Index, term: str) -> list[str]:
    """Returns what a term that memory lacks may stand for, or else the rare misspellings of it that memory holds."""
    if not (term.isascii() and term.isalpha() and _SHORTEST_SWAPPED <= len(term) <= _LONGEST):
        return []
    near = [slip for slip in index.among(_slips(term)) if slip != term]
    if not index.frequency(term):
        return near
    return [slip for slip in near if index.frequency(slip) <= _MAX_SLIPS_IN_NOTES]


def _slips(term: str) -> list[str]:
    """Returns the words one edit away that start with the same letter, which people seldom get wrong."""
    splits = [(term[:at], term[at:]) for at in range(1, len(term))]
    slips = [head + tail[1] + tail[0] + tail[2:] for head, tail in splits[:-1]]
    if len(term) >= _SHORTEST:
        slips += [head + tail[1:] for head, tail in splits[:-1]]
        slips += [head + letter + tail for head, tail in splits for letter in ascii_lowercase]
    if len(term) > _SHORTEST:
        slips += [term[:-1], *(term + letter for letter in ascii_lowercase)]
        slips += [head + letter + tail[1:] for head, tail in splits for letter in ascii_lowercase]
    return slips


_ENGLISH = {word: terms(" ".join(english)) for word, english in ENGLISH_FOR.items()}
_CHINESE = {
    stem: [term for word in chinese for term in terms(word) if len(term) == min(len(word), 2)]
    for stem, chinese in CHINESE_FOR.items()
}


def translation(question: Question, index: Index) -> Question | None:
    """Returns the question with its terms in the other language, if the index holds any of those."""
    senses, left = _in_english(question) if question.chinese else _in_chinese(question)
    held = [index.among(sense) for sense in senses]
    if not any(held):
        return None
    translated = {term: _TRANSLATED_WEIGHT for sense in held for term in sense}
    names = {term: weight for term, weight in question.terms.items() if is_unspaced(term) != question.chinese}
    untranslated = left + _TRANSLATED_WEIGHT * held.count([])
    return replace(question, terms=translated | names, untranslated=untranslated, certainty=_TRANSLATED_WEIGHT)


def _in_english(question: Question) -> tuple[list[list[str]], float]:
    """Returns the translations of each known word, and the weight of the other words."""
    text = fold(f"{question.focus} {question.before}")
    left = {term for term in terms(CHINESE_WORD.sub(" ", text)) if is_unspaced(term) and not is_pair(term)}
    return [_ENGLISH[word] for word in dict.fromkeys(CHINESE_WORD.findall(text))], _CHARACTER_SHARE * len(left)


def _in_chinese(question: Question) -> tuple[list[list[str]], float]:
    left = sum(weight for term, weight in question.terms.items() if term not in _CHINESE)
    return [_CHINESE[term] for term in question.terms if term in _CHINESE], left


def closeness(index: Index, question: Question) -> Floats | None:
    """Returns a score from 0 to 1 for each slot, highest inside a period with few notes, or None if none is named."""
    if not question.periods:
        return None
    days, places, counts = index.calendar
    best = np.zeros(len(days), "f4")
    for period in question.periods[:_MAX_PERIODS]:
        vague = period.repeats == "weekly" or (not period.repeats and period.first >= question.today)
        for first, last in _occurrences(period, question.today, int(days[-1])):
            distance = np.maximum(np.maximum((days - last) / _DAYS_AFTER, (first - days) / _DAYS_BEFORE), 0)
            share = counts[distance == 0].sum() / (counts.sum() + 1 / _NARROWEST)
            narrowness = np.log(max(share, _NARROWEST)) / np.log(_NARROWEST)
            best = np.maximum(best, np.exp(-distance) * narrowness * (_VAGUE if vague else 1))
    return np.asarray(best, "f4")[places]


def _occurrences(period: Period, today: dt.date, newest: int) -> Iterator[tuple[int, int]]:
    first, length = period.first.toordinal(), (period.last - period.first).days
    if period.repeats == "weekly":
        latest = today.toordinal() - (today - period.first).days % 7
        yield latest, latest
    elif period.repeats == "yearly":
        last_year = dt.date.fromordinal(max(newest, 1)).year
        for year in range(last_year, max(0, last_year - _MAX_YEARS), -1):
            day = min(period.first.day, calendar.monthrange(year, period.first.month)[1])
            first = period.first.replace(year=year, day=day).toordinal()
            yield first, first + length
    else:
        yield first, first + length


@dataclass(frozen=True, slots=True)
class Matches:
    """Holds the match measures of the candidates. The last axis of each array runs over `slots`."""

    slots: Slots
    columns: NDArray[Any]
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


def match(snapshot: Snapshot, question: Question, untranslated: Matches | None = None) -> Matches:
    """Measures the candidates. A translation has the meaning and dates of the `untranslated` question's matches."""
    index = snapshot.index
    enough = min(max(_NAME_COUNT, _NAME_SHARE * index.size), _MAX_NAME_COUNT)
    names = {term: _look_up(index, term, 1) for term in question.terms if index.subjects[subject_id(term)] >= enough}
    topic = {term: _rarity(index, term, weight) for term, weight in question.terms.items() if term not in names}
    held = _held_terms(index, question, topic)
    if untranslated and untranslated.embedded.any() and index.size <= EXHAUSTIVE:
        found = untranslated
    else:
        found = _by_meaning_and_date(snapshot, question, list((held or names).values()))

    slots, columns = found.slots, found.columns
    named = np.zeros(len(slots), bool)
    for name, mentions in names.items():
        named |= (columns["subject"] == subject_id(name)) | ((_at(mentions, slots) > 0) & ~columns["spoken"])
    scores = np.array([_at(term, slots) for term in held.values()], "f4").reshape(len(held), len(slots))
    worth = np.array([question.terms[term] * tells(term) for term in held], "f4")
    return replace(
        found,
        terms=scores,
        telling=((scores > 0) * worth[:, None]).sum(axis=0),
        complete=((scores > 0).sum(axis=0) == len(topic)) & (not question.untranslated),
        named=named,
    )


def plain_match(snapshot: Snapshot, question: Question) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Returns each slot's keyword score, its `Matches.meaning`, and whether it has one.

    It is a quick measure for a small list that has no dates, speakers or neighbours.
    """
    index, vectors = snapshot.index, snapshot.vectors
    slots = np.arange(len(index.chunks))
    keywords = np.zeros(len(slots), "f4")
    for term in index.among(list(question.terms)):
        found = _look_up(index, term, _rarity(index, term, question.terms[term]))
        keywords[found.slots] += found.scores
    vector, _ = _embed(snapshot, question)
    if vectors is None or vector is None:
        return keywords, np.zeros_like(keywords), np.zeros(len(slots), bool)
    scale = vectors.encoder.scale
    embedded = vectors.filled(slots) & (vectors.encoder.reads_chinese | ~index.columns["chinese"][slots])
    return keywords, (vectors.cosines(vector, slots) - scale.unrelated) / scale.unit, embedded


def _by_meaning_and_date(snapshot: Snapshot, question: Question, held: list[_Term]) -> Matches:
    """Returns the candidates, with no match by words yet."""
    index, vectors = snapshot.index, snapshot.vectors
    vector, words = _embed(snapshot, question)
    dated = closeness(index, question)
    slots = _candidates(snapshot, held, vector, dated)
    columns = index.columns.take(slots)
    zeros, false, no_rows = np.zeros(len(slots), "f4"), np.zeros(len(slots), bool), np.zeros((0, len(slots)), "f4")
    found = Matches(
        slots,
        columns,
        terms=no_rows,
        telling=zeros,
        complete=false,
        named=false,
        dated=zeros if dated is None else dated[slots],
        embedded=false,
        meaning=zeros,
        is_lenient=bool(vectors and vectors.encoder.is_lenient),
        distinct=zeros,
        words=no_rows,
    )
    if vectors is None or vector is None:
        return found
    embedded = vectors.filled(slots) & (vectors.encoder.reads_chinese | ~columns["chinese"])
    scale = vectors.encoder.scale
    meaning = (vectors.cosines(vector, slots) - scale.unrelated) / scale.unit
    centre, generic = _genericness(index, vectors, slots, embedded)
    distinct = meaning - np.einsum("i,i", vector, centre) * generic * ~columns["spoken"] / scale.unit
    # Lines of MEMORY.md are alike because they share headings, not because they are routine.
    notes = embedded & ~columns["spoken"] & ~columns["curated"]
    distinct -= _HUBNESS * _hubness(vectors, slots, meaning, notes) / scale.unit
    return replace(
        found, embedded=embedded, meaning=meaning, distinct=distinct, words=vectors.word_matches(words, slots)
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
    encoder = snapshot.encoder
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
