"""Computes what a request cost, and what it would have cost without the gateway.

It uses only the token counts that parsing and assembly have already made.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.plan import Plan
from gateway.assemble.prompt_cache import added_by, common_tokens
from gateway.assemble.tracing import tokens_after
from gateway.billing.prices import Prices
from gateway.billing.spending import COLD_CACHE, OTHER, OUTPUT, timer_of
from gateway.state.trace import Bill
from gateway.wire.embedded import MEMORY
from gateway.wire.request import Reply, Usage

Layout = Sequence[tuple[str, float]]
"""The source and token count of each part of a prompt, in the order in which a provider caches them.

The turns that were sent before all pay one price, so they are added up by source instead of being listed.
"""

# Even a warm cache can miss this much of the previous request, since providers cache in steps and count differently.
_NEVER_CACHED_TOKENS, _COUNTING_ERROR = 256, 0.02
_BY_ROLE = {"tool": "tool_results", "assistant": "replies", "user": "messages", "system": "instructions"}


@dataclass(frozen=True, slots=True)
class Charge:
    """Holds what one version of a request is billed for."""

    tokens: float
    cached: float
    dollars_input: float
    dollars_output: float


def split_bill(
    context: RequestContext, plan: Plan, direct: Charge, sent: Charge
) -> tuple[dict[str, float], dict[str, float]]:
    """Returns the dollars by source of the request as it came, and as it was forwarded."""
    if timer := timer_of(context.profiled):
        return {timer: direct.dollars_input + direct.dollars_output}, {timer: sent.dollars_input + sent.dollars_output}
    request, parent, entry = context.profiled.request, context.match.parent, plan.conversation.entry
    repeated_direct = repeated_sent = 0.0
    if parent and not request.continues:
        new = max(0, request.tokens - parent.entry.tokens_before) + entry.injected
        repeated_direct = parent.entry.tokens_before
        repeated_sent = min(parent.entry.tokens_after, entry.tokens_after - new)
    layouts = _direct_layout(context, plan), _sent_layout(context, plan)
    if request.continues:
        layouts = _with_stored_turns(layouts[0], direct), _with_stored_turns(layouts[1], sent)
    return (
        split(layouts[0], repeated_direct, direct, context.prices),
        split(layouts[1], repeated_sent, sent, context.prices),
    )


def split(layout: Layout, repeated: float, charge: Charge, prices: Prices) -> dict[str, float]:
    """Returns the dollars by source, which add up to the charge.

    The first `repeated` tokens of the layout were in the conversation's previous request. Their sources pay the cached
    price for them, and whatever they cost beyond that goes to the cold cache.
    """
    sizes: defaultdict[str, float] = defaultdict(float)
    for source, count in layout:
        sizes[source] += count
    size = sum(sizes.values())
    if size <= 0:
        return _without_zeros({OTHER: charge.dollars_input, OUTPUT: charge.dollars_output})
    cached = size * charge.cached / charge.tokens if charge.tokens else 0
    is_cold = prices.caches(repeated) and repeated - cached > _NEVER_CACHED_TOKENS + _COUNTING_ERROR * size
    cheap = max(cached, min(repeated, size)) if is_cold else cached
    weights = {source: prices.read * tokens for source, tokens in sizes.items()}
    weights[COLD_CACHE], fresh = (cheap - cached) * (prices.write - prices.read), size - cheap
    for source, count in reversed(layout):
        if fresh <= 0:
            break
        weights[source] += (prices.write - prices.read) * min(count, fresh)
        fresh -= count
    weights = _without_zeros(weights) or {OTHER: 1}
    price = charge.dollars_input / sum(weights.values())
    return _without_zeros({name: weight * price for name, weight in weights.items()} | {OUTPUT: charge.dollars_output})


def _without_zeros(dollars: Mapping[str, float]) -> dict[str, float]:
    return {source: amount for source, amount in dollars.items() if amount > 0}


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
    layout: list[tuple[str, float]] = [("instructions", bootstrap.tokens - memory), ("memory", memory)]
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
    return layout


def _with_stored_turns(layout: Layout, charge: Charge) -> Layout:
    """Adds the turns that the provider stores, which it bills but the gateway cannot see."""
    return [*layout[:2], (OTHER, max(0, charge.tokens - sum(tokens for _, tokens in layout))), *layout[2:]]


@dataclass(frozen=True, slots=True)
class _Prompt:
    """Describes one version of the request, in the provider's tokens."""

    tokens: float
    cached: float
    landmarks: tuple[float, ...] = ()
    """Holds the offsets that every version has: its start, the end of its common prefix, and its end."""
    unwritten: float = 0
    """Counts the tokens at the end that are neither read from the cache nor written to it."""

    def cost(self, prices: Prices) -> float:
        fresh = self.tokens - self.cached
        return prices.read * self.cached + fresh + (prices.write - 1) * max(0, fresh - self.unwritten)


