"""Decides whether a question needs memory at all, from its wording and its best matches."""

import math
import re
from collections.abc import Sequence

import numpy as np

from gateway.language.chunk import Chunk
from gateway.language.terms import fold, terms
from gateway.memory.index.features import passage
from gateway.memory.index.inverted import Index, Slots
from gateway.memory.index.matches import Matches
from gateway.memory.index.question import COMMON, CUES, Question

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
