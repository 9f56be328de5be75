"""Implements `gateway state migrate`."""

from pathlib import Path

import click

from gateway.cli._context import config_option, state_option, workspace_option
from gateway.cli.state._transfer import copying, overwrite_option, report
from gateway.errors import StateError
from gateway.memory.store.transfer import import_folder
from gateway.settings.load import load_settings
from gateway.state import Database, is_postgresql, open_database, state_folder
from gateway.state.database_files import SharedFiles
from gateway.state.files import Folder
from gateway.state.locations import DEFAULT_TENANT, settings_by_tenant, tenant_row_key
from gateway.state.migrate import copy_rows, tenant_keys
from gateway.state.sqlite import FILE_NAME


@click.command("migrate")
@click.argument("places", nargs=-1, metavar="[DIR] [URL]")
@click.option("--from", "source", metavar="DIR", help="The state folder. By default, --state or the usual one.")
@click.option("--to", "target", metavar="URL", help="The postgresql:// URL. By default, --state.")
@overwrite_option
@workspace_option
@config_option
@state_option
def command(
    places: tuple[str, ...],
    source: str | None,
    target: str | None,
    overwrite: bool,
    workspace: Path | None,
    config: Path | None,
    state: str | None,
) -> None:
    """Copy the SQLite state and every tenant's workspace to PostgreSQL. Nothing is removed; it is safe to repeat."""
    settings = load_settings(config, workspace=workspace, state=state)
    folder, url = _source_and_target(source, target, [*places, *filter(None, [settings.state])])
    workspaces = {name: own.workspace for name, own in settings_by_tenant(settings).items()}
    with copying(), open_database(folder) as old, open_database(url) as new, old.transaction(), new.transaction():
        owners, lines = _tenant_renames(old, settings.workspace)
        for name, root in workspaces.items():
            if root:
                owners[tenant_row_key(old, name, root)] = name
                transfer = import_folder(Folder(root), SharedFiles(new, name), overwrite=overwrite)
                lines.append(f"Workspace of {name}. {report(transfer)}")
        added = copy_rows(old, new, owners)
    click.echo("\n".join([*lines, *(f"{table}: {count:,} new rows" for table, count in added.items())]))
    click.echo(f"Done. Serve with --state set to the URL of {new.name}.")


def _source_and_target(source: str | None, target: str | None, others: list[str]) -> tuple[Path, str]:
    url = target or next(filter(is_postgresql, others), None)
    if url is None or not is_postgresql(url) or is_postgresql(source):
        raise click.UsageError("This moves a state folder to PostgreSQL: give --from DIR --to postgresql://...")
    folder = state_folder(source or next((place for place in others if "://" not in place), None))
    folder = folder.parent if folder.name == FILE_NAME and folder.is_file() else folder
    if not (folder / FILE_NAME).is_file():
        raise StateError(f"There is no {FILE_NAME} in {folder}. Give the state folder with --from.")
    return folder, url


def _tenant_renames(database: Database, workspace: Path | None) -> tuple[dict[str, str], list[str]]:
    """Returns the new name of each tenant key, and notes for the user. Only one workspace can become the default."""
    present = tenant_keys(database)
    by_path = {owner for owner in present if owner.startswith(f"{DEFAULT_TENANT}:")}
    chosen = {tenant_row_key(database, DEFAULT_TENANT, workspace)} if workspace else by_path
    if len(chosen) > 1:
        raise StateError(f"{database.name} has served {len(chosen)} workspaces. Say which to move with --workspace.")
    notes = []
    if left := by_path - chosen:
        notes.append(f"Left in SQLite: the rows of workspaces at other paths ({len(left)}).")
    if chosen and not workspace:
        notes.append("No --workspace was given, so its Markdown was not copied. `gateway state import DIR` does that.")
    return dict.fromkeys(chosen, DEFAULT_TENANT) | {owner: owner for owner in sorted(present - by_path)}, notes
