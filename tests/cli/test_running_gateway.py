"""Commands find the running gateway, say which one they acted on, and fail when they reached none."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.runtime.config import key_hash
from gateway.settings.load import load_settings
from gateway.state.running import find_gateways, name_of_state, recorded
from tests.agent import body
from tests.rig import write_settings
from tests.server.test_limits import is_refused, limited

NOTE = "Has a motorcycle"


def run(command, *more):
    return CliRunner().invoke(main, [*shlex.split(command)[1:], *map(str, more)], catch_exceptions=False)


def printed(text):
    return re.search(r"`(gateway (?:limit|memory restore) .*?)`", text)[1]


def workspace_at(folder):
    folder.mkdir()
    (folder / "MEMORY.md").write_text(f"# Memory\n\n- {NOTE}\n- Keeps bees\n")
    return folder


@pytest.fixture
def running(tmp_path):
    """Records a gateway as `serve` does, for as long as the block runs, and yields its state."""

    def start(name, settings, **flags):
        write_settings(config := tmp_path / f"{name}.yaml", settings)
        flags = {"state": str(tmp_path / f"{name}-state")} | flags
        return recorded(load_settings(config, **flags), config, set(flags))

    return start


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_printed_commands_work_until_the_gateway_is_killed(serve, tmp_path, state, workers, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX+12")
        gateway = serve(workspace_at(tmp_path / "notes"), limited(0), command=True, workers=workers)
    lift = printed(gateway.post(body("chat", "Hi")).text)
    # These two zones never have the same date.
    command = [sys.executable, "-m", *shlex.split(lift)]
    done = subprocess.run(command, env=os.environ | {"TZ": "XXX-12"}, capture_output=True, text=True, check=True)
    assert (gateway.url in done.stderr, "is lifted" in done.stdout, is_refused(gateway)) == (True, True, False)

    restore = printed(gateway.send(body("chat", "Forget my motorcycle.")).text)
    assert "line-" in restore
    subprocess.run([sys.executable, "-m", *shlex.split(restore)], check=True)
    if workers == 1:
        gateway.process.kill()
    gateway.stop()
    for words in (lift, restore, "gateway limit show", "gateway stats"):
        result = run(words)
        assert (result.exit_code, "has stopped ran with" in result.stderr, result.stdout) == (1, True, "")
    assert run(lift, "--state", state, "--config", gateway.config).exit_code == 0


@pytest.mark.parametrize("flag", ["agent", "tenant"])
def test_a_command_from_chat_goes_to_the_agent_or_tenant_that_it_was_printed_for(serve, tmp_path, state, flag):
    folders = [workspace_at(tmp_path / name) for name in ("main", "shop")]
    entry = {"workspace": folders[1]} | ({"key_hashes": [key_hash("test-key")]} if flag == "tenant" else {})
    gateway = serve(folders[0], {f"{flag}s": {"shop": entry}})
    with recorded(gateway.runtime.config.settings, gateway.config, {"workspace"}):
        assert run("gateway memory forget MEMORY.md:3").exit_code == 0
        prefix = "/agents/shop" if flag == "agent" else ""
        gateway.client.post(f"{prefix}/v1/chat/completions", json=body("chat", "Forget my motorcycle."))
        restore = printed(gateway.model.last.text)
        assert restore.endswith(f" --{flag} shop")
        result = run(restore)
        assert (result.exit_code, f"{flag.title()} shop" in result.stderr) == (0, True)
        assert NOTE in run(f"gateway search motorcycle --{flag} shop").stdout
        assert NOTE not in run("gateway search motorcycle").stdout


def test_an_id_leads_to_its_gateway_and_its_agent(running, tmp_path):
    agents = {"agents": {"shop": {"workspace": workspace_at(tmp_path / "shop")}}}
    with running("one", {}, workspace=workspace_at(tmp_path / "one")), running("two", agents, port=9000):
        added = run("gateway memory add Sells honey. --agent shop").stdout.strip()
        for name in (added, "MEMORY.md:3"):
            result = run(printed(run(f"gateway memory forget {name} --agent shop").stdout))
            assert (result.exit_code, ":9000" in result.stderr, "Agent shop" in result.stderr) == (0, True, True)
        assert "Sells honey" in run("gateway memory list --agent shop").stdout


def test_of_several_gateways_a_flag_chooses_one_and_supplies_the_rest(running, tmp_path):
    notes = workspace_at(tmp_path / "notes")
    with running("one", limited(1), workspace=notes), running("two", limited(2), port=9000):
        for words in ("gateway limit lift", "gateway memory list"):
            result = run(words)
            assert (result.exit_code, result.stderr.count("--state")) == (1, 2)
        for flag in (("--state", tmp_path / "one-state"), ("--config", tmp_path / "one.yaml"), ("--workspace", notes)):
            result = run("gateway limit show --json", *flag)
            assert (json.loads(result.stdout)["limits"][0]["limit"], ":8787" in result.stderr) == (1, True)


def test_of_several_gateways_a_lift_goes_to_the_one_that_refuses_turns(running, tmp_path):
    with running("one", limited(1)), running("two", limited(0), port=9000):
        assert ":9000" in run("gateway limit lift").stderr
        shown = [run("gateway limit show", "--state", tmp_path / f"{name}-state").stdout for name in ("one", "two")]
        assert ["lifted" in each for each in shown] == [False, True]
        assert ":9000" in run("gateway limit lift --by 0").stderr


def test_flags_that_no_running_gateway_has_are_followed(running, tmp_path):
    other = workspace_at(tmp_path / "other")
    with running("one", {}, workspace=workspace_at(tmp_path / "one")):
        result = run("gateway memory add Sells honey.", "--workspace", other)
        assert (result.exit_code, result.stderr) == (0, "")
        assert "honey" not in run("gateway memory list").stdout


def test_a_state_folder_leads_to_a_gateway_that_has_another_home(running, tmp_path, monkeypatch):
    with running("one", limited(0)):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
        assert run("gateway limit lift").exit_code == 1
        assert "is lifted" in run("gateway limit lift --state", tmp_path / "one-state").stdout


def test_a_lift_fails_where_there_is_no_limit_or_no_database(running, tmp_path):
    with running("one", {}):
        result = run("gateway limit lift")
        assert (result.exit_code, "Nothing was lifted" in result.stderr) == (1, True)
    write_settings(config := tmp_path / "limited.yaml", limited(0))
    for flags in ([], ["--state", tmp_path / "mistyped"]):
        assert run("gateway limit lift --config", config, *flags).exit_code == 1
    assert not (tmp_path / "mistyped").exists()


def test_doctor_and_key_use_the_running_gateways_flags(running, model):
    with running("one", {}, upstream=model.url, port=9000):
        assert "Base URL:    http://127.0.0.1:9000/" in run("gateway key --url").stdout
        found = json.loads(run("gateway doctor --json").stdout)
        assert [row["verdict"] for row in found if row["check"] == "upstream"] == ["ok"]


def test_a_record_is_private_holds_no_secret_and_goes_at_the_next_start(running):
    folder = Path(os.environ["XDG_DATA_HOME"], "context-gateway/running")
    state = "postgresql://ann:hunter2?#@db.test/notes?sslmode=require&pass%77ord=hunter2&sslpassword=hunter2"
    for upstream in ("https://api.test/v1?key=hunter2", "https://api.test/hunter2/v1"):
        with running("one", {}, state=state, upstream=upstream):
            (record,) = find_gateways(None)
            assert record.state == "postgresql://ann@db.test/notes?sslmode=require"
            assert len(list(folder.glob("*.json"))) == 1
            for path in (folder, *folder.iterdir()):
                assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
                assert path.is_dir() or b"hunter2" not in path.read_bytes()
    assert find_gateways(None) == []


@pytest.mark.slow
def test_a_damaged_record_is_passed_over_and_a_home_that_cannot_be_written_stops_nothing(running, tmp_path, caplog):
    folder = Path(os.environ["XDG_DATA_HOME"], "context-gateway/running")
    folder.mkdir(parents=True)
    (folder / "cut.json").write_text('{"address": ')
    assert run("gateway explain").exit_code == 0
    shutil.rmtree(folder)
    folder.touch()
    with running("one", limited(0)):
        assert "cannot be written" in caplog.text
        assert run("gateway limit lift --state", tmp_path / "one-state").exit_code == 0


@pytest.mark.postgresql
def test_a_gateway_on_postgresql_is_found(serve, postgresql_url, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", urlsplit(postgresql_url).password or "")
    gateway = serve(None, limited(0), state=postgresql_url)
    with recorded(gateway.runtime.config.settings, gateway.config, set()):
        assert name_of_state(postgresql_url) in run("gateway limit lift").stderr
    assert not is_refused(gateway)
