"""Implements `import` and `state`, which copy notes in from an export, and between a folder and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gateway.cli.context import (
    CommandContext,
    config_option,
    dry_run_option,
    find_target,
    state_option,
    with_context,
    workspace_option,
)
from gateway.cli.output import printable, progress
from gateway.errors import StateError, WorkspaceError
from gateway.language.sentences import counted
from gateway.memory.imports import importer
from gateway.memory.imports.archive import ExportError, missing_parts
from gateway.memory.store.transfer import Transfer, export_folder, import_folder
from gateway.settings.load import load_settings
from gateway.state import Database, is_postgresql, open_database, state_folder
from gateway.state.database_files import SharedFiles
from gateway.state.files import IMPORTED_FOLDER, Folder
from gateway.state.locations import DEFAULT_TENANT, settings_by_tenant, tenant_row_key
from gateway.state.migrate import copy_rows, tenant_keys
from gateway.state.sqlite import FILE_NAME

_MAX_LISTED = 10

state_command = click.Group("state", help="Move to PostgreSQL, and take Markdown in and out of it.")

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that differ.")
folder_argument = click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--whole", is_flag=True, help="Keep long messages and replies whole, not only their beginnings.")
@dry_run_option
@with_context
def import_command(context: CommandContext, path: Path, whole: bool, dry_run: bool) -> None:
    """Turn a ChatGPT or Claude data export into searchable notes.

    PATH is the zip archive, its unpacked folder, or a conversations.json. A second import adds only what is new.
    """
    try:
        with progress(Reading=10 << 20, Writing=100) as show:
            report = importer.import_export(path, context.workspace(), whole=whole, dry_run=dry_run, progress=show)
    except ExportError as error:
        raise ExportError(f"{printable(str(error))} Nothing was changed.") from error
    for problem in report.unreadable[:_MAX_LISTED]:
        click.echo(f"Skipped {printable(problem)}", err=True)
    click.echo("\n".join(_summary(report, whole=whole, dry_run=dry_run)))
    if advice := missing_parts(path):
        click.echo(printable(advice), err=True)


def _summary(report: importer.ImportReport, *, whole: bool, dry_run: bool) -> Iterator[str]:
    if report.messages:
        yield (
            f"{'Would add' if dry_run else 'Added'} {counted(report.messages, 'message')} from "
            f"{report.conversations:,} of {counted(report.found, 'conversation')} to {IMPORTED_FOLDER}/."
        )
    else:
        yield f"Nothing is new in {counted(report.found, 'conversation')}."
    if report.redacted:
        yield f"Secrets were left out of {counted(report.redacted, 'message')}."
    if report.shortened:
        yield f"Shortened {counted(report.shortened, 'long message')}." + " --whole keeps more." * (not whole)
    if report.private:
        yield f"Left out {counted(report.private, 'conversation')} that you had marked not to be remembered."
    if report.unreadable:
        yield f"Skipped {counted(len(report.unreadable), 'conversation')} that could not be read."
    if report.messages and not dry_run:
        yield "A running gateway indexes the notes by itself. To do it now, run `gateway index`."


def _shared_files(context: CommandContext) -> SharedFiles:
    if context.database.dialect == "sqlite":
        raise StateError("With SQLite, the workspace folder is the Markdown itself. Give --state postgresql://...")
    return SharedFiles(context.database, context.name)


def _chosen_folder(context: CommandContext, *given: Path | None) -> Path:
    if folder := next(filter(None, (*given, context.settings.workspace)), None):
        return folder
    raise click.UsageError("Name the folder.")


@contextmanager
def _copying() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(f"{error.filename!r} cannot be copied: {error.strerror}.") from error


def _counts(transfer: Transfer) -> str:
    left = f" {transfer.outdated} left out: changed or removed in the database since their import (see --overwrite)."
    return f"Files: {transfer.copied} copied, {transfer.same} already there." + (left if transfer.outdated else "")


@state_command.command("import")
@folder_argument
@click.option("--from", "source", type=click.Path(path_type=Path), metavar="DIR", help="The same as DIR.")
@overwrite_option
@with_context
def state_import(context: CommandContext, folder: Path | None, source: Path | None, overwrite: bool) -> None:
    """Copy a folder's Markdown, memories and journal into PostgreSQL. By default, the workspace's."""
    with _copying():
        shared = _shared_files(context)
        click.echo(_counts(import_folder(Folder(_chosen_folder(context, folder, source)), shared, overwrite=overwrite)))


@state_command.command("export")
@folder_argument
@click.option("--to", "target", type=click.Path(path_type=Path), metavar="DIR", help="The same as DIR.")
@overwrite_option
@with_context
def state_export(context: CommandContext, folder: Path | None, target: Path | None, overwrite: bool) -> None:
    """Write the Markdown, memories and journal in PostgreSQL to a folder. By default, the workspace."""
    with _copying():
        click.echo(
            _counts(export_folder(_shared_files(context), _chosen_folder(context, folder, target), overwrite=overwrite))
        )


@state_command.command("migrate")
@click.argument("places", nargs=-1, metavar="[DIR] [URL]")
@click.option("--from", "source", metavar="DIR", help="The state folder. By default, --state or the usual one.")
@click.option("--to", "target", metavar="URL", help="The postgresql:// URL. By default, --state.")
@overwrite_option
@workspace_option
@config_option
@state_option
def state_migrate(
    places: tuple[str, ...],
    source: str | None,
    target: str | None,
    overwrite: bool,
    workspace: Path | None,
    config: Path | None,
    state: str | None,
) -> None:
    """Copy the SQLite state and every tenant's workspace to PostgreSQL. Nothing is removed; it is safe to repeat."""
    named = [*places, *filter(None, [source, state])]
    found = find_target(workspace, config, next((place for place in named if "://" not in place), None))
    settings = found.settings if found.running else load_settings(config, workspace=workspace, state=state)
    folder, url = _source_and_target(source, target, [*places, *filter(None, [state, settings.state])])
    workspaces = {name: own.workspace for name, own in settings_by_tenant(settings).items()}
    with _copying(), open_database(folder) as old, open_database(url) as new, old.transaction(), new.transaction():
        owners, lines = _tenant_renames(old, settings.workspace)
        for name, root in workspaces.items():
            if root:
                owners[tenant_row_key(old, name, root)] = name
                transfer = import_folder(Folder(root), SharedFiles(new, name), overwrite=overwrite)
                lines.append(f"Workspace of {name}. {_counts(transfer)}")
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
