"""Compiles the patterns in `data/change.yaml`, and reads a text as the words by which it is compared."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gateway.memory.record.wording import fold_aligned, pattern
from gateway.memory.text.terms import is_pair, is_unspaced, terms
from gateway.patterns import deferred
from gateway.resources import load_data

DATA: dict[str, Any] = load_data("change")
NOTICES: dict[str, str] = DATA["notices"]
"""Holds what the model is told about changes."""
MAX_READ = 1000
"""Only this many characters of a line are compared."""
CONCEPT = "#"
"""Begins the name of a concept, which stands among a text's terms for any of several words."""

_PART = re.compile(r"%([a-z_]+|[\u4e00-\u9fff]{2})%")


def compiled(source: str | list[str]) -> re.Pattern[str]:
    """Compiles one pattern, or an alternation of several, expanding each `%name%`."""
    sources = [source] if isinstance(source, str) else source
    return pattern([_PART.sub(lambda name: DATA["parts"][name[1]], each) for each in sources])


def _phrases(listing: str) -> list[str]:
    return [phrase.strip() for phrase in listing.split(",") if phrase.strip()]


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(phrases, key=len, reverse=True)
    return deferred(
        "|".join(rf"(?<![a-z]){p}(?:s|es)?(?![a-z])" if p.isascii() else p for p in longest_first), re.ASCII
    )


_NAMED_BY = {CONCEPT + name: _phrases(entry["names"]) for name, entry in DATA["concepts"].items()}
_SHOWN_BY = {
    CONCEPT + name: _phrases(f"{entry['names']}, {entry.get('signs', '')}") for name, entry in DATA["concepts"].items()
}
_NAMES = {concept: _any_of(phrases) for concept, phrases in _NAMED_BY.items()}
_SIGNS = {concept: _any_of(phrases) for concept, phrases in _SHOWN_BY.items()}
_VALUES = {kind: compiled(source) for kind, source in DATA["values"].items()}
_KIN = compiled(DATA["kin"])
_SUFFIXES, _SHORTEST_STEM = DATA["suffixes"], 4
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][a-zà-ÿ]+")


@dataclass(frozen=True, slots=True)
class Words:
    """Holds what a text is about."""

    terms: frozenset[str]
    """Its search terms and concepts."""
    values: frozenset[tuple[str, str]]
    """The kind and spelling of each figure, weekday, language and the like."""
    kin: frozenset[str]
    """The terms of the relatives and other people whom it names by role."""
    names: frozenset[str]
    """The terms of its capitalised words, apart from the first word."""

    def has(self, term: str) -> bool:
        """Returns whether the text has a term, or one that differs by a suffix, as "applied" and "application" do."""
        return (
            term in self.terms
            or any(term + suffix in self.terms for suffix in _SUFFIXES)
            or any(
                term.removesuffix(suffix) in self.terms
                for suffix in _SUFFIXES
                if len(term) - len(suffix) >= _SHORTEST_STEM
            )
        )

    def conflicts_with(self, other: "Words") -> bool:
        """Returns whether `other` has a value of some kind for which this text gives a new one."""
        return any(kind == theirs for kind, _ in self.values - other.values for theirs, _ in other.values)


@lru_cache(4096)
def words_of(text: str) -> Words:
    text = text[:MAX_READ]
    folded = fold_aligned(text)
    concepts = (concept for concept, signs in _SIGNS.items() if signs.search(folded))
    values = {(kind, found[0].replace(",", "")) for kind, value in _VALUES.items() for found in value.finditer(folded)}
    kin = (term for found in _KIN.finditer(folded) for term in terms(found[0]) if not is_pair(term))
    names = (term for found in _CAPITALISED.finditer(text, 1) for term in terms(found[0]))
    return Words(frozenset((*terms(text), *concepts)), frozenset(values), frozenset(kin), frozenset(names))


def subject_of(text: str, idle: re.Pattern[str]) -> dict[str, float]:
    """Returns the terms that a line must have to be about `text`, with their weights.

    Words that match `idle` are left out, a concept stands in for its names, and a Chinese character counts half.
    """
    folded, found = fold_aligned(text[:MAX_READ]), dict[str, float]()
    for concept, names in _NAMES.items():
        folded, count = names.subn(" ", folded)
        found |= {concept: 1.0} if count else {}
    rest = idle.sub(" ", folded)
    written = (term for term in terms(rest) if not is_pair(term) and (not is_unspaced(term) or term in rest))
    return found | {term: 0.5 if is_unspaced(term) else 1.0 for term in written}


def share_in(subject: dict[str, float], words: Words) -> float:
    """Returns how much of a subject a text has, from 0 to 1."""
    return sum(weight for term, weight in subject.items() if words.has(term)) / (sum(subject.values()) or 1)


def search_terms(term: str) -> list[str]:
    """Returns the index's terms under which lines with this term or concept are found."""
    return [each for phrase in _SHOWN_BY[term] for each in terms(phrase)] if term.startswith(CONCEPT) else [term]


def with_new_value(old: str, new: str, denied: str) -> str:
    """Returns `old` with the one value that `new` changes, or an empty string if it is not clear which that is."""
    for value in _VALUES.values():
        was, now = ({found[0]: found.span() for found in value.finditer(fold_aligned(text))} for text in (old, new))
        given = [span for spelling, span in now.items() if spelling not in was]
        changed = [spelling for spelling in was if spelling in denied] or [each for each in was if each not in now]
        is_only_value = len(words_of(new).values - words_of(old).values) == 1
        if is_only_value and len(given) == len(changed) == 1 and fold_aligned(old).count(changed[0]) == 1:
            start, end = was[changed[0]]
            return old[:start] + new[slice(*given[0])] + old[end:]
    return ""


def without_values(text: str, kinds: Iterable[str]) -> str:
    """Returns the text with an ellipsis in place of each value of these kinds."""
    for kind in kinds:
        for found in reversed(list(_VALUES[kind].finditer(fold_aligned(text)))):
            text = f"{text[: found.start()]}…{text[found.end() :]}"
    return text
