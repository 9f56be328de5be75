import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import BootstrapContext, BootstrapFile, MemoryView, tokens
from gateway.assemble.hooks import load_hooks, run_hooks
from gateway.language.markdown import chunk_markdown, parse_markdown
from gateway.memory.core.outline import MAX_CHARACTERS, index_of
from gateway.resources import BUNDLED
from gateway.settings.memory import BootstrapSettings

MEMORY = (BUNDLED / "workspace_sample/MEMORY.md").read_text("utf-8")
RULES = ("Always use British spelling and the 24-hour clock.",)
SOUL = BootstrapFile("SOUL.md", "/w/SOUL.md", "Be kind.")


def run(hook, content=MEMORY, options=None, *, searchable=True, rules=RULES, files=None, **context):
    settings = BootstrapSettings(hooks=(hook,), options={Path(hook).stem: options or {}}, hook_seconds=60)
    memory = MemoryView(searchable, rules, read=(files or {}).get)
    given = [BootstrapFile("MEMORY.md", "/w/MEMORY.md", content), SOUL]
    result, (outcome,) = run_hooks(load_hooks(settings), BootstrapContext(given, memory=memory, **context))
    return outcome.error or result


def example(name):
    return str(BUNDLED / "hooks/examples" / f"{name}.py")


def test_the_index_warns_keeps_the_rules_and_quotes_only_the_latest_entries():
    index, soul = run("index_memory")
    assert (index.path, soul) == ("/w/MEMORY.md", SOUL)
    assert index.content.startswith("This is not MEMORY.md")
    assert "Read the real file before any edit" in index.content
    assert "\nHouse 10-26: boiler, " in index.content
    assert all(line.lstrip("# ") in index.content for line in MEMORY.splitlines() if line.startswith("##"))
    assert tokens.count(index.content) < 420
    quoted = [chunk.text for chunk in chunk_markdown("MEMORY.md", MEMORY) if chunk.text[:24] in index.content]
    assert [text[:10] for text in quoted] == ["Always use", "2026-12-12", "2026-12-18"]


@pytest.mark.parametrize("content", ["\ufeff" + MEMORY, MEMORY.replace("\n", "\r\n")], ids=["bom", "crlf"])
def test_the_index_does_not_depend_on_how_the_file_was_saved(content):
    assert run("index_memory", content) == run("index_memory")


@pytest.mark.parametrize(("options", "most"), [({}, MAX_CHARACTERS), ({"characters": 500}, 500)])
def test_the_index_of_thousands_of_headings_is_bounded_and_says_so(options, most):
    content = "".join(f"## Topic {n}\n\n- Something about item {n}.\n" for n in range(2000))
    index = run("index_memory", content, options)[0].content.partition("Sections and lines:\n")[2]
    assert len(index) <= most
    assert "more sections" in index


@given(st.lists(st.sampled_from(["# A\n", "## Kiln notes\n", "- 貓吃藥\n", "- 2026-01-02: fired\n", "x" * 90, "\n"])))
def test_an_outline_never_passes_its_cap(lines):
    assert len(index_of(parse_markdown("MEMORY.md", "".join(lines)), (), 100, 2)) <= 100


def test_the_two_latest_entries_are_found_by_date_wherever_they_stand():
    content = "- 2026-03-09: third\n- 2026-03-10: gone [superseded]\n- 2026-03-01: first\n- 2026-03-05: second\n"
    text = index_of(parse_markdown("MEMORY.md", content), (), 500, 2)
    assert text.endswith("Latest: 2026-03-09: third\nLatest: 2026-03-05: second")


def test_a_users_own_index_is_used_when_it_is_there(caplog):
    options = {"file": "INDEX.md"}
    own = run("index_memory", options=options, files={"INDEX.md": "My own map."})[0].content
    assert own.startswith("This is not MEMORY.md")
    assert own.endswith(f"{RULES[0]}\n\nMy own map.")
    assert run("index_memory", options=options) == run("index_memory")
    assert "INDEX.md is missing" in caplog.text


def test_index_options_apply_and_a_wrong_one_is_named():
    assert "Latest" not in run("index_memory", options={"latest": 0})[0].content
    assert "charaters" in run("index_memory", options={"charaters": 300})


def test_dropping_leaves_the_rules_in_the_files_place():
    assert run("drop_memory") == [BootstrapFile("Standing rules", "", f"- {RULES[0]}"), SOUL]
    assert run("drop_memory", rules=()) == [SOUL]


@pytest.mark.parametrize("hook", ["index_memory", "drop_memory"])
def test_memory_stays_whole_when_it_cannot_be_searched_or_is_small(hook):
    assert run(hook, searchable=False)[0].content == MEMORY
    assert run(hook, MEMORY[:400])[0].content == MEMORY[:400]


@pytest.mark.parametrize("file", sorted((BUNDLED / "hooks").rglob("*.py")), ids=lambda file: file.name)
def test_bundled_hooks_import_only_the_public_api(file):
    assert not re.search(r"(?m)^\s*(?:from|import) gateway\.", file.read_text("utf-8"))


def test_the_example_that_hides_sections():
    content = "# Notes\n## Money\n- owed\n### Tax\n- due\n## Dog\n- walk\n"
    assert run(example("hide_sections"), content, {"headings": ["money"]})[0].content == "# Notes\n## Dog\n- walk\n"


def test_the_example_that_adds_notes_for_a_model():
    options = {"qwen*": "Be brief."}
    assert run(example("model_notes"), options=options, model="Qwen3")[-1].content == "Be brief."
    assert run(example("model_notes"), options=options, model="other")[-1] == SOUL


def test_the_example_that_adds_a_file_on_tasks():
    files = {"PROJECTS.md": "The roof."}
    assert run(example("add_file"), files=files)[-1].content == "The roof."
    assert run(example("add_file"), files=files, kind="casual")[-1] == SOUL
