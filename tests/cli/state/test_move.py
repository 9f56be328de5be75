import json

import numpy as np
import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.index.encoder import Embedding
from gateway.memory.index.saved import Embeddings
from gateway.state import open_database
from gateway.state.counts import take
from gateway.state.locations import tenant_row_key
from tests.agent import KEY_LINE, KEY_QUESTION, Agent
from tests.prefix import extends

pytestmark = pytest.mark.postgresql


@pytest.fixture
def url(postgresql_url):
    return postgresql_url


@pytest.fixture
def state(tmp_path):
    return str(tmp_path / "state")


def run(*words, fails=False):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def memories(*where):
    return {each["text"]: each["id"] for each in json.loads(run("memory", "list", "--json", *where))}


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and file.name != ".lock")
    return {file.relative_to(root): file.read_bytes() for file in files}


def rows(location):
    with open_database(location) as database:
        tables = set(database.tables()) - {"files"}
        return {table: database.query(f"SELECT COUNT(*) FROM {table}")[0][0] for table in tables}


def test_a_conversation_memories_backups_and_embeddings_go_on_after_a_migration(serve, sample, state, url):
    old, agent, here = serve(sample), Agent(), ("--workspace", sample, "--state", state)
    first = old.send(agent.say(KEY_QUESTION))
    old.stop()
    for text in ("My locker is number 417.", "管理室的分機是 5178。"):
        run("memory", "add", text, *here)
    run("memory", "forget", forgotten := memories(*here)["管理室的分機是 5178。"], *here)
    with open_database(state) as database:
        vectors = {str(n): Embedding(np.array([-128, n % 100, 127], np.int8), b"\0\xff") for n in range(600)}
        Embeddings(database, tenant_row_key(database, "default", sample)).save("m", vectors, 1)

    run("state", "migrate", *here, "--to", url)
    assert "0 copied" in run("state", "migrate", "--workspace", sample, "--state", url, "--from", state)
    assert rows(url) == rows(state)
    with open_database(url) as database:
        moved = Embeddings(database, "default").load("m", ["599"], 1)["599"]
        assert (moved.codes.tolist(), moved.words) == ([-128, 99, 127], b"\0\xff")
    run("memory", "restore", forgotten, "--state", url)
    assert len(memories("--state", url)) == 2
    agent.hear()
    second = serve(state=url).send(agent.say("Which locker is mine?"))
    assert KEY_LINE in first.text and extends(second.body, first.body) and "417" in second.text


def test_two_workspaces_of_one_state_folder_are_never_mixed(sample, folder, state, url):
    with open_database(state) as database:
        for owner in (
            tenant_row_key(database, "default", sample),
            tenant_row_key(database, "default", folder.root),
            "ann",
        ):
            take(database, owner, 1, 0)
    assert "--workspace" in run("state", "migrate", state, url, fails=True)
    assert "Left in SQLite" in run("state", "migrate", state, url, "--workspace", sample)
    with open_database(url) as database:
        assert database.query("SELECT tenant FROM rates ORDER BY 1") == [("ann",), ("default",)]


def test_a_wrong_source_or_target_is_named_and_nothing_is_created(tmp_path, url):
    assert "no gateway.db" in run("state", "migrate", "--from", tmp_path / "typo", "--to", url, fails=True)
    assert "--to postgresql://" in run("state", "migrate", "--state", tmp_path / "typo", fails=True)
    assert not (tmp_path / "typo").exists()


def test_markdown_goes_in_and_out_byte_for_byte(sample, state, url, tmp_path):
    (sample / "memory/筆記 1.MD").write_bytes(b"\xef\xbb\xbf- a\r\n\xff\0")
    (sample / "projects").mkdir()
    (sample / "projects/empty.md").touch()
    here = ("--workspace", sample, "--state", state)
    for text in ("My locker is number 417.", "My desk is number 12."):
        run("memory", "add", text, *here)
    run("memory", "forget", memories(*here)["My desk is number 12."], *here)
    run("state", "import", sample, "--state", url)
    run("state", "export", "--to", tmp_path / "out", "--state", url)
    assert contents(tmp_path / "out") == contents(sample)


def test_neither_direction_replaces_a_file_unasked(sample, url):
    run("state", "import", "--workspace", sample, "--state", url)
    before = contents(sample)
    (sample / "MEMORY.md").write_text("- Edited.")
    (sample / "USER.md").unlink()
    for direction in ("import", "export"):
        assert "'MEMORY.md', so nothing was copied" in run("state", direction, sample, "--state", url, fails=True)
    assert (sample / "MEMORY.md").read_text() == "- Edited." and not (sample / "USER.md").exists()
    run("state", "export", sample, "--state", url, "--overwrite")
    assert contents(sample) == before


def test_a_second_import_brings_back_nothing_forgotten_and_overwriting_loses_no_memory(sample, state, url):
    here, there = ("--workspace", sample, "--state", state), ("--state", url)
    run("memory", "add", "My locker is number 417.", *here)
    run("state", "import", sample, *there)
    run("memory", "forget", *memories(*there).values(), *there)
    assert "2 left out" in run("state", "import", sample, *there)  # the day's file and the journal
    assert memories(*there) == {}
    run("memory", "add", "My desk is number 12.", *there)
    run("memory", "add", "管理室的分機是 5178。", *here)
    run("state", "import", sample, *there, fails=True)
    run("state", "import", sample, *there, "--overwrite")
    assert memories(*there).keys() == {*memories(*here), "My desk is number 12."}
