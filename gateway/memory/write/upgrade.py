"""Brings an earlier release's change log up to date, and sets aside the links that its rules guessed."""

from gateway.errors import GatewayError
from gateway.language.prompt import read
from gateway.logs import degraded
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import (
    CORRECTION_OF_NOTES,
    ChangeLog,
    LineReference,
    Withholding,
    id_of,
    locate,
    reference_to,
    update_log,
)
from gateway.memory.store.memory import context_of
from gateway.state.traces import Traces

# What `update_memory` and `gateway memory update` stored was at least this important.
_REQUESTED_IMPORTANCE = 0.8


def upgrade(workspace: Workspace, store: MemoryStore, traces: Traces) -> None:
    """Sorts the old links, and lets withheld lines be followed through edits. The workspace must be indexed."""
    if not workspace.changes.corrections and all(each.words for each in workspace.changes.withheld):
        return

    def upgraded(log: ChangeLog) -> dict[str, object]:
        updates, guessed = dict(log.updates), dict(log.guessed)
        for id, links in log.corrections.items():
            places = [link for link in links if ":" in link]
            memory = store.get(id)
            if memory and len(places) == 1 and _was_asked_for(memory, traces):
                updates.setdefault(id, _reference(workspace, places[0]))
            else:
                guessed[id] = links
        withheld = tuple(_with_words(workspace, each) for each in log.withheld)
        return {"withheld": withheld, "updates": updates, "guessed": guessed, "corrections": {}}

    try:
        update_log(store.files, upgraded)
    except GatewayError as error:
        degraded("corrections that an earlier release stored (they are searched, but not linked)", str(error))
    workspace.refresh()


def _was_asked_for(memory: Memory, traces: Traces) -> bool:
    """Returns whether a tool or a command could have made a correction.

    Both kinds were stored alike. But a guess has the time of a turn, or keeps some of it, or is an order or a question.
    """
    if memory.reason != CORRECTION_OF_NOTES or memory.importance < _REQUESTED_IMPORTANCE or context_of(memory):
        return False
    is_statement = not read(memory.text).asks_or_commands
    return is_statement and traces.origin_of(memory.time) is None


def _reference(workspace: Workspace, place: str) -> LineReference:
    path, _, id = place.rpartition(":")
    file = workspace.lines_of(path)
    line = next((line for line in file if id_of(line) == id), None)
    return reference_to(line, file) if line else LineReference(id=id, path=path)


def _with_words(workspace: Workspace, old: Withholding) -> Withholding:
    hidden = [each.chunk for each in workspace.withheld_lines() if each.id == old.id]
    found = [] if old.words else locate(old, hidden)
    if not found:
        return old
    reference = reference_to(hidden[found[0]], workspace.lines_of(old.path))
    return old.model_copy(update={"words": reference.words, "beside": reference.beside})
