"""Measures how often the entry that a prompt needs is sent, and how many tokens that takes.

python -m benchmarks.on_demand CAPTURES [--model NAME|none] [--set tuning|held_out] [--misses]

CAPTURES holds OpenClaw's `API-1-hi.json` for the three APIs, with the catalogues that the prompts are labelled for.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import yaml

from benchmarks.billing.cache import PROVIDERS
from benchmarks.billing.clients import Client, openclaw
from benchmarks.billing.meter import Meter, running
from gateway import tokens
from tests import agent

DATA = Path(__file__).parent / "data" / "on_demand"
SETS = ("tuning", "held_out")
FILE = "TOOLS.md"
MIN_ARRIVING = {"auto": 0.62, "none": 0.52}
"""Over all the prompts of a set, by the embedding model."""
MAX_NEEDLESS = 0.25
"""The share of the prompts that need nothing, and get a catalogue's entry."""


def with_additions(client: Client) -> Client:
    """Adds TOOLS.md, and skills whose names say nothing."""
    memory = re.search(r"(?m)^## (.*)/MEMORY\.md$", client.system)
    if memory is None:
        raise SystemExit("The captured request has no MEMORY.md.")
    added = f"## {memory[1]}/{FILE}\n{(DATA / FILE).read_text('utf-8')}{memory[0]}"
    skills = agent.skill_list(yaml.safe_load((DATA / "skills.yaml").read_bytes()))
    system = client.system.replace(memory[0], added).replace("</available_skills>", f"{skills}</available_skills>")
    return replace(client, system=system)


def loaded(meter: Meter, prompt: str) -> str:
    return meter.forward([agent.message("chat", "user", prompt)], dry=True).plan.injection.on_demand


def arrives(needs: str | Sequence[str], block: str) -> bool:
    if isinstance(needs, str):
        return needs in block
    return any(re.search(rf"(?m)^(?:skill|deferred tool) {name}:", block) for name in needs)


def measure(meter: Meter, name: str, *, misses: bool) -> tuple[float, float]:
    """Prints a line for each language. Returns the shares of prompts that got the right entry, and a needless one."""
    every, needless = [], []
    for language, kinds in yaml.safe_load((DATA / f"{name}.yaml").read_bytes()).items():
        figures, spent = [], []
        for kind in ("catalogue", "opaque", "file"):
            blocks = {prompt: loaded(meter, prompt) for prompt in kinds[kind]}
            missed = [prompt for prompt, needs in kinds[kind].items() if not arrives(needs, blocks[prompt])]
            figures.append(f"{kind} {len(blocks) - len(missed)} of {len(blocks)}")
            every += [prompt not in missed for prompt in blocks]
            spent += map(tokens.count, blocks.values())
            for prompt in missed if misses else ():
                print(f"    missed: {prompt}")
        idle = [arrives([r"\S+"], loaded(meter, prompt)) for prompt in kinds["nothing"]]
        needless += idle
        print(
            f"{name} {language}: {', '.join(figures)}, {fmean(spent):.0f} tokens; "
            f"needing nothing, {sum(idle)} of {len(idle)} got an entry"
        )
    print(f"{name}: the right entry arrived for {fmean(every):.1%} of {len(every)}")
    print(f"{name}: a needless entry arrived for {fmean(needless):.1%} of {len(needless)}")
    return fmean(every), fmean(needless)


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("captures", type=Path)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--set", choices=SETS)
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    search = {"meaning": given.model != "none", "model": given.model}
    settings = {"lean": {"files": [FILE]}, "search": search, "recall": {"enabled": False}}
    client = with_additions(openclaw(given.captures))
    with running(settings, {}) as loaded_config:
        meter = Meter(loaded_config, PROVIDERS[0], client, client)
        meter.settle()
        print(loaded_config.registry.meaning)
        shares = [measure(meter, name, misses=given.misses) for name in SETS if given.set in (None, name)]
    least = MIN_ARRIVING.get(given.model, MIN_ARRIVING["auto"])
    return all(arriving >= least and needless <= MAX_NEEDLESS for arriving, needless in shares)


if __name__ == "__main__":
    sys.exit(not main())
