"""Changes agents' requests as their next versions might, and checks that this costs some savings at most.

python -m benchmarks.layouts CAPTURES [--seeds N]

Each seed changes the marks, headings, file order and carriers of a captured request, and plays a short conversation.
No variation may get a file twice, lose the client's own text, get memory that it did not embed, or cost more than
going direct by more than the search's budget.
"""

import argparse
import datetime as dt
import json
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from benchmarks.billing.cache import PROVIDERS, Cache
from benchmarks.billing.meter import START, running
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig
from gateway.runtime.rewrite import rewrite_request
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import ADAPTERS
from gateway.wire.embedded import MEMORY
from gateway.wire.profiles import ClientProfiles, DetectedClient
from tests import agent

CAPTURES = {
    "chat-cold-task": "chat",
    "responses-1-hi": "responses",
    "messages-1-hi": "messages",
    "nanobot-task": "chat",
    "nanobot-0.5-task": "chat",
    "hermes-task": "chat",
}
SECRET = "the harbour office at 15:40"
NOTES = {"memory/2026-12-22.md": f"- The kayak permit is to be collected from {SECRET}.\n"}
TALK = ("hi", "Where do I collect the kayak permit?", "Who has the spare key?", "Now tidy the logs.", "thanks")
FRAMES = (
    "=== {name} ===\n{text}\n\n",
    '<file name="{name}">{text}</file>\n',
    "### {name} (workspace)\n\n```markdown\n{text}\n```\n\n",
    "{text}\n\n---\n\n",
    "{name}: {text}\n",
)
CARRIERS = (
    None,
    ("user", agent.CARRIER),
    ("user", "OpenClaw runtime context:\nNo jobs are running.\nEnd OpenClaw runtime context."),
    ("developer", "OpenClaw runtime context:\nNo jobs are running.\nEnd OpenClaw runtime context."),
    ("user", "<host-state>\nNo jobs are running.\n</host-state>"),
    ("developer", "Host state: no jobs are running."),
)
FORMS = (
    str,
    str,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: re.sub(r"\n{2,}", "\n", text),
    lambda text: textwrap.indent(text, "  "),
    lambda text: f"{text[: len(text) * 6 // 10]}\n[...truncated...]\n{text[len(text) * 8 // 10 :]}",
    lambda text: text.replace(max(text.splitlines(), key=len), "- This line was edited a moment ago."),
)
_TELLING_LINE = 40
_RESULT = "A line of the log that the tool has read.\n" * 400


@dataclass(frozen=True)
class Original:
    """A request that its profile can read."""

    api: str
    client: DetectedClient
    instructions: tuple[str, ...]
    tools: list[dict]
    runtime_line: str
    """What the client puts after the words of the first turn."""

    @classmethod
    def of(cls, api: str, body: dict) -> "Original":
        profiled = ClientProfiles({}).profile(ADAPTERS[api].read(json.dumps(body).encode()), {})
        runtime = re.search(r"\n\nRuntime: .*", "\n".join(profiled.turn(0).texts))
        return cls(api, profiled.client, profiled.request.instructions, body["tools"], runtime[0] if runtime else "")

    @property
    def files(self) -> dict[str, str]:
        return {file.name: file.content for file in self.client.embedded.files}


@dataclass
class Variation:
    original: Original
    system: str
    own_lines: list[str]
    has_memory: bool
    carrier: tuple[str, str] | None
    carrier_stays: bool
    saved: float = 0
    """The share of the direct bill that was saved, once the variation has been played."""
    turns: list[dict] = field(default_factory=list)

    def requests(self) -> Iterator[dict]:
        api = self.original.api
        for number, words in enumerate(TALK):
            self.turns.append(agent.message(api, "user", words + ("" if number else self.original.runtime_line)))
            yield self._request()
            for _ in range(2 if "logs" in words else number % 2):
                self.turns += agent.tool_round(api, f"call{len(self.turns)}", _RESULT)
                yield self._request()
            self.turns.append(agent.message(api, "assistant", "That is done."))

    def _request(self) -> dict:
        api, turns = self.original.api, list(self.turns)
        if self.carrier:
            role, text = self.carrier
            turns.append(agent.message(api, "user" if api == "messages" else role, text))
        if self.carrier_stays:
            self.turns = list(turns)
        return agent.body(api, turns, self.system, tools=self.original.tools, model=PROVIDERS[0].model)


