import datetime as dt
import json
import subprocess
import sys

import pytest

from gateway.billing.prices import Prices, is_free_model, load_price_list, prices_for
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


UNKNOWN = [
    *("", "llama-3", "gpt-5.9", "claude-opus-4-9", "whisper-1", "x" * 10**6),
    # The library's own matching gives each of these the price of another model.
    *("claude-opus-4-10", "gemini-3.6-flash-lite", "deepseek-r1:8b", "gpt-5-nano-ultra", "kimi-k2.5-turbo"),
]


@pytest.mark.parametrize("model", UNKNOWN, ids=lambda model: model[:30])
def test_a_model_that_is_not_listed_has_an_estimated_price(model):
    found = prices(model)
    assert (found.per_million, found.output_per_million, found.is_assumed) == (3, 15, True)
    assert not prices(model, per_million=0).is_assumed


def test_no_model_lends_its_price_to_a_longer_name():
    for maker in ("openai", "anthropic", "google", "x-ai", "deepseek", "moonshotai", "zai", "minimax"):
        for model in load_price_list()[maker].models[::4]:
            assert prices(f"{model.id}-colossal").is_assumed, model.id


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("gpt-5", (1.25, 10)),
        ("gpt-5-pro", (15, 120)),
        ("o3-pro", (20, 80)),
        ("grok-4", (3, 15)),
        ("gpt-6.3-astra", (8, 40)),
        ("gpt-4o-2024-05-13", (5, 15)),
        ("glm-4.7-flashx", (0.07, 0.4)),
        ("gemini-3.1-pro", (2, 12)),
        ("qwen3-coder-plus", (1, 5)),
        ("text-embedding-3-small", (0.02, 0)),
    ],
)
def test_a_model_has_its_own_price(model, dollars):
    found = prices(model)
    assert (found.per_million, found.output_per_million, found.is_assumed) == (*dollars, False)


def test_the_host_says_whose_price_it_is():
    mainland, abroad = "https://open.bigmodel.cn/api/paas/v4", "https://api.z.ai/api/paas/v4"
    assert prices("glm-5", url=mainland).per_million < prices("glm-5", url=abroad).per_million
    assert prices("glm-5") == prices("glm-5", url=abroad)
    elsewhere = prices("gpt-5", url="https://api.groq.com/openai/v1")
    assert (elsewhere.per_million, elsewhere.is_assumed) == (1.25, True)


def test_a_long_prompt_is_billed_at_its_tier_unless_the_user_has_set_the_price():
    assert prices("gpt-5.4").dollars(272_000, 0, 1000) == pytest.approx(0.68 + 0.015)
    assert prices("gpt-5.4").dollars(300_000, 100_000, 1000) == pytest.approx(1 + 0.05 + 0.0225)
    assert prices("gpt-5.4", per_million=1).dollars(300_000, 0, 0) == pytest.approx(0.3)
    assert prices("gpt-5.4", output_per_million=1).dollars(300_000, 0, 1000) == pytest.approx(1.501)


def test_a_price_is_that_of_the_requests_hour():
    hours = (dt.datetime(2026, 12, 2, hour, tzinfo=dt.UTC) for hour in (2, 20))
    peak, off_peak = (prices_for(Destination(), "deepseek-v4-pro", b"", at).per_million for at in hours)
    assert peak == 2 * off_peak


@pytest.mark.parametrize(
    ("model", "url", "is_free"),
    [
        ("qwen/qwen3-coder:free", "http://127.0.0.1/v1", True),
        ("someone/new-model:free", "https://openrouter.ai/api/v1", True),
        ("glm-4.7-flash", "https://api.z.ai/api/paas/v4", True),
        ("z-ai/glm-4.7-flash", "https://openrouter.ai/api/v1", False),
        ("glm-4.7-flashx", "https://api.z.ai/api/paas/v4", False),
        ("gpt-oss:20b", "http://localhost:11434/v1", True),
        ("openai/gpt-oss-20b", "http://192.168.1.5:1234", True),
        ("gpt-oss:120b-cloud", "http://localhost:11434/v1", False),
        ("Qwen3-8B-Q4_K_M.gguf", "http://127.0.0.1:8080/v1", True),
        ("my-alias", "http://127.0.0.1:4000/v1", False),
        ("freestyle-1", "http://127.0.0.1:12345/v1", False),
    ],
)
def test_a_free_or_local_model_is_free(model, url, is_free):
    assert is_free_model(Destination(url=url), model) == is_free
    assert prices(model, url=url).caches(4096)


@pytest.mark.parametrize(
    ("model", "fields", "lifetime", "write"),
    [
        ("gpt-4o", {}, 300, 1),
        ("gpt-4.1", {}, 86400, 1),
        ("openai/gpt-5.4", {}, 86400, 1),
        ("gpt-5-2025-08-07", {}, 86400, 1),
        ("gpt-5.4", {"prompt_cache_retention": "in_memory"}, 300, 1),
        ("gpt-5.6", {}, 1800, 1.25),
        ("gpt-5.6", {"prompt_cache_retention": "24h"}, 1800, 1.25),
        ("gpt-6.3-astra", {"prompt_cache_options": {"ttl": "30m"}}, 1800, 1.25),
        ("gpt-6.3-astra", {"prompt_cache_options": {"mode": "implicit", "ttl": "12h"}}, 43200, 2),
        ("my-deployment", {"prompt_cache_options": {"ttl": "12h"}}, 43200, 2),
        ("gpt-5.6", {"input": '"prompt_cache_options": {"ttl": "12h"}', "metadata": {"ttl": "12h"}}, 1800, 1.25),
    ],
)
def test_openais_cache_lasts_as_long_as_the_model_and_the_request_say(model, fields, lifetime, write):
    found = prices(model, json.dumps(fields, indent=1).encode())
    assert (found.lifetime, found.write) == (lifetime, write)
    assert prices(model, json.dumps(fields).encode(), lifetime=60).lifetime == 60


def test_the_price_list_is_loaded_only_when_needed_and_without_the_network():
    program = """
import sys
import gateway.cli.serve, gateway.server.app
from gateway.billing.prices import Destination, prices_for
assert "genai_prices" not in sys.modules
calls = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and calls.append(event))
assert prices_for(Destination(), "gpt-5", b"").per_million == 1.25
assert not calls, calls
"""
    subprocess.run([sys.executable, "-c", program], check=True)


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
    own = prices("gpt-5.6", per_million=7, lifetime=60)
    assert (own.per_million, own.output_per_million, own.read, own.write, own.lifetime) == (7, 42, 0.1, 1.25, 60)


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
