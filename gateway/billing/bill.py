"""Computes what a request cost, and what it would have cost without the gateway.

It uses only the token counts that parsing and assembly have already made.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gateway import tokens
from gateway.billing.prices import Prices
from gateway.billing.spending import COLD_CACHE, OTHER, OUTPUT, TOO_SHORT, source_of_round
from gateway.state.trace import Bill
from gateway.wire.request import Reply, Usage

Layout = Sequence[tuple[str, float]]
"""The source and token count of each part of a prompt, in the order in which a provider caches them.

The turns that were sent before all pay one price, so they are added up by source instead of being listed.
"""

# Even a warm cache can miss this much of the previous request, since providers cache in steps and count differently.
_NEVER_CACHED_TOKENS, _COUNTING_ERROR = 256, 0.02
# Text has about four characters a token. A count far below that is a placeholder, or leaves out the reasoning.
_MAX_CHARACTERS_A_TOKEN = 20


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

    @property
    def dollars(self) -> float:
        return self.dollars_input + self.dollars_output


def split_bill(
    sizes: RequestSizes, prices: Prices, direct: Charge, sent: Charge
) -> tuple[dict[str, float], dict[str, float]]:
    """Returns the dollars by source of the request as it came, and as it was forwarded."""

    def by_source(size: PromptSize, charge: Charge) -> dict[str, float]:
        if sizes.timer:
            return {sizes.timer: charge.dollars}
        layout = _with_stored_turns(size.layout, charge) if sizes.has_stored_turns else size.layout
        return split(layout, size.repeated, charge, prices)

    as_direct, surcharge = by_source(sizes.direct, direct), sent.dollars_input - direct.dollars_input
    is_too_short = prices.caches(direct.tokens) and not prices.caches(sent.tokens) and not sizes.is_light
    if is_too_short and surcharge > 0:
        rest = replace(sent, dollars_input=direct.dollars_input)
        return as_direct, by_source(sizes.sent, rest) | {TOO_SHORT: surcharge}
    return as_direct, by_source(sizes.sent, sent)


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
    at = [source for source, _ in layout].index("memory") + 1
    return [*layout[:at], (OTHER, max(0, charge.tokens - sum(tokens for _, tokens in layout))), *layout[at:]]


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


@dataclass(frozen=True, slots=True)
class Round:
    """Holds one of the upstream's replies, and the prices of the model that gave it."""

    reply: Reply
    prices: Prices

    @property
    def usage(self) -> Usage:
        return self.reply.usage or Usage(0, 0)

    @property
    def output(self) -> int:
        """Returns the reported count, or the gateway's own if that is missing, impossible or from before a cut."""
        reply = self.reply
        texts = (reply.text, reply.reasoning, reply.other_text, *(call.arguments for call in reply.calls))
        is_possible = sum(map(len, texts)) <= _MAX_CHARACTERS_A_TOKEN * self.usage.output
        if self.usage.output and reply.complete and is_possible:
            return self.usage.output
        return max(self.usage.output, sum(map(tokens.count, texts)))

    @property
    def is_reported(self) -> bool:
        return bool(self.usage.input) and self.usage.cached is not None and self.output == self.usage.output

    def charge(self, prompt: _Prompt, paid: _Prompt) -> Charge:
        """Returns the cost of this reply to `prompt`, at the rate that the provider took for the prompt `paid`."""
        listed, cost = self._listed(prompt), self.usage.cost
        if cost is None:
            return listed
        list_price = self._listed(paid).dollars
        if not list_price:
            return replace(listed, dollars_output=cost)
        rate = cost / list_price
        return replace(listed, dollars_input=rate * listed.dollars_input, dollars_output=rate * listed.dollars_output)

    def _listed(self, prompt: _Prompt) -> Charge:
        tier = self.prices.for_prompt(prompt.tokens)
        for_output = self.output * tier.output_per_million / 1e6 + self.usage.searches * tier.per_search
        return Charge(prompt.tokens, prompt.cached, prompt.cost(tier) * tier.per_million / 1e6, for_output)


