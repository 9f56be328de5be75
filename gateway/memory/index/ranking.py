"""Ranks a corpus's chunks, and gives each the probability that it is the one needed."""

import datetime as dt
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gateway.language.chunk import Chunk
from gateway.memory.index import features, units
from gateway.memory.index.corpus import Corpus, Rerank, Snapshot
from gateway.memory.index.encoder import EmbeddingError, Floats
from gateway.memory.index.features import passage
from gateway.memory.index.gate import JUDGED, confidence_in
from gateway.memory.index.inverted import Index, Slots
from gateway.memory.index.matches import Matches, match, translation
from gateway.memory.index.question import Question, read_question

# `python -m benchmarks.recall --ablate` measures what each signal adds.
WEIGHTS = {
    "keywords": 2.5,
    "keywords in the section": 0.4,
    "meaning": 2.8,
    "meaning of neighbours": 0.7,
    "word meanings": 5.5,
    "word meanings in the section": 4.5,
    "answers a matching question": 0.8,
    "name": 2.6,
    "date": 5.5,
    "gives the time asked for": 1.6,
    "new in its section": 0.8,
    "tells something": 0.4,
    "only chatter": -3.0,
}

# What a match counts for, by how many lines before a chunk it stands: an answer follows its question.
_LINES_BEFORE = np.array([[1], [2], [-1], [-2]])
SPREAD = np.array([[0.8], [0.6], [0.6], [0.4]], "f4")
# Bullets in a list have less to do with each other than the turns of a conversation do.
_LOOSE_BOND = 0.4
# Keyword scores are shares of the best possible match, unless even that is fainter than this.
_FAINT_MATCH = 0.6
# Keywords count this many times over in a chunk that has no usable vector.
_KEYWORDS_ALONE = 2.3
# And meaning in a note, which states a whole thought where a spoken turn holds part of one.
_WHOLE_THOUGHT = 1.8
_FEW_CHUNKS = 5

log = logging.getLogger(__name__)

# On the scale where chance is 0 and an answer 1: under this, a chunk with no word in common is no match.
_FAINTEST_MEANING = 0.35
_FAINTEST_DATE = 0.1
_RERANKED = 32
_RERANK_WEIGHT = 0.3
_SUPERSEDED_PENALTY = 1.0
_LINES_FOR_A_JOB = 5
NEAR_MISSES = 5
MIN_BELIEF = 0.1
"""A ranking has at least this weight, however low the gate's confidence is."""
# These margins are in log-odds. A note is sent if it matches at all, scores above the median or is close to the best.
# The test is stricter for lines of MEMORY.md, which state whole facts and are named in the index: one must be close to
# the best, or both well above the median and within reach of the best. Notes face it too if such a line is best,
# or if the prompt is an order or a job, which needs only what it touches.
_CLOSE, _CURATED_LEAD, _CURATED_REACH = 1.5, 2.0, 8.0


class _Layout:
    """Records which candidates are neighbours in a file."""

    def __init__(self, matches: Matches) -> None:
        slots, sections, count = matches.slots, matches.columns["section"], len(matches.slots)
        opens = np.ones(count, bool)
        opens[1:] = sections[1:] != sections[:-1]
        self._starts, self._section = opens.nonzero()[0], opens.cumsum() - 1
        # links[n + 1] joins candidate n to the one before it.
        links = np.zeros(count + 3, "f4")
        adjoins = ~opens[1:] & (slots[1:] - slots[:-1] == 1)
        links[2 : count + 1] = adjoins * np.where(matches.columns["continues"][1:], 1, _LOOSE_BOND)
        back, forth = links[1:-2], links[2:-1]
        self._bonds = np.array([back, back * links[:-3], forth, forth * links[3:]])
        self._others = (np.arange(count) - _LINES_BEFORE) % count

    def neighbours(self, values: Floats) -> Floats:
        """Returns a row for each of `_LINES_BEFORE`: that neighbour's value, scaled by how closely it is linked."""
        return np.asarray(values.take(self._others, axis=-1) * self._bonds)

    def nearby(self, rows: Floats) -> Floats:
        """Returns for each chunk the sum, over the rows, of the best value in or near it."""
        return np.asarray(np.maximum(rows, (self.neighbours(rows) * SPREAD).max(axis=1)).sum(axis=0))

    def in_section(self, rows: Floats) -> Floats:
        return np.asarray(np.maximum.reduceat(rows, self._starts, axis=1).sum(axis=0)[self._section])


def score(matches: Matches, question: Question) -> Floats:
    layout = _Layout(matches)
    found = _by_keywords(matches, layout) | _by_kind(matches, question)
    if matches.embedded.any():
        found |= _by_meaning(matches, layout)
    weights = np.array([WEIGHTS[name] for name in found], "f4")
    return np.asarray(np.einsum("i,ij->j", weights, np.array(list(found.values()), "f4")))


