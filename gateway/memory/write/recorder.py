"""Records memories: it decides what to keep, skips repeats and adds the rest."""

import datetime as dt
import logging
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from gateway.errors import GatewayError, StateError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.phrases import Phrases
from gateway.language.secrets import redact
from gateway.language.terms import terms, wording_digest
from gateway.memory.index.encoder import Encoder
from gateway.memory.index.lines import sharing_terms
from gateway.memory.index.workspace import Workspace
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.erased import read_erased
from gateway.memory.store.memory import context_of, prompt_of, without_context
from gateway.memory.write import compose
from gateway.memory.write.decider import MAX_TEXT_LENGTH, REQUEST, Decider, cleaned, is_only_secret
from gateway.memory.write.duplicates import DuplicateIndex, gist, gists, in_own_notes
from gateway.memory.write.turn import CompletedTurn, Decision, Fact, Note
from gateway.settings import Settings
from gateway.settings.memory import MemorySettings
from gateway.state.files import Folder

RETRACTED = "the user edited this wording away or erased it; `gateway memory add` records it again"

log = logging.getLogger(__name__)

USUAL_CAPACITY = 5000
DUPLICATE = "already in memory"
# A line of an old chat is only searched, so what it says must still be recorded to become a rule or be recalled.
_CHAT_LINES = ("User: ", "Assistant: ")
_CANNOT_WRITE = (OSError, StateError, WorkspaceError)


def admitted(store: MemoryStore, memories: Iterable[Memory]) -> list[Memory]:
    """Returns the new memories that may be stored, without any context that quotes a purged one."""
    new = list(memories)
    digests = {memory.text: wording_digest(memory.text) for memory in new}
    try:
        edited = store.edited_away(digests.values())
        erased = read_erased(store.files)
    except (OSError, StateError, WorkspaceError):
        return new
    if any(prompt_of(memory) in erased for memory in new):
        return []
    allowed = (memory for memory in new if digests[memory.text] not in edited and memory.text not in erased)
    return [without_quotes(memory, erased) for memory in allowed]


def without_quotes(memory: Memory, erased: Phrases) -> Memory:
    cleared = without_context(memory) if any(map(erased.occur_in, context_of(memory))) else memory
    return replace(cleared, reason=erased.blanked(memory.reason))


class RefusedMemoryError(GatewayError):
    """Signals that the text cannot be stored as a memory."""


