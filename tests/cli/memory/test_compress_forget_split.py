import datetime as dt

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.review import Review

OLD = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)
NOTES = "# Memory\n\n## Rules\n\n- Always answer in metric units.\n\n## 家裡\n\n" + "- 備用鑰匙在鄰居那裡。\n" * 90


@pytest.fixture
def run(folder, tmp_path):
    place = ["--workspace", str(folder.root), "--state", str(tmp_path / "state")]
    return lambda *words: CliRunner().invoke(main, ["memory", *map(str, words), *place], catch_exceptions=False)


@pytest.fixture
def store(folder):
    store = MemoryStore(folder)
    store.add(
        Memory(id="one", time=OLD, text="The stall is 23."),
        Memory(id="two", time=OLD, text="The stall is 23!"),
        Memory(id="event", time=OLD, text="Went \x1b[31mskating for hours and hours and hours.", type="event"),
        Memory(id="big", time=OLD, text="Got married.", type="event", importance=0.9),
    )
    return store


def everything(folder):
    return {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["compress"], "2 duplicates"),
        (["compress", "--target", 2], "to reach the target"),
        (["compress", "event", "--length", 25], "cut to 25 characters"),
        (["forget", "event"], "you asked"),
        (["forget", "--size", 1], "is below"),
        (["forget", "event", "--purge"], "erase: you asked"),
        (["restore", "gone"], "Went out."),
        (["restore", "--since", "2021-01-01"], "Went out."),
        (["review", "--confirm", "big"], "you confirmed"),
        (["review", "--keep", "all"], "left alone for a year"),
    ],
)
def test_a_dry_run_gives_the_same_reasons_and_changes_nothing(run, store, folder, words, reason):
    store.add(Memory(id="gone", time=OLD, text="Went out.", type="event", importance=0))
    store.replace(Memory(id="event", time=OLD, text=store.get("event").text))
    run("forget", "gone")
    Review(folder).ask({"big": "unused for years"})
    before = everything(folder)
    dry = run(*words, "--dry-run")
    assert everything(folder) == before
    real = run(*words)
    assert everything(folder) != before
    assert reason in real.stdout and "\x1b" not in real.stdout
    assert dry.stdout.replace("This is a dry run, so nothing has changed. A real one would say: ", "") == real.stdout


def test_a_line_is_restored_by_the_place_by_which_it_was_forgotten(run, folder):
    (folder.root / "MEMORY.md").write_text("- Keeps bees.\n- Has a motorcycle.\n- Plays chess.\n")
    run("forget", "MEMORY.md:2")
    run("forget", "MEMORY.md:3")
    assert "No withheld line is at MEMORY.md:1" in run("restore", "MEMORY.md:1").stderr
    assert run("restore", "MEMORY.md:3").stdout.endswith("  A line of MEMORY.md\n    sent again\nUndid 1 change.\n")
    assert "sent again: Plays chess." in run("restore").stdout


def test_what_is_forgotten_is_listed_and_comes_back(run, store):
    before = store.all()
    assert "Nothing to forget" in run("forget").stdout
    swept = run("forget", "--size", 0)
    assert "Forgot 3 memories of 4; 1 to review." in swept.stdout and "stays 1 past" in swept.stderr
    assert "Got married." in run("review").stdout
    run("review", "--confirm", "all")
    listed = [line.split()[0] for line in run("restore").stdout.splitlines() if "@" in line]
    assert store.all() == ()
    for key in listed:
        run("restore", key)
    assert store.all() == before


@pytest.mark.usefixtures("store")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["forget", "nosuch"], "No memory has the id"),
        (["forget", "nosuch", "--purge"], "No memory has the id"),
        (["forget", "--purge"], "--purge goes with an ID"),
        (["forget", ""], "No memory has the id"),
        (["restore", "../x"], "No backup has the id"),
        (["compress", "--length", 9], "--length goes with an ID"),
        (["compress", ""], "No memory has the id"),
        (["review", "--confirm", "one"], "does not wait"),
        (["split"], "nothing to split"),
    ],
)
def test_a_wrong_command_says_why_and_changes_nothing(run, folder, words, message):
    before, result = everything(folder), run(*words)
    assert result.exit_code and message in result.stderr
    assert everything(folder) == before


@pytest.mark.parametrize("saved", [NOTES.encode(), b"\xef\xbb\xbf" + NOTES.replace("\n", "\r\n").encode()])
def test_split_proposes_an_index_and_a_full_copy_and_changes_nothing_in_place(run, folder, tmp_path, saved):
    (folder.root / "memory.md").write_bytes(saved)
    before, out = everything(folder), tmp_path / "out"
    assert run("split", out).exit_code == 0
    index = (out / "MEMORY.md").read_text(encoding="utf-8")
    assert "- Always answer in metric units." in index and "- 家裡 7-98" in index and "鄰居" not in index
    assert (out / "MEMORY_FULL.md").read_bytes() == saved
    assert run("split").stdout == index
    for taken in (out, folder.root, folder.root / "memory" / "new"):
        assert "Choose another folder" in run("split", taken).stderr
    assert everything(folder) == before


def test_split_keeps_a_memory_full_that_is_already_there(run, folder, tmp_path):
    (folder.root / "MEMORY.md").write_text("- New.\n")
    (folder.root / "MEMORY_FULL.md").write_text("- Old.")
    run("split", tmp_path / "out")
    assert (tmp_path / "out" / "MEMORY_FULL.md").read_text() == "- Old.\n\n- New.\n"
