"""Real nanobot and Hermes, read through their profiles. Not part of the suite: name this file to pytest.

Each agent must be on PATH. It runs in a scratch home folder, against a scripted upstream.
"""

import json
import shutil

import pytest

from tests.agent import KEY_LINE, KEY_QUESTION
from tests.model import Says
from tests.other_agents import ENTRIES, MEMORY
from tests.real.program import Program
from tests.rig import eventually

pytestmark = pytest.mark.timeout(900)

NOTICE = "This is not MEMORY.md"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


def turns(model):
    return [seen for seen in model.seen if seen.method == "POST" and seen.body.get("tools")]


def test_nanobot_gets_the_line_asked_for_keeps_its_cache_and_cannot_overwrite_its_memory(serve, model, tmp_path, need):
    home = tmp_path / "home"
    memory = write(home / ".nanobot/workspace/memory/MEMORY.md", MEMORY)
    gateway = serve(memory.parents[1])
    provider = {"custom": {"apiKey": "test-key", "apiBase": f"{gateway.url}/v1"}}
    config = {"agents": {"defaults": {"model": "m", "provider": "custom"}}, "providers": provider}
    write(home / ".nanobot/config.json", json.dumps(config))
    nanobot = Program([need(shutil.which("nanobot"), "nanobot on PATH"), "agent", "--message"], home, {})

    nanobot.run(KEY_QUESTION)
    model.will(Says("", [("write_file", {"path": "memory/MEMORY.md", "content": "- Keeps bees."})]))
    nanobot.run("Remember that I keep bees.")

    first, second, blocked = turns(model)
    assert (NOTICE in first.text, first.text.count(KEY_LINE)) == (True, 1)
    assert second.body["messages"][:2] == first.body["messages"]
    assert ("Not run" in blocked.text, memory.read_text(encoding="utf-8")) == (True, MEMORY)
    assert "bees" in eventually(gateway.runtime.config.tenants["default"].store.all)[0].text


def test_hermes_gets_the_line_asked_for_and_sees_an_entry_before_it_replaces_it(serve, model, tmp_path, need):
    home, kept = tmp_path / "home", "Its valve is under the stairs."
    memory = write(home / ".hermes/memories/MEMORY.md", f"Boiler: serviced in May.\n{kept}\n§\n{ENTRIES}")
    gateway = serve(memory.parent)
    settings = {"default": "m", "provider": "custom", "base_url": f"{gateway.url}/v1", "api_key": "test-key"}
    write(home / ".hermes/config.yaml", json.dumps({"model": settings, "memory": {"memory_char_limit": 50_000}}))
    contents = ("Boiler: serviced in June.", f"Boiler: serviced in June.\n{kept}")
    calls = ({"action": "replace", "target": "memory", "old_text": "Boiler:", "content": each} for each in contents)
    steps = [Says("", [("memory", call)]) for call in calls]

    def answer(handler):
        """Keeps the script for the agent's own turns, since it also probes the server and asks for a title."""
        is_turn = handler.seen.method == "POST" and handler.seen.body.get("tools")
        handler.say(steps.pop(0) if is_turn and steps else Says("Done."))

    model.default = answer
    Program([need(shutil.which("hermes"), "hermes on PATH"), "--oneshot"], home, {}).run(KEY_QUESTION)

    first, blocked, _ = turns(model)
    assert (NOTICE in first.text, first.text.count(KEY_LINE), kept in first.text) == (True, 1, False)
    assert kept in blocked.text
    assert memory.read_text(encoding="utf-8").startswith(contents[1])
