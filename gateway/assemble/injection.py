"""Builds the text before the newest human message: new standing rules, snippets, catalogue entries and a recall."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from gateway import tokens
from gateway.assemble import on_demand
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import ChangeNotice, Draft
from gateway.assemble.fold.restore import find_excerpts
from gateway.assemble.recall import Recall, RecallQuery, choose_recall
from gateway.assemble.search_pass import Query, SearchResult, readings_of, search_pass
from gateway.assemble.updates import UPDATE_TAG, corrected_keys, corrections_block, corrections_due, is_live, preface_of
from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk, without_marks
from gateway.language.markdown import chunk_markdown
from gateway.ledger.records import Bootstrap, Conversation, unfolded, with_edits
from gateway.memory.index.corpus import Corpus
from gateway.wire.edits import Fold, Omit
from gateway.wire.embedded import MEMORY

CORRECTIONS_WITHOUT_SEARCH = 300
"""With a budget of 0, corrections may still take this many tokens, since a line would mislead without them."""
_HEARTBEAT = "HEARTBEAT.md"
_BULLET = " \t>*+-"
_shown: SizedLRU[tuple[object, ...], tuple[object, frozenset[str]]] = SizedLRU()


def inject_memory(draft: Draft) -> None:
    """Puts a preface before a new human message. Each part may use what the earlier parts left of the budget."""
    context, injection = draft.context, draft.injection
    if obstacle := _against_injection(context):
        injection.found = SearchResult(reason=obstacle)
        return
    for text in (context.profiled.prompt, context.texts.get("USER.md", "")):
        context.tenant.registry.expect_language(context.corpora, text)
    draft.in_view = keys_in_view(context, draft.bootstrap, _after_folding(draft))
    for add_part in (_add_changes, _add_new_rules, _add_on_demand, _add_snippets, _add_excerpts, _add_recall):
        add_part(draft)
    if injection.text:
        keys = (*injection.snippet_keys, *injection.recalled_keys, *injection.other_keys)
        lines = [line for line in injection.lines if is_live(context, line.key)]
        lines += context.plain_request.quoted  # a line that has just gone is named once, and not replayed
        draft.edits.append(preface_of(context.profiled.human or 0, injection.text, keys, lines, injection.new_rules))


def _against_injection(context: RequestContext) -> str:
    human = context.profiled.human
    if human is None or not context.is_human_turn:
        return "a tool-result turn gets no new search" if context.profiled.in_tool_loop else "no new human turn"
    if any(position > human for position in context.signed_positions):
        return "signed reasoning follows the human's turn"
    return ""


def _after_folding(draft: Draft) -> Conversation | None:
    """Returns the earlier turns with this request's folds made, since what those hide is no longer in view."""
    if draft.earlier is None:
        return None
    return with_edits(unfolded(draft.earlier) if draft.folding.unfolds else draft.earlier, draft.folding.edits)


def _room(draft: Draft) -> int:
    """Returns how many tokens are left of `search.budget_tokens`."""
    text = draft.injection.text
    used = tokens.count(text) + 1 if text else 0
    return draft.context.settings.search.budget_tokens - used


def _add_changes(draft: Draft) -> None:
    """Says what was forgotten or declined on this turn, and retracts what no longer holds."""
    outcome, retraction = draft.context.plain_request, draft.retraction
    text = "\n\n".join(filter(None, (on_demand.block(UPDATE_TAG, outcome.told), retraction.text)))
    chunks = (*outcome.quoted, *retraction.chunks)
    draft.injection.changes = ChangeNotice(text, chunks, retraction.markers)
    draft.in_view |= {chunk.key for chunk in chunks}


