"""Withholds lines of the user's own files, by blanking them in the gateway's copy. The files are never edited."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.cache import MEGABYTE, SizedLRU
from gateway.errors import GatewayError
from gateway.memory.change.log import ChangeLog, LineReference, Withholding, read_log, update_log
from gateway.memory.change.references import is_same_file, locate
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.document import Document
from gateway.memory.text.markdown import parse_markdown, plain
from gateway.state.files import Files

_blanked: SizedLRU[tuple[str, str, tuple[Withholding, ...]], str] = SizedLRU(16 * MEGABYTE)


@dataclass(frozen=True, slots=True)
class WithheldLine:
    """Holds a withheld line as it stands in its file."""

    id: str
    """The id that restores it."""
    chunk: Chunk


def withhold(files: Files, lines: Sequence[LineReference], now: dt.datetime) -> None:
    """Records that the lines are withheld."""
    new = {(line.id, line.section): Withholding(**line.model_dump(), time=now) for line in lines}

    def with_new(log: ChangeLog) -> dict[str, object]:
        others = [each for each in log.withheld if (each.id, each.section) not in new]
        return {"withheld": (*others, *new.values())}

    update_log(files, with_new)


def release(files: Files, id: str, *, dry_run: bool = False) -> Withholding:
    """Ends the withholding of a line, and returns it. Raises `GatewayError` if no withheld line has this id."""
    found = next((each for each in read_log(files).withheld if each.id == id), None)
    if found is None:
        raise GatewayError(f"No withheld line has the id {id!r}. `gateway audit` lists them.")
    if not dry_run:
        update_log(files, lambda log: {"withheld": tuple(each for each in log.withheld if each.id != id)})
    return found


def withheld_lines(path: str, text: str, withheld: Sequence[Withholding]) -> list[WithheldLine]:
    """Returns the lines of a file that are withheld."""
    own = _in_file(path, withheld)
    if not own:
        return []
    document = parse_markdown(path, text)
    return [WithheldLine(id, document.chunks[index]) for index, id in _withheld_in(document, own).items()]


def without_withheld(path: str, text: str, withheld: Sequence[Withholding]) -> str:
    """Returns a file's text without its withheld lines. Every other line keeps its number."""
    own = _in_file(path, withheld)

    def blank() -> str:
        document, lines = parse_markdown(path, text), plain(text).split("\n")
        indexes = _withheld_in(document, own)
        for index in indexes:
            chunk = document.chunks[index]
            # A blank line would end a table, and part its later rows from their header.
            filler = "| |" if document.places[index].kind == "row" else ""
            lines[chunk.start - 1 : chunk.end] = [filler] * (chunk.end - chunk.start + 1)
        return "\n".join(lines) if indexes else text

    return _blanked.fetch((path, text, own), min(4 * len(text), 4 * MEGABYTE), blank) if own else text


def _in_file(path: str, withheld: Sequence[Withholding]) -> tuple[Withholding, ...]:
    return tuple(each for each in withheld if is_same_file(each.path, path))


def _withheld_in(document: Document, withheld: Sequence[Withholding]) -> dict[int, str]:
    """Maps the index of each withheld chunk to the id that restores it.

    A line takes along its sub-items, which mean nothing without it, and the other pieces of the same long line.
    """
    named = {index: each.id for each in withheld for index in locate(each, document.chunks)}
    by_place = {id(document.places[index]): name for index, name in named.items()}
    found = {}
    for index, place in enumerate(document.places):
        if name := by_place.get(id(place)) or next(filter(None, map(named.get, place.parents)), None):
            found[index] = name
    return found
