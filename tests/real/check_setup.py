"""Real OpenClaw and Hermes, set up by the real command. Not part of the suite: name this file to pytest.

Each agent must be on PATH. It runs in a scratch home folder, and every provider is tests/real/providers.py.
"""

import json

import pytest

from tests.agent import KEY_LINE, KEY_QUESTION, SAMPLE
from tests.model import Says, chat_events
from tests.real.check_openclaw import OFFLINE
from tests.real.home import check_round_trip, home, key_of, marks, outline

__all__ = ["home"]

pytestmark = pytest.mark.timeout(1800)


def is_edited(seen):
    return "This is not MEMORY.md" in seen.text


def entry(url, model, **more):
    listed = {"id": model, "name": model, "reasoning": True, "input": ["text", "image"], "contextWindow": 200000}
    return {"baseUrl": url, "api": "openai-completions", "apiKey": "${PROVIDER_KEY}", "models": [listed]} | more


def sign_like_gemini(handler, says):
    handler.start_stream()
    for event in chat_events(says):
        for choice in event["choices"]:
            for call in choice["delta"].get("tool_calls", ()):
                call |= {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}} if "id" in call else {}
        handler.chunk(f"data: {json.dumps(event)}\n\n".encode())
    handler.chunk(b"data: [DONE]\n\n")
    handler.chunk(b"")


GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai"
ENTRIES = {
    "claude": ("anthropic/claude-opus-5", None, {"image", "cache_control", "signature"}),
    "openrouter": (
        "openrouter/anthropic/claude-opus-5",
        entry("https://openrouter.ai/api/v1", "anthropic/claude-opus-5"),
        {"image", "cache_control"},
    ),
    "gpt": ("openai/gpt-5.6-sol", {"agentRuntime": {"id": "openclaw"}}, {"image", "encrypted_content"}),
    "gemini": ("google/gemini-3.5-flash", entry(GEMINI, "gemini-3.5-flash"), {"image", "thought_signature"}),
    "deepseek": (
        "deepseek/deepseek-v4-pro",
        entry("https://api.deepseek.com", "deepseek-v4-pro"),
        {"image", "reasoning_content"},
    ),
    "kimi": ("moonshot/kimi-k2.6", entry("https://api.moonshot.ai/v1", "kimi-k2.6"), {"image", "reasoning_content"}),
}


@pytest.mark.parametrize("name", ENTRIES)
def test_openclaw_sends_what_it_sent_directly_but_for_the_planned_edits(home, name):
    model, provider, wanted = ENTRIES[name]
    config = {"models": {"providers": {model.partition("/")[0]: provider}}} if provider else {}
    if name == "gpt":  # OpenAI's hosted search is lost too
        config["tools"] = {"web": {"search": {"enabled": False}}}
    home.install_openclaw(model, **config)
    home.environment |= dict.fromkeys(("PROVIDER_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"), "sk-test-key")

    def step(handler):
        tool = "view_image" if '"name": "view_image"' in handler.seen.text else "read"
        says = Says("", [(tool, {"path": "key.png"})], thinking="The photo may show it.", signature="c2lnbmVk")
        return sign_like_gemini(handler, says) if name == "gemini" else handler.say(says)

    direct = home.sees(home.openclaw("direct"), step)
    home.set_up()
    with home.serving():
        routed = home.sees(home.openclaw("routed"), step)

    assert [is_edited(seen) for seen in (*direct, *routed)] == [False, False, True, True]
    assert KEY_LINE in routed[0].text
    assert wanted <= {kind for kind, _ in marks(routed[-1].body)}
    assert list(map(outline, routed)) == list(map(outline, direct))


def test_openclaw_keeps_two_providers_apart_answers_without_the_gateway_and_goes_direct_after_undo(home):
    providers = {name: entry(f"https://{name}.test/v1", "shared", apiKey=f"sk-{name}-key") for name in ("one", "two")}
    config = home.install_openclaw("one/shared", models={"providers": providers})
    config.write_text("// My own notes.\n" + config.read_text())
    before = config.read_bytes()

    def ask_two():
        return home.run(
            "openclaw", "agent", "--local", "--session-key", "agent:main:b", "--model", "two/shared", "-m", KEY_QUESTION
        )

    home.set_up()
    assert config.read_text().count("sk-one-key") == 1
    with home.serving():
        seen = home.sees(home.openclaw("a")) + home.sees(ask_two)
        assert "Its last request came through" in home.gateway("doctor")
    seen += home.sees(home.openclaw("down"))
    home.gateway("setup", "--undo")
    assert config.read_bytes() == before
    seen += home.sees(home.openclaw("undone"))

    assert [(each.headers["host"], key_of(each), is_edited(each)) for each in seen] == [
        ("one.test", "sk-one-key", True),
        ("two.test", "sk-two-key", True),
        ("one.test", "sk-one-key", False),
        ("one.test", "sk-one-key", False),
    ]


@pytest.mark.parametrize("kept_in", ["store", "variable"])
def test_openclaw_falls_back_with_a_key_that_is_not_in_its_config(home, kept_in):
    home.install_openclaw("anthropic/claude-opus-5")
    if kept_in == "store":
        paste = "echo sk-ant-api03-test | openclaw models auth paste-api-key --provider anthropic"
        home.run("sh", "-c", paste)
    else:
        home.write(".openclaw/.env", "ANTHROPIC_API_KEY=sk-ant-api03-test\n")
    home.set_up()
    (seen,) = home.sees(home.openclaw("down"))
    assert (seen.headers["host"], key_of(seen), seen.body["model"]) == (
        "api.anthropic.com",
        "sk-ant-api03-test",
        "claude-opus-5",
    )
    assert "thinking" in seen.body


