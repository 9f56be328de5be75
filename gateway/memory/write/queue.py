"""Keeps turns on disk until they are recorded, so that a kill loses none.

Each turn is one file of JSON lines. A line is added when a reserved turn's reply ends, and the last whole line counts.

These files' paths are strings, because `Path` interns every name, and Python 3.12.0 to 3.12.6 never frees one.
"""

# ruff: noqa: PTH105, PTH108, PTH110, PTH118, PTH119, PTH123, PTH208

import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from gateway.errors import GatewayError, StateError
from gateway.memory.write.decider import storable
from gateway.memory.write.turn import CompletedTurn
from gateway.state.codec import decode, encode
from gateway.state.files import sync_folder

log = logging.getLogger(__name__)

MAX_TURNS = 1000
_LOCK_SECONDS = 5
_SUFFIX = ".jsonl"
_numbers = count()


class QueueFullError(GatewayError):
    """Signals that `MAX_TURNS` turns are already waiting."""


@dataclass(frozen=True, slots=True)
class Reservation:
    """Holds the place of a turn whose reply has not ended. If its process dies, the turn is recorded without it."""

    file: str
    lock: BaseFileLock


class TurnQueue:
    """Holds one tenant's waiting turns, without their secrets. It is safe across threads and processes.

    A write may raise `OSError` or `QueueFullError`.
    """

    def __init__(self, spool: Path) -> None:
        """The queue's folder is beside `spool`, where the same tenant's memories wait."""
        self.folder = spool.with_name(f"{spool.name}.turns")

    def add(self, turn: CompletedTurn) -> None:
        line = _line(storable(turn))
        with self._locked():
            _append(self._new_file(), line)

    def reserve(self, turn: CompletedTurn) -> Reservation:
        """Saves a turn so that it survives a power cut. It is recorded after `complete`, or if this process dies."""
        line = _line(storable(turn))
        with self._locked():
            file = self._new_file()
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
        """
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
                    if (turn := self._take(file)) and record(turn):
                        with self._locked():
                            _delete(file)
        finally:
            lock.release()

    def rewrite(self, change: Callable[[CompletedTurn], CompletedTurn]) -> None:
        """Replaces each waiting turn with `change(turn)`, and keeps nothing else of its file."""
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

    def _new_file(self) -> str:
        if len(self._files()) >= MAX_TURNS:
            raise QueueFullError(f"{MAX_TURNS:,} turns already wait in {self.folder}")
        return os.path.join(self.folder, f"{time.time_ns():016x}-{next(_numbers):08x}-{secrets.token_hex(4)}{_SUFFIX}")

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
