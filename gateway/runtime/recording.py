"""Records turns on a background thread, from each tenant's queue on disk."""

import datetime as dt
import logging
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

from gateway.errors import GatewayError, StateError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.logs import degraded
from gateway.memory.index.kind import is_protected
from gateway.memory.store.changes import id_of
from gateway.memory.tools import FORGOTTEN_BY_MODEL
from gateway.memory.write.decider import REQUEST, is_request
from gateway.memory.write.editor import Editor
from gateway.memory.write.forget_request import forget_overtaken
from gateway.memory.write.queue import QueueFullError, Reservation
from gateway.memory.write.turn import CompletedTurn
from gateway.runtime.tenant import TenantMemory
from gateway.state.files import OWN_FOLDER

log = logging.getLogger("gateway.requests")

MAX_UNSAVED = 200
"""This many turns may wait in RAM when a queue cannot take them."""


class RecordingWorker:
    """Takes finished turns, and records them in order."""

    def __init__(self) -> None:
        self._due: dict[Path, TenantMemory] = {}
        self._unsaved: deque[tuple[TenantMemory, CompletedTurn]] = deque()
        self._waiting: list[threading.Event] = []
        self._failed: set[str] = set()
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="recording", daemon=True)
        self._thread.start()

    def reserve(self, memory: TenantMemory, turn: CompletedTurn) -> Reservation | None:
        """Makes an explicit request durable before it has a reply. If the queue cannot take it, it is recorded now."""
        if not is_request(turn):
            return None
        try:
            return memory.turns.reserve(turn)
        except (OSError, QueueFullError) as error:
            degraded("the recording queue", f"Requests to remember are recorded before their replies: {error}")
            _record(memory, turn)
            return None

    def submit(self, memory: TenantMemory, turn: CompletedTurn | None, reservation: Reservation | None = None) -> bool:
        """Queues a turn, and returns True, if anything in it may be worth keeping.

        Without a turn, the reservation is withdrawn.
        """
        try:
            if reservation:
                memory.turns.complete(reservation, turn)
            elif turn and memory.recorder.may_record(turn):
                memory.turns.add(turn)
            else:
                return False
        except (OSError, QueueFullError) as error:
            if turn and not reservation:
                self._keep_in_ram(memory, turn, error)
        self.wake(memory)
        return True

    def wake(self, memory: TenantMemory) -> None:
        """Has the tenant's queue drained, which may also hold the turns of a process that was killed."""
        with self._changed:
            self._due[memory.turns.folder] = memory
            self._changed.notify()

    def set_when_done(self, event: threading.Event) -> None:
        """Sets the event once everything submitted so far has been tried."""
        with self._changed:
            self._waiting.append(event)
            self._changed.notify()

    def close(self) -> None:
        """Returns once everything submitted has been tried."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _keep_in_ram(self, memory: TenantMemory, turn: CompletedTurn, error: Exception) -> None:
        if len(self._unsaved) < MAX_UNSAVED:
            self._unsaved.append((memory, turn))
            degraded("the recording queue", f"New turns wait in RAM: {error}")
        else:
            degraded("recording (only requests to remember are kept)", str(error))

    def _run(self) -> None:
        while self._run_once():
            pass

    def _run_once(self) -> bool:
        """Waits for work and does it. Returns False if there is none, and the worker is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._due or self._waiting or self._is_closed)
            due, waiting, self._due, self._waiting = self._due, self._waiting, {}, []
        for memory in due.values():
            try:
                memory.turns.drain(partial(self._try, memory))
            except OSError as error:
                degraded("the recording queue", str(error))
        while self._unsaved:
            self._try(*self._unsaved.popleft())
        for event in waiting:
            event.set()
        return bool(due or waiting)

    def _try(self, memory: TenantMemory, turn: CompletedTurn) -> bool:
        """Returns whether the turn is done with, which it is not while its memories are only in RAM."""
        if turn.id in self._failed:
            return False
        try:
            if turn.id and memory.recorder.has_unsaved and not memory.recorder.flush():
                return False
            _record(memory, turn)
        except (OSError, StateError) as error:
            degraded("recording", str(error))
            return False
        except Exception:  # boundary: a background job
            log.exception("Recording failed. A turn that is in the queue is tried again at the next start.")
            self._failed.update(filter(None, [turn.id]))
            return False
        return not memory.recorder.has_unsaved


def _record(memory: TenantMemory, turn: CompletedTurn) -> None:
    decision = memory.recorder.record(turn)
    for line, text in decision.changes:
        _change(memory.editor, line, text, turn.time)
    if decision.remember and not decision.held:
        with suppress(WorkspaceError):  # the workspace reports a change log that cannot be read
            forget_overtaken(memory.store, decision.memories)
        memory.workspace.refresh(OWN_FOLDER)
        log.info("Recorded %s: %s", ", ".join(each.id for each in decision.memories), decision.reason)
    elif not decision.remember and any(fact.reason == REQUEST for fact in decision.facts):
        log.info("Not recorded: %s.", decision.reason)


def _change(editor: Editor, line: Chunk, text: str | None, now: dt.datetime) -> None:
    """Makes a change that `memory.model` asked for, within the limits that the tools have."""
    if is_protected(line) and (text is None or line.traits):
        log.info("memory.model may not change %s: it concerns safety or is pinned.", id_of(line))
        return
    try:
        if text is None:
            editor.forget(line, now, FORGOTTEN_BY_MODEL)
        else:
            editor.update(line, text, now)
    except GatewayError as error:
        log.warning("memory.model could not change %s: %s", id_of(line), error)
    else:
        log.info("memory.model %s %s.", "forgot" if text is None else "corrected", id_of(line))
