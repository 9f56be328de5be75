"""Names the tenants, and locates each one's settings, rows and files.

The operator's further agents are tenants too. They have no key of their own, and share the operator's.
"""

import re
from pathlib import Path

from gateway.digest import digest
from gateway.settings import Settings
from gateway.settings.server import AgentSettings
from gateway.state import Database, state_folder
from gateway.state.database_files import SharedFiles
from gateway.state.files import Files, Folder

DEFAULT_TENANT = "default"
# No tenant's own name can hold a colon.
AGENT = "agent:"
_COMMAND = r"gateway (?:audit|explain|import|index|memory|search|stats)\b(?:(?!--agent|--tenant)[^`<\n])*(?=[`<])"


def tenant_of_agent(agent: str) -> str:
    return agent if agent == DEFAULT_TENANT else AGENT + agent


def is_operators(tenant: str) -> bool:
    """Returns whether a tenant is the top-level workspace, or one of `agents`."""
    return tenant == DEFAULT_TENANT or tenant.startswith(AGENT)


def label_of_tenant(tenant: str) -> str:
    return f"Agent {tenant.removeprefix(AGENT)}" if tenant.startswith(AGENT) else f"Tenant {tenant}"


def flag_of_tenant(tenant: str) -> str:
    """Returns what a command must end with to act on a tenant. No name needs quoting."""
    if tenant.startswith(AGENT):
        return f" --agent {tenant.removeprefix(AGENT)}"
    return "" if tenant == DEFAULT_TENANT else f" --tenant {tenant}"


def with_own_commands(text: str, tenant: str, opening: str = "`") -> str:
    """Returns a message or a page with the tenant's flag on each command that follows `opening`."""
    flag = flag_of_tenant(tenant)
    return re.sub(opening + _COMMAND, lambda command: command[0] + flag, text) if flag else text


def settings_by_tenant(settings: Settings) -> dict[str, Settings]:
    """Returns the settings as they apply to each tenant. Only the default one searches the extra folders."""
    search = settings.search.model_copy(update={"folders": (), "sources": ()})

    def applied(entry: AgentSettings, **more: object) -> Settings:
        own = {key: getattr(entry, key) for key in AgentSettings.model_fields if key in Settings.model_fields}
        return settings.model_copy(update=own | {"search": search} | more)

    found = {DEFAULT_TENANT: settings}
    for name, agent in settings.agents.items():
        found[tenant_of_agent(name)] = applied(agent, agent_ids=agent.agent_ids or (name,))
    for name, tenant in settings.tenants.items():
        found[name] = applied(tenant, upstream=tenant.upstream or settings.upstream)
    return found


def tenant_row_key(database: Database, tenant: str, workspace: Path | None) -> str:
    """Returns the value of the `tenant` column for a tenant.

    One state folder may serve several workspaces over time, so with SQLite the value includes the workspace's path. A
    PostgreSQL database serves one deployment, and the path may differ between its machines.
    """
    if is_operators(tenant) and workspace and database.dialect == "sqlite":
        return f"{tenant}:{digest(str(workspace.resolve()))[:16]}"
    return tenant


def readable_row_keys(row_key: str) -> list[str]:
    """Returns the keys of a tenant's traces and totals: its own, and those from before it was given a workspace."""
    return [row_key, DEFAULT_TENANT] if row_key.startswith(f"{DEFAULT_TENANT}:") else [row_key]


def queue_place(database: Database, rows: str) -> Path:
    """Returns the place of the queue in which a tenant's turns wait to be recorded.

    `rows` is the value of the tenant's `tenant` column.
    """
    if database.dialect == "sqlite":
        return Path(database.name).parent / "waiting" / digest(rows)
    return state_folder(None) / "waiting" / digest(database.identity, rows)


def index_folder(database: Database, rows: str) -> Path | None:
    """Returns the folder of a tenant's saved keyword index.

    With PostgreSQL there is none, because a purge could not reach the copies on other machines.
    """
    return Path(database.name).parent / "index" / digest(rows) if database.dialect == "sqlite" else None


def open_files(database: Database, tenant: str, workspace: Path | None) -> Files | None:
    """Returns the tenant's workspace, or None if it has none.

    With PostgreSQL, it first copies the folder into the database.
    """
    folder = Folder(workspace) if workspace else None
    if database.dialect == "sqlite":
        return folder
    files = SharedFiles(database, tenant, folder)
    database.when_up(files.adopt)
    database.when_up(files.mirror)
    return None if folder is None and files.is_empty() else files
