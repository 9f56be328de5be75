"""Implements `gateway memory edit`."""

import click

from gateway.cli._context import CommandContext, with_context
from gateway.language.secrets import REDACTED
from gateway.memory.api import Memories
from gateway.memory.write.editor import is_place


@click.command("edit")
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@with_context
def command(context: CommandContext, id: str, text: tuple[str, ...]) -> None:
    """Give a memory a new text. The old one is backed up.

    An ID of the form PATH:LINE records a correction, which is sent with that line of your own files.
    """
    memories = Memories(context.workspace())
    if is_place(id):
        click.echo(f"Saved as {memories.update(id, ' '.join(text)).id}. Your own files were not edited.")
        return
    before, edited = memories.get(id), memories.edit(id, " ".join(text))
    if edited == before:
        click.echo("It reads like that already.")
        return
    click.echo(f"Edited {id}. `gateway memory restore {id}` undoes it.")
    if REDACTED in edited.text:
        click.echo("A secret in it was left out.", err=True)
