"""Simulates what the recorder keeps around a fact, by its three strategies."""

from dataclasses import replace

from gateway.language.sentences import cut, join
from gateway.memory.store import Thought

STRATEGIES = {"detailed": 30, "brief": 50, "minimal": 20}
REASONING_SHARE = 0.5
"""Of replies, those that show their reasoning."""


def with_context(memory, prose, random):
    def sentences(median):
        return join(random.choices(prose, k=1 + int(random.lognormvariate(0, 0.6) * median)))

    strategy = random.choices(list(STRATEGIES), list(STRATEGIES.values()))[0]
    memory = replace(memory, reason="a lasting fact")
    if strategy == "minimal":
        return memory
    count = random.randint(1, 5) if random.random() < REASONING_SHARE else 0
    thoughts = [Thought(sentences(1.5), round(random.betavariate(1.5, 2.5), 2), time=memory.time) for _ in range(count)]
    memory = replace(memory, action="replied to the user")
    if strategy == "brief":
        kept = tuple(replace(thought, content=cut(thought.content, 100)) for thought in thoughts[:1])
        return replace(memory, outcome=cut(sentences(8), 200 // (1 + len(kept))), thoughts=kept)
    situation = f"{sentences(2)}\n\n{memory.text}"
    return replace(memory, situation=situation, outcome=sentences(0), output=sentences(12), thoughts=tuple(thoughts))
