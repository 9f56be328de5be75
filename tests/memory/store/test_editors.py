"""Recorded files as editors, sync tools and mounts leave them."""

import datetime as dt
import os
import stat

import pytest

from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.page import chunk_memories
from tests.agent import body
from tests.rig import eventually

TIME = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
PATH = "memory/gateway/2026-03-02.md"
PINNED = Memory(id="m1", time=TIME, text="Café at nine.", pinned=True, output="A private reply.")


@pytest.fixture
def store(folder):
    store = MemoryStore(folder)
    store.add(PINNED)
    return store


@pytest.mark.parametrize(
    ("after", "typed"),
    [
        ("nine.\n", "#health #健康\n"),
        ("nine.\n", "\n> A second quotation.\n"),
        ("- type: fact\n", "\n> [!note] A callout\n\n"),
        ("`m1`", " #health"),
        ("`m1`\n", "#health\n"),
    ],
)
def test_a_tag_or_a_second_quotation_leaves_the_entry_whole(store, folder, after, typed):
    text = folder.read(PATH).decode().replace(after, after + typed)
    folder.write(PATH, text.encode())
    assert store.all() == (PINNED,)
    assert not any("private" in chunk.text for chunk in chunk_memories(PATH, text))
    store.remove(["m1"])
    assert folder.stamps() == {}


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-16", "utf-16-le"])
def test_a_file_in_another_encoding_takes_no_new_memory(store, folder, encoding):
    folder.write(PATH, saved := folder.read(PATH).decode().encode(encoding))
    store.add(Memory(time=TIME, text="Rent is due."))
    assert folder.read(PATH) == saved
    assert b"Rent" in folder.read(PATH.replace(".md", "_2.md"))


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_new_file_is_private_and_a_rewritten_one_keeps_its_mode_and_owner(store, folder):
    file, owner = folder.root / PATH, os.getuid() or 1234  # only root can give a file away
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.chmod(0o640)
    os.chown(file, owner, -1)
    store.add(Memory(time=TIME, text="Rent is due."))
    assert (stat.S_IMODE(file.stat().st_mode), file.stat().st_uid) == (0o640, owner)


def test_a_memory_waits_with_a_warning_while_the_workspace_is_unmounted(serve, sample, tmp_path, caplog):
    gateway = serve(sample, state=str(tmp_path / "sqlite"))
    moved = sample.rename(tmp_path / "moved")
    sample.mkdir()
    gateway.send(body("chat", "Remember that my locker is number 41."))
    eventually(lambda: "moved or unmounted" in caplog.text and "new memories wait" in caplog.text)
    sample.rmdir()  # fails unless it is still empty
    moved.rename(sample)
    gateway.runtime.resume_recording()
    gateway.runtime.after_reply.wait_for_recording()
    assert ["41" in memory.text for memory in gateway.runtime.config.tenants["default"].store.all()] == [True]
