"""What each release wrote must open in this one. The folders here are never edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.state import open_database
from gateway.state.place import row_owner
from tests.agent import body, message
from tests.releases.make import FORGOTTEN, settings_for
from tests.rig import write_settings

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/facts.json"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_memories_backups_conversations_and_traces_still_open(release, serve, tmp_path):
    facts = json.loads((release / "facts.json").read_bytes())
    settings, state = settings_for(shutil.copytree(release / "workspace", tmp_path / "workspace")), tmp_path / "old"
    state.mkdir()
    with closing(sqlite3.connect(state / "gateway.db")) as database:
        database.executescript((release / "gateway.sql").read_text(encoding="utf-8"))
    write_settings(config := tmp_path / "gateway.yaml", settings)
    site = ["--config", str(config), "--state", str(state), "--tenant", "ann"]
    assert CliRunner().invoke(main, ["memory", "restore", facts["forgotten"], *site]).exit_code == 0

    gateway = serve(None, settings, state=state)
    tenant = gateway.runtime.edition.tenants["ann"]
    memories = {memory.text: memory.id for memory in tenant.holdings.store.all()}
    assert memories == facts["memories"] | {FORGOTTEN: facts["forgotten"]}
    assert tenant.traces.get(facts["trace"]).snippets
    turns = [*facts["turns"], message("chat", "assistant", "Noted."), message("chat", "user", "管理室的分机是多少？")]
    sent = gateway.send(body("chat", turns))
    assert sent.body["messages"][1:-2] == facts["forwarded"] != facts["turns"]
    assert "5178" in sent.text


def test_a_workspaces_rows_go_by_the_same_key_as_in_the_first_release(tmp_path):
    with open_database(tmp_path) as database:
        assert row_owner(database, "default", Path("/no/such/workspace")) == "default:e8ffc15f326fbf56"