def is_billed(reply: Reply) -> bool:
    """Returns whether the model began this reply. It did not if a 200 holds only an error, or a page of HTML."""
    usage = reply.usage or Usage(0, 0)
    if usage.output or usage.cost or reply.text or reply.reasoning or reply.calls or reply.other_text:
        return True
    return not reply.error and bool(reply.id or reply.complete or usage.input)


def dollars_unedited(only: Round, counted: int) -> float:
    """Returns the cost of a request that was relayed as it came. `counted` is its size, if that is not reported."""
    prompt = _reported(only.usage, _Prompt(counted, 0), only.prices)
    return only.charge(prompt, prompt).dollars


def bill_of(sizes: RequestSizes, rounds: Sequence[Round], *, shadow: bool, is_complete: bool = True) -> Bill:
    """Returns the bill for a request, which took at least one round.

    The version that was sent is billed as the provider reported it. The others are estimated from the gateway's own
    counts, corrected by what that report shows about the provider's tokenizer and cache. A reply that is not complete
    is never said to have saved anything.
    """
    first = rounds[0]
    direct, whole, sent = _versions(sizes, first, shadow=shadow)
    paid = direct if shadow else sent
    charges, prompt = [first.charge(sent, paid)], sent
    for each in rounds[1:]:
        prompt = _reported(each.usage, replace(sent, tokens=prompt.tokens, cached=prompt.tokens), each.prices)
        charges.append(each.charge(prompt, prompt))
    as_direct = first.charge(direct, paid)
    if len(rounds) > 1:  # without the gateway there would have been only the last answer
        as_direct = replace(as_direct, dollars_output=charges[-1].dollars_output)
    visible = replace(charges[0], dollars_output=charges[-1].dollars_output)
    sources_direct, sources_sent = split_bill(sizes, first.prices, as_direct, visible)
    for hidden, (call, answer) in zip(rounds, pairwise(charges), strict=False):
        source = sizes.timer or source_of_round(hidden.reply)
        sources_sent[source] = sources_sent.get(source, 0) + call.dollars_output + answer.dollars_input
    bill = Bill(
        tokens_direct=round(direct.tokens),
        tokens_sent=round(sum(each.tokens for each in charges)),
        tokens_cached=round(sum(each.cached for each in charges)),
        tokens_output=sum(each.output for each in rounds),
        dollars_direct=as_direct.dollars_input,
        dollars_whole=first.charge(whole, paid).dollars_input,
        dollars_sent=sum(each.dollars_input for each in charges),
        measured=not shadow and all(each.is_reported for each in rounds),
        assumed=any(each.prices.is_assumed and each.usage.cost is None for each in rounds),
        dollars_output=sum(each.dollars_output for each in charges),
        dollars_output_direct=as_direct.dollars_output,
        sources_direct=sources_direct,
        sources_sent=sources_sent,
        timer=sizes.timer,
    )
    return bill if is_complete or shadow else _without_saving(bill)


def _versions(sizes: RequestSizes, first: Round, *, shadow: bool) -> list[_Prompt]:
    """Returns the direct, whole and sent versions of the first round's prompt."""
    versions = _expected(sizes, first.prices, first.usage.input, shadow=shadow)
    if not first.usage.input:
        return versions
    expected = versions[0] if shadow else versions[2]
    real = _reported(first.usage, expected, first.prices)
    for at, version in enumerate(versions):
        if version == expected:
            versions[at] = real
        elif not sizes.is_light:
            versions[at] = _with_same_cache_outcome(version, expected, real, first.prices)
    return versions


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
    """Returns the prompt as the provider reported it, or as `expected` if it did not.

    Many providers leave their cache out of a usage unless it was hit, so a discount that is not reported is not given.
    """
    if not usage.input:
        return _apply_cache_minimum(expected, prices)
    cached = min(usage.cached or 0, usage.input)
    written = usage.written or 0
    if usage.written is None and usage.cached is not None and prices.caches(usage.input):
        written = usage.input - cached
    return replace(expected, tokens=usage.input, cached=cached, unwritten=max(0, usage.input - cached - written))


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
