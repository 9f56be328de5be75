"""Computes tags, which the index stores beside a chunk's terms. Each opens with a character that no term has."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import lru_cache

from gateway.memory.search.cues import COMMON, CUES
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.dates import Period, find_periods, nearest_occurrence
from gateway.memory.text.lexicon import HAN, Lexicon, words
from gateway.memory.text.terms import fold, terms
from gateway.resources import load_data

OPEN, DONE = "[ ]", "[x]"
"""These tags mark what is left to do, and a ticked checkbox."""

_OPEN = re.compile(r"\[ ?\]|[☐⬜🔲⏳]")
_DONE = re.compile(r"\[x\]|[☑✅✔✓]|~~")
_MAX_WORDS = 8
_MAX_DATES = 6
_MAX_PERIOD = 100
_ANY_YEAR = dt.date(2000, 6, 15)
_SHORTEST_MONTH = dt.timedelta(days=27)

_QUOTED = re.compile(r"[\"“「『《]([^\"“”「」『』《》\n]{2,40})[\"”」』》]|(?<!\w)['‘]([^'‘’\n]{2,40})['’](?!\w)")
_DEFINED = re.compile(
    r"\W{0,4}?(?:\*\*([^*\n]{2,40})\*\*|\| ?([^|\n]{2,30})\|"
    r"|([^\n,:，：]{2,30}?)(?: [-–—=→] |——|（| means | stands for ))"
)
_NAME = re.compile(r"[A-Z][^\W\d_A-Z]{2,}")
_CHINESE_NAME = re.compile(rf"\W{{0,4}}([{load_data('traits')['surnames']}老小阿][{HAN}]{{1,2}})\W{{0,2}}[:,]")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|\d{4}-\d\d(?:-\d\d)?|^\W*\d+[.、)]")
_TITLE_PARTS = re.compile(r" [-–—/&|+] | and |[:：,，、]")
_BROAD = load_data("broad")
_HEADINGS = Lexicon({name: kind["headings"] for name, kind in _BROAD["kinds"].items()})
_UNFINISHED = Lexicon({OPEN: _BROAD["unfinished"]}, negatable=True)
_LONGEST_LABEL = 30


def of_chunk(chunk: Chunk, titles: tuple[str, ...], *, spoken: bool) -> set[str]:
    """Returns the tags of a chunk that stands under `titles`. A turn of a conversation defines nothing."""
    lowered = fold(chunk.text)
    found = {*_of_titles(titles), *(() if spoken else _defined(chunk.text))}
    if len(chunk.lead) <= _LONGEST_LABEL and not chunk.lead.startswith("|"):
        found.update(map(section_for, _HEADINGS.labels(words(chunk.lead))))
    if _DONE.match(lowered):
        found.add(DONE)
    elif _OPEN.match(lowered) or (not spoken and _UNFINISHED.labels(words(chunk.text))):
        found.add(OPEN)
    if not spoken and (CUES.time.search(lowered) or any(map(str.isdigit, lowered))):
        found.update(_dates(chunk))
    return found


def phrases(text: str) -> list[str]:
    """Returns the tag of each run of words in a prompt, to look up among the phrases that the notes define."""
    said = _plain_words(text)
    ends = ((start, end) for start in range(len(said)) for end in range(start + 1, start + _MAX_WORDS + 1))
    return [f"={' '.join(said[start:end])}" for start, end in ends if end <= len(said)]


def section_for(kind: str) -> str:
    """Returns the tag of the sections whose headings mark them as what one kind of broad request wants."""
    return f"#{kind}"


def mentioning(period: Period) -> list[str]:
    """Returns the tags of the chunks that name a day in the period."""
    length = (period.last - period.first).days + 1
    days = [period.first + dt.timedelta(days=n) for n in range(min(length, _MAX_PERIOD))]
    months = ["@%Y-%m", "@%m"] if period.last - period.first >= _SHORTEST_MONTH else []
    return [day.strftime(form) for day in days for form in ("@%Y-%m-%d", "@%m-%d", *(months * (day.day == 15)))]


def _dates(chunk: Chunk) -> Iterator[str]:
    """Yields the days and months that the text names. In an undated note, "14 January" holds for every year."""
    for period in find_periods(chunk.text, chunk.date or _ANY_YEAR)[:_MAX_DATES]:
        length = period.last - period.first
        form = "%m-%d" if not length else "%m" if _SHORTEST_MONTH <= length <= dt.timedelta(days=30) else ""
        if form and chunk.date:
            yield nearest_occurrence(period, chunk.date, chunk.text).first.strftime(f"@%Y-{form}")
        elif form and period.repeats != "weekly":
            yield period.first.strftime(f"@{form}" if period.repeats else f"@%Y-{form}")


def _defined(text: str) -> Iterator[str]:
    """Yields what a line puts in quotes, and the label that opens it, with each part of a person's name."""
    found = [quoted[0][1:-1] for quoted in _QUOTED.finditer(text) if not (quoted.start() and _is_common(quoted[0]))]
    if opening := _DEFINED.match(text):
        label = "".join(opening.groups(""))
        is_name = label.istitle() and ":" not in text[: opening.end() + 1] and len(label.split()) <= 3
        parts = _NAME.findall(label) if is_name else []
        found += [name for name in (label, *parts) if not _is_common(name)]
    if name := _CHINESE_NAME.match(fold(text)):
        found.append(name[1])
    return filter(None, map(_phrase, found))


@lru_cache(1024)
def _of_titles(titles: tuple[str, ...]) -> frozenset[str]:
    parts = (part for title in titles for part in (title, *_TITLE_PARTS.split(_ASIDE.sub(" ", title))))
    names = (_phrase(part) for part in parts if not _is_common(part))
    kinds = (section_for(kind) for title in titles for kind in _HEADINGS.labels(words(title)))
    return frozenset({*filter(None, names), *kinds})


def _is_common(text: str) -> bool:
    """Returns whether a text is one common word, such as "Work" or 任务, which names nothing by itself."""
    said = _plain_words(_ASIDE.sub(" ", text))
    if len(said) == 1:
        return COMMON.issuperset(terms(said[0]))
    return not text.isascii() and "".join(said) in COMMON


def _phrase(text: str) -> str:
    said = _plain_words(_ASIDE.sub(" ", text))
    phrase = " ".join(said)
    telling = any(not term.isdigit() for term in terms(text)) and len(phrase) > 1
    return f"={phrase}" if telling and len(said) <= _MAX_WORDS else ""


def _plain_words(text: str) -> list[str]:
    return [word for word in words(re.sub(r"['’]s\b", "", text)) if word.isalnum()]
