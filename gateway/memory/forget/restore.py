"""Bringing memories back, byte for byte. What they displace is backed up in turn, so a restore loses nothing."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.errors import GatewayError
from gateway.memory.forget.backup import Backup
from gateway.memory.forget.backups import Backups
from gateway.memory.forget.review import Review
from gateway.memory.store import MemoryStore

DISPLACED = "gave way to a restore"


@dataclass(frozen=True)
class Restoration:
    returning: tuple[Backup, ...]
    undone: tuple[str, ...] = ()
    """The merged memories that give way to their originals."""


def plan_restore(store: MemoryStore, backups: Backups, key: str) -> Restoration:
    """One step back for a memory: its newest backup, else the one before what is live, else what it was merged from.

    A key of the form ID@VERSION names one backup.
    """
    memory_id = key.partition("@")[0]
    related = backups.about(memory_id)
    live = store.get(memory_id)
    versions = [backup for backup in related if backup.entry.id == memory_id]
    if key != memory_id:
        versions = [backup for backup in versions if backup.key == key]
    elif live:
        held = [backup.entry.memory for backup in versions]
        versions = versions[: held.index(live)] if live in held else versions
        versions = [backup for backup in versions if backup.reason != DISPLACED]
    if versions:
        return Restoration((versions[-1],))
    sources = {backup.entry.id: backup for backup in related if backup.into == memory_id}
    if sources and key == memory_id:
        gone = (backup for id, backup in sources.items() if store.get(id) is None)
        return Restoration(tuple(gone), (memory_id,) if live else ())
    if live and key == memory_id:
        raise GatewayError(f"The memory {memory_id} is live, and has no earlier version.")
    raise GatewayError(f"No backup has the id {key!r}. `gateway memory restore` lists the backups.")


def plan_restore_since(store: MemoryStore, backups: Backups, since: dt.datetime) -> Restoration:
    """Undo all the compression and forgetting from `since` on."""
    found = list(backups.newest_first(since=since))
    merged = {backup.into for backup in found if backup.into}
    earliest = {each.entry.id: each for each in found if each.entry.id not in merged and each.reason != DISPLACED}
    live = {memory.id: memory for memory in store.all()}
    returning = (backup for id, backup in earliest.items() if id not in live or backup.entry.memory != live[id])
    return Restoration(tuple(returning), tuple(sorted(merged.intersection(live))))


def restore(store: MemoryStore, backups: Backups, restoration: Restoration, now: dt.datetime) -> None:
    ids = [backup.entry.id for backup in restoration.returning]
    _check(restoration.returning)
    with store.lock():
        Review(store.files).settle(ids, keep_from=now)  # or the next round would undo this
        backups.save([Backup(entry, now, DISPLACED) for entry in store.entries([*ids, *restoration.undone])])
        store.remove(ids)
        store.restore(backup.entry for backup in restoration.returning)
        store.remove(restoration.undone)


def _check(returning: Sequence[Backup]) -> None:
    for backup in returning:
        memory = backup.entry.memory
        if memory is None or memory.id != backup.entry.id:
            raise GatewayError(f"The backup {backup.key} is damaged. Restore another version by its key.")
