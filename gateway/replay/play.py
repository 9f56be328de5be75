"""Plays all conversations in order of their recorded times, and bills each request directly and through the gateway."""

import datetime as dt
import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from random import Random

from gateway.assemble.fold.stubs import names_in
from gateway.assemble.sizes import sizes_of
from gateway.billing.bill import Charge, split_bill
from gateway.billing.prices import Prices, prices_for
from gateway.errors import RequestError, TranscriptError
from gateway.replay.readers import files_in, loaders_of
from gateway.replay.report import PRESETS, Played, ReplayReport
from gateway.replay.requests import Openings, PromptCache, Requests, tokenizer_ratio
from gateway.replay.transcript import Loader, ModelCall, Transcript
from gateway.runtime.audit import scratch_database
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig, load_config
from gateway.runtime.flow import Flow
from gateway.runtime.rewrite import rewrite_request
from gateway.settings import Settings
from gateway.settings.server import Destination
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import CHAT
from gateway.wire.rawjson import dump
from gateway.wire.request import Turn, Usage

_MAX_NAMES = 30
# The modelled and recorded cache agree if they differ by less than this share of a request.
_SURPRISING_SHARE = 0.25


class Gateways(ExitStack):
    """Holds a gateway for each preset and workspace. Closing it deletes all that they stored."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        # Meaning search would download or call a model, and other sources may be servers.
        search = settings.search.model_copy(update={"meaning": False, "reranker": None, "sources": ()})
        server = settings.server.model_copy(update={"shadow": False})
        self._settings = settings.model_copy(update={"search": search, "server": server, "tenants": {}})
        self._owners = set(settings.owner)
        self._running: dict[tuple[str, Path | None], tuple[LoadedConfig, Random]] = {}

    def destination(self, call: ModelCall) -> Destination:
        """Returns the settings, with any prices of the user's own, of the server that would have got this call."""
        return self._caller(self._start("default", None)[0], call).destination(call.model)

    def rewrite(self, preset: str, workspace: Path | None, call: ModelCall, body: bytes) -> Flow:
        config, random = self._start(preset, workspace)
        now = dt.datetime.fromtimestamp(call.at).astimezone()
        rewritten = rewrite_request(self._caller(config, call), CHAT, body, now=now, random=random)
        senders = set(rewritten.context.profiled.audience.senders)
        # Before `gateway setup`, the settings list no owner. Whoever writes in a private chat is taken to be one.
        if rewritten.context.access.is_guest and not self._settings.owner and senders - self._owners:
            self._owners |= senders
            return self.rewrite(preset, workspace, call, body)
        return rewritten

    def _caller(self, config: LoadedConfig, call: ModelCall) -> Caller:
        providers, tenant = self._settings.upstream.providers, config.tenants[DEFAULT_TENANT]
        provider = next((each for each in providers if each.name == call.provider.lower()), None)
        # The workspace is the user's real one. A past "forget…" may read it, but not change it.
        tenant = replace(tenant.with_settings(owner=tuple(self._owners)), is_read_only=True)
        return Caller(config, tenant, {}, provider=provider)

    def _start(self, preset: str, workspace: Path | None) -> tuple[LoadedConfig, Random]:
        if (preset, workspace) not in self._running:
            database = self.enter_context(scratch_database())
            settings = self._settings.model_copy(update={"preset": preset, "workspace": workspace, "state": None})
            config = self.enter_context(closing(load_config(settings, database)))
            for opened in config.workspaces():
                opened.load()
            # A seed makes a replay repeatable. Each gateway needs its own, because ledger ids are drawn from it.
            self._running[preset, workspace] = config, Random(f"{preset} {len(self._running)}")
        return self._running[preset, workspace]


@dataclass
class Survey:
    since: float
    conversations: list[tuple[float, Loader]] = field(default_factory=list)
    """Holds the time of each conversation's first request, in order."""
    requests: int = 0
    skipped_lines: int = 0
    other_files: int = 0
    """Counts the files that are not transcripts."""
    problems: list[str] = field(default_factory=list)
    """Says which files could not be read, and why."""


