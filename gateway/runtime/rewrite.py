"""Turns a request's bytes into the bytes to forward. Everything here blocks, so it runs in a worker thread."""

import datetime as dt
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from urllib.parse import unquote

from gateway.assemble.context import RequestContext, RequestOptions, prepare, requester_of
from gateway.assemble.guard.checks import Guard, guard_for
from gateway.assemble.pipeline import assemble, replay_only, untouched, without_reasoning
from gateway.assemble.plan import Plan, edits_for, hidden_tools
from gateway.assemble.recall.choice import note_reaction, note_recall
from gateway.assemble.tracing import trace_of
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.errors import RequestError, StateError
from gateway.logs import degraded
from gateway.runtime.auth import Caller
from gateway.runtime.erased import Erased
from gateway.runtime.plain_requests import with_plain_request
from gateway.settings.server import Destination
from gateway.state.trace import Trace
from gateway.wire import adapter_for_body
from gateway.wire.adapter import Adapter
from gateway.wire.request import Request

log = logging.getLogger(__name__)

_random = Random()
TOOL_REFUSAL_SECONDS = 3600
"""How long a model that refused the gateway's tools is not offered them."""
_refusing_tools_until: SizedLRU[tuple[object, ...], float] = SizedLRU()


@dataclass(frozen=True, slots=True)
class RewrittenRequest:
    caller: Caller
    adapter: Adapter
    destination: Destination
    context: RequestContext
    plan: Plan
    body: bytes
    requester: str
    in_ledger: bool
    """Whether the ledger records this request. It does not for a token count or a background call."""
    seconds: float = 0
    warnings: tuple[str, ...] = ()
    guard: Guard | None = None
    """Checks the reply's tool calls. None if nothing was withheld from the model."""
    beta: str = ""
    """A beta feature of the API that `body` needs, beyond those that the client asked for."""

    @property
    def request(self) -> Request:
        """Returns the request as the client sent it."""
        return self.context.profiled.request

    @property
    def is_shadow(self) -> bool:
        return self.context.settings.server.shadow

    @property
    def hidden_tools(self) -> frozenset[str]:
        """Returns the tools that the gateway added to this request, and must run itself."""
        if self.is_shadow or not self.in_ledger:
            return frozenset()
        return frozenset(hidden_tools(self.plan.conversation.bootstrap, self.request))


def _options(headers: Mapping[str, str]) -> RequestOptions:
    listener = " ".join(unquote(headers.get("x-gateway-listener", "")).split())[:100] or None
    match headers.get("x-gateway-recall", "").strip().lower():
        case "":
            return RequestOptions(listener)
        case "force":
            return RequestOptions(listener, "force")
        case "off":
            return RequestOptions(listener, "off")
        case _:
            raise RequestError(400, "The header x-gateway-recall takes `force` or `off`.")


def rewrite_request(
    caller: Caller,
    adapter: Adapter,
    raw: bytes,
    *,
    dry: bool = False,
    offers_tools: bool = True,
    now: dt.datetime | None = None,
    random: Random | None = None,
    wait_for_recording: Callable[[], object] = lambda: None,
) -> RewrittenRequest:
    """Parses, assembles and serialises a request. A `dry` run, such as a token count, does not write to the ledger."""
    began, options = time.perf_counter(), _options(caller.headers)
    request = adapter.read(raw)
    destination = caller.destination(request.model)
    if not offers_tools or time.monotonic() < (_refusing_tools_until.get(_tools_key(destination, request)) or 0):
        request = replace(request, tool_room=0)
    caller, profiled = caller.routed(caller.config.clients.profile(request, caller.headers))
    tenant = caller.tenant
    requester = requester_of(profiled, _ledger_scope(caller))
    is_turn = bool(profiled.chain) and not profiled.is_background
    if not profiled.in_tool_loop:
        tenant.erased.catch_up()
    context = prepare(
        profiled,
        tenant.context,
        tenant.ledger if is_turn else None,
        destination,
        requester=requester,
        options=options,
        now=now or dt.datetime.now().astimezone(),
        random=random or _random,
    )
    if is_turn and not dry:
        context = with_plain_request(context, tenant.memory, wait_for_recording)
    plan, body, warnings = _planned(context, adapter, tenant.erased) if is_turn else (_not_a_turn(context), raw, ())
    rewritten = RewrittenRequest(
        caller, adapter, destination, context, plan, body, requester, is_turn and not dry, 0, warnings
    )
    return replace(_added_to_ledger(rewritten), guard=_guard(rewritten), seconds=time.perf_counter() - began)


def _tools_key(destination: Destination, request: Request) -> tuple[object, ...]:
    return destination.url, digest(request.api, request.model), request.tools_digest, request.structured


def note_tool_refusal(rewritten: RewrittenRequest) -> None:
    """Tells this process that the model refuses the gateway's tools in requests like this one."""
    key = _tools_key(rewritten.destination, rewritten.request)
    _refusing_tools_until.put(key, time.monotonic() + TOOL_REFUSAL_SECONDS, 0)


def _ledger_scope(caller: Caller) -> str:
    """Returns what keeps a caller's conversations apart from others with the same words."""
    # Each provider has its own prompt cache and signatures, even where two take the same key, or none.
    scope = f"{caller.provider.name}\n{caller.key}" if caller.provider else caller.key
    # What a shadow run would have sent was never sent, so no real conversation may replay it.
    return f"shadow {scope}" if caller.tenant.context.settings.server.shadow else scope