class Recorder:
    """Writes new memories to a store, and is thread-safe.

    The recording threshold rises with the number of memories until there are `capacity` of them.
    """

    def __init__(
        self,
        store: MemoryStore,
        settings: MemorySettings,
        workspace: Workspace | None = None,
        capacity: int | None = USUAL_CAPACITY,
    ) -> None:
        self.store = store
        self._workspace = workspace
        self._capacity = capacity
        self._decider = Decider(settings, self._fullness, self._encoder, self._related)
        self._known = DuplicateIndex(store)
        self._held: deque[Memory] = deque()
        self._writing = threading.RLock()

    @property
    def has_unsaved(self) -> bool:
        """Returns whether any memory is only in RAM, because it could not be written."""
        return bool(self._held)

    def may_record(self, turn: CompletedTurn) -> bool:
        """Returns False if `record` would certainly keep nothing. It is quick, and touches no file."""
        return self._decider.may_record(turn)

    def record(self, turn: CompletedTurn) -> Decision:
        """Records whatever in the exchange is worth keeping. A failed write is queued and retried on the next call."""
        decision = self._decider.on_exchange(turn)
        if not decision.remember:
            self.flush()
            return decision
        memories = compose.from_exchange(decision, cleaned(turn))
        return self._save(decision, memories, turn.injected, turn.listener)

    def note(self, note: Note) -> Decision:
        """Records an agent's note, unless it is trivial, a secret or already known."""
        decision = self._decider.on_note(note)
        return self._save(decision, [compose.from_note(decision, note)]) if decision.remember else decision

    def add(self, text: str, time: dt.datetime, *, pinned: bool = False, importance: float | None = None) -> Memory:
        """Records a fact at the user's request, and returns the new memory or the one it repeats.

        May raise `OSError`.
        """
        memory = compose.from_fact(Fact(checked_text(text, importance), 1.0, REQUEST), time)
        with self._writing:
            stored = self._write(_with_options(memory, pinned, importance))
        if _with_options(stored, pinned, importance) == stored:
            return stored
        return self.store.update(stored.id, lambda old: _with_options(old, pinned, importance))

    def flush(self) -> bool:
        """Retries the queued writes, and returns whether the queue is now empty."""
        if self._held:
            self._drain(warn=False)
        return not self._held

    def _save(
        self, decision: Decision, memories: list[Memory], shown: Sequence[str] = (), listener: str | None = None
    ) -> Decision:
        if not (memories := admitted(self.store, memories)):
            return replace(decision, remember=False, reason=RETRACTED)
        fresh = [memory for memory in memories if not self._is_in_notes(memory, shown, listener)]
        with self._writing:
            self._held += fresh
            stored = self._drain(warn=True)
        kept = tuple(stored.get(memory.id, memory) for memory in fresh)
        new = tuple(memory for memory, original in zip(kept, fresh, strict=True) if memory.id == original.id)
        if not new:
            return replace(decision, remember=False, reason=DUPLICATE)
        return replace(decision, memories=new, held=any(memory.id not in stored for memory in new))

    def _is_in_notes(self, memory: Memory, shown: Sequence[str], listener: str | None) -> bool:
        """Returns whether the user's notes or the injected memories already say this, and nothing has been said since.

        A recorded memory on the same subject may say otherwise, so the fact then needs a date of its own.
        """
        was_shown = any(gist(memory.text) in gists(text) for text in shown if not text.startswith(_CHAT_LINES))
        if not (was_shown or (self._workspace and in_own_notes(self._workspace.corpus, memory, listener))):
            return False
        return not any(line.traits for line in self._related(memory.text))

    def _drain(self, *, warn: bool) -> dict[str, Memory]:
        """Writes queued memories in order until one fails, and maps each written id to the stored memory."""
        stored: dict[str, Memory] = {}
        with self._writing:
            try:
                while self._held:
                    memory = self._held[0]
                    links = tuple(stored[link].id if link in stored else link for link in memory.links)
                    stored[memory.id] = self._write(replace(memory, links=links))
                    self._held.popleft()
            except _CANNOT_WRITE as error:
                message = "Memory cannot be written (%s). %d will be tried again until it can."
                log.log(logging.WARNING if warn else logging.DEBUG, message, error, len(self._held))
        return stored

    def _write(self, memory: Memory) -> Memory:
        """Adds a memory, or returns the one that it repeats.

        A repeat takes the new date if anything was recorded in between, because dates settle conflicts.
        """
        if self._known.is_empty:
            self._known.refresh()  # the first read of a large store is slow, so it happens outside the lock
        with self.store.brief_lock():
            self._known.refresh()
            old = self._known.repeated(memory)
            if old is None:
                self.store.add(memory)
                return memory
            others = (each for memories in self.store.by_file().values() for each in memories)
            if any(old.stated < each.stated < memory.time for each in others) and self.store.get(old.id) == old:
                return self.store.update(old.id, lambda stored: replace(stored, updated=memory.time))
            return old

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
        except _CANNOT_WRITE:
            return 0.0


def _with_options(memory: Memory, pinned: bool, importance: float | None) -> Memory:
    return replace(
        memory, pinned=memory.pinned or pinned, importance=memory.importance if importance is None else importance
    )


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


class SpoolingRecorder(Recorder):
    """Saves failed writes in `folder`, from which any worker, or the next start, retries them in order."""

    def __init__(self, store: MemoryStore, settings: Settings, workspace: Workspace, folder: Path) -> None:
        super().__init__(store, settings.memory, workspace, settings.forget.max_memories)
        self._folder = folder

    def flush(self) -> bool:
        self._drain(warn=False)
        return not self._held

    def _drain(self, *, warn: bool) -> dict[str, Memory]:
        stored: dict[str, Memory] = {}
        with self._writing:
            try:
                if not self._is_waiting():
                    stored |= super()._drain(warn=False)
                    if not self._held:
                        return stored
                self._deliver(stored, warn=warn)
            except (OSError, WorkspaceError) as error:
                log.log(logging.WARNING if warn else logging.DEBUG, "Memories cannot wait on disk: %s", error)
                stored |= super()._drain(warn=warn)
        return stored

    def _is_waiting(self) -> bool:
        return self._folder.is_dir() and any(self._folder.rglob("*.md"))

    def _deliver(self, stored: dict[str, Memory], *, warn: bool) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        spool = MemoryStore(Folder(self._folder))
        with spool.lock():
            spool.add(*self._held)
            waiting = spool.all()
            self._held.clear()
            self._held.extend(waiting)
            stored |= super()._drain(warn=warn)
            if self._held and warn:
                log.warning("Degraded: recording. %d new memories wait in %s.", len(self._held), self._folder)
            self._held.clear()
            spool.remove(stored)

    def _write(self, memory: Memory) -> Memory:
        # A write may have landed though its answer was lost. To weigh it again could outdate what came after it.
        return self.store.get(memory.id) or super()._write(memory)
