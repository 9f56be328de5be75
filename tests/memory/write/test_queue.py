"""Turns wait on disk, in order and without secrets, until they are recorded once."""

import datetime as dt
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.memory.write import queue
from gateway.memory.write.decider import Decider, storable
from gateway.memory.write.queue import QueueFullError, TurnQueue, last_turn
from gateway.memory.write.turn import CompletedTurn
from gateway.settings.memory import MemorySettings
from gateway.state.database import encode

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.timezone(dt.timedelta(hours=8)))
TURN = CompletedTurn("記住：櫃子是 41 號 \ud83d", "", NOW)
EXCHANGES = Path(__file__).parents[3] / "benchmarks/data/exchanges_tuning.jsonl"
KEY = "sk-proj-" + "aB3dE5gH7j" * 4


@pytest.fixture
def turns(tmp_path):
    return TurnQueue(tmp_path / "waiting/tenant")


def drained(turns, *, is_recorded=True):
    found = []
    turns.drain(lambda turn: found.append(turn) or is_recorded)
    return found


def on_disk(turns):
    return "".join(file.read_text(encoding="utf-8") for file in turns.folder.iterdir())


def test_turns_come_back_whole_and_in_order_and_leave_nothing(turns):
    added = [replace(TURN, reply=f"Reply {number}.", injected=("A note.",)) for number in range(20)]
    for turn in added:
        turns.add(turn)
    assert [replace(turn, id="") for turn in drained(turns)] == added
    assert on_disk(turns) == ""


def test_a_turn_that_was_not_recorded_comes_again_with_the_same_id(turns):
    turns.add(TURN)
    (first,) = drained(turns, is_recorded=False)
    assert first.id
    assert drained(turns) == [first]


def test_a_reserved_turn_waits_for_its_reply_and_holds_up_no_other(turns):
    kept, withdrawn = turns.reserve(TURN), turns.reserve(TURN)
    turns.add(replace(TURN, reply="Later."))
    assert [turn.reply for turn in drained(turns)] == ["Later."]
    turns.complete(kept, replace(TURN, reply="Done."))
    turns.complete(withdrawn, None)
    assert [turn.reply for turn in drained(turns)] == ["Done."]


def test_a_reservation_survives_its_process_and_half_a_reply(turns):
    reservation = turns.reserve(TURN)
    with Path(reservation.file).open("ab") as file:
        file.write(b'{"prompt":"cut sh')
    reservation.lock.release()
    assert [turn.prompt for turn in drained(turns)] == [TURN.prompt]


def test_a_damaged_file_does_not_block_the_queue(turns, caplog):
    turns.add(TURN)
    (turns.folder / "0.jsonl").write_bytes(b"\xff\0[[[")
    assert len(drained(turns)) == 1
    assert "0.jsonl holds no whole turn" in caplog.text


def test_only_one_caller_drains_at_a_time(turns):
    turns.add(TURN)
    inner = []
    turns.drain(lambda _: not inner.extend(drained(turns)))
    assert inner == []


def test_the_queue_is_bounded(turns, monkeypatch):
    monkeypatch.setattr(queue, "MAX_TURNS", 1)
    turns.add(TURN)
    with pytest.raises(QueueFullError):
        turns.add(TURN)


def test_no_field_keeps_a_secret(turns):
    prompt, echo = f"Remember that the server is in Oslo. My password is zebra-99 and {KEY}", f"zebra-99, {KEY}"
    turns.add(CompletedTurn(prompt, echo, NOW, echo, echo, (echo,), KEY, asked=echo))
    assert "Oslo" in on_disk(turns)
    assert "zebra" not in on_disk(turns)
    assert KEY[8:20] not in on_disk(turns)


def test_the_queue_changes_no_decision():
    decider, lines = Decider(MemorySettings(), lambda: 0.0), EXCHANGES.read_bytes()
    for row in map(json.loads, lines.splitlines()):
        turn = CompletedTurn(row["prompt"], row.get("reply", ""), NOW, previous=row.get("previous", ""))
        queued = decider.on_exchange(storable(turn)).facts if decider.may_record(turn) else ()
        assert queued == decider.on_exchange(turn).facts


@given(st.text(), st.binary())
@pytest.mark.slow
def test_the_last_whole_line_counts_whatever_follows(text, rest):
    turn = replace(TURN, reply=text)
    assert last_turn(f"{encode(TURN)}\n{encode(turn)}\n".encode() + rest) == turn
