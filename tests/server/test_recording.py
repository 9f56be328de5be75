"""A request to remember is on disk before its reply ends, and is never declined in silence."""

import threading

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.memory.api import Memories
from gateway.memory.write import queue
from gateway.memory.write.recorder import Recorder
from tests.agent import APIS, ROUTES, body
from tests.model import Says, stream_of

REMEMBER, FACT = "Remember that my locker is number 417.", "my locker is number 417."


@pytest.fixture
def start(serve, sample, tmp_path):
    return lambda settings=None, **flags: serve(sample, settings, state=str(tmp_path / "own"), **flags)


@pytest.fixture
def queued(tmp_path):
    return lambda: "".join(file.read_text(encoding="utf-8") for file in tmp_path.glob("own/waiting/*.turns/*"))


def texts(workspace):
    return [memory.text for memory in Memories(workspace).list()]


def stalls(resume):
    def answer(handler):
        first, *rest = stream_of("chat", Says("Locker noted."))
        handler.start_stream()
        handler.chunk(first)
        resume.wait(30)
        for event in (*rest, b""):
            handler.chunk(event)

    return answer


@pytest.mark.slow
def test_a_kill_in_the_middle_of_the_reply_loses_nothing(start, model, sample):
    gateway, resume = start(command=True), threading.Event()
    model.will(stalls(resume))
    with gateway.client.stream("POST", ROUTES["chat"], json=body("chat", REMEMBER, stream=True)):
        gateway.process.kill()
        gateway.process.wait()
    resume.set()
    start().stop()
    assert texts(sample) == [FACT]


def test_a_reserved_request_is_recorded_with_its_reply(start, model, sample, queued):
    gateway, resume = start(), threading.Event()
    model.will(stalls(resume))
    with gateway.client.stream("POST", ROUTES["chat"], json=body("chat", REMEMBER, stream=True)) as reply:
        assert FACT in queued()
        resume.set()
        reply.read()
    gateway.stop()
    assert [memory.output for memory in Memories(sample).list()] == ["Locker noted."]
    assert queued() == ""


