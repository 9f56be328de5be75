"""Conversations whose earlier turns the provider holds."""

import pytest

from tests.agent import KEY_LINE, KEY_QUESTION, Agent, body
from tests.model import Says


def held(said, **more):
    return {"model": "m", "input": said} | more


@pytest.mark.parametrize("stream", [False, True])
def test_a_held_conversation_gets_its_files_each_turn_and_no_snippet_twice(serve, sample, model, stream):
    gateway, says = serve(sample), Says()
    model.will(says)
    first = gateway.send(held(KEY_QUESTION, stream=stream), "responses")
    second = gateway.send(held(KEY_QUESTION, previous_response_id=f"resp_{says.number}"), "responses")
    assert KEY_LINE in first.text
    assert second.body == held(
        KEY_QUESTION, previous_response_id=f"resp_{says.number}", instructions=first.body["instructions"]
    )


def test_a_conversation_object_is_followed_too(serve, sample):
    gateway = serve(sample)
    texts = [gateway.send(held(KEY_QUESTION, conversation={"id": name}), "responses").text for name in "aab"]
    assert [KEY_LINE in text for text in texts] == [True, False, True]


def test_memory_taken_out_of_a_held_prompt_is_still_searched_later(serve):
    gateway = serve()
    first = gateway.send(Agent("responses").say("hi", store=True), "responses")
    assert (first.reply.headers["x-gateway-bootstrap"], KEY_LINE in first.text) == ("full", False)
    previous = first.reply.json()["id"]
    for said in ("Tell me a joke.", KEY_QUESTION):
        sent = gateway.send(held(said, previous_response_id=previous), "responses")
        previous = sent.reply.json()["id"]
    assert KEY_LINE in sent.text


def test_a_held_group_chat_stays_a_group_chat(serve, sample):
    gateway, group = serve(sample), Agent("responses")
    del group.files["MEMORY.md"]
    previous = gateway.send(group.say("Hello all.", store=True), "responses").reply.json()["id"]
    for _ in range(2):
        sent = gateway.send(request := held(KEY_QUESTION, previous_response_id=previous), "responses")
        previous = sent.reply.json()["id"]
        assert sent.body == request


def test_a_held_conversation_of_unknown_origin_gets_no_memory(serve, sample):
    gateway, previous = serve(sample), "resp_from_before"
    for _ in range(2):
        sent = gateway.send(request := held(KEY_QUESTION, previous_response_id=previous), "responses")
        previous = sent.reply.json()["id"]
        assert sent.body == request
    with_own_prompt = held(KEY_QUESTION, previous_response_id="resp_from_before", instructions="Be brief.")
    assert KEY_LINE in gateway.send(with_own_prompt, "responses").text


def test_a_string_input_takes_a_snippet(serve, sample):
    (turn,) = serve(sample).send(body("responses", "x") | {"input": KEY_QUESTION}, "responses").body["input"]
    assert [KEY_LINE in turn["content"][0]["text"], turn["content"][1]["text"]] == [True, KEY_QUESTION]


@pytest.mark.parametrize("stream", [False, True])
def test_a_held_reply_with_hidden_rounds_is_continued_from_its_last_round(serve, sample, model, stream):
    gateway = serve(sample, {"memory": {"mode": "agent_control"}})
    search = ("memory_search", {"query": "spare bicycle key"})
    first, last = Says("", [search]), Says("", [search, ("read", {})])
    model.will(first, last)
    gateway.send(held(KEY_QUESTION, stream=stream), "responses")
    result = {"type": "function_call_output", "call_id": f"call_{last.number}_1", "output": "Done."}
    sent = gateway.send(held([result], previous_response_id=f"resp_{first.number}"), "responses").body
    assert sent["previous_response_id"] == f"resp_{last.number}"
    assert [item["call_id"] for item in sent["input"]] == [f"call_{last.number}_0", f"call_{last.number}_1"]


def in_thread(turns, reply_id, **more):
    return body("messages", turns, thread={"type": "continue", "previous_message_id": reply_id}, **more)


@pytest.mark.parametrize("has_workspace", [False, True])
def test_a_thread_starts_full_and_its_continuations_get_only_new_snippets(serve, sample, has_workspace):
    gateway = serve(sample) if has_workspace else serve()
    first = body("messages", "hi") if has_workspace else Agent("messages").say("hi")
    sent = [gateway.send(first | {"thread": {"type": "create"}}, "messages")]
    for _ in range(2):
        sent.append(gateway.send(in_thread(KEY_QUESTION, sent[-1].reply.json()["id"]), "messages"))
    assert sent[0].reply.headers["x-gateway-bootstrap"] == "full"
    assert [KEY_LINE in each.text for each in sent] == [False, True, False]
    assert ["system" in each.body for each in sent] == [True, False, False]
    assert "system" not in gateway.send(in_thread(KEY_QUESTION, "msg_unknown"), "messages").body


def test_hidden_rounds_continue_the_thread_and_the_client_follows_on_from_the_last(serve, sample, model):
    gateway, search = serve(sample, settings={"memory": {"mode": "both"}}), ("memory_search", {"query": "key"})
    replies = [Says("", [search]), Says(), Says("", [search]), Says()]
    model.will(*replies)
    ids = [f"msg_{says.number}" for says in replies]
    gateway.send(Agent("messages").say("Tell me a joke.", thread={"type": "create"}, stream=True), "messages")
    last = gateway.send(in_thread("Another, about keys.", ids[0]), "messages")
    continuations = [seen.body for seen in model.seen[1:]]
    assert [each["thread"]["previous_message_id"] for each in continuations] == ids[:3]
    assert all(len(each["messages"]) == 1 and not each.keys() & {"system", "tools"} for each in continuations)
    assert "memory_search" not in last.reply.text


def test_a_thread_continuation_is_still_guarded_against_overwriting_memory(serve, model):
    gateway = serve()
    first = gateway.send(Agent("messages").say("Tell me a joke.", thread={"type": "create"}), "messages")
    model.will(Says("", [("write", {"path": "MEMORY.md", "content": "- One new line."})]))
    assert "MEMORY.md" not in gateway.send(in_thread("Note it down.", first.reply.json()["id"]), "messages").reply.text


def test_compaction_sees_the_edits_of_the_conversation(serve, model):
    gateway, agent = serve(), Agent("responses")
    first = gateway.send(agent.say(KEY_QUESTION), "responses").body
    agent.hear()
    request = {key: value for key, value in agent.request().items() if key != "store"}
    gateway.client.post("/v1/responses/compact", json=request)
    assert (model.last.path, model.last.body["input"][:2]) == ("/v1/responses/compact", first["input"][:2])
    assert model.last.body.keys() == request.keys()
