"""Hidden rounds that the client cannot feel, against an upstream that enforces what the providers do."""

import json
import random
import re
import threading
from functools import partial
from itertools import pairwise

import pytest

from gateway.server.proxy.tool_loop import MAX_ROUNDS
from gateway.wire.sse import read_values
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, ROUTES, body, message, tool_list, tool_round
from tests.model import EVENTS, REPLIES, Says, stream_of
from tests.rig import eventually
from tests.sdk import through_sdk

SEARCH = ("memory_search", {"query": "spare bicycle key"})
RECORD = ("record_to_memory", {"content": "Her locker at the gym is number 417."})
READ = ("read", {"path": "a.txt"})
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
every_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def gateway(serve, sample):
    return serve(sample, {"memory": {"mode": "both"}, "recall": {"enabled": False}})


def ask(api, turns=KEY_QUESTION, **more):
    return body(api, turns, tools=tool_list(api), **more)


def framed(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def answer_with(handler, whole, events):
    if not handler.seen.body.get("stream"):
        return handler.answer(200, json.dumps(whole).encode())
    handler.start_stream()
    for event in events:
        handler.chunk(framed(event))
    return handler.chunk(b"")


def results_for(api, calls):
    results = [tool_round(api, call.id)[-1] for call in calls]
    if api == "messages":
        return [{"role": "user", "content": [turn["content"][0] for turn in results]}]
    return results


class Provider:
    """Signs its replies in one provider's way, and refuses a history that breaks that provider's rules."""

    api, model = "chat", "m"

    def __init__(self):
        self.script, self.problems = [], []

    def __call__(self, handler):
        if problem := self.problem_in(handler.seen.body):
            self.problems.append(problem)
            return handler.answer(400, json.dumps({"error": {"message": problem}}).encode())
        says = self.script.pop(0) if self.script else Says(thinking="Done.")
        says.signature = f"sig{says.number}"
        whole, events = REPLIES[self.api](says), list(EVENTS[self.api](says))
        self.sign(says, whole, events)
        return answer_with(handler, whole, events)

    def sign(self, says, whole, events):
        pass

    def problem_in(self, request):
        turns = request["messages"]
        called = [call["id"] for turn in turns for call in turn.get("tool_calls", ())]
        if sorted(called) != sorted(turn["tool_call_id"] for turn in turns if turn["role"] == "tool"):
            return "calls and results do not pair"
        for turn in turns:
            if turn["role"] == "assistant" and not (turn.get("content") or turn.get("tool_calls")):
                return "an empty turn"
            if turn.get("tool_calls") and not self.is_signed(turn):
                return "a call without its reasoning"
        return ""


class DeepSeek(Provider):
    model = "deepseek-v4"

    def is_signed(self, turn):
        return "reasoning_content" in turn


class Gemini(Provider):
    model = "gemini-3.8-flash"

    def sign(self, says, whole, events):
        if says.calls:
            delta = next(e["choices"][0]["delta"] for e in events if "tool_calls" in e["choices"][0]["delta"])
            for holder in (whole["choices"][0]["message"], delta):
                self.sign_first_call(holder, says.signature)

    def sign_first_call(self, holder, signature):
        holder["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": signature}}

    def is_signed(self, turn):
        return "extra_content" in turn["tool_calls"][0]


class GeminiByRouter(Gemini):
    def sign_first_call(self, holder, signature):
        detail = {"type": "reasoning.encrypted", "index": 0, "id": holder["tool_calls"][0]["id"], "data": signature}
        holder["reasoning_details"] = [detail]

    def is_signed(self, turn):
        return [detail["id"] for detail in turn.get("reasoning_details", ())] == [turn["tool_calls"][0]["id"]]


class ClaudeByRouter(Provider):
    def sign(self, says, whole, events):
        for holder in (whole["choices"][0]["message"], events[0]["choices"][0]["delta"]):
            block = {"type": "reasoning.text", "index": 0, "text": f"On {says.signature}", "signature": says.signature}
            holder["reasoning_details"] = [block]

    def is_signed(self, turn):
        blocks = turn.get("reasoning_details", ())
        return len(blocks) == 1 and blocks[0]["text"] == f"On {blocks[0]['signature']}"


