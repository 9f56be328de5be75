"""Random runs of every change to a memory, checked after each step against a plain model of the store."""

import datetime as dt
import itertools
import random

import pytest

from gateway.memory.api import Memories
from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.write.recorder import Recorder
from gateway.memory.write.turn import CompletedTurn
from gateway.settings import Settings
from gateway.state import open_database
from gateway.state.locations import open_files
from tests.leftovers import files_that_hold, rows_that_hold

FACTS = ("I live in Town{}x.", "My locker is number 7{}7.", "我的车位是8{}8号。")
STEPS = {"add": 3, "correct": 3, "edit": 2, "reword": 1, "forget": 3, "restore": 3, "purge": 1, "restart": 1}


class Machine:
    def __init__(self, seed, root, state, now):
        self.random, self.root, self.state = random.Random(seed), root, state
        self.times = (now + dt.timedelta(hours=7 * n) for n in itertools.count())
        self.values = itertools.count(100)
        self.facts = {}  # the fact that each wording states
        self.wordings = {}  # every wording of each memory that is not purged, oldest memory first
        self.live, self.purged = set(), []
        self.database = None
        self.restart()

    def restart(self):
        if self.database:
            self.database.close()
        self.database = open_database(self.state)
        self.store = MemoryStore(open_files(self.database, "default", self.root))
        self.recorder = Recorder(self.store, Settings().memory)
        self.forgetting = Upkeep(self.store, self.database, "default", Settings())

    def wording(self, fact=None):
        fact = fact or self.random.choice(FACTS)
        self.facts[text := fact.format(next(self.values))] = fact
        return text

    def one_of(self, ids):
        return self.random.choice([id for id in self.wordings if id in ids] or [None])

    def said(self, text):
        asked = f"Remember that {text}" if text.isascii() else f"记住：{text}"
        return self.recorder.record(CompletedTurn(asked, f"Noted: {text}", next(self.times))).memories

    def stated(self, memory):
        self.wordings[memory.id] = {memory.text}
        self.live.add(memory.id)
        assert not self.store.get(memory.id).superseded

    def add(self):
        self.stated(Memories(self.store.files).add(self.wording(), time=next(self.times)))

    def correct(self):
        if id := self.one_of(self.live):
            self.stated(*self.said(self.wording(self.facts[self.store.get(id).text])))

    def edit(self, *, to_any_fact=False):
        if id := self.one_of(self.live):
            text = self.wording(None if to_any_fact else self.facts[self.store.get(id).text])
            self.wordings[id].add(self.forgetting.edit(id, text, next(self.times)).text)

    def reword(self):
        self.edit(to_any_fact=True)

    def forget(self):
        if id := self.one_of(self.live):
            self.forgetting.forget([id], next(self.times))
            self.live.remove(id)

    def backups(self):
        return [step for step in self.forgetting.journal.steps() if step.entry]

    def restore(self):
        if backups := self.backups():
            backup = self.random.choice(backups)
            self.forgetting.restore([backup.version], next(self.times))
            self.live.add(backup.id)
            assert self.store.get(backup.id).text == backup.text

    def purge(self):
        if id := self.one_of(self.wordings):
            assert list(self.forgetting.purge(id).erased) == [id]
            self.live.discard(id)
            self.purged += sorted(self.wordings.pop(id))
            assert not self.said(self.random.choice(self.purged))

    def check(self):
        stored = self.store.all()
        assert {memory.id for memory in stored} == self.live
        assert not any(memory.superseded for memory in stored)
        kept = {(each.id, each.text) for each in stored} | {(each.id, each.text) for each in self.backups()}
        assert kept == {(id, text) for id, texts in self.wordings.items() for text in texts}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_only_a_purge_loses_a_wording(seed, folder, state, tmp_path, now):
    machine = Machine(seed, folder.root, state, now)
    try:
        for step in machine.random.choices(list(STEPS), list(STEPS.values()), k=50):
            print(step)  # shown if the test fails
            getattr(machine, step)()
            machine.check()
        for id in [id for id in machine.wordings if id not in machine.live]:
            machine.forgetting.restore([id], next(machine.times))
            machine.live.add(id)
            machine.check()
    finally:
        machine.database.close()
    assert not any(files_that_hold(text, tmp_path) or rows_that_hold(text, state) for text in machine.purged)
