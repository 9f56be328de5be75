"""Implements a workspace that several machines share through the database."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from weakref import WeakKeyDictionary

from gateway.digest import digest
from gateway.errors import StateError, WorkspaceError
from gateway.state.database import Database, Row, decode, encode
from gateway.state.files import OWN_FOLDER, Folder, checked, is_own

POLL_SECONDS = 0.4
# Stamps are random numbers, so any write changes their sum.
_VERSIONS = "SELECT tenant, COUNT(*), SUM(CAST(stamp AS BIGINT)) FROM files GROUP BY tenant"

_lock = threading.Lock()
_latest: WeakKeyDictionary[Database, tuple[float, dict[str, Row]]] = WeakKeyDictionary()

log = logging.getLogger(__name__)

# A change that could not be read when it was signalled is picked up by a rescan at this interval.
_RESCAN_SECONDS = 10
_ORIGINS = f"{OWN_FOLDER}/.imported"


def version_of(database: Database, tenant: str) -> Row | None:
    """Returns a value that changes when the tenant's files do, or None while the database is down.

    The value is cached for `POLL_SECONDS`.
    """
    with _lock:
        expires, versions = _latest.get(database, (0.0, {}))
        if time.monotonic() >= expires:
            expires = time.monotonic() + POLL_SECONDS
            try:
                versions = {row[0]: row for row in database.query(_VERSIONS)}
            except StateError:
                return None
            _latest[database] = (expires, versions)
    return versions.get(tenant, ())


@dataclass(frozen=True, slots=True)
class Origin:
    """Records the folder that a file was imported from, and the file's digest at that time."""

    folder: str
    digest: str


