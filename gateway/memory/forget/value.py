"""A memory's value, from 0 to 1: a weighted sum of its type, its use, its relevance and its links."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from gateway.memory.compress.statement import PASSING_TYPES, age_days
from gateway.memory.dates import find_date
from gateway.memory.forget.usage import Habits, buckets
from gateway.memory.store import Memory
from gateway.memory.terms import fold, terms
from gateway.settings.forget import ForgetSettings


@dataclass(frozen=True, slots=True)
class Factors:
    type: float
    access: float
    relevance: float
    links: float


STRATEGIES = {
    "conservative": Factors(0.4, 0.3, 0.2, 0.1),
    "balanced": Factors(0.25, 0.25, 0.25, 0.25),
    "aggressive": Factors(0.1, 0.2, 0.3, 0.4),
}
TYPE_WORTH = {"preference": 1.0, "decision": 0.9, "fact": 0.9, "plan": 0.9, "event": 0.6, "feeling": 0.4}
OTHER_TYPE_WORTH = 0.7
IMPORTANCE_SHARE = 0.25
"""How much of the type factor is the memory's own importance."""
PASSING_HALF_LIFE_DAYS = 30
HISTORY_SHARE = 0.25
"""What is left of its type, relevance and links to a memory that has been superseded."""
NEW_HALF_LIFE_DAYS = 21
"""Being recorded counts as a use, since a new memory has had no chance of one. It fades this fast."""
HALF_ACCESS_USES = 0.5
HALF_RELEVANCE_DAYS = 1.0
HALF_LINKS = 1.0
_MOST_READ = 1000


@dataclass(frozen=True, slots=True)
class Value:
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
    if settings.strategy != "custom":
        return STRATEGIES[settings.strategy]
    given = settings.weights.model_dump()
    return Factors(**{name: weight / sum(given.values()) for name, weight in given.items()})


class Appraiser:
    """Values memories against the whole store. It takes time in proportion to the store's size."""

    def __init__(self, memories: Sequence[Memory], habits: Habits, weights: Factors, now: dt.datetime) -> None:
        self._habits, self._weights, self._now = habits, weights, now
        self._live = {memory.id for memory in memories}
        self._work = (1 - 0.5 ** (habits.work / HALF_RELEVANCE_DAYS)).tolist()
        self._words = {memory.id: buckets(terms(memory.text[:_MOST_READ])) for memory in memories}
        holders = Counter(word for words in self._words.values() for word in words)
        self._rarity = {word: math.log(1 + len(memories) / count) ** 2 for word, count in holders.items()}
        self._access = {memory.id: self._access_of(memory) for memory in memories}
        self._linked: defaultdict[str, set[str]] = defaultdict(set)
        self._circles: defaultdict[str, list[float]] = defaultdict(list)
        for memory in memories:
            for other in self._live.intersection(memory.links) - {memory.id}:
                self._linked[memory.id].add(other)
                self._linked[other].add(memory.id)
            for person in _people(memory):
                self._circles[person].append(self._access[memory.id])
        self._circle_access = {person: sum(circle) for person, circle in self._circles.items()}

    def value(self, memory: Memory) -> Value:
        standing = HISTORY_SHARE if memory.superseded else 1.0
        factors = Factors(
            standing * self._type(memory),
            self._access[memory.id],
            standing * self._relevance(memory),
            standing * self._links(memory),
        )
        return Value(factors, self._weights)

    def uses(self, memory: Memory) -> float:
        """Its own, and those of the memories that it was merged from."""
        ids = (memory.id, *(link for link in memory.links if link not in self._live))
        return sum(self._habits.uses.get(each, 0.0) for each in ids)

    def _type(self, memory: Memory) -> float:
        worth = TYPE_WORTH.get(memory.type.lower(), OTHER_TYPE_WORTH)
        if memory.type.lower() in PASSING_TYPES:
            worth *= 0.5 ** (self._days_past(memory) / PASSING_HALF_LIFE_DAYS)
        return (1 - IMPORTANCE_SHARE) * worth + IMPORTANCE_SHARE * memory.importance

    def _days_past(self, memory: Memory) -> float:
        """A plan does not age until the day that it names."""
        due = find_date(memory.text[:_MOST_READ], memory.time.date()) if memory.type.lower() == "plan" else None
        age = age_days(memory, self._now)
        return max(0, min(age, (self._now.date() - due).days)) if due else age

    def _access_of(self, memory: Memory) -> float:
        newness = 0.5 ** (age_days(memory, self._now) / NEW_HALF_LIFE_DAYS)
        return _saturated((self.uses(memory) + newness) / HALF_ACCESS_USES)

    def _relevance(self, memory: Memory) -> float:
        """The share of its words that came up in recent turns, a rare word counting for more."""
        words = self._words[memory.id]
        total = sum(self._rarity[word] for word in words)
        return float(sum(self._rarity[word] * self._work[word] for word in words) / total) if total else 0.0

    def _links(self, memory: Memory) -> float:
        """A link counts for as much as the other memory is used. All memories about one person make one link."""
        strength = sum(self._access[other] for other in self._linked.get(memory.id, ()))
        for person in _people(memory):
            if others := len(self._circles[person]) - 1:
                strength += max(0.0, self._circle_access[person] - self._access[memory.id]) / others
        return _saturated(strength / HALF_LINKS)


def _people(memory: Memory) -> set[str]:
    return {fold(person) for person in memory.people}


def _saturated(halvings: float) -> float:
    return float(1 - 0.5**halvings)
