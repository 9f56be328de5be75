"""Turns a finished draft into a plan: the ledger's next entry, and the edits that an adapter must make."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gateway.assemble.bootstrap import tool_definitions
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft, Folding, Injection
from gateway.assemble.fold.history import unreported_tokens
from gateway.assemble.fold.restore import RESTORE, restored_tokens, with_restored_text
from gateway.assemble.hooks import HookRun
from gateway.assemble.prompt_cache import CachedTokens, balance_after, cached_tokens
from gateway.assemble.search_pass import SearchResult
from gateway.language.pleasantries import Verdict
from gateway.ledger.lookup import bootstrap_id
from gateway.ledger.records import Bootstrap, Conversation, Entry, LedgerMatch, extended, injected_by
from gateway.wire.edits import Edits, Splice
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Request


@dataclass(frozen=True, slots=True)
class Plan:
    conversation: Conversation
    """The conversation as it will stand once this request is forwarded."""
    verdict: Verdict
    reason: str
    """Why the bootstrap is light or full."""
    cached_tokens: CachedTokens = field(default_factory=CachedTokens)
    hook_runs: tuple[HookRun, ...] = ()
    injection: Injection = field(default_factory=Injection)
    is_retry: bool = False
    notes: tuple[str, ...] = ()
    folding: Folding = field(default_factory=Folding)
    unchanged_tokens: int = 0
    """How many leading tokens are the same as in the conversation's previous request."""
    unreported_tokens: int = 0
    """What to add to the usage that the client is told, so that it compacts in time."""


def plan_of(draft: Draft) -> Plan:
    """Returns the plan for a draft that has been through every stage."""
    context, conversation = draft.context, conversation_of(draft)
    cached = cached_tokens(context, conversation, context.match.parent)
    unchanged = _unchanged_tokens(draft, conversation)
    if draft.folding.edits and unchanged:
        cached = replace(cached, sent=min(cached.sent, unchanged))
    if draft.revision and draft.revision.withdrawn:
        cached = replace(cached, sent=min(cached.sent, draft.bootstrap.tokens))
        unchanged = 0
    conversation.entry.balance = balance_after(draft, conversation.entry.tokens_after, cached)
    notes = (*_prefix_notes(context, conversation.bootstrap), *draft.notes, context.plain_request.note)
    return Plan(
        conversation,
        draft.verdict,
        draft.reason,
        cached,
        draft.hook_runs,
        draft.injection,
        notes=tuple(filter(None, notes)),
        folding=draft.folding,
        unchanged_tokens=unchanged,
        unreported_tokens=_unreported_tokens(context, conversation),
    )


def repeated_plan(draft: Draft, first_try: Conversation) -> Plan:
    """Returns the plan that sends the same bytes as the request's first try."""
    return Plan(
        first_try,
        draft.verdict,
        "a retry gets the same bytes",
        cached_tokens(draft.context, first_try, first_try),
        injection=Injection(found=SearchResult(reason="as on the first try")),
        is_retry=True,
        notes=tuple(_prefix_notes(draft.context, first_try.bootstrap)),
        unreported_tokens=_unreported_tokens(draft.context, first_try),
    )


def conversation_of(draft: Draft) -> Conversation:
    """Returns the conversation with the drafted request as its newest entry."""
    context, injection = draft.context, draft.injection
    match, parent = context.match, context.match.parent
    entry_id = new_entry_id(context)
    is_kept = parent is not None and draft.bootstrap is parent.bootstrap
    stored_round = match.provider_stored.splice if match.provider_stored else None
    entry = Entry(
        id=entry_id,
        conversation=parent.entry.conversation if parent else entry_id,
        parent=parent.entry.id if parent else None,
        created=context.now.timestamp(),
        length=len(context.profiled.chain),
        bootstrap=parent.entry.bootstrap if parent and is_kept else bootstrap_id(draft.bootstrap),
        client=context.profiled.client.digest,
        head=context.head,
        inputs=context.inputs,
        tokens_before=context.profiled.request.tokens,
        balance=match.balance,
        source=context.access.source,
        adds_files=context.access.adds_files,
        is_human=context.is_human_turn,
        memory=context.memory_state,
        rules=tuple(rule.key for rule in draft.rules) if context.is_human_turn else (),
        edits=(*draft.edits, *draft.folding.edits),
        snippets=injection.snippet_keys,
        recalled=injection.recalled_keys,
        loaded=injection.other_keys,
        recall_block=injection.recall.block if injection.recall else "",
        injected=sum(map(injected_by, draft.edits)),
        unfolds=draft.folding.unfolds,
        fresh_start=match.fresh_start,
        revision=draft.revision,
        stored_results=stored_round.keys if stored_round else (),
    )
    conversation = extended(parent, entry, draft.bootstrap)
    entry.tokens_after = _tokens_after(context, conversation)
    return conversation


