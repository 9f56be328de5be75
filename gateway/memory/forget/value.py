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
from gateway.memory.terms import terms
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
TYPE_WORTH = {"preference": 1.0, "decision": 0.9, "fact": 0.9, "plan": 0.9, "event": 0.7, "feeling": 0.5}
OTHER_TYPE_WORTH = 0.7
IMPORTANCE_SHARE = 0.25
"""How much of the type factor is the memory's own importance."""
PASSING_HALF_LIFE_DAYS = 14
BYGONE_SHARE = 0.5
"""What is left of relevance and links to an event long past: talk of a friend is seldom about one outing."""
HISTORY_SHARE = 0.25
"""What is left of type, relevance and links to a memory that has been superseded."""
NEW_HALF_LIFE_DAYS = 21
"""Being recorded counts as a use, since a new memory has had no chance of one. It fades this fast."""
HALF_ACCESS_USES = 0.8
HALF_RELEVANCE_DAYS = 1.0
TOPIC_HOLDERS = 4
"""A word that fewer memories hold is more often an accident of wording than a topic, and counts for less."""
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
        self._work: list[float] = (1 - 0.5 ** (habits.work / HALF_RELEVANCE_DAYS)).tolist()
        self._words = {memory.id: _words_of(memory) for memory in memories}
        self._access = {memory.id: self._access_of(memory) for memory in memories}
        self._holders = Counter(word for words in self._words.values() for word in words)
        self._rarity = {
            word: math.log(1 + len(memories) / holders) ** 2 * min(1, holders / TOPIC_HOLDERS) ** 2
            for word, holders in self._holders.items()
        }
        self._holders_access: defaultdict[int, float] = defaultdict(float)
        self._linked_access: defaultdict[str, float] = defaultdict(float)
        for memory in memories:
            for word in self._words[memory.id]:
                self._holders_access[word] += self._access[memory.id]
            for link in (link for link in memory.links if link in self._words and link != memory.id):
                for one, other in (memory.id, link), (link, memory.id):
                    self._linked_access[one] = max(self._linked_access[one], self._access[other])

    def value(self, memory: Memory) -> Value:
        freshness = self._freshness(memory)
        worth = TYPE_WORTH.get(memory.type.lower(), OTHER_TYPE_WORTH) * freshness
        standing = HISTORY_SHARE if memory.superseded else 1.0
        bearing = standing * (BYGONE_SHARE + (1 - BYGONE_SHARE) * freshness)
        factors = Factors(
            standing * ((1 - IMPORTANCE_SHARE) * worth + IMPORTANCE_SHARE * memory.importance),
            self._access[memory.id],
            bearing * self._by_rarity({word: self._work[word] for word in self._words[memory.id]}),
            bearing * self._links(memory),
        )
        return Value(factors, self._weights)

    def uses(self, memory: Memory) -> float:
        """Its own, and those of the memories that it was merged from."""
        ids = (memory.id, *(link for link in memory.links if link not in self._words))
        return sum(self._habits.uses.get(each, 0.0) for each in ids)

    def _freshness(self, memory: Memory) -> float:
        """A fact does not age, and a plan not until the day that it names."""
        if memory.type.lower() not in PASSING_TYPES:
            return 1.0
        days = age_days(memory, self._now)
        if memory.type.lower() == "plan" and (due := find_date(memory.text[:_MOST_READ], memory.time.date())):
            days = max(0, min(days, (self._now.date() - due).days))
        return float(0.5 ** (days / PASSING_HALF_LIFE_DAYS))

    def _access_of(self, memory: Memory) -> float:
        newness = 0.5 ** (age_days(memory, self._now) / NEW_HALF_LIFE_DAYS)
        return float(1 - 0.5 ** ((self.uses(memory) + newness) / HALF_ACCESS_USES))

    def _links(self, memory: Memory) -> float:
        """How much its neighbours are used: those that it is linked with, or those that share its rarer words."""
        own = self._access[memory.id]
        shared = (word for word in self._words[memory.id] if self._holders[word] > 1)
        others = {word: max(0, self._holders_access[word] - own) / (self._holders[word] - 1) for word in shared}
        return max(self._linked_access.get(memory.id, 0.0), min(1.0, self._by_rarity(others)))

    def _by_rarity(self, scores: dict[int, float]) -> float:
        total = sum(self._rarity[word] for word in scores)
        return sum(self._rarity[word] * score for word, score in scores.items()) / total if total else 0.0


def _words_of(memory: Memory) -> list[int]:
    """Without its numbers, which are what a question asks for and not what it says."""
    return buckets(term for term in terms(memory.text[:_MOST_READ]) if not term.isdigit())
