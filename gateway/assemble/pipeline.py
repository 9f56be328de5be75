"""Plans the edits to a request. It has no side effects, so serving, explaining and benchmarks all share it."""

from dataclasses import replace

from gateway.assemble.bootstrap import as_it_came, choose_bootstrap, classify_turn, full_bootstrap, signed_positions
from gateway.assemble.classify import Verdict
from gateway.assemble.context import RequestContext
from gateway.assemble.corrections import due
from gateway.assemble.fold.history import unreported_tokens
from gateway.assemble.fold.planning import Folding, plan_folding, with_restore_tool
from gateway.assemble.fold.restore import RESTORE, restored_tokens
from gateway.assemble.injection import Injection, inject, keys_in_view, search
from gateway.assemble.plan import Plan
from gateway.assemble.prompt_cache import cached_tokens
from gateway.assemble.search_pass import SearchResult
from gateway.assemble.updates import NO_UPDATE, Update, is_live, may_be_outdated, plan_update, preface_of, withdrawal
from gateway.ledger.lookup import bootstrap_id
from gateway.ledger.records import (
    Bootstrap,
    Conversation,
    Entry,
    Revision,
    extended,
    injected_by,
    unfolded,
    with_edits,
    with_entry,
)
from gateway.wire.edits import DropReasoning, Splice, TurnEdit
from gateway.wire.embedded import MEMORY


def assemble(context: RequestContext) -> Plan:
    verdict = classify_turn(context)
    retry = _repeatable(context, verdict)
    plan = _retried(context, verdict, retry) if retry else _planned(context, verdict)
    if not plan.conversation.has_folds:
        return plan
    history = context.history_with(plan.conversation.edits)
    return replace(plan, unreported_tokens=unreported_tokens(history, context.prices.window))


def _retried(context: RequestContext, verdict: Verdict, first_try: Conversation) -> Plan:
    cached = cached_tokens(context, first_try.bootstrap, first_try.entry.bootstrap, is_retry=True)
    injection = Injection(found=SearchResult(reason="as on the first try"))
    reason, notes = "a retry gets the same bytes", _notes(context, first_try)
    return Plan(first_try, verdict, reason, cached, injection=injection, is_retry=True, notes=notes)


def _planned(context: RequestContext, verdict: Verdict, *, drops_reasoning: bool = False) -> Plan:
    update = _update(context, context.match.parent) if may_be_outdated(context) else NO_UPDATE
    context = update.applied_to(context)
    built, reason = choose_bootstrap(context, verdict, is_outdated=update.bootstrap is not None)
    folding = plan_folding(context, built.bootstrap)
    if built.bootstrap.untouchable and (drops_reasoning or folding.drops_reasoning):
        built, reason = full_bootstrap(context, verdict.kind), "the reasoning that bound the prefix is dropped"
    bootstrap = with_restore_tool(built.bootstrap) if folding.offers_tool else built.bootstrap
    if obstacle := _against_injection(context):
        injection = Injection(found=SearchResult(reason=obstacle))
    else:
        injection = inject(_after_folding(context, bootstrap, folding), verdict.kind, bootstrap, update.retraction)
    conversation = _conversation(context, bootstrap, injection, folding, update.revision)
    cached = cached_tokens(context, bootstrap, conversation.entry.bootstrap, is_retry=False)
    unchanged = _unchanged_tokens(context, conversation, folding)
    if folding.edits and unchanged:
        cached = replace(cached, sent=min(cached.sent, unchanged))
    if update.revision and update.revision.withdrawn:
        cached, unchanged = replace(cached, sent=min(cached.sent, bootstrap.tokens)), 0
    notes = (*_notes(context, conversation), *update.notes(), *filter(None, [context.plain_request.note]))
    return Plan(conversation, verdict, reason, cached, built.hook_runs, injection, False, notes, folding, unchanged)


def _update(context: RequestContext, conversation: Conversation | None) -> Update:
    return plan_update(context, conversation, is_signed=bool(signed_positions(context)))


def _unchanged_tokens(context: RequestContext, conversation: Conversation, folding: Folding) -> int:
    before, entry = context.match.parent.entry if context.match.parent else None, conversation.entry
    if before is None or folding.unfolds or (before.bootstrap, before.head) != (entry.bootstrap, entry.head):
        return 0
    if not folding.edits:
        return before.tokens_after
    # With cache markers, a provider finds an earlier prefix only at a marker: in practice, the system prompt's.
    first = 0 if context.prices.needs_markers else min(edit.at for edit in folding.edits)
    return conversation.bootstrap.tokens + sum(context.history_with(conversation.edits).sizes[:first])


