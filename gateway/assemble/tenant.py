"""Defines a tenant: its settings and hooks, its memory, and its rows in the database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Self

from gateway.assemble.erased import Erased
from gateway.assemble.hooks import Hook
from gateway.errors import RequestError
from gateway.ledger.lookup import Ledger
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.value import UsageTracker
from gateway.memory.write.editor import Editor
from gateway.memory.write.queue import TurnQueue
from gateway.memory.write.recorder import Recorder
from gateway.settings import Settings
from gateway.settings.server import Destination
from gateway.state.counts import CacheHits, RecallHistory
from gateway.state.files import Files
from gateway.state.traces import Traces

_NO_WORKSPACE = "There is no workspace, so nothing is recorded. Serve with --workspace DIR."


@dataclass(frozen=True)
class Tenant:
    """Holds all that is one tenant's or agent's own, under one version of the settings."""

    name: str
    row_key: str
    """Is the key of its rows in the database."""
    settings: Settings
    """Holds the settings as they apply to this tenant, with its own workspace, owner and upstream."""
    hooks: Sequence[Hook]
    config_digest: str
    """Changes with the settings and the hooks' code."""
    registry: CorpusRegistry
    files: Files | None
    workspace: Workspace | None
    erased: Erased
    turns: TurnQueue
    ledger: Ledger
    traces: Traces
    usage: UsageTracker
    recalls: RecallHistory
    cache_hits: CacheHits
    is_read_only: bool = False
    """Is true in a replay, where a past "forget…" must not change the user's real memory."""

    @cached_property
    def store(self) -> MemoryStore:
        """Holds the recorded memories. Like `recorder` and `editor`, it raises `RequestError` without a workspace."""
        if self.files is None:
            raise RequestError(404, _NO_WORKSPACE)
        return MemoryStore(self.files)

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder.of(self.store, self.settings, self.require_workspace(), self.turns)

    @property
    def editor(self) -> Editor:
        return Editor(self.require_workspace(), self.store, "chat")

    def require_workspace(self) -> Workspace:
        if self.workspace is None:
            raise RequestError(404, _NO_WORKSPACE)
        return self.workspace

    def with_settings(self, **changed: object) -> Self:
        """Returns the tenant with other values for some top-level settings."""
        return replace(self, settings=self.settings.model_copy(update=changed))

    def destination(self, model: str) -> Destination:
        upstream = self.settings.upstream
        for route in upstream.routes:
            if any(fnmatchcase(model, pattern) for pattern in route.models):
                return route
        return upstream
