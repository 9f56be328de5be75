"""Reads the journal as a list of changes, and works out whether each can be undone, and how."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.digest import digest
from gateway.errors import GatewayError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.phrases import Phrases
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import Memory
from gateway.memory.store.changes import LineReference, is_line_id, is_same_file, locate
from gateway.memory.store.erased import read_erased
from gateway.memory.store.journal import Step, old_change_id
from gateway.memory.write.draft import Draft
from gateway.resources import load_data

_WORDS: dict[str, dict[str, str]] = load_data("changes")
_ARRIVALS = {"restore": "brought back", "merge": "result", "correct": "correction"}
_REMOVALS = ("forget", "merge", "shorten")


@dataclass(frozen=True, slots=True)
class Item:
    """Shows what a change did to one memory or line."""

    id: str
    label: str
    text: str
    earlier: str = ""
    """The text that this one replaced."""
    version: str = ""
    """The key that restores `earlier`, or the memory that was removed."""
    line: Chunk | None = None
    """The line of the user's own, where it now stands."""


@dataclass(frozen=True, slots=True)
class Change:
    id: str
    steps: Sequence[Step]

    @property
    def first(self) -> Step:
        """Returns a step that gives the change's time, act, author and reason."""
        return self.steps[0]

    @property
    def title(self) -> str:
        return _WORDS["acts"].get("undo" if self.first.undoes else self.first.act, "Changed")

    @property
    def author(self) -> str:
        return _WORDS["authors"].get(self.first.by, "")


@dataclass(frozen=True, slots=True)
class Row:
    change: Change
    items: Sequence[Item]


