"""Decides how large the core may be, and which lines fit."""

from collections.abc import Iterable, Sequence

from gateway import tokens
from gateway.memory.core.kind import SURE
from gateway.memory.core.quote import Piece
from gateway.memory.core.standing import Line, Rank

PROFILE_TOKENS = 500
"""The profile has this much room by default, even where the rules alone fill half the file."""
MAX_HALF = 6000
"""Half of a huge file counts as this, a little more than the 20,000 characters at which OpenClaw cuts it."""
NEARLY_ALL = 0.7
"""A file with this share of core goes whole: the rest would cost about as much to index and search as to send."""
OUTER_TOKENS = 12_000
"""Past this size, only safety, pins and sure rules make the core grow: doubt alone must not fill a model's window."""


def size_of(lines: Iterable[Line]) -> int:
    """Returns the tokens of some lines, with each heading and parent counted once."""
    return _size({piece for line in lines for piece in line.pieces})


def is_nearly_all_core(own: Sequence[Line]) -> bool:
    whole = sum(line.tokens for line in own)
    core = sum(line.tokens for line in own if line.rank is not Rank.ON_DEMAND)
    return core >= NEARLY_ALL * whole and whole <= OUTER_TOKENS


def default_cap(own: Sequence[Line], others: Sequence[Line], *, by_meaning: bool) -> int:
    """Returns half of MEMORY.md, or as much more as the rules of every file need."""
    wanted = by_priority((*own, *others))
    rules = [line for line in wanted if line.rank <= Rank.RULE]
    half = min(MAX_HALF, sum(line.tokens for line in own) // 2)
    usual = max(half, size_of(rules) + PROFILE_TOKENS)
    if not by_meaning:
        # Wording alone may rank a line of the profile below lines that the model would have rejected.
        usual = max(usual, size_of(wanted))
    sure = size_of(line for line in rules if line.rank < Rank.RULE or line.score >= SURE)
    return max(sure, min(usual, OUTER_TOKENS))


def by_priority(lines: Iterable[Line]) -> list[Line]:
    """Sorts the core lines. Facts of safety and pins keep the order given."""
    wanted = (line for line in lines if line.rank is not Rank.ON_DEMAND)
    return sorted(wanted, key=lambda line: (line.rank, 0 if line.rank <= Rank.CHOSEN else -line.score))


def fit(lines: Iterable[Line], cap: int) -> list[Line]:
    """Returns the lines that fit, taken in the order given. A line pays for each heading that it is first to need."""
    kept, paid = [], set[Piece]()
    for line in lines:
        cost = _size(piece for piece in line.pieces if piece not in paid)
        if cost <= cap:
            kept.append(line)
            paid.update(line.pieces)
            cap -= cost
    return kept


def _size(pieces: Iterable[Piece]) -> int:
    # A line break after a full stop shares its token, so this errs slightly high.
    return sum(tokens.count(piece.text) + 1 for piece in pieces)
