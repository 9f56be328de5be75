"""Adds up a replay's bills, and renders them. A report holds no text of any conversation."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gateway.billing.bill import Charge
from gateway.billing.spending import (
    DAY,
    LISTED_CONVERSATIONS,
    about,
    conversation_remedy,
    label_of,
    largest,
    model_remedies,
    source_remedies,
)
from gateway.language.sentences import counted
from gateway.replay.transcript import Record
from gateway.server.inspector.rendering import render, style_sheet
from gateway.setup.agents import AGENTS

SIDES = {"direct": "Direct", "cautious": "With cautious", "default": "Through the gateway", "lean": "With lean"}
PRESETS = ("default", "cautious", "lean")
"""The presets, in the order in which the verdict prefers them."""
UNNAMED = "(not recorded)"
MISSES = "cache_misses"
# The modelled and recorded cache agree if they differ by less than this share of the input.
_SURPRISING_SHARE = 0.25
_WORTH_A_MENTION = 0.05
_UNCHANGED_SHARE = 0.005
# Running the gateway is worth the trouble if it saves this share of the bill, and this much a month.
_WORTHWHILE_SHARE, _WORTHWHILE_DOLLARS = 0.1, 2
_DAYS_FOR_A_RATE = 3
_MOST_COLUMNS = 45


@dataclass(frozen=True, slots=True)
class Origin:
    """Tells one conversation from the others."""

    agent: str
    id: str
    channel: str = field(compare=False)
    start: float = field(compare=False)


@dataclass(frozen=True, slots=True)
class Played:
    """Holds one request's bills."""

    origin: Origin
    at: float
    model: str
    is_estimate: bool
    """Is true if the model's price is not known."""
    direct: Charge
    sources: dict[str, dict[str, float]]
    """Holds the dollars by side, and then by source."""
    at_stake: Mapping[str, float]
    """Gives the dollars that each side would pay on top if it missed the cache."""


@dataclass
class Gaps:
    """Counts what a replay had to leave out."""

    lines: int = 0
    other_files: int = 0
    requests: int = 0
    without_workspace: int = 0
    """Counts the conversations whose workspace was not found."""
    problems: list[str] = field(default_factory=list)
    """Says which files could not be read, and why."""
    warnings: list[str] = field(default_factory=list)
    """Says which files may have been misread."""


