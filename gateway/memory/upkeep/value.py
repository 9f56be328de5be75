"""Computes a memory's value, from 0 to 1, as a weighted sum of its type, access, relevance and links."""

import datetime as dt
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from gateway.language.dates import find_date
from gateway.language.terms import terms
from gateway.memory.store import Memory
from gateway.memory.upkeep.details import TRANSIENT_TYPES, age_days
from gateway.settings.memory import ForgetSettings
from gateway.state.counts import DayUse, UsageTables
from gateway.state.database import Database

USE_HALF_LIFE_DAYS = 120
WORK_HALF_LIFE_DAYS = 14
WORK_DAYS = 60
BUSY_TURNS = 20
"""A user who averaged this many turns a day over the last week counts as fully active."""
BUCKETS = 1 << 16

_MAX_PROMPT_CHARACTERS = 400
_EPOCH = dt.datetime(2025, 1, 1, tzinfo=dt.UTC)
_MAX_DOUBLINGS = 900  # a float allows 1,023, so a clock that is wrong by centuries cannot overflow it
_NEGLIGIBLE_USES = 0.01
_BUCKET = np.dtype("<u2")


@dataclass(frozen=True, slots=True)
class Use:
    """Records a user's turn and the recorded memories that were injected, recalled or read for it."""

    time: dt.datetime
    prompt: str
    memory_ids: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class UsageStats:
    """Holds usage statistics at one point in time."""

    uses: Mapping[str, float]
    """Gives how often each memory was used. Older uses count for less."""
    work: NDArray[np.float64]
    """Gives, for each hash bucket of words, the number of days on which it came up. Older days count for less."""
    activity: float


