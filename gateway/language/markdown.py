"""Splits a Markdown file into chunks. Every line with content lands in one."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gateway.cache import cached
from gateway.language.chunk import Chunk, without_marks
from gateway.language.dates import find_date, leading_date
from gateway.language.terms import fold
from gateway.resources import load_data

Form = Literal["heading", "paragraph", "item", "header", "row", "code"]

_FILE_TITLE = re.compile(load_data("rules")["file_titles"].strip())

# In UTF-8 bytes, which follow tokens more closely than characters do across scripts.
MAX_CHUNK_LENGTH = 640
_NARROWEST_WRAP = 60
MAX_LEAD_LENGTH = 160
_MAX_HEADING_LENGTH = 200

# Notes are indented and tagged freely, so nothing is taken for indented code, HTML or a link definition.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "code", "html_block", "reference"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,60}?---[ \t]*(?:\n|$)")
# Hermes separates the entries of its memory files with this line.
_ENTRY_SEPARATOR = re.compile(r"(?m)^§$")
_FRONT_DATE = re.compile(r"^(?:date|created)\w*:(.*)", re.IGNORECASE | re.MULTILINE)
_MARKER = re.compile(r"(?:>\s?){0,9}(?:(?:[-*+]|\d{1,9}[.)])(?:\s+|$)|[•・●▪◦]\s*)?")
_OPENS_ENTRY = re.compile(r"[•・●▪◦]|\d{1,3}、|[^\s:：][^:：]{0,30}(?::\**\s|：)")
_ENDS_SENTENCE = tuple(".!?。！？")
_INTRODUCES = re.compile(r"[^\n]*[:：]\**|\*\*[^*\n]+\*\*")
# The ids of withheld lines are stored, and depend on where a long entry is cut. So these places can never change.
_CUT_PLACE = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_SAYS_SOMETHING = re.compile(r"[^\s\-*_=|:>#`~+]")


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    title: str


@dataclass(frozen=True, slots=True)
class Place:
    """Describes where a chunk stands in its file."""

    kind: Form
    headings: tuple[Heading, ...] = ()
    """Lists the headings, outermost first. If the chunk is itself a heading, that one is last."""
    parents: tuple[int, ...] = ()
    """Lists the indexes of its parent bullets, outermost first, or of its table's header."""
    prefix: str = ""
    """Holds the chunk's indent and list marker."""


@dataclass(frozen=True, slots=True)
class Document:
    chunks: tuple[Chunk, ...]
    places: tuple[Place, ...]
    """Holds the place of each chunk."""
    headings: tuple[Heading, ...]


@cached
def bare_title(title: str) -> str:
    """Returns a heading in lower case and Simplified characters, without marks, emoji or punctuation."""
    return re.sub(r"[^\w' ]|_", "", fold(without_marks(title)).replace("’", "'")).strip()


def is_file_title(title: str) -> bool:
    """Tells whether a heading only names the file, as "MEMORY.md - Long-Term Memory" does."""
    return bool(_FILE_TITLE.fullmatch(bare_title(title)))


@dataclass(frozen=True, slots=True)
class _Block:
    kind: Form
    start: int
    depth: int = 0
    """Gives a heading's level, or the number of list items that contain the block."""
    title: str = ""


def plain(text: str) -> str:
    """Returns the text without a byte-order mark, and with uniform line endings."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def chunk_markdown(path: str, text: str) -> tuple[Chunk, ...]:
    """Returns a file's bullets, paragraphs, table rows and code blocks, in order and without list markers."""
    return parse_markdown(path, text).chunks


def parse_markdown(path: str, text: str) -> Document:
    """Returns the chunks of a file, with its headings and each chunk's place among them."""
    text = plain(text).replace("\xa0", " ")  # as pasted from a web page, where they indent lists too
    text = _ENTRY_SEPARATOR.sub("", text)
    lines = text.split("\n")
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    stated = _FRONT_DATE.search(front)
    outline = _Outline(path, find_date(path) or (find_date(stated[1]) if stated else None))
    blocks = [_Block("paragraph", 0), *_blocks("\n" * front.count("\n") + text[len(front) :])]
    for block, following in pairwise([*blocks, _Block("paragraph", len(lines))]):
        outline.add(block, lines[block.start : following.start])
    return outline.finish()


def _blocks(text: str) -> Iterator[_Block]:
    """Finds where each block starts. A block runs to the next one, so text that the parser skips is kept."""
    depth, previous, in_head = 0, "", False
    for token, following in pairwise([*_PARSER.parse(text), Token("end", "", 0)]):
        start = token.map[0] if token.map else 0
        depth += token.nesting if token.tag == "li" else 0
        in_head = token.nesting > 0 if token.tag == "thead" else in_head
        if token.type == "heading_open" and token.map:
            is_title = len(following.content) <= _MAX_HEADING_LENGTH and "\n" not in following.content
            if is_title and not depth:
                yield _Block("heading", start, int(token.tag[1]), following.content)
                yield _Block("paragraph", token.map[1])
            else:
                yield _Block("item" if depth else "paragraph", start, depth)
        elif token.type == "paragraph_open":
            yield _Block("item" if previous == "list_item_open" else "paragraph", start, depth)
        elif token.type == "tr_open":
            yield _Block("header" if in_head else "row", start, depth)
        elif token.type == "fence":
            yield _Block("code", start, depth)
        previous = token.type


