"""One version of the settings, with everything that is loaded from them. A request keeps the one it began with."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gateway.assemble.history import History
from gateway.assemble.hooks import Hook, load_hooks
from gateway.assemble.situation import Means
from gateway.digest import digest
from gateway.memory.forget import Usage
from gateway.memory.library import Library
from gateway.server.tenant import Holdings, Tenant, open_holdings
from gateway.settings import Settings
from gateway.settings.server import TenantSettings
from gateway.state import Database
from gateway.state.ledger import Ledger
from gateway.state.place import DEFAULT, row_owner
from gateway.state.recalls import RecallHistory
from gateway.state.shared import SharedFiles
from gateway.state.traces import Traces
from gateway.wire.view import Clients

# The search settings that are read on each request. A change to any other needs a new index.
_READ_EACH_TIME = {"budget_tokens", "threshold", "max_dated", "max_undated"}


def key_hash(key: str) -> str:
    """Gateway keys are long and random, so a fast hash is enough."""
    return "sha256:" + hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()


@dataclass(frozen=True)
class Edition:
    settings: Settings
    hooks: tuple[Hook, ...]
    clients: Clients
    library: Library
    tenants: Mapping[str, Tenant]

    def holdings(self) -> list[Holdings]:
        return [tenant.holdings for tenant in self.tenants.values() if tenant.holdings]

    def lacks_a_workspace(self, database: Database) -> bool:
        """Whether a tenant that had no files now has some in the database, which a reload would open."""
        bare = (name for name, tenant in self.tenants.items() if tenant.holdings is None)
        return database.dialect == "postgresql" and any(not SharedFiles(database, name).is_empty() for name in bare)

    def close(self, successor: "Edition | None" = None) -> None:
        """Stop what `successor` has not taken over."""
        kept = [holdings.workspace for holdings in successor.holdings()] if successor else []
        for holdings in self.holdings():
            if holdings.workspace not in kept:
                holdings.workspace.close()
        if successor is None or successor.library is not self.library:
            self.library.close()


def load_edition(
    settings: Settings, database: Database, before: Edition | None = None, only: str | None = None
) -> Edition:
    """New workspaces are not yet started. `only` names the one tenant that a command needs."""
    hooks = load_hooks(settings.bootstrap)
    code = [hook.file.read_bytes() for hook in hooks if hook.file and hook.file.is_file()]
    name = digest(settings.model_dump_json(exclude={"tenants", "server"}), *code)
    library = (
        before.library if before and _indexes_alike(before.settings, settings) else Library(settings.search, database)
    )
    own = TenantSettings.model_construct(key_hashes=(), workspace=settings.workspace, owner=settings.owner)
    tenants = {}
    for tenant, wanted in ({DEFAULT: own} | settings.tenants).items():
        if only in (None, tenant):
            rows = row_owner(database, tenant, wanted.workspace)
            holdings = _kept(before, tenant, wanted.workspace, library, settings)
            holdings = holdings or open_holdings(tenant, wanted.workspace, settings, library, database)
            workspace = holdings.workspace if holdings else None
            means = Means(rows, settings, hooks, library, workspace, wanted.owner, RecallHistory(database, rows), name)
            stores = _history(before, tenant, Ledger(database, rows)), Traces(database, rows), Usage(database, rows)
            upstream = wanted.upstream or settings.upstream
            tenants[tenant] = Tenant(tenant, means, holdings, *stores, upstream, wanted.requests_per_minute)
    return Edition(settings, hooks, Clients(settings.clients), library, tenants)


def _history(before: Edition | None, name: str, ledger: Ledger) -> History:
    """The old one may hold turns that the database has yet to get."""
    old = before.tenants[name].history if before and name in before.tenants else None
    return old if old and old.ledger.tenant == ledger.tenant else History(ledger)


def _indexes_alike(old: Settings, new: Settings) -> bool:
    return old.search.model_dump(exclude=_READ_EACH_TIME) == new.search.model_dump(exclude=_READ_EACH_TIME)


def _kept(before: Edition | None, name: str, folder: Path | None, library: Library, new: Settings) -> Holdings | None:
    holdings = before.tenants[name].holdings if before and name in before.tenants else None
    if not (before and holdings and holdings.folder == folder and holdings.library is library):
        return None
    is_same = (before.settings.memory, before.settings.forget) == (new.memory, new.forget)
    return holdings if is_same else holdings.with_settings(new)
