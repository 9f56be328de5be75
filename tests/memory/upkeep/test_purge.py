import datetime as dt
import itertools
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.errors import GatewayError
from gateway.memory.api import Memories
from gateway.memory.store import Memory, MemoryStore, Thought
from gateway.memory.store.journal import Journal
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.value import UsageTracker, Use
from gateway.memory.write.queue import TurnQueue
from gateway.settings import Settings
from gateway.state import open_database, sqlite
from gateway.state.files import Folder
from gateway.state.locations import open_files, queue_place
from tests.leftovers import rows_that_hold
from tests.rig import eventually

SECRET = "The safe is behind the zanzibar map."


def test_purging_an_original_erases_its_merges_and_brings_back_the_others(
    add, configured, store, folder, holders, tmp_path, now
):
    forgetting = configured(cold_storage=str(tmp_path / "cold"))
    secret, others = add(SECRET), {add("Rent is due.", 150), add("Clay is dear.", 100)}
    forgetting.compress(now, target=2)
    forgetting.compress(now, target=1)
    Journal(folder, str(tmp_path / "cold")).move_to_cold(dt.date.max)
    assert len(holders(b"zanzibar")) == 2
    forgetting.purge(secret.id)
    assert holders(b"zanzibar") == []
    assert all(any(other.text in memory.text for memory in store.all()) for other in others)


def test_purging_a_merged_memory_erases_its_originals_and_its_twins(add, forgetting, store, holders, now):
    add(SECRET, 90), add(f"Remember that {SECRET}", 80)
    (change,) = forgetting.compress(now)
    add(SECRET.upper(), 1)
    assert len(forgetting.purge(change.result.id).erased) == 4
    assert (store.all(), holders(b"zanzibar")) == ((), [])
    with pytest.raises(GatewayError, match="No backup"):
        forgetting.restore([change.originals[0].id], now)


def test_other_memories_lose_a_context_that_quotes_it_and_keep_their_own_text(add, forgetting, store, holders, now):
    same_exchange = add("Rent is due.", output="Noted: zanzibar, and the rent.")
    quoting = add("Clay is dear.", 9, thoughts=(Thought(f"They said: {SECRET.lower()}"),))
    unrelated = add("Glaze crawls.", 9, output="Fire it slowly.")
    secret = add(SECRET, links=(same_exchange.id,))
    forgetting.forget([quoting.id], now)
    forgetting.purge(secret.id)
    forgetting.restore([quoting.id], now)
    assert holders(b"zanzibar") == []
    assert {memory.text for memory in store.all()} == {"Rent is due.", "Clay is dear.", "Glaze crawls."}
    assert store.get(unrelated.id) == unrelated


def test_a_memory_that_says_more_is_named_and_stays(add, forgetting, store):
    longer = add(f"{SECRET} The key is in the shed.")
    assert forgetting.purge(add(SECRET).id).repeating == (longer.id,)
    assert store.all() == (longer,)


def test_its_usage_goes_with_it(add, forgetting, database, now):
    secret, usage = add(SECRET), UsageTracker(database, "default")
    usage.note([Use(now, SECRET, (secret.id, "other"))])
    forgetting.purge(secret.id)
    assert (set(usage.stats(now).uses), usage.stats(now).work.sum()) == ({"other"}, 0)


def test_a_purge_that_cannot_reach_cold_storage_does_not_claim_success(add, configured, store, folder, tmp_path, now):
    secret = add(SECRET, output="word " * 200)
    configured().compress(now)
    Journal(folder, str(tmp_path / "cold")).move_to_cold(dt.date.max)
    with pytest.raises(GatewayError, match="cold storage"):
        configured(cold_storage=str(tmp_path / "elsewhere")).purge(secret.id)
    assert store.get(secret.id)


def test_purging_the_new_value_revives_the_old_one(forgetting, store, add):
    bristol = add("I live in Bristol.", 1)
    leeds = replace(add("I live in Leeds.", 2, superseded_by=bristol.id), superseded_by=None)
    forgetting.purge(bristol.id)
    assert store.all() == (leeds,)


def test_a_memory_that_once_had_the_wording_stays_and_loses_that_version(add, forgetting, folder, store, holders):
    edited = Memories(folder).edit(add(SECRET, 9).id, "Rent is due.")
    forgetting.purge(add(SECRET).id)
    assert (store.all(), holders(b"zanzibar")) == ((edited,), [])


