"""Lists the agents that `gateway setup` knows."""

from collections.abc import Mapping

from gateway.setup.agent import Agent
from gateway.setup.agents.hermes import Hermes
from gateway.setup.agents.nanobot import Nanobot
from gateway.setup.agents.openclaw import OpenClaw

AGENTS: Mapping[str, type[Agent]] = {"openclaw": OpenClaw, "nanobot": Nanobot, "hermes": Hermes}
