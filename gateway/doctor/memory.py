"""Checks the workspaces, the rules that are sent from them, and the model that searches them by meaning."""

import datetime as dt
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from gateway.doctor.context import FOR_A_SERVICE, DoctorContext, Finding, Verdict
from gateway.errors import GatewayError
from gateway.language.sentences import counted, cut
from gateway.memory.index.embedder import Models
from gateway.memory.index.lines import recorded_memories
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import MemoryStore
from gateway.memory.store.journal import Journal
from gateway.memory.write.editor import place_of, quoted
from gateway.runtime.audit import AuditRow, load_and_audit, open_caller
from gateway.state import is_postgresql
from gateway.state.files import OWN_FOLDER, Files
from gateway.state.locations import DEFAULT_TENANT, open_files

# The reason in the backup of a memory that an earlier release's rules forgot.
_GUESSED_REQUEST = "you asked in chat"
_QUOTED_LENGTH = 100

_MAX_NAMED = 5


def rules_sent(context: DoctorContext, tenant: str) -> Iterator[Finding]:
    try:
        with open_caller(context.settings, context.database_of(tenant), tenant) as caller:
            if not caller.config.workspaces():
                return
            found = load_and_audit(caller, context.file)
    except GatewayError:
        yield Finding("skipped", "It needs the workspace and the hooks to load.")
        return
    yield from _first_few("warning", found.problems, "`gateway audit` lists {:,} more such mistakes.")
    missed = [_missed_rule(row) for row in found.rows if row.missed_rule]
    yield from _first_few("warning", missed, "{:,} more rules are not sent. `gateway audit` lists them.")
    if not missed:
        sent = f"{found.count('always'):,} of {len(found.rows):,} lines"
        yield Finding("ok", f"Every task carries {sent}, with all that look like rules. `gateway audit` lists them.")


def _missed_rule(row: AuditRow) -> str:
    what = "is pinned" if row.kind == "pinned" else "looks like a rule"
    return f"{row.path}, line {row.start} {what}, and is not always sent ({row.reason}). To send it: {row.overrule}."


def _first_few(verdict: Verdict, messages: Sequence[str], the_rest: str) -> Iterator[Finding]:
    yield from (Finding(verdict, message) for message in messages[:_MAX_NAMED])
    if len(messages) > _MAX_NAMED:
        yield Finding(verdict, the_rest.format(len(messages) - _MAX_NAMED))


def notes(context: DoctorContext, tenant: str) -> Iterator[Finding]:
    folder = context.folders[tenant]
    files = open_files(context.database_of(tenant), tenant, folder)
    if files is None:
        yield Finding("ok", "None is set: only a MEMORY.md that a client embeds is searched, and nothing is recorded.")
        return
    keywords_only = context.settings.search.model_copy(update={"meaning": False})
    with closing(CorpusRegistry(keywords_only, None, context.settings.clients)) as registry:
        workspace = registry.workspace(files, tenant, extras=tenant == DEFAULT_TENANT)
        workspace.load()
    corpus, name = workspace.corpus, folder or "The workspace in the database"
    context.chinese_shares.append(corpus.snapshot.index.chinese_share)
    unreadable = [f"{path} cannot be read: {why}" for path, why in sorted(workspace.problems.items())]
    yield from _first_few("failed", unreadable, "{:,} more files cannot be read.")
    is_written = context.settings.memory.record and not is_postgresql(context.settings.state)
    if folder and is_written and not _is_writable(folder):
        yield Finding("failed", f"{folder / OWN_FOLDER} cannot be written. Allow it, or set memory.record: false.")
    if corpus.size:
        yield Finding("ok", f"{name} holds {counted(corpus.size, 'entry', 'entries')}, of {corpus.tokens:,} tokens.")
    else:
        yield Finding("warning", f"{name} has no notes in MEMORY.md or memory/. Check that --workspace is right.")
    yield from _standing_guesses(workspace, files, folder)


def _standing_guesses(workspace: Workspace, files: Files, folder: Path | None) -> Iterator[Finding]:
    """Warns of each change that an earlier release guessed at, and that stands. The workspace must be loaded."""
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
    for backup in reversed(Journal(files).steps(cold=False)):
        id = backup.id
        if id not in seen and backup.reason == _GUESSED_REQUEST and store.get(id) is None:
            yield "forgot", " ".join(backup.text.split()), f"restore {id}"
        seen.add(id)
    for id, memory in recorded.items():
        if memory.traits and memory.traits.superseded:
            yield "superseded", quoted(memory), f"restore {id}"
        elif any(":" in link for link in log.guessed.get(id, ())):
            yield "recorded, as a correction,", quoted(memory), f"forget {id}"


def _is_writable(folder: Path) -> bool:
    own = folder / OWN_FOLDER
    nearest = next(place for place in (own, *own.parents) if place.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def model(context: DoctorContext) -> Iterator[Finding]:
    """Loads and tries the embedding model as the server would, downloading it if needed."""
    search = context.settings.search
    if not (search.enabled and search.meaning):
        yield Finding("ok", "Meaning search is off, so none is needed.")
        return
    with closing(Models(search)) as models:
        for share in context.chinese_shares or [0.0]:
            models.encoder(share, None)
        models.reranker()
        if not models.failing:
            yield Finding("ok", models.state)
        elif search.model == "auto" and not search.reranker:
            fix = f"{FOR_A_SERVICE} Or set search.model to a folder that holds the model."
            yield Finding("warning", f"{models.state} {fix}")
        else:
            yield Finding("failed", f"{models.state} Check search.model, search.endpoint and search.reranker.")
