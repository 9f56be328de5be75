"""Adds up a replay's bills, and renders them. A report holds no text of any conversation."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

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
from gateway.replay.transcript import Transcript
from gateway.server.inspector.rendering import render, style_sheet
from gateway.setup.agents import AGENTS

PRESETS = ("default", "lean")
SIDES = ("direct", *PRESETS)
UNNAMED = "(not recorded)"
# A cause of the gap between the modelled and recorded bills is named if it explains this share of the bill.
_WORTH_A_MENTION = 0.05
_DAYS_FOR_A_RATE = 3
_MOST_COLUMNS = 45


@dataclass(frozen=True, slots=True)
class Played:
    """Holds one request's bills."""

    at: float
    model: str
    is_estimate: bool
    """Is true if the model's price is not known."""
    tokens: float
    sources: Mapping[str, Mapping[str, float]]
    """Holds the dollars by side, and then by source."""
    recorded: float | None
    cache_surprise: float
    """Gives the dollars by which an unforeseen cache miss, or hit, moved the recorded bill."""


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
        self.tokens += played.tokens
        self.first, self.last = min(self.first, played.at), max(self.last, played.at)
        self.is_estimate |= played.is_estimate
        for side, sources in played.sources.items():
            self.dollars[side] += sum(sources.values())
        for source, dollars in played.sources["direct"].items():
            self.sources[source] += dollars


@dataclass
class Recorded:
    """Compares the recorded usage, at the replay's prices, with the modelled direct bill of the same requests."""

    requests: int = 0
    dollars: float = 0
    modelled: float = 0
    misses: int = 0
    """Counts the requests that missed the cache where the replay expected a hit."""
    misses_dollars: float = 0
    hits: int = 0
    """Counts the requests that hit the cache where the replay expected a miss."""
    hits_dollars: float = 0

    def add(self, played: Played) -> None:
        self.requests += 1
        self.dollars += played.recorded or 0
        self.modelled += sum(played.sources["direct"].values())
        self.misses += played.cache_surprise > 0
        self.hits += played.cache_surprise < 0
        self.misses_dollars += max(0, played.cache_surprise)
        self.hits_dollars += max(0, -played.cache_surprise)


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


