"""Parses a file of memories into blocks, which join back into exactly the same text."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk
from gateway.language.dates import find_date
from gateway.language.markdown import chunk_markdown, plain
from gateway.memory.store import fields
from gateway.memory.store.fields import quote, unquote
from gateway.memory.store.memory import Memory
from gateway.state.files import is_imported

VERSION = 1
HEADER = f"<!-- gateway memories, format {VERSION} -->\n"
ID = re.compile(r"[\w-]{1,64}")

_HEADER = re.compile(r"^\ufeff?<!-- *gateway memories, format (\d{1,9})(?: *-->)?", re.IGNORECASE | re.MULTILINE)
_HEADING = re.compile(rf"\ufeff?##[ \t]+memory[ \t]+`({ID.pattern})`", re.IGNORECASE)
# A `#` with no space after it starts a tag, as in Obsidian, which does not end an entry.
_ANY_HEADING = re.compile(r"\ufeff?#+(?:\s|\Z)")
_ENDINGS = ("\n", "\r")
_HASH = ("#", "\ufeff#")
_LINE = re.compile(r"[^\r\n]++(?:\r\n|\r|\n)?|\r\n|\r|\n")
_DAY = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d")
_UNDATED = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_BYTES_PER_CHARACTER = 14

HEADING, TEXT, STRAY = "heading", "text", ""
Part = tuple[str, list[str]]
"""Pairs a label (`HEADING`, `TEXT`, a field's name, or `STRAY` for anything else) with its lines and their endings."""

_IMPORTED_IDS = re.compile(r"<!-- imported [0-9a-f ]+-->")


@dataclass(frozen=True, slots=True)
class PageBlock:
    """Holds one entry and the blank line above it or, if `memory` is None, one line between entries."""

    parts: list[Part]
    memory: Memory | None = None

    @property
    def source(self) -> str:
        return "".join(line for _, lines in self.parts for line in lines)


# The store, the index and the next write each read a file that was just written.
_recent: SizedLRU[tuple[str, str], list[PageBlock]] = SizedLRU()


def is_newer(text: str) -> bool:
    """Returns whether the file's header names a newer format than this release supports."""
    header = _HEADER.search(text)
    return header is not None and int(header[1]) > VERSION


def without_header(text: str) -> str:
    return _HEADER.sub("", text)


def parse(path: str, text: str) -> list[PageBlock]:
    return list(_recent.fetch((path, text), _BYTES_PER_CHARACTER * len(text), lambda: _parse(path, text)))


def _parse(path: str, text: str) -> list[PageBlock]:
    lines: list[str] = _LINE.findall(text)
    blocks: list[PageBlock] = []
    day, done = _day_of(path), 0
    for start, line in enumerate(lines):
        heading = _HEADING.match(line) if line.startswith(_HASH) else None
        if heading:
            first = start - 1 if start > done and lines[start - 1].isspace() else start
            blocks += _strays(lines[done:first])
            blocks.append(_read_entry([(HEADING, lines[first : start + 1])], lines, start + 1, heading[1], day))
            done = first + sum(len(part) for _, part in blocks[-1].parts)
    return blocks + _strays(lines[done:])


def render(memory: Memory) -> PageBlock:
    """Formats a memory as a new entry."""
    if not ID.fullmatch(memory.id):
        raise ValueError(f"{memory.id!r} cannot be an id: use up to 64 letters, digits, - and _.")
    parts = [(HEADING, ["", f"## Memory `{memory.id}`"]), (STRAY, [""]), (TEXT, quote(memory.text)), (STRAY, [""])]
    parts += [(name, fields.write_field(name, memory)) for name in fields.NAMES]
    return PageBlock([(name, [f"{line}\n" for line in lines]) for name, lines in parts if lines], memory)


def revise(block: PageBlock, memory: Memory, before: Memory | None = None) -> PageBlock:
    """Rewrites only the changed fields, so that every other line stays as it was typed.

    `before` is the memory that was changed, if the block is only a copy of it.
    """
    ending = "\r\n" if block.parts[0][1][-1].endswith("\r\n") else "\n"
    parts = list(block.parts)
    for name in (TEXT, *fields.NAMES):
        if getattr(memory, name) != getattr(before or block.memory, name):
            lines = quote(memory.text) if name == TEXT else fields.write_field(name, memory)
            index = _field_index(name, parts)
            parts = [part for part in parts if part[0] != name]
            parts.insert(index, (name, [line + ending for line in lines]))
    parts = [part for part in parts if part[1]]
    terminated = [
        (name, [line if line.endswith(_ENDINGS) else line + ending for line in lines]) for name, lines in parts
    ]
    return PageBlock(terminated, memory)


def join(blocks: list[PageBlock]) -> str:
    sources = [block.source for block in blocks]
    return "".join([*(text if text.endswith(_ENDINGS) else f"{text}\n" for text in sources[:-1]), *sources[-1:]])


def _strays(lines: list[str]) -> list[PageBlock]:
    return [PageBlock([(STRAY, [line])]) for line in lines]


def _field_index(name: str, parts: list[Part]) -> int:
    """Returns the index of a field. For a new field, it returns the index of the first field that should follow it."""
    names = [label for label, _ in parts]
    if name in names:
        return names.index(name)
    later = fields.NAMES[fields.NAMES.index(name) :]
    return next((index for index, label in enumerate(names) if label in later), len(names))


def _read_entry(parts: list[Part], lines: list[str], start: int, id: str, day: dt.datetime) -> PageBlock:
    values: dict[str, Any] = {}
    has_second_quotation = False
    for name, value, group in _groups(lines, start):
        is_second_quotation = name == TEXT and bool(values)
        has_second_quotation |= is_second_quotation
        # An invalid field is no sign of another entry, since an edit writes the valid one beside it.
        looks_foreign = _is_of_next_entry(name, values, after_quotation=has_second_quotation)
        if looks_foreign and _parse_into({}, name, value, group):
            break
        is_read = name and not is_second_quotation and _parse_into(values, name, value, group)
        parts.append((name if is_read else STRAY, group))
    while parts[-1][0] == STRAY:
        parts.pop()
    return PageBlock(parts, Memory(**{"id": id, "time": day, **values}) if TEXT in values else None)


def _is_of_next_entry(name: str, values: dict[str, Any], *, after_quotation: bool) -> bool:
    """Returns whether a field is the remainder of the next entry, whose heading was deleted."""
    if name == "time":  # an entry's fields begin with it
        return name in values or (after_quotation and len(values) > 1)
    return after_quotation and name in values and name not in (TEXT, *fields.REPEATED.values())


def _parse_into(values: dict[str, Any], name: str, value: str, group: list[str]) -> bool:
    """Parses one field into `values`, and returns whether it was valid."""
    try:
        if name == TEXT:
            read: Any = unquote(group)
        else:
            read = fields.read_field(name, value, [line for line in group[1:] if line.strip()])
    except (ValueError, OSError):  # OSError is raised for a time outside the platform's range
        return False
    values[name] = (*values.get(name, ()), read) if name in fields.REPEATED.values() else read
    return True


def _groups(lines: list[str], start: int) -> Iterator[tuple[str, str, list[str]]]:
    """Yields (name, text after the colon, lines) for each field, up to the next heading."""
    count = len(lines)
    while start < count and not _ANY_HEADING.match(lines[start]):
        end = start + 1
        if lines[start][0] == ">":
            name, value = TEXT, ""
            while end < count and lines[end][0] == ">":
                end += 1
        else:
            name, value = fields.split_item(lines[start])
            end = _end_of_details(name, lines, end) if name else end
        yield name, value, lines[start:end]
        start = end


def _end_of_details(name: str, lines: list[str], end: int) -> int:
    for index in range(end, len(lines)):
        if not lines[index].isspace():
            if lines[index][0] not in " \t" or not fields.is_detail(name, lines[index]):
                break
            end = index + 1
    return end


def _day_of(path: str) -> dt.datetime:
    day = _DAY.search(path)
    try:
        return dt.datetime.fromisoformat(day[0]).astimezone() if day else _UNDATED
    except (ValueError, OSError):
        return _UNDATED


def decode(data: bytes) -> str:
    """Decodes a file so that invalid UTF-8 and a byte order mark survive a rewrite unchanged."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def order(memory: Memory) -> tuple[float, str]:
    return memory.time.timestamp(), memory.id


def memories(blocks: list[PageBlock]) -> tuple[Memory, ...]:
    return tuple(block.memory for block in blocks if block.memory)


def places(blocks: list[PageBlock], ids: set[str]) -> dict[str, int]:
    """Maps each of `ids` to the index of its first block."""
    found: dict[str, int] = {}
    for index, block in enumerate(blocks):
        if block.memory and block.memory.id in ids:
            found.setdefault(block.memory.id, index)
    return found


def offsets(blocks: list[PageBlock]) -> list[int]:
    """Returns the character offset at which each block starts, followed by the total length."""
    return list(accumulate((len(block.source) for block in blocks), initial=0))


def insert(blocks: list[PageBlock], block: PageBlock, position: int | None = None) -> None:
    """Inserts a block in time order, so a restored entry returns to its old place whatever else has changed.

    Among lines that the user typed, it goes as near to the offset `position` as possible, or else after them.
    """
    low = high = len(blocks)
    while low > 0:
        above = blocks[low - 1].memory
        if above and (block.memory is None or order(above) <= order(block.memory)):
            break
        low -= 1
        high = low if above else high
    if position is not None and low < high:
        starts = offsets(blocks)
        # Offset 0 is a last resort unless it was asked for, so that the file's header stays first.
        high = min(
            range(low, high + 1),
            key=lambda index: (starts[index] == 0 and position > 0, abs(starts[index] - position)),
        )
    blocks.insert(high, block)


def chunk_memories(path: str, text: str) -> tuple[Chunk, ...]:
    """Returns one chunk for each memory's text, plus ordinary chunks for anything else typed into the file."""
    if is_imported(path):
        return _chunk_imported(path, text)
    chunks: list[Chunk] = []
    typed: list[str] = []
    for block in parse(path, without_header(plain(text))):
        memory = block.memory
        for name, lines in block.parts:
            if name == TEXT and memory and memory.text.strip():
                first, last = len(typed) + 1, len(typed) + len(lines)
                chunks.append(Chunk(path, first, last, memory.text, date=memory.stated.date(), traits=memory.traits))
            typed += lines if name == STRAY else ["\n"] * len(lines)
    rest = "".join(typed)
    if rest.strip():
        chunks += chunk_markdown(path, rest)
    return tuple(sorted(chunks, key=lambda chunk: chunk.start))


def _chunk_imported(path: str, text: str) -> tuple[Chunk, ...]:
    """Returns plain chunks with the file's date, since a date in a chat's title is not when the chat took place."""
    day, chunks = find_date(path), chunk_markdown(path, _IMPORTED_IDS.sub("", text))
    return tuple(chunk if chunk.date == day else replace(chunk, date=day) for chunk in chunks)
