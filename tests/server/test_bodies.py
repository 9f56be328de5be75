"""The texts of requests: what is kept and where, what never is, and when it goes."""

import base64
import json
import time
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import tokens
from gateway.memory.upkeep.operations import Upkeep
from gateway.runtime import bodies as cleaning
from gateway.runtime.bodies import NO_ROOM, Cleaner, copy_in, load_bodies
from gateway.runtime.config import key_hash
from gateway.state import request_texts
from tests.agent import APIS, KEY_QUESTION, Agent, body, message, tool_list, tool_round
from tests.long_talk import filler, image_block
from tests.model import Says
from tests.rig import eventually

ODD_KEY = "plain-lower-case-words"
ON_DISK = {"traces": {"on_disk": True}}


def bodies_of(gateway, reply, tenant="default"):
    return load_bodies(gateway.runtime.config.tenants[tenant].traces, gateway.trace(reply, tenant))


def stored(database):
    rows = [*database.query("SELECT body FROM request_texts"), *database.query("SELECT body FROM traces")]
    return "\n".join(json.dumps(json.loads(text), ensure_ascii=False) for (text,) in rows)


def size(database):
    return database.query("SELECT SUM(size) FROM request_texts")[0][0] or 0


@pytest.mark.parametrize("api", APIS)
def test_every_request_of_a_long_conversation_is_kept_whole_at_the_cost_of_its_new_turns(serve, sample, database, api):
    gateway, agent, seen = serve(sample, ON_DISK | {"history": {"fold": False}}), Agent(api), []
    agent.say(KEY_QUESTION)
    for number in range(45):
        agent.turns += tool_round(api, f"call_{number}", filler(number))
        seen.append((request := agent.request(), gateway.send(request, api)))
    for request, sent in seen[::11]:
        kept = bodies_of(gateway, sent.reply)
        assert (json.loads(kept.received), json.loads(kept.sent), kept.missing) == (request, sent.body, 0)
    assert size(database) < 2 * len(json.dumps(seen[-1][0]))


def test_a_request_that_is_one_string_is_kept(serve):
    gateway, request = serve(), {"model": "m", "input": "Hello \ud83d", "instructions": None}
    assert json.loads(bodies_of(gateway, gateway.post(request, "responses")).received) == request


@pytest.mark.parametrize("api", APIS)
def test_no_api_key_or_image_is_stored(serve, model, database, monkeypatch, api):
    monkeypatch.setenv("UPSTREAM_KEY", "another-odd-one")
    gateway, picture = (
        serve(None, ON_DISK | {"upstream": {"api_key_env": "UPSTREAM_KEY"}}),
        Random(1).randbytes(300_000),
    )
    picture, key = base64.b64encode(picture).decode(), "sk-proj-" + "a1B2" * 10
    rounds = json.dumps(tool_round(api, "call_Xk29fLq0Zr7TbW4nVy8MhC3d", f"KEY={key}\n{ODD_KEY} another-odd-one"))
    arguments = {"command": f"echo\n{key}"}
    rounds = rounds.replace('"{}"', json.dumps(json.dumps(arguments))).replace(
        '"input": {}', f'"input": {json.dumps(arguments)}'
    )
    turns = [{"role": "user", "content": [image_block(api, picture)]}, *json.loads(rounds)]
    request = body(api, turns, f"我的金鑰是{key}")
    model.will(lambda handler: handler.answer(401, b'{"error": {"message": "Bad key: another-odd-one"}}'))
    kept = bodies_of(gateway, gateway.post(request, api, authorization=f"Bearer {ODD_KEY}"))

    text = stored(database)
    secrets = (key, ODD_KEY, "another-odd-one", picture[1000:1040])
    assert [secret for secret in secrets if secret in text] == []
    assert size(database) < 5000
    assert "Bad key: [redacted]" in text
    assert kept.received.count(b"call_Xk29fLq0Zr7TbW4nVy8MhC3d") == 2
    assert b"bytes not kept]" in kept.received


@pytest.mark.parametrize("off", ["text", "bodies"])
def test_it_can_be_turned_off(serve, database, off):
    gateway = serve(None, {"traces": {off: False, "on_disk": True}})
    trace = gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    assert size(database) == 0
    assert "is not kept" in gateway.client.get(f"/gateway/requests/{trace.id}").text
    assert gateway.client.get(f"/gateway/playground?request={trace.id}").status_code == 404


