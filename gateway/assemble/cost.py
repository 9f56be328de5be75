"""What a request will cost with caching counted, and the choices that follow from that."""

from dataclasses import dataclass

from gateway import tokens
from gateway.assemble.prices import Prices
from gateway.assemble.situation import Situation
from gateway.assemble.thread import Bootstrap, Entry
from gateway.wire.embedded import MEMORY

USUAL_INDEX_TOKENS = 300
LEAST_BUDGET = 200
"""A turn may always inject this much: hiding a needed line is worse than paying for it."""
CHANCE_OF_A_TASK = 0.5
"""How likely it is taken to be that a task follows a casual turn within the cache's lifetime."""
# A provider's own discount may be deeper, but a budget under this share would hide what the model needs.
_LEAST_SHARE = 0.08


@dataclass(frozen=True, slots=True)
class Warmth:
    """How many leading tokens the provider has probably cached, for the direct request and for the one sent."""

    direct: int = 0
    whole: int = 0
    sent: int = 0


def _age(situation: Situation, time: float | None) -> float | None:
    """How long ago `time` was, if that is within the cache's lifetime."""
    age = None if time is None else max(0.0, situation.now.timestamp() - time)
    return age if age is not None and age < situation.prices.lifetime else None


def _is_warm(situation: Situation, entry: Entry | None) -> bool:
    return entry is not None and entry.head == situation.head and _age(situation, entry.created) is not None


def _saving(situation: Situation) -> int:
    """About how much shorter the full bootstrap is than the files whole."""
    replaces = situation.means.hooks and situation.corpora
    return max(0, tokens.count(situation.texts.get(MEMORY, "")) - USUAL_INDEX_TOKENS) if replaces else 0


def _common_tokens(situation: Situation) -> int:
    """The prefix that the client's conversations have in common, with the files whole."""
    return situation.view.request.tool_tokens + situation.view.client.stable_tokens + situation.added_tokens


def _full_cache(situation: Situation, saving: int) -> tuple[int, float]:
    """The cached tokens of a full request, and how long ago they were last used."""
    parent = situation.known.parent
    if parent and parent.last_full and _is_warm(situation, parent.last_full):
        return parent.last_full.tokens_after, _age(situation, parent.last_full.created) or 0
    age = _age(situation, situation.known.full_used)
    return (0, 0) if age is None else (_common_tokens(situation) - saving, age)


def warmth(situation: Situation, bootstrap: Bootstrap, bootstrap_id: str, *, is_retry: bool) -> Warmth:
    known, request = situation.known, situation.view.request
    thread = known.retry if is_retry else known.parent
    last = thread.entry if thread and _is_warm(situation, thread.entry) else None
    if last:
        direct, whole = last.tokens_before, last.tokens_before + situation.added_tokens
    elif _age(situation, known.full_used) is not None or _age(situation, known.light_used) is not None:
        whole = _common_tokens(situation)
        direct = whole - situation.added_tokens
    else:
        direct = whole = 0
    if last and last.bootstrap == bootstrap_id:
        return Warmth(direct, whole, last.tokens_after)
    head = request.tool_tokens + sum(turn.tokens for turn in request.opening) + situation.added_tokens
    return Warmth(direct, whole, 0 if bootstrap.light else _full_cache(situation, head - bootstrap.tokens)[0])


def light_pays(situation: Situation, light: Bootstrap) -> tuple[bool, str]:
    """Whether a casual turn is cheaper light than full, counting what that does to the next task."""
    request, prices, parent = situation.view.request, situation.prices, situation.known.parent
    injected, saving = parent.injected if parent else 0, _saving(situation)
    direct = request.tokens + situation.added_tokens
    size = light.tokens + sum(turn.tokens for turn in request.turns) + injected
    was_light = parent is not None and parent.bootstrap.light and _is_warm(situation, parent.entry)
    light_cost = prices.cost(size, parent.entry.tokens_after if parent and was_light else 0)
    cached, age = _full_cache(situation, saving)
    full_cost = prices.cost(direct - saving + injected, cached)
    if cached >= prices.minimum:
        # A full turn renews the cache. A light one lets it lapse sooner, and the next task may have to write it again.
        lapse = CHANCE_OF_A_TASK * age / prices.lifetime * (prices.write - prices.read) * cached
        costs = f"light costs {light_cost + lapse:.0f} tokens, the cached full prefix {full_cost:.0f}"
        return light_cost + lapse < full_cost, costs
    if size >= prices.minimum and light_cost > prices.read * direct + prices.write * saving:
        return False, f"a light request of {size} tokens would be cached, and then written again for the next task"
    return light_cost <= full_cost, f"light costs {light_cost:.0f} tokens, full {full_cost:.0f}"


def snippet_budget(memory_tokens: int, spent: int, prices: Prices) -> int:
    """The break-even rule: fresh snippets may cost what the memory that they replace would cost from the cache.

    Snippets stay in the history, so those already `spent` no longer count as replaced.
    """
    share = max(_LEAST_SHARE, prices.read / prices.write)
    return max(LEAST_BUDGET, int(share * (memory_tokens - spent)))
