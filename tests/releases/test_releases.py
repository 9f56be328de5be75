"""What each release offered and wrote must still work in this one. The recorded folders are never edited."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.store.erased import read_erased
from gateway.state import open_database
from gateway.state.files import Folder
from gateway.state.locations import tenant_row_key
from gateway.state.traces import Traces
from tests.agent import body, message
from tests.leftovers import files_that_hold
from tests.prefix import prefix
from tests.releases import surface
from tests.releases.installation import Installation
from tests.releases.make import AGENT_CONFIG, CORRECTION, FORGOTTEN, HOME, PURGED, QUEUED, WAITING, WITHHELD, go_on

HERE = Path(__file__).parent


def releases_with(name):
    folders = sorted(file.parent for file in HERE.glob(f"*/{name}"))
    assert folders, name
    return pytest.mark.parametrize("release", folders, ids=lambda folder: folder.name)


def stored_conversations():
    files = sorted(HERE.glob("*/conversations.jsonl"))
    assert files
    rows = ((file.parent, json.loads(line)) for file in files for line in file.read_bytes().splitlines())
    return [pytest.param(release, row, id=f"{release.name}-{row['name']}") for release, row in rows]


@releases_with("surface.json")
@pytest.mark.parametrize("part", surface.PARTS)
def test_everything_that_a_release_offered_is_still_offered(release, part, tmp_path):
    recorded = json.loads((release / "surface.json").read_bytes())[part]
    assert recorded
    assert surface.broken_promises(recorded, list(surface.PARTS[part](Installation.new(tmp_path)))) == []


@pytest.mark.parametrize(
    ("current", "broken"),
    [
        (["f: takes a", "f: a is required", "f: takes b", "g: c is required"], []),
        (["f: takes a"], []),
        (["f: takes b"], ["f: takes a"]),
        (["f: takes a", "f: takes b", "f: b is required"], ["f: b is required"]),
    ],
)
def test_only_a_loss_or_a_new_demand_breaks_a_promise(current, broken):
    assert surface.broken_promises(["f: takes a", "f: a is required"], current) == broken


@releases_with("facts.json")
def test_a_releases_memories_backups_conversations_and_traces_still_open(release, tmp_path):
    facts, site = json.loads((release / "facts.json").read_bytes()), Installation.left_by(release, tmp_path)
    site.run("memory", "restore", facts["forgotten"])
    assert site.memories() == facts["memories"] | {FORGOTTEN: facts["forgotten"]}
    turns = [*facts["turns"], message("chat", "assistant", "Noted."), message("chat", "user", "管理室的分机是多少？")]
    with site.serving() as gateway:
        assert Traces(gateway.runtime.database, "ann").get(facts["trace"]).snippets
        sent = gateway.send(body("chat", turns))
    assert sent.body["messages"][1:-2] == facts["forwarded"] != facts["turns"]
    assert "5178" in sent.text


@releases_with("facts.json")
def test_a_purge_reaches_what_a_release_stored(release, tmp_path):
    facts, site = json.loads((release / "facts.json").read_bytes()), Installation.left_by(release, tmp_path)
    assert "gateway.db" in files_that_hold("locker at the gym", tmp_path)
    site.run("memory", "forget", next(id for text, id in facts["memories"].items() if "locker" in text), "--purge")
    assert files_that_hold("locker at the gym", tmp_path) == []
    assert len(site.memories()) == len(facts["memories"]) - 1


def parts_of(request):
    """Returns the system prompt and the turns, as a prompt cache compares them."""
    _, system, *turns = prefix(request)
    opening = [turn for turn in turns if json.loads(turn).get("role") == "system"]
    return [system, *opening], turns[len(opening) :]


def tool_names(request):
    return [tool.get("function", tool)["name"] for tool in request.get("tools", ())]


@pytest.mark.parametrize(("release", "conversation"), stored_conversations())
def test_a_stored_conversation_goes_on_with_the_prefix_that_its_release_sent(release, conversation, tmp_path):
    sent, expected = go_on(Installation.left_by(release, tmp_path), conversation), conversation["forwarded"]
    (system, turns), (old_system, old_turns) = parts_of(sent), parts_of(expected)
    # What is searched for a new question is this release's own affair.
    end = -1 if json.loads(old_turns[-1]).get("role") == "user" and "tool_result" not in old_turns[-1] else None
    assert turns[:end] == old_turns[:end]
    assert sent.get("previous_response_id") == expected.get("previous_response_id")
    assert set(tool_names(sent)) >= set(tool_names(expected))
    if conversation["keeps_system_prompt"]:
        assert (system, tool_names(sent)) == (old_system, tool_names(expected))
    for text in conversation["counted"]:
        assert json.dumps(text)[1:-1] not in turns[-1]


def holds(whole, part):
    """Returns whether a JSON value is `part` with, at most, more keys."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(key in whole and holds(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return isinstance(whole, list | tuple) and len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@releases_with("gateway.sql")
def test_every_stored_trace_is_read_whole(release, tmp_path):
    site = Installation.left_by(release, tmp_path)
    stored = site.query("SELECT id, body FROM traces")
    assert stored
    with open_database(site.state) as database:
        for trace_id, text in stored:
            assert holds(msgspec.to_builtins(Traces(database, "ann").get(trace_id)), json.loads(text)), trace_id


