"""Changes recorded memories. Chat, tools, commands, the inspector, the Python API and upkeep all come here."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, replace

from gateway.errors import GatewayError, WorkspaceError
from gateway.language.dates import find_periods
from gateway.language.secrets import redact
from gateway.language.sentences import cut
from gateway.language.terms import terms, wording_digest
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import CORRECTION_OF_NOTES, LineReference
from gateway.memory.store.erased import lift_erased
from gateway.memory.store.journal import Author, Journal
from gateway.memory.store.review import Review
from gateway.memory.write import compose
from gateway.memory.write.decider import MAX_TEXT_LENGTH, is_only_secret
from gateway.memory.write.draft import Draft
from gateway.memory.write.emotions import MAX_TRIGGER_LENGTH
from gateway.memory.write.history import Change, History
from gateway.memory.write.turn import Fact, Note, decide
from gateway.state.files import OWN_FOLDER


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


@dataclass
class Reviser:
    """Edits, pins, forgets, merges and restores the memories of a store, in the name of one author.

    Every method blocks, is safe while a gateway is running, and raises `GatewayError` on failure. With `dry_run`, a
    method returns what it would do and writes nothing.
    """

    store: MemoryStore
    _: KW_ONLY
    by: Author = "python"
    cold_storage: str | None = None
    dry_run: bool = False

    @property
    def journal(self) -> Journal:
        return Journal(self.store.files, self.cold_storage)

    @property
    def review(self) -> Review:
        return Review(self.store.files)

    @contextmanager
    def changing(self, now: dt.datetime) -> Iterator[Draft]:
        """Keeps other writers out, and commits the draft at the end. A dry run takes no lock, which is a file."""
        with writing(), nullcontext() if self.dry_run else self.store.brief_lock():
            draft = Draft(self.store, self.by, now)
            yield draft
            if not self.dry_run:
                draft.commit()

    def edit(self, id: str, text: str, now: dt.datetime) -> Memory:
        """Gives a memory a new text, with secrets removed, and returns the edited memory."""
        text = checked_text(text)
        with self.changing(now) as draft:
            old = self.store.require(id)
            if text == old.text:
                return old
            draft.begin("edit")
            draft.put(edited := _edited(old, text, now))
        if self.dry_run:
            return edited
        with writing():
            lift_erased(self.store.files, text)
        return self.store.get(id) or edited

    def correct(self, line: LineReference, text: str, now: dt.datetime, earlier: str = "") -> Memory:
        """Records a memory that is sent, as the newer, whenever a line of the user's own is, or rewords `earlier`."""
        text = checked_text(text)
        with self.changing(now) as draft:
            if old := draft.get(earlier):
                draft.begin("edit")
                memory = _edited(old, text, now)
            else:
                draft.begin("correct")
                memory = compose.from_fact(Fact(text, 1.0, CORRECTION_OF_NOTES), now)
            draft.put(memory)
            if (linked := draft.log.updates.get(memory.id)) != line:
                if linked:
                    draft.mark(memory.id, linked, is_marked=False)
                draft.mark(memory.id, line)
        return memory

    def unlink(self, id: str, now: dt.datetime) -> None:
        """Makes a correction an ordinary memory, which is no longer sent with the line that it corrected."""
        with self.changing(now) as draft:
            memory = self.store.require(id)
            if line := draft.log.updates.get(id):
                draft.begin("unlink")
                draft.put(replace(memory, reason=""))
                draft.mark(id, line, is_marked=False)

    def pin(self, ids: Iterable[str], now: dt.datetime, *, pinned: bool = True) -> list[Memory]:
        """Pins or unpins all of these memories, or none if one is unknown."""
        with self.changing(now) as draft:
            revised = [replace(memory, pinned=pinned) for memory in self.store.require_all(ids)]
            for memory in revised:
                draft.begin("pin" if pinned else "unpin")
                draft.put(memory)
        return revised

    def forget(self, ids: Iterable[str], now: dt.datetime) -> Draft:
        """Forgets all of these memories, each as a change of its own, or none if one is unknown or pinned."""
        with self.changing(now) as draft:
            for memory in self.store.require_all(ids):
                self._plan_forgetting(draft, [memory])
        return draft

    def forget_together(self, ids: Iterable[str], lines: Iterable[LineReference], now: dt.datetime) -> None:
        """Forgets these memories and withholds these lines, as one change."""
        with self.changing(now) as draft:
            self._plan_forgetting(draft, self.store.require_all(ids))
            for line in lines:
                draft.mark(line.id, line)

    def _plan_forgetting(self, draft: Draft, going: Sequence[Memory]) -> None:
        require_unpinned(going)
        draft.begin("forget")
        for memory in going:
            draft.remove(memory.id)
        for memory in self.revived_without(going):
            if draft.get(memory.id):
                draft.put(memory)

    def keep(self, id: str, now: dt.datetime) -> Memory:
        """Removes a memory from the review queue, and protects it for a year."""
        with self.changing(now) as draft:
            draft.kept.add(id)
            return self.store.require(id)

    def apply(self, changes: Sequence[Replacement], now: dt.datetime) -> list[Replacement]:
        """Makes those of the planned changes whose originals are still unchanged, and returns them."""
        with self.changing(now) as draft:
            valid = [each for each in changes if all(draft.get(memory.id) == memory for memory in each.originals)]
            for change in valid:
                if change.result is None:
                    draft.begin("forget", change.reason)
                    draft.remove(change.newest.id)
                elif len(change.originals) == 1:
                    draft.begin("shorten", change.reason)
                    draft.put(change.result)
                else:
                    draft.begin("merge", change.reason)
                    draft.put(change.result, self.store.entries([change.newest.id])[-1].holding(change.result))
                    for id in change.ids:
                        draft.remove(id, into=change.result.id)
        return valid

    def history(self, now: dt.datetime, *, cold: bool = False) -> History:
        """Returns the changes, to look at. Cold storage is read only if `cold` is set."""
        return History(self.journal.steps(cold=cold), Draft(self.store, self.by, now))

    def restore(self, keys: Sequence[str], now: dt.datetime) -> Draft:
        """Does all that `History.restore` plans for these keys, or nothing."""
        with self.changing(now) as draft:
            history = History(self.journal.steps(cold=False), draft)
            if elsewhere := [key.partition("@")[0] for key in keys if not history.knows(key)]:
                history = History(self.journal.steps(about=elsewhere), draft)
            history.restore(keys)
        return draft

    def restore_since(self, since: dt.datetime, now: dt.datetime) -> tuple[Draft, list[Change]]:
        """Undoes all compression and forgetting from `since` on. Also returns the changes that must stand."""
        with self.changing(now) as draft:
            steps = self.journal.steps(since=since.astimezone(dt.UTC).date())
            standing = History(steps, draft).undo_since(since)
        return draft, standing

    def revived_without(self, going: Sequence[Memory]) -> list[Memory]:
        """Returns, made current again, the memories that these superseded, themselves or before they were merged."""
        live = self.store.by_id()
        ids = {memory.id for memory in going}
        successors = ids.union(link for memory in going for link in memory.links if link not in live)
        superseded = (each for each in live.values() if each.superseded_by in successors and each.id not in ids)
        return [replace(memory, superseded_by=None) for memory in superseded]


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
