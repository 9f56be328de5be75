"""What the recorder is given, and what it decides."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gateway.memory.store import EmotionChange, Memory, Thought

Strategy = Literal["detailed", "brief", "minimal"]
Priority = Literal["high", "medium", "low"]

HIGH_WEIGHT = 0.8
MEDIUM_WEIGHT = 0.6


@dataclass(frozen=True, slots=True)
class Exchange:
    """One human turn and its reply."""

    prompt: str
    """The human's words, without the client's envelope."""
    reply: str
    time: dt.datetime
    reasoning: str = ""
    previous: str = ""
    """The assistant's message before the prompt."""
    injected: tuple[str, ...] = ()
    """The texts of the memories that the model was shown."""
    listener: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """What an agent asks to have recorded."""

    text: str
    time: dt.datetime
    importance: float | None = None
    purpose: str = ""
    drives: Mapping[str, float] = field(default_factory=dict)
    thoughts: tuple[Thought, ...] = ()
    emotion_changes: tuple[EmotionChange, ...] = ()


@dataclass(frozen=True, slots=True)
class Fact:
    """Something said that may be worth keeping."""

    text: str
    weight: float
    reason: str
    type: str | None = None
    """None leaves it to be derived from the text."""


@dataclass(frozen=True, slots=True)
class Decision:
    remember: bool
    reason: str
    weight: float = 0.0
    strategy: Strategy = "minimal"
    priority: Priority = "low"
    thoughts: tuple[Thought, ...] = ()
    """Each with its weight."""
    facts: tuple[Fact, ...] = ()
    memories: tuple[Memory, ...] = ()
    """What was written, or is held until it can be."""
    held: bool = False


def decide(facts: tuple[Fact, ...], thoughts: tuple[Thought, ...] = ()) -> Decision:
    """The decision to keep the facts, in as much detail as the heaviest deserves."""
    best = max(facts, key=lambda fact: fact.weight)
    if best.weight >= HIGH_WEIGHT:
        return Decision(True, best.reason, best.weight, "detailed", "high", thoughts, facts)
    if best.weight >= MEDIUM_WEIGHT:
        return Decision(True, best.reason, best.weight, "brief", "medium", thoughts, facts)
    return Decision(True, best.reason, best.weight, "minimal", "low", thoughts, facts)
