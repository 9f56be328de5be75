"""Plans the edits to a request, as an ordered list of stages over one draft.

Assembly has no side effects, so serving, explaining and benchmarks all share it. A stage is a function that takes the
draft and changes it. To add a kind of edit, write a stage that appends it to `draft.edits`, and list it in `STAGES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gateway.assemble.bootstrap import (
    as_it_came,
    choose_bootstrap,
    drop_light_reasoning,
    free_bound_prefix,
)
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft
from gateway.assemble.fold.planning import fold_history, offer_restore_tool, with_restore_tool
from gateway.assemble.fold.restore import RESTORE
from gateway.assemble.injection import inject_memory, keys_in_view, search
from gateway.assemble.light_prompt import names_in
from gateway.assemble.plan import Plan, conversation_of, new_entry_id, plan_of, repeated_plan
from gateway.assemble.updates import corrections_due, drop_outdated_memory, is_live, is_outdated, update_memory
from gateway.language.pleasantries import Verdict, classify
from gateway.ledger.records import Conversation, extended
from gateway.wire.edits import DropReasoning, Splice
from gateway.wire.embedded import MEMORY


def replay_hidden_round(draft: Draft) -> None:
    """Puts the hidden tool calls of the last reply back in its place."""
    position = draft.context.match.length
    if draft.hidden_round and draft.context.profiled.turn(position).role == "assistant":
        draft.edits.append(Splice(position, draft.hidden_round))


STAGES: Sequence[Callable[[Draft], None]] = (
    update_memory,  # take back what was sent of memory that has since changed
    choose_bootstrap,  # build a light or a full system prompt through the hooks
    fold_history,  # put stubs and outlines in place of old turns
    free_bound_prefix,  # edit the system prompt once no signed reasoning binds it
    offer_restore_tool,  # add the tool that gives folded turns back
    replay_hidden_round,  # give the model its hidden tool calls back
    inject_memory,  # put new rules, snippets and a recall before the human's words
    drop_light_reasoning,  # leave out reasoning that was signed over a light prompt
)


def assemble(context: RequestContext) -> Plan:
    """Returns the edits to a request, each with its reason."""
    draft = Draft(context, _classify_turn(context))
    first_try = context.match.retry
    if first_try and _can_repeat(draft, first_try):
        return repeated_plan(draft, first_try)
    return _run_stages(draft)


def _run_stages(draft: Draft) -> Plan:
    for stage in STAGES:
        stage(draft)
    return plan_of(draft)


def _classify_turn(context: RequestContext) -> Verdict:
    """Returns whether the newest turn is small talk or a task. Only a human's words alone can be small talk."""
    profiled = context.profiled
    if profiled.in_tool_loop:
        return Verdict("task", "a tool result")
    if profiled.human != len(profiled.chain) - 1:
        return Verdict("task", "no new words from the human")
    if any(turn.attachments for turn in profiled.turns[context.match.length :]):
        return Verdict("task", "an attachment")
    if profiled.is_automated:
        return Verdict("task", "a heartbeat or scheduled job")
    if context.texts.get("BOOTSTRAP.md", "").strip():
        return Verdict("task", "BOOTSTRAP.md is present")
    names = names_in(context.texts.get("IDENTITY.md", ""))
    return classify(profiled.prompt, context.previous_reply, context.settings.bootstrap, names)


def untouched(context: RequestContext, reason: str) -> Plan:
    """Returns a plan that adds no edit."""
    draft = _unedited_draft(context, reason)
    return Plan(conversation_of(draft), draft.verdict, reason)


def replay_only(context: RequestContext) -> Plan:
    """Returns the fallback plan for a failed assembly, which only replays the earlier edits that are still true."""
    draft = _unedited_draft(context, "assembly failed")
    if parent := context.match.parent:
        is_signed = bool(context.signed_positions)
        is_same_turn = not context.is_human_turn and parent.entry.memory == context.memory_state
        is_same_prompt = not parent.bootstrap.light and parent.entry.client == context.profiled.client.digest
        if is_same_prompt and (is_signed or is_same_turn):
            draft.bootstrap = parent.bootstrap
        if RESTORE.name in parent.bootstrap.tools:
            draft.bootstrap = with_restore_tool(draft.bootstrap)
        if not is_signed:
            drop_outdated_memory(draft, parent)
    replay_hidden_round(draft)
    drop_light_reasoning(draft)
    return Plan(conversation_of(draft), draft.verdict, draft.reason)


def _unedited_draft(context: RequestContext, reason: str) -> Draft:
    bootstrap = as_it_came(context.profiled.request, reason)
    return Draft(context, Verdict("task", reason), bootstrap=bootstrap, reason=reason)


def without_reasoning(context: RequestContext, plan: Plan) -> Plan:
    """Returns the plan with earlier reasoning dropped, now and on later turns, after the upstream rejected it."""
    if plan.conversation.bootstrap.untouchable and context.is_human_turn:
        plan = _run_stages(Draft(context, plan.verdict, is_reasoning_refused=True))
    profiled, first_try = context.profiled, plan.conversation.entry
    dropped = [DropReasoning(at) for at, turn in enumerate(profiled.turns) if turn.role == "assistant"]
    just_after = context.now.timestamp() + 1e-3
    entry = replace(first_try, id=new_entry_id(context), edits=(*first_try.edits, *dropped), created=just_after)
    conversation = extended(context.match.parent, entry, plan.conversation.bootstrap)
    return replace(plan, conversation=conversation, is_retry=False)


def _can_repeat(draft: Draft, first_try: Conversation) -> bool:
    """Returns whether the memory that a request's first try sent is still current, and still the best match."""
    context, entry = draft.context, first_try.entry
    parent = context.match.parent
    if entry.inputs != context.inputs or entry.parent != (parent and parent.entry.id):
        return False
    if entry.memory == context.memory_state:
        return True
    if is_outdated(draft, first_try):
        return False
    if not entry.is_human:
        return True
    if not all(is_live(context, key) for key in (*entry.snippets, *entry.recalled)):
        return False
    if entry.rules != tuple(rule.key for rule in draft.rules) or not _has_current_file(context, first_try):
        return False
    if corrections_due(
        context, first_try.bootstrap.instructions or context.profiled.request.instructions, first_try.keys
    ):
        return False
    in_view = keys_in_view(context, first_try.bootstrap, parent).union(entry.rules)
    snippets = search(draft, in_view, context.settings.search.budget_tokens).snippets
    return not snippets or max(snippets, key=lambda snippet: snippet.score).chunk.key in entry.snippets


def _has_current_file(context: RequestContext, first_try: Conversation) -> bool:
    """Returns whether MEMORY.md in the first try's system prompt is still accurate."""
    bootstrap = first_try.bootstrap
    if not context.access.adds_files or bootstrap.light:
        return True
    current = context.texts.get(MEMORY, "").strip()
    if bootstrap.frozen is None:
        return any(current in text for text in bootstrap.instructions or ("",))
    return set(bootstrap.frozen.splitlines()) <= set(current.splitlines())