def bill_of(
    context: RequestContext,
    plan: Plan,
    usages: Sequence[Usage],
    *,
    shadow: bool,
    rounds: int = 1,
    reply: Reply | None = None,
) -> Bill:
    """Returns the bill for a request. `usages` has an item for each of the `rounds` that reported usage.

    The version that was sent is billed as the provider reported it. The others are estimated from the gateway's own
    counts, corrected by what that report shows about the provider's tokenizer and cache. The `reply` is counted
    if its output was not reported, and a reply that is not complete is never said to have saved anything.
    """
    outputs = [usage.output for usage in usages] or [0]
    if reply and not any(outputs):
        outputs = [sum(map(tokens.count, (reply.text, reply.reasoning, *(call.arguments for call in reply.calls))))]
    prices, usages = context.prices, [usage for usage in usages if usage.input]
    direct, whole, sent = _expected(context, plan, usages[0].input if usages else None, shadow=shadow)
    if usages:
        expected = direct if shadow else sent
        real = _reported(usages[0], expected, prices)

        def corrected(version: _Prompt) -> _Prompt:
            if version == expected:
                return real
            return (
                version
                if plan.conversation.bootstrap.light
                else _with_same_cache_outcome(version, expected, real, prices)
            )

        direct, whole, sent = map(corrected, (direct, whole, sent))
    paid = [sent]
    unreported_rounds = rounds - max(1, len(usages))
    for usage in (*usages[1:], *[None] * unreported_rounds):
        # A hidden tool round repeats the previous request, so that much should be cached.
        again = _apply_cache_minimum(replace(paid[-1], cached=paid[-1].tokens), prices)
        paid.append(_reported(usage, again, prices) if usage else again)
    dollars, per_output = prices.per_million / 1e6, prices.output_per_million / 1e6
    # Hidden rounds are left out of the tokens here, so that their cost is spread over the sources like the first's.
    as_sent = Charge(
        sent.tokens, sent.cached, sum(each.cost(prices) for each in paid) * dollars, sum(outputs) * per_output
    )
    as_direct = Charge(direct.tokens, direct.cached, direct.cost(prices) * dollars, outputs[-1] * per_output)
    sources_direct, sources_sent = split_bill(context, plan, as_direct, as_sent)
    bill = Bill(
        tokens_direct=round(direct.tokens),
        tokens_sent=round(sum(each.tokens for each in paid)),
        tokens_cached=round(sum(each.cached for each in paid)),
        tokens_output=sum(outputs),
        dollars_direct=as_direct.dollars_input,
        dollars_whole=whole.cost(prices) * dollars,
        dollars_sent=as_sent.dollars_input,
        measured=not shadow and len(usages) >= rounds and all(usage.cached is not None for usage in usages),
        assumed=prices.is_assumed,
        dollars_output=as_sent.dollars_output,
        dollars_output_direct=as_direct.dollars_output,
        sources_direct=sources_direct,
        sources_sent=sources_sent,
        timer=timer_of(context.profiled),
    )
    return _without_saving(bill) if reply and not reply.complete and not shadow else bill


