"""Builds the text before the newest human message: new standing rules, snippets, lean entries and a recall."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from gateway import tokens
from gateway.assemble import lean
from gateway.assemble.bootstrap import previous_words
from gateway.assemble.context import RequestContext
from gateway.assemble.corrections import Block, corrected_keys, corrections_block, due
from gateway.assemble.fold.excerpts import Excerpts, find_excerpts
from gateway.assemble.fold.history import history_of
from gateway.assemble.light_prompt import user_name
from gateway.assemble.recall.choice import Recall, RecallQuery, choose_recall
from gateway.assemble.search_pass import Query, SearchResult, search_pass
from gateway.assemble.updates import TAG as UPDATE
from gateway.cache import SizedLRU
from gateway.hook_api import Kind
from gateway.language.chunk import Chunk, without_marks
from gateway.language.markdown import chunk_markdown
from gateway.ledger.records import Bootstrap
from gateway.memory.index.corpus import Corpus
from gateway.wire.embedded import MEMORY

CORRECTIONS_WITHOUT_SEARCH = 300
"""With a budget of 0, corrections may still take this many tokens, since a line would mislead without them."""
_HEARTBEAT = "HEARTBEAT.md"
_BULLET = " \t>*+-"
_shown: SizedLRU[tuple[object, ...], tuple[object, frozenset[str]]] = SizedLRU()


@dataclass(frozen=True, slots=True)
class Injection:
    rules: str = ""
    found: SearchResult = field(default_factory=SearchResult)
    recall: Recall | None = None
    on_demand: str = ""
    loaded: tuple[Chunk, ...] = ()
    """The chunks in `rules` and `on_demand`."""
    excerpts: Excerpts = field(default_factory=Excerpts)
    new_rules: tuple[Chunk, ...] = ()
    """The chunks in `rules`."""
    changes: Block = field(default_factory=Block)
    """What was forgotten or declined on this turn, and the retraction of what was sent earlier. It is never cut."""
    corrections: Block = field(default_factory=Block)

    @property
    def lines(self) -> tuple[Chunk, ...]:
        """Returns the lines of memory in the text, and those that source plugins supplied."""
        recalled = self.recall.chunks if self.recall else ()
        found = (snippet.chunk for snippet in self.found.snippets)
        return (*self.changes.chunks, *self.new_rules, *found, *self.corrections.chunks, *recalled)

    @property
    def told(self) -> tuple[str, ...]:
        """Returns the keys of what `changes` and `corrections` say, so that none of it is said again."""
        blocks = (self.changes, self.corrections)
        return tuple(key for each in blocks for key in (*(chunk.key for chunk in each.chunks), *each.markers))

    @property
    def text(self) -> str:
        recall = self.recall.block if self.recall else ""
        memory = (self.changes.text, self.rules, self.found.block, self.corrections.text)
        return "\n\n".join(filter(None, (*memory, self.on_demand, self.excerpts.block, recall)))


def inject(context: RequestContext, kind: Kind, bootstrap: Bootstrap, retraction: Block) -> Injection:
    """Returns the text to inject. Each part may use what the earlier parts left of `search.budget_tokens`."""
    for text in (context.profiled.prompt, context.texts.get("USER.md", "")):
        context.tenant.registry.expect_language(context.corpora, text)
    injection = Injection(changes=_changes(context, retraction))
    in_context = keys_in_view(context, bootstrap).union(chunk.key for chunk in injection.changes.chunks)
    injection = _with_new_rules(context, bootstrap, injection, in_context)
    in_context = in_context.union(rule.key for rule in context.rules if rule.text in bootstrap.rules or bootstrap.light)
    in_context = in_context.union(chunk.key for chunk in injection.loaded)
    injection = _with_snippets(context, kind, bootstrap, injection, in_context)
    if kind == "task" and bootstrap.lean:
        injection = _with_on_demand(context, injection, dict(bootstrap.shelved), in_context)
    if kind == "task" and (parent := context.match.parent) and parent.has_folds:
        budget = context.settings.history.search_tokens
        excerpts = find_excerpts(
            history_of(context.profiled, parent.edits), context.profiled.prompt, in_context, budget
        )
        injection = replace(injection, excerpts=excerpts)
    # A corrected line is out of date, so it is never brought up unprompted.
    in_context = in_context.union((chunk.key for chunk in injection.lines), corrected_keys(context))
    recall = _recall(context, kind, in_context, _room(context, injection))
    return replace(injection, recall=recall)


def _changes(context: RequestContext, retraction: Block) -> Block:
    outcome = context.plain_request
    text = "\n\n".join(filter(None, (lean.block(UPDATE, outcome.told), retraction.text)))
    return Block(text, (*outcome.quoted, *retraction.chunks), retraction.markers)


def _with_snippets(
    context: RequestContext, kind: Kind, bootstrap: Bootstrap, injection: Injection, in_context: frozenset[str]
) -> Injection:
    """Adds the search's snippets, and the corrections of all lines in view. Snippets give way to corrections."""
    instructions, room = bootstrap.instructions or context.profiled.request.instructions, _room(context, injection)

    allowed = room if context.settings.search.budget_tokens else CORRECTIONS_WITHOUT_SEARCH
    found = search(context, kind, in_context, room)
    corrections = corrections_block(due(context, instructions, in_context | _keys_of(found)), allowed)
    if corrections.text and found.snippets:
        # The smaller search repeats no correction, and adds no outdated line whose correction is not in the block.
        quoted, outdated = {chunk.key for chunk in corrections.chunks}, corrected_keys(context)
        skipped = in_context | (quoted ^ outdated)
        found = search(context, kind, skipped, max(0, room - tokens.count(corrections.text) - 2))
    return replace(injection, found=found, corrections=corrections)


