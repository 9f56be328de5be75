"""Changes recorded memories. Chat, tools, commands, the inspector, the Python API and upkeep all come here."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import takewhile

from gateway.errors import GatewayError, WorkspaceError
from gateway.language.dates import find_periods
from gateway.language.secrets import redact
from gateway.language.sentences import cut
from gateway.language.terms import terms, wording_digest
from gateway.memory.store import Memory, MemoryStore, StoredMemory
from gateway.memory.store.backups import Author, Backup, Backups
from gateway.memory.store.erased import lift_erased
from gateway.memory.store.review import Review
from gateway.memory.write import compose
from gateway.memory.write.decider import MAX_TEXT_LENGTH, is_only_secret
from gateway.memory.write.emotions import MAX_TRIGGER_LENGTH
from gateway.memory.write.turn import Fact, Note, decide
from gateway.state.files import OWN_FOLDER

# A backup keeps the reason for it, so no reason may quote a memory.
EDITED = "you edited it"
ASKED = "you asked"
DISPLACED = "gave way to a restore"


@dataclass(frozen=True, slots=True)
class Replacement:
    """Replaces `originals` with `result`, or forgets them if `result` is None."""

    originals: tuple[Memory, ...]
    result: Memory | None
    reason: str

    @property
    def ids(self) -> list[str]:
        return [memory.id for memory in self.originals]

    @property
    def newest(self) -> Memory:
        return max(self.originals, key=lambda memory: memory.time)


@dataclass(frozen=True)
class Restoration:
    """Describes what a restore brings back and removes."""

    returning: tuple[Backup, ...]
    undone: tuple[str, ...] = ()
    """Lists the merged memories that are replaced by their originals."""
    revived: tuple[str, ...] = ()
    """Lists the superseded memories that become current again."""


@dataclass
class Reviser:
    """Edits, pins, forgets, merges and restores the memories of a store, in the name of one author.

    Every method blocks, is safe while a gateway is running, and raises `GatewayError` on failure. With `dry_run`, a
    method returns what it would do and writes nothing.
    """

    store: MemoryStore
    _: KW_ONLY
    by: Author = "user"
    cold_storage: str | None = None
    dry_run: bool = False

    @cached_property
    def backups(self) -> Backups:
        return Backups(self.store.files, self.cold_storage)

    @property
    def review(self) -> Review:
        return Review(self.store.files)

    def edit(self, id: str, text: str, now: dt.datetime) -> Memory:
        """Gives a memory a new text, with secrets removed, and returns the edited memory."""
        text = checked_text(text)
        with self._changing():
            old = self.store.require(id)
            if text == old.text:
                return old
            edited = _edited(old, text, now)
            if self.dry_run:
                return edited
            lift_erased(self.store.files, text)
            self._commit(self._backups_of([id], now, EDITED), revised=[edited])
            return self.store.get(id) or edited

    def pin(self, ids: Iterable[str], *, pinned: bool = True) -> list[Memory]:
        """Pins or unpins all of these memories, or none if one is unknown."""
        with self._changing():
            revised = [replace(memory, pinned=pinned) for memory in self.store.require_all(ids)]
            self._commit(revised=revised)
            return revised

    def forget(self, ids: Iterable[str], now: dt.datetime, reason: str = ASKED) -> list[Memory]:
        """Moves all of these memories to the backups, or none if one is unknown or pinned, and returns them.

        What they superseded becomes current again.
        """
        with self._changing():
            going = self.store.require_all(ids)
            require_unpinned(going)
            superseded = self._superseded_by(going)
            backups = self._backups_of(superseded, now, reason)
            backups = [replace(each, replaced=tuple(superseded[each.entry.id])) for each in backups]
            self._resolve_review(superseded)
            self._commit(backups, revised=self.revived_without(going), removed=superseded)
            return going

    def keep(self, id: str, now: dt.datetime) -> Memory:
        """Removes a memory from the review queue, and protects it for a year."""
        with self._changing():
            memory = self.store.require(id)
            self._resolve_review([id], keep_from=now)
            return memory

    def apply(self, changes: Sequence[Replacement], now: dt.datetime) -> list[Replacement]:
        """Makes those of the planned changes whose originals are still unchanged, and returns them."""
        with self._changing():
            copies = self.store.entries(id for change in changes for id in change.ids)
            entries = {entry.id: entry for entry in copies}
            stored = {id: entry.memory for id, entry in entries.items()}
            valid = [each for each in changes if all(stored.get(memory.id) == memory for memory in each.originals)]
            merged, shortened, removed = [], [], []
            causes: dict[str, tuple[str, str | None]] = {}
            for change in valid:
                into = None
                if change.result is None:
                    removed += change.ids
                elif len(change.originals) == 1:
                    shortened.append(change.result)
                else:
                    into = change.result.id
                    merged.append(entries[change.newest.id].holding(change.result))
                    removed += change.ids
                causes |= dict.fromkeys(change.ids, (change.reason, into))
            backups = [Backup(entry, now, *causes[entry.id]) for entry in copies if entry.id in causes]
            self._commit(backups, added=merged, revised=shortened, removed=removed)
            return valid

    def restore(self, key: str, now: dt.datetime) -> Restoration:
        """Undoes a memory's last change or, given ID@VERSION, brings back that one backup."""
        if "@" not in key:
            return self._restore(self._undoing_last_change(key), now)
        named = [backup for backup in self.backups.about(key.partition("@")[0]) if backup.key == key]
        if not named:
            raise _no_backup(key)
        return self._restore(Restoration((named[-1],)), now)

    def restore_since(self, since: dt.datetime, now: dt.datetime) -> Restoration:
        """Undoes all compression and forgetting from `since` onwards."""
        found = list(self.backups.newest_first(since=since))
        merged = {backup.into for backup in found if backup.into}
        earliest = {each.entry.id: each for each in found if each.entry.id not in merged and each.reason != DISPLACED}
        live = self.store.by_id()
        returning = (backup for id, backup in earliest.items() if not backup.holds(live.get(id)))
        return self._restore(Restoration(tuple(returning), tuple(sorted(merged.intersection(live)))), now)

    def restorable(self, *, cold: bool = False) -> list[Backup]:
        """Returns the backups of what is not live, newest first. Cold storage is read only if `cold` is set."""
        live = self.store.by_id()
        found: dict[str, Backup] = {}
        for backup in self.backups.newest_first(cold=cold):
            if not backup.holds(live.get(backup.entry.id)):
                found.setdefault(backup.key, backup)
        return list(found.values())

    def history(self, id: str) -> list[Backup]:
        """Returns a memory's earlier versions and what it was merged from, newest first, apart from cold storage."""
        live = self.store.get(id)
        found = {each.key: each for each in self.backups.about(id, cold=False) if not each.holds(live)}
        return sorted(found.values(), key=lambda backup: backup.time)[::-1]

    def revived_without(self, going: Sequence[Memory]) -> list[Memory]:
        """Returns the memories that those which are going had superseded, made current again."""
        ids = [id for superseded in self._superseded_by(going).values() for id in superseded]
        return [replace(memory, superseded_by=None) for memory in self.store.require_all(ids)]

    def _commit(
        self,
        backups: Sequence[Backup] = (),
        *,
        displaced: Collection[str] = (),
        added: Sequence[StoredMemory] = (),
        revised: Sequence[Memory] = (),
        removed: Collection[str] = (),
    ) -> None:
        """Writes one change. `displaced` names the live versions that make room for `added`.

        In this order, a crash at any point leaves every memory live or restorable.
        """
        if self.dry_run:
            return
        self.backups.save([replace(backup, by=self.by) for backup in backups])
        self.store.remove(displaced)
        self.store.restore(added)
        self.store.replace(*revised)
        self.store.remove(removed)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Keeps other writers out. A dry run takes no lock, because that would make a file."""
        if self.dry_run:
            yield
            return
        with writing(), self.store.lock():
            yield

    def _resolve_review(self, ids: Iterable[str], keep_from: dt.datetime | None = None) -> None:
        if not self.dry_run:
            self.review.resolve(ids, keep_from)

    def _backups_of(self, ids: Iterable[str], now: dt.datetime, reason: str) -> list[Backup]:
        return [Backup(entry, now, reason) for entry in self.store.entries(ids)]

    def _superseded_by(self, memories: Sequence[Memory]) -> dict[str, list[str]]:
        """Maps each memory's id to those that it superseded, itself or through a memory that was merged into it."""
        live = self.store.by_id()
        by_successor = defaultdict(list)
        for memory in live.values():
            if memory.superseded_by:
                by_successor[memory.superseded_by].append(memory.id)
        found = {}
        for memory in memories:
            merged_in = [link for link in memory.links if link not in live]
            found[memory.id] = [id for name in (memory.id, *merged_in) for id in by_successor[name]]
        return found

    def _undoing_last_change(self, id: str) -> Restoration:
        """Plans to revive a memory, or else to bring back its version before, or else those it was merged from."""
        live = self.store.get(id)
        if live and live.superseded:
            return Restoration((), revived=(id,))
        related = self.backups.about(id)
        versions = [backup for backup in related if backup.entry.id == id]
        earlier = versions
        if live:
            before_live = takewhile(lambda backup: not backup.holds(live), versions)
            earlier = [backup for backup in before_live if backup.reason != DISPLACED]
        if earlier:
            return Restoration((earlier[-1],))
        if sources := {backup.entry.id: backup for backup in related if backup.into == id}:
            gone = (backup for source, backup in sources.items() if self.store.get(source) is None)
            return Restoration(tuple(gone), (id,) if live else ())
        if live is None:
            raise _no_backup(id)
        message = f"The memory {id} is live, and has no earlier version."
        if later := [backup for backup in versions if not backup.holds(live)]:
            message += f" To bring back a version that it replaced, restore {later[-1].key}."
        raise GatewayError(message)

    def _restore(self, restoration: Restoration, now: dt.datetime) -> Restoration:
        entries = [backup.entry for backup in restoration.returning]
        ids = [entry.id for entry in entries]
        for backup in restoration.returning:
            memory = backup.entry.memory
            if memory is None or memory.id != backup.entry.id:
                raise GatewayError(f"The backup {backup.key} is damaged. Restore another version by its key.")
        with self._changing():
            self._resolve_review(ids, keep_from=now)  # otherwise the next round would undo the restore
            backups = self._backups_of([*ids, *restoration.undone], now, DISPLACED)
            self._commit(backups, displaced=ids, added=entries, removed=restoration.undone)
            live = self.store.by_id()
            orphans = [id for id in ids if id in live and live[id].superseded and live[id].superseded_by not in live]
            current = [replace(live[id], superseded_by=None) for id in (*restoration.revived, *orphans) if id in live]
            self._commit(revised=current)
        return restoration


