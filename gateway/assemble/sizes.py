"""Measures a planned request for its bill, from the token counts that parsing and assembly have already made."""

from gateway.assemble.context import RequestContext
from gateway.assemble.fold.restore import RESTORE
from gateway.assemble.plan import Plan
from gateway.assemble.prompt_cache import added_by, common_tokens
from gateway.billing.bill import Layout, PromptSize, RequestSizes
from gateway.billing.spending import MEMORY_TOOLS, RESTORING, timer_of
from gateway.wire.embedded import MEMORY
from gateway.wire.request import Usage

_BY_ROLE = {"tool": "tool_results", "assistant": "replies", "user": "messages", "system": "instructions"}


def tokens_after(context: RequestContext, plan: Plan) -> int:
    """Returns the forwarded size. It applies the entry's difference, since a retry's carrier turns may vary."""
    entry = plan.conversation.entry
    return context.profiled.request.tokens + entry.tokens_after - entry.tokens_before


def sizes_of(context: RequestContext, plan: Plan) -> RequestSizes:
    request, parent, conversation = context.profiled.request, context.match.parent, plan.conversation
    entry, predicted = conversation.entry, plan.cached_tokens
    common = common_tokens(context)
    repeated_direct = repeated_sent = 0
    if parent and not request.continues:
        new = max(0, request.tokens - parent.entry.tokens_before) + entry.injected
        repeated_direct = parent.entry.tokens_before
        repeated_sent = min(parent.entry.tokens_after, entry.tokens_after - new)
    return RequestSizes(
        direct=PromptSize(request.tokens, common, predicted.direct, repeated_direct, _direct_layout(context, plan)),
        whole=PromptSize(request.tokens + context.added_tokens, common + context.added_tokens, predicted.whole),
        sent=PromptSize(
            tokens_after(context, plan),
            common + added_by(context, conversation.bootstrap),
            predicted.sent,
            repeated_sent,
            _sent_layout(context, plan),
        ),
        is_light=conversation.bootstrap.light,
        has_attachments=any(turn.attachments for turn in request.turns),
        has_stored_turns=bool(request.continues),
        injected_earlier=conversation.injected - entry.injected if request.continues else 0,
        timer=timer_of(context.profiled),
    )


def _direct_layout(context: RequestContext, plan: Plan) -> Layout:
    request = context.profiled.request
    opening = request.tool_tokens + sum(turn.tokens for turn in request.opening)
    memory = min(opening, sum(part.before for part in plan.conversation.bootstrap.parts if part.name == MEMORY))
    known, old = context.match.length, dict.fromkeys(_BY_ROLE, 0)
    for turn in request.turns[:known]:
        old[turn.role] += turn.tokens
    turns = [*old.items(), *((turn.role, turn.tokens) for turn in request.turns[known:])]
    return [("instructions", opening - memory), ("memory", memory), *((_BY_ROLE[role], size) for role, size in turns)]


def _sent_layout(context: RequestContext, plan: Plan) -> Layout:
    bootstrap, history = plan.conversation.bootstrap, context.history_with(plan.conversation.edits)
    memory = min(bootstrap.tokens, sum(part.after for part in bootstrap.parts if part.name == MEMORY))
    added = {part.name: max(0, part.after - part.before) for part in bootstrap.parts}
    tools = {MEMORY_TOOLS: added.get("tools", 0), RESTORING: added.get(RESTORE.name, 0)}
    instructions = bootstrap.tokens - memory - sum(tools.values())
    layout: list[tuple[str, float]] = [*tools.items(), ("instructions", instructions), ("memory", memory)]
    turns, sizes, omitted, known = history.turns, history.sizes, history.omitted, context.match.length
    for group in (range(known), *((at,) for at in range(known, len(turns)))):
        by_role, snippets = dict.fromkeys(_BY_ROLE, 0), 0
        for at in group:
            turn, size = turns[at], sizes[at]
            if at in omitted:  # an outline stands for these turns
                by_role["assistant"] += size
            elif size > turn.tokens:  # the gateway has put snippets into it
                by_role[turn.role] += turn.tokens
                snippets += size - turn.tokens
            else:
                by_role[turn.role] += size
        layout += [("memory", snippets), *((_BY_ROLE[role], size) for role, size in by_role.items() if size > 0)]
    carriers = sum(turn.tokens for turn in context.profiled.request.turns) - sum(turn.tokens for turn in turns)
    return [*layout, ("messages", max(0, carriers))]


def cache_observation(context: RequestContext, plan: Plan, usage: Usage) -> tuple[float, bool] | None:
    """Returns how many seconds a prefix had gone unused and whether it was still cached, if the usage shows that."""
    parent, sent, enough = context.match.parent, tokens_after(context, plan), max(1024, context.prices.minimum)
    if usage.cached is None or not (parent and usage.input and plan.unchanged_tokens):
        return None
    cached = usage.cached * sent / usage.input
    # Other conversations keep the common prefix warm, so the conversation's own turns are the better evidence.
    common = common_tokens(context) + added_by(context, plan.conversation.bootstrap)
    if (own := plan.unchanged_tokens - common) >= enough:
        return context.now.timestamp() - parent.entry.created, cached > common + own / 2
    if common >= enough and context.match.full_used and not plan.conversation.bootstrap.light:
        return context.now.timestamp() - context.match.full_used, cached > common / 2
    return None
