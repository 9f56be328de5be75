"""Decides whether a question needs memory at all, from its wording and its best matches."""

import math
import re
from collections.abc import Sequence

from gateway.language.chunk import Chunk
from gateway.language.terms import fold, terms
from gateway.memory.index.features import passage
from gateway.memory.index.inverted import Index, Slots
from gateway.memory.index.matches import Matches
from gateway.memory.index.question import COMMON, CUES, Question

JUDGED = 5

# These are log-odds, from a logistic fit on the bundled sets: `python -m training.gate` prints them.
WEIGHTS = {
    "judged by meaning": -4.5,
    "meaning": 4.8,
    "lenient model": -1.8,
    "judged by keywords alone": -2.4,
    "telling words": 1.2,
    "all words": 3.3,
    "subject": 4.3,
    "known name": 5.5,
    "date": 4.3,
    "growth": -1.2,
    "common words": -1.7,
    "question": 1.9,
    "personal": 1.7,
    "personal in Chinese": 2.1,
    "personal with a lenient model": 0.8,
    "follow-up": -1.4,
    "open advice": 0.6,
}
_OPEN_REQUEST_TERMS = 12
_SMALL, _LARGE = 100, 1500
_CAPITALISED = re.compile(r"[A-Z][A-Za-z]+")

Evidence = dict[str, float]


def confidence_in(index: Index, question: Question, matches: Matches, best: Slots) -> float:
    """Returns the probability that the question needs memory. `best` indexes the top chunks in `matches`."""
    return 0.5 + 0.5 * math.tanh(_odds(evidence_for(index, question, matches, best)) / 2)


def evidence_for(index: Index, question: Question, matches: Matches, best: Slots) -> Evidence:
    """Returns the values that `WEIGHTS` weighs. One that is left out is 0."""
    telling = matches.telling[best].max()
    return {
        **_by_meaning(matches, best),
        **_by_wording(question, matches),
        "telling words": telling,
        "all words": (matches.complete & (matches.telling > 0))[best].any(),
        "subject": matches.named[best].any(),
        "known name": _shares_a_name(question, [index.chunks[slot] for slot in matches.slots[best]]),
        # An order that shares only its days with the notes gets those days as a unit, and needs none around them.
        "date": matches.dated.max() if question.asks or telling else 0,
        # A larger memory has better accidental matches.
        "growth": math.log(min(max(index.size, _SMALL), _LARGE) / _SMALL),
    }


def _odds(evidence: Evidence) -> float:
    return sum(WEIGHTS[name] * float(value) for name, value in evidence.items())


def _by_meaning(matches: Matches, best: Slots) -> Evidence:
    """Goes by the nearest of the best chunks, unless one that has no vector is the likelier match."""
    embedded = matches.embedded[best]
    choices: list[Evidence] = []
    if embedded.any():
        nearest = matches.meaning[best][embedded].max()
        choices.append({"judged by meaning": 1, "meaning": nearest, "lenient model": matches.is_lenient})
    if not embedded.all():
        choices.append({"judged by keywords alone": 1})
    return max(choices, key=_odds)


def _by_wording(question: Question, matches: Matches) -> Evidence:
    """Goes by the prompt's kind: work is mostly orders in common words, which lean on the last turn."""
    said = set(terms(question.focus))
    is_short = len(question.terms) <= _OPEN_REQUEST_TERMS
    return {
        "common words": len(said & COMMON) / max(1, len(said)),
        "question": question.asks,
        "personal": question.is_personal,
        # Where meaning says less, more rests on the question's being about the user.
        "personal in Chinese": question.is_personal and question.chinese,
        "personal with a lenient model": question.is_personal and matches.is_lenient and not question.chinese,
        "follow-up": bool(question.before),
        # A short request for advice leaves the choice to the user's taste.
        "open advice": is_short and bool(CUES["advising"].search(fold(question.focus))),
    }


def _shares_a_name(question: Question, chunks: Sequence[Chunk]) -> bool:
    """Returns whether a word that is not a common one has a capital in both the question and a chunk."""
    written = " | ".join(passage(chunk) for chunk in chunks)
    names = set(_CAPITALISED.findall(written)).intersection(_CAPITALISED.findall(question.focus))
    return not COMMON.issuperset(terms(" ".join(names)))
