"""Finds the terms that may replace a prompt's term in the notes: misspellings and more specific words."""

from functools import lru_cache
from string import ascii_lowercase

from gateway.memory.search.index import Index
from gateway.memory.text.terms import terms
from gateway.resources import load_data

# Shorter words are mostly one letter away from some other word. A swap of two letters seldom makes another word.
_SHORTEST_SWAPPED, _SHORTEST, _LONGEST = 4, 5, 20
_MAX_SLIPS_IN_NOTES = 2


def _terms_of(listing: str) -> list[str]:
    return [term for word in listing.split() for term in (terms(word) if word.isascii() else [word[:2]])]


_RELATED = {
    term: _terms_of(particular) for general, particular in load_data("related").items() for term in _terms_of(general)
}


def related_terms(index: Index, term: str) -> list[str]:
    """Returns the terms of the index that are instances of a general term, or go with it."""
    return [other for other in index.among(_RELATED.get(term, ())) if other != term]


def other_spellings(index: Index, term: str) -> list[str]:
    """Returns what a term that memory lacks may stand for, or else the rare misspellings of it that memory holds."""
    if not (term.isascii() and term.isalpha() and _SHORTEST_SWAPPED <= len(term) <= _LONGEST):
        return []
    near = index.among(_slips(term))
    return [slip for slip in near if index.frequency(slip) <= _MAX_SLIPS_IN_NOTES] if index.frequency(term) else near


@lru_cache(32)  # each entry holds hundreds of words
def _slips(term: str) -> tuple[str, ...]:
    """Returns the words one edit away that start with the same letter, which people seldom get wrong."""
    splits = [(term[:at], term[at:]) for at in range(1, len(term))]
    slips = [head + tail[1] + tail[0] + tail[2:] for head, tail in splits[:-1]]
    if len(term) >= _SHORTEST:
        slips += [head + tail[1:] for head, tail in splits[:-1]]
        slips += [head + letter + tail for head, tail in splits for letter in ascii_lowercase]
    if len(term) > _SHORTEST:
        slips += [term[:-1], *(term + letter for letter in ascii_lowercase)]
        slips += [head + letter + tail[1:] for head, tail in splits for letter in ascii_lowercase]
    return tuple(slip for slip in dict.fromkeys(slips) if slip != term)
