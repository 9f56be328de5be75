"""Compiles the word lists of `data/cues.yaml` into patterns that match folded text."""

import re
from dataclasses import dataclass, fields

from gateway.memory.text.terms import is_pair, is_unspaced, terms
from gateway.resources import load_data


@dataclass(frozen=True)
class Cues:
    own: re.Pattern[str]
    wishing: re.Pattern[str]
    requesting: re.Pattern[str]
    advising: re.Pattern[str]
    first_person: re.Pattern[str]
    asking: re.Pattern[str]
    leaning: re.Pattern[str]
    wants_time: re.Pattern[str]
    looking_ahead: re.Pattern[str]
    between: re.Pattern[str]
    since: re.Pattern[str]
    time: re.Pattern[str]
    continuing: re.Pattern[str]
    listing: re.Pattern[str]


def _pattern(listing: str) -> re.Pattern[str]:
    words = [re.escape(word).replace("_", " ") for word in listing.split()]
    spaced, unspaced = "|".join(filter(str.isascii, words)), "|".join(word for word in words if not word.isascii())
    return re.compile(rf"\b(?:{spaced})\b|{unspaced}", re.ASCII)


_LISTS = load_data("cues")
CUES = Cues(*(_pattern(_LISTS[field.name]) for field in fields(Cues)))
FRAMING = frozenset(terms(_LISTS["framing"]))
AGREEING = frozenset(terms(_LISTS["agreeing"]))
CHATTER = frozenset(terms(_LISTS["chatter"]))
COMMON = frozenset(terms(_LISTS["common"]))
_CHARACTER_WORTH = 0.4


def tells(term: str) -> float:
    """Returns how much a term says of a text's subject: 1 for most words, 0 for a common one or a small number."""
    if term in COMMON or (term.isdigit() and len(term) <= 2):
        return 0.0
    if is_unspaced(term) and not is_pair(term):
        return _CHARACTER_WORTH
    return 1.0