def _by_keywords(matches: Matches, layout: _Layout) -> dict[str, Floats]:
    best_possible = max(_FAINT_MATCH, math.hypot(*matches.terms.max(axis=1).tolist()))
    terms = np.divide(matches.terms, best_possible, dtype=np.float32)
    return {
        "keywords": layout.nearby(terms) * np.where(matches.embedded, 1, _KEYWORDS_ALONE),
        "keywords in the section": layout.in_section(terms),
        "answers a matching question": layout.neighbours(matches.columns["asks"] * terms.sum(axis=0))[0],
    }


def _by_meaning(matches: Matches, layout: _Layout) -> dict[str, Floats]:
    meaning = _above_usual(matches.distinct, matches)
    words = np.divide(_above_usual(matches.words, matches), max(1, len(matches.words)), dtype=np.float32)
    return {
        "meaning": meaning * np.where(matches.columns["spoken"], 1, _WHOLE_THOUGHT),
        "meaning of neighbours": layout.neighbours(meaning)[:3].sum(axis=0),
        "word meanings": layout.nearby(words),
        "word meanings in the section": layout.in_section(words),
    }


def _by_kind(matches: Matches, question: Question) -> dict[str, Floats]:
    columns = matches.columns
    return {
        "name": matches.named.astype("f4"),
        "date": matches.dated,
        "gives the time asked for": columns["timed"] & question.wants_time,
        "new in its section": columns["novelty"],
        "tells something": columns["telling"],
        "only chatter": columns["chatter"],
    }


def _above_usual(values: Floats, matches: Matches) -> Floats:
    """Returns the values less their average over the embedded chunks, and 0 for the other chunks.

    A model finds any two texts in one language more alike, so each language has its own average. Where a language
    has few chunks, that average leans towards the common one.
    """
    usual = (values * matches.embedded).sum(axis=-1, keepdims=True) / max(1, int(matches.embedded.sum()))
    above = (values - usual) * matches.embedded
    for language in (matches.columns["chinese"], ~matches.columns["chinese"]):
        group = language & matches.embedded
        above -= group * (above * group).sum(axis=-1, keepdims=True) / (group.sum() + _FEW_CHUNKS)
    return np.asarray(above, "f4")


@dataclass(frozen=True, slots=True)
class Snippet:
    chunk: Chunk
    score: float
    """Gives the probability that this is the chunk most needed. A ranking's scores add up to 1 at most."""
    tokens: int


@dataclass(frozen=True, slots=True)
class Ranking:
    snippets: tuple[Snippet, ...] = ()
    offers: tuple[Snippet, ...] = ()
    """Lists the snippets that are sent if they fit."""
    confidence: float = 0.0
    """Gives the probability that the question needs this corpus."""
    by_meaning: bool = False
    reasons: tuple[str, ...] = ()
    """Lists the reasons for sending snippets regardless of the gate."""


def rank(corpus: Corpus, text: str, now: dt.datetime, limit: int) -> list[Snippet]:
    """Returns the best matching chunks, without applying the gate or a budget."""
    snapshot = corpus.snapshot
    question = read_question(text, now.date())
    scores = _scores_of(snapshot, question)
    if scores is None:
        return []
    scores.settle(corpus.rerank)
    order = scores.order()
    best = scores.chances(order[scores.matching[order]][: max(0, limit)])
    return [_snippet(snapshot.index, slot, chance) for slot, chance in best.items()]


def _snippet(index: Index, slot: int, chance: float) -> Snippet:
    return Snippet(index.chunks[slot], chance, int(index.columns["tokens"][slot]))


def rankings(corpus: Corpus, question: Question, limit: int, threshold: float) -> list[Ranking]:
    """Ranks the question, and then its translation if the corpus holds words of the other language.

    The two share all the work that does not depend on their words. Below `threshold` no reranker is run.
    """
    snapshot = corpus.snapshot
    asked_for = units.asked_for(snapshot, question)
    scores = _scores_of(snapshot, question)
    readings = [(question, scores)]
    if translated := translation(question, snapshot.index):
        readings.append((translated, _scores_of(snapshot, translated, scores.matches if scores else None)))

    # In "what did I do last week?" no word says which lines matter, so the ranking gives way to the week.
    is_whole_request = bool(asked_for) and not units.has_topic(question)

    found = []
    for reading, scores in readings:
        choice = _Choice(wanted=list(asked_for))
        if scores:
            choice = scores.choose(asked_for, corpus.rerank, limit, threshold)
        belief = MIN_BELIEF if is_whole_request else max(choice.confidence, MIN_BELIEF)
        found.append(choice.ranking(snapshot.index, belief, reading.certainty))
    return found


