"""Stores a workspace's backups, in files by day and then in cold storage.

An old file moves to cold storage and leaves a stub in its place. If a file and its stub both exist, a move was
interrupted, and the file is authoritative.
"""

import datetime as dt
import gzip
import json
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from gateway.digest import digest
from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import Memory, StoredMemory
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

Author = Literal["user", "model", "upkeep"]

FORMAT = 1
FOLDER = f"{OWN_FOLDER}/.backups"
FULL_BYTES = 128 * 1024

_FILE, _STUB = "jsonl", "cold"
_NAME = re.compile(rf"{re.escape(FOLDER)}/(\d{{4}}-\d\d-\d\d_\d+)\.({_FILE}|{_STUB})")
_COLD_NAME = re.compile(r"[\w-]+")


@dataclass(frozen=True, slots=True)
class Backup:
    """Holds a memory's exact bytes, with when and why they were removed from the store."""

    entry: StoredMemory
    time: dt.datetime
    reason: str
    into: str | None = None
    """Holds the id of the memory that this one was merged into."""
    replaced: tuple[str, ...] = ()
    """Lists the memories that this one had superseded."""
    by: str = ""
    """Names the `Author` of the change. It is empty in the backups of earlier releases."""

    @property
    def key(self) -> str:
        """Returns the key that identifies this version of the memory to `restore`."""
        return f"{self.entry.id}@{digest(self.entry.data)[:8]}"

    @property
    def text(self) -> str:
        memory = self.entry.memory
        return memory.text if memory else ""

    def holds(self, memory: Memory | None) -> bool:
        """Returns whether this is the very version. Being superseded depends on other memories, so it is ignored."""
        saved = self.entry.memory
        if saved is None or memory is None:
            return False
        return replace(saved, superseded_by=memory.superseded_by) == memory

    def line(self) -> bytes:
        fields: dict[str, object] = {
            "format": FORMAT,
            "id": self.entry.id,
            "time": self.time.isoformat(),
            "reason": self.reason,
            "by": self.by,
            "into": self.into,
            "path": self.entry.path,
            "position": self.entry.position,
            "entry": self.entry.data.decode("utf-8", "surrogateescape"),
        }
        if self.replaced:
            fields["replaced"] = self.replaced
        return json.dumps(fields, ensure_ascii=False).encode("utf-8", "surrogateescape") + b"\n"


def read_backup(line: bytes) -> Backup | None:
    """Parses one line of a backup file. Returns None if it is damaged or in a newer format."""
    try:
        fields = json.loads(line.decode("utf-8-sig", "surrogateescape"))
        if fields["format"] != FORMAT:
            return None
        data = fields["entry"].encode("utf-8", "surrogateescape")
        entry = StoredMemory(str(fields["id"]), str(fields["path"]), int(fields["position"]), data)
        time = dt.datetime.fromisoformat(fields["time"]).astimezone(dt.UTC)
        replaced = tuple(map(str, fields.get("replaced", ())))
        into = fields["into"] and str(fields["into"])
        return Backup(entry, time, str(fields["reason"]), into, replaced, str(fields.get("by", "")))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


class ColdStorageError(GatewayError):
    """Signals that cold storage is unreachable, or a backup is missing from it."""


class ColdStorage:
    """Reads and writes backup files in cold storage.

    Each name includes a digest of the file, so workspaces can share one location and still
    find their files after being moved.
    """

    def __init__(self, location: str | None) -> None:
        self.location = location

    def read(self, name: str) -> bytes:
        with self._locate(name) as (filesystem, path):
            return gzip.decompress(filesystem.cat_file(path))

    def prepare(self, name: str) -> None:
        with self._locate(name) as (filesystem, path):
            filesystem.makedirs(path.rpartition("/")[0], exist_ok=True)

    def write(self, name: str, data: bytes) -> None:
        """Writes a file, and verifies it by reading it back."""
        with self._locate(name) as (filesystem, path):
            is_local = getattr(filesystem, "local_file", False)
            if is_local:
                Path(path).touch(0o600)
            filesystem.pipe_file(path, gzip.compress(data))
            if is_local:
                with filesystem.open(path, "ab") as file:
                    os.fsync(file.fileno())
        if self.read(name) != data:
            raise ColdStorageError(f"{name} came back changed from forget.cold_storage, so it stays in the workspace.")

    def delete(self, name: str) -> None:
        with self._locate(name) as (filesystem, path):
            if filesystem.exists(path):
                filesystem.rm_file(path)

    @contextmanager
    def _locate(self, name: str) -> Iterator[tuple[Any, str]]:
        if self.location is None:
            raise ColdStorageError(f"The backup {name} is in cold storage. Set forget.cold_storage to where that is.")
        import fsspec  # slow to import, and most users never need it

        try:
            filesystem, root = fsspec.core.url_to_fs(self.location)
            yield filesystem, f"{root.rstrip('/')}/{name}.jsonl.gz"
        except Exception as error:  # boundary: each fsspec back end has errors of its own
            # A back end's message may contain the URL, including a password.
            cause = str(error) if isinstance(error, ImportError) else type(error).__name__
            raise ColdStorageError(
                f"The backup {name} cannot be reached in cold storage ({cause}). Check forget.cold_storage."
            ) from error


