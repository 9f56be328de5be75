"""Implements proactive recall: now and then it asks the model to mention a memory, and learns from the reaction."""

import datetime as dt
import heapq
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from random import Random
from typing import Literal

from gateway.cache import cached
from gateway.errors import StateError
from gateway.hook_api import Kind
from gateway.language.chunk import Chunk, Traits, read_marks, without_marks
from gateway.language.dates import find_date, find_periods
from gateway.language.sentences import clauses
from gateway.language.terms import HAN, Lexicon, fold, is_unspaced, terms, words
from gateway.language.traits import MAX_READ, feelings_in, traits_of
from gateway.memory.index.corpus import Corpus, PerFileCache
from gateway.memory.index.features import wording
from gateway.memory.index.inverted import Index
from gateway.memory.index.kind import is_standing
from gateway.memory.index.lines import time_of
from gateway.memory.index.question import ends_of, tells
from gateway.resources import load_data
from gateway.settings.memory import RecallSettings
from gateway.state.counts import RecallHistory
from gateway.state.files import is_imported

log = logging.getLogger(__name__)

MAX_KEYWORDS = 15
_MAX_CHARACTERS = 400
_MAX_EARLIER_TURNS = 4

EMOTIONAL = 0.5
"""A memory counts as emotional if its emotional weight is at least this."""
MAX_MEMORY_BYTES = 640
"""This is in UTF-8 bytes. A memory is quoted whole or not at all, because search will not send it again."""
_NOON = dt.time(12)
_DATA = load_data("recall")
_THREADS = Lexicon(_DATA["threads"])
_AHEAD = re.compile(_DATA["ahead"])

NEWEST_COUNT = 10
IMPORTANT_COUNT = 5
LOOK_BACK = dt.timedelta(days=90)
FOLLOW_UP_FOR = dt.timedelta(days=7)
MAX_THREADS = 5
_ZONE_SLACK = dt.timedelta(days=1)
"""The user's date may be one day ahead of the server's."""

Scene = Literal["emotional", "ordinary", "small talk", "technical"]

SCENE_FACTORS: dict[Scene, float] = {"emotional": 1.5, "ordinary": 1.0, "small talk": 0.5, "technical": 0.3}
TECHNICAL_CUES = 2
"""One technical word is not enough, because a door has a code and a play has a script."""
_SCENE_CHARACTERS = 400

_TECHNICAL = Lexicon({"technical": _DATA["technical"]})
_CODE = re.compile(r"`|\w\(\)|[a-z]_[a-z]|\w\.(?:py|js|ts|rs|go|sh|sql|json|ya?ml)\b|[a-z]Error\b|=>|==|\);| --[a-z]")

KEYWORD_WEIGHT = 0.4
IMPORTANCE_WEIGHT = 0.3
FRESHNESS_WEIGHT = 0.2
HALF_LIFE = dt.timedelta(days=2)
LISTENER_BONUS = 0.1
EMOTION_BONUS = 0.15
PIN_BONUS = 0.2
THRESHOLD = 0.3

IMPORTANT = 0.7
IMPORTANT_CHANCE = 0.20
NEW = dt.timedelta(days=1)
NEW_CHANCE = 0.15
EMOTIONAL_CHANCE = 0.10
MAX_CHANCE = 0.60

_NAME_PART = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]{{2,}}")
_TITLES = frozenset({" mr ", " mrs ", " ms ", " dr ", " the "})
_MAX_NAME_LENGTH = 160

TAG = "proactive_recall"
_MAX_TYPE_LENGTH = 20
_MAX_PEOPLE_LENGTH = 60
_INSTRUCTIONS = _DATA["instructions"]
_MEMORY_LINE = re.compile(r"^(?:Memory|Linked) \([^\n]*?\): (.*)", re.MULTILINE)
_UNITS_IN_DAYS = (("year", 365), ("month", 30), ("week", 7), ("day", 1))

SHARED_PERSON = 2
SHARED_FEELING = 1
MAX_LINK_BYTES = 200
"""This is in UTF-8 bytes."""
MIN_LINK_WELCOME = 0.5
"""A memory that the user rejected is not offered as a link from another memory either."""