class Anthropic(Provider):
    api = "messages"

    def problem_in(self, request):
        for turn, following in pairwise(request["messages"]):
            if turn["role"] != "assistant":
                continue
            kinds = [block["type"] for block in turn["content"]]
            if kinds[:1] != ["thinking"] or "thinking" in kinds[1:]:
                return "thinking blocks must open the turn, as one reply gave them"
            answers = following["content"] if isinstance(following["content"], list) else []
            called = {block["id"] for block in turn["content"] if block["type"] == "tool_use"}
            if called != {block["tool_use_id"] for block in answers if block["type"] == "tool_result"}:
                return "calls and results do not pair"
        return ""


class OpenAI(Provider):
    api = "responses"

    def problem_in(self, request):
        items = request["input"]
        called, answered = (
            sorted(item["call_id"] for item in items if item["type"] == kind)
            for kind in ("function_call", "function_call_output")
        )
        if called != answered:
            return "calls and results do not pair"
        ids = [item.get("id", "") for item in items]
        for name, following in pairwise([*ids, ""]):
            if name.startswith("rs_") and (following.startswith("rs_") or reply_of(following) != reply_of(name)):
                return "reasoning without its following item"
            if name and f"rs_{reply_of(name)}" not in ids:
                return "an item without its reasoning"
        return ""


def reply_of(item_id):
    return next(filter(str.isdigit, item_id.split("_")), "")


def scripts(seed):
    """The rounds of a few replies, each as its text and calls."""
    yield [("", [SEARCH]), ("Teapot.", [])]
    yield [("", [SEARCH, READ])]
    yield [("Saved.", [RECORD]), ("", [])]
    yield [("Looking.", [SEARCH]), ("", [SEARCH]), ("", [RECORD, READ, SEARCH, READ])]
    rng = random.Random(seed)
    for _ in range(3):
        hidden = [(rng.choice(["", "Wait."]), [SEARCH] * rng.randint(1, 2)) for _ in range(rng.randint(0, 3))]
        yield [*hidden, (rng.choice(["", "Here."]), rng.sample([SEARCH, RECORD, READ], 3))]


@both_ways
@pytest.mark.parametrize("kind", [DeepSeek, Gemini, GeminiByRouter, ClaudeByRouter, Anthropic, OpenAI])
def test_the_clients_history_is_valid_with_the_gateway_and_without(gateway, kind, stream):
    provider = gateway.model.default = kind()
    api, turns = provider.api, [message(provider.api, "user", KEY_QUESTION)]
    for script in scripts(kind.__name__):
        provider.script = [Says(text, calls, thinking="Hm." if text or calls else "") for text, calls in script]
        reply, said = through_sdk(gateway, api, ask(api, turns, model=provider.model), stream)
        assert [call.name for call in reply.calls] == [name for name, _ in script[-1][1] if name == "read"]
        turns += [*said, *(results_for(api, reply.calls) if reply.calls else [message(api, "user", "Go on.")])]
        assert (provider.problem_in(ask(api, turns)), provider.problems, provider.script) == ("", [], [])
    assert "memory_search" not in json.dumps(turns)
    assert gateway.send(ask(api, turns, model=provider.model), api).text.count('"memory_search"') > 5
    assert provider.problems == []


