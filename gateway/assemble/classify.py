"""Classifies a message as casual or as a task.

Mistaking a task for small talk loses work, while the reverse only costs tokens, so any doubt means a task.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gateway.hook_api import Kind
from gateway.language.pleasantries import (
    MAX_CASUAL_LENGTH,
    OwnPhrases,
    Stance,
    pleasantries_in,
    spoken_words,
    stance_of,
)
from gateway.language.terms import fold
from gateway.settings.memory import BootstrapSettings

_CLOSINGS = frozenset({"thanks", "farewell"})


@dataclass(frozen=True, slots=True)
class Verdict:
    """Holds a message's class and the reason for it."""

    kind: Kind
    reason: str


def classify(text: str, previous: str, settings: BootstrapSettings, names: Sequence[str] = ()) -> Verdict:
    """Classifies the user's message, given the assistant's previous one. `names` are the assistant's names."""
    text = text.strip()
    if len(text) > MAX_CASUAL_LENGTH:
        return Verdict("task", "too long for a pleasantry")
    if _has_task_phrase(text, settings.task_phrases):
        return Verdict("task", "has a phrase from bootstrap.task_phrases")
    labels = pleasantries_in(text, _own_phrases(settings.casual_phrases, tuple(names)))
    if not labels:
        return Verdict("task", "not only pleasantries")
    if "?" in fold(text) and labels.isdisjoint({"greeting", "enquiry", "opener", "listed"}):
        return Verdict("task", "asks a question")
    if reason := _task_reason(labels, stance_of(previous)):
        return Verdict("task", reason)
    return Verdict("casual", f"only pleasantries ({', '.join(sorted(labels))})")


def _has_task_phrase(text: str, phrases: tuple[str, ...]) -> bool:
    return any(f" {' '.join(phrase)} " in f" {' '.join(spoken_words(text))} " for phrase in _own_phrases(phrases, ()))


@lru_cache(maxsize=256)
def _own_phrases(phrases: tuple[str, ...], names: tuple[str, ...]) -> OwnPhrases:
    labelled = dict.fromkeys(names, "filler") | dict.fromkeys(phrases, "listed")
    return {said: label for phrase, label in labelled.items() if (said := spoken_words(phrase))}


def _task_reason(labels: frozenset[str], stance: Stance) -> str | None:
    """Returns why these pleasantries may still be a request in this context, or None if they are not."""
    if stance == "waiting":
        return "answers the assistant's question or offer"
    if "agreement" in labels and (stance != "closed" or labels.isdisjoint(_CLOSINGS)):
        return "agrees to something"
    if "refusal" in labels and stance != "courteous":
        return "refuses or corrects something"
    if "opener" in labels and stance not in ("absent", "courteous"):
        return "may ask about work in hand"
    if stance == "suggesting" and not labels.isdisjoint({"acknowledgement", "emoji"}):
        return "may accept the assistant's suggestion"
    if stance == "courteous" and labels == {"acknowledgement"}:
        return "may answer the assistant's question"
    return None
