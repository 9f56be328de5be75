"""Defines a tenant: its memory, its ledger and traces, and where its requests go."""

import datetime as dt
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from gateway.assemble.context import TenantContext
from gateway.errors import SettingsError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.ledger.lookup import Ledger
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import MemoryStore
from gateway.memory.tools import MemoryTools, ToolResult
from gateway.memory.upkeep.value import UsageTracker
from gateway.memory.write.editor import Editor
from gateway.memory.write.queue import TurnQueue
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.upgrade import upgrade
from gateway.runtime.erased import Erased
from gateway.settings import Settings
from gateway.settings.server import Destination, UpstreamSettings
from gateway.state import Database
from gateway.state.files import Files
from gateway.state.locations import DEFAULT_TENANT, open_files, queue_place, tenant_row_key
from gateway.state.traces import Traces


@dataclass(frozen=True)
class TenantMemory:
    """Holds a tenant's open workspace. It survives a reload unless the folder or the index settings change."""

    folder: Path | None
    registry: CorpusRegistry
    files: Files
    workspace: Workspace
    store: MemoryStore
    recorder: Recorder
    turns: TurnQueue
    erased: Erased

    @property
    def editor(self) -> Editor:
        return Editor(self.workspace, self.store)

    def with_settings(self, settings: Settings) -> "TenantMemory":
        return replace(self, recorder=Recorder.of(self.store, settings, self.workspace, self.turns))


def open_memory(
    name: str, folder: Path | None, settings: Settings, registry: CorpusRegistry, database: Database
) -> TenantMemory | None:
    """Opens a tenant's memory without starting its indexer. Returns None if the tenant has no workspace."""
    files = open_files(database, name, folder)
    if files is None:
        return None
    rows = tenant_row_key(database, name, folder)
    workspace = registry.workspace(files, rows, extras=name == DEFAULT_TENANT)
    store = MemoryStore(files)
    turns = TurnQueue(queue_place(database, rows))
    recorder = Recorder.of(store, settings, workspace, turns)
    workspace.upgrade = partial(upgrade, workspace, store, Traces(database, rows))
    return TenantMemory(folder, registry, files, workspace, store, recorder, turns, Erased(files, workspace))


@dataclass(frozen=True)
class Tenant:
    name: str
    context: TenantContext
    """`context.row_key` is the key of its rows in the database."""
    memory: TenantMemory | None
    ledger: Ledger
    traces: Traces
    usage: UsageTracker
    upstream: UpstreamSettings
    requests_per_minute: int | None = None

    @property
    def erased(self) -> Erased:
        return self.memory.erased if self.memory else Erased()

    def destination(self, model: str) -> Destination:
        routes = (route for route in self.upstream.routes if any(fnmatchcase(model, each) for each in route.models))
        return next(routes, self.upstream)

    def call_tool(self, name: str, arguments: object, now: dt.datetime, corpus: Corpus | None = None) -> ToolResult:
        """Runs a memory tool on the workspace, or on `corpus` if that is all that the request may see."""
        settings, tenant_memory = self.context.settings, self.memory
        budget = settings.search.budget_tokens
        if tenant_memory and corpus in (None, tenant_memory.workspace.corpus):
            workspace, recorder = tenant_memory.workspace, tenant_memory.recorder if settings.memory.record else None
            return MemoryTools(workspace.corpus, workspace.read, recorder, budget, workspace).call(name, arguments, now)
        if corpus is None:
            return ToolResult("There is no memory: the gateway was started without --workspace.", is_error=True)
        return MemoryTools(corpus, lambda path: _text_of(corpus, path), None, budget).call(name, arguments, now)


def recorded_ids(chunks: Iterable[Chunk]) -> tuple[str, ...]:
    return tuple(chunk.traits.id for chunk in chunks if chunk.traits and chunk.traits.id)


def _text_of(corpus: Corpus, path: str) -> str:
    """Rebuilds an embedded file from its chunks, with each at its original line number."""
    lines = {chunk.start: " ".join(chunk.text.split()) for chunk in corpus.documents().get(path, ())}
    if not lines:
        raise WorkspaceError(f"{path!r} is not a memory file. Give a path that a search returned.")
    return "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))


def secret_from(variable: str, setting: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        # The message omits the variable's name, which may be a key pasted into the wrong setting.
        raise SettingsError(f"The environment variable that {setting} names is not set. Export it, and start again.")
    return value
