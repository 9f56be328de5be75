"""Implements `gateway memory add`."""

import click

from gateway.cli._context import CommandContext, with_context
from gateway.cli.memory._pins import LEFT_OUT, pins_left_out
from gateway.language.secrets import REDACTED
from gateway.memory.api import Memories


@click.command("add")
@click.argument("text", nargs=-1, required=True)
@click.option("--pin", is_flag=True, help="Pin it too.")
@click.option("--importance", type=click.FloatRange(0, 1), help="From 0 to 1.")
@with_context
def command(context: CommandContext, text: tuple[str, ...], pin: bool, importance: float | None) -> None:
    """Record a fact, and print its id."""
    memories = Memories(context.workspace())
    known = {memory.id for memory in memories.list()}
    memory = memories.add(" ".join(text), pinned=pin, importance=importance)
    click.echo(memory.id)
    if memory.pinned and memory.id in pins_left_out(context):
        click.echo(LEFT_OUT, err=True)
    if memory.id in known:
        click.echo("That was already in memory.", err=True)
        return
    if REDACTED in memory.text:
        click.echo("A secret in it was left out.", err=True)
