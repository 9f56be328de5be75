import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from gateway.cli import main

QUESTIONS = """\
questions:
  - {ask: "When is my eye test?", needs: "15:40"}
  - ask: 狗要滴什麼藥？
    needs: [眼药, no such words]
  - ask: Tell me a joke
"""


@pytest.fixture
def run(folder, state, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder.root / "MEMORY.md").write_text("- The eye test is at 15:40.\x1b[2J\n- 狗每晚要滴眼藥。\n", "utf-8")
    (tmp_path / "gateway.yaml").write_text("search: {meaning: false}")
    (tmp_path / "q.yaml").write_text(QUESTIONS, "utf-8")
    flags = ["--workspace", str(folder.root), "--config", "gateway.yaml", "--state", state]
    return lambda *arguments: CliRunner().invoke(main, [*arguments, *flags], catch_exceptions=False)


def test_search_marks_what_would_be_injected_and_prints_no_escapes(run):
    output = run("search", "eye", "test").stdout
    assert output.startswith("* ") and "1 The eye test is at 15:40." in output and "\x1b" not in output
    assert run("search", "trombone").stdout == "Nothing would be injected: nothing in memory matches.\n"


def test_search_gives_json(run):
    match = json.loads(run("search", "眼药", "--json").stdout)[0]
    assert (match["path"], match["start"], match["text"]) == ("MEMORY.md", 2, "狗每晚要滴眼藥。")


def test_index_counts_and_fails_for_a_file_that_it_cannot_read(run, folder):
    assert "Files: 1. Chunks: 2." in run("index").stdout
    (folder.root / "MEMORY_FULL.md").write_bytes(b"\xff\xfe")
    result = run("index")
    assert result.exit_code == 1 and "MEMORY_FULL.md" in result.stderr


def test_eval_measures_each_budget_and_points_out_a_mistyped_need(run):
    result = run("eval", "q.yaml", "--budget", "500", "--budget", "5", "--json")
    rows = [(row["budget"], row["recall"], row["noise"]) for row in json.loads(result.stdout)]
    assert rows == [(5, 0, 0), (500, 0.75, 0)]
    assert "'no such words'" in result.stderr
    assert [list(miss.values())[1:] for miss in json.loads(result.stdout)[1]["misses"]] == [
        ["no such words", "no note holds it"]
    ]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_a_pipe_whose_encoding_lacks_a_character_does_not_end_the_command(folder, state, run, encoding):
    (folder.root / "MEMORY.md").write_text("- The eye test is at 15:40. 狗 🐕\n", "utf-8")
    flags = ["--workspace", str(folder.root), "--config", "gateway.yaml", "--state", state]
    for words in (["search", "eye test"], ["audit"]):
        result = CliRunner(charset=encoding).invoke(main, [*words, *flags], catch_exceptions=False)
        assert b"15:40" in result.stdout_bytes


def test_eval_draws_a_point_for_each_budget(run, tmp_path):
    assert "0.750" in run("eval", "q.yaml", "--plot", "recall.svg").stdout
    assert len(ElementTree.parse(tmp_path / "recall.svg").findall("{*}circle")) == 5


@pytest.mark.parametrize(
    ("text", "named"),
    [("questions:\n- ask: a\n- ask: b\n  need: c\n", "line 4: need"), ("- ask: a", "`questions:`"), ("", "questions")],
)
def test_a_wrong_questions_file_is_named_with_its_line(run, tmp_path, text, named):
    (tmp_path / "q.yaml").write_text(text)
    result = run("eval", "q.yaml")
    assert result.exit_code == 1 and named in result.stderr
