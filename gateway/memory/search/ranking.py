"""Ranks a corpus's chunks, and gives each the probability that it is the one needed."""

import datetime as dt
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.memory.embeddings.encoder import EmbeddingError, Floats
from gateway.memory.search import intents, relevance, signals, tags, units
from gateway.memory.search.features import passage
from gateway.memory.search.index import Index, Slots
from gateway.memory.search.matches import Matches, match
from gateway.memory.search.question import Question, read_question
from gateway.memory.text.chunk import Chunk
from gateway.memory.workspace.corpus import Corpus, Rerank, Snapshot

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
        confidence = relevance.confidence(index, question, matches, order[: relevance.JUDGED])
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
    finished = np.isin(scored.matches.slots, scored.index.tagged([tags.DONE])) & ~scored.matching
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
    return _Scored(snapshot.index, matches, signals.score(matches, question), matching)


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
