"""Computes what a request cost, and what it would have cost without the gateway.

It uses only the token counts that parsing and assembly have already made.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gateway import tokens
from gateway.billing.prices import Prices
from gateway.billing.spending import COLD_CACHE, OTHER, OUTPUT
from gateway.state.trace import Bill
from gateway.wire.request import Reply, Usage

Layout = Sequence[tuple[str, float]]
"""The source and token count of each part of a prompt, in the order in which a provider caches them.

The turns that were sent before all pay one price, so they are added up by source instead of being listed.
"""

# Even a warm cache can miss this much of the previous request, since providers cache in steps and count differently.
_NEVER_CACHED_TOKENS, _COUNTING_ERROR = 256, 0.02


@dataclass(frozen=True, slots=True)
class PromptSize:
    """Measures one version of a request, in the gateway's own tokens."""

    tokens: int
    common: int
    """Counts the opening that all of the client's conversations share."""
    cached: int
    """Predicts how many the provider has cached."""
    repeated: int = 0
    """Counts those that were in the conversation's previous request."""
    layout: Layout = ()


@dataclass(frozen=True, slots=True)
class RequestSizes:
    """Measures a request as it came, with the whole workspace files added, and as it was planned."""

    direct: PromptSize
    whole: PromptSize
    sent: PromptSize
    is_light: bool
    has_attachments: bool
    has_stored_turns: bool
    injected_earlier: int
    """Counts what the gateway added to the turns that the provider stores."""
    timer: str


@dataclass(frozen=True, slots=True)
class Charge:
    """Holds what one version of a request is billed for."""

    tokens: float
    cached: float
    dollars_input: float
    dollars_output: float


def split_bill(
    sizes: RequestSizes, prices: Prices, direct: Charge, sent: Charge
) -> tuple[dict[str, float], dict[str, float]]:
    """Returns the dollars by source of the request as it came, and as it was forwarded."""

    def by_source(size: PromptSize, charge: Charge) -> dict[str, float]:
        if sizes.timer:
            return {sizes.timer: charge.dollars_input + charge.dollars_output}
        layout = _with_stored_turns(size.layout, charge) if sizes.has_stored_turns else size.layout
        return split(layout, size.repeated, charge, prices)

    return by_source(sizes.direct, direct), by_source(sizes.sent, sent)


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
    sizes: RequestSizes,
    prices: Prices,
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
    usages = [usage for usage in usages if usage.input]
    versions = _expected(sizes, prices, usages[0].input if usages else 0, shadow=shadow)
    if usages:
        expected = versions[0] if shadow else versions[2]
        real = _reported(usages[0], expected, prices)
        for at, version in enumerate(versions):
            if version == expected:
                versions[at] = real
            elif not sizes.is_light:
                versions[at] = _with_same_cache_outcome(version, expected, real, prices)
    direct, whole, sent = versions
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
    sources_direct, sources_sent = split_bill(sizes, prices, as_direct, as_sent)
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
        timer=sizes.timer,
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


def _expected(sizes: RequestSizes, prices: Prices, reported: int, *, shadow: bool) -> list[_Prompt]:
    """Estimates the direct, whole and sent versions in the provider's tokens, of which it `reported` one."""
    counted = sizes.direct.tokens if shadow else sizes.sent.tokens
    scale = 1.0
    # The provider counts images and the turns that it stores, but the gateway cannot. Every version has those.
    unseen = 0
    if sizes.has_stored_turns or sizes.has_attachments:
        unseen = max(0, reported - counted)
    elif reported and counted:
        scale = reported / counted

    def prompt(size: PromptSize, uncounted: int) -> _Prompt:
        total = scale * size.tokens + uncounted
        cached = scale * size.cached + uncounted if size.cached else 0
        landmarks = (0, min(total, max(0, scale * size.common)), total)
        return _apply_cache_minimum(_Prompt(total, cached, landmarks), prices)

    # The turns that the provider stores include the earlier injections, unless this is a shadow run.
    earlier = sizes.injected_earlier if unseen else 0
    unseen_direct = unseen if shadow else max(0, unseen - earlier)
    unseen_sent = unseen + earlier if shadow else unseen
    return [prompt(sizes.direct, unseen_direct), prompt(sizes.whole, unseen_direct), prompt(sizes.sent, unseen_sent)]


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
