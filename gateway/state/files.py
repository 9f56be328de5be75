"""A workspace's files, wherever they are kept. Paths are relative, with forward slashes."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import PurePosixPath
from typing import Protocol

from gateway.errors import WorkspaceError

OWN_FOLDER = "memory/gateway"
"""The only place in a workspace that the gateway writes to."""


class Files(Protocol):
    """Reading and writing raise `OSError`; a path that is out of bounds raises `WorkspaceError`."""

    def stamps(self, folder: str = "", *, deep: bool = True) -> dict[str, str]:
        """Each file in `folder`, with a stamp that changes when it does. Hidden names below it are skipped."""

    def read(self, path: str) -> bytes: ...

    def write(self, path: str, data: bytes) -> None:
        """Replace a file under `OWN_FOLDER` in one durable step."""

    def delete(self, path: str) -> None:
        """Remove a file under `OWN_FOLDER`, if it is there."""

    def lock(self) -> AbstractContextManager[object]:
        """Exclude every other writer, in any thread, process or replica. The holder may take it again."""

    def changes(self, stop: threading.Event) -> Iterator[None]:
        """Yield soon after any file may have changed, until `stop` is set."""


def is_own(path: str) -> bool:
    return path.startswith(f"{OWN_FOLDER}/")


def checked(path: str, *, writing: bool = False) -> PurePosixPath:
    """The path, once it is known to stay inside the workspace, and inside `OWN_FOLDER` if it is to be written."""
    parsed = PurePosixPath(path)
    if parsed.is_absolute() or ".." in parsed.parts or "\0" in path:
        raise WorkspaceError(f"{path!r} is outside the workspace. Give a path such as memory/2026-01-31.md.")
    if writing and not parsed.is_relative_to(OWN_FOLDER):
        raise WorkspaceError(f"{path!r} is not the gateway's to change: it writes only under {OWN_FOLDER}/.")
    return parsed
