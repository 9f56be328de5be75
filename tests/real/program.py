"""A real client, run in a scratch home folder with none of this user's settings or keys."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path


def inherited():
    """Returns the variables that a program in a scratch home still needs from the tests' environment."""
    return {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "TIKTOKEN_CACHE_DIR") if name in os.environ}


@dataclass
class Program:
    command: list
    home: Path
    environment: dict = field(default_factory=dict)

    def run(self, *arguments):
        """What it printed."""
        environment = {"HOME": str(self.home)} | inherited() | self.environment
        done = subprocess.run(
            [*self.command, *arguments],
            cwd=self.home,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