def test_a_huge_request_keeps_its_newest_turns_and_the_ends_of_a_long_text(serve, database, monkeypatch):
    monkeypatch.setattr(cleaning, "MAX_STRING", 2000)
    monkeypatch.setattr(cleaning, "MAX_NEW", 10_000)
    gateway = serve(None, ON_DISK)
    turns = [message("chat", "user", f"Start {number}. {'word ' * 2000} End {number}.") for number in range(20)]
    kept = bodies_of(gateway, gateway.post(body("chat", turns)))
    assert all(text in kept.received for text in (b"Start 19.", b"characters not kept]", b"End 19."))
    assert (len(json.loads(kept.received)["messages"]), kept.missing) == (20, 16)
    assert size(database) < 12_000


def test_texts_go_with_age_and_for_space_and_a_conversation_that_goes_on_is_stored_again(serve, database):
    gateway, agent = serve(None, ON_DISK), Agent(files={})
    traces = gateway.runtime.config.tenants["default"].traces
    first = gateway.post(agent.say(filler(1, 400)))
    gateway.trace(first)
    traces.trim(0, 20_000)
    assert size(database) <= 10_000
    assert gateway.trace(first)
    agent.hear()
    assert bodies_of(gateway, gateway.post(agent.say("And then?"))).missing == 0
    traces.trim(time.time(), 1e9)
    assert size(database) == 0


@pytest.mark.parametrize("api", APIS)
def test_a_request_is_shown_as_it_was_sent(serve, api):
    gateway, code = serve(), 'password = request.form["password"]'
    tools = tool_list(api, {"tmux": "Actions: send-keys|submit|paste, with the key 12345678abc"})
    request = body(
        api, [*tool_round(api, "call_1", f"{code}\nsha Xk29fLq0Zr7TbW4nVy8MhC3d"), message(api, "user", code)]
    )
    reply = gateway.post(request | {"tools": tools}, api)
    assert json.loads(bodies_of(gateway, reply).received) == request | {"tools": tools}
    assert gateway.trace(reply).prompt == code


@pytest.mark.parametrize("on_disk", [False, True])
def test_only_texts_on_disk_outlast_a_restart_and_the_page_says_so(serve, on_disk):
    first = serve(None, {"traces": {"on_disk": on_disk}})
    trace = first.trace(first.post(body("chat", "Plan the quokka trip.")))
    first.stop()
    page = serve().client.get(f"/gateway/requests/{trace.id}").text
    assert ("quokka" in page, "is no longer held" in page) == (on_disk, not on_disk)


def test_ram_holds_the_newest_texts_within_its_bound(serve, monkeypatch):
    monkeypatch.setattr(request_texts, "MAX_HELD", 40_000)
    gateway, agent, replies = serve(), Agent(files={}), []
    for number in range(12):
        replies.append(gateway.post(Agent(files={}).say(Random(number).randbytes(6000).hex(" ", 4))))
        assert bodies_of(gateway, replies[-1]) is not None
    assert (bodies_of(gateway, replies[0]), gateway.trace(replies[0]).prompt) == (None, "")
    assert bodies_of(gateway, gateway.post(agent.say("And now?"))).missing == 0


@pytest.mark.parametrize("said", ["Off the record: I am leaving Quokka Ltd.", "這個不要記：我要離開 Quokka 了"])
def test_a_turn_off_the_record_is_held_nowhere_even_when_it_is_sent_again(serve, model, database, said):
    gateway, agent = serve(None, ON_DISK), Agent()
    model.will(lambda handler: handler.answer(400, b'{"error": {"message": "I cannot read Quokka."}}'))
    replies = [gateway.post(agent.say(said))]
    agent.hear("Good luck after Quokka.")
    replies.append(gateway.post(agent.say("Plan my week.")))
    assert [bodies_of(gateway, reply) for reply in replies] == [None, None]
    listing = gateway.client.get("/gateway/").text
    assert ("Quokka" in listing + stored(database), "Off the record" in listing, "Plan my" in listing) == (0, 1, 1)


