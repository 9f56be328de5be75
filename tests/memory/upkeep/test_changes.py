import shutil

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.errors import GatewayError
from gateway.memory.api import Memories
from gateway.memory.write.editor import Editor
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings import Settings
from gateway.settings.memory import MemorySettings


@pytest.fixture
def memories(folder):
    return Memories(folder)


@pytest.fixture
def say(store, now):
    recorder = Recorder(store, MemorySettings())
    return lambda prompt, time=now: recorder.record(CompletedTurn(prompt, "Noted.", time))


def current(memories):
    return [memory.text for memory in memories.list() if not memory.superseded]


@pytest.mark.parametrize(
    ("said", "old", "new"),
    [
        ("Remember that my doctor is Dr Okafor.", "Okafor", "Lindqvist"),
        ("Remember that I'm so worried about Dr Okafor.", "Okafor", "Lindqvist"),
        ("记住：我的医生是王医生。", "王", "李"),
    ],
)
def test_an_edit_is_followed_by_its_people_and_outlasts_a_resend(say, memories, said, old, new):
    (first,) = say(said).memories
    edited = memories.edit(first.id, first.text.replace(old, new))
    assert edited.people == tuple(name.replace(old, new) for name in first.people)
    assert [old in change.trigger for change in edited.emotion_changes] == [False] * len(first.emotion_changes)
    assert not say(said).remember
    assert memories.list() == (edited,)
    assert memories.restore(first.id) == (first,)


def test_feelings_follow_an_edit(say, memories):
    (first,) = say("Remember that I'm so worried about my exam.").memories
    edited = memories.edit(first.id, "My exam is in room 4.")
    assert first.happiness < 0
    assert (edited.feelings, edited.emotion_changes, edited.happiness, edited.emotion) == ((), (), 0, 0)


def test_an_edit_is_the_newest_statement_unless_its_date_is_relative(add, memories):
    seven, eight, trip = add("Ella is 7.", 30), add("Ella turned 8.", 10), add("We fly tomorrow.", 5)
    assert memories.edit(seven.id, "Ella is 9.").stated > eight.stated
    assert memories.edit(trip.id, "We fly to Oslo tomorrow.").stated == trip.time


def test_a_superseded_memory_is_current_again_when_it_is_restored_or_its_successor_goes(add, memories):
    paid = add("Jonas paid me back.", 2)
    owes, lent = (add(text, 3, superseded_by=paid.id) for text in ("Jonas owes me 40 euros.", "I lent Jonas a saw."))
    assert [memory.text for memory in memories.restore(lent.id)] == [lent.text]
    assert sorted(current(memories)) == [lent.text, paid.text]
    memories.forget(paid.id)
    assert sorted(current(memories)) == [lent.text, owes.text]


def test_nothing_is_forgotten_if_one_id_is_unknown_or_pinned(add, memories):
    plain, pinned = add("Rent is due."), add("Clay is dear.", pinned=True)
    for other, cause in (("nope", "No memory"), (pinned.id, "pinned")):
        with pytest.raises(GatewayError, match=cause):
            memories.forget(plain.id, other)
    assert set(memories.list()) == {plain, pinned}


def test_a_command_finds_no_line_in_an_excluded_file(folder, store):
    (folder.root / "memory").mkdir()
    (folder.root / "memory/drafts.md").write_text("- Rent is due.")
    assert Editor.of(store, "python").matching("rent")
    settings = Settings.model_validate({"search": {"exclude": ["memory/drafts.md"]}})
    assert not Editor.of(store, "python", settings).matching("rent")


@pytest.mark.parametrize("suffix", [" (conflicted copy)", ".sync-conflict-20260601", " 2"])
def test_a_change_reaches_a_sync_tools_copy_of_the_file(add, memories, folder, on_disk, suffix):
    memory, _ = add("Rent is due."), add("Clay is dear.")
    (file,) = folder.root.rglob("*.md")
    shutil.copy(file, file.with_stem(file.stem + suffix))
    memories.edit(memory.id, "Tax is due.")
    assert [b"Rent" in data for data in on_disk().values()] == [False, False]
    memories.forget(memory.id)
    assert current(memories) == ["Clay is dear."]
    memories.restore(memory.id)
    assert b"Tax" in file.read_bytes()


def test_the_commands_edit_and_name_a_year_out_of_range(folder, state):
    def run(*words):
        return CliRunner().invoke(main, ["memory", *words, "--workspace", str(folder.root), "--state", state])

    id = run("add", "Rent is due.").stdout.strip()
    assert "undoes it" in run("edit", id, "Tax", "is due.").output
    assert "already" in run("update", id, "Tax is due.").output
    assert "No memory has the id" in run("edit", "nope", "x").output
    for day in ("0001-01-01", "9999-12-31"):
        assert "give a year from 1970" in run("restore", "--since", day).output


@pytest.mark.parametrize(
    ("text", "other", "is_same"),
    [
        ("Rent is due on the 3rd.", "**rent** is due on the 3rd", True),
        ("The kiln is in the shed.", "By the way, the kiln really is in the shed!", True),
        ("鑰匙在門後。", "钥匙在门后", True),
        ("I write C", "I write C++", False),
        ("The shelf is 35 cm.", "The shelf is 3.5 cm.", False),
        ("The freezer is at 18.", "The freezer is at -18.", False),
        ("We chose plan A for the roof.", "We chose plan for the roof.", False),
        ("Oh well.", "Oh, please.", False),
    ],
)
@pytest.mark.parametrize("act", ["forget", "compress", "purge"])
def test_forgetting_compression_and_a_purge_agree_on_what_is_a_copy(add, forgetting, now, act, text, other, is_same):
    first, _ = add(text, 201), add(other)
    if act == "compress":
        assert ([each.reason for each in forgetting.compress(now)] == ["2 duplicates"]) == is_same
        return
    if act == "purge":
        forgetting.purge(first.id)
    else:
        editor = Editor.of(forgetting.store, "python")
        editor.forget(editor.matching(first.id)[0], now)
    assert [memory.text for memory in forgetting.store.all()] == ([] if is_same else [other])
