"""Compiles the patterns in `data/record.yaml`, and normalises text into the form that they expect."""

import re
from typing import Any

from gateway.memory.text.terms import fold
from gateway.patterns import deferred
from gateway.resources import load_data

DATA: dict[str, Any] = load_data("record")

_NAME = re.compile("@(" + "|".join(sorted(DATA["words"], key=len, reverse=True)) + ")")
# `fold` does not convert the particle 著, because Simplified Chinese also uses that character.
_VARIANTS = str.maketrans("’‘著妳", "''着你")


def pattern(source: str | list[str]) -> re.Pattern[str]:
    """Compiles one regular expression, or an alternation of several, expanding each `@name`."""
    text = source if isinstance(source, str) else "|".join(f"(?:{each})" for each in source)
    while _NAME.search(text):
        text = _NAME.sub(lambda name: DATA["words"][name[1]], text)
    return deferred(text.replace("\n", ""), re.ASCII)


_CONTRACTIONS = [(pattern(short), full) for short, full in DATA["contractions"].items()]
_ANY_CONTRACTION = re.compile(r"'|\b(?:im|ive|cannot|gonna)\b|nt\b|本人|俺", re.ASCII)
_FILLER = pattern(DATA["filler"])
MACHINE = pattern(DATA["machine"])
"""Matches text that a program sent in the user's role."""
_SMALL_TALK = pattern(DATA["small_talk"])


def is_small_talk(text: str) -> bool:
    return bool(_SMALL_TALK.match(fold_aligned(text)))


def fold_aligned(text: str) -> str:
    """Converts text to lower case and Simplified Chinese, preserving every character's offset."""
    folded = fold(text)
    if len(folded) != len(text):
        folded = "".join(one if len(one := fold(character)) == 1 else character for character in text)
    return folded.translate(_VARIANTS)


def normalise(folded: str) -> str:
    """Expands contractions and drops filler and end punctuation, so that one pattern matches many phrasings.

    The text must already have passed through `fold_aligned`.
    """
    if _ANY_CONTRACTION.search(folded):
        for short, full in _CONTRACTIONS:
            folded = short.sub(full, folded)
    return _FILLER.sub("", " ".join(folded.split()).strip(" -*•.,;:!?。、~…—–")).strip()
