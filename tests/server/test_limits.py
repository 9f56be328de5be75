"""Spending limits, as clients, their users and the operator meet them."""

import datetime as dt
import json
import threading
import time

import httpx
import openai
import pytest
import time_machine
from click.testing import CliRunner

from gateway.cli.spending import limit_command
from gateway.errors import SettingsError, StateError
from gateway.runtime.config import key_hash
from gateway.settings.load import load_settings
from gateway.wire import ADAPTERS
from tests.agent import APIS, KEY_QUESTION, ROUTES, Agent, body, message, tool_list
from tests.long_talk import HEARTBEAT
from tests.model import Says, chat_reply, stream_of
from tests.rig import eventually
from tests.sdk import through_sdk
from tests.server.test_agents import from_agent

PRICES = {"upstream": {"prices": {"per_million": 1000, "output_per_million": 10_000, "read": 1}}}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def costing(cents, **more):
    """A reply that costs this much, half of it for output."""
    return Says(tokens=(5 * cents, cents // 2, 0), **more)


def limited(dollars, **more):
    return PRICES | {"limits": {"daily_dollars": dollars, **more}}


def spend(gateway, cents, **headers):
    gateway.model.will(costing(cents))
    assert not is_refused(gateway, **headers)


def is_refused(gateway, request=None, **headers):
    asked = len(gateway.model.seen)
    gateway.model.default = Says("", tokens=(1, 0, 0))
    reply = gateway.post(request or body("chat", "Go on."), **headers)
    assert ("x-gateway-limit" in reply.headers) == (len(gateway.model.seen) == asked)
    return "x-gateway-limit" in reply.headers


@pytest.fixture
def limit(state):
    def run(gateway, *arguments):
        flags = ["--state", state, "--config", str(gateway.config)]
        result = CliRunner().invoke(limit_command, [*arguments, *flags], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.output) if "--json" in arguments else " ".join(result.output.split())

    return run


@both_ways
@pytest.mark.parametrize("api", APIS)
def test_a_turn_past_the_limit_gets_an_ordinary_reply_that_says_why(serve, model, api, stream):
    gateway = serve(None, limited(1))
    model.will(costing(60), costing(40))
    for _ in range(2):
        assert through_sdk(gateway, api, Agent(api).say("Go on."), stream)[0].text == "Noted."
    reply, said = through_sdk(gateway, api, Agent(api).say("Go on."), stream)
    assert reply.complete
    assert "the daily spending limit of $1.00 has been reached" in reply.text
    assert "`gateway limit lift`" in reply.text
    assert (len(model.seen), len(said), reply.usage.input) == (2, 1, 0)


@pytest.mark.parametrize("has_workspace", [False, True])
def test_a_stream_is_counted_before_its_client_reads_the_last_event(serve, model, sample, monkeypatch, has_workspace):
    monkeypatch.setattr("gateway.server.proxy.relay.CLOSING_SECONDS", 20)
    gateway = serve(sample if has_workspace else None, limited(1))

    def slow_to_end(handler):
        handler.start_stream()
        for event in stream_of("chat", costing(100)):
            handler.chunk(event)
        time.sleep(0.5)
        handler.chunk(b"")

    model.will(slow_to_end)
    request = body("chat", "Go on.", stream=True, tools=tool_list("chat"))
    with gateway.client.stream("POST", ROUTES["chat"], json=request) as reply:
        lines = reply.iter_lines()
        assert "data: [DONE]" in lines
        assert is_refused(gateway)


def test_a_chinese_prompt_is_told_in_its_own_script(serve):
    gateway = serve(None, limited(0))
    assert "已达上限" in gateway.post(body("chat", "帮我订机票")).text
    assert "已達上限" in gateway.post(body("chat", "幫我訂機票")).text
    assert gateway.post(body("chat", "Book a flight.")).text.isascii()


@pytest.mark.parametrize(
    ("api", "request_"),
    [
        ("chat", body("chat", "…", "You are a context summarization assistant.")),
        ("chat", Agent().say("Pre-compaction memory flush. Store durable memories now.")),
        ("chat", body("chat", "Create a compact replacement checkpoint for this session.", tools=tool_list("chat"))),
        ("chat", body("chat", "user: hi", "请总结下面的对话。")),
        ("chat", body("chat", "List them.", response_format={"type": "json_object"})),
        ("messages", body("messages", "Go.", tools=tool_list("messages"), tool_choice={"type": "any"})),
        ("responses", body("responses", "Go on.", previous_response_id="resp_1")),
    ],
)
def test_a_request_whose_answer_a_program_would_keep_gets_an_error(serve, model, api, request_):
    reply = serve(None, limited(0)).post(request_, api)
    assert (reply.status_code, model.seen) == (400, [])
    assert "has been reached" in reply.json()["error"]["message"]


def test_a_person_who_asks_their_agent_for_a_summary_gets_a_message(serve):
    assert serve(None, limited(0)).post(Agent().say("Summarise my week.")).status_code == 200


def test_an_sdk_does_not_retry_the_error(serve):
    gateway, sent = serve(None, limited(0, refuse_with="error")), []
    http = httpx.Client(event_hooks={"request": [sent.append]}, trust_env=False)
    with (
        openai.OpenAI(base_url=f"{gateway.url}/v1", api_key="test-key", http_client=http) as client,
        pytest.raises(openai.BadRequestError, match="gateway limit lift"),
    ):
        client.chat.completions.create(**body("chat", "Hi"))
    assert len(sent) == 1


@pytest.mark.parametrize("api", APIS)
def test_one_command_lifts_the_limit_and_the_conversation_goes_on(serve, model, limit, api):
    gateway, agent = serve(None, limited(0)), Agent(api)
    agent.turns += through_sdk(gateway, api, agent.say(KEY_QUESTION), stream=True)[1]
    assert "lifted until midnight" in limit(gateway, "lift")
    assert through_sdk(gateway, api, agent.say("Try now."), stream=True)[0].text == "Noted."
    assert KEY_QUESTION in model.last.text


def test_a_client_that_continues_from_the_refusal_starts_afresh(serve, limit):
    gateway = serve(None, limited(0))
    refusal = gateway.post({"model": "m", "input": "Hi"}, "responses").json()
    limit(gateway, "lift")
    sent = gateway.send({"model": "m", "input": "Again", "previous_response_id": refusal["id"]}, "responses")
    assert sent.body == {"model": "m", "input": "Again"}


def test_a_lift_can_be_by_an_amount_and_can_be_undone(serve, limit):
    gateway = serve(None, limited(1))
    spend(gateway, 100)
    limit(gateway, "lift", "--by", "0.5")
    spend(gateway, 60)
    assert is_refused(gateway)
    eventually(lambda: "overall $1.60 $1.50 107%" in limit(gateway, "show"))
    limit(gateway, "lift")
    (shown,) = limit(gateway, "show", "--json")["limits"]
    assert shown == {"tenant": "", "key": "", "period": "daily", "spent": 1.6, "limit": None}
    assert not is_refused(gateway)
    limit(gateway, "lift", "--by", "0")
    assert is_refused(gateway)


def test_the_count_and_a_lift_end_at_midnight(serve, limit):
    gateway = serve(None, limited(1))
    spend(gateway, 100)
    assert is_refused(gateway)
    limit(gateway, "lift")
    with time_machine.travel(dt.datetime.now(dt.UTC) + dt.timedelta(1)):
        spend(gateway, 100)
        assert is_refused(gateway)


def test_the_count_survives_a_restart_that_adds_the_limit_and_a_workspace(serve, sample):
    first = serve(None, PRICES)
    spend(first, 100)
    first.stop()
    assert is_refused(serve(sample, limited(1)))


def test_replicas_share_the_count_and_the_lift(serve, limit):
    one, other = serve(None, limited(1)), serve(None, limited(1))
    spend(one, 50)
    spend(other, 50)
    eventually(lambda: limit(one, "show", "--json")["spent"] == 1)
    assert (is_refused(one), is_refused(other)) == (True, True)
    limit(one, "lift")
    assert (is_refused(one), is_refused(other)) == (False, False)


@both_ways
@pytest.mark.parametrize("api", APIS)
def test_hidden_rounds_are_counted(serve, sample, model, limit, api, stream):
    gateway = serve(sample, limited(1) | {"memory": {"mode": "agent_control"}})
    model.will(costing(70, calls=[("memory_search", {"query": "key"})]), costing(30))
    gateway.send(body(api, KEY_QUESTION, tools=tool_list(api), stream=stream), api)
    assert is_refused(gateway)
    assert eventually(lambda: limit(gateway, "show", "--json")["spent"]) == pytest.approx(1)


def test_a_reply_without_usage_and_one_that_the_client_left_are_estimated_and_a_refusal_is_free(serve, model, limit):
    gateway, released = serve(None, limited(100)), threading.Event()

    def spent():
        return gateway.runtime.spend.save() or limit(gateway, "show", "--json")["spent"]

    model.will(lambda handler: handler.answer(429, b"{}"))
    gateway.trace(gateway.post(body("chat", "word " * 1000)))
    assert spent() == 0
    model.will(
        lambda handler: handler.answer(200, json.dumps(chat_reply(Says("word " * 100)) | {"usage": None}).encode())
    )
    gateway.trace(gateway.post(body("chat", "word " * 1000)))
    assert spent() == pytest.approx(2, rel=0.05)
    model.will(lambda _: released.wait(30))
    with pytest.raises(httpx.ReadTimeout):
        gateway.client.post("/v1/chat/completions", json=body("chat", "term " * 1000), timeout=1)
    eventually(lambda: spent() == pytest.approx(3, rel=0.05))
    released.set()


def test_scheduled_turns_and_their_tool_loops_stop_before_a_persons(serve):
    gateway, heartbeat = serve(None, limited(1, scheduled_share=0.5)), Agent()
    assert not is_refused(gateway, heartbeat.say(HEARTBEAT))
    spend(gateway, 60)
    assert is_refused(gateway, heartbeat.use_tool())
    assert "scheduled turns stop at 50%" in gateway.post(Agent().say("[cron:7 digest] Send the digest.")).text
    assert not is_refused(gateway, Agent().say("When is my heartbeat check-up?"))


def test_a_tenant_and_a_key_each_have_their_own_limit_under_the_overall_one(serve, limit):
    tenants = {
        "ann": {"key_hashes": [key_hash("ann")], "daily_dollars": 1},
        "ben": {"key_hashes": [key_hash("ben"), key_hash("ben-bot")]},
    }
    gateway = serve(None, limited(3, keys={key_hash("ben-bot"): 0.5}) | {"tenants": tenants})
    ann, ben, bot = ({"x_gateway_key": key} for key in ("ann", "ben", "ben-bot"))
    spend(gateway, 100, **ann)
    spend(gateway, 50, **bot)
    assert [is_refused(gateway, **each) for each in (ann, bot, ben)] == [True, True, False]
    assert "`gateway limit lift --tenant ann`" in gateway.post(body("chat", "Hi"), **ann).text
    assert "ann" not in gateway.client.get("/gateway/", headers={"x-gateway-key": "ben"}).text.split("<main")[1]
    limit(gateway, "lift", "--tenant", "ann")
    assert [is_refused(gateway, **each) for each in (ann, bot)] == [False, True]
    spend(gateway, 150, **ann)
    assert [is_refused(gateway, **each) for each in (ann, ben)] == [True, True]


def test_a_providers_key_can_have_a_limit_and_is_never_stored(serve, database):
    gateway = serve(None, limited(None, keys={key_hash("sk-one"): 1}))
    spend(gateway, 100, authorization="Bearer sk-one")
    assert (is_refused(gateway, authorization="Bearer sk-one"), is_refused(gateway)) == (True, False)
    gateway.stop()
    assert "sk-one" not in repr(database.query("SELECT * FROM daily_spend"))


def test_a_warning_comes_once_at_four_fifths(serve, caplog):
    gateway = serve(None, limited(1))
    spend(gateway, 78)
    assert "spending limit" not in gateway.client.get("/gateway/").text
    spend(gateway, 2)
    gateway.trace(gateway.post(body("chat", "More.")))
    warning = "80% of the daily spending limit is spent ($0.80 of $1.00)"
    assert warning in gateway.client.get("/gateway/").text
    assert caplog.text.count("spending limit") == caplog.text.count(warning) == 1
    assert 'gateway_daily_limit_share{key="",tenant="default"} 0.8' in gateway.client.get("/metrics").text


@both_ways
def test_bypassing_the_gateway_does_not_bypass_the_limit(serve, model, stream):
    gateway, request = serve(None, limited(1)), json.dumps(body("chat", "Hi", stream=stream), indent=3).encode()
    model.will(costing(100))
    assert gateway.send(request, x_gateway_bypass="1").raw == request
    assert (is_refused(gateway), is_refused(gateway, x_gateway_bypass="1")) == (True, True)


def test_past_the_limit_only_free_routes_are_relayed(serve, model):
    gateway, turn = serve(None, limited(0)), body("messages", [message("messages", "user", "Hi")])
    for route in ("/v1/embeddings", "/v1/responses/compact", "/v1/images/generations"):
        assert gateway.client.post(route, json=turn).status_code == 400
    assert not model.seen
    assert gateway.client.get("/v1/models").status_code == 200
    for route in ("/v1/messages/count_tokens", "/v1/responses/resp_1/cancel"):
        assert gateway.client.post(route, json=turn).status_code == 200


def test_the_limit_holds_while_the_database_is_down_and_the_count_is_written_afterwards(serve, limit, monkeypatch):
    def down(*_, **__):
        raise StateError("The database is down.")

    gateway = serve(None, limited(1))
    with monkeypatch.context() as patch:
        patch.setattr(gateway.runtime.database, "_acquire", down)
        spend(gateway, 100)
        assert is_refused(gateway)
    gateway.stop()
    assert limit(gateway, "show", "--json")["spent"] == 1


@pytest.mark.parametrize(("written", "read"), [("5", 5), ("$2.50", 2.5), ("'10'", 10), ("-1", None), (".nan", None)])
def test_a_limit_is_read_as_people_write_it(tmp_path, written, read):
    (file := tmp_path / "gateway.yaml").write_text(f"limits:\n  daily_dollars: {written}\n")
    if read is None:
        with pytest.raises(SettingsError, match=r"limits\.daily_dollars"):
            load_settings(file)
    else:
        assert load_settings(file).limits.daily_dollars == read


@pytest.mark.parametrize("api", APIS)
def test_the_refusal_names_any_model_safely(serve, api):
    reply = serve(None, limited(0)).post(body(api, "Hi", model='m"\n\ndata: \ud83d', stream=True), api)
    assert "has been reached" in ADAPTERS[api].replies.read(reply.content, streamed=True).text


def noon(month, day):
    return time_machine.travel(dt.datetime(2031, month, day, 12).astimezone())


def test_a_month_adds_up_its_days_in_one_process_and_across_a_restart(serve):
    settings = limited(1, monthly_dollars=3)
    gateway = serve(None, settings)
    for month, day in ((2, 28), (3, 1), (3, 9), (3, 20), (3, 31)):
        with noon(month, day):
            spend(gateway, 80)
            gateway.runtime.spend.save()
    with noon(3, 31):
        assert "the monthly spending limit of $3.00 has been reached" in gateway.post(body("chat", "Hi")).text
        assert 'gateway_monthly_limit_share{key="",tenant="default"} 1.06' in gateway.client.get("/metrics").text
        gateway.stop()
        gateway = serve(None, settings)
        assert is_refused(gateway)
    with noon(4, 1):
        assert not is_refused(gateway)


def test_a_lift_takes_only_the_limit_that_is_in_the_way_and_lasts_for_its_period(serve, limit):
    gateway = serve(None, limited(1, monthly_dollars=1.5))
    with noon(3, 1):
        spend(gateway, 100)
        assert is_refused(gateway)
        gateway.runtime.spend.save()
        assert limit(gateway, "lift").startswith("Now the daily spending limit is lifted until midnight. $1.00 is")
        spend(gateway, 60)
        assert is_refused(gateway)
        gateway.runtime.spend.save()
        assert "the monthly spending limit is lifted until the end of the month" in limit(gateway, "lift")
    with noon(3, 2):
        spend(gateway, 100)
        assert "the daily spending limit of $1.00 has been reached" in gateway.post(body("chat", "Hi")).text


def test_a_lift_by_an_amount_allows_that_much_more_however_far_the_limit_was_passed(serve, limit):
    gateway = serve(None, limited(1))
    for total in (3, 6):
        spend(gateway, 300)
        eventually(lambda total=total: int(limit(gateway, "show", "--json")["spent"]) == total)
        assert is_refused(gateway)
        assert f"raised to ${total + 0.5:.2f}" in limit(gateway, "lift", "--by", "0.5")
    assert not is_refused(gateway)


@pytest.mark.parametrize("period", ["daily_dollars", "monthly_dollars"])
@pytest.mark.parametrize("headers", [{}, {"x_gateway_bypass": "1"}], ids=["edited", "bypassed"])
def test_each_agent_has_its_own_limit_also_at_a_shared_url(serve, limit, period, headers):
    settings = limited(None, default_agent={period: 2}) | {"agents": {"shop": {period: 1}, "ops": {}}}
    gateway, requests = serve(None, settings), [from_agent(name) for name in ("shop", "ops", "main")]

    def refused():
        return [is_refused(gateway, request, **headers) for request in requests]

    gateway.model.will(costing(100))
    gateway.send(requests[0], **headers)
    assert eventually(lambda: any(found := refused()) and found) == [True, False, False]
    assert "`gateway limit lift --agent shop`" in gateway.post(requests[0]).text
    gateway.model.will(costing(200))
    gateway.send(requests[2])
    gateway.runtime.spend.save()
    assert "Now agent shop's" in limit(gateway, "lift", "--agent", "shop")
    assert refused() == [False, False, True]
    gateway.runtime.spend.save()
    assert "Now agent default's" in limit(gateway, "lift")
    assert refused() == [False, False, False]


def test_a_tenant_is_not_told_the_overall_amount_and_gets_a_command_for_each_limit(serve):
    gateway = serve(None, limited(1.25) | {"tenants": {"ann": {"key_hashes": [key_hash("ann")], "daily_dollars": 1.4}}})
    spend(gateway, 150, x_gateway_key="ann")
    text = gateway.post(body("chat", "Hi"), x_gateway_key="ann").text
    assert "`gateway limit lift && gateway limit lift --tenant ann`" in text
    assert "$" not in text


def test_a_key_can_have_a_monthly_limit(serve):
    gateway = serve(None, limited(None, keys={key_hash("sk-one"): {"monthly_dollars": 1}}))
    spend(gateway, 100, authorization="Bearer sk-one")
    assert (is_refused(gateway, authorization="Bearer sk-one"), is_refused(gateway)) == (True, False)


@pytest.mark.parametrize("headers", [{}, {"x_gateway_bypass": "1"}], ids=["edited", "bypassed"])
def test_a_free_model_goes_on_past_a_limit(serve, model, headers):
    free = {"models": ["local-*"], "url": model.url, "prices": {"per_million": 0, "output_per_million": 0}}
    gateway = serve(None, limited(0) | {"upstream": PRICES["upstream"] | {"routes": [free]}})
    assert is_refused(gateway, **headers)
    assert not is_refused(gateway, body("chat", "Hi", model="local-8b"), **headers)
