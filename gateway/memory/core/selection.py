"""Chooses the core: the lines of memory that go with every task. docs/core.md describes the result."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from gateway import tokens
from gateway.cache import MEGABYTE, SizedLRU
from gateway.language.chunk import Chunk, is_pinned, mistyped_marks
from gateway.language.traits import is_outdated
from gateway.memory.core import standing
from gateway.memory.core.condense import PATH, Core, Light, cache_size, document_of, light_of
from gateway.memory.core.standing import (
    CoreLine,
    Phrase,
    Rank,
    file_lines,
    mistyped_in,
    other_line,
    phrases_of,
    unmatched,
    with_context,
)
from gateway.memory.index.corpus import Corpus, PerFileCache
from gateway.memory.index.encoder import Encoder
from gateway.memory.index.judge import Judgement, judge
from gateway.memory.index.kind import gives_orders, is_standing, wording_of
from gateway.memory.index.saved import SavedJudgements
from gateway.memory.index.workspace import Workspace
from gateway.settings.memory import BootstrapSettings

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 3.0
"""How long requests wait for one judgement, counted from the first that does. Then wording serves until it is done."""
_MAX_LOGGED = 10

_files: SizedLRU[tuple[object, ...], "_MemoryFile"] = SizedLRU()
_selections: SizedLRU[tuple[object, ...], "Selection"] = SizedLRU()


_judgings: SizedLRU[tuple[str, str], "_Judging"] = SizedLRU()
_free_threads = threading.Semaphore(4)


class _Judging:
    """Judges one file by meaning on a thread of its own, since a long file takes longer than a request may wait."""

    def __init__(self, text: str, encoder: Encoder, folder: Path | None) -> None:
        self._result: list[Judgement] | None = None
        self._deadline: float | None = None
        self._thread = threading.Thread(target=self._run, args=(text, encoder, folder), name="core", daemon=True)
        self._thread.start()

    def result(self, patience: float | None) -> list[Judgement] | None:
        if patience:
            self._deadline = self._deadline or time.monotonic() + patience
            patience = max(0.0, self._deadline - time.monotonic())
        self._thread.join(patience)
        return self._result

    def _run(self, text: str, encoder: Encoder, folder: Path | None) -> None:
        try:
            self._result = _judgements(text, encoder, folder)
        except Exception:  # boundary: a background job
            log.exception("The core is chosen by wording alone.")
        finally:
            _free_threads.release()


def _judgements(text: str, encoder: Encoder, folder: Path | None) -> list[Judgement] | None:
    saved = SavedJudgements(folder, text, encoder) if folder else None
    if saved and (judgements := saved.load()):
        return judgements
    judgements = judge(document_of(text).chunks, encoder)
    if not any(each.by_meaning for each in judgements):
        return None
    if saved:
        saved.save(judgements)
    return judgements


def ready_encoder(corpora: Sequence[Corpus]) -> Encoder | None:
    """Returns the encoder that already serves these corpora. It never starts a download."""
    return next(filter(None, (corpus.snapshot.encoder for corpus in corpora)), None)


def judged(text: str, encoder: Encoder, patience: float | None, folder: Path | None = None) -> list[Judgement] | None:
    """Returns the judgements of a file's chunks, or None if they are not ready in time or the model was of no use."""
    judging = _judgings.get((text, encoder.name))
    if judging is None and _free_threads.acquire(blocking=False):
        judging = _judgings.put((text, encoder.name), _Judging(text, encoder, folder), cache_size(text))
    return judging.result(patience) if judging else None


@dataclass(frozen=True, slots=True)
class _MemoryFile:
    """Caches what depends on MEMORY.md alone, and so survives a change to another file."""

    text: str
    lines: tuple[CoreLine, ...]
    mistyped: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Selection:
    own: tuple[CoreLine, ...]
    """Every line of MEMORY.md."""
    others: tuple[CoreLine, ...]
    """The rules and pins in other files."""
    rules: tuple[CoreLine, ...]
    """The standing rules among the lines that are sent."""
    left_out: tuple[CoreLine, ...]
    """The core lines that are over the cap."""
    size: int
    """The tokens of the lines that are sent."""
    cap: int
    by_meaning: bool
    core: Core
    light: Light
    mistyped: tuple[str, ...]
    """A message for each mistyped mark in MEMORY.md."""
    unmatched: tuple[Phrase, ...]
    """The phrases in the settings that name nothing."""

    @property
    def ids_left_out(self) -> frozenset[str]:
        """Returns the ids of recorded memories that are pinned or are rules, and are over the cap."""
        return frozenset(line.chunk.traits.id or "" for line in self.left_out if line.chunk.traits)


