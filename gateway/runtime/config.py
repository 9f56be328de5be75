"""Loads the hooks, profiles and tenants for one version of the settings. A request uses one version throughout."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gateway.assemble.context import TenantContext
from gateway.assemble.hooks import Hook, load_hooks
from gateway.digest import digest
from gateway.errors import StateError
from gateway.ledger.lookup import Ledger
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.upkeep.value import UsageTracker
from gateway.runtime.tenant import Tenant, TenantMemory, open_memory
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.counts import CacheHits, RecallHistory
from gateway.state.database_files import SharedFiles
from gateway.state.ledger import LedgerTables
from gateway.state.locations import settings_by_tenant, tenant_row_key
from gateway.state.traces import Traces
from gateway.wire.profiles import ClientProfiles

# The search settings that are read on each request. A change to any other needs a new index.
_READ_EACH_TIME = {"budget_tokens", "threshold", "max_dated", "max_undated"}


def key_hash(key: str) -> str:
    """Hashes a gateway key. Keys are long and random, so a fast hash is enough."""
    return "sha256:" + hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()


@dataclass(frozen=True)
class LoadedConfig:
    settings: Settings
    hooks: tuple[Hook, ...]
    clients: ClientProfiles
    registry: CorpusRegistry
    tenants: Mapping[str, Tenant]

    def memories(self) -> list[TenantMemory]:
        return [tenant.memory for tenant in self.tenants.values() if tenant.memory]

    def lacks_a_workspace(self, database: Database) -> bool:
        """Returns whether a tenant that had no files now has some in the database, which a reload would open."""
        bare = (name for name, tenant in self.tenants.items() if tenant.memory is None)
        return database.dialect == "postgresql" and any(not SharedFiles(database, name).is_empty() for name in bare)

    def close(self, successor: "LoadedConfig | None" = None) -> None:
        """Closes whatever `successor` does not reuse."""
        kept = [tenant_memory.workspace for tenant_memory in successor.memories()] if successor else []
        for tenant_memory in self.memories():
            if tenant_memory.workspace not in kept:
                tenant_memory.workspace.close()
        if successor is None or successor.registry is not self.registry:
            self.registry.close()


def load_config(
    settings: Settings, database: Database, before: LoadedConfig | None = None, only: str | None = None
) -> LoadedConfig:
    """Loads the configuration without starting new workspaces. `only` limits it to one tenant, for a command."""
    hooks = load_hooks(settings.bootstrap)
    code = [hook.file.read_bytes() for hook in hooks if hook.file and hook.file.is_file()]
    name = digest(settings.model_dump_json(exclude={"agents", "tenants", "server"}), *code)
    registry = (
        before.registry
        if before and _indexes_alike(before.settings, settings)
        else CorpusRegistry(settings.search, database, settings.clients)
    )
    tenants = {}
    for tenant, wanted in settings_by_tenant(settings).items():
        if only in (None, tenant):
            rows = tenant_row_key(database, tenant, wanted.workspace)
            tenant_memory = _kept(before, tenant, wanted.workspace, registry, settings)
            tenant_memory = tenant_memory or _opened(before, tenant, wanted.workspace, settings, registry, database)
            workspace = tenant_memory.workspace if tenant_memory else None
            context = TenantContext(
                rows,
                wanted,
                hooks,
                registry,
                workspace,
                wanted.owner,
                RecallHistory(database, rows),
                name,
                cache_hits=CacheHits(database, rows),
            )
            stores = (
                _ledger(before, tenant, LedgerTables(database, rows), tenant_memory),
                Traces(database, rows),
                UsageTracker(database, rows),
            )
            rate = settings.tenants[tenant].requests_per_minute if tenant in settings.tenants else None
            tenants[tenant] = Tenant(tenant, context, tenant_memory, *stores, wanted.upstream, rate)
    return LoadedConfig(settings, hooks, ClientProfiles(settings.clients), registry, tenants)


def _opened(
    before: LoadedConfig | None,
    name: str,
    folder: Path | None,
    settings: Settings,
    registry: CorpusRegistry,
    database: Database,
) -> TenantMemory | None:
    """Opens a tenant's memory. While the database is down, it keeps an index that it could not build again."""
    if database.is_down and before and name in before.tenants and before.tenants[name].memory:
        raise StateError(f"These settings need a new index, so they wait until {database.name} is back.")
    if database.is_down and folder is None:
        return None  # `lacks_a_workspace` finds its files later
    return open_memory(name, folder, settings, registry, database)


def _ledger(before: LoadedConfig | None, name: str, tables: LedgerTables, memory: TenantMemory | None) -> Ledger:
    """Reuses the previous ledger if it can, because that may have queued writes."""
    old = before.tenants[name].ledger if before and name in before.tenants else None
    ledger = old if old and old.tables.tenant == tables.tenant else Ledger(tables)
    if memory:
        ledger.to_store = memory.erased.blanked
    return ledger


def _indexes_alike(old: Settings, new: Settings) -> bool:
    def indexed_by(settings: Settings) -> object:
        scratch = [profile.scratch for profile in settings.clients.values() if profile.scratch]
        return settings.search.model_dump(exclude=_READ_EACH_TIME), scratch

    return indexed_by(old) == indexed_by(new)


def _kept(
    before: LoadedConfig | None, name: str, folder: Path | None, registry: CorpusRegistry, new: Settings
) -> TenantMemory | None:
    tenant_memory = before.tenants[name].memory if before and name in before.tenants else None
    if not (before and tenant_memory and tenant_memory.folder == folder and tenant_memory.registry is registry):
        return None
    is_same = (before.settings.memory, before.settings.forget) == (new.memory, new.forget)
    return tenant_memory if is_same else tenant_memory.with_settings(new)
