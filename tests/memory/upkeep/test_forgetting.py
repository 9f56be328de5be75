import datetime as dt
import errno
import itertools
import shutil
from dataclasses import replace

import pytest

from gateway.errors import GatewayError
from gateway.memory.store import Memory, MemoryStore
from gateway.memory.store.journal import Journal
from gateway.memory.upkeep.round import Round
from gateway.memory.upkeep.value import UsageTracker, Use
from gateway.state.files import Folder

PROSE = "There is a good deal more that could be said about this. " * 20


def texts(store):
    return {memory.text for memory in store.all()}


def test_the_least_valuable_go_first_and_only_until_the_store_is_back_at_its_size(add, forgetting, store, now):
    add("Prefers oolong.", type="preference")
    fact, event = add("The stall is 23."), add("Went skating.", type="event")
    assert forgetting.sweep(3, now).going == ()
    sweep = forgetting.sweep(1, now)
    assert [change.originals for change in sweep.going] == [(event,), (fact,)]
    assert "is below 0.60" in sweep.going[0].reason
    assert texts(store) == {"Prefers oolong."}


def test_a_valuable_memory_stays_even_past_the_size(add, forgetting, database, now):
    memories = [add("The kiln needs wood.", 0), add("The kiln needs time.", 0)]
    UsageTracker(database, "default").note([Use(now, "kiln needs wood time", tuple(each.id for each in memories))])
    sweep = forgetting.sweep(0, now)
    assert (sweep.going, sweep.excess) == ((), 2)


def test_pinned_memories_standing_rules_and_the_users_files_are_never_touched(add, forgetting, folder, on_disk, now):
    pinned = add("Went skating.", type="event", pinned=True, output=PROSE)
    add("Always answer in British English.", output=PROSE)
    add("我對花生過敏", output=PROSE)
    (folder.root / "MEMORY.md").write_text("- Went skating.\n- Went skating.\n")
    before = on_disk()
    assert (forgetting.compress(now, target=1), forgetting.sweep(0, now).excess) == ([], 3)
    for attempt in (lambda: forgetting.forget([pinned.id], now), lambda: forgetting.purge(pinned.id)):
        with pytest.raises(GatewayError, match="pinned"):
            attempt()
    assert on_disk() == before


def test_an_important_memory_waits_and_is_then_confirmed_or_kept(add, forgetting, store, now):
    going, staying = add("Went skating.", importance=0.7), add("Went sailing.", importance=0.9)
    forgetting.sweep(0, now)
    assert [each.memory for each in forgetting.waiting()] == [going, staying]
    forgetting.confirm(going.id, now)
    forgetting.keep(staying.id, now)
    forgetting.sweep(0, now + dt.timedelta(days=300))
    assert (forgetting.waiting(), store.all()) == ([], (staying,))
    with pytest.raises(GatewayError, match="does not wait"):
        forgetting.confirm(staying.id, now)
    forgetting.sweep(0, now + dt.timedelta(days=400))
    assert [each.memory for each in forgetting.waiting()] == [staying]


def test_the_queue_asks_about_no_more_than_the_store_is_over_its_size(add, configured, store, now):
    important = [add(f"Went skating on lake {n}.", importance=0.9) for n in range(12)]
    forgetting = configured(max_memories=7)
    assert len(forgetting.sweep(7, now).waiting) == len(forgetting.waiting()) == 5
    assert configured(max_memories=12).waiting() == []
    queued = {each.memory for each in forgetting.waiting()}
    forgetting.forget([memory.id for memory in important if memory not in queued][:3], now)
    assert len(forgetting.waiting()) == 2


def test_a_backup_is_hidden_dated_and_restores_a_hand_edited_entry_exactly(add, forgetting, folder, on_disk, now):
    memory, _ = add("貓叫豆花 <b> \ud83d \u2028", output="a\n\nb"), add("Another.")
    (file,) = folder.root.rglob("*.md")
    file.write_bytes(
        b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n").replace(b"- type", b"* Type") + b"\xff"
    )
    before = on_disk()
    forgetting.forget([memory.id], now)
    (backup,) = forgetting.journal.steps()
    assert (backup.time, backup.act, backup.text) == (now, "forget", memory.text)
    assert list(folder.stamps()) == [file.relative_to(folder.root).as_posix()]
    assert list(on_disk()) == list(before)
    forgetting.restore([memory.id], now)
    assert on_disk() == before


def test_a_restored_memory_is_not_forgotten_again_by_the_next_round(add, forgetting, store, now):
    memory = add("Went skating.", type="event", output=PROSE)
    forgetting.sweep(0, now)
    forgetting.restore([memory.id], now)
    forgetting.compress(now)
    forgetting.sweep(0, now)
    assert store.all() == (memory,)


