"""Builds the index of a Markdown file, which says what it holds and where, without quoting every entry."""

import datetime as dt
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from gateway.language.chunk import Chunk, is_promoted, without_marks
from gateway.language.dates import leading_date
from gateway.language.markdown import Document, is_file_title
from gateway.language.terms import HAN, fold, terms
from gateway.language.traits import is_outdated
from gateway.resources import load_data, pattern, word_lists

USUAL_CHARACTERS = 500
"""The index has this length by default, or more if that is needed to give every heading `MIN_KEYWORDS`."""
MAX_CHARACTERS = 12_000
"""Past this, even the default index drops its deepest headings."""
MIN_KEYWORDS = 2
MAX_KEYWORDS = 5
MAX_TITLE_LENGTH = 100
MAX_ENTRY_LENGTH = 120
LATEST_WITHIN = dt.timedelta(days=30)
"""A second entry is one of the latest only if it is this close to the first."""
_ENTRY_READ = 120
_MAX_SAMPLED = 200

# Chinese has no spaces, but an entry tends to open with its topic, which is most often two characters long.
_WORD = re.compile(rf"(?<![\w'’-])[^\W\d_{HAN}]{{3,20}}(?![\w-])|^[{HAN}]{{2}}")
_NOT_NAMES = frozenset(word_lists("traits")["not_names"].split())
_FOOTER = pattern(rf"[\W_]*(?:{load_data('rules')['footers'].strip()})", re.UNICODE)


@dataclass
class _Section:
    title: str
    level: int
    start: int
    end: int
    entries: list[Chunk] = field(default_factory=list)
    """Lists the section's own entries that are not in the core."""


def index_of(document: Document, core: Collection[int], characters: int | None, latest: int) -> str:
    """Returns every heading with its lines and keywords, then the `latest` entries. `core` are the chunks sent."""
    facts = [index for index in range(len(document.chunks)) if _is_fact(document, index)]
    newest = [_latest_line(document.chunks[index]) for index in _latest(document, facts, latest) if index not in core]
    while characters and _length(newest) > characters // 3:
        newest.pop()
    sections = _sections(document, {index for index in facts if index not in core})
    usual, most = (characters, characters) if characters else (USUAL_CHARACTERS, MAX_CHARACTERS)
    return "\n".join([*_section_lines(sections, usual - _length(newest), most - _length(newest)), *newest])


def _is_fact(document: Document, index: int) -> bool:
    text = document.chunks[index].text
    if document.places[index].kind in ("code", "header") or text.startswith(("<!--", "---")) or is_promoted(text):
        return False
    return not (_FOOTER.match(fold(text[:_ENTRY_READ])) or is_outdated(document.chunks[index]))


def _latest(document: Document, facts: Sequence[int], count: int) -> list[int]:
    """Returns the newest entries. If none has a date, the last in the file is taken as the newest."""
    chunks = document.chunks
    whole = [index for index in facts if not chunks[index].text.rstrip("* ").endswith((":", "："))]
    found = sorted(whole, key=lambda index: (chunks[index].date or dt.date.min, index), reverse=True)[:count]
    newest = chunks[found[0]].date if found else None
    close = (index for index in found[1:] if newest and (day := chunks[index].date) and newest - day <= LATEST_WITHIN)
    return [*found[:1], *close]


def _latest_line(chunk: Chunk) -> str:
    date = f" ({chunk.date})" if chunk.date and not leading_date(chunk.text) else ""
    return f"Latest{date}: {_clip(without_marks(chunk.text), MAX_ENTRY_LENGTH)}"


