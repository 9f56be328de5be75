"""Edits and forgets memories on request. Chat, tools, commands, the Python API and the inspector all come here."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.compress.cut import cut
from gateway.memory.forget.backup.cold import ColdStorage
from gateway.memory.forget.backup.record import Backup
from gateway.memory.forget.backup.store import Backups
from gateway.memory.forget.review import Review
from gateway.memory.record import compose
from gateway.memory.record.emotions import MAX_TRIGGER_LENGTH
from gateway.memory.record.recorder import checked_text
from gateway.memory.record.turn import Fact, Note, decide
from gateway.memory.store import Memory, MemoryStore, UnknownMemoryError
from gateway.memory.store.erased import lift_erased
from gateway.memory.store.wordings import wording_digest
from gateway.memory.text.dates import find_periods
from gateway.memory.text.terms import terms
from gateway.state.files import OWN_FOLDER

EDITED = "you edited it"
ASKED = "you asked"


def edit_memory(store: MemoryStore, id: str, text: str, now: dt.datetime, reason: str = EDITED) -> Memory:
    """Gives a memory a new text, with secrets removed, after backing up the old one. Returns the edited memory.

    `reason` is kept in the backup, and must not quote the memory.
    """
    text = checked_text(text)
    with writing(), store.lock():
        (old,) = stored(store, [id])
        if text == old.text:
            return old
        _backups(store).save([Backup(entry, now, reason) for entry in store.entries([id])])
        edited = replace(_reworded(old, text), superseded_by=None)
        # The newest act wins, but "tomorrow" must go on meaning the same day.
        if wording_digest(text) != wording_digest(old.text) and not _keeps_relative_date(old, text, now):
            edited = replace(edited, updated=now.replace(microsecond=now.microsecond // 1000 * 1000))
        lift_erased(store.files, text)
        store.replace(edited)
        return store.get(id) or edited


def make_current(store: MemoryStore, ids: Collection[str]) -> None:
    """Ends the supersession of these memories."""
    with writing(), store.lock():
        superseded = (each for id in ids if (each := store.get(id)) and each.superseded)
        store.replace(*(replace(each, superseded_by=None) for each in superseded))


def forget_memories(
    store: MemoryStore, ids: Iterable[str], now: dt.datetime, reason: str = ASKED, *, even_pinned: bool = False
) -> list[Memory]:
    """Moves memories to the backups, and returns them. What they superseded becomes current again.

    Nothing is forgotten if an id is unknown or, without `even_pinned`, names a pinned memory. `reason` is kept in the
    backup, and must not quote the memory.
    """
    with writing(), store.lock():
        going = stored(store, ids)
        if not even_pinned:
            require_unpinned(going)
        replaced = predecessors(store, going)
        backups = _backups(store)
        Review(store.files).resolve(replaced)
        backups.save([Backup(entry, now, reason, None, replaced[entry.id]) for entry in store.entries(replaced)])
        make_current(store, [id for ids in replaced.values() for id in ids])
        store.remove(replaced)
        return going


def predecessors(store: MemoryStore, memories: Iterable[Memory]) -> dict[str, tuple[str, ...]]:
    """Maps the id of each memory to those that it superseded, itself or through a memory that was merged into it."""
    everything = store.all()
    live = {memory.id for memory in everything}
    by_successor: dict[str, list[str]] = {}
    for memory in everything:
        if memory.superseded_by:
            by_successor.setdefault(memory.superseded_by, []).append(memory.id)
    names = {memory.id: [memory.id, *(link for link in memory.links if link not in live)] for memory in memories}
    return {id: tuple(old for name in own for old in by_successor.get(name, ())) for id, own in names.items()}


def stored(store: MemoryStore, ids: Iterable[str]) -> list[Memory]:
    """Returns the memories with these ids, once each. Raises `UnknownMemoryError` if one is not in the store."""
    live = {memory.id: memory for memory in store.all()}
    try:
        return [live[id] for id in dict.fromkeys(ids)]
    except KeyError as error:
        raise UnknownMemoryError(error.args[0]) from None


def require_unpinned(memories: Iterable[Memory]) -> None:
    if pinned := next((memory.id for memory in memories if memory.pinned), None):
        raise GatewayError(f"The memory {pinned} is pinned. Run `gateway memory unpin {pinned}` first.")


@contextmanager
def writing() -> Iterator[None]:
    """Turns a failure of the disk into an error that says what state the memories are in."""
    try:
        yield
    except OSError as error:
        raise WorkspaceError(
            f"{OWN_FOLDER}/ cannot be changed: {error.strerror or error}. Every memory is still live or backed up."
        ) from error


def _backups(store: MemoryStore) -> Backups:
    return Backups(store.files, ColdStorage(None))


def _keeps_relative_date(old: Memory, text: str, now: dt.datetime) -> bool:
    then, today = find_periods(text, old.stated.date()), find_periods(text, now.date())
    return then != today and then == find_periods(old.text, old.stated.date())


def _reworded(old: Memory, text: str) -> Memory:
    """Returns the memory with a new text. What was derived from the old text follows, and the rest stays."""
    before, after = _derived(old.text, old.time), _derived(text, old.time)
    people = (name for name in old.people if name in text or name not in old.text)
    earlier = dict.fromkeys([*old.edited_from, wording_digest(old.text)])
    edited = replace(
        old,
        text=text,
        type=after.type if old.type == before.type else old.type,
        people=tuple(dict.fromkeys([*after.people, *people])),
        edited_from=tuple(each for each in earlier if each != wording_digest(text)),
    )
    if (before.feelings, before.happiness) != (after.feelings, after.happiness):
        felt = {name: getattr(after, name) for name in ("feelings", "emotion", "happiness", "emotion_changes")}
        return replace(edited, **felt)
    removed = set(terms(old.text)) - set(terms(text))
    changes = (
        change if removed.isdisjoint(terms(change.trigger)) else replace(change, trigger=cut(text, MAX_TRIGGER_LENGTH))
        for change in old.emotion_changes
    )
    return replace(edited, emotion_changes=tuple(changes))


def _derived(text: str, time: dt.datetime) -> Memory:
    """Returns the memory that recording this text alone would give."""
    return compose.from_note(decide((Fact(text, 1.0, ""),)), Note(text, time))
