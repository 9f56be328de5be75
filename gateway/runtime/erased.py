"""Keeps withheld and purged text out of what the gateway sends and stores.

Every request passes this filter on its way out, however it was planned, and so does every record that is stored.
The turns that a client sends are its own, and are forwarded as they are.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from gateway.assemble.bootstrap import signed_positions
from gateway.assemble.context import RequestContext
from gateway.assemble.plan import Plan
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.errors import StateError, WorkspaceError
from gateway.language.phrases import Phrases
from gateway.ledger.lookup import bootstrap_id
from gateway.memory.index.workspace import Workspace
from gateway.memory.store.erased import read_erased
from gateway.state.codec import strings_in, with_strings_changed
from gateway.state.files import Files
from gateway.wire.adapter import Adapter
from gateway.wire.edits import Edits, Splice
from gateway.wire.request import Request, Turn

T = TypeVar("T")

_MARKERS = re.compile(r"\A(?:[\s>*+-]|\d+[.)] )+")
_prompts: SizedLRU[tuple[tuple[str, ...], frozenset[str]], tuple[str, ...]] = SizedLRU()
_turns: SizedLRU[tuple[Phrases, str], bool] = SizedLRU()


class Erased:
    """Follows what has been withheld or purged in one workspace, by this process or another."""

    def __init__(self, files: Files | None = None, workspace: Workspace | None = None) -> None:
        self._files, self._workspace = files, workspace
        self._phrases = Phrases()
        self._withheld: tuple[object, frozenset[str]] = None, frozenset()
        self.catch_up(reindex=False)

    def catch_up(self, *, reindex: bool = True) -> None:
        """Reads the fingerprints again. After a purge it reindexes at once, so that the memory is not sent again."""
        with suppress(OSError, StateError, WorkspaceError):
            phrases = read_erased(self._files) if self._files else self._phrases
            if phrases is not self._phrases and phrases.fingerprints != self._phrases.fingerprints:
                self._phrases = phrases
                if reindex and self._workspace:
                    self._workspace.refresh()

    def filtered(self, context: RequestContext, plan: Plan) -> Plan:
        """Returns the plan without any withheld line in its system prompt, unless signed reasoning binds that."""
        conversation, request = plan.conversation, context.profiled.request
        instructions = self._instructions(conversation.bootstrap.instructions or request.instructions)
        if instructions is None or not (context.workspace or context.access.is_guest):
            return plan
        if signed_positions(context) or request.inherits_prefix or (request.thinking and conversation.edits_of(Splice)):
            return plan
        bootstrap = replace(conversation.bootstrap, instructions=instructions)
        entry = replace(conversation.entry, bootstrap=bootstrap_id(bootstrap))
        return replace(plan, conversation=replace(conversation, bootstrap=bootstrap, entry=entry))

    def filtered_body(self, adapter: Adapter, request: Request) -> bytes:
        """Returns the bytes of a request that has no plan, without any withheld line in its system prompt."""
        instructions = self._instructions(request.instructions)
        return adapter.write(request, Edits(instructions)) if instructions else request.raw

    def blanked(self, record: T) -> T:
        """Returns a record to store, without any withheld line or any sentence that holds a purged wording."""
        lines = self._withheld_lines()
        if not (lines or self._phrases):
            return record
        return with_strings_changed(record, lambda text: self._phrases.blanked(_without_lines(text, lines)))

    def _instructions(self, texts: tuple[str, ...]) -> tuple[str, ...] | None:
        """Returns a system prompt without its withheld lines, or None if it has none."""
        if not (lines := self._withheld_lines()):
            return None
        size = 4 * sum(map(len, texts))
        kept = _prompts.fetch((texts, lines), size, lambda: tuple(_without_lines(text, lines) for text in texts))
        return None if kept == texts else kept

    def _withheld_lines(self) -> frozenset[str]:
        """Returns the text of each withheld line, unless a line that is still sent has the same text."""
        workspace = self._workspace
        if not (workspace and workspace.changes.withheld):
            return frozenset()
        hidden, files = workspace.withheld_lines(), workspace.bootstrap_files()
        state, lines = self._withheld
        if state != (hidden, files):
            gone = {_bare(line) for each in hidden for line in each.chunk.text.split("\n")}
            sent = {_bare(line) for name, text in files.items() for line in workspace.visible(name, text).split("\n")}
            lines = frozenset(line for line in gone - sent if any(map(str.isalpha, line)))
            self._withheld = (hidden, files), lines
        return lines

    def are_in(self, request: Request) -> bool:
        """Returns whether any turn of the request holds a purged wording."""
        return bool(self._phrases) and any(map(self._are_in_turn, request.turns))

    def for_tracing(self, context: RequestContext) -> RequestContext:
        """Returns the context, with `traces.text` off if the request holds a purged wording."""
        if not self.are_in(context.profiled.request):
            return context
        traces = context.settings.traces.model_copy(update={"text": False})
        settings = context.settings.model_copy(update={"traces": traces})
        return replace(context, tenant=replace(context.tenant, settings=settings))

    def _are_in_turn(self, turn: Turn) -> bool:
        phrases = self._phrases
        texts = [*turn.texts, *turn.results, *(call.arguments for call in turn.calls)]
        return _turns.fetch((phrases, digest(turn.raw)), 100, lambda: any(map(phrases.occur_in, strings_in(texts))))


def _bare(line: str) -> str:
    return _MARKERS.sub("", line).rstrip()


def _without_lines(text: str, lines: frozenset[str]) -> str:
    if not any(line in text for line in lines):
        return text
    return "\n".join(line for line in text.split("\n") if _bare(line) not in lines)
