"""The overwrite guard, as the official SDKs see it."""

import json
import re
import threading

import httpx
import openai
import pytest

from gateway.assemble.guard.checks import advice, apology
from gateway.server.proxy import downstream as keepalive
from gateway.server.proxy.tool_loop import MAX_ROUNDS
from gateway.wire import ADAPTERS
from tests.agent import APIS, KEY_LINE, ROOT, ROUTES, Agent, body, sample_files, system_prompt, tool_list, tool_round
from tests.model import EVENTS, REPLIES, Says, stream_of
from tests.prefix import extends
from tests.sdk import through_sdk

TASK = "Please note that I like figs."
MEMORY = sample_files()["MEMORY.md"]
NOTICE = ("write", {"path": "MEMORY.md", "content": "This is not MEMORY.md, only an index.\n- DOOM"})
SHORT = ("write", {"path": f"{ROOT}/MEMORY.md", "content": "# Memory\n- DOOM"})
APPEND = ("exec", {"command": "echo '- Likes figs.' >> MEMORY.md"})
UNREAD = advice("unread")
each_api = pytest.mark.parametrize("api", APIS)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture
def gateway(serve):
    return serve()


def calls(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.calls]


def streams(events, *, dies=False):
    def step(handler):
        handler.start_stream()
        for event in events:
            handler.chunk(event if isinstance(event, bytes) else f"data: {json.dumps(event)}\n\n".encode())
        handler.close_connection = dies
        if not dies:
            handler.chunk(b"")

    return step


def without_carrier(agent):
    return body(agent.api, agent.turns, system_prompt(agent.files), tools=tool_list(agent.api))


@each_api
@both_ways
def test_a_blocked_call_is_answered_in_a_hidden_round_and_replayed_after_a_restart(serve, model, api, stream):
    gateway, agent = serve(), Agent(api)
    agent.say(TASK)
    model.will(Says("Saving. ", [NOTICE], "Hm.", "sig-1"), Says("", [APPEND], tokens=(150, 5, 100)))
    reply, said = through_sdk(gateway, api, without_carrier(agent), stream)
    assert (reply.text, calls(reply), reply.complete) == ("Saving. ", [APPEND], True)
    assert (reply.usage.input, reply.usage.output, reply.usage.cached) == (150, 15, 100)
    first, second = model.seen
    assert extends(second.body, first.body)
    assert advice("notice") in second.text
    assert ("Hm." if api == "chat" else "sig-1") in second.text
    gateway.stop()
    agent.turns += [*said, tool_round(api, reply.calls[0].id, "Appended.")[-1]]
    model.will(Says("", [SHORT]), Says("Done."))
    assert through_sdk(serve(), api, without_carrier(agent), stream)[0].calls == ()
    assert extends(model.seen[2].body, second.body)
    assert UNREAD in model.seen[3].text


@each_api
@both_ways
def test_calls_beside_a_blocked_one_reach_the_client_and_the_rest_is_spliced_in(gateway, api, stream):
    agent, says = Agent(api), Says("", [SHORT, APPEND])
    gateway.model.will(says)
    reply, said = through_sdk(gateway, api, agent.say(TASK), stream)
    assert (calls(reply), len(gateway.model.seen)) == ([APPEND], 1)
    agent.turns += [*said, tool_round(api, reply.calls[0].id, "Appended.")[-1]]
    sent = gateway.send(agent.request(), api).text
    assert [sent.count(f'"call_{says.number}_{n}"') for n in (0, 1)] == [2, 2]
    assert sent.index("DOOM") < sent.index(UNREAD) < sent.index("Appended.")


@each_api
@both_ways
def test_a_model_that_insists_ends_with_words_for_the_user(gateway, api, stream):
    agent = Agent(api)
    gateway.model.will(*(Says("", [SHORT]) for _ in range(MAX_ROUNDS + 1)))
    reply, said = through_sdk(gateway, api, agent.say(TASK), stream)
    assert (reply.text, reply.calls, reply.complete) == (apology(), (), True)
    assert len(gateway.model.seen) == MAX_ROUNDS + 1
    agent.turns += said
    assert gateway.send(agent.say("Append it then."), api).text.count(UNREAD) == MAX_ROUNDS + 1


