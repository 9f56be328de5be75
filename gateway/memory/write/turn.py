"""Defines the recorder's inputs and its decision."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gateway.language.chunk import Chunk
from gateway.memory.store import EmotionChange, Memory, Thought

Strategy = Literal["detailed", "brief", "minimal"]
Priority = Literal["high", "medium", "low"]

HIGH_WEIGHT = 0.8
MEDIUM_WEIGHT = 0.6


@dataclass(frozen=True, slots=True)
class CompletedTurn:
    """Holds one turn by the user and the reply to it."""

    prompt: str
    """Holds the user's words, without the text that the client wraps around them."""
    reply: str
    time: dt.datetime
    reasoning: str = ""
    previous: str = ""
    """Holds the assistant's message before the prompt."""
    injected: tuple[str, ...] = ()
    """Holds the texts of the memories that the model was shown."""
    listener: str | None = None
    keeps_context: bool = True
    """Is false if a memory may keep nothing of the exchange but its own fact."""
    asked: str = ""
    """Holds the user's message before `previous`."""
    requests_only: bool = False
    """Is true if a model or the agent decides what else to keep, so that only a plain request is recorded."""
    may_change: bool = False
    """Is true if `memory.model` may correct and forget memories, because the client's own model has no tools for it."""
    id: str = ""
    """If this is set, the turn's memories get the same ids however often it is recorded."""
    decided: tuple[Memory, ...] = ()
    """Holds the turn's memories if they were made but could not be written. They are then all that is left of it."""


@dataclass(frozen=True, slots=True)
class Note:
    """Holds something that an agent asks to record."""

    text: str
    time: dt.datetime
    importance: float | None = None
    purpose: str = ""
    drives: Mapping[str, float] = field(default_factory=dict)
    thoughts: tuple[Thought, ...] = ()
    emotion_changes: tuple[EmotionChange, ...] = ()


@dataclass(frozen=True, slots=True)
class Fact:
    """Holds a statement that may be worth recording."""

    text: str
    weight: float
    reason: str
    type: str | None = None
    """If this is None, the type is derived from the text."""


@dataclass(frozen=True, slots=True)
class Decision:
    """Says whether to record, why, and in how much detail."""

    remember: bool
    reason: str
    weight: float = 0.0
    strategy: Strategy = "minimal"
    priority: Priority = "low"
    thoughts: tuple[Thought, ...] = ()
    """Holds the model's thoughts, each with its weight."""
    facts: tuple[Fact, ...] = ()
    memories: tuple[Memory, ...] = ()
    """Holds the memories that were written or, if `held` is set, queued until the store is writable."""
    held: bool = False
    changes: tuple[tuple[Chunk, str | None], ...] = ()
    """Holds each line that `memory.model` would change, with its new text, or with None to forget it."""


def decide(facts: tuple[Fact, ...], thoughts: tuple[Thought, ...] = ()) -> Decision:
    """Returns a decision to record the facts. The highest weight sets the level of detail."""
    best = max(facts, key=lambda fact: fact.weight)
    if best.weight >= HIGH_WEIGHT:
        return Decision(True, best.reason, best.weight, "detailed", "high", thoughts, facts)
    if best.weight >= MEDIUM_WEIGHT:
        return Decision(True, best.reason, best.weight, "brief", "medium", thoughts, facts)
    return Decision(True, best.reason, best.weight, "minimal", "low", thoughts, facts)
