"""Stores which of the user's own lines are withheld or corrected, and finds those lines again.

The file holds ids and digests but no wording, so a purge has nothing to erase in it.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from gateway.cache import cached
from gateway.digest import digest
from gateway.errors import WorkspaceError
from gateway.language.chunk import Chunk, without_marks
from gateway.language.markdown import Document, parse_markdown, plain
from gateway.language.terms import is_pair, terms
from gateway.state.files import OWN_FOLDER, Files

PATH = f"{OWN_FOLDER}/changes.json"
CORRECTION_OF_NOTES = "a correction of your own notes"
"""The reason that a recorded correction carries."""

_LINE_PREFIX = "line-"

Stored = TypeVar("Stored", bound=BaseModel)


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class LineReference(_Record):
    """Names one line of the user's own files, so that it is found again after it has moved or been edited a little."""

    id: str
    path: str
    section: str = ""
    """A digest of its headings and parent, which tells it from the same words elsewhere in the file."""
    words: tuple[str, ...] = ()
    """A short digest of each of its words."""
    beside: tuple[str, ...] = ()
    """The ids of the other lines that already looked like an edit of it."""


class Withholding(LineReference):
    """Names a line that is kept from the model."""

    time: AwareDatetime


class Receipt(_Record):
    """Says what one plain request to forget removed, so that a resend of the turn removes nothing more."""

    time: AwareDatetime
    forgotten: tuple[str, ...] = ()
    """The ids of recorded memories."""
    withheld: tuple[str, ...] = ()
    """The place and id of each line of the user's own files."""
    words: tuple[str, ...] = ()
    """If nothing matched, a short digest of each word. Another replica may not have recorded the memory yet."""
    is_guess: bool = True
    """Whether an earlier release's rules took ordinary talk for the request."""


class ChangeLog(_Record):
    format: Literal[1] = 1
    withheld: tuple[Withholding, ...] = ()
    updates: dict[str, LineReference] = {}
    """Maps the id of each recorded correction to the line that it corrects."""
    receipts: dict[str, Receipt] = {}
    """By a digest of the conversation up to the turn, oldest first."""
    corrections: dict[str, tuple[str, ...]] = {}
    """An earlier release's links from a memory to lines. `upgrade` moves each to `updates` or `guessed`."""
    guessed: dict[str, tuple[str, ...]] = {}
    """The links that an earlier release's rules made. They are never sent."""

    def is_marked(self, id: str, line: LineReference) -> bool:
        """Returns whether the line is withheld or, if `id` names a memory, is corrected by that memory."""
        if id != line.id:
            return self.updates.get(id) == line
        return any((each.id, each.section) == (id, line.section) for each in self.withheld)

    def with_mark(self, id: str, line: LineReference, since: dt.datetime | None) -> "ChangeLog":
        """Returns a log in which that holds from `since` on or, given None, no longer holds."""
        if id != line.id:
            updates = {key: each for key, each in self.updates.items() if (key, each) != (id, line)}
            if since:
                updates[id] = line
            return self.model_copy(update={"updates": updates})
        withheld = [each for each in self.withheld if (each.id, each.section) != (id, line.section)]
        if since:
            withheld.append(Withholding.model_validate(line.model_dump() | {"time": since}))
        return self.model_copy(update={"withheld": tuple(withheld)})


def read_log(files: Files) -> ChangeLog:
    """Returns the workspace's change log. Raises `WorkspaceError` if it exists and cannot be read."""
    return read_document(files, PATH, ChangeLog, "withheld lines are then sent again")


def read_document(files: Files, path: str, kind: type[Stored], after_deleting: str) -> Stored:
    """Parses one of the gateway's JSON files. One that does not exist has its defaults."""
    try:
        return kind.model_validate_json(files.read(path).decode("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return kind()
    except OSError as error:
        raise WorkspaceError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from error
    except (ValidationError, UnicodeError) as error:
        raise WorkspaceError(
            f"{path} is damaged or of a later format. Mend it, or delete it: {after_deleting}."
        ) from error


def update_log(files: Files, change: Callable[[ChangeLog], dict[str, object]]) -> None:
    """Replaces the fields that `change` returns, atomically."""
    try:
        with files.lock():
            old = read_log(files)
            if (new := old.model_copy(update=change(old))) != old:
                files.write(PATH, new.model_dump_json(indent=1).encode())
    except OSError as error:
        raise WorkspaceError(f"{PATH} cannot be written: {error.strerror}. Check its permissions and disk.") from error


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
    id = id_of(line)
    section = _section(line)
    words = word_digests(line.text)
    neighbours = (each for each in file if _section(each) == section and id_of(each) != id)
    beside = {id_of(each) for each in neighbours if _is_small_edit(words, word_digests(each.text))}
    return LineReference(id=id, path=line.path, section=section, words=(*sorted(words),), beside=(*sorted(beside),))


def locate(reference: LineReference, file: Sequence[Chunk]) -> list[int]:
    """Returns the indexes of the line in its file.

    The same words count under any heading. Only if they are gone, the closest edit under the same heading counts.
    """
    if same := [index for index, line in enumerate(file) if id_of(line) == reference.id]:
        return [index for index in same if _section(file[index]) == reference.section] or same
    old = frozenset(reference.words)
    differences = {}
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


@dataclass(frozen=True, slots=True)
class WithheldLine:
    """Holds a withheld line as it stands in its file."""

    id: str
    """The id that restores it."""
    chunk: Chunk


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
    return _blanked(path, text, own) if own else text


@cached
def _blanked(path: str, text: str, withheld: tuple[Withholding, ...]) -> str:
    document = parse_markdown(path, text)
    indexes = _withheld_in(document, withheld)
    if not indexes:
        return text
    lines = plain(text).split("\n")
    for index in indexes:
        chunk = document.chunks[index]
        # A blank line would end a table, and part its later rows from their header.
        filler = "| |" if document.places[index].kind == "row" else ""
        lines[chunk.start - 1 : chunk.end] = [filler] * (chunk.end - chunk.start + 1)
    return "\n".join(lines)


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
