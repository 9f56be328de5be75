"""Plays all conversations in order of their recorded times, and bills each request directly and through the gateway."""

import datetime as dt
import gc
import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from random import Random

from gateway import cache
from gateway.assemble.fold.stubs import names_in
from gateway.assemble.sizes import sizes_of
from gateway.billing.bill import Charge, split_bill
from gateway.billing.prices import Prices, prices_for
from gateway.errors import RequestError, TranscriptError
from gateway.replay.readers import files_in, loaders_of
from gateway.replay.report import PRESETS, SIDES, Gaps, Origin, Played, ReplayReport
from gateway.replay.requests import Openings, PromptCache, Requests, tokenizer_ratio
from gateway.replay.transcript import Loader, ModelCall, Record, Transcript
from gateway.runtime.audit import scratch_database
from gateway.runtime.auth import Caller
from gateway.runtime.config import LoadedConfig, load_config
from gateway.runtime.flow import Flow
from gateway.runtime.rewrite import rewrite_request
from gateway.settings import Settings
from gateway.settings.server import Destination
from gateway.state.locations import DEFAULT_TENANT
from gateway.wire import CHAT
from gateway.wire.rawjson import dump, unescaped
from gateway.wire.request import Request, Turn

_MAX_NAMES = 30
# Every preset's version of a conversation must fit in the cache at once, or each request parses all its turns again.
_CACHE_MEGABYTES = 128
_TIMERS = {"cron": "scheduled", "dream": "scheduled", "heartbeat": "heartbeats"}


