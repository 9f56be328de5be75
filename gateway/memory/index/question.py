"""Parses a prompt for searching. Only a bounded part of a long prompt is read."""

import datetime as dt
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gateway.language.dates import Period, find_periods, latest_occurrence, nearest_occurrence, possible_days
from gateway.language.sentences import clauses, sentences
from gateway.language.terms import chinese_share, fold, is_pair, is_unspaced, terms
from gateway.resources import any_word, pattern, word_lists

# People put the request before or after what they paste, seldom inside it.
READ_AT_EACH_END = 1000
_FOCUS_BYTES = 200
# Chinese asks a yes-or-no question by repeating its verb around a negation, as in 会不会 and 喜欢不喜欢.
_YES_OR_NO = re.compile(r"([一-鿿]{1,2})(?<!不)[不没]\1")
_SHORT_FOLLOW_UP = 1
_SHORT_ANSWER = 4
_EARLIER_TURNS = 2
_EARLIER_TERMS = 3

_ASIDE_WEIGHT = 0.4
_EARLIER_WEIGHT = 0.6
_CHARACTER_WEIGHT = 0.7
_CHARACTER_WORTH = 0.4

_LISTS = word_lists("cues")
_TERM_LISTS = ("framing", "agreeing", "chatter", "common")
CUES = {name: pattern(any_word(listing)) for name, listing in _LISTS.items() if name not in _TERM_LISTS}
FRAMING, AGREEING, CHATTER, COMMON = (frozenset(terms(_LISTS[name])) for name in _TERM_LISTS)


def tells(term: str) -> float:
    """Returns how much a term says of a text's subject: 1 for most words, 0 for a common one or a small number."""
    if term in COMMON or (term.isdigit() and len(term) <= 2):
        return 0.0
    if is_unspaced(term) and not is_pair(term):
        return _CHARACTER_WORTH
    return 1.0


@dataclass(frozen=True, slots=True)
class Question:
    focus: str
    """Holds the part of the prompt that asks, short enough to embed quickly."""
    before: str
    """Holds the earlier turn that a follow-up refers to."""
    terms: Mapping[str, float]
    """Maps each search term to its weight."""
    periods: tuple[Period, ...]
    today: dt.date
    chinese: bool
    asks: bool
    is_personal: bool
    """Is true if one clause both asks something and is about the user's own life."""
    wants_time: bool
    accepts: bool = False
    """Is true if the prompt only accepts an offer. `focus` then holds the offer."""
    is_job: bool = False
    """Is true for a sentence of a scheduled job."""
    untranslated: float = 0.0
    """Gives the total weight of the terms that a translation left out."""
    certainty: float = 1.0
    """Gives the chance that this reading is what the user meant. It is lower for a word-by-word translation."""


def read_question(text: str, today: dt.date, earlier: Sequence[str] = ()) -> Question:
    """Reads a prompt. A follow-up also takes terms from the turns before it, and a bare "yes" is read as the offer."""
    text = ends_of(text)
    focus = _focus(text.strip())
    folded = fold(focus)
    asks = _asks(folded)
    own = _weighted(focus, 1)
    recent = [_focus(ends_of(turn).strip()) for turn in earlier[-_EARLIER_TURNS:] if turn.strip()]
    if recent and any(map(str.isalnum, focus)) and all(term in AGREEING for term in own if not is_pair(term)):
        offer = read_question(recent[-1], today)
        wish = _weighted(" ".join(recent[:-1]), _ASIDE_WEIGHT)
        return replace(offer, terms=wish | dict(offer.terms), before="".join(recent[:-1]), accepts=True)
    length = sum(not is_pair(term) for term in own)
    answers = bool(recent) and recent[-1].endswith(("?", "？")) and length <= _SHORT_ANSWER
    points_back = bool(CUES["leaning"].search(folded)) and (asks or length <= _SHORT_ANSWER)
    turns = recent if answers or points_back or (asks and own and length <= _SHORT_FOLLOW_UP) else []
    context = _weighted(" ".join(turns), _EARLIER_WEIGHT)
    # However much was said before, it must not drown what is asked now.
    share = min(1, math.sqrt(_EARLIER_TERMS * max(1, len(own)) / max(1, len(context))))
    aside = _weighted(text, _ASIDE_WEIGHT) if len(text) > len(focus) else {}
    return Question(
        focus=focus,
        before=min(turns, key=len, default=""),
        terms=aside | {term: share * weight for term, weight in context.items()} | own,
        periods=_periods(focus, today),
        today=today,
        chinese=chinese_share(focus) > 0.5,
        asks=asks,
        is_personal=any(_asks(clause) and _is_own(clause) for clause in clauses(folded)),
        wants_time=bool(CUES["wants_time"].search(folded)),
    )


