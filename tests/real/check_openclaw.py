"""Real OpenClaw (`npm install -g openclaw`) through the gateway. Not part of the suite: name this file to pytest."""

import json
import shutil
from itertools import pairwise

import pytest

from tests.agent import APIS, KEY_LINE, KEY_QUESTION
from tests.model import Says
from tests.prefix import prefix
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
    def started(api, settings):
        program = need(shutil.which("openclaw"), "openclaw on PATH")
        gateway, config = serve(sample, settings), tmp_path / "home/.openclaw/openclaw.json"
        own = json.loads(recipe("OpenClaw", "json", gateway.url))
        own["agents"]["defaults"] |= {"skipBootstrap": True, "workspace": str(sample)}
        provider = own["models"]["providers"]["gateway"]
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
