"""Loads the hooks, profiles and tenants for one version of the settings. A request uses one version throughout."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from gateway.assemble.erased import Erased
from gateway.assemble.hooks import Hook, load_hooks
from gateway.assemble.tenant import Tenant
from gateway.digest import digest
from gateway.errors import SettingsError, StateError
from gateway.ledger.lookup import Ledger
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.workspace import Workspace
from gateway.memory.upkeep.value import UsageTracker
from gateway.memory.write.queue import TurnQueue
from gateway.memory.write.upgrade import upgrade
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.counts import CacheHits, RecallHistory
from gateway.state.database_files import SharedFiles
from gateway.state.files import Files
from gateway.state.ledger import LedgerTables
from gateway.state.locations import DEFAULT_TENANT, open_files, queue_place, settings_by_tenant, tenant_row_key
from gateway.state.traces import Traces
from gateway.wire.profiles import ClientProfiles

# The search settings that are read on each request. A change to any other needs a new index.
_READ_EACH_TIME = {"budget_tokens", "threshold", "max_dated", "max_undated"}


def key_hash(key: str) -> str:
    """Hashes a gateway key. Keys are long and random, so a fast hash is enough."""
    return "sha256:" + hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()


def secret_from(variable: str, setting: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        # The message omits the variable's name, which may be a key pasted into the wrong setting.
        raise SettingsError(f"The environment variable that {setting} names is not set. Export it, and start again.")
    return value


@dataclass(frozen=True)
class LoadedConfig:
    settings: Settings
    hooks: tuple[Hook, ...]
    clients: ClientProfiles
    registry: CorpusRegistry
    tenants: Mapping[str, Tenant]

    def workspaces(self) -> list[Workspace]:
        return [tenant.workspace for tenant in self.tenants.values() if tenant.workspace]

    def lacks_a_workspace(self, database: Database) -> bool:
        """Returns whether a tenant that had no files now has some in the database, which a reload would open."""
        bare = (name for name, tenant in self.tenants.items() if tenant.workspace is None)
        return database.dialect == "postgresql" and any(not SharedFiles(database, name).is_empty() for name in bare)

    def close(self, successor: "LoadedConfig | None" = None) -> None:
        """Closes whatever `successor` does not reuse."""
        kept = successor.workspaces() if successor else []
        for workspace in self.workspaces():
            if workspace not in kept:
                workspace.close()
        if successor is None or successor.registry is not self.registry:
            self.registry.close()


def load_config(
    settings: Settings, database: Database, before: LoadedConfig | None = None, only: str | None = None
) -> LoadedConfig:
    """Loads the configuration without starting new workspaces. `only` limits it to one tenant, for a command."""
    hooks = load_hooks(settings.bootstrap)
    code = [hook.file.read_bytes() for hook in hooks if hook.file and hook.file.is_file()]
    config_digest = digest(settings.model_dump_json(exclude={"agents", "tenants", "server"}), *code)
    if before and _indexed_by(before.settings) == _indexed_by(settings):
        registry = before.registry
    else:
        registry = CorpusRegistry(settings.search, database, settings.clients)
    tenants = {}
    for name, own_settings in settings_by_tenant(settings).items():
        if only not in (None, name):
            continue
        old = before.tenants.get(name) if before else None
        row_key = tenant_row_key(database, name, own_settings.workspace)
        files, workspace, erased = _open_workspace(name, row_key, own_settings, registry, database, old)
        # The old ledger may have writes that wait for the database.
        ledger = old.ledger if old and old.row_key == row_key else Ledger(LedgerTables(database, row_key))
        tenant = tenants[name] = Tenant(
            name,
            row_key,
            own_settings,
            hooks,
            config_digest,
            registry,
            files,
            workspace,
            erased,
            TurnQueue(queue_place(database, row_key)),
            ledger,
            Traces(database, row_key),
            UsageTracker(database, row_key),
            RecallHistory(database, row_key),
            CacheHits(database, row_key),
        )
        if workspace:
            ledger.to_store = erased.to_store
            workspace.upgrade = partial(upgrade, workspace, tenant.store, tenant.traces)
    return LoadedConfig(settings, hooks, ClientProfiles(settings.clients), registry, tenants)


def _indexed_by(settings: Settings) -> object:
    scratch = [profile.scratch for profile in settings.clients.values() if profile.scratch]
    return settings.search.model_dump(exclude=_READ_EACH_TIME), scratch


def _open_workspace(
    name: str, row_key: str, settings: Settings, registry: CorpusRegistry, database: Database, old: Tenant | None
) -> tuple[Files | None, Workspace | None, Erased]:
    """Opens a tenant's workspace, if it has one. It survives a reload unless its folder or the index must change."""
    if old and old.workspace:
        if old.settings.workspace == settings.workspace and old.registry is registry:
            return old.files, old.workspace, old.erased
        if database.is_down:
            raise StateError(f"These settings need a new index, so they wait until {database.name} is back.")
    if database.is_down and settings.workspace is None:
        return None, None, Erased()  # `lacks_a_workspace` finds its files later
    files = open_files(database, name, settings.workspace)
    if files is None:
        return None, None, Erased()
    workspace = registry.workspace(files, row_key, extras=name == DEFAULT_TENANT)
    return files, workspace, Erased(files, workspace)
