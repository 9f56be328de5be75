"""Every change is listed with its author, and Undo loses nothing, overwrites nothing and does nothing twice."""

import datetime as dt
import random
from dataclasses import replace

import pytest

from gateway.errors import GatewayError
from gateway.memory.api import Memories
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.changes import read_log
from gateway.memory.tools import MemoryTools
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.round import Round
from gateway.memory.write.editor import Editor, corrections_in
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings import Settings
from gateway.state.locations import open_files
from tests.releases.installation import Installation
from tests.releases.test_releases import HERE

NOTES = "- Jonas owes me €300.\n- 每週四去看許醫師\n- Has a motorcycle\n"


@pytest.fixture
def store(folder, database):
    """Is in the database, if the tests run on PostgreSQL."""
    (folder.root / "MEMORY.md").write_text(NOTES, encoding="utf-8")
    return MemoryStore(open_files(database, "default", folder.root))


@pytest.fixture
def memories(store):
    return Memories(store.files)


def listed(upkeep):
    """Returns the changes as they are shown, newest first."""
    history = upkeep.history(dt.datetime.now(dt.UTC))
    return list(history.rows(history.newest_first(), Editor.of(upkeep.store, "python").workspace))


def last(upkeep):
    return upkeep.journal.steps()[-1].change


def state_of(store):
    log = read_log(store.files)
    live = store.by_id()
    return live, {each.id for each in log.withheld}, {id for id in log.updates if id in live}


def test_each_way_to_change_memory_is_listed_under_its_author(store, forgetting, memories, database, now):
    recorder, workspace = Recorder(store, Settings().memory), Editor.of(store, "python").workspace
    recorder.record(CompletedTurn("Remember that the stall is 23.", "Noted.", now))
    recorder.record(CompletedTurn("I am allergic to peanuts.", "Noted.", now))
    for by in ("tool", "mcp"):
        tools = MemoryTools(workspace.corpus, workspace.read, recorder, 500, workspace, by)
        tools.call("record_to_memory", {"content": f"The {by} shed is in Leeds."}, now)
    tools.call("update_memory", {"memory": "Jonas owes", "content": "Jonas has paid."}, now)
    memories.withhold("MEMORY.md:3")
    store.add(Memory(time=now - dt.timedelta(900), text="Went skating.", type="event"))
    round = Round.at(now, database, "default", Settings())
    round.sweep(store, round.plan_sweep(store, 5))
    assert {(row.change.first.act, row.change.first.by, row.items[-1].text) for row in listed(forgetting)} == {
        ("add", "chat", "the stall is 23."),
        ("add", "recorder", "I am allergic to peanuts."),
        ("add", "tool", "The tool shed is in Leeds."),
        ("add", "mcp", "The mcp shed is in Leeds."),
        ("correct", "mcp", "Jonas owes me €300."),
        ("forget", "python", "Has a motorcycle"),
        ("forget", "upkeep", "Went skating."),
    }


def test_undo_refuses_to_overwrite_a_later_change_but_keeps_one_to_another_field(forgetting, memories, now):
    id = memories.add("Ella is 7.").id
    memories.edit(id, "Ella is 8.")
    first = last(forgetting)
    memories.edit(id, "Ella is 9.")
    second = last(forgetting)
    memories.pin(id)
    with pytest.raises(GatewayError, match=r"overwrite a later change \(Edited"):
        forgetting.restore([first], now)
    forgetting.restore([first, second], now)
    assert (memories.get(id).text, memories.get(id).pinned) == ("Ella is 7.", True)


def test_undo_refuses_to_overwrite_an_edit_in_the_file(forgetting, memories, store, now):
    edited = memories.edit(memories.add("Ella is 7.").id, "Ella is 8.")
    store.replace(replace(edited, text="Ella is 9."))
    for step in forgetting.journal.steps():
        with pytest.raises(GatewayError, match="Nothing was changed"):
            forgetting.restore([step.change], now)
    assert [memory.text for memory in store.all()] == ["Ella is 9."]


def test_a_stale_undo_does_not_bring_back_what_was_forgotten_again(forgetting, memories, now):
    id = memories.add("Ella is 7.").id
    memories.forget(id)
    stale = last(forgetting)
    forgetting.restore([stale], now)
    memories.forget(id)
    assert (forgetting.restore([stale], now).steps, memories.list()) == ([], ())


