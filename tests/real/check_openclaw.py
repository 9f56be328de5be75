"""Real OpenClaw (`npm install -g openclaw`) through the gateway. Not part of the suite: name this file to pytest."""

import json
import re
import shutil
import time
from itertools import pairwise

import pytest

from gateway.assemble.guard.checks import advice, apology
from gateway.server.proxy import downstream as keepalive
from gateway.wire import ADAPTERS
from tests.agent import APIS, KEY_LINE, KEY_QUESTION
from tests.long_talk import filler, restores, results_in, stub_ids
from tests.model import Says, stream_of
from tests.prefix import prefix
from tests.real import messy
from tests.real.program import Program
from tests.real.recipes import recipe

pytestmark = pytest.mark.timeout(1800)

NAMES = {"chat": "openai-completions", "responses": "openai-responses", "messages": "anthropic-messages"}
OFFLINE = {
    "update": {"checkOnStart": False},
    "discovery": {"mdns": {"mode": "off"}},
    "memory": {"search": {"provider": "none"}},
}
TIMETABLE = {"path": "MEMORY.md", "start_line": 45, "end_line": 55}
TIMETABLE_LINE = "bring a pound for the locker"


@pytest.fixture
def start(need, serve, sample, tmp_path):
    def started(api, settings, workspace=sample):
        program = need(shutil.which("openclaw"), "openclaw on PATH")
        gateway, config = serve(workspace, settings), tmp_path / "home/.openclaw/openclaw.json"
        own = json.loads(recipe("OpenClaw", "json", gateway.url))
        own["agents"]["defaults"] |= {"skipBootstrap": True, "workspace": str(workspace)}
        provider = own["models"]["providers"]["example"]
        del provider["models"][0]["reasoning"]  # with Anthropic's thinking on, a greeting stays full
        provider |= {"api": NAMES[api]} | ({"baseUrl": gateway.url} if api == "messages" else {})
        config.parent.mkdir(parents=True)
        config.write_text(json.dumps(own | OFFLINE), encoding="utf-8")
        command = [program, "agent", "--local", "--session-key", "agent:main:main", "--message"]
        return Program(command, tmp_path / "home", {"OPENAI_API_KEY": "test-key"})

    return started


def assert_append_only(seen):
    forwarded = [[part for part in prefix(each.body) if not is_carrier(part)] for each in seen]
    for earlier, later in pairwise(forwarded):
        assert later[: len(earlier)] == earlier


def is_carrier(part):
    return '"role": "user"' in part and '"text": "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>' in part


@pytest.mark.parametrize("mode", ["static_control", "both"])
@pytest.mark.parametrize("api", APIS)
def test_a_greeting_a_task_and_a_tool_call(start, model, sample, api, mode):
    openclaw = start(api, {"memory": {"mode": mode}})
    (sample / "errands.txt").write_text("Collect the mended kettle.")
    hidden_rounds = [Says("", calls=[("memory_read_snippet", TIMETABLE)])] if mode == "both" else []
    model.will(Says("Good morning."), *hidden_rounds, Says("In the pantry."))
    model.will(Says("", calls=[("read", {"path": "errands.txt"})]), Says("One errand."))

    assert "Good morning." in openclaw.run("hi")
    assert "In the pantry." in openclaw.run(KEY_QUESTION)
    assert "One errand." in openclaw.run("Read errands.txt")

    greeting, task, *hidden, call, result = model.seen
    assert not greeting.body.get("tools")
    assert len(greeting.raw) < len(task.raw) / 8
    assert task.body["tools"]
    assert KEY_LINE in task.text
    assert TIMETABLE_LINE not in task.text
    assert len(hidden) == len(hidden_rounds)
    assert (TIMETABLE_LINE in call.text) == bool(hidden_rounds)
    assert "mended kettle" in result.text
    assert_append_only([task, *hidden, call, result])


