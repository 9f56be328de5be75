import datetime as dt
import logging
import threading

import psutil
import pytest

from gateway.errors import GatewayError
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.upkeep import maintenance
from gateway.memory.upkeep.maintenance import MaintenanceJob
from gateway.memory.upkeep.round import RoundReport
from gateway.state.locations import open_files
from tests.rig import eventually

GO_ON = threading.Event()


@pytest.fixture
def store(folder, database):
    return MemoryStore(open_files(database, "default", folder.root))


@pytest.fixture
def make(configured, store, database, state, monkeypatch):
    def make(**forget):
        settings = configured(**forget).settings.model_copy(update={"state": state})
        return MaintenanceJob(store, store.files, database, "default", settings)

    monkeypatch.setattr(maintenance, "PAUSE_SECONDS", 0)
    return make


@pytest.fixture
def crates(store, now):
    """Enough for a round to run in a process of its own."""
    store.add(*(Memory(time=now - dt.timedelta(days=300), text=f"Crate {n}.") for n in range(300)))


def test_a_round_compresses_only_what_is_old_enough(make, add, store, now):
    add("The stall is 23.", 90), add("The stall is 23!", 40), add("The stall is 23", 5)
    assert make(compress_after_days=None).run(GO_ON, now, 0) == RoundReport()
    assert make().run(GO_ON, now, 0) == RoundReport(compressed=2)
    assert make().interval() == 3580


def test_a_full_ram_alone_forgets_nothing(make, add, ram, now):
    add("Went skating.", type="event")
    ram.percent = 100
    assert make(max_memories=1).run(GO_ON, now, 1) == RoundReport()


def test_an_empty_workspace_stays_empty(make, folder, now):
    make().run(GO_ON, now, 0)
    assert list(folder.root.iterdir()) == []


def test_a_store_that_outgrows_its_size_between_daily_rounds_is_swept(make, add, now):
    job = make(max_memories=1)
    job.run(GO_ON, now, 0)
    add("Went skating.", type="event"), add("The stall is 23.")
    assert job.run(GO_ON, now + dt.timedelta(minutes=1), 0) == RoundReport(forgotten=1)


def test_too_few_that_qualify_is_one_warning_and_not_one_a_minute(make, add, now, caplog):
    add("The stall is 23.", pinned=True)
    job = make(max_memories=0)
    assert [job.run(GO_ON, now + dt.timedelta(minutes=n), 0).excess for n in range(3)] == [1, 0, 0]
    assert [each.levelno for each in caplog.records if "too few" in each.message] == [logging.WARNING]


def test_backups_move_to_cold_storage_and_expire_only_if_a_period_is_set(make, add, forgetting, tmp_path, now):
    forgetting.forget([add("The stall is 23.").id], now)
    cold, later = tmp_path / "cold", now + dt.timedelta(days=9000)
    assert make().run(GO_ON, later, 0) == RoundReport()
    assert make(cold_storage=str(cold)).run(GO_ON, now + dt.timedelta(days=89), 0) == RoundReport()
    assert (list(cold.rglob("*.gz")), len(forgetting.journal.steps())) == ([], 1)
    make(cold_storage=str(cold)).run(GO_ON, later, 0)
    assert len(list(cold.rglob("*.gz"))) == 1
    make(cold_storage=str(cold), purge_after_days=365).run(GO_ON, later, 0)
    assert (list(cold.rglob("*.gz")), forgetting.journal.steps()) == ([], [])


def test_a_wrong_cold_storage_is_a_warning_and_costs_no_backup(make, add, forgetting, tmp_path, now, caplog):
    memory, later = add("The stall is 23."), now + dt.timedelta(days=100)
    forgetting.forget([memory.id], now)
    make(cold_storage="nosuchkind://user:hunter2@bucket").run(GO_ON, later, 0)
    assert "Check forget.cold_storage" in caplog.text and "hunter2" not in caplog.text
    assert [backup.text for backup in forgetting.journal.steps(cold=False)] == [memory.text]
    assert forgetting.purge(memory.id).erased


@pytest.mark.usefixtures("crates")
@pytest.mark.slow
def test_a_large_store_is_swept_by_a_child_whose_warnings_reach_the_log(make, store, forgetting, now, caplog):
    assert make(max_memories=180, summarise=True).run(GO_ON, now, 0) == RoundReport(forgotten=120)
    assert (len(store.all()), len(forgetting.journal.steps(cold=False))) == (180, 120)
    assert "memory.model is set" in caplog.text


@pytest.mark.usefixtures("crates")
@pytest.mark.parametrize("asked", [True, False])
@pytest.mark.slow
def test_a_child_that_is_stopped_or_dies_lets_go_of_the_lock(make, store, forgetting, now, monkeypatch, asked):
    stop, others = threading.Event(), set(psutil.Process().children())

    def end_after_a_write():
        eventually(lambda: len(store.all()) < 300)
        (child,) = set(psutil.Process().children()) - others
        stop.set() if asked else child.kill()

    threading.Thread(target=end_after_a_write, daemon=True).start()
    monkeypatch.setattr(maintenance, "PAUSE_SECONDS", 1000)
    if asked:
        make(max_memories=0).run(stop, now, 0)
    else:
        with pytest.raises(GatewayError, match="ended early"):
            make(max_memories=0).run(stop, now, 0)
    restoring = threading.Thread(target=forgetting.restore_since, args=(now, now), daemon=True)
    restoring.start()
    restoring.join(20)
    assert (restoring.is_alive(), len(store.all())) == (False, 300)
