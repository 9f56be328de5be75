"""Emotion changes, estimated from what the user said."""

import datetime as dt
from collections.abc import Sequence

from gateway.memory.compress.cut import cut
from gateway.memory.record.wording import DATA
from gateway.memory.store import EmotionChange
from gateway.memory.traits import derive

HAPPINESS = "happiness"
CALM = 0.5
"""The happiness assumed before an exchange. Every other feeling starts from 0."""
STRONG_CHANGE = 1.0
STRONG_CHANGE_WEIGHT = 0.2
LONGEST_TRIGGER = 60

_PLEASANT = frozenset(DATA["pleasant_feelings"])


def estimate(text: str, time: dt.datetime) -> tuple[EmotionChange, ...]:
    """The change that a text voices, if any. Its trigger is whom it is about or, with nobody named, its opening."""
    traits = derive(text)
    if not traits.feelings:
        return ()
    valence = sum(1 if feeling in _PLEASANT else -1 for feeling in traits.feelings) / len(traits.feelings)
    before = {HAPPINESS: CALM, **dict.fromkeys(traits.feelings, 0.0)}
    after = {
        HAPPINESS: round(CALM + CALM * valence * traits.emotion, 2),
        **dict.fromkeys(traits.feelings, traits.emotion),
    }
    trigger = traits.people[0] if traits.people else cut(text, LONGEST_TRIGGER)
    return (EmotionChange(trigger, before, after, f"the user voiced {' and '.join(traits.feelings)}", time),)


def weigh_in(changes: Sequence[EmotionChange]) -> float:
    return STRONG_CHANGE_WEIGHT if any(change.total >= STRONG_CHANGE for change in changes) else 0.0


def happiness(changes: Sequence[EmotionChange]) -> float:
    """The net change in happiness, from -1 to 1, under whichever name an agent gave it."""
    moves = (change.changes for change in changes)
    net = sum(next((move[name] for name in (HAPPINESS, "happy", "joy") if name in move), 0.0) for move in moves)
    return round(max(-1.0, min(1.0, net)), 2)
