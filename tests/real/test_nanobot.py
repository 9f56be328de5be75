"""The nanobot on PATH, set up by the real command. CI installs the newest, so a change in it shows here."""

import pytest

from tests.agent import KEY_LINE, KEY_QUESTION, SAMPLE
from tests.real.home import check_round_trip, home

__all__ = ["home"]

pytestmark = [pytest.mark.client, pytest.mark.timeout(1800)]

NANOBOT = {
    "n-custom": ("custom", "m", {"apiKey": "${PROVIDER_KEY}", "apiBase": "https://own.test/v1"}, True),
    "n-claude": ("anthropic", "anthropic/claude-opus-5", {"apiKey": "sk-test-key"}, False),
    "n-gpt": ("openai", "gpt-5.5", {"apiKey": "sk-test-key"}, False),
}


@pytest.mark.parametrize("name", NANOBOT)
def test_nanobot_answers_through_the_gateway_and_directly_after_undo(home, name):
    provider, model, settings, has_fallback = NANOBOT[name]
    config = {"agents": {"defaults": {"model": model, "provider": provider}}, "providers": {provider: settings}}
    home.write(".nanobot/workspace/memory/MEMORY.md", (SAMPLE / "MEMORY.md").read_text(encoding="utf-8"))
    home.environment["PROVIDER_KEY"] = "sk-test-key"
    sessions = iter(range(9))

    def ask():
        return home.run("nanobot", "agent", "--session", f"cli:{next(sessions)}", "--message", KEY_QUESTION)

    routed, direct = check_round_trip(
        home, [home.write(".nanobot/config.json", config)], ask, has_fallback=has_fallback
    )
    assert len(routed.raw) < len(direct.raw)
    assert routed.text.count(KEY_LINE) == 1
