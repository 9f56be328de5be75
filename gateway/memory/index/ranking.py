"""Ranks a corpus's chunks, and gives each the probability that it is the one needed."""

import datetime as dt
import logging
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.language.chunk import Chunk
from gateway.language.terms import fold, terms
from gateway.memory.index import features, units
from gateway.memory.index import question as intents
from gateway.memory.index.corpus import Corpus, Rerank, Snapshot
from gateway.memory.index.encoder import EmbeddingError, Floats
from gateway.memory.index.features import passage
from gateway.memory.index.inverted import Index, Slots
from gateway.memory.index.matches import Matches, match
from gateway.memory.index.question import COMMON, CUES, Question, read_question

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

JUDGED = 5

# These are log-odds, rounded and adjusted from a logistic fit. docs/search.md has the method.
_BASE, _BASE_WITHOUT_MEANING = -5.3, -2.2
_MEANING = 6.0
_LENIENT_MODEL = -2.4
_TELLING_WORD = 1.3
_ALL_WORDS = 2.5
_COMMON_WORDS = -2.3
_SUBJECT = 5.0
_KNOWN_NAME = 3.0
_DATE = 2.4
_QUESTION = 2.2
_PERSONAL = 1.8
# Where meaning says less, more rests on the question's being about the user.
_PERSONAL_IN_CHINESE, _PERSONAL_WITH_A_LENIENT_MODEL = 3.2, 1.2
_FOLLOW_UP = -1.3
# A short request for advice leaves the choice to the user's taste.
_OPEN_ADVICE, _OPEN_REQUEST = 1.5, 12
# A larger memory has better accidental matches. This counts each time that it grows e-fold, between these sizes.
_GROWTH, _SMALL, _LARGE = -1.6, 100, 1500

_CAPITALISED = re.compile(r"[A-Z][A-Za-z]+")

log = logging.getLogger(__name__)

# On the scale where chance is 0 and an answer 1: under this, a chunk with no word in common is no match.
_FAINTEST_MEANING = 0.35
_FAINTEST_DATE = 0.1
_RERANKED = 32
_RERANK_WEIGHT = 0.3
_SUPERSEDED_PENALTY = 1.0
_LINES_FOR_A_JOB = 5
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
        slots, sections, count = matches.slots, matches.profiles["section"], len(matches.slots)
        opens = np.ones(count, bool)
        opens[1:] = sections[1:] != sections[:-1]
        self._starts, self._section = opens.nonzero()[0], opens.cumsum() - 1
        # links[n + 1] joins candidate n to the one before it.
        links = np.zeros(count + 3, "f4")
        adjoins = ~opens[1:] & (slots[1:] - slots[:-1] == 1)
        links[2 : count + 1] = adjoins * np.where(matches.profiles["continues"][1:], 1, _LOOSE_BOND)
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
        "answers a matching question": layout.neighbours(matches.profiles["asks"] * terms.sum(axis=0))[0],
    }


def _by_meaning(matches: Matches, layout: _Layout) -> dict[str, Floats]:
    meaning = _above_usual(matches.distinct, matches)
    words = np.divide(_above_usual(matches.words, matches), max(1, len(matches.words)), dtype=np.float32)
    return {
        "meaning": meaning * np.where(matches.profiles["spoken"], 1, _WHOLE_THOUGHT),
        "meaning of neighbours": layout.neighbours(meaning)[:3].sum(axis=0),
        "word meanings": layout.nearby(words),
        "word meanings in the section": layout.in_section(words),
    }


def _by_kind(matches: Matches, question: Question) -> dict[str, Floats]:
    profiles = matches.profiles
    return {
        "name": matches.named.astype("f4"),
        "date": matches.dated,
        "gives the time asked for": profiles["timed"] & question.wants_time,
        "new in its section": profiles["novelty"],
        "tells something": profiles["telling"],
        "only chatter": profiles["chatter"],
    }


def _above_usual(values: Floats, matches: Matches) -> Floats:
    """Returns the values less their average over the embedded chunks, and 0 for the other chunks.

    A model finds any two texts in one language more alike, so each language has its own average. Where a language
    has few chunks, that average leans towards the common one.
    """
    usual = (values * matches.embedded).sum(axis=-1, keepdims=True) / max(1, int(matches.embedded.sum()))
    above = (values - usual) * matches.embedded
    for language in (matches.profiles["chinese"], ~matches.profiles["chinese"]):
        group = language & matches.embedded
        above -= group * (above * group).sum(axis=-1, keepdims=True) / (group.sum() + _FEW_CHUNKS)
    return np.asarray(above, "f4")


