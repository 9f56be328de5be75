"""Embedding in the background, through a loopback endpoint whose model knows a handful of subjects."""

import datetime as dt
import json
import threading
import time
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError

from gateway.errors import StateError
from gateway.memory.index import embedder, matches
from gateway.memory.index.ranking import rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.memory.index.saved import KEPT_UNUSED_SECONDS, Embeddings
from gateway.settings.memory import SearchSettings
from tests.rig import eventually

NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)
SUBJECTS = ["park car garage", "vet dog puppy", "drink tea", "gym fitness", "instrument cello", "deploy release"]
NOTES = "- note: the dog is called Biscuit\n- note: she plays the cello\n- note: green tea only\n"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        self.server.key = self.headers["authorization"]
        self.server.open.wait(20)
        self.server.notes += [text for text in texts if text.startswith("note")]
        rows = [[sum(word in text for word in subject.split()) for subject in SUBJECTS] + [0.1] for text in texts]
        data = [{"index": at, "embedding": row} for at, row in enumerate(rows)][::-1]
        body = self.server.broken or json.dumps({"data": data}).encode()
        self.send_response(200 if self.path == "/v1/embeddings" else 404)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.notes, server.broken, server.open = [], None, threading.Event()
        server.open.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def new_library(endpoint, database):
    with ExitStack() as stack:

        def make(**more):
            settings = SearchSettings(endpoint=f"http://127.0.0.1:{endpoint.server_port}", model="m", **more)
            return stack.enter_context(closing(CorpusRegistry(settings, database)))

        yield make


def loaded(registry, folder, text=None, tenant="default"):
    if text:
        (folder.root / "MEMORY.md").write_text(text)
    workspace = registry.workspace(folder, tenant)
    workspace.load()
    assert workspace.ready.wait(20)
    return workspace


def best(corpus, query):
    return "".join(snippet.chunk.text for snippet in rank(corpus, query, NOW, 1))


def test_a_note_is_found_by_meaning_with_the_endpoints_key(new_library, folder, endpoint, monkeypatch):
    monkeypatch.setenv("EMBEDDING_KEY", "test-key")
    registry = new_library(api_key_env="EMBEDDING_KEY")
    assert "Biscuit" in best(loaded(registry, folder, NOTES).corpus, "my puppy")
    assert (endpoint.key, registry.meaning) == ("Bearer test-key", "Meaning search uses m.")


@pytest.mark.slow
def test_a_large_memory_is_searched_by_meaning_too(new_library, folder):
    filler = "".join(f"- note {number} on the garage\n" for number in range(matches.EXHAUSTIVE))
    assert "Biscuit" in best(loaded(new_library(), folder, NOTES + filler).corpus, "my puppy")


def test_a_restart_embeds_nothing_and_another_tenant_shares_nothing(new_library, folder, endpoint):
    loaded(new_library(), folder, NOTES)
    assert "Biscuit" in best(loaded(new_library(), folder).corpus, "my puppy")
    assert len(endpoint.notes) == 3
    loaded(new_library(), folder, tenant="other")
    assert len(endpoint.notes) == 6


def test_an_edit_embeds_one_line_and_erases_the_old_vector(new_library, folder, endpoint, database):
    registry = new_library()
    workspace = loaded(registry, folder, NOTES)
    for ending in ("gym at six", "gym at seven", "gym at eight"):
        endpoint.notes.clear()
        (folder.root / "MEMORY.md").write_text(f"- note: {ending}\n{NOTES}")
        workspace.refresh()
        assert registry.wait(20)
        assert endpoint.notes == [f"note: {ending}"]
        assert ending in best(workspace.corpus, "fitness") and "Biscuit" in best(workspace.corpus, "my puppy")
    assert database.query("SELECT COUNT(*) FROM embeddings") == [(4,)]


def test_keywords_serve_while_the_model_is_awaited(new_library, endpoint):
    endpoint.open.clear()
    registry = new_library()
    corpus = registry.corpus({"MEMORY.md": NOTES}, "default")
    assert "cello" in best(corpus, "cello") and best(corpus, "my puppy") == ""
    assert registry.meaning.startswith("Keywords serve") and not registry.wait(0.05)
    endpoint.open.set()
    assert registry.wait(20) and "Biscuit" in best(corpus, "my puppy")


def test_the_same_texts_are_the_same_corpus_and_an_edit_keeps_the_vectors(new_library, endpoint):
    registry = new_library()
    first = registry.corpus({"MEMORY.md": NOTES}, "a")
    assert registry.wait(20) and registry.corpus({"MEMORY.md": NOTES}, "a") is first
    endpoint.open.clear()
    assert registry.corpus({"MEMORY.md": NOTES + "- note: new"}, "a").embedded() == 3
    assert registry.corpus({"MEMORY.md": NOTES}, "b").embedded() == 0
    endpoint.open.set()


@pytest.mark.parametrize("reply", [b"<html>", b'{"data": []}', b'{"data": [{"index": 0, "embedding": "x"}]}'])
def test_a_broken_endpoint_leaves_keywords_and_is_tried_again(
    new_library, folder, endpoint, caplog, monkeypatch, reply
):
    endpoint.broken = reply
    registry = new_library()
    workspace = loaded(registry, folder, NOTES)
    assert "cello" in best(workspace.corpus, "cello")
    assert "search.endpoint" in registry.meaning and "search.endpoint" in caplog.text
    endpoint.broken = None
    monkeypatch.setattr(embedder, "RETRY_SECONDS", 0)
    assert loaded(registry, folder).corpus.embedded() == 3


def test_an_endpoint_that_fails_later_costs_a_search_only_its_meaning(new_library, folder, endpoint):
    corpus = loaded(new_library(), folder, NOTES).corpus
    endpoint.broken = b"{}"
    assert "cello" in best(corpus, "cello lessons")


def test_embeddings_serve_from_memory_while_the_database_is_down(new_library, folder, database, monkeypatch, caplog):
    def fail(*_):
        raise StateError("down")

    monkeypatch.setattr(database, "query", fail)
    monkeypatch.setattr(database, "execute_many", fail)
    assert "Biscuit" in best(loaded(new_library(), folder, NOTES).corpus, "my puppy")
    assert caplog.text.count("in memory only") == 1


def test_vectors_that_go_unused_are_dropped_in_time(new_library, folder, database):
    loaded(new_library(), folder, NOTES)
    for days, left in ((-1, 3), (1, 0)):
        Embeddings(database, "default").discard_unused(time.time() + KEPT_UNUSED_SECONDS + days * 86_400)
        assert database.query("SELECT COUNT(*) FROM embeddings") == [(left,)]


def test_an_endpoint_needs_a_model_name():
    with pytest.raises(ValidationError, match=r"search\.model"):
        SearchSettings(endpoint="http://127.0.0.1:1/v1")


def test_a_file_that_is_excluded_later_loses_its_stored_vectors(new_library, folder, database):
    (folder.root / "memory").mkdir()
    (folder.root / "memory/draft.md").write_text("- note: gym at six\n")
    loaded(new_library(), folder, NOTES)
    assert database.query("SELECT COUNT(*) FROM embeddings") == [(4,)]
    with closing(new_library(exclude=["memory/draft.md"]).workspace(folder, "default")) as workspace:
        workspace.start()
        eventually(lambda: database.query("SELECT COUNT(*) FROM embeddings") == [(3,)])
