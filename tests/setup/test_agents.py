"""What is read from each agent's config, what is changed in it, and which providers stay direct."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.setup.configs import openclaw, provider

CLAUDE = "anthropic/claude-opus-5"
RESPONSES = {"supportedApis": ["responses", "chat_completions"], "preferredApi": "responses"}


def upstreams(home, agent):
    return {each.name: each.url for each in home.settings(agent).upstream.providers}


def test_openclaw_keeps_its_names_and_variables_and_gets_the_flags_that_its_hosts_implied(home):
    providers = {
        "openrouter": provider("https://openrouter.ai/api/v1", "anthropic/claude-opus-5", "shared"),
        "Deep Seek": provider("https://api.deepseek.com", "shared"),
        "本地": provider("http://localhost:1234/${VERSION}"),
        "远程": provider("https://far.test/v1"),
    }
    providers["Deep Seek"]["models"][0]["compat"] = {"thinkingFormat": "mine"}
    home.write("openclaw", openclaw({"primary": "openrouter/shared", "fallbacks": ["本地/m"]}, providers))
    home.set_up()

    found = home.values("openclaw")
    now = found["models"]["providers"]
    assert [now[name]["baseUrl"] for name in providers] == [
        home.url(path) for path in ("openrouter/api/v1", "deep-seek", "provider/${VERSION}", "provider-2/v1")
    ]
    assert upstreams(home, "openclaw")["provider-2"] == "https://far.test"
    assert [model["compat"].get("cacheControlFormat") for model in now["openrouter"]["models"]] == ["anthropic", None]
    flags = {"thinkingFormat": "mine", "requiresReasoningContentOnAssistantMessages": True}
    assert now["Deep Seek"]["models"][0]["compat"] == flags | {"supportsUsageInStreaming": False}
    assert "compat" not in now["本地"]["models"][0]
    assert now["openrouter-direct"] == provider("https://openrouter.ai/api/v1", "shared", api="openai-completions")
    assert found["agents"]["defaults"]["model"]["fallbacks"] == ["openrouter-direct/shared", "本地/m"]


def test_openclaws_built_in_models_are_routed_one_by_one_with_all_that_its_catalog_says(home):
    model = {
        "id": "claude-x",
        "reasoning": True,
        "input": ["text", "image"],
        "compat": {"codeMode": "preferred", "internal": 1},
    }
    catalog = {"modelCatalog": {"providers": {"anthropic": {"models": [model]}}}}
    home.write(".openclaw/extensions/anthropic/openclaw.plugin.json", catalog)
    config = openclaw("opus", auth={"profiles": {"anthropic:mine": {"provider": "anthropic", "mode": "api_key"}}})
    config["agents"]["defaults"]["models"] = {"anthropic/claude-x": {"alias": "Opus"}}
    home.write("openclaw", config)
    logins = json.dumps({"profiles": {"anthropic:mine": {"type": "api_key", "key": "sk-stored"}}})
    with closing(sqlite3.connect(database := home.write(".openclaw/state/openclaw.sqlite", ""))) as store, store:
        store.execute("CREATE TABLE config_machine_state (state_key, value_json)")
        store.execute("INSERT INTO config_machine_state VALUES ('authProfiles.store', ?)", [logins])
    before = home.files()
    home.set_up()

    now = home.values("openclaw")["models"]["providers"]
    added = {"name": "claude-x", "baseUrl": home.url("anthropic"), "compat": {"codeMode": "preferred"}}
    assert now["anthropic"]["models"] == [model | added]
    assert now["anthropic-direct"]["baseUrl"] == "https://api.anthropic.com"
    assert [file for file, data in home.files().items() if b"sk-stored" in data] == [database]
    asked = json.dumps({"ids": [now["anthropic-direct"]["apiKey"]["id"]]})
    assert "sk-stored" in subprocess.check_output([next(home.folder.rglob("read-key"))], input=asked, text=True)
    assert now["anthropic"]["request"] == {"allowPrivateNetwork": True}
    assert "request" not in now["anthropic-direct"]
    plugin = home.values(".openclaw/extensions/context-gateway/openclaw.plugin.json")
    assert plugin["providerEndpoints"] == [{"endpointClass": "anthropic-public", "baseUrls": [home.url("anthropic")]}]
    home.run("setup", "--undo")
    assert home.files() == before


@pytest.mark.parametrize(
    "script",
    ['exec node "$basedir/../home/my tools/openclaw/openclaw.mjs"', ': "$HOME/my tools/openclaw/dist/entry.js"'],
)
def test_openclaws_catalog_is_found_behind_a_script_that_starts_it(home, script):
    catalog = {"modelCatalog": {"providers": {"anthropic": {"models": [{"id": "claude-opus-5", "reasoning": True}]}}}}
    home.write("my tools/openclaw/dist/extensions/anthropic/openclaw.plugin.json", catalog)
    home.install("openclaw", script)
    home.write("openclaw", openclaw(CLAUDE))
    home.set_up()
    assert home.values("openclaw")["models"]["providers"]["anthropic"]["models"][0]["reasoning"] is True


def test_a_model_that_gets_its_first_flag_keeps_those_it_had_from_openclaws_catalog(home):
    models = [{"id": name, "compat": {"codeMode": "preferred"}} for name in ("bare", "own")]
    catalog = {"modelCatalog": {"providers": {"google": {"models": models}}}}
    home.write(".openclaw/extensions/google/openclaw.plugin.json", catalog)
    google = provider(
        "https://generativelanguage.googleapis.com/v1beta/openai", "bare", "own", api="openai-completions"
    )
    google["models"][1]["compat"] = {"supportsUsageInStreaming": True}
    home.write("openclaw", openclaw("google/bare", {"google": google}))
    home.set_up()
    assert [model["compat"] for model in home.values("openclaw")["models"]["providers"]["google"]["models"]] == [
        {"supportsUsageInStreaming": False, "codeMode": "preferred"},
        {"supportsUsageInStreaming": True},
    ]


def test_openclaw_providers_that_cannot_pass_safely_stay_direct_and_are_named(home):
    direct = {
        "anthropic": ({}, "OAuth"),
        "github-copilot": ({}, "OAuth"),
        "aws": (provider("https://aws.test", auth="aws-sdk"), "signed"),
        "google": ({}, "google-generative-ai"),
        "ollama": (provider("http://127.0.0.1:11434", api="ollama"), "does not speak"),
        "gemini": (provider("https://generativelanguage.googleapis.com/v1beta/openai"), "signatures"),
        "chosen": (provider("${BASE_URL}"), "a variable"),
        "keyed": (provider("https://keyed.test/v1?key=secret"), "query"),
        "proxied": (provider("https://far.test", request={"proxy": {"mode": "env-proxy"}}), "proxy"),
        "openai": ({}, "another runtime"),
        "typo": (provider("far.test:x/v1"), "not a valid"),
    }
    providers = {name: entry for name, (entry, _) in direct.items()} | {"fine": provider("https://fine.test/v1")}
    logins = {"profiles": {"anthropic:me": {"provider": "anthropic", "mode": "token"}}}
    config = openclaw("anthropic/claude-opus-5", providers, auth=logins)
    config["agents"]["defaults"]["models"] = {"openai/*": {"agentRuntime": {"id": "codex"}}}
    home.write("openclaw", config)
    shown = home.set_up()

    now = home.values("openclaw")["models"]["providers"]
    for name, (entry, reason) in direct.items():
        assert now[name] == entry
        assert reason in next(line for line in shown.splitlines() if f" {name} is left direct" in line)
    assert upstreams(home, "openclaw") == {"fine": "https://fine.test"}
    assert "secret" not in shown


@pytest.mark.parametrize(
    ("search", "is_hosted"), [({}, True), ({"provider": "brave"}, False), ({"enabled": False}, False)]
)
def test_openclaw_is_told_beforehand_that_openais_hosted_search_will_be_off(home, search, is_hosted):
    home.write("openclaw", openclaw("openai/gpt-5.5", tools={"web": {"search": search}}))
    shown = home.run("setup", "--port", str(home.port), answer="n\n", status=1)
    assert ("hosted web search will be off" in shown) == is_hosted


def test_nanobot_routes_the_providers_that_are_in_use_in_either_spelling(home):
    providers = {
        "deepseek": {"api_key": "${DEEPSEEK_KEY}", "api_base": None},
        "openai": {"apiKey": "k", "apiBase": None, "apiType": "auto"},
        "groq": {"apiKey": None, "apiBase": None},
        "bedrock": {"apiKey": "k"},
    }
    defaults = {"model": "deepseek-v4-pro", "reasoning_effort": "high", "fallback_models": ["spare"]}
    home.write("nanobot", {"agents": {"defaults": defaults}, "providers": providers})
    assert "bedrock is left direct" in home.set_up()

    now = home.values("nanobot")
    assert now["providers"] == providers | {
        "deepseek": {"api_key": "${DEEPSEEK_KEY}", "api_base": home.url("deepseek")},
        "openai": {"apiKey": "k", "apiBase": home.url("openai/v1"), "apiType": "responses", "api": RESPONSES},
        "deepseekDirect": {
            "apiBase": "https://api.deepseek.com",
            "apiKey": "${DEEPSEEK_KEY}",
            "thinkingStyle": "thinking_type",
        },
    }
    fallback = {"provider": "deepseekDirect", "model": "deepseek-v4-pro", "reasoningEffort": "high"}
    assert now["agents"]["defaults"]["fallback_models"] == [fallback, "spare"]


@pytest.mark.parametrize(("version", "api_type"), [("0.3.5", "responses"), ("0.5.0", None), ("1.0.0", None)])
def test_nanobot_keeps_the_responses_api_by_the_key_that_its_version_takes(home, version, api_type):
    home.install("nanobot", f'echo "nanobot v{version}"')
    home.write("nanobot", {"agents": {"defaults": {"model": "gpt-6"}}, "providers": {"openai": {"apiKey": "k"}}})
    home.set_up()
    openai = home.values("nanobot")["providers"]["openai"]
    assert (openai["api"], openai.get("apiType")) == (RESPONSES, api_type)


def test_a_change_that_the_installed_nanobot_refuses_is_taken_back(home):
    complaint = "Invalid configuration: it\\n\\n  providers.deepseek\\n    No.\\n"
    home.install("nanobot", f'case "$(/bin/cat "$3")" in *127.0.0.1*) printf "{complaint}";; esac')
    home.write("nanobot", {"providers": {"deepseek": {"apiKey": "k"}}})
    before = home.files()
    assert "refuses the change to providers.deepseek" in home.set_up(status=1)
    assert home.files() == before


@pytest.mark.parametrize(
    ("defaults", "added"),
    [
        ({}, {"models": {CLAUDE: {"params": {"cacheRetention": "long"}}}}),
        ({"models": {CLAUDE: {}}}, {"models": {CLAUDE: {"params": {"cacheRetention": "long"}}}}),
        ({"models": {CLAUDE: {"params": {"cacheRetention": "short"}}}}, {}),
        ({"params": {"cacheRetention": "none"}}, {}),
    ],
)
def test_openclaw_keeps_the_one_hour_cache_that_its_variable_gave_at_anthropics_host(home, defaults, added):
    config = openclaw(CLAUDE)
    config["agents"]["defaults"] |= defaults
    home.write("openclaw", config)
    home.write(".openclaw/.env", "OPENCLAW_CACHE_RETENTION=long\n")
    home.set_up()
    now = home.values("openclaw")["agents"]["defaults"]
    assert now == defaults | added | {"model": now["model"]}


@pytest.mark.parametrize(
    ("agent", "config"),
    [
        ("nanobot", json.dumps({"providers": {"deepseek": {"apiKey": "sk-secret"}}})),
        ("hermes", "model: {default: m, provider: custom, base_url: 'https://a.test/v1', api_key: sk-secret}"),
    ],
)
def test_a_key_in_the_config_is_not_copied_for_a_fallback(home, agent, config):
    file = home.write(agent, config)
    assert "no direct fallback" in home.set_up()
    assert file.read_text().count("sk-secret") == 1


def test_hermes_keeps_the_key_and_the_api_that_its_host_implied(home):
    config = "model:\n  default: m\n  provider: custom:My Grok\ncustom_providers:\n- name: My Grok # fast\n  base_url: https://api.x.ai/v1\n"
    home.write("hermes", config)
    home.write(".hermes/.env", "X_API_KEY=k\n")
    home.set_up()

    now = home.values("hermes")
    kept = {"name": "My Grok", "api_mode": "codex_responses", "api_key": "${X_API_KEY}"}
    assert now["custom_providers"] == [kept | {"base_url": home.url("my-grok/v1")}]
    direct = {"base_url": "https://api.x.ai/v1", "api_mode": "codex_responses", "key_env": "X_API_KEY"}
    assert now["providers"] == {"gateway-direct": direct}
    assert now["fallback_providers"] == [{"provider": "gateway-direct", "model": "m"}]


def test_hermes_takes_openrouters_address_from_its_dotenv_file_which_undo_removes_again(home, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "k")
    home.write("hermes", "model: deepseek/deepseek-v4-pro\n")
    before = home.files()
    home.set_up()
    assert home.values(".hermes/.env") == {"OPENROUTER_BASE_URL": home.url("openrouter/api/v1")}
    home.run("setup", "--undo")
    assert home.files() == before


@pytest.mark.parametrize(
    ("model", "variables", "reason"),
    [
        ("{default: anthropic/claude-opus-5, provider: openrouter}", "", "the bill would rise"),
        ("{default: m, provider: nous}", "", "OAuth"),
        ("{default: m, provider: claude}", "ANTHROPIC_TOKEN=t", "OAuth"),
        ("{default: m}", "GEMINI_API_KEY=k", "does not speak"),
        ("{default: m, provider: deepseek}", "DEEPSEEK_BASE_URL=https://a.test", "DEEPSEEK_BASE_URL"),
    ],
)
def test_hermes_stays_direct_where_the_gateway_would_do_harm(home, model, variables, reason):
    home.write("hermes", f"model: {model}\n")
    home.write(".hermes/.env", variables)
    before = home.files()
    assert reason in home.set_up(status=1)
    assert home.files() == before
