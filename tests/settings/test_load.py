import re

import pytest
import yaml

from gateway.errors import SettingsError
from gateway.resources import BUNDLED
from gateway.settings import Settings
from gateway.settings.load import load_settings
from gateway.settings.reference import reference


@pytest.fixture
def load(tmp_path):
    def from_text(text, **flags):
        (tmp_path / "g.yaml").write_bytes(text.encode())
        return load_settings(tmp_path / "g.yaml", **flags)

    return from_text


def test_the_reference_file_is_current_and_holds_the_defaults():
    assert (BUNDLED / "config/gateway.yaml").read_text(encoding="utf-8") == reference()
    assert load_settings(BUNDLED / "config/gateway.yaml") == Settings()


def test_each_commented_setting_loads_alone_once_its_mark_is_deleted(load):
    keys = [line for line in reference().splitlines() if not line.lstrip().startswith("# ")]
    commented = [number for number, line in enumerate(keys) if "#" in line]
    assert len(commented) > 50
    for number in commented:
        assert load("\n".join([*keys[:number], keys[number].replace("#", "", 1), *keys[number + 1 :]])) == Settings()


def test_the_fixed_keys_have_their_defaults():
    values = yaml.safe_load(re.sub(r"(?m)^( *)#(?=\w)", r"\1", reference()))
    fixed = {
        "upstream": {"url": None, "api_key_env": None},
        "bootstrap": {"casual_light": True, "hooks": ["index_memory"]},
        "search": {"enabled": True, "budget_tokens": 1000},
        "recall": {"enabled": True, "probability": 0.15},
        "memory": {"mode": "auto", "record": "auto", "print_hint": False},
        "forget": {"strategy": "balanced"},
    }
    assert {name: {key: values[name][key] for key in keys} for name, keys in fixed.items()} == fixed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nsearch:\n  budget_token: 5\n", r"g\.yaml, line 3: search\.budget_token .* Did you mean budget_tokens\?"),
        ("serach: {}\n", r"line 1: .* Did you mean search\?"),
        ("probability: 0.2\n", r"Did you mean recall\.probability\?"),
        ("memory:\n  mode: agent_contrl\n", r"line 2: memory\.mode .* Did you mean agent_control\?"),
        ("recall:\n  probability: 0.9\n", r"line 2: recall\.probability .* 0\.5"),
        ("search:\n  enabled: true\n  enabled: false\n", r"line 3: enabled is already set on line 2"),
        ("search: {}\nSearch: {}\n", r"line 2: search is already set"),
        ("search:\n\tenabled: true\n", r"line 2: .*not tabs"),
        ("search: true\n", r"line 1: search .*should hold keys"),
        ("- a\n", r"line 1: settings are `key: value`"),
        ("upstream:\n  url: api.openai.com\n", r"line 2: upstream\.url .*https://"),
        ("clients:\n  a:\n    marks: ['(']\n", r"line 3: clients\.a\.marks\.0 .*regular expression"),
        ("clients:\n  a:\n    files: {header: x}\n", r"line 3: .*\(\?P<path>"),
        ("clients:\n  a:\n    mark: x\n", r"line 3: .*Did you mean marks\?"),
        ("tenants:\n  ann: {key_hashes: ['sha256:…']}\n", r"line 2: .*as `gateway key` prints it"),
        ("a: &a [*a]\n", r"more than .* levels"),
        ("a: " + "[" * 5000, r"more than 32 levels"),
        ("#" * (1 << 21), r"larger than 1 MB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_gets_its_line_and_the_nearest_choice(load, text, message):
    with pytest.raises(SettingsError, match=message):
        load(text)


def test_a_key_in_place_of_its_hash_is_not_repeated(load):
    with pytest.raises(SettingsError, match=r"line 3: a name under limits\.keys .*`gateway key`") as error:
        load("limits:\n  keys:\n    sk-abc123: 5\n")
    assert "abc123" not in str(error.value)


def test_a_key_in_the_wrong_place_is_not_repeated(load):
    with pytest.raises(SettingsError, match="not the key itself") as error:
        load("upstream:\n  api_key_env: sk-abc123\n")
    assert "abc123" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsearch:\r\n  budget_tokens: 1500\r\n\r\nmemory: {mode: both, record: false}\r\n",
        "Search:\n  Budget-Tokens: 1,500\nMEMORY:\n  Mode: Both\n  record: Off\nrecall:\n",
        "---\nsearch: {budget_tokens: '1500'}  # a comment\nmemory: {mode: BOTH, record: no}\n"
        "bootstrap: {hooks: index_memory}\n",
    ],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(load, text):
    assert load(text) == load("search: {budget_tokens: 1500}\nmemory: {mode: both, record: false}")


def test_words_that_yaml_takes_for_other_types_stay_words(load):
    settings = load("bootstrap:\n  casual_phrases: [no, on, 88]\n  options: {a: {size: 3, quiet: yes}}\nowner: 007\n")
    assert settings.bootstrap.casual_phrases == ("no", "on", "88")
    assert (settings.owner, settings.bootstrap.options) == (("007",), {"a": {"size": 3, "quiet": True}})


def test_paths_start_at_the_file_and_flags_win(load, tmp_path, monkeypatch):
    text = "workspace: w\nupstream: {url: 'http://a.test/x/'}\nbootstrap: {hooks: [h.py]}\n"
    settings = load(text)
    assert (settings.workspace, settings.bootstrap.hooks) == (tmp_path / "w", (str(tmp_path / "h.py"),))
    assert settings.upstream.url == "http://a.test/x"
    monkeypatch.chdir(tmp_path.parent)
    settings = load(text, workspace="v", upstream="http://b.test")
    assert (settings.workspace, settings.upstream.url) == (tmp_path.parent / "v", "http://b.test/v1")


def test_a_wrong_flag_is_named():
    with pytest.raises(SettingsError, match=r"^--port: "):
        load_settings(port=99999)


def test_a_setting_loads_as_messages_print_it(load):
    typed = "search.enabled: false\nupstream.prices.read: 0.5\nbootstrap.hooks: []\nsearch:\n  budget_tokens: 9\n"
    nested = "search: {enabled: false, budget_tokens: 9}\nupstream: {prices: {read: 0.5}}\nbootstrap: {hooks: []}"
    assert load(typed) == load(nested) != Settings()
    with pytest.raises(SettingsError, match="line 3: enabled is already set under search"):
        load("search:\n  enabled: true\nsearch.enabled: false")
    with pytest.raises(SettingsError, match=r"line 2: search\.enabeld is not a setting\. Did you mean enabled"):
        load("preset: lean\nsearch.enabeld: false")
