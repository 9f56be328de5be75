"""Keeps the search corpus in sync with a workspace's Markdown files."""

import logging
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from gateway.digest import digest
from gateway.errors import StateError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.markdown import chunk_markdown, plain
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.embedder import erase_embeddings
from gateway.memory.index.features import passage
from gateway.memory.index.kind import with_kinds
from gateway.memory.index.saved import SavedIndex
from gateway.memory.store.changes import PATH as CHANGE_LOG
from gateway.memory.store.changes import (
    ChangeLog,
    WithheldLine,
    is_same_file,
    read_log,
    withheld_lines,
    without_withheld,
)
from gateway.memory.store.page import chunk_memories
from gateway.resources import load_data
from gateway.settings.clients import Profile
from gateway.settings.section import Globs
from gateway.state import Database
from gateway.state.files import OWN_FOLDER, Changed, Files, is_imported, is_own
from gateway.state.locations import index_folder

log = logging.getLogger(__name__)

BOOTSTRAP_FILES = tuple(
    f"{name}.md" for name in ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")
)
PROFILE = "USER.md"
LARGEST_FILE = 32 << 20
_SEARCHED_AT_ROOT = ("memory.md", "memory_full.md")
_READ_AT_ROOT = {name.lower() for name in (*BOOTSTRAP_FILES, *_SEARCHED_AT_ROOT)}
_RETRY_SECONDS = 2
# With more changes than this at once, one full listing is quicker.
_MAX_PLACES = 200
# UTF-16 with no byte order mark can be valid UTF-8, with a zero beside each ASCII character.
_UTF_16 = re.compile(rb"\0[^\0]\0")
# nanobot and PicoClaw keep their long-term memory at the second path.
_MEMORY, _NESTED_MEMORY = "MEMORY.md", "memory/MEMORY.md"


def excluded_files(exclude: Iterable[str] = (), clients: Mapping[str, Profile] | None = None) -> Globs:
    """Returns the globs of every profile, since any client may share a workspace with an agent, and then `exclude`."""
    globs = [glob for profile in load_data("clients").values() for glob in profile.get("scratch", ())]
    for profile in (clients or {}).values():
        globs += profile.scratch
    return Globs([*globs, *exclude])