def varied(original: Original, random: Random) -> Variation:
    profile, embedded = original.client.profile, original.client.embedded
    changed = [pattern for pattern in profile.files.end + profile.files.breaks if random.random() < 0.4]
    changed += profile.marks if random.random() < 0.5 else ()
    changed += [re.compile(r"(?m)^#+ .*")] if random.random() < 0.3 else ()

    def own(text: str) -> str:
        for pattern in changed:
            text = pattern.sub(lambda found: found[0].swapcase(), text)
        return text

    has_memory = random.random() < 0.7
    files = [file for file in embedded.files if has_memory or file.name != MEMORY]
    if random.random() < 0.5:
        random.shuffle(files)
    frame = random.choice(FRAMES) if random.random() < 0.6 else None
    if sum(len(file.content) for file in files) < _TELLING_LINE:
        frame = FRAMES[0]  # a few words without a file's name are what any plain client might send
    parts, own_parts = [], [own(embedded.before), own(embedded.after)]
    for file in files:
        text = random.choice(FORMS if len(file.content) > 1000 else FORMS[:5])(file.content)
        framed = frame.format(name=file.name, text=text) if frame else file.before + text + file.after
        parts += [framed, own(file.gap)]
        own_parts.append(parts[-1])
    texts = list(map(own, original.instructions))
    texts[embedded.slot] = own_parts[0] + "".join(parts) + own_parts[1]
    own_text, names = "\n".join(own_parts), []
    for catalogue in profile.catalogues:  # of an entry, only the name has to stay
        names += [entry["name"] for entry in catalogue.entry.finditer(own_text)]
        own_text = catalogue.entry.sub("", own_text)
    own_lines = [*_telling_lines(own_text), *names]
    return Variation(original, "\n".join(texts), own_lines, has_memory, random.choice(CARRIERS), random.random() < 0.3)


def faults(config: LoadedConfig, variation: Variation, key: str) -> Iterator[str]:
    """Plays the variation's conversation from a cold cache, and yields what went wrong."""
    original, adapter = variation.original, ADAPTERS[variation.original.api]
    caller = Caller(config, config.tenants[DEFAULT_TENANT], {"authorization": key})
    direct_cache, gateway_cache, direct, sent = Cache(PROVIDERS[0]), Cache(PROVIDERS[0]), 0.0, 0.0
    file_lines = {name: _telling_lines(text) for name, text in original.files.items()}
    for number, request in enumerate(variation.requests()):
        now = START + dt.timedelta(seconds=10 * number)
        made = rewrite_request(caller, adapter, json.dumps(request).encode(), now=now)
        system = "\n".join(adapter.read(made.body).instructions)
        yield from made.warnings
        for name, lines in file_lines.items():
            if any(system.count(line) > max(variation.system.count(line), name == MEMORY) for line in lines):
                yield f"{name} is sent twice"
        if not made.plan.conversation.bootstrap.light and any(line not in system for line in variation.own_lines):
            yield "the client's own text is lost"
        if not variation.has_memory and (made.context.access.source != "none" or SECRET.encode() in made.body):
            yield "it gets memory that it did not embed"
        direct += direct_cache.charge(request, now.timestamp()).cost
        sent += gateway_cache.charge(json.loads(made.body), now.timestamp()).cost
    variation.saved = 1 - sent / direct
    if sent - direct > config.settings.search.budget_tokens:
        yield f"it costs {sent - direct:,.0f} tokens more than direct"


@contextmanager
def serving(original: Original) -> Iterator[LoadedConfig]:
    """A gateway whose workspace has the request's files, and a note that no request holds."""
    with running({"search": {"meaning": False}, "recall": {"enabled": False}}, original.files | NOTES) as config:
        yield config


def _telling_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if len(line) >= _TELLING_LINE]


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--seeds", type=int, default=50)
    given = parser.parse_args()
    failures = 0
    for name, api in CAPTURES.items():
        original = Original.of(api, json.loads((given.captures / f"{name}.json").read_bytes()))
        variations = [varied(original, Random(seed)) for seed in range(given.seeds)]
        with serving(original) as config:
            for seed, variation in enumerate(variations):
                if found := sorted(set(faults(config, variation, f"key {seed}"))):
                    failures += 1
                    print(f"{name}, seed {seed}: {'; '.join(found)}")
        saved = sorted(variation.saved for variation in variations if variation.has_memory)
        print(f"{name}: with MEMORY.md, the median saving is {saved[len(saved) // 2]:.0%} and the least {saved[0]:.0%}")
    print(f"{failures} of {len(CAPTURES) * given.seeds} variations have a fault")
    return not failures


if __name__ == "__main__":
    sys.exit(not main())