def new_entry_id(context: RequestContext) -> str:
    # Ids sort by time, which keeps the database index compact.
    return f"{int(context.now.timestamp() * 1000):012x}{context.random.getrandbits(64):016x}"


def _tokens_after(context: RequestContext, conversation: Conversation) -> int:
    """Returns the size of the request as it will be forwarded."""
    request = context.profiled.request
    # A provider that stores the earlier turns already has what was injected into them.
    injected = conversation.entry.injected if request.continues else conversation.injected
    restored = sum(restored_tokens(splice, context.profiled) for splice in conversation.edits_of(Splice))
    saved = context.history_with(conversation.edits).saved if conversation.has_folds else 0
    turns = request.tokens - request.tool_tokens - request.opening_tokens
    return conversation.bootstrap.tokens + turns + injected + restored - saved


def _unchanged_tokens(draft: Draft, conversation: Conversation) -> int:
    context, parent = draft.context, draft.context.match.parent
    if parent is None or draft.folding.unfolds:
        return 0
    if parent.entry.bootstrap != conversation.entry.bootstrap or parent.entry.head != context.head:
        return 0
    rewritten = [edit.at for edit in draft.folding.edits if edit.at < context.match.length]
    if not rewritten:
        return parent.entry.tokens_after
    # With cache markers, a provider finds an earlier prefix only at a marker: in practice, the system prompt's.
    first = 0 if context.prices.needs_markers else min(rewritten)
    return conversation.bootstrap.tokens + sum(context.history_with(conversation.edits).sizes[:first])


def _unreported_tokens(context: RequestContext, conversation: Conversation) -> int:
    if not conversation.has_folds:
        return 0
    return unreported_tokens(context.history_with(conversation.edits), context.prices.window)


def _prefix_notes(context: RequestContext, bootstrap: Bootstrap) -> Iterator[str]:
    """Says why the request does not begin as the previous one did, if it does not."""
    parent = context.match.parent
    if parent is None:
        return
    before = parent.bootstrap
    if before.light != bootstrap.light:
        yield "the prefix changes from " + ("light to full" if before.light else "full to light")
    elif before.instructions != bootstrap.instructions and not context.match.fresh_start:
        cause = "the client or workspace" if parent.entry.head != context.head else "a hook, a setting or MEMORY.md"
        yield f"the prefix changes: {cause} changed the system prompt"
    elif RESTORE.name in bootstrap.tools and RESTORE.name not in before.tools:
        yield f"the prefix changes: the tool {RESTORE.name} is added"


def hidden_tools(bootstrap: Bootstrap, request: Request) -> list[str]:
    """Returns the conversation's own tools that this request can have. If room is short, the newest stay."""
    names = [name for name in bootstrap.tools if name not in request.tool_names]
    return names[max(0, len(names) - request.tool_room) :]


def edits_for(conversation: Conversation, profiled: ProfiledRequest, match: LedgerMatch) -> Edits:
    """Returns everything that the adapter must change to turn this request into the conversation as planned."""
    bootstrap, request = conversation.bootstrap, profiled.request
    tools = () if request.inherits_prefix else hidden_tools(bootstrap, request)
    definitions = {**tool_definitions(bootstrap.tools), RESTORE.name: RESTORE}
    stored = match.provider_stored
    return Edits(
        instructions=bootstrap.instructions,
        without_tools=bootstrap.without_tools,
        added_tools=[definitions[name] for name in tools],
        turns=with_restored_text(conversation.edits, profiled),
        chain=profiled.chain,
        carriers=profiled.client.profile.carriers,
        owed=stored.splice.owed if stored and stored.splice else (),
        continues=stored.last_id if stored else "",
    )