def _add_new_rules(draft: Draft) -> None:
    """Adds the rules made since the conversation's system prompt was frozen."""
    bootstrap, injection = draft.bootstrap, draft.injection
    rules = draft.rules
    if not (bootstrap.light or bootstrap.untouchable):
        new = [(rule, f"- {without_marks(rule.text)}") for rule in rules if rule.text not in bootstrap.rules]
        injection.rules, injection.new_rules = _fitted("standing_rules", new, draft.in_view, _room(draft))
        injection.loaded = injection.new_rules
    draft.in_view |= {rule.key for rule in rules if bootstrap.light or rule.text in bootstrap.rules}
    draft.in_view |= {rule.key for rule in injection.new_rules}


def _add_on_demand(draft: Draft) -> None:
    """Adds the skills, tools and parts of files that the bootstrap left out, and that the prompt needs.

    They come before the snippets, which could fill any budget, and leave those at least half of it.
    """
    context, bootstrap, injection = draft.context, draft.bootstrap, draft.injection
    if draft.verdict.kind != "task" or not bootstrap.lean:
        return
    tenant = context.tenant
    memory = context.corpora or ((tenant.workspace.corpus,) if tenant.workspace else ())  # it only decides the model
    corpus_of = partial(tenant.registry.corpus, tenant=tenant.row_key, beside=memory)
    questions = readings_of(_query(context))
    needed = on_demand.needed(
        corpus_of, context.profiled.client, draft.instructions, dict(bootstrap.shelved), questions
    )
    budget = min(context.settings.lean.budget_tokens, _room(draft) // 2)
    injection.on_demand, chunks = _fitted("on_demand", needed, draft.in_view, budget)
    injection.loaded += chunks


def _add_snippets(draft: Draft) -> None:
    """Adds the search's snippets, and the corrections of all lines in view. Snippets give way to corrections."""
    context, injection = draft.context, draft.injection
    room = _room(draft)
    injection.found = search(draft, draft.in_view, room)
    untold = corrections_due(context, draft.instructions, draft.in_view.union(injection.snippet_keys))
    allowed = room if context.settings.search.budget_tokens else CORRECTIONS_WITHOUT_SEARCH
    injection.corrections = corrections_block(untold, allowed)
    if injection.corrections.text and injection.found.snippets:
        # The smaller search repeats no correction, and adds no outdated line whose correction is not in the block.
        quoted = {chunk.key for chunk in injection.corrections.chunks}
        skipped = draft.in_view | (quoted ^ corrected_keys(context))
        injection.found = search(draft, skipped, max(0, room - tokens.count(injection.corrections.text) - 2))


def _add_excerpts(draft: Draft) -> None:
    """Adds the lines of folded history that fit the prompt."""
    context, earlier = draft.context, _after_folding(draft)
    edits = earlier.edits if earlier else draft.folding.edits
    if draft.verdict.kind == "task" and any(isinstance(edit, Fold | Omit) for edit in edits):
        history, budget = context.history_with(edits), context.settings.history.search_tokens
        draft.injection.excerpts = find_excerpts(history, context.profiled.prompt, draft.in_view, budget)


def _add_recall(draft: Draft) -> None:
    """Now and then, asks the model to mention a memory that nobody asked for."""
    context, injection = draft.context, draft.injection
    if reason := _against_recall(context):
        injection.recall = Recall(reason)
        return
    # A corrected line is out of date, so it is never brought up unprompted.
    skipped = draft.in_view.union((chunk.key for chunk in injection.lines), corrected_keys(context))
    prompt, earlier = context.profiled.prompt, context.earlier_messages
    is_forced = context.options.recall == "force"
    query = RecallQuery(prompt, earlier, draft.verdict.kind, context.listener, skipped, context.now, is_forced)
    recall = choose_recall(context.corpora[0], query, context.tenant.recalls, context.settings.recall, context.random)
    if recall.block and tokens.count(recall.block) + 2 > _room(draft):
        recall = replace(recall, block="", chunks=(), reason="the turn's budget is spent")
    injection.recall = recall


def _against_recall(context: RequestContext) -> str:
    profiled = context.profiled
    # A plain client chose to pay for a memory, and has no saving to lose.
    is_losing = context.match.balance.is_losing and not context.access.adds_files
    obstacles = (
        (not context.settings.recall.enabled, "recall.enabled is off"),
        (context.options.recall == "off", "the request turned recall off"),
        (not context.corpora, "there is no memory"),
        (profiled.in_tool_loop or profiled.request.tool_forced, "a tool loop"),
        (profiled.request.structured, "structured output"),
        (profiled.is_automated, "a background job"),
        (is_losing and context.options.recall != "force", "the conversation has cost more than going direct"),
    )
    return next((reason for applies, reason in obstacles if applies), "")


def keys_in_view(context: RequestContext, bootstrap: Bootstrap, earlier: Conversation | None = None) -> frozenset[str]:
    """Returns the keys of the lines that the system prompt shows, and of those that `earlier` turns were sent."""
    instructions = bootstrap.instructions or context.profiled.request.instructions
    shown = (_shown_in(instructions, corpus) for corpus in context.corpora)
    return frozenset(earlier.keys if earlier else ()).union(*shown)


def _shown_in(instructions: tuple[str, ...], corpus: Corpus) -> frozenset[str]:
    documents = corpus.documents()
    chunks = documents.get(MEMORY) or documents.get(MEMORY.lower(), ())

    def find() -> tuple[object, frozenset[str]]:
        lines = {line.strip(_BULLET) for text in instructions for line in text.splitlines()}
        shown = (c.key for c in chunks if all(line.strip(_BULLET) in lines for line in c.text.splitlines()))
        return chunks, frozenset(shown)

    # An unchanged file keeps the same tuple. Caching the tuple too stops Python from reusing its id.
    return _shown.fetch((instructions, id(chunks)), 2 * sum(map(len, instructions)) + 100 * len(chunks), find)[1]


def _fitted(
    tag: str, candidates: Iterable[tuple[Chunk, str]], in_view: frozenset[str], budget: int
) -> tuple[str, tuple[Chunk, ...]]:
    chosen: dict[str, Chunk] = {}
    for chunk, line in candidates:
        if chunk.key not in in_view and tokens.count(on_demand.block(tag, [*chosen, line])) + 2 <= budget:
            chosen[line] = chunk
    return on_demand.block(tag, list(chosen)), tuple(chosen.values())


def search(draft: Draft, in_view: frozenset[str], room: int) -> SearchResult:
    """Returns the snippets that fit the prompt and `room` tokens, or the reason why there is no search."""
    context = draft.context
    if not context.profiled.prompt:
        return SearchResult(reason="there is no text to search by")
    if not context.corpora:
        return SearchResult(reason="there is no memory to search")
    if draft.verdict.kind == "casual":
        return SearchResult(reason="a casual turn")
    if not context.searches:
        return SearchResult(reason="the settings turn the search pass off")
    parent = _after_folding(draft)
    query = replace(
        _query(context),
        budget=room,
        exclude=in_view,
        introduced=parent is not None and parent.introduced,
        in_prefix=in_view.difference(parent.keys if parent else ()),
    )
    return search_pass(context.corpora, query, context.settings.search)


def _query(context: RequestContext) -> Query:
    """Returns what the turn asks, with no budget yet."""
    profiled, earlier = context.profiled, context.earlier_messages
    return Query(
        profiled.prompt, context.now, 0, earlier, checklist=_checklist(context), is_scheduled=profiled.is_automated
    )


def _checklist(context: RequestContext) -> tuple[str, ...]:
    """Returns the jobs in HEARTBEAT.md if this turn is a heartbeat, whose own words are the same every time."""
    if not (context.profiled.is_automated and "heartbeat" in context.profiled.prompt.lower()):
        return ()
    kept = context.tenant.workspace.bootstrap_files() if context.tenant.workspace else {}
    text = context.texts.get(_HEARTBEAT) or kept.get(_HEARTBEAT, "")  # newer clients do not embed the file
    return tuple(chunk.text for chunk in chunk_markdown(_HEARTBEAT, text))
