"""Finds the line of memory that a place or some words name, and forgets or corrects it, whoever wrote it."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from gateway.errors import GatewayError
from gateway.language.chunk import Chunk
from gateway.language.sentences import cut
from gateway.language.terms import terms
from gateway.memory.index import lines
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.kind import is_protected
from gateway.memory.index.lines import is_current, recorded_memories, time_of
from gateway.memory.index.workspace import PROFILE, Workspace, excluded_files
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import (
    LineReference,
    id_of,
    is_same_file,
    locate,
    reference_to,
    word_digests,
)
from gateway.memory.store.journal import Author
from gateway.memory.write.duplicates import wording
from gateway.memory.write.edits import Reviser
from gateway.resources import load_data
from gateway.settings import Settings

NOTICES: dict[str, str] = load_data("notices")
"""Holds what the model is told about changes."""
MAX_CANDIDATES = 5
_QUOTED_LENGTH = 300
_ID = re.compile(r"(?:line-)?[0-9a-f]{12}")
_PLACE = re.compile(r"(?:\./)?(.+):([0-9]{1,9})(?:-[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Correction:
    """Holds a recorded memory that corrects a line of the user's own."""

    memory: Chunk
    path: str
    line: Chunk | None
    """The line as it is now. It is None if the file no longer has it."""
    is_outranked: bool
    """Whether the user has since edited the very words that the correction replaced."""


_known: WeakKeyDictionary[Workspace, tuple[object, list[Correction]]] = WeakKeyDictionary()


def corrections_in(workspace: Workspace) -> Sequence[Correction]:
    """Returns the workspace's corrections, oldest first."""
    updates = workspace.changes.updates
    if not updates:
        return ()
    state = (workspace.corpus.version, workspace.changes, workspace.bootstrap_files())
    known = _known.get(workspace)
    if known is None or known[0] != state:
        recorded = recorded_memories(workspace.corpus)
        memories = sorted((recorded[id] for id in updates if id in recorded), key=time_of)
        found = [_correction(workspace, each, updates[id_of(each)]) for each in memories if is_current(each)]
        known = _known[workspace] = state, found
    return known[1]


def corrections_of(workspace: Workspace, line: Chunk) -> list[Correction]:
    return [each for each in corrections_in(workspace) if each.line and each.line.key == line.key]


def _correction(workspace: Workspace, memory: Chunk, reference: LineReference) -> Correction:
    file = workspace.lines_of(reference.path)
    found = locate(reference, file)
    if not found:
        return Correction(memory, reference.path, None, is_outranked=True)
    line = file[found[0]]
    replaced = set(reference.words) - word_digests(memory.text)
    return Correction(memory, reference.path, line, is_outranked=not replaced <= word_digests(line.text))


def _path_and_number(place: str) -> tuple[str, int]:
    named = _PLACE.fullmatch(place.replace("\\", "/"))
    return (named[1], int(named[2])) if named else ("", 0)


def is_place(name: str) -> bool:
    """Returns whether a name has the form PATH:LINE, which no id has."""
    return bool(_PLACE.fullmatch(name))


