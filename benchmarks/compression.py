"""Measures how compression changes the tokens of a simulated year's store, and recall through the real search.

python -m benchmarks.compression [--seed N] [--meaning]    the flag adds meaning search, which takes some minutes
"""

import argparse
import random
import sys
import time

from benchmarks.year.site import lived
from benchmarks.year.world import END, World
from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.memory.index.registry import CorpusRegistry
from gateway.settings.memory import SearchSettings

MAX_TOKENS_LEFT, MAX_POINTS_LOST = 0.5, 2.0
SAMPLE = 1000


def stored_tokens(store):
    return sum(tokens.count(store.files.read(path).decode()) for path in store.by_file())


def recall(forgetting, question_sets, settings):
    """For each set, the percentage of its facts whose answer is injected, from the fact's own memory."""
    registry = CorpusRegistry(settings, forgetting.database)
    workspace = registry.workspace(forgetting.store.files, forgetting.tenant)
    workspace.load()
    registry.wait()
    links = {memory.id: memory.links for memory in forgetting.store.all()}

    def is_recalled(fact):
        found = search_pass([workspace.corpus], Query(fact.question, END, settings.budget_tokens), settings)
        chunks = (snippet.chunk for snippet in found.snippets)
        return any(fact.is_in(chunk.traits.id, chunk.text, links[chunk.traits.id]) for chunk in chunks)

    figures = {name: 100 * sum(map(is_recalled, facts)) / len(facts) for name, facts in question_sets.items()}
    print(registry.meaning)
    registry.close()
    return figures


def measure(forgetting, question_sets, settings):
    memories = forgetting.store.all()
    sizes = {
        "memories": len(memories),
        "stored tokens": stored_tokens(forgetting.store),
        "of which searched": sum(tokens.count(memory.text) for memory in memories),
    }
    return sizes | recall(forgetting, question_sets, settings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--meaning", action="store_true")
    options = parser.parse_args()
    tokens.load_vocabulary()
    world, settings = World(options.seed), SearchSettings(meaning=options.meaning)
    question_sets = {
        "recall of later questions": [fact for future in world.futures[:2] for fact in future.values()],
        "recall of any fact": random.Random(0).sample([fact for fact in world.facts if fact.ids], SAMPLE),
    }
    with lived(world.memories) as forgetting:
        before = measure(forgetting, question_sets, settings)
        started = time.process_time()
        forgetting.compress(END)
        seconds = time.process_time() - started
        after = measure(forgetting, question_sets, settings)
    print(f"\nThe use is simulated. Compression took {seconds:.0f} s of CPU.\n\n| | Before | After |\n|---|---|---|")
    for name in before:
        form = ".1f" if name in question_sets else ","
        print(f"| {name} | {before[name]:{form}} | {after[name]:{form}} |")
    left = after["stored tokens"] / before["stored tokens"]
    lost = max(before[name] - after[name] for name in question_sets)
    print(f"\n{left:.1%} of the tokens are left, and recall changes by {-lost:+.1f} points at worst.")
    return 0 if left <= MAX_TOKENS_LEFT and lost <= MAX_POINTS_LOST else 1


if __name__ == "__main__":
    sys.exit(main())
