"""How much is worth keeping just now, and how often to look."""

from dataclasses import dataclass

import psutil

BASE = 0.5
LOAD_SWING = 0.1
ACTIVITY_SWING = 0.1
MOST_PRESSURE = 0.2
LOWEST, HIGHEST = 0.1, 0.9
# An operating system that has this share of its RAM in use is not yet short of it.
_EASY_RAM = 0.7


@dataclass(frozen=True)
class Conditions:
    """Each runs from 0 to 1. The defaults leave retention at its base."""

    load: float = 0.5
    activity: float = 0.5
    pressure: float = 0.0

    @property
    def retention(self) -> float:
        """A busy gateway keeps less, a busy user more."""
        load = LOAD_SWING * (1 - 2 * self.load)
        activity = ACTIVITY_SWING * (2 * self.activity - 1)
        return min(HIGHEST, max(LOWEST, BASE + load + activity - MOST_PRESSURE * self.pressure))

    @property
    def threshold(self) -> float:
        """Only a memory that is valued below this may go."""
        return 1 - self.retention


def ram_pressure() -> float:
    return max(0.0, (psutil.virtual_memory().percent / 100 - _EASY_RAM) / (1 - _EASY_RAM))


def interval(memories: int) -> float:
    """The seconds between background rounds."""
    return max(60.0, 3600.0 - 10 * memories)
