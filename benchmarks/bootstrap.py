"""Measures what the core, hooks and recall cost on a turn, with a small memory and a very large one."""

import datetime as dt
import sys
import tempfile
import time
from collections.abc import Callable
from random import Random

from gateway import BootstrapContext, BootstrapFile, MemoryView
from gateway.assemble.hooks import load_hooks, run_hooks
from gateway.assemble.recall import RecallQuery, choose_recall
from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown
from gateway.memory.core.condense import Condenser
from gateway.memory.core.selection import select
from gateway.memory.index.corpus import Corpus
from gateway.resources import BUNDLED
from gateway.settings import Settings
from gateway.state import open_database
from gateway.state.counts import RecallHistory

SMALL, LARGE = 1_000, 100_000
NOTES_A_DAY = 50
MAX_TURN_RATIO = 5
"""A turn on the large memory against one on the small."""
MAX_CHANGE_SHARE = 0.05
"""The first turn after one file changed against the first turn of all, on the large memory."""

NOW = dt.datetime(2026, 12, 25, 12, tzinfo=dt.UTC)
SETTINGS = Settings()
SAMPLE = (BUNDLED / "workspace_sample/MEMORY.md").read_text("utf-8")
NOTES = [chunk.text for chunk in chunk_markdown("MEMORY.md", SAMPLE) if "rules" not in chunk.headings[-1]]
MOMENT = RecallQuery(
    "When is the boiler serviced, and who does it?", ("Good morning",), "task", "Nora", frozenset(), NOW
)


def daily_note(days_ago: int, random: Random) -> dict[str, tuple[Chunk, ...]]:
    day = NOW.date() - dt.timedelta(days=days_ago)
    path = f"memory/{day}.md"
    # Each line is made different, because recall reads the history of every copy of a candidate.
    texts = [f"{text} Entry {days_ago}." for text in random.sample(NOTES, NOTES_A_DAY)]
    return {path: tuple(Chunk(path, n, n, text, date=day) for n, text in enumerate(texts))}


def cpu(work: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def measure(size: int, history: RecallHistory) -> tuple[float, float, float]:
    corpus, random = Corpus(), Random(1)
    corpus.update({path: chunks for n in range(size // NOTES_A_DAY) for path, chunks in daily_note(n, random).items()})

    def turn() -> None:
        select(SAMPLE, [corpus], SETTINGS.bootstrap)
        choose_recall(corpus, MOMENT, history, SETTINGS.recall, random)

    def changed() -> float:
        corpus.update(daily_note(0, random))
        return cpu(turn)

    first, later, after_change = cpu(turn), min(cpu(turn, 300) for _ in range(5)), min(changed() for _ in range(5))
    print(f"{size} chunks: first {first:.2f} s, later {later * 1e6:.0f} µs, after a change {after_change * 1e3:.1f} ms")
    return first, later, after_change


def main() -> bool:
    hooks = load_hooks(SETTINGS.bootstrap)
    memory = MemoryView(True, condenser=Condenser(select(SAMPLE, (), SETTINGS.bootstrap).core, SAMPLE))
    context = BootstrapContext([BootstrapFile("MEMORY.md", "", SAMPLE)], memory=memory)
    first, later = (cpu(lambda: run_hooks(hooks, context), times) for times in (1, 1000))
    print(f"index_memory: first turn {first * 1e3:.0f} ms, later {later * 1e6:.0f} µs")
    with tempfile.TemporaryDirectory() as folder, open_database(folder) as database:
        small, large = (measure(size, RecallHistory(database, "")) for size in (SMALL, LARGE))
    ratio, share = large[1] / small[1], large[2] / large[0]
    print(f"turn ratio {ratio:.2f} (at most {MAX_TURN_RATIO}); change share {share:.3f} (at most {MAX_CHANGE_SHARE})")
    return ratio <= MAX_TURN_RATIO and share <= MAX_CHANGE_SHARE


if __name__ == "__main__":
    sys.exit(not main())
