"""Records turns on a background thread, from each tenant's queue on disk."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from gateway.assemble.tenant import Tenant
from gateway.logs import degraded
from gateway.memory.write.decider import is_request
from gateway.memory.write.queue import QueueFullError, Reservation, UnwrittenError
from gateway.memory.write.recorder import STORE_ERRORS
from gateway.memory.write.turn import CompletedTurn

log = logging.getLogger("gateway.requests")

MAX_UNQUEUED = 200
"""This many turns that the disk refused may wait for the thread. Requests to remember are never turned away."""


class RecordingWorker:
    """Takes finished turns, and records them in order."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._unqueued: deque[tuple[Tenant, CompletedTurn]] = deque()
        self._thread = threading.Thread(target=self._run, name="recording", daemon=True)
        self._thread.start()

    def reserve(self, tenant: Tenant, turn: CompletedTurn) -> Reservation | None:
        """Makes an explicit request durable before it has a reply. If the queue cannot take it, it is recorded now."""
        if not is_request(turn):
            return None
        try:
            return tenant.turns.reserve(turn)
        except OSError as error:
            degraded("the recording queue", f"Requests to remember are recorded before their replies: {error}")
        self._record_unqueued(tenant, turn)
        return None

    def submit(self, tenant: Tenant, turn: CompletedTurn | None, reservation: Reservation | None = None) -> bool:
        """Queues a turn, and returns True, if anything in it may be worth keeping.

        Without a turn, the reservation is withdrawn.
        """
        try:
            if reservation:
                tenant.turns.complete(reservation, turn)
            elif turn and tenant.recorder.may_record(turn):
                tenant.turns.add(turn)
            else:
                return False
        except (OSError, QueueFullError) as error:
            if turn and not reservation:
                self._pass_queue_by(tenant, turn, error)
        self.wake(tenant)
        return True

    def wake(self, tenant: Tenant) -> None:
        """Has the tenant's queue drained, which may also hold the turns of a process that was killed."""
        self._jobs.put(partial(self._drain, tenant))

    def set_when_done(self, event: threading.Event) -> None:
        """Sets the event once everything submitted so far has been tried."""
        self._jobs.put(event.set)

    def close(self) -> None:
        """Returns once everything submitted has been tried."""
        self._jobs.put(self._retry_unqueued)
        self._jobs.put(None)
        self._thread.join()
        if self._unqueued:
            log.error("Some memories could not be written before the gateway stopped.")

    def _run(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception:  # boundary: a background job
                log.exception("Recording failed, and will be tried again.")

    def _drain(self, tenant: Tenant) -> None:
        tenant.recorder.record_queued()
        self._retry_unqueued()

    def _pass_queue_by(self, tenant: Tenant, turn: CompletedTurn, error: Exception) -> None:
        if len(self._unqueued) < MAX_UNQUEUED or is_request(turn):
            self._unqueued.append((tenant, turn))
            degraded("the recording queue", f"New turns wait in RAM: {error}")
        else:
            degraded("recording (only requests to remember are kept)", str(error))

    def _retry_unqueued(self) -> None:
        for _ in range(len(self._unqueued)):
            self._record_unqueued(*self._unqueued.popleft())

    def _record_unqueued(self, tenant: Tenant, turn: CompletedTurn) -> None:
        """Records a turn that is not on disk. If the workspace fails too, the turn waits for either to work again."""
        try:
            if turn.decided:
                with suppress(OSError):
                    tenant.turns.add(turn)
                    return
            tenant.recorder.try_to_record(turn)
        except STORE_ERRORS as error:
            degraded("recording", str(error))
            self._unqueued.append((tenant, error.remainder if isinstance(error, UnwrittenError) else turn))