def summarised(says):
    """Answers with a Responses stream that shows a summary of its reasoning as it goes."""
    created, added, *rest = EVENTS["responses"](says)
    at = {"output_index": 0, "item_id": added["item"]["id"], "summary_index": 0}
    events = [created, added, {"type": "response.reasoning_summary_text.delta", **at, "delta": says.thinking}, *rest]
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def test_a_responses_stream_ends_with_the_items_that_it_sent_in_their_places(gateway):
    for _ in range(2):
        shown_early = summarised(Says("", [SEARCH], "Shown."))
        gateway.model.will(Says("", [SEARCH], "Hm."), partial(answer_with, whole=None, events=shown_early))
        gateway.model.will(Says("Wait.", [SEARCH], "Hm."), Says("", [SEARCH, READ], "Hm."))
    events = read_values(gateway.post(ask("responses", stream=True), "responses").content)
    kinds = list(enumerate(["reasoning", "reasoning", "message", "reasoning", "function_call"]))
    for name in ("response.output_item.added", "response.output_item.done"):
        assert [(event["output_index"], event["item"]["type"]) for event in events if event["type"] == name] == kinds
    assert list(enumerate(item["type"] for item in events[-1]["response"]["output"])) == kinds
    _, said = through_sdk(gateway, "responses", ask("responses"), stream=True)
    assert ["id" in item for item in said] == [False, True, True, True, True]


def test_reasoning_that_lost_its_call_is_dropped_once_the_upstream_refuses_it(gateway):
    error = b"Item 'rs_1' of type 'reasoning' was provided without its required following item."
    gateway.model.default = lambda h: h.answer(400, error) if "rs_1" in h.seen.text else h.say(Says())
    said = [{"type": "reasoning", "id": "rs_1", "summary": []}, message("responses", "assistant", "Yes?")]
    turns = [message("responses", "user", "A question."), *said, message("responses", "user", KEY_QUESTION)]
    assert KEY_LINE in gateway.send(ask("responses", turns), "responses").text
    assert len(gateway.model.seen) == 2


@every_api
@pytest.mark.parametrize("calls", [[], [READ]], ids=["words", "own call"])
def test_a_stream_with_no_hidden_call_passes_at_once_and_byte_for_byte(serve, sample, api, calls):
    # The overwrite guard holds a call until it is whole, but a MEMORY.md this short needs no guard.
    (sample / "MEMORY.md").write_text("- The spare bicycle key is in the teapot.")
    gateway, says = serve(sample, {"memory": {"mode": "both"}}), Says("Here.", calls, "Hm.")
    events = list(map(framed, summarised(says))) if api == "responses" else stream_of(api, says)
    arrived, waited = threading.Semaphore(0), []

    def in_step(handler):
        handler.start_stream()
        for event in events:
            handler.chunk(event)
            if not (b"output_item.added" in event and b'"reasoning"' in event):
                waited.append(arrived.acquire(timeout=20))
        handler.chunk(b"")

    gateway.model.will(in_step)
    got = b""
    with gateway.client.stream("POST", ROUTES[api], json=ask(api, stream=True)) as reply:
        for piece in reply.iter_raw():
            got += piece
            arrived.release()
    assert (got, set(waited)) == (b"".join(events), {True})
    assert "memory_search" in gateway.model.last.text


def one_chunk(*calls):
    """A Chat stream as Gemini sends it: whole calls with no index or id, in the chunk that ends the reply."""
    parts = [{"id": "", "function": {"name": name, "arguments": json.dumps(given)}} for name, given in calls]
    chunk = {"id": "c", "choices": [{"index": 0, "delta": {"tool_calls": parts}, "finish_reason": "stop"}]}
    return lambda handler: answer_with(handler, None, [chunk])


def test_calls_in_the_chunk_that_ends_a_stream_are_hidden_too(gateway):
    gateway.model.will(one_chunk(SEARCH), one_chunk(SEARCH, READ))
    shown = gateway.post(ask("chat", stream=True)).text
    assert (shown.count('"stop"'), "memory_search" in shown, '"read"' in shown) == (1, False, True)


def test_a_call_whose_every_delta_has_a_new_id_keeps_its_arguments(gateway):
    events = list(EVENTS["chat"](Says("", [READ])))
    for number, event in enumerate(events[1:-2]):
        event["choices"][0]["delta"]["tool_calls"][0]["id"] = f"id{number}"
    gateway.model.will(lambda handler: answer_with(handler, None, events))
    assert gateway.post(ask("chat", stream=True)).content == b"".join(map(framed, events))


