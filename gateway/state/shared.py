"""A workspace that several machines share through the database."""

import logging
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath

from gateway.errors import StateError, WorkspaceError
from gateway.state.database import Database
from gateway.state.files import OWN_FOLDER, checked
from gateway.state.folder import Folder

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
_IMPORTED = f"{OWN_FOLDER}/.imported"
_NOT_CONTENT = (".lock", ".draft", ".imported")


def _is_own(path: str) -> bool:
    return path.startswith(f"{OWN_FOLDER}/")


class SharedFiles:
    """`Files` as rows. With a `folder`, the user's own files are read from it, and copied in for the other machines."""

    def __init__(self, database: Database, tenant: str, folder: Folder | None = None) -> None:
        self._database = database
        self._tenant = tenant
        self._folder = folder
        self._mirrored: dict[str, str] = {}

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        prefix = f"{folder.rstrip('/')}/" if folder else ""
        local = self._folder.stamps(folder, deep=deep) if self._folder else {}
        found = {path: stamp for path, stamp in local.items() if not _is_own(path)}
        if self._folder and not deep and not _is_own(prefix):
            return found
        for path, stamp in self._rows(prefix).items():
            below = PurePosixPath(path.removeprefix(prefix)).parts
            is_listed = (deep or len(below) == 1) and not any(name.startswith(".") for name in below)
            if is_listed and (_is_own(path) or not self._folder):
                found[path] = stamp
        return found

    def _rows(self, prefix: str = "") -> dict[str, str]:
        sql = "SELECT path, stamp FROM files WHERE tenant = ? AND SUBSTR(path, 1, ?) = ?"
        return dict(self._database.query(sql, (self._tenant, len(prefix), prefix)))

    def read(self, path: str) -> bytes:
        path = str(checked(path))
        return self._folder.read(path) if self._folder and not _is_own(path) else self._stored(path)

    def _stored(self, path: str) -> bytes:
        rows = self._database.query("SELECT data FROM files WHERE tenant = ? AND path = ?", (self._tenant, path))
        if not rows:
            raise FileNotFoundError(2, "No such file", path)
        return bytes(rows[0][0])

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
        ended = threading.Event()
        if self._folder:
            threading.Thread(target=self._keep_mirrored, args=(self._folder, ended), name="mirror", daemon=True).start()
        sql, seen = "SELECT COUNT(*), SUM(CAST(stamp AS BIGINT)) FROM files WHERE tenant = ?", None
        try:
            while not stop.wait(POLL_SECONDS):
                if seen != (seen := self._database.query(sql, (self._tenant,))):
                    yield
        finally:
            ended.set()

    def _keep_mirrored(self, folder: Folder, stop: threading.Event) -> None:
        for _ in folder.changes(stop):
            try:
                self.mirror()
            except StateError as error:
                log.debug("The workspace could not be copied to the database: %s", error)

    def mirror(self) -> None:
        """Make the database's copy of the user's Markdown what the folder holds."""
        if self._folder is None:
            return
        listed = self._folder.stamps(deep=False) | self._folder.stamps("memory")
        stamps = {path: stamp for path, stamp in listed.items() if path.lower().endswith(".md") and not _is_own(path)}
        if stamps == self._mirrored:
            return
        with self.lock():
            for path in self._rows().keys() - stamps.keys():
                if not _is_own(path):
                    self._remove(path)
            for path in (path for path, stamp in stamps.items() if self._mirrored.get(path) != stamp):
                try:
                    self._put(path, self._folder.read(path))
                except (OSError, UnicodeError, WorkspaceError) as error:
                    log.debug("%r is not copied to the database: %s", path, error)  # the index warns of it
        self._mirrored = stamps

    def adopt(self) -> None:
        """Take in the memories that were recorded in the folder, the first time that it meets this database."""
        with self.lock():
            if self._folder and not self._rows(f"{OWN_FOLDER}/") and (own := recorded_in(self._folder.root)):
                self.put_all(own)
                log.warning(
                    "%s was copied into the database, and is no longer read. See `gateway state export`.",
                    self._folder.root / OWN_FOLDER,
                )

    def put_all(self, files: Mapping[str, bytes]) -> None:
        with self.lock():
            for path, data in {**files, _IMPORTED: b""}.items():
                self._put(str(checked(path)), data)

    def everything(self) -> dict[str, bytes]:
        """Every stored file, backups included."""
        with self.lock():
            return {path: self._stored(path) for path in sorted(self._rows()) if path != _IMPORTED}

    def is_empty(self) -> bool:
        return not self._database.query("SELECT 1 FROM files WHERE tenant = ? LIMIT 1", (self._tenant,))


def recorded_in(root: Path) -> dict[str, bytes]:
    """The files under a workspace's `OWN_FOLDER`, backups included."""
    files = (file for file in sorted((root / OWN_FOLDER).rglob("*")) if file.is_file() and not file.is_symlink())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files if file.name not in _NOT_CONTENT}
