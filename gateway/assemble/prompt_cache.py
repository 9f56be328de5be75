"""Predicts prompt cache hits, and decides whether a light request is cheaper. Costs are in uncached tokens."""

import math
from dataclasses import dataclass

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft
from gateway.billing.prices import Prices
from gateway.ledger.records import Balance, Bootstrap, Conversation, Entry
from gateway.wire.embedded import MEMORY

USUAL_INDEX_TOKENS = 300
USUAL_SNIPPET_TOKENS = 200
GREETING_TOKENS = 1024
"""Before the first task, a light request below this size is not weighed against later costs."""
# The worst-case chance that the next task arrives just after the cache expires: 1/e for random arrivals.
_CHANCE_AT_THE_END = 1 / math.e


@dataclass(frozen=True, slots=True)
class CachedTokens:
    """Estimates how many leading tokens the provider has cached, for the direct request and for the one sent."""

    direct: int = 0
    whole: int = 0
    """For the direct request with the workspace's files added whole."""
    sent: int = 0


@dataclass(frozen=True, slots=True)
class _Sizes:
    """Holds a request's size in tokens with the files sent whole, with the full bootstrap and with the light one."""

    whole: int
    full: int
    light: int


def _age(context: RequestContext, time: float | None) -> float | None:
    """Returns the seconds since `time`, or None if that exceeds the cache's TTL."""
    age = None if time is None else max(0.0, context.now.timestamp() - time)
    return age if age is not None and age < context.prices.lifetime else None


def _if_warm(context: RequestContext, entry: Entry | None) -> Entry | None:
    return entry if entry and entry.head == context.head and _age(context, entry.created) is not None else None


def common_tokens(context: RequestContext) -> int:
    """Returns the length of the prefix that all of this client's conversations share, as the client sends it."""
    request = context.profiled.request
    if context.prices.needs_markers:  # clients mark the end of their files, not what varies after it
        return request.tool_tokens + context.profiled.client.stable_tokens
    return request.tool_tokens + request.opening_tokens


def added_by(context: RequestContext, bootstrap: Bootstrap) -> int:
    """Returns how many tokens the bootstrap adds to the client's own. It is negative for a saving."""
    request = context.profiled.request
    return bootstrap.tokens - request.tool_tokens - request.opening_tokens


def cached_tokens(context: RequestContext, conversation: Conversation, previous: Conversation | None) -> CachedTokens:
    """Estimates the cache hits of a conversation's newest request. `previous` is what was sent before it."""
    match, bootstrap = context.match, conversation.bootstrap
    last = _if_warm(context, previous.entry if previous else None)
    is_shared = _age(context, match.full_used) is not None
    if last or is_shared or _age(context, match.light_used) is not None:
        direct = last.tokens_before if last else common_tokens(context)
        whole = direct + context.added_tokens
    else:
        direct = whole = 0
    if last and last.bootstrap == conversation.entry.bootstrap:
        return CachedTokens(direct, whole, last.tokens_after)
    if bootstrap.light:
        return CachedTokens(direct, whole)
    if last_full := _if_warm(context, match.parent.last_full if match.parent else None):
        return CachedTokens(direct, whole, last_full.tokens_after)
    return CachedTokens(direct, whole, common_tokens(context) + added_by(context, bootstrap) if is_shared else 0)


def balance_after(draft: Draft, tokens_after: int, cached: CachedTokens) -> Balance:
    """Returns the conversation's balance with this request in it, and with a hidden round of the previous reply."""
    context, prices, before = draft.context, draft.context.prices, draft.context.match.balance
    direct = prices.cost(context.profiled.request.tokens + context.added_tokens, cached.whole)
    sent = prices.cost(tokens_after, cached.sent)
    if draft.hidden_round and context.match.parent:
        repeated = context.match.parent.entry.tokens_after
        sent += prices.cost(repeated, repeated)
    return Balance(before.direct + direct, before.sent + sent)


def light_pays(draft: Draft) -> tuple[bool, str]:
    """Returns whether a casual turn should keep the draft's light bootstrap, and why.

    It must be cheaper now, and a following task must not make the conversation cost more than going direct.
    """
    context, parent = draft.context, draft.earlier
    prices, sizes = context.prices, _sizes(draft)
    was_light = _if_warm(context, parent.entry) if parent and parent.bootstrap.light else None
    last_full = _if_warm(context, parent.last_full if parent else None)
    cached, lapse = (last_full.tokens_after, 0.0) if last_full else _shared_cache(context, sizes)
    light_cost = prices.cost(sizes.light, was_light.tokens_after if was_light else 0) + lapse
    full_cost = prices.cost(sizes.full, cached)
    costs = f"light costs {light_cost:.0f} tokens, {'the cached full prefix' if cached else 'full'} {full_cost:.0f}"
    is_greeting = not (parent and parent.last_full) and sizes.light < GREETING_TOKENS
    if light_cost > full_cost or is_greeting or not prices.caches(sizes.full):
        return light_cost <= full_cost, costs
    if last_full:
        # A light request does not refresh the cached full prefix, so it may expire before the next task.
        if light_cost + prices.cost(sizes.full) > 2 * prices.cost(sizes.whole, sizes.whole):
            return False, "the full prefix is cached, and a full turn keeps it so for the next task"
    elif not _is_covered(sizes, prices, _casual_turns(context) if was_light else 1):
        return False, f"a light request of {sizes.light} tokens would be paid for again by the next task"
    return True, costs


def _sizes(draft: Draft) -> _Sizes:
    context, parent = draft.context, draft.earlier
    request = context.profiled.request
    injected = parent.injected if parent else 0
    whole = request.tokens + context.added_tokens
    if parent and parent.last_full:
        full = request.tokens + parent.last_full.tokens_after - parent.last_full.tokens_before
    else:
        is_replaced = context.tenant.hooks and context.corpora and context.settings.search.enabled
        memory = tokens.count(context.texts.get(MEMORY, "")) if is_replaced else 0
        full = whole + injected - max(0, memory - context.selection.size - USUAL_INDEX_TOKENS)
    return _Sizes(whole, full, request.tokens + added_by(context, draft.bootstrap) + injected)


def _shared_cache(context: RequestContext, sizes: _Sizes) -> tuple[int, float]:
    """Returns the tokens that other conversations have cached, and the expected cost of not refreshing them."""
    prices, age = context.prices, _age(context, context.match.full_used)
    cached = sizes.full - (context.profiled.request.tokens - common_tokens(context))
    if age is None or not prices.caches(cached):
        return 0, 0
    return cached, _CHANCE_AT_THE_END * age / prices.lifetime * (prices.write - prices.read) * cached


def _casual_turns(context: RequestContext) -> int:
    """Returns the number of consecutive light turns, including this one."""
    profiled, parent = context.profiled, context.match.parent
    start = parent.last_full.length if parent and parent.last_full else 0
    return sum(turn.role == "user" for turn in profiled.turns[start:])


def _is_covered(sizes: _Sizes, prices: Prices, turns: int) -> bool:
    """Returns whether, from a cold cache, light turns and then a task cost no more than sending the files whole."""
    light = prices.cost(sizes.light) + (turns - 1) * prices.cost(sizes.light, sizes.light)
    task = prices.cost(min(sizes.full + USUAL_SNIPPET_TOKENS, sizes.whole))
    return light + task <= prices.cost(sizes.whole) + turns * prices.cost(sizes.whole, sizes.whole)
