"""What a statement corrects, and what is then kept."""

import datetime as dt

import pytest

from gateway.memory.change.corrector import Corrector
from gateway.memory.change.editor import Editor
from gateway.memory.change.newer import corrected_lines
from gateway.memory.forget.sweep import protection
from gateway.memory.record import CompletedTurn, Recorder
from gateway.memory.store import MemoryStore
from gateway.settings.memory import MemorySettings

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
NOTES = ["Jonas owes me €300.", "The choir rehearses on Tuesdays.", "妹妹在深圳做产品经理。", "Drives a blue Skoda."]


class Diary:
    def __init__(self, folder):
        (folder.root / "MEMORY.md").write_text("".join(f"- {note}\n" for note in NOTES), encoding="utf-8")
        self.store, self.time = MemoryStore(folder), NOW
        self.editor = Editor.of(Recorder(self.store, MemorySettings()))
        self.workspace = self.editor.workspace

    def say(self, prompt, asked="", previous=""):
        self.time += dt.timedelta(minutes=1)
        turn = CompletedTurn(prompt, "OK.", self.time, previous=previous, asked=asked)
        Corrector(self.editor.recorder, self.workspace).record(turn)
        self.workspace.refresh()

    def current(self):
        return [memory.text for memory in self.store.all() if not memory.superseded]

    def corrected(self):
        return [each.line.text for each in corrected_lines(self.workspace.corpus, self.workspace.changes).values()]


@pytest.fixture
def diary(folder):
    return Diary(folder)


@pytest.mark.parametrize(
    ("said", "note"),
    [
        ("Jonas paid me back", 0),
        ("Please note that the choir rehearses on Fridays now", 1),
        ("Can you change the choir rehearsal to Friday?", 1),
        ("Choir's been shifted to Fridays", 1),
        ("妹妹搬到杭州了，不在深圳了", 2),
        ("妹妹不做產品經理了", 2),
        ("traded the Skoda in for a Kia", 3),
    ],
)
def test_a_correction_is_linked_to_its_line_and_is_never_compressed_away(diary, said, note):
    diary.say(said)
    assert diary.corrected() == [NOTES[note]]
    assert all(protection(memory, ()) for memory in diary.store.all())


@pytest.mark.parametrize(
    "said",
    [
        "Has Jonas paid me back?",
        "If Jonas paid me back, I could go",
        "Move the choir to Fridays",
        "Translate: the choir moved to Fridays",
        "Jonas sent a funny video",
        "妹妹搬到杭州了吗？",
    ],
)
def test_questions_orders_suppositions_and_chatter_correct_nothing(diary, said):
    diary.say(said)
    assert diary.corrected() == []


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("Remember that my locker is number 214", "Actually it's 241, not 214", "locker is number 241"),
        ("记住我的工位在12楼", "说错了，是13楼", "工位在13楼"),
    ],
)
def test_a_bare_new_value_takes_its_subject_from_the_turn_before_even_when_resent(diary, first, second, kept):
    diary.say(first)
    for _ in range(2):
        diary.say(second, first, "Noted.")
    assert [kept in text for text in diary.current()] == [True]
    assert len(diary.store.all()) == 2


@pytest.mark.parametrize(
    ("note", "said", "is_corrected"),
    [
        ("| Wednesday 17:00 | Swimming, stage 3 | Bring a pound for the locker |", "Remember my locker is 417", False),
        ("Swimming is at 17:00; bring a pound for the locker.", "My locker is now 417", False),
        ("The bus is number 12, and stops by the office.", "Remember that my office is 305", False),
        ("游泳课是17点，记得带硬币投柜子。", "记住我的柜子是417", False),
        ("The gym opens at 6; the locker is 52.", "Remember my locker is 417", True),
        ("| Gym | Locker | 52 |", "My locker is now 417", True),
        ("健身房6點開門，櫃子是52。", "我的櫃子換成417了", True),
    ],
)
def test_a_value_corrects_no_line_that_only_mentions_its_subject(diary, folder, note, said, is_corrected):
    (folder.root / "MEMORY.md").write_text(f"- {note}\n", encoding="utf-8")
    diary.workspace.refresh()
    diary.say(said)
    assert diary.corrected() == [note] * is_corrected


def test_accepting_a_proposal_records_what_was_proposed(diary):
    diary.say("ok, let's go with the second one", "Which disk should I buy?", "1. WD80EFPX\n2. ST8000VN")
    assert [("ST8000VN" in text, "WD80EFPX" in text) for text in diary.current()] == [(True, False)]


def test_forgetting_a_line_takes_its_corrections_along(diary):
    diary.say("Jonas paid me back")
    diary.editor.forget(diary.editor.at("MEMORY.md:1"), NOW, "asked")
    assert (diary.current(), [line.chunk.text for line in diary.workspace.withheld_lines()]) == ([], NOTES[:1])


def test_a_new_value_in_the_next_sentence_stays_with_the_correction(diary):
    for _ in range(2):
        diary.say("Sold the Skoda! It's a Kia now.")
    assert (diary.current(), diary.corrected()) == (["Sold the Skoda! It's a Kia now."], [NOTES[3]])
