import json
import socket
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gateway.cli.setup import doctor_command
from gateway.doctor import serving as upstream
from gateway.doctor.clients import ENOUGH_SEARCHES
from gateway.state.locations import open_files
from tests.agent import KEY_QUESTION, Agent, body, sample_files
from tests.rig import write_settings

KEY = "sk-never-to-be-printed"


@pytest.fixture
def doctor(model, sample, state, tmp_path, monkeypatch):
    """Runs the command, and returns each check's findings as one text."""
    monkeypatch.setenv("UPSTREAM_KEY", KEY)
    monkeypatch.setattr("gateway.doctor.clients.AGENTS", {})  # the developer's own agents are not under test

    def run(settings=None, *, failing, as_json=True, **flags):
        write_settings(tmp_path / "doctor.yaml", settings or {})
        flags = {"config": tmp_path / "doctor.yaml", "upstream": model.url, "workspace": sample, "state": state} | flags
        arguments = [f"--{name}={value}" for name, value in flags.items() if value]
        result = CliRunner().invoke(doctor_command, arguments + ["--json"] * as_json, catch_exceptions=False)
        assert KEY not in result.output
        assert result.exit_code == bool(failing), result.output
        if not as_json:
            return result.output
        rows = json.loads(result.stdout)
        assert {row["check"] for row in rows if row["verdict"] == "failed"} == set(failing), result.output
        found = {row["check"]: "" for row in rows}
        for row in rows:
            found[row["check"]] += f"{row['verdict']}: {row['message']}\n"
        return found

    return run


@pytest.mark.slow
def test_a_rule_that_is_not_sent_and_a_mistyped_mark_are_named_with_their_lines(doctor, sample):
    assert doctor(failing=[])["core"].startswith("ok")
    with (sample / "MEMORY.md").open("a", encoding="utf-8") as file:
        file.write("- The gate sticks. [pined]\n- Never oil it. [on demand]\n")
    found = doctor({"bootstrap": {"core_on_demand": ["Standing rules"]}}, failing=[])["core"]
    assert "warning: MEMORY.md, line 237: [pined] is not a mark" in found
    assert "warning: MEMORY.md, line 5 looks like a rule, and is not always sent" in found
    assert "line 238" not in found


def test_a_limit_that_refuses_turns_is_named_with_the_way_to_lift_it(doctor):
    assert "limits" not in doctor({"limits": {"monthly_dollars": 5}}, failing=[])
    found = doctor({"limits": {"monthly_dollars": 0}}, failing=[])["limits"]
    assert found.startswith("warning: Turns are refused: the monthly") and "`gateway limit lift`" in found


def test_a_sound_set_up_passes_and_its_workspace_is_untouched(doctor, model, sample, database):
    before = sorted(sample.rglob("*"))
    printed = doctor({"upstream": {"api_key_env": "UPSTREAM_KEY"}}, failing=[], as_json=False)
    passed = {line.split()[1] for line in printed.splitlines() if line.startswith("ok")}
    assert passed >= {"settings", "state", "start-up", "upstream", "workspace", "hooks", "model"}
    assert "vocabulary" in printed
    assert [(seen.method, seen.path) for seen in model.seen] == [("GET", "/v1/models")]
    assert model.last.headers["authorization"] == f"Bearer {KEY}"
    assert sorted(sample.rglob("*")) == before
    assert open_files(database, "default", None) is None


def test_bad_settings_are_named_and_no_server_is_asked(doctor, model):
    found = doctor({"serch": {"api_key": KEY}}, failing=["settings"])
    assert "Did you mean search?" in found["settings"]
    assert not model.seen


def test_without_an_upstream_none_is_guessed(doctor, model):
    assert "--upstream" in doctor(upstream=None, failing=["start-up"])["start-up"]
    assert not model.seen


def test_several_faults_are_all_reported(doctor, tmp_path):
    (tmp_path / "file").touch()
    settings = {"bootstrap": {"hooks": ["missing.py"]}, "server": {"host": "0.0.0.0"}}
    failing = ["state", "workspace", "hooks", "start-up"]
    found = doctor(settings, state=tmp_path / "file", workspace=tmp_path / "nowhere", failing=failing)
    assert "--state" in found["state"]
    assert "server.access_key_env" in found["start-up"]
    assert found["upstream"].startswith("ok")


def test_closed_ports_fail_without_showing_a_password(doctor):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        flags = {"state": f"postgresql://me:{KEY}@{place}/db", "upstream": f"http://{place}/v1?key={KEY}"}
        assert "cannot be reached" in doctor(failing=["state", "upstream"], **flags)["upstream"]


