"""Ranking: each signal is evidence that a chunk is needed, and their weighted sum is its log-odds."""

import numpy as np

from gateway.memory.meaning.encoder import Floats
from gateway.memory.search.matches import Matches
from gateway.memory.search.question import Question

# docs/search.md shows what each adds; `python -m benchmarks.recall --ablate` measures it again.
WEIGHTS = {
    "keywords": 2.5,
    "keywords in the section": 0.4,
    "meaning": 2.8,
    "meaning of neighbours": 0.7,
    "word meanings": 5.5,
    "word meanings in the section": 4.5,
    "answers a matching question": 0.8,
    "name": 2.6,
    "date": 6.0,
    "gives the time asked for": 1.6,
    "new in its section": 0.8,
    "tells something": 0.4,
}

# What a match counts for in the chunk so many lines after it: an answer follows its question.
_SPREAD = {1: 0.8, 2: 0.6, -1: 0.6, -2: 0.4}
# Bullets in a list have less to do with each other than the turns of a conversation do.
_LOOSE_BOND = 0.4
# Keyword scores are shares of the best possible match, unless even that is fainter than this.
_FAINT_MATCH = 0.6
# Keywords count this many times over in a chunk that has no usable vector.
_KEYWORDS_ALONE = 2.3
# And meaning in a note, which states a whole thought where a spoken turn holds part of one.
_WHOLE_THOUGHT = 1.8
_LENGTH_DISCOUNT = 0.8


class _Layout:
    """Which candidates stand next to which."""

    def __init__(self, matches: Matches) -> None:
        slots, sections = matches.slots, matches.profiles["section"]
        opens = np.diff(sections, prepend=-1) != 0
        self._starts, self._section = np.flatnonzero(opens), opens.cumsum() - 1
        adjoins = ~opens & (np.diff(slots, prepend=-2) == 1)
        back = (adjoins * np.where(matches.profiles["continues"], 1, _LOOSE_BOND)).astype("f4")
        forth = _moved(back, -1)
        self._bonds = {1: back, 2: back * _moved(back, 1), -1: forth, -2: forth * _moved(forth, -1)}

    def neighbour(self, values: Floats, lines_before: int) -> Floats:
        return _moved(values, lines_before) * self._bonds[lines_before]

    def nearby(self, rows: Floats) -> Floats:
        """Each row's best value in or near each chunk."""
        best = rows.copy()
        for offset, share in _SPREAD.items():
            np.maximum(best, share * self.neighbour(rows, offset), out=best)
        return best

    def in_section(self, rows: Floats) -> Floats:
        return np.maximum.reduceat(rows, self._starts, axis=-1)[..., self._section]


def _moved(values: Floats, by: int) -> Floats:
    moved = np.zeros_like(values)
    if by > 0:
        moved[..., by:] = values[..., :-by]
    else:
        moved[..., :by] = values[..., -by:]
    return moved


def score(matches: Matches, question: Question) -> Floats:
    found = _signals(matches, question)
    return np.asarray(sum(weight * found[name] for name, weight in WEIGHTS.items()), "f4")


def _signals(matches: Matches, question: Question) -> dict[str, Floats]:
    layout, profiles = _Layout(matches), matches.profiles
    terms = matches.terms / max(_FAINT_MATCH, float(np.sqrt(np.square(matches.terms.max(axis=1)).sum())))
    meaning = _above_usual(matches.meaning, matches)
    words = _above_usual(matches.words, matches) / max(1, len(matches.words))
    asks, spoken = profiles["asks"].astype("f4"), profiles["spoken"]
    return {
        "keywords": layout.nearby(terms).sum(axis=0) * np.where(matches.embedded, 1, _KEYWORDS_ALONE),
        "keywords in the section": layout.in_section(terms).sum(axis=0),
        "meaning": meaning * np.where(spoken, 1, _WHOLE_THOUGHT),
        "meaning of neighbours": np.sum([layout.neighbour(meaning, offset) for offset in (1, 2, -1)], axis=0),
        "word meanings": layout.nearby(words).sum(axis=0),
        "word meanings in the section": layout.in_section(words).sum(axis=0),
        "answers a matching question": layout.neighbour(asks * terms.sum(axis=0), 1),
        "name": matches.named.astype("f4"),
        "date": matches.dated,
        "gives the time asked for": profiles["timed"] * np.float32(question.wants_time),
        "new in its section": np.log((1 + profiles["novelty"]) / profiles["tokens"] ** _LENGTH_DISCOUNT),
        "tells something": -asks + profiles["specific"] + (profiles["personal"] & spoken),
    }


def _above_usual(values: Floats, matches: Matches) -> Floats:
    """The values less their average over the embedded chunks; 0 for the others."""
    known = values * matches.embedded
    usual = known.sum(axis=-1, keepdims=True) / max(1, int(matches.embedded.sum()))
    return np.asarray((values - usual) * matches.embedded, "f4")