def survey(paths: Sequence[Path], since: float = 0, on_file: Callable[[int, int], None] | None = None) -> Survey:
    """Finds the conversations with a request after `since`. It raises `TranscriptError` if there are none."""
    found, files = Survey(since), files_in(paths)
    seen = set[int]()
    earlier = 0
    for number, file in enumerate(files, 1):
        is_transcript = False
        try:
            for load in loaders_of(file):
                if transcript := load():
                    calls = [call for call in transcript.calls if call.at >= since]
                    is_transcript = True
                    earlier += len(transcript.calls) - len(calls)
                    found.skipped_lines += transcript.skipped
                    if new := [call for call in calls if call.key not in seen]:
                        seen.update(call.key for call in new)
                        found.conversations.append((new[0].at, load))
            found.other_files += not is_transcript
        except TranscriptError as error:
            found.problems.append(str(error))
        if on_file:
            on_file(number, len(files))
    if not seen:
        raise TranscriptError(_nothing_found(paths, found, earlier))
    found.requests = len(seen)
    found.conversations.sort(key=lambda each: each[0])
    return found


def _nothing_found(paths: Sequence[Path], found: Survey, earlier: int) -> str:
    if earlier:
        return f"All {earlier:,} requests in the transcripts are older than that. Give more --days, or leave it out."
    lines = ["No transcript with a reply from a model was found. These places were searched:"]
    lines += [f"  {path}" + ("" if path.exists() else " (does not exist)") for path in paths]
    if found.other_files or found.skipped_lines:
        lines.append(
            f"{found.other_files:,} file(s) are not transcripts in UTF-8, "
            f"and {found.skipped_lines:,} line(s) were cut off or foreign."
        )
    advice = "Give the folder or file that holds the transcripts of OpenClaw, nanobot or Hermes: gateway replay PATH"
    return "\n".join([*lines, *found.problems, advice])


@dataclass(frozen=True, slots=True)
class _OpenTranscript:
    transcript: Transcript
    requests: Requests
    workspace: Path | None
    """Names the folder that the gateway would search, if any."""
    calls: Iterator[ModelCall]


def play(
    found: Survey, settings: Settings, model: str = "", on_request: Callable[[], None] | None = None
) -> ReplayReport:
    """Replays what a survey found. `model` names the model of the transcripts that do not."""
    report = ReplayReport(
        skipped_lines=found.skipped_lines, other_files=found.other_files, problems=list(found.problems)
    )
    with Gateways(settings) as gateways:
        player = _Player(gateways, settings.workspace, model, report)
        for conversation, call in player.in_order(found):
            try:
                report.add(conversation.transcript, player.bill(conversation, call))
            except RequestError:
                report.skipped_requests += 1
            if on_request:
                on_request()
    return report