class SharedFiles:
    """Implements `Files` as database rows.

    With a `folder`, the user's own files are read from it and mirrored to the database for the other machines.
    """

    def __init__(self, database: Database, tenant: str, folder: Folder | None = None) -> None:
        self._database = database
        self._tenant = tenant
        self._folder = folder
        self._mirrored: dict[str, str] = {}
        self._was_listed = False

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        prefix = f"{folder.rstrip('/')}/" if folder else ""
        local = self._folder.stamps(folder, deep=deep) if self._folder and not is_own(prefix) else {}
        found = {path: stamp for path, stamp in local.items() if not is_own(path)}
        # Until the database has answered once, the user's own notes are served without the recorded memories.
        is_cut_off = self._database.is_down and not self._was_listed
        if self._folder and (is_cut_off or not deep) and not is_own(prefix):
            return found
        for path, stamp in self._rows(prefix[:-1]).items():
            below = PurePosixPath(path.removeprefix(prefix)).parts
            is_below = path.startswith(prefix) and (deep or len(below) == 1)
            is_listed = path == folder or (is_below and not any(name.startswith(".") for name in below))
            if is_listed and (is_own(path) or not self._folder):
                found[path] = stamp
        self._was_listed = True
        return found

    def _rows(self, prefix: str = "") -> dict[str, str]:
        sql = "SELECT path, stamp FROM files WHERE tenant = ? AND SUBSTR(path, 1, ?) = ?"
        return dict(self._database.query(sql, (self._tenant, len(prefix), prefix)))

    def read(self, path: str) -> bytes:
        path = str(checked(path))
        data = self._folder.read(path) if self._folder and not is_own(path) else self.stored(path)
        if data is None:
            raise FileNotFoundError(2, "No such file", path)
        return data

    def stored(self, path: str) -> bytes | None:
        """Returns the database's copy of a file, or None if it has none."""
        row = self._database.first("SELECT data FROM files WHERE tenant = ? AND path = ?", (self._tenant, path))
        return bytes(row[0]) if row else None

    def write(self, path: str, data: bytes) -> None:
        self._put(str(checked(path, writing=True)), data)

    def delete(self, path: str) -> None:
        self._remove(str(checked(path, writing=True)))

    def _put(self, path: str, data: bytes) -> None:
        self._database.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?) ON CONFLICT (tenant, path) "
            "DO UPDATE SET stamp = excluded.stamp, data = excluded.data WHERE files.data <> excluded.data",
            (self._tenant, path, str(secrets.randbits(40)), data),
        )

    def _remove(self, path: str) -> None:
        self._database.execute("DELETE FROM files WHERE tenant = ? AND path = ?", (self._tenant, path))

    def lock(self) -> AbstractContextManager[object]:
        return self._database.transaction(lock=f"files of {self._tenant}")

    def changes(self, stop: threading.Event) -> Iterator[None]:
        edited, ended = threading.Event(), threading.Event()
        if self._folder:
            threading.Thread(target=self._watch, args=(self._folder, edited, ended), name="mirror", daemon=True).start()
        seen, due = None, 0.0
        try:
            while not stop.wait(POLL_SECONDS):
                before, seen = seen, version_of(self._database, self._tenant)
                if seen != before or edited.is_set() or time.monotonic() > due:
                    edited.clear()
                    due = time.monotonic() + _RESCAN_SECONDS
                    yield
        finally:
            ended.set()

    def _watch(self, folder: Folder, edited: threading.Event, stop: threading.Event) -> None:
        for changed in folder.changes(stop):
            if changed is not None and not changed:
                continue
            edited.set()
            try:
                self.mirror()
            except (OSError, StateError) as error:
                log.debug("The workspace could not be copied to the database: %s", error)

    def mirror(self) -> None:
        """Updates the database's copy of the user's Markdown to match the folder.

        If the folder is empty from the start, as when a volume failed to mount, nothing is removed.
        """
        if self._folder is None:
            return
        listed = self._folder.stamps(deep=False) | self._folder.stamps("memory")
        stamps = {path: stamp for path, stamp in listed.items() if _is_mirrored(path)}
        if stamps == self._mirrored:
            return
        changed = [path for path, stamp in stamps.items() if self._mirrored.get(path) != stamp]
        with self.lock():
            origins = self.origins()
            gone = [path for path in self._rows() if _is_mirrored(path) and path not in stamps]
            kept = [path for path in (*changed, *gone) if not self._mirror_file(self._folder, path, origins)]
            self._save_origins(origins)
        self._mirrored = stamps
        if kept:
            log.warning(
                "The database keeps its own %s, imported from another folder than %s. Machines with no folder use "
                "that; `gateway state import --overwrite` replaces it.",
                ", ".join(kept[:5]),
                self._folder.root,
            )

    def _mirror_file(self, folder: Folder, path: str, origins: dict[str, Origin]) -> bool:
        """Mirrors one file.

        Returns False, and keeps the row, if it was imported from another folder and differs: it may be the only copy.
        """
        try:
            data: bytes | None = folder.read(path)
        except FileNotFoundError:
            data = None
        except (OSError, WorkspaceError) as error:
            log.debug("%r is not copied to the database: %s", path, error)  # the index logs the warning
            return True
        if path in origins and origins[path].folder != str(folder.root) and self.stored(path) != data:
            return False
        origins.pop(path, None)
        if data is None:
            self._remove(path)
        else:
            self._put(path, data)
        return True

    def adopt(self) -> None:
        """Imports the memories recorded in the folder, the first time that the folder is used with this database."""
        if not (self._folder and (recorded := self._folder.recorded())):
            return
        own_folder = self._folder.root / OWN_FOLDER
        with self.lock():
            origins = self.origins()
            if not any(map(is_own, (*origins, *self.paths()))):
                self.take_in(recorded, self._folder.root)
                log.warning("%s was copied into the database, and is no longer read or written.", own_folder)
            elif any(
                not was_imported(origins, path, data) and self.stored(path) != data for path, data in recorded.items()
            ):
                log.warning("%s has memories that the database lacks. `gateway state import` adds them.", own_folder)

    def left_behind(self) -> Path | None:
        """Returns the folder of recorded memories on this machine, if it still holds any. It is no longer written."""
        return self._folder.root / OWN_FOLDER if self._folder and self._folder.recorded() else None

    def origins(self) -> dict[str, Origin]:
        """Returns the origin of each imported file, by path."""
        return decode((self.stored(_ORIGINS) or b"{}").decode(), dict[str, Origin])

    def _save_origins(self, origins: Mapping[str, Origin]) -> None:
        self._put(_ORIGINS, encode(origins).encode())

    def take_in(self, files: Mapping[str, bytes], source: Path) -> None:
        """Imports files in one transaction, including those outside `OWN_FOLDER`."""
        with self.lock():
            for path, data in files.items():
                self._put(str(checked(path)), data)
            self._save_origins(self.origins() | {path: Origin(str(source), digest(files[path])) for path in files})

    def paths(self) -> list[str]:
        """Returns the path of every stored file, including backups."""
        return sorted(self._rows().keys() - {_ORIGINS})

    def is_empty(self) -> bool:
        return not self._database.first("SELECT 1 FROM files WHERE tenant = ?", (self._tenant,))


def was_imported(origins: Mapping[str, Origin], path: str, data: bytes | None) -> bool:
    """Returns whether `data` is what was last imported at this path."""
    return data is not None and path in origins and origins[path].digest == digest(data)


def _is_mirrored(path: str) -> bool:
    is_read = "/" not in path or path.startswith("memory/")
    return is_read and path.lower().endswith(".md") and not is_own(path) and is_storable(path)


def is_storable(path: str) -> bool:
    """Returns whether the path is valid UTF-8, which the database requires."""
    return not any("\ud800" <= character <= "\udfff" for character in path)
