"""Implements `gateway memory forget`."""

import sys
from dataclasses import replace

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
from gateway.memory.store.changes import id_of
from gateway.memory.upkeep.operations import Forgetting
from gateway.memory.write.editor import Editor, is_place
from gateway.memory.write.edits import ASKED


@click.command("forget")
@click.argument("id", required=False)
@click.option("--size", type=click.IntRange(min=0), help="Without an ID: use this in place of forget.max_memories.")
@click.option("--purge", is_flag=True, help="With an ID: erase it for good, from backups, ledger and traces too.")
@click.option("--yes", is_flag=True, help="Purge without asking at the terminal.")
@dry_run_option
@with_context
def command(context: CommandContext, id: str | None, size: int | None, purge: bool, yes: bool, dry_run: bool) -> None:
    """Forget one memory or, if the store is over its size limit, the least valuable. Each is backed up first.

    An ID of the form PATH:LINE withholds that line of your own files from the model. The file is not edited.
    """
    # An empty ID, as from an unset shell variable, must not start a sweep.
    if (id is None and purge) or (id is not None and size is not None):
        raise click.UsageError("--purge goes with an ID, and --size without one.")
    forgetting = open_forgetting(context, dry_run)
    if id is not None and is_place(id):
        if purge:
            raise click.UsageError("The gateway never edits your own files. Delete the line in your editor.")
        _withhold(forgetting, id)
    elif id is not None and purge:
        _purge(forgetting, id, ask=not yes and sys.stdin.isatty())
    elif id is not None:
        show_forgotten(forgetting.forget(id, now()))
        conclude(f"Forgot 1 memory. `gateway memory restore {id}` brings it back.", dry_run)
    else:
        _sweep(forgetting, context.settings.forget.max_memories if size is None else size)


def _withhold(forgetting: Forgetting, place: str) -> None:
    editor = Editor.of(forgetting.store)
    line = editor.at(place)
    show(id_of(line), line.text, "forget" if line.traits else f"withhold: it stays in {line.path}")
    if not forgetting.dry_run:
        for other in editor.forget(line, now(), ASKED)[1:]:
            show(id_of(other), other.text, "forget too: it is a copy or a correction of that line")
    conclude(f"Forgot 1 line. `gateway memory restore {id_of(line)}` brings it back.", forgetting.dry_run)


def _sweep(forgetting: Forgetting, size: int | None) -> None:
    count = len(forgetting.store.all())
    if size is None or count <= size:
        limit = "no size is set" if size is None else f"its size is {size:,}"
        click.echo(f"Nothing to forget: the store holds {memories(count)}, and {limit}.")
        return
    sweep = forgetting.sweep(size, now())
    for change in sweep.going:
        show_forgotten(change)
    for change in sweep.waiting:
        show(change.originals[0].id, change.originals[0].text, f"important, so it waits for review: {change.reason}")
    if sweep.excess:
        click.echo(f"The store stays {sweep.excess:,} past its size: too few memories may go unasked.", err=True)
    conclude(f"Forgot {memories(len(sweep.going))} of {count:,}; {len(sweep.waiting):,} to review.", forgetting.dry_run)


def _purge(forgetting: Forgetting, id: str, *, ask: bool) -> None:
    ask = ask and not forgetting.dry_run
    plan = (replace(forgetting, dry_run=True) if ask else forgetting).purge(id)
    texts = plan.texts
    for erased, why in plan.erased.items():
        show(erased, texts.get(erased, ""), f"erase: {why}")
    for backup in plan.returning:
        show(backup.entry.id, backup.text, "restore: it had been merged into one that goes")
    for cleared in sorted(plan.cleared):
        show(cleared, "", "clear its context: it quotes one that goes, or comes from the same exchange")
    for repeating in plan.repeating:
        show(repeating, "", "stays, though its text holds the same words: purge it too if you want them gone")
    if ask and click.confirm("This cannot be undone. Go on?", abort=True):
        plan = forgetting.purge(id)
    conclude(f"Erased {memories(len(plan.erased))} for good.", forgetting.dry_run)
    click.echo("\n- ".join(["Not reached:", *plan.unreached]))
