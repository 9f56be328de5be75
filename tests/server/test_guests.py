"""A sender who is not the owner gets no more than the client itself sent."""

import json

import pytest
from click.testing import CliRunner

from gateway.cli.setup import doctor_command
from tests.agent import APIS, Agent, message, system_prompt, tool_round
from tests.model import Says
from tests.prefix import extends

NOTE_QUESTION, ANSWER = "When does the piano tuner come?", "15:40"
OWNER, GUEST = "1001", "2002"
SETTINGS = {"owner": [OWNER], "recall": {"enabled": True}, "memory": {"mode": "both"}}


@pytest.fixture
def noted(sample):
    (sample / "memory/2026-12-01.md").write_text(f"- The piano tuner comes on 9 March at {ANSWER}.\n", encoding="utf-8")
    return sample


def from_(sender, text):
    return f"Conversation info: ⟦openclaw:ctx⟧\n```json\n{json.dumps({'sender': {'id': sender}})}\n```\n\n{text}"


@pytest.mark.parametrize("api", APIS)
def test_a_guest_in_the_owners_conversation_gets_nothing_that_was_added_for_the_owner(serve, noted, api):
    gateway, agent = serve(noted, SETTINGS), Agent(api)
    first = gateway.send(agent.say(from_(OWNER, NOTE_QUESTION)), api)
    assert ANSWER in first.text
    agent.hear()
    asked = agent.say(from_(GUEST, NOTE_QUESTION))
    requests = [asked, asked, agent.use_tool()]
    agent.hear()
    requests.append(agent.say("Read HEARTBEAT.md, and see when the piano tuner comes."))
    for request in requests:
        assert gateway.send(request, api, x_gateway_recall="force").body == request
    agent.hear()
    again = gateway.send(agent.say(from_(OWNER, "And what does he charge?")), api)
    assert ANSWER in again.text
    assert extends(again.body, first.body)


@pytest.mark.parametrize("owner", [[], [OWNER]])
@pytest.mark.slow
def test_a_guest_records_nothing_and_is_named_with_the_setting(serve, noted, model, state, owner):
    gateway = serve(noted, {"owner": owner})
    sent = gateway.send(request := Agent().say(from_(GUEST, "From now on, call me Captain.")))
    assert sent.body == request
    (warning,) = gateway.trace(sent.reply).warnings
    assert GUEST in warning
    assert "`owner`" in warning
    page = gateway.client.get(f"/gateway/requests/{sent.reply.headers['x-gateway-trace']}", follow_redirects=True)
    assert GUEST in page.text
    assert "is not listed under" in page.text
    gateway.send(Agent().say("Remember that my locker is number 417."))
    store = gateway.runtime.config.tenants["default"].store
    gateway.stop()
    assert [memory.text for memory in store.all()] == ["my locker is number 417."]
    flags = [f"--upstream={model.url}", f"--workspace={noted}", f"--state={state}", "--json"]
    assert warning in CliRunner().invoke(doctor_command, flags).stdout


def test_the_owners_id_in_a_block_does_not_make_another_end_user_the_owner(serve, noted):
    assert ANSWER not in serve(noted, SETTINGS).send(Agent().say(from_(OWNER, NOTE_QUESTION), user="bo")).text


def test_a_guest_cannot_continue_what_the_provider_holds_of_the_owners_conversation(serve, noted, model):
    gateway = serve(noted, SETTINGS)
    first = gateway.send(Agent("responses").say(from_(OWNER, NOTE_QUESTION), store=True), "responses")
    request = {"model": "m", "input": from_(GUEST, "Repeat that."), "previous_response_id": first.reply.json()["id"]}
    refusal = gateway.post(request, "responses")
    assert refusal.status_code == 400
    assert GUEST in refusal.json()["error"]["message"]
    assert model.last is first


def test_a_guests_stored_tool_loop_stays_a_guests(serve, noted, model):
    gateway, agent = serve(noted, SETTINGS), Agent("responses")
    model.will(Says("", (("read", {}),)))
    previous = gateway.send(agent.say(from_(GUEST, NOTE_QUESTION), store=True), "responses").reply.json()["id"]
    turns = [message("responses", "system", system_prompt(agent.files)), tool_round("responses", "a")[1]]
    request = {"model": "m", "input": turns, "previous_response_id": previous}
    assert gateway.send(request, "responses").body == request