class UsageTracker:
    """Stores one number per memory, and the hashed words of each recent day. It never stores a prompt."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._tables = UsageTables(database, tenant)

    def note(self, uses: Sequence[Use]) -> None:
        """Adds turns to the statistics."""
        days: defaultdict[int, list[Use]] = defaultdict(list)
        weights: defaultdict[str, float] = defaultdict(float)
        for use in uses:
            days[_day(use.time)].append(use)
            for memory_id in set(use.memory_ids):
                weights[memory_id] += _weight(use.time)
        day_buckets = {
            day: buckets(t for use in turns for t in terms(use.prompt[:_MAX_PROMPT_CHARACTERS]))
            for day, turns in days.items()
        }
        with self._tables.changing():
            self._tables.add_weights(weights)
            for day, turns in days.items():
                known = next(iter(self._tables.days(day, day)), DayUse(day))
                self._tables.put_day(
                    DayUse(day, known.turns + len(turns), _add_buckets(known.buckets, day_buckets[day]))
                )
                if not known.turns:
                    self._tables.prune(day - WORK_DAYS, _NEGLIGIBLE_USES * _weight(turns[0].time))

    def stats(self, now: dt.datetime) -> UsageStats:
        today, unit = _day(now), _weight(now)
        days = self._tables.days(today - WORK_DAYS, today)
        work = np.zeros(BUCKETS)
        for day in days:
            work[np.frombuffer(day.buckets, _BUCKET)] += 0.5 ** ((today - day.day) / WORK_HALF_LIFE_DAYS)
        turns_a_day = sum(day.turns for day in days if day.day > today - 7) / 7
        uses = {memory_id: weight / unit for memory_id, weight in self._tables.weights().items()}
        return UsageStats(uses, work, min(1.0, turns_a_day / BUSY_TURNS))

    def erase(self, memory_ids: Iterable[str], texts: Iterable[str]) -> None:
        """Deletes these memories' counts, and the buckets that the texts' words hash to."""
        erased = buckets(term for text in texts for term in terms(text))
        with self._tables.changing():
            self._tables.erase_weights(memory_ids)
            for day in self._tables.days(0, dt.date.max.toordinal()):
                left = np.setdiff1d(np.frombuffer(day.buckets, _BUCKET), erased).astype(_BUCKET)
                self._tables.put_day(DayUse(day.day, day.turns, left.tobytes()))


def buckets(words: Iterable[str]) -> list[int]:
    """Returns the hash bucket of each distinct word."""
    return [zlib.crc32(word.encode("utf-8", "surrogatepass")) % BUCKETS for word in dict.fromkeys(words)]


def _add_buckets(stored: bytes, added: list[int]) -> bytes:
    """Adds buckets to a stored set. The set is sorted, so it does not reveal which words were said together."""
    present = np.zeros(BUCKETS, bool)
    present[np.frombuffer(stored, _BUCKET)] = True
    present[added] = True
    return np.flatnonzero(present).astype(_BUCKET).tobytes()


def _day(time: dt.datetime) -> int:
    return time.astimezone(dt.UTC).toordinal()


def _weight(time: dt.datetime) -> float:
    """Returns the weight of a use. It doubles every half-life, so older uses decay without any row being rewritten."""
    doublings = (time.astimezone(dt.UTC) - _EPOCH) / dt.timedelta(days=USE_HALF_LIFE_DAYS)
    return float(2.0 ** min(max(doublings, -_MAX_DOUBLINGS), _MAX_DOUBLINGS))


@dataclass(frozen=True, slots=True)
class Factors:
    """Holds one number for each factor of a value: either its score or its weight."""

    type: float
    access: float
    relevance: float
    links: float


STRATEGIES = {
    "conservative": Factors(0.4, 0.3, 0.2, 0.1),
    "balanced": Factors(0.25, 0.25, 0.25, 0.25),
    "aggressive": Factors(0.1, 0.2, 0.3, 0.4),
}
TYPE_WORTH = {"preference": 1.0, "decision": 0.9, "fact": 0.9, "plan": 0.9, "event": 0.7, "feeling": 0.5}
OTHER_TYPE_WORTH = 0.7
IMPORTANCE_SHARE = 0.25
"""The memory's own importance makes up this fraction of the type factor."""
TRANSIENT_HALF_LIFE_DAYS = 14
OLD_EVENT_SHARE = 0.5
"""An old event keeps this fraction of its relevance and links, since talk of a friend is rarely about one outing."""
SUPERSEDED_SHARE = 0.25
"""A superseded memory keeps this fraction of its type, relevance and links."""
NEW_HALF_LIFE_DAYS = 21
"""Being recorded counts as one use, since a new memory has had no chance to be used. That use has this half-life."""
HALF_ACCESS_USES = 0.8
HALF_RELEVANCE_DAYS = 1.0
MIN_TOPIC_MEMORIES = 4
"""A word found in fewer memories than this counts for less, as it is more often incidental than a topic."""
_MAX_TEXT_CHARACTERS = 1000


@dataclass(frozen=True, slots=True)
class Value:
    """Holds a memory's score for each factor, and the weights that combine them."""

    factors: Factors
    weights: Factors

    @property
    def total(self) -> float:
        factors, weights = self.factors, self.weights
        return (
            factors.type * weights.type
            + factors.access * weights.access
            + factors.relevance * weights.relevance
            + factors.links * weights.links
        )

    def __str__(self) -> str:
        return "value {:.2f} (type {:.2f}, access {:.2f}, relevance {:.2f}, links {:.2f})".format(
            self.total, *astuple(self.factors)
        )


def weights_of(settings: ForgetSettings) -> Factors:
    """Returns the factor weights of the configured strategy, which sum to 1."""
    if settings.strategy != "custom":
        return STRATEGIES[settings.strategy]
    given = settings.weights.model_dump()
    return Factors(**{name: weight / sum(given.values()) for name, weight in given.items()})


