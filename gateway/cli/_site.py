"""The flags that most commands share, and what they open."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from gateway import tokens
from gateway.errors import WorkspaceError
from gateway.settings import Settings
from gateway.state import Database, open_database
from gateway.state.files import Files
from gateway.state.folder import Folder


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    tenant: str
    files: Files | None

    def workspace(self) -> Files:
        if self.files is None:
            raise WorkspaceError("This command needs a workspace. Give --workspace DIR.")
        return self.files


def with_site(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command --workspace, --config, --state and --tenant, and pass it what they open as `site`."""

    @click.option("--workspace", type=click.Path(path_type=Path))
    @click.option("--config", type=click.Path(path_type=Path))
    @click.option("--state")
    @functools.wraps(function)
    def command(workspace: Path | None, config: Path | None, state: str | None, **arguments: Any) -> None:
        import yaml

        settings = Settings.model_validate(yaml.safe_load(config.read_bytes()) if config else {})
        workspace = workspace or settings.workspace
        tokens.load_vocabulary()
        with open_database(state) as database:
            function(site=Site(settings, database, "default", Folder(workspace) if workspace else None), **arguments)

    return command
