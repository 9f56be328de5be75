"""Selects what is sent besides the ranked lines: sections, lists, date ranges and things that a prompt names."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter

import numpy as np

from gateway.language.dates import Period, nearest_occurrence
from gateway.language.terms import Lexicon, fold, is_pair, terms, words
from gateway.memory.index import features
from gateway.memory.index.corpus import Snapshot
from gateway.memory.index.encoder import EmbeddingError, Encoder, Floats, direction
from gateway.memory.index.inverted import Index, Slots
from gateway.memory.index.matches import Matches
from gateway.memory.index.question import COMMON, CUES, FRAMING, Question
from gateway.resources import word_lists

# A unit's weight is its claim on the budget, against 1 for all the ranked lines together.
_ASKED, _RELATED, _BACKGROUND = 1.0, 0.2, 0.03
_LARGEST = 300
_FULL_LINE_TOKENS = 60
# A heading or label that stands in more places than this is part of a template, and names nothing.
_MAX_PLACES = 8
# "Lately" means the last few days that have notes, and none that is over a month before the newest.
_RECENT_DAYS, _RECENT_SPAN = 5, 31
_COMING_DAYS = 45
_MAX_RANGE = dt.timedelta(days=100)
# The share of the ranking's chance that makes a section the one asked about, and the most tokens that it may have.
_SECTION_SHARE, _LISTED_SHARE = 0.5, 0.1
_SHORT_SECTION, _LONG_SECTION, _MAX_SECTIONS = 150, 1000, 3
# On the scale where an unrelated note has 0 and an answer 1.
_TOUCHES, _LENIENT_MODEL, _BOTH_CHINESE = 0.4, 0.2, 0.55
_TELLING, _MAX_TOUCHED = 0.7, 5
# An open item that was written this many days ago counts half as much as a new one.
_STALE_DAYS = 30

_DATA = word_lists("broad")
_KIND_OF = {example: name for name, kind in _DATA["kinds"].items() for example in kind["examples"]}
_KIND_OF |= dict.fromkeys(_DATA["narrow"], "")
_KIND_CUES = Lexicon({name: kind["cues"] for name, kind in _DATA["kinds"].items()})
_NAMES = Lexicon({name: kind["names"] for name, kind in _DATA["kinds"].items() if "names" in kind})
_GENERAL = FRAMING.union(terms(_DATA["general"]), *(terms(kind["cues"]) for kind in _DATA["kinds"].values()))
# On the scale where an unrelated text has 0 and an answer 1. A paraphrase is closer than an answer.
_QUESTION, _QUESTION_TO_A_LENIENT_MODEL, _ORDER = 1.15, 1.35, 1.55
_FEWEST_WORDS = 3

_ABOUT: dict[str, str] = {name: kind["about"] for name, kind in _DATA["kinds"].items()}
LANDMARKS = (*_KIND_OF, *_ABOUT.values())
"""An encoder embeds these sentences while it loads, so that no request waits for them."""


@dataclass(frozen=True, slots=True)
class Unit:
    chances: Mapping[int, float]
    """Maps each slot to its share of the unit's weight."""
    reason: str = ""


def asked_for(snapshot: Snapshot, question: Question) -> list[Unit]:
    """Returns the units that a question names or asks for as a whole. They are sent whatever the gate says."""
    index = snapshot.index
    if not index.size:
        return []
    found = [*_named(index, question), *_date_ranges(index, question)]
    for kind in _broad_kinds(question, snapshot.encoder):
        found += _broad(snapshot, question, kind)
    return [unit for unit in found if unit.chances]


def touched(question: Question, matches: Matches, order: Slots) -> list[Unit]:
    """Returns the lines of MEMORY.md that bear on a request which does not ask about them.

    Without the gateway the model would have had these lines, so a telling word and a near meaning are enough.
    """
    columns = matches.columns
    least = _TOUCHES + _LENIENT_MODEL * matches.is_lenient + _BOTH_CHINESE * (columns["chinese"] & question.chinese)
    is_near = matches.embedded & (matches.meaning >= least) & (matches.telling >= _TELLING)
    places = order[(is_near & columns["curated"] & ~columns["spoken"])[order]][:_MAX_TOUCHED]
    return [_unit(matches.slots[places], _RELATED, "the request touches MEMORY.md")]