Reaction = Literal["taken", "ignored", "refused"]

WELCOME_FACTORS: dict[Reaction, float] = {"taken": 1.25, "ignored": 0.8, "refused": 0.1}
MIN_WELCOME = 0.02
MAX_WELCOME = 2.0
REACTION_WITHIN = dt.timedelta(days=1)
"""A message that comes later than this does not count as a reaction to the recall."""
SHARED_KEYWORDS = 2
SHORT_ANSWER = 5
"""In an answer with at most this many keywords, sharing one with the memory is enough."""
_REACTION_CHARACTERS = 1000

_REACTIONS = Lexicon(_DATA["reactions"])


def keywords(text: str) -> list[str]:
    """Returns the distinct search terms, in order.

    Single Chinese characters are too common, so they count only if there are no longer terms.
    """
    found = dict.fromkeys(terms(text))
    return [term for term in found if len(term) > 1] or [term for term in found if is_unspaced(term)]


def subjects(text: str) -> frozenset[str]:
    """Returns the keywords that say what a text is about."""
    return frozenset(term for term in keywords(text) if tells(term))


def _spaced(text: str) -> str:
    """Returns the words of a text with a space on each side, for matching whole names."""
    return f" {' '.join(words(text))} "


def context_keywords(prompt: str, earlier: Sequence[str]) -> frozenset[str]:
    """Returns the prompt's first keywords, topped up from the preceding turns."""
    found: dict[str, None] = {}
    for text in (prompt, *reversed(earlier[-_MAX_EARLIER_TURNS:])):
        found |= dict.fromkeys(keywords(text[:_MAX_CHARACTERS]))
        if len(found) >= MAX_KEYWORDS:
            break
    return frozenset(list(found)[:MAX_KEYWORDS])


def day_of(chunk: Chunk) -> dt.date | None:
    """Returns the day that a memory is recalled as being from, or None if it is never recalled."""
    if is_imported(chunk.path):
        return None
    if chunk.traits:
        return chunk.traits.time.date() if chunk.traits.time else chunk.date
    marked: dt.date | None = read_marks(chunk.text).get("date")
    return marked or chunk.date


@dataclass(frozen=True, eq=False)
class DatedMemory:
    """Wraps a dated chunk. Properties are computed lazily, because most memories are never examined."""

    chunk: Chunk
    day: dt.date

    @property
    def time(self) -> dt.datetime | None:
        """Returns the time of a recorded memory, or None for a user's own note."""
        return self.chunk.traits.time if self.chunk.traits else None

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.chunk)

    @cached_property
    def eligible(self) -> bool:
        """Returns whether the memory may be recalled.

        Standing rules may not, except for pinned ones,
        which are excluded only if the conversation already contains them.
        """
        traits = self.traits
        if traits.superseded or not traits.importance or self.size > MAX_MEMORY_BYTES:
            return False
        return traits.pinned or not is_standing(self.chunk)

    @cached_property
    def size(self) -> int:
        return len(f"{self.chunk.lead}{self.chunk.text}".encode("utf-8", "surrogatepass"))

    @property
    def emotional(self) -> bool:
        return self.traits.emotion >= EMOTIONAL

    @cached_property
    def text(self) -> str:
        return without_marks(" › ".join(filter(None, (self.chunk.lead, self.chunk.text[:MAX_READ]))))

    @cached_property
    def wording(self) -> int:
        return wording(self.chunk)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def subjects(self) -> frozenset[str]:
        return subjects(self.text)

    @cached_property
    def people(self) -> frozenset[str]:
        return frozenset(map(_spaced, self.traits.people))

    @cached_property
    def spaced(self) -> str:
        return _spaced(" ".join((self.text, *self.traits.people)))

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(_THREADS.labels(words(self.text)))

    @cached_property
    def due(self) -> dt.date | None:
        """Returns the last day of the upcoming event that this memory mentions, if any.

        Such a memory is called an open thread.
        """
        marked: dt.date | None = read_marks(self.chunk.text).get("due")
        if marked or self.cues - {"moved"} != {"occasion"}:
            return marked
        periods = find_periods(self.text, self.day)
        days: list[dt.date | None] = [period.last for period in periods if not period.repeats]
        if len(days) < len(periods):  # which Friday is meant depends on the tense of its clause
            for clause in clauses(fold(self.text)):
                days += [find_date(clause, self.day), find_date(_AHEAD.split(clause)[-1], self.day)]
        return max((day for day in days if day and day > self.day), default=None)

    @cached_property
    def occasion(self) -> frozenset[str]:
        """Returns the keywords that name an open thread's event."""
        return frozenset(keywords(" ".join(_THREADS.phrases(words(self.text), "occasion"))))

    def age(self, now: dt.datetime) -> dt.timedelta:
        """Returns the memory's age. A note with only a date is counted from noon on that day."""
        then = self.time or dt.datetime.combine(self.day, _NOON, now.tzinfo)
        return dt.timedelta(seconds=max(0.0, now.timestamp() - then.timestamp()))


