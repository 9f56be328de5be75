"""Daily spending limits, as clients, their users and the operator meet them."""

import datetime as dt
import json
import threading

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
from tests.agent import APIS, KEY_QUESTION, Agent, body, message, tool_list
from tests.long_talk import HEARTBEAT
from tests.model import Says, chat_reply
from tests.rig import eventually
from tests.sdk import through_sdk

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
    assert limit(gateway, "show", "--json")["limits"] == [{"tenant": "", "key": "", "spent": 1.6, "limit": None}]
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