def around(index: Index, question: Question, ranked: Mapping[int, float]) -> list[Unit]:
    """Returns the whole sections that hold the best matches: long ones too, for a table or a request for a list."""
    shares = defaultdict[int, float](float)
    for section, chance in zip(index.columns["section"][list(ranked)].tolist(), ranked.values(), strict=True):
        shares[section] += chance
    wants_list = bool(CUES["listing"].search(fold(question.focus)))
    found = []
    for section, share in nlargest(_MAX_SECTIONS, shares.items(), key=itemgetter(1)):
        slots = index.section(section)
        columns = index.columns[slots]
        is_table = index.chunks[slots[0]].text.startswith("|")
        most_tokens, least_share = _SHORT_SECTION, _SECTION_SHARE
        if wants_list or is_table:
            most_tokens, least_share = _LONG_SECTION, _LISTED_SHARE
        if columns["tokens"].sum() > most_tokens or share < least_share or columns["spoken"].any():
            continue
        if wants_list:
            found.append(_unit(slots, share * _RELATED))
        else:
            found.append(_unit(_without_done(index, slots), share * _BACKGROUND))
    return found


def _unit(slots: Slots, weight: float, reason: str = "", shares: Floats | None = None) -> Unit:
    parts = np.ones(len(slots)) if shares is None else shares
    kept = np.argsort(parts, kind="stable")[-_LARGEST:]
    chances = weight * parts[kept] / parts[kept].sum()
    return Unit(dict(zip(slots[kept].tolist(), chances.tolist(), strict=True)), reason)


def _named(index: Index, question: Question) -> Iterator[Unit]:
    for tag in index.among(features.phrases(question.focus)):
        slots = index.tagged([tag])
        if np.count_nonzero(np.diff(slots) > 1) < _MAX_PLACES:
            weight = _RELATED if len(slots) <= _MAX_PLACES else _BACKGROUND
            yield _unit(slots, weight, "the prompt names something that the notes define")


def _date_ranges(index: Index, question: Question) -> Iterator[Unit]:
    """Yields the notes written in each period that the question names, and those that name a day in it."""
    if not question.periods:
        return
    is_narrowed = has_topic(question)
    for named in question.periods[:4]:
        period = nearest_occurrence(named, question.today, question.focus)
        if is_narrowed and _is_incidental(period, question):
            continue
        slots = np.union1d(_written_in(index, period), index.tagged(features.mentioning(period)))
        yield _unit(slots, _RELATED if is_narrowed else _ASKED, "the prompt names a date range", _breadth(index, slots))


def _is_incidental(period: Period, question: Question) -> bool:
    """Returns whether a period only says when to act, as "tomorrow" does, or narrows nothing, as a whole year does."""
    if period.last - period.first > _MAX_RANGE or period.first == period.last >= question.today:
        return True
    return period.last >= question.today and not question.asks


def _breadth(index: Index, slots: Slots) -> Floats:
    """Returns shares that put the opening line of every section of every day before any section's details."""
    _, places, counts = index.calendar
    # Packing goes by share per token, which would otherwise favour the shortest lines, and those say the least.
    sizes = np.minimum(index.columns["tokens"][slots], _FULL_LINE_TOKENS)
    return np.asarray(sizes * _earliness(index, slots) ** 2 / np.sqrt(counts[places[slots]]), "f4")


def _written_in(index: Index, period: Period) -> Slots:
    days = index.columns["day"]
    return np.flatnonzero((days >= period.first.toordinal()) & (days <= period.last.toordinal()) & index.alive)


def _broad_kinds(question: Question, encoder: Encoder | None) -> list[str]:
    """Returns the names, from `data/broad.yaml`, of the kinds that the question is."""
    said = words(question.focus)
    guessed = [] if has_topic(question) else _KIND_CUES.labels(said)
    if encoder and len(said) >= _FEWEST_WORDS:
        guessed += _paraphrased_kind(question, encoder)
    if question.periods:
        # The period says which days are meant. Only what is left to do has no day.
        is_over = all(period.last < question.today for period in question.periods)
        guessed = [kind for kind in guessed if kind == "tasks" and not is_over]
    return list(dict.fromkeys(_NAMES.labels(said) + guessed))


