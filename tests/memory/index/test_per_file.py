import gc
import weakref

from gateway.language.markdown import chunk_markdown
from gateway.memory.index.corpus import Corpus, PerFileCache


def test_a_survey_reads_only_changed_files_and_lets_a_corpus_go():
    read = []
    per_file = PerFileCache(lambda chunks: read.append(chunks[0].text) or chunks[0].text, lambda parts, key: parts)
    corpus = Corpus()
    corpus.update({"a.md": chunk_markdown("a.md", "one"), "b.md": chunk_markdown("b.md", "two")})
    assert per_file.of(corpus, 0) == per_file.of(corpus, 0) == ["one", "two"]
    corpus.update({"b.md": chunk_markdown("b.md", "three")})
    assert per_file.of(corpus, 0) == ["one", "three"]
    corpus.update({"a.md": None})
    assert per_file.of(corpus, 0) == ["three"]
    assert read == ["one", "two", "three"]
    alive = weakref.ref(corpus)
    del corpus
    gc.collect()
    assert alive() is None
