"""Records memories: it decides what to keep, skips repeats and adds the rest."""

import datetime as dt
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from gateway.errors import GatewayError, StateError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.terms import terms, wording_digest
from gateway.logs import degraded
from gateway.memory.index.encoder import Encoder
from gateway.memory.index.kind import is_protected
from gateway.memory.index.lines import sharing_terms
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import id_of
from gateway.memory.store.erased import lift_erased, read_erased
from gateway.memory.store.journal import Author
from gateway.memory.store.memory import context_of, prompt_of, without_context
from gateway.memory.write import compose
from gateway.memory.write.decider import REQUEST, Decider, cleaned
from gateway.memory.write.draft import Draft
from gateway.memory.write.duplicates import DuplicateIndex, claim, claims, in_own_notes
from gateway.memory.write.editor import Editor
from gateway.memory.write.edits import Reviser, checked_text
from gateway.memory.write.forget_request import forget_overtaken
from gateway.memory.write.queue import TurnQueue, UnwrittenError
from gateway.memory.write.turn import CompletedTurn, Decision, Fact, Note
from gateway.settings import Settings
from gateway.settings.memory import MemorySettings
from gateway.state.files import OWN_FOLDER

RETRACTED = "the user edited this wording away or erased it; `gateway memory add` records it again"

log = logging.getLogger("gateway.requests")

USUAL_CAPACITY = 5000
DUPLICATE = "already in memory"
# A line of an old chat is only searched, so what it says must still be recorded to become a rule or be recalled.
_CHAT_LINES = ("User: ", "Assistant: ")
STORE_ERRORS = (OSError, StateError, WorkspaceError)
"""These say that a disk or the database has failed, so the same work may succeed later."""


def admitted(store: MemoryStore, memories: Sequence[Memory]) -> list[Memory]:
    """Returns those of one turn's memories that may be stored. This keeps purged and retracted text out of the store.

    If the store cannot be read, they all pass: they cannot be written either, and come here again before they are.
    """
    try:
        edited_away = store.edited_away(wording_digest(memory.text) for memory in memories)
        erased = read_erased(store.files)
    except STORE_ERRORS:
        return list(memories)
    if any(prompt_of(memory) in erased for memory in memories):
        return []
    allowed = []
    for memory in memories:
        if memory.text in erased or wording_digest(memory.text) in edited_away:
            continue
        kept = replace(memory, reason=erased.blanked(memory.reason))
        if any(map(erased.occur_in, context_of(memory))):
            kept = without_context(kept)
        allowed.append(kept)
    return allowed