def _sections(document: Document, listed: Collection[int]) -> list[_Section]:
    """Returns a section for each heading but the file's title, and one for the entries under no heading."""
    headings = [heading for heading in document.headings if not (heading.level == 1 and is_file_title(heading.title))]
    sections = {each: _Section(without_marks(each.title), each.level, each.line, each.line) for each in headings}
    loose = _Section("Notes", min((each.level for each in headings), default=1), 0, 0)
    for index, (chunk, place) in enumerate(zip(document.chunks, document.places, strict=True)):
        holders = [sections[each] for each in place.headings if each in sections]
        if not holders and index in listed:
            holders = [loose]
            loose.start = loose.start or chunk.start
        for section in holders:
            section.end = chunk.end
        if index in listed:
            holders[-1].entries.append(chunk)
    return [loose, *sections.values()] if loose.entries else list(sections.values())


def _section_lines(sections: Sequence[_Section], usual: int, most: int) -> list[str]:
    top = min((section.level for section in sections), default=0)
    labels = [
        f"{' ' * (each.level - top)}{_clip(each.title, MAX_TITLE_LENGTH)} {each.start}-{each.end}" for each in sections
    ]
    if _length(labels) > most:
        return _outermost(sections, labels, most)
    lines, length = list(labels), _length(labels)
    keywords = _keywords([section.entries for section in sections])
    for_least = max(usual, most // 2)
    # Each section gets its first keyword before any gets a second.
    for rank in range(MAX_KEYWORDS):
        for place, found in enumerate(keywords):
            if rank < len(found) and length + len(found[rank]) + 2 <= (for_least if rank < MIN_KEYWORDS else usual):
                lines[place] += f"{': ' if lines[place] == labels[place] else ', '}{found[rank]}"
                length += len(found[rank]) + 2
    return lines


def _outermost(sections: Sequence[_Section], labels: Sequence[str], room: int) -> list[str]:
    """Returns the labels that fit, the outermost first, and says how many do not."""
    room -= len(f"and {len(labels)} more sections\n")
    order = sorted(range(len(labels)), key=lambda place: sections[place].level)
    lengths = accumulate(len(labels[place]) + 1 for place in order)
    kept = sorted(place for place, length in zip(order, lengths, strict=True) if length <= room)
    return [*(labels[place] for place in kept), f"and {len(labels) - len(kept)} more sections"]


def _keywords(sections: Sequence[Sequence[Chunk]]) -> list[list[str]]:
    """Returns the words that distinguish each section, taking at most one from each entry's opening."""
    openings = [[_words(chunk) for chunk in chunks[-_MAX_SAMPLED:]] for chunks in sections]
    spread = Counter(term for entries in openings for term in {term for entry in entries for term in entry})
    return [_most_telling(entries, spread) for entries in openings]


def _most_telling(entries: Sequence[dict[str, str]], spread: Counter[str]) -> list[str]:
    weights: dict[str, float] = defaultdict(float)
    for entry in entries:
        for place, term in enumerate(entry):
            weights[term] += _salience(entry[term], place) / spread[term] ** 2
    chosen = {}
    for entry in filter(None, entries):
        term = max(entry, key=weights.__getitem__)
        chosen[term] = entry[term]
    return [chosen[term] for term in sorted(chosen, key=weights.__getitem__, reverse=True)[:MAX_KEYWORDS]]


def _salience(word: str, place: int) -> float:
    """Weighs a word by how likely it is to name a topic: early words and names are, and verb forms are not."""
    is_weak = word.lower() in _NOT_NAMES or (word.islower() and word.endswith(("ed", "ing", "ly")))
    weight = 1.0
    if is_weak:
        weight = 0.2
    elif place and word[0].isupper():
        weight = 2.0
    return weight / math.sqrt(1 + place)


def _words(chunk: Chunk) -> dict[str, str]:
    """Returns the searchable words of an entry's opening, keyed by their terms."""
    titled = set(terms(" ".join(chunk.headings)))
    found = ((word, terms(word)) for word in _WORD.findall(without_marks(chunk.text)[:_ENTRY_READ]))
    # Two Chinese characters give three terms, unless one of them is only a particle.
    whole = ((word, max(own, key=len)) for word, own in found if len(own) >= (3 if len(word) == 2 else 1))
    return {term: word for word, term in whole if term not in titled}


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def _length(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)
