"""Implements `gateway memory restore`."""

import datetime as dt

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._maintenance import conclude, dry_run_option, memories, now, open_forgetting, show
from gateway.cli.memory._view import one_line
from gateway.memory.api import Memories
from gateway.memory.store.backups import Backup
from gateway.memory.store.changes import is_line_id, read_log, release
from gateway.memory.upkeep.operations import Forgetting

_FIRST_YEAR = 1970


@click.command("restore")
@click.argument("id", required=False)
@click.option("--since", type=click.DateTime(), help="Undo all compression and forgetting from this local time on.")
@click.option("--cold", is_flag=True, help="List the backups in cold storage too.")
@dry_run_option
@with_context
def command(context: CommandContext, id: str | None, since: dt.datetime | None, cold: bool, dry_run: bool) -> None:
    """Bring back a forgotten, edited, compressed or superseded memory, or a withheld line. With no ID, list them."""
    if id is not None and since:
        raise click.UsageError("Give an ID or --since, not both.")
    forgetting = open_forgetting(context, dry_run)
    if id is not None and is_line_id(id):
        released = release(context.workspace(), id, dry_run=dry_run)
        conclude(f"Restored 1 line of {one_line(released.path)}.", dry_run)
        return
    if since:
        restoration = forgetting.restore_since(_local(since), now())
    elif id is not None:
        restoration = forgetting.restore(id, now())
    else:
        _list(forgetting, cold)
        return
    for backup in restoration.returning:
        show(backup.entry.id, backup.text, f"restore the backup of {_describe(backup)}")
    for undone in restoration.undone:
        show(undone, "", "remove: it was merged from memories that are back")
    for revived in restoration.revived:
        show(revived, "", "make it current: it was superseded")
    conclude(f"Restored {memories(len(restoration.returning) + len(restoration.revived))}.", dry_run)


def _local(since: dt.datetime) -> dt.datetime:
    if not _FIRST_YEAR <= since.year < dt.MAXYEAR:
        raise click.BadParameter(f"give a year from {_FIRST_YEAR} to {dt.MAXYEAR - 1}.", param_hint="--since")
    return since.astimezone()


def _list(forgetting: Forgetting, cold: bool) -> None:
    backups, files = forgetting.backups(cold=cold), forgetting.store.files
    for line in Memories(files).withheld() if read_log(files).withheld else ():
        show(line.id, line.chunk.text, f"withheld: it still stands at {line.chunk.path}:{line.chunk.start}")
    for backup in reversed(backups):
        show(backup.key, backup.text, _describe(backup))
    elsewhere = " --cold adds those in cold storage." if forgetting.settings.forget.cold_storage and not cold else ""
    click.echo(f"Backups: {len(backups):,}.{elsewhere}")


def _describe(backup: Backup) -> str:
    merged = f", merged into {backup.into}" if backup.into else ""
    return f"{backup.time.astimezone():%Y-%m-%d %H:%M}{merged}: {backup.reason}"
