"""Creates a process's corpora: from workspaces, requests and source plugins. They share the embedding thread."""

import asyncio
import inspect
import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial

from gateway.cache import LARGEST_VALUE, SizedLRU
from gateway.errors import WorkspaceError
from gateway.language.markdown import chunk_markdown
from gateway.language.terms import chinese_share
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.embedder import MULTILINGUAL_FROM, Embedder, Models
from gateway.memory.index.kind import with_kinds
from gateway.memory.index.workspace import Workspace, excluded_files
from gateway.plugins import describe_failure, load_plugin
from gateway.settings.clients import Profile
from gateway.settings.memory import SearchSettings
from gateway.state import Database
from gateway.state.files import Files, Folder

log = logging.getLogger(__name__)

ENTRY_POINTS = "gateway.sources"
SECONDS_ALLOWED = 2.0
MAX_CHARACTERS = 200_000
# A thread cannot be stopped, so a source with this many unfinished calls is skipped until some return.
_MAX_CALLS = 16

# Chunks, postings and vectors together.
_BYTES_PER_CHARACTER = 24
_SAMPLE = 1000
# A Chinese name or word in an English sentence stays under this share.
_CHINESE_FROM = 0.3

_Key = tuple[str, tuple[tuple[str, str], ...]]


class Source:
    """Wraps a plugin's `on_search(query)`, sync or async, which returns Markdown texts by name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._function = load_plugin(name, "on_search", ENTRY_POINTS)
        self._calls = threading.Semaphore(_MAX_CALLS)

    def ask(self, query: str) -> Future[Mapping[str, str]]:
        """Starts a query in a thread. The result is empty if the source fails or is skipped."""
        answer: Future[Mapping[str, str]] = Future()
        if self._calls.acquire(blocking=False):
            threading.Thread(target=self._call, args=(query, answer), name="source", daemon=True).start()
        else:
            log.warning("The source %s is skipped: %d calls to it have not returned.", self.name, _MAX_CALLS)
            answer.set_result({})
        return answer

    def _call(self, query: str, answer: Future[Mapping[str, str]]) -> None:
        try:
            result = self._function(query)
            answer.set_result(_checked(asyncio.run(result) if inspect.iscoroutine(result) else result))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - boundary: a plugin's own code
            log.warning("The source %s failed: %s", self.name, describe_failure(error, self.name))
            answer.set_result({})
        finally:
            self._calls.release()


def ask_all(sources: Sequence[Source], query: str) -> list[Mapping[str, str]]:
    """Queries all the sources concurrently, and returns the answers that arrive in time."""
    deadline, answers = time.monotonic() + SECONDS_ALLOWED, []
    for source, answer in [(source, source.ask(query)) for source in sources]:
        try:
            answers.append(answer.result(max(0, deadline - time.monotonic())))
        except TimeoutError:
            log.warning("The source %s is skipped: it took over %g seconds.", source.name, SECONDS_ALLOWED)
    return [texts for texts in answers if texts]


def _checked(result: object) -> Mapping[str, str]:
    texts = {} if result is None else result
    if not isinstance(texts, Mapping) or not all(isinstance(part, str) for item in texts.items() for part in item):
        raise TypeError("on_search must return a dict from names to Markdown texts")
    if sum(map(len, texts.values())) > MAX_CHARACTERS:
        raise ValueError(f"on_search returned over {MAX_CHARACTERS:,} characters; return only the best matches")
    return dict(texts)


class CorpusRegistry:
    def __init__(
        self, settings: SearchSettings, database: Database | None, clients: Mapping[str, Profile] | None = None
    ) -> None:
        self._settings = settings
        self._excluded = excluded_files(settings.exclude, clients)
        self._database = database
        self._models = Models(settings)
        self._embedder = Embedder(self._models, database)
        self._corpora: SizedLRU[_Key, Corpus] = SizedLRU()
        self._latest: SizedLRU[tuple[str, tuple[str, ...]], Corpus] = SizedLRU()

    @property
    def meaning(self) -> str:
        """Returns a sentence that says whether search by meaning is working."""
        return self._models.state if self._settings.meaning else "Meaning search is off; keywords serve alone."

    def workspace(self, files: Files, tenant: str, *, extras: bool = True) -> Workspace:
        """Returns an unstarted workspace. Without `extras`, the settings' folders and sources are left out."""
        sources = [Source(name) for name in self._settings.sources if extras]
        corpus = Corpus(tenant, partial(self._consult, sources, tenant))
        return Workspace(files, self._folders() if extras else {}, corpus, self._embed, self._database, self._excluded)

    def corpus(self, texts: Mapping[str, str], tenant: str, *, beside: Sequence[Corpus] | None = None) -> Corpus:
        """Returns a corpus of the named Markdown texts. Keywords work at once, and embeddings follow.

        Texts that are searched `beside` memory take its model, so that they load no other, and one embedding of a
        question serves both.
        """
        key = (tenant, tuple(texts.items()))
        is_chinese = any(each.chinese_share >= MULTILINGUAL_FROM for each in beside or ())
        corpus = self._corpora.get(key)
        if corpus is None:
            corpus = Corpus(tenant)
            corpus.is_memory, corpus.asked_in_chinese = beside is None, is_chinese
            corpus.update({name: with_kinds(chunk_markdown(name, text)) for name, text in texts.items()})
            if before := self._latest.get((tenant, tuple(texts))):
                corpus.inherit(before)
            size = min(_BYTES_PER_CHARACTER * sum(map(len, texts.values())), LARGEST_VALUE)
            self._latest.put((tenant, tuple(texts)), self._corpora.put(key, corpus, size), size)
            self._embed(corpus)
        elif is_chinese and not corpus.asked_in_chinese:
            corpus.asked_in_chinese = True
            self._embed(corpus)
        return corpus

    def expect_language(self, corpora: Iterable[Corpus], text: str) -> None:
        """Moves the corpora to the multilingual model, in the background, if the user's `text` is Chinese."""
        waiting = [corpus for corpus in corpora if not corpus.asked_in_chinese]
        if waiting and chinese_share(text[:_SAMPLE]) >= _CHINESE_FROM:
            for corpus in waiting:
                corpus.asked_in_chinese = True
                self._embed(corpus)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for pending embeddings, and returns whether they finished in time."""
        return self._embedder.wait(timeout)

    def close(self) -> None:
        self._embedder.close()

    def _embed(self, corpus: Corpus, done: Callable[[], None] | None = None) -> None:
        if self._settings.meaning and self._settings.enabled:
            self._embedder.submit(corpus, *([done] if done else []))
        elif done:
            done()

    def _consult(self, sources: Sequence[Source], tenant: str, query: str) -> list[Corpus]:
        return [self.corpus(texts, tenant) for texts in ask_all(sources, query)]

    def _folders(self) -> dict[str, Files]:
        """Returns the extra folders, each under the name that its snippets' paths start with."""
        folders: dict[str, Files] = {}
        for path in dict.fromkeys(self._settings.folders):
            if not path.is_dir():
                raise WorkspaceError(f"The folder {path} does not exist. Check search.folders in the settings.")
            name = path.resolve().name or "notes"
            while name in folders or name.lower() == "memory":
                name += "+"
            folders[name] = Folder(path)
        return folders
