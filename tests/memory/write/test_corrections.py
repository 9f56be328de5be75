"""Corrections and withheld lines follow their line through edits of the user's file."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.markdown import chunk_markdown
from gateway.memory.store import MemoryStore
from gateway.memory.store.changes import locate, reference_to
from gateway.memory.upkeep.round import protection
from gateway.memory.write.editor import Editor, corrections_in

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)


class Notes:
    def __init__(self, folder):
        self.root, self.store = folder.root, MemoryStore(folder)

    def write(self, *lines, name="MEMORY.md"):
        """Saves a file, and returns an editor that has read it."""
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return Editor.of(self.store, "python")


@pytest.fixture
def notes(folder):
    return Notes(folder)


def withheld(editor):
    return sorted(line.chunk.text for line in editor.workspace.withheld_lines())


@pytest.mark.parametrize(
    ("line", "edited", "stays_away"),
    [
        ("Sees Dr Quist on Thursdays.", "Sees Dr. Quist every Thursday at four.", True),
        ("Sees Dr Quist on Thursdays.", "Sees Dr Qvist on Thursdays.", True),
        ("Has a motorcycle", "Has a red motorcycle", True),
        ("每週四去看許醫師", "每周四下午去看许医生", True),
        ("The locker is 214.", "The locker is 9.", False),
        ("Sees Dr Quist on Thursdays.", "Swims on Thursdays.", False),
    ],
)
def test_a_withheld_line_stays_away_after_a_small_edit_but_a_new_fact_is_sent(notes, line, edited, stays_away):
    editor = notes.write(f"- {line}", "- The kettle is new.")
    editor.forget(editor.at("MEMORY.md:1"), NOW)
    assert withheld(notes.write("- The kettle is new.", f"- {edited}")) == [edited] * stays_away


def test_deleting_a_withheld_line_does_not_hide_its_look_alike(notes):
    editor = notes.write("- Karen's birthday is 4 May.", "- Tom's birthday is 4 May.")
    editor.forget(editor.at("MEMORY.md:1"), NOW)
    assert withheld(notes.write("- Tom's birthday is 4 May.")) == []


def test_copies_in_other_files_and_corrections_go_with_a_line(notes):
    notes.write("- Jonas owes me €300.", name="memory/2026-03-01.md")
    editor = notes.write("- Jonas owes me €300.", "- Jonas likes jazz.")
    editor.update(editor.at("MEMORY.md:1"), "Jonas owes me €100.", NOW)
    (line,) = editor.matching("Jonas owes")
    editor.forget(line, NOW)
    assert (notes.store.all(), withheld(editor)) == ((), ["Jonas owes me €300."] * 2)


def test_the_same_words_under_two_headings_are_two_lines(notes):
    editor = notes.write("## Ann", "- Likes jazz.", "## Bob", "- Likes jazz.")
    assert [line.start for line in editor.matching("jazz")] == [2, 4]
    assert editor.matching("Bob") == []
    (line,) = editor.matching("Bob jazz")
    editor.forget(line, NOW)
    assert [line.start for line in editor.matching("jazz")] == [2]


@pytest.mark.parametrize(
    ("edited", "is_found", "is_outranked"),
    [
        ("The choir rehearses at St Mary's on Tuesdays.", True, False),
        ("The parish choir rehearses at St Mary's every Tuesday.", True, False),
        ("The choir rehearses at St Mary's on Mondays.", True, True),
        ("Left the choir.", False, True),
    ],
)
def test_a_correction_follows_a_small_edit_unless_that_changes_what_it_corrected(notes, edited, is_found, is_outranked):
    editor = notes.write("- The choir rehearses at St Mary's on Tuesdays.")
    memory = editor.update(editor.at("MEMORY.md:1"), "The choir rehearses at St Mary's on Fridays.", NOW)
    (correction,) = corrections_in(notes.write("- The kettle is new.", f"- {edited}").workspace)
    assert (correction.line is not None, correction.is_outranked) == (is_found, is_outranked)
    assert protection(memory, ())


def test_a_line_of_the_profile_can_be_corrected_twice(notes):
    editor = notes.write("- City: Leeds", name="USER.md")
    for city in ("York", "Hull"):
        editor.update(editor.at("user.md:1"), f"City: {city}", NOW)
    assert [(each.line.text, each.memory.text) for each in corrections_in(editor.workspace)] == [
        ("City: Leeds", "City: Hull")
    ]


WORDS = st.lists(st.sampled_from(["oak", "elm", "ash", "yew", "7", "松", "柏"]), min_size=1, max_size=5).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=6, unique_by=lambda line: line.replace(" ", "")), st.randoms())
def test_a_reference_finds_its_own_line_in_any_order_and_no_other_once_it_is_gone(lines, random):
    def parsed():
        return chunk_markdown("MEMORY.md", "".join(f"- {line}\n" for line in lines))

    own, reference = lines[0], reference_to(parsed()[0], parsed())
    random.shuffle(lines)
    assert locate(reference, parsed()) == [lines.index(own)]
    lines.remove(own)
    assert locate(reference, parsed()) == []
