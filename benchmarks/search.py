"""Measures search time, index time and memory, from 1,000 to 100,000 chunks, beside rank-bm25.

python -m benchmarks.search

The notes are made up, with words drawn by Zipf's law. Questions go through the real model. To spare a quarter of an
hour, only the first 1,000 chunks do: the others reuse those embeddings with noise, which changes no cost.
"""

import datetime as dt
import itertools
import random
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from statistics import median

import numpy as np
import psutil
from rank_bm25 import BM25Okapi

from gateway import tokens
from gateway.assemble.search_pass import Query, search_pass
from gateway.language.markdown import chunk_markdown
from gateway.language.terms import terms
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.embedder import Models
from gateway.memory.index.encoder import Embedding, Encoder
from gateway.memory.index.features import passage
from gateway.memory.index.ranking import rank
from gateway.settings.memory import SearchSettings

SIZES = (300, 1_000, 10_000, 100_000)
LINES_PER_FILE = 50
QUESTIONS = 60
MIN_SPEED_UP, MAX_GROWTH, MAX_MEGABYTES, MAX_INDEX_GROWTH = 50, 5, 1024, 1.5
NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)
SETTINGS = SearchSettings(threshold=0)

_SYLLABLES = [first + vowel for first in "bdfgklmnprstv" for vowel in "aeiou"]
_WORDS = ["".join(parts) for length in (2, 3) for parts in itertools.product(_SYLLABLES, repeat=length)][:50_000]
# Ranks start at 20, since the commonest words of real text are stop words.
_ODDS = list(itertools.accumulate(1 / rank for rank in range(20, len(_WORDS) + 20)))


def notes(size: int, chance: random.Random) -> dict[str, str]:
    def line() -> str:
        return f"- The {' '.join(chance.choices(_WORDS, cum_weights=_ODDS, k=chance.randint(6, 20)))}.\n"

    days = (NOW.date() - dt.timedelta(days) for days in range(size // LINES_PER_FILE))
    return {f"memory/{day}.md": "".join(line() for _ in range(LINES_PER_FILE)) for day in days}


def questions(corpus: Corpus, chance: random.Random) -> list[str]:
    chunks = chance.sample(corpus.snapshot.index.chunks, QUESTIONS)
    return [f"What is {' '.join(chance.sample(chunk.text[4:-1].split(), 4))}?" for chunk in chunks]


def milliseconds(action: Callable[[str], object], asked: Sequence[str]) -> float:
    times = []
    for text in asked:
        start = time.process_time()
        action(text)
        times.append(time.process_time() - start)
    return 1000 * median(times)


def embed(corpus: Corpus, encoder: Encoder, real: list[Embedding]) -> None:
    chunks, noise = corpus.unembedded(encoder), np.random.default_rng(0)
    real += encoder.passages([passage(chunk) for chunk in list(chunks.values())[len(real) : 1000]])
    made = [
        Embedding(model.codes // 2 + noise.integers(-30, 30, len(model.codes), np.int8), model.words)
        for model in itertools.islice(itertools.cycle(real), len(chunks))
    ]
    corpus.fill(encoder, chunks, made)


def trial(size: int, encoder: Encoder, real: list[Embedding]) -> tuple[Corpus, dict[str, float]]:
    chance, corpus = random.Random(size), Corpus()
    texts = notes(size, chance)
    start = time.process_time()
    corpus.update({path: chunk_markdown(path, text) for path, text in texts.items()})
    figures = {"index µs a chunk": 1e6 * (time.process_time() - start) / size}
    figures["keyword ms"] = milliseconds(lambda text: rank(corpus, text, NOW, 10), questions(corpus, chance))
    embed(corpus, encoder, real)
    asked = questions(corpus, chance)
    for name in ("hybrid ms", "of which not the model"):  # the second time round, the questions' vectors are cached
        figures[name] = milliseconds(lambda text: search_pass([corpus], Query(text, NOW, 1000), SETTINGS), asked)
    path, text = next(iter(texts.items()))
    edits = [f"{text}- Note {number}.\n" for number in range(5)]
    figures["edit ms"] = milliseconds(lambda edited: corpus.update({path: chunk_markdown(path, edited)}), edits)
    figures["process MB"] = psutil.Process().memory_info().rss / 2**20
    print(f"{size:>7,} chunks: " + ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)
    return corpus, figures


def main() -> bool:
    tokens.load_vocabulary()
    with closing(Models(SETTINGS)) as models:
        encoder = models.encoder(0, None) or sys.exit(models.state)
        real, figures = [], {}
        for size in SIZES:
            corpus, figures[size] = trial(size, encoder, real)
    small, large = figures[1_000], figures[SIZES[-1]]
    reference = BM25Okapi([terms(chunk.text) for chunk in corpus.snapshot.index.chunks])
    asked = questions(corpus, random.Random(0))[:15]
    theirs = milliseconds(lambda text: np.argpartition(-reference.get_scores(terms(text)), 10), asked)
    speed_up, growth = theirs / large["keyword ms"], large["hybrid ms"] / small["hybrid ms"]
    index_growth = large["index µs a chunk"] / figures[10_000]["index µs a chunk"]
    print(f"rank-bm25 takes {theirs:.0f} ms: keyword search is {speed_up:.0f} times faster (at least {MIN_SPEED_UP})")
    print(f"hybrid search costs {growth:.2f} times as much as at 1,000 chunks (at most {MAX_GROWTH})")
    print(f"indexing a chunk costs {index_growth:.2f} times as much as at 10,000 (at most {MAX_INDEX_GROWTH})")
    linear_and_small = index_growth <= MAX_INDEX_GROWTH and large["process MB"] < MAX_MEGABYTES
    return speed_up >= MIN_SPEED_UP and growth <= MAX_GROWTH and linear_and_small


if __name__ == "__main__":
    sys.exit(not main())
