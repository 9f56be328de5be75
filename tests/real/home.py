"""A scratch home folder in which real agents run, with tests/real/providers.py for every provider."""

import base64
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import httpx
import pytest

from tests.agent import KEY_LINE, KEY_QUESTION, SAMPLE
from tests.model import Says
from tests.real.check_openclaw import OFFLINE
from tests.real.program import Program, inherited
from tests.real.providers import Providers
from tests.rig import eventually, free_port, write_settings

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


class Home:
    """A scratch home folder, with the commands that a user would run in it."""

    def __init__(self, folder, providers, need):
        self.folder, self.providers, self.need, self.port = folder, providers, need, free_port()
        self.environment = providers.environment | inherited()
        # An agent may ask the service manager about itself, and must not reach the real one.
        for name in ("systemctl", "launchctl"):
            self.write(f"bin/{name}", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.environment["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        write_settings(folder / "gateway.yaml", {})

    def write(self, name, content):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
        return file

    def run(self, program, *arguments):
        return Program([self.need(shutil.which(program), f"{program} on PATH")], self.folder, self.environment).run(
            *arguments
        )

    def gateway(self, *arguments):
        return Program([sys.executable, "-m", "gateway"], self.folder, self.environment).run(*arguments)

    def set_up(self):
        self.shown = self.gateway("setup", "--yes", "--port", str(self.port), "--config", "gateway.yaml")
        return self.shown

    @contextmanager
    def serving(self):
        """Runs the command that setup printed."""
        command = next(shlex.split(line) for line in self.shown.splitlines() if "gateway serve" in line)
        environment = self.environment | {"HOME": str(self.folder)}

        def is_ready():
            assert process.poll() is None
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{self.port}/healthz", trust_env=False, verify=False).is_success

        with subprocess.Popen([sys.executable, "-m", *command], env=environment, cwd=self.folder) as process:
            try:
                eventually(is_ready, 180)
                yield
            finally:
                process.terminate()

    def sees(self, ask, *steps):
        """Returns the requests for the main model that an agent's answer took."""
        self.providers.seen.clear()
        self.providers.will(*steps)
        self.providers.default = Says("In the pantry.")
        assert "In the pantry." in ask()
        return [seen for seen in self.providers.seen if seen.body.get("tools")]

    def openclaw(self, session, agent="main"):
        flags = ("--session-key", f"agent:{agent}:{session}", "--thinking", "high", "--message", KEY_QUESTION)
        return lambda: self.run("openclaw", "agent", "--local", *flags)

    def install_openclaw(self, model, **config):
        workspace = shutil.copytree(SAMPLE, self.folder / ".openclaw/workspace")
        (workspace / "key.png").write_bytes(base64.b64decode(PIXEL))
        agents = {"agents": {"defaults": {"model": {"primary": model}, "skipBootstrap": True}}}
        return self.write(".openclaw/openclaw.json", agents | OFFLINE | config)


@pytest.fixture
def home(tmp_path, need):
    with closing(Providers(tmp_path)) as providers:
        yield Home(tmp_path / "home", providers, need)


def key_of(seen):
    return seen.headers["x-api-key"] or seen.headers["authorization"].removeprefix("Bearer ")


KEPT = ("cache_control", "signature", "encrypted_content", "thought_signature", "reasoning_content", "role")
# The agents use these only at OpenAI's own host, whatever their config says. Setup warns of that.
ONLY_AT_OPENAI = ("store", "previous_response_id", "context_management", "metadata")
GATEWAY_TOOLS = ("context_restore", "update_memory", "forget_memory")
PROMPT = ("system", "instructions", "messages", "input")


def marks(value):
    """Yields, in order, all that a prompt must keep whatever becomes of its words."""
    if isinstance(value, dict):
        yield from ((key, json.dumps(value[key])) for key in KEPT if key in value)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from marks(item)
    elif isinstance(value, str) and ("iVBORw0KGgo" in value or "/9j/" in value):
        yield "image", value


def outline(seen):
    """Returns a request without the prompt's words, which the gateway plans to edit, or the ids of its session."""
    fields = {key: list(marks(value)) if key in PROMPT else value for key, value in seen.body.items()}
    fields["tools"] = [tool for tool in fields["tools"] if tool.get("function", tool).get("name") not in GATEWAY_TOOLS]
    if seen.headers["host"] == "api.openai.com":
        fields = {key: value for key, value in fields.items() if key not in ONLY_AT_OPENAI}
        # OpenClaw's exec tool describes the others, whose schemas it tightens only for this host.
        fields["tools"] = [
            tool | {"description": ""} if tool.get("name") == "exec" else tool for tool in fields["tools"]
        ]
        if "function_call_output" in seen.text:  # sent directly, it holds only what is new since the stored response
            del fields["input"]
    fields |= {"prompt_cache_key": "a session"} if "prompt_cache_key" in fields else {}
    return fields | {
        "url": seen.headers["host"] + seen.path,
        "key": key_of(seen),
        "beta": seen.headers["anthropic-beta"],
    }


def check_round_trip(home, config, ask, *, has_fallback):
    """The agent answers through the gateway, then without it, then directly after the undo, with the same settings."""
    before = {file: file.read_bytes() for file in config}
    assert ("Fallback" in home.set_up()) == has_fallback
    with home.serving():
        (routed,) = home.sees(ask)
        assert "Its last request came through" in home.gateway("doctor")
        assert "nothing was changed" in home.gateway("setup", "--yes")
    down = home.sees(ask) if has_fallback else []
    home.gateway("setup", "--undo")
    assert {file: file.read_bytes() for file in config} == before
    (direct,) = home.sees(ask)

    def settings(seen):
        fields = {key: value for key, value in outline(seen).items() if key not in (*PROMPT, "session_id")}
        return fields | {"is_marked": "cache_control" in seen.text}

    assert settings(routed) == settings(direct)
    assert KEY_LINE in routed.text
    for seen in down:
        assert (seen.headers["host"], key_of(seen), seen.body["model"]) == (
            direct.headers["host"],
            "sk-test-key",
            direct.body["model"],
        )
    return routed, direct