@dataclass
class _FileGroup:
    """Holds a group of files that are scanned together."""

    name: str
    files: Files
    prefix: str
    """Is prepended to the group's paths in the corpus."""
    listing: Callable[[str], Mapping[str, str]]
    """Returns the stamps of the group's files at or under a path."""
    top: str | None
    """Is the folder that holds the whole group. It is None for the root files, which are always listed together."""
    saved: SavedIndex | None = None
    is_loaded: bool = False
    stamps: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Workspace:
    """Indexes a workspace's files and watches them for edits. `CorpusRegistry.workspace` creates it."""

    def __init__(
        self,
        files: Files,
        folders: Mapping[str, Files],
        corpus: Corpus,
        embed: Callable[..., None],
        database: Database | None,
        excluded: Globs | None = None,
    ) -> None:
        self.corpus = corpus
        self.ready = threading.Event()
        """Is set once the index is built, including its embeddings unless the model is unavailable."""
        self.indexed = threading.Event()
        """Is set once every file has been read. Until then, a line that the corpus lacks may still exist."""
        self.changes = ChangeLog()
        """Holds the withheld lines and the corrections, as of the last scan."""
        self.upgrade: Callable[[], None] = lambda: None
        """Is called when a running gateway has read every file, to bring what an earlier release stored up to date."""
        self._reading_changes = threading.Lock()
        self._withheld: dict[str, list[WithheldLine]] = {}
        self._excluded = excluded or excluded_files()
        self._embed = embed
        self._database = database
        corpus.index_folder = index_folder(database, corpus.tenant) if database else None
        self._root = _FileGroup("the workspace", files, "", lambda _: self._list_root(), None)
        self._notes = _FileGroup("memory/", files, "", self._list_notes, "memory", self._saved_index("memory"))
        self._extras = [
            _FileGroup(f"{name}/", folder, f"{name}/", folder.stamps, "", self._saved_index(name))
            for name, folder in folders.items()
        ]
        self._groups = (self._root, self._notes, *self._extras)
        self._root_texts: dict[str, str] = {}
        self._stands_in = False
        """Whether memory/MEMORY.md serves as MEMORY.md, because the workspace has no other."""
        self._problems: dict[str, str] = {}
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    @property
    def problems(self) -> Mapping[str, str]:
        """Maps each unreadable path to the reason."""
        return dict(self._problems)

    def start(self) -> None:
        """Loads the root files now, then indexes the rest and watches for edits in the background."""
        self._read_changes()
        self._scan(self._root)
        self._spawn(self._index_and_watch)

    def load(self) -> None:
        """Indexes every file now and starts embedding, without watching for edits. Commands use this."""
        self._index()
        self._embed(self.corpus, self.ready.set)

    def _index(self) -> None:
        self._read_changes()
        for group in self._groups:
            self._scan(group)
        self.indexed.set()
        if self.corpus.index_folder:
            in_use = {group.saved.folder for group in self._groups if group.saved}
            for folder in set(self.corpus.index_folder.glob("*/")) - in_use:
                shutil.rmtree(folder, ignore_errors=True)

    def refresh(self, folder: str | None = None) -> None:
        """Indexes any edits to the workspace now, or only those in `folder`. Embeddings are computed afterwards."""
        self._rescan(self._root, self._notes, changed=None if folder is None else [folder])

    def bootstrap_files(self) -> Mapping[str, str]:
        """Returns the text of each bootstrap file that exists, by its standard name, withheld lines included."""
        texts = self._root_texts
        return {name: texts[name.lower()] for name in BOOTSTRAP_FILES if name.lower() in texts}

    def visible(self, path: str, text: str) -> str:
        """Returns the text of a memory file without the lines that its owner asked to have forgotten."""
        return without_withheld(path, text, self.changes.withheld)

    def withheld_lines(self) -> list[WithheldLine]:
        """Returns the lines that the files still hold, and that are kept from the model."""
        return [line for lines in self._withheld.copy().values() for line in lines]

    def lines_of(self, path: str) -> Sequence[Chunk]:
        """Returns the lines of one file. That may be USER.md, which is sent whole and so is not in the corpus."""
        if is_same_file(path, PROFILE):
            return chunk_markdown(PROFILE, self.visible(PROFILE, self.bootstrap_files().get(PROFILE, "")))
        documents = self.corpus.documents()
        return documents.get(path) or next((documents[each] for each in documents if is_same_file(each, path)), ())

    def lines(self) -> list[Chunk]:
        """Returns every line that can be forgotten or corrected."""
        return [*(chunk for chunks in self.corpus.documents().values() for chunk in chunks), *self.lines_of(PROFILE)]

    def read(self, path: str) -> str:
        """Returns the text of an indexed file. Any other path raises `WorkspaceError`."""
        documents = self.corpus.documents()
        path = path.removeprefix("./")
        path = _MEMORY if self._stands_in and path == _NESTED_MEMORY else path
        known = path if path in documents else next((p for p in documents if p.lower() == path.lower()), None)
        if known is None:
            raise WorkspaceError(f"{path!r} is not a memory file. Give a path that a search returned.")
        group = next((group for group in self._extras if known.startswith(group.prefix)), self._notes)
        try:
            return self.visible(known, _decode(self._bytes(group, known.removeprefix(group.prefix))))
        except (OSError, ValueError, StateError) as error:
            raise WorkspaceError(f"{known} cannot be read: {_describe_error(error)}") from error

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(_RETRY_SECONDS)

    def _list_root(self) -> dict[str, str]:
        files = self._root.files
        stamps = _root_files(files)
        has_own = _MEMORY.lower() in map(str.lower, stamps)
        nested = None if has_own else files.stamps(_NESTED_MEMORY).get(_NESTED_MEMORY)
        self._stands_in = nested is not None
        return stamps if nested is None else stamps | {_MEMORY: nested}

    def _saved_index(self, name: str) -> SavedIndex | None:
        folder = self.corpus.index_folder
        return SavedIndex(folder / digest(name)) if folder else None

    def _list_notes(self, place: str) -> dict[str, str]:
        stamps = self._notes.files.stamps(place)
        if self._stands_in:
            stamps.pop(_NESTED_MEMORY, None)
        return stamps

    def _bytes(self, group: _FileGroup, path: str) -> bytes:
        return group.files.read(_NESTED_MEMORY if self._stands_in and group.prefix + path == _MEMORY else path)

    def _spawn(self, target: Callable[..., None], *groups: _FileGroup) -> None:
        thread = threading.Thread(target=target, args=groups, name="workspace", daemon=True)
        thread.start()
        self._threads.append(thread)

    def _index_and_watch(self) -> None:
        try:
            self._index()
            self.upgrade()
            self._embed(self.corpus, self.ready.set)
            self._erase_excluded()
        except Exception:  # boundary: a background job
            log.exception("Indexing failed. What was indexed serves.")
            self.ready.set()
        for group in self._extras:
            self._spawn(self._watch, group)
        self._watch(self._root, self._notes)

    def _erase_excluded(self) -> None:
        """Erases the embeddings that were stored for files before they were excluded."""
        gone: list[Chunk] = []
        for group in self._groups:
            with suppress(OSError, StateError):  # the scan has reported it
                for path in _listed(group, None)[0]:
                    if self._is_excluded(group, path):
                        with suppress(OSError, ValueError, WorkspaceError):
                            gone += _chunks(group.prefix + path, _decode(self._bytes(group, path)))
        self._erase(gone, chain.from_iterable(self.corpus.documents().values()))

    def _erase(self, gone: Sequence[Chunk], kept: Iterable[Chunk]) -> None:
        """Erases the stored embeddings of the chunks that are gone, unless a kept chunk has the same."""
        if not (gone and self._database):
            return
        in_use = set(map(passage, kept))
        try:
            erase_embeddings(self._database, self.corpus.tenant, (each for each in gone if passage(each) not in in_use))
        except StateError as error:
            log.warning("The embeddings of removed notes stay in the database for now: %s", error)

    def _is_excluded(self, group: _FileGroup, path: str) -> bool:
        if group is self._root and path.lower() in map(str.lower, BOOTSTRAP_FILES):
            return False
        return self._excluded.match(group.prefix + path)

    def _watch(self, *groups: _FileGroup) -> None:
        while not self._stop.is_set():
            try:
                self._rescan(*groups)
                for changed in groups[0].files.changes(self._stop):
                    self._rescan(*groups, changed=changed)
            except Exception as error:  # noqa: BLE001 - boundary: a background job
                self._report_problem(groups[0].name, error)
            self._stop.wait(_RETRY_SECONDS)

    def _rescan(self, *groups: _FileGroup, changed: Changed = None) -> None:
        before = self.corpus.version
        self._read_changes()
        for group in groups:
            stood_in = self._stands_in
            self._scan(group, changed)
            changed = changed if stood_in == self._stands_in else None
        if self.corpus.version != before:
            self._embed(self.corpus)

    def _read_changes(self) -> None:
        """Reads the change log, and indexes again each file in which other lines are now withheld."""
        with self._reading_changes:
            try:
                changes = read_log(self._root.files)
            except (WorkspaceError, StateError) as error:
                self._report_problem(CHANGE_LOG, error)
                return
            self._problems.pop(CHANGE_LOG, None)
            if changes == self.changes:
                return
            paths = {each.path for each in set(changes.withheld) ^ set(self.changes.withheld)}
            self.changes = changes
            for group in self._groups:
                with group.lock:
                    affected = [own for own in group.stamps for path in paths if is_same_file(group.prefix + own, path)]
                    group.stamps |= dict.fromkeys(affected, "")
                if affected:
                    self._scan(group)

    def _scan(self, group: _FileGroup, changed: Changed = None) -> None:
        with group.lock:
            try:
                stamps, known = _listed(group, changed if group.is_loaded else None)
            except (OSError, StateError) as error:
                self._report_problem(group.name, error)
                return
            self._problems.pop(group.name, None)
            stamps = {path: stamp for path, stamp in stamps.items() if not self._is_excluded(group, path)}
            saved = None if group.is_loaded else group.saved
            if saved:
                self._restore(group, saved, stamps)
            group.is_loaded = True
            texts: dict[str, str | None] = dict.fromkeys(known - stamps.keys())
            for path in texts:
                del group.stamps[path]
                self._problems.pop(group.prefix + path, None)
            for path in sorted(path for path, stamp in stamps.items() if group.stamps.get(path) != stamp):
                texts |= self._fetch(group, path, stamps[path])
            for path, text in texts.items():
                self._withheld.pop(group.prefix + path, None)
                if lines := withheld_lines(group.prefix + path, text or "", self.changes.withheld):
                    self._withheld[group.prefix + path] = lines
            if group is self._root:
                merged = self._root_texts | {path.lower(): text for path, text in texts.items()}
                self._root_texts = {name: text for name, text in merged.items() if text is not None}
                texts = {path: text for path, text in texts.items() if path.lower() in _SEARCHED_AT_ROOT}
            if texts:
                self._apply(group, texts, saved)

    def _savable(self, group: _FileGroup, stamps: Mapping[str, str]) -> dict[str, str]:
        """Returns the stamps by corpus path, less recorded memories and files with lines that are to be forgotten."""
        withheld = {each.path.lower() for each in self.changes.withheld}
        named = ((group.prefix + path, stamp) for path, stamp in stamps.items())
        return {
            path: stamp
            for path, stamp in named
            if (not is_own(path) or is_imported(path)) and path.lower() not in withheld
        }

    def _restore(self, group: _FileGroup, saved: SavedIndex, stamps: Mapping[str, str]) -> None:
        """Adds the unchanged part of the saved index to the corpus, and counts its files as read."""
        self.corpus.extend(saved.load(self._savable(group, stamps)))
        documents = self.corpus.documents()
        group.stamps |= {path: stamp for path, stamp in stamps.items() if group.prefix + path in documents}

    def _save(self, group: _FileGroup, saved: SavedIndex, changes: dict[str, tuple[Chunk, ...] | None]) -> None:
        """Moves the files that fill whole segments from `changes` to the corpus and the saved index."""
        stamps = self._savable(group, group.stamps)
        new = {path: chunks for path, chunks in changes.items() if chunks is not None and path in stamps}
        self.corpus.extend(saved.build(new, stamps))
        for path in new.keys() & self.corpus.documents().keys():
            del changes[path]

    def _fetch(self, group: _FileGroup, path: str, stamp: str) -> dict[str, str | None]:
        """Reads a changed file, and returns `{path: text}`.

        The text is None if the file is missing or invalid.
        After a temporary error the result is empty, so the old text stays in use.
        """
        group.stamps[path] = stamp
        try:
            text = _decode(self._bytes(group, path))
        except FileNotFoundError:
            return {path: None}
        except (OSError, StateError) as error:
            self._report_problem(group.prefix + path, error)
            group.stamps[path] = ""
            return {}
        except (ValueError, WorkspaceError) as error:
            self._report_problem(group.prefix + path, error)
            return {path: None}
        self._problems.pop(group.prefix + path, None)
        return {path: text}

    def _apply(self, group: _FileGroup, texts: Mapping[str, str | None], saved: SavedIndex | None) -> None:
        """Indexes the group's changed files. Those that fill whole segments also go to `saved`."""
        changes: dict[str, tuple[Chunk, ...] | None] = {}
        for name, text in texts.items():
            path = group.prefix + name
            changes[path] = None if text is None else _chunks(path, self.visible(path, text))
        if group.saved:
            group.saved.discard(changes)
        if saved:
            self._save(group, saved, changes)
        before = self.corpus.documents()
        self.corpus.update(changes)
        gone = [chunk for path in changes for chunk in before.get(path, ())]
        self._erase(gone, chain.from_iterable(filter(None, changes.values())))

    def _report_problem(self, path: str, error: Exception) -> None:
        if path not in self._problems:
            log.warning("%s cannot be read, and the rest of memory still serves: %s", path, _describe_error(error))
        self._problems[path] = _describe_error(error)