@pytest.mark.parametrize(
    ("text", "repeats", "differs"),
    [
        ("I have HIV.", "You said: i have hiv", "I have hives."),
        ("I'm taking sertraline.", "Since you take sertraline, avoid grapefruit.", "I'm taking the bus."),
        ("我在吃舍曲林。", "你說過：我在吃 舍曲林", "我在吃饭。"),
    ],
)
def test_a_context_is_cleared_if_it_repeats_even_a_short_wording(add, forgetting, text, repeats, differs):
    repeating, _ = add("Rent is due.", 9, output=repeats), add("Clay is dear.", 9, output=differs)
    assert forgetting.purge(add(text).id).cleared == {repeating.id}


def test_a_rare_word_gives_a_memory_away_unless_a_note_or_memory_that_stays_has_it(add, forgetting, folder):
    (folder.root / "MEMORY.md").write_text("- Oluwaseunfunmi is my nephew.")
    outputs = ("Mind the Mirtazapine.", "Ask Oluwaseunfunmi.", "Sleep is good.")
    giving_away, *_ = (add(f"Rent is {len(output)}.", 9, output=output) for output in outputs)
    assert forgetting.purge(add("Oluwaseunfunmi needs mirtazapine to sleep.").id).cleared == {giving_away.id}


def test_a_correction_that_names_the_old_value_is_named(add, forgetting):
    correction = add("It is citalopram now, not sertraline.", 1)
    assert forgetting.purge(add("I'm taking sertraline.", superseded_by=correction.id).id).repeating == (correction.id,)


def test_it_names_the_notes_that_it_may_not_edit_or_cannot_read(add, forgetting, folder):
    secret = add(SECRET)
    (folder.root / "MEMORY.md").write_text(notes := f"# Home\r\n\r\n- Rent is due.\r\n- **Safe:** {SECRET.upper()}")
    (folder.root / "memory/old.md").write_text(SECRET, encoding="utf-16")
    said = " ".join(forgetting.purge(secret.id).unreached)
    assert ("MEMORY.md:4." in said, "memory/old.md" in said, "provider" in said) == (True, True, True)
    assert (folder.root / "MEMORY.md").read_bytes() == notes.encode()


def test_it_reaches_the_memories_that_wait_for_the_workspace(add, forgetting, database, now):
    (waiting := queue_place(database, "default")).mkdir(parents=True)
    spool = MemoryStore(Folder(waiting))
    spool.add(Memory(time=now, text=SECRET), Memory(time=now, text="Rent is due.", situation=f"{SECRET} Rent is due."))
    forgetting.purge(add(SECRET).id)
    left = []
    TurnQueue(waiting).drain(lambda turn: not left.extend(turn.decided))
    assert ([(memory.text, memory.situation) for memory in left], spool.all()) == ([("Rent is due.", "")], ())


def test_it_says_so_if_a_reader_keeps_sqlites_log_from_being_emptied(add, store, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 0.1)
    with open_database(tmp_path / "sqlite") as database, closing(sqlite3.connect(database.name)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM traces").fetchall()
        assert "write-ahead log" in Upkeep(store, database, "t", Settings()).purge(add(SECRET).id).unreached[0]


@pytest.mark.slow
def test_a_purge_beside_a_running_gateway_leaves_no_byte_of_the_memory(serve, folder, state, database, holders):
    store = MemoryStore(open_files(database, "default", folder.root))
    (folder.root / "MEMORY.md").write_text("".join(f"- Crate {n} holds spare glaze.\n" for n in range(400)))
    gateway = serve(folder.root, {"traces": {"on_disk": True}}, command=True)

    tries = itertools.count(1)  # the same prompt again would be a retry, and get the same bytes

    def ask(prompt):
        gateway.send({"model": "m", "messages": [{"role": "user", "content": prompt}]})
        return gateway.model.last.raw

    ask("Good morning! Please remember that the safe is behind the zanzibar map.")
    (secret,) = eventually(store.all)
    eventually(lambda: b"zanzibar" in ask("Which map is the safe behind" + "?" * next(tries)))
    ask("How dense is xylene?")  # traces are written in order, so this one's is the last
    eventually(lambda: "traces" in rows_that_hold("xylene", state))
    eventually(lambda: "memory_use" in rows_that_hold(secret.id, state))
    assert {"ledger_entries", "traces"} <= rows_that_hold("zanzibar", state)
    for words in (["forget", secret.id], ["restore", secret.id], ["forget", secret.id, "--purge"]):
        flags = ["--workspace", str(folder.root), "--state", state]
        assert CliRunner().invoke(main, ["memory", *words, *flags]).exit_code == 0
    assert (holders(b"zanzibar"), rows_that_hold("zanzibar", state)) == ([], set())
    assert "memory_use" not in rows_that_hold(secret.id, state)
    gateway.stop()
    assert holders(b"zanzibar") == []
