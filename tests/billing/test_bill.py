"""The bill in a request's trace. At a price of a dollar a token, dollars are fresh tokens."""

import json

import pytest

from tests.agent import APIS, KEY_QUESTION, Agent, body
from tests.model import Says, chat_events, chat_reply, messages_reply

PRICES = {"upstream": {"prices": {"per_million": 1e6, "read": 0.1, "write": 1.25}}}
each_way = pytest.mark.parametrize(("api", "stream"), [(api, stream) for api in APIS for stream in (False, True)])


def trace(gateway, request, *steps, api="chat"):
    gateway.model.will(*steps)
    return gateway.trace(gateway.send(request, api).reply)


def reporting(usage, reply=chat_reply):
    return lambda handler: handler.answer(200, json.dumps(reply(Says()) | {"usage": usage}).encode())


def silent(says):
    def stream(handler):
        handler.start_stream()
        for event in list(chat_events(says))[:-1]:
            handler.chunk(f"data: {json.dumps(event)}\n\n".encode())
        handler.chunk(b"data: [DONE]\n\n")
        handler.chunk(b"")

    return stream


def second_turn(gateway, *steps):
    """The traces of two turns, the first with no usage."""
    agent = Agent()
    first = trace(gateway, agent.say(KEY_QUESTION), reporting(None))
    agent.hear()
    return first, trace(gateway, agent.say("Write a limerick."), *steps)


@each_way
def test_what_was_sent_is_billed_as_the_provider_reports_it(serve, api, stream):
    request = Agent(api).say(KEY_QUESTION, stream=stream)
    seen = trace(serve(settings=PRICES), request, Says(tokens=(5000, 7, 2000)), api=api)
    assert (seen.bill.tokens_sent, seen.bill.tokens_cached, seen.bill.tokens_output) == (5000, 2000, 7)
    assert seen.bill.dollars_sent == pytest.approx(0.1 * 2000 + 1.25 * 3000)
    assert seen.bill.tokens_direct == round(5000 * seen.tokens_before / seen.tokens_after)
    assert seen.bill.measured


@each_way
def test_hidden_rounds_are_billed_to_the_gateway_alone(serve, sample, api, stream):
    gateway = serve(sample, PRICES | {"memory": {"mode": "both"}})
    search = Says("", [("memory_search", {"query": "key"})], tokens=(4000, 5, 0))
    steps = (search, Says(tokens=(4200, 9, 4000)))
    seen = trace(gateway, Agent(api).say(KEY_QUESTION, stream=stream), *steps, api=api)
    assert (seen.bill.tokens_sent, seen.bill.tokens_cached, seen.bill.tokens_output) == (8200, 4000, 14)
    assert seen.bill.dollars_sent == pytest.approx(5000 + 400 + 250)
    assert seen.bill.dollars_direct == pytest.approx(5000 * seen.tokens_before / seen.tokens_after)


def test_hidden_rounds_are_estimated_where_no_usage_is_reported(serve, sample):
    gateway = serve(sample, PRICES | {"memory": {"mode": "both"}})
    steps = (silent(Says("", [("memory_search", {"query": "key"})])), silent(Says()))
    seen = trace(gateway, Agent().say(KEY_QUESTION, stream=True), *steps)
    assert seen.bill.dollars_sent == pytest.approx((1.25 + 0.1) * seen.tokens_after)
    assert not seen.bill.measured


@each_way
def test_in_shadow_mode_the_providers_figures_are_the_direct_ones(serve, api, stream):
    gateway = serve(settings=PRICES | {"server": {"shadow": True}})
    seen = trace(gateway, Agent(api).say(KEY_QUESTION, stream=stream), Says(tokens=(8000, 7, 0)), api=api)
    assert (seen.bill.tokens_direct, seen.bill.dollars_direct) == (8000, 10_000)
    assert seen.bill.dollars_sent == pytest.approx(10_000 * seen.tokens_after / seen.tokens_before)
    assert not seen.bill.measured


@pytest.mark.parametrize("step", [reporting(None), reporting({"prompt_tokens": 0})], ids=["none", "zeros"])
def test_with_no_usage_both_sides_are_estimated_with_caching_counted(serve, step):
    first, second = second_turn(serve(settings=PRICES), step)
    assert first.bill.dollars_direct == 1.25 * first.tokens_before
    for paid, old, new in (
        (second.bill.dollars_direct, first.tokens_before, second.tokens_before),
        (second.bill.dollars_sent, first.tokens_after, second.tokens_after),
    ):
        assert paid == pytest.approx(0.1 * old + 1.25 * (new - old))
    assert not second.bill.measured


def test_with_no_cache_details_no_discount_and_no_premium_is_invented(serve):
    _, second = second_turn(serve(settings=PRICES), reporting({"prompt_tokens": 4000}))
    assert (second.bill.tokens_sent, second.bill.tokens_cached, second.bill.dollars_sent) == (4000, 0, 4000)
    assert not second.bill.measured


def test_a_miss_on_an_unchanged_prefix_counts_on_both_sides(serve):
    _, second = second_turn(serve(settings=PRICES), Says(tokens=(4000, 1, 0)))
    assert second.bill.dollars_direct == pytest.approx(1.25 * second.bill.tokens_direct, abs=1)


def test_a_hit_that_the_gateway_did_not_expect_is_not_claimed_as_its_saving(serve):
    bill = trace(serve(settings=PRICES), Agent().say("Write a limerick."), Says(tokens=(4000, 1, 3990))).bill
    assert bill.dollars_direct == pytest.approx(0.1 * bill.tokens_direct, abs=20)


def test_the_task_after_a_light_turn_is_a_loss(serve):
    gateway, agent = serve(settings=PRICES), Agent()
    assert trace(gateway, agent.say("hi"), reporting(None)).bootstrap == "light"
    agent.hear()
    bill = trace(gateway, agent.say(KEY_QUESTION), Says(tokens=(2000, 1, 0))).bill
    assert bill.dollars_sent == 2500 > 2 * bill.dollars_direct


def test_only_what_the_provider_wrote_to_its_cache_bears_the_premium(serve):
    usage = {"input_tokens": 500, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 1500}
    request, step = Agent("messages").say(KEY_QUESTION), reporting(usage, messages_reply)
    assert trace(serve(settings=PRICES), request, step, api="messages").bill.dollars_sent == 500 + 2500 + 150


@pytest.mark.parametrize("tokens", [(9, 1, 0), (5000, 1, 0), (5000, 1, 4096)])
def test_a_request_that_went_unchanged_saves_nothing(serve, tokens):
    bill = trace(serve(settings=PRICES), body("chat", "What is a tide?"), Says(tokens=tokens)).bill
    assert bill.dollars_direct == bill.dollars_whole == bill.dollars_sent > 0


def test_an_image_weighs_the_same_on_both_sides(serve):
    request = Agent().say("What is this?")
    request["messages"][1]["content"] = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    seen = trace(serve(settings=PRICES), request, Says(tokens=(50_000, 1, 0)))
    assert seen.bill.tokens_direct - seen.bill.tokens_sent == seen.tokens_before - seen.tokens_after > 0
