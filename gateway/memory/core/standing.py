"""Gives each line of memory its place in the core, from its kind and from what the user has said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from gateway import tokens
from gateway.memory.core.judge import THRESHOLD, Judgement
from gateway.memory.core.kind import DOUBTFUL, RULE_TYPES, is_standing, reading_of
from gateway.memory.core.overrule import Phrase, overrule_of
from gateway.memory.core.quote import Piece, pieces_of, with_context
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.document import Document
from gateway.memory.text.marks import read_marks
from gateway.memory.text.traits import is_outdated


class Rank(IntEnum):
    """The order in which lines survive the cap. Only `PROFILE` depends on the embedding model."""

    SAFETY = 0
    CHOSEN = 1
    CAUTION = 2
    RULE = 3
    PROFILE = 4
    ON_DEMAND = 5


_RANKS = {"safety": Rank.SAFETY, "rule": Rank.RULE, "profile": Rank.PROFILE, "reference": Rank.ON_DEMAND}


@dataclass(frozen=True, slots=True)
class Line:
    chunk: Chunk
    rank: Rank
    score: float
    reason: str
    pieces: tuple[Piece, ...] = ()
    is_chosen: bool = False
    """Whether the user pinned it, marked it or named it in the settings, to be always sent."""
    is_withheld: bool = False
    """Whether the user keeps it out of the core, by itself or with its section."""
    is_dismissed: bool = False
    """Whether the user kept this one line out of the core, not its whole section, and so needs no warning."""

    @property
    def is_rule(self) -> bool:
        return self.is_chosen or is_standing(self.chunk)

    @property
    def is_clear_rule(self) -> bool:
        return self.is_chosen or (self.is_rule and self.score >= DOUBTFUL)

    @property
    def tokens(self) -> int:
        return tokens.count(self.pieces[-1].text) + 1


def file_lines(
    document: Document, by_meaning: Sequence[Judgement] | None, phrases: Sequence[Phrase], *, is_on: bool
) -> tuple[Line, ...]:
    """Returns a line for each chunk of MEMORY.md. The judgements by meaning weigh the profile, and never a rule."""
    lines = []
    for index, (chunk, place) in enumerate(zip(document.chunks, document.places, strict=True)):
        line = _line(chunk, pieces_of(document, index))
        if place.kind == "header":
            reason = "a table's header, which goes with its rows"
            line = replace(line, rank=Rank.ON_DEMAND, score=0, reason=reason)
        elif by_meaning and line.rank is Rank.PROFILE:
            line = replace(line, score=by_meaning[index].score)
            if line.score < THRESHOLD:
                line = replace(line, rank=Rank.ON_DEMAND, reason="worded as profile, but reference by its meaning")
        parents = [document.chunks[parent].text for parent in place.parents]
        lines.append(_overruled(line, parents, phrases, is_on=is_on))
    return tuple(lines)


def other_line(chunk: Chunk, phrases: Sequence[Phrase], *, is_on: bool) -> Line:
    """Returns the line for a rule or pin that stands in a note, a recorded memory or MEMORY_FULL.md."""
    line = _line(chunk, (Piece(0, 0, f"- {with_context(chunk)}"),))
    if chunk.traits and chunk.traits.pinned:
        return _chosen(line, "you pinned it")
    return _overruled(line, [chunk.lead], phrases, is_on=is_on)


def _line(chunk: Chunk, pieces: tuple[Piece, ...]) -> Line:
    reading = reading_of(chunk)
    rank = Rank.CAUTION if reading.is_caution else _RANKS[reading.kind]
    return Line(chunk, rank, reading.score, reading.reason, pieces)


def _chosen(line: Line, reason: str) -> Line:
    return replace(line, rank=min(line.rank, Rank.CHOSEN), reason=reason, is_chosen=True)


def _overruled(line: Line, parents: Sequence[str], phrases: Sequence[Phrase], *, is_on: bool) -> Line:
    chunk = line.chunk
    if is_outdated(chunk):
        return replace(line, is_dismissed=True)
    marked_type = None if chunk.traits else read_marks(chunk.text).get("type")
    overrule = overrule_of(chunk, parents, phrases)
    if marked_type in RULE_TYPES and (overrule is None or overrule.is_inherited):
        return _chosen(line, "you marked it as a rule")
    if overrule and overrule.always:
        return _chosen(line, overrule.reason)
    if overrule:
        return replace(
            line, rank=Rank.ON_DEMAND, reason=overrule.reason, is_withheld=True, is_dismissed=not overrule.is_inherited
        )
    if not is_on and line.rank is not Rank.ON_DEMAND:
        return replace(line, rank=Rank.ON_DEMAND, reason="bootstrap.core is off")
    return line
