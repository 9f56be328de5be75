"""One tenant: its memory, its ledger and traces, and where its requests go."""

import datetime as dt
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from gateway.assemble.history import History
from gateway.assemble.situation import Means
from gateway.errors import SettingsError, WorkspaceError
from gateway.memory.chunk import Chunk
from gateway.memory.corpus import Corpus
from gateway.memory.forget import Usage
from gateway.memory.library import Library
from gateway.memory.record import Recorder
from gateway.memory.store import MemoryStore
from gateway.memory.tools import TOOLS, MemoryTools, ToolResult
from gateway.memory.workspace import Workspace
from gateway.server.spool import SpoolingRecorder
from gateway.settings import Settings
from gateway.settings.upstream import Destination, UpstreamSettings
from gateway.state import Database
from gateway.state.files import Files
from gateway.state.place import DEFAULT, open_files, row_owner, spool_folder
from gateway.state.traces import Traces


@dataclass(frozen=True)
class Holdings:
    """A tenant's workspace, opened. It outlives a reload of the settings unless they change what it is."""

    folder: Path | None
    library: Library
    files: Files
    workspace: Workspace
    store: MemoryStore
    recorder: Recorder
    spool: Path
    """Where memories wait while `files` cannot be written."""

    def with_settings(self, settings: Settings) -> "Holdings":
        return replace(self, recorder=SpoolingRecorder(self.store, settings, self.workspace, self.spool))


def open_holdings(
    name: str, folder: Path | None, settings: Settings, library: Library, database: Database
) -> Holdings | None:
    """Not yet started; None if the tenant has no workspace."""
    files = open_files(database, name, folder)
    if files is None:
        return None
    rows = row_owner(database, name, folder)
    workspace = library.workspace(files, rows, extras=name == DEFAULT)
    store, spool = MemoryStore(files), spool_folder(database, rows)
    return Holdings(
        folder, library, files, workspace, store, SpoolingRecorder(store, settings, workspace, spool), spool
    )


@dataclass(frozen=True)
class Tenant:
    name: str
    means: Means
    """`means.tenant` is the key of its rows in the database."""
    holdings: Holdings | None
    history: History
    traces: Traces
    usage: Usage
    upstream: UpstreamSettings
    requests_per_minute: int | None = None

    def destination(self, model: str) -> Destination:
        routes = (route for route in self.upstream.routes if any(fnmatchcase(model, each) for each in route.models))
        return next(routes, self.upstream)

    def call_tool(self, name: str, arguments: object, now: dt.datetime, corpus: Corpus | None = None) -> ToolResult:
        """Run a memory tool on the workspace, or on `corpus` where that is all that a request may see."""
        settings, holdings = self.means.settings, self.holdings
        budget = settings.search.budget_tokens
        if holdings and corpus in (None, holdings.workspace.corpus):
            workspace, recorder = holdings.workspace, holdings.recorder if settings.memory.record else None
            result = MemoryTools(workspace.corpus, workspace.read, recorder, budget).call(name, arguments, now)
            if any(tool.writes and tool.name == name for tool in TOOLS):
                workspace.refresh()
            return result
        if corpus is None:
            return ToolResult("There is no memory: the gateway was started without --workspace.", is_error=True)
        return MemoryTools(corpus, lambda path: _text_of(corpus, path), None, budget).call(name, arguments, now)


def recorded_ids(chunks: Iterable[Chunk]) -> tuple[str, ...]:
    return tuple(chunk.traits.id for chunk in chunks if chunk.traits and chunk.traits.id)


def _text_of(corpus: Corpus, path: str) -> str:
    """An embedded file's entries at their own line numbers."""
    lines = {chunk.start: " ".join(chunk.text.split()) for chunk in corpus.documents().get(path, ())}
    if not lines:
        raise WorkspaceError(f"{path!r} is not a memory file. Give a path that a search returned.")
    return "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))


def secret_from(variable: str, setting: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        # The name is not repeated: it may be a key that was put in the wrong place.
        raise SettingsError(f"The environment variable that {setting} names is not set. Export it, and start again.")
    return value