class History:
    """Holds the changes, oldest first. It reads the state of memory from `draft`, and plans undoing there."""

    def __init__(self, steps: Sequence[Step], draft: Draft) -> None:
        self.draft = draft
        grouped: defaultdict[str, dict[object, Step]] = defaultdict(dict)
        for step in (*_unlisted(steps, draft), *_with_merged(steps)):
            # A sync tool's copies of a memory are backed up too, before the memory itself.
            grouped[step.change][step.id, step.line] = step
        self.changes = {id: Change(id, tuple(found.values())) for id, found in grouped.items()}
        self._places = {id: place for place, id in enumerate(self.changes)}
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        self._backups = [step for step in steps if step.entry]
        for change in self.changes.values():
            for step in change.steps:
                self._steps[step.id].append(step)
        self._undone: set[str] = set()
        for change in reversed(self.changes.values()):
            if change.first.undoes and change.id not in self._undone:
                self._undone.add(change.first.undoes)

    @cached_property
    def _erased(self) -> Phrases:
        return read_erased(self.draft.store.files)

    def of(self, id: str) -> list[Change]:
        """Returns the changes to one memory or line, newest first."""
        ids = dict.fromkeys(step.change for step in reversed(self._steps.get(id, ())))
        return [self.changes[each] for each in ids]

    def newest_first(self) -> list[Change]:
        return sorted(self.changes.values(), key=lambda change: change.first.time)[::-1]

    def knows(self, key: str) -> bool:
        """Returns whether `restore` needs no more of the journal for this key."""
        if "@" in key:
            return any(step.version == key for step in self._backups)
        return key in self.changes or key in self._undone or any(step.entry or step.line for step in self._steps[key])

    def original_times(self, memory: Memory) -> list[dt.datetime]:
        """Returns the times of the memories that were merged into this one, which it links to."""
        merged = (step for link in memory.links for step in self._steps.get(link, ()) if step.into)
        return [step.before.time for step in merged if step.before]

    def rows(self, changes: Iterable[Change], workspace: Workspace) -> Iterator[Row]:
        """Yields what each change did, in words. A line is read from the user's file, as the journal has no copy."""
        for change in changes:
            yield Row(change, self._items(change, workspace))

    def _items(self, change: Change, workspace: Workspace) -> list[Item]:
        found = []
        for step in change.steps:
            text = self._text_after(step)
            if step.line:
                found.append(self._line_item(step, step.line, workspace))
            elif step.id and step.entry is None:
                found.append(Item(step.id, _ARRIVALS.get(step.act, ""), text or "Since deleted from its file"))
            elif step.entry and not step.fields:
                found.append(Item(step.id, "" if step.act == "forget" else "removed", step.text, version=step.version))
            elif step.entry and "text" in step.fields and text != step.text:
                found.append(Item(step.id, "", text, earlier=step.text, version=step.version))
            elif step.entry:
                found.append(Item(step.id, self._what_was_set(step), step.text))
        return found

    def _text_after(self, step: Step) -> str:
        """Returns the text that a step left, which is in the memory's next backup or else in the store."""
        place = self._places[step.change]
        for later in self._steps[step.id]:
            if later.entry and self._places[later.change] > place:
                return later.text
        live = self.draft.get(step.id)
        return live.text if live else ""

    def _what_was_set(self, step: Step) -> str:
        if step.before and "superseded_by" in step.fields:
            return "current again" if step.before.superseded else "superseded"
        if step.before and step.undoes and step.fields == ("pinned",):
            return "unpinned" if step.before.pinned else "pinned"
        return ""

    def _line_item(self, step: Step, reference: LineReference, workspace: Workspace) -> Item:
        label = state_of_line(step)
        hidden = (each.chunk for each in workspace.withheld_lines() if is_same_file(each.chunk.path, reference.path))
        file = [*workspace.lines_of(reference.path), *hidden]
        for index in locate(reference, file):
            return Item(reference.id, label, self._erased.blanked(file[index].text), line=file[index])
        return Item(reference.id, label, f"A line that {reference.path} no longer has")

    def is_undone(self, change: Change) -> bool:
        """Returns whether nothing of the change is left to undo."""
        return change.first.act != "erase" and not self._remaining(change)

    def obstacle(self, change: Change) -> str:
        """Returns why a change cannot be undone, or "" if nothing stands in the way."""
        if change.first.act == "erase":
            return _WORDS["obstacles"]["erased"]
        return next(filter(None, map(self._obstacle, self._remaining(change))), "")

    def undo_since(self, since: dt.datetime) -> list[Change]:
        """Plans to undo all compression and forgetting from `since` on. Returns the changes that have to stand."""
        standing = []
        for change in reversed(self.changes.values()):
            if change.first.time >= since and change.first.act in _REMOVALS:
                if self.obstacle(change):
                    standing.append(change)
                else:
                    self._undo(change)
        return standing

    def restore(self, keys: Sequence[str]) -> None:
        """Plans what each key asks for: the id of a change, a memory or a withheld line, or else ID@VERSION.

        Changes are undone newest first. Raises `GatewayError` if something cannot be done.
        """
        for key in sorted(set(keys), key=lambda key: self._places.get(key, -1), reverse=True):
            live = self.draft.get(key)
            if key in self.changes:
                self._undo(self.changes[key])
            elif live and live.superseded:
                self.draft.begin("restore")
                self.draft.put(replace(live, superseded_by=None))
            elif live:
                self._undo_last(key)
            elif not self.knows(key):
                raise GatewayError(f"No backup has the id {key!r}. `gateway memory restore` lists the changes.")
            elif "@" in key:
                self._bring_back([step for step in self._backups if step.version == key][-1])
            elif key not in self._undone:
                self._end_absence(key)

    def _undo_last(self, id: str) -> None:
        """Undoes a live memory's last rewording. To ask twice changes nothing more."""
        changes = [each for each in self.of(id) if each.first.act in ("edit", "restore", *_REMOVALS)]
        standing = [each for each in changes if each.first.act != "restore" and not self.is_undone(each)]
        if not standing:
            raise GatewayError(f"The memory {id} is live, and has no earlier version to go back to.")
        if standing[0] is not changes[0]:
            raise GatewayError(f"The memory {id} is already restored. To go further back, restore {standing[0].id}.")
        self._undo(standing[0])

    def _end_absence(self, id: str) -> None:
        """Brings back a memory or a line, with whatever was forgotten along with it if that is possible."""
        for step in reversed(self._steps[id]):
            is_removal = step.is_marked if is_line_id(id) else bool(step.entry and not step.fields and not step.into)
            if is_removal and self._is_in_effect(step) and not self.obstacle(self.changes[step.change]):
                self._undo(self.changes[step.change])
        for withholding in self.draft.log.withheld if is_line_id(id) else ():
            if withholding.id == id:
                self.draft.begin("restore")
                self.draft.mark(id, withholding, is_marked=False)
        backups = [step for step in self._steps[id] if step.entry]
        if backups and self.draft.get(id) is None:
            self._bring_back(backups[-1])
        if not self.draft.steps:
            raise GatewayError(f"{id} is not withheld, and has no backup. `gateway memory restore` lists the changes.")

    def _bring_back(self, backup: Step) -> None:
        if backup.before is None:
            raise GatewayError(f"The backup {backup.version} is damaged. Restore another version by its key.")
        self.draft.begin("restore")
        if live := self.draft.get(backup.id):
            self.draft.put(replace(backup.before, pinned=live.pinned, superseded_by=live.superseded_by))
        else:
            self._put_back(backup.before, backup)
        self.draft.kept.add(backup.id)

    def _put_back(self, memory: Memory, backup: Step) -> None:
        """Puts back a memory that was removed. It is current again if its successor is gone."""
        if memory.superseded_by and self.draft.get(memory.superseded_by) is None:
            memory = replace(memory, superseded_by=None)
        self.draft.put(memory, backup.entry)

    def _undo(self, change: Change) -> None:
        if obstacle := self.obstacle(change):
            raise GatewayError(f"Nothing was changed. {obstacle}")
        draft, remaining = self.draft, self._remaining(change)
        draft.begin("restore", undoes=change.id)
        for step in remaining:
            live = draft.get(step.id)
            if step.line:
                draft.mark(step.id, step.line, is_marked=not step.is_marked)
            elif step.before is None:
                draft.remove(step.id)
            elif live is None:
                self._put_back(step.before, step)
            else:
                draft.put(replace(live, **{name: getattr(step.before, name) for name in step.fields}))
            if step.before and step.act in _REMOVALS:
                draft.kept.add(step.id)
        self._undone.add(change.id)

    def _remaining(self, change: Change) -> list[Step]:
        """Returns the steps to take back. If the change was undone before, that leaves only what a crash cut short."""
        steps = list(filter(self._is_in_effect, change.steps))
        if change.id in self._undone:
            return [step for step in steps if not self._obstacle(step)]
        return steps

    def _is_in_effect(self, step: Step) -> bool:
        live = self.draft.get(step.id)
        if step.line:
            return self.draft.log.is_marked(step.id, step.line) == step.is_marked
        if step.entry is None:
            return live is not None
        if live is None:
            return True
        if step.before is None:
            return False
        return any(getattr(live, name) != getattr(step.before, name) for name in step.fields)

    def _obstacle(self, step: Step) -> str:
        place = self._places[step.change]
        for later in reversed(self._steps[step.id]):
            if later.change == step.change:
                break
            is_cancelled = later.change in self._undone or self._places.get(later.undoes, -1) >= place
            if not is_cancelled and _overlap(step, later) and self._is_in_effect(later):
                title = self.changes[later.change].title
                return _WORDS["obstacles"]["later"].format(title=title, time=later.time.astimezone())
        if step.entry and step.before is None:
            return _WORDS["obstacles"]["damaged"]
        live = self.draft.get(step.id)
        if step.after and (live is None or ("text" in step.fields and digest(live.text) != step.after)):
            return _WORDS["obstacles"]["by_hand"]
        return ""


