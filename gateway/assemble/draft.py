"""Defines the draft of a plan, which each stage of assembly reads and adds to."""

from dataclasses import dataclass, field, replace

from gateway.assemble.context import RequestContext
from gateway.assemble.fold.restore import Excerpts
from gateway.assemble.hooks import HookRun
from gateway.assemble.recall import Recall
from gateway.assemble.search_pass import SearchResult
from gateway.language.chunk import Chunk
from gateway.language.pleasantries import Verdict
from gateway.ledger.records import Bootstrap, Conversation, Revision, revised
from gateway.memory.core.condense import Core, keys_of
from gateway.memory.core.standing import with_context
from gateway.wire.edits import DropReasoning, TurnEdit
from gateway.wire.request import HiddenToolTurns


@dataclass(frozen=True, slots=True)
class ChangeNotice:
    """Holds text that the gateway adds about changes to memory."""

    text: str = ""
    chunks: tuple[Chunk, ...] = ()
    """Holds the lines of memory that the text quotes."""
    markers: tuple[str, ...] = ()
    """Holds a key for each statement in the text, so that a conversation is sent each one only once."""


@dataclass(frozen=True, slots=True)
class Folding:
    """Describes what folding does to one request."""

    reason: str = ""
    """Why it folds now, or why not."""
    edits: tuple[TurnEdit, ...] = ()
    offers_tool: bool = False
    unfolds: bool = False

    @property
    def drops_reasoning(self) -> bool:
        return any(isinstance(edit, DropReasoning) for edit in self.edits)


@dataclass(slots=True)
class Injection:
    """Holds the parts of the text that goes before the newest human message."""

    changes: ChangeNotice = field(default_factory=ChangeNotice)
    """What was forgotten or declined on this turn, and the retraction of what was sent earlier. It is never cut."""
    rules: str = ""
    new_rules: tuple[Chunk, ...] = ()
    """The chunks in `rules`."""
    found: SearchResult = field(default_factory=SearchResult)
    corrections: ChangeNotice = field(default_factory=ChangeNotice)
    on_demand: str = ""
    loaded: tuple[Chunk, ...] = ()
    """The chunks in `rules` and `on_demand`."""
    excerpts: Excerpts = field(default_factory=Excerpts)
    recall: Recall | None = None

    @property
    def text(self) -> str:
        recall = self.recall.block if self.recall else ""
        memory = (self.changes.text, self.rules, self.found.block, self.corrections.text)
        return "\n\n".join(filter(None, (*memory, self.on_demand, self.excerpts.block, recall)))

    @property
    def lines(self) -> tuple[Chunk, ...]:
        """Returns the lines of memory in the text, and those that source plugins supplied."""
        recalled = self.recall.chunks if self.recall else ()
        found = (snippet.chunk for snippet in self.found.snippets)
        return (*self.changes.chunks, *self.new_rules, *found, *self.corrections.chunks, *recalled)

    @property
    def snippet_keys(self) -> tuple[str, ...]:
        return tuple(snippet.chunk.key for snippet in self.found.snippets)

    @property
    def recalled_keys(self) -> tuple[str, ...]:
        return tuple(chunk.key for chunk in self.recall.chunks) if self.recall else ()

    @property
    def other_keys(self) -> tuple[str, ...]:
        """Returns the keys of everything else in the text, so that none of it is said again."""
        keys = [chunk.key for chunk in self.loaded]
        keys += self.excerpts.keys
        for notice in (self.changes, self.corrections):
            keys += [chunk.key for chunk in notice.chunks]
            keys += notice.markers
        return tuple(keys)


@dataclass(slots=True)
class Draft:
    """Holds what has been decided so far for one request. The fields stand in the order in which they are decided."""

    context: RequestContext
    verdict: Verdict

    earlier: Conversation | None = field(init=False)
    """The conversation before this request, without what has been taken back."""
    hidden_round: HiddenToolTurns | None = field(init=False)
    """What the model really said in its last reply, if that had hidden tool calls and may be replayed."""
    revision: Revision | None = None
    retraction: ChangeNotice = field(default_factory=ChangeNotice)
    is_core_outdated: bool = False

    bootstrap: Bootstrap = field(default_factory=Bootstrap)
    reason: str = ""
    """Why the bootstrap is light or full."""
    hook_runs: tuple[HookRun, ...] = ()

    folding: Folding = field(default_factory=Folding)
    is_reasoning_refused: bool = False
    """Whether the upstream has rejected the earlier reasoning, which will therefore be dropped."""

    injection: Injection = field(default_factory=Injection)
    in_view: frozenset[str] = frozenset()
    """The keys of the lines that the model can see without a new snippet."""

    edits: list[TurnEdit] = field(default_factory=list)
    """The edits that this request adds to the conversation's turns, beside those in `folding`."""
    notes: list[str] = field(default_factory=list)
    """What the trace should say about this request."""

    def __post_init__(self) -> None:
        match = self.context.match
        self.earlier = match.parent
        self.hidden_round = match.reply.splice if match.reply else None

    def take_back(self, revision: Revision | None) -> None:
        """Goes on as if the text that the revision names had never been sent."""
        if revision is None or self.earlier is None:
            return
        self.revision = revision
        self.earlier = revised(self.earlier, revision)
        if self.context.match.length in revision.withdrawn:
            self.hidden_round = None

    @property
    def instructions(self) -> tuple[str, ...]:
        """Returns the system prompt as it will be forwarded."""
        return self.bootstrap.instructions or self.context.profiled.request.instructions

    @property
    def fixed_core(self) -> Core | None:
        """Returns the core of the earlier turns, unless MEMORY.md was sent whole and has changed."""
        if self.earlier is None or self.earlier.entry.source != self.context.access.source:
            return None
        core = self.earlier.bootstrap.core
        if core and (self.earlier.bootstrap.frozen or core.text == self.context.memory_text):
            return core
        return None

    @property
    def rules(self) -> tuple[Chunk, ...]:
        """Returns the standing rules for this turn. One that is newer than the core carries its heading."""
        core, lines = self.fixed_core, self.context.selection.rules
        if not (core and self.earlier):
            return tuple(line.chunk for line in lines)
        began = set(self.earlier.bootstrap.rules)
        rules = []
        for line in lines:
            if line.chunk.text in began:
                rules.append(line.chunk)
            elif line.is_chosen or line.chunk.key not in keys_of(core.text):  # otherwise only its score changed
                text = with_context(line.chunk)
                rules.append(line.chunk if text == line.chunk.text else replace(line.chunk, text=text))
        return tuple(rules)