def test_a_line_comes_back_with_its_correction_which_can_be_unlinked(forgetting, memories, store, now):
    def corrected():
        return [each.line.text for each in corrections_in(Editor.of(store, "python").workspace)]

    correction = memories.update("MEMORY.md:2", "改成每周五")
    memories.restore(memories.withhold("MEMORY.md:2"))
    assert (memories.withheld(), corrected()) == ((), ["每週四去看許醫師"])
    forgetting.unlink(correction.id, now)
    assert (corrected(), memories.get(correction.id).text) == ([], "改成每周五")
    forgetting.restore([last(forgetting)], now)
    assert (corrected(), memories.get(correction.id)) == (["每週四去看許醫師"], correction)


def test_restoring_since_a_time_leaves_a_later_edit_alone(add, forgetting, memories, now):
    add("The stall is 23.", 90), add("The stall is 23!", 40)
    (merge,) = forgetting.compress(now)
    edited = memories.edit(merge.result.id, "The stall is 24.")
    _, standing = forgetting.restore_since(now, now)
    assert (memories.list(), [change.first.act for change in standing]) == ((edited,), ["merge"])


def test_a_purge_is_listed_without_its_text_even_where_a_withheld_line_has_it(forgetting, memories, store, now):
    secret = Memory(time=now, text="Has a motorcycle")
    store.add(secret)
    memories.withhold("MEMORY.md:3")
    forgetting.purge(secret.id)
    erased, withheld = listed(forgetting)
    assert (erased.change.title, erased.items, withheld.items[0].text) == ("Erased for good", [], "[erased]")
    with pytest.raises(GatewayError, match="cannot be brought back"):
        forgetting.restore([erased.change.id], now)


@pytest.mark.parametrize("seed", range(6))
def test_undoing_is_exact_repeatable_and_can_itself_be_undone(seed, forgetting, memories, store, now):
    dice, numbers = random.Random(seed), iter(range(100, 999))

    def some():
        return dice.choice([*store.all(), None]) or memories.add(f"Crate {next(numbers)} is in the shed.")

    acts = [
        some,
        lambda: memories.edit(some().id, f"第{next(numbers)}箱在車庫。"),
        lambda: memories.pin(some().id),
        lambda: memories.unpin(some().id),
        lambda: memories.forget(some().id),
        lambda: memories.withhold(f"MEMORY.md:{dice.randint(1, 3)}"),
        lambda: memories.update(f"MEMORY.md:{dice.randint(1, 3)}", f"It is {next(numbers)} now."),
        lambda: forgetting.compress(now, target=1),
    ]
    for act in dice.choices(acts, k=14):
        try:
            act()
        except GatewayError:
            continue
        chosen, before = dice.choice([step.change for step in forgetting.journal.steps()] or [""]), state_of(store)
        try:
            undoing = forgetting.restore([chosen], now).change_ids
        except GatewayError:
            assert state_of(store) == before
            continue
        after = state_of(store)
        assert (forgetting.restore([chosen], now).steps, state_of(store)) == ([], after)
        if dice.random() < 0.7:
            forgetting.restore(undoing, now)
            assert state_of(store) == before
    standing = [id for id, change in forgetting.history(now).changes.items() if not change.first.undoes]
    forgetting.restore(standing, now)
    assert state_of(store) == ({}, set(), set())


@pytest.mark.parametrize(
    ("release", "texts"),
    [
        ("113108c", ["My desk is number 12."]),
        ("c9f5091", ["My desk is number 12."]),
        ("c9f5091/guessed", ["my locker is 417.", "make a backup", "Quist", "The choir rehearses on Fridays."]),
    ],
)
def test_what_a_release_stored_is_listed_and_undone(release, texts, tmp_path, database, now):
    site = Installation.left_by(HERE / release, tmp_path / "site")
    with site.serving():
        pass
    upkeep = Upkeep(MemoryStore(open_files(database, "default", site.workspace)), database, "default", Settings())
    rows = listed(upkeep)
    assert len(rows) == len(texts)
    assert all(any(text in row.items[0].text for row in rows) for text in texts)
    for row in rows:
        before = state_of(upkeep.store)
        undoing = upkeep.restore([row.change.id], now).change_ids
        assert state_of(upkeep.store) != before
        assert upkeep.restore([row.change.id], now).steps == []
        upkeep.restore(undoing, now)
        assert state_of(upkeep.store) == before
