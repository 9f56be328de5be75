"""What a request cost, beside what it would have cost without the gateway."""

from collections.abc import Sequence

from gateway.assemble.plan import Plan
from gateway.assemble.prices import Prices
from gateway.assemble.situation import Situation
from gateway.assemble.tracing import tokens_after
from gateway.state.trace import Bill
from gateway.wire.reply import Usage


def bill_of(situation: Situation, plan: Plan, usages: Sequence[Usage], *, shadow: bool) -> Bill:
    """`usages` has one item for each round that reported any.

    Both sides are worked out from the gateway's own counts, scaled to the provider's tokenizer by the first round's
    usage. The side that was really sent is then replaced by what the provider reported.
    """
    request, prices, warmth = situation.view.request, situation.prices, plan.warmth
    before, after = request.tokens, tokens_after(situation, plan)
    scale, unseen = 1.0, 0.0
    if usages:
        counted, reported = before if shadow else after, usages[0].input
        # Images and turns that the provider holds are in its count and not in ours. They weigh alike on both sides.
        if request.continues or any(turn.attachments for turn in request.turns):
            unseen = max(0, reported - counted)
        elif counted:
            scale = reported / counted
    earlier = plan.thread.injected - plan.thread.entry.injected if request.continues and not shadow else 0

    def estimate(tokens: int, cached: int, less: int = 0) -> tuple[float, float, float]:
        total = max(0, scale * tokens + unseen - less)
        known = min(total, scale * cached + unseen - less) if cached else 0
        return total, known if known >= prices.minimum else 0, prices.cost(total, known)

    direct = estimate(before, warmth.direct, earlier)
    whole = estimate(before + situation.added_tokens, warmth.whole, earlier)
    sent = estimate(after, warmth.sent)
    real = _reported(usages, direct if shadow else sent, prices) if usages else None
    if real and shadow:
        direct = real
    elif real:
        is_unedited = before == after and len(usages) == 1
        direct, sent = real if is_unedited else direct, real
    whole = whole if situation.added_tokens else direct
    dollars = prices.per_million / 1e6
    return Bill(
        tokens_direct=round(direct[0]),
        tokens_sent=round(sent[0]),
        tokens_cached=round(sent[1]),
        tokens_output=sum(usage.output for usage in usages),
        dollars_direct=direct[2] * dollars,
        dollars_whole=whole[2] * dollars,
        dollars_sent=sent[2] * dollars,
        measured=bool(usages) and not shadow and all(usage.cached is not None for usage in usages),
        assumed=prices.is_assumed,
    )


def _reported(
    usages: Sequence[Usage], expected: tuple[float, float, float], prices: Prices
) -> tuple[float, float, float]:
    """Tokens, cached tokens and cost over all rounds. Where the provider is silent on caching, it is as `expected`."""
    tokens, cached, cost, likely = 0.0, 0.0, 0.0, expected[1]
    for usage in usages:
        read = min(usage.input, likely if usage.cached is None else usage.cached)
        fresh = usage.input - read
        written = (
            (fresh if usage.input >= prices.minimum else 0) if usage.written is None else min(fresh, usage.written)
        )
        tokens, cached = tokens + usage.input, cached + read
        cost += prices.read * read + prices.write * written + fresh - written
        likely = usage.input if usage.input >= prices.minimum else 0
    return tokens, cached, cost
