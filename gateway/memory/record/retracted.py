"""Keeps a resent message from bringing back a wording that the user edited away or purged."""

from collections.abc import Iterable
from dataclasses import replace

from gateway.errors import StateError, WorkspaceError
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.context import context_of, prompt_of, without_context
from gateway.memory.store.erased import read_erased
from gateway.memory.store.wordings import wording_digest
from gateway.memory.text.phrases import Phrases

RETRACTED = "the user edited this wording away or erased it; `gateway memory add` records it again"


def admitted(store: MemoryStore, memories: Iterable[Memory]) -> list[Memory]:
    """Returns the new memories that may be stored, without any context that quotes a purged one."""
    new = list(memories)
    digests = {memory.text: wording_digest(memory.text) for memory in new}
    try:
        edited = store.edited_away(digests.values())
        erased = read_erased(store.files)
    except (OSError, StateError, WorkspaceError):
        return new
    if any(prompt_of(memory) in erased for memory in new):
        return []
    allowed = (memory for memory in new if digests[memory.text] not in edited and memory.text not in erased)
    return [without_quotes(memory, erased) for memory in allowed]


def without_quotes(memory: Memory, erased: Phrases) -> Memory:
    cleared = without_context(memory) if any(map(erased.occur_in, context_of(memory))) else memory
    return replace(cleared, reason=erased.blanked(memory.reason))
