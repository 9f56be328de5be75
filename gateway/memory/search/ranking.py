"""Stage two: a corpus's chunks in order, each with the chance that it is the one needed."""

import datetime as dt
import logging
from dataclasses import dataclass

import numpy as np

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


def rank(corpus: Corpus, text: str, now: dt.datetime, limit: int) -> list[Snippet]:
    """The best chunks that match at all, with no gate and no framing."""
    return list(ranking(corpus, read_question(text, now.date()), limit, matching_only=True).snippets)


def ranking(corpus: Corpus, question: Question, limit: int, *, matching_only: bool = False) -> Ranking:
    snapshot = corpus.snapshot
    index = snapshot.index
    if not index.size or not (question.terms or question.periods):
        return Ranking()
    matches = match(snapshot, question)
    matching = matches.terms.any(axis=0) | matches.named | (matches.dated > 0.1)
    matching |= matches.embedded & (matches.meaning > _FAINTEST_MEANING)
    if not matching.any():
        return Ranking()
    scores = signals.score(matches, question)
    confidence = gate.confidence(index, question, matches, _order(scores)[: gate.JUDGED])
    if corpus.rerank:
        _rerank(corpus.rerank, index, question, matches, scores)
    _demote_superseded(matches, scores, matching)
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    order = _order(scores)
    order = (order[matching[order]] if matching_only else order)[: max(0, limit)]
    chunks = [index.chunks[slot] for slot in matches.slots[order].tolist()]
    snippets = tuple(map(Snippet, chunks, chances[order].tolist()))
    return Ranking(
        snippets, tuple(matches.profiles["tokens"][order].tolist()), confidence, bool(matches.embedded.any())
    )


def _order(scores: Floats) -> Slots:
    return np.argsort(-scores, kind="stable")


def _rerank(rerank: Rerank, index: Index, question: Question, matches: Matches, scores: Floats) -> None:
    best = _order(scores)[:_RERANKED]
    if question.chinese or matches.profiles["chinese"][best].any():
        return  # the usual cross-encoders read only English
    try:
        verdicts = rerank(question.focus, [passage(index.chunks[slot]) for slot in matches.slots[best]])
    except ModelError as error:
        log.warning("This search was not reranked: %s", error)
        return
    scores[best] += _RERANK_WEIGHT * (verdicts - np.median(verdicts))


def _demote_superseded(matches: Matches, scores: Floats, matching: np.ndarray) -> None:
    """An old fact stays below the best current match, even when the question uses the old fact's words."""
    old = matches.profiles["superseded"]
    if old.any() and (matching & ~old).any():
        ceiling = scores[matching & ~old].max()
        scores[old] += min(0, ceiling - scores[old].max()) - _SUPERSEDED_PENALTY
