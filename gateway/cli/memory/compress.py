"""Implements `gateway memory compress`."""

import click

from gateway import tokens
from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._maintenance import conclude, dry_run_option, memories, now, open_forgetting, show
from gateway.memory.store import Memory, page
from gateway.memory.upkeep.compression import Change


@click.command("compress")
@click.argument("id", required=False)
@click.option("--length", type=click.IntRange(min=1), help="With an ID: the characters that its text may keep.")
@click.option("--target", type=click.IntRange(min=1), help="Go on merging until this many memories are left.")
@click.option("--older-than", type=click.IntRange(min=0), default=0, metavar="DAYS", help="Leave newer ones alone.")
@dry_run_option
@with_context
def command(
    context: CommandContext, id: str | None, length: int | None, target: int | None, older_than: int, dry_run: bool
) -> None:
    """Merge similar memories and shorten their context, or shorten one memory. The originals are backed up."""
    if (id is None and length) or (id is not None and (target or older_than)):
        raise click.UsageError("--length goes with an ID; --target and --older-than go without one.")
    forgetting = open_forgetting(context, dry_run)
    count = len(forgetting.store.all())
    if id is not None:
        change = forgetting.compress_one(id, length or context.settings.forget.compress_length, now())
        changes = [change] if change else []
    else:
        changes = forgetting.compress(now(), older_than, target)
    for change in changes:
        _show(change)
    originals = [memory for change in changes for memory in change.originals]
    left = count - len(originals) + len(changes)
    if target and left > target:
        click.echo(f"{memories(left)} are left, not {target:,}: the rest are protected, too new, or history.", err=True)
    if length and changes and changes[0].result and len(changes[0].result.text) > length:
        click.echo(f"Its text stays over {length} characters, so that no name, number or date is lost.", err=True)
    before, after = _tokens(originals), _tokens([change.result for change in changes if change.result])
    summary = f"Compressed {memories(len(originals))} into {len(changes):,}: {before:,} tokens to {after:,}."
    conclude(summary if changes else "Nothing to compress.", dry_run)


def _show(change: Change) -> None:
    assert change.result
    merged = len(change.originals) > 1
    for memory in change.originals:
        show(memory.id, memory.text, f"{f'merge into {change.result.id}' if merged else 'shorten'}: {change.reason}")
    if merged or change.result.text != change.originals[0].text:
        show(change.result.id, change.result.text, "the result")


def _tokens(stored: list[Memory]) -> int:
    return sum(tokens.count(page.render(memory).source) for memory in stored)
