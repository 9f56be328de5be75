"""Defines the flags that most commands share, and opens what they name."""

import functools
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from gateway.errors import GatewayError, SettingsError, WorkspaceError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state import Database, open_database
from gateway.state.files import Files
from gateway.state.locations import DEFAULT_TENANT, open_files, settings_by_tenant, tenant_of_agent, tenant_row_key

CONFIG_VARIABLE = "GATEWAY_CONFIG"

workspace_option = click.option(
    "--workspace", type=click.Path(path_type=Path), metavar="DIR", help="The folder with MEMORY.md and memory/."
)
config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    default=lambda: os.environ.get(CONFIG_VARIABLE) or None,
    metavar="FILE",
    help=f"The settings file. By default, {CONFIG_VARIABLE}, or else the one that `setup` wrote.",
)
state_option = click.option(
    "--state",
    envvar="GATEWAY_STATE",
    metavar="DIR|URL",
    help="The state folder or postgresql:// URL; also GATEWAY_STATE.",
)
agent_option = click.option(
    "--agent", default=DEFAULT_TENANT, metavar="NAME", help="One of the agents in the settings."
)
tenant_option = click.option(
    "--tenant", default=DEFAULT_TENANT, metavar="NAME", help="One of the tenants in the settings."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
days_option = click.option("--days", type=click.FloatRange(min=0, min_open=True), help="Only the last so many days.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


@dataclass(frozen=True)
class CommandContext:
    """Holds the settings, database and tenant name that a command works with."""

    settings: Settings
    """Holds the settings as they apply to the chosen tenant."""
    database: Database
    name: str

    @property
    def row_key(self) -> str:
        """Returns the key of the tenant's rows in the database."""
        return tenant_row_key(self.database, self.name, self.settings.workspace)

    @functools.cached_property
    def files(self) -> Files | None:
        return open_files(self.database, self.name, self.settings.workspace)

    def workspace(self) -> Files:
        """Returns the workspace's files, or raises `WorkspaceError` if there is no workspace."""
        if self.files is None:
            raise WorkspaceError("This command needs a workspace. Give --workspace DIR.")
        return self.files


def settings_file(config: Path | None) -> Path | None:
    """Returns the given file, or else the settings that `gateway setup` wrote, if it set up exactly one agent."""
    if config:
        return config
    from gateway.setup.receipt import settings_files  # a server has no use for the parsers that this loads

    files = settings_files()
    return files[0] if len(files) == 1 else None


def _chosen(settings: Settings, tenant: str, agent: str) -> str:
    """Returns the name of the tenant that the flags ask for."""
    if tenant != DEFAULT_TENANT:
        _check_known("tenant", tenant, settings.tenants)
        return tenant
    if agent == DEFAULT_TENANT or agent in settings.agent_ids:
        return DEFAULT_TENANT
    _check_known("agent", agent, settings.agents)
    return tenant_of_agent(agent)


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise SettingsError(f"There is no {kind} named {name}. The settings have: {', '.join(known) or 'none'}.")


def _agent_with(workspace: Path, config: Path | None) -> str:
    """Returns the agent whose folder this is, because its ledger and traces are kept under its name."""
    with suppress(GatewayError):  # settings that were not asked for must not stop the command
        for name, agent in load_settings(config).agents.items():
            if agent.workspace and agent.workspace.resolve() == workspace.expanduser().resolve():
                return name
    return DEFAULT_TENANT


@contextmanager
def open_context(
    workspace: Path | None, config: Path | None, state: str | None, tenant: str, agent: str = DEFAULT_TENANT
) -> Iterator[CommandContext]:
    agent = agent.lower()
    if bool(workspace) + (tenant != DEFAULT_TENANT) + (agent != DEFAULT_TENANT) > 1:
        raise SettingsError("Each has its workspace in the settings. Give one of --agent, --tenant and --workspace.")
    if workspace:
        agent = _agent_with(workspace, settings_file(config))
    if workspace and agent == DEFAULT_TENANT:
        settings = load_settings(config, workspace=workspace, state=state)
    else:
        settings = load_settings(settings_file(config), state=state)
    name = _chosen(settings, tenant, agent)
    with open_database(settings.state) as database:
        yield CommandContext(settings_by_tenant(settings)[name], database, name)


def with_context(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that choose the settings and the workspace to a command, and passes it them as `context`."""

    @workspace_option
    @config_option
    @state_option
    @agent_option
    @tenant_option
    @functools.wraps(function)
    def command(
        workspace: Path | None, config: Path | None, state: str | None, agent: str, tenant: str, **arguments: Any
    ) -> None:
        with open_context(workspace, config, state, tenant, agent) as context:
            function(context=context, **arguments)

    return command
