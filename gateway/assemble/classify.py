"""Casual or task. A task taken for casual loses work and the reverse only costs tokens, so doubt means task."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from gateway.assemble.context import Kind
from gateway.assemble.grammar import Grammar
from gateway.memory.lexicon import Lexicon, words
from gateway.resources import load_data
from gateway.settings.bootstrap import BootstrapSettings

LONGEST_CASUAL = 160
"""In characters."""
PREVIOUS_READ = 1500
"""How much of the end of the assistant's message is read, in characters."""

Stance = Literal["absent", "closed", "courteous", "suggesting", "waiting"]
"""What the assistant's preceding message leaves open."""

_DATA = load_data("pleasantries")
_PLEASANTRIES = Grammar(_DATA["phrases"], _DATA["parts"])
_COURTESIES = Grammar(
    {"courtesy": _DATA["previous"]["courtesy"], **{k: _DATA["phrases"][k] for k in ("enquiry", "opener", "filler")}},
    _DATA["parts"],
)
_OPEN_ENDS = Lexicon({label: _DATA["previous"][label] for label in ("waiting", "suggesting", "ignored")})
_EMOTICON = re.compile(r"(?<!\S)(?:<3+|\^[_.-]?\^|\\?o/|[:;=]-?[dp])(?!\S)|[:;=]-?\)+|\^_?\^", re.IGNORECASE)
_PUNCTUATION = frozenset(",.!?~-—–;、。〜·\u200b\u200d\ufe0e\ufe0f\ufeff")
_CLAUSE_END = frozenset(",.!?;:。—–~")
_LINK = re.compile(r"https?://[!-~]+")
_CLOSINGS = frozenset({"thanks", "farewell"})


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Kind
    reason: str


def classify(text: str, previous: str, settings: BootstrapSettings, names: Sequence[str] = ()) -> Verdict:
    """Judge the human's words, given the assistant's preceding message. `names` are what they call the assistant."""
    text = text.strip()
    if len(text) > LONGEST_CASUAL:
        return Verdict("task", "too long for a pleasantry")
    said = words(_EMOTICON.sub(" 🙂 ", text))
    if _has_task_phrase(said, settings.task_phrases):
        return Verdict("task", "has a phrase from bootstrap.task_phrases")
    labels = _labels(said, _own_phrases(settings.casual_phrases, tuple(names)))
    if not labels:
        return Verdict("task", "not only pleasantries")
    if "?" in said and labels.isdisjoint({"greeting", "enquiry", "opener", "listed"}):
        return Verdict("task", "asks a question")
    if doubt := _doubt(labels, _stance(previous)):
        return Verdict("task", doubt)
    return Verdict("casual", f"only pleasantries ({', '.join(sorted(labels))})")


def _has_task_phrase(said: Sequence[str], phrases: tuple[str, ...]) -> bool:
    spaced = f" {' '.join(word for word in said if word not in _PUNCTUATION)} "
    return any(f" {' '.join(phrase)} " in spaced for phrase in _own_phrases(phrases, ()))


@lru_cache(maxsize=256)
def _own_phrases(phrases: tuple[str, ...], names: tuple[str, ...]) -> Mapping[tuple[str, ...], str]:
    labelled = dict.fromkeys(names, "filler") | dict.fromkeys(phrases, "listed")
    worded = {tuple(w for w in words(phrase) if w not in _PUNCTUATION): label for phrase, label in labelled.items()}
    return {phrase: label for phrase, label in worded.items() if phrase}


def _labels(said: Sequence[str], own: Mapping[tuple[str, ...], str]) -> frozenset[str]:
    """The kinds of pleasantry that make up the whole message; none if anything is left over."""
    emoji = {word for word in said if _is_emoji(word) and not any(word in phrase for phrase in own)}
    spoken = [word for word in said if word not in _PUNCTUATION and word not in emoji]
    labels = _PLEASANTRIES.cover(spoken, own)
    if labels is None or not emoji.isdisjoint(_DATA["emoji"]["task"]):
        return frozenset()
    if not emoji.isdisjoint(_DATA["emoji"]["acknowledgement"]):
        labels |= {"acknowledgement"}
    return labels - {"filler"} or frozenset({"emoji"} if emoji else ())


def _is_emoji(word: str) -> bool:
    # Pictographs newer than this Python's Unicode tables have no category, so their block is named.
    return len(word) == 1 and ("\U0001f300" <= word <= "\U0001faff" or unicodedata.category(word) == "So")


def _doubt(labels: frozenset[str], stance: Stance) -> str | None:
    """Why pleasantries of these kinds may still ask for something here."""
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


def _stance(previous: str) -> Stance:
    if not previous.strip():
        return "absent"
    cues, courteous = set(), False
    for clause, asks in _clauses(_LINK.sub(" ", previous[-PREVIOUS_READ:])):
        found = {*_OPEN_ENDS.labels(clause), *(["waiting"] if asks else [])}
        if found and _COURTESIES.cover([word for word in clause if word.isalnum()], {}):
            courteous |= asks
        else:
            cues |= found
    if "waiting" in cues:
        return "waiting"
    if cues or len(previous) > PREVIOUS_READ:  # the part that was not read may hold a proposal
        return "suggesting"
    return "courteous" if courteous else "closed"


def _clauses(text: str) -> list[tuple[list[str], bool]]:
    """The words of each clause, and whether it ends in a question mark."""
    clauses: list[tuple[list[str], bool]] = []
    clause: list[str] = []
    for word in words(text.replace("\n", ".") + "."):
        if word in _CLAUSE_END:
            clauses.append((clause, word == "?"))
            clause = []
        else:
            clause.append(word)
    return clauses