def confidence_in(index: Index, question: Question, matches: Matches, best: Slots) -> float:
    """Returns the probability that the question needs memory. `best` indexes the top chunks in `matches`."""
    odds = _by_match(matches, best) + _by_wording(question, matches)
    odds += _GROWTH * math.log(min(max(index.size, _SMALL), _LARGE) / _SMALL)
    if _shares_a_name(question, [index.chunks[slot] for slot in matches.slots[best]]):
        odds += _KNOWN_NAME
    return float(0.5 + 0.5 * np.tanh(odds / 2))


def _by_match(matches: Matches, best: Slots) -> float:
    by_meaning = _BASE + _MEANING * matches.meaning + _LENIENT_MODEL * matches.is_lenient
    odds = np.where(matches.embedded, by_meaning, _BASE_WITHOUT_MEANING)[best].max()
    odds += _TELLING_WORD * matches.telling[best].max()
    odds += _ALL_WORDS * (matches.complete & (matches.telling > 0))[best].any()
    return float(odds + _SUBJECT * matches.named[best].any() + _DATE * matches.dated.max())


def _by_wording(question: Question, matches: Matches) -> float:
    """Returns the odds by the prompt's kind: work is mostly orders in common words, which lean on the last turn."""
    said = set(terms(question.focus))
    odds = _COMMON_WORDS * len(said & COMMON) / max(1, len(said))
    if question.asks:
        odds += _QUESTION
    if question.is_personal:
        odds += _PERSONAL + max(
            _PERSONAL_IN_CHINESE * question.chinese, _PERSONAL_WITH_A_LENIENT_MODEL * matches.is_lenient
        )
    if question.before:
        odds += _FOLLOW_UP
    if len(question.terms) <= _OPEN_REQUEST and CUES.advising.search(fold(question.focus)):
        odds += _OPEN_ADVICE
    return odds


def _shares_a_name(question: Question, chunks: Sequence[Chunk]) -> bool:
    """Returns whether a word that is not a common one has a capital in both the question and a chunk."""
    written = " | ".join(passage(chunk) for chunk in chunks)
    names = set(_CAPITALISED.findall(written)).intersection(_CAPITALISED.findall(question.focus))
    return not COMMON.issuperset(terms(" ".join(names)))


@dataclass(frozen=True, slots=True)
class Snippet:
    chunk: Chunk
    score: float
    """Gives the probability that this is the chunk most needed. A ranking's scores add up to 1 at most."""


@dataclass(frozen=True, slots=True)
class Ranking:
    snippets: tuple[Snippet, ...] = ()
    sizes: tuple[int, ...] = ()
    """Gives each snippet's size in tokens."""
    confidence: float = 0.0
    """Gives the probability that the question needs this corpus."""
    by_meaning: bool = False
    sent: tuple[bool, ...] = ()
    """Says for each snippet whether to send it if it fits."""
    reasons: tuple[str, ...] = ()
    """Lists the reasons for sending snippets regardless of the gate."""


@dataclass(frozen=True, slots=True)
class _Scored:
    index: Index
    matches: Matches
    scores: Floats
    matching: NDArray[np.bool_]
    """Marks the candidates that match by themselves, not only through a neighbour."""


def rank(corpus: Corpus, text: str, now: dt.datetime, limit: int) -> list[Snippet]:
    """Returns the best matching chunks, without applying the gate or a budget."""
    question = read_question(text, now.date())
    scored = _score(corpus.snapshot, question)
    if scored is None:
        return []
    order = _settle(corpus, question, scored)
    return _snippets(scored, order[scored.matching[order]][: max(0, limit)])


def ranking(corpus: Corpus, question: Question, limit: int, threshold: float) -> Ranking:
    """Returns the best chunks, and which of them to send. Below `threshold` no reranker is run."""
    snapshot = corpus.snapshot
    index, scored = snapshot.index, _score(snapshot, question)
    wanted = units.asked_for(snapshot, question)
    is_whole_request = any(unit.chances for unit in wanted) and not intents.has_topic(question)
    ranked, likely, confidence = dict[int, float](), set[int](), 0.0
    if scored:
        matches, order = scored.matches, _order(scored.scores)
        confidence = confidence_in(index, question, matches, order[:JUDGED])
        order = (_settle(corpus, question, scored) if confidence >= threshold else order)[:limit]
        ranked = dict(zip(matches.slots[order].tolist(), _chances(scored)[order].tolist(), strict=True))
        wanted += units.touched(question, matches, order)
        if confidence >= threshold:
            relevant = order[_is_relevant(question, scored)[order]]
            if question.is_job:
                relevant = relevant[:_LINES_FOR_A_JOB]
            else:
                wanted += units.around(index, question, ranked)
            likely = set(matches.slots[relevant].tolist())
    # In "what did I do last week?" no word says which lines matter, so the ranking gives way to the week.
    chances = _mixed(ranked, MIN_BELIEF if is_whole_request else max(confidence, MIN_BELIEF), wanted)
    slots = sorted(chances, key=chances.__getitem__, reverse=True)
    likely.update(*(unit.chances for unit in wanted))
    return Ranking(
        snippets=tuple(Snippet(index.chunks[slot], question.certainty * chances[slot]) for slot in slots),
        sizes=tuple(index.profiles["tokens"][slots].tolist()),
        confidence=confidence,
        by_meaning=bool(scored and scored.matches.embedded.any()),
        sent=tuple(slot in likely for slot in slots),
        reasons=tuple(dict.fromkeys(unit.reason for unit in wanted if unit.reason and unit.chances)),
    )


