"""The backups of a workspace, in files by day. An old file moves to cold storage and leaves a slip in its place.

While a file and its slip both exist, a move was cut short, and the file is the one that counts.
"""

import datetime as dt
import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence

from gateway.digest import digest
from gateway.errors import WorkspaceError
from gateway.memory.forget.backup import FORMAT, Backup, read_backup
from gateway.memory.forget.cold import ColdStorage, ColdStorageError
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

FOLDER = f"{OWN_FOLDER}/.backups"
FULL_BYTES = 128 * 1024

_FILE, _SLIP = "jsonl", "cold"
_NAME = re.compile(rf"{re.escape(FOLDER)}/(\d{{4}}-\d\d-\d\d_\d+)\.({_FILE}|{_SLIP})")
_COLD_NAME = re.compile(r"[\w-]+")


class Backups:
    def __init__(self, files: Files, cold: ColdStorage) -> None:
        self._files = files
        self._cold = cold
        self._open_file = (dt.date.min, 1)

    def save(self, backups: Sequence[Backup]) -> None:
        """Add backups of one moment, in one durable write."""
        if not backups:
            return
        day = backups[0].time.astimezone(dt.UTC).date()
        number = self._open_file[1] if self._open_file[0] == day else 1
        with self._files.lock():
            while True:
                name = f"{day}_{number:05}"
                held = self._read(name, _FILE) or b""
                if len(held) < FULL_BYTES and self._read(name, _SLIP) is None:
                    break
                number += 1
            ending = b"\n" if held and not held.endswith(b"\n") else b""
            self._files.write(_path(name, _FILE), b"".join([held, ending, *(backup.line() for backup in backups)]))
        self._open_file = (day, number)

    def newest_first(self, *, cold: bool = True, since: dt.datetime | None = None) -> Iterator[Backup]:
        first = str(since.astimezone(dt.UTC).date()) if since else ""
        for name, kinds in reversed(self._names().items()):
            if name >= first and (cold or _FILE in kinds):
                yield from (each for each in reversed(self._backups(name)) if not since or each.time >= since)

    def about(self, memory_id: str) -> list[Backup]:
        """The versions of a memory, and what was merged into it, oldest first."""
        mark = json.dumps(memory_id, ensure_ascii=False).encode("utf-8", "replace")
        names = (name for name in self._names() if mark in (self._read(name, _FILE) or self._read(name, _SLIP) or b""))
        return [each for name in names for each in self._backups(name) if memory_id in (each.entry.id, each.into)]

    def rewrite(self, change: Callable[[bytes], bytes]) -> None:
        """Pass every line through `change`. A file that changes in cold storage comes back to the workspace."""
        with self._files.lock():
            for name, kinds in self._names().items():
                before = self._contents(name)
                after = b"".join(map(change, before.splitlines(keepends=True)))
                if after != before:
                    self._files.write(_path(name, _FILE), after)
                if _SLIP in kinds and (after != before or _FILE in kinds):
                    self._drop_cold(name)
                if not after:
                    self._files.delete(_path(name, _FILE))

    def move_to_cold(self, before: dt.date) -> int:
        """Move the files of earlier days, and return how many."""
        names = [name for name, kinds in self._names().items() if _FILE in kinds and name < str(before)]
        for name in names:
            with self._files.lock():
                if data := self._read(name, _FILE):
                    self._drop_cold(name)
                    ids = {id for each in self._backups(name) for id in (each.entry.id, each.into) if id}
                    cold_name = f"{name}-{digest(data)[:16]}"
                    slip = {"format": FORMAT, "name": cold_name, "ids": sorted(ids)}
                    self._cold.prepare(cold_name)
                    # The slip comes before the copy, so that a purge knows of every copy.
                    self._files.write(_path(name, _SLIP), json.dumps(slip, ensure_ascii=False).encode())
                    self._cold.write(cold_name, data)
                self._files.delete(_path(name, _FILE))
        return len(names)

    def expire(self, before: dt.date) -> int:
        """Delete the files of earlier days for good, and return how many."""
        names = [name for name in self._names() if name < str(before)]
        for name in names:
            with self._files.lock():
                self._drop_cold(name)
                self._files.delete(_path(name, _FILE))
        return len(names)

    def _names(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for match in filter(None, map(_NAME.fullmatch, sorted(self._files.stamps(FOLDER)))):
            found.setdefault(match[1], set()).add(match[2])
        return found

    def _backups(self, name: str) -> list[Backup]:
        read = [read_backup(line) for line in self._contents(name).splitlines() if line.strip()]
        if None in read:
            log.warning("Line %d of the backup %s is damaged or of a later format.", read.index(None) + 1, name)
        return [backup for backup in read if backup]

    def _contents(self, name: str) -> bytes:
        data = self._read(name, _FILE)
        if data is None and (cold_name := self._cold_name(name)):
            return self._cold.read(cold_name)
        return data or b""

    def _cold_name(self, name: str) -> str | None:
        slip = self._read(name, _SLIP)
        if slip is None:
            return None
        try:
            return str(_COLD_NAME.findall(json.loads(slip)["name"])[0])
        except (ValueError, LookupError, TypeError) as error:
            raise ColdStorageError(
                f"{_path(name, _SLIP)} is damaged. Unpack {name}-*.jsonl.gz from cold storage to {_path(name, _FILE)}, "
                "and delete the damaged file."
            ) from error

    def _drop_cold(self, name: str) -> None:
        if cold_name := self._cold_name(name):
            self._cold.delete(cold_name)
            self._files.delete(_path(name, _SLIP))

    def _read(self, name: str, kind: str) -> bytes | None:
        try:
            return self._files.read(_path(name, kind))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise WorkspaceError(
                f"{_path(name, kind)} cannot be read: {error.strerror}. Check its permissions."
            ) from error


def _path(name: str, kind: str) -> str:
    return f"{FOLDER}/{name}.{kind}"
