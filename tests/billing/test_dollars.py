"""What a reply adds to the day's spending, at list prices, whatever the provider sends."""

import json
import random

import pytest

from gateway import tokens
from gateway.billing.bill import PromptSize, RequestSizes, Round, bill_of, is_billed
from gateway.billing.prices import prices_of_reply
from gateway.settings.server import Destination
from gateway.wire import ADAPTERS
from tests.agent import APIS, Agent, body
from tests.model import EVENTS, REPLIES, Says
from tests.rig import eventually

ROUTES = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
LIMITED = {"limits": {"daily_dollars": 1000}}
BYPASS = {"x-gateway-bypass": "1"}
LONG = " word" * 10_000
each_api = pytest.mark.parametrize("api", APIS)


def usage(api, sent=100_000, made=10_000, **more):
    names = ("prompt_tokens", "completion_tokens") if api == "chat" else ("input_tokens", "output_tokens")
    return dict(zip(names, (sent, made), strict=True)) | more


def with_fields(value, fields):
    """An event or reply in which each reply, and each usage, has these fields."""
    for key in ("response", "message"):
        if key in value:
            return value | {key: with_fields(value[key], fields)}
    return value | {key: field for key, field in fields.items() if key != "usage" or value.get("usage")}


def encoded(api, stream, says=None, **fields):
    says = says or Says()
    if not stream:
        return json.dumps(REPLIES[api](says) | fields).encode()
    return framed(with_fields(event, fields) for event in EVENTS[api](says))


def framed(events):
    return b"".join(b"data: %b\n\n" % json.dumps(event).encode() for event in events)


def billed(api, sent, asked, stream=False):
    """The bill for a request of 500 tokens that was answered with these bytes."""
    reply = ADAPTERS[api].replies.read(sent, streamed=stream)
    assert is_billed(reply)
    size = PromptSize(500, 0, 0)
    sizes = RequestSizes(size, size, size, False, False, False, 0, "")
    return bill_of(sizes, [Round(reply, prices_of_reply(Destination(), asked, b"", None, reply))], shadow=False)


def dollars(api, asked, **fields):
    whole, streamed = (billed(api, encoded(api, way, **fields), asked, way).total_sent for way in (False, True))
    assert whole == pytest.approx(streamed)
    return pytest.approx(whole)


@each_api
@pytest.mark.parametrize(
    ("asked", "served", "cost"),
    [
        ("gpt-5.4", "gpt-5.4-2026-03-05", 0.4),
        ("openrouter/auto", "openai/gpt-5-pro", 2.7),
        ("gpt-5-pro", "gpt-5-mini", 0.045),
        ("gpt-5.4", "a-deployment", 0.4),
        ("gpt-5.4", None, 0.4),
        ("gpt-5.4", "qwen/qwen3-coder:free", 0),
        ("qwen/qwen3-coder:free", "qwen/qwen3-coder", 0),
        ("qwen/qwen3-coder:free", "gpt-5.4", 0.4),
        ("default", "smol.gguf", 0),
    ],
)
def test_the_model_that_answered_sets_the_price(api, asked, served, cost):
    assert dollars(api, asked, model=served, usage=usage(api)) == cost


@each_api
@pytest.mark.parametrize(
    ("reported", "cost"),
    [
        ({"cost": 1.5}, 1.5),
        ({"cost": 0}, 0),
        ({"cost": "1.5"}, 1.5),
        ({"cost": {"total_cost": 1.5}}, 1.5),
        ({"cost_in_usd_ticks": 15 * 10**9}, 1.5),
        ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 2.1),
        ({"cost": 2, "is_byok": False, "cost_details": {"upstream_inference_cost": 2}}, 2),
        ({"cost": 0, "is_byok": True}, 0.4),
        *(({"cost": odd}, 0.4) for odd in (None, -1, float("nan"), 1e300, False, [], "free")),
    ],
)
def test_the_providers_own_cost_comes_first(api, reported, cost):
    assert dollars(api, "gpt-5.4", usage=usage(api, **reported)) == cost


