import errno
import json

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.api import GatewayError, Memories


@pytest.fixture
def run(folder, tmp_path):
    place = ["--workspace", str(folder.root), "--state", str(tmp_path / "state")]
    return lambda *words: CliRunner().invoke(main, ["memory", *words, *place], catch_exceptions=False)


def test_a_memory_is_added_pinned_shown_and_unpinned(run):
    assert json.loads(run("list", "--json").stdout) == []
    id = run("add", "我的置物櫃是 52 號").stdout.strip()
    run("pin", id)
    assert [(each["id"], each["text"], each["pinned"]) for each in json.loads(run("list", "--json").stdout)] == [
        (id, "我的置物櫃是 52 號", True)
    ]
    shown = run("show", id).stdout
    assert "我的置物櫃是 52 號" in shown and "pinned: yes" in shown and "value: 0." in shown
    run("unpin", id)
    assert run("list", "--pinned").stdout == "No memory is pinned.\n"


def test_adding_says_what_it_repeats(run):
    old = run("add", "I live in Ghent").stdout.strip()
    again = run("add", "I", "live", "in", "Ghent", "--pin")
    assert again.stdout.strip() == old and "already" in again.stderr
    assert "[pinned] I live in Ghent" in run("list").stdout


def test_text_is_printed_as_text(run):
    id = run("add", "[red]a\x1b]0;title\x07 \x9b2J \udc80").stdout.strip()
    for words in (["list"], ["list", "--json"], ["show", id]):
        printed = run(*words).stdout
        assert "[red]a" in printed and not set(printed) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["show", "x1"], "x1"), (["pin", "x1"], "x1"), (["add", " "], "text"), (["add", "password: hunter2"], "never")],
)
def test_a_mistake_is_named_on_standard_error(run, words, cause):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_the_python_api_shares_the_files_and_raises_one_kind_of_error(run, folder, monkeypatch):
    added = Memories(str(folder.root)).add("The hall holds 80", importance=0.3)
    assert added.id in run("list").stdout
    memories = Memories(folder)
    assert memories.list() == (added,) and memories.get(added.id).importance == 0.3
    assert memories.edit(added.id, "The hall holds 90, PIN 4821").text == "The hall holds 90, PIN [redacted]"

    def refuse(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folder, "write", refuse)
    with pytest.raises(GatewayError, match="No space left"):
        memories.pin(added.id)
