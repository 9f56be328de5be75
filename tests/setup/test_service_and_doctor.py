"""The per-user service, through stand-ins for the service managers, and `doctor`'s check of the wiring."""

import os
import plistlib
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from gateway.doctor.clients import check_agents
from gateway.setup import apply
from gateway.setup.service import Port, Systemd
from tests import rig
from tests.agent import body

ANALYZE = shutil.which("systemd-analyze")
# Each stand-in logs its arguments, and keeps in a file whether the service runs.
MANAGER = """#!/bin/sh
echo "$*" >> "$0.log"
case "$*" in
  *restart*|bootstrap*) [ ! -e "$0.broken" ] || { echo "Unit is masked." >&2; exit 1; }; echo on > "$0.state" ;;
  *disable*|bootout*) : > "$0.state" ;;
  *is-active*|print*context-gateway*) [ -s "$0.state" ] ;;
esac
"""


def configure(home, url="https://a.test/v1"):
    providers = {"a": {"baseUrl": url, "apiKey": "${KEY}", "models": [{"id": "m", "name": "m"}]}}
    return home.write("openclaw", {"agents": {"defaults": {"model": "a/m"}}, "models": {"providers": providers}})


@pytest.fixture
def manager(home, monkeypatch):
    def install(name):
        (program := Path(os.environ["PATH"], name)).parent.mkdir()
        program.write_text(MANAGER)
        program.chmod(0o755)
        state = program.with_suffix(".state")

        def is_running():
            return state.exists() and state.stat().st_size

        monkeypatch.setattr(Port, "ask", lambda *_: "ours" if is_running() else "nothing")
        monkeypatch.setattr(Port, "is_free", lambda _: not is_running())
        return program

    return install


def orders(program):
    lines = program.with_suffix(".log").read_text().splitlines()
    return [line for line in lines if not any(word in line for word in ("is-active", "show-environment", "print"))]


def test_systemd_starts_the_gateway_at_login_until_the_undo(home, manager, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:7890")
    monkeypatch.setenv("ALL_PROXY", "socks5://me:secret@127.0.0.1:7890")
    configure(home)
    before, systemctl, name = home.files(), manager("systemctl"), "context-gateway-openclaw.service"

    assert "secret" not in home.set_up()
    file = home.folder / ".config/systemd/user" / name
    unit = file.read_text()
    assert f'"serve" "--config" "{home.settings_file("openclaw")}"' in unit
    assert {"Restart=always", "WantedBy=default.target", 'Environment="HTTPS_PROXY=http://127.0.0.1:7890"'} <= set(
        unit.splitlines()
    )
    assert "ALL_PROXY=socks5://me:secret@" in unit
    assert file.stat().st_mode & 0o077 == 0
    assert "nothing was changed" in home.set_up()
    monkeypatch.setenv("HF_HUB_DISABLE_XET", "1")
    home.set_up()
    assert 'Environment="HF_HUB_DISABLE_XET=1"' in file.read_text()
    home.run("setup", "--undo")

    start = ["--user daemon-reload", f"--user enable {name}", f"--user restart {name}"]
    assert orders(systemctl) == [*start, *start, f"--user disable --now {name}"]
    assert home.files() == before


def test_systemd_accepts_a_unit_with_an_awkward_path(home, need):
    service = Systemd("openclaw")
    unit = home.write(service.file.name, service.definition(Path('/我的 "notes"/100%/$x.yaml'), {"NO_PROXY": "a b"}))
    done = subprocess.run(
        [need(ANALYZE, "systemd-analyze"), "verify", "--man=no", str(unit)], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert r'"/我的 \"notes\"/100%%/$$x.yaml"' in unit.read_text(encoding="utf-8")


def test_launchd_starts_the_gateway_at_login_until_the_undo(home, manager):
    configure(home)
    before, launchctl, domain = home.files(), manager("launchctl"), f"gui/{os.getuid()}"
    home.set_up()
    file = home.folder / "Library/LaunchAgents/context-gateway.openclaw.plist"
    job = plistlib.loads(file.read_bytes())
    assert (job["RunAtLoad"], job["KeepAlive"], job["ProgramArguments"][0]) == (True, True, sys.executable)
    assert job["ProgramArguments"][-3:] == ["serve", "--config", str(home.settings_file("openclaw"))]
    home.run("setup", "--undo")
    assert orders(launchctl) == [f"bootstrap {domain} {file}", f"bootout {domain}/{job['Label']}"]
    assert home.files() == before


def test_a_service_that_fails_or_stays_silent_leaves_everything_as_it_was(home, manager, monkeypatch):
    configure(home)
    before, systemctl = home.files(), manager("systemctl")
    systemctl.with_suffix(".broken").touch()
    assert "Unit is masked" in home.set_up(status=1)
    systemctl.with_suffix(".broken").unlink()
    monkeypatch.setattr(Port, "ask", lambda *_: "nothing")
    monkeypatch.setattr(apply, "START_SECONDS", -1)
    assert "journalctl" in home.set_up(status=1)
    assert "disable --now" in orders(systemctl)[-1]
    assert home.files() == before


def test_no_service_asks_nothing_of_the_service_manager(home, manager):
    configure(home)
    systemctl = manager("systemctl")
    assert "gateway serve --config" in home.set_up("--no-service")
    assert not systemctl.with_suffix(".log").exists()


def found(verdict):
    return " ".join(finding.message for finding in check_agents(8787) if finding.verdict == verdict)


def test_doctor_follows_the_wiring_from_the_agents_config_to_its_last_request(home, model):
    config = configure(home, model.url)
    original = config.read_bytes()
    assert "OpenClaw: It bypasses the gateway" in found("warning")

    rig.write_settings(settings := home.folder / "gateway.yaml", {})
    home.set_up("--config", str(settings))
    assert "Nothing answers" in found("failed")
    assert "sent nothing since setup" in found("skipped")
    session = home.write(".openclaw/agents/main/sessions/one.jsonl", "{}")
    os.utime(session, (time.time() + 5,) * 2)
    assert "the gateway has seen no request since setup" in found("warning")

    with ExitStack() as running:
        gateway = running.enter_context(rig.in_thread(model, settings, {}))
        running.enter_context(pytest.MonkeyPatch.context()).setattr(Port, "ask", asking(gateway))
        gateway.trace(gateway.client.post("/providers/a/v1/chat/completions", json=body("chat", "Count.")))
        assert found("warning") + found("failed") == ""
        assert "Its last request came through" in home.run("doctor")

        os.utime(session, (time.time() + 3600,) * 2)
        assert "the gateway has seen no request since" in found("warning")
        config.write_bytes(original)
        assert "sends a past the gateway" in home.run("doctor", status=1)


def asking(gateway, ask=Port.ask):
    """Returns the real probe, aimed at the port that the test's gateway was given."""
    port = int(gateway.url.rpartition(":")[2])

    return lambda own, receipt: ask(Port(own.host, port), receipt)


def test_doctor_tells_another_program_on_the_port_from_the_gateway(home, model):
    configure(home)
    home.set_up()
    settings = home.settings_file("openclaw")
    settings.write_text(settings.read_text().replace(str(home.port), str(model.server_port)))
    assert "Another program or gateway answers" in found("failed")