def test_a_silent_upstream_is_given_up_on(doctor, monkeypatch):
    monkeypatch.setattr(upstream, "SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        found = doctor(upstream=f"http://127.0.0.1:{silent.getsockname()[1]}", failing=["upstream"])
    assert "no answer" in found["upstream"]


@pytest.mark.parametrize(
    ("status", "variable", "verdict", "advice"),
    [
        (401, None, "ok", "the client's is passed on"),
        (401, "UPSTREAM_KEY", "failed", "refuses the key"),
        (404, None, "warning", "version path"),
        (307, "UPSTREAM_KEY", "failed", "redirects"),
        (503, None, "failed", "503"),
    ],
)
def test_the_upstreams_answer_is_explained(doctor, model, status, variable, verdict, advice):
    model.default = lambda handler: handler.answer(status, KEY.encode(), [("location", "/elsewhere")])
    found = doctor({"upstream": {"api_key_env": variable}}, failing=["upstream"] * (verdict == "failed"))
    assert found["upstream"].startswith(verdict)
    assert advice in found["upstream"]
    assert {seen.path for seen in model.seen} == {"/v1/models"}


def test_a_key_is_tried_in_anthropics_style_too(doctor, model):
    model.default = lambda handler: handler.answer(200 if handler.headers["x-api-key"] == KEY else 401, b"{}")
    assert "takes the key" in doctor({"upstream": {"api_key_env": "UPSTREAM_KEY"}}, failing=[])["upstream"]


@pytest.mark.slow
def test_an_unset_key_and_an_upstream_that_is_the_gateway_are_not_tried(doctor, model):
    assert "not set" in doctor({"upstream": {"api_key_env": "UNSET"}}, failing=["upstream", "start-up"])["upstream"]
    assert "own port" in doctor({"server": {"port": model.server_port}}, failing=["upstream"])["upstream"]
    assert not model.seen


def test_a_hook_that_loads_but_fails_is_caught(doctor, tmp_path):
    (tmp_path / "broken.py").write_text("def on_bootstrap(context):\n    context.nothing\n", encoding="utf-8")
    assert "AttributeError" in doctor({"bootstrap": {"hooks": ["broken.py"]}}, failing=["hooks"])["hooks"]


def test_an_unreadable_note_is_named(doctor, sample):
    (sample / "memory/舊筆記.md").write_bytes("除濕機".encode("big5"))
    assert "舊筆記.md cannot be read: it is not UTF-8" in doctor(failing=["workspace"])["workspace"]


@pytest.mark.slow
def test_a_workspace_that_cannot_take_memories_fails_unless_none_are_recorded(doctor, sample, tmp_path):
    (sample / "memory/gateway").touch()
    assert "memory.record" in doctor(state=tmp_path / "sqlite", failing=["workspace"])["workspace"]
    doctor({"memory": {"record": False}}, state=tmp_path / "sqlite", failing=[])


def test_an_empty_workspace_is_doubted(doctor, folder):
    assert doctor(workspace=folder.root, failing=[])["workspace"].startswith("warning")


@pytest.mark.slow
def test_a_model_folder_without_a_model_fails(doctor, folder):
    assert "search.model" in doctor({"search": {"meaning": True, "model": folder.root}}, failing=["model"])["model"]


@pytest.mark.slow
def test_a_client_whose_files_are_never_found_is_noticed(doctor, serve, sample):
    gateway = serve(sample)
    gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    assert doctor(failing=[])["clients"].startswith("ok")
    layout = "".join(f"[[{name}]] {text}" for name, text in sample_files().items())
    trace = gateway.trace(gateway.post(body("chat", KEY_QUESTION, layout)))
    for workspace in (sample, None):
        found = doctor(workspace=workspace, failing=[])["clients"]
        assert "found by their content: small talk is sent" in found
        assert trace.id in found
    trace = gateway.trace(gateway.post(body("chat", KEY_QUESTION, "[[MEMORY.md]] - A line of another file.")))
    assert "never found" in doctor(failing=[])["clients"]


@pytest.mark.slow
def test_a_known_client_that_changed_its_layout_fails_until_it_is_read_again(doctor, serve, sample):
    gateway = serve(sample)
    gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    changed = json.dumps(Agent().say(KEY_QUESTION)).replace("# Project Context", "Files").replace("## /home", "@ /home")
    changed = changed.replace("\\n", "\\n> ")
    gateway.trace(gateway.post(changed.encode()))
    assert "openclaw seems to embed" in doctor(failing=["clients"])["clients"]
    gateway.trace(gateway.post(Agent().say("And the stopcock?")))
    assert doctor(failing=[])["clients"].startswith("ok")


@pytest.mark.slow
def test_memory_that_never_arrives_is_noticed(doctor, serve, sample):
    gateway = serve(sample, {"search": {"threshold": 1}})
    trace = gateway.trace(gateway.post(Agent().say("Explain quicksort.")))
    assert doctor(failing=[])["clients"].startswith("ok")
    copies = [replace(trace, id=f"{n:024x}", entry=f"entry {n}") for n in range(ENOUGH_SEARCHES)]
    gateway.runtime.config.tenants["default"].traces.add(copies)
    assert "search.threshold" in doctor(failing=[])["clients"]