def _guard(rewritten: RewrittenRequest) -> Guard | None:
    if rewritten.is_shadow or not rewritten.in_ledger:
        return None
    tenant_memory = rewritten.caller.tenant.memory
    folder = _real_name(tenant_memory.folder) if tenant_memory and tenant_memory.folder else ""
    return guard_for(rewritten.context, rewritten.plan.conversation, folder)


@lru_cache(maxsize=1024)
def _real_name(folder: str | Path) -> str:
    return Path(folder).resolve().name


def _not_a_turn(context: RequestContext) -> Plan:
    return untouched(context, "a background call" if context.profiled.is_background else "no turn to answer")


def _planned(context: RequestContext, adapter: Adapter, erased: Erased) -> tuple[Plan, bytes, tuple[str, ...]]:
    try:
        plan = erased.filtered(context, assemble(context))
        return plan, _written(context, adapter, plan), ()
    except Exception as error:  # boundary: assembly
        log.exception("Assembly failed, so the request goes as it came, with its earlier edits replayed.")
        plan = erased.filtered(context, replay_only(context))
        return plan, _written(context, adapter, plan), (f"assembly failed: {type(error).__name__}",)


def _written(context: RequestContext, adapter: Adapter, plan: Plan) -> bytes:
    profiled = context.profiled
    if context.settings.server.shadow:
        return profiled.request.raw
    return adapter.write(profiled.request, edits_for(plan.conversation, profiled, context.match))


def _added_to_ledger(rewritten: RewrittenRequest) -> RewrittenRequest:
    """Records the plan in the ledger before sending, so that any replica can serve the next turn."""
    context, plan, failure = rewritten.context, rewritten.plan, rewritten.context.match.failure
    if rewritten.in_ledger and not plan.is_retry:
        try:
            rewritten.caller.tenant.ledger.add(
                plan.conversation, context.match, context.access.person, context.profiled
            )
        except StateError as error:
            failure = str(error)
        if not rewritten.is_shadow:
            _note_recalls(context, plan)
    if not failure:
        return rewritten
    degraded("the ledger (only this process can replay these turns)", failure)
    return replace(rewritten, warnings=(*rewritten.warnings, f"the ledger is degraded: {failure}"))


def _note_recalls(context: RequestContext, plan: Plan) -> None:
    parent, profiled, recalls = context.match.parent, context.profiled, context.tenant.recalls
    if parent and parent.last_recall and context.is_human_turn and not profiled.is_automated:
        note_reaction(
            recalls, parent.last_recall.recalled, parent.last_recall.recall_block, profiled.prompt, context.now
        )
    if plan.injection.recall:
        note_recall(recalls, plan.injection.recall, context.now)


def with_reasoning_dropped(rewritten: RewrittenRequest) -> RewrittenRequest | None:
    """Returns the request without its earlier reasoning, which later turns omit too, or None if it has none."""
    context = rewritten.context
    if not _has_reasoning(rewritten):
        return None
    plan = rewritten.caller.tenant.erased.filtered(context, without_reasoning(context, rewritten.plan))
    body = _written(context, rewritten.adapter, plan)
    # The first try has already noted its recall.
    unnoted = replace(plan, injection=replace(plan.injection, recall=None))
    again = replace(_added_to_ledger(replace(rewritten, plan=unnoted, body=body)), plan=plan)
    return replace(again, guard=_guard(again))


def _has_reasoning(rewritten: RewrittenRequest) -> bool:
    adapter = rewritten.adapter
    return any(adapter.without_reasoning(turn.raw) != turn.raw for turn in adapter.read(rewritten.body).turns)


def unedited(rewritten: RewrittenRequest) -> RewrittenRequest:
    """Returns the request as the client sent it, but for any withheld line."""
    body = rewritten.caller.tenant.erased.filtered_body(rewritten.adapter, rewritten.request)
    return replace(rewritten, plan=untouched(rewritten.context, "recovery"), body=body, in_ledger=False, guard=None)


@dataclass(frozen=True, slots=True)
class Preview:
    rewritten: RewrittenRequest
    trace: Trace
    diffs: Mapping[str, str]


def preview(caller: Caller, raw: bytes, adapter: Adapter | None = None) -> Preview:
    """Rewrites a request as a new conversation, ignoring shadow mode. It blocks."""
    settings = caller.tenant.context.settings
    showing = {
        "server": settings.server.model_copy(update={"shadow": False}),
        "traces": settings.traces.model_copy(update={"text": True}),
    }
    context = replace(caller.tenant.context, settings=settings.model_copy(update=showing))
    # No real request has this key, so the ledger knows no conversation under it.
    stranger = replace(
        caller, tenant=replace(caller.tenant, context=context), headers={**caller.headers, "x-gateway-key": "\0"}
    )
    rewritten = rewrite_request(stranger, adapter or adapter_for_body(raw), raw, dry=True)
    trace, diffs = trace_of(rewritten.context, rewritten.plan, "preview")
    return Preview(rewritten, replace(trace, warnings=(*trace.warnings, *rewritten.warnings)), diffs)
