"""Finds the corrections that travel with the lines of the user's own files."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from gateway.memory.change.lines import is_current, recorded_memories, time_of
from gateway.memory.change.log import LineReference
from gateway.memory.change.references import id_of, locate, word_digests
from gateway.memory.text.chunk import Chunk
from gateway.memory.workspace.workspace import Workspace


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
