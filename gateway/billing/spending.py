"""Reports where a tenant's money went. `gateway stats` and the Savings page both show this one report."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from gateway.resources import load_data
from gateway.state import Database
from gateway.state.locations import DEFAULT_TENANT, readable_row_keys
from gateway.state.spending import ConversationTotals, by_source, costliest_conversations
from gateway.state.traces import Hour, Totals, Traces, tenants_with_totals
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.senders import begins

DAY = 86400
LISTED_CONVERSATIONS = 10
OUTPUT = "output"
COLD_CACHE = "cold_cache"
OTHER = "other"
_SPENDING = load_data("spending")
_TIMERS = {
    name: [re.compile(f"{_SPENDING['events']}(?:{pattern})") for pattern in source["begins"]]
    for name, source in _SPENDING["sources"].items()
    if "begins" in source
}
# An item comes with its remedy if it is among the largest of its list, and is at least this share of the bill.
_LARGEST, _SMALLEST_SHARE = 3, 0.1
_LONG_CONVERSATION_TOKENS = 40_000


@dataclass(frozen=True, slots=True)
class SourceCost:
    source: str
    direct: float
    sent: float
    remedy: str


@dataclass(frozen=True, slots=True)
class ConversationCost:
    totals: ConversationTotals
    remedy: str


@dataclass(frozen=True, slots=True)
class Spending:
    """Holds the figures of one period, for either real or shadow requests. Lists have the costliest item first."""

    shadow: bool
    hours: Sequence[Hour]
    total: Totals
    models: Mapping[str, Totals]
    model_remedies: Mapping[str, str]
    sources: Sequence[SourceCost]
    conversations: Sequence[ConversationCost]

    def by_time(self, pattern: str = "%Y-%m-%d") -> dict[str, Totals]:
        """Returns the totals by local day, oldest first, or by whatever the `strftime` pattern tells apart."""
        return _summed(self.hours, lambda hour: dt.datetime.fromtimestamp(hour.start).strftime(pattern))


def timer_of(profiled: ProfiledRequest) -> str:
    """Returns `heartbeats` or `scheduled` for a turn that the agent's scheduler sent, and otherwise an empty string."""
    return next((name for name, patterns in _TIMERS.items() if begins(patterns, profiled.prompt)), "")


def spending_of(database: Database, row_key: str, since: float) -> list[Spending]:
    """Returns the real requests' report and the shadow ones', each if there are any, from the hour that holds `since`.

    With no workspace named, it counts every workspace that was served from this state, but no other tenant.
    """
    keys = list(readable_row_keys(row_key))
    if row_key == DEFAULT_TENANT:
        keys += [key for key in tenants_with_totals(database) if key.startswith(f"{DEFAULT_TENANT}:")]
    hours = sorted(hour for key in keys for hour in Traces(database, key).hours(since))
    reports = []
    for shadow in (False, True):
        if own := [hour for hour in hours if hour.shadow == shadow]:
            models = dict(sorted(_summed(own, lambda hour: hour.model).items(), key=lambda item: -item[1].total_sent))
            total = Totals.sum_of(list(models.values()))
            sources = _sources(by_source(database, keys, since, shadow=shadow), total)
            costliest = costliest_conversations(database, keys, since, LISTED_CONVERSATIONS, shadow=shadow)
            remedies = model_remedies({name: sums.total_sent for name, sums in models.items()})
            reports.append(Spending(shadow, own, total, models, remedies, sources, _conversations(costliest, total)))
    return reports


def _summed(hours: Iterable[Hour], key: Callable[[Hour], str]) -> dict[str, Totals]:
    groups: defaultdict[str, list[Totals]] = defaultdict(list)
    for hour in hours:
        groups[key(hour)].append(hour.totals)
    return {name: Totals.sum_of(group) for name, group in groups.items()}


def _sources(split: dict[str, tuple[float, float]], total: Totals) -> list[SourceCost]:
    """Lists the sources. What an earlier version recorded without a split is listed too, so that they add up."""
    known = [dollars for name, dollars in split.items() if name != OTHER]
    rest = total.total_direct - sum(each[0] for each in known), total.total_sent - sum(each[1] for each in known)
    if max(rest) > 1e-6 * total.total_sent + 1e-9:
        split = split | {OTHER: (max(0, rest[0]), max(0, rest[1]))}
    remedies = source_remedies({name: sent for name, (_, sent) in split.items()})
    costs = (SourceCost(name, *dollars, remedies.get(name, "")) for name, dollars in split.items())
    return sorted(costs, key=lambda cost: (-cost.sent, -cost.direct))


def _conversations(costliest: Sequence[ConversationTotals], total: Totals) -> list[ConversationCost]:
    large = largest({each.id: each.sent for each in costliest}, total.total_sent)

    def remedy(each: ConversationTotals) -> str:
        timers = {"heartbeats": each.heartbeats, "scheduled": each.scheduled}
        return conversation_remedy(each.sent, timers, each.tokens / each.requests) if each.id in large else ""

    return [ConversationCost(each, remedy(each)) for each in costliest]


def largest(dollars: Mapping[str, float], bill: float) -> list[str]:
    """Returns the names of the items that are large enough to come with a remedy."""
    names = sorted(dollars, key=lambda name: -dollars[name])[:_LARGEST]
    return [name for name in names if dollars[name] >= _SMALLEST_SHARE * bill > 0]


def label_of(source: str) -> str:
    return str(_SPENDING["sources"][source]["label"])


def about(source: str) -> str:
    return str(_SPENDING["sources"][source]["about"])


def source_remedies(dollars: Mapping[str, float]) -> dict[str, str]:
    return {name: _SPENDING["sources"][name].get("remedy", "") for name in largest(dollars, sum(dollars.values()))}


def model_remedies(dollars: Mapping[str, float]) -> dict[str, str]:
    """Returns the remedy for the model that cost the most."""
    return dict.fromkeys(largest(dollars, sum(dollars.values()))[:1], _SPENDING["remedies"]["model"])


def conversation_remedy(dollars: float, by_source: Mapping[str, float], tokens_a_request: float) -> str:
    """Returns the remedy for a conversation that timers mostly paid for, or that has grown long."""
    for timer in ("heartbeats", "scheduled"):
        if by_source.get(timer, 0) > dollars / 2:
            return f"{label_of(timer)} spent most of this. {_SPENDING['sources'][timer]['remedy']}"
    is_long = tokens_a_request >= _LONG_CONVERSATION_TOKENS
    return str(_SPENDING["remedies"]["long_conversation"]).format(tokens=tokens_a_request) if is_long else ""