def _keys_of(found: SearchResult) -> frozenset[str]:
    return frozenset(snippet.chunk.key for snippet in found.snippets)


def _room(context: RequestContext, injection: Injection) -> int:
    return context.settings.search.budget_tokens - (tokens.count(injection.text) + 1 if injection.text else 0)


def keys_in_view(context: RequestContext, bootstrap: Bootstrap) -> frozenset[str]:
    """Returns the keys of the chunks that the model can see without a new snippet."""
    parent = context.match.parent
    instructions = bootstrap.instructions or context.profiled.request.instructions
    shown = (_shown_in(instructions, corpus) for corpus in context.corpora)
    return frozenset(parent.keys if parent else ()).union(*shown)


def _shown_in(instructions: tuple[str, ...], corpus: Corpus) -> frozenset[str]:
    documents = corpus.documents()
    chunks = documents.get(MEMORY) or documents.get(MEMORY.lower(), ())

    def find() -> tuple[object, frozenset[str]]:
        lines = {line.strip(_BULLET) for text in instructions for line in text.splitlines()}
        shown = (c.key for c in chunks if all(line.strip(_BULLET) in lines for line in c.text.splitlines()))
        return chunks, frozenset(shown)

    # An unchanged file keeps the same tuple. Caching the tuple too stops Python from reusing its id.
    return _shown.fetch((instructions, id(chunks)), 2 * sum(map(len, instructions)) + 100 * len(chunks), find)[1]


def _with_new_rules(
    context: RequestContext, bootstrap: Bootstrap, injection: Injection, in_context: frozenset[str]
) -> Injection:
    """Adds the rules made since the conversation's system prompt was frozen."""
    if bootstrap.light or bootstrap.untouchable:
        return injection
    new = ((rule, f"- {without_marks(rule.text)}") for rule in context.rules if rule.text not in bootstrap.rules)
    block, chunks = _fitted("standing_rules", new, in_context, _room(context, injection))
    return replace(injection, rules=block, loaded=chunks, new_rules=chunks)


