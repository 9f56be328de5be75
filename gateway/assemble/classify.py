"""Classifies a message as casual or as a task.

Mistaking a task for small talk loses work, while the reverse only costs tokens, so any doubt means a task.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from gateway.hook_api import Kind
from gateway.language.terms import Lexicon, words
from gateway.patterns import deferred
from gateway.resources import load_data
from gateway.settings.memory import BootstrapSettings

MAX_PHRASE_WORDS = 18
"""This limit, in words, keeps the work linear in a message's length."""

_PART = re.compile(r"<(\w+)>")
_NOTATION = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|"}
_REPEATED_LETTER = re.compile(r"([a-z])\1+")
_DRAWN_OUT = re.compile(r"([a-z])\1(?:\1|$)")

MAX_CASUAL_LENGTH = 160
"""A message with more characters than this is always a task."""
PREVIOUS_READ = 1500
"""Only this many characters at the end of the assistant's message are read."""

Stance = Literal["absent", "closed", "courteous", "suggesting", "waiting"]
"""Describes what the assistant's previous message leaves open."""

_DATA = load_data("pleasantries")


class Grammar:
    """Matches labelled phrases. Each label has one pattern per line."""

    def __init__(self, phrases: Mapping[str, str], parts: Mapping[str, str]) -> None:
        written = {label: words(_expand("|".join(lines.splitlines()), parts)) for label, lines in phrases.items()}
        self._patterns = {
            label: deferred("".join(_NOTATION.get(word) or f"{re.escape(word)} " for word in pattern))
            for label, pattern in written.items()
        }
        self._vocabulary = frozenset(word for pattern in written.values() for word in pattern) - _NOTATION.keys()
        self._by_skeleton = {_skeleton(word): word for word in sorted(self._vocabulary, key=lambda w: (len(w), w))}

    def cover(self, message_words: Sequence[str], extra: Mapping[tuple[str, ...], str]) -> frozenset[str] | None:
        """Returns the labels of the fewest phrases that make up all the words, or None if there is no such cover.

        `extra` maps additional phrases to labels.
        """
        known = {word for phrase in extra for word in phrase}
        spelled = [word if word in known else self._spell(word) for word in message_words]
        if not self._vocabulary.issuperset(set(spelled) - known):
            return None
        best: dict[int, tuple[str, ...]] = {0: ()}
        for start in range(len(spelled)):
            if start not in best:
                continue
            for end, label in self._phrases_at(spelled, start, extra):
                if end not in best or len(best[start]) + 1 < len(best[end]):
                    best[end] = (*best[start], label)
        return frozenset(best[len(spelled)]) if len(spelled) in best else None

    def _phrases_at(
        self, message_words: Sequence[str], start: int, extra: Mapping[tuple[str, ...], str]
    ) -> Iterator[tuple[int, str]]:
        for phrase, label in extra.items():
            if tuple(message_words[start : start + len(phrase)]) == phrase:
                yield start + len(phrase), label
        rest = "".join(f"{word} " for word in message_words[start : start + MAX_PHRASE_WORDS])
        for label, pattern in self._patterns.items():
            for length in _match_lengths(pattern, rest):
                yield start + length, label

    def _spell(self, word: str) -> str:
        """Returns the vocabulary word for an elongated spelling such as "heyyy"."""
        if word in self._vocabulary or not _DRAWN_OUT.search(word):
            return word
        return self._by_skeleton.get(_skeleton(word), word)


def _match_lengths(pattern: re.Pattern[str], text: str) -> Collection[int]:
    if not pattern.match(text):
        return ()
    ends = [space.end() for space in re.finditer(" ", text)]
    return [length for length, end in enumerate(ends, 1) if pattern.fullmatch(text, 0, end)]


def _expand(pattern: str, parts: Mapping[str, str]) -> str:
    return _PART.sub(lambda part: f"({_expand(parts[part[1]], parts)})", pattern)


def _skeleton(word: str) -> str:
    """Collapses each run of a repeated letter to one letter."""
    return _REPEATED_LETTER.sub(r"\1", word)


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
    """Holds a message's class and the reason for it."""

    kind: Kind
    reason: str


def classify(text: str, previous: str, settings: BootstrapSettings, names: Sequence[str] = ()) -> Verdict:
    """Classifies the user's message, given the assistant's previous one. `names` are the assistant's names."""
    text = text.strip()
    if len(text) > MAX_CASUAL_LENGTH:
        return Verdict("task", "too long for a pleasantry")
    message_words = words(_EMOTICON.sub(" 🙂 ", text))
    if _has_task_phrase(message_words, settings.task_phrases):
        return Verdict("task", "has a phrase from bootstrap.task_phrases")
    labels = _labels(message_words, _own_phrases(settings.casual_phrases, tuple(names)))
    if not labels:
        return Verdict("task", "not only pleasantries")
    if "?" in message_words and labels.isdisjoint({"greeting", "enquiry", "opener", "listed"}):
        return Verdict("task", "asks a question")
    if reason := _task_reason(labels, _stance(previous)):
        return Verdict("task", reason)
    return Verdict("casual", f"only pleasantries ({', '.join(sorted(labels))})")


def _has_task_phrase(message_words: Sequence[str], phrases: tuple[str, ...]) -> bool:
    spaced = f" {' '.join(word for word in message_words if word not in _PUNCTUATION)} "
    return any(f" {' '.join(phrase)} " in spaced for phrase in _own_phrases(phrases, ()))


@lru_cache(maxsize=256)
def _own_phrases(phrases: tuple[str, ...], names: tuple[str, ...]) -> Mapping[tuple[str, ...], str]:
    labelled = dict.fromkeys(names, "filler") | dict.fromkeys(phrases, "listed")
    worded = {tuple(w for w in words(phrase) if w not in _PUNCTUATION): label for phrase, label in labelled.items()}
    return {phrase: label for phrase, label in worded.items() if phrase}


def _labels(message_words: Sequence[str], own: Mapping[tuple[str, ...], str]) -> frozenset[str]:
    """Returns the kinds of pleasantry that make up the whole message, or an empty set if any words are left over."""
    emoji = {word for word in message_words if _is_emoji(word) and not any(word in phrase for phrase in own)}
    content_words = [word for word in message_words if word not in _PUNCTUATION and word not in emoji]
    labels = _PLEASANTRIES.cover(content_words, own)
    if labels is None or not emoji.isdisjoint(_DATA["emoji"]["task"]):
        return frozenset()
    if not emoji.isdisjoint(_DATA["emoji"]["acknowledgement"]):
        labels |= {"acknowledgement"}
    return labels - {"filler"} or frozenset({"emoji"} if emoji else ())


def _is_emoji(word: str) -> bool:
    # Emoji newer than this Python's Unicode tables have no category, so their range is checked too.
    return len(word) == 1 and ("\U0001f300" <= word <= "\U0001faff" or unicodedata.category(word) == "So")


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
    if cues or len(previous) > PREVIOUS_READ:  # the unread part may contain a proposal
        return "suggesting"
    return "courteous" if courteous else "closed"


def _clauses(text: str) -> list[tuple[list[str], bool]]:
    """Returns the words of each clause, and whether the clause ends in a question mark."""
    clauses: list[tuple[list[str], bool]] = []
    clause: list[str] = []
    for word in words(text.replace("\n", ".") + "."):
        if word in _CLAUSE_END:
            clauses.append((clause, word == "?"))
            clause = []
        else:
            clause.append(word)
    return clauses
