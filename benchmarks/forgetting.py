"""Cuts a simulated year's memories in half by each policy, and measures how much of what is needed later remains.

python -m benchmarks.forgetting [--seeds N] [--unforeseeable SHARE]

The value's constants were tuned on the seeds 101 and 102. The report uses the seeds from 1.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace

from benchmarks.year.site import lived
from benchmarks.year.world import END, World
from gateway.memory.upkeep.round import Conditions, Round, protection
from gateway.memory.upkeep.value import STRATEGIES, Appraiser

MIN_KEPT, MAX_IMPORTANT_REMOVED = 0.95, 0.001
GATEWAY = "gateway, balanced (default)"


def orders(world, memories, stats):
    """Each policy's memories, the first to go first. All see the same past."""
    last, count = {memory.id: memory.time for memory in world.memories}, Counter()
    for use in world.uses:
        last |= dict.fromkeys(use.memory_ids, use.time)
        count.update(set(use.memory_ids))
    dice = random.Random(0)

    def latest(memory):
        return max(last[id] for id in memory.links or [memory.id])

    def by_value(weights):
        appraiser = Appraiser(memories, stats, weights, END)
        return lambda memory: appraiser.value(memory).total

    keys = {
        GATEWAY: by_value(STRATEGIES["balanced"]),
        "gateway, conservative": by_value(STRATEGIES["conservative"]),
        "gateway, aggressive": by_value(STRATEGIES["aggressive"]),
        "least often used": lambda memory: (sum(count[id] for id in memory.links or [memory.id]), latest(memory)),
        "least recently used": latest,
        "oldest first": lambda memory: memory.time,
        "random": lambda memory: dice.random(),
    }
    return {name: sorted(memories, key=key) for name, key in keys.items()}


def cut_to(size, order, spared):
    going = {memory.id for memory in [each for each in order if each.id not in spared][: len(order) - size]}
    return [memory for memory in order if memory.id not in going]


def holders(left):
    return {id: memory for memory in left for id in (memory.id, *memory.links)}


def needed_kept(world, left):
    held = holders(left)
    needed = [fact for future in world.futures for fact in future.values()]
    kept = (any(fact.is_in(id, held[id].text, ()) for id in fact.ids if id in held) for fact in needed)
    return sum(kept), len(needed)


def important_removed(world, left, least):
    held, important = holders(left), [memory for memory in world.memories if memory.importance >= least]
    return sum(memory.id not in held for memory in important), len(important)


def simulate(seed, unforeseeable):
    """Each policy's figures, as hits and totals."""
    world = World(seed, unforeseeable=unforeseeable)
    size, figures = len(world.memories) // 2, defaultdict(dict)
    with lived(world.memories, world.uses) as forgetting:
        store, important = forgetting.store, forgetting.settings.forget.important
        round = Round.at(END, forgetting.database, forgetting.tenant, forgetting.settings)
        round = replace(round, conditions=Conditions(activity=round.stats.activity))  # whatever this machine's RAM
        for column in ("alone", "compressed"):
            if column == "compressed":
                forgetting.compress(END)
            memories = store.all()
            protected = {memory.id for memory in memories if protection(memory, ())}
            spared = protected | {memory.id for memory in memories if memory.importance >= important}
            for name, order in orders(world, memories, round.stats).items():
                left = cut_to(size, order, spared)
                if name == GATEWAY and column == "compressed":  # the real sweep, threshold and all
                    round.sweep(store, round.plan_sweep(store, size), lambda: False)
                    left = store.all()
                    figures[name]["excess"] = len(left) - size, size
                figures[name][column] = needed_kept(world, left)
                figures[name]["removed"] = important_removed(world, left, important)
                figures[name]["unspared"] = important_removed(world, cut_to(size, order, protected), important)
    kept, needed = figures[GATEWAY]["compressed"]
    print(f"seed {seed}: {len(world.memories):,} memories, {len(memories):,} compressed, {kept / needed:.1%} kept")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--unforeseeable", type=float, default=0.01)
    options = parser.parse_args()
    runs = [simulate(seed, options.unforeseeable) for seed in range(1, options.seeds + 1)]

    def share(name, column):
        return sum(run[name][column][0] for run in runs) / sum(run[name][column][1] for run in runs)

    print("\nThe use is simulated.\n")
    print("| Policy | Needed kept | The same without compression | Important removed | The same if not spared |")
    print("|---|---|---|---|---|")
    for name in runs[0]:
        print(f"| {name} |", *(f"{share(name, each):.1%} |" for each in ("compressed", "alone", "removed", "unspared")))
    print(f"\nThe gateway's store ends {share(GATEWAY, 'excess'):.1%} above half its size.")
    held = share(GATEWAY, "compressed") >= MIN_KEPT and share(GATEWAY, "removed") < MAX_IMPORTANT_REMOVED
    return 0 if held and not share(GATEWAY, "excess") else 1


if __name__ == "__main__":
    sys.exit(main())
