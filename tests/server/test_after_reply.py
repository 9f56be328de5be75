"""Recording, recall, traces and the console line, through a running gateway."""

import json
import logging
import time

import pytest

from tests.agent import APIS, KEY_LINE, KEY_QUESTION, Agent, body, message
from tests.model import Says
from tests.prefix import extends
from tests.rig import eventually

SECRET = "sk-test-Kd83nVq0Zt5Hs27LmWx9Bc4R"
RECALLING = {"recall": {"enabled": True}}


def recorded(gateway):
    return [memory.text for memory in gateway.runtime.config.tenants["default"].store.all()]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [False, True])
def test_a_fact_told_once_is_injected_in_a_new_conversation_after_a_restart(serve, sample, api, stream):
    gateway = serve(sample)
    for said in ("Please remember: my locker at the gym is number 417.", "幫我記住：管理室的分機是 5178。"):
        gateway.send(Agent(api).say(said, stream=stream), api)
    gateway.stop()
    gateway = serve(sample)
    assert "417" in gateway.send(Agent(api).say("What number is my gym locker?"), api).text
    assert "5178" in gateway.send(Agent(api).say("管理室的分机是多少？"), api).text
    assert not any("UTC" in text for text in recorded(gateway))


def test_heartbeats_repeated_snippets_and_refused_requests_are_not_recorded(serve, sample):
    gateway = serve(sample)
    gateway.send(Agent().say("[cron:1 daily] Remember that my bins go out on Monday."))
    gateway.model.will(Says(f"The spare bicycle key is kept in the {KEY_LINE}."), lambda h: h.answer(500, b"{}"))
    gateway.send(Agent().say(KEY_QUESTION))
    gateway.post(Agent().say("Remember that my desk is number 12."))
    gateway.send(Agent().say("Remember that my locker is number 417."))
    (text,) = eventually(lambda: recorded(gateway))
    assert "417" in text


@pytest.mark.parametrize("memory", [{"record": False}, {"mode": "agent_control"}])
def test_recording_can_be_turned_off(serve, sample, memory):
    gateway = serve(sample, {"memory": memory})
    gateway.send(body("chat", "Remember that my locker is number 417."))
    gateway.stop()
    assert recorded(serve(sample)) == []


@pytest.mark.slow
def test_a_workspace_that_cannot_be_written_gives_a_warning_and_loses_nothing(serve, sample, state, caplog):
    if state.startswith("postgresql"):
        pytest.skip("memories are rows there")
    (sample / "memory/gateway").write_text("A file stands where the folder should be.")
    gateway = serve(sample)
    gateway.send(body("chat", "Remember that my locker is number 417."))
    eventually(lambda: "cannot be written" in caplog.text)
    gateway.stop()
    (sample / "memory/gateway").unlink()
    gateway = serve(sample)
    assert "417" in eventually(lambda: recorded(gateway))[0]


def test_a_recorded_rule_is_sent_where_there_is_no_memory_file(serve, folder):
    gateway = serve(folder.root)
    gateway.send(body("chat", "From now on, always answer in British English."))
    assert eventually(lambda: "British English" in gateway.send(body("chat", "How is tax worked out?")).text)


def test_a_recall_is_logged_replayed_and_not_repeated(serve, sample, caplog):
    caplog.set_level(logging.INFO, "gateway")
    gateway, agent = serve(sample, RECALLING), Agent()
    first = gateway.send(request := agent.say("Tell me a joke."), x_gateway_recall="force")
    assert "<proactive_recall>" in first.body["messages"][1]["content"]
    assert gateway.send(request, x_gateway_recall="force").raw == first.raw
    agent.hear()
    second = gateway.send(agent.say("Another."), x_gateway_recall="force")
    assert extends(second.body, first.body)
    assert not {*gateway.trace(first.reply).recall.snippets} & {*gateway.trace(second.reply).recall.snippets}
    assert caplog.text.count("[Proactive Recall]") == 2


