"""A restart reads only the notes that changed, and a running workspace looks only where something did."""

import datetime as dt
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.api import Memories
from gateway.memory.index import saved as saved_index
from gateway.memory.index.ranking import rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.settings.memory import SearchSettings
from gateway.state import files as folder_module
from gateway.state import open_database
from gateway.state.files import OWN_FOLDER, Folder
from gateway.state.locations import DEFAULT_TENANT, tenant_row_key
from tests.rig import eventually

NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)
QUESTIONS = ("What did Noor plant?", "備用鑰匙在哪裡", "tulips in bed 3", "what happened on 4 December")


class Counting(Folder):
    def __init__(self, root):
        super().__init__(root)
        self.notes_read, self.listed = [], []

    def read(self, path):
        self.notes_read += [path] * path.endswith(".md")
        return super().read(path)

    def stamps(self, folder="", *, deep=True):
        self.listed += [folder] * deep
        return super().stamps(folder, deep=deep)


def note(day):
    return f"memory/2026-12-0{day}.md"


@pytest.fixture
def start(folder, tmp_path, monkeypatch):
    """Opens a workspace of seven notes, of which each two fill a segment."""
    monkeypatch.setattr(saved_index, "SEGMENT_CHUNKS", 6)
    (folder.root / "memory").mkdir()
    for day in range(1, 8):
        text = f"## Garden\n- Noor planted tulips in bed {day}.\n  - Cost {day}0.\n## 家\n备用钥匙在{day}号柜。"
        (folder.root / note(day)).write_text(text, encoding="utf-8")

    @contextmanager
    def start(*, watching=False, exclude=()):
        files = Counting(folder.root)
        with open_database(str(tmp_path / "state")) as database:
            registry = CorpusRegistry(SearchSettings(meaning=False, exclude=exclude), database)
            tenant = tenant_row_key(database, DEFAULT_TENANT, folder.root)
            with closing(registry), closing(registry.workspace(files, tenant)) as workspace:
                workspace.start() if watching else workspace.load()
                assert workspace.ready.wait(30)
                yield workspace, files

    return start


@pytest.fixture
def saved(tmp_path):
    return lambda: b"".join(file.read_bytes() for file in (tmp_path / "state/index").glob("*/*/*"))


def found(workspace):
    ranked = (rank(workspace.corpus, question, NOW, 99) for question in QUESTIONS)
    return [{(each.chunk, round(each.score, 4)) for each in snippets} for snippets in ranked]


def texts(workspace):
    return " ".join(chunk.text for chunk in workspace.lines())


def test_a_restart_reads_only_what_changed_and_finds_the_same(start, folder, monkeypatch):
    with start():
        (folder.root / note(3)).write_text("- Noor planted leeks.")
    with start() as (workspace, files):
        assert files.notes_read == [note(3), note(4), note(7)]
        assert all(workspace.corpus.holds(chunk.key) for chunk in workspace.lines())
        restored = found(workspace)
    monkeypatch.setattr(saved_index, "SEGMENT_CHUNKS", 1000)
    monkeypatch.setattr(saved_index, "_code_digest", lambda: "another release")
    with start() as (workspace, files):
        assert len(files.notes_read) == 7
        assert found(workspace) == restored
        assert all(restored)


def test_a_damaged_segment_is_made_again(start, tmp_path):
    with start() as (workspace, _):
        before = found(workspace)
    for file in (tmp_path / "state/index").glob("*/*/*"):
        file.write_bytes(file.read_bytes()[:200])
    with start() as (workspace, _):
        assert found(workspace) == before


def test_a_line_that_is_deleted_or_withheld_leaves_the_saved_index(start, folder, saved):
    with start() as (workspace, files):
        assert b"bed 1" in saved()
        (folder.root / note(1)).unlink()
        Memories(files).withhold(f"{note(3)}:{workspace.lines_of(note(3))[0].start}")
        workspace.refresh()
        assert (b"bed 1" in saved(), b"bed 3" in saved(), b"bed 5" in saved()) == (False, False, True)
    with start() as (workspace, _):
        assert (b"bed 3" in saved(), "bed 3" in texts(workspace)) == (False, False)


def test_a_recorded_memory_is_never_saved_and_a_purge_reaches_a_note_deleted_meanwhile(start, folder, saved, tmp_path):
    memory = Memories(folder).add("My locker code word is heliotrope.")
    (folder.root / "memory/z.md").write_text("- One.\n- Two.\n- Three.")
    with start():
        assert (b"heliotrope" in saved(), b"Three" in saved()) == (False, True)
    place = ["--workspace", str(folder.root), "--state", str(tmp_path / "state")]
    assert CliRunner().invoke(main, ["memory", "forget", "--purge", memory.id, *place], input="y\n").exit_code == 0
    assert saved() == b""


def test_a_large_workspace_follows_events_without_listing_every_note(start, folder, monkeypatch):
    monkeypatch.setattr(folder_module, "_RESCAN_SHARE", 1e-12)
    root = folder.root

    def is_watched():
        (root / "memory/new.md").write_text("- Fresh.")
        return any(path.endswith("new.md") for path in files.listed)

    with start(watching=True) as (workspace, files):
        eventually(is_watched)
        files.listed.clear()
        (root / "memory/a/b").mkdir(parents=True)
        (root / "memory/a/b/c.md").write_text("- Nested.")
        (root / note(1)).unlink()
        eventually(lambda: "Nested" in texts(workspace) and "bed 1" not in texts(workspace))
        (root / "memory/a").rename(root / "memory/d")
        eventually(lambda: [path for path in workspace.corpus.documents() if "/b/" in path] == ["memory/d/b/c.md"])
        Memories(folder).add("I keep bees.")
        workspace.refresh(OWN_FOLDER)
        assert "bees" in texts(workspace)
        assert "memory" not in files.listed


def test_a_file_that_is_excluded_later_leaves_the_saved_index(start, saved):
    with start():
        assert b"bed 1" in saved()
    with start(exclude=[note(1)]) as (workspace, _):
        assert "bed 1" not in texts(workspace)
    assert b"bed 1" not in saved()
    assert b"bed 3" in saved()
