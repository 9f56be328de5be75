"""Gives `gateway.memory.core.kind`'s answer under the names that its last callers still use."""

from enum import IntEnum

from gateway.memory.core.kind import is_standing, kind_of
from gateway.memory.core.quote import with_context
from gateway.memory.text.chunk import Chunk

__all__ = ["Urgency", "urgency_of", "with_context"]


class Urgency(IntEnum):
    SAFETY = 0
    LASTING = 2


def urgency_of(chunk: Chunk) -> Urgency | None:
    if kind_of(chunk) == "safety":
        return Urgency.SAFETY
    return Urgency.LASTING if is_standing(chunk) else None