def test_the_turns_where_recall_stays_silent(serve, sample):
    gateway, looping = serve(sample, RECALLING), Agent()
    looping.say("Read it.")
    structured = Agent().say("List them.", response_format={"type": "json_object"})
    for request in (looping.use_tool(), structured, Agent().say("[OpenClaw heartbeat poll]")):
        assert "proactive_recall" not in gateway.send(request, x_gateway_recall="force").text
    sent = gateway.send(Agent().say("Tell me a joke."), x_gateway_recall="off")
    assert gateway.trace(sent.reply).recall.reason == "the request turned recall off"
    assert gateway.post(body("chat", "hi"), x_gateway_recall="maybe").status_code == 400


@pytest.mark.slow
def test_no_key_reaches_the_log_or_the_state(serve, sample, tmp_path):
    settings = {"memory": {"print_hint": True}, "server": {"log_format": "json"}}
    gateway = serve(sample, settings, command=True, state=tmp_path / "own")
    gateway.client.get(f"/v1/models?key={SECRET}")
    gateway.send(body("responses", f"{KEY_QUESTION} My key is {SECRET}", store=True), "responses", authorization=SECRET)
    gateway.stop()
    lines = [json.loads(line) for line in gateway.log.read_text().splitlines()]
    (request,) = (line for line in lines if "trace" in line)
    assert (request["kind"], request["status"], request["outcome"]) == ("task", 200, "complete")
    assert any(line["message"].startswith("[Memory] MEMORY.md") and KEY_LINE in line["message"] for line in lines)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert not any(SECRET[8:].encode() in file.read_bytes() for file in files)


@pytest.mark.slow
def test_each_request_gets_one_console_line_whatever_it_holds(serve):
    gateway = serve(command=True)
    gateway.send(Agent().say("hi", model="a\nb\x1b[2J"))
    gateway.stop()
    (line,) = (line for line in gateway.log.read_text().splitlines() if "casual/light" in line)
    assert "chat a\\nb\\x1b[2J 200" in line


def test_a_trace_adds_up_and_can_leave_out_text(serve):
    for with_text in (True, False):
        gateway = serve(settings={"traces": {"text": with_text}})
        trace = gateway.trace(gateway.send(Agent(date=f"2026-12-0{1 + with_text}").say(KEY_QUESTION)).reply)
        assert [sum(getattr(part, side) for part in trace.parts) for side in ("before", "after")] == [
            trace.tokens_before,
            trace.tokens_after,
        ]
        assert ("bicycle" in repr(trace), bool(trace.hooks[0].changes[0].diff)) == (with_text, with_text)


def test_traces_are_bounded_and_totals_outlive_them(serve):
    gateway = serve(None, {"traces": {"bodies": False}})
    ids = [gateway.trace(gateway.send(body("chat", [message("chat", "user", f"Say {n}.")])).reply).id for n in range(4)]
    traces = gateway.runtime.config.tenants["default"].traces
    ((size,),) = gateway.runtime.database.query("SELECT MAX(size) FROM traces")
    traces.trim(0, 2.5 * size)
    assert [trace.id for trace in traces.newest(9)] == ids[:1:-1]
    traces.trim(time.time(), 100 * size)
    assert (traces.newest(9), sum(hour.totals.requests for hour in traces.hours())) == ([], 4)


def test_shadow_mode_changes_and_records_nothing_and_reports_the_saving(serve, sample):
    gateway = serve(sample, {"server": {"shadow": True}, "memory": {"mode": "both"}})
    raw = json.dumps(Agent().say("Remember that my locker is number 417.")).encode()
    sent = gateway.send(raw)
    trace = gateway.trace(sent.reply)
    assert (sent.raw, trace.shadow) == (raw, True)
    assert trace.tokens_after < 0.65 * trace.tokens_before
    gateway.stop()
    assert recorded(serve(sample)) == []
