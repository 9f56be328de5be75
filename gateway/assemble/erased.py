"""Takes withheld lines and purged wordings out of text.

Text leaves a request in two ways. `runtime/rewrite.py` filters the system prompt that goes to the model, and the ledger
and `runtime/trace_log.py` filter what is stored. The turns that a client sends are its own, and are forwarded whole.
"""

import re
from contextlib import suppress
from typing import TypeVar

from gateway.cache import cached
from gateway.errors import StateError, WorkspaceError
from gateway.language.phrases import Phrases
from gateway.memory.index.workspace import Workspace
from gateway.memory.store.erased import read_erased
from gateway.state.database import strings_in, with_strings_changed
from gateway.state.files import Files
from gateway.wire.request import Request

T = TypeVar("T")

_MARKERS = re.compile(r"\A(?:[\s>*+-]|\d+[.)] )+")


class Erased:
    """Follows what has been withheld or purged in one workspace, by this process or another."""

    def __init__(self, files: Files | None = None, workspace: Workspace | None = None) -> None:
        self._files = files
        self._workspace = workspace
        self._phrases = Phrases()
        self._withheld: tuple[object, frozenset[str]] = None, frozenset()
        self._read_phrases()

    def catch_up(self) -> None:
        """Notices a purge, and then reindexes at once, so that the memory is not sent again."""
        if self._read_phrases() and self._workspace:
            with suppress(OSError, StateError, WorkspaceError):
                self._workspace.refresh()

    def _read_phrases(self) -> bool:
        """Reads the fingerprints of the purged wordings, and returns whether they have changed."""
        try:
            phrases = read_erased(self._files) if self._files else self._phrases
        except (OSError, StateError, WorkspaceError):
            return False
        if phrases is self._phrases or phrases.fingerprints == self._phrases.fingerprints:
            return False
        self._phrases = phrases
        return True

    def to_send(self, instructions: tuple[str, ...]) -> tuple[str, ...]:
        """Returns a system prompt without its withheld lines."""
        lines = self._withheld_lines()
        return _prompt_without_lines(instructions, lines) if lines else instructions

    def to_store(self, record: T) -> T:
        """Returns a record without any withheld line, or any sentence that holds a purged wording."""
        lines = self._withheld_lines()
        if not (lines or self._phrases):
            return record
        return with_strings_changed(record, lambda text: self._phrases.blanked(_without_lines(text, lines)))

    def are_in(self, request: Request) -> bool:
        """Returns whether a turn holds a purged wording. Other turns may paraphrase it, so none of them is stored."""
        if not self._phrases:
            return False
        for turn in request.turns:
            if _occur_in(self._phrases, (*turn.texts, *turn.results, *(call.arguments for call in turn.calls))):
                return True
        return False

    def _withheld_lines(self) -> frozenset[str]:
        """Returns the text of each withheld line, unless a line that is still sent has the same text."""
        workspace = self._workspace
        if not (workspace and workspace.changes.withheld):
            return frozenset()
        withheld, files = workspace.withheld_lines(), workspace.bootstrap_files()
        state, lines = self._withheld
        if state != (withheld, files):
            gone = {_bare(line) for each in withheld for line in each.chunk.text.split("\n")}
            sent = {_bare(line) for name, text in files.items() for line in workspace.visible(name, text).split("\n")}
            lines = frozenset(line for line in gone - sent if any(map(str.isalpha, line)))
            self._withheld = (withheld, files), lines
        return lines


@cached
def _occur_in(phrases: Phrases, texts: tuple[str, ...]) -> bool:
    return any(map(phrases.occur_in, strings_in(list(texts))))


@cached
def _prompt_without_lines(instructions: tuple[str, ...], lines: frozenset[str]) -> tuple[str, ...]:
    return tuple(_without_lines(text, lines) for text in instructions)


def _without_lines(text: str, lines: frozenset[str]) -> str:
    if not any(line in text for line in lines):
        return text
    return "\n".join(line for line in text.split("\n") if _bare(line) not in lines)


def _bare(line: str) -> str:
    return _MARKERS.sub("", line).rstrip()