@every_api
@both_ways
def test_a_client_that_requires_a_call_gets_one_of_its_own(gateway, api, stream):
    def prefers_memory(handler):
        if "none" in str(handler.seen.body["tool_choice"]):
            return handler.say(Says())
        return handler.say(Says("", [SEARCH if "memory_search" in str(handler.seen.body["tools"]) else READ]))

    gateway.model.default = prefers_memory
    choice = {"type": "any"} if api == "messages" else "required"
    reply, _ = through_sdk(gateway, api, ask(api, tool_choice=choice), stream)
    assert ([call.name for call in reply.calls], len(gateway.model.seen)) == (["read"], MAX_ROUNDS + 1)


@both_ways
def test_a_structured_answer_beside_a_hidden_call_stays_one_value(gateway, stream):
    gateway.model.will(Says('{"shelf": 1}', [RECORD]))
    reply, said = through_sdk(gateway, "chat", ask("chat", response_format={"type": "json_object"}), stream)
    assert (json.loads(reply.text), reply.calls, reply.complete) == ({"shelf": 1}, (), True)
    sent = gateway.send(ask("chat", [message("chat", "user", KEY_QUESTION), *said, message("chat", "user", "And?")]))
    assert [turn["role"] for turn in sent.body["messages"][-3:]] == ["assistant", "tool", "user"]


def test_a_clients_tool_of_the_same_name_in_a_namespace_wins(gateway):
    tools = [{"type": "namespace", "name": "crm", "tools": tool_list("responses", {"update_memory": "Its own."})}]
    gateway.model.will(Says("", [("update_memory", {})]))
    reply = gateway.post(body("responses", KEY_QUESTION, tools=tools), "responses").json()
    assert [item["name"] for item in reply["output"]] == ["update_memory"]


@both_ways
def test_several_choices_get_no_tool_and_pass_as_they_came(gateway, stream):
    gateway.model.will(says := Says("", [READ]))
    whole = b"".join(stream_of("chat", says)) if stream else json.dumps(REPLIES["chat"](says)).encode()
    assert gateway.post(ask("chat", n=2, stream=stream)).content == whole
    assert gateway.model.last.body["tools"] == tool_list("chat")


def with_status(status, text):
    return lambda handler, api: handler.answer(status, text.encode())


def inside_200(*, opened):
    def refuse(handler, api):
        error = {"type": "error", "error": {"message": "Provider returned error"}}
        opening = list(EVENTS[api](Says()))[:1] if opened else []
        return answer_with(handler, error, [*opening, {"error": error["error"]} if api == "chat" else error])

    return refuse


def as_a_stream(handler, api):
    event = framed({"error": {"message": "Bad input"}})
    handler.send_response(400)
    handler.send_header("content-type", "text/event-stream")
    handler.send_header("content-length", len(event))
    handler.end_headers()
    handler.wfile.write(event)


def as_unframed_json(handler, api):
    if not handler.seen.body.get("stream"):
        return handler.answer(200, b'{"error": "No."}')
    handler.start_stream()
    handler.chunk(b'{"error": "No."}')
    return handler.chunk(b"")


REFUSALS = [
    with_status(400, '{"error": {"message": "参数有误"}}'),
    with_status(403, "<html>Forbidden</html>"),
    with_status(422, '{"detail": [{"msg": "Extra inputs are not permitted"}]}'),
    with_status(500, ""),
    with_status(501, "Not implemented"),
    with_status(503, '{"error": {"message": "No channel supports tools."}}'),
    inside_200(opened=False),
    inside_200(opened=True),
    as_a_stream,
    as_unframed_json,
]


