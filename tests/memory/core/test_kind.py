import datetime as dt

import pytest

from gateway.memory.core.kind import is_protected, kind_of
from gateway.memory.text.chunk import Chunk, Traits
from gateway.memory.text.markdown import chunk_markdown

DAILY = "memory/2026-03-02.md"


def line(text, path="MEMORY.md"):
    return chunk_markdown(path, text)[-1]


def recorded(text, **traits):
    return Chunk("memory/gateway/a.md", 1, 1, text, date=dt.date(2026, 3, 2), traits=Traits(id="a", **traits))


def everywhere(text):
    return [recorded(text), *(line(f"- {text}", path) for path in ("MEMORY.md", "USER.md", DAILY, "vault/a.md"))]


@pytest.mark.parametrize(
    "text",
    [
        "Takes lithium every night, so ibuprofen is dangerous for him.",
        "Milo is allergic to sesame.",
        "On blood thinners since March.",
        "Takes 50 mg sertraline each morning.",
        "Penicillin gives her hives.",
        "Emergency contact: Ana",
        "他每晚吃鋰鹽，不能和布洛芬一起吃。",
        "每天早上吃降压药。",
        "爸爸有心臟病。",
    ],
)
def test_a_fact_of_safety_is_protected_wherever_it_stands(text):
    assert {(kind_of(chunk), is_protected(chunk)) for chunk in everywhere(text)} == {("safety", True)}


@pytest.mark.parametrize(
    "text",
    [
        "Sees Dr Quist on Thursdays.",
        "Has a motorcycle",
        "Takes piano lessons every night.",
        "Bought a lithium battery.",
        "No longer takes warfarin.",
        "The pass is dangerous in winter.",
        "Ask before sending any email.",
        "每週四去看王醫生。",
        "在药厂上班。",
    ],
)
def test_an_ordinary_line_is_not_protected(text):
    assert not any(map(is_protected, everywhere(text)))


def test_a_written_mark_pins_anywhere_and_a_pushpin_only_in_memory_md():
    for text in ("- The gate sticks. {}", "## Yard {}\n- The gate sticks."):
        assert [is_protected(line(text.format("[pinned]"), path)) for path in ("MEMORY.md", DAILY)] == [True, True]
        assert [is_protected(line(text.format("📌"), path)) for path in ("MEMORY.md", DAILY)] == [True, False]
    assert is_protected(recorded("The gate sticks.", pinned=True))
    assert not is_protected(recorded("The gate sticks. [pinned] 📌"))
