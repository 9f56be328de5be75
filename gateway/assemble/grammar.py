"""Phrase patterns, and whether they cover a whole message. The notation is described in data/pleasantries.yaml."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from gateway.memory.lexicon import words

LONGEST_PHRASE = 18
"""In words. It keeps the work linear in a message's length."""

_PART = re.compile(r"<(\w+)>")
_NOTATION = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|"}
_REPEATED_LETTER = re.compile(r"([a-z])\1+")
_DRAWN_OUT = re.compile(r"([a-z])\1(?:\1|$)")


class Grammar:
    """Phrases by label, one pattern a line."""

    def __init__(self, phrases: Mapping[str, str], parts: Mapping[str, str]) -> None:
        written = {label: words(_expand("|".join(lines.splitlines()), parts)) for label, lines in phrases.items()}
        self._patterns = {
            label: re.compile("".join(_NOTATION.get(word) or f"{re.escape(word)} " for word in pattern))
            for label, pattern in written.items()
        }
        self._vocabulary = frozenset(word for pattern in written.values() for word in pattern) - _NOTATION.keys()
        self._by_skeleton = {_skeleton(word): word for word in sorted(self._vocabulary, key=lambda w: (len(w), w))}

    def cover(self, said: Sequence[str], extra: Mapping[tuple[str, ...], str]) -> frozenset[str] | None:
        """The labels of the fewest phrases that make up all the words, or None. `extra` labels more phrases."""
        known = {word for phrase in extra for word in phrase}
        spelled = [word if word in known else self._spell(word) for word in said]
        if not self._vocabulary.issuperset(set(spelled) - known):
            return None
        best: dict[int, tuple[str, ...]] = {0: ()}
        for start in range(len(spelled)):
            for end, label in self._phrases_at(spelled, start, extra) if start in best else ():
                if end not in best or len(best[start]) + 1 < len(best[end]):
                    best[end] = (*best[start], label)
        return frozenset(best[len(spelled)]) if len(spelled) in best else None

    def _phrases_at(
        self, said: Sequence[str], start: int, extra: Mapping[tuple[str, ...], str]
    ) -> Iterator[tuple[int, str]]:
        for phrase, label in extra.items():
            if tuple(said[start : start + len(phrase)]) == phrase:
                yield start + len(phrase), label
        rest = "".join(f"{word} " for word in said[start : start + LONGEST_PHRASE])
        for label, pattern in self._patterns.items():
            for length in _match_lengths(pattern, rest):
                yield start + length, label

    def _spell(self, word: str) -> str:
        """The listed word behind one that is drawn out, such as "heyyy"."""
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
    return _REPEATED_LETTER.sub(r"\1", word)
