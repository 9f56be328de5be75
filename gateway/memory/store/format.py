"""Splits a file under `memory/gateway/` into chunks for the index. docs/memory-format.md describes the format."""

import re
from dataclasses import replace

from gateway.memory.store import page
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.dates import find_date
from gateway.memory.text.markdown import chunk_markdown, plain
from gateway.state.files import is_imported

_IMPORTED_IDS = re.compile(r"<!-- imported [0-9a-f ]+-->")


def chunk_memories(path: str, text: str) -> tuple[Chunk, ...]:
    """Returns one chunk for each memory's text, plus ordinary chunks for anything else typed into the file."""
    if is_imported(path):
        return _chunk_imported(path, text)
    chunks: list[Chunk] = []
    typed: list[str] = []
    for block in page.parse(path, page.without_header(plain(text))):
        memory = block.memory
        for name, lines in block.parts:
            if name == page.TEXT and memory and memory.text.strip():
                first, last = len(typed) + 1, len(typed) + len(lines)
                chunks.append(Chunk(path, first, last, memory.text, date=memory.stated.date(), traits=memory.traits))
            typed += lines if name == page.STRAY else ["\n"] * len(lines)
    rest = "".join(typed)
    if rest.strip():
        chunks += chunk_markdown(path, rest)
    return tuple(sorted(chunks, key=lambda chunk: chunk.start))


def _chunk_imported(path: str, text: str) -> tuple[Chunk, ...]:
    """Returns plain chunks with the file's date, since a date in a chat's title is not when the chat took place."""
    day, chunks = find_date(path), chunk_markdown(path, _IMPORTED_IDS.sub("", text))
    return tuple(chunk if chunk.date == day else replace(chunk, date=day) for chunk in chunks)
