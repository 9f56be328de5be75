"""Whatever became of the config since setup, the undo leaves an agent that works without the gateway."""

import json

import pytest
import yaml

from tests.setup.configs import KEY, openclaw, provider

URL = "https://a.test/v1"


@pytest.fixture
def config(home):
    file = home.write("openclaw", openclaw({"primary": "local/m"}, {"local": provider(URL, apiKey=KEY)}))
    home.set_up()
    return file


def edit(file, *replacements):
    text = file.read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)


def assert_it_goes_direct(home):
    """Each model that the config names has a provider, at its own URL, whose key can still be read."""
    values = home.values("openclaw")
    model = values["agents"]["defaults"]["model"]
    for reference in (model["primary"], *model.get("fallbacks", ())):
        entry = values["models"]["providers"][reference.partition("/")[0]]
        assert entry["baseUrl"] == URL
        if isinstance(entry["apiKey"], dict):
            script = values["secrets"]["providers"][entry["apiKey"]["provider"]]["command"]
            assert script in map(str, home.files())
    assert not list(home.folder.rglob("*.backup"))


EDITS = {
    "a renamed provider": [('"local":', '"home":'), ('"local/m"', '"home/m"')],
    "every mention renamed": [('"local', '"home')],
    "a switch to the twin": [('"local/m"', '"local-direct/m"')],
    "a switch to a twin that was edited": [('"local/m"', '"local-direct/m"'), ('"api":', '"maxTokens": 9, "api":')],
    "a switch to the twin of a renamed provider": [('"local":', '"home":'), ('"local/m"', '"local-direct/m"')],
    "another name for this machine": [("127.0.0.1", "localhost")],
}


@pytest.mark.parametrize("runs_again", [0, 1, 2])
@pytest.mark.parametrize("name", EDITS)
def test_openclaw_goes_direct_after(home, config, name, runs_again):
    edit(config, *EDITS[name])
    primary = home.values("openclaw")["agents"]["defaults"]["model"]["primary"]
    for _ in range(runs_again):
        home.set_up()
        values = home.values("openclaw")
        assert values["agents"]["defaults"]["model"]["primary"] == primary
        url = values["models"]["providers"][primary.partition("/")[0]]["baseUrl"]
        assert (url == URL) == ("-direct" in primary)
    home.run("setup", "--undo")
    assert_it_goes_direct(home)


def test_a_switch_to_the_twin_is_undone_to_the_provider_that_it_repeated(home, config):
    edit(config, *EDITS["a switch to the twin"])
    assert "model.primary is now local/m" in home.run("setup", "--undo")
    assert home.values("openclaw") == openclaw({"primary": "local/m"}, {"local": provider(URL, apiKey=KEY)})


def test_an_agent_that_was_added_with_the_twin_gets_its_provider(home, config):
    values = home.values("openclaw")
    values["agents"]["list"] = [{"id": "b", "model": "local-direct/m", "heartbeat": {"model": "local-direct/m"}}]
    home.write("openclaw", values)
    home.run("setup", "--undo")
    assert home.values("openclaw")["agents"]["list"] == [
        {"id": "b", "model": "local/m", "heartbeat": {"model": "local/m"}}
    ]


def test_the_gateway_and_the_backup_stay_until_nothing_points_at_them(home, config):
    values = home.values("openclaw")
    values["models"]["providers"]["mine"] = provider(f"http://localhost:{home.port}/v1")
    home.write("openclaw", values)
    assert "still point at the gateway: models.providers.mine.baseUrl" in home.run("setup", "--undo", status=1)
    assert list(home.folder.rglob("*.backup"))
    assert home.settings("openclaw").upstream.providers

    edit(config, (f"http://localhost:{home.port}/v1", URL))
    home.run("setup", "--undo")
    assert_it_goes_direct(home)


def test_a_model_list_that_openclaw_wrote_since_setup_goes_direct_too(home, config):
    copy = home.write(".openclaw/agents/main/agent/models.json", home.values("openclaw")["models"])
    assert "nothing was changed" in home.set_up()
    home.run("setup", "--undo")
    assert json.loads(copy.read_text())["providers"]["local"]["baseUrl"] == URL


def test_nanobot_goes_direct_after_it_saved_its_keys_in_another_spelling(home):
    defaults = {"model": "m", "provider": "custom", "fallback_models": []}
    custom = {"api_key": "${KEY}", "api_base": URL}
    config = home.write("nanobot", {"agents": {"defaults": defaults}, "providers": {"custom": custom}})
    home.set_up()
    edit(config, ("api_base", "apiBase"), ("fallback_models", "fallbackModels"))
    home.set_up()
    home.run("setup", "--undo")
    values = home.values("nanobot")
    assert {entry["apiBase"] for entry in values["providers"].values()} == {URL}
    assert {each["provider"] for each in values["agents"]["defaults"]["fallbackModels"]} <= values["providers"].keys()


@pytest.mark.parametrize("chosen", ["custom", "gateway-direct", "custom:gateway-direct"])
def test_hermes_goes_direct_after_it_saved_its_config_again(home, chosen):
    home.write("hermes", f"model:\n default: m\n provider: custom\n base_url: >-\n  {URL}\n")
    home.set_up()
    values = home.values("hermes")
    values["model"]["provider"] = chosen
    home.write("hermes", yaml.safe_dump(values, indent=4))
    home.run("setup", "--undo")
    values = home.values("hermes")
    assert values["model"]["base_url"] == URL
    assert ("providers" in values) == (chosen != "custom")
