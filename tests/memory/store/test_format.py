import datetime as dt
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gateway.memory.store import EmotionChange, Memory, Thought, page
from gateway.memory.store.page import chunk_memories

PATH = "memory/gateway/2026-03-02.md"
NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
PIECES = [
    *(
        "\n",
        "\r",
        " ",
        "\t",
        ">",
        "> ",
        "  > ",
        ",",
        "&",
        "&lt;",
        "&#10;",
        "<b>",
        "![",
        "\ud83d",
        "\0",
        "\u2028",
        "\ufeff",
    ),
    *("## Memory `x`", "- pinned: yes", "- time: 2026-01-01", "  - weight: 1", "- thought: a", "- output:", "語", "a"),
    "<!-- gateway memories, format 9 -->",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
names = texts.filter(bool)
shares = st.floats(0, 1)
times = st.datetimes(dt.datetime(1990, 1, 1), dt.datetime(2100, 1, 1), timezones=st.just(dt.UTC))
states = st.dictionaries(names, shares, max_size=2)
lists = st.lists(names, max_size=2).map(tuple)
thoughts = st.builds(Thought, texts, shares, st.sampled_from(["analysis", "planning"]), texts, st.none() | times)
changes = st.builds(EmotionChange, texts, states, states, texts, st.none() | times)
memories = st.builds(
    Memory,
    id=st.just("a1"),
    time=times,
    pinned=st.booleans(),
    happiness=st.floats(-1, 1),
    compression_weight=st.floats(0, 100),
    superseded_by=st.none() | names,
    thoughts=st.lists(thoughts, max_size=2).map(tuple),
    emotion_changes=st.lists(changes, max_size=2).map(tuple),
    **dict.fromkeys(["importance", "emotion"], shares),
    **dict.fromkeys(["people", "feelings", "links"], lists),
    **dict.fromkeys(
        ["text", "type", "drive", "reason", "situation", "action", "outcome", "output", "output_type"], texts
    ),
)


def read(text):
    return [block.memory for block in page.parse(PATH, text) if block.memory]


@given(memories)
@pytest.mark.slow
def test_any_memory_comes_back_whole_and_forges_nothing(memory):
    neighbour = Memory(id="b2", time=NOW, text="next")
    text = (page.HEADER + page.render(memory).source + page.render(neighbour).source).encode().decode()
    assert read(text) == [memory, neighbour]
    assert not page.is_newer(text)
    assert [chunk.text for chunk in chunk_memories(PATH, text)] == [t for t in (memory.text, "next") if t.strip()]


@given(memories, memories)
@pytest.mark.slow
def test_an_entry_can_be_revised_into_any_other(old, new):
    assert read(page.revise(page.render(old), new).source) == [new]


@given(st.lists(st.sampled_from(PIECES) | st.just("\n"), max_size=40).map("".join))
def test_any_file_is_split_without_losing_a_character(text):
    assert page.join(page.parse(PATH, text)) == text
    assert all(1 <= chunk.start <= chunk.end for chunk in chunk_memories(PATH, text))


def test_version_one_is_read_as_it_was_released():
    text = """<!-- gateway memories, format 1 -->

## Memory `a1`

> Ann's locker is 417 &lt;b>

- time: 2026-03-02 09:00:00+00:00
- type: fact
- importance: 0.8
- pinned: yes
- people: Ann, Bo
- superseded by: b2
- output:
  > one
  >
  >   two
- thought: keep it
  - weight: 0.4
  - type: planning
- emotion change: Ann
  - before: joy 0.1
  - after: joy 0.5
  - change: joy +0.4
  - total: 0.4
"""
    memory = Memory(
        id="a1",
        time=NOW,
        text="Ann's locker is 417 <b>",
        importance=0.8,
        pinned=True,
        people=("Ann", "Bo"),
        superseded_by="b2",
        output="one\n\n  two",
        thoughts=(Thought("keep it", 0.4, "planning"),),
        emotion_changes=(EmotionChange("Ann", {"joy": 0.1}, {"joy": 0.5}),),
    )
    assert read(text) == [memory]
    assert page.HEADER + page.render(memory).source == text


def test_only_the_text_and_what_was_typed_by_hand_are_searched():
    memory = Memory(id="a1", time=NOW, text="one\ntwo", output="hidden", pinned=True, superseded_by="b2")
    text = f"{page.HEADER}{page.render(memory).source}- colour: teal\n\n# Mine\n\nThe boat is at berth 9.\n"
    first, *typed = chunk_memories(PATH, text)
    assert (first.text, first.start, first.end, first.date) == ("one\ntwo", 5, 6, NOW.date())
    assert (first.traits.id, first.traits.pinned, first.traits.superseded) == ("a1", True, True)
    assert [chunk.text for chunk in typed] == ["colour: teal", "The boat is at berth 9."]
    assert text.split("\n")[typed[1].start - 1] == "The boat is at berth 9."


def test_a_markdown_viewer_gets_no_tag_and_no_image():
    hostile = "<script>x</script> ![a](http://example.test/a.png) <!-- "
    html = MarkdownIt().render(page.render(Memory(time=NOW, text=hostile, output=hostile)).source)
    assert "<script" not in html and "<img" not in html and "<!--" not in html


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n").replace("- ", "* "),
        lambda text: text.replace("\n", "\n\n").rstrip(),
        lambda text: text.replace("pinned: yes", "Pinned： TRUE").replace("0.5", "50%").replace("Memory", "MEMORY"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("2026-03-02 ", "2026/3/2 "),
        lambda text: text.replace("\n  - ", "\n\t- "),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    memory = Memory(id="a1", time=NOW, text="fact", pinned=True, thoughts=(Thought("why", 0.25, "planning"),))
    assert read(saved(page.HEADER + page.render(memory).source)) == [memory]


def test_the_rest_of_a_half_deleted_entry_does_not_change_its_neighbour():
    kept = Memory(id="a1", time=NOW, text="kept")
    other = page.render(replace(kept, id="b2", text="other", pinned=True)).source
    assert read(page.render(kept).source + other.replace("## Memory `b2`\n", "")) == [kept]
    assert read(page.render(kept).source + other.partition("other")[2]) == [kept]
