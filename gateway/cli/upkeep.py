"""Implements the commands of `memory` that compress, forget, restore and split."""

import datetime as dt
import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gateway import tokens
from gateway.cli.context import CommandContext, dry_run_option, with_context
from gateway.cli.output import one_line, writing
from gateway.errors import WorkspaceError
from gateway.language.sentences import counted, cut
from gateway.memory.store import Memory, MemoryStore, page
from gateway.memory.store.changes import id_of
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.purge import SHOWN_RESEMBLING
from gateway.memory.upkeep.split import FULL, INDEX, Split, propose_split
from gateway.memory.write.draft import Draft
from gateway.memory.write.editor import Editor, is_place, place_of
from gateway.memory.write.edits import Replacement
from gateway.memory.write.history import Change, state_of_line
from gateway.state.files import Folder

_SHOWN_LENGTH = 100
_ALL = "all"
_FIRST_YEAR = 1970


def open_upkeep(context: CommandContext, dry_run: bool) -> Upkeep:
    store = MemoryStore(context.workspace())
    return Upkeep(store, context.database, context.row_key, context.settings, by="command", dry_run=dry_run)


def _with_upkeep(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --dry-run and the usual flags to a command, and passes it the store's `Upkeep`."""

    @dry_run_option
    @with_context
    @functools.wraps(function)
    def command(context: CommandContext, dry_run: bool, **arguments: Any) -> None:
        function(open_upkeep(context, dry_run), **arguments)

    return command


def now() -> dt.datetime:
    return dt.datetime.now().astimezone()


def excerpt(text: str, length: int) -> str:
    line = one_line(text)
    return cut(line, length) or line[:length]


def _show(id: str, text: str, reason: str) -> None:
    """Prints a memory and, below it, what happens to it and why."""
    click.echo(f"{id}  {excerpt(text, _SHOWN_LENGTH)}\n    {one_line(reason)}")


def _show_original(change: Replacement, fate: str) -> None:
    _show(change.originals[0].id, change.originals[0].text, f"{fate}: {change.reason}")


def _conclude(upkeep: Upkeep, summary: str) -> None:
    if upkeep.dry_run:
        summary = f"This is a dry run, so nothing has changed. A real one would say: {summary}"
    click.echo(summary)


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")


@click.command("compress")
@click.argument("id", required=False)
@click.option("--length", type=click.IntRange(min=1), help="With an ID: the characters that its text may keep.")
@click.option("--target", type=click.IntRange(min=1), help="Go on merging until this many memories are left.")
@click.option("--older-than", type=click.IntRange(min=0), default=0, metavar="DAYS", help="Leave newer ones alone.")
@_with_upkeep
def compress_command(upkeep: Upkeep, id: str | None, length: int | None, target: int | None, older_than: int) -> None:
    """Merge similar memories and shorten their context, or shorten one memory. It can be undone."""
    if (id is None and length) or (id is not None and (target or older_than)):
        raise click.UsageError("--length goes with an ID; --target and --older-than go without one.")
    tokens.load_vocabulary()
    count = len(upkeep.store.all())
    if id is not None:
        change = upkeep.compress_one(id, length or upkeep.settings.forget.compress_length, now())
        changes = [change] if change else []
    else:
        changes = upkeep.compress(now(), older_than, target)
    for change in changes:
        _show_compressed(change)
    originals = [memory for change in changes for memory in change.originals]
    left = count - len(originals) + len(changes)
    if target and left > target:
        click.echo(
            f"{_memories(left)} are left, not {target:,}: the rest are protected, too new, or history.", err=True
        )
    if length and changes and changes[0].result and len(changes[0].result.text) > length:
        click.echo(f"Its text stays over {length} characters, so that no name, number or date is lost.", err=True)
    before, after = _tokens(originals), _tokens([change.result for change in changes if change.result])
    summary = f"Compressed {_memories(len(originals))} into {len(changes):,}: {before:,} tokens to {after:,}."
    _conclude(upkeep, summary if changes else "Nothing to compress.")


def _show_compressed(change: Replacement) -> None:
    assert change.result
    merged = len(change.originals) > 1
    fate = f"merge into {change.result.id}" if merged else "shorten"
    for memory in change.originals:
        _show(memory.id, memory.text, f"{fate}: {change.reason}")
    if merged or change.result.text != change.originals[0].text:
        _show(change.result.id, change.result.text, "the result")


def _tokens(stored: list[Memory]) -> int:
    return sum(tokens.count(page.render(memory).source) for memory in stored)


@click.command("forget")
@click.argument("id", required=False)
@click.option("--size", type=click.IntRange(min=0), help="Without an ID: use this in place of forget.max_memories.")
@click.option("--purge", is_flag=True, help="With an ID: erase it for good, from backups, ledger and traces too.")
@click.option("--yes", is_flag=True, help="Purge without asking at the terminal.")
@_with_upkeep
def forget_command(upkeep: Upkeep, id: str | None, size: int | None, purge: bool, yes: bool) -> None:
    """Forget one memory or, past the size limit, the least valuable. Only --purge cannot be undone.

    An ID of the form PATH:LINE withholds that line of your own files from the model. The file is not edited.
    """
    # An empty ID, as from an unset shell variable, must not start a sweep.
    if (id is None and purge) or (id is not None and size is not None):
        raise click.UsageError("--purge goes with an ID, and --size without one.")
    if id is not None and is_place(id):
        if purge:
            raise click.UsageError("The gateway never edits your own files. Delete the line in your editor.")
        _withhold(upkeep, id)
    elif id is not None and purge:
        _purge(upkeep, id, ask=not yes and sys.stdin.isatty())
    elif id is not None:
        _show(id, upkeep.forget([id], now()).steps[0].text, "forget: you asked")
        _conclude(upkeep, f"Forgot 1 memory. `gateway memory restore {id}` brings it back.")
    else:
        _sweep(upkeep, upkeep.settings.forget.max_memories if size is None else size)


def _withhold(upkeep: Upkeep, place: str) -> None:
    editor = Editor.of(upkeep.store, upkeep.by, upkeep.settings)
    line = editor.at(place)
    _show(id_of(line), line.text, "forget" if line.traits else f"withhold: it stays in {line.path}")
    if not upkeep.dry_run:
        for other in editor.forget(line, now())[1:]:
            _show(id_of(other), other.text, "forget too: it is a copy or a correction of that line")
    _conclude(upkeep, f"Forgot 1 line. `gateway memory restore {id_of(line)}` brings it back.")


def _sweep(upkeep: Upkeep, size: int | None) -> None:
    count = len(upkeep.store.all())
    if size is None or count <= size:
        limit = "no size is set" if size is None else f"its size is {size:,}"
        click.echo(f"Nothing to forget: the store holds {_memories(count)}, and {limit}.")
        return
    sweep = upkeep.sweep(size, now())
    for change in sweep.going:
        _show_original(change, "forget")
    for change in sweep.waiting:
        _show_original(change, "important, so it waits for review")
    if sweep.excess:
        click.echo(f"The store stays {sweep.excess:,} past its size: too few memories may go unasked.", err=True)
    _conclude(upkeep, f"Forgot {_memories(len(sweep.going))} of {count:,}; {len(sweep.waiting):,} to review.")


def _purge(upkeep: Upkeep, id: str, *, ask: bool) -> None:
    ask = ask and not upkeep.dry_run
    plan = (replace(upkeep, dry_run=True) if ask else upkeep).purge(id)
    texts = plan.texts
    for erased, why in plan.erased.items():
        _show(erased, texts.get(erased, ""), f"erase: {why}")
    for backup in plan.returning:
        _show(backup.id, backup.text, "restore: it had been merged into one that goes")
    for cleared in sorted(plan.cleared):
        _show(cleared, texts[cleared], "clear its context: it quotes one that goes, or comes from the same exchange")
    for repeating in plan.repeating:
        _show(
            repeating,
            texts[repeating],
            "stays, though it holds the same words: purge it too to lose them",
        )
    for revived in plan.revived:
        _show(revived, texts[revived], "becomes current again: one that goes had superseded it")
    for line in plan.uncorrected:
        _show(place_of(line), line.text, "is sent as it stands again: one that goes had corrected it")
    for line in plan.resembling[:SHOWN_RESEMBLING]:
        _show(id_of(line) if line.traits else place_of(line), line.text, "stays, and shares words with it")
    if ask and click.confirm("This cannot be undone. Go on?", abort=True):
        plan = upkeep.purge(id)
    _conclude(upkeep, f"Erased {_memories(len(plan.erased))} for good.")
    click.echo("\n- ".join(["Not reached:", *plan.unreached]))


@click.command("review")
@click.option("--confirm", multiple=True, metavar="ID", help="Forget this one, or `all` that are not kept.")
@click.option("--keep", multiple=True, metavar="ID", help="Leave this one, or `all` the others, alone for a year.")
@_with_upkeep
def review_command(upkeep: Upkeep, confirm: tuple[str, ...], keep: tuple[str, ...]) -> None:
    """List the important memories that need your confirmation to be forgotten, and confirm or keep them."""
    if both := set(confirm) & set(keep):
        raise click.UsageError(f"{min(both)} cannot be both confirmed and kept.")
    if not (confirm or keep):
        _list_waiting(upkeep)
        return
    queue = [each.memory.id for each in upkeep.waiting()]
    if unknown := {*confirm, *keep} - {*queue, _ALL}:
        raise click.UsageError(f"{min(unknown)} does not wait for confirmation. Run this with no flag to see which do.")
    kept = [id for id in queue if id in keep or (_ALL in keep and id not in confirm)]
    confirmed = [id for id in queue if id in confirm or (_ALL in confirm and id not in keep)]
    for id in kept:
        _show(id, upkeep.keep(id, now()).text, "keep: it is left alone for a year")
    for id in confirmed:
        _show_original(upkeep.confirm(id, now()), "forget")
    _conclude(upkeep, f"Kept {_memories(len(kept))} and forgot {len(confirmed):,}.")


def _list_waiting(upkeep: Upkeep) -> None:
    queue = upkeep.waiting()
    for each in queue:
        _show(each.memory.id, each.memory.text, f"importance {each.memory.importance:g}; {each.reason}")
    if queue:
        click.echo(f"Waiting: {_memories(len(queue))}. Answer with --confirm ID or --keep ID.")
    elif upkeep.excess:
        click.echo(f"The store is {upkeep.excess:,} past its size. `gateway memory forget` checks now what may go.")
    else:
        click.echo("Nothing waits.")


@click.command("restore")
@click.argument("id", required=False)
@click.option("--since", type=click.DateTime(), help="Undo all compression and forgetting from this local time on.")
@click.option("--cold", is_flag=True, help="List the changes in cold storage too.")
@_with_upkeep
def restore_command(upkeep: Upkeep, id: str | None, since: dt.datetime | None, cold: bool) -> None:
    """Undo a change, or bring back a memory or a withheld line. With no ID, list the changes, oldest first."""
    if id is not None and since:
        raise click.UsageError("Give an ID or --since, not both.")
    if since:
        draft, standing = upkeep.restore_since(_local(since), now())
        for change in standing:
            click.echo(f"{_heading(change)} stands, since a later change depends on it.", err=True)
    elif id is not None:
        if is_place(id):
            id = Editor.of(upkeep.store, upkeep.by, upkeep.settings).withheld_at(id)
        draft = upkeep.restore([id], now())
    else:
        _list_changes(upkeep, cold)
        return
    _show_restored(draft)
    changes = counted(len(draft.change_ids), "change", "changes")
    _conclude(upkeep, f"Undid {changes}." if draft.steps else "Nothing is left to undo.")


def _show_restored(draft: Draft) -> None:
    for step in draft.steps:
        if step.line:
            _show(step.line.id, f"A line of {step.line.path}", state_of_line(step))
        elif memory := draft.get(step.id):
            _show(step.id, memory.text, "restore")
        elif step.text:
            _show(step.id, step.text, "remove")


def _local(since: dt.datetime) -> dt.datetime:
    if not _FIRST_YEAR <= since.year < dt.MAXYEAR:
        raise click.BadParameter(f"give a year from {_FIRST_YEAR} to {dt.MAXYEAR - 1}.", param_hint="--since")
    return since.astimezone()


def _list_changes(upkeep: Upkeep, cold: bool) -> None:
    history = upkeep.history(now(), cold=cold)
    workspace = Editor.of(upkeep.store, upkeep.by, upkeep.settings).workspace
    rows = list(history.rows(history.newest_first(), workspace))
    for row in reversed(rows):
        click.echo(_heading(row.change) + (" (undone)" if history.is_undone(row.change) else ""))
        for item in row.items:
            label = f"{item.label}: " if item.label else ""
            if item.earlier:
                click.echo(f"    {item.version}  was: {excerpt(item.earlier, _SHOWN_LENGTH)}")
            name = item.id if item.earlier else item.version or item.id
            click.echo(f"    {name}  {label}{excerpt(item.text, _SHOWN_LENGTH)}")
    elsewhere = " --cold adds those in cold storage." if upkeep.settings.forget.cold_storage and not cold else ""
    click.echo(f"Changes: {len(rows):,}. `gateway memory restore ID` undoes one.{elsewhere}")


def _heading(change: Change) -> str:
    words = " ".join(filter(None, [change.title, change.author]))
    reason = f": {one_line(change.first.reason)}" if change.first.reason else ""
    return f"{one_line(change.id)}  {change.first.time.astimezone():%Y-%m-%d %H:%M}  {words}{reason}"


@click.command("split")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--characters", type=click.IntRange(min=100), default=1000, help="The room for the list of sections.")
@with_context
def split_command(context: CommandContext, folder: Path | None, characters: int) -> None:
    """Propose a short MEMORY.md and a MEMORY_FULL.md, as new files in FOLDER. With no FOLDER, print the index."""
    files = context.workspace()
    tokens.load_vocabulary()
    split = propose_split(files, characters)
    if folder is None:
        click.echo("\n".join(map(one_line, split.index.splitlines())))
    elif isinstance(files, Folder) and _is_searched(folder.resolve(), files.root):
        raise WorkspaceError(f"The gateway would read what is in {folder} as memory. Choose another folder.")
    else:
        _write(split, folder)
        click.echo(f"Wrote {folder / INDEX} and {folder / FULL}. To use them, copy both into the workspace.")
    before, after = tokens.count(split.original), tokens.count(split.index)
    verdict = "" if after < before else " It is short enough as it is."
    click.echo(f"{INDEX} would go from {before:,} tokens to {after:,}.{verdict}", err=True)


def _is_searched(folder: Path, workspace: Path) -> bool:
    return folder == workspace or folder.is_relative_to(workspace / "memory")


def _write(split: Split, folder: Path) -> None:
    contents = {folder / FULL: split.full, folder / INDEX: split.index.encode()}
    with writing(folder):
        for path in contents:
            if path.exists():
                raise WorkspaceError(f"{path} exists, and split replaces nothing. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, data in contents.items():
            path.touch(0o600, exist_ok=False)
            path.write_bytes(data)


COMMANDS = (compress_command, forget_command, review_command, restore_command, split_command)
