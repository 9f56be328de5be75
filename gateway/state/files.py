"""Defines access to a workspace's files, and implements it for a folder on this machine."""

import errno
import logging
import os
import secrets
import stat
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Protocol

import watchfiles
from filelock import FileLock

from gateway.errors import WorkspaceError

OWN_FOLDER = "memory/gateway"
"""The gateway writes only to this folder of a workspace."""
IMPORTED_FOLDER = f"{OWN_FOLDER}/imported"
"""Holds the notes that `gateway import` made from old chats. They are only searched."""

Changed = Collection[str] | None
"""Lists the visible files and folders that changed, or is None if any may have."""

log = logging.getLogger(__name__)

# Network and container mounts send no file events, so the folder is also rescanned at this interval, or less often
# if that would take more than this share of a core.
_RESCAN_SECONDS = 5
_RESCAN_SHARE = 0.003
PRIVATE = 0o600


class Files(Protocol):
    """Reads and writes a workspace's files.

    I/O failures raise `OSError`, and a path outside the allowed folder raises `WorkspaceError`.
    """

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        """Maps each file in `folder` to a stamp that changes when the file does.

        Hidden files and hidden folders are skipped. `folder` may also be the path of one file.
        """

    def read(self, path: str) -> bytes: ...

    def write(self, path: str, data: bytes) -> None:
        """Replaces a file under `OWN_FOLDER` atomically and durably."""

    def delete(self, path: str) -> None:
        """Removes a file under `OWN_FOLDER`, if it exists."""

    def lock(self) -> AbstractContextManager[object]:
        """Returns a re-entrant lock that excludes every other writer, in any thread, process or replica."""

    def changes(self, stop: threading.Event) -> Iterator[Changed]:
        """Yields soon after any file may have changed, until `stop` is set."""


def is_own(path: str) -> bool:
    """Returns whether the path is inside the folder that the gateway writes to."""
    return path.startswith(f"{OWN_FOLDER}/")


def is_imported(path: str) -> bool:
    return path.startswith(f"{IMPORTED_FOLDER}/")


def holds_memories(path: str) -> bool:
    """Returns whether a file under `OWN_FOLDER` is one that recorded memories are kept in."""
    return path.lower().endswith(".md") and not is_imported(path)


def checked(path: str, *, writing: bool = False) -> PurePosixPath:
    """Returns the parsed path. Raises `WorkspaceError` if it leaves the workspace or, when `writing`, `OWN_FOLDER`."""
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or ".." in parsed.parts or "\0" in path:
        raise WorkspaceError(f"{path!r} is outside the workspace. Give a path such as memory/2026-01-31.md.")
    if writing and not parsed.is_relative_to(OWN_FOLDER):
        raise WorkspaceError(f"{path!r} is not the gateway's to change: it writes only under {OWN_FOLDER}/.")
    return parsed


