"""Chooses the rules that a light turn carries."""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway import tokens
from gateway.memory.core import cap
from gateway.memory.core.condense import written
from gateway.memory.core.frozen import Core
from gateway.memory.core.kind import MAX_READ
from gateway.memory.core.quote import with_context
from gateway.memory.core.source import PATH
from gateway.memory.core.standing import Line, Rank
from gateway.memory.text.terms import fold
from gateway.patterns import deferred
from gateway.resources import load_data

_STYLE = deferred("|".join(load_data("rules")["style"].splitlines()))
_STYLE_SHARE = 3
"""Rules of style may take one part in this many of a light turn's budget, ahead of all others."""
_LIGHT_LOSS = "({} more in memory, left out of this short turn.)"


@dataclass(frozen=True, slots=True)
class Light:
    """Selects the rules and style that a light turn carries."""

    text: str
    lines: tuple[Line, ...]
    left_out: int

    @property
    def core(self) -> Core:
        return Core(others=tuple(with_context(line.chunk) for line in self.lines))


def light_of(rules: Sequence[Line], budget: int) -> Light:
    """Returns the rules that fit `budget` tokens, with a note on how many do not."""
    # A greeting needs a plain order more than a line that only reads as health, so here those two go by score.
    rules = sorted(rules, key=lambda line: (line.rank, 0) if line.rank <= Rank.CHOSEN else (Rank.RULE, -line.score))
    kept = cap.fit(rules, budget)
    if len(kept) < len(rules):
        budget -= tokens.count(_LIGHT_LOSS) + 2
        about_style = [line for line in rules if _STYLE.search(fold(line.chunk.text[:MAX_READ]))]
        style = cap.fit(about_style, budget // _STYLE_SHARE)
        taken = set(map(id, style))
        kept = cap.fit([*style, *(line for line in rules if id(line) not in taken)], budget)
    left_out = len(rules) - len(kept)
    pieces = [piece for line in kept if line.chunk.path == PATH for piece in line.pieces]
    others = [with_context(line.chunk) for line in kept if line.chunk.path != PATH]
    loss = _LIGHT_LOSS.format(left_out) if left_out and budget > 0 else ""
    return Light(written(pieces, others, loss), tuple(kept), left_out)
