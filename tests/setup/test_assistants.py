"""Each agent of OpenClaw, and each profile of Hermes, gets its own workspace, and only its true owners."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.setup.configs import openclaw, provider

URL = "https://a.test/v1"


def write_openclaw(home, agents=None, folders=(), **more):
    config = openclaw("a/m", {"a": provider(URL)}, **more)
    config["agents"] |= agents or {}
    for folder in folders:
        (home.folder / ".openclaw" / folder).mkdir(parents=True, exist_ok=True)
    return home.write("openclaw", config)


def workspaces(home):
    """Returns the folder that each of OpenClaw's agents has in the gateway's settings."""
    settings, found = home.settings("openclaw"), {}
    for name, section in (("", settings), *settings.agents.items()):
        folder = section.workspace and section.workspace.relative_to(home.folder / ".openclaw").as_posix()
        found |= dict.fromkeys(section.agent_ids or [name], folder)
    return found


ROSTERS = [
    ({"list": [{"id": "Home"}]}, {"home": "workspace"}),
    ({"list": [{"id": "main"}, {"id": "My Shop"}]}, {"main": "workspace", "my-shop": "workspace-my-shop"}),
    ({"list": [{"id": "shop"}, {"id": "main"}]}, {"shop": "workspace", "main": "workspace-main"}),
    ({"list": [{"id": "default"}, {"id": "b", "default": True}]}, {"b": "workspace", "default": "workspace-default"}),
    ({"ownership": "explicit", "entries": {"b": {}, "main": {}}}, {"main": "workspace-main", "b": "workspace-b"}),
    (
        {"entries": {"main": {}, "b": {"workspace": "~/.openclaw/workspace/"}, "c": {"workspace": "~/.openclaw/笔记"}}},
        {"main": "workspace", "b": "workspace", "c": "笔记"},
    ),
    ({"list": [{"id": "main"}, {"id": "new"}]}, {"main": "workspace", "new": None}),
]


@pytest.mark.parametrize(("agents", "wanted"), ROSTERS)
def test_each_of_openclaws_agents_gets_the_folder_that_openclaw_gives_it(home, agents, wanted):
    write_openclaw(home, agents, filter(None, wanted.values()))
    home.set_up()
    assert workspaces(home) == wanted


def test_a_later_run_follows_the_agents_and_never_passes_a_workspace_on(home):
    folders = ("workspace", "workspace-b", "workspace-c")
    write_openclaw(home, {"list": [{"id": "main"}, {"id": "b"}]}, folders)
    home.set_up()
    write_openclaw(home, {"list": [{"id": "c", "workspace": "~/.openclaw/workspace-c"}]})
    home.set_up()
    assert workspaces(home) == {"main": "workspace", "c": "workspace-c"}


def test_an_agents_own_models_and_model_list_are_routed(home):
    shop = {"id": "shop", "agentDir": "~/shop", "model": "own/m", "heartbeat": {"model": "deepseek/cheap"}}
    write_openclaw(home, {"list": [{"id": "main"}, shop]})
    own = {"own": provider("https://own.test/v1"), "a": provider(URL), "unused": provider("https://unused.test")}
    home.write("shop/models.json", {"providers": own})
    home.write(".openclaw/agents/main/agent/models.json", {"providers": {"a": provider(URL)}})
    before = home.files()
    home.set_up()

    urls = {name: entry["baseUrl"] for name, entry in home.values("shop/models.json")["providers"].items()}
    assert urls == {"own": home.url("own/v1"), "a": home.url("a/v1"), "unused": "https://unused.test"}
    assert home.values(".openclaw/agents/main/agent/models.json")["providers"]["a"]["baseUrl"] == home.url("a/v1")
    assert home.values("openclaw")["models"]["providers"]["deepseek"]["baseUrl"] == home.url("deepseek")
    home.run("setup", "--undo")
    assert home.files() == before


def write_hermes(home, folder, variables=""):
    home.write(f"{folder}/config.yaml", f"model: {{default: m, provider: custom, base_url: '{URL}'}}\n")
    home.write(f"{folder}/.env", variables)
    home.write(f"{folder}/memories/MEMORY.md", "")


def hermes_url(home, folder):
    return home.values(f"{folder}/config.yaml")["model"]["base_url"].removeprefix(f"http://127.0.0.1:{home.port}")


def test_each_of_hermess_profiles_gets_its_own_workspace_url_and_owner(home):
    write_hermes(home, ".hermes", "TELEGRAM_ALLOWED_USERS=111")
    write_hermes(home, ".hermes/profiles/work", "SLACK_ALLOWED_USERS=U1,U2")
    before = home.files()
    home.set_up()

    assert hermes_url(home, ".hermes") == "/agents/default/providers/custom/v1"
    assert hermes_url(home, ".hermes/profiles/work") == "/agents/work/providers/custom/v1"
    settings = home.settings("hermes")
    work = settings.agents["work"]
    assert (settings.owner, settings.unnamed_sender, work.owner, work.unnamed_sender) == (
        ("111",),
        "owner",
        (),
        "guest",
    )
    assert work.workspace == home.folder / ".hermes/profiles/work/memories"
    home.run("setup", "--undo")
    assert home.files() == before


@pytest.mark.parametrize("runs_again", [False, True])
def test_a_profile_cloned_from_a_routed_one_gets_its_own_url_and_is_undone(home, runs_again):
    write_hermes(home, ".hermes")
    home.set_up()
    shutil.copytree(shutil.copytree(home.folder / ".hermes", home.folder / "copy"), home.folder / ".hermes/profiles/b")
    if runs_again:
        home.set_up()
        assert hermes_url(home, ".hermes/profiles/b") == "/agents/b/providers/custom/v1"
    home.run("setup", "--undo")
    assert hermes_url(home, ".hermes") == hermes_url(home, ".hermes/profiles/b") == URL


OWNERS = [
    ({"telegram": {"allowFrom": ["tg:111", 111], "groupAllowFrom": ["999"]}}, [], ("111",)),
    ({"telegram": {"allowFrom": [111]}, "discord": {"dm": {"allowFrom": ["222", "333"]}}}, [], ("111",)),
    ({"telegram": {"allowFrom": [111, 222]}, "signal": {"allowFrom": ["+1"]}}, ["telegram:222"], ("222",)),
    ({"telegram": {"allowFrom": [111, 222]}}, ["*"], ()),
    ({"telegram": {"allowFrom": [111, "*"]}}, [], ()),
    ({"telegram": {"allowFrom": [111, "${UNSET}"]}}, [], ()),
    ({"telegram": {"allowFrom": [111], "dmPolicy": "open"}}, [], ()),
    ({"telegram": {"allowFrom": [111], "enabled": False}}, [], ()),
    ({"telegram": {"allowFrom": [111], "accounts": {"b": {"allowFrom": [222]}}}}, [], ()),
    ({"whatsapp": {"allowFrom": ["accessGroup:me"]}}, [], ("+15550100",)),
    ({"whatsapp": {"allowFrom": ["accessGroup:me", "accessGroup:server"]}}, [], ()),
    ({"feishu": {"dmPolicy": "pairing"}}, [], ("ou_4",)),
    ({"feishu": {"allowFrom": ["ou_5"]}}, [], ()),
    ({"line": {"allowFrom": ["U1"]}}, [], ()),
]


@pytest.mark.parametrize(("channels", "declared", "wanted"), OWNERS)
def test_openclaws_owners_are_those_it_names_or_a_channels_only_sender(home, channels, declared, wanted):
    groups = {"me": {"members": {"whatsapp": ["+15550100"]}}, "server": {"type": "discord.channelAudience"}}
    write_openclaw(home, {}, ["state"], channels=channels, accessGroups=groups, commands={"ownerAllowFrom": declared})
    home.write(".openclaw/credentials/line-default-allowFrom.json", {"allowFrom": ["U2"]})
    with closing(sqlite3.connect(home.folder / ".openclaw/state/openclaw.sqlite")) as store, store:
        store.execute("CREATE TABLE channel_pairing_allow_entries AS SELECT 'feishu' AS channel_key, 'ou_4' AS entry")
    home.set_up()
    assert home.settings("openclaw").owner == wanted


def test_the_only_sender_of_an_account_owns_only_the_agent_that_it_is_bound_to(home):
    channels = {
        "telegram": {"accounts": {"default": {"allowFrom": [111]}, "hers": {"allowFrom": [222]}}},
        "signal": {"allowFrom": ["+2"]},
    }
    matches = [{"channel": "telegram", "accountId": "hers"}, {"channel": "signal"}]
    bindings = [{"agentId": "partner", "match": match} for match in matches]
    write_openclaw(home, {"list": [{"id": "main"}, {"id": "partner"}]}, channels=channels, bindings=bindings)
    home.set_up()
    settings = home.settings("openclaw")
    assert (settings.owner, settings.agents["partner"].owner) == (("111",), ("222", "+2"))


def test_it_asks_which_of_several_senders_are_owners_and_keeps_the_answer(home):
    write_openclaw(home, channels={"telegram": {"allowFrom": [111, 222, 333]}})
    shown = home.run("setup", "--port", str(home.port), answer="999\n222，333\ny\n")
    assert "Type ids from the list" in shown
    assert "nothing was changed" in home.run("setup")
    assert home.settings("openclaw").owner == ("222", "333")


@pytest.mark.parametrize(("listed", "wanted"), [(["111", "222"], ()), (["222"], ("222",))])
def test_owners_that_an_earlier_setup_guessed_go_unless_the_user_has_chosen_among_them(home, listed, wanted):
    write_openclaw(home, channels={"telegram": {"allowFrom": [111, 222]}})
    home.set_up()
    receipt, settings = next(home.folder.rglob("receipt.json")), home.settings_file("openclaw")
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"senders": ["111", "222"]}))
    settings.write_text(settings.read_text().replace("owner: []", f"owner: {listed}"))
    home.set_up()
    home.set_up()
    assert home.settings("openclaw").owner == wanted


NANOBOT, HERMES = ".nanobot/config.json", ".hermes/config.yaml"
UNNAMED = [
    ({NANOBOT: {"telegram": {"allowFrom": ["1"]}, "qq": {"allow_from": ["2"]}}}, "owner"),
    ({NANOBOT: {"websocket": {"allowFrom": ["*"]}, "qq": {"enabled": False, "allowFrom": ["*"]}}}, "owner"),
    ({NANOBOT: {"websocket": {"host": "0.0.0.0", "allowFrom": ["*"]}}}, "guest"),
    ({NANOBOT: {"telegram": {"allowFrom": ["1", "2"]}}}, "guest"),
    ({NANOBOT: {"slack": {"enabled": True, "dm": {"policy": "open"}}}}, "guest"),
    ({NANOBOT: {"qq": {"allowFrom": ["1"]}}, ".nanobot/pairing.json": {"approved": {"qq": ["2"]}}}, "guest"),
    ({HERMES: "", ".hermes/.env": "TELEGRAM_ALLOWED_USERS=1\nTELEGRAM_GROUP_ALLOWED_USERS=9"}, "owner"),
    ({HERMES: "", ".hermes/.env": "TELEGRAM_ALLOWED_USERS=1\nGATEWAY_ALLOWED_USERS=2"}, "guest"),
    ({HERMES: "", ".hermes/.env": "GATEWAY_ALLOW_ALL_USERS=true"}, "guest"),
    ({HERMES: "platforms: {wecom: {extra: {allow_from: [a, b]}}}"}, "guest"),
    ({HERMES: "", ".hermes/platforms/pairing/signal-approved.json": {"1": {}, "2": {}}}, "guest"),
]


def write_unnamed(home, files):
    for name, content in files.items():
        if name == NANOBOT:
            home.write(name, {"providers": {"deepseek": {"apiKey": "k"}}, "channels": content})
        else:
            home.write(name, f"model: {{default: m, base_url: '{URL}'}}\n{content}" if name == HERMES else content)
    return "nanobot" if NANOBOT in files else "hermes"


@pytest.mark.parametrize(("files", "wanted"), UNNAMED)
def test_where_several_may_write_a_request_that_names_nobody_is_a_guests(home, files, wanted):
    agent = write_unnamed(home, files)
    home.set_up()
    assert home.settings(agent).unnamed_sender == wanted


def test_the_user_may_share_the_notes_with_all_who_write(home):
    write_unnamed(home, {NANOBOT: {"telegram": {"allowFrom": ["1", "2"]}}})
    home.run("setup", "--port", str(home.port), answer="y\ny\n")
    assert "nothing was changed" in home.set_up()
    assert home.settings("nanobot").unnamed_sender == "owner"