@dataclass
class ReplayReport:
    skipped_lines: int = 0
    other_files: int = 0
    problems: list[str] = field(default_factory=list)
    skipped_requests: int = 0
    without_workspace: int = 0
    """Counts the conversations whose workspace was not found."""
    total: Sums = field(default_factory=Sums)
    recorded: Recorded = field(default_factory=Recorded)
    _sources: defaultdict[str, dict[str, float]] = field(
        default_factory=lambda: defaultdict(lambda: dict.fromkeys(SIDES, 0.0))
    )
    _days: defaultdict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))
    _models: defaultdict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))
    _conversations: defaultdict[tuple[str, str], Sums] = field(default_factory=lambda: defaultdict(Sums))

    def add(self, transcript: Transcript, played: Played) -> None:
        day = self._days[f"{dt.datetime.fromtimestamp(played.at):%Y-%m-%d}"]
        conversation = self._conversations[transcript.agent, transcript.id]
        for sums in (self.total, day, self._models[played.model or UNNAMED], conversation):
            sums.add(played)
        for side, sources in played.sources.items():
            for source, dollars in sources.items():
                self._sources[source][side] += dollars
        if played.recorded is not None or transcript.usage:
            self.recorded.add(played)

    @property
    def conversation_count(self) -> int:
        return len(self._conversations)

    @property
    def agents(self) -> list[str]:
        found = {agent for agent, _ in self._conversations}
        return [agent.title for name, agent in AGENTS.items() if name in found]

    @property
    def unknown_models(self) -> list[str]:
        return sorted(name for name, sums in self._models.items() if sums.is_estimate)

    def headline(self) -> str:
        first, last = (f"{dt.datetime.fromtimestamp(time):%Y-%m-%d}" for time in (self.total.first, self.total.last))
        period = f"on {first}" if first == last else f"from {first} to {last}"
        counts = f"{counted(self.total.requests, 'request')} in {counted(self.conversation_count, 'conversation')}"
        return f"{counts} ({', '.join(self.agents)}), {period}."

    def share(self, side: str) -> float:
        """Returns a side's bill as a share of the direct one."""
        direct = self.total.dollars["direct"]
        return self.total.dollars[side] / direct if direct else 1.0

    def a_month(self, side: str) -> float | None:
        """Returns what 30 days would cost at this rate, if the transcripts cover enough days to say."""
        days = (self.total.last - self.total.first) / DAY
        return self.total.dollars[side] * 30 / days if days >= _DAYS_FOR_A_RATE else None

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
        listed = {name: sums for (_, name), sums in costliest[:LISTED_CONVERSATIONS]}
        large = largest({name: sums.dollars["direct"] for name, sums in listed.items()}, self.total.dollars["direct"])
        rows = []
        for name, sums in listed.items():
            size = sums.tokens / sums.requests
            remedy = conversation_remedy(sums.dollars["direct"], sums.sources, size) if name in large else ""
            start = f"From {dt.datetime.fromtimestamp(sums.first):%Y-%m-%d %H:%M}"
            rows.append(_row(name, sums, f"{start}, with {size:,.0f} tokens a request on average.", remedy))
        return rows

    def nearness(self) -> str:
        """Says how near the modelled direct bill comes to the recorded one."""
        recorded = self.recorded
        if not (recorded.requests and recorded.dollars):
            return "These transcripts record no cost, so the modelled direct bill could not be checked."
        error = recorded.modelled / recorded.dollars - 1
        which = ""
        if recorded.requests != self.total.requests:
            which = f" for {counted(recorded.requests, 'request')} with usage"
        text = (
            f"The modelled direct bill{which}, ${recorded.modelled:,.2f}, is {abs(error):.1%} "
            f"{'above' if error > 0 else 'below'} the recorded one, ${recorded.dollars:,.2f}."
        )
        if recorded.misses_dollars > _WORTH_A_MENTION * recorded.dollars:
            text += (
                f" The recorded one includes ${recorded.misses_dollars:,.2f} for {counted(recorded.misses, 'request')}"
                " that missed a cache which should have been warm. The usual causes are a system prompt that changes"
                " during a conversation, and a provider that does not cache."
            )
        if recorded.hits_dollars > _WORTH_A_MENTION * recorded.dollars:
            text += (
                f" The cache outlived its listed lifetime on {counted(recorded.hits, 'request')}, which saved"
                f" ${recorded.hits_dollars:,.2f}. Set upstream.prices.lifetime to model that."
            )
        return text

    def notes(self) -> Iterator[str]:
        """Yields what was estimated or left out. No note names a file."""
        if self.unknown_models:
            remedy = "Give --model NAME" if self.unknown_models == [UNNAMED] else "Set upstream.prices.per_million"
            yield f"No price is known for {', '.join(self.unknown_models)}, so figures with ~ are estimates. {remedy}."
        if self.without_workspace:
            count = counted(self.without_workspace, "conversation")
            yield f"No workspace was found for {count}, so memory is counted as instructions. Give --workspace DIR."
        skipped = {
            "cut-off or foreign line": self.skipped_lines,
            "unrelated file": self.other_files,
            "unreadable file": len(self.problems),
            "oversized request": self.skipped_requests,
        }
        if any(skipped.values()):
            yield f"Skipped: {', '.join(counted(count, what) for what, count in skipped.items() if count)}."

    def as_json(self) -> dict[str, object]:
        def listed(key: str, rows: list[BillRow]) -> list[dict[str, object]]:
            return [
                {key: row.name, "dollars": row.dollars, "remedy": row.remedy}
                | ({} if row.requests is None else {"requests": row.requests, "estimate": row.is_estimate})
                for row in rows
            ]

        return {
            "agents": self.agents,
            "first": _timestamp(self.total.first),
            "last": _timestamp(self.total.last),
            "requests": self.total.requests,
            "conversation_count": self.conversation_count,
            "dollars": self.total.dollars,
            "shares": {preset: self.share(preset) for preset in PRESETS},
            "estimate": self.total.is_estimate,
            "unknown_models": self.unknown_models,
            "recorded": vars(self.recorded) if self.recorded.requests else None,
            "sources": listed("source", self.sources()),
            "days": listed("day", self.days()),
            "models": listed("model", self.models()),
            "conversations": listed("conversation", self.conversations()),
            "without_workspace": self.without_workspace,
            "skipped": {
                "lines": self.skipped_lines,
                "other_files": self.other_files,
                "unreadable_files": len(self.problems),
                "requests": self.skipped_requests,
            },
        }


def _row(name: str, sums: Sums, about: str = "", remedy: str = "") -> BillRow:
    return BillRow(name, name, sums.dollars, sums.requests, sums.is_estimate, about, remedy)


def _timestamp(seconds: float) -> str:
    return dt.datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _costliest_first(row: BillRow) -> tuple[float, float]:
    return -row.dollars["direct"], -row.dollars["default"]


def page_of(report: ReplayReport) -> str:
    days = report.days()
    step, columns = _columns(days)
    return render("replay", report=report, days=days, step=step, columns=columns, style=style_sheet())


def _columns(days: Sequence[BillRow]) -> tuple[int, dict[str, Mapping[str, float]]]:
    """Returns how many days each column of the chart covers, and the columns by their first day, with no gaps."""
    first, last = (dt.date.fromisoformat(row.name) for row in (days[0], days[-1]))
    length = (last - first).days + 1
    step = next((step for step in (1, 7) if length <= step * _MOST_COLUMNS), -(-length // _MOST_COLUMNS))
    columns = [dict.fromkeys(SIDES, 0.0) for _ in range(0, length, step)]
    for row in days:
        for side, dollars in row.dollars.items():
            columns[(dt.date.fromisoformat(row.name) - first).days // step][side] += dollars
    return step, {str(first + dt.timedelta(number * step)): column for number, column in enumerate(columns)}
