"""The patterns of `data/record.yaml`, and text in the form that they expect."""

import re
from typing import Any

from gateway.memory.terms import fold
from gateway.resources import load_data

DATA: dict[str, Any] = load_data("record")

_NAME = re.compile("@(" + "|".join(sorted(DATA["words"], key=len, reverse=True)) + ")")
# Folding leaves the particle 著 alone, since Simplified has that character too.
_VARIANTS = str.maketrans("’‘著妳", "''着你")


def pattern(source: str | list[str]) -> re.Pattern[str]:
    """One expression, or a choice among several, with each `@name` filled in."""
    text = source if isinstance(source, str) else "|".join(f"(?:{each})" for each in source)
    while _NAME.search(text):
        text = _NAME.sub(lambda name: DATA["words"][name[1]], text)
    return re.compile(text.replace("\n", ""), re.ASCII)


_CONTRACTIONS = [(pattern(short), full) for short, full in DATA["contractions"].items()]
_ANY_CONTRACTION = re.compile(r"'|\b(?:im|ive|cannot|gonna)\b|nt\b|本人|俺", re.ASCII)
_FILLER = pattern(DATA["filler"])


def level(text: str) -> str:
    """Lower case and Simplified characters, with each character still in its place."""
    folded = fold(text)
    if len(folded) != len(text):
        folded = "".join(one if len(one := fold(character)) == 1 else character for character in text)
    return folded.translate(_VARIANTS)


def spell_out(levelled: str) -> str:
    """Levelled text with no contraction, filler or end mark, so that one pattern serves many phrasings."""
    if _ANY_CONTRACTION.search(levelled):
        for short, full in _CONTRACTIONS:
            levelled = short.sub(full, levelled)
    return _FILLER.sub("", " ".join(levelled.split()).strip(" -*•.,;:!?。、~…—–")).strip()