def test_a_second_restore_changes_nothing_and_names_the_change_before(add, forgetting, store, now):
    first = add("The stall is 23.", output=PROSE)
    (change,) = forgetting.compress(now)
    forgetting.forget([first.id], now)
    forgetting.restore([first.id], now)
    with pytest.raises(GatewayError, match="already restored") as refusal:
        forgetting.restore([first.id], now)
    assert store.all() == (change.result,)
    forgetting.restore([str(refusal.value).split()[-1].rstrip(".")], now)
    assert store.all() == (first,)


def test_restoring_a_merged_memory_undoes_the_merge(add, forgetting, on_disk, now):
    add("The stall is 23.", 90), add("The stall is 23!", 40)
    before = on_disk()
    (change,) = forgetting.compress(now)
    forgetting.restore([change.result.id], now)
    assert on_disk() == before


def test_a_memory_that_changes_after_the_plan_is_left_alone(add, forgetting, store, database, now):
    edited, pinned, kept, going = (add(f"Went to {place}.") for place in ("Leeds", "York", "Hull", "Bath"))
    round = Round.at(now, database, "default", forgetting.settings)
    sweep = round.plan_sweep(store, 0)
    store.replace(replace(edited, text="Went to Paris."), replace(pinned, pinned=True))
    forgetting.keep(kept.id, now)
    assert [change.originals for change in round.sweep(store, sweep, lambda: False)] == [(going,)]


def test_a_sweep_goes_fifty_at_a_time_and_stops_when_told(forgetting, store, database, now):
    store.add(*(Memory(time=now - dt.timedelta(days=300), text=f"Crate {n}.") for n in range(170)))
    round, seen = Round.at(now, database, "default", forgetting.settings), []
    round.sweep(store, round.plan_sweep(store, 0), lambda: seen.append(len(store.all())) or len(seen) == 3)
    assert (seen, len(store.all())) == ([120, 70, 20], 20)


def test_a_damaged_backup_line_costs_no_other_backup(add, forgetting, folder, store, now, caplog):
    first, second = add("One crate."), add("Two crates.")
    forgetting.forget([first.id], now)
    (file,) = folder.root.rglob("*.jsonl")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b'{"format": 1, "id"')
    forgetting.forget([second.id], now)
    forgetting.restore_since(now, now)
    assert set(store.all()) == {first, second}
    assert "Line 2 of the backup" in caplog.text


@pytest.mark.parametrize("place", ["{folder}/cold", "memory://cold{folder}"])
def test_old_backups_move_to_cold_storage_and_still_restore(add, configured, folder, on_disk, tmp_path, now, place):
    forgetting = configured(cold_storage=place.format(folder=tmp_path))
    memory, before = add("The stall is 23."), on_disk()
    forgetting.forget([memory.id], now)
    backups = Journal(folder, forgetting.settings.forget.cold_storage)
    assert (backups.move_to_cold(now.date()), backups.move_to_cold(dt.date.max)) == (0, 1)
    assert not any(b"stall" in path.read_bytes() for path in folder.root.rglob("*") if path.is_file())
    assert (len(forgetting.history(now).changes), len(forgetting.history(now, cold=True).changes)) == (0, 1)
    with pytest.raises(GatewayError, match=r"Set forget\.cold_storage"):
        configured().restore([memory.id], now)
    forgetting.restore([memory.id], now)
    assert on_disk() == before


class Failing(Folder):
    """A disk that takes only so many more changes."""

    left = 0

    def write(self, path, data):
        self._spend()
        super().write(path, data)

    def delete(self, path):
        self._spend()
        super().delete(path)

    def _spend(self):
        self.left -= 1
        if self.left < 0:
            raise OSError(errno.ENOSPC, "No space left on device")


def test_a_stop_before_any_one_write_leaves_everything_restorable(add, configured, folder, on_disk, tmp_path, now):
    for days, text in enumerate(["The stall is 23.", "The stall is 23!", "Clay is dear.", "Rent is due."], 200):
        add(text, days, output=PROSE)
    before, cold = on_disk(), tmp_path / "cold"
    shutil.copytree(folder.root, tmp_path / "template")
    for writes in itertools.count():
        shutil.rmtree(folder.root), shutil.rmtree(cold, ignore_errors=True)
        files = Failing(shutil.copytree(tmp_path / "template", folder.root))
        files.left = writes
        failing = replace(configured(cold_storage=str(cold)), store=MemoryStore(files))
        try:
            failing.compress(now)
            failing.sweep(0, now)
            Journal(files, str(cold)).move_to_cold(dt.date.max)
            failing.restore_since(now, now)
        except (GatewayError, OSError):
            configured(cold_storage=str(cold)).restore_since(now, now)
        assert on_disk() == before
        if files.left >= 0:
            break
    assert writes > 15
