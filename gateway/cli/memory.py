"""Implements `memory`, with its commands that list, show, add, edit and pin memories."""

from contextlib import closing
from dataclasses import asdict
from typing import Any

import click

from gateway import tokens
from gateway.cli import upkeep
from gateway.cli.context import CommandContext, json_option, with_context
from gateway.cli.output import harmless, one_line, print_json
from gateway.language.secrets import REDACTED
from gateway.memory.api import Memories, Memory
from gateway.memory.core.selection import selection_of
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.store import MemoryStore
from gateway.memory.store.fields import unescape
from gateway.memory.store.page import render
from gateway.memory.write.editor import is_place

_LEFT_OUT = "It is left out of the core, which is full. Raise bootstrap.core_tokens, or unpin another."
_SHOWN_LENGTH = 120

memory_command = click.Group(
    "memory", upkeep.COMMANDS, help="List, add, edit, pin, compress, forget and restore memories."
)


def _memories(context: CommandContext) -> Memories:
    return Memories(context.workspace(), by="command")


def _as_object(memory: Memory) -> dict[str, Any]:
    fields = asdict(memory)
    for written, change in zip(fields["emotion_changes"], memory.emotion_changes, strict=True):
        written.update(change=change.changes, total=change.total)
    return fields


def _pins_left_out(context: CommandContext) -> frozenset[str]:
    """Returns their ids. Which pins fit does not depend on the embedding model, so none is loaded."""
    tokens.load_vocabulary()
    with closing(CorpusRegistry(context.settings.search.model_copy(update={"meaning": False}), None)) as registry:
        workspace = registry.workspace(context.workspace(), context.row_key, extras=False)
        workspace.load()
    return selection_of(workspace, context.settings.bootstrap).ids_left_out


@memory_command.command("list")
@click.option("--pinned", is_flag=True, help="Only pinned memories.")
@json_option
@with_context
def list_command(context: CommandContext, pinned: bool, as_json: bool) -> None:
    """List the recorded memories, oldest first."""
    memories = [memory for memory in _memories(context).list() if memory.pinned or not pinned]
    left_out = _pins_left_out(context) if memories else frozenset()
    if as_json:
        print_json([_as_object(memory) | {"left_out": memory.id in left_out} for memory in memories])
    elif memories:
        click.echo("\n".join(_row(memory, is_left_out=memory.id in left_out) for memory in memories))
    else:
        click.echo("No memory is pinned." if pinned else "Nothing is recorded yet. Try `gateway memory add TEXT`.")


def _row(memory: Memory, *, is_left_out: bool) -> str:
    states = {"pinned": memory.pinned, "left out of the core": is_left_out, "superseded": memory.superseded}
    marks = "".join(f"[{state}] " for state, holds in states.items() if holds)
    text = upkeep.excerpt(memory.text, _SHOWN_LENGTH)
    return f"{memory.id}  {memory.time:%Y-%m-%d}  {one_line(memory.type):10}  {marks}{text}"


@memory_command.command("show")
@click.argument("id")
@json_option
@with_context
def show_command(context: CommandContext, id: str, as_json: bool) -> None:
    """Show one memory in full, with the value that decides whether it is forgotten."""
    store = MemoryStore(context.workspace())
    memory = store.require(id)
    is_left_out = memory.id in _pins_left_out(context)
    if as_json:
        print_json(_as_object(memory) | {"left_out": is_left_out})
        return
    lines = [*map(unescape, render(memory).source.strip().split("\n")), ""]
    if summary := memory.emotion_summary():
        lines.append("emotions in all: " + ", ".join(f"{name} {move:+g}" for name, move in summary.items()))
    lines += [f"file: {entry.path}" for entry in store.entries([id])]
    if is_left_out:
        lines.append(_LEFT_OUT)
    lines += upkeep.open_upkeep(context, dry_run=False).explain_value(memory, upkeep.now())
    click.echo("\n".join(map(harmless, lines)))


@memory_command.command("add")
@click.argument("text", nargs=-1, required=True)
@click.option("--pin", is_flag=True, help="Pin it too.")
@click.option("--importance", type=click.FloatRange(0, 1), help="From 0 to 1.")
@with_context
def add_command(context: CommandContext, text: tuple[str, ...], pin: bool, importance: float | None) -> None:
    """Record a fact, and print its id."""
    memories = _memories(context)
    known = {memory.id for memory in memories.list()}
    memory = memories.add(" ".join(text), pinned=pin, importance=importance)
    click.echo(memory.id)
    if memory.pinned and memory.id in _pins_left_out(context):
        click.echo(_LEFT_OUT, err=True)
    if memory.id in known:
        click.echo("That was already in memory.", err=True)
    elif REDACTED in memory.text:
        click.echo("A secret in it was left out.", err=True)


@memory_command.command("edit")
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@with_context
def edit_command(context: CommandContext, id: str, text: tuple[str, ...]) -> None:
    """Give a memory a new text. It can be undone.

    An ID of the form PATH:LINE records a correction, which is sent with that line of your own files.
    """
    memories = _memories(context)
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


# The tool that does this is named update_memory.
memory_command.add_command(
    click.Command("update", callback=edit_command.callback, params=edit_command.params, help="The same as `edit`.")
)


@memory_command.command("pin")
@click.argument("id")
@with_context
def pin_command(context: CommandContext, id: str) -> None:
    """Keep a memory among the standing rules, and never compress or forget it."""
    memory = _memories(context).pin(id)
    click.echo(f"Pinned {memory.id}.")
    if memory.superseded:
        click.echo(f"It is superseded, so it is not in the core. `gateway memory restore {id}` changes that.", err=True)
    elif memory.id in _pins_left_out(context):
        click.echo(_LEFT_OUT, err=True)


@memory_command.command("unpin")
@click.argument("id")
@with_context
def unpin_command(context: CommandContext, id: str) -> None:
    """Let a memory be compressed and forgotten again."""
    click.echo(f"Unpinned {_memories(context).unpin(id).id}.")