@every_api
@both_ways
@pytest.mark.parametrize("refused", ["memory_search", "call_"], ids=["the tools", "their results"])
def test_a_model_that_refuses_the_tools_in_any_way_still_answers_and_is_spared_them(gateway, api, stream, refused):
    request = body if refused == "memory_search" else ask
    traces = gateway.runtime.config.tenants["default"].traces
    for number, refuse in enumerate(REFUSALS):

        def answer(handler, refuse=refuse):
            if refused in handler.seen.text:
                return refuse(handler, api)
            return handler.say(Says("", [SEARCH]) if "memory_search" in handler.seen.text else Says("Teapot."))

        gateway.model.default = answer
        reply, _ = through_sdk(gateway, api, request(api, f"{KEY_QUESTION} {number}", model=f"m{number}"), stream)
        assert (number, reply.text, reply.complete, reply.error) == (number, "Teapot.", True, "")
        assert KEY_LINE in gateway.model.last.text
        assert gateway.model.last.body.get("tools") == request(api, "").get("tools")
        # The refusal is noted just after the reply's last byte, and before its trace is written.
        eventually(lambda number=number: len(traces.newest(50)) == 2 * number + 1)
        gateway.model.seen.clear()
        gateway.send(request(api, "Tell me a joke.", model=f"m{number}"), api)
        assert (number, len(gateway.model.seen)) == (number, 1)


def test_an_error_that_names_tools_is_tried_again_with_the_clients_own(gateway):
    gateway.model.will(lambda handler: handler.answer(400, b"Bad tools[4]."))
    assert gateway.send(ask("chat")).body["tools"] == tool_list("chat")


@pytest.mark.parametrize("status", [400, 401, 402, 429, 500, 503, 529])
def test_another_error_reaches_a_client_with_tools_at_once(gateway, status):
    gateway.model.will(lambda handler: handler.answer(status, b"Later."))
    reply = gateway.post(ask("chat"))
    assert (reply.status_code, reply.text) == (status, "Later.")


def test_a_passing_failure_costs_neither_the_tools_nor_the_cache(gateway):
    gateway.model.will(lambda handler: handler.answer(500, b"Oops."))
    gateway.send(body("chat", KEY_QUESTION))
    first, second = gateway.model.seen
    assert first.raw == second.raw
    assert "memory_search" in gateway.send(body("chat", "Tell me a joke.")).text


def test_a_refused_request_takes_no_tool_from_one_beside_it(gateway):
    beside = []

    def refuse_after_another_request(handler):
        beside.append(gateway.send(body("chat", "Tell me a joke.")))
        handler.answer(400, b"Too long.")

    gateway.model.will(lambda handler: handler.answer(400, b"Too long."), refuse_after_another_request)
    assert gateway.post(body("chat", KEY_QUESTION)).text == "Too long."
    assert "memory_search" in beside[0].text


@every_api
def test_a_model_that_refuses_another_models_hidden_calls_still_answers(gateway, api):
    gateway.model.will(Says("", [SEARCH]), Says("Teapot."))
    _, said = through_sdk(gateway, api, body(api, KEY_QUESTION), stream=False)
    gateway.model.default = lambda h: h.answer(400, b"No.") if "memory_search" in h.seen.text else h.say(Says())
    turns = [message(api, "user", KEY_QUESTION), *said, message(api, "user", "Which shelf?")]
    assert gateway.post(body(api, turns, model="small"), api).status_code == 200


@both_ways
@pytest.mark.parametrize("kind", [Gemini, Anthropic, OpenAI])
def test_by_default_a_conversation_stays_valid_as_its_hidden_calls_change_memory(serve, sample, memories, kind, stream):
    gateway, turns = serve(sample, {"recall": {"enabled": False}}), []
    provider = gateway.model.default = kind()
    api = provider.api
    for words, call, kept in [
        ("My gym locker is 417.", RECORD, "417"),
        ("They moved me to 518.", ("update_memory", {"memory": "locker gym", "content": "Her locker is 518."}), "518"),
        ("I left the gym, so drop the locker.", ("forget_memory", {"memory": "locker 518"}), ""),
    ]:
        provider.script = [Says("", [call], "Hm."), Says("Done.", thinking="Hm.")]
        turns.append(message(api, "user", words))
        turns += through_sdk(gateway, api, ask(api, turns, model=provider.model), stream)[1]
        assert "".join(re.findall(r"\d+", " ".join(each.text for each in memories.list()))) == kept
    sent = gateway.send(ask(api, [*turns, message(api, "user", "Tell me a joke.")], model=provider.model), api)
    assert provider.problems == []
    assert ("Her locker" in sent.text) == (kind is Anthropic)  # signed thinking binds the earlier rounds
