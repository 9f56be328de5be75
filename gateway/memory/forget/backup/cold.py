"""Stores old backups, compressed, in a folder or at an fsspec URL."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gateway.errors import GatewayError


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
