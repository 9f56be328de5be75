"""Where one tenant's rows and files are."""

from pathlib import Path

from gateway.digest import digest
from gateway.state import Database, state_folder
from gateway.state.files import Files
from gateway.state.folder import Folder
from gateway.state.shared import SharedFiles

DEFAULT = "default"


def row_owner(database: Database, tenant: str, workspace: Path | None) -> str:
    """The value of the `tenant` column.

    One state folder may serve several workspaces in turn, so there the path tells them apart. A PostgreSQL database
    is one deployment, on whose machines the path may differ.
    """
    if tenant == DEFAULT and workspace and database.dialect == "sqlite":
        return f"{DEFAULT}:{digest(str(workspace.resolve()))[:16]}"
    return tenant


def spool_folder(database: Database, rows: str) -> Path:
    """Where new memories wait while the workspace cannot be written. `rows` is the tenant's `row_owner`."""
    if database.dialect == "sqlite":
        return Path(database.name).parent / "waiting" / digest(rows)
    return state_folder(None) / "waiting" / digest(database.identity, rows)


def open_files(database: Database, tenant: str, workspace: Path | None) -> Files | None:
    folder = Folder(workspace) if workspace else None
    if database.dialect == "sqlite":
        return folder
    files = SharedFiles(database, tenant, folder)
    files.adopt()
    files.mirror()
    return None if folder is None and files.is_empty() else files
