"""What a request cost, beside what it would have cost without the gateway."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gateway.assemble.cost import added_by, common_tokens
from gateway.assemble.plan import Plan
from gateway.assemble.prices import Prices
from gateway.assemble.situation import Situation
from gateway.assemble.tracing import tokens_after
from gateway.state.trace import Bill
from gateway.wire.reply import Usage


@dataclass(frozen=True, slots=True)
class _Prompt:
    """One way of sending the request, in the provider's tokens."""

    tokens: float
    cached: float
    landmarks: tuple[float, ...] = ()
    """Where it starts, where its common prefix ends, and where it ends: the places that every way has."""
    unwritten: float = 0
    """How many tokens at its end are neither read from the cache nor written to it."""

    def cost(self, prices: Prices) -> float:
        fresh = self.tokens - self.cached
        return prices.read * self.cached + fresh + (prices.write - 1) * max(0, fresh - self.unwritten)


def bill_of(situation: Situation, plan: Plan, usages: Sequence[Usage], *, shadow: bool, rounds: int = 1) -> Bill:
    """`usages` has an item for each of the `rounds` that reported any.

    The side that was really sent is billed as the provider reported it. The other is worked out from the gateway's
    own counts, and corrected by what that report shows of the provider's tokenizer and cache.
    """
    prices, usages = situation.prices, [usage for usage in usages if usage.input]
    direct, whole, sent = _expected(situation, plan, usages[0].input if usages else None, shadow=shadow)
    if usages:
        expected = direct if shadow else sent
        real = _reported(usages[0], expected, prices)
        direct, whole, sent = (
            real if each == expected else each if plan.thread.bootstrap.light else _alike(each, expected, real, prices)
            for each in (direct, whole, sent)
        )
    paid = [sent]
    for usage in (*usages[1:], *[None] * (rounds - max(1, len(usages)))):
        # A hidden round repeats the request before it.
        again = _likely(replace(paid[-1], cached=paid[-1].tokens), prices)
        paid.append(_reported(usage, again, prices) if usage else again)
    dollars = prices.per_million / 1e6
    return Bill(
        tokens_direct=round(direct.tokens),
        tokens_sent=round(sum(each.tokens for each in paid)),
        tokens_cached=round(sum(each.cached for each in paid)),
        tokens_output=sum(usage.output for usage in usages),
        dollars_direct=direct.cost(prices) * dollars,
        dollars_whole=whole.cost(prices) * dollars,
        dollars_sent=sum(each.cost(prices) for each in paid) * dollars,
        measured=not shadow and len(usages) >= rounds and all(usage.cached is not None for usage in usages),
        assumed=prices.is_assumed,
    )


def _expected(situation: Situation, plan: Plan, reported: int | None, *, shadow: bool) -> list[_Prompt]:
    """The request as it came, with the workspace's files added whole, and as the gateway planned it."""
    request, thread, warmth = situation.view.request, plan.thread, plan.warmth
    before, after, common = request.tokens, tokens_after(situation, plan), common_tokens(situation)
    counted, scale, unseen = before if shadow else after, 1.0, 0
    # Images and turns that the provider holds are in its count and not in ours. They weigh alike on both sides.
    if reported and (request.continues or any(turn.attachments for turn in request.turns)):
        unseen = max(0, reported - counted)
    elif reported and counted:
        scale = reported / counted

    def prompt(added: int, at_the_start: int, cached: int, held: int) -> _Prompt:
        size = scale * (before + added) + held
        landmarks = (0, min(size, max(0, scale * (common + at_the_start))), size)
        return _likely(_Prompt(size, cached and scale * cached + held, landmarks), situation.prices)

    # What the provider holds has the earlier injections in it, unless this is a shadow run.
    earlier = thread.injected - thread.entry.injected if request.continues and unseen else 0
    theirs, ours = (unseen, unseen + earlier) if shadow else (max(0, unseen - earlier), unseen)
    return [
        prompt(0, 0, warmth.direct, theirs),
        prompt(situation.added_tokens, situation.added_tokens, warmth.whole, theirs),
        prompt(after - before, added_by(situation, thread.bootstrap), warmth.sent, ours),
    ]


def _likely(prompt: _Prompt, prices: Prices) -> _Prompt:
    """The prompt under the provider's minimum for caching."""
    cached = min(prompt.cached, prompt.tokens)
    unwritten = prompt.unwritten if prices.caches(prompt.tokens) else prompt.tokens
    return replace(prompt, cached=cached if prices.caches(cached) else 0, unwritten=unwritten)


def _reported(usage: Usage, expected: _Prompt, prices: Prices) -> _Prompt:
    """Where the provider is silent on caching, it is as expected."""
    prompt = _likely(replace(expected, tokens=usage.input, unwritten=0), prices)
    if usage.cached is not None:
        prompt = replace(prompt, cached=min(usage.cached, usage.input))
    if usage.written is not None:
        prompt = replace(prompt, unwritten=max(0, usage.input - prompt.cached - usage.written))
    return prompt


def _alike(other: _Prompt, expected: _Prompt, real: _Prompt, prices: Prices) -> _Prompt:
    """A cache that lapsed early or lasted long for the request that was sent would have done so for the other."""
    if not prices.caches(real.tokens):
        return other
    found, hoped = np.interp([real.cached, expected.cached], expected.landmarks, other.landmarks).tolist()
    if not expected.cached:
        cached = max(other.cached, found)
    else:
        cached = other.cached + found - hoped if other.cached and real.cached else 0
    kept = float(np.interp(real.tokens - real.unwritten, expected.landmarks, other.landmarks))
    return _likely(replace(other, cached=max(0, cached), unwritten=other.tokens - kept), prices)