@dataclass(frozen=True, slots=True)
class Pool:
    """Holds the memories that may be recalled today."""

    candidates: tuple[DatedMemory, ...]
    follow_ups: frozenset[DatedMemory]
    """Holds the candidates that are open threads whose event has just passed."""


def pool_of(corpus: Corpus, today: dt.date) -> Pool:
    """Returns today's candidates.

    The first call reads the whole corpus, so make it in the background after indexing.
    """
    return _PER_FILE.of(corpus, today)


def _recency(candidate: DatedMemory) -> tuple[dt.date, float, str, int]:
    return candidate.day, time_of(candidate.chunk), candidate.chunk.path, candidate.chunk.start


def _importance(candidate: DatedMemory) -> tuple[float, tuple[dt.date, float, str, int]]:
    return candidate.traits.importance, _recency(candidate)


class _DatedFile:
    """Caches one file's dated memories. They are analysed only if the file has recent ones."""

    def __init__(self, chunks: tuple[Chunk, ...]) -> None:
        self._chunks = chunks
        self.last_day = max(filter(None, map(day_of, chunks)), default=dt.date.min)

    def __bool__(self) -> bool:
        return self.last_day > dt.date.min

    @cached_property
    def newest_first(self) -> list[DatedMemory]:
        dated = (DatedMemory(chunk, day) for chunk in self._chunks if (day := day_of(chunk)))
        return sorted(dated, key=_recency, reverse=True)

    @cached_property
    def threads(self) -> list[DatedMemory]:
        return [candidate for candidate in self.newest_first if candidate.due]


def _gather(files: Sequence[_DatedFile], today: dt.date) -> Pool:
    files = sorted(files, key=lambda file: file.last_day, reverse=True)
    newest = _newest(files, today + _ZONE_SLACK)
    if not newest:
        return Pool((), frozenset())
    first = dt.date.fromordinal(max(1, newest[-1].day.toordinal() - LOOK_BACK.days))
    cutoff = _recency(newest[-1])
    older = [each for each in _since(files, first) if _recency(each) < cutoff]
    older.sort(key=_importance, reverse=True)
    important = islice((each for each in older if each.eligible), IMPORTANT_COUNT)
    follow_ups = _follow_ups([file for file in files if file.last_day >= today - LOOK_BACK], today)
    return Pool(tuple(dict.fromkeys([*newest, *important, *follow_ups])), frozenset(follow_ups))


def _since(files: Sequence[_DatedFile], first: dt.date) -> Iterator[DatedMemory]:
    for file in files:
        if file.last_day >= first:
            yield from takewhile(lambda candidate: candidate.day >= first, file.newest_first)


def _newest(files: Sequence[_DatedFile], latest: dt.date) -> list[DatedMemory]:
    found: list[DatedMemory] = []
    for file in files:
        if len(found) == NEWEST_COUNT and file.last_day < found[-1].day:
            break
        own = islice((each for each in file.newest_first if each.day <= latest and each.eligible), NEWEST_COUNT)
        found = heapq.nlargest(NEWEST_COUNT, [*found, *own], key=_recency)
    return found


