"""Quotes some lines of a file in its own words, with the headings, parents and table headers that they need."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gateway.memory.core.kind import is_rules_heading
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.document import Document, Heading, bare_title, is_file_title
from gateway.memory.text.marks import read_marks, without_marks

_NUMBER = re.compile(r"(?:\d+[.)]|[•・●▪◦])\s*")
_FENCES = ("```", "~~~")


class Piece(NamedTuple):
    """Holds text to send. Pieces sort in the order of the file."""

    line: int
    order: int
    text: str


def pieces_of(document: Document, index: int) -> tuple[Piece, ...]:
    """Returns what must be sent for a chunk to be understood. The chunk itself is last."""
    place = document.places[index]
    headings = [_heading(each) for each in place.headings if place.kind == "heading" or not is_file_title(each.title)]
    entries = () if place.kind == "heading" else (*place.parents, index)
    return (*headings, *(Piece(document.chunks[each].start, each, _entry(document, each)) for each in entries))


def quoted(pieces: Iterable[Piece]) -> str:
    return "\n".join(piece.text for piece in sorted(set(pieces))).strip("\n")


def with_context(chunk: Chunk) -> str:
    """Returns the entry on one line, after the headings and parent that it cannot be read without."""
    titles = [] if chunk.traits else [without_marks(title) for title in (*chunk.headings[-2:], chunk.lead)]
    telling = [title.strip("*:： ") for title in titles if _is_telling(title)]
    text = without_marks(chunk.text)
    return f"{' › '.join(telling)}: {text}" if telling else text


def _is_telling(title: str) -> bool:
    return any(map(str.isalpha, bare_title(title))) and not (is_rules_heading(title) or is_file_title(title))


def _heading(heading: Heading) -> Piece:
    return Piece(heading.line, -1, f"\n{'#' * heading.level} {without_marks(heading.title)}")


def _entry(document: Document, index: int) -> str:
    text, place = document.chunks[index].text, document.places[index]
    if place.kind == "code":
        # A long block is split into chunks, and each needs both fences.
        lines = text.split("\n")
        is_whole = len(lines) > 1 and lines[0].lstrip().startswith(_FENCES) and lines[-1].lstrip().startswith(_FENCES)
        inner = (line for line in lines if not line.lstrip().startswith(_FENCES))
        return text if is_whole else "\n".join(["```", *inner, "```"])
    text = without_marks(text) if read_marks(text) and "`" not in text else text
    if place.kind == "header":
        return f"{text}\n{'|-' * (text.strip('|').count('|') + 1)}|"
    # Numbers with gaps between them would mislead, so only the steps under a parent keep theirs.
    prefix = place.prefix if place.parents else _NUMBER.sub("- ", place.prefix)
    return prefix + text.replace("\n", "\n" + " " * len(prefix))
