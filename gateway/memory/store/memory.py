"""A recorded memory, with its thoughts and emotion changes."""

import datetime as dt
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gateway.memory.chunk import Traits

ThoughtType = Literal["analysis", "reasoning", "planning"]


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True, slots=True)
class Thought:
    """A step of the reasoning behind a reply."""

    content: str
    weight: float = 0.5
    type: ThoughtType = "reasoning"
    drive: str = ""
    time: dt.datetime | None = None


@dataclass(frozen=True, slots=True)
class EmotionChange:
    """A move between two states, each of named values from 0 to 1. A name that is left out counts as 0."""

    trigger: str
    before: Mapping[str, float] = field(default_factory=dict, hash=False)
    after: Mapping[str, float] = field(default_factory=dict, hash=False)
    reason: str = ""
    time: dt.datetime | None = None

    @property
    def changes(self) -> dict[str, float]:
        names = {**self.before, **self.after}
        moves = {name: round(self.after.get(name, 0) - self.before.get(name, 0), 6) for name in names}
        return {name: move for name, move in moves.items() if move}

    @property
    def total(self) -> float:
        return round(sum(map(abs, self.changes.values())), 6)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    id: str = field(default_factory=new_id)
    """Letters, digits, `-` and `_`."""
    time: dt.datetime
    """Without a zone, it is taken for local time."""
    text: str
    """The fact itself: the only part that is searched and injected."""
    type: str = "fact"
    importance: float = 0.5
    pinned: bool = False
    people: tuple[str, ...] = ()
    feelings: tuple[str, ...] = ()
    emotion: float = 0.0
    """Emotional weight, from 0 to 1."""
    happiness: float = 0.0
    """The change in happiness, from -1 to 1."""
    drive: str = ""
    """The agent's dominant drive."""
    compression_weight: float = 1.0
    links: tuple[str, ...] = ()
    """The ids of related memories."""
    superseded_by: str | None = None
    """The id of the memory that made this one history."""
    reason: str = ""
    """Why it was recorded."""
    situation: str = ""
    action: str = ""
    outcome: str = ""
    output_type: str = "text"
    output: str = ""
    thoughts: tuple[Thought, ...] = ()
    emotion_changes: tuple[EmotionChange, ...] = ()

    def __post_init__(self) -> None:
        if self.time.tzinfo is None:
            object.__setattr__(self, "time", self.time.astimezone())

    @property
    def superseded(self) -> bool:
        return self.superseded_by is not None

    @property
    def traits(self) -> Traits:
        return Traits(
            id=self.id,
            time=self.time,
            type=self.type,
            people=self.people,
            feelings=self.feelings,
            importance=self.importance,
            emotion=self.emotion,
            pinned=self.pinned,
            superseded=self.superseded,
        )

    def emotion_summary(self) -> dict[str, float]:
        """The net change in each named value, largest first."""
        net: dict[str, float] = {}
        for change in self.emotion_changes:
            for name, move in change.changes.items():
                net[name] = round(net.get(name, 0) + move, 6)
        return dict(sorted(net.items(), key=lambda item: -abs(item[1])))
