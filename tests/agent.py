"""An invented agent that lays out its requests as OpenClaw does, in each of the three APIs.

`python -m tests.agent > config/request.json` writes the bundled request.
"""

import json
from dataclasses import dataclass, field

from gateway.resources import BUNDLED

SAMPLE = BUNDLED / "workspace_sample"
ROOT = "/home/agent/workspace"
APIS = ("chat", "responses", "messages")
ROUTES = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
CARRIER = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nNo jobs are running.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
KEY_QUESTION, KEY_LINE = "Where is the spare bicycle key?", "blue teapot"

SKILLS = {
    "weather": "Look up the forecast, rain and temperature for a town.",
    "invoice-maker": "Draw up an invoice as a PDF from hours worked and rates.",
    "train-times": "Find departures, platforms and delays for a rail journey.",
    "photo-sorter": "Rename and file photographs by date and place.",
}
DEFERRED = {
    "calendar": "List, add and move appointments in the household calendar.",
    "web_search": "Search the web for current pages and news.",
    "speak": "Turn text into spoken audio.",
}
TOOLS = {"read": "Read a file.", "write": "Write a file.", "exec": "Run a shell command and return what it prints."}
_SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def sample_files(*left_out):
    names = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
    return {name: (SAMPLE / name).read_text(encoding="utf-8").strip() for name in names if name not in left_out}


def skill_list(skills):
    return "".join(
        f"  <skill>\n    <name>{name}</name>\n    <description>{about}</description>\n"
        f"    <location>/opt/skills/{name}/SKILL.md</location>\n  </skill>\n"
        for name, about in skills.items()
    )


def system_prompt(files, date="2026-12-25", root=ROOT, skills=SKILLS, deferred=DEFERRED):
    return "\n".join(
        [
            "<!-- openclaw:attempt:STABLE -->",
            "You help one household with its errands.",
            "## Tooling",
            "Call a tool when it is the quickest way to be sure. These can be loaded by name:",
            *(f"- {name} (core): {about}" for name, about in deferred.items()),
            "## Safety",
            "Ask before anything that cannot be undone.",
            "## Skills",
            f"Open a skill's file before you use it.\n<available_skills>\n{skill_list(skills)}</available_skills>",
            "# Project Context",
            *(f"## {root}/{name}\n{text}" for name, text in files.items()),
            "<!-- /openclaw:attempt:STABLE -->",
            f"## Temporal Context\nCurrent date: {date}",
            "## Silent Replies\nWith nothing to add, answer NO_REPLY.",
        ]
    )


def older_system_prompt(files):
    """The eight-file layout, with no markers and with blank lines around each file."""
    embedded = "".join(f"## {name}\n\n{text}\n\n" for name, text in files.items())
    return (
        "You are a personal assistant running inside OpenClaw.\n## Tooling\nUse the tools.\n## Safety\nBe careful.\n"
        f"# Project Context\n\nThese files were loaded:\n\n{embedded}"
        "## Silent Replies\nAnswer NO_REPLY.\n## Heartbeats\nAnswer HEARTBEAT_OK.\n## Runtime\nRuntime: agent=main"
    )


def message(api, role, text):
    if api == "responses":
        kind = "output_text" if role == "assistant" else "input_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}
    return {"role": role, "content": text}


def tool_round(api, call_id, result="One line of a file.", name="read"):
    if api == "responses":
        return [
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": "{}"},
            {"type": "function_call_output", "call_id": call_id, "output": result},
        ]
    if api == "messages":
        return [
            {"role": "assistant", "content": [{"type": "tool_use", "id": call_id, "name": name, "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": result}]},
        ]
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def tool_list(api, tools=TOOLS):
    if api == "messages":
        return [{"name": name, "description": about, "input_schema": _SCHEMA} for name, about in tools.items()]
    functions = [{"name": name, "description": about, "parameters": _SCHEMA} for name, about in tools.items()]
    return [{"type": "function"} | (each if api == "responses" else {"function": each}) for each in functions]


def body(api, turns, system=None, **more):
    """A request with no frills; `turns` may be one question."""
    turns = [message(api, "user", turns)] if isinstance(turns, str) else list(turns)
    if api == "messages":
        return {"model": "m", "max_tokens": 100, "messages": turns} | ({"system": system} if system else {}) | more
    turns = [message(api, "system", system), *turns] if system else turns
    return {"model": "m"} | ({"input": turns, "store": False} if api == "responses" else {"messages": turns}) | more


@dataclass
class Agent:
    """One conversation. `say` and `use_tool` return the next request."""

    api: str = "chat"
    files: dict = field(default_factory=sample_files)
    turns: list = field(default_factory=list)
    date: str = "2026-12-25"
    skills: dict = field(default_factory=SKILLS.copy)
    deferred: dict = field(default_factory=DEFERRED.copy)

    def say(self, text, **more):
        self.turns.append(message(self.api, "user", f"[Fri {self.date} 09:{len(self.turns) % 60:02} UTC] {text}"))
        return self.request(**more)

    def hear(self, text="Noted."):
        self.turns.append(message(self.api, "assistant", text))

    def use_tool(self, **more):
        self.turns += tool_round(self.api, f"call{len(self.turns)}")
        return self.request(**more)

    def request(self, **more):
        turns = [*self.turns, message(self.api, "user", CARRIER)]
        system = system_prompt(self.files, self.date, skills=self.skills, deferred=self.deferred)
        return body(self.api, turns, system, tools=tool_list(self.api), **more)


if __name__ == "__main__":
    print(json.dumps(Agent().say(KEY_QUESTION), ensure_ascii=False, indent=2))
