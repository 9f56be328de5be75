"""A workspace's Markdown into the database and out again, byte for byte."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gateway.errors import WorkspaceError
from gateway.memory.store import MemoryStore
from gateway.state.files import checked, is_own
from gateway.state.folder import Folder
from gateway.state.shared import SharedFiles, is_storable, was_imported

log = logging.getLogger(__name__)

_MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Transfer:
    copied: int
    same: int
    outdated: int = 0
    """Files that were imported before, and that the database has changed or removed since."""


def import_folder(folder: Folder, shared: SharedFiles, *, overwrite: bool) -> Transfer:
    """All or nothing. Even with `overwrite`, no memory and no backup leaves the database."""
    files = _markdown_in(folder) | folder.recorded()
    with shared.lock():
        origins, stored = shared.origins(), {path: shared.stored(path) for path in files}
        differing = [path for path in files if stored[path] != files[path]]
        # To import these again would bring back what was forgotten since.
        outdated = {path for path in differing if was_imported(origins, path, files[path]) and not overwrite}
        clashes = [
            path
            for path in differing
            if stored[path] is not None
            and path not in outdated
            and not (is_own(path) and was_imported(origins, path, stored[path]))
        ]
        if clashes and not overwrite:
            raise _clash(clashes, "The database", "It keeps every memory that only the database has.")
        _take_in(shared, {path: files[path] for path in files.keys() - outdated}, folder.root, clashes)
    return Transfer(len(differing) - len(outdated), len(files) - len(differing), len(outdated))


def _markdown_in(folder: Folder) -> dict[str, bytes]:
    found = {}
    for path in sorted(path for path in folder.stamps() if path.lower().endswith(".md") and not is_own(path)):
        if not is_storable(path):
            raise WorkspaceError(f"The name {path!a} is not UTF-8. Rename the file.")
        try:
            found[path] = folder.read(path)
        except WorkspaceError as error:
            log.warning("Not imported: %s", error)
    return found


def _take_in(shared: SharedFiles, files: Mapping[str, bytes], source: Path, clashes: Sequence[str]) -> None:
    store = MemoryStore(shared)
    recorded = store.by_file()
    entries = store.entries(memory.id for path in clashes for memory in recorded.get(path, ()))
    backups = {path: shared.read(path) for path in clashes if path.endswith(".jsonl")}
    shared.take_in(files, source)
    store.restore(entries)
    for path, held in backups.items():
        lines = dict.fromkeys([*held.splitlines(), *files[path].splitlines()])
        shared.write(path, b"".join(line + b"\n" for line in lines))


def export_folder(shared: SharedFiles, root: Path, *, overwrite: bool) -> Transfer:
    """Nothing is written if a file there differs, unless `overwrite` is set. Nothing is ever removed."""
    with shared.lock():
        files = {path: shared.read(path) for path in shared.paths()}
    if not files:
        raise WorkspaceError("The database holds no files for this tenant. Check --state and --tenant.")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Folder(root)
    present = {path: folder.read(path) for path in files if (root / checked(path)).exists()}
    clashes = [path for path, data in present.items() if data != files[path]]
    if clashes and not overwrite:
        raise _clash(clashes, str(root), "Or export to an empty folder.")
    for path in files.keys() - present.keys() | set(clashes):
        folder.put(path, files[path])
    same = len(present) - len(clashes)
    return Transfer(len(files) - same, same)


def _clash(paths: Sequence[str], place: str, advice: str) -> WorkspaceError:
    named = ", ".join(map(repr, paths[:_MOST_NAMED])) + f" and {len(paths) - _MOST_NAMED} more" * (
        len(paths) > _MOST_NAMED
    )
    return WorkspaceError(
        f"{place} has another version of {named}, so nothing was copied. --overwrite replaces it. {advice}"
    )