def select(
    text: str, corpora: Sequence[Corpus], settings: BootstrapSettings, patience: float | None = PATIENCE_SECONDS
) -> Selection:
    """Chooses from MEMORY.md's `text` and the rules in the corpora's other files. The result is cached."""
    encoder = ready_encoder(corpora) if text and settings.core else None
    judgements, model = None, ""
    if encoder:
        folder = next(filter(None, (corpus.index_folder for corpus in corpora)), None)
        judgements = judged(text, encoder, patience, folder)
        model = encoder.name if judgements else ""
    file_key = (text, model, tokens.is_exact(), settings.core, settings.core_always, settings.core_on_demand)

    def choose() -> Selection:
        file = _files.fetch(file_key, cache_size(text), lambda: _read(text, judgements, settings))
        return _choose(file, corpora, settings, by_meaning=bool(model))

    key = (file_key, settings.core_tokens, settings.rules_tokens, *(corpus.version for corpus in corpora))
    return _selections.fetch(key, cache_size(text) + MEGABYTE // 8, choose)


def selection_of(
    workspace: Workspace, settings: BootstrapSettings, patience: float | None = PATIENCE_SECONDS
) -> Selection:
    """Chooses from a workspace, as for a request that brings no memory of its own."""
    text = workspace.visible(PATH, workspace.bootstrap_files().get(PATH, ""))
    return select(text, [workspace.corpus], settings, patience)


def _read(text: str, judgements: Sequence[Judgement] | None, settings: BootstrapSettings) -> _MemoryFile:
    document = document_of(text)
    lines = file_lines(document, judgements, phrases_of(settings, document), is_on=settings.core)
    places = zip(document.chunks, document.places, strict=True)
    mistyped = [
        *(f"{PATH}, line {each.line}: {why}" for each in document.headings for why in mistyped_marks(each.title)),
        *mistyped_in([chunk for chunk, place in places if place.kind not in ("code", "heading")]),
    ]
    for message in mistyped[:_MAX_LOGGED]:
        warn_once(message)
    return _MemoryFile(text, lines, tuple(mistyped))


def _choose(
    file: _MemoryFile, corpora: Sequence[Corpus], settings: BootstrapSettings, *, by_meaning: bool
) -> Selection:
    own = file.lines
    phrases = phrases_of(settings, document_of(file.text))
    others = _other_lines(own, corpora, phrases, is_on=settings.core)
    limit = settings.core_tokens
    if limit is None:
        limit = standing.default_cap(own, others, by_meaning=by_meaning)
        if standing.is_nearly_all_core(own):
            own = tuple(map(_sent_with_the_rest, own))
            limit += standing.size_of(own)
    wanted = standing.by_priority((*own, *others))
    fitting = set(map(id, standing.fit(wanted, limit)))
    left_out = tuple(line for line in wanted if id(line) not in fitting)
    sent = [line for line in own if id(line) in fitting]
    sent_others = [line for line in others if id(line) in fitting]
    sent_others.sort(key=lambda line: (line.chunk.path, line.chunk.start))
    core = _core_of(file.text, sent, sent_others, left_out)
    rules = tuple(line for line in (*sent, *sent_others) if line.is_rule)
    if limit:
        _warn_of([line.chunk for line in left_out if line.is_rule])
    light = light_of([line for line in wanted if line.is_clear_rule], settings.rules_tokens)
    unknown = tuple(unmatched(phrases, [line.chunk for line in (*own, *others)]))
    size = standing.size_of((*sent, *sent_others))
    return Selection(own, others, rules, left_out, size, limit, by_meaning, core, light, file.mistyped, unknown)


def _core_of(text: str, own: Sequence[CoreLine], others: Sequence[CoreLine], left_out: Sequence[CoreLine]) -> Core:
    return Core(
        text,
        rules=tuple(line.chunk.key for line in own if line.is_rule),
        profile=tuple(line.chunk.key for line in own if not line.is_rule),
        left_out=tuple(line.chunk.key for line in left_out if line.chunk.path == PATH),
        others=tuple(with_context(line.chunk) for line in others),
        others_left_out=sum(line.chunk.path != PATH for line in left_out),
    )


def _warn_of(lost: Sequence[Chunk]) -> None:
    if lost:
        warn_once(
            f"{len(lost)} standing rule(s) do not fit in the core, starting with {lost[0].path} line {lost[0].start}. "
            "Raise bootstrap.core_tokens. `gateway audit` lists them."
        )


def _sent_with_the_rest(line: CoreLine) -> CoreLine:
    if line.rank is not Rank.ON_DEMAND or line.is_kept_out:
        return line
    return replace(line, rank=Rank.PROFILE, reason="nearly all of the file is core")


def _other_lines(
    own: Sequence[CoreLine], corpora: Sequence[Corpus], phrases: Sequence[Phrase], *, is_on: bool
) -> tuple[CoreLine, ...]:
    """Returns the rules of the other files, less any that repeats an earlier one. A pin is never taken for a repeat."""
    said = {wording_of(line.chunk) for line in own if line.rank <= Rank.RULE}
    lines = []
    for corpus in corpora:
        for chunk in _other_rules.of(corpus, None):
            line, wording = other_line(chunk, phrases, is_on=is_on), wording_of(chunk)
            if line.is_chosen or wording not in said:
                lines.append(line)
            if line.rank is not Rank.ON_DEMAND:
                said.add(wording)
    return tuple(lines)


def _rules_and_pins(chunks: tuple[Chunk, ...]) -> list[Chunk]:
    """Returns those of one file other than MEMORY.md."""
    chunks = tuple(chunk for chunk in chunks if gives_orders(chunk) and chunk.path.lower() != PATH.lower())
    return [chunk for chunk in chunks if is_standing(chunk) or (is_pinned(chunk) and not is_outdated(chunk))]


def _newest_first(files: Sequence[list[Chunk]], _: None) -> list[Chunk]:
    """Puts the lines of MEMORY_FULL.md first, and then the others from the newest on."""

    def precedence(chunk: Chunk) -> tuple[bool, int, str, int]:
        day = chunk.date.toordinal() if chunk.date else 0
        return "/" in chunk.path, -day, chunk.path, chunk.start

    return sorted((chunk for chunks in files for chunk in chunks), key=precedence)


_other_rules = PerFileCache(_rules_and_pins, _newest_first)


@lru_cache(maxsize=1024)
def warn_once(message: str) -> None:
    log.warning("%s", message)
