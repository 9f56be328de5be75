"""What a recall is chosen from, and what comes of it."""

import datetime as dt
from dataclasses import dataclass

from gateway.assemble.context import Kind
from gateway.memory.chunk import Chunk


@dataclass(frozen=True, slots=True)
class Moment:
    """The turn at which a memory might be brought up."""

    prompt: str
    earlier: tuple[str, ...]
    """The conversation's earlier words, oldest first."""
    kind: Kind
    listener: str | None
    exclude: frozenset[str]
    """The keys of chunks that the conversation already holds."""
    now: dt.datetime
    force: bool = False
    """Skip the threshold and the roll. The cooldown still holds."""


@dataclass(frozen=True, slots=True)
class Recall:
    block: str
    """The text to inject, or "" to stay silent."""
    chunks: tuple[Chunk, ...]
    """The memories in the block: the recalled one, then its link."""
    score: float
    chance: float
    roll: float | None
    reason: str
