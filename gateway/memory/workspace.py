"""A workspace's Markdown, kept in step with its corpus."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gateway.errors import StateError, WorkspaceError
from gateway.memory.chunk import Chunk
from gateway.memory.corpus import Corpus
from gateway.memory.markdown import chunk_markdown, plain
from gateway.memory.meaning.embedder import erase_embeddings
from gateway.memory.search.index import Changes
from gateway.memory.search.profile import passage
from gateway.memory.store.format import chunk_memories
from gateway.state import Database
from gateway.state.files import OWN_FOLDER, Files

log = logging.getLogger(__name__)

BOOTSTRAP_FILES = tuple(
    f"{name}.md" for name in ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")
)
LARGEST_FILE = 32 << 20
_SEARCHED_AT_ROOT = ("memory.md", "memory_full.md")
_READ_AT_ROOT = {name.lower() for name in (*BOOTSTRAP_FILES, *_SEARCHED_AT_ROOT)}
_REST_SECONDS = 2


@dataclass
class _Shelf:
    """A group of files that is looked over in one go."""

    name: str
    files: Files
    prefix: str
    """What its paths are shown under."""
    listing: Callable[[], Mapping[str, str]]
    stamps: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Workspace:
    """Made by `Library.workspace`."""

    def __init__(
        self,
        files: Files,
        folders: Mapping[str, Files],
        corpus: Corpus,
        embed: Callable[..., None],
        database: Database | None,
    ) -> None:
        self.corpus = corpus
        self.ready = threading.Event()
        """Set once the index is built, with its embeddings unless the model cannot be had."""
        self._embed = embed
        self._database = database
        self._root = _Shelf("the workspace", files, "", lambda: _root_files(files))
        self._notes = _Shelf("memory/", files, "", lambda: files.stamps("memory"))
        self._extras = [_Shelf(f"{name}/", folder, f"{name}/", folder.stamps) for name, folder in folders.items()]
        self._root_texts: dict[str, str] = {}
        self._problems: dict[str, str] = {}
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    @property
    def problems(self) -> Mapping[str, str]:
        """Each path that cannot be read, and why."""
        return dict(self._problems)

    def start(self) -> None:
        """Load the files at the root now; index the rest, and watch for edits, in the background."""
        self._scan(self._root)
        self._spawn(self._index_and_watch)

    def load(self) -> None:
        """Index every file now, and start on the embeddings. For a command, which need not watch."""
        for shelf in (self._root, self._notes, *self._extras):
            self._scan(shelf)
        self._embed(self.corpus, self.ready.set)

    def refresh(self) -> None:
        """Pick up edits to the workspace now. Their embeddings follow."""
        self._pick_up(self._root, self._notes)

    def bootstrap_files(self) -> Mapping[str, str]:
        texts = self._root_texts
        return {name: texts[name.lower()] for name in BOOTSTRAP_FILES if name.lower() in texts}

    def read(self, path: str) -> str:
        """The text of a file that is searched."""
        documents = self.corpus.documents()
        path = path.removeprefix("./")
        known = path if path in documents else next((p for p in documents if p.lower() == path.lower()), None)
        if known is None:
            raise WorkspaceError(f"{path!r} is not a memory file. Give a path that a search returned.")
        shelf = next((shelf for shelf in self._extras if known.startswith(shelf.prefix)), self._notes)
        try:
            return _text(shelf.files.read(known.removeprefix(shelf.prefix)))
        except (OSError, ValueError, StateError) as error:
            raise WorkspaceError(f"{known} cannot be read: {_why(error)}") from error

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(_REST_SECONDS)

    def _spawn(self, target: Callable[..., None], *shelves: _Shelf) -> None:
        thread = threading.Thread(target=target, args=shelves, name="workspace", daemon=True)
        thread.start()
        self._threads.append(thread)

    def _index_and_watch(self) -> None:
        try:
            self.load()
        except Exception:  # boundary: a background job
            log.exception("Indexing failed. What was indexed serves.")
            self.ready.set()
        for shelf in self._extras:
            self._spawn(self._watch, shelf)
        self._watch(self._root, self._notes)

    def _watch(self, *shelves: _Shelf) -> None:
        while not self._stop.is_set():
            try:
                self._pick_up(*shelves)
                for _ in shelves[0].files.changes(self._stop):
                    self._pick_up(*shelves)
            except Exception as error:  # noqa: BLE001 - boundary: a background job
                self._note(shelves[0].name, error)
            self._stop.wait(_REST_SECONDS)

    def _pick_up(self, *shelves: _Shelf) -> None:
        before = self.corpus.version
        for shelf in shelves:
            self._scan(shelf)
        if self.corpus.version != before:
            self._embed(self.corpus)

    def _scan(self, shelf: _Shelf) -> None:
        with shelf.lock:
            try:
                stamps = {path: stamp for path, stamp in shelf.listing().items() if path.lower().endswith(".md")}
            except (OSError, StateError) as error:
                self._note(shelf.name, error)
                return
            self._problems.pop(shelf.name, None)
            texts: dict[str, str | None] = dict.fromkeys(shelf.stamps.keys() - stamps.keys())
            for path in texts:
                del shelf.stamps[path]
                self._problems.pop(shelf.prefix + path, None)
            for path in sorted(path for path, stamp in stamps.items() if shelf.stamps.get(path) != stamp):
                texts |= self._fetch(shelf, path, stamps[path])
            if shelf is self._root:
                merged = self._root_texts | {path.lower(): text for path, text in texts.items()}
                self._root_texts = {name: text for name, text in merged.items() if text is not None}
                texts = {path: text for path, text in texts.items() if path.lower() in _SEARCHED_AT_ROOT}
            if texts:
                self._apply({shelf.prefix + path: _chunks(shelf.prefix + path, text) for path, text in texts.items()})

    def _fetch(self, shelf: _Shelf, path: str, stamp: str) -> dict[str, str | None]:
        """The file's new text; None if it is unfit; nothing if the old text should serve until it can be read."""
        shelf.stamps[path] = stamp
        try:
            text = _text(shelf.files.read(path))
        except FileNotFoundError:
            return {path: None}
        except (OSError, StateError) as error:
            self._note(shelf.prefix + path, error)
            shelf.stamps[path] = ""
            return {}
        except (ValueError, WorkspaceError) as error:
            self._note(shelf.prefix + path, error)
            return {path: None}
        self._problems.pop(shelf.prefix + path, None)
        return {path: text}

    def _apply(self, changes: Changes) -> None:
        before = self.corpus.documents()
        self.corpus.update(changes)
        gone = {passage(chunk): chunk for path in changes for chunk in before.get(path, ())}
        if gone and self._database:
            kept = {passage(chunk) for chunks in changes.values() for chunk in chunks or ()}
            try:
                erase_embeddings(self._database, self.corpus.tenant, (gone[text] for text in gone.keys() - kept))
            except StateError as error:
                log.warning("The embeddings of removed notes stay in the database for now: %s", error)

    def _note(self, path: str, error: Exception) -> None:
        if path not in self._problems:
            log.warning("%s cannot be read, and the rest of memory still serves: %s", path, _why(error))
        self._problems[path] = _why(error)


def _root_files(files: Files) -> dict[str, str]:
    """One file for each name. Where two differ only in case, the usual spelling, in capitals, wins."""
    stamps = files.stamps(deep=False)
    chosen = {path.lower(): path for path in sorted(stamps, reverse=True) if path.lower() in _READ_AT_ROOT}
    return {path: stamps[path] for path in chosen.values()}


def _text(data: bytes) -> str:
    if len(data) > LARGEST_FILE:
        raise ValueError(f"it is over {LARGEST_FILE >> 20} MB. Split it into smaller files.")
    return plain(data.decode("utf-8-sig"))


def _why(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text. Save it as UTF-8."
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def _chunks(path: str, text: str | None) -> tuple[Chunk, ...] | None:
    if text is None:
        return None
    return (chunk_memories if path.startswith(f"{OWN_FOLDER}/") else chunk_markdown)(path, text)
