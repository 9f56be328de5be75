"""Chooses which memories to forget. It writes nothing."""

import heapq
from collections.abc import Container, Sequence
from dataclasses import dataclass

import psutil

from gateway.language.chunk import Chunk
from gateway.memory.index.kind import is_standing
from gateway.memory.store import Memory
from gateway.memory.store.changes import CORRECTION_OF_NOTES
from gateway.memory.upkeep.value import Appraiser
from gateway.memory.write.edits import Revision

BASE = 0.5
LOAD_SWING = 0.1
ACTIVITY_SWING = 0.1
PRESSURE_SWING = 0.2
MIN_RETENTION, MAX_RETENTION = 0.1, 0.9
# RAM use up to this fraction does not count as memory pressure.
_RAM_PRESSURE_START = 0.7

MAX_WAITING = 500
"""Limits the review queue to what a person could go through. The other memories stay, and are queued later."""


@dataclass(frozen=True)
class Conditions:
    """Holds the load, user activity and RAM pressure, each from 0 to 1. The defaults give the base retention."""

    load: float = 0.5
    activity: float = 0.5
    pressure: float = 0.0

    @property
    def retention(self) -> float:
        """Returns the retention, which falls with load and RAM pressure and rises with user activity."""
        load = LOAD_SWING * (1 - 2 * self.load)
        activity = ACTIVITY_SWING * (2 * self.activity - 1)
        return min(MAX_RETENTION, max(MIN_RETENTION, BASE + load + activity - PRESSURE_SWING * self.pressure))

    @property
    def threshold(self) -> float:
        """Returns the value below which a memory may be forgotten."""
        return 1 - self.retention


def ram_pressure() -> float:
    return max(0.0, (psutil.virtual_memory().percent / 100 - _RAM_PRESSURE_START) / (1 - _RAM_PRESSURE_START))


def interval(memories: int) -> float:
    """Returns the seconds between background rounds."""
    return max(60.0, 3600.0 - 10 * memories)


@dataclass(frozen=True)
class Sweep:
    """Describes which memories to forget and which to queue for review."""

    going: tuple[Revision, ...] = ()
    """Holds the memories to forget, lowest value first."""
    waiting: tuple[Revision, ...] = ()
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
    going: list[Revision] = []
    waiting: list[Revision] = []
    while queue and len(going) < excess and queue[0][0] < threshold:
        memory = memories[heapq.heappop(queue)[1]]
        if not protection(memory, kept):
            reason = f"{appraiser.value(memory)} is below {threshold:.2f}, in a store past {size} memories"
            (waiting if memory.importance >= important else going).append(Revision((memory,), None, reason))
    excess -= len(going)
    return Sweep(tuple(going), tuple(waiting[: min(excess, MAX_WAITING)]), excess, size)
