"""Chooses which memories to forget. It writes nothing."""

import heapq
from collections.abc import Container, Sequence
from dataclasses import dataclass

from gateway.memory.change.log import CORRECTION_OF_NOTES
from gateway.memory.compress import Change
from gateway.memory.core.kind import is_standing
from gateway.memory.forget.value import Appraiser
from gateway.memory.store import Memory
from gateway.memory.text.chunk import Chunk

MAX_WAITING = 500
"""Limits the review queue to what a person could go through. The other memories stay, and are queued later."""


@dataclass(frozen=True)
class Sweep:
    """Describes which memories to forget and which to queue for review."""

    going: tuple[Change, ...] = ()
    """Holds the memories to forget, lowest value first."""
    waiting: tuple[Change, ...] = ()
    """Holds the important memories that need confirmation first, as many as it takes to reach the size."""
    excess: int = 0
    """Counts how far the store remains over its size limit, because too few memories qualify."""
    size: int | None = None
    """Gives the number of memories that the sweep aims for."""


def protection(memory: Memory, kept: Container[str]) -> str | None:
    """Returns why a memory is protected from automatic compression and forgetting, or None if it is not."""
    if memory.pinned:
        return "it is pinned"
    if memory.id in kept:
        return "you chose to keep it"
    if memory.reason == CORRECTION_OF_NOTES and not memory.superseded:
        return "it corrects a line of your own files"
    if is_standing(Chunk("", 1, 1, memory.text, traits=memory.traits)):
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
    """Chooses the memories to forget so that `size` remain, or as near to that as the threshold allows."""
    queue = [(appraiser.value(memory).total, index) for index, memory in enumerate(memories)]
    heapq.heapify(queue)
    excess = max(0, len(memories) - size)
    going: list[Change] = []
    waiting: list[Change] = []
    while queue and len(going) < excess and queue[0][0] < threshold:
        memory = memories[heapq.heappop(queue)[1]]
        if not protection(memory, kept):
            reason = f"{appraiser.value(memory)} is below {threshold:.2f}, in a store past {size} memories"
            (waiting if memory.importance >= important else going).append(Change((memory,), None, reason))
    excess -= len(going)
    return Sweep(tuple(going), tuple(waiting[: min(excess, MAX_WAITING)]), excess, size)
