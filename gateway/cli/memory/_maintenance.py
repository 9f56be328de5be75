"""Provides the code shared by the commands that compress, forget and restore."""

import datetime as dt

import click

from gateway.cli._context import CommandContext
from gateway.cli.memory._view import one_line
from gateway.language.sentences import cut
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.compression import Change
from gateway.memory.upkeep.operations import Forgetting

_SHOWN = 100

dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


def open_forgetting(context: CommandContext, dry_run: bool) -> Forgetting:
    return Forgetting(MemoryStore(context.workspace()), context.database, context.row_key, context.settings, dry_run)


def now() -> dt.datetime:
    return dt.datetime.now().astimezone()


def show(id: str, text: str, reason: str) -> None:
    """Prints a memory and, below it, what happens to it and why."""
    line = one_line(text)
    click.echo(f"{id}  {cut(line, _SHOWN) or line[:_SHOWN]}\n    {one_line(reason)}")


def show_forgotten(change: Change) -> None:
    show(change.originals[0].id, change.originals[0].text, f"forget: {change.reason}")


def conclude(summary: str, dry_run: bool) -> None:
    click.echo(f"This is a dry run, so nothing has changed. A real one would say: {summary}" if dry_run else summary)


def memories(count: int) -> str:
    return "1 memory" if count == 1 else f"{count:,} memories"