def _follow_ups(files: Sequence[_DatedFile], today: dt.date) -> list[DatedMemory]:
    """Returns the open threads whose day has just passed, and that no later note has mentioned."""
    earliest = today - FOLLOW_UP_FOR
    due = [
        each for file in files for each in file.threads if each.due and earliest <= each.due < today and each.eligible
    ]
    likeliest = heapq.nlargest(MAX_THREADS, due, key=_importance)
    return [thread for thread in likeliest if not _is_settled(thread, files)]


def _is_settled(thread: DatedMemory, files: Sequence[_DatedFile]) -> bool:
    """Returns whether a later note mentions the same event, either after its day or to cancel or move it."""
    for later in _since(files, thread.day):
        if "occasion" not in later.cues or _recency(later) <= _recency(thread):
            continue
        ends_it = later.day >= (thread.due or thread.day) or not later.cues.isdisjoint(("closed", "moved"))
        if ends_it and not thread.occasion.isdisjoint(later.terms):
            return True
    return False


_PER_FILE = PerFileCache(_DatedFile, _gather)


@dataclass(frozen=True, slots=True)
class RecallQuery:
    """Describes the turn on which a memory might be recalled."""

    prompt: str
    earlier: tuple[str, ...]
    """Holds the conversation's earlier messages, oldest first."""
    kind: Kind
    listener: str | None
    exclude: frozenset[str]
    """Holds the keys of the chunks that are already in the conversation."""
    now: dt.datetime
    force: bool = False
    """Skips the threshold and the random roll. The cooldown still applies."""


@dataclass(frozen=True, slots=True)
class Recall:
    """Holds the result of choosing a recall, with the figures behind it."""

    reason: str
    score: float = 0.0
    chance: float = 0.0
    roll: float | None = None
    block: str = ""
    """Holds the text to inject, if there is a recall."""
    chunks: tuple[Chunk, ...] = ()
    """Holds the recalled memory, followed by its linked memory if it has one."""


def scene_of(query: RecallQuery) -> Scene:
    if query.kind == "casual":
        return "small talk"
    newest = query.prompt[:_SCENE_CHARACTERS]
    before = "".join(query.earlier[-1:])[:_SCENE_CHARACTERS]
    # The prompt decides. The previous turn is used only if the prompt has no cues.
    return _detect_scene(newest) or _detect_scene(before) or "ordinary"


def _detect_scene(text: str) -> Scene | None:
    text_words = words(text)
    if _CODE.search(text) or len(_TECHNICAL.labels(text_words)) >= TECHNICAL_CUES:
        return "technical"
    return "emotional" if feelings_in(text_words) else None


def score_of(candidate: DatedMemory, keywords: frozenset[str], age: dt.timedelta, listener: str | None) -> float:
    matched = len(keywords & candidate.terms) / len(keywords) if keywords else 0.0
    return (
        KEYWORD_WEIGHT * matched
        + IMPORTANCE_WEIGHT * candidate.traits.importance
        + FRESHNESS_WEIGHT * float(0.5 ** (age / HALF_LIFE))
        + LISTENER_BONUS * names_listener(candidate.spaced, listener)
        + EMOTION_BONUS * candidate.emotional
        + PIN_BONUS * candidate.traits.pinned
    )


def chance_of(candidate: DatedMemory, now: dt.datetime, probability: float, factor: float) -> float:
    """Returns the probability of a recall. `factor` adjusts it for the scene and the user's earlier reactions."""
    base = (
        probability
        + IMPORTANT_CHANCE * (candidate.traits.importance > IMPORTANT)
        + NEW_CHANCE * (candidate.age(now) < NEW)
        + EMOTIONAL_CHANCE * candidate.emotional
    )
    return min(MAX_CHANCE, min(MAX_CHANCE, base) * factor)


def names_listener(spaced: str, listener: str | None) -> bool:
    """Returns whether `spaced` (words with a space on each side) contains a form of the listener's name."""
    return any(form in spaced for form in _name_forms(listener[:_MAX_NAME_LENGTH])) if listener else False


@cached
def _name_forms(name: str) -> frozenset[str]:
    parts = _NAME_PART.findall(name)
    given_names = [part[-2:] for part in parts if re.fullmatch(rf"[{HAN}]{{3,4}}", part)]
    spaced = map(_spaced, (*parts, *given_names))
    # `words` drops apostrophes, so "Nora's" becomes "noras".
    return frozenset(form for each in spaced if each not in _TITLES for form in (each, f"{each[:-1]}s "))


