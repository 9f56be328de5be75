"""The unit of memory that is indexed, injected and recalled."""

import datetime as dt
from dataclasses import dataclass, field

from gateway.digest import digest


@dataclass(frozen=True, slots=True)
class Traits:
    """What is known about a memory beyond its text: stored for a recorded one, derived for a user's own."""

    id: str | None = None
    """Set only for a memory that the gateway recorded."""
    time: dt.datetime | None = None
    type: str = "fact"
    people: tuple[str, ...] = ()
    feelings: tuple[str, ...] = ()
    importance: float = 0.5
    emotion: float = 0.0
    """Emotional weight, from 0 to 1."""
    pinned: bool = False
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Chunk:
    """One bullet, paragraph or table row of a memory file, or one recorded memory."""

    path: str
    start: int
    end: int
    """The first and last line, counted from 1."""
    text: str
    headings: tuple[str, ...] = ()
    date: dt.date | None = None
    traits: Traits | None = None
    """Set only for a memory that the gateway recorded."""
    lead: str = ""
    """What the text hangs from, and cannot be read without: its parent bullet, or its table's header row."""
    key: str = field(init=False, compare=False)
    """The same while the chunk says the same thing, wherever its lines move. Stored in the ledger."""

    def __post_init__(self) -> None:
        outdated = "superseded" if self.traits and self.traits.superseded else ""
        key = digest(self.path, *self.headings, self.lead, " ".join(self.text.split()), outdated)[:16]
        object.__setattr__(self, "key", key)
