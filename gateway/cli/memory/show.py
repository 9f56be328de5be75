"""Implements `gateway memory show`."""

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._maintenance import now
from gateway.cli.memory._pins import LEFT_OUT, pins_left_out
from gateway.cli.memory._view import as_json, as_object, printable
from gateway.memory.store import MemoryStore, UnknownMemoryError
from gateway.memory.store.fields import unescape
from gateway.memory.store.page import render
from gateway.memory.upkeep.round import explain_value


@click.command("show")
@click.argument("id")
@click.option("--json", "wants_json", is_flag=True, help="Print its fields as an object.")
@with_context
def command(context: CommandContext, id: str, wants_json: bool) -> None:
    """Show one memory in full, with the value that decides whether it is forgotten."""
    store = MemoryStore(context.workspace())
    memory = store.get(id)
    if memory is None:
        raise UnknownMemoryError(id)
    is_left_out = memory.id in pins_left_out(context)
    if wants_json:
        click.echo(as_json(as_object(memory) | {"left_out": is_left_out}))
        return
    lines = [*map(unescape, render(memory).source.strip().split("\n")), ""]
    if summary := memory.emotion_summary():
        lines.append("emotions in all: " + ", ".join(f"{name} {move:+g}" for name, move in summary.items()))
    lines += [f"file: {entry.path}" for entry in store.entries([id])]
    if is_left_out:
        lines.append(LEFT_OUT)
    lines += explain_value(memory, store, context.database, context.row_key, context.settings, now())
    click.echo("\n".join(map(printable, lines)))