def _listed(group: _FileGroup, changed: Changed) -> tuple[dict[str, str], Set[str]]:
    """Returns the stamps of the group's Markdown files in the changed places, and the paths that were known there."""
    if changed is None or group.top is None or len(changed) > _MAX_PLACES:
        places, known = [group.top or ""], set(group.stamps)
    else:
        places = [path for path in changed if not group.top or path.partition("/")[0] == group.top]
        known = {path for path in places if path in group.stamps}
        if folders := tuple(f"{path}/" for path in places if path not in known):
            known.update(path for path in group.stamps if path.startswith(folders))
    listed = (each for place in places for each in group.listing(place).items())
    return {path: stamp for path, stamp in listed if path.lower().endswith(".md")}, known


def _root_files(files: Files) -> dict[str, str]:
    """Returns the stamps of the root files. If two names differ only in case, the usual upper-case one wins."""
    stamps = files.stamps(deep=False)
    chosen = {path.lower(): path for path in sorted(stamps, reverse=True) if path.lower() in _READ_AT_ROOT}
    return {path: stamps[path] for path in chosen.values()}


def _decode(data: bytes) -> str:
    if len(data) > LARGEST_FILE:
        raise ValueError(f"it is over {LARGEST_FILE >> 20} MB. Split it into smaller files.")
    if _UTF_16.search(data):
        raise ValueError("it looks like UTF-16. Save it as UTF-8.")
    return plain(data.decode("utf-8-sig"))


def _describe_error(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text. Save it as UTF-8."
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def _chunks(path: str, text: str) -> tuple[Chunk, ...]:
    if path.startswith(f"{OWN_FOLDER}/"):
        return chunk_memories(path, text)
    return with_kinds(chunk_markdown(path, text))