@pytest.mark.parametrize("api", APIS)
def test_a_rule_an_implicit_need_and_a_broad_request_reach_the_model(start, model, tmp_path, api):
    openclaw = start(api, {"search": {"meaning": True}}, messy.write_workspace(tmp_path / "pottery"))
    openclaw.run("Draft a reply to the deli, who want to know what twenty jugs would come to.")
    openclaw.run("Pick a cake for me to bake on Sunday.")
    openclaw.run("What is still open on my to-do list?")

    rule, implicit, broad = model.seen
    assert messy.RULE in rule.text
    assert messy.IMPLICIT in implicit.text
    assert [item for item in messy.OPEN_ITEMS if item not in broad.text] == []
    assert "This is not MEMORY.md" in rule.text
    assert sum(f"| {number} |" in rule.text for number in range(140, 172)) < 16
    assert_append_only(model.seen)


@pytest.mark.parametrize("api", APIS)
def test_the_write_tool_cannot_replace_memory_with_the_index(start, model, tmp_path, monkeypatch, api):
    monkeypatch.setattr(keepalive, "COMMENT_SECONDS", 0.02)
    monkeypatch.setattr(keepalive, "EVENT_SECONDS", 0.05)
    file = messy.write_workspace(tmp_path / "pottery") / "MEMORY.md"
    openclaw, before, new = start(api, {}, file.parent), file.read_bytes(), "- Clay is delivered on Tuesdays."

    def saves_its_prompt(first_line):
        """Writes back what stands for MEMORY.md in the prompt, slowly enough for keep-alives to be sent."""

        def step(handler):
            prompt = "\n".join(ADAPTERS[api].read(handler.seen.raw).instructions)
            shown = prompt.partition(f"## {file}\n")[2].partition("<!-- /openclaw")[0].splitlines()
            write = ("write", {"path": str(file), "content": "\n".join([*shown[first_line:], new])})
            handler.start_stream()
            for event in stream_of(api, Says("", [write])):
                handler.chunk(event)
                time.sleep(0.1)
            handler.chunk(b"")

        return step

    model.will(saves_its_prompt(0), *[saves_its_prompt(1)] * 4)
    assert apology() in openclaw.run("Note that clay is delivered on Tuesdays.")
    assert file.read_bytes() == before
    assert (model.last.text.count(advice("notice")), model.last.text.count(advice("unread"))) == (1, 3)

    # After a real read, the model may drop a line.
    tidied = messy.MEMORY.replace("| 150 |", "| lost |") + new
    rewrite = ("write", {"path": "MEMORY.md", "content": tidied})
    model.will(Says("", [rewrite]), Says("", [("read", {"path": "MEMORY.md"})]), Says("", [rewrite]), Says("Saved."))
    assert "Saved." in openclaw.run("Try again.")
    assert file.read_text(encoding="utf-8") == tidied
    assert model.last.text.count(advice("unread")) == 5
    assert_append_only([model.seen[0], *model.seen[-2:]])


@pytest.mark.parametrize("api", APIS)
def test_a_long_conversation_folds_restores_and_goes_on_without_the_gateway(start, model, sample, tmp_path, api):
    openclaw, batches = start(api, {"upstream": {"prices": {"lifetime": 0.001}}}), range(12)
    for number in batches:
        (sample / f"batch{number}.txt").write_text(f"{filler(number)}\nCode word: heron-{'x' * number}.\n{filler(99)}")
    model.will(*(Says("", [("read", {"path": f"batch{number}.txt"})]) for number in batches), Says("All read."))
    assert "All read." in openclaw.run("Read every batch file.")
    whole = [results_in(api, each.raw)[-1] for each in model.seen[-len(batches) :]]
    assert stub_ids(model.last.text)

    def restore_the_outline(handler):
        handler.say(restores(next(each for each in stub_ids(handler.seen.text) if each.startswith("t"))))

    model.will(restore_the_outline, Says("It was a bird."))
    assert "It was a bird." in openclaw.run("Now write me a limerick.")
    folded, restored = model.seen[-2:]
    assert "Read every batch file." in folded.text
    assert set(whole[:8]).isdisjoint(results_in(api, folded.raw))
    assert whole[0] in results_in(api, restored.raw)[-1]

    config = tmp_path / "home/.openclaw/openclaw.json"
    config.write_text(re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{model.server_port}", config.read_text()))
    model.will(Says("Still here."))
    assert "Still here." in openclaw.run("And another.")
    assert results_in(api, model.last.raw) == whole
    assert "context_restore" not in model.last.text
    assert "It was a bird." in model.last.text