def state_of_line(step: Step) -> str:
    """Says how a step left a line of the user's own."""
    if is_line_id(step.id):
        return "withheld" if step.is_marked else "sent again"
    return "corrected" if step.is_marked else "no longer corrected"


def _overlap(step: Step, later: Step) -> bool:
    """Returns whether to take back one step would overwrite a later step for the same memory or line."""
    if step.line or later.line:
        return bool(step.line and later.line and step.line.section == later.line.section)
    return not step.fields or not later.fields or not set(step.fields).isdisjoint(later.fields)


def _with_merged(steps: Sequence[Step]) -> Iterator[Step]:
    """Yields the steps, and for each merge the step that added its result, which earlier releases did not store."""
    stored = {(step.change, step.id) for step in steps}
    for step in steps:
        yield step
        if step.into and (step.change, step.into) not in stored:
            yield replace(step, id=step.into, entry=None, into=None, fields=("text", "pinned"))


def _unlisted(steps: Sequence[Step], draft: Draft) -> Iterator[Step]:
    """Yields steps for the withheld lines and corrections that are older than the journal, or than what it retains."""
    listed = {(step.id, step.line.section) for step in steps if step.line and step.is_marked}
    try:
        log = draft.log
    except WorkspaceError:  # the workspace reports it, and recorded memories can still be restored
        return
    for line in log.withheld:
        if (line.id, line.section) not in listed:
            change = old_change_id(line.id, line.time)
            yield Step(change=change, time=line.time, act="forget", id=line.id, line=line, is_marked=True)
    for id, corrected in log.updates.items():
        if (id, corrected.section) not in listed and (memory := draft.get(id)):
            added = Step(change=old_change_id(id, memory.time), time=memory.time, act="correct", id=id)
            yield replace(added, fields=("text", "pinned"))
            yield replace(added, line=corrected, is_marked=True)