def test_a_tenant_cannot_read_anothers_bodies_even_with_the_same_words(serve):
    gateway = serve(None, {"tenants": {name: {"key_hashes": [key_hash(name)]} for name in ("ann", "ben")}})
    replies = {name: gateway.post(body("chat", "The same words."), x_gateway_key=name) for name in ("ann", "ben")}
    anns = gateway.trace(replies["ann"], "ann").id
    for path in (f"requests/{anns}", f"requests/{anns}/received", f"playground?request={anns}"):
        statuses = [gateway.client.get(f"/gateway/{path}", headers={"x-gateway-key": n}).status_code for n in replies]
        assert statuses == [200, 404]
    gateway.runtime.config.tenants["ann"].traces.stored_texts.clear()
    assert b"The same words." in bodies_of(gateway, replies["ben"], "ben").received


@pytest.mark.parametrize(
    ("said", "word"), [("Remember that I'm taking sertraline.", "sertraline"), ("记住：我在服用舍曲林。", "舍曲林")]
)
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_purge_reaches_the_bodies_and_a_resent_conversation_does_not_bring_it_back(
    serve, sample, model, database, state, said, word, on_disk
):
    gateway, agent = serve(sample, {"traces": {"on_disk": on_disk}}), Agent()
    tenant = gateway.runtime.config.tenants["default"]
    model.will(Says(f"I will keep the {word} in mind."))
    gateway.trace(gateway.post(agent.say(said)))
    agent.hear(f"I will keep the {word} in mind.")
    trace = gateway.trace(gateway.post(agent.say(KEY_QUESTION)))
    assert word.encode() in load_bodies(tenant.traces, trace).received
    assert word in gateway.client.get("/gateway/").text
    (memory,) = eventually(tenant.store.all)
    Upkeep(tenant.store, database, tenant.row_key, tenant.settings).purge(memory.id)
    assert word not in stored(database)
    assert load_bodies(tenant.traces, trace) is None
    assert word not in gateway.client.get("/gateway/").text

    agent.hear()
    assert bodies_of(gateway, gateway.post(agent.say("And the shed key?"))) is None
    assert bodies_of(gateway, gateway.post(Agent().say(KEY_QUESTION))).missing == 0
    refusing = serve(sample, {"limits": {"daily_dollars": 0}})
    refusing.post(agent.request())
    refusing.stop()
    for file in Path(state).glob("gateway.db*"):
        assert json.dumps(word)[1:-1].encode() not in file.read_bytes()

    in_a_file = Agent(files=Agent().files | {"USER.md": f"# User\n- {memory.text}\n- Likes trains."})
    assert b"Likes trains." in bodies_of(gateway, gateway.post(in_a_file.say("Plan my week."))).received
    assert word not in stored(database)


VALUES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "data", "arguments", "role", "x"]), inner),
)


@given(VALUES, st.sampled_from(["id", "data", "arguments", "role", "type", "content", "url", ODD_KEY]), st.text())
def test_the_requests_own_key_is_removed_wherever_it_stands(around, name, text):
    value = [around, {name: ODD_KEY}, {name: f"{text}{ODD_KEY}"}, {name: json.dumps({"a": ODD_KEY})}]
    cleaned = Cleaner([ODD_KEY]).clean(json.dumps(value).encode())
    assert cleaned is not NO_ROOM
    assert ODD_KEY not in json.dumps(cleaned)


@pytest.mark.parametrize("key", ["sk-a1b2c3d4e", "hf_A1b2c3d4e", "12345678:AA" + "x" * 30, "eyJhbGciOiJ.abcdefgh"])
def test_even_the_shortest_issued_keys_are_removed(key):
    assert Cleaner(()).text(f"用{key} or\\n{key}") == "用[redacted] or\\n[redacted]"


@given(st.integers(0, 3000), st.integers(0, 250))
def test_a_long_text_loses_the_same_middle_with_words_before_it_and_the_lost_tokens_are_known(length, added):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cleaning, "MAX_STRING", 1000)
        cleaner, text, preface = Cleaner(()), filler(1)[:length], filler(2)[:added]
        (plain, lost), (longer, _) = (
            copy_in(json.dumps(cleaner.clean(json.dumps(each).encode()))) for each in (text, preface + text)
        )
    assert tokens.count(json.loads(plain)) + lost == tokens.count(text)
    assert json.loads(longer) == preface + json.loads(plain)