def write_block(memory: DatedMemory, link: DatedMemory | None, now: dt.datetime, *, follow_up: bool) -> str:
    traits = memory.traits
    lines = [
        f"<{TAG}>",
        _INSTRUCTIONS["follow_up" if follow_up else "mention"],
        f"Memory ({_escape(traits.type[:_MAX_TYPE_LENGTH])}, {age_in_words(memory, now)}): {_escape(memory.text)}",
        f"Related to: {_escape(', '.join(traits.people)[:_MAX_PEOPLE_LENGTH])}" if traits.people else "",
        f"Emotional weight: {traits.emotion:.1f}",
        f"Linked ({age_in_words(link, now)}): {_escape(link.text)}" if link else "",
        f"</{TAG}>",
    ]
    return "\n".join(filter(None, lines))


def memory_in(text: str) -> str:
    """Returns the memories' text from a recall block. Any other text is returned unchanged."""
    return "\n".join(_MEMORY_LINE.findall(text)) if text.startswith(f"<{TAG}>") else text


def age_in_words(memory: DatedMemory, now: dt.datetime) -> str:
    """Returns a memory's age in words, such as "2 hours ago". A note with only a date is given in whole days."""
    age = memory.age(now)
    if memory.time and not age.days:
        hours, minutes = divmod(age.seconds // 60, 60)
        if hours:
            return _ago(hours, "hour")
        return _ago(minutes, "minute") if minutes else "just now"
    days = age.days if memory.time else (now.date() - memory.day).days
    if days <= 1:
        return "yesterday" if days == 1 else "today"
    return next(_ago(days // length, unit) for unit, length in _UNITS_IN_DAYS if days >= 2 * length)


def _ago(count: int, unit: str) -> str:
    return f"1 {unit} ago" if count == 1 else f"{count} {unit}s ago"


def _escape(text: str) -> str:
    """Returns the text as one line that cannot open or close a tag."""
    return " ".join(text.split()).replace("<", "&lt;")


@dataclass(frozen=True, slots=True)
class _Option:
    candidate: DatedMemory
    score: float
    welcome: float
    follow_up: bool


def choose_recall(
    corpus: Corpus, query: RecallQuery, history: RecallHistory, settings: RecallSettings, random: Random
) -> Recall:
    """Returns this turn's recall, or an empty one with the reason. It writes nothing: `note_recall` does that."""
    if not settings.enabled:
        return Recall("recall is off")
    pool = pool_of(corpus, query.now.date())
    try:
        options = _options(pool, corpus.snapshot.index, query, history, dt.timedelta(hours=settings.cooldown_hours))
    except StateError as error:
        return Recall(f"the recall history cannot be read: {error}")
    if not options:
        return Recall("every candidate is in the conversation or resting" if pool.candidates else "no dated memory")
    passing = [option for option in options if query.force or option.score > THRESHOLD]
    if not passing:
        return Recall(f"no score is above {THRESHOLD}", max(option.score for option in options))

    best = max(passing, key=lambda option: option.score * option.welcome)
    scene = scene_of(query)
    chance = chance_of(best.candidate, query.now, settings.probability, SCENE_FACTORS[scene] * best.welcome)
    roll = None if query.force else random.random()
    if roll is not None and roll >= chance:
        return Recall(f"the roll was above the chance ({scene} scene)", best.score, chance, roll)

    link = _link(best.candidate, options, query.listener)
    block = write_block(best.candidate, link, query.now, follow_up=best.follow_up)
    chunks = tuple(each.chunk for each in (best.candidate, link) if each)
    notes = {"forced": query.force, "follow-up": best.follow_up, f"{scene} scene": True, "with a link": bool(link)}
    reason = ", ".join(note for note, applies in notes.items() if applies)
    return Recall(reason, best.score, chance, roll, block, chunks)


def _options(
    pool: Pool, index: Index, query: RecallQuery, history: RecallHistory, cooldown: dt.timedelta
) -> list[_Option]:
    fresh: dict[DatedMemory, set[str]] = {}
    for candidate in _not_under_discussion(pool.candidates, query):
        copies = {candidate.chunk.key, *(copy.key for copy in index.worded(candidate.wording))}
        if query.exclude.isdisjoint(copies):
            fresh[candidate] = copies
    if not fresh:
        return []
    previous = history.read(sorted(set().union(*fresh.values())))
    keywords = context_keywords(query.prompt, query.earlier)
    options = []
    for candidate, copies in fresh.items():
        past = max((previous[key] for key in copies if key in previous), key=lambda past: past.at, default=None)
        # The cooldown lasts longer for a memory that the user did not welcome.
        if past and query.now.timestamp() - past.at.timestamp() < cooldown.total_seconds() / min(1.0, past.welcome):
            continue
        age, follow_up = candidate.age(query.now), False
        due = candidate.due if candidate in pool.follow_ups else None
        if due and not (past and past.at.date() > due):  # an open thread is followed up only once
            # Its age counts from the event, however long ago the note was written.
            age, follow_up = query.now.date() - due, True
        score = score_of(candidate, keywords, age, query.listener)
        options.append(_Option(candidate, score, past.welcome if past else 1.0, follow_up))
    return options


def _not_under_discussion(candidates: Sequence[DatedMemory], query: RecallQuery) -> list[DatedMemory]:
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


def _link(memory: DatedMemory, options: Sequence[_Option], listener: str | None) -> DatedMemory | None:
    """Returns the candidate that shares the most people and feelings with a memory.

    The listener (the user being addressed) is ignored, because too many memories mention them.
    """
    people = {person for person in memory.people if not names_listener(person, listener)}

    def strength(other: DatedMemory) -> int:
        feelings = set(memory.traits.feelings) & set(other.traits.feelings)
        return SHARED_PERSON * len(people & other.people) + SHARED_FEELING * len(feelings)

    if not (people or memory.traits.feelings):
        return None
    short = (each for each in options if each.candidate.size <= MAX_LINK_BYTES)
    others = [each for each in short if each.candidate.text != memory.text and each.welcome >= MIN_LINK_WELCOME]
    best = max(others, key=lambda each: (strength(each.candidate), each.score), default=None)
    return best.candidate if best and strength(best.candidate) else None


def note_recall(history: RecallHistory, recall: Recall, now: dt.datetime) -> None:
    """Starts the cooldown of a recall that was sent.

    It logs only the location, since logs must not hold memory text.
    """
    if not recall.chunks:
        return
    locations = " + ".join(f"{chunk.path}:{chunk.start}" for chunk in recall.chunks)
    log.info("[Proactive Recall] %s score=%.2f chance=%.2f (%s)", locations, recall.score, recall.chance, recall.reason)
    try:
        history.add([chunk.key for chunk in recall.chunks], now)
    except StateError as error:
        log.warning("A recall could not be noted, so it may come again soon. %s", error)


def note_reaction(
    history: RecallHistory, keys: Sequence[str], recalled_text: str, answer: str, now: dt.datetime
) -> None:
    """Updates the memories' `welcome` from the user's next message. `recalled_text` is the block or its memories."""
    factor = WELCOME_FACTORS[reaction_to(recalled_text, answer)]
    try:
        history.react(keys, now - REACTION_WITHIN, lambda welcome: min(MAX_WELCOME, max(MIN_WELCOME, welcome * factor)))
    except StateError as error:
        log.warning("The reaction to a recall could not be noted. %s", error)


def reaction_to(recalled_text: str, answer: str) -> Reaction:
    """Classifies the user's answer to a recall as taking it up, ignoring it or refusing it."""
    answer = answer[:_REACTION_CHARACTERS]
    cues = _REACTIONS.labels(words(answer))
    if "refused" in cues:
        return "refused"
    answer_keywords = keywords(answer)
    shared = set(answer_keywords).intersection(keywords(memory_in(recalled_text)[:_REACTION_CHARACTERS]))
    enough = 1 if len(answer_keywords) <= SHORT_ANSWER else SHARED_KEYWORDS
    return "taken" if cues or len(shared) >= enough else "ignored"
