"""Cold storage: a folder or an fsspec URL that holds old backups, compressed."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gateway.errors import GatewayError


class ColdStorageError(GatewayError):
    """Cold storage cannot be reached, or lacks a backup."""


class ColdStorage:
    """A name holds a digest of its file, so workspaces can share one place, and find their files after a move."""

    def __init__(self, place: str | None) -> None:
        self.place = place

    def read(self, name: str) -> bytes:
        with self._reaching(name) as (system, path):
            return gzip.decompress(system.cat_file(path))

    def prepare(self, name: str) -> None:
        with self._reaching(name) as (system, path):
            system.makedirs(path.rpartition("/")[0], exist_ok=True)

    def write(self, name: str, data: bytes) -> None:
        """Returns only once the data has been read back."""
        with self._reaching(name) as (system, path):
            system.pipe_file(path, gzip.compress(data))
            if getattr(system, "local_file", False):
                with system.open(path, "ab") as file:
                    os.fsync(file.fileno())
        if self.read(name) != data:
            raise ColdStorageError(f"{name} came back changed from forget.cold_storage, so it stays in the workspace.")

    def delete(self, name: str) -> None:
        with self._reaching(name) as (system, path):
            if system.exists(path):
                system.rm_file(path)

    @contextmanager
    def _reaching(self, name: str) -> Iterator[tuple[Any, str]]:
        if self.place is None:
            raise ColdStorageError(f"The backup {name} is in cold storage. Set forget.cold_storage to where that is.")
        import fsspec  # slow to import, and most users never need it

        try:
            system, root = fsspec.core.url_to_fs(self.place)
            yield system, f"{root.rstrip('/')}/{name}.jsonl.gz"
        except Exception as error:  # boundary: each fsspec back end has errors of its own
            # Another's message may repeat the URL, and with it a password.
            cause = str(error) if isinstance(error, ImportError) else type(error).__name__
            raise ColdStorageError(
                f"The backup {name} cannot be reached in cold storage ({cause}). Check forget.cold_storage."
            ) from error
