"""Restores memories byte for byte. Whatever they replace is backed up first, so a restore loses nothing."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gateway.errors import GatewayError
from gateway.memory.forget.backup.record import Backup
from gateway.memory.forget.backup.store import Backups
from gateway.memory.forget.changes import make_current
from gateway.memory.forget.review import Review
from gateway.memory.store import Memory, MemoryStore

DISPLACED = "gave way to a restore"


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
