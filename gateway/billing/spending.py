"""Reports where a tenant's money went, and why a week lost some, for `gateway stats`, `doctor` and the inspector."""

import datetime as dt
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from gateway.resources import load_data
from gateway.settings import Settings
from gateway.state import Database
from gateway.state.locations import DEFAULT_TENANT, readable_row_keys
from gateway.state.spending import ConversationTotals, by_source, costliest_conversations
from gateway.state.traces import Hour, Totals, Traces, tenants_with_totals
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Reply
from gateway.wire.senders import begins

DAY = 86400
LISTED_CONVERSATIONS = 10
OUTPUT = "output"
COLD_CACHE = "cold_cache"
TOO_SHORT = "too_short"
OTHER = "other"
MEMORY_TOOLS = "memory_tools"
RESTORING = "restoring"
_SPENDING = load_data("spending")
_RESTORE = load_data("fold")["tool"]["name"]
_TIMERS = {
    name: [re.compile(f"{_SPENDING['events']}(?:{pattern})") for pattern in source["begins"]]
    for name, source in _SPENDING["sources"].items()
    if "begins" in source
}
# An item comes with its remedy if it is among the largest of its list, and is at least this share of the bill.
_LARGEST, _SMALLEST_SHARE = 3, 0.1
_LONG_CONVERSATION_TOKENS = 40_000
# The direct bill is an estimate, so a loss counts only beyond this share of it, and beyond a cent.
_TOLERATED_SHARE, _TOLERATED_DOLLARS = 0.02, 0.01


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


@dataclass(frozen=True, slots=True)
class Loss:
    """Says what the last week cost beyond direct, why, and what to change."""

    dollars: float
    cause: str
    headline: str
    why: str
    cure: str
    is_open: bool
    """Is false if nothing needs doing: the loss is the price of memory, or its cure is already in the settings."""

    @property
    def advice(self) -> str:
        return f"{self.why} {self.cure}"


def source_of_round(hidden: Reply) -> str:
    """Returns the source that pays for a reply which the client never saw, and for sending its results back."""
    return RESTORING if any(call.name == _RESTORE for call in hidden.calls) else MEMORY_TOOLS


def timer_of(profiled: ProfiledRequest) -> str:
    """Returns `heartbeats` or `scheduled` for a turn that the agent's scheduler sent, and otherwise an empty string."""
    return next((name for name, patterns in _TIMERS.items() if begins(patterns, profiled.prompt)), "")


def _keys_of(database: Database, row_key: str) -> list[str]:
    """Returns a tenant's keys. With no workspace named, they are those of every workspace served from this state."""
    keys = list(readable_row_keys(row_key))
    if row_key == DEFAULT_TENANT:
        keys += [key for key in tenants_with_totals(database) if key.startswith(f"{DEFAULT_TENANT}:")]
    return keys


def spending_of(database: Database, row_key: str, since: float) -> list[Spending]:
    """Returns the reports of the real and the shadow requests, where there are any, from the hour of `since` on."""
    keys = _keys_of(database, row_key)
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


def weeks_loss(database: Database, row_key: str, settings: Settings, now: float) -> Loss | None:
    """Returns the loss of a tenant's real requests over the last seven days, or None if they made none."""
    keys, since = _keys_of(database, row_key), now - 7 * DAY
    hours = [hour for key in keys for hour in Traces(database, key).hours(since) if not hour.shadow]
    total = Totals.sum_of([Totals(), *(hour.totals for hour in hours)])
    lost = total.total_sent - total.total_direct
    tolerated = max(_TOLERATED_SHARE * total.total_direct, _TOLERATED_DOLLARS)
    if lost <= tolerated:
        return None
    share = f" ({lost / total.total_direct:.0%})" if lost < 10 * total.total_direct else ""
    headline = f"In the last 7 days the gateway cost ${lost:,.2f}{share} more than going direct."
    if total.total_sent - total.total_whole <= tolerated:
        given = _SPENDING["given_memory"]
        why = given["why"].format(whole=f"${total.total_whole - total.total_direct:,.2f}")
        return Loss(lost, "given_memory", headline, f"The cause is {why}.", given["cure"], is_open=False)
    excess = _excess_by_cause(by_source(database, keys, since, shadow=False), total)
    main, *others = sorted(excess, key=lambda cause: -excess[cause])
    if excess[main] <= total.total_sent - total.total_whole - sum(excess.values()):
        why = "Its cause is not known, because these requests' costs are not split by source."
        return Loss(lost, OTHER, headline, why, "`server.shadow: true` sends every request as it came.", is_open=True)
    why = f"The main cause, at ${excess[main]:,.2f}, is {_SPENDING['losses'][main]['why']}."
    # A cure also gives up a saving, so it must end each other cause that would then be a loss by itself.
    others = [cause for cause in others if excess[cause] > _TOLERATED_SHARE * total.total_whole]
    if cure := _cure([main, *others], settings):
        return Loss(lost, main, headline, why, cure, is_open=True)
    return Loss(lost, main, headline, why, "The settings against this are already in place.", is_open=False)


def _excess_by_cause(split: Mapping[str, tuple[float, float]], total: Totals) -> dict[str, float]:
    """Returns what each cause cost beyond direct, leaving out the files that were given to requests without any."""
    beyond = defaultdict(float, {source: sent - direct for source, (direct, sent) in split.items()})
    excess = {cause: sum(beyond[name] for name in each["sources"]) for cause, each in _SPENDING["losses"].items()}
    excess["folding" if total.tokens_folded else "system_prompt"] += sum(beyond[name] for name in _SPENDING["history"])
    given = total.total_whole - total.total_direct
    in_instructions = min(given, max(0, excess["system_prompt"]))
    excess["system_prompt"] -= in_instructions
    excess["snippets"] -= given - in_instructions
    return excess


def _cure(causes: Sequence[str], settings: Settings) -> str:
    """Names the settings that end these causes and are not yet in place, and what is given up with them."""
    lines, prices = list[str](), []
    for cause in causes:
        loss = _SPENDING["losses"][cause]
        for key, value in loss["set"].items():
            line = f"`{key}: {value if isinstance(value, str) else json.dumps(value)}`"
            if json.dumps(attrgetter(key)(settings)) != json.dumps(value) and line not in lines:
                lines.append(line)
                prices.append(loss["then"])
    if not lines:
        return ""
    return f"To end the loss, set {', '.join(lines)}. {' '.join(dict.fromkeys(prices))}"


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