class _Outline:
    """Follows headings and parents down a file, and gives each block its place."""

    def __init__(self, path: str, date: dt.date | None) -> None:
        self._path = path
        self._chunks: list[Chunk] = []
        self._sections: list[tuple[int, tuple[str, ...], dt.date | None]] = [(0, (), date)]
        self._places: list[Place] = []
        self._headings: list[Heading] = []
        self._open: list[Heading] = []
        self._leads: dict[int, tuple[str, int]] = {}
        """Maps each level to the text of the current parent and the index of its chunk."""
        self._bare_heading: _Block | None = None

    def add(self, block: _Block, lines: list[str]) -> None:
        if block.kind == "heading":
            self._open_section(block)
            return
        numbered = [(n, line) for n, line in enumerate(lines, block.start + 1) if line.strip()]
        if block.kind != "code":
            numbered = [(n, line.strip()) for n, line in numbered if _SAYS_SOMETHING.search(line)]
        for entry in _entries(numbered) if block.kind == "paragraph" else filter(None, [numbered]):
            line = lines[entry[0][0] - block.start - 1]
            self._add_entry(block, entry, line[: len(line) - len(line.lstrip())])

    def finish(self) -> Document:
        self._keep_bare_heading()
        return Document(tuple(self._chunks), tuple(self._places), tuple(self._headings))

    def _open_section(self, heading: _Block) -> None:
        if heading.depth <= self._sections[-1][0]:
            self._keep_bare_heading()
        while self._sections[-1][0] >= heading.depth:
            self._sections.pop()
        _, titles, date = self._sections[-1]
        titles = (*titles, heading.title) if heading.title else titles
        self._sections.append((heading.depth, titles, find_date(heading.title) or date))
        self._open = [each for each in self._open if each.level < heading.depth]
        if heading.title:
            self._headings.append(Heading(heading.start + 1, heading.depth, heading.title))
            self._open.append(self._headings[-1])
        self._leads.clear()
        self._bare_heading = heading

    def _keep_bare_heading(self) -> None:
        """Keeps a heading with nothing under it as a note, unless it is one word or a date."""
        heading, (_, titles, date) = self._bare_heading, self._sections[-1]
        if heading and len(heading.title.encode("utf-8", "replace")) > 16 and not leading_date(heading.title):
            line = heading.start + 1
            self._chunks.append(Chunk(self._path, line, line, heading.title, titles[:-1], date))
            self._places.append(Place("heading", tuple(self._open)))

    def _add_entry(self, block: _Block, entry: list[tuple[int, str]], indent: str) -> None:
        first, opening = entry[0]
        if block.kind != "code" and (marker := _MARKER.match(opening)):
            entry = [(first, opening[marker.end() :]), *entry[1:]]
            indent += marker[0]
        text = "\n".join(line for _, line in entry)
        lead, parents = self._lead(block, text)
        place = Place(block.kind, tuple(self._open), parents, indent)
        _, titles, date = self._sections[-1]
        date = leading_date(text) or leading_date(lead) or date
        self._bare_heading = None
        for start, end, piece in _pieces(entry, text):
            self._chunks.append(Chunk(self._path, start, end, piece, titles, date, lead=lead))
            self._places.append(place)

    def _lead(self, block: _Block, text: str) -> tuple[str, tuple[int, ...]]:
        """Returns what this block hangs from, as text and as chunk indexes, and notes what later blocks hang from."""
        level = block.depth + {"item": 0, "paragraph": 0, "header": 1, "code": 1}.get(block.kind, 2)
        level += block.kind == "paragraph" and block.depth > 0
        self._leads = {depth: lead for depth, lead in self._leads.items() if depth < level}
        lead = " › ".join(text for text, _ in list(self._leads.values())[-2:])
        parents = tuple(index for _, index in self._leads.values() if index < len(self._chunks))
        if block.kind == "header":
            self._leads[level] = " ".join(text.split())[: 2 * MAX_LEAD_LENGTH], len(self._chunks)
        elif block.kind == "item" or (len(text) <= MAX_LEAD_LENGTH and _INTRODUCES.fullmatch(text)):
            self._leads[level] = " ".join(text[:MAX_LEAD_LENGTH].split()), len(self._chunks)
        return lead, parents


def _entries(lines: list[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """Splits a paragraph that has one note on each line, but keeps a wrapped sentence together."""
    entry: list[tuple[int, str]] = []
    for number, line in lines:
        if entry and not _wraps(entry[-1][1], line):
            yield entry
            entry = []
        entry.append((number, line))
    if entry:
        yield entry


def _wraps(line: str, following: str) -> bool:
    if line.endswith(_ENDS_SENTENCE) or _OPENS_ENTRY.match(following):
        return False
    return following[0].islower() or _size(line) >= _NARROWEST_WRAP


def _size(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


def _pieces(entry: list[tuple[int, str]], text: str) -> Iterator[tuple[int, int, str]]:
    """Keeps a short entry whole, and splits a long one into even pieces at sentence ends."""
    size = _size(text)
    if size <= MAX_CHUNK_LENGTH:
        if text.strip():
            yield entry[0][0], entry[-1][0], text
        return
    room = len(text) * MAX_CHUNK_LENGTH // size
    start = line = 0
    while start < len(text):
        left = len(text) - start
        end = len(text) if left <= room else _cut(text, start, start + min(room, left * 2 // 3))
        piece = text[start:end]
        if piece.strip():
            yield entry[line][0], entry[line + piece.rstrip().count("\n")][0], piece.strip()
        start, line = end, line + piece.count("\n")


def _cut(text: str, start: int, limit: int) -> int:
    earliest = start + (limit - start) // 3
    ends = [match.end() for match in _CUT_PLACE.finditer(text, earliest, limit)]
    return ends[-1] if ends else text.rfind(" ", earliest, limit) + 1 or limit
