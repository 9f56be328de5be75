"""Runs the gateway as a user's service, with systemd or launchd, and finds out what listens on its port."""

import os
import plistlib
import shutil
import socket
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx2

from gateway.errors import SetupError
from gateway.settings.server import ServerSettings
from gateway.setup.agent import path_from, run_program
from gateway.setup.receipt import SetupReceipt, setup_folder

_STOP_SECONDS = 20
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_PASSED_ON = (
    *_PROXIES,
    *(name.lower() for name in _PROXIES),
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TIKTOKEN_CACHE_DIR"),
    *("HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_DISABLE_XET", "HF_HUB_OFFLINE"),
    *("HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT"),
)

Answer = Literal["ours", "stale", "other", "nothing"]
"""Says what is on the port. `stale` is this agent's gateway with other providers."""

_ANSWER_SECONDS = 10


def service_environment() -> dict[str, str]:
    """Returns the variables that a service needs from this shell. A proxy's may hold a password."""
    return {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}


def _serve_command(settings: Path) -> list[str]:
    # -P keeps a folder named `gateway` in the working directory from standing in for the package.
    return [sys.executable, "-P", "-m", "gateway", "serve", "--config", str(settings)]


def _succeeds(*command: str) -> bool:
    return run_program(*command).returncode == 0


def _run(*command: str) -> None:
    done = run_program(*command)
    if done.returncode:
        problem = done.stderr.strip() or f"status {done.returncode}"
        raise SetupError(f"`{' '.join(command)}` failed: {problem.rstrip('.')}. Mend that, or give --no-service.")


def _quoted(word: str) -> str:
    """Quotes a word for a unit file, in which % begins a specifier."""
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'


def _exec_line(command: Sequence[str]) -> str:
    """Returns a command for a unit file. systemd expands $ in its arguments, but not in the program's path."""
    return " ".join([_quoted(command[0]), *(_quoted(word.replace("$", "$$")) for word in command[1:])])


@dataclass(frozen=True)
class Systemd:
    agent: str

    @property
    def file(self) -> Path:
        configs = path_from("XDG_CONFIG_HOME", Path.home() / ".config")
        return configs / f"systemd/user/context-gateway-{self.agent}.service"

    @property
    def logs(self) -> str:
        """Returns the command that shows the service's log."""
        return f"journalctl --user -u {self.file.name}"

    def definition(self, settings: Path, environment: Mapping[str, str]) -> bytes:
        lines = [
            "# Written by `gateway setup`, and removed by `gateway setup --undo`.",
            "[Unit]",
            f"Description=context-gateway for {self.agent}",
            "StartLimitIntervalSec=0",
            "",
            "[Service]",
            f"ExecStart={_exec_line(_serve_command(settings))}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            "Restart=always",
            "RestartSec=2",
            "KillMode=mixed",
            f"TimeoutStopSec={_STOP_SECONDS}",
            "NoNewPrivileges=true",
            "",
            "[Install]",
            "WantedBy=default.target",
            "",
        ]
        return os.fsencode("\n".join(lines))

    def start(self) -> None:
        """Starts the service now and at each login. One that is running restarts."""
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.file.name)
        _run("systemctl", "--user", "restart", self.file.name)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.file.name)

    def is_running(self) -> bool:
        return _succeeds("systemctl", "--user", "is-active", self.file.name)


@dataclass(frozen=True)
class Launchd:
    agent: str

    @property
    def file(self) -> Path:
        return Path.home() / f"Library/LaunchAgents/context-gateway.{self.agent}.plist"

    @property
    def _log(self) -> Path:
        return setup_folder(self.agent) / "gateway.log"

    @property
    def logs(self) -> str:
        return f"tail '{self._log}'"

    @property
    def _target(self) -> str:
        return f"gui/{os.getuid()}/{self.file.stem}"

    def definition(self, settings: Path, environment: Mapping[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.file.stem,
                "ProgramArguments": _serve_command(settings),
                "EnvironmentVariables": dict(environment),
                "RunAtLoad": True,
                "KeepAlive": True,
                "ExitTimeOut": _STOP_SECONDS,
                "StandardOutPath": str(self._log),
                "StandardErrorPath": str(self._log),
            }
        )

    def start(self) -> None:
        self.stop()
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def stop(self) -> None:
        if self.is_running():
            _run("launchctl", "bootout", self._target)
        # launchctl returns before the job is gone, and refuses to load it again until then.
        deadline = time.monotonic() + _STOP_SECONDS
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(0.2)

    def is_running(self) -> bool:
        return _succeeds("launchctl", "print", self._target)


Service = Systemd | Launchd


def find_service(agent: str) -> Service | None:
    """Returns the agent's service under this user's service manager, or None if none answers, as in a container."""
    if shutil.which("launchctl") and _succeeds("launchctl", "print", f"gui/{os.getuid()}"):
        return Launchd(agent)
    if shutil.which("systemctl") and _succeeds("systemctl", "--user", "show-environment"):
        return Systemd(agent)
    return None


@dataclass(frozen=True)
class Port:
    """Is the place where an agent's gateway listens, or would."""

    host: str
    number: int

    @property
    def address(self) -> str:
        """Returns the URL by which the agent reaches it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return ServerSettings(host=host, port=self.number).address

    def is_free(self) -> bool:
        with socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
            try:
                listener.bind((self.host, self.number))
            except OSError:
                return False
        return True

    def ask(self, receipt: SetupReceipt) -> Answer:
        """Tells whether the gateway that runs on the receipt's settings answers, and knows its providers."""
        try:
            reply = httpx2.get(f"{self.address}/gateway/providers", timeout=_ANSWER_SECONDS, trust_env=False)
            found = reply.json()
            if found["config"] != os.path.realpath(receipt.settings):
                return "other"
            return "ours" if set(receipt.upstreams) <= set(found["providers"]) else "stale"
        except httpx2.ConnectError:
            return "nothing"
        except (httpx2.HTTPError, ValueError, LookupError, TypeError):
            return "other"
