"""Real coding agents through the gateway. Not part of the suite: name this file to pytest.

They come from `npm install -g @anthropic-ai/claude-code @openai/codex`.
"""

import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.agent import KEY_LINE, KEY_QUESTION
from tests.model import Says
from tests.prefix import extends
from tests.real.program import Program
from tests.real.recipes import recipe
from tests.rig import eventually

PROJECT_NOTE = "Remember that I always indent with three tabs."
CLAUDE_OFFLINE = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
CODEX_OFFLINE = ("check_for_update_on_startup", "analytics.enabled", "features.plugins", "features.apps")


@pytest.fixture
def home():
    """It is not under `tmp_path`, which may be in /dev/shm, and Codex's sandbox hides that."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, ".codex").mkdir()
        for name in ("AGENTS.md", "CLAUDE.md"):
            Path(folder, name).write_text(PROJECT_NOTE)
        Path(folder, "errands.txt").write_text("Collect the mended kettle.")
        yield Path(folder)


@pytest.fixture
def claude(need, serve, sample, home):
    assignment, name = shlex.split(recipe("Claude Code", "sh", serve(sample).url))
    environment = dict([assignment.split("=")], ANTHROPIC_API_KEY="test-key") | dict.fromkeys(CLAUDE_OFFLINE, "1")
    return Program([need(shutil.which(name), "claude on PATH"), "--print"], home, environment)


@pytest.fixture
def codex(need, serve, sample, home):
    (home / ".codex/config.toml").write_text(recipe("Codex", "toml", serve(sample).url))
    offline = [word for key in CODEX_OFFLINE for word in ("--config", f"{key}=false")]
    command = [need(shutil.which("codex"), "codex on PATH"), *offline, "exec", "--skip-git-repo-check", "--model", "m"]
    return Program(command, home, {"OPENAI_API_KEY": "test-key"})


def recorded(workspace):
    return "".join(file.read_text(encoding="utf-8") for file in workspace.glob("memory/gateway/**/*.md"))


def converse(agent, resume, read_errands, model, workspace):
    model.will(Says("In the pantry."), Says("", calls=[read_errands]), Says("One errand."), Says("Noted."))

    assert "In the pantry." in agent.run(KEY_QUESTION)
    assert "One errand." in agent.run(*resume, "Read errands.txt")
    agent.run(*resume, "Remember that my locker number is 417.")

    task, call, result, _ = model.seen
    assert KEY_LINE in task.text
    assert PROJECT_NOTE in task.text
    assert "mended kettle" in result.text
    assert extends(call.body, task.body)
    assert extends(result.body, call.body)
    eventually(lambda: "417" in recorded(workspace))
    assert "three tabs" not in recorded(workspace)


def test_claude_code_gets_memory_and_keeps_its_prefix(claude, model, sample, home):
    converse(claude, ["--continue"], ("Read", {"file_path": str(home / "errands.txt")}), model, sample)


def test_codex_gets_memory_and_keeps_its_prefix(codex, model, sample):
    converse(codex, ["resume", "--last"], ("exec_command", {"cmd": "cat errands.txt"}), model, sample)


def test_a_sub_agent_of_claude_code_gets_no_memory(claude, model):
    errand = {"description": "Find a key", "prompt": KEY_QUESTION, "run_in_background": False}
    model.will(Says("", calls=[("Agent", errand)]))
    claude.run("Delegate the search.")
    asked = [seen for seen in model.seen if KEY_QUESTION in str(seen.body["messages"][0])]
    assert asked
    assert not any(KEY_LINE in seen.text or "## USER.md" in seen.text for seen in asked)


def test_claude_code_compacts_on_the_prefix_that_is_cached(claude, model):
    claude.run(KEY_QUESTION)
    model.will(Says("<summary>The user asked for a key.</summary>"))
    claude.run("--continue", "/compact")
    task, compaction = model.seen
    assert extends(compaction.body, task.body)
    assert KEY_LINE in compaction.text