@dataclass(frozen=True, slots=True)
class Editor:
    """Changes a recorded memory through the backup. The user's own files are never edited."""

    workspace: Workspace
    store: MemoryStore
    by: Author

    @classmethod
    def of(cls, store: MemoryStore, by: Author, settings: Settings | None = None) -> "Editor":
        """Reads the store's workspace once, for a caller that has no running gateway."""
        excluded = excluded_files(settings.search.exclude, settings.clients) if settings else None
        workspace = Workspace(store.files, {}, Corpus(), lambda *_: None, None, excluded)
        workspace.load()
        return cls(workspace, store, by)

    def at(self, place: str) -> Chunk:
        """Returns the line at a place written as PATH:LINE. Raises `GatewayError` if there is none."""
        path, number = _path_and_number(place)
        for line in self.workspace.lines_of(path):
            if line.start <= number <= line.end:
                return line
        raise GatewayError(f"No line of memory is at {place}. `gateway search` and `gateway audit` give places.")

    def withheld_at(self, place: str) -> str:
        """Returns the id of the withheld line at PATH:LINE. Raises `GatewayError` if there is none."""
        path, number = _path_and_number(place)
        for line in self.workspace.withheld_lines():
            if is_same_file(line.chunk.path, path) and line.chunk.start <= number <= line.chunk.end:
                return line.id
        raise GatewayError(f"No withheld line is at {place}. `gateway memory restore` lists the changes.")

    def matching(self, name: str) -> list[Chunk]:
        """Returns the line with this id, or else each different line that holds all of these words.

        Line numbers are not accepted, because those that a model saw earlier may now belong to another line.
        """
        if recorded := lines.recorded_memories(self.workspace.corpus).get(name):
            return [recorded]
        if _ID.fullmatch(name) and (named := [line for line in self.workspace.lines() if id_of(line) == name]):
            return _different(named)
        found = [line for corpus in self._corpora() for line in lines.with_every_word(corpus, name)]
        found = list(filter(lines.is_current, found)) or found
        # A line and its correction are one memory.
        corrected = {each.memory.key: each.line for each in corrections_in(self.workspace)}
        return _different(corrected.get(line.key) or line for line in found)

    def nearest(self, name: str) -> list[Chunk]:
        """Returns the lines to choose from when `name` matches none or several."""
        found = self.matching(name)[::-1]
        if not found:
            wanted = terms(name)
            for corpus in self._corpora():
                found += lines.sharing_terms(corpus, wanted)[:MAX_CANDIDATES]
            found.sort(key=lambda line: -len(set(wanted).intersection(terms(line.text))))
        return _different(found)[:MAX_CANDIDATES]

    def forget(self, line: Chunk, now: dt.datetime) -> list[Chunk]:
        """Forgets a line with its copies and corrections, and returns them all.

        Recorded memories go to the backups, and the user's own lines are withheld.
        """
        copies = []
        for corpus in self._corpora():
            similar = lines.sharing_terms(corpus, terms(line.text))
            copies += [other for other in similar if other != line and _is_copy(line, other)]
        corrections = [each.memory for same in (line, *copies) for each in corrections_of(self.workspace, same)]
        going = [line, *(each for each in (*copies, *corrections) if not is_protected(each))]
        own = [self._reference(each) for each in going if not each.traits]
        self._reviser.forget_together([id_of(each) for each in going if each.traits], own, now)
        self.workspace.refresh()
        return going

    def update(self, line: Chunk, text: str, now: dt.datetime) -> Memory:
        """Edits a recorded memory. For a line of the user's own, it records a correction that travels with the line."""
        if line.traits:
            memory = self._reviser.edit(id_of(line), text, now)
        elif earlier := corrections_of(self.workspace, line):
            memory = self._reviser.correct(self._reference(line), text, now, id_of(earlier[-1].memory))
        else:
            memory = self._reviser.correct(self._reference(line), text, now)
        self.workspace.refresh()
        return memory

    @property
    def _reviser(self) -> Reviser:
        return Reviser(self.store, by=self.by)

    def _reference(self, line: Chunk) -> LineReference:
        return reference_to(line, self.workspace.lines_of(line.path))

    def _corpora(self) -> tuple[Corpus, Corpus]:
        """Returns the searched memory, and USER.md, which is not part of it."""
        profile = Corpus()
        profile.update({PROFILE: tuple(self.workspace.lines_of(PROFILE))})
        return self.workspace.corpus, profile


def quoted(line: Chunk) -> str:
    """Returns a line's text on one line, so that it cannot pose as more of the gateway's own words."""
    return cut(" ".join(line.text.split()), _QUOTED_LENGTH)


def place_of(line: Chunk) -> str:
    return f"{line.path}:{line.start}"


def candidate_lines(candidates: Iterable[Chunk]) -> list[str]:
    return [f"- ({id_of(line)}, {place_of(line)}) {quoted(line)}" for line in candidates]


def removal_lines(removed: Sequence[Chunk]) -> list[str]:
    """Returns a sentence for each thing that was forgotten, with the way to bring it back."""
    said = []
    for line in removed:
        notice = NOTICES["forgotten" if line.traits else "withheld"]
        said.append(notice.format(text=quoted(line), id=id_of(line), place=place_of(line)))
    return said


def refusal(line: Chunk, command: str) -> str:
    """Returns why a safety line or a pin stays, and the command that changes it."""
    name = id_of(line) if line.traits else place_of(line)
    return NOTICES["protected"].format(text=quoted(line), command=command, name=name)


def _is_copy(line: Chunk, other: Chunk) -> bool:
    """Returns whether two lines say the same. Within one file, another heading or parent gives another meaning."""
    is_elsewhere = line.path == other.path and (line.headings, line.lead) != (other.headings, other.lead)
    return not is_elsewhere and wording(line.text) == wording(other.text)


def _different(found: Iterable[Chunk]) -> list[Chunk]:
    """Returns the lines without their copies."""
    by_wording: dict[str, list[Chunk]] = {}
    for line in found:
        alike = by_wording.setdefault(wording(line.text), [])
        if not any(_is_copy(line, each) for each in alike):
            alike.append(line)
    return [line for alike in by_wording.values() for line in alike]