class Appraiser:
    """Values memories relative to the whole store. Building it takes time linear in the store's size."""

    def __init__(self, memories: Sequence[Memory], stats: UsageStats, weights: Factors, now: dt.datetime) -> None:
        self._habits, self._weights, self._now = stats, weights, now
        self._topicality: list[float] = (1 - 0.5 ** (stats.work / HALF_RELEVANCE_DAYS)).tolist()
        self._words = {memory.id: _words_of(memory) for memory in memories}
        self._access = {memory.id: self._access_of(memory) for memory in memories}
        self._word_counts = Counter(word for words in self._words.values() for word in words)
        self._rarity = {
            word: math.log(1 + len(memories) / count) ** 2 * min(1, count / MIN_TOPIC_MEMORIES) ** 2
            for word, count in self._word_counts.items()
        }
        self._word_access: defaultdict[int, float] = defaultdict(float)
        self._linked_access: defaultdict[str, float] = defaultdict(float)
        for memory in memories:
            for word in self._words[memory.id]:
                self._word_access[word] += self._access[memory.id]
            for link in (link for link in memory.links if link in self._words and link != memory.id):
                for one, other in (memory.id, link), (link, memory.id):
                    self._linked_access[one] = max(self._linked_access[one], self._access[other])

    def value(self, memory: Memory) -> Value:
        freshness = self._freshness(memory)
        worth = TYPE_WORTH.get(memory.type.lower(), OTHER_TYPE_WORTH) * freshness
        superseded_factor = SUPERSEDED_SHARE if memory.superseded else 1.0
        topic_factor = superseded_factor * (OLD_EVENT_SHARE + (1 - OLD_EVENT_SHARE) * freshness)
        factors = Factors(
            superseded_factor * ((1 - IMPORTANCE_SHARE) * worth + IMPORTANCE_SHARE * memory.importance),
            self._access[memory.id],
            topic_factor
            * self._rarity_weighted_mean({word: self._topicality[word] for word in self._words[memory.id]}),
            topic_factor * self._links(memory),
        )
        return Value(factors, self._weights)

    def uses(self, memory: Memory) -> float:
        """Returns the memory's decayed use count, including the uses of the memories that it was merged from."""
        ids = (memory.id, *(link for link in memory.links if link not in self._words))
        return sum(self._habits.uses.get(each, 0.0) for each in ids)

    def _freshness(self, memory: Memory) -> float:
        """Returns the factor for age. A fact never ages, and a plan ages only after the day that it names."""
        if memory.type.lower() not in TRANSIENT_TYPES:
            return 1.0
        days = age_days(memory, self._now)
        if memory.type.lower() == "plan" and (due := find_date(memory.text[:_MAX_TEXT_CHARACTERS], memory.time.date())):
            days = max(0, min(days, (self._now.date() - due).days))
        return float(0.5 ** (days / TRANSIENT_HALF_LIFE_DAYS))

    def _access_of(self, memory: Memory) -> float:
        newness = 0.5 ** (age_days(memory, self._now) / NEW_HALF_LIFE_DAYS)
        return float(1 - 0.5 ** ((self.uses(memory) + newness) / HALF_ACCESS_USES))

    def _links(self, memory: Memory) -> float:
        """Returns how much the memory's neighbours are used: those linked to it, or sharing its rarer words."""
        own = self._access[memory.id]
        shared = (word for word in self._words[memory.id] if self._word_counts[word] > 1)
        others = {word: max(0, self._word_access[word] - own) / (self._word_counts[word] - 1) for word in shared}
        return max(self._linked_access.get(memory.id, 0.0), min(1.0, self._rarity_weighted_mean(others)))

    def _rarity_weighted_mean(self, scores: dict[int, float]) -> float:
        total = sum(self._rarity[word] for word in scores)
        return sum(self._rarity[word] * score for word, score in scores.items()) / total if total else 0.0


def _words_of(memory: Memory) -> list[int]:
    """Returns the buckets of a memory's words.

    Numbers are left out, because a question asks for them instead of containing them.
    """
    return buckets(term for term in terms(memory.text[:_MAX_TEXT_CHARACTERS]) if not term.isdigit())
