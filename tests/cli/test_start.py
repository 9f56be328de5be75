"""What a newcomer does first: init, explain, serve."""

import json
import re
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.resources import BUNDLED
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, Agent
from tests.rig import free_port


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "quiet.yaml").write_text("search: {meaning: false}\nrecall: {enabled: false}")
    monkeypatch.setenv("GATEWAY_CONFIG", str(tmp_path / "quiet.yaml"))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_bundled_request_embeds_todays_sample():
    assert json.loads((BUNDLED / "config/request.json").read_bytes()) == Agent().say(KEY_QUESTION)


def test_explain_needs_no_key_no_model_and_no_file(run):
    output = run("explain").stdout
    (row,) = (line.replace(",", "").split() for line in output.splitlines() if "hook index_memory" in line)
    assert (row[0], int(row[1]) > 2 * int(row[2]), KEY_LINE in output) == ("MEMORY.md", True, True)


@pytest.mark.parametrize("api", APIS)
def test_explain_shows_what_serve_forwards(run, serve, sample, tmp_path, api):
    request = Agent(api).say(KEY_QUESTION)
    (tmp_path / "r.json").write_text(json.dumps(request, indent=1), encoding="utf-8-sig", newline="\r\n")
    shown = json.loads(run("explain", "r.json", "--workspace", str(sample), "--json").stdout)
    assert (shown["api"], shown["forwarded"]) == (api, serve(sample).send(request, api).body)


def test_explain_names_a_file_that_is_not_json(run, tmp_path):
    (tmp_path / "r.json").write_text("{")
    result = run("explain", "r.json")
    assert (result.exit_code, "r.json: The request body is not valid JSON" in result.stderr) == (1, True)


def test_init_makes_a_working_set_up_and_changes_nothing_that_exists(run, tmp_path):
    assert run("init", "new place").exit_code == 0
    config, memory = tmp_path / "new place/gateway.yaml", tmp_path / "new place/workspace/MEMORY.md"
    written = config.read_text(encoding="utf-8")
    assert re.findall(r"(?m)^ *(\w+): \S", written) == ["workspace", "hooks"]
    config.write_text(written.replace("#meaning: true", "meaning: false"), encoding="utf-8")
    shown = json.loads(run("explain", "new place/request.json", "--config", str(config), "--json").stdout)
    assert (shown["memory"], [hook["error"] for hook in shown["hooks"]]) == ("the workspace", [None, None])
    memory.write_text("Mine.")
    assert run("init", "new place").stdout.count("kept") == 4
    assert memory.read_text() == "Mine."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --upstream"),
        (["--upstream", "http://127.0.0.1:1", "--workspace", "nowhere"], "nowhere does not exist"),
        (["--upstream", "http://127.0.0.1:1", "--config", "hook.yaml"], "Did you mean index_memory?"),
        (["--upstream", "http://127.0.0.1:1", "--port", "TAKEN"], "cannot listen"),
    ],
)
@pytest.mark.slow
def test_serve_says_why_it_cannot_start(tmp_path, arguments, message):
    (tmp_path / "hook.yaml").write_text("bootstrap: {hooks: [index_memry]}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [word.replace("TAKEN", str(taken.getsockname()[1])) for word in arguments]
        command = [sys.executable, "-m", "gateway", "serve", "--port", str(free_port()), *words]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        ("--help", ["pydantic", "rich", "yaml"]),
        ("init --help", ["aiohttp", "numpy", "uvicorn"]),
    ],
)
@pytest.mark.slow
def test_a_command_does_not_load_what_only_others_use(words, unused):
    command = [sys.executable, "-X", "importtime", "-m", "gateway", *words.split()]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint(unused)