def _fitted(
    tag: str, candidates: Iterable[tuple[Chunk, str]], in_context: frozenset[str], budget: int
) -> tuple[str, tuple[Chunk, ...]]:
    chosen: dict[str, Chunk] = {}
    for chunk, line in candidates:
        if chunk.key not in in_context and tokens.count(lean.block(tag, [*chosen, line])) + 2 <= budget:
            chosen[line] = chunk
    return lean.block(tag, list(chosen)), tuple(chosen.values())


def search(context: RequestContext, kind: Kind, in_context: frozenset[str], room: int) -> SearchResult:
    if not context.corpora or not context.profiled.prompt:
        return SearchResult(
            reason="there is no memory to search" if context.profiled.prompt else "there is no text to search by"
        )
    if kind == "casual" or not context.searches:
        return SearchResult(reason="a casual turn" if kind == "casual" else "the settings turn the search pass off")
    parent = context.match.parent
    query = Query(
        context.profiled.prompt,
        context.now,
        room,
        previous_words(context)[1],
        exclude=in_context,
        introduced=parent is not None and parent.introduced,
        in_prefix=in_context.difference(parent.keys if parent else ()),
        checklist=_checklist(context),
        is_scheduled=context.profiled.is_automated,
    )
    return search_pass(context.corpora, query, context.settings.search)


def _checklist(context: RequestContext) -> tuple[str, ...]:
    """Returns the jobs in HEARTBEAT.md if this turn is a heartbeat, whose own words are the same every time."""
    if not (context.profiled.is_automated and "heartbeat" in context.profiled.prompt.lower()):
        return ()
    kept = context.tenant.workspace.bootstrap_files() if context.tenant.workspace else {}
    text = context.texts.get(_HEARTBEAT) or kept.get(_HEARTBEAT, "")  # newer clients do not embed the file
    return tuple(chunk.text for chunk in chunk_markdown(_HEARTBEAT, text))


def _with_on_demand(
    context: RequestContext, injection: Injection, files: Mapping[str, str], in_context: frozenset[str]
) -> Injection:
    tenant, settings = context.tenant, context.settings.lean
    entries = lean.listed_by(context.profiled.client)
    if not (entries or files):
        return injection
    corpus_of, previous = partial(tenant.registry.corpus, tenant=tenant.row_key), previous_words(context)[0]
    needed = lean.needed(corpus_of, entries, files, context.profiled.prompt, context.now, previous=previous)
    block, chunks = _fitted("on_demand", needed, in_context, min(settings.budget_tokens, _room(context, injection)))
    return replace(injection, on_demand=block, loaded=(*injection.loaded, *chunks))


def listener_of(context: RequestContext) -> str | None:
    return context.options.listener or user_name(context.texts.get("USER.md", ""))


def _recall(context: RequestContext, kind: Kind, in_context: frozenset[str], room: int) -> Recall:
    profiled, settings = context.profiled, context.settings.recall
    silences: Sequence[tuple[object, str]] = (
        (not settings.enabled, "recall.enabled is off"),
        (context.options.recall == "off", "the request turned recall off"),
        (not context.corpora, "there is no memory"),
        (profiled.in_tool_loop or profiled.request.tool_forced, "a tool loop"),
        (profiled.request.structured, "structured output"),
        (profiled.is_automated, "a background job"),
    )
    if reason := next((reason for applies, reason in silences if applies), ""):
        return Recall("", (), 0, 0, None, reason)
    earlier, force = previous_words(context)[1], context.options.recall == "force"
    query = RecallQuery(profiled.prompt, earlier, kind, listener_of(context), in_context, context.now, force)
    recall = choose_recall(context.corpora[0], query, context.tenant.recalls, settings, context.random)
    if recall.block and tokens.count(recall.block) + 2 > room:
        return replace(recall, block="", chunks=(), reason="the turn's budget is spent")
    return recall