def _mixed(ranked: Mapping[int, float], belief: float, wanted: Sequence[units.Unit]) -> dict[int, float]:
    """Returns each slot's chance, when the ranking counts for `belief` beside the units' own weights."""
    chances = {slot: chance * belief for slot, chance in ranked.items()}
    for unit in wanted:
        chances |= {slot: chances.get(slot, 0) + chance for slot, chance in unit.chances.items()}
    total = max(sum(chances.values()), belief)
    return {slot: chance / total for slot, chance in chances.items()}


def _is_relevant(question: Question, scored: _Scored) -> NDArray[np.bool_]:
    """Says which chunks have anything to do with the question. The others would only be padding."""
    scores, curated = scored.scores, scored.matches.profiles["curated"]
    best, usual = scores.max(), np.median(scores)
    strict = min(best - _CLOSE, max(best - _CURATED_REACH, usual + _CURATED_LEAD))
    is_generous = question.asks and not question.is_job
    lenient = is_generous & ~curated & ~curated[scores.argmax()] & (scored.matching | (scores >= usual))
    # A ticked checkbox is not sent for standing beside a match.
    finished = np.isin(scored.matches.slots, scored.index.tagged([features.DONE])) & ~scored.matching
    return np.asarray(((scores >= strict) | lenient) & ~finished)


def _score(snapshot: Snapshot, question: Question) -> _Scored | None:
    if not snapshot.index.size or not (question.terms or question.periods):
        return None
    matches = match(snapshot, question)
    matching = matches.terms.any(axis=0) | matches.named | (matches.dated > _FAINTEST_DATE)
    matching |= matches.embedded & (matches.meaning > _FAINTEST_MEANING)
    # A question about oneself is left to the gate, however faint its best match in meaning.
    if not (matching.any() or (question.is_personal and matches.embedded.any())):
        return None
    return _Scored(snapshot.index, matches, score(matches, question), matching)


def _settle(corpus: Corpus, question: Question, scored: _Scored) -> Slots:
    """Applies the reranker and the penalty for superseded facts in place, and returns the final order."""
    if corpus.rerank:
        _rerank(corpus.rerank, question, scored)
    _demote_superseded(scored)
    return _order(scored.scores)


def _snippets(scored: _Scored, order: Slots) -> list[Snippet]:
    chunks = [scored.index.chunks[slot] for slot in scored.matches.slots[order].tolist()]
    return list(map(Snippet, chunks, _chances(scored)[order].tolist()))


def _chances(scored: _Scored) -> Floats:
    odds = np.exp(scored.scores - scored.scores.max())
    return np.asarray(odds / odds.sum())


def _order(scores: Floats) -> Slots:
    return np.argsort(-scores, kind="stable")


def _rerank(rerank: Rerank, question: Question, scored: _Scored) -> None:
    index, matches, scores = scored.index, scored.matches, scored.scores
    best = _order(scores)[:_RERANKED]
    if question.chinese or matches.profiles["chinese"][best].any():
        return  # the usual cross-encoders read only English
    try:
        verdicts = rerank(question.focus, [passage(index.chunks[slot]) for slot in matches.slots[best]])
    except EmbeddingError as error:
        log.warning("This search was not reranked: %s", error)
        return
    scores[best] += _RERANK_WEIGHT * (verdicts - np.median(verdicts))


def _demote_superseded(scored: _Scored) -> None:
    """Keeps superseded facts below the best current match, even when the question uses their words."""
    old, scores, matching = scored.matches.profiles["superseded"], scored.scores, scored.matching
    if old.any() and (matching & ~old).any():
        ceiling = scores[matching & ~old].max()
        scores[old] += min(0, ceiling - scores[old].max()) - _SUPERSEDED_PENALTY
