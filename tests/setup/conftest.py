"""A scratch home folder, in which `gateway setup` runs in-process with no real agent or service manager in reach."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.settings.load import load_settings
from gateway.setup.editing import read_config
from tests.rig import free_port

CONFIGS = {"openclaw": ".openclaw/openclaw.json", "nanobot": ".nanobot/config.json", "hermes": ".hermes/config.yaml"}
_KEPT = ("TIKTOKEN_CACHE_DIR", "PYTEST_CURRENT_TEST", "TMPDIR")


@dataclass
class Home:
    folder: Path
    port: int

    def write(self, name, content):
        """Writes a file, or the config of the agent with this name."""
        (file := self.folder / CONFIGS.get(name, name)).parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2, ensure_ascii=False)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def install(self, name, script):
        """Puts a shell script on PATH, in place of an agent's own program."""
        (program := Path(os.environ["PATH"], name)).parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def run(self, *arguments, status=0, answer=None):
        result = CliRunner().invoke(main, arguments, input=answer, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def set_up(self, *arguments, status=0):
        return self.run("setup", "--yes", "--port", str(self.port), *arguments, status=status)

    def values(self, name):
        return read_config(self.folder / CONFIGS.get(name, name)).values

    def settings_file(self, agent):
        return next(self.folder.rglob(f"context-gateway/{agent}.yaml"))

    def settings(self, agent):
        return load_settings(self.settings_file(agent))

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/providers/{path}"

    def files(self):
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in set(os.environ) - set(_KEPT):
        monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return Home(folder, free_port())
