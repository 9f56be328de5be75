"""Decides whether to recall a memory on this turn, and which one."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from gateway.assemble.inject.recall import formula
from gateway.assemble.inject.recall.block import write_block
from gateway.assemble.inject.recall.candidate import Candidate
from gateway.assemble.inject.recall.keywords import context_keywords, subjects
from gateway.assemble.inject.recall.pool import Pool, pool_of
from gateway.assemble.inject.recall.query import Recall, RecallQuery
from gateway.assemble.inject.recall.scene import SCENE_FACTORS, scene_of
from gateway.errors import StateError
from gateway.memory.search.index import Index
from gateway.memory.search.question import ends_of
from gateway.memory.text.lexicon import words
from gateway.memory.workspace.corpus import Corpus
from gateway.settings.recall import RecallSettings
from gateway.state.recalls import Recalled, RecallHistory

SHARED_PERSON = 2
SHARED_FEELING = 1
MAX_LINK_BYTES = 200
"""This is in UTF-8 bytes."""
MIN_LINK_WELCOME = 0.5
"""A memory that the user rejected is not offered as a link from another memory either."""


@dataclass(frozen=True, slots=True)
class _Option:
    candidate: Candidate
    score: float
    welcome: float
    follow_up: bool


def choose_recall(
    corpus: Corpus, query: RecallQuery, history: RecallHistory, settings: RecallSettings, random: Random
) -> Recall:
    """Returns this turn's recall, or an empty one with the reason. It writes nothing: `note_recall` does that."""
    if not settings.enabled:
        return _no_recall("recall is off")
    pool = pool_of(corpus, query.now.date())
    try:
        options = _options(pool, corpus.snapshot.index, query, history, dt.timedelta(hours=settings.cooldown_hours))
    except StateError as error:
        return _no_recall(f"the recall history cannot be read: {error}")
    if not options:
        return _no_recall("every candidate is in the conversation or resting" if pool.candidates else "no dated memory")
    passing = [option for option in options if query.force or option.score > formula.THRESHOLD]
    if not passing:
        return _no_recall(f"no score is above {formula.THRESHOLD}", max(option.score for option in options))

    best = max(passing, key=lambda option: option.score * option.welcome)
    scene = scene_of(query)
    chance = formula.chance(best.candidate, query.now, settings.probability, SCENE_FACTORS[scene] * best.welcome)
    roll = None if query.force else random.random()
    if roll is not None and roll >= chance:
        return Recall("", (), best.score, chance, roll, f"the roll was above the chance ({scene} scene)")

    link = _link(best.candidate, options, query.listener)
    block = write_block(best.candidate, link, query.now, follow_up=best.follow_up)
    chunks = tuple(each.chunk for each in (best.candidate, link) if each)
    notes = {"forced": query.force, "follow-up": best.follow_up, f"{scene} scene": True, "with a link": bool(link)}
    return Recall(
        block, chunks, best.score, chance, roll, ", ".join(note for note, applies in notes.items() if applies)
    )


def _no_recall(reason: str, score: float = 0.0) -> Recall:
    return Recall("", (), score, 0.0, None, reason)


def _options(
    pool: Pool, index: Index, query: RecallQuery, history: RecallHistory, cooldown: dt.timedelta
) -> list[_Option]:
    copies = {each: {each.chunk.key, *(copy.key for copy in index.copies(each.chunk))} for each in pool.candidates}
    fresh = [each for each in _not_under_discussion(pool.candidates, query) if query.exclude.isdisjoint(copies[each])]
    if not fresh:
        return []
    previous = history.read(sorted({key for each in fresh for key in copies[each]}))
    keywords = context_keywords(query.prompt, query.earlier)
    options = []
    for each in fresh:
        past = max((previous[key] for key in copies[each] if key in previous), key=lambda past: past.at, default=None)
        if _is_past_cooldown(past, query.now, cooldown):
            options.append(_option(each, each in pool.follow_ups, past, keywords, query))
    return options


def _not_under_discussion(candidates: Sequence[Candidate], query: RecallQuery) -> list[Candidate]:
    """Leaves out what the turn may be changing: a memory on its subject, or one that the last exchange half repeats."""
    if not candidates:
        return []
    now = subjects(ends_of(query.prompt))
    before = subjects(" ".join(map(ends_of, query.earlier[-2:])))
    return [
        each
        for each in candidates
        if now.isdisjoint(each.subjects) and 2 * len(before & each.subjects) < max(1, len(each.subjects))
    ]


def _is_past_cooldown(past: Recalled | None, now: dt.datetime, cooldown: dt.timedelta) -> bool:
    """Returns whether the cooldown has ended. It lasts longer for a memory that the user did not welcome."""
    return past is None or now.timestamp() - past.at.timestamp() >= cooldown.total_seconds() / min(1.0, past.welcome)


def _option(
    candidate: Candidate, is_due: bool, past: Recalled | None, keywords: frozenset[str], query: RecallQuery
) -> _Option:
    age = candidate.age(query.now)
    due = candidate.due if is_due else None
    follow_up = False
    if due and not (past and past.at.date() > due):  # an open thread is followed up only once
        # Its age counts from the event, however long ago the note was written.
        follow_up, age = True, query.now.date() - due
    score = formula.score(candidate, keywords, age, query.listener)
    return _Option(candidate, score, past.welcome if past else 1.0, follow_up)


def _link(memory: Candidate, options: Sequence[_Option], listener: str | None) -> Candidate | None:
    """Returns the candidate that shares the most people and feelings with a memory.

    The listener (the user being addressed) is ignored, because too many memories mention them.
    """
    people = {person for person in _people(memory) if not formula.names_listener(person, listener)}

    def strength(other: Candidate) -> int:
        feelings = set(memory.traits.feelings) & set(other.traits.feelings)
        return SHARED_PERSON * len(people & _people(other)) + SHARED_FEELING * len(feelings)

    if not (people or memory.traits.feelings):
        return None
    short = (each for each in options if each.candidate.size <= MAX_LINK_BYTES)
    others = [each for each in short if each.candidate.text != memory.text and each.welcome >= MIN_LINK_WELCOME]
    best = max(others, key=lambda each: (strength(each.candidate), each.score), default=None)
    return best.candidate if best and strength(best.candidate) else None


def _people(candidate: Candidate) -> set[str]:
    return {f" {' '.join(words(person))} " for person in candidate.traits.people}
