"""Creates the corpora of a process, and holds the models and the embedding thread that they share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from gateway.cache import MEGABYTE, SizedLRU
from gateway.errors import WorkspaceError
from gateway.memory.core.kind import with_kinds
from gateway.memory.embeddings.embedder import Embedder
from gateway.memory.embeddings.models import Models
from gateway.memory.sources import Source, ask_all
from gateway.memory.text.markdown import chunk_markdown
from gateway.memory.text.terms import chinese_share
from gateway.memory.workspace.corpus import Corpus
from gateway.memory.workspace.excluded import excluded_files
from gateway.memory.workspace.workspace import Workspace
from gateway.settings.clients import Profile
from gateway.settings.search import SearchSettings
from gateway.state import Database
from gateway.state.files import Files
from gateway.state.folder import Folder

_CACHE = 128 * MEGABYTE
# Chunks, postings and vectors together.
_BYTES_PER_CHARACTER = 24
_SAMPLE = 1000
# A Chinese name or word in an English sentence stays under this share.
_CHINESE_FROM = 0.3

_Key = tuple[str, tuple[tuple[str, str], ...]]


class CorpusRegistry:
    def __init__(
        self, settings: SearchSettings, database: Database | None, clients: Mapping[str, Profile] | None = None
    ) -> None:
        self._settings = settings
        self._excluded = excluded_files(settings.exclude, clients)
        self._database = database
        self._models = Models(settings)
        self._embedder = Embedder(self._models, database)
        self._corpora: SizedLRU[_Key, Corpus] = SizedLRU(_CACHE)
        self._latest: SizedLRU[tuple[str, tuple[str, ...]], Corpus] = SizedLRU(_CACHE)

    @property
    def meaning(self) -> str:
        """Returns a sentence that says whether search by meaning is working."""
        return self._models.state if self._settings.meaning else "Meaning search is off; keywords serve alone."

    def workspace(self, files: Files, tenant: str, *, extras: bool = True) -> Workspace:
        """Returns an unstarted workspace. Without `extras`, the settings' folders and sources are left out."""
        sources = [Source(name) for name in self._settings.sources if extras]
        corpus = Corpus(tenant, partial(self._consult, sources, tenant))
        return Workspace(files, self._folders() if extras else {}, corpus, self._embed, self._database, self._excluded)

    def corpus(self, texts: Mapping[str, str], tenant: str) -> Corpus:
        """Returns a corpus of the named Markdown texts. Keywords work at once, and embeddings follow."""
        key = (tenant, tuple(texts.items()))
        corpus = self._corpora.get(key)
        if corpus is None:
            corpus = Corpus(tenant)
            corpus.update({name: with_kinds(chunk_markdown(name, text)) for name, text in texts.items()})
            if before := self._latest.get((tenant, tuple(texts))):
                corpus.inherit(before)
            size = min(_BYTES_PER_CHARACTER * sum(map(len, texts.values())), _CACHE // 3)
            self._latest.put((tenant, tuple(texts)), self._corpora.put(key, corpus, size), size)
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
