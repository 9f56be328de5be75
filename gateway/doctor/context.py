"""Holds the set-up that the checks examine, and defines what they find."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gateway.errors import GatewayError
from gateway.runtime.config import LoadedConfig, load_config
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.locations import DEFAULT_TENANT, label_of_tenant, settings_by_tenant

Verdict = Literal["ok", "warning", "failed", "skipped"]

FOR_A_SERVICE = "If `gateway setup` started the gateway, run it again in a shell that has these variables."


@dataclass(frozen=True, slots=True)
class Finding:
    """Holds one result. The message of a warning or a failure ends with what to do about it."""

    verdict: Verdict
    message: str


@dataclass(frozen=True)
class DoctorContext:
    settings: Settings
    file: Path | None
    """The settings file."""
    database: Database | None
    """None if it cannot be opened."""
    scratch: Database
    """An empty database, so that checks can run parts of the server without changing the real one."""
    chinese_shares: list[float] = field(default_factory=list)
    """The share of Chinese in each workspace examined so far, which decides the embedding model."""

    @property
    def folders(self) -> dict[str, Path | None]:
        """Returns each tenant's workspace folder."""
        return {name: own.workspace for name, own in settings_by_tenant(self.settings).items()}

    def whose(self, tenant: str) -> str:
        """Returns the prefix for a message about a tenant."""
        if tenant == DEFAULT_TENANT and not self.settings.tenants:
            return ""
        return f"{label_of_tenant(tenant)}: "

    def for_each_tenant(self, check: "Callable[[DoctorContext, str], Iterator[Finding]]") -> Iterator[Finding]:
        for tenant in self.folders:
            try:
                findings = list(check(self, tenant))
            except GatewayError as error:
                findings = [Finding("failed", str(error))]
            yield from (Finding(each.verdict, self.whose(tenant) + each.message) for each in findings)

    def database_of(self, tenant: str) -> Database:
        """Returns the real database, with its index, unless it would copy a folder in for every replica to serve."""
        if self.database is None or (self.database.dialect == "postgresql" and self.folders[tenant]):
            return self.scratch
        return self.database

    @contextmanager
    def bare_config(self, *, with_hooks: bool = False) -> Iterator[LoadedConfig]:
        """Loads the server's configuration without memory and hooks, whose errors other checks report."""
        settings, nowhere = self.settings, {"workspace": None}
        bare = nowhere | {
            "agents": {},
            "tenants": {name: tenant.model_copy(update=nowhere) for name, tenant in settings.tenants.items()},
            "search": settings.search.model_copy(update={"meaning": False}),
            "bootstrap": settings.bootstrap.model_copy(update={} if with_hooks else {"hooks": (), "options": {}}),
        }
        with closing(load_config(settings.model_copy(update=bare), self.scratch)) as config:
            yield config
