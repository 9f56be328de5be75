"""Defines the chunk, the unit of memory that is indexed, injected and recalled."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal

from gateway.digest import digest

Kind = Literal["safety", "rule", "profile", "reference"]


@dataclass(frozen=True, slots=True)
class Reading:
    """Holds the kind of a line, and the grounds for it. `gateway.memory.core.kind` decides it."""

    kind: Kind
    score: float
    """Says how surely the line belongs to the core, from 0 to 1."""
    reason: str
    is_caution: bool = False
    """Is true for a rule that reads as a matter of health, consent or privacy. It outlasts other rules under a cap."""


@dataclass(frozen=True, slots=True)
class Traits:
    """Holds a memory's metadata, which is stored for a recorded memory and derived for a user's own note."""

    id: str | None = None
    """Is set only for a memory that the gateway recorded."""
    time: dt.datetime | None = None
    type: str = "fact"
    people: tuple[str, ...] = ()
    feelings: tuple[str, ...] = ()
    importance: float = 0.5
    emotion: float = 0.0
    """Gives the emotional weight, from 0 to 1."""
    pinned: bool = False
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Chunk:
    """Holds one bullet, paragraph or table row of a memory file, or one recorded memory."""

    path: str
    start: int
    end: int
    """Gives the last line, as `start` gives the first. Both count from 1."""
    text: str
    headings: tuple[str, ...] = ()
    date: dt.date | None = None
    traits: Traits | None = None
    """Is set only for a memory that the gateway recorded."""
    lead: str = ""
    """Holds the context needed to understand the text: its parent bullet, or its table's header row."""
    reading: Reading | None = field(default=None, compare=False, repr=False)
    """Is set for a line of MEMORY.md, whose kind depends on the lines around it. Read it with `kind_of`."""
    key: str = field(init=False, compare=False)
    """Identifies the chunk by its content, so it stays the same when lines move. The ledger stores it."""

    def __post_init__(self) -> None:
        outdated = "superseded" if self.traits and self.traits.superseded else ""
        key = digest(self.path, *self.headings, self.lead, " ".join(self.text.split()), outdated)[:16]
        object.__setattr__(self, "key", key)
