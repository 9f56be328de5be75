"""A few lines that say what a Markdown file holds and where, without giving its entries away."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from gateway.memory.chunk import Chunk
from gateway.memory.lexicon import HAN
from gateway.memory.marks import without_marks
from gateway.memory.rules import urgency_of
from gateway.memory.terms import terms
from gateway.memory.traits import traits_of

MOST_KEYWORDS = 5
LONGEST_TITLE = 32
LONGEST_ENTRY = 120
LATEST_WITHIN = dt.timedelta(days=30)
"""A second entry is one of the latest only if it is this close to the first."""
_ENTRY_READ = 120
_MOST_SAMPLED = 200

# Chinese has no spaces, but an entry tends to open with its topic, which is most often two characters long.
_WORD = re.compile(rf"(?<![\w'’-])[^\W\d_{HAN}]{{3,20}}(?![\w-])|^[{HAN}]{{2}}")

Sections = dict[str, list[Chunk]]


def outline(chunks: Sequence[Chunk], characters: int, latest: int) -> str:
    """Headings with line ranges and keywords, then the `latest` newest entries, in at most `characters`."""
    entries = [chunk for chunk in chunks if urgency_of(chunk) is None]
    newest = [f"Latest: {_clip(without_marks(chunk.text), LONGEST_ENTRY)}" for chunk in _latest(entries, latest)]
    while _length(newest) > characters // 3:
        newest.pop()
    return "\n".join([*_section_lines(_sections(entries), characters - _length(newest)), *newest])


def _latest(entries: Sequence[Chunk], count: int) -> list[Chunk]:
    """Where no entry has a date, the end of the file is taken for the newest."""
    found: list[Chunk] = []
    for chunk in sorted(entries, key=lambda chunk: (chunk.date or dt.date.min, chunk.start), reverse=True):
        first = found[0].date if found else None
        if len(found) >= count or (found and not (first and chunk.date and first - chunk.date <= LATEST_WITHIN)):
            break
        if not traits_of(chunk).superseded:
            found.append(chunk)
    return found


def _sections(entries: Sequence[Chunk]) -> Sections:
    """Entries by their top heading, not counting a title that stands over the whole file."""
    titles = {chunk.headings[0] for chunk in entries if chunk.headings}
    depth = 1 if len(titles) == 1 else 0
    sections: Sections = defaultdict(list)
    for chunk in entries:
        sections[_clip("".join(chunk.headings[: depth + 1][-1:]) or "Notes", LONGEST_TITLE)].append(chunk)
    return sections


def _section_lines(sections: Sections, room: int) -> list[str]:
    labels = [f"{title} {chunks[0].start}-{chunks[-1].end}" for title, chunks in sections.items()]
    if _length(labels) > room:
        return _first_of(labels, room)
    lines, room = list(labels), room - _length(labels)
    keywords = _keywords(list(sections.values()))
    # Each section gets its first keyword before any gets a second.
    for rank in range(MOST_KEYWORDS):
        for place, found in enumerate(keywords):
            if rank < len(found) and len(found[rank]) + 2 <= room:
                lines[place] += f"{': ' if lines[place] == labels[place] else ', '}{found[rank]}"
                room -= len(found[rank]) + 2
    return lines


def _first_of(labels: Sequence[str], room: int) -> list[str]:
    room -= len(f"and {len(labels)} more sections\n")
    kept = [label for label in labels if (room := room - len(label) - 1) >= 0]
    return [*kept, f"and {len(labels) - len(kept)} more sections"]


def _keywords(sections: Sequence[Sequence[Chunk]]) -> list[list[str]]:
    """The words that open each section's entries and few others'. One word an entry, so that none is given away."""
    openings = [[_words(chunk) for chunk in chunks[-_MOST_SAMPLED:]] for chunks in sections]
    spread = Counter(term for entries in openings for term in {term for entry in entries for term in entry})
    return [_most_telling(entries, spread) for entries in openings]


def _most_telling(entries: Sequence[dict[str, str]], spread: Counter[str]) -> list[str]:
    weights: dict[str, float] = defaultdict(float)
    for entry in entries:
        for place, term in enumerate(entry):
            weights[term] += 1 / (1 + place) / spread[term]
    chosen = {term: entry[term] for entry in entries if entry for term in [max(entry, key=weights.__getitem__)]}
    return [chosen[term] for term in sorted(chosen, key=weights.__getitem__, reverse=True)[:MOST_KEYWORDS]]


def _words(chunk: Chunk) -> dict[str, str]:
    """The words of an entry's opening that a search would use, by their terms."""
    titled = set(terms(" ".join(chunk.headings)))
    found = ((word, terms(word)) for word in _WORD.findall(without_marks(chunk.text)[:_ENTRY_READ]))
    # Two Chinese characters give three terms, unless one of them is only a particle.
    whole = ((word, max(own, key=len)) for word, own in found if len(own) >= (3 if len(word) == 2 else 1))
    return {term: word for word, term in whole if term not in titled}


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def _length(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)
