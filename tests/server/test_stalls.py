"""A database or a hook that blocks holds up no other request. benchmarks/stalls.py measures for how long."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from gateway.errors import StateError
from gateway.runtime import jobs
from gateway.runtime.process import AT_ONCE
from gateway.state import open_database, sqlite
from tests.agent import KEY_LINE, KEY_QUESTION, Agent
from tests.prefix import extends
from tests.rig import eventually

HOOK = """
import pathlib, time

def on_bootstrap(context):
    if context.prompt.startswith("Wait"):
        (pathlib.Path(__file__).parent / f"entered-{context.prompt[-2:]}").touch()
        while not (pathlib.Path(__file__).parent / "go").exists():
            time.sleep(0.05)
"""


@contextmanager
def locked(database):
    """Holds SQLite's write lock, or locks PostgreSQL's ledger against readers too."""
    with database.transaction():
        if database.dialect == "postgresql":
            database.execute("LOCK TABLE ledger_entries")
        yield


@pytest.fixture(autouse=True)
def _endless_patience(monkeypatch):
    """Only a thread that a request waits on ever gives up, so a request that waited would never be answered."""
    monkeypatch.setattr(sqlite, "_BUSY_SECONDS", 600)
    monkeypatch.setattr(jobs, "TICK_SECONDS", 0.1)


def entries(database):
    return database.query("SELECT COUNT(*) FROM ledger_entries")[0][0]


def test_a_locked_database_serves_degraded_and_catches_up_after_a_reload(serve, sample, folder, database):
    gateway, agent = serve(sample), Agent()
    sent = [gateway.send(agent.say("Who is my dentist?"))]
    with locked(database):
        for said in (KEY_QUESTION, "And what then?"):
            agent.hear()
            sent.append(gateway.send(agent.say(said)))
        gateway.runtime.launch.flags["workspace"] = folder.root  # on SQLite, the tenant then gets another ledger
        gateway.runtime.reload()
    assert KEY_LINE in sent[1].text and extends(sent[1].body, sent[0].body) and extends(sent[2].body, sent[1].body)
    eventually(lambda: entries(database) == 3)


def test_a_gateway_starts_beside_sqlites_lock_and_reads_its_ledger(serve, sample, tmp_path):
    state, agent = tmp_path / "sqlite", Agent()
    earlier = serve(sample, state=state)
    first = earlier.send(agent.say(KEY_QUESTION))
    earlier.stop()
    with open_database(state) as other, locked(other):
        gateway = serve(sample, state=state)
        gateway.send(Agent().say("Who is my dentist?"))
        agent.hear()
        assert extends(gateway.send(agent.say("And what then?")).body, first.body)


def test_requests_in_a_slow_hook_hold_up_no_other(serve, sample, tmp_path):
    (tmp_path / "slow.py").write_text(HOOK)
    gateway, count = serve(sample, {"bootstrap": {"hooks": [tmp_path / "slow.py"], "hook_seconds": 600}}), 3 * AT_ONCE
    with ThreadPoolExecutor(count) as pool:
        slow = [pool.submit(gateway.post, Agent().say(f"Wait for report {n:02}")) for n in range(count)]
        try:
            eventually(lambda: len(list(tmp_path.glob("entered-*"))) == count)
            assert gateway.post(Agent().say(KEY_QUESTION)).status_code == 200
            assert not any(each.done() for each in slow)
        finally:
            (tmp_path / "go").touch()
    assert {each.result().status_code for each in slow} == {200}


def damage(state, *, start):
    with closing(sqlite3.connect(file := state / sqlite.FILE_NAME)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (start,)).fetchone() or (1,)
    with file.open("r+b") as opened:
        opened.seek(4096 * (page - 1))
        opened.write(b"damaged!" * 512)


def test_a_damaged_database_names_a_remedy_that_works(serve, sample, tmp_path):
    open_database(state := tmp_path / "sqlite").close()
    damage(state, start="the header")
    with pytest.raises(StateError, match=r"damaged.*move gateway\.db.*No memory is lost"):
        serve(sample, state=state)
    (state / sqlite.FILE_NAME).rename(tmp_path / "damaged.db")
    assert KEY_LINE in serve(sample, state=state).send(Agent().say(KEY_QUESTION)).text


def test_a_damaged_table_serves_degraded_and_names_the_remedy(serve, sample, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("gateway.logs._REPEAT_SECONDS", 0)
    open_database(state := tmp_path / "sqlite").close()
    damage(state, start="ledger_entries")
    assert KEY_LINE in serve(sample, state=state).send(Agent().say(KEY_QUESTION)).text
    assert "Degraded: the ledger" in caplog.text and "move gateway.db" in caplog.text
