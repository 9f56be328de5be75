"""Computes what the index stores for a chunk: its terms, and a row of features for ranking."""

import datetime as dt
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from gateway import tokens
from gateway.cache import cached
from gateway.digest import digest
from gateway.language.chunk import Chunk
from gateway.language.dates import Period, find_periods, nearest_occurrence
from gateway.language.terms import HAN, Lexicon, chinese_share, fold, terms, words
from gateway.memory.index.question import CHATTER, COMMON, CUES
from gateway.resources import word_lists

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
_CHINESE_NAME = re.compile(rf"\W{{0,4}}([{word_lists('traits')['surnames']}老小阿][{HAN}]{{1,2}})\W{{0,2}}[:,]")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|\d{4}-\d\d(?:-\d\d)?|^\W*\d+[.、)]")
_TITLE_PARTS = re.compile(r" [-–—/&|+] | and |[:：,，、]")
_BROAD = word_lists("broad")
_HEADINGS = Lexicon({name: kind["headings"] for name, kind in _BROAD["kinds"].items()})
_UNFINISHED = Lexicon({OPEN: _BROAD["unfinished"]}, negatable=True)
_LONGEST_LABEL = 30

COLUMNS = np.dtype(
    [
        ("key", "i8"),
        ("wording", "i8"),
        ("subject", "i8"),
        ("section", "i4"),
        ("day", "i4"),
        ("tokens", "i4"),
        ("length", "f4"),
        ("novelty", "f4"),  # how much it says that its section has not said yet, for its size
        ("telling", "i1"),  # up for names, figures and a speaker's own news; down for a question
        ("chatter", "f4"),  # 1 for a turn of a conversation that says nothing, falling as it says more
        ("chinese", "?"),
        ("spoken", "?"),  # a turn of a conversation
        ("continues", "?"),  # goes on from the chunk before
        ("asks", "?"),
        ("timed", "?"),
        ("superseded", "?"),
        ("curated", "?"),  # stands in MEMORY.md
    ],
    align=True,
)
TERM_UNIT = 2
"""A term in the chunk's own text counts this much, and one in its headings or parent line counts 1."""

_MARKER_TOKENS = 1
_LENGTH_DISCOUNT = 0.8
_CHATTER_FALL = 0.1
_TURNS_OF_A_SPEAKER = 3
# A shorter text, such as "Status: done", says different things under different headings.
_STANDS_ALONE_BYTES = 30
_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_LABEL = re.compile(
    rf"(?:{_CLOCK} (?:- )?)?[*_]{{0,2}}([^\W\d_]{{1,20}}(?: [A-Z]\w{{1,20}})?)[*_]{{0,2}}(?: {_CLOCK})?[:：]"
)
_SUBJECT = re.compile(r"[*_\[]{0,2}([A-Z][^\W\d_]+|[^\W\d_]{2,3}$)")
_NOTION_ID = re.compile(r" [0-9a-f]{32}$")
_GENERIC = r"(?:long.term )?memor(?:y|ies)(?:_full)?(?:\.md)?|notes|index|readme|(?:长期)?记忆|笔记"
_NO_TOPIC = re.compile(rf"\W*(?:{_GENERIC})(?:\W+(?:{_GENERIC}))?\W*")

_DATE_CHARACTERS = frozenset("年月日号星期周一二三四五六七八九十记志会话")
_DATE_WORDS = frozenset(terms(word_lists("cues")["dating"]))

_PROPER = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|\d")


def _tags_of(chunk: Chunk, titles: tuple[str, ...], *, spoken: bool) -> set[str]:
    """Returns the tags of a chunk that stands under `titles`. A turn of a conversation defines nothing."""
    lowered = fold(chunk.text)
    found = {*_of_titles(titles), *(() if spoken else _defined(chunk.text))}
    if len(chunk.lead) <= _LONGEST_LABEL and not chunk.lead.startswith("|"):
        found.update(map(section_for, _HEADINGS.labels(words(chunk.lead))))
    if _DONE.match(lowered):
        found.add(DONE)
    elif _OPEN.match(lowered) or (not spoken and _UNFINISHED.labels(words(chunk.text))):
        found.add(OPEN)
    if not spoken and (CUES["time"].search(lowered) or any(map(str.isdigit, lowered))):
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
    tags = []
    for number in range(min(length, _MAX_PERIOD)):
        day = period.first + dt.timedelta(days=number)
        tags += [day.strftime("@%Y-%m-%d"), day.strftime("@%m-%d")]
        if day.day == 15 and period.last - period.first >= _SHORTEST_MONTH:
            tags += [day.strftime("@%Y-%m"), day.strftime("@%m")]
    return tags


