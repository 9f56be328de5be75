"""Lists what the rules of earlier releases did to memory unasked, each with the command that undoes it."""

import datetime as dt
import shlex
from collections.abc import Iterator
from pathlib import Path

from gateway.doctor.finding import Finding
from gateway.memory.change.editor import place_of, quoted
from gateway.memory.change.lines import recorded_memories
from gateway.memory.compress.cut import cut
from gateway.memory.forget.backup.cold import ColdStorage
from gateway.memory.forget.backup.store import Backups
from gateway.memory.store import MemoryStore
from gateway.memory.workspace.workspace import Workspace
from gateway.state.files import Files

# The reason in the backup of a memory that those rules forgot.
_GUESSED_REQUEST = "you asked in chat"
_QUOTED_LENGTH = 100


def guesses(workspace: Workspace, files: Files, folder: Path | None) -> Iterator[Finding]:
    """Yields a warning for each guess that still stands. The workspace must be loaded."""
    flag = f" --workspace {shlex.quote(str(folder))}" if folder else ""
    for what, text, command in _guesses(workspace, files):
        message = f"An earlier release's rules {what} “{cut(text, _QUOTED_LENGTH)}”."
        yield Finding("warning", f"{message} If that was wrong, run `gateway memory {command}{flag}`.")


def _guesses(workspace: Workspace, files: Files) -> Iterator[tuple[str, str, str]]:
    log, recorded = workspace.changes, recorded_memories(workspace.corpus)
    by_rules = set[tuple[str, dt.datetime]]()
    for receipt in log.receipts.values():
        if receipt.is_guess:
            by_rules.update((place.rpartition(" ")[2], receipt.time) for place in receipt.withheld)
    guessed_ids = {each.id for each in log.withheld if (each.id, each.time) in by_rules}
    for line in workspace.withheld_lines():
        if line.id in guessed_ids:
            yield f"withheld {place_of(line.chunk)},", quoted(line.chunk), f"restore {line.id}"
    store, seen = MemoryStore(files), set[str]()
    for backup in Backups(files, ColdStorage(None)).newest_first(cold=False):
        id = backup.entry.id
        if id not in seen and backup.reason == _GUESSED_REQUEST and store.get(id) is None:
            yield "forgot", " ".join(backup.text.split()), f"restore {id}"
        seen.add(id)
    for id, memory in recorded.items():
        if memory.traits and memory.traits.superseded:
            yield "superseded", quoted(memory), f"restore {id}"
        elif any(":" in link for link in log.guessed.get(id, ())):
            yield "recorded, as a correction,", quoted(memory), f"forget {id}"
