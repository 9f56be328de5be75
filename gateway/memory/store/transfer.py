"""Imports a workspace's Markdown into the database, and exports it, byte for byte."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gateway.errors import WorkspaceError
from gateway.memory.store import MemoryStore, erased
from gateway.state.database_files import SharedFiles, is_storable, was_imported
from gateway.state.files import Folder, checked, is_own

log = logging.getLogger(__name__)

_MAX_NAMED = 10


@dataclass(frozen=True, slots=True)
class Transfer:
    """Counts the files of an import or export by their outcome."""

    copied: int
    same: int
    outdated: int = 0
    """Counts the files that were imported before, and that have since been changed or removed in the database."""


def import_folder(folder: Folder, shared: SharedFiles, *, overwrite: bool) -> Transfer:
    """Imports a folder atomically. Even with `overwrite`, the database loses no memory and no backup."""
    files = _markdown_in(folder) | folder.recorded()
    with shared.lock():
        origins = shared.origins()
        differing, outdated, conflicts = [], [], []
        for path, data in files.items():
            stored = shared.stored(path)
            if stored == data:
                continue
            differing.append(path)
            is_untouched = is_own(path) and was_imported(origins, path, stored)
            # To import it again would bring back memories that have since been forgotten.
            if was_imported(origins, path, data) and not overwrite:
                outdated.append(path)
            elif stored is not None and not is_untouched:
                conflicts.append(path)
        if conflicts and not overwrite:
            raise _conflict_error(conflicts, "The database", "It keeps every memory that only the database has.")
        _import_files(shared, {path: files[path] for path in files.keys() - outdated}, folder.root, conflicts)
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


def _import_files(shared: SharedFiles, files: Mapping[str, bytes], source: Path, conflicts: Sequence[str]) -> None:
    """Stores the files, then puts back the memories and backup lines that overwriting them removed."""
    store = MemoryStore(shared)
    recorded = store.by_file()
    entries = store.entries(memory.id for path in conflicts for memory in recorded.get(path, ()))
    backups = {path: shared.read(path) for path in conflicts if path.endswith(".jsonl") or path == erased.PATH}
    shared.take_in(files, source)
    store.restore(entries)
    for path, existing in backups.items():
        lines = dict.fromkeys([*existing.splitlines(), *files[path].splitlines()])
        shared.write(path, b"".join(line + b"\n" for line in lines))


def export_folder(shared: SharedFiles, root: Path, *, overwrite: bool) -> Transfer:
    """Exports the files to a folder, and never deletes any.

    If a file there differs, nothing is written unless `overwrite` is set.
    """
    with shared.lock():
        files = {path: shared.read(path) for path in shared.paths()}
    if not files:
        raise WorkspaceError("The database holds no files for this tenant. Check --state and --tenant.")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Folder(root)
    present = {path: folder.read(path) for path in files if (root / checked(path)).exists()}
    conflicts = [path for path, data in present.items() if data != files[path]]
    if conflicts and not overwrite:
        raise _conflict_error(conflicts, str(root), "Or export to an empty folder.")
    for path in files.keys() - present.keys() | set(conflicts):
        folder.put(path, files[path])
    same = len(present) - len(conflicts)
    return Transfer(len(files) - same, same)


def _conflict_error(paths: Sequence[str], place: str, advice: str) -> WorkspaceError:
    named = ", ".join(map(repr, paths[:_MAX_NAMED]))
    if len(paths) > _MAX_NAMED:
        named += f" and {len(paths) - _MAX_NAMED} more"
    return WorkspaceError(
        f"{place} has another version of {named}, so nothing was copied. --overwrite replaces it. {advice}"
    )