class Recorder:
    """Writes new memories to a store, and is thread-safe.

    The recording threshold rises with the number of memories until there are `capacity` of them. What cannot be
    written waits in `queue`.
    """

    def __init__(
        self,
        store: MemoryStore,
        settings: MemorySettings,
        workspace: Workspace | None = None,
        capacity: int | None = USUAL_CAPACITY,
        queue: TurnQueue | None = None,
    ) -> None:
        self.store = store
        self._workspace = workspace
        self._capacity = capacity
        self._decider = Decider(settings, self._fullness, self._encoder, self._related)
        self._known = DuplicateIndex(store)
        self._queue = queue
        self._has_queued_note = False
        self._failed_turns: set[str] = set()
        self._writing = threading.RLock()

    @classmethod
    def of(cls, store: MemoryStore, settings: Settings, workspace: Workspace, queue: TurnQueue) -> "Recorder":
        return cls(store, settings.memory, workspace, settings.forget.max_memories, queue)

    def may_record(self, turn: CompletedTurn) -> bool:
        """Returns False if `record` would certainly keep nothing. It is quick, and touches no file."""
        return self._decider.may_record(turn)

    def record(self, turn: CompletedTurn) -> Decision:
        """Records whatever in the exchange is worth keeping. Raises `UnwrittenError` if that cannot be written."""
        if turn.decided:
            return self._save(Decision(True, turn.decided[0].reason), turn.decided)
        decision = self._decider.on_exchange(turn)
        if decision.remember:
            memories = compose.from_exchange(decision, cleaned(turn))
            decision = self._save(decision, memories, turn.injected, turn.listener)
        for line, text in decision.changes:
            self._change_for_model(line, text, turn.time)
        return decision

    def note(self, note: Note, by: Author = "tool") -> Decision:
        """Records an agent's note, unless it is trivial, a secret or already known."""
        decision = self._decider.on_note(note)
        if not decision.remember:
            return decision
        if self._has_queued_note:
            self._has_queued_note = not self.record_queued()
        try:
            return self._save(decision, [compose.from_note(decision, note)], by=by)
        except UnwrittenError as error:
            if self._queue is None:
                raise
            self._queue.add(error.remainder)
            self._has_queued_note = True
            degraded("recording", str(error))
            return replace(decision, memories=error.remainder.decided, held=True)

    def add(
        self,
        text: str,
        time: dt.datetime,
        *,
        pinned: bool = False,
        importance: float | None = None,
        by: Author = "python",
        now: dt.datetime | None = None,
    ) -> Memory:
        """Records a fact at the user's request, even a purged one. Returns the new memory or the one it repeats.

        `now` is the time of the request, if the memory's own time is another.
        """
        memory = compose.from_fact(Fact(checked_text(text, importance), 1.0, REQUEST), time)
        stored = self._write(_with_options(memory, pinned, importance), by, now or time)
        with Reviser(self.store, by=by).changing(now or time) as draft:
            lift_erased(self.store.files, stored.text)
            stored = _with_options(self.store.require(stored.id), pinned, importance)
            draft.begin("pin" if importance is None else "edit")
            draft.put(stored)
        return stored

    def record_queued(self) -> bool:
        """Records the queue's turns in order. Returns False if it had to stop, so that the rest still wait."""
        try:
            if self._queue:
                self._queue.drain(self.try_to_record)
        except STORE_ERRORS as error:
            degraded("recording (new memories wait on disk)", str(error))
            return False
        return True

    def try_to_record(self, turn: CompletedTurn) -> bool:
        """Records a turn and logs the outcome. Returns False for one that meets a bug, which must hold up no other."""
        if turn.id in self._failed_turns:
            return False
        try:
            decision = self.record(turn)
            if decision.remember:
                self._publish(decision)
            elif any(fact.reason == REQUEST for fact in decision.facts):
                log.info("Not recorded: %s.", decision.reason)
        except STORE_ERRORS:
            raise
        except Exception:  # boundary: a background job
            log.exception("Recording failed. A turn that is in the queue is tried again at the next start.")
            if turn.id:
                self._failed_turns.add(turn.id)
            return False
        return True

    def _publish(self, decision: Decision) -> None:
        """Makes a turn's new memories searchable at once, unless the user has meanwhile asked to forget them."""
        with suppress(WorkspaceError):  # the workspace reports a change log that cannot be read
            forget_overtaken(self.store, decision.memories)
        if self._workspace:
            self._workspace.refresh(OWN_FOLDER)
        log.info("Recorded %s: %s", ", ".join(each.id for each in decision.memories), decision.reason)

    def _save(
        self,
        decision: Decision,
        memories: Sequence[Memory],
        shown: Sequence[str] = (),
        listener: str | None = None,
        by: Author | None = None,
    ) -> Decision:
        allowed = admitted(self.store, memories)
        if not allowed:
            return replace(decision, remember=False, reason=RETRACTED)
        fresh = [memory for memory in allowed if not self._is_in_notes(memory, shown, listener)]
        try:
            new = self._write_linked(fresh, by)
        except STORE_ERRORS as error:
            raise UnwrittenError(fresh, error) from error
        if not new:
            return replace(decision, remember=False, reason=DUPLICATE)
        return replace(decision, memories=tuple(new))

    def _is_in_notes(self, memory: Memory, shown: Sequence[str], listener: str | None) -> bool:
        """Returns whether the user's notes or the injected memories already say this, and nothing has been said since.

        A recorded memory on the same subject may say otherwise, so the fact then needs a date of its own.
        """
        was_shown = any(claim(memory.text) in claims(text) for text in shown if not text.startswith(_CHAT_LINES))
        if not (was_shown or (self._workspace and in_own_notes(self._workspace.corpus, memory, listener))):
            return False
        return not any(line.traits for line in self._related(memory.text))

    def _write_linked(self, memories: Sequence[Memory], by: Author | None) -> list[Memory]:
        """Writes memories in order, and returns the new ones. A link to a repeat leads to the memory it repeats."""
        stored_ids: dict[str, str] = {}
        new = []
        for memory in memories:
            links = tuple(stored_ids.get(link, link) for link in memory.links)
            author = by or ("chat" if memory.reason == REQUEST else "recorder")
            stored = self._write(replace(memory, links=links), author, memory.time)
            stored_ids[memory.id] = stored.id
            if stored.id == memory.id:
                new.append(stored)
        return new

    def _write(self, memory: Memory, by: Author, now: dt.datetime) -> Memory:
        """Adds a memory, or returns the one that it repeats."""
        with self._writing:
            if self._known.is_empty:
                self._known.refresh()  # the first read of a large store is slow, so it is outside the store's lock
            with Reviser(self.store, by=by).changing(now) as draft:
                # A write may have landed though its answer was lost. To weigh it again could outdate what came later.
                if landed := draft.get(memory.id):
                    return landed
                self._known.refresh()
                if old := self._known.repeated(memory):
                    return self._said_again(draft, old, memory.time)
                draft.begin("add")
                draft.put(memory)
                return memory

    def _said_again(self, draft: Draft, old: Memory, time: dt.datetime) -> Memory:
        """Gives a repeated memory the new date if anything was recorded in between, because dates settle conflicts."""
        others = chain.from_iterable(self.store.by_file().values())
        if any(old.stated < each.stated < time for each in others) and draft.get(old.id) == old:
            old = replace(old, updated=time)
            draft.begin("repeat")
            draft.put(old)
        return old

    def _change_for_model(self, line: Chunk, text: str | None, now: dt.datetime) -> None:
        """Makes a change that `memory.model` asked for, within the limits that the tools have."""
        assert self._workspace, "the model is shown lines only from a workspace"
        if is_protected(line) and (text is None or line.traits):
            log.info("memory.model may not change %s: it concerns safety or is pinned.", id_of(line))
            return
        editor = Editor(self._workspace, self.store, "recorder")
        try:
            if text is None:
                editor.forget(line, now)
                log.info("memory.model forgot %s.", id_of(line))
            else:
                editor.update(line, text, now)
                log.info("memory.model corrected %s.", id_of(line))
        except GatewayError as error:
            log.warning("memory.model could not change %s: %s", id_of(line), error)

    def _related(self, text: str) -> list[Chunk]:
        return sharing_terms(self._workspace.corpus, terms(text)) if self._workspace else []

    def _encoder(self) -> Encoder | None:
        vectors = self._workspace.corpus.snapshot.vectors if self._workspace else None
        return vectors.encoder if vectors else None

    def _fullness(self) -> float:
        if not self._capacity:
            return 0.0
        try:
            return min(1.0, sum(map(len, self.store.by_file().values())) / self._capacity)
        except STORE_ERRORS:
            return 0.0


def _with_options(memory: Memory, pinned: bool, importance: float | None) -> Memory:
    return replace(
        memory, pinned=memory.pinned or pinned, importance=memory.importance if importance is None else importance
    )
