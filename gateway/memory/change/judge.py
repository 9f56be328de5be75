"""Judges whether a clause asks to forget or to stop something, with the weights that training/forgetting.py fits.

It sees the words of the vocabulary and their classes, and never a subject, so that it learns how people ask.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from gateway.memory.change.vocabulary import SUBJECT, Word
from gateway.resources import DATA as DATA_FOLDER

WEIGHTS = DATA_FOLDER / "change_judge.npz"
BUCKETS = 1 << 18
"""Features hash into this many rows."""
VERDICTS = ("none", "forget", "stop")

REMOVING = frozenset({"forget", "forgot", "delete", "remove", "removed"})
ACTS = REMOVING | {"remember", "keep", "stop", "dont", "pretend"}
_ENOUGH = (ACTS - {"remember", "keep"}) | {"memory"}
_PAIRS = {
    "not": {"anymore", "always", "want", "valid", "remember", "keep", "rule", "entry", "modal", "please"},
    "ended": {"rule", "modal", "entry"},
}
"""A request has a word of a class in `_ENOUGH`, or one of these pairs."""
_MINOR = frozenset({"filler", "joint", "function"})
_OPEN = frozenset({"thing", "detail", "ended", "private", "annoying", "matter", "entry"})
"""Words of these classes are seen only as their class."""
_SIGNS = frozenset({"memory", "entry", "said", "private", "ended", "thing", "once", "matter", "anymore", "annoying"})
_DOERS = {"me": "me", "other": "other", SUBJECT: SUBJECT, "you": "you", "please": "you"}
_GIST_WEIGHT = 3
"""The gist is repeated this often, so that it is learned before the particular words are."""
_MAX_WORDS = 40


@dataclass(frozen=True, slots=True)
class Clause:
    typed: str
    text: str
    """The clause in standard spelling."""
    folded: str
    """`text` in lower case and Simplified characters, with quotations masked."""
    words: tuple[Word, ...]
    asks: bool
    """Whether a question mark ends it."""

    @property
    def roles(self) -> set[str]:
        return {word.role for word in self.words}

    @property
    def is_idle(self) -> bool:
        """Whether it is only a word such as "please" or "oops"."""
        return self.roles <= {"filler", "please"}

    @property
    def is_command(self) -> bool:
        """Whether it opens with "forget my", "forget what" or the like, or with a verb of removal aimed at memory."""
        verb, *rest = [word for word in self.words if word.role not in ("filler", "please")] or self.words
        is_own = bool(rest) and verb.text in ("forget", "忘掉") and rest[0].role in ("me", "question", "all")
        return is_own or (verb.role in ("forget", "delete", "remove") and "memory" in self.roles)

    @property
    def may_request(self) -> bool:
        """Whether it has the least that a request needs. No other clause is judged."""
        roles = self.roles
        return bool(roles & _ENOUGH) or any(role in roles and roles & others for role, others in _PAIRS.items())


def chances(clauses: Sequence[Clause], at: int) -> dict[str, float]:
    """Returns the probability of each verdict on one clause of a prompt."""
    return dict(zip(VERDICTS, softmax(_weights()[features(clauses, at)]).tolist(), strict=True))


def softmax(rows: NDArray[np.floating]) -> NDArray[np.float64]:
    """Returns the probability of each verdict, given the rows of weights for a clause's features."""
    odds = np.exp(rows.sum(0, dtype=np.float64))
    return np.asarray(odds / odds.sum(), np.float64)


def features(clauses: Sequence[Clause], at: int) -> list[int]:
    return sorted({zlib.crc32(name.encode()) % BUCKETS for name in _names(clauses, at)})


def _names(clauses: Sequence[Clause], at: int) -> Iterator[str]:
    clause = clauses[at]
    seen = _seen(clause)
    major = [role for role, _ in groupby(role for _, role in seen if role not in _MINOR)]
    yield "bias"
    yield from _runs("word", [text for text, _ in seen], 3)
    yield from _runs("class", major, 4)
    yield from (f"{one.role} {two.text[-3:]}" for one, two in pairwise(clause.words) if two.text.endswith("ing"))
    for place, (text, role) in enumerate(seen):
        yield from (f"{role} before {later}" for _, later in seen[place + 1 :] if not {role, later} & _MINOR)
        if role in ACTS:
            yield from (f"{text} after {earlier}" for _, earlier in seen[:place])
            yield from (f"{text} then {later}" for _, later in seen[place + 1 :])
    # A clause with no subject of its own, such as "delete it", depends on the others.
    acts = [f"{role} {SUBJECT in clause.roles}" for role in ("any", *(clause.roles & ACTS))]
    around = {"asks"} if clause.asks else set()
    for side, others in (("earlier", clauses[:at]), ("later", clauses[at + 1 :])):
        said = [other for other in others if not other.is_idle]
        around |= {f"{side} {bool(said)}"}
        for other in said:
            roles = [role for _, role in _seen(other) if role not in _MINOR]
            around |= {*roles, *_runs(side, roles, 2), *([f"{side} asks"] if other.asks else [])}
    yield from (f"{act} with {each}" for act in acts for each in around)
    yield from _gist(seen, around)


def _gist(seen: Sequence[tuple[str, str]], around: set[str]) -> Iterator[str]:
    """Yields each verb with who does it, what it acts on, and the signs that memory is or is not meant."""
    roles = {role for _, role in seen}
    signs = {"", *(roles & _SIGNS), *(f"near {role}" for role in around & _SIGNS)}
    for at, (_, verb) in enumerate(seen):
        if verb in ACTS:
            before = [role for _, role in seen[:at]]
            doer = next((_DOERS[role] for role in reversed(before) if role in _DOERS), "you")
            mood = f"{doer} {bool({'not', 'dont', 'stop'} & {*before})} {'question' in before}"
            for size in range(_GIST_WEIGHT):
                yield from (f"gist {size} {verb} {mood} {sign}" for sign in signs)
                yield from (f"gist {size} {verb} {mood} {SUBJECT in roles} {sign}" for sign in signs)
                yield from (f"gist {size} {verb in REMOVING} {doer} {sign}" for sign in signs)


def _seen(clause: Clause) -> list[tuple[str, str]]:
    """Returns each word as the judge sees it, with its class. A run of subjects is one word."""
    seen: list[tuple[str, str]] = []
    for word in clause.words[:_MAX_WORDS]:
        if word.role == SUBJECT and not (seen and seen[-1][1] == SUBJECT):
            seen.append(("*", SUBJECT))
        elif word.role not in (SUBJECT, "filler"):
            seen.append((word.role.upper() if word.role in _OPEN else word.text, word.role))
    return seen


def _runs(name: str, items: Sequence[str], longest: int) -> Iterator[str]:
    marked = ["^", *items, "$"]
    for size in range(1, longest + 1):
        yield from (f"{name} {'|'.join(marked[at : at + size])}" for at in range(len(marked) - size + 1))


@cache
def _weights() -> NDArray[np.float16]:
    with np.load(WEIGHTS) as stored:
        return np.asarray(stored["weights"], np.float16)
