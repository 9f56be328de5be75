"""The split of a bill by source. At a price of a dollar a token, dollars are fresh tokens."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import tokens
from gateway.billing.bill import Charge, split
from gateway.billing.prices import Prices
from tests.agent import APIS, KEY_QUESTION, Agent, tool_round
from tests.model import Says, chat_events, chat_reply

PRICES = Prices(1e6, read=0.1, write=1.25, minimum=1024, lifetime=300)
SETTINGS = {"upstream": {"prices": {"per_million": 1e6, "output_per_million": 5e6, "read": 0.1, "write": 1.25}}}
LAYOUT = [("instructions", 2000), ("memory", 1000), ("tool_results", 4000), ("messages", 100)]
RESULT = "".join(f"line {n} of the log\n" for n in range(2000))


def bill(gateway, request, *steps, api="chat"):
    gateway.model.will(*steps)
    return gateway.trace(gateway.post(request, api)).bill


def test_a_warm_cache_charges_each_source_for_its_own_tokens():
    expected = {"instructions": 200, "memory": 100, "tool_results": 400, "messages": 125, "output": 50}
    assert split(LAYOUT, 7000, Charge(7100, 7000, 825, 50), PRICES) == pytest.approx(expected)


def test_only_the_extra_price_of_repeated_text_goes_to_the_cold_cache():
    expected = {"instructions": 200, "memory": 100, "tool_results": 400, "messages": 125, "cold_cache": 7000 * 1.15}
    assert split(LAYOUT, 7000, Charge(7100, 0, 7100 * 1.25, 0), PRICES) == pytest.approx(expected)
    assert "cold_cache" not in split(LAYOUT, 0, Charge(7100, 0, 7100 * 1.25, 0), PRICES)


@given(
    st.lists(st.tuples(st.sampled_from(["instructions", "memory", "replies"]), st.integers(0, 10**5))),
    st.integers(-10, 10**6),
    st.integers(1, 10**6),
    st.floats(0, 1),
    st.sampled_from([0, 0.1, 1]),
)
def test_the_sources_add_up_to_the_charge(layout, repeated, size, cached_share, read):
    prices = Prices(3, read, 1, 1024, 300)
    charge = Charge(size, size * cached_share, prices.cost(size, size * cached_share), 7)
    dollars = split(layout, repeated, charge, prices)
    assert sum(dollars.values()) == pytest.approx(charge.dollars_input + 7)
    assert min(dollars.values()) > 0


@pytest.mark.parametrize("api", APIS)
def test_a_large_result_and_then_a_cold_cache_are_named_as_what_spent_it(serve, api):
    gateway, agent = serve(settings=SETTINGS | {"history": {"fold": False}}), Agent(api)
    first = bill(gateway, agent.say(KEY_QUESTION), Says(tokens=(2000, 10, 0)), api=api)
    assert first.sources_direct["memory"] > first.sources_sent["memory"] > 0
    assert first.sources_sent["output"] == first.dollars_output == 50
    agent.turns += tool_round(api, "call", RESULT)
    warm = bill(gateway, agent.request(), Says(tokens=(16_000, 10, 2000)), api=api)
    agent.turns += tool_round(api, "again")
    cold = bill(gateway, agent.request(), Says(tokens=(16_020, 10, 0)), api=api)
    assert warm.sources_sent["tool_results"] > 0.9 * warm.total_sent
    assert cold.sources_sent["cold_cache"] > 0.9 * cold.total_sent
    for each in (first, warm, cold):
        assert sum(each.sources_sent.values()) == pytest.approx(each.total_sent)
        assert sum(each.sources_direct.values()) == pytest.approx(each.total_direct)


@pytest.mark.parametrize(
    ("prompt", "timer"),
    [
        ("Read HEARTBEAT.md if it exists.", "heartbeats"),
        ("System: [09:00] A job ended.\n\nRead HEARTBEAT.md now.", "heartbeats"),
        ("[cron:1f news] 整理今天的新聞", "scheduled"),
    ],
)
def test_a_timers_whole_tool_loop_is_charged_to_it(serve, prompt, timer):
    gateway, agent = serve(settings=SETTINGS), Agent()
    for request in (agent.say(prompt), agent.use_tool()):
        seen = bill(gateway, request)
        assert (seen.timer, seen.sources_sent) == (timer, {timer: seen.total_sent})
    agent.hear()
    assert not bill(gateway, agent.say("Why do you read HEARTBEAT.md?")).timer


def test_the_output_of_a_hidden_round_is_the_gateways_own_cost(serve, sample):
    search = Says("", [("memory_search", {"query": "key"})], tokens=(4000, 5, 0))
    gateway = serve(sample, SETTINGS | {"memory": {"mode": "both"}})
    seen = bill(gateway, Agent().say(KEY_QUESTION), search, Says(tokens=(4200, 9, 4000)))
    assert (seen.dollars_output, seen.dollars_output_direct) == pytest.approx((70, 45))
    assert seen.sources_sent["output"] == seen.sources_direct["output"]
    assert seen.sources_sent["memory_tools"] > 25 + 200 + 0.1 * 4000
    assert sum(seen.sources_sent.values()) == pytest.approx(seen.total_sent)


def test_output_is_counted_when_the_provider_does_not_report_it(serve):
    answer = json.dumps(chat_reply(Says(RESULT)) | {"usage": None}).encode()
    seen = bill(serve(settings=SETTINGS), Agent().say(KEY_QUESTION), lambda handler: handler.answer(200, answer))
    assert seen.tokens_output == tokens.count(RESULT)


def test_a_reply_that_breaks_off_saves_nothing(serve):
    def broken(handler):
        handler.start_stream()
        handler.chunk(f"data: {json.dumps(next(chat_events(Says())))}\n\n".encode())
        handler.chunk(b"")

    seen = bill(serve(settings=SETTINGS), Agent().say(KEY_QUESTION, stream=True), broken)
    assert (seen.total_direct, seen.tokens_direct) == (seen.total_sent, seen.tokens_sent)
    assert seen.total_sent > 0


def test_a_tool_loop_turn_is_split_without_tokenising_its_history_again(serve, monkeypatch):
    gateway, agent = serve(settings=SETTINGS), Agent()
    agent.say(KEY_QUESTION)
    agent.turns += tool_round("chat", "call", RESULT)
    bill(gateway, agent.request())
    counted, count = [], tokens.count
    monkeypatch.setattr(tokens, "count", lambda text: counted.append(text) or count(text))
    assert bill(gateway, agent.use_tool()).sources_sent["tool_results"] > 0
    assert counted
    assert RESULT not in counted
