"""Builds the requests that a client sends for a conversation's turns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.billing.cache import Provider
from tests import agent

_END_OF_FILES = "<!-- /openclaw:attempt:STABLE -->"


@dataclass(frozen=True)
class Client:
    system: str = ""
    tools: Mapping[str, list] | None = None
    """By API."""
    carrier: str = ""

    def request(self, provider: Provider, turns: Sequence[dict]) -> dict:
        api, turns = provider.api, list(turns)
        tools, system = list(self.tools[api]) if self.tools else [], self.system
        if provider.ttl:
            # Where OpenClaw puts its markers: after the tools, after the files, and on the newest turn.
            marker = {"cache_control": {"type": "ephemeral", "ttl": provider.ttl}}
            tools[-1:] = [tool | marker for tool in tools[-1:]]
            turns[-1] = turns[-1] | {"content": _marked(turns[-1]["content"], marker)}
            stable, end, rest = system.partition(_END_OF_FILES)
            system = system and [*_marked(stable + end, marker), *[{"type": "text", "text": rest}] * bool(rest)]
        turns += [agent.message(api, "user", self.carrier)] * bool(self.carrier)
        fields = {"model": provider.model, "tools": tools, "prompt_cache_retention": provider.retention}
        return agent.body(api, turns, system, **{name: value for name, value in fields.items() if value})

    def with_memory(self, memory: str) -> "Client":
        head, _, rest = self.system.partition("/MEMORY.md\n")
        return replace(self, system=f"{head}/MEMORY.md\n{memory}\n{rest[rest.index(_END_OF_FILES) :]}")

    def with_files(self, files: Mapping[str, str]) -> "Client":
        """What a plain client would have to send for the model to know these files."""
        return replace(
            self, system="\n\n".join([self.system, *(f"## {name}\n{text.strip()}" for name, text in files.items())])
        )


PLAIN = Client("You are a helpful assistant.")


def openclaw(captures: Path | None) -> Client:
    """From captured greetings, or else the tests' own agent, whose prompt is a fifth as long."""
    if captures is None:
        tools = {api: agent.tool_list(api) for api in agent.APIS}
        return Client(agent.system_prompt(agent.sample_files()), tools, agent.CARRIER)
    bodies = {api: json.loads((captures / f"{api}-1-hi.json").read_bytes()) for api in agent.APIS}
    tools = {api: body["tools"] for api, body in bodies.items()}
    tools["messages"][-1].pop("cache_control", None)
    system, *_, carrier = bodies["chat"]["messages"]
    return Client(system["content"], tools, carrier["content"][0]["text"])


def _marked(content: str | list[dict], marker: dict) -> list[dict]:
    *blocks, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [*blocks, last | marker]