def test_a_reported_cost_holds_for_a_model_that_is_unknown_or_listed_as_free():
    for model in ("new-model", "glm-4.7-flash"):
        bill = billed("chat", encoded("chat", False, usage=usage("chat", cost=0.5)), model)
        assert (bill.total_sent, bill.total_direct, bill.assumed) == (pytest.approx(0.5), pytest.approx(0.5), False)


@each_api
@pytest.mark.parametrize(
    ("made", "total", "reasoning"),
    [
        (50_100, 51_000, 50_000),
        (100, 51_000, 50_000),
        (100, 51_000, None),
        (100, None, 50_000),
        (100, 1000, 50_000),
        (30_100, 51_000, 20_000),
        (None, 51_000, None),
    ],
)
def test_reasoning_is_counted_once_wherever_it_is_reported(api, made, total, reasoning):
    details = "completion_tokens_details" if api == "chat" else "output_tokens_details"
    reported = usage(api, 900, made, total_tokens=total, **{details: {"reasoning_tokens": reasoning}})
    assert dollars(api, "grok-4", usage=reported) == 900 * 3e-6 + 50_100 * 15e-6


@each_api
def test_a_zero_under_one_name_does_not_hide_the_count_under_another(api):
    both = usage("chat", 0, 0) | usage("responses", 900, 100)
    both |= {"completion_tokens_details": {"reasoning_tokens": 0}, "reasoning_tokens": 50_000}
    assert dollars(api, "grok-4", usage=both) == 900 * 3e-6 + 50_100 * 15e-6


@each_api
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("says", [Says(LONG), Says("", thinking=LONG)], ids=["text", "reasoning"])
def test_a_count_that_cannot_hold_what_was_written_is_replaced_by_an_estimate(api, stream, says):
    sent = encoded(api, stream, says, usage=usage(api, 500, 2, cached_tokens=0))
    bill = billed(api, sent, "gpt-5.4", stream)
    assert (bill.tokens_output, bill.measured) == (10_000, False)


HALF = " word" * 5000
DETAILS = {"reasoning_details": [{"type": "reasoning.text", "text": HALF, "format": "unknown"}]}


