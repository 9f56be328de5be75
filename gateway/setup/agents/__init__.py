"""Lists the agents that `gateway setup` knows, and where each keeps its config."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from gateway.setup.agent import Agent, path_from
from gateway.setup.agents import hermes, nanobot, openclaw
from gateway.setup.agents.openclaw.installation import state_folder
from gateway.setup.editing import ConfigFile


@dataclass(frozen=True)
class AgentKind:
    title: str
    config_path: Callable[[], Path]
    other_files: Callable[[ConfigFile], Iterable[Path]]
    """Returns the files besides the config that may hold a provider's URL."""
    read: Callable[[ConfigFile, Mapping[Path, ConfigFile]], Agent]
    """Makes the agent from its config and all its files."""
    first_run: str
    """Gives the command that creates the agent's config."""
    restart: str
    refused_settings: Callable[[Path], set[str]] = lambda _: set()
    """Asks the agent itself which settings of a config it would not start with."""
    names_senders: bool = False
    """Is true if each request names its sender, so that the gateway can tell an owner from a guest."""


def _hermes_config() -> Path:
    local = os.environ.get("LOCALAPPDATA") if os.name == "nt" else None
    return path_from("HERMES_HOME", Path(local, "hermes") if local else Path.home() / ".hermes") / "config.yaml"


AGENTS: Mapping[str, AgentKind] = {
    "openclaw": AgentKind(
        "OpenClaw",
        lambda: path_from("OPENCLAW_CONFIG_PATH", state_folder() / "openclaw.json"),
        openclaw.other_files,
        openclaw.OpenClaw,
        "openclaw onboard",
        "Restart OpenClaw: `openclaw gateway restart`.",
        openclaw.refused_settings,
        names_senders=True,
    ),
    "nanobot": AgentKind(
        "nanobot",
        lambda: Path.home() / ".nanobot/config.json",
        lambda _: (),
        nanobot.Nanobot,
        "nanobot onboard",
        "Restart nanobot.",
        nanobot.refused_settings,
    ),
    "hermes": AgentKind(
        "Hermes",
        _hermes_config,
        hermes.other_files,
        hermes.Hermes,
        "hermes setup",
        "Restart Hermes: `hermes gateway restart`.",
    ),
}