def _without_saving(bill: Bill) -> Bill:
    """Returns the bill of a turn that failed. It bought nothing, so it can show a loss but no saving."""
    bill = replace(
        bill,
        tokens_direct=min(bill.tokens_direct, bill.tokens_sent),
        dollars_whole=min(bill.dollars_whole, bill.dollars_sent),
    )
    if bill.total_direct <= bill.total_sent:
        return bill
    return replace(
        bill,
        dollars_direct=bill.dollars_sent,
        dollars_output_direct=bill.dollars_output,
        sources_direct=bill.sources_sent,
    )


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


def _expected(context: RequestContext, plan: Plan, reported: int | None, *, shadow: bool) -> list[_Prompt]:
    """Estimates three versions of the request: as received, with the whole workspace files added, and as planned."""
    request, conversation, predicted = context.profiled.request, plan.conversation, plan.cached_tokens
    before, after, common = request.tokens, tokens_after(context, plan), common_tokens(context)
    counted, scale, extra = before if shadow else after, 1.0, 0
    # The provider counts images and the turns that it stores, but the gateway cannot.
    # Those `extra` tokens are added to every version.
    if reported and (request.continues or any(turn.attachments for turn in request.turns)):
        extra = max(0, reported - counted)
    elif reported and counted:
        scale = reported / counted

    def prompt(added: int, at_the_start: int, cached: int, uncounted: int) -> _Prompt:
        size = scale * (before + added) + uncounted
        landmarks = (0, min(size, max(0, scale * (common + at_the_start))), size)
        return _apply_cache_minimum(_Prompt(size, cached and scale * cached + uncounted, landmarks), context.prices)

    # The turns that the provider stores include the earlier injections, unless this is a shadow run.
    earlier = conversation.injected - conversation.entry.injected if request.continues and extra else 0
    extra_direct, extra_sent = (extra, extra + earlier) if shadow else (max(0, extra - earlier), extra)
    return [
        prompt(0, 0, predicted.direct, extra_direct),
        prompt(context.added_tokens, context.added_tokens, predicted.whole, extra_direct),
        prompt(after - before, added_by(context, conversation.bootstrap), predicted.sent, extra_sent),
    ]


def _apply_cache_minimum(prompt: _Prompt, prices: Prices) -> _Prompt:
    """Adjusts a prompt for the provider's minimum cacheable length."""
    cached = min(prompt.cached, prompt.tokens)
    unwritten = prompt.unwritten if prices.caches(prompt.tokens) else prompt.tokens
    return replace(prompt, cached=cached if prices.caches(cached) else 0, unwritten=unwritten)


def _reported(usage: Usage, expected: _Prompt, prices: Prices) -> _Prompt:
    """Returns the prompt as the provider reported it, using the estimate for any cache figure that is missing."""
    prompt = _apply_cache_minimum(replace(expected, tokens=usage.input, unwritten=0), prices)
    if usage.cached is not None:
        prompt = replace(prompt, cached=min(usage.cached, usage.input))
    if usage.written is not None:
        prompt = replace(prompt, unwritten=max(0, usage.input - prompt.cached - usage.written))
    return prompt


def _with_same_cache_outcome(other: _Prompt, expected: _Prompt, real: _Prompt, prices: Prices) -> _Prompt:
    """Corrects another version's estimate.

    If the cache expired early or lasted longer for the version that was sent,
    it would have done the same for the other.
    """
    if not prices.caches(real.tokens):
        return other
    observed, predicted = np.interp([real.cached, expected.cached], expected.landmarks, other.landmarks).tolist()
    if not expected.cached:
        cached = max(other.cached, observed)
    else:
        cached = other.cached + observed - predicted if other.cached and real.cached else 0
    cache_end = float(np.interp(real.tokens - real.unwritten, expected.landmarks, other.landmarks))
    return _apply_cache_minimum(replace(other, cached=max(0, cached), unwritten=other.tokens - cache_end), prices)
