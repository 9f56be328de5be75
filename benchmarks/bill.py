"""Measures the input bill as a share of the direct one, under a model of each provider's prompt cache.

python -m benchmarks.bill [--captures DIR] [--day DAY.jsonl] [--model NAME|none] [--warm] [--only SETUP]

DIR holds OpenClaw's `API-1-hi.json` for the three APIs, and its `workspace/`. Without it, the tests' agent and the
sample workspace stand in. A row of DAY.jsonl is a conversation: a list of {"say", "casual", "tools", "needs"}.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from benchmarks.billing.cache import PROVIDERS, Provider
from benchmarks.billing.clients import PLAIN, Client, openclaw
from benchmarks.billing.meter import Meter, Reading, running
from benchmarks.billing.talks import Talk, Turn, day, scenarios
from gateway import tokens
from gateway.digest import digest
from gateway.runtime.config import LoadedConfig
from tests import agent

NOTES = Path(__file__).parent / "data" / "recall"
DAY_TARGETS = {"openclaw": 0.58, "lean": 0.58}
DAY_PROVIDER = "Claude"
MIN_NEEDS = 0.9
MAX_ESTIMATE_ERROR = 0.05
SMALL_MEMORY, MEDIUM_MEMORY = 250, 1200
_WARM_UP = [Turn("What is the tallest mountain in Europe?")]
# Where the direct bill is known to be exceeded, and the most that it may be. docs/cost.md gives each cause.
CORNERS = {
    ("small memory", "a greeting, then tasks"): 1.2,
    ("plain, small", "a greeting, then tasks"): 1.2,
    **{(name, "60 memory-heavy turns"): 1.08 for name in ("openclaw", "lean", "tools", "medium memory")},
    ("plain", "60 memory-heavy turns"): 1.13,
}
MAX_UNDER_A_HIGH_MINIMUM, USUAL_MINIMUM = 1.7, 1024
# Files sent whole may stand in a block of their own, which costs a few tokens of framing.
_FRAMING = 4


@dataclass(frozen=True)
class Setup:
    client: Client
    memory: str
    workspace: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, object] = field(default_factory=dict)
    adds: str = ""
    """What the model gets that the direct request lacks. Such a set-up is reported, but held to no target."""

    @property
    def direct(self) -> Client:
        return self.client if self.client.carrier else self.client.with_files(self.workspace)


def setups(captures: Path | None) -> dict[str, Setup]:
    client, files = openclaw(captures), _markdown(captures / "workspace" if captures else agent.SAMPLE, "*.md")
    memory, notes = files["MEMORY.md"], "\n".join(_markdown(NOTES, "**/*.md").values())
    small, medium = _start_of(memory, SMALL_MEMORY), _start_of(memory, MEDIUM_MEMORY)
    with_tools = {"memory": {"mode": "both"}}
    few = {name: files[name] for name in ("IDENTITY.md", "USER.md")}
    return {
        "openclaw": Setup(client, memory),
        "lean": Setup(client, memory, settings={"preset": "lean"}),
        "tools": Setup(client, memory, settings=with_tools),
        "small memory": Setup(client.with_memory(small), small),
        "medium memory": Setup(client.with_memory(medium), medium),
        "plain": Setup(PLAIN, memory, files),
        "plain, small": Setup(PLAIN, small, few | {"MEMORY.md": small}),
        "plain, large": Setup(PLAIN, notes, files | {"MEMORY.md": f"{memory}\n{notes}"}),
        "daily notes": Setup(client, notes, files | {"memory/notes.md": notes}, adds="lines of the daily notes"),
        "small, tools": Setup(client.with_memory(small), small, {}, with_tools, "the memory tools"),
    }


def _markdown(folder: Path, pattern: str) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in sorted(folder.glob(pattern))}


def _start_of(text: str, size: int) -> str:
    ends = (line.end() for line in re.finditer(r"(?m)^- .*$", text))
    return next(text[:end] for end in ends if tokens.count(text[:end]) >= size)


def play(
    loaded_config: LoadedConfig, setup: Setup, provider: Provider, talk: Talk, *, warm: bool = False
) -> list[Reading]:
    meter = Meter(loaded_config, provider, setup.client, setup.direct, digest(repr((provider, talk, warm))))
    if warm:
        meter.play(_WARM_UP)
    return meter.play(talk)


def ratio(readings: Sequence[Reading]) -> float:
    return sum(each.sent for each in readings) / sum(each.direct for each in readings)


def _flat(talks: Sequence[Sequence[Reading]]) -> list[Reading]:
    return [reading for talk in talks for reading in talk]


def measure(
    name: str, setup: Setup, loaded_config: LoadedConfig, a_day: Sequence[Talk], starts: Sequence[bool]
) -> Iterator[str]:
    """Prints a table of the worst conversation of each kind, cold / warm, and yields each target that is missed."""
    print(f"\n{name}".ljust(31), *(p.name.rjust(11) for p in PROVIDERS), f" adds {setup.adds}" * bool(setup.adds))
    everything: list[Reading] = []
    for kind, talks in (scenarios(setup.memory) | ({"the day, in all": a_day} if a_day else {})).items():
        cells = []
        for provider in PROVIDERS:
            runs = [[play(loaded_config, setup, provider, talk, warm=warm) for talk in talks] for warm in starts]
            figures = [ratio(_flat(run)) if talks is a_day else max(map(ratio, run)) for run in runs]
            cells.append("/".join(f"{figure:.2f}" for figure in figures).rjust(11))
            everything += _flat([talk for run in runs for talk in run])
            is_uncached = provider.minimum > USUAL_MINIMUM and any(each.is_under_minimum for each in _flat(runs[0]))
            most = MAX_UNDER_A_HIGH_MINIMUM if is_uncached else CORNERS.get((name, kind), 1)
            excess = max(sum(each.sent - most * each.direct - _FRAMING for each in talk) for talk in runs[0])
            if excess > 0 and not setup.adds:
                yield f"{name}, {kind}, {provider.name}: {excess:.0f} tokens over {most:g} of direct"
            if talks is a_day and provider.name == DAY_PROVIDER and figures[0] > DAY_TARGETS[name]:
                yield f"{name}: the day costs {figures[0]:.3f} of direct"
        print(f"  {kind}".ljust(30), *cells, flush=True)
    needs = fmean(each.has_needs for each in everything if each.has_needs is not None)
    print(f"  needed line present {needs:.1%}")
    if needs < MIN_NEEDS:
        yield f"{name}: the needed line is present in {needs:.1%}"
    if (error := _estimate_errors(everything)) > MAX_ESTIMATE_ERROR:
        yield f"{name}: the gateway's own totals are off by {error:.1%}"


def _estimate_errors(readings: Sequence[Reading]) -> float:
    """Prints how far the gateway's figures are from the model's, and returns the worst total where usage is given."""
    pairs = {
        "direct": [(each.stated[0], each.direct) for each in readings],
        "sent": [(each.stated[1], each.sent) for each in readings],
        "direct with no usage": [(each.guessed[0], each.direct) for each in readings],
        "sent with no usage": [(each.guessed[1], each.sent) for each in readings],
    }
    totals = {name: sum(real for _, real in each) for name, each in pairs.items()}
    net = {name: sum(said - real for said, real in each) / totals[name] for name, each in pairs.items()}
    gross = {name: sum(abs(said - real) for said, real in each) / totals[name] for name, each in pairs.items()}
    print("  estimate error, net (absolute):", "; ".join(f"{n} {net[n]:+.1%} ({gross[n]:.1%})" for n in pairs))
    return max(abs(net["direct"]), abs(net["sent"]))


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--captures", type=Path)
    parser.add_argument("--day", type=Path)
    parser.add_argument("--model", default="none")
    parser.add_argument("--warm", action="store_true")
    parser.add_argument("--only", action="append")
    given = parser.parse_args()
    if given.day and not given.captures:
        parser.error("--day needs --captures, whose memory its questions are about")
    tokens.load_vocabulary(wait=60)
    misses: list[str] = []
    for name, setup in setups(given.captures).items():
        if name in (given.only or [name]):
            search = {"search": {"meaning": given.model != "none", "model": given.model}}
            with running({**setup.settings, **search}, setup.workspace) as loaded_config:
                Meter(loaded_config, PROVIDERS[0], setup.client, setup.direct).settle()
                a_day = day(given.day) if given.day and name in DAY_TARGETS else ()
                misses += measure(name, setup, loaded_config, a_day, (False, True) if given.warm else (False,))
    print("", *(f"MISSED {miss}" for miss in misses), sep="\n")
    return not misses


if __name__ == "__main__":
    sys.exit(not main())