def _after_folding(context: RequestContext, bootstrap: Bootstrap, folding: Folding) -> RequestContext:
    """Returns the context with the new folds made, so that injection knows what is no longer in view."""
    if not (folding.edits or folding.unfolds):
        return context
    parent = context.match.parent or _conversation(context, bootstrap, Injection(), Folding())
    parent = parent if context.match.parent else replace(parent, entry=replace(parent.entry, length=0))
    folded = with_edits(unfolded(parent) if folding.unfolds else parent, folding.edits)
    return replace(context, match=replace(context.match, parent=folded))


def replay_only(context: RequestContext) -> Plan:
    """Returns the fallback plan for a failed assembly, which only replays the earlier edits that are still true."""
    parent, reason, revision = context.match.parent, "assembly failed", None
    bootstrap, is_signed = as_it_came(context.profiled.request, reason), bool(signed_positions(context))
    if parent and not parent.bootstrap.light and parent.entry.client == context.profiled.client.digest:
        is_same_turn = not context.is_human_turn and parent.entry.memory == context.memory_state
        bootstrap = parent.bootstrap if is_signed or is_same_turn else bootstrap
    if parent and RESTORE.name in parent.bootstrap.tools:
        bootstrap = with_restore_tool(bootstrap)
    if parent and not is_signed and (revision := withdrawal(context, parent)):
        context = Update(revision).applied_to(context)
    conversation = _conversation(context, bootstrap, Injection(), Folding(), revision)
    return Plan(conversation, Verdict("task", reason), reason)


def untouched(context: RequestContext, reason: str) -> Plan:
    """Returns a plan that changes nothing. `context` must have no ledger match."""
    return Plan(
        _conversation(context, as_it_came(context.profiled.request, reason), Injection(), Folding()),
        Verdict("task", reason),
        reason,
    )


def without_reasoning(context: RequestContext, plan: Plan) -> Plan:
    """Returns the plan with earlier reasoning dropped, now and on later turns, after the upstream rejected it."""
    profiled, match = context.profiled, context.match
    replies = (position for position in range(len(profiled.chain)) if profiled.turn(position).role == "assistant")
    if plan.conversation.bootstrap.untouchable and context.is_human_turn:
        plan = _planned(context, plan.verdict, drops_reasoning=True)
    first_try = plan.conversation.entry
    edits = (*first_try.edits, *map(DropReasoning, replies))
    entry = replace(first_try, id=_new_id(context), edits=edits, created=context.now.timestamp() + 1e-3)
    return replace(plan, conversation=extended(match.parent, entry, plan.conversation.bootstrap), is_retry=False)


def _against_injection(context: RequestContext) -> str:
    human = context.profiled.human
    if human is None or not context.is_human_turn:
        return "a tool-result turn gets no new search" if context.profiled.in_tool_loop else "no new human turn"
    if any(position > human for position in signed_positions(context)):
        return "signed reasoning follows the human's turn"
    return ""


def _repeatable(context: RequestContext, verdict: Verdict) -> Conversation | None:
    """Returns the recent first try of this request, if the memory that it sent is still current and the best match."""
    retry, parent = context.match.retry, context.match.parent
    if not retry or retry.entry.inputs != context.inputs or retry.entry.parent != (parent and parent.entry.id):
        return None
    entry = retry.entry
    if entry.memory == context.memory_state:
        return retry
    if _update(context, retry).is_needed:
        return None
    if not entry.is_human:
        return retry
    stands = all(is_live(context, key) for key in (*entry.snippets, *entry.recalled))
    if not (stands and entry.rules == _rule_keys(context) and _file_stands(context, retry)):
        return None
    in_context = keys_in_view(context, retry.bootstrap).union(entry.rules)
    if due(context, retry.bootstrap.instructions or context.profiled.request.instructions, retry.keys):
        return None
    best = search(context, verdict.kind, in_context, context.settings.search.budget_tokens).snippets
    return retry if not best or max(best, key=lambda snippet: snippet.score).chunk.key in entry.snippets else None


def _file_stands(context: RequestContext, retry: Conversation) -> bool:
    """Returns whether MEMORY.md in the first try's system prompt is still accurate."""
    if not context.access.adds_files or retry.bootstrap.light:
        return True
    current = context.texts.get(MEMORY, "").strip()
    if retry.bootstrap.frozen is None:
        return any(current in text for text in retry.bootstrap.instructions or ("",))
    return set(retry.bootstrap.frozen.splitlines()) <= set(current.splitlines())


def _rule_keys(context: RequestContext) -> tuple[str, ...]:
    return tuple(rule.key for rule in context.rules)


