"""The names, numbers and dates in a text. In doubt a word counts as one, which only makes compression keep more."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.memory.compress.cut import sentences
from gateway.memory.lexicon import HAN
from gateway.memory.terms import fold
from gateway.memory.traits import derive
from gateway.resources import load_data

Kind = Literal["name", "number", "date"]

_WORDS = load_data("compress")
_NUMBERS, _MONTHS, _WEEKDAYS, _RELATIVE_DAYS, _OPENERS, _NOT_NUMBERS, _HABITS = (
    frozenset(_WORDS[name].split())
    for name in ("numbers", "months", "weekdays", "relative_days", "openers", "not_numbers", "habits")
)
_LOOSE_NUMBERS = frozenset(_WORDS["loose_numbers"].split())
_NEVER_NAMES = frozenset(_WORDS["never_names"].split())
_LETTER = rf"[^\W_{HAN}\u3040-\u30ff\uac00-\ud7a3]"
# A sign, a currency and inner punctuation belong to the word: -5, $1,200.50, 09:30, MQT-5821, ann@example.org.
_WORD = re.compile(rf"(?:(?<!\w)[-+](?=\d))?[$€£¥]?{_LETTER}+(?:[-.,:/@_'’+$]{_LETTER}+)*[%°]?")
_MEASURE = re.compile(r" ?(?:[ap]m|[kcm]?m|[km]?g|m?l|°[cf]|[kmgt]b)\b|[年月日号號点點分元块塊岁歲楼樓]", re.IGNORECASE)
_NUMERALS = "零〇一二三四五六七八九十百千万亿两半"
_UNIT = "(?:周|星期|礼拜)"
_CHINESE = re.compile(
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
_SHIFTED = re.compile(r"\b(?:next|last|this) (?:week(?:end)?|month|year|night|morning|evening)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Detail:
    written: str
    kind: Kind
    sure: bool = True
    """Not so for a capital at the start of a sentence, or a number word that is as often none, such as "one"."""

    @property
    def key(self) -> str:
        """The same for two spellings of one detail. Letter case counts only in a code, such as aB3."""
        is_code = self.kind == "number" and not self.written.isalpha() and self.written.isascii()
        return self.written.replace(" ", "") if is_code else fold(self.written)


def details(text: str, people: Sequence[str] = ()) -> list[Detail]:
    """Each detail once. `people` are names that are known to be names."""
    known = {word for name in people for word in name.split()}
    found = [detail for sentence in sentences(text) for detail in _spaced(sentence, known)]
    found += [Detail(match[0], "date") for match in _SHIFTED.finditer(text)]
    if not text.isascii():
        found += _chinese(text)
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
    """The details that `text` does not hold. 17 is not found in 417, nor Ann in Anna."""
    wanted = list(wanted)
    if not wanted:
        return []
    folded, held = fold(text), keys_in(text)
    return [
        detail
        for detail in wanted
        if detail.key not in held and not (detail.kind == "name" and _is_phrase(detail) and detail.key in folded)
    ]


def keys_in(text: str) -> set[str]:
    """The key of each detail in the text, and each word, which may be another text's name."""
    return {detail.key for detail in details(text)} | {_bare(word) for word in _WORD.findall(fold(text))}


def names_a_near_day(found: Iterable[Detail], text: str) -> bool:
    """Whether a date depends on when it was said, as "tomorrow" and "on Friday" do, and "every Friday" does not."""
    if not any(detail.kind == "date" and detail.key not in _MONTHS for detail in found):
        return False
    folded = fold(text)
    return "每" not in folded and _HABITS.isdisjoint(_WORD.findall(folded))


def _is_phrase(detail: Detail) -> bool:
    return not _WORD.fullmatch(detail.written)


def _bare(word: str) -> str:
    return word.removesuffix("'s").removesuffix("’s")


def _spaced(sentence: str, people: Collection[str]) -> Iterator[Detail]:
    measured = 0
    for place, match in enumerate(_WORD.finditer(sentence)):
        if match.end() <= measured:
            continue
        word = _bare(match[0])
        lower = word.lower()
        if any(map(str.isdigit, word)):
            measure = _MEASURE.match(sentence, match.end())
            measured = measure.end() if measure else 0
            yield Detail(word + (measure[0] if measure else ""), "number")
        elif lower in _RELATIVE_DAYS or lower.removesuffix("s") in _WEEKDAYS or (lower in _MONTHS and word != "may"):
            yield Detail(word, "date")
        elif lower.partition("-")[0] in _NUMBERS:
            yield Detail(word, "number", lower not in _LOOSE_NUMBERS)
        elif "@" in word or (word != lower and not _is_capitalised_by_rule(lower.replace("’", "'"), place)):
            yield Detail(word, "name", place > 0 or not word.istitle() or word in people)


def _is_capitalised_by_rule(lower: str, place: int) -> bool:
    return lower.partition("'")[0] in _NEVER_NAMES or (place == 0 and lower in _OPENERS)


def _chinese(text: str) -> Iterator[Detail]:
    folded = fold(text)
    # Folding seldom changes a text's length. Where it does not, a detail keeps the script that it was written in.
    source = text if len(folded) == len(text) else folded
    kinds: tuple[Kind, ...] = ("name", "number", "date")
    for match in _CHINESE.finditer(folded):
        written = source[match.start() : match.end()]
        sure = not match["number"] or (
            match[0][0] not in _LOOSE_NUMBERS or match[0][-1] in _NUMERALS or len(written) > 2
        )
        yield from (Detail(written, kind, sure) for kind in kinds if match[kind])