def test_openclaw_keeps_the_one_hour_cache_that_its_variable_gave(home):
    claude = entry("https://api.anthropic.com", "claude-opus-5", api="anthropic-messages")
    home.install_openclaw("claude/claude-opus-5", models={"providers": {"claude": claude}})
    home.write(".openclaw/.env", "PROVIDER_KEY=sk-test-key\nOPENCLAW_CACHE_RETENTION=long\n")
    (direct,) = home.sees(home.openclaw("direct"))
    home.set_up()
    with home.serving():
        (routed,) = home.sees(home.openclaw("routed"))
    assert is_edited(routed)
    assert lifetimes(routed) == lifetimes(direct) == {"1h"}


def lifetimes(seen):
    return {json.loads(value).get("ttl") for kind, value in marks(seen.body) if kind == "cache_control"}


NOTES = {"first": "behind the zither", "second": "under the quince"}


def write_notes(home, workspace, place):
    """Gives an agent a note that only the gateway's search can bring. Its other files are like every agent's."""
    home.write(f"{workspace}/MEMORY.md", "Never book a flight without asking.\n")
    home.write(f"{workspace}/memory/2026-03-01.md", f"- {KEY_QUESTION} The spare key is {place}.\n")


def check_agents_stay_apart(home, asks):
    """Each gets its own note through the gateway, and never the other's. After the undo, each answers directly."""
    home.set_up()
    with home.serving():
        routed = {name: home.sees(ask("routed")) for name, ask in asks.items()}
        assert "nothing was changed" in home.gateway("setup", "--yes")
        assert "Its last request came through" in home.gateway("doctor")
    home.gateway("setup", "--undo")
    for name, ask in asks.items():
        sent = " ".join(seen.text for seen in routed[name])
        assert [place for place in NOTES.values() if place in sent] == [NOTES[name]]
        (direct,) = home.sees(ask("direct"))
        assert direct.headers["host"] == routed[name][0].headers["host"]
        assert not any(place in direct.text for place in NOTES.values())


def test_two_agents_of_one_openclaw_never_get_each_others_notes(home):
    providers = {name: entry(f"https://{name}.test/v1", "m", apiKey=f"sk-{name}-key") for name in ("one", "two")}
    home.write(".openclaw/agents/shop/agent/models.json", {"providers": providers})
    listed = [{"id": "main", "default": True, "workspace": "~/.openclaw/workspace"}, {"id": "shop", "model": "two/m"}]
    agents = {"defaults": {"model": "one/m", "skipBootstrap": True}, "list": listed}
    home.write(".openclaw/openclaw.json", OFFLINE | {"agents": agents, "models": {"providers": providers}})
    for workspace, place in zip(("workspace", "workspace-shop"), NOTES.values(), strict=True):
        write_notes(home, f".openclaw/{workspace}", place)
        home.write(f".openclaw/{workspace}/SOUL.md", (SAMPLE / "SOUL.md").read_text(encoding="utf-8"))
    check_agents_stay_apart(home, {"first": home.openclaw, "second": lambda session: home.openclaw(session, "shop")})


def test_two_profiles_of_hermes_never_get_each_others_notes(home):
    for folder, place in zip((".hermes", ".hermes/profiles/shop"), NOTES.values(), strict=True):
        model = "default: m\n  provider: custom\n  api_key: ${KEY}\n  base_url: >-\n    https://own.test/v1"
        home.write(f"{folder}/config.yaml", f"model:\n  {model}\n")
        home.write(f"{folder}/.env", "KEY=sk-test-key\n")
        write_notes(home, f"{folder}/memories", place)

    def asking(*flags):
        return lambda _: lambda: home.run("hermes", *flags, "--oneshot", KEY_QUESTION)

    check_agents_stay_apart(home, {"first": asking(), "second": asking("-p", "shop")})


HERMES = {
    "h-custom": ("custom", "m", "  base_url: https://own.test/v1 # mine\n  api_key: ${OWN_KEY}\n", "OWN_KEY"),
    "h-openrouter": ("openrouter", "deepseek/deepseek-v4-pro", "", "OPENROUTER_API_KEY"),
    "h-deepseek": ("deepseek", "deepseek-v4-pro", "", "DEEPSEEK_API_KEY"),
    "h-claude": ("anthropic", "claude-opus-5", "", "ANTHROPIC_API_KEY"),
}


@pytest.mark.parametrize("name", HERMES)
def test_hermes_answers_through_the_gateway_and_directly_after_undo(home, name):
    provider, model, more, variable = HERMES[name]
    config = home.write(".hermes/config.yaml", f"model:\n  default: {model}\n  provider: {provider}\n{more}")
    keys = home.write(".hermes/.env", f"{variable}=sk-test-key\n")
    home.write(".hermes/memories/MEMORY.md", f"{KEY_LINE}\n§\nNever book a flight without asking.")
    check_round_trip(home, [config, keys], lambda: home.run("hermes", "--oneshot", KEY_QUESTION), has_fallback=True)