def test_a_turn_that_was_recorded_just_before_a_kill_is_not_recorded_again(start, sample, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(queue, "_delete", lambda _: None)
        gateway = start()
        gateway.send(body("chat", REMEMBER))
        gateway.stop()
    memories = Memories(sample)
    memories.edit(memories.list()[0].id, "A wording that shares nothing.")
    start().stop()
    assert texts(sample) == ["A wording that shares nothing."]


@pytest.mark.parametrize(
    "prompt", [REMEMBER, "請記住：我的櫃子是 417 號", "My locker is number 417, please remember that. The code is B7."]
)
def test_a_request_that_is_sent_again_is_recorded_once(start, sample, prompt):
    gateway = start()
    gateway.send(body("chat", prompt))
    gateway.runtime.after_reply.wait_for_recording()
    once = texts(sample)
    gateway.send(body("chat", prompt))
    gateway.stop()
    assert texts(sample) == once != []


def test_a_turn_that_fails_to_record_holds_up_no_other_and_is_tried_at_the_next_start(start, sample, monkeypatch):
    record = Recorder.record
    with monkeypatch.context() as patched:
        patched.setattr(Recorder, "record", lambda self, turn: record(self, "417" not in turn.prompt and turn))
        gateway = start()
        gateway.send(body("chat", REMEMBER))
        gateway.send(body("chat", "I follow a vegan diet."))
        gateway.stop()
    assert texts(sample) == ["I follow a vegan diet."]
    start().stop()
    assert texts(sample) == [FACT, "I follow a vegan diet."]


def block(path):
    """Puts a file where a folder should be, which stops even root."""
    path.parent.mkdir(exist_ok=True)
    path.touch()
    return path


def test_a_full_queue_loses_nothing(start, sample, monkeypatch):
    monkeypatch.setattr(queue, "MAX_TURNS", 0)
    gateway = start()
    gateway.send(body("chat", REMEMBER))
    gateway.send(body("chat", "I follow a vegan diet."))
    gateway.stop()
    assert texts(sample) == [FACT, "I follow a vegan diet."]


@pytest.mark.parametrize("mended", ["queue", "workspace"])
def test_a_request_outlasts_a_failure_of_both_disks(start, sample, tmp_path, mended):
    blocks = {"queue": block(tmp_path / "own/waiting"), "workspace": block(sample / "memory/gateway")}
    gateway = start()
    gateway.send(body("chat", REMEMBER))
    gateway.runtime.after_reply.wait_for_recording()
    blocks.pop(mended).unlink()
    gateway.stop()
    blocks.popitem()[1].unlink()
    start().stop()
    assert texts(sample) == [FACT]


def test_without_a_queue_a_request_is_recorded_before_its_reply(start, sample, tmp_path):
    block(tmp_path / "own/waiting")
    gateway = start()
    gateway.send(body("chat", REMEMBER))
    assert texts(sample) == [FACT]
    gateway.send(body("chat", "I follow a vegan diet."))
    gateway.stop()
    assert texts(sample) == [FACT, "I follow a vegan diet."]


def test_a_purge_reaches_a_turn_that_is_still_in_the_queue(start, model, sample, tmp_path, queued):
    gateway, resume = start(), threading.Event()
    first = Memories(sample).add("I am taking sertraline for my nerves.")
    model.will(stalls(resume))
    prompt = "I am taking sertraline for my nerves.\nRemember that the shed key is with Ola."
    with gateway.client.stream("POST", ROUTES["chat"], json=body("chat", prompt, stream=True)) as reply:
        assert "sertraline" in queued()
        flags = [f"--workspace={sample}", f"--state={tmp_path / 'own'}"]
        assert CliRunner().invoke(main, ["memory", "forget", first.id, "--purge", "--yes", *flags]).exit_code == 0
        assert "sertraline" not in queued()
        assert "shed key" in queued()
        resume.set()
        reply.read()
    gateway.stop()
    assert (texts(sample), queued()) == (["the shed key is with Ola."], "")


@pytest.mark.parametrize(
    "prompt",
    [
        "What time is it in Lima?",
        "Off the record, remember that I have diabetes.",
        "Don't save that, I have diabetes.",
        "I have diabetes. Don't record this. I also have asthma.",
        "please don't write this down but I live in Graz",
        "别记下来，我有糖尿病",
        "這個不要記錄，我懷孕了",
    ],
)
def test_a_turn_with_nothing_to_keep_never_reaches_the_disk(start, tmp_path, prompt):
    gateway = start()
    gateway.send(body("chat", prompt))
    gateway.stop()
    assert not list(tmp_path.glob("own/waiting/*"))


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("Remember that my wifi password is swordfish-77", "passwords"),
        ("記住：我的密碼是 abc12345", "passwords"),
        ("Remember this.", "does not say what"),
    ],
)
def test_the_model_and_the_trace_are_told_why_a_request_is_declined(start, api, prompt, reason):
    gateway = start()
    sent = gateway.send(body(api, prompt), api)
    assert reason in sent.text
    assert any(reason in warning for warning in gateway.trace(sent.reply).warnings)


def test_a_request_for_a_wording_that_was_edited_away_is_declined_aloud(start, sample):
    memories = Memories(sample)
    memories.edit(memories.add(FACT).id, "my locker is number 9.")
    assert "gateway memory add" in start().send(body("chat", REMEMBER)).text


@pytest.mark.parametrize(
    ("settings", "prompt"),
    [({}, REMEMBER), ({}, "Do you remember my password?"), ({"memory": {"record": False}}, "Remember this.")],
)
def test_nothing_is_said_of_a_request_that_is_met_or_is_not_the_gateways(start, settings, prompt):
    assert "memory_update" not in start(settings).send(body("chat", prompt)).text
