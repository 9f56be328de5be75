"""Recognises a message that is nothing but pleasantries, and what the assistant's message before it leaves open."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from gateway.language.terms import Lexicon, words
from gateway.language.vocabulary import pattern
from gateway.resources import load_data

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
