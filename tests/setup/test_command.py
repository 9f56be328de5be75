"""What `gateway setup` does for any agent: ask, back up, apply, repeat, undo, and refuse."""

import codecs
import json
import shutil
import socket
import stat
import subprocess

import pytest

from tests.agent import SAMPLE

KEY = "sk-very-secret-key"
CONFIG = f"""// My assistant.
{{
  agents: {{defaults: {{model: 'local/m'}}}},
  models: {{
    providers: {{
      local: {{
        baseUrl: 'https://local.test/v1', // 自己的服务器
        apiKey: '{KEY}',
        models: [{{id: 'm', name: 'm'}},],
      }},
    }},
  }},
  channels: {{telegram: {{allowFrom: [111]}}}},
}}
"""
SAVED = {
    "plain": CONFIG.encode(),
    "bom and crlf": codecs.BOM_UTF8 + CONFIG.replace("\n", "\r\n").encode(),
    "no last line break": CONFIG.rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_second_run_changes_nothing_and_undo_gives_back_the_same_bytes(home, saved):
    config = home.write("openclaw", SAVED[saved])
    config.chmod(0o640)
    before = home.files()

    assert f"gateway serve --config {home.folder}" in home.set_up()
    assert home.values("openclaw")["models"]["providers"]["local"]["baseUrl"] == home.url("local/v1")
    assert "// 自己的服务器" in config.read_text(encoding="utf-8")
    assert config.read_bytes()[:3] == SAVED[saved][:3]
    after = home.files()
    assert "nothing was changed" in home.run("setup", "--yes")
    assert home.files() == after

    home.run("setup", "--undo")
    assert home.files() == before
    assert stat.S_IMODE(config.stat().st_mode) == 0o640
    assert "nothing to undo" in home.run("setup", "--undo")


def test_the_key_is_copied_only_into_a_private_backup_and_the_fallback_can_still_read_it(home):
    config = home.write("openclaw", CONFIG)
    assert KEY not in home.set_up()

    (backup,) = (file for file, data in home.files().items() if KEY.encode() in data and file != config)
    assert (backup.read_text(encoding="utf-8"), stat.S_IMODE(backup.stat().st_mode)) == (CONFIG, 0o600)
    assert config.read_text(encoding="utf-8").count(KEY) == 1
    values = home.values("openclaw")
    reference = values["models"]["providers"]["local-direct"]["apiKey"]
    script = values["secrets"]["providers"][reference["provider"]]["command"]
    answer = subprocess.check_output([script], input=json.dumps({"ids": [reference["id"]]}), text=True)
    assert json.loads(answer)["values"] == {reference["id"]: KEY}


def test_it_shows_the_change_and_the_audit_and_writes_nothing_when_declined(home):
    home.write("openclaw", CONFIG)
    shutil.copytree(SAMPLE, home.folder / ".openclaw/workspace")
    before = home.files()
    shown = home.run("setup", "OpenClaw", "--port", str(home.port), answer="n\n", status=1)
    assert f'models.providers.local.baseUrl = "{home.url("local/v1")}"' in shown
    assert "lines are always sent" in shown
    assert home.files() == before


def test_undo_after_an_edit_takes_out_only_its_own_change(home):
    config = home.write("openclaw", CONFIG)
    home.set_up()

    def edited(text):
        return text.replace("[111]", "[111, 222]").replace("My assistant", "Ours")

    config.write_text(edited(config.read_text(encoding="utf-8")), encoding="utf-8")
    assert "only setup's change" in home.run("setup", "--undo")
    assert config.read_text(encoding="utf-8") == edited(CONFIG)


def test_a_later_run_follows_the_agents_edits_and_keeps_the_users(home):
    config = home.write(
        "openclaw", CONFIG.replace("channels:", "commands: {ownerAllowFrom: [111, 222, 333]}, channels:")
    )
    home.set_up()
    settings = home.settings_file("openclaw")
    settings.write_text(settings.read_text().replace("- '222'\n", "") + "recall: {enabled: false} # mine\n")
    values = home.values("openclaw")
    values["models"]["providers"]["added"] = {"baseUrl": "https://added.test", "models": []}
    values["commands"]["ownerAllowFrom"] = [111, 222, 444]
    home.write("openclaw", values)

    home.run("setup", "--yes")
    found = home.settings("openclaw")
    assert [provider.url for provider in found.upstream.providers] == ["https://local.test", "https://added.test"]
    assert (found.owner, found.recall.enabled) == (("111", "444"), False)

    assert "your own edits" in home.run("setup", "--undo")
    assert "127.0.0.1" not in config.read_text()
    assert home.values("openclaw")["models"]["providers"]["added"]["baseUrl"] == "https://added.test"


@pytest.mark.parametrize(("refuses", "status"), [("*-direct*", 1), ("*", 0), ("nothing", 0)])
def test_a_change_that_the_installed_openclaw_refuses_is_taken_back(home, refuses, status):
    complaint = json.dumps({"valid": False, "issues": [{"path": "models.providers", "message": KEY}]})
    home.install("openclaw", f"""case "$(/bin/cat "$OPENCLAW_CONFIG_PATH")" in {refuses}) echo '{complaint}';; esac""")
    home.write("openclaw", CONFIG)
    before, shown = home.files(), home.set_up(status=status)
    assert ("refuses the change to models.providers" in shown) == (home.files() == before) == bool(status)
    assert KEY not in shown


def test_a_proxy_that_would_come_between_the_agent_and_the_gateway_is_pointed_out(home, monkeypatch):
    home.write("openclaw", CONFIG)
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    assert "Add 127.0.0.1 to NO_PROXY" in home.set_up()
    monkeypatch.setenv("NO_PROXY", "localhost,127.0.0.1")
    assert "NO_PROXY" not in home.set_up()


def test_a_linked_config_stays_a_link(home):
    real = home.write("dotfiles/openclaw.json", CONFIG)
    (home.folder / ".openclaw").mkdir()
    (link := home.folder / ".openclaw/openclaw.json").symlink_to(real)
    home.set_up()
    assert link.is_symlink()
    assert home.url("local") in real.read_text(encoding="utf-8")


def test_each_agent_gets_a_gateway_of_its_own(home, monkeypatch):
    monkeypatch.setattr("gateway.setup.service.Port.is_free", lambda _: True)
    home.write("openclaw", CONFIG)
    home.write("nanobot", {"providers": {"deepseek": {"apiKey": KEY}}})
    assert "Name one" in home.set_up(status=1)
    home.run("setup", "openclaw", "--yes")
    home.run("setup", "nanobot", "--yes")
    assert [home.settings(agent).server.port for agent in ("openclaw", "nanobot")] == [8787, 8788]


def test_other_commands_use_the_workspace_that_was_set_up(home):
    home.write("openclaw", CONFIG)
    (workspace := home.folder / ".openclaw/workspace").mkdir()
    home.set_up("--config", str(home.write("own.yaml", "search: {meaning: false}\n")))
    home.run("memory", "add", "The kettle is mended.")
    assert any("kettle" in file.read_text() for file in workspace.rglob("*.md"))


@pytest.mark.parametrize(
    ("agent", "content", "cause"),
    [
        ("openclaw", f"{{\n  apiKey: {KEY}\n}}", "not valid JSON at line 2"),
        ("openclaw", CONFIG[:150], "never closed"),
        ("openclaw", "", "it is empty"),
        ("openclaw", "[]", "does not hold keys and values"),
        ("openclaw", "[" * 9999, "more than 64 levels"),
        pytest.param("openclaw", " " * (1 << 20) + "{}", "larger than 1 MB", id="large"),
        ("openclaw", CONFIG.encode("utf-16"), "not in UTF-8"),
        ("openclaw", CONFIG.encode("gbk"), "not in UTF-8"),
        ("openclaw", "{models: {$include: './models.json5'}}", "$include"),
        ("openclaw", CONFIG.replace("'local/m'", "{primary: 'local/m', fallbacks: 'x/y'}"), "usual form"),
        ("nanobot", "{}", "No provider can go through"),
        ("hermes", f"model:\n\tapi_key: {KEY}\n", "line 2 (indent with spaces"),
    ],
)
def test_a_config_that_cannot_be_used_is_named_with_its_cause_and_left_alone(home, agent, content, cause):
    home.write(agent, content)
    before, shown = home.files(), home.set_up(status=1)
    assert cause in shown
    assert KEY not in shown
    assert home.files() == before


def test_a_missing_or_read_only_config_changes_nothing(home):
    assert "No agent was found" in home.set_up(status=1)
    assert "Run `hermes setup`" in home.set_up("hermes", status=1)
    config = home.write("openclaw", CONFIG)
    before = home.files()

    config.chmod(0o444)
    assert f"{config} is read-only" in home.set_up(status=1)
    assert home.files() == before


def test_a_port_in_use_is_named_and_a_free_one_is_taken(home):
    home.write("openclaw", CONFIG)
    with socket.create_server(("127.0.0.1", home.port)):
        assert f"Port {home.port} is passed over, because another program" in home.set_up()
    port = home.settings("openclaw").server.port
    assert port > home.port
    assert f":{port}/providers/" in home.values("openclaw")["models"]["providers"]["local"]["baseUrl"]


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "[::1]"])
def test_a_provider_at_the_gateways_port_is_never_routed_to_itself(home, host):
    home.write("openclaw", CONFIG.replace("https://local.test", f"http://{host}:{home.port}"))
    before = home.files()
    assert "models.providers.local.baseUrl already points at it" in home.set_up()
    settings = home.settings("openclaw")
    assert settings.server.port != home.port
    assert settings.upstream.providers[0].url.endswith(f":{home.port}")
    home.run("setup", "--undo")
    assert home.files() == before

    own = home.write("own.yaml", f"server: {{port: {home.port}}}")
    assert "already points at this gateway" in home.run("setup", "--yes", "--config", str(own), status=1)