@pytest.mark.parametrize(
    "message",
    [
        {"reasoning": HALF},
        DETAILS,
        DETAILS | {"reasoning": HALF},
        {"thinking_blocks": [{"type": "thinking", "thinking": HALF}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": HALF}]}]},
        {"refusal": HALF},
    ],
    ids=" and ".join,
)
def test_without_usage_all_that_a_chat_reply_holds_is_counted_once(message):
    whole = json.dumps({"id": "r", "choices": [{"message": message}]}).encode()
    assert billed("chat", whole, "gpt-5.4").tokens_output == 5000
    events = [{"id": "r", "choices": [{"delta": delta}]} for delta in (message, message, {"content": " word"})]
    assert billed("chat", framed(events), "gpt-5.4", stream=True).tokens_output == 10_001


@pytest.mark.parametrize("key", ["message", "delta"])
def test_without_usage_every_choice_is_counted(key):
    reply = {"id": "r", "choices": [{"index": index, key: {"content": HALF}} for index in range(3)]}
    sent = framed([reply]) if key == "delta" else json.dumps(reply).encode()
    assert billed("chat", sent, "gpt-5.4", stream=key == "delta").tokens_output == 15_000


def test_cached_tokens_that_are_only_in_the_total_are_not_taken_for_reasoning():
    reported = usage("chat", 1000, 100, total_tokens=101_100, prompt_tokens_details={"cached_tokens": 100_000})
    assert dollars("chat", "gpt-5.4", usage=reported) == 0.0025 + 0.025 + 0.0015


@each_api
def test_a_long_prompt_is_billed_at_its_tier(api):
    assert dollars(api, "gpt-5.4", usage=usage(api, 300_000)) == 1.5 + 0.225


def test_what_else_the_reply_reports_is_billed():
    for api in ("chat", "responses"):
        assert dollars(api, "gpt-5.4", usage=usage(api), service_tier="flex") == 0.2
    for more, cost in (
        ({}, 0.6),
        ({"speed": "fast"}, 1.2),
        ({"server_tool_use": {"web_search_requests": 3}}, 0.63),
        ({"cache_read_input_tokens": 1_000_000}, 0.8),
        ({"cache_creation_input_tokens": 200_000, "cache_creation": {"ephemeral_1h_input_tokens": 100_000}}, 1.9),
        ({"iterations": [usage("messages", type="compaction"), usage("messages", type="message")]}, 1.2),
    ):
        reported = usage("messages", cache_creation_input_tokens=0) | more
        assert dollars("messages", "claude-opus-5-5", usage=reported) == cost


ODD = (None, -5, "many", "", float("nan"), float("inf"), 10**12, 10**400, 1e308, True, [], [7], {}, {"n": 7}, 0)


@each_api
@pytest.mark.parametrize("stream", [False, True])
def test_odd_usage_is_counted_by_an_estimate_that_is_marked(api, stream):
    chance, says = random.Random(26), Says(" word" * 200)
    assert tokens.count(says.text) == 200
    for _ in range(300):
        reported = usage(api, 500, 200)
        for key in chance.sample(list(reported), chance.randint(1, 2)):
            reported[key] = chance.choice(ODD)
        others = ("total_tokens", "prompt_tokens_details", "cache_creation", "iterations", "reasoning_tokens", "speed")
        reported |= {key: chance.choice(ODD) for key in chance.sample(others, 3)} | {"cached_tokens": 0}
        if chance.random() < 0.2:
            reported = chance.choice(ODD)
        model = chance.choice(["gpt-5.4", "unheard-of"])
        sent = encoded(api, stream, says, usage=reported, model=chance.choice([model, None, 7, []]))
        bill = billed(api, sent, model, stream)
        assert (bill.tokens_sent, bill.tokens_output, bill.measured) == (500, 200, False), reported
        assert bill.total_sent == pytest.approx(0.00425 if model == "gpt-5.4" else 0.0045)
        assert bill.assumed == (model != "gpt-5.4")


def spent(gateway):
    rows = [row for row in gateway.client.get("/metrics").text.splitlines() if row.startswith("gateway_daily_limit_s")]
    return 1000 * float(rows[0].split()[-1])


def answering(sent, stream=False):
    def answer(handler):
        if not stream:
            return handler.answer(200, sent)
        handler.start_stream()
        handler.chunk(sent)
        return handler.chunk(b"")

    return answer


def cut_short(api, says):
    """The events of a stream up to its last delta."""
    events = list(EVENTS[api](says))
    places = [at for at, event in enumerate(events) if "word word" in str(event) and "delta" in str(event)]
    return framed(events[: places[-1] + 1])


@each_api
@pytest.mark.parametrize("says", [Says(LONG), Says("", [("write", {"text": LONG})])], ids=["text", "call"])
def test_a_stream_that_was_cut_counts_what_it_had_sent(api, says):
    bill = billed(api, cut_short(api, says), "claude-sonnet-4-5", stream=True)
    assert (bill.dollars_output, bill.measured) == (pytest.approx(0.15, abs=0.001), False)


@each_api
def test_a_client_that_leaves_a_stream_pays_for_what_was_generated(serve, sample, api):
    def until_the_gateway_leaves(handler):
        handler.start_stream()
        handler.chunk(cut_short(api, Says(LONG + " END")))
        handler.rfile.read(1)

    gateway = serve(sample, LIMITED | {"memory": {"mode": "both"}})
    plain, with_hidden_tools = body(api, "Write it.", stream=True), Agent(api).say("Write it all.", stream=True)
    for count, (request, headers) in enumerate([(plain, {}), (plain, BYPASS), (with_hidden_tools, {})], 1):
        gateway.model.will(until_the_gateway_leaves)
        request = request | {"model": "claude-sonnet-4-5"}
        with gateway.client.stream("POST", ROUTES[api], json=request, headers=headers) as reply:
            assert any("END" in line for line in reply.iter_lines())
        eventually(lambda count=count: spent(gateway) > 0.15 * count)
    assert spent(gateway) < 0.48


@each_api
def test_a_whole_reply_that_breaks_off_counts_what_came_of_it(serve, sample, api):
    def breaks_off(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 999999\r\n\r\n" + encoded(api, False, Says(LONG))[:-9])
        handler.rfile.read(1)

    settings = LIMITED | {"memory": {"mode": "both"}, "upstream": {"timeout_seconds": 0.5}}
    gateway = serve(sample, settings)
    gateway.model.default = breaks_off
    for request in (body(api, "Write it.", n=2), Agent(api).say("Write it all.")):
        reply = gateway.client.post(ROUTES[api], json=request | {"model": "claude-sonnet-4-5"})
        bill = gateway.trace(reply).bill
        assert (reply.status_code, bill.dollars_output, bill.measured) == (504, pytest.approx(0.15, abs=0.005), False)


@each_api
def test_a_200_that_holds_no_reply_is_not_billed(serve, sample, api):
    gateway = serve(sample, LIMITED | {"memory": {"mode": "both"}})
    error = {"type": "error", "error": {"message": "Busy", "code": 503}}
    opening = next(iter(EVENTS[api](Says())))
    for sent, stream in (
        (json.dumps(error).encode(), False),
        (json.dumps(error).encode(), True),
        (b"<!doctype html><title>Sign in</title>", False),
        (b"<!doctype html><title>Sign in</title>", True),
        (framed([error]), True),
        (framed([opening, error]), True),
    ):
        gateway.model.default = answering(sent, stream)
        for request in (body(api, "Add 2 and 2.", stream=stream), Agent(api).say("Add 2 and 2.", stream=stream)):
            assert gateway.trace(gateway.client.post(ROUTES[api], json=request)).bill is None
        gateway.client.post(ROUTES[api], json=request, headers=BYPASS)
    assert spent(gateway) == 0


@each_api
@pytest.mark.parametrize("stream", [False, True])
def test_each_hidden_round_has_the_price_of_the_model_that_answered_it(serve, sample, api, stream):
    gateway = serve(sample, {"memory": {"mode": "both"}})
    search = Says("", [("memory_search", {"query": "key"})])
    rounds = ((search, "gpt-5-pro", {}), (search, "m", {"cost": 1}), (Says(), "gpt-5-mini", {}))
    for says, model, more in rounds:
        reported = usage(api, cached_tokens=0, **more) | ({"cache_read_input_tokens": 0} if api == "messages" else {})
        gateway.model.will(answering(encoded(api, stream, says, model=model, usage=reported), stream))
    bill = gateway.trace(gateway.send(Agent(api).say("Where is the key?", stream=stream), api).reply).bill
    assert (bill.total_sent, bill.measured, bill.assumed) == (pytest.approx(2.7 + 1 + 0.045), True, False)


@pytest.mark.parametrize("shadow", [False, True])
def test_bypassed_shadow_and_relayed_requests_count(serve, shadow):
    gateway, request = serve(settings=LIMITED | {"server": {"shadow": shadow}}), Agent().say("Write a limerick.")
    embedded = {"data": [], "model": "text-embedding-3-small", "usage": {"prompt_tokens": 1_000_000}}
    total = 0
    for route, headers, sent, cost in (
        (ROUTES["chat"], {}, encoded("chat", False, usage=usage("chat", cost=3)), 3),
        (ROUTES["chat"], BYPASS, encoded("chat", False, model="gpt-5-pro", usage=usage("chat")), 2.7),
        ("/v1/files", {}, b'{"id": "file-1"}', 0),
        ("/v1/embeddings", {}, json.dumps(embedded).encode(), 0.02),
        ("/v1/completions", {}, json.dumps({"model": "gpt-5.4", "usage": usage("chat")}).encode(), 0.4),
    ):
        gateway.model.will(answering(sent))
        assert gateway.client.post(route, json=request, headers=headers).status_code == 200
        total += cost
        eventually(lambda total=total: spent(gateway) == pytest.approx(total))


def test_a_model_that_reported_no_cost_goes_on_past_a_limit_until_it_reports_one(serve):
    gateway = serve(settings={"limits": {"daily_dollars": 1}})

    def is_answered(model, cost):
        gateway.model.default = answering(encoded("chat", False, usage=usage("chat", cost=cost)))
        return "x-gateway-limit" not in gateway.post(body("chat", "Go on.") | {"model": model}).headers

    assert is_answered("promotion", 0)
    assert is_answered("paid", 2)
    assert not is_answered("paid", 2)
    assert is_answered("promotion", 0)
    assert is_answered("promotion", 0.1)
    assert not is_answered("promotion", 0.1)
