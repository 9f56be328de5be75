"""Finds phrases in a text by their fingerprints, so that the phrases themselves need not be kept.

Letter case, Chinese script, spacing, punctuation and HTML escapes make no difference, and only whole words match.
"""

import html
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gateway.digest import digest
from gateway.language.sentences import split_sentences
from gateway.language.terms import HAN, fold

ERASED = "[erased]"

_UNSPACED = f"{HAN}\u3040-\u30ff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ANCHORS = 1 << 12


class Fingerprint(NamedTuple):
    """Identifies a phrase."""

    anchor: int
    """Holds a short hash of the first word, which rules out most places in a text cheaply."""
    length: int
    """Counts the words. Each Chinese character is one."""
    digest: str


def words(text: str) -> list[str]:
    return _WORD.findall(fold(html.unescape(text)).replace("'", "").replace("’", ""))


def fingerprint(text: str) -> Fingerprint:
    found = words(text)
    return Fingerprint(_anchor(found[0]) if found else 0, len(found), _digest(found))


class Phrases:
    """Holds a set of phrases as fingerprints."""

    def __init__(self, fingerprints: Iterable[Fingerprint] = ()) -> None:
        self.fingerprints = frozenset(each for each in fingerprints if each.length)
        self._digests = {each.digest for each in self.fingerprints}
        self._lengths: defaultdict[int, set[int]] = defaultdict(set)
        for each in self.fingerprints:
            self._lengths[each.anchor].add(each.length)

    def __bool__(self) -> bool:
        return bool(self.fingerprints)

    def __contains__(self, text: str) -> bool:
        """Returns whether the whole text is one of the phrases."""
        return bool(self) and fingerprint(text) in self.fingerprints

    def occur_in(self, text: str) -> bool:
        found = words(text) if self else []
        starts = {word: lengths for word in set(found) if (lengths := self._lengths.get(_anchor(word)))}
        return any(
            _digest(found[at : at + length]) in self._digests
            for at, word in enumerate(found)
            for length in starts.get(word, ())
            if at + length <= len(found)
        )

    def blanked(self, text: str) -> str:
        """Returns the text with `ERASED` for each sentence with a phrase, or only `ERASED` if one spans sentences."""
        if not self.occur_in(text):
            return text
        kept = ""
        for piece in split_sentences(text):
            kept += piece.replace(piece.strip().rstrip("。！？；"), ERASED) if self.occur_in(piece) else piece
        return ERASED if self.occur_in(kept) else kept


def _anchor(word: str) -> int:
    return zlib.crc32(word.encode()) % _ANCHORS


def _digest(phrase: Sequence[str]) -> str:
    return digest(" ".join(phrase))[:16]
