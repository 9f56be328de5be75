"""The programs and settings that a release's manual showed still work, exactly as users copied them."""

import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from gateway.cli import main
from gateway.memory.api import Memories
from gateway.settings.load import load_settings
from tests import rig
from tests.agent import KEY_LINE, KEY_QUESTION, SAMPLE, Agent, body, sample_files
from tests.model import Says
from tests.real.program import Program

ADDRESS = "http://127.0.0.1:8787"
KEYS = {"OPENAI_API_KEY": "test-key", "ANTHROPIC_API_KEY": "test-key"}
KINDS = {
    "hook": ("python", "def on_bootstrap"),
    "source": ("python", "def on_search"),
    "memory": ("python", "gateway.memory.api"),
    "sdk": ("python", "base_url="),
    "mcp client": ("python", "from mcp import"),
    "mcp entry": ("json", "mcpServers"),
    "questions": ("yaml", "questions:\n"),
    "settings": ("yaml", ""),
}
"""An example is of the first kind whose language and mark it has."""


def kind_of(example):
    for kind, (language, mark) in KINDS.items():
        if language == example["language"] and mark in example["text"]:
            return kind
    raise AssertionError(f"No test knows how to run this example:\n{example['text']}")


def recorded_examples():
    """Returns each kind's texts with their places. A text that several releases showed is tested once."""
    examples = {kind: {} for kind in KINDS}
    for file in sorted(Path(__file__).parent.glob("*/examples.json")):
        for place, example in json.loads(file.read_bytes()).items():
            examples[kind_of(example)].setdefault(example["text"], f"{file.parent.name}-{place}")
    return examples


EXAMPLES = recorded_examples()


def each(kind):
    assert EXAMPLES[kind], kind
    return pytest.mark.parametrize("text", list(EXAMPLES[kind]), ids=list(EXAMPLES[kind].values()))


def saved(file, text):
    file.write_text(text, encoding="utf-8")
    return file


def run_against(gateway, text, home):
    return Program([sys.executable, "-c"], home, KEYS).run(text.replace(ADDRESS, gateway.url))


@each("settings")
def test_the_settings_are_read(text, tmp_path):
    filled_in = re.sub(r"sha256:\w*…", "sha256:" + "0" * 64, text)
    settings = load_settings(saved(tmp_path / "gateway.yaml", filled_in))
    assert settings.model_fields_set >= yaml.safe_load(text).keys()


@each("questions")
def test_the_questions_are_asked(text, sample, tmp_path):
    family = "- My spare key is in cottage 4C.\n- Mei's brother lives in Tromsø.\n"
    (sample / "memory/family.md").write_text(family, "utf-8")
    (sample / "memory/jobs.md").write_text("## Morning briefing\n\n- Say when the piano tuner comes.\n", "utf-8")
    rig.write_settings(config := tmp_path / "gateway.yaml", {"workspace": sample})
    words = ["eval", str(saved(tmp_path / "questions.yaml", text)), "--config", str(config), "--json"]
    results = json.loads(CliRunner().invoke(main, words, catch_exceptions=False).stdout)
    assert (results[-1]["recall"], results[-1]["misses"]) == (1, [])


@each("hook")
def test_the_hook_takes_one_file_out_and_adds_another(text, serve, sample, tmp_path):
    gateway = serve(sample, {"bootstrap": {"hooks": [saved(tmp_path / "mine.py", text)]}})
    request = Agent(files=sample_files() | {"TOOLS.md": "The printer is upstairs."}).say("Write a limerick.")
    system = gateway.send(request).body["messages"][0]["content"]
    assert "Prefer short words." in system
    assert "The printer is upstairs." not in system


@each("source")
def test_the_source_is_searched(text, serve, sample, tmp_path):
    gateway = serve(sample, {"search": {"sources": [saved(tmp_path / "mine.py", text)]}})
    assert "moved to 02:00" in gateway.send(body("chat", "When is our backup job?")).text


@each("memory")
def test_the_program_changes_memory(text, tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLE, tmp_path / "workspace")
    monkeypatch.chdir(tmp_path)
    exec(text, {})
    ids = {memory.text: memory.id for memory in Memories(tmp_path / "workspace").list()}
    listed = f"{ids.pop('The shed key is with Ola')} The shed key is with Ola True\n"
    assert capsys.readouterr().out == listed * text.count("print(")
    assert list(ids) == ["Jonas has paid Dan back."] * text.count(".update(")


@pytest.mark.client
@each("sdk")
def test_the_sdk_program_gets_memory(text, serve, model, sample, tmp_path):
    model.default = Says("In the pantry.")
    printed = run_against(serve(sample), text, tmp_path)
    assert printed == "In the pantry.\n" * text.count("print(")
    assert [KEY_LINE in seen.text for seen in model.seen] == [True] * text.count("print(")


@pytest.mark.client
@each("mcp client")
def test_the_mcp_program_searches_over_http(text, serve, sample, tmp_path):
    assert KEY_LINE in run_against(serve(sample), text, tmp_path)


@pytest.mark.client
@each("mcp entry")
def test_the_mcp_entry_searches_over_standard_input(text, sample, tmp_path):
    entry = json.loads(text)["mcpServers"]["memory"]
    arguments = [word.replace("/path/to/notes", str(sample)) for word in entry["args"]]
    rig.write_settings(config := tmp_path / "gateway.yaml", {})
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", entry["command"], *arguments],
        env=os.environ | {"GATEWAY_CONFIG": str(config)},
    )

    async def search():
        async with Client(server) as client:
            return await client.call_tool("memory_search", {"query": KEY_QUESTION})

    assert KEY_LINE in asyncio.run(search()).content[0].text