def read_jobs(text: str, today: dt.date) -> list[Question]:
    """Reads each sentence of a scheduled job as a question of its own, since nobody is there to ask one."""
    jobs = [sentence for sentence in sentences(ends_of(text)) if any(map(str.isalpha, sentence))]
    return [replace(read_question(job, today), asks=True, is_job=True) for job in jobs]


def _asks(folded: str) -> bool:
    return "?" in folded or bool(CUES["asking"].search(folded) or _YES_OR_NO.search(folded))


def _periods(focus: str, today: dt.date) -> tuple[Period, ...]:
    """Returns the periods that a prompt names. "January" is any January, unless the prompt asks what lies ahead."""
    periods = find_periods(focus, today)
    if CUES["looking_ahead"].search(fold(focus)):
        periods = [nearest_occurrence(period, today, focus) for period in periods]
    return (*_stretch(focus, periods, today), *periods, *possible_days(focus))


def _stretch(focus: str, periods: Sequence[Period], today: dt.date) -> list[Period]:
    """Returns the days that a prompt names by their ends, as in "since Monday" or "from 3 May to 9 May"."""
    days = sorted(latest_occurrence(period, today).first for period in periods if period.first == period.last)
    folded = fold(focus)
    if len(days) == 2 and CUES["between"].search(folded):
        return [Period(days[0], days[1])]
    if len(days) == 1 and CUES["since"].search(folded):
        return [Period(min(days[0], today), today)]
    if len(days) == 1 and "week of" in folded:
        return [Period(days[0], days[0] + dt.timedelta(days=6))]
    return []


def _is_own(clause: str) -> bool:
    """Returns whether a clause is about the user's own life, and does not only say what they want done."""
    clause = CUES["requesting"].sub(" ", clause)
    return bool(CUES["own"].search(clause if CUES["asking"].search(clause) else CUES["wishing"].sub(" ", clause)))


def ends_of(text: str) -> str:
    """Returns the part of a text that is read."""
    return text if len(text) <= 2 * READ_AT_EACH_END else f"{text[:READ_AT_EACH_END]}\n{text[-READ_AT_EACH_END:]}"


def _weighted(text: str, weight: float) -> dict[str, float]:
    return {term: weight * _worth(term) for term in terms(text)}


def _worth(term: str) -> float:
    if term in FRAMING:
        return _ASIDE_WEIGHT
    return _CHARACTER_WEIGHT if is_unspaced(term) else 1


def _focus(text: str) -> str:
    """Returns as many sentences as fit, preferring questions, then those about the user, then the last and first."""
    if _size(text) <= _FOCUS_BYTES:
        return text
    said = sentences(text)

    def urgency(at: int) -> tuple[bool, bool, bool, int]:
        sentence = said[at].lower()
        return sentence.endswith(("?", "？")), bool(CUES["own"].search(sentence)), at in (0, len(said) - 1), at

    kept, room = list[int](), _FOCUS_BYTES
    for at in sorted(range(len(said)), key=urgency, reverse=True):
        room -= _size(said[at])
        if kept and room < 0:
            break
        kept.append(at)
    focus = " ".join(said[at] for at in sorted(kept))
    return focus if len(focus) <= 2 * _FOCUS_BYTES else f"{focus[:_FOCUS_BYTES]} {focus[-_FOCUS_BYTES:]}"


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
