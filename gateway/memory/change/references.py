"""Gives each line of memory an id, and finds a line again after it has moved or been edited a little."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache

from gateway.digest import digest
from gateway.memory.change.log import LineReference
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import without_marks
from gateway.memory.text.terms import is_pair, terms

_LINE_PREFIX = "line-"


def is_same_file(one: str, other: str) -> bool:
    return _file(one) == _file(other)


def id_of(chunk: Chunk) -> str:
    """Returns a recorded memory's id or, for any other line, an id made from its file and its letters and digits."""
    if chunk.traits and chunk.traits.id:
        return chunk.traits.id
    return _line_id(chunk.path, chunk.text)


def is_line_id(id: str) -> bool:
    """Returns whether an id names a line of the user's own files, and not a recorded memory."""
    return bool(re.fullmatch(f"{_LINE_PREFIX}[0-9a-f]{{12}}", id))


def word_digests(text: str) -> frozenset[str]:
    """Returns a digest of each word or Chinese character. They are too short to read the words back from."""
    return frozenset(digest(term)[:4] for term in terms(without_marks(text)) if not is_pair(term))


def reference_to(line: Chunk, file: Iterable[Chunk]) -> LineReference:
    """Returns a reference to one of the lines of a file."""
    id, section, words = id_of(line), _section(line), word_digests(line.text)
    neighbours = (each for each in file if _section(each) == section and id_of(each) != id)
    beside = {id_of(each) for each in neighbours if _is_small_edit(words, word_digests(each.text))}
    return LineReference(id=id, path=line.path, section=section, words=(*sorted(words),), beside=(*sorted(beside),))


def locate(reference: LineReference, file: Sequence[Chunk]) -> list[int]:
    """Returns the indexes of the line in its file.

    The same words count under any heading. Only if they are gone, the closest edit under the same heading counts.
    """
    if same := [index for index, line in enumerate(file) if id_of(line) == reference.id]:
        return [index for index in same if _section(file[index]) == reference.section] or same
    old, differences = frozenset(reference.words), {}
    for index, line in enumerate(file):
        is_new_here = _section(line) == reference.section and id_of(line) not in reference.beside
        if is_new_here and _is_small_edit(old, new := word_digests(line.text)):
            differences[index] = len(old ^ new)
    return sorted(differences, key=differences.__getitem__)[:1]


def _is_small_edit(old: Set[str], new: Set[str]) -> bool:
    """Returns whether two thirds of the old words remain, and at most as many were added as there were."""
    return bool(old) and len(old & new) >= 2 * len(old - new) and len(new - old) <= len(old)


@lru_cache(4096)
def _line_id(path: str, text: str) -> str:
    letters = "".join(filter(str.isalnum, without_marks(text).casefold()))
    return _LINE_PREFIX + digest(_file(path), letters or text)[:12]


def _file(path: str) -> str:
    """Returns one name for MEMORY.md, which some agents keep under memory/ and send under its bare name."""
    return path.lower().replace("memory/memory.md", "memory.md")


def _section(chunk: Chunk) -> str:
    return digest(*chunk.headings, chunk.lead)[:12]