def assert_recorded_at_start(release, folder, text, tmp_path):
    site = Installation.left_by(release, tmp_path)
    shutil.copytree(release / folder, site.state / "waiting")
    assert text not in site.memories()
    with site.serving():
        pass
    assert text in site.memories()


@releases_with("waiting")
def test_a_memory_that_a_release_left_waiting_is_delivered(release, tmp_path):
    assert_recorded_at_start(release, "waiting", WAITING, tmp_path)


@releases_with("queued")
def test_a_turn_that_a_release_left_queued_is_recorded(release, tmp_path):
    assert_recorded_at_start(release, "queued", QUEUED, tmp_path)


@releases_with("changed")
def test_a_releases_corrections_withheld_lines_and_purges_still_hold(release, tmp_path):
    site = Installation.new(tmp_path)
    shutil.copytree(release / "changed", site.workspace, dirs_exist_ok=True)
    assert WITHHELD in site.bootstrap_files()["MEMORY.md"]
    with site.serving() as gateway:
        sent = gateway.send(body("chat", "What is my lucky number?")).text
    assert (CORRECTION in sent, "7731" in sent) == (True, False)
    assert read_erased(Folder(site.workspace)).occur_in(PURGED)


@releases_with("setup.json")
def test_a_releases_setup_can_be_undone(release, tmp_path):
    for name, text in json.loads((release / "setup.json").read_bytes()).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace(HOME, str(tmp_path)), encoding="utf-8")
    name, original = AGENT_CONFIG
    assert (tmp_path / name).with_name(".env").exists()
    environment = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "gateway", "setup", "--undo"], env=environment, check=True)
    assert [file.read_text(encoding="utf-8") for file in (tmp_path / name).parent.iterdir()] == [original]


@releases_with("gateway.sql")
def test_the_default_state_folder_is_where_a_release_left_it(release, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    site = Installation.left_by(release, tmp_path)
    ((requests,),) = site.query("SELECT SUM(requests) FROM totals")
    site.state.rename(tmp_path / "context-gateway")
    printed = CliRunner().invoke(main, ["stats", "--json", "--config", str(site.config), "--tenant", "ann"])
    assert json.loads(printed.stdout)["requests"] == requests > 0


def test_a_workspaces_rows_go_by_the_same_key_as_in_the_first_release(tmp_path):
    with open_database(tmp_path) as database:
        assert tenant_row_key(database, "default", Path("/no/such/workspace")) == "default:e8ffc15f326fbf56"


@pytest.fixture
def guessed(tmp_path):
    """What the last release with rules made of ordinary talk, beside a correction and a withheld line from commands."""
    return Installation.left_by(HERE / "c9f5091/guessed", tmp_path)


def test_only_the_corrections_that_were_asked_for_are_still_sent_as_such(guessed):
    before = guessed.memories()
    with guessed.serving() as gateway:
        sent = gateway.send(body("chat", "Choir, Jonas, the packing list, migrations and Dr Q?")).text
    corrections = sent.partition("<corrections>")[2].partition("</corrections>")[0]
    assert (corrections.count("newer ("), "The choir rehearses on Fridays." in corrections) == (1, True)
    assert ("make a backup" in sent, "Quist" in sent, guessed.memories()) == (False, False, before)
    file = guessed.workspace / "MEMORY.md"
    file.write_text(file.read_text(encoding="utf-8").replace("Thursdays", "Thursdays at four"), encoding="utf-8")
    assert "Thursdays at four" in guessed.run("memory", "restore")


def test_doctor_lists_each_guess_with_a_command_that_undoes_it(guessed):
    def commands():
        flags = ["--config", str(guessed.config), "--state", str(guessed.state), "--json"]
        return re.findall(r"run `gateway (memory \w+ [\w-]+)", CliRunner().invoke(main, ["doctor", *flags]).stdout)

    with guessed.serving():
        listed = commands()
    assert sorted(command.split()[1] for command in listed) == ["forget"] * 2 + ["restore"] * 3
    for command in listed:
        guessed.run(*command.split())
    assert commands() == []
    with guessed.serving() as gateway:
        sent = gateway.send(body("chat", "Where do I live, and which locker is mine?")).text
    assert all(text in sent for text in ("make a backup", "Leipzig", "417"))


@releases_with("revised")
def test_a_releases_edits_merges_and_sweeps_are_all_undone_byte_for_byte(release, tmp_path):
    """`after` is what the release's commands made of `before`, a withheld line and a correction included."""

    def recorded(workspace):
        files = (workspace / "memory/gateway").glob("*.md")
        return {file.name: file.read_bytes() for file in files if b"## Memory" in file.read_bytes()}

    site = Installation.new(tmp_path)
    shutil.copytree(release / "revised/after", site.workspace, dirs_exist_ok=True)
    with site.serving():
        pass
    listed = re.findall(r"(?m)^(change-\w+)  \S+ \S+  (\w+)", site.run("memory", "restore"))
    assert {act for _, act in listed} == {"Edited", "Forgotten", "Shortened", "Merged", "Restored", "Corrected"}
    for change, _ in reversed(listed):
        site.run("memory", "restore", change)
    assert recorded(site.workspace) == recorded(release / "revised/before")
    assert "Has a motorcycle" in site.run("search", "motorcycle")
