"""Translates single words between English and Chinese, with `data/glossary.yaml`."""

import re

from gateway.language.terms import terms
from gateway.resources import load_data

ENGLISH_FOR: dict[str, list[str]] = {}
"""Maps each Chinese word, in Simplified characters, to English words."""
CHINESE_FOR: dict[str, list[str]] = {}
"""Maps the search term of each English word to Chinese words."""


def _add(group: list[str]) -> None:
    english = [word for word in group if word.isascii()]
    chinese = [word for word in group if not word.isascii()]
    for word in chinese:
        ENGLISH_FOR.setdefault(word, []).extend(english)
    for term in dict.fromkeys(terms(" ".join(english))):
        CHINESE_FOR.setdefault(term, []).extend(chinese)


for _group in ",".join(load_data("glossary").values()).split(","):
    _add(_group.split())

CHINESE_WORD = re.compile("|".join(sorted(ENGLISH_FOR, key=len, reverse=True)))
"""Matches the longest word of the glossary in folded text."""