def _dates(chunk: Chunk) -> Iterator[str]:
    """Yields the days and months that the text names. In an undated note, "14 January" holds for every year."""
    for period in find_periods(chunk.text, chunk.date or _ANY_YEAR)[:_MAX_DATES]:
        length = period.last - period.first
        if not length:
            form = "%m-%d"
        elif _SHORTEST_MONTH <= length <= dt.timedelta(days=30):
            form = "%m"
        else:
            continue
        if chunk.date:
            yield nearest_occurrence(period, chunk.date, chunk.text).first.strftime(f"@%Y-{form}")
        elif period.repeats != "weekly":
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


@cached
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


def describe(chunks: Sequence[Chunk], first_slot: int) -> Iterator[tuple[tuple[float, ...], Counter[str]]]:
    """Yields the features and the term and tag counts of each chunk of one file."""
    labels = [match[1] if (match := _LABEL.match(chunk.text)) else "" for chunk in chunks]
    speakers = {label for label, turns in Counter(labels).items() if label and turns >= _TURNS_OF_A_SPEAKER}
    chatter = CHATTER.union(*map(terms, speakers))
    section = first_slot
    said: set[str] = set()
    label = ""
    for at, chunk in enumerate(chunks):
        if at and (chunk.headings != chunks[at - 1].headings or chunk.traits):
            section, said = first_slot + at, set()
        own, lowered = terms(chunk.text), fold(chunk.text)
        counts = Counter(own * TERM_UNIT)
        counts.update(_context_terms(_context(chunk)))
        cut_off = at > 0 and chunk.start == chunks[at - 1].end
        label = label if cut_off else labels[at]
        size = tokens.count(chunk.text) + _MARKER_TOKENS
        spoken = label in speakers
        # In a chat, people leave out the question mark.
        asks = "?" in lowered or (spoken and bool(CUES["asking"].match(lowered.partition(":")[2].lstrip())))
        specific = any(word not in speakers for word in _PROPER.findall(chunk.text))
        row = (
            hash(chunk.key),
            wording(chunk),
            _subject(label.title() if spoken else label or chunk.text),
            section,
            chunk.date.toordinal() if chunk.date else 0,
            size,
            len(own),
            math.log((1 + len(set(own) - said)) / size**_LENGTH_DISCOUNT),
            specific + (spoken and bool(CUES["first_person"].search(lowered))) - asks,
            spoken * _CHATTER_FALL ** len(set(own) - chatter),
            chinese_share(chunk.text) > 0.5,
            spoken,
            spoken or cut_off or bool(CUES["continuing"].match(lowered)),
            asks,
            bool(CUES["time"].search(lowered)),
            bool(chunk.traits and chunk.traits.superseded),
            chunk.path.lower() == "memory.md",
        )
        counts.update(_tags_of(chunk, _titles(chunk), spoken=spoken))
        said.update(own)
        yield row, counts


def passage(chunk: Chunk) -> str:
    """Returns the text that is embedded for a chunk."""
    context = _context(chunk)
    return f"{context}: {chunk.text}" if context else chunk.text


def wording(chunk: Chunk) -> int:
    """Returns a number that the copies of one text share, wherever they stand. It is the same in every process."""
    text = " ".join(fold(chunk.text).split()).rstrip(".。")
    stands_alone = len(text.encode("utf-8", "replace")) >= _STANDS_ALONE_BYTES
    context = chunk.lead if stands_alone else _context(chunk)
    outdated = "superseded" if chunk.traits and chunk.traits.superseded else ""
    return int(digest(text, context, outdated)[:15], 16)


def topics(chunk: Chunk) -> tuple[str, ...]:
    """Returns the headings that name a chunk's topic, leaving out dates and generic file titles."""
    return _topics(chunk.headings)


@cached
def _topics(titles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        title for title in dict.fromkeys(titles) if not _NO_TOPIC.fullmatch(fold(title)) and not _is_date(title)
    )


def _is_date(title: str) -> bool:
    """Returns whether a title says only when, as "Monday 8 May 2023" does and "Studio (2023-05-08)" does not."""
    words = {term for term in terms(title) if term.isalpha() and not set(term) <= _DATE_CHARACTERS}
    return words <= _DATE_WORDS and bool(find_periods(title))


def _titles(chunk: Chunk) -> tuple[str, ...]:
    return () if chunk.traits else _topics((_title(chunk.path), *chunk.headings))


def _context(chunk: Chunk) -> str:
    return ", ".join(filter(None, (*_titles(chunk)[-3:], chunk.lead)))


def _title(path: str) -> str:
    """Returns the file's name without a Notion id. In a vault, that is the note's title."""
    return _NOTION_ID.sub("", PurePosixPath(path).stem)


@cached
def _context_terms(context: str) -> frozenset[str]:
    return frozenset(terms(context))


def _subject(text: str) -> int:
    opening = _SUBJECT.match(text)
    found = terms(opening[1]) if opening else []
    return subject_id(max(found, key=len)) if found else 0


def subject_id(term: str) -> int:
    """Returns a number for a term. Unlike `hash`, it is the same in every process, so it can be saved."""
    return zlib.crc32(term.encode("utf-8", "surrogatepass"))