class Gateways(ExitStack):
    """Holds a gateway for each preset and workspace. Closing it deletes all that they stored."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.callback(cache.set_budget, cache.budget() // cache.MEGABYTE)
        cache.set_budget(max(settings.server.cache_megabytes, _CACHE_MEGABYTES))
        self.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(20_000)  # as in the server: a request makes thousands of objects, and next to no cycles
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
    gaps: Gaps = field(default_factory=Gaps)


def survey(paths: Sequence[Path], since: float = 0, on_file: Callable[[int, int], None] | None = None) -> Survey:
    """Finds the conversations with a request after `since`. It raises `TranscriptError` if there are none."""
    found, files = Survey(since), files_in(paths)
    seen = set[int]()
    earlier = 0
    for number, file in enumerate(files, 1):
        is_transcript = False
        try:
            for load in loaders_of(file, found.gaps.warnings.append):
                if transcript := load():
                    calls = [call for call in transcript.calls if call.at >= since]
                    is_transcript = True
                    earlier += len(transcript.calls) - len(calls)
                    found.gaps.lines += transcript.skipped
                    if new := [call for call in calls if call.key not in seen]:
                        seen.update(call.key for call in new)
                        found.conversations.append((new[0].at, load))
            found.gaps.other_files += not is_transcript
        except TranscriptError as error:
            found.gaps.problems.append(str(error))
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
    if found.gaps.other_files or found.gaps.lines:
        lines.append(
            f"{found.gaps.other_files:,} file(s) are not transcripts in UTF-8, "
            f"and {found.gaps.lines:,} line(s) were cut off or foreign."
        )
    advice = "Give the folder or file that holds the transcripts of OpenClaw, nanobot or Hermes: gateway replay PATH"
    return "\n".join([*lines, *found.gaps.warnings, *found.gaps.problems, advice])


@dataclass(frozen=True, slots=True)
class _OpenTranscript:
    origin: Origin
    requests: Requests
    workspace: Path | None
    """Names the folder that the gateway would search, if any."""
    calls: Iterator[ModelCall]


def play(
    found: Survey, settings: Settings, model: str = "", on_request: Callable[[], None] | None = None
) -> ReplayReport:
    """Replays what a survey found. `model` names the model of the transcripts that do not."""
    report = ReplayReport(found.gaps)
    # The requests that share a record can be compared with it only once all have been played.
    groups: defaultdict[Record | None, list[Played]] = defaultdict(list)
    with Gateways(settings) as gateways:
        player = _Player(gateways, settings.workspace, model, found.gaps)
        for conversation, call in player.in_order(found):
            try:
                groups[call.record].append(player.bill(conversation, call))
            except RequestError:
                found.gaps.requests += 1
            if not call.record or len(groups[call.record]) == call.record.calls:
                report.add(groups.pop(call.record, []), call.record)
            if on_request:
                on_request()
    for group in groups.values():
        report.add(group, None)
    return report


class _Player:
    def __init__(self, gateways: Gateways, workspace: Path | None, model: str, gaps: Gaps) -> None:
        self._gateways, self._workspace, self._model, self._gaps = gateways, workspace, model, gaps
        self._openings = Openings()
        self._caches = {side: PromptCache() for side in SIDES}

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
                    transcript = waiting.pop()[1]()
                    if transcript and transcript.calls:
                        queue_next(self._opened(transcript, found.since))
                except TranscriptError as error:  # the agent moved the file after the survey
                    self._gaps.problems.append(str(error))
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
        if not (workspace or transcript.system_prompt):
            self._gaps.without_workspace += 1
        origin = Origin(transcript.agent, transcript.id, transcript.channel, transcript.calls[0].at)
        searched = workspace if transcript.agent == "openclaw" else None
        return _OpenTranscript(origin, requests, searched, (call for call in transcript.calls if call.at >= since))

    def _prices(self, call: ModelCall) -> Prices:
        """Returns the prices of a call's model, with caching on."""
        destination = self._gateways.destination(call)
        prices = prices_for(destination, call.model, b"")
        return prices_for(destination, call.model, b'"cache_control"') if prices.needs_markers else prices

    def bill(self, conversation: _OpenTranscript, call: ModelCall) -> Played:
        body, reply = conversation.requests.body(call), CHAT.turn(call.reply.raw)
        rewrites = {preset: self._gateways.rewrite(preset, conversation.workspace, call, body) for preset in PRESETS}
        prices, request = rewrites["default"].context.prices, rewrites["default"].request
        written = reply.tokens * tokenizer_ratio(call.model)
        if call.record:
            written = call.record.usage.output / call.record.calls
        at_stake = {}

        def charge(side: str, sent: Request, restored: int = 0) -> Charge:
            size, cached = self._caches[side].use(sent, prices, call.at)
            for_input = prices.dollars(size, cached, 0)
            for_output = prices.dollars(size, cached, written) - for_input
            at_stake[side] = prices.dollars(size, 0, 0) - for_input
            if restored:
                for_input += prices.dollars(size + restored, size, 0)
            return Charge(size, cached, for_input, for_output)

        direct, sources = charge("direct", request), {}
        for preset, rewritten in rewrites.items():
            sent = charge(preset, CHAT.read(rewritten.body), _restored_tokens(rewritten, reply))
            sizes = sizes_of(rewritten.context, rewritten.plan)
            sizes = replace(sizes, timer=sizes.timer or _TIMERS.get(conversation.origin.channel, ""))
            as_it_came, sources[preset] = split_bill(sizes, rewritten.context.prices, direct, sent)
            sources.setdefault("direct", as_it_came)
        return Played(conversation.origin, call.at, call.model, prices.is_assumed, direct, sources, at_stake)


def _restored_tokens(rewritten: Flow, reply: Turn) -> int:
    """Returns the size of the turn that the model would have had to restore, in an extra round, to make its calls.

    That is so if a call uses a path or an id which the gateway had folded out of view.
    """
    if not rewritten.plan.conversation.has_folds:
        return 0
    for name in (name for call in reply.calls for name in names_in(unescaped(call.arguments))[:_MAX_NAMES]):
        wanted = dump(name)[1:-1]
        if wanted not in rewritten.body and wanted in rewritten.request.raw:
            holders = (turn for turn in reversed(rewritten.request.turns) if wanted in turn.raw)
            if holder := next(holders, None):
                return holder.tokens
    return 0
