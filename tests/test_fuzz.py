"""The fuzzing targets keep working, and what they once found stays mended."""

import pytest

from fuzz import exports, memory, replay, setup, wire  # noqa: F401 - they register the targets
from fuzz.target import TARGETS, encoded

FOUND = [
    ("settings", "workspace: ~no-such-user/w"),
    ("replies", '[{"content": [{"type": "tool_use", "name": {}}]}]'),
    ("memories", "## Memory `1`\n>\n\n>\n- emotion change:\n- pinned:\n- people:A"),
]


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_accepts_its_seeds_whole_and_cut_short(name):
    assert TARGETS[name].words()
    for seed in TARGETS[name].seeds:
        for end in (0, len(seed) // 2, len(seed)):
            TARGETS[name].check(seed[:end])


@pytest.mark.parametrize(("name", "text"), FOUND)
def test_an_input_that_broke_a_parser_no_longer_does(name, text):
    TARGETS[name].check(encoded(text))
