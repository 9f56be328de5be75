import os

import pytest

from gateway.errors import WorkspaceError

NOTE = "memory/gateway/a.md"


@pytest.mark.parametrize("path", ["MEMORY.md", "memory/gateway/../a.md", "memory/gateway2/a.md", "memory/gateway/\0"])
def test_only_the_gateways_own_folder_is_written(folder, path):
    with pytest.raises(WorkspaceError):
        folder.write(path, b"x")
    with pytest.raises(WorkspaceError):
        folder.delete(path)


def test_a_link_is_followed_only_inside_the_workspace(folder, tmp_path):
    (tmp_path / "outside.md").write_text("private")
    (folder.root / "MEMORY.md").write_text("mine")
    folder.write(NOTE, b"")
    (folder.root / "out.md").symlink_to(tmp_path / "outside.md")
    (folder.root / "memory/gateway/in.md").symlink_to(folder.root / "MEMORY.md")
    (folder.root / "memory/loop").symlink_to(folder.root / "memory")
    assert folder.read("memory/gateway/in.md") == b"mine"
    assert sorted(folder.stamps("memory")) == [NOTE, "memory/gateway/in.md"]
    with pytest.raises(WorkspaceError):
        folder.read("out.md")
    with pytest.raises(WorkspaceError):
        folder.write("memory/gateway/in.md", b"x")


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    folder.write(NOTE, b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        folder.write(NOTE, b"new")
    assert folder.recorded() == {NOTE: b"old"}
    assert not list(folder.root.rglob(".draft"))
