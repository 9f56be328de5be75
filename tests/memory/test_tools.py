import datetime as dt
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import tokens
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.store import MemoryStore
from gateway.memory.tools import TOOLS, MemoryTools
from gateway.memory.write.recorder import Recorder
from gateway.settings.memory import MemorySettings, SearchSettings

NOW = dt.datetime(2026, 3, 2, 9, tzinfo=dt.UTC)
NOTES = "# Boat\n\n- The Heron is moored at berth 9.\n- Ola services the engine.\n- 週末玩成語接龍\n"
BUDGET = 150


@pytest.fixture
def workspace(folder):
    (folder.root / "MEMORY.md").write_text(NOTES, encoding="utf-8")
    (folder.root / "USER.md").write_text("private")
    (folder.root.parent / "outside.md").write_text("private")
    (folder.root / "memory").mkdir()
    (folder.root / "memory/link.md").symlink_to(folder.root.parent / "outside.md")
    (folder.root / "memory/long.md").write_text("".join(f"- Tide table row {n}\n" for n in range(500)) + "word " * 5000)
    opened = CorpusRegistry(SearchSettings(meaning=False), None).workspace(folder, "default")
    opened.load()
    return opened


@pytest.fixture
def call(workspace, folder):
    recorder = Recorder(MemoryStore(folder), MemorySettings(), workspace)
    tools = MemoryTools(workspace.corpus, workspace.read, recorder, BUDGET)
    return lambda name, arguments: tools.call(name, arguments, NOW)


def test_search_gives_a_path_and_lines_that_can_be_read(call):
    found = call("memory_search", '{"query": "where is the Heron moored?", "limit": null}')
    assert "MEMORY.md:3 Boat › The Heron is moored at berth 9." in found.text
    read = call("memory_read_snippet", {"path": "MEMORY.md", "start_line": 3, "end_line": "4"})
    assert read.text.split("\n")[1:] == ["3: - The Heron is moored at berth 9.", "4: - Ola services the engine."]
    assert read.chunks[0] == found.chunks[0]


def test_retrieval_needs_a_keyword_in_either_script(call):
    assert [chunk.start for chunk in call("retrieve_from_memory", {"keywords": ["ola", "成语"]}).chunks] == [4, 5]
    assert call("retrieve_from_memory", {"keywords": "zebra, the"}).text == "Nothing in memory matches."


@pytest.mark.parametrize(
    ("name", "arguments", "ending"),
    [
        ("retrieve_from_memory", {"keywords": ["tide"], "limit": 10**9}, "more did not fit.)"),
        ("memory_read_snippet", {"path": "memory/long.md"}, ".)"),
        ("memory_read_snippet", {"path": "memory/long.md", "start_line": 501}, "…"),
    ],
)
def test_a_result_keeps_within_the_budget_and_says_that_it_was_cut(call, name, arguments, ending):
    text = call(name, arguments).text
    assert BUDGET / 2 < tokens.count(text) <= BUDGET
    assert text.endswith(ending)


@pytest.mark.parametrize("path", ["../outside.md", "memory/../USER.md", "USER.md", "memory/link.md", "a\0b", ""])
def test_only_memory_files_can_be_read(call, path):
    result = call("memory_read_snippet", {"path": path})
    assert result.is_error and "private" not in result.text


def test_recording_keeps_drives_thoughts_and_emotions_but_no_secret(call, folder):
    arguments = {
        "content": "The Heron needs a new mast",
        "purpose": "password: hunter2",
        "drives": {"existing": 0.4, "helping": 0.9},
        "thoughts": [{"content": "Costly. PIN 4821", "weight": 0.8, "type": "analysis"}],
        "emotion_changes": [{"trigger": "mast", "before": {"happiness": 0.7}, "after": {"happiness": 0.4}}],
    }
    result = call("record_to_memory", arguments)
    (memory,) = MemoryStore(folder).all()
    assert result.text == f"Saved as {memory.id}: “The Heron needs a new mast”"
    assert (memory.drive, memory.happiness, memory.situation) == ("helping", -0.3, "password: [redacted]")
    assert (memory.thoughts[0].content, memory.thoughts[0].drive) == ("Costly. PIN [redacted]", "helping")
    assert call("record_to_memory", arguments).text == "Not saved: already in memory."


def test_a_high_existing_drive_favours_remembering(call):
    slight = {"content": "The harbour cafe has new chairs", "importance": 0.35}
    assert call("record_to_memory", slight).text.startswith("Not saved: too slight")
    assert call("record_to_memory", {**slight, "drives": {"existing": 0.9}}).text.startswith("Saved")


def test_without_a_recorder_the_model_is_told_that_nothing_was_saved(workspace):
    result = MemoryTools(workspace.corpus, workspace.read, None, BUDGET).call("record_to_memory", {"content": "a"}, NOW)
    assert result.is_error and "Nothing was saved" in result.text


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("memory_search", {"q": "x"}, "query"),
        ("memory_search", '{"query": ', "JSON"),
        ("memory_read_snippet", {"path": "MEMORY.md", "start_line": 99}, "5 lines"),
        ("record_to_memory", {"content": "x", "importance": 5}, "importance"),
        ("nothing", {}, "memory_search"),
    ],
)
def test_a_wrong_call_is_told_what_is_wrong(call, name, arguments, named):
    result = call(name, arguments)
    assert result.is_error and named in result.text


KEYS = st.sampled_from([key for tool in TOOLS for key in tool.parameters["properties"]] + ["\ud83d"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text() | st.sampled_from(["MEMORY.md", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from(TOOLS), VALUES, VALUES)
def test_no_arguments_raise(call, tool, value, other):
    for arguments in (value, json.dumps(value), {tool.parameters["required"][0]: other}):
        assert call(tool.name, arguments).text.encode()
