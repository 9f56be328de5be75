"""Keeps turns on disk until they are recorded, so that a kill loses none.

Each turn is one file of JSON lines. A line is added when a reserved turn's reply ends, or when its memories cannot be
written, and the last whole line counts.

These files' paths are strings, because `Path` interns every name, and Python 3.12.0 to 3.12.6 never frees one.
"""

# ruff: noqa: PTH105, PTH108, PTH110, PTH118, PTH119, PTH123, PTH208

import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from gateway.errors import GatewayError, StateError, WorkspaceError
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.write.decider import storable
from gateway.memory.write.turn import CompletedTurn
from gateway.state.database import decode, encode
from gateway.state.files import Folder, sync_folder

log = logging.getLogger(__name__)

MAX_TURNS = 1000
"""Beyond this, only requests to remember and memories that are already made are taken."""
_LOCK_SECONDS = 5
_SUFFIX = ".jsonl"
_numbers = count()


class QueueFullError(GatewayError):
    """Signals that `MAX_TURNS` turns are already waiting."""


class UnwrittenError(WorkspaceError):
    """Signals that memories could not be written. `remainder` holds them, so no model is asked about them again."""

    def __init__(self, memories: Sequence[Memory], cause: Exception) -> None:
        super().__init__(f"Memory cannot be written: {cause}")
        self.remainder = _turn_of(memories)


@dataclass(frozen=True, slots=True)
class Reservation:
    """Holds the place of a turn whose reply has not ended. If its process dies, the turn is recorded without it."""

    file: str
    lock: BaseFileLock


class TurnQueue:
    """Holds one tenant's waiting turns, without their secrets. It is safe across threads and processes.

    A write may raise `OSError` or `QueueFullError`.
    """

    def __init__(self, place: Path) -> None:
        self.folder = place.with_name(f"{place.name}.turns")
        self._old_spool = place

    def add(self, turn: CompletedTurn) -> None:
        line = _line(storable(turn))
        with self._locked():
            if not turn.decided and len(self._files()) >= MAX_TURNS:
                raise QueueFullError(f"{MAX_TURNS:,} turns already wait in {self.folder}")
            _append(self._new_file(time.time_ns()), line, sync=bool(turn.decided))

    def reserve(self, turn: CompletedTurn) -> Reservation:
        """Saves a turn so that it survives a power cut. It is recorded after `complete`, or if this process dies."""
        line = _line(storable(turn))
        with self._locked():
            file = self._new_file(time.time_ns())
            reservation = Reservation(file, _lock_of(file))
            reservation.lock.acquire(blocking=False)
            _append(file, line)
        with open(file, "ab") as opened:
            os.fsync(opened.fileno())
        for folder in (self.folder, self.folder.parent):
            sync_folder(folder)
        return reservation

    def complete(self, reservation: Reservation, turn: CompletedTurn | None) -> None:
        """Gives a reserved turn its reply or, if `turn` is None, withdraws it."""
        try:
            line = _line(storable(turn)) if turn else b""
            with self._locked():
                if line:
                    _append(reservation.file, line)
                else:
                    reservation.lock.release()
                    _delete(reservation.file)
        finally:
            reservation.lock.release()

    def drain(self, record: Callable[[CompletedTurn], bool]) -> None:
        """Passes each turn to `record`, oldest first, and removes it if that returns True.

        One caller drains at a time, and any other returns at once. A turn has the same id each time it is passed.
        An error ends the drain, so the turns keep their order.
        """
        self._take_in_old_spool()
        if not self._files():
            return
        lock = FileLock(self.folder / ".drain")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return
        try:
            seen: set[str] = set()
            while files := [file for file in self._files() if file not in seen]:
                seen.update(files)
                for file in files:
                    self._offer(file, record)
        finally:
            lock.release()

    def rewrite(self, change: Callable[[CompletedTurn], CompletedTurn]) -> None:
        """Replaces each waiting turn with `change(turn)`, and keeps nothing else of its file."""
        self._take_in_old_spool()
        if not self.folder.is_dir():
            return
        draft = self.folder / ".draft"
        with self._locked():
            draft.unlink(missing_ok=True)
            for file in self._files():
                if turn := _read(file):
                    _append(draft, _line(change(turn)), sync=True)
                    os.replace(draft, file)
                else:
                    os.unlink(file)

    def _offer(self, file: str, record: Callable[[CompletedTurn], bool]) -> None:
        turn = self._take(file)
        if turn is None:
            return
        try:
            is_recorded = record(turn)
        except UnwrittenError as error:
            if not turn.decided:
                with self._locked():
                    _append(file, _line(error.remainder), sync=True)
            raise
        if is_recorded:
            with self._locked():
                _delete(file)

    def _take_in_old_spool(self) -> None:
        """Moves the memories that an earlier release left waiting as Markdown to the front of the queue."""
        if not (self._old_spool.is_dir() and any(self._old_spool.rglob("*.md"))):
            return
        spool = MemoryStore(Folder(self._old_spool))
        with spool.lock(), self._locked():
            memories = spool.all()
            for _, of_one_turn in groupby(memories, lambda memory: memory.time):
                _append(self._new_file(0), _line(_turn_of(list(of_one_turn))), sync=True)
            sync_folder(self.folder)
            spool.remove(memory.id for memory in memories)

    def _take(self, file: str) -> CompletedTurn | None:
        """Reads a turn, unless it is reserved. A file that a kill cut short is deleted."""
        with self._locked():
            if _is_reserved(file) or not os.path.exists(file):
                return None
            if turn := _read(file):
                return replace(turn, id=os.path.basename(file).removesuffix(_SUFFIX))
            log.warning("%s holds no whole turn, and is dropped.", file)
            _delete(file)
            return None

    def _files(self) -> list[str]:
        names = os.listdir(self.folder) if self.folder.is_dir() else ()
        return [os.path.join(self.folder, name) for name in sorted(names) if name.endswith(_SUFFIX)]

    def _new_file(self, nanoseconds: int) -> str:
        return os.path.join(self.folder, f"{nanoseconds:016x}-{next(_numbers):08x}-{secrets.token_hex(4)}{_SUFFIX}")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / ".write").acquire(_LOCK_SECONDS, poll_interval=0.002):
            yield


def last_turn(data: bytes) -> CompletedTurn | None:
    """Returns the turn on the last whole line of a queue file, if there is one."""
    for line in reversed(data.splitlines()):
        with suppress(StateError, UnicodeError, RecursionError):
            return decode(line.decode(), CompletedTurn)
    return None


def _turn_of(memories: Sequence[Memory]) -> CompletedTurn:
    return CompletedTurn("", "", memories[0].time, decided=tuple(memories))


def _read(file: str) -> CompletedTurn | None:
    with open(file, "rb") as opened:
        return last_turn(opened.read())


def _line(turn: CompletedTurn) -> bytes:
    return f"{encode(turn)}\n".encode()


def _append(file: str | Path, data: bytes, *, sync: bool = False) -> None:
    with open(file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
        opened.write(data)
        if sync:
            opened.flush()
            os.fsync(opened.fileno())


def _lock_file(file: str) -> str:
    return f"{file.removesuffix(_SUFFIX)}.lock"


def _lock_of(file: str) -> BaseFileLock:
    return FileLock(_lock_file(file), thread_local=False)


def _is_reserved(file: str) -> bool:
    """Returns whether a living process holds the turn. The system frees a dead process's locks."""
    if not os.path.exists(_lock_file(file)):
        return False
    try:
        with _lock_of(file).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _delete(file: str) -> None:
    for each in (file, _lock_file(file)):
        with suppress(FileNotFoundError):
            os.unlink(each)
