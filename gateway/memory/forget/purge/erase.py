"""Carries out a purge. The memory itself is removed last, so an interrupted purge can be run again."""

import shutil
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gateway.memory.compress.cut import sentences
from gateway.memory.embeddings.embedder import erase_embeddings
from gateway.memory.forget.apply import entry_like
from gateway.memory.forget.backup.record import read_backup
from gateway.memory.forget.backup.store import Backups
from gateway.memory.forget.changes import make_current, predecessors
from gateway.memory.forget.purge.plan import Purge
from gateway.memory.forget.purge.wordings import Wordings
from gateway.memory.forget.review import Review
from gateway.memory.forget.usage import UsageTracker
from gateway.memory.record import CompletedTurn
from gateway.memory.record.queue import TurnQueue
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.context import context_of, without_context
from gateway.memory.store.erased import add_erased
from gateway.memory.text.chunk import Chunk
from gateway.state.database import Database
from gateway.state.erase import erase_requests
from gateway.state.folder import Folder
from gateway.state.locations import index_folder
from gateway.state.recalls import RecallHistory


def purge(store: MemoryStore, backups: Backups, database: Database, tenant: str, plan: Purge) -> None:
    """Carries out a purge. Hold the same lock as when planning it, and scrub the database afterwards."""
    wordings = plan.wordings
    add_erased(store.files, plan.phrases)
    _erase_from_database(database, tenant, plan, wordings)
    replaced = predecessors(store, (memory for memory in store.all() if memory.id in plan.erased))
    store.restore(backup.entry for backup in plan.returning)
    store.replace(*(_cleared(memory, wordings) for memory in store.all() if memory.id in plan.cleared))
    Review(store.files).resolve(plan.erased)
    make_current(store, [id for ids in replaced.values() for id in ids])
    asked, *others = plan.erased
    store.remove(others)
    backups.rewrite(partial(_purged_line, plan, wordings))
    while store.entries(plan.erased):  # copy and paste can duplicate an id
        store.remove([asked, *others])
    _erase_from_database(database, tenant, plan, wordings)  # again, to cover requests answered in the meantime


def purge_spool(folder: Path, wordings: Wordings) -> None:
    """Erases the wordings from the memories that wait in `folder`, and from the turns in the queue beside it."""
    TurnQueue(folder).rewrite(partial(_purged_turn, wordings))
    if not folder.is_dir():
        return
    spool = MemoryStore(Folder(folder))
    with spool.lock():
        spool.remove([memory.id for memory in spool.all() if memory.text in wordings.exact])
        quoting = (memory for memory in spool.all() if any(map(wordings.are_repeated_in, context_of(memory))))
        spool.replace(*(_cleared(memory, wordings) for memory in quoting))


def _purged_turn(wordings: Wordings, turn: CompletedTurn) -> CompletedTurn:
    """Returns a waiting turn without the sentences that quote a wording. Its other facts are still recorded."""
    prompt = turn.prompt
    for sentence in filter(wordings.are_quoted_in, sentences(prompt)):
        prompt = prompt.replace(sentence, "")
    prompt = "" if wordings.are_quoted_in(prompt) else prompt
    context = (turn.previous, turn.asked, turn.reply, turn.reasoning, *turn.injected)
    if prompt == turn.prompt and not any(map(wordings.are_repeated_in, context)):
        return turn
    # A bare "remember that" refers to the message before it.
    previous = turn.previous if prompt == turn.prompt and not wordings.are_repeated_in(turn.previous) else ""
    return CompletedTurn(
        prompt, "", turn.time, previous=previous, keeps_context=False, requests_only=turn.requests_only
    )


def _erase_from_database(database: Database, tenant: str, plan: Purge, wordings: Wordings) -> None:
    stored = [(entry.path, memory) for entry in plan.versions if (memory := entry.memory)]
    chunks = [
        Chunk(path, 1, 1, memory.text, date=memory.stated.date(), traits=replace(memory.traits, superseded=superseded))
        for path, memory in stored
        for superseded in (False, True)
    ]
    erase_embeddings(database, tenant, chunks)
    # It holds no recorded memory, but may hold a note that was deleted while no gateway was running.
    if saved_index := index_folder(database, tenant):
        with suppress(FileNotFoundError):
            shutil.rmtree(saved_index)
    RecallHistory(database, tenant).erase({chunk.key for chunk in chunks})
    UsageTracker(database, tenant).erase(plan.erased, wordings.phrases)
    # A merged memory may have been sent cut short, or worded differently from its originals.
    sent = Wordings([*wordings.texts, *(memory.text for _, memory in stored)], wordings.phrases, wordings.telling)
    erase_requests(database, tenant, sent.are_quoted_in, sent.are_repeated_in)


def _purged_line(plan: Purge, wordings: Wordings, line: bytes) -> bytes:
    backup = read_backup(line)
    if backup is None:
        text = line.decode(errors="replace").replace("\\n", "\n")
        return b"" if any(f'"{id}"' in text for id in plan.erased) or wordings.exact.occur_in(text) else line
    id, memory = backup.entry.id, backup.entry.memory
    if id in plan.erased or (id not in plan.repeating and backup.text in wordings.exact):
        return b""
    if id in plan.cleared and memory:
        return replace(backup, entry=entry_like(backup.entry, _cleared(memory, wordings))).line()
    return line


def _cleared(memory: Memory, wordings: Wordings) -> Memory:
    return replace(without_context(memory), reason="" if wordings.are_repeated_in(memory.reason) else memory.reason)
