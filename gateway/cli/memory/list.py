"""Implements `gateway memory list`."""

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._pins import pins_left_out
from gateway.cli.memory._view import as_json, as_object, one_line
from gateway.language.sentences import cut
from gateway.memory.api import Memories, Memory

MAX_SHOWN_LENGTH = 120


@click.command("list")
@click.option("--pinned", is_flag=True, help="Only pinned memories.")
@click.option("--json", "wants_json", is_flag=True, help="Print every field, as a list of objects.")
@with_context
def command(context: CommandContext, pinned: bool, wants_json: bool) -> None:
    """List the recorded memories, oldest first."""
    memories = [memory for memory in Memories(context.workspace()).list() if memory.pinned or not pinned]
    left_out = pins_left_out(context) if memories else frozenset()
    if wants_json:
        click.echo(as_json([as_object(memory) | {"left_out": memory.id in left_out} for memory in memories]))
    elif memories:
        click.echo("\n".join(_row(memory, is_left_out=memory.id in left_out) for memory in memories))
    else:
        click.echo("No memory is pinned." if pinned else "Nothing is recorded yet. Try `gateway memory add TEXT`.")


def _row(memory: Memory, *, is_left_out: bool) -> str:
    states = {"pinned": memory.pinned, "left out of the core": is_left_out, "superseded": memory.superseded}
    marks = "".join(f"[{state}] " for state, holds in states.items() if holds)
    text = cut(one_line(memory.text), MAX_SHOWN_LENGTH) or one_line(memory.text)[:MAX_SHOWN_LENGTH]
    return f"{memory.id}  {memory.time:%Y-%m-%d}  {one_line(memory.type):10}  {marks}{text}"