class _Player:
    def __init__(self, gateways: Gateways, workspace: Path | None, model: str, report: ReplayReport) -> None:
        self._gateways, self._workspace, self._model, self._report = gateways, workspace, model, report
        self._openings = Openings()
        self._caches = {side: PromptCache() for side in ("direct", *PRESETS)}

    def in_order(self, found: Survey) -> Iterator[tuple[_OpenTranscript, ModelCall]]:
        """Yields each call once, by time. A transcript is in memory only from its first request to its last."""
        waiting, due = found.conversations[::-1], list[tuple[float, int, ModelCall, _OpenTranscript]]()
        seen, order = set[int](), count()

        def queue_next(conversation: _OpenTranscript) -> None:
            if call := next(conversation.calls, None):
                heapq.heappush(due, (call.at, next(order), call, conversation))

        while waiting or due:
            if waiting and (not due or waiting[-1][0] <= due[0][0]):
                try:
                    if transcript := waiting.pop()[1]():
                        queue_next(self._opened(transcript, found.since))
                except TranscriptError as error:  # the agent moved the file after the survey
                    self._report.problems.append(str(error))
                continue
            _, _, call, conversation = heapq.heappop(due)
            if call.key not in seen:
                seen.add(call.key)
                yield conversation, call
            queue_next(conversation)

    def _opened(self, transcript: Transcript, since: float) -> _OpenTranscript:
        transcript.calls = [call if call.model else replace(call, model=self._model) for call in transcript.calls]
        workspace = self._workspace or transcript.workspace
        requests = Requests(transcript, workspace, self._openings, self._prices)
        calls = [call for call in transcript.calls if call.at >= since]
        if transcript.usage and calls and len(calls) == len(transcript.calls):
            self._report.recorded.dollars += _recorded(transcript.usage, self._prices(calls[0]))
        else:
            transcript.usage = None
        if not (workspace or transcript.system_prompt):
            self._report.without_workspace += 1
        searched = workspace if transcript.agent == "openclaw" else None
        return _OpenTranscript(transcript, requests, searched, iter(calls))

    def _prices(self, call: ModelCall) -> Prices:
        """Returns the prices of a call's model, with caching on."""
        destination = self._gateways.destination(call)
        prices = prices_for(destination, call.model, b"")
        return prices_for(destination, call.model, b'"cache_control"') if prices.needs_markers else prices

    def bill(self, conversation: _OpenTranscript, call: ModelCall) -> Played:
        body, reply = conversation.requests.body(call), CHAT.turn(call.reply.raw)
        rewrites = {preset: self._gateways.rewrite(preset, conversation.workspace, call, body) for preset in PRESETS}
        prices, request = rewrites["default"].context.prices, rewrites["default"].request
        written = call.usage.output if call.usage else reply.tokens * tokenizer_ratio(call.model)

        def charge(size: float, cached: float) -> Charge:
            for_input = prices.cost(size, cached) * prices.per_million / 1e6
            return Charge(size, cached, for_input, written * prices.output_per_million / 1e6)

        direct = charge(*self._caches["direct"].use(request, prices, call.at))
        sources = {}
        for preset, rewritten in rewrites.items():
            sent = charge(*self._caches[preset].use(CHAT.read(rewritten.body), prices, call.at))
            if restored := _restored_tokens(rewritten, reply):
                again = prices.cost(sent.tokens + restored, sent.tokens) * prices.per_million / 1e6
                sent = replace(sent, dollars_input=sent.dollars_input + again)
            as_it_came, sources[preset] = split_bill(
                sizes_of(rewritten.context, rewritten.plan), rewritten.context.prices, direct, sent
            )
            sources.setdefault("direct", as_it_came)
        recorded = _recorded(call.usage, prices) if call.usage else None
        surprise = _cache_surprise(call.usage, direct, prices) if call.usage else 0
        return Played(call.at, call.model, prices.is_assumed, direct.tokens, sources, recorded, surprise)


def _recorded(usage: Usage, prices: Prices) -> float:
    """Returns what a recorded usage costs at the same prices as the replay."""
    cached, written = usage.cached or 0, usage.written or 0
    weighted = usage.input - cached - written + prices.read * cached + prices.write * written
    return (weighted * prices.per_million + usage.output * prices.output_per_million) / 1e6


def _cache_surprise(usage: Usage, modelled: Charge, prices: Prices) -> float:
    """Returns the dollars that an unforeseen cache miss cost or, as a negative number, that an unforeseen hit saved."""
    share = modelled.cached / modelled.tokens - (usage.cached or 0) / usage.input
    price = (prices.write if usage.written or share < 0 else 1) - prices.read
    return share * usage.input * price * prices.per_million / 1e6 if abs(share) > _SURPRISING_SHARE else 0


def _restored_tokens(rewritten: Flow, reply: Turn) -> int:
    """Returns the size of the turn that the model would have had to restore, in an extra round, to make its calls.

    That is so if a call uses a path or an id which the gateway had folded out of view.
    """
    if not rewritten.plan.conversation.has_folds:
        return 0
    for name in (name for call in reply.calls for name in names_in(_unescaped(call.arguments))[:_MAX_NAMES]):
        wanted = dump(name)[1:-1]
        if wanted not in rewritten.body:
            holders = (turn for turn in reversed(rewritten.request.turns) if wanted in turn.raw)
            if holder := next(holders, None):
                return holder.tokens
    return 0


def _unescaped(arguments: str) -> str:
    return arguments.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
