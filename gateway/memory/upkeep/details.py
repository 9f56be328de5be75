"""Finds a memory's names, numbers and dates, and normalises what it says.

A doubtful word counts as a detail, which only makes compression keep more.
"""

import datetime as dt
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.language.sentences import sentences
from gateway.language.terms import HAN, fold, terms
from gateway.language.traits import derive
from gateway.memory.store import Memory
from gateway.memory.write.duplicates import wording
from gateway.resources import deferred, word_lists

Kind = Literal["name", "number", "date"]

_WORDS = word_lists("compress")
_NUMBERS, _MONTHS, _WEEKDAYS, _RELATIVE_DAYS, _OPENERS, _NOT_NUMBERS, _HABITS = (
    frozenset(_WORDS[name].split())
    for name in ("numbers", "months", "weekdays", "relative_days", "openers", "not_numbers", "habits")
)
_LOOSE_NUMBERS = frozenset(_WORDS["loose_numbers"].split())
_NEVER_NAMES = frozenset(_WORDS["never_names"].split())
_LETTER = rf"[^\W_{HAN}\u3040-\u30ff\uac00-\ud7a3]"
# A sign, a currency and inner punctuation are part of the word: -5, $1,200.50, 09:30, MQT-5821, ann@example.org.
_WORD = deferred(rf"(?:(?<!\w)[-+](?=\d))?[$€£¥]?{_LETTER}+(?:[-.,:/@_'’+$]{_LETTER}+)*[%°]?")
_MEASURE = re.compile(r" ?(?:[ap]m|[kcm]?m|[km]?g|m?l|°[cf]|[kmgt]b)\b|[年月日号號点點分元块塊岁歲楼樓]", re.IGNORECASE)
_NUMERALS = "零〇一二三四五六七八九十百千万亿两半"
_UNIT = "(?:周|星期|礼拜)"
_CHINESE = deferred(
    "|".join(
        [
            *sorted((word for word in _NOT_NUMBERS if not word.isascii()), key=len, reverse=True),
            rf"(?P<date>[上下这本]?个?{_UNIT}[一二三四五六日天末]|[上下这本]个?(?:{_UNIT}|月)|"
            + "|".join(sorted(word for word in _RELATIVE_DAYS if not word.isascii()))
            + ")",
            rf"(?P<number>[{_NUMERALS}]+[{HAN}]?)",
            rf"(?P<name>[「『《“][^」』》”\n]{{1,20}}[」』》”]|(?<![{_WORDS['not_before_names']}])"
            rf"[{_WORDS['surnames']}](?!谢)[{HAN}](?:(?![{_WORDS['after_names']}])[{HAN}])?)",
        ]
    )
)
_RELATIVE_PERIOD = re.compile(
    r"\b(?:next|last|this) (?:week(?:end)?|month|year|night|morning|evening)\b", re.IGNORECASE
)

HALF_LIFE_DAYS = 180
MIN_DECAY = 0.25
"""Age reduces a weight to this fraction at the lowest, so an old memory is not cut again and again."""

TRANSIENT_TYPES = frozenset(_WORDS["passing_types"])


@dataclass(frozen=True, slots=True)
class Detail:
    """Holds a name, number or date as it is written in a text."""

    written: str
    kind: Kind
    sure: bool = True
    """Is false for a capitalised word that starts a sentence, and for an ambiguous number word such as "one"."""

    @property
    def key(self) -> str:
        """Returns a form that is equal for two spellings of one detail. Case matters only in a code, such as aB3."""
        is_code = self.kind == "number" and not self.written.isalpha() and self.written.isascii()
        return self.written.replace(" ", "") if is_code else fold(self.written)


def details(text: str, people: Sequence[str] = ()) -> list[Detail]:
    """Returns the text's details, without duplicates. `people` lists words that are known to be names."""
    known = {word for name in people for word in name.split()}
    found = [detail for sentence in sentences(text) for detail in _spaced_details(sentence, known)]
    found += [Detail(match[0], "date") for match in _RELATIVE_PERIOD.finditer(text)]
    if not text.isascii():
        found += _chinese_details(text)
        people = [*people, *(name for name in derive(text).people if not name.isascii())]
    names = [detail.written for detail in found if detail.kind == "name"]
    found += [
        Detail(name, "name")
        for name in people
        if name in text and not name.isascii() and not any(name in each for each in names)
    ]
    unique: dict[str, Detail] = {}
    for detail in found:
        if detail.sure or detail.key not in unique:
            unique[detail.key] = detail
    return list(unique.values())


def missing(wanted: Iterable[Detail], text: str) -> list[Detail]:
    """Returns the details that `text` lacks. Only whole words match, so 17 is not found in 417, nor Ann in Anna."""
    wanted = list(wanted)
    if not wanted:
        return []
    folded, keys = fold(text), keys_in(text)
    return [
        detail
        for detail in wanted
        if detail.key not in keys and not (detail.kind == "name" and _is_phrase(detail) and detail.key in folded)
    ]