class Folder:
    """Implements `Files` on disk. A symbolic link is followed only if it stays inside the folder."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise WorkspaceError(f"The folder {root} does not exist. Check the path, or make one with `gateway init`.")
        self.root = root.resolve()
        self._opened = self.root.stat()
        self._thread_lock = threading.RLock()
        self._process_lock = FileLock(self.root / OWN_FOLDER / ".lock", thread_local=False)
        self._skipped: set[str] = set()
        self._scan_seconds = 0.0
        """The CPU time that the last listing of all the notes took."""

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        self._check_present()
        began, found = time.thread_time(), dict[str, str]()
        pending, visited = [folder.rstrip("/")], set()
        while pending:
            parent = pending.pop()
            try:
                resolved = self._resolve(parent)
                names = [] if resolved in visited else os.listdir(resolved)  # noqa: PTH208
                visited.add(resolved)
            except NotADirectoryError:
                with suppress(OSError):
                    if resolved.is_file():
                        found[parent] = _stamp(resolved.stat())
                continue
            except (OSError, WorkspaceError) as error:
                self._skip(parent, error)
                continue
            place, prefix = f"{resolved}/", f"{parent}/" if parent else ""
            for name in (name for name in names if not name.startswith(".")):
                try:
                    status = os.stat(place + name)  # noqa: PTH116
                except OSError:  # the file was just removed, or is a broken link
                    continue
                if stat.S_ISREG(status.st_mode):
                    found[prefix + name] = _stamp(status)
                elif deep and stat.S_ISDIR(status.st_mode):
                    pending.append(prefix + name)
        if deep and folder in ("", "memory"):
            self._scan_seconds = time.thread_time() - began
        return found

    def _check_present(self) -> None:
        """Raises `OSError` if the folder is gone, or an empty one has taken its place, as a mount point does."""
        with suppress(FileNotFoundError):
            status = self.root.stat()
            if os.path.samestat(status, self._opened) or any(self.root.iterdir()):
                self._opened = status
                return
        raise OSError(errno.ENODEV, f"{self.root} was moved or unmounted. Put it back, or restart the gateway")

    def _skip(self, folder: str, error: Exception) -> None:
        if not isinstance(error, FileNotFoundError) and folder not in self._skipped:
            self._skipped.add(folder)
            log.warning("The folder %s is skipped: %s", self.root / folder, error)

    def read(self, path: str) -> bytes:
        return self._resolve(path).read_bytes()

    def write(self, path: str, data: bytes) -> None:
        self._replace(self._resolve(path, writing=True), data)

    def put(self, path: str, data: bytes) -> None:
        """Writes any file, even outside `OWN_FOLDER`. Only an export that the user asked for calls this."""
        self._replace(self._resolve(path), data)

    def recorded(self) -> dict[str, bytes]:
        """Returns the contents of the files under `OWN_FOLDER`, including backups."""
        files = (file for file in sorted((self.root / OWN_FOLDER).rglob("*")) if file.is_file())
        kept = (file for file in files if not file.is_symlink() and not file.name.startswith("."))
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in kept}

    def _replace(self, target: Path, data: bytes) -> None:
        # Every write uses the same temporary file, so the next write cleans up after a writer that was killed.
        draft = self._resolve(f"{OWN_FOLDER}/.draft", writing=True)
        with self.lock():
            draft.unlink(missing_ok=True)
            replace_file(target, data, draft=draft)
        sync_folder(target.parent)

    def delete(self, path: str) -> None:
        self._resolve(path, writing=True).unlink(missing_ok=True)

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._thread_lock:
            self._check_present()
            self._resolve(OWN_FOLDER, writing=True).mkdir(parents=True, exist_ok=True)
            with self._process_lock:
                yield

    def changes(self, stop: threading.Event) -> Iterator[Changed]:
        """Yields None as often as a full listing is affordable, and in between only what the events name."""
        last = time.monotonic()
        for paths in self._events(stop):
            if time.monotonic() - last < self._scan_seconds / _RESCAN_SHARE:
                yield paths
            else:
                last = time.monotonic()
                yield None

    def _events(self, stop: threading.Event) -> Iterator[set[str]]:
        try:
            for events in watchfiles.watch(
                self.root,
                debounce=200,
                step=50,
                stop_event=stop,
                rust_timeout=_RESCAN_SECONDS * 1000,
                yield_on_timeout=True,
                raise_interrupt=False,
                ignore_permission_denied=True,
            ):
                paths = (Path(os.path.relpath(path, self.root)).as_posix() for _, path in events)
                yield {path for path in paths if "/." not in f"/{path}"}
        except (OSError, RuntimeError) as error:
            log.warning("%s cannot be watched (%s), so it is polled.", self.root, error)
            while not stop.wait(1):
                yield set()

    def _resolve(self, path: str, *, writing: bool = False) -> Path:
        target = Path(os.path.realpath(self.root / checked(path, writing=writing)))
        if not target.is_relative_to(self.root / OWN_FOLDER if writing else self.root):
            raise WorkspaceError(f"{path!r} is a link that leads out of bounds. Put the file itself there.")
        return target


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}"


def replace_file(target: Path, data: bytes, mode: int = PRIVATE, *, draft: Path | None = None) -> None:
    """Writes a file by way of a draft, so that no process ever sees a part of it. `mode` is for a new one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = draft or target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    draft.touch(mode, exist_ok=False)
    try:
        with draft.open("wb") as file:
            _copy_permissions(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, draft: Path) -> None:
    """Gives the draft the mode and owner of the file that it replaces, as far as this process and the disk allow."""
    with suppress(OSError):
        status = target.stat()
        draft.chmod(stat.S_IMODE(status.st_mode))
        if os.name == "posix":
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)


def sync_folder(folder: Path) -> None:
    """Flushes a folder, so that a rename in it survives a power cut. Windows neither needs nor allows this."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