@dataclass(slots=True)
class _Choice:
    """Holds the slots that were chosen for one reading of a question."""

    wanted: list[units.Unit]
    ranked: Mapping[int, float] = field(default_factory=dict)
    relevant: Sequence[int] = ()
    """Lists the ranked slots that are worth sending."""
    confidence: float = 0.0
    by_meaning: bool = False

    def ranking(self, index: Index, belief: float, certainty: float) -> Ranking:
        """Mixes the ranked slots, which together count for `belief`, with the units, which have their own weights."""
        chances = {slot: chance * belief for slot, chance in self.ranked.items()}
        offered = set(self.relevant)
        for unit in self.wanted:
            offered.update(unit.chances)
            for slot, chance in unit.chances.items():
                chances[slot] = chances.get(slot, 0) + chance
        total = max(sum(chances.values()), belief)
        slots = sorted(chances, key=chances.__getitem__, reverse=True)
        if not offered:
            slots = slots[:NEAR_MISSES]
        snippets = {slot: _snippet(index, slot, certainty * chances[slot] / total) for slot in slots}
        return Ranking(
            snippets=tuple(snippets.values()),
            offers=tuple(snippets[slot] for slot in slots if slot in offered),
            confidence=self.confidence,
            by_meaning=self.by_meaning,
            reasons=tuple(unit.reason for unit in self.wanted if unit.reason and unit.chances),
        )


class _Scores:
    """Holds each candidate's score for a question, in log-odds."""

    def __init__(self, index: Index, question: Question, matches: Matches, matching: NDArray[np.bool_]) -> None:
        self.matches = matches
        self.matching = matching
        """Marks the candidates that match by themselves, not only through a neighbour."""
        self._index = index
        self._question = question
        self._values = score(matches, question)

    def order(self) -> Slots:
        """Returns the candidates' places, best first."""
        return np.argsort(-self._values, kind="stable")

    def chances(self, places: Slots) -> dict[int, float]:
        """Returns the probability of each of these candidates, by slot."""
        odds = np.exp(self._values - self._values.max())
        return dict(zip(self.matches.slots[places].tolist(), (odds / odds.sum())[places].tolist(), strict=True))

    def choose(self, asked_for: list[units.Unit], rerank: Rerank | None, limit: int, threshold: float) -> _Choice:
        question, matches = self._question, self.matches
        confidence = confidence_in(self._index, question, matches, self.order()[:JUDGED])
        if confidence >= threshold:
            self.settle(rerank)
        order = self.order()[:limit]
        wanted = [*asked_for, *units.touched(question, matches, order)]
        choice = _Choice(wanted, self.chances(order), (), confidence, bool(matches.embedded.any()))
        if confidence >= threshold:
            choice.relevant = matches.slots[order[self._is_relevant()[order]]].tolist()
            if question.is_job:
                choice.relevant = choice.relevant[:_LINES_FOR_A_JOB]
            else:
                choice.wanted += units.around(self._index, question, choice.ranked)
        return choice

    def settle(self, rerank: Rerank | None) -> None:
        """Applies the reranker, and keeps superseded facts below the best current match, whatever their words."""
        if rerank:
            self._rerank(rerank)
        old = self.matches.columns["superseded"]
        if old.any() and (self.matching & ~old).any():
            ceiling = self._values[self.matching & ~old].max()
            self._values[old] += min(0, ceiling - self._values[old].max()) - _SUPERSEDED_PENALTY

    def _rerank(self, rerank: Rerank) -> None:
        best = self.order()[:_RERANKED]
        if self._question.chinese or self.matches.columns["chinese"][best].any():
            return  # the usual cross-encoders read only English
        passages = [passage(self._index.chunks[slot]) for slot in self.matches.slots[best]]
        try:
            verdicts = rerank(self._question.focus, passages)
        except EmbeddingError as error:
            log.warning("This search was not reranked: %s", error)
            return
        self._values[best] += _RERANK_WEIGHT * (verdicts - np.median(verdicts))

    def _is_relevant(self) -> NDArray[np.bool_]:
        """Says which chunks have anything to do with the question. The others would only be padding."""
        scores, curated = self._values, self.matches.columns["curated"]
        best, usual = scores.max(), np.median(scores)
        strict = min(best - _CLOSE, max(best - _CURATED_REACH, usual + _CURATED_LEAD))
        is_generous = self._question.asks and not self._question.is_job
        lenient = is_generous & ~curated & ~curated[scores.argmax()] & (self.matching | (scores >= usual))
        # A ticked checkbox is not sent for standing beside a match.
        finished = np.isin(self.matches.slots, self._index.tagged([features.DONE])) & ~self.matching
        return np.asarray(((scores >= strict) | lenient) & ~finished)


def _scores_of(snapshot: Snapshot, question: Question, untranslated: Matches | None = None) -> _Scores | None:
    """Returns None if nothing matches."""
    if not snapshot.index.size or not (question.terms or question.periods):
        return None
    matches = match(snapshot, question, untranslated)
    matching = matches.terms.any(axis=0) | matches.named | (matches.dated > _FAINTEST_DATE)
    matching |= matches.embedded & (matches.meaning > _FAINTEST_MEANING)
    # A question about oneself is left to the gate, however faint its best match in meaning.
    if matching.any() or (question.is_personal and matches.embedded.any()):
        return _Scores(snapshot.index, question, matches, matching)
    return None