def keys_in(text: str) -> set[str]:
    """Returns the key of each detail in the text, plus each word, since another text may use that word as a name."""
    return {detail.key for detail in details(text)} | {_without_possessive(word) for word in _WORD.findall(fold(text))}


def has_relative_date(found: Iterable[Detail], text: str) -> bool:
    """Returns whether a date is relative to when it was said, like "tomorrow" or "on Friday" but not "every Friday"."""
    if not any(detail.kind == "date" and detail.key not in _MONTHS for detail in found):
        return False
    folded = fold(text)
    return "每" not in folded and _HABITS.isdisjoint(_WORD.findall(folded))


def _is_phrase(detail: Detail) -> bool:
    return not _WORD.fullmatch(detail.written)


def _without_possessive(word: str) -> str:
    return word.removesuffix("'s").removesuffix("’s")


def _spaced_details(sentence: str, people: Collection[str]) -> Iterator[Detail]:
    """Yields the details of a sentence in a language that puts spaces between words."""
    measure_end = 0
    for index, match in enumerate(_WORD.finditer(sentence)):
        if match.end() <= measure_end:
            continue
        word = _without_possessive(match[0])
        lower = word.lower()
        if any(map(str.isdigit, word)):
            measure = _MEASURE.match(sentence, match.end())
            measure_end = measure.end() if measure else 0
            yield Detail(word + (measure[0] if measure else ""), "number")
        elif lower in _RELATIVE_DAYS or lower.removesuffix("s") in _WEEKDAYS or (lower in _MONTHS and word != "may"):
            yield Detail(word, "date")
        elif lower.partition("-")[0] in _NUMBERS:
            yield Detail(word, "number", lower not in _LOOSE_NUMBERS)
        elif "@" in word or (word != lower and not _is_capitalised_by_rule(lower.replace("’", "'"), index)):
            yield Detail(word, "name", index > 0 or not word.istitle() or word in people)


def _is_capitalised_by_rule(lower: str, index: int) -> bool:
    return lower.partition("'")[0] in _NEVER_NAMES or (index == 0 and lower in _OPENERS)


def _chinese_details(text: str) -> Iterator[Detail]:
    folded = fold(text)
    # Folding rarely changes a text's length. If it did not, details keep their original script (simplified or
    # traditional).
    source = text if len(folded) == len(text) else folded
    kinds: tuple[Kind, ...] = ("name", "number", "date")
    for match in _CHINESE.finditer(folded):
        written = source[match.start() : match.end()]
        sure = not match["number"] or (
            match[0][0] not in _LOOSE_NUMBERS or match[0][-1] in _NUMERALS or len(written) > 2
        )
        yield from (Detail(written, kind, sure) for kind in kinds if match[kind])


@dataclass(frozen=True, slots=True)
class Comparable:
    """Holds a memory together with the normalised forms used to compare it."""

    memory: Memory
    weight: float
    """Holds the compression weight, decayed by age."""
    details: tuple[Detail, ...]
    wording: str
    """Is equal for two texts that say the same."""
    terms: frozenset[str]
    day: dt.date | None
    """Holds the recording day if the memory is about that day, since the same words on another day are another fact."""

    @property
    def figures(self) -> frozenset[str]:
        """Returns the keys of the statement's numbers and dates."""
        return frozenset(detail.key for detail in self.details if detail.kind != "name")

    @property
    def meaning(self) -> tuple[object, ...]:
        """Returns a key that is equal for duplicates, and only for them."""
        return self.wording, self.figures, self.day

    def includes(self, other: "Comparable") -> bool:
        """Returns whether this statement contains all of the other's sentences, and more."""
        longer = len(self.wording) > len(other.wording)
        return longer and other.wording in self.wording and other.figures <= self.figures and self.day == other.day


def read_statement(memory: Memory, now: dt.datetime) -> Comparable:
    found = details(memory.text, memory.people)
    is_transient = memory.type in TRANSIENT_TYPES or has_relative_date(found, memory.text)
    return Comparable(
        memory,
        decayed_weight(memory, now),
        tuple(found),
        wording(memory.text),
        frozenset(terms(memory.text)),
        memory.time.date() if is_transient else None,
    )


def age_days(memory: Memory, now: dt.datetime) -> float:
    return max(0.0, (now - memory.time) / dt.timedelta(days=1))


def decayed_weight(memory: Memory, now: dt.datetime) -> float:
    return memory.compression_weight * max(MIN_DECAY, float(0.5 ** (age_days(memory, now) / HALF_LIFE_DAYS)))