class Backups:
    """Reads and writes one workspace's backups, including those in cold storage."""

    def __init__(self, files: Files, cold_storage: str | None = None) -> None:
        self._files = files
        self._cold = ColdStorage(cold_storage)
        self._open_file = (dt.date.min, 1)

    def save(self, backups: Sequence[Backup]) -> None:
        """Appends backups that share one timestamp, in a single durable write."""
        if not backups:
            return
        day = backups[0].time.astimezone(dt.UTC).date()
        number = self._open_file[1] if self._open_file[0] == day else 1
        with self._files.lock():
            while True:
                name = f"{day}_{number:05}"
                existing = self._read(name, _FILE) or b""
                if len(existing) < FULL_BYTES and self._read(name, _STUB) is None:
                    break
                number += 1
            ending = b"\n" if existing and not existing.endswith(b"\n") else b""
            self._files.write(_path(name, _FILE), b"".join([existing, ending, *(backup.line() for backup in backups)]))
        self._open_file = (day, number)

    def newest_first(self, *, cold: bool = True, since: dt.datetime | None = None) -> Iterator[Backup]:
        first = str(since.astimezone(dt.UTC).date()) if since else ""
        for name, kinds in reversed(self._names().items()):
            if name >= first and (cold or _FILE in kinds):
                yield from (each for each in reversed(self._backups(name)) if not since or each.time >= since)

    def about(self, memory_id: str, *, cold: bool = True) -> list[Backup]:
        """Returns the backups of a memory and of the memories merged into it, oldest first."""
        quoted_id = json.dumps(memory_id, ensure_ascii=False).encode("utf-8", "replace")
        found = []
        for name, kinds in self._names().items():
            if not cold and _FILE not in kinds:
                continue
            # A stub lists the ids in its file, so only the files that matter are fetched.
            if quoted_id in (self._read(name, _FILE) or self._read(name, _STUB) or b""):
                found += [each for each in self._backups(name) if memory_id in (each.entry.id, each.into)]
        return found

    def rewrite(self, change: Callable[[bytes], bytes]) -> None:
        """Passes every line through `change`. A file in cold storage that changes is moved back to the workspace."""
        with self._files.lock():
            for name, kinds in self._names().items():
                before = self._contents(name)
                after = b"".join(map(change, before.splitlines(keepends=True)))
                if after != before:
                    self._files.write(_path(name, _FILE), after)
                if _STUB in kinds and (after != before or _FILE in kinds):
                    self._drop_cold(name)
                if not after:
                    self._files.delete(_path(name, _FILE))

    def move_to_cold(self, before: dt.date) -> int:
        """Moves the files dated before `before` to cold storage, and returns their number."""
        names = [name for name, kinds in self._names().items() if _FILE in kinds and name < str(before)]
        for name in names:
            with self._files.lock():
                if data := self._read(name, _FILE):
                    self._drop_cold(name)
                    ids = {id for each in self._backups(name) for id in (each.entry.id, each.into) if id}
                    cold_name = f"{name}-{digest(data)[:16]}"
                    stub = {"format": FORMAT, "name": cold_name, "ids": sorted(ids)}
                    self._cold.prepare(cold_name)
                    # The stub is written before the copy, so that a purge can find every copy.
                    self._files.write(_path(name, _STUB), json.dumps(stub, ensure_ascii=False).encode())
                    self._cold.write(cold_name, data)
                self._files.delete(_path(name, _FILE))
        return len(names)

    def expire(self, before: dt.date) -> int:
        """Permanently deletes the files dated before `before`, and returns their number."""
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
        stub = self._read(name, _STUB)
        if stub is None:
            return None
        try:
            return str(_COLD_NAME.findall(json.loads(stub)["name"])[0])
        except (ValueError, LookupError, TypeError) as error:
            raise ColdStorageError(
                f"{_path(name, _STUB)} is damaged. Unpack {name}-*.jsonl.gz from cold storage to {_path(name, _FILE)}, "
                "and delete the damaged file."
            ) from error

    def _drop_cold(self, name: str) -> None:
        if cold_name := self._cold_name(name):
            self._cold.delete(cold_name)
            self._files.delete(_path(name, _STUB))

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
