"""Extracts the keywords used to compare a memory with a conversation."""

from collections.abc import Sequence

from gateway.memory.search.cues import tells
from gateway.memory.text.terms import is_unspaced, terms

MAX_KEYWORDS = 15
_MAX_CHARACTERS = 400
_MAX_EARLIER_TURNS = 4


def keywords(text: str) -> list[str]:
    """Returns the distinct search terms, in order.

    Single Chinese characters are too common, so they count only if there are no longer terms.
    """
    found = dict.fromkeys(terms(text))
    return [term for term in found if len(term) > 1] or [term for term in found if is_unspaced(term)]


def subjects(text: str) -> frozenset[str]:
    """Returns the keywords that say what a text is about."""
    return frozenset(term for term in keywords(text) if tells(term))


def context_keywords(prompt: str, earlier: Sequence[str]) -> frozenset[str]:
    """Returns the prompt's first keywords, topped up from the preceding turns."""
    found: dict[str, None] = {}
    for text in (prompt, *reversed(earlier[-_MAX_EARLIER_TURNS:])):
        found |= dict.fromkeys(keywords(text[:_MAX_CHARACTERS]))
        if len(found) >= MAX_KEYWORDS:
            break
    return frozenset(list(found)[:MAX_KEYWORDS])
