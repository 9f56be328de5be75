"""Defines a recorded memory, with its thoughts, emotion changes and context."""

import datetime as dt
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from gateway.language.chunk import Traits

ThoughtType = Literal["analysis", "reasoning", "planning"]


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True, slots=True)
class Thought:
    """Holds one step of the reasoning behind a reply."""

    content: str
    weight: float = 0.5
    type: ThoughtType = "reasoning"
    drive: str = ""
    time: dt.datetime | None = None


@dataclass(frozen=True, slots=True)
class EmotionChange:
    """Describes a change between two emotional states.

    A state maps names to values from 0 to 1, and a missing name counts as 0.
    """

    trigger: str
    before: Mapping[str, float] = field(default_factory=dict, hash=False)
    after: Mapping[str, float] = field(default_factory=dict, hash=False)
    reason: str = ""
    time: dt.datetime | None = None

    @property
    def changes(self) -> dict[str, float]:
        """Returns the difference in each value that changed."""
        names = {**self.before, **self.after}
        deltas = {name: round(self.after.get(name, 0) - self.before.get(name, 0), 6) for name in names}
        return {name: delta for name, delta in deltas.items() if delta}

    @property
    def total(self) -> float:
        return round(sum(map(abs, self.changes.values())), 6)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """Holds one recorded fact and the context in which it was recorded."""

    id: str = field(default_factory=new_id)
    """Consists of letters, digits, `-` and `_`."""
    time: dt.datetime
    """A time with no zone is treated as local time."""
    text: str
    """States the fact itself. Only this field is searched and injected."""
    type: str = "fact"
    importance: float = 0.5
    pinned: bool = False
    people: tuple[str, ...] = ()
    feelings: tuple[str, ...] = ()
    emotion: float = 0.0
    """Gives the emotional weight, from 0 to 1."""
    happiness: float = 0.0
    """Gives the change in happiness, from -1 to 1."""
    drive: str = ""
    """Names the agent's dominant drive."""
    compression_weight: float = 1.0
    links: tuple[str, ...] = ()
    """Lists the ids of related memories."""
    superseded_by: str | None = None
    """Holds the id of a newer memory that replaced this one. The gateway itself no longer sets it."""
    reason: str = ""
    """Says why the memory was recorded."""
    situation: str = ""
    action: str = ""
    outcome: str = ""
    output_type: str = "text"
    output: str = ""
    thoughts: tuple[Thought, ...] = ()
    emotion_changes: tuple[EmotionChange, ...] = ()
    edited_from: tuple[str, ...] = ()
    """Holds digests of the wordings that edits replaced, so that a resent message cannot undo an edit."""
    updated: dt.datetime | None = None
    """Says when the text was last edited or said again."""

    def __post_init__(self) -> None:
        if self.time.tzinfo is None:
            object.__setattr__(self, "time", self.time.astimezone())

    @property
    def stated(self) -> dt.datetime:
        """Returns the time by which the model judges which of two memories is newer."""
        return self.updated or self.time

    @property
    def superseded(self) -> bool:
        return self.superseded_by is not None

    @property
    def traits(self) -> Traits:
        return Traits(
            id=self.id,
            time=self.stated,
            type=self.type,
            people=self.people,
            feelings=self.feelings,
            importance=self.importance,
            emotion=self.emotion,
            pinned=self.pinned,
            superseded=self.superseded,
        )

    def emotion_summary(self) -> dict[str, float]:
        """Returns the net change in each named value, largest first."""
        net: dict[str, float] = {}
        for change in self.emotion_changes:
            for name, delta in change.changes.items():
                net[name] = round(net.get(name, 0) + delta, 6)
        return dict(sorted(net.items(), key=lambda item: -abs(item[1])))


def context_of(memory: Memory) -> list[str]:
    thoughts = (thought.content for thought in memory.thoughts)
    changes = (text for change in memory.emotion_changes for text in (change.trigger, change.reason))
    return list(filter(None, [memory.situation, memory.action, memory.outcome, memory.output, *thoughts, *changes]))


def prompt_of(memory: Memory) -> str:
    """Returns the last paragraph of the user's message, if the memory kept it."""
    return memory.situation.rpartition("\n\n")[2].removesuffix("…")


def without_context(memory: Memory) -> Memory:
    changes = tuple(replace(change, trigger="", reason="") for change in memory.emotion_changes)
    return replace(memory, situation="", action="", outcome="", output="", thoughts=(), emotion_changes=changes)