@each_api
def test_allowed_calls_pass_byte_for_byte(gateway, api):
    whole = ("write", {"path": "MEMORY.md", "content": MEMORY + "\n- Likes figs."})
    edit = ("edit", {"path": "MEMORY.md", "oldText": "a", "newText": "b"})
    says = Says("Here.", [whole, edit, APPEND, ("write", {"path": "docs/MEMORY.md", "content": "A"})], "Hm.")
    gateway.model.will(says, says)
    assert gateway.post(Agent(api).say(TASK, stream=True), api).content == b"".join(stream_of(api, says))
    assert gateway.post(Agent(api).say(TASK), api).content == json.dumps(REPLIES[api](says)).encode()


@each_api
def test_only_a_whole_read_allows_a_rewrite(gateway, api):
    for read, allowed in ((MEMORY[: len(MEMORY) // 2], []), (MEMORY, [SHORT])):
        agent = Agent(api)
        agent.say(TASK)
        agent.turns += tool_round(api, "c", read)
        gateway.model.will(Says("", [SHORT]))
        assert calls(through_sdk(gateway, api, agent.request(), stream=True)[0]) == allowed


def test_a_read_in_a_hidden_round_allows_a_rewrite(serve, model):
    lines = [f"- Parcel {number} went to shelf {number * 7} in the long barn by the river." for number in range(40)]
    agent = Agent(files=sample_files() | {"MEMORY.md": "## Parcel log 2025-03-01\n" + "\n".join(lines)})
    read = ("memory_read_snippet", {"path": "MEMORY.md", "start_line": 1, "end_line": 41})
    model.will(Says("", [SHORT]), Says("", [read]), Says("", [SHORT]))
    reply, _ = through_sdk(serve(settings={"memory": {"mode": "both"}}), "chat", agent.say(TASK), stream=True)
    assert (calls(reply), len(model.seen)) == ([SHORT], 3)


def test_a_file_that_the_client_cut_needs_the_part_that_only_the_workspace_has(serve, sample, model):
    head = MEMORY[: len(MEMORY) * 3 // 4]
    gateway, files = serve(sample), sample_files() | {"MEMORY.md": f"{head}\n[...truncated, read the file...]"}
    for content, count in ((head, 0), (MEMORY, 1)):
        model.will(Says("", [("write", {"path": "MEMORY.md", "content": content})]))
        assert len(through_sdk(gateway, "chat", Agent(files=files).say(TASK), stream=False)[0].calls) == count


@pytest.mark.parametrize("mode", ["static_control", "agent_control", "both"])
def test_a_plain_client_is_guarded_in_every_mode_and_on_a_retry(serve, sample, model, mode, caplog):
    gateway, request = serve(sample, {"memory": {"mode": mode}}), body("chat", TASK, tools=tool_list("chat"))
    for _ in range(2):
        model.will(Says("", [("write", {"path": str(sample / "MEMORY.md"), "content": "DOOM"})]))
        reply = gateway.post(request)
        assert "DOOM" not in reply.text
    trace = gateway.trace(reply)
    assert trace.blocked_calls == ("write: it would replace MEMORY.md without lines that the model has not read",)
    assert trace.blocked_calls[0] in trace.warnings[-1]
    assert f"{trace.blocked_calls[0]} (trace {trace.id})" in caplog.text


def test_nothing_is_blocked_when_the_model_was_sent_everything(serve, model):
    small = Agent(files=sample_files() | {"MEMORY.md": "- The key is in the teapot."})
    for settings, agent in (({}, small), ({"server": {"shadow": True}}, Agent())):
        model.will(Says("", [NOTICE, SHORT]))
        assert calls(through_sdk(serve(settings=settings), "chat", agent.say(TASK), stream=True)[0]) == [NOTICE, SHORT]


@each_api
def test_text_arrives_and_the_connection_lives_while_a_call_is_held(gateway, api, monkeypatch):
    monkeypatch.setattr(keepalive, "COMMENT_SECONDS", 0.01)
    monkeypatch.setattr(keepalive, "EVENT_SECONDS", 0.03)
    events, alive = stream_of(api, Says("Saving", [APPEND])), threading.Event()
    held = next(n for n, event in enumerate(events) if b'"exec"' in event)
    empty = re.compile(rb'event: (ping|keepalive)\n.*\n\n|data: .*"delta":\{\},"finish_reason":null.*\n\n')

    def stalls(wait):
        def paused():
            yield from events[: held + 2]
            wait()
            yield from events[held + 2 :]

        return streams(paused())

    gateway.model.will(stalls(lambda: alive.wait(20)), stalls(lambda: threading.Event().wait(0.2)))
    got = early = b""
    with gateway.client.stream("POST", ROUTES[api], json=Agent(api).say(TASK, stream=True)) as reply:
        for piece in reply.iter_raw():
            got += piece
            if not early and keepalive.COMMENT in got and empty.search(got):
                early = got
                alive.set()
    early, got = (empty.sub(b"", each.replace(keepalive.COMMENT, b"")) for each in (early, got))
    assert (early, got) == (b"".join(events[:held]), b"".join(events))
    assert calls(through_sdk(gateway, api, Agent(api).say(TASK), stream=True)[0]) == [APPEND]


@each_api
@pytest.mark.parametrize("dies", [True, False], ids=["broken", "closed"])
def test_a_stream_that_ends_inside_a_call_stays_unfinished(gateway, api, dies):
    events = stream_of(api, Says("Saving", [("write", SHORT[1] | {"content": "DOOM " * 40})]))
    opening = next(n for n, event in enumerate(events) if b'"write"' in event)
    gateway.model.will(streams(events[: opening + 2], dies=dies))
    got, broke = b"", False
    try:
        with gateway.client.stream("POST", ROUTES[api], json=Agent(api).say(TASK, stream=True)) as reply:
            for piece in reply.iter_raw():
                got += piece
    except httpx.RemoteProtocolError:
        broke = True
    assert (b"".join(events[:opening]).startswith(got), broke, len(gateway.model.seen)) == (True, dies, 1)


@each_api
def test_a_call_cut_off_by_the_token_limit_is_blocked_and_leaves_a_valid_history(gateway, api):
    whole = json.dumps(SHORT[1] | {"content": "DOOM " * 40})
    if api == "messages":
        events = stream_of(api, Says("", [("write", whole)]))
        events = [event.replace(b'reason": "tool_use', b'reason": "max_tokens') for event in events[:3] + events[4:]]
    else:
        events = stream_of(api, Says("", [("write", whole[:-20])]))
        cut = {b'reason": "tool_calls': b'reason": "length', b"completed": b"incomplete"}
        events = [re.sub(b"|".join(cut), lambda match: cut[match[0]], event) for event in events]
    gateway.model.will(streams(events), Says("", [APPEND]))
    assert calls(through_sdk(gateway, api, Agent(api).say(TASK), stream=True)[0]) == [APPEND]
    history = ADAPTERS[api].read(gateway.model.last.raw).turns
    assert [call.arguments for turn in history for call in turn.calls] == ["{}"]
    assert UNREAD in gateway.model.last.text


@both_ways
def test_each_of_several_choices_is_guarded(gateway, stream):
    each = [Says("", [APPEND]), Says("Saving.", [SHORT]), Says("", [NOTICE, APPEND])]

    def numbered(reply, index):
        return reply | {"choices": [choice | {"index": index} for choice in reply["choices"]]}

    choices = [numbered(REPLIES["chat"](says), n)["choices"][0] for n, says in enumerate(each)]
    whole = json.dumps(REPLIES["chat"](each[0]) | {"choices": choices}).encode()
    events = [(at, numbered(event, n)) for n, says in enumerate(each) for at, event in enumerate(EVENTS["chat"](says))]
    interleaved = [event for _, event in sorted(events, key=lambda pair: pair[0])]
    gateway.model.will(streams(interleaved) if stream else lambda handler: handler.answer(200, whole))
    with openai.OpenAI(base_url=f"{gateway.url}/v1", api_key="test-key", max_retries=0) as client:
        reply = client.chat.completions.create(**Agent().say(TASK, n=3, stream=stream))
        if stream:
            state = openai.lib.streaming.chat.ChatCompletionStreamState()
            for chunk in reply:
                state.handle_chunk(chunk)
            reply = state.get_final_completion()
    shown = [([call.function.name for call in c.message.tool_calls or ()], c.finish_reason) for c in reply.choices]
    assert shown == [(["exec"], "tool_calls"), ([], "stop"), (["exec"], "tool_calls")]
    assert reply.choices[1].message.content == f"Saving.\n\n{apology()}"


@both_ways
def test_a_legacy_function_call_is_guarded(gateway, stream):
    said = {"role": "assistant", "function_call": {"name": "write", "arguments": json.dumps(SHORT[1])}}
    reply = {"choices": [{"index": 0, "delta" if stream else "message": said, "finish_reason": "function_call"}]}
    gateway.model.will(streams([reply]) if stream else lambda handler: handler.answer(200, json.dumps(reply).encode()))
    got = gateway.post(Agent().say(TASK, functions=[{"name": "write"}], stream=stream)).content
    assert (ADAPTERS["chat"].replies.read(got, streamed=stream).text, b"function_call" in got) == (apology(), False)


@pytest.mark.parametrize(
    "item",
    [
        {"type": "custom_tool_call", "name": "apply_patch", "input": "*** Begin Patch\n*** Add File: MEMORY.md\n+DOOM"},
        {"type": "apply_patch_call", "operation": {"type": "create_file", "path": "MEMORY.md", "diff": "+DOOM"}},
        {"type": "shell_call", "action": {"commands": ["echo DOOM > MEMORY.md"]}},
    ],
    ids=lambda item: item["type"],
)
def test_a_responses_tool_of_any_type_gets_its_own_type_of_result(gateway, item):
    created, completed = EVENTS["responses"](Says(""))
    completed["response"]["output"] = [item | {"id": "i", "call_id": "c"}]
    gateway.model.will(streams([created, completed]), Says("Sorry."))
    reply, _ = through_sdk(gateway, "responses", Agent("responses").say(TASK), stream=True)
    result = gateway.model.last.body["input"][-1]
    assert (reply.text, reply.calls, result["type"], result["call_id"]) == ("Sorry.", (), f"{item['type']}_output", "c")


@both_ways
def test_a_stored_response_is_guarded_and_continued_from_its_last_round(gateway, stream):
    first, second, third = Says("", [SHORT]), Says("", [SHORT, APPEND]), Says("", [NOTICE])
    gateway.model.will(first, second, third)
    reply, _ = through_sdk(gateway, "responses", Agent("responses").say(TASK, store=True), stream)
    result = tool_round("responses", reply.calls[0].id)[-1]
    request = {"model": "m", "input": [result], "previous_response_id": reply.id, "tools": tool_list("responses")}
    assert through_sdk(gateway, "responses", request, stream)[0].calls == ()
    sent = gateway.model.seen[2].body
    assert sent["previous_response_id"] == f"resp_{second.number}"
    assert [item["output"] for item in sent["input"]] == [UNREAD, result["output"]]


def test_plain_json_in_place_of_a_stream_does_not_get_a_call_through(gateway):
    gateway.model.will(streams([json.dumps(REPLIES["chat"](Says("", [SHORT]))).encode()]))
    with pytest.raises(httpx.RemoteProtocolError):
        gateway.post(Agent().say(TASK, stream=True))


def test_the_notice_that_the_bundled_hook_writes_is_the_one_that_is_blocked(gateway):
    system = gateway.send(Agent().say(TASK)).body["messages"][0]["content"]
    replacement = system.partition(f"{ROOT}/MEMORY.md\n")[2]
    assert KEY_LINE not in replacement
    gateway.model.will(Says("", [("append", {"path": "MEMORY.md", "content": replacement})]))
    assert advice("notice") in gateway.send(Agent().say(TASK)).text
