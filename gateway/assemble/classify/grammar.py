"""Tests whether a message consists entirely of known phrases. data/pleasantries.yaml describes the notation."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from gateway.memory.text.lexicon import words
from gateway.patterns import deferred

MAX_PHRASE_WORDS = 18
"""This limit, in words, keeps the work linear in a message's length."""

_PART = re.compile(r"<(\w+)>")
_NOTATION = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|"}
_REPEATED_LETTER = re.compile(r"([a-z])\1+")
_DRAWN_OUT = re.compile(r"([a-z])\1(?:\1|$)")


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