@dataclass
class Sums:
    requests: int = 0
    tokens: float = 0
    """Counts the input tokens of the direct requests."""
    first: float = float("inf")
    last: float = 0
    is_estimate: bool = False
    dollars: dict[str, float] = field(default_factory=lambda: dict.fromkeys(SIDES, 0.0))
    sources: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Splits the direct bill."""

    def add(self, played: Played) -> None:
        self.requests += 1
        self.tokens += played.direct.tokens
        self.first, self.last = min(self.first, played.at), max(self.last, played.at)
        self.is_estimate |= played.is_estimate
        for side, sources in played.sources.items():
            self.dollars[side] += sum(sources.values())
        for source, dollars in played.sources["direct"].items():
            self.sources[source] += dollars


@dataclass
class Comparison:
    """Sets a figure that the transcripts record beside the modelled one for the same requests."""

    requests: int = 0
    recorded: float = 0
    modelled: float = 0

    def add(self, requests: int, recorded: float, modelled: float) -> None:
        if recorded:
            self.requests += requests
            self.recorded += recorded
            self.modelled += modelled

    @property
    def gap(self) -> str:
        error = self.modelled / self.recorded - 1
        return f"{abs(error):.1%} {'above' if error > 0 else 'below'}"


@dataclass(frozen=True, slots=True)
class BillRow:
    """Holds one line of a split: a source, a day, a model or a conversation."""

    name: str
    label: str
    dollars: Mapping[str, float]
    requests: int | None = None
    is_estimate: bool = False
    about: str = ""
    remedy: str = ""

    @property
    def highest(self) -> float:
        return max(self.dollars.values())


@dataclass
class ReplayReport:
    gaps: Gaps
    total: Sums = field(default_factory=Sums)
    cost: Comparison = field(default_factory=Comparison)
    input: Comparison = field(default_factory=Comparison)
    late_hits: int = 0
    """Counts the requests that hit the cache where the replay expected a miss."""
    _sources: defaultdict[str, dict[str, float]] = field(
        default_factory=lambda: defaultdict(lambda: dict.fromkeys(SIDES, 0.0))
    )
    _days: defaultdict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))
    _models: defaultdict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))
    _conversations: defaultdict[Origin, Sums] = field(default_factory=lambda: defaultdict(Sums))

    def add(self, group: Sequence[Played], record: Record | None) -> None:
        """Adds some requests, with what the agent recorded for them together."""
        if record:
            self._compare(group, record)
        for played in group:
            day = self._days[f"{dt.datetime.fromtimestamp(played.at):%Y-%m-%d}"]
            for sums in (self.total, day, self._models[played.model or UNNAMED], self._conversations[played.origin]):
                sums.add(played)
            for side, sources in played.sources.items():
                for source, dollars in sources.items():
                    self._sources[source][side] += dollars

    def _compare(self, group: Sequence[Played], record: Record) -> None:
        """Bills a recorded cache miss to every side, since nothing shows that the gateway would have been spared it."""
        usage, tokens = record.usage, sum(played.direct.tokens for played in group)
        expected = sum(played.direct.cached for played in group) / tokens
        missed = 0 if usage.cached is None else expected - usage.cached / usage.input
        if missed > _SURPRISING_SHARE:
            for played in group:
                for side, dollars in played.at_stake.items():
                    played.sources[side][MISSES] = dollars * missed / expected
        elif missed < -_SURPRISING_SHARE:
            self.late_hits += len(group)
        self.input.add(len(group), usage.input, tokens)
        self.cost.add(len(group), record.dollars, sum(sum(played.sources["direct"].values()) for played in group))

    @property
    def agents(self) -> list[str]:
        found = {origin.agent for origin in self._conversations}
        return [agent.title for name, agent in AGENTS.items() if name in found]

    @property
    def unknown_models(self) -> list[str]:
        return sorted(name for name, sums in self._models.items() if sums.is_estimate)

    def headline(self) -> str:
        first, last = (f"{dt.datetime.fromtimestamp(time):%Y-%m-%d}" for time in (self.total.first, self.total.last))
        period = f"on {first}" if first == last else f"from {first} to {last}"
        counts = f"{counted(self.total.requests, 'request')} in {counted(len(self._conversations), 'conversation')}"
        return f"{counts} ({', '.join(self.agents)}), {period}."

    def guess(self) -> str:
        """Says how much of the bill rests on a guessed price, if any does."""
        if not self.unknown_models:
            return ""
        guessed = sum(self._models[name].dollars["direct"] for name in self.unknown_models)
        remedy = "Give --model NAME" if self.unknown_models == [UNNAMED] else "Set upstream.prices.per_million"
        return (
            f"No price is known for {', '.join(self.unknown_models)}, so "
            f"{guessed / (self.total.dollars['direct'] or 1):.0%} of this bill is a guess, marked ~. {remedy}."
        )

    def saved(self, side: str) -> float:
        return self.total.dollars["direct"] - self.total.dollars[side]

    def share(self, side: str) -> float:
        """Returns a side's bill as a share of the direct one."""
        direct = self.total.dollars["direct"]
        return self.total.dollars[side] / direct if direct else 1.0

    @property
    def _days_covered(self) -> float:
        return (self.total.last - self.total.first) / DAY

    def a_month(self, side: str) -> float | None:
        """Returns what 30 days would cost at this rate, if the transcripts cover enough days to say."""
        if self._days_covered < _DAYS_FOR_A_RATE:
            return None
        return self.total.dollars[side] * 30 / self._days_covered

    def worthwhile_preset(self) -> str | None:
        """Returns the first preset that saves enough, both as a share and in dollars."""
        months = max(self._days_covered, _DAYS_FOR_A_RATE) / 30
        for preset in PRESETS:
            if 1 - self.share(preset) >= _WORTHWHILE_SHARE and self.saved(preset) >= _WORTHWHILE_DOLLARS * months:
                return preset
        return None

    def verdict(self) -> str:
        """Says whether the gateway is worth running for its saving alone."""
        preset = self.worthwhile_preset()
        side = preset or "default"
        change = f"{abs(1 - self.share(side)):.0%} ({money(abs(self.saved(side)), self.total.is_estimate)})"
        if preset == "default":
            return f"Worth it for you: the gateway would have saved {change}. To start, run `gateway setup`."
        if preset:
            return f"Worth it for you only with `preset: {preset}`, which would have saved {change}."
        if not self.total.dollars["direct"]:
            return "Not worth it for you: these models are free, so there is nothing to save."
        if abs(1 - self.share(side)) < _UNCHANGED_SHARE:
            return "Not worth it for you: the bill would have been about the same."
        if self.saved(side) < 0:
            return f"Not worth it for you: the gateway would have cost {change} more than going direct."
        text = f"Not worth it for you: the gateway would have saved only {change}"
        if 1 - self.share(side) < _WORTHWHILE_SHARE:
            return f"{text}."
        if self._days_covered < _DAYS_FOR_A_RATE:
            return f"Too early to tell: the gateway would have saved {change}. Try again after {_DAYS_FOR_A_RATE} days."
        return f"{text}, which is under ${_WORTHWHILE_DOLLARS} a month."

    def sources(self) -> list[BillRow]:
        remedies = source_remedies(self.total.sources)
        rows = (
            BillRow(name, label_of(name), dollars, about=about(name), remedy=remedies.get(name, ""))
            for name, dollars in self._sources.items()
        )
        return sorted(rows, key=_costliest_first)

    def days(self) -> list[BillRow]:
        return [_row(day, sums) for day, sums in sorted(self._days.items())]

    def models(self) -> list[BillRow]:
        remedies = model_remedies({name: sums.dollars["direct"] for name, sums in self._models.items()})
        rows = (_row(name, sums, remedy=remedies.get(name, "")) for name, sums in self._models.items())
        return sorted(rows, key=_costliest_first)

    def conversations(self) -> list[BillRow]:
        """Returns the conversations that cost the most."""
        costliest = sorted(self._conversations.items(), key=lambda item: -item[1].dollars["direct"])
        listed = dict(costliest[:LISTED_CONVERSATIONS])
        bills = {origin.id: sums.dollars["direct"] for origin, sums in listed.items()}
        large, labels = largest(bills, self.total.dollars["direct"]), Counter(map(_label, listed))
        rows = []
        for origin, sums in listed.items():
            size, label = sums.tokens / sums.requests, _label(origin)
            if labels[label] > 1:
                label += f" ({origin.id})"
            remedy = conversation_remedy(bills[origin.id], sums.sources, size) if origin.id in large else ""
            details = f"{origin.id}, with {size:,.0f} tokens a request on average."
            rows.append(replace(_row(origin.id, sums, details, remedy), label=label))
        return rows

    def nearness(self) -> str:
        """Gives the cost that the transcripts themselves record, and says how near the model comes to their figures."""
        text = "These transcripts record no cost, so all bills are at list prices, which a subscription does not pay."
        if self.cost.requests:
            which = "" if self.cost.requests == self.total.requests else f" for {self.cost.requests:,} of the requests"
            text = f"The transcripts record {money(self.cost.recorded)}{which}"
            text += f", and the modelled direct bill is {self.cost.gap} that."
        if self.input.requests:
            text += f" The modelled input is {self.input.gap} the tokens that they record."
        if self.late_hits > _WORTH_A_MENTION * self.input.requests:
            text += (
                f" The cache outlived its listed lifetime on {counted(self.late_hits, 'request')}, so the saving may"
                " be too high. Set upstream.prices.lifetime to model that."
            )
        return text

    def notes(self) -> Iterator[str]:
        """Yields what was left out. No note names a file."""
        if self.gaps.without_workspace:
            count = counted(self.gaps.without_workspace, "conversation")
            yield f"No workspace was found for {count}, so memory is counted as instructions. Give --workspace DIR."
        skipped = {
            "cut-off or foreign line": self.gaps.lines,
            "unrelated file": self.gaps.other_files,
            "unreadable file": len(self.gaps.problems),
            "oversized request": self.gaps.requests,
        }
        if any(skipped.values()):
            yield f"Skipped: {', '.join(counted(count, what) for what, count in skipped.items() if count)}."

    def as_json(self) -> dict[str, object]:
        def listed(key: str, rows: list[BillRow]) -> list[dict[str, object]]:
            return [
                {key: row.name, "label": row.label, "dollars": row.dollars, "remedy": row.remedy}
                | ({} if row.requests is None else {"requests": row.requests, "estimate": row.is_estimate})
                for row in rows
            ]

        recorded = {"requests": self.cost.requests, "dollars": self.cost.recorded, "modelled": self.cost.modelled}
        return {
            "agents": self.agents,
            "first": _timestamp(self.total.first),
            "last": _timestamp(self.total.last),
            "requests": self.total.requests,
            "conversation_count": len(self._conversations),
            "dollars": self.total.dollars,
            "shares": {preset: self.share(preset) for preset in PRESETS},
            "estimate": self.total.is_estimate,
            "unknown_models": self.unknown_models,
            "recorded": recorded if self.cost.requests else None,
            "worth_it": self.worthwhile_preset() is not None,
            "verdict": self.verdict(),
            "sources": listed("source", self.sources()),
            "days": listed("day", self.days()),
            "models": listed("model", self.models()),
            "conversations": listed("conversation", self.conversations()),
            "without_workspace": self.gaps.without_workspace,
            "skipped": {
                "lines": self.gaps.lines,
                "other_files": self.gaps.other_files,
                "unreadable_files": len(self.gaps.problems),
                "requests": self.gaps.requests,
            },
        }


