"""The set-up under examination."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gateway.server.edition import Edition, load_edition
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.place import DEFAULT


@dataclass(frozen=True)
class Patient:
    settings: Settings
    database: Database | None
    """None if it cannot be opened."""
    scratch: Database
    """An empty database, for trying parts of the server without leaving a mark."""
    chinese_shares: list[float] = field(default_factory=list)
    """Of each workspace examined so far: they decide which embedding model serves."""

    @property
    def folders(self) -> dict[str, Path | None]:
        """Each tenant's workspace."""
        tenants = {name: tenant.workspace for name, tenant in self.settings.tenants.items()}
        return {DEFAULT: self.settings.workspace} | tenants

    def whose(self, tenant: str) -> str:
        """What a message about a tenant starts with."""
        return f"Tenant {tenant}: " if self.settings.tenants else ""

    @contextmanager
    def bare_edition(self, *, with_hooks: bool = False) -> Iterator[Edition]:
        """The server's own parts, less the memory and hooks whose faults other checks report."""
        settings, nowhere = self.settings, {"workspace": None}
        bare = nowhere | {
            "tenants": {name: tenant.model_copy(update=nowhere) for name, tenant in settings.tenants.items()},
            "search": settings.search.model_copy(update={"meaning": False}),
            "bootstrap": settings.bootstrap.model_copy(update={} if with_hooks else {"hooks": (), "options": {}}),
        }
        edition = load_edition(settings.model_copy(update=bare), self.scratch)
        try:
            yield edition
        finally:
            edition.close()
