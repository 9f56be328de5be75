"""The forwarded conversation is append-only."""

import copy
import datetime as dt
import json
import random

import pytest

from gateway.assemble import pipeline
from gateway.language.markdown import chunk_markdown
from gateway.ledger.lookup import RETRY_SECONDS
from gateway.runtime import rewrite
from gateway.runtime.auth import Caller
from gateway.wire import CHAT
from gateway.wire.edits import Preface
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, Agent, body, message, sample_files
from tests.model import Says
from tests.prefix import extends, prefix
from tests.rig import eventually

FACTS = [chunk.text for chunk in chunk_markdown("MEMORY.md", sample_files()["MEMORY.md"])]
CASUAL = ["hi", "thanks", "謝謝", "good night"]


def edit(gateway, file, old, new):
    corpus = gateway.runtime.config.tenants["default"].workspace.corpus
    version = corpus.version
    draft = file.with_name(".draft")
    draft.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    draft.replace(file)
    eventually(lambda: corpus.version != version)


def marked(request, chance):
    """The request as a client that moves its cache markers, and spells turns either way, might send it."""
    request = copy.deepcopy(request)
    spoken = [
        turn for turn in request.get("messages", []) if turn["role"] == "user" and isinstance(turn["content"], str)
    ]
    for turn in chance.sample(spoken, min(2, len(spoken))):
        turn["content"] = [{"type": "text", "text": turn["content"], "cache_control": {"type": "ephemeral"}}]
    return request


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_each_request_extends_the_one_before_except_at_a_traced_change(serve, sample, api, seed):
    chance = random.Random(f"{api}{seed}")
    settings = {"recall": {"enabled": True, "probability": 0.5}, "preset": ("default", "lean")[seed // 2]}
    gateway = serve(sample if seed % 2 else None, settings)
    talks, injections = [(Agent(api), None) for _ in range(3)], 0
    for step in range(60):
        agent, last = talks[place := chance.randrange(len(talks))]
        move = chance.choice(["ask", "ask", "casual", "casual", "tool", "retry", "branch", "note"]) if last else "open"
        if move == "branch":
            talks.append((copy.deepcopy(agent), last))
            continue
        if move == "note":
            agent.files["MEMORY.md"] += f"\n- Parcel {step} arrived."
        if move in ("tool", "retry"):
            request = agent.use_tool() if move == "tool" else agent.request()
        else:
            if last:
                agent.hear(f"Answer {step}.")
            is_casual = move == "casual" or (move == "open" and chance.random() < 0.6)
            request = agent.say(chance.choice(CASUAL) if is_casual else f"Is it so that {chance.choice(FACTS)[:60]}?")
        sent = gateway.send(request := marked(request, chance), api)
        talks[place] = (agent, sent)
        injections += "<memory>" in sent.text
        assert sent.text.count("cache_control") == json.dumps(request).count("cache_control")
        if last and sent.reply.headers["x-gateway-bootstrap"] != last.reply.headers["x-gateway-bootstrap"]:
            assert any("light" in note and "full" in note for note in gateway.trace(sent.reply).notes)
            turns = slice(3 - (api == "messages"), len(prefix(last.body)))
            assert prefix(sent.body)[turns] == prefix(last.body)[turns]
        elif last:
            assert extends(sent.body, last.body) or gateway.trace(sent.reply).folds, (step, move)
    assert injections > 10


@pytest.mark.slow
def test_edits_are_replayed_after_a_restart_and_a_change_of_date(serve):
    gateway, agents = serve(command=True), [Agent(api) for api in APIS]
    openings = [gateway.send(agent.say(KEY_QUESTION), agent.api) for agent in agents]
    gateway.stop()
    gateway = serve()
    for agent, first in zip(agents, openings, strict=True):
        agent.hear()
        assert extends(gateway.send(agent.say("Tell me a joke."), agent.api).body, first.body), agent.api
        agent.hear()
        agent.date = "2026-12-26"
        assert prefix(first.body)[-1] in prefix(gateway.send(agent.say("Another."), agent.api).body), agent.api


@pytest.mark.slow
def test_200_turns_on_one_subject_inject_each_snippet_once(serve):
    gateway, agent = serve(), Agent()
    for _ in range(200):
        sent = gateway.send(agent.say(KEY_QUESTION))
        agent.hear()
    assert sent.text.count(KEY_LINE) == 1
    assert sent.text.count("<memory>") == 1


def test_a_retry_gets_the_same_bytes_until_its_source_is_corrected(serve, sample):
    gateway, request = serve(sample), body("chat", KEY_QUESTION)
    first = gateway.send(request)
    edit(gateway, sample / "MEMORY.md", "## House\n", "## House\n\n- The porch light is new.\n")
    assert gateway.send(request).raw == first.raw
    edit(gateway, sample / "MEMORY.md", KEY_LINE, "red boot")
    again = gateway.send(request).text
    assert ("red boot" in again, KEY_LINE in again) == (True, False)


def test_a_retry_is_one_only_for_ten_minutes(serve):
    loaded_config, now = serve().runtime.config, dt.datetime.now().astimezone()
    caller, raw = (
        Caller(loaded_config, loaded_config.tenants["default"], {}),
        json.dumps(Agent().say(KEY_QUESTION)).encode(),
    )
    times = (now + dt.timedelta(seconds=seconds) for seconds in (0, RETRY_SECONDS - 1, RETRY_SECONDS + 1))
    assert [rewrite.rewrite_request(caller, CHAT, raw, now=time).plan.is_retry for time in times] == [
        False,
        True,
        False,
    ]


def test_conversations_that_begin_alike_each_keep_their_own_past(serve, sample):
    (sample / "memory/keys.md").write_text("# Keys", encoding="utf-8")
    gateway, firsts = serve(sample), {}
    gateway.runtime.config.tenants["default"].workspace.ready.wait()
    for answer, place in (("Teapot.", "red boot"), ("Boot.", "green jar")):
        gateway.model.will(Says(answer))
        firsts[answer] = gateway.send(body("chat", KEY_QUESTION))
        gateway.trace(firsts[answer].reply)
        edit(gateway, sample / "memory/keys.md", "# Keys", f"# Keys\n- A spare bicycle key is in the {place}.")
    for answer, first in firsts.items():
        turns = [
            message("chat", *turn)
            for turn in (
                ("user", KEY_QUESTION),
                ("assistant", answer),
                ("user", "Really? Check where the bicycle key is."),
            )
        ]
        second = gateway.send(body("chat", turns))
        assert extends(second.body, first.body)
        assert "green jar" in second.body["messages"][-1]["content"]


def test_an_edited_history_is_followed_from_the_longest_prefix_and_a_compacted_one_starts_anew(serve):
    gateway, agent = serve(), Agent()
    first = gateway.send(agent.say(KEY_QUESTION))
    agent.hear()
    assert "frame number" in gateway.send(agent.say("Where is the frame number of Nora's bicycle?")).text
    del agent.turns[-1]
    edited = gateway.send(agent.say("Where is the frame number written?"))
    assert extends(edited.body, first.body)
    assert "insurance folder" in edited.text
    agent.turns = [message("chat", "user", "Summary: keys were discussed."), message("chat", "assistant", "Noted.")]
    assert KEY_LINE in gateway.send(agent.say(KEY_QUESTION)).body["messages"][-2]["content"]


def test_another_key_gets_no_replay(serve):
    gateway, agent = serve(), Agent()
    gateway.send(agent.say(KEY_QUESTION))
    agent.hear()
    assert KEY_LINE not in gateway.send(agent.say("Tell me a joke."), authorization="Bearer another").text


def test_a_rule_made_during_a_conversation_arrives_once_with_a_turn(serve):
    gateway, agent = serve(), Agent()
    first = gateway.send(agent.say("Tell me a joke."))
    agent.files["MEMORY.md"] = "- Never mention walruses.\n" + agent.files["MEMORY.md"]
    for said in ("What is two and two?", "And three and three?"):
        agent.hear()
        sent = gateway.send(agent.say(said))
    assert extends(sent.body, first.body)
    assert sent.text.count("Never mention walruses") == 1


def test_counting_tokens_sees_the_edits_and_leaves_no_mark(serve):
    gateway, request = serve(), Agent("messages").say(KEY_QUESTION)
    assert gateway.client.post("/v1/messages/count_tokens", json=request).is_success
    counted = gateway.model.last
    sent = gateway.send(request, "messages")
    assert (counted.path, counted.body) == ("/v1/messages/count_tokens", sent.body)
    assert gateway.trace(sent.reply).bootstrap_reason == "a task"


def test_when_assembly_fails_the_request_goes_as_it_came_with_its_past_edits(serve, monkeypatch, caplog):
    gateway, agent = serve(), Agent()
    first = gateway.send(agent.say(KEY_QUESTION))
    agent.hear()
    monkeypatch.setattr(rewrite, "assemble", lambda context: 1 / 0)
    sent = gateway.send(request := agent.say("Where is the frame number?"))
    assert sent.body["messages"] == [request["messages"][0], first.body["messages"][1], *request["messages"][2:]]
    assert "ZeroDivisionError" in caplog.text


def test_the_edit_of_a_new_stage_is_forwarded_and_replayed_on_later_turns(serve, monkeypatch):
    def number_the_turn(draft):
        at = draft.context.profiled.human
        draft.edits.append(Preface(at, f"<turn {at}>"))

    monkeypatch.setattr(pipeline, "STAGES", [*pipeline.STAGES, number_the_turn])
    gateway, agent = serve(), Agent()
    first = gateway.send(agent.say(KEY_QUESTION))
    agent.hear()
    second = gateway.send(agent.say("Where is the frame number?"))
    assert "<turn 0>" in first.text
    assert KEY_LINE in first.text
    assert second.body["messages"][1] == first.body["messages"][1]
    assert "<turn 2>" in second.text


def test_the_ledger_is_bounded_by_age_and_size_and_drops_whole_conversations(serve):
    gateway, agents = serve(), [Agent(date=f"2026-12-0{day}") for day in (1, 2, 3)]
    for agent in [*agents, agents[0]]:
        gateway.trace(gateway.send(agent.say(KEY_QUESTION)).reply)
        agent.hear()
    ledger = gateway.runtime.config.tenants["default"].ledger.tables
    ((size,),) = ledger.database.query("SELECT MAX(LENGTH(body)) FROM ledger_bootstraps")
    assert ledger.trim(0, 100 * size) == 0
    assert ledger.trim(0, 2.8 * size) == 1
    assert [KEY_LINE in gateway.send(agent.say("Tell me a joke.")).text for agent in agents] == [True, False, True]
    assert ledger.trim(dt.datetime.now().timestamp() + 1, 100 * size) == 3
    assert ledger.database.query("SELECT COUNT(*) FROM ledger_bootstraps") == [(0,)]


def test_a_request_with_only_a_carrier_after_the_reply_is_a_task_and_no_retry(serve):
    gateway, agent = serve(), Agent()
    gateway.send(agent.say("hi"))
    agent.hear()
    assert gateway.send(agent.request()).reply.headers["x-gateway-bootstrap"] == "full"
