"""Classifies a message as casual, if it is nothing but pleasantries and answers nothing, or else as a task.

Mistaking a task for small talk loses work, while the reverse only costs tokens, so any doubt means a task.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.cache import cached
from gateway.language.terms import Lexicon, fold, words
from gateway.resources import load_data, pattern
from gateway.settings.memory import BootstrapSettings

MAX_CASUAL_LENGTH = 160
"""A message with more characters than this is never only pleasantries."""
MAX_PHRASE_WORDS = 18
"""This limit keeps the work linear in a message's length."""
PREVIOUS_READ = 1500
"""Only this many characters at the end of the assistant's message are read."""

Stance = Literal["absent", "closed", "courteous", "suggesting", "waiting"]
"""Describes what the assistant's previous message leaves open."""
OwnPhrases = Mapping[tuple[str, ...], str]
"""Maps the words of each phrase that a user added to its label."""

_DATA = load_data("pleasantries")
_PART = re.compile(r"<(\w+)>")
_NOTATION = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|"}
_REPEATED_LETTER = re.compile(r"([a-z])\1+")
_DRAWN_OUT = re.compile(r"([a-z])\1(?:\1|$)")
_EMOTICON = re.compile(r"(?<!\S)(?:<3+|\^[_.-]?\^|\\?o/|[:;=]-?[dp])(?!\S)|[:;=]-?\)+|\^_?\^", re.IGNORECASE)
_PUNCTUATION = frozenset(",.!?~-—–;、。〜·\u200b\u200d\ufe0e\ufe0f\ufeff")
_PHRASE_END = frozenset(",.!?;:。—–~")
_CLOSINGS = frozenset({"thanks", "farewell"})
_LINK = re.compile(r"https?://[!-~]+")


class _Grammar:
    """Matches labelled phrases. Each label has one pattern per line."""

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._vocabulary: set[str] = set()
        for label, lines in phrases.items():
            written = words(_with_parts("|".join(lines.splitlines())))
            self._patterns[label] = pattern("".join(_NOTATION.get(word) or f"{re.escape(word)} " for word in written))
            self._vocabulary.update(set(written) - _NOTATION.keys())
        self._by_skeleton = {_skeleton(word): word for word in sorted(self._vocabulary, key=lambda w: (len(w), w))}

    def cover(self, said: Sequence[str], own: OwnPhrases) -> frozenset[str] | None:
        """Returns the labels of the fewest phrases that make up all the words, or None if there is no such cover."""
        known = {word for phrase in own for word in phrase}
        spelled = [word if word in known else self._spell(word) for word in said]
        if not self._vocabulary.issuperset(set(spelled) - known):
            return None
        best: dict[int, tuple[str, ...]] = {0: ()}
        for start in range(len(spelled)):
            if start not in best:
                continue
            for end, label in self._phrases_at(spelled, start, own):
                if end not in best or len(best[start]) + 1 < len(best[end]):
                    best[end] = (*best[start], label)
        return frozenset(best[len(spelled)]) if len(spelled) in best else None

    def _phrases_at(self, said: Sequence[str], start: int, own: OwnPhrases) -> Iterator[tuple[int, str]]:
        for phrase, label in own.items():
            if tuple(said[start : start + len(phrase)]) == phrase:
                yield start + len(phrase), label
        rest = "".join(f"{word} " for word in said[start : start + MAX_PHRASE_WORDS])
        for label, phrases in self._patterns.items():
            if not phrases.match(rest):
                continue
            for length, space in enumerate(re.finditer(" ", rest), 1):
                if phrases.fullmatch(rest, 0, space.end()):
                    yield start + length, label

    def _spell(self, word: str) -> str:
        """Returns the vocabulary word for an elongated spelling such as "heyyy"."""
        if word in self._vocabulary or not _DRAWN_OUT.search(word):
            return word
        return self._by_skeleton.get(_skeleton(word), word)


def _with_parts(source: str) -> str:
    return _PART.sub(lambda part: f"({_with_parts(_DATA['parts'][part[1]])})", source)


def _skeleton(word: str) -> str:
    """Collapses each run of a repeated letter to one letter."""
    return _REPEATED_LETTER.sub(r"\1", word)


_PLEASANTRIES = _Grammar(_DATA["phrases"])
_COURTESIES = _Grammar(
    {"courtesy": _DATA["previous"]["courtesy"], **{k: _DATA["phrases"][k] for k in ("enquiry", "opener", "filler")}}
)
_OPEN_ENDS = Lexicon({label: _DATA["previous"][label] for label in ("waiting", "suggesting", "ignored")})


def spoken_words(text: str) -> tuple[str, ...]:
    """Returns the words and emoji of a text, without its punctuation."""
    return tuple(word for word in words(_EMOTICON.sub(" 🙂 ", text)) if word not in _PUNCTUATION)


def pleasantries_in(text: str, own: OwnPhrases | None = None) -> frozenset[str]:
    """Returns the kinds of pleasantry that make up the whole message, or none if any words are left over."""
    if len(text) > MAX_CASUAL_LENGTH:
        return frozenset()
    own = own or {}
    said = spoken_words(text)
    emoji = {word for word in said if _is_emoji(word) and not any(word in phrase for phrase in own)}
    labels = _PLEASANTRIES.cover([word for word in said if word not in emoji], own)
    if labels is None or not emoji.isdisjoint(_DATA["emoji"]["task"]):
        return frozenset()
    if not emoji.isdisjoint(_DATA["emoji"]["acknowledgement"]):
        labels |= {"acknowledgement"}
    labels -= {"filler"}
    return frozenset({"emoji"}) if emoji and not labels else labels


def stance_of(previous: str) -> Stance:
    """Returns what the assistant's message leaves open."""
    if not previous.strip():
        return "absent"
    cues: set[str] = set()
    is_courteous = False
    for said, asks in _phrases(_LINK.sub(" ", previous[-PREVIOUS_READ:])):
        found = set(_OPEN_ENDS.labels(said))
        if asks:
            found.add("waiting")
        if found and _COURTESIES.cover([word for word in said if word.isalnum()], {}):
            is_courteous |= asks
        else:
            cues |= found
    if "waiting" in cues:
        return "waiting"
    if cues or len(previous) > PREVIOUS_READ:  # the unread part may contain a proposal
        return "suggesting"
    return "courteous" if is_courteous else "closed"


def _is_emoji(word: str) -> bool:
    # Emoji newer than this Python's Unicode tables have no category, so their range is checked too.
    return len(word) == 1 and ("\U0001f300" <= word <= "\U0001faff" or unicodedata.category(word) == "So")


def _phrases(text: str) -> Iterator[tuple[list[str], bool]]:
    """Yields the words between punctuation marks, and whether a question mark follows them."""
    said: list[str] = []
    for word in words(text.replace("\n", ".") + "."):
        if word in _PHRASE_END:
            yield said, word == "?"
            said = []
        else:
            said.append(word)


@dataclass(frozen=True, slots=True)
class Verdict:
    """Holds a message's class and the reason for it."""

    kind: Literal["casual", "task"]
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


@cached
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
