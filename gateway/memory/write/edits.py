"""Edits, forgets and restores recorded memories. Whatever is replaced is backed up first."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gateway.errors import GatewayError, WorkspaceError
from gateway.language.dates import find_periods
from gateway.language.secrets import redact
from gateway.language.sentences import cut
from gateway.language.terms import terms, wording_digest
from gateway.memory.store import Memory, MemoryStore, UnknownMemoryError
from gateway.memory.store.backups import Backup, Backups, ColdStorage
from gateway.memory.store.erased import lift_erased
from gateway.memory.store.review import Review
from gateway.memory.write import compose
from gateway.memory.write.decider import MAX_TEXT_LENGTH, is_only_secret
from gateway.memory.write.emotions import MAX_TRIGGER_LENGTH
from gateway.memory.write.turn import Fact, Note, decide
from gateway.state.files import OWN_FOLDER

EDITED = "you edited it"
ASKED = "you asked"

DISPLACED = "gave way to a restore"


class RefusedMemoryError(GatewayError):
    """Signals that the text cannot be stored as a memory."""


def checked_text(text: str, importance: float | None = None) -> str:
    """Returns the text without its secrets. Raises `RefusedMemoryError` if it cannot be a memory."""
    if not text.strip():
        raise RefusedMemoryError("A memory needs some text.")
    if len(text) > MAX_TEXT_LENGTH:
        raise RefusedMemoryError(
            f"A memory holds {MAX_TEXT_LENGTH:,} characters at most. Put a longer text in a file under memory/."
        )
    if importance is not None and not 0 <= importance <= 1:
        raise RefusedMemoryError(f"Importance runs from 0 to 1, and {importance} is outside that.")
    redacted = redact(text).strip()
    if is_only_secret(redacted):
        raise RefusedMemoryError(
            "That looks like a key, password or card number, which memory never holds. Use a password manager."
        )
    return redacted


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


@dataclass(frozen=True)
class Restoration:
    """Describes what a restore will bring back and remove."""

    returning: tuple[Backup, ...]
    undone: tuple[str, ...] = ()
    """Lists the merged memories that are replaced by their originals."""
    revived: tuple[str, ...] = ()
    """Lists the superseded memories that become current again."""


def plan_restore(store: MemoryStore, backups: Backups, key: str) -> Restoration:
    """Plans to undo a memory's last change.

    That makes it current if it is superseded. Otherwise it restores its newest backup if it was forgotten, the previous
    version if it is live, or else the memories that it was merged from. The key ID@VERSION selects one backup.
    """
    memory_id = key.partition("@")[0]
    related = backups.about(memory_id)
    live = store.get(memory_id)
    if live and live.superseded and key == memory_id:
        return Restoration((), revived=(memory_id,))
    versions = [backup for backup in related if backup.entry.id == memory_id]
    if key != memory_id:
        versions = [backup for backup in versions if backup.key == key]
    elif live:
        saved = [version_of(backup.entry.memory) for backup in versions]
        versions = versions[: saved.index(version_of(live))] if version_of(live) in saved else versions
        versions = [backup for backup in versions if backup.reason != DISPLACED]
    if versions:
        return Restoration((versions[-1],))
    sources = {backup.entry.id: backup for backup in related if backup.into == memory_id}
    if sources and key == memory_id:
        gone = (backup for id, backup in sources.items() if store.get(id) is None)
        return Restoration(tuple(gone), (memory_id,) if live else ())
    if live and key == memory_id:
        others = [each.key for each in related if each.entry.id == memory_id and not is_live(each, {memory_id: live})]
        advice = f" To bring back a version that it replaced, restore {others[-1]}." if others else ""
        raise GatewayError(f"The memory {memory_id} is live, and has no earlier version.{advice}")
    raise GatewayError(f"No backup has the id {key!r}. `gateway memory restore` lists the backups.")


def plan_restore_since(store: MemoryStore, backups: Backups, since: dt.datetime) -> Restoration:
    """Plans to undo all compression and forgetting from `since` onwards."""
    found = list(backups.newest_first(since=since))
    merged = {backup.into for backup in found if backup.into}
    earliest = {each.entry.id: each for each in found if each.entry.id not in merged and each.reason != DISPLACED}
    live = {memory.id: memory for memory in store.all()}
    returning = (backup for backup in earliest.values() if not is_live(backup, live))
    return Restoration(tuple(returning), tuple(sorted(merged.intersection(live))))


def restore(store: MemoryStore, backups: Backups, restoration: Restoration, now: dt.datetime) -> None:
    ids = [backup.entry.id for backup in restoration.returning]
    _check_intact(restoration.returning)
    with store.lock():
        Review(store.files).resolve(ids, keep_from=now)  # otherwise the next round would undo the restore
        backups.save([Backup(entry, now, DISPLACED) for entry in store.entries([*ids, *restoration.undone])])
        store.remove(ids)
        store.restore(backup.entry for backup in restoration.returning)
        store.remove(restoration.undone)
        back = filter(None, map(store.get, ids))
        orphans = [each.id for each in back if each.superseded_by and store.get(each.superseded_by) is None]
        make_current(store, [*restoration.revived, *orphans])


def version_of(memory: Memory | None) -> Memory | None:
    """Returns what tells a memory's versions apart. Being superseded depends on other memories, so it does not."""
    return memory and replace(memory, superseded_by=None)


def is_live(backup: Backup, live: Mapping[str, Memory]) -> bool:
    """Returns whether the store holds this very version."""
    return backup.entry.id in live and version_of(backup.entry.memory) == version_of(live[backup.entry.id])


def _check_intact(returning: Sequence[Backup]) -> None:
    for backup in returning:
        memory = backup.entry.memory
        if memory is None or memory.id != backup.entry.id:
            raise GatewayError(f"The backup {backup.key} is damaged. Restore another version by its key.")
