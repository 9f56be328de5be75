"""Choosing what to forget. Nothing here writes."""

import heapq
from collections.abc import Container, Sequence
from dataclasses import dataclass

from gateway.memory.chunk import Chunk
from gateway.memory.compress import Change
from gateway.memory.forget.value import Appraiser
from gateway.memory.rules import urgency_of
from gateway.memory.store import Memory

MOST_WAITING = 500
"""Nobody reviews more at a sitting. The rest stay, and are asked about later."""


@dataclass(frozen=True)
class Sweep:
    going: tuple[Change, ...] = ()
    """Lowest value first."""
    waiting: tuple[Change, ...] = ()
    """Important memories that would have gone."""
    excess: int = 0
    """How far past its size the store stays, because too few memories qualify."""


def protection(memory: Memory, kept: Container[str]) -> str | None:
    """Why a memory is neither compressed nor forgotten unasked, if it is not."""
    if memory.pinned:
        return "it is pinned"
    if memory.id in kept:
        return "you chose to keep it"
    if urgency_of(Chunk("", 1, 1, memory.text, traits=memory.traits)) is not None:
        return "it is a standing rule"
    return None


def choose(
    memories: Sequence[Memory],
    appraiser: Appraiser,
    size: int,
    threshold: float,
    important: float,
    kept: Container[str],
) -> Sweep:
    """The memories to forget so that `size` are left, or as few as the threshold allows."""
    queue = [(appraiser.value(memory).total, place) for place, memory in enumerate(memories)]
    heapq.heapify(queue)
    excess = max(0, len(memories) - size)
    going: list[Change] = []
    waiting: list[Change] = []
    while queue and len(going) < excess and queue[0][0] < threshold:
        memory = memories[heapq.heappop(queue)[1]]
        if not protection(memory, kept):
            reason = f"{appraiser.value(memory)} is below {threshold:.2f}, in a store past {size} memories"
            (waiting if memory.importance >= important else going).append(Change((memory,), None, reason))
    return Sweep(tuple(going), tuple(waiting[:MOST_WAITING]), excess - len(going))
