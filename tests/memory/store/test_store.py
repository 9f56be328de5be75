import datetime as dt
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from gateway.memory.store import EmotionChange, Memory, MemoryStore, UnknownMemoryError
from gateway.memory.store.page import chunk_memories
from gateway.memory.store.store import FULL_BYTES
from gateway.state.locations import open_files

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
PATH = "memory/gateway/2026-03-02.md"


def memory(number, **fields):
    return Memory(id=f"m{number}", time=NOW + dt.timedelta(seconds=number), text=f"fact {number}", **fields)


def contents(folder):
    return {path: folder.read(path) for path in folder.stamps("memory/gateway")}


@pytest.fixture
def store(folder):
    return MemoryStore(folder)


def test_the_markdown_alone_holds_every_memory(store, folder):
    added = (memory(1, output="long\nanswer"), memory(2), memory(100_000))
    store.add(*reversed(added))
    store.add(memory(2))
    assert MemoryStore(folder).all() == added
    assert sorted(contents(folder)) == [PATH, "memory/gateway/2026-03-03.md"]


def test_two_stores_on_the_configured_state_see_each_others_changes(database, folder):
    one, other = (MemoryStore(open_files(database, "default", folder.root)) for _ in range(2))
    one.add(memory(1), memory(2))
    entries = other.entries(["m2"])
    other.remove(["m2"])
    other.replace(replace(other.get("m1"), pinned=True))
    assert one.all() == (memory(1, pinned=True),)
    one.restore(entries)
    assert other.get("m2") == memory(2)


def test_hand_edits_and_deletions_are_respected(store, folder):
    store.add(memory(1), memory(2))
    assert store.get("m1").text == "fact 1"
    folder.write(PATH, folder.read(PATH).replace(b"fact 1", b"fact one"))
    assert store.get("m1").text == "fact one"
    folder.delete(PATH)
    store.add(memory(3))
    assert store.all() == (memory(3),)
    with pytest.raises(UnknownMemoryError, match="m1"):
        store.replace(memory(1))


def test_what_was_typed_by_hand_survives_every_rewrite(store, folder):
    typed = (
        b"\xef\xbb\xbfMy caf\xe9 notes\r\n\r\n## memory `mine`\r\n>typed  \r\n\r\n"
        b"* Importance: 90%\r\nan aside\r\n- importance: lots\r\n- Type:   idea\r\n\r\nlast words"
    )
    folder.write(PATH, typed)
    store.replace(replace(store.get("mine"), pinned=True))
    assert folder.read(PATH).replace(b"- pinned: yes\r\n", b"") == typed
    assert (store.get("mine").importance, store.get("mine").pinned) == (0.9, True)
    store.replace(replace(store.get("mine"), pinned=False))
    store.add(memory(0))
    store.remove(["m0"])
    assert folder.read(PATH).rstrip(b"\n") == typed


def test_a_file_of_a_newer_format_is_searched_but_never_rewritten(store, folder, caplog):
    newer = b"<!-- gateway memories, format 2 -->\n\n## Memory `new`\n\n> from the future\n"
    folder.write(PATH, newer)
    store.add(memory(1))
    store.remove(["new"])
    assert folder.read(PATH) == newer
    assert store.all() == (memory(1),)
    assert "newer gateway" in caplog.text
    assert [chunk.text for chunk in chunk_memories(PATH, newer.decode())] == ["from the future"]


@pytest.mark.parametrize("seed", range(5))
def test_restoring_in_any_order_gives_back_the_same_bytes(store, folder, seed):
    chance = random.Random(seed)
    store.add(*map(memory, range(12)))
    folder.write(PATH, folder.read(PATH).replace(b"fact 4", b"fact  four "))
    before, ids = contents(folder), chance.sample([f"m{number}" for number in range(12)], 12)
    batches = []
    for start in range(0, 12, 3):
        batches.append(store.entries(ids[start : start + 3]))
        store.remove(ids[start : start + 3])
    assert contents(folder) == {}
    for batch in chance.sample(batches * 2, 8):
        store.restore(batch)
    assert contents(folder) == before


def test_an_entry_returns_to_its_place_among_the_users_lines(store, folder):
    store.add(memory(1), memory(2))
    folder.write(PATH, folder.read(PATH).replace(b"\n## Memory", b"\nmine\n\n## Memory") + b"\nmine too\n")
    before, entries = contents(folder), store.entries(["m1", "m2"])
    store.remove(["m1", "m2"])
    assert folder.read(PATH).count(b"mine") == 3
    store.restore(entries)
    assert contents(folder) == before


def test_files_stay_small_and_only_changed_ones_are_read_again(store, folder, monkeypatch):
    store.add(*(memory(number, output="x" * 2000) for number in range(100)))
    assert len(store.all()) == 100
    assert all(len(data) < FULL_BYTES + 3000 for data in contents(folder).values())
    read, real = [], folder.read
    monkeypatch.setattr(folder, "read", lambda path: read.append(path) or real(path))
    store.replace(memory(0, pinned=True))
    assert store.all()[0].pinned
    assert set(read) == {PATH}


def test_a_pasted_copy_of_an_entry_is_not_lost_with_the_original(store, folder):
    store.add(memory(1))
    folder.write("memory/gateway/copy.md", folder.read(PATH).replace(b"fact 1", b"another"))
    assert [each.text for each in store.all()] == ["fact 1"]
    store.remove(["m1"])
    assert [each.text for each in store.all()] == ["another"]


@pytest.mark.slow
def test_writers_in_several_processes_lose_nothing(store, folder):
    script = (
        "import sys; from gateway.memory.api import Memories; memories = Memories(sys.argv[1])\n"
        "for number in range(25): memories.add(f'Parcel {sys.argv[2]}{number} arrived')"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, folder.root, name]) for name in "xy"]
    for number in range(25):
        store.add(replace(memory(number), time=dt.datetime.now()))
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(store.all()) == 75


def test_emotions_are_summed_and_their_triggers_counted(store):
    boss = EmotionChange("boss", {"calm": 0.8}, {"calm": 0.3, "anger": 0.6})
    store.add(
        memory(1, emotion_changes=(boss, EmotionChange("run", {}, {"calm": 0.4}))), memory(2, emotion_changes=(boss,))
    )
    assert (boss.changes, boss.total) == ({"calm": -0.5, "anger": 0.6}, 1.1)
    assert list(store.get("m1").emotion_summary().items()) == [("anger", 0.6), ("calm", -0.1)]
    assert store.emotion_triggers() == [("boss", 2), ("run", 1)]


def test_a_brief_lock_sees_earlier_writers_and_its_own_writes_and_later_writers_are_seen_after_it(store, folder):
    other = MemoryStore(folder)
    store.add(memory(1))
    other.add(memory(2))
    with store.brief_lock():
        assert store.get("m2") == memory(2)
        store.add(memory(3))
        assert store.get("m3") == memory(3)
    other.remove(["m1"])
    assert store.all() == (memory(2), memory(3))


def test_a_wording_counts_as_edited_away_while_any_memory_lists_it(store, folder):
    other, earlier = MemoryStore(folder), NOW - dt.timedelta(days=1)
    other.add(memory(1, edited_from=("aa", "bb")), replace(memory(2, edited_from=("bb",)), time=earlier))
    assert store.edited_away(["aa", "bb", "cc"]) == {"aa", "bb"}
    other.remove(["m1"])
    assert store.edited_away(["aa", "bb", "cc"]) == {"bb"}
    other.replace(replace(other.get("m2"), edited_from=("cc",)))
    assert store.edited_away(["aa", "bb", "cc"]) == {"cc"}