def _new_id(context: RequestContext) -> str:
    # Ids sort by time, which keeps the database index compact.
    return f"{int(context.now.timestamp() * 1000):012x}{context.random.getrandbits(64):016x}"


def _conversation(
    context: RequestContext,
    bootstrap: Bootstrap,
    injection: Injection,
    folding: Folding,
    revision: Revision | None = None,
) -> Conversation:
    profiled, match, parent = context.profiled, context.match, context.match.parent
    splice = match.reply.splice if match.reply and profiled.turn(match.length).role == "assistant" else None
    snippets = tuple(snippet.chunk.key for snippet in injection.found.snippets)
    recalled = tuple(chunk.key for chunk in injection.recall.chunks) if injection.recall else ()
    loaded = (*(chunk.key for chunk in injection.loaded), *injection.excerpts.keys, *injection.told)
    edits: list[TurnEdit] = [Splice(match.length, splice)] if splice else []
    if injection.text:
        keys, lines = (*snippets, *recalled, *loaded), [each for each in injection.lines if is_live(context, each.key)]
        lines += context.plain_request.quoted  # a line that has just gone is named once, and not replayed
        edits.append(preface_of(profiled.human or 0, injection.text, keys, lines, injection.new_rules))
    injected = sum(map(injected_by, edits))
    if _leaves_light(parent, bootstrap):
        edits += map(DropReasoning, signed_positions(context))
    entry_id, is_human = _new_id(context), context.is_human_turn
    entry = Entry(
        id=entry_id,
        conversation=parent.entry.conversation if parent else entry_id,
        parent=parent.entry.id if parent else None,
        created=context.now.timestamp(),
        length=len(profiled.chain),
        bootstrap=bootstrap_id(bootstrap),
        client=profiled.client.digest,
        head=context.head,
        inputs=context.inputs,
        tokens_before=profiled.request.tokens,
        source=context.access.source,
        adds_files=context.access.adds_files,
        is_human=is_human,
        memory=context.memory_state,
        rules=_rule_keys(context) if is_human else (),
        edits=(*edits, *folding.edits),
        snippets=snippets,
        recalled=recalled,
        loaded=loaded,
        recall_block=injection.recall.block if injection.recall else "",
        injected=injected,
        unfolds=folding.unfolds,
        fresh_start=match.fresh_start,
        revision=revision,
        stored_results=stored.splice.keys if (stored := match.provider_stored) and stored.splice else (),
    )
    conversation = extended(parent, entry, bootstrap)
    return with_entry(conversation, replace(entry, tokens_after=_tokens_after(context, conversation)))


def _tokens_after(context: RequestContext, conversation: Conversation) -> int:
    """Returns the size of the request as it will be forwarded."""
    profiled, request = context.profiled, context.profiled.request
    # A provider that stores the earlier turns already has what was injected into them.
    injected = conversation.entry.injected if request.continues else conversation.injected
    restored = sum(restored_tokens(splice, profiled) for splice in conversation.edits_of(Splice))
    saved = context.history_with(conversation.edits).saved if conversation.has_folds else 0
    turns = request.tokens - request.tool_tokens - sum(turn.tokens for turn in request.opening)
    return conversation.bootstrap.tokens + turns + injected + restored - saved


def _leaves_light(parent: Conversation | None, bootstrap: Bootstrap) -> bool:
    """Returns whether this turn switches from light to full, which invalidates reasoning signed on a light turn."""
    return parent is not None and parent.bootstrap.light and not bootstrap.light


def _notes(context: RequestContext, conversation: Conversation) -> tuple[str, ...]:
    """Describes each way in which this request does not simply extend the previous one."""
    parent, notes = context.match.parent, []
    if parent and parent.bootstrap.light != conversation.bootstrap.light:
        notes.append("the prefix changes from " + ("light to full" if parent.bootstrap.light else "full to light"))
    elif (
        parent
        and parent.bootstrap.instructions != conversation.bootstrap.instructions
        and not context.match.fresh_start
    ):
        cause = "the client or workspace" if parent.entry.head != context.head else "a hook, a setting or MEMORY.md"
        notes.append(f"the prefix changes: {cause} changed the system prompt")
    elif parent and RESTORE.name in set(conversation.bootstrap.tools).difference(parent.bootstrap.tools):
        notes.append(f"the prefix changes: the tool {RESTORE.name} is added")
    if _leaves_light(parent, conversation.bootstrap) and signed_positions(context):
        notes.append("the light turn's reasoning is left out, as it is bound to the light prefix")
    return tuple(notes)
