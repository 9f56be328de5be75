"""Describes the structure of a parsed Markdown file, so that its lines can be quoted in context."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import without_marks
from gateway.memory.text.terms import fold
from gateway.resources import load_data

Form = Literal["heading", "paragraph", "item", "header", "row", "code"]

_FILE_TITLE = re.compile(load_data("rules")["file_titles"].strip())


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


@lru_cache(maxsize=4096)
def bare_title(title: str) -> str:
    """Returns a heading in lower case and Simplified characters, without marks, emoji or punctuation."""
    return re.sub(r"[^\w' ]|_", "", fold(without_marks(title)).replace("’", "'")).strip()


def is_file_title(title: str) -> bool:
    """Tells whether a heading only names the file, as "MEMORY.md - Long-Term Memory" does."""
    return bool(_FILE_TITLE.fullmatch(bare_title(title)))
