"""The words by which a memory and a conversation are compared."""

from collections.abc import Sequence

from gateway.memory.terms import is_unspaced, terms

MOST_KEYWORDS = 15
_MOST_READ = 400
_MOST_EARLIER = 4


def keywords(text: str) -> list[str]:
    """Distinct search terms, in order. A lone Chinese character is too common to count where there are pairs."""
    found = dict.fromkeys(terms(text))
    return [term for term in found if len(term) > 1] or [term for term in found if is_unspaced(term)]


def context_keywords(prompt: str, earlier: Sequence[str]) -> frozenset[str]:
    """The first keywords of the newest words, filled up from the turns before."""
    found: dict[str, None] = {}
    for text in (prompt, *reversed(earlier[-_MOST_EARLIER:])):
        found |= dict.fromkeys(keywords(text[:_MOST_READ]))
        if len(found) >= MOST_KEYWORDS:
            break
    return frozenset(list(found)[:MOST_KEYWORDS])
