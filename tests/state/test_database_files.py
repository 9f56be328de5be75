import pytest

from gateway.errors import WorkspaceError
from gateway.state.database_files import SharedFiles
from gateway.state.files import Folder

NOTE, BACKUP = "memory/gateway/a.md", "memory/gateway/.backups/b.jsonl"


@pytest.fixture
def rows(database):
    """As a machine with no folder has them."""
    return SharedFiles(database, "ann")


def test_rows_are_listed_as_a_folders_files_are_and_belong_to_one_tenant(database, rows, folder):
    for files in (rows, folder):
        for path in (NOTE, BACKUP, "memory/gateway/語_%/c.md"):
            files.write(path, b"\xff\0")
    for place in ("", "memory", "memory/gateway/", "memory/gateway/.backups", "memory/gate"):
        for deep in (True, False):
            assert rows.stamps(place, deep=deep).keys() == folder.stamps(place, deep=deep).keys()
    assert rows.read(NOTE) == b"\xff\0"
    with pytest.raises(FileNotFoundError):
        SharedFiles(database, "bob").read(NOTE)
    with pytest.raises(WorkspaceError):
        rows.write("MEMORY.md", b"")


def test_the_users_edits_and_deletions_reach_other_machines(database, rows, folder):
    folder.put("MEMORY.md", b"one")
    folder.put("memory/day.md", b"day")
    SharedFiles(database, "ann", folder).mirror()
    rows.write(NOTE, b"recorded")
    folder.put("MEMORY.md", b"two")
    (folder.root / "memory/day.md").unlink()
    SharedFiles(database, "ann", folder).mirror()
    assert {path: rows.read(path) for path in rows.paths()} == {"MEMORY.md": b"two", NOTE: b"recorded"}


def test_a_folder_that_is_empty_removes_nothing(database, rows, folder, tmp_path):
    folder.put("MEMORY.md", b"one")
    SharedFiles(database, "ann", folder).mirror()
    (tmp_path / "unmounted").mkdir()
    SharedFiles(database, "ann", Folder(tmp_path / "unmounted")).mirror()
    assert rows.read("MEMORY.md") == b"one"


def test_files_imported_from_elsewhere_are_not_replaced_or_removed_by_a_folder(database, rows, folder, caplog):
    imported = {"MEMORY.md": b"the only copy", "memory/day.md": b"day"}
    rows.take_in(imported, folder.root.parent)
    folder.put("MEMORY.md", b"another")
    SharedFiles(database, "ann", folder).mirror()
    assert {path: rows.read(path) for path in rows.paths()} == imported
    assert "import --overwrite" in caplog.text


def test_a_folders_recorded_memories_are_adopted_once_and_later_ones_are_pointed_out(database, rows, folder, caplog):
    folder.write(NOTE, b"told")
    SharedFiles(database, "ann", folder).adopt()
    assert rows.read(NOTE) == b"told"
    rows.delete(NOTE)
    SharedFiles(database, "ann", folder).adopt()
    assert (rows.paths(), "lacks" in caplog.text) == ([], False)
    folder.write(NOTE, b"told more")
    SharedFiles(database, "ann", folder).adopt()
    assert (rows.paths(), "lacks" in caplog.text) == ([], True)
