"""A prompt, read for searching. However long it is, only a bounded part is read."""

import datetime as dt
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gateway.memory.dates import Period, find_periods
from gateway.memory.search.cues import CUES, FRAMING
from gateway.memory.terms import chinese_share, fold, is_unspaced, terms

# People put the request before or after what they paste, seldom inside it.
READ_AT_EACH_END = 1000
_FOCUS_BYTES = 200
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_SHORT_FOLLOW_UP = 1
_EARLIER_TURNS = 2
_EARLIER_TERMS = 3
_EARLIER_CHARACTERS = 200

_ASIDE_WEIGHT = 0.4
_EARLIER_WEIGHT = 0.6
_CHARACTER_WEIGHT = 0.7


@dataclass(frozen=True, slots=True)
class Question:
    focus: str
    """The part that asks, short enough to embed quickly."""
    before: str
    """For a follow-up, the earlier turn that it leans on."""
    terms: Mapping[str, float]
    """Each term, and how much it counts."""
    periods: tuple[Period, ...]
    today: dt.date
    chinese: bool
    asks: bool
    own: bool
    wants_time: bool


def read_question(text: str, today: dt.date, earlier: Sequence[str] = ()) -> Question:
    if len(text) > 2 * READ_AT_EACH_END:
        text = f"{text[:READ_AT_EACH_END]}\n{text[-READ_AT_EACH_END:]}"
    focus = _focus(text.strip())
    folded = fold(focus)
    asks = "?" in folded or bool(CUES.asking.search(folded))
    own = _weighted(focus, 1)
    short = sum(not is_unspaced(term) or len(term) == 1 for term in own) <= _SHORT_FOLLOW_UP
    leans = asks and bool(CUES.leaning.search(folded) or (short and own))
    turns = [turn[:_EARLIER_CHARACTERS] for turn in earlier[-_EARLIER_TURNS:] if leans and turn.strip()]
    context = _weighted(" ".join(turns), _EARLIER_WEIGHT)
    # However much was said before, it must not drown what is asked now.
    share = min(1, math.sqrt(_EARLIER_TERMS * max(1, len(own)) / max(1, len(context))))
    aside = _weighted(text, _ASIDE_WEIGHT) if len(text) > len(focus) else {}
    return Question(
        focus=focus,
        before=min(turns, key=len, default=""),
        terms=aside | {term: share * weight for term, weight in context.items()} | own,
        periods=tuple(find_periods(focus, today)),
        today=today,
        chinese=chinese_share(focus) > 0.5,
        asks=asks,
        own=bool(CUES.own.search(folded)),
        wants_time=bool(CUES.wants_time.search(folded)),
    )


def _weighted(text: str, weight: float) -> dict[str, float]:
    return {term: weight * _worth(term) for term in terms(text)}


def _worth(term: str) -> float:
    if term in FRAMING:
        return _ASIDE_WEIGHT
    return _CHARACTER_WEIGHT if is_unspaced(term) else 1


def _focus(text: str) -> str:
    """As many sentences as fit: questions first, then those about the user, then the last and the first."""
    if _size(text) <= _FOCUS_BYTES:
        return text
    sentences = [sentence.strip() for sentence in _SENTENCE.split(text) if sentence.strip()]

    def urgency(at: int) -> tuple[bool, bool, bool, int]:
        sentence = sentences[at].lower()
        return sentence.endswith(("?", "？")), bool(CUES.own.search(sentence)), at in (0, len(sentences) - 1), at

    kept, room = list[int](), _FOCUS_BYTES
    for at in sorted(range(len(sentences)), key=urgency, reverse=True):
        room -= _size(sentences[at])
        if kept and room < 0:
            break
        kept.append(at)
    focus = " ".join(sentences[at] for at in sorted(kept))
    return focus if len(focus) <= 2 * _FOCUS_BYTES else f"{focus[:_FOCUS_BYTES]} {focus[-_FOCUS_BYTES:]}"


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
