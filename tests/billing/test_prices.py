import pytest

from gateway.billing.prices import Prices, prices_for
from gateway.resources import load_data
from gateway.settings.server import Destination

MARKED = b'{"cache_control":{"type":"ephemeral"}}'


def prices(model, body=MARKED, url="http://127.0.0.1/v1", **own):
    return prices_for(Destination(url=url, prices=own), model, body)


@pytest.mark.parametrize(
    ("tokens", "cached", "cost"),
    [(1000, 1000, 1000), (4000, 0, 5000), (4000, 1000, 5000), (4000, 3000, 300 + 1250), (4000, 9000, 400)],
)
def test_a_prompt_is_read_written_or_too_short_for_either(tokens, cached, cost):
    assert Prices(3, 0.1, 1.25, 1024, 300).cost(tokens, cached) == pytest.approx(cost)


@pytest.mark.parametrize(
    ("model", "listed"),
    [
        ("gpt-4o-mini-2024-07-18", "gpt-4o-mini"),
        ("GPT-5.1-chat-latest", "gpt-5.1"),
        ("anthropic/claude-opus-4.5", "claude-opus-4-5"),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("claude-opus-4-5@20251101", "claude-opus-4-5"),
        ("moonshotai/Kimi-K2.6", "kimi-k2.6"),
        ("zai.glm-5", "glm-5"),
        ("qwen3-max-2026-01-23", "qwen3-max"),
        ("models/gemini-3.1-pro-preview", "gemini-3.1-pro"),
    ],
)
def test_a_release_or_a_resellers_name_has_its_models_prices(model, listed):
    assert prices(model) == prices(listed)
    assert not prices(model).is_assumed


@pytest.mark.parametrize("model", ["", "llama-3", "gpt-5-pro", "gpt-5.9", "claude-opus-4-9", "x" * 10**6], ids=len)
def test_a_model_that_is_not_listed_has_an_estimated_price(model):
    assert prices(model).is_assumed
    assert not prices(model, per_million=0).is_assumed


def test_every_listed_model_has_a_provider_and_a_discount():
    table = load_data("prices")
    starts = tuple(start for provider in table["providers"] for start in provider["models"])
    assert all(name.startswith(starts) and prices(name).caches(4096) for name in table["models"])


def test_claude_caches_only_what_is_marked_and_for_as_long_as_is_asked():
    quoted = rb'{"content":"\"cache_control\": {\"ttl\": \"1h\"}"}'
    hour = prices("claude-sonnet-4-5", b'{"cache_control": {"type": "ephemeral", "ttl": "1h"}}')
    assert prices("claude-sonnet-4-5", quoted).cost(4000, 4000) == 4000
    assert (prices("claude-sonnet-4-5").write, prices("claude-sonnet-4-5").lifetime) == (1.25, 300)
    assert (hour.write, hour.lifetime) == (2, 3600)


def test_the_host_says_how_caching_works_before_the_name_does():
    assert prices("claude-any", b"{}", url="https://api.deepseek.com/anthropic").read == 0.03


def test_settings_win_and_no_caching_means_no_premium_for_writing():
    assert prices("gpt-5.6", read=1).cost(4000) == 4000
    assert prices("gpt-5.6", per_million=7, lifetime=60) == Prices(
        7, 0.1, 1.25, 1024, 60, 922_000, output_per_million=42
    )


@pytest.mark.parametrize(
    ("model", "dollars", "cached_dollars", "window"),
    [
        ("kimi-k3", (3, 15), 0.3, 1_048_576),
        ("glm-5.1", (1.4, 4.4), 0.26, 200_000),
        ("qwen3.7-plus", (0.4, 1.6), 0.08, 991_808),
        ("MiniMax-M2.7", (0.3, 1.2), 0.06, 204_800),
        ("gemini-4-argon", (4, 20), 0.2, 1_048_576),
    ],
)
def test_a_provider_that_caches_by_itself_has_its_own_prices_and_no_premium(model, dollars, cached_dollars, window):
    found = prices(model, b"{}")
    assert ((found.per_million, found.output_per_million), found.window) == (dollars, window)
    assert found.read * found.per_million == pytest.approx(cached_dollars, rel=0.01)
    assert (found.write, found.is_assumed) == (1, False)


def test_markers_switch_qwen_to_its_explicit_cache():
    marked = prices("qwen3.7-plus")
    assert (marked.read, marked.write, marked.minimum) == (0.1, 1.25, 1024)


def test_the_price_of_output_is_the_users_own_or_follows_their_price_of_input():
    assert prices("gpt-6.2-sol", output_per_million=1).output_per_million == 1
    assert prices("gpt-6.2-sol", per_million=1).output_per_million == 5
    assert prices("llama-3", per_million=0).output_per_million == 0
    assert all(row["output_per_million"] >= row["per_million"] for row in load_data("prices")["models"].values())