def _paraphrased_kind(question: Question, encoder: Encoder) -> list[str]:
    """Returns the kind of the nearest example, if the question is a paraphrase of it."""
    if encoder.landmarks is None or (question.chinese and not encoder.reads_chinese):
        return []
    try:
        asked = direction(encoder.question(question.focus))
    except EmbeddingError:  # the ranking has already logged it
        return []
    cosines = np.einsum("ij,j->i", encoder.landmarks[: len(_KIND_OF)], asked).tolist()
    cosine, kind = max(zip(cosines, _KIND_OF.values(), strict=True))
    least = _ORDER
    if question.asks and not question.is_job:
        least = _QUESTION_TO_A_LENIENT_MODEL if encoder.is_lenient else _QUESTION
    return [kind] if kind and (cosine - encoder.scale.unrelated) / encoder.scale.unit >= least else []


def has_topic(question: Question) -> bool:
    """Returns whether the question has any word besides dates and the usual words of a broad request."""
    said = {term for term in terms(question.focus) if not (term in _GENERAL or is_pair(term) or term[0].isdigit())}
    # In an order, such as "check the status", even a common word says what to do.
    return bool(said - COMMON if question.asks and not question.is_job else said)


def _broad(snapshot: Snapshot, question: Question, kind: str) -> Iterator[Unit]:
    index, reason = snapshot.index, f"a broad request ({kind})"
    sections = _without_done(index, index.tagged([features.section_for(kind)]))
    # Where the sections do not all fit, the opening lines of each say the most.
    yield _unit(sections, _ASKED, reason, _earliness(index, sections) * _freshness(index, sections, question.today))
    if kind in ("tasks", "projects", "upcoming"):
        items = index.tagged([features.OPEN])
        yield _unit(items, _ASKED if kind == "tasks" else _RELATED, reason, _freshness(index, items, question.today))
    if kind in ("tasks", "upcoming"):
        coming = Period(question.today, question.today + dt.timedelta(days=_COMING_DAYS))
        yield _unit(index.tagged(features.mentioning(coming)), _ASKED if kind == "upcoming" else _RELATED, reason)
    if kind in ("recent", "projects"):
        latest = _latest(index, question.today)
        yield _unit(latest, _ASKED if kind == "recent" else _BACKGROUND, reason, _breadth(index, latest))
    if kind in ("profile", "projects") or (kind in ("tasks", "rules") and not len(sections)):
        yield _overview(snapshot, kind, reason)


def _latest(index: Index, today: dt.date) -> Slots:
    days, _, counts = index.calendar
    latest = days[(days > 0) & (days <= today.toordinal()) & (counts > 0)][-_RECENT_DAYS:]
    latest = latest[latest >= latest.max(initial=0) - _RECENT_SPAN]
    return np.flatnonzero(np.isin(index.columns["day"], latest) & index.alive)


def _overview(snapshot: Snapshot, kind: str, reason: str) -> Unit:
    """Returns all of MEMORY.md, with the lines that are most like what the request wants first."""
    index, vectors = snapshot.index, snapshot.vectors
    slots = _without_done(index, np.flatnonzero(index.columns["curated"] & index.alive))
    shares = _earliness(index, slots)
    if vectors and vectors.encoder.landmarks is not None:
        about = vectors.encoder.landmarks[LANDMARKS.index(_ABOUT[kind])]
        shares = shares * np.exp(3 * vectors.cosines(about, slots) / vectors.encoder.scale.unit)
    return _unit(slots, _RELATED, reason, shares)


def _without_done(index: Index, slots: Slots) -> Slots:
    """Drops ticked checkboxes, which are sent only when they match the question or a full list is asked for."""
    return np.setdiff1d(slots, index.tagged([features.DONE]))


def _freshness(index: Index, slots: Slots, today: dt.date) -> Floats:
    """Returns 1 for a new or undated line, and less for an older one."""
    days = index.columns["day"][slots]
    ages = np.where(days > 0, np.maximum(today.toordinal() - days, 0), 0)
    return np.asarray(1 / (1 + ages / _STALE_DAYS), "f4")


def _earliness(index: Index, slots: Slots) -> Floats:
    return np.asarray(1 / (1 + slots - index.columns["section"][slots]), "f4")
