"""Implements `gateway memory review`."""

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._maintenance import (
    conclude,
    dry_run_option,
    memories,
    now,
    open_forgetting,
    show,
    show_forgotten,
)
from gateway.memory.upkeep.operations import Forgetting

_ALL = "all"


@click.command("review")
@click.option("--confirm", multiple=True, metavar="ID", help="Forget this one, or `all` that are not kept.")
@click.option("--keep", multiple=True, metavar="ID", help="Leave this one, or `all` the others, alone for a year.")
@dry_run_option
@with_context
def command(context: CommandContext, confirm: tuple[str, ...], keep: tuple[str, ...], dry_run: bool) -> None:
    """List the important memories that need your confirmation to be forgotten, and confirm or keep them."""
    if both := set(confirm) & set(keep):
        raise click.UsageError(f"{min(both)} cannot be both confirmed and kept.")
    forgetting = open_forgetting(context, dry_run)
    if not (confirm or keep):
        _list(forgetting)
        return
    queue = [each.memory.id for each in forgetting.waiting()]
    if unknown := {*confirm, *keep} - {*queue, _ALL}:
        raise click.UsageError(f"{min(unknown)} does not wait for confirmation. Run this with no flag to see which do.")
    kept = [id for id in queue if id in keep or (_ALL in keep and id not in confirm)]
    confirmed = [id for id in queue if id in confirm or (_ALL in confirm and id not in keep)]
    for id in kept:
        show(id, forgetting.keep(id, now()).text, "keep: it is left alone for a year")
    for id in confirmed:
        show_forgotten(forgetting.confirm(id, now()))
    conclude(f"Kept {memories(len(kept))} and forgot {len(confirmed):,}.", dry_run)


def _list(forgetting: Forgetting) -> None:
    queue = forgetting.waiting()
    for each in queue:
        show(each.memory.id, each.memory.text, f"importance {each.memory.importance:g}; {each.reason}")
    click.echo(
        f"Waiting: {memories(len(queue))}. Answer with --confirm ID or --keep ID." if queue else "Nothing waits."
    )
