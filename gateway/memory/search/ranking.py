"""Stage two: a corpus's chunks in order, each with the chance that it is the one needed."""

import datetime as dt
import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.memory.chunk import Chunk
from gateway.memory.corpus import Corpus, Rerank
from gateway.memory.meaning.encoder import Floats, ModelError
from gateway.memory.search import gate, signals
from gateway.memory.search.index import Index, Slots
from gateway.memory.search.matches import Matches, match
from gateway.memory.search.profile import passage
from gateway.memory.search.question import Question, read_question

log = logging.getLogger(__name__)

# On the scale where chance is 0 and an answer 1: under this, a chunk with no word in common is no match.
_FAINTEST_MEANING = 0.35
_FAINTEST_DATE = 0.1
_RERANKED = 32
_RERANK_WEIGHT = 0.3
_SUPERSEDED_PENALTY = 1.0


@dataclass(frozen=True, slots=True)
class Snippet:
    chunk: Chunk
    score: float
    """The chance, from 0 to 1, that this is the chunk most needed. A ranking's scores add up to 1 at most."""


@dataclass(frozen=True, slots=True)
class Ranking:
    snippets: tuple[Snippet, ...] = ()
    sizes: tuple[int, ...] = ()
    """Each snippet's tokens."""
    confidence: float = 0.0
    """The chance that the question needs this corpus."""
    by_meaning: bool = False


@dataclass(frozen=True, slots=True)
class _Scored:
    index: Index
    matches: Matches
    scores: Floats
    matching: NDArray[np.bool_]
    """Which candidates match in their own right, not only through a neighbour."""


def rank(corpus: Corpus, text: str, now: dt.datetime, limit: int) -> list[Snippet]:
    """The best chunks that match at all, with no gate and no framing."""
    question = read_question(text, now.date())
    scored = _score(corpus, question)
    if scored is None:
        return []
    order = _settle(corpus, question, scored)
    return _snippets(scored, order[scored.matching[order]][: max(0, limit)])


def ranking(corpus: Corpus, question: Question, limit: int, threshold: float) -> Ranking:
    """The best chunks, and the gate's confidence. Below `threshold` no reranker is run."""
    scored = _score(corpus, question)
    if scored is None:
        return Ranking()
    matches, order = scored.matches, _order(scored.scores)
    confidence = gate.confidence(scored.index, question, matches, order[: gate.JUDGED])
    order = (_settle(corpus, question, scored) if confidence >= threshold else order)[:limit]
    sizes = matches.profiles["tokens"][order].tolist()
    return Ranking(tuple(_snippets(scored, order)), tuple(sizes), confidence, bool(matches.embedded.any()))


def _score(corpus: Corpus, question: Question) -> _Scored | None:
    snapshot = corpus.snapshot
    if not snapshot.index.size or not (question.terms or question.periods):
        return None
    matches = match(snapshot, question)
    matching = matches.terms.any(axis=0) | matches.named | (matches.dated > _FAINTEST_DATE)
    matching |= matches.embedded & (matches.meaning > _FAINTEST_MEANING)
    return _Scored(snapshot.index, matches, signals.score(matches, question), matching) if matching.any() else None


def _settle(corpus: Corpus, question: Question, scored: _Scored) -> Slots:
    """Adjust the scores in place, and give the final order."""
    if corpus.rerank:
        _rerank(corpus.rerank, question, scored)
    _demote_superseded(scored)
    return _order(scored.scores)


def _snippets(scored: _Scored, order: Slots) -> list[Snippet]:
    odds = np.exp(scored.scores - scored.scores.max())
    chunks = [scored.index.chunks[slot] for slot in scored.matches.slots[order].tolist()]
    return list(map(Snippet, chunks, (odds[order] / odds.sum()).tolist()))


def _order(scores: Floats) -> Slots:
    return np.argsort(-scores, kind="stable")


def _rerank(rerank: Rerank, question: Question, scored: _Scored) -> None:
    index, matches, scores = scored.index, scored.matches, scored.scores
    best = _order(scores)[:_RERANKED]
    if question.chinese or matches.profiles["chinese"][best].any():
        return  # the usual cross-encoders read only English
    try:
        verdicts = rerank(question.focus, [passage(index.chunks[slot]) for slot in matches.slots[best]])
    except ModelError as error:
        log.warning("This search was not reranked: %s", error)
        return
    scores[best] += _RERANK_WEIGHT * (verdicts - np.median(verdicts))


def _demote_superseded(scored: _Scored) -> None:
    """An old fact stays below the best current match, even when the question uses the old fact's words."""
    old, scores, matching = scored.matches.profiles["superseded"], scored.scores, scored.matching
    if old.any() and (matching & ~old).any():
        ceiling = scores[matching & ~old].max()
        scores[old] += min(0, ceiling - scores[old].max()) - _SUPERSEDED_PENALTY