def _no_backup(key: str) -> GatewayError:
    return GatewayError(f"No backup has the id {key!r}. `gateway memory restore` lists the backups.")


def checked_text(text: str, importance: float | None = None) -> str:
    """Returns the text without its secrets. Raises `GatewayError` if it cannot be a memory."""
    if not text.strip():
        raise GatewayError("A memory needs some text.")
    if len(text) > MAX_TEXT_LENGTH:
        raise GatewayError(
            f"A memory holds {MAX_TEXT_LENGTH:,} characters at most. Put a longer text in a file under memory/."
        )
    if importance is not None and not 0 <= importance <= 1:
        raise GatewayError(f"Importance runs from 0 to 1, and {importance} is outside that.")
    redacted = redact(text).strip()
    if is_only_secret(redacted):
        raise GatewayError(
            "That looks like a key, password or card number, which memory never holds. Use a password manager."
        )
    return redacted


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


def _edited(old: Memory, text: str, now: dt.datetime) -> Memory:
    edited = replace(_reworded(old, text), superseded_by=None)
    # The newest act wins, but "tomorrow" must go on meaning the same day.
    if wording_digest(text) == wording_digest(old.text) or _keeps_relative_date(old, text, now):
        return edited
    return replace(edited, updated=now.replace(microsecond=now.microsecond // 1000 * 1000))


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
        return replace(
            edited,
            feelings=after.feelings,
            emotion=after.emotion,
            happiness=after.happiness,
            emotion_changes=after.emotion_changes,
        )
    removed = set(terms(old.text)) - set(terms(text))
    changes = []
    for change in old.emotion_changes:
        is_outdated = not removed.isdisjoint(terms(change.trigger))
        changes.append(replace(change, trigger=cut(text, MAX_TRIGGER_LENGTH)) if is_outdated else change)
    return replace(edited, emotion_changes=tuple(changes))


def _derived(text: str, time: dt.datetime) -> Memory:
    """Returns the memory that recording this text alone would give."""
    return compose.from_note(decide((Fact(text, 1.0, ""),)), Note(text, time))
