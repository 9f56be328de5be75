"""The owner is told once, in chat, that a limit is near."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.runtime.config import key_hash
from gateway.server.proxy.remark import Remark
from gateway.wire import ADAPTERS
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, Agent, body, sample_files, tool_list
from tests.long_talk import HEARTBEAT
from tests.model import Says, chat_reply, stream_of
from tests.sdk import through_sdk
from tests.server.test_limits import both_ways, limited, noon, spend

NOTE = "A note from context-gateway"
CHEAP = (1, 1, 0)


@pytest.fixture
def near(serve):
    """Starts a gateway that has spent 82% of its limit."""

    def start(workspace=None, settings=None, **headers):
        gateway = serve(workspace, limited(100) | (settings or {}))
        spend(gateway, 8200, **headers)
        return gateway

    return start


def is_told(gateway, request=None, says="Noted.", **headers):
    gateway.model.will(Says(says, tokens=CHEAP) if isinstance(says, str) else says)
    return NOTE in gateway.send(request or Agent().say("How are the roses?"), **headers).reply.text


@both_ways
@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("has_workspace", [False, True])
def test_the_note_extends_one_replys_text_and_the_conversation_goes_on(near, sample, model, api, stream, has_workspace):
    gateway, agent = near(sample if has_workspace else None), Agent(api)
    model.will(Says("Under the pot.", thinking="Let me see.", tokens=CHEAP), Says("Good.", tokens=CHEAP))
    reply, said = through_sdk(gateway, api, agent.say(KEY_QUESTION), stream)
    assert reply.text.startswith(f"Under the pot.\n\n{NOTE}: 82% of the daily spending limit of $100.00 is spent")
    assert (reply.complete, reply.usage.input, json.dumps(said).count(NOTE)) == (True, 1, 1)
    assert len(said) == (2 if api == "responses" else 1)
    agent.turns += said
    assert through_sdk(gateway, api, agent.say("And the roses?"), stream)[0].text == "Good."
    assert model.last.text.count(KEY_LINE) == 1


@both_ways
@pytest.mark.parametrize("api", APIS)
def test_a_hidden_round_is_still_given_back_after_the_note(near, sample, model, api, stream):
    gateway, agent = near(sample, {"memory": {"mode": "agent_control"}}), Agent(api)
    model.will(Says("", calls=[("memory_search", {"query": "spare key"})], tokens=CHEAP), Says("Here.", tokens=CHEAP))
    reply, said = through_sdk(gateway, api, agent.say(KEY_QUESTION), stream)
    assert reply.text.startswith(f"Here.\n\n{NOTE}")
    answered = model.last.body
    agent.turns += said
    through_sdk(gateway, api, agent.say("Thanks. And the roses?"), stream)
    calls = [json.dumps(sent).count('"call_') for sent in (answered, model.last.body)]
    assert calls[0] == calls[1] > 0


def cut_off(handler):
    reply = chat_reply(Says("And so", tokens=CHEAP))
    reply["choices"][0]["finish_reason"] = "length"
    handler.answer(200, json.dumps(reply).encode())


@pytest.mark.parametrize("has_workspace", [False, True])
def test_the_note_waits_for_a_reply_that_the_owner_will_read(near, sample, has_workspace):
    gateway = near(sample if has_workspace else None, {"owner": ["me"]})
    group = Agent(files={name: text for name, text in sample_files().items() if name != "MEMORY.md"})
    unread = {
        "heartbeat": (Agent().say(HEARTBEAT), "The oven is on."),
        "job": (Agent().say("[cron:7 digest] Send the digest."), "Here it is."),
        "memory flush": (Agent().say("Pre-compaction memory flush. Store durable memories now."), "Stored."),
        "summary": (body("chat", "…", "You are a context summarization assistant."), "They met."),
        "group": (group.say("Who is coming?"), "Ann."),
        "guest": (body("chat", "Who is coming?", user="stranger"), "Ann."),
        "structured": (body("chat", "List them.", response_format={"type": "json_object"}), "None."),
        "forced": (body("chat", "Go.", tools=tool_list("chat"), tool_choice="required"), "No."),
        "several choices": (body("chat", "Name one.", n=2), "Ann."),
        "JSON": (body("chat", "List them as JSON."), '{"names": []}'),
        "silence": (Agent().say("Fine, then."), "NO_REPLY"),
        "a call": (Agent().say("Read it."), Says("", calls=[("read", {"path": "a"})], tokens=CHEAP)),
        "a call with words": (Agent().say("Read more."), Says("I will.", calls=[("read", {})], tokens=CHEAP)),
        "cut off": (Agent().say("Go on."), cut_off),
    }
    assert [name for name, (request, says) in unread.items() if is_told(gateway, request, says)] == []
    agent = Agent()
    agent.say("Read the log.")
    assert is_told(gateway, agent.use_tool())


@pytest.mark.parametrize("api", APIS)
def test_a_stream_with_a_call_passes_unchanged(near, model, api):
    gateway, says = near(), Says("I will.", calls=[("read", {"path": "a"})], tokens=CHEAP)
    model.will(says)
    reply = gateway.post(body(api, "Read it.", tools=tool_list(api), stream=True), api)
    assert reply.content == b"".join(stream_of(api, says))


def test_the_note_goes_to_the_text_where_a_server_closes_all_blocks_at_the_end(near, model):
    gateway, events = near(), stream_of("messages", Says("Done.", thinking="Hm.", tokens=CHEAP))
    stops = [event for event in events if b"content_block_stop" in event]
    *others, delta, end = (event for event in events if event not in stops)

    def closing_last(handler):
        handler.start_stream()
        for event in (*others, *stops, delta, end, b""):
            handler.chunk(event)

    model.will(closing_last)
    reply, _ = through_sdk(gateway, "messages", body("messages", "Do it."), stream=True)
    assert (reply.text.startswith(f"Done.\n\n{NOTE}"), reply.reasoning) == (True, "Hm.")


def test_replicas_and_restarts_tell_it_once_in_a_period(serve):
    settings = limited(100)
    with noon(3, 1):
        gateways = [serve(None, settings) for _ in range(2)]
        spend(gateways[0], 8200)
        gateways[0].runtime.spend.save()
        with ThreadPoolExecutor(6) as pool:
            assert sum(pool.map(is_told, gateways * 3)) == 1
        for gateway in gateways:
            gateway.stop()
        gateway = serve(None, settings)
        assert not is_told(gateway)
    with noon(3, 2):
        spend(gateway, 9000)
        assert is_told(gateway)


@pytest.mark.parametrize(("prompt", "words"), [("帮我订机票", "本月的支出已用到上限"), ("幫我訂機票", "閘道")])
def test_a_chinese_prompt_is_told_in_its_own_script(near, prompt, words):
    gateway = near(None, limited(None, monthly_dollars=100))
    gateway.model.will(Says("好的。", tokens=CHEAP))
    assert words in gateway.post(body("chat", prompt)).json()["choices"][0]["message"]["content"]


def test_a_tenant_is_told_of_its_own_limit_and_never_of_the_overall_one(near):
    tenants = {"ann": {"key_hashes": [key_hash("ann")], "daily_dollars": 100}, "ben": {"key_hashes": [key_hash("ben")]}}
    gateway = near(None, {"tenants": tenants}, x_gateway_key="ann")
    assert [is_told(gateway, x_gateway_key=key) for key in ("ben", "ann", "ann")] == [False, True, False]


def test_no_note_is_added_where_refusals_are_errors(near):
    assert not is_told(near(None, limited(100, refuse_with="error")))


@given(api=st.sampled_from(APIS), size=st.integers(1, 400), is_claimed=st.booleans(), crlf=st.booleans())
def test_a_stream_gets_the_remark_or_keeps_its_bytes_wherever_it_is_cut(api, size, is_claimed, crlf):
    sent = b"".join(stream_of(api, Says("成語\u2028接龍", thinking="Hm."))).replace(b"\n", b"\r\n" if crlf else b"\n")
    client = SimpleNamespace(profile=SimpleNamespace(idle=()))
    flow = SimpleNamespace(adapter=ADAPTERS[api], remark=" More.", profiled=SimpleNamespace(client=client))

    async def claim():
        return is_claimed

    async def relayed():
        remark = Remark(flow, claim)
        pieces = [await remark.in_stream(sent[at : at + size], last=False) for at in range(0, len(sent), size)]
        return b"".join(pieces) + await remark.in_stream(b"", last=True)

    received = asyncio.run(relayed())
    reply = ADAPTERS[api].replies.read(received, streamed=True)
    assert (reply.text, reply.reasoning, reply.complete) == ("成語\u2028接龍" + " More." * is_claimed, "Hm.", True)
    assert is_claimed or received == sent