def money(dollars: float, is_estimate: bool = False) -> str:
    decimals = 4 if 0 < dollars < 0.1 else 2
    return f"{'~' * is_estimate}${dollars:,.{decimals}f}"


def _label(origin: Origin) -> str:
    return f"{dt.datetime.fromtimestamp(origin.start):%Y-%m-%d %H:%M}, {origin.channel or AGENTS[origin.agent].title}"


def _row(name: str, sums: Sums, about: str = "", remedy: str = "") -> BillRow:
    return BillRow(name, name, sums.dollars, sums.requests, sums.is_estimate, about, remedy)


def _timestamp(seconds: float) -> str:
    return dt.datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _costliest_first(row: BillRow) -> tuple[float, float]:
    return -row.dollars["direct"], -row.dollars["default"]


def page_of(report: ReplayReport) -> str:
    days = report.days()
    step, columns = _columns(days)
    return render("replay", report=report, sides=SIDES, days=days, step=step, columns=columns, style=style_sheet())


def _columns(days: Sequence[BillRow]) -> tuple[int, list[BillRow]]:
    """Returns how many days each column of the chart covers, and the columns by their first day, with no gaps."""
    first, last = (dt.date.fromisoformat(row.name) for row in (days[0], days[-1]))
    length = (last - first).days + 1
    step = next((step for step in (1, 7) if length <= step * _MOST_COLUMNS), -(-length // _MOST_COLUMNS))
    columns = [dict.fromkeys(SIDES, 0.0) for _ in range(0, length, step)]
    for row in days:
        for side, dollars in row.dollars.items():
            columns[(dt.date.fromisoformat(row.name) - first).days // step][side] += dollars
    names = (str(first + dt.timedelta(day)) for day in range(0, length, step))
    return step, [BillRow(name, name, column) for name, column in zip(names, columns, strict=True)]
