"""Defines the flags that most commands share, and opens what they name."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from gateway import tokens
from gateway.errors import SettingsError, WorkspaceError
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.state import Database, open_database
from gateway.state.files import Files
from gateway.state.locations import DEFAULT_TENANT, open_files, tenant_row_key

CONFIG_VARIABLE = "GATEWAY_CONFIG"

workspace_option = click.option(
    "--workspace", type=click.Path(path_type=Path), metavar="DIR", help="The folder with MEMORY.md and memory/."
)
config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    default=lambda: os.environ.get(CONFIG_VARIABLE) or None,
    metavar="FILE",
    help=f"The settings file. By default, the one that {CONFIG_VARIABLE} names.",
)
state_option = click.option(
    "--state", envvar="GATEWAY_STATE", metavar="DIR|URL", help="The state folder, or a postgresql:// URL."
)
tenant_option = click.option(
    "--tenant", default=DEFAULT_TENANT, metavar="NAME", help="One of the tenants in the settings."
)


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


def _as_tenant(settings: Settings, name: str, workspace: Path | None) -> Settings:
    if name == DEFAULT_TENANT:
        return settings
    if name not in settings.tenants:
        raise SettingsError(
            f"There is no tenant named {name}. The settings have: {', '.join(settings.tenants) or 'none'}."
        )
    if workspace:
        raise SettingsError("A tenant's workspace is the one in the settings. Give --tenant or --workspace, not both.")
    tenant = settings.tenants[name]
    own = {"workspace": tenant.workspace, "owner": tenant.owner, "upstream": tenant.upstream or settings.upstream}
    return settings.model_copy(
        update=own | {"search": settings.search.model_copy(update={"folders": (), "sources": ()})}
    )


def _settings_from_setup() -> Path | None:
    """Returns the settings that `gateway setup` wrote, if it set up exactly one agent."""
    from gateway.setup.receipt import settings_files  # a server has no use for the parsers that this loads

    files = settings_files()
    return files[0] if len(files) == 1 else None


@contextmanager
def open_context(
    workspace: Path | None, config: Path | None, state: str | None, tenant: str
) -> Iterator[CommandContext]:
    config = config if config or workspace else _settings_from_setup()
    settings = _as_tenant(load_settings(config, workspace=workspace, state=state), tenant, workspace)
    with open_database(settings.state) as database:
        yield CommandContext(settings, database, tenant)


def with_context(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --workspace, --config, --state and --tenant to a command, and passes it what they open as `context`."""

    @workspace_option
    @config_option
    @state_option
    @tenant_option
    @functools.wraps(function)
    def command(workspace: Path | None, config: Path | None, state: str | None, tenant: str, **arguments: Any) -> None:
        with open_context(workspace, config, state, tenant) as context:
            tokens.load_vocabulary()
            function(context=context, **arguments)

    return command
