"""Stores the journal: every change to a workspace's memory, with a backup of what it replaced.

It is kept in files by day. An old file moves to cold storage and leaves a stub in its place. If a file and its stub
both exist, a move was interrupted, and the file is authoritative.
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
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from gateway.digest import digest
from gateway.errors import GatewayError, WorkspaceError
from gateway.memory.store import Memory, StoredMemory
from gateway.memory.store.changes import LineReference
from gateway.memory.store.fields import NAMES
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

Author = Literal["chat", "tool", "mcp", "command", "page", "python", "recorder", "upkeep"]
Act = Literal[
    "add", "repeat", "edit", "correct", "unlink", "pin", "unpin", "forget", "merge", "shorten", "restore", "erase"
]

FORMAT = 1
FOLDER = f"{OWN_FOLDER}/.backups"
FULL_BYTES = 128 * 1024
CHANGE_PREFIX = "change-"
FIELDS = ("text", *NAMES)
"""Names the fields of a memory that a change can set."""

_FILE, _STUB = "jsonl", "cold"
_NAME = re.compile(rf"{re.escape(FOLDER)}/(\d{{4}}-\d\d-\d\d_\d+)\.({_FILE}|{_STUB})")
_COLD_NAME = re.compile(r"[\w-]+")
_OLD_REVISIONS = {"you edited it": "edit", "cut to": "shorten", "thoughts and": "shorten", "gave way": "restore"}
"""Maps the opening of a reason to its act, which earlier releases did not store."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """Says what one change did to one memory, or to one line of the user's own. It is one line of the journal."""

    change: str
    """The id that all steps of the change share, as they do `time`, `act`, `by`, `reason` and `undoes`."""
    time: dt.datetime
    act: str
    by: str = ""
    """An `Author`. Earlier releases stored none."""
    reason: str = ""
    """It never quotes a memory, since a purge would miss that."""
    undoes: str = ""
    """The id of the change that this one takes back."""
    id: str = ""
    entry: StoredMemory | None = None
    """The backup: the memory's exact bytes before the change. It is None if the memory was not in the store."""
    fields: tuple[str, ...] = ()
    """The fields that were set. There are none if the memory was removed."""
    after: str = ""
    """A digest of the memory's new text, if that is known."""
    into: str | None = None
    """The id of the memory that this one was merged into."""
    line: LineReference | None = None
    """The line that is withheld or, if `id` names a memory, that this memory corrects."""
    is_marked: bool = False
    """Whether that holds of `line` from this step on, or ended with it."""

    @cached_property
    def before(self) -> Memory | None:
        """Returns the memory in the backup, or None if there is no backup or it is damaged."""
        memory = self.entry.memory if self.entry else None
        return memory if memory and memory.id == self.id else None

    @property
    def text(self) -> str:
        return self.before.text if self.before else ""

    @property
    def version(self) -> str:
        """Returns the key by which the backup is restored."""
        return f"{self.id}@{digest(self.entry.data)[:8]}" if self.entry else ""

    def encoded(self) -> bytes:
        stored: dict[str, object] = {"format": FORMAT, "id": self.id, "time": self.time.isoformat()}
        stored |= {"reason": self.reason, "into": self.into}
        for name in ("change", "act", "by", "undoes", "fields", "after", "is_marked"):
            if value := getattr(self, name):
                stored[name] = value
        if self.line:
            stored["line"] = self.line.model_dump(include=set(LineReference.model_fields))
        if self.entry:
            data = self.entry.data.decode("utf-8", "surrogateescape")
            stored |= {"path": self.entry.path, "position": self.entry.position, "entry": data}
        return json.dumps(stored, ensure_ascii=False).encode("utf-8", "surrogateescape") + b"\n"


def read_step(line: bytes) -> Step | None:
    """Parses one line of the journal. Returns None if it is damaged or in a newer format."""
    try:
        stored = json.loads(line.decode("utf-8-sig", "surrogateescape"))
        if stored["format"] != FORMAT:
            return None
        entry = None
        if "entry" in stored or "change" not in stored:
            data = stored["entry"].encode("utf-8", "surrogateescape")
            entry = StoredMemory(str(stored["id"]), str(stored["path"]), int(stored["position"]), data)
        step = Step(
            change=str(stored.get("change", "")),
            act=str(stored.get("act", "")),
            by=str(stored.get("by", "")),
            undoes=str(stored.get("undoes", "")),
            after=str(stored.get("after", "")),
            id=str(stored["id"]),
            time=dt.datetime.fromisoformat(stored["time"]).astimezone(dt.UTC),
            reason=str(stored["reason"]),
            entry=entry,
            fields=tuple(name for name in stored.get("fields", ()) if name in FIELDS),
            into=str(stored["into"]) if stored["into"] else None,
            line=LineReference.model_validate(stored["line"]) if "line" in stored else None,
            is_marked=bool(stored.get("is_marked")),
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None
    return step if step.change else _completed(step)


def _completed(old: Step) -> Step:
    """Works out the change behind a backup that an earlier release made."""
    change = old_change_id(old.into or old.id, old.time)
    for opening, act in _OLD_REVISIONS.items():
        if old.reason.startswith(opening):
            fields = tuple(name for name in FIELDS if name not in ("pinned", "superseded_by"))
            return replace(old, change=change, act=act, fields=fields)
    return replace(old, change=change, act="merge" if old.into else "forget")


def old_change_id(subject: str, time: dt.datetime) -> str:
    """Returns a lasting id for a change that was stored without one."""
    return CHANGE_PREFIX + digest(subject, str(time.timestamp()))[:12]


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


class Journal:
    """Reads and writes one workspace's journal, including its part in cold storage."""

    def __init__(self, files: Files, cold_storage: str | None = None) -> None:
        self._files = files
        self._cold = ColdStorage(cold_storage)

    def append(self, steps: Sequence[Step]) -> None:
        """Adds steps in a single durable write. They go last, even if their time is before that of other steps."""
        if not steps:
            return
        with self._files.lock():
            names = self._names()
            name = max([f"{steps[0].time.astimezone(dt.UTC).date()}_{1:05}", *names])
            existing = self._read(name, _FILE) or b""
            if len(existing) >= FULL_BYTES or _STUB in names.get(name, ()):
                day, _, number = name.partition("_")
                name, existing = f"{day}_{int(number) + 1:05}", b""
            if existing and not existing.endswith(b"\n"):
                existing += b"\n"
            self._files.write(_path(name, _FILE), existing + b"".join(step.encoded() for step in steps))

    def steps(self, *, cold: bool = True, about: Sequence[str] = (), since: dt.date = dt.date.min) -> list[Step]:
        """Returns the steps in the order of their writing.

        Of cold storage, it fetches only the files that hold an id in `about`, and those from the day `since` on.
        """
        quoted = [json.dumps(id, ensure_ascii=False).encode("utf-8", "replace") for id in about]
        found = []
        for name, kinds in self._names().items():
            if _FILE in kinds:
                found += self._steps(name)
            elif cold and name >= str(since):
                stub = self._read(name, _STUB) or b""
                if not quoted or any(id in stub for id in quoted):
                    found += self._steps(name)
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
                    ids = {id for each in self._steps(name) for id in (each.id, each.into, each.change) if id}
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

    def _steps(self, name: str) -> list[Step]:
        read = [read_step(line) for line in self._contents(name).splitlines() if line.strip()]
        if None in read:
            log.warning("Line %d of the backup %s is damaged or of a later format.", read.index(None) + 1, name)
        return [step for step in read if step]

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
