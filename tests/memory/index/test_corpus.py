import datetime as dt
import random
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from gateway.language.markdown import chunk_markdown
from gateway.memory.index import matches
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.question import read_question
from gateway.memory.index.ranking import rank

NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)
WORDS = [f"{first}{vowel}{last}k" for first in "bdfgmnpt" for vowel in "aiou" for last in "lnrs"]


def corpus_of(texts):
    corpus = Corpus()
    corpus.update({path: chunk_markdown(path, text) for path, text in texts.items()})
    return corpus


def random_lines(count, chance):
    return [chance.choices(WORDS, k=chance.randint(3, 12)) for _ in range(count)]


def test_keyword_scores_follow_rank_bm25():
    chance = random.Random(1)
    lines = random_lines(300, chance)
    corpus = corpus_of({"MEMORY.md": "".join(f"- {' '.join(line)}\n" for line in lines)})
    reference = BM25Okapi(lines, k1=matches.K1, b=matches.B)
    for _ in range(20):
        query = chance.sample(WORDS, 3)
        ours = matches.match(corpus.snapshot, read_question(" ".join(query), NOW.date())).terms.sum(axis=0)
        assert np.corrcoef(ours, reference.get_scores(query))[0, 1] > 0.999


@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.lists(st.sampled_from(WORDS[:6]), max_size=5))))
@pytest.mark.slow
def test_any_run_of_edits_gives_the_index_of_a_fresh_start(edits):
    corpus, texts = Corpus(), {}
    for path, words in edits:
        texts[path] = words and "".join(f"- {word}\n" for word in words)
        corpus.update({path: chunk_markdown(path, texts[path]) if words else None})
    fresh = corpus_of({path: text for path, text in texts.items() if text})
    assert (corpus.documents(), corpus.tokens) == (fresh.documents(), fresh.tokens)
    for word in WORDS[:6]:
        ours, theirs = ({s.chunk: round(s.score, 3) for s in rank(each, word, NOW, 99)} for each in (corpus, fresh))
        assert ours == theirs


def test_the_version_and_the_keys_follow_the_content():
    corpus = corpus_of({"a.md": "- one", "b.md": "- two"})
    version, before = corpus.version, corpus.documents()
    corpus.update({"a.md": chunk_markdown("a.md", "- one"), "never.md": None})
    assert corpus.version == version
    corpus.update({"a.md": chunk_markdown("a.md", "- three")})
    assert corpus.version != version
    assert corpus.documents()["b.md"] is before["b.md"]
    assert [corpus.holds(before[path][0].key) for path in ("a.md", "b.md")] == [False, True]


def test_edits_do_not_pile_up_in_memory():
    corpus = corpus_of({"a.md": "- kept"})
    for number in range(100):
        corpus.update({"b.md": chunk_markdown("b.md", f"- edit {number}")})
    assert len(corpus.snapshot.index.chunks) <= 5


def test_a_large_memory_finds_a_line_by_its_words_or_its_date():
    days = [dt.date(2026, 1, 1) + dt.timedelta(days) for days in range(60)]
    chance = random.Random(2)
    texts = {f"{day}.md": "".join(f"- {' '.join(line)}\n" for line in random_lines(34, chance)) for day in days}
    corpus = corpus_of(texts | {"2025-01-01.md": "- The kiln is fired on Sundays."})
    assert corpus.size > matches.EXHAUSTIVE
    assert rank(corpus, "kiln", NOW, 1)[0].chunk.path == "2025-01-01.md"
    assert rank(corpus, "What happened on 3 February?", NOW, 1)[0].chunk.path == "2026-02-03.md"
    assert rank(corpus, "nowhere", NOW, 1) == []


def test_searches_during_edits_always_see_a_whole_index():
    corpus, stop = corpus_of({"a.md": "- kiln 0"}), threading.Event()

    def edit():
        while not stop.is_set():
            corpus.update({"a.md": chunk_markdown("a.md", f"- kiln {corpus.version}")})

    editor = threading.Thread(target=edit)
    editor.start()
    try:
        assert {len(rank(corpus, "kiln", NOW, 5)) for _ in range(100)} == {1}
    finally:
        stop.set()
        editor.join()
