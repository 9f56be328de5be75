"""The gateway's own tools, as the official SDKs see them."""

import json
import threading

import anthropic
import openai
import pytest

from gateway.memory.tools import TOOLS
from gateway.server.proxy.tool_loop import MAX_ROUNDS
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, ROUTES, Agent, body, message, tool_list, tool_round
from tests.model import Says, stream_of
from tests.prefix import extends
from tests.sdk import through_sdk

SEARCH = ("memory_search", {"query": "spare bicycle key"})
READ = ("read", {"path": "a.txt"})
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
pytestmark = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def gateway(serve, sample):
    return serve(sample, {"memory": {"mode": "agent_control"}})


def ask(api, turns=KEY_QUESTION):
    return body(api, turns, tools=tool_list(api))


@both_ways
def test_a_hidden_round_is_one_ordinary_reply_and_is_replayed(gateway, api, stream):
    gateway.model.will(Says("Looking. ", [SEARCH], "Hm.", tokens=(100, 10, 0)), Says("Teapot.", tokens=(150, 5, 100)))
    reply, said = through_sdk(gateway, api, ask(api), stream)
    assert (reply.text, reply.calls, reply.complete) == ("Looking. Teapot.", (), True)
    assert (reply.usage.input, reply.usage.output, reply.usage.cached) == (150, 15, 100)
    first, second = gateway.model.seen
    assert (KEY_LINE in first.text, KEY_LINE in second.text, "Hm." in second.text) == (False, True, True)
    assert extends(second.body, first.body)
    turns = [message(api, "user", KEY_QUESTION), *said, message(api, "user", "Which shelf?")]
    third = gateway.send(ask(api, turns), api)
    assert extends(third.body, second.body)
    assert (third.text.count("Looking."), third.text.count("Teapot.")) == (1, 1)


@both_ways
def test_the_client_gets_only_its_own_calls_and_the_rest_is_spliced_in(gateway, api, stream):
    says = Says("", [SEARCH, READ, ("exec", {})])
    gateway.model.will(says)
    reply, said = through_sdk(gateway, api, ask(api), stream)
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == [READ, ("exec", {})]
    results = [tool_round(api, call.id, f"Result of {call.name}.")[-1] for call in reply.calls]
    if api == "messages":
        results = [{"role": "user", "content": [turn["content"][0] for turn in results]}]
    # As OpenClaw does, the client rewrites the ids that it was given.
    turns = json.dumps([message(api, "user", KEY_QUESTION), *said, *results]).replace(f'"call_{says.number}_', '"c')
    sent = gateway.send(ask(api, json.loads(turns)), api).text
    assert [sent.count(f'"{name}"') for name in (f"call_{says.number}_0", "c1", "c2")] == [2, 2, 2]
    assert sent.index('"c2"') < sent.index(KEY_LINE) < sent.index("Result of read.")


@both_ways
def test_the_loop_is_bounded_even_for_a_model_that_will_not_stop(gateway, api, stream):
    gateway.model.default = lambda handler: handler.say(Says("More. ", [SEARCH]))
    reply, _ = through_sdk(gateway, api, ask(api), stream)
    bodies = [seen.body for seen in gateway.model.seen]
    assert (reply.calls, reply.complete, len(bodies)) == ((), True, MAX_ROUNDS + 1)
    assert ["none" in str(each.get("tool_choice")) for each in bodies] == [False] * MAX_ROUNDS + [True]
    assert all(each["tools"] == bodies[0]["tools"] for each in bodies)


def test_wrong_arguments_go_back_to_the_model(gateway, api):
    gateway.model.will(Says("", [("memory_search", {"q": 1}), ("memory_read_snippet", {"path": "../../etc/passwd"})]))
    sent = gateway.send(ask(api), api)
    assert ("memory_search takes query" in sent.text, "is not a memory file" in sent.text) == (True, True)


def test_a_stream_with_no_hidden_call_passes_byte_for_byte(gateway, api):
    says = Says("Here.", [READ], "Hm.")
    gateway.model.will(says)
    assert gateway.post(ask(api) | {"stream": True}, api).content == b"".join(stream_of(api, says))


def test_text_streams_before_the_hidden_round_ends(gateway, api):
    seen_text, waited = threading.Event(), []
    gateway.model.will(Says("Looking", [SEARCH]), lambda h: (waited.append(seen_text.wait(20)), h.say(Says())))
    with gateway.client.stream("POST", ROUTES[api], json=ask(api) | {"stream": True}) as reply:
        for line in reply.iter_lines():
            if '"king"' in line:
                seen_text.set()
    assert waited == [True]


def test_the_clients_tool_of_the_same_name_wins(gateway, api):
    gateway.model.will(Says("", [SEARCH]))
    request = body(api, KEY_QUESTION, tools=tool_list(api, {"memory_search": "The client's own."}))
    reply, _ = through_sdk(gateway, api, request, stream=False)
    assert [call.name for call in reply.calls] == ["memory_search"]
    assert len(gateway.model.last.body["tools"]) == len(TOOLS)


@both_ways
def test_a_failed_later_round_is_an_error_to_the_client(gateway, api, stream):
    gateway.model.will(Says("", [SEARCH]), lambda h: h.answer(429, b'{"error":{"message":"Slow down."}}'))
    with pytest.raises((openai.APIError, anthropic.APIError, RuntimeError)):
        through_sdk(gateway, api, ask(api), stream)
    assert len(gateway.model.seen) == 2


def test_what_the_model_records_is_found_in_a_new_conversation(gateway, api):
    gateway.model.will(Says("", [("record_to_memory", {"content": "Her locker at the gym is number 417."})]), Says())
    gateway.send(ask(api, "Keep that."), api)
    gateway.model.will(Says("", [("retrieve_from_memory", {"keywords": ["locker"]})]))
    assert "417" in gateway.send(ask(api, "Which locker?"), api).text


def test_an_embedded_memory_can_be_searched_but_not_written(serve, api):
    gateway = serve(settings={"memory": {"mode": "agent_control"}})
    gateway.model.will(Says("", [SEARCH]))
    sent = gateway.send(Agent(api).say(KEY_QUESTION), api)
    assert (KEY_LINE in gateway.model.seen[0].text, KEY_LINE in sent.text) == (False, True)
    assert "record_to_memory" not in json.dumps(sent.body["tools"])
