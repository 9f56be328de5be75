"""Turns a request's bytes into the bytes to forward, and finds other ways to send one that the upstream refuses.

Everything here blocks, so it runs in a worker thread.
"""

import datetime as dt
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from urllib.parse import unquote

from gateway.assemble.context import RequestContext, RequestOptions, prepare, requester_of
from gateway.assemble.guard.checks import guard_for
from gateway.assemble.pipeline import assemble, replay_only, untouched, without_reasoning
from gateway.assemble.plan import Plan, edits_for
from gateway.assemble.recall import note_reaction, note_recall
from gateway.assemble.tenant import Tenant
from gateway.assemble.tracing import trace_of
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.errors import RequestError, StateError
from gateway.ledger.lookup import bootstrap_id
from gateway.logs import degraded
from gateway.runtime.auth import OWN_KEY_HEADER, Caller
from gateway.runtime.flow import Flow, trace_id
from gateway.runtime.memory_requests import with_plain_request
from gateway.settings.server import Destination
from gateway.state.trace import Trace
from gateway.wire import adapter_for_body
from gateway.wire.adapter import Adapter
from gateway.wire.edits import Edits, Splice
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Request

log = logging.getLogger(__name__)

TOOL_REFUSAL_SECONDS = 3600
"""How long a model that refused the gateway's tools is not offered them."""
_NOT_ABOUT_THE_REQUEST = frozenset((401, 402, 408, 429, *range(503, 600)))
"""The statuses that speak of the key, the account or the server's load. Servers refuse a request with any other."""

_random = Random()
_refusing_tools_until: SizedLRU[tuple[object, ...], float] = SizedLRU()


def rewrite_request(
    caller: Caller,
    adapter: Adapter,
    raw: bytes,
    *,
    dry: bool = False,
    offers_tools: bool = True,
    now: dt.datetime | None = None,
    random: Random | None = None,
    admit: Callable[[Caller, ProfiledRequest], object] = lambda *_: None,
    wait_for_recording: Callable[[], object] = lambda: None,
) -> Flow:
    """Parses, assembles and serialises a request. A `dry` run, such as a token count, does not write to the ledger."""
    began = time.perf_counter()
    now = now or dt.datetime.now().astimezone()

    # Read the request, and find whose it is.
    options = _options(caller.headers)
    request = adapter.read(raw)
    destination = caller.destination(request.model)
    if not offers_tools or _refuses_tools(destination, request):
        request = replace(request, tool_room=0)
    caller, profiled = caller.routed(caller.config.clients.profile(request, caller.headers))
    admit(caller, profiled)
    tenant = caller.tenant
    requester = requester_of(profiled, _ledger_scope(caller))
    is_turn = bool(profiled.chain) and not profiled.is_background
    in_ledger = is_turn and not dry

    # Find its conversation, and act on a plain "forget…".
    if not profiled.in_tool_loop:
        tenant.erased.catch_up()
    ledger = tenant.ledger if is_turn else None
    context = prepare(
        profiled, tenant, ledger, destination, requester=requester, options=options, now=now, random=random or _random
    )
    if in_ledger:
        context = with_plain_request(context, wait_for_recording)

    # Assemble it, and write it.
    warnings: tuple[str, ...] = ()
    if is_turn:
        try:
            plan, body = _written(context, adapter, assemble(context))
        except Exception as error:  # boundary: assembly
            log.exception("Assembly failed, so the request goes as it came, with its earlier edits replayed.")
            plan, body = _written(context, adapter, replay_only(context))
            warnings = (f"assembly failed: {type(error).__name__}",)
    else:
        plan = untouched(context, "a background call" if profiled.is_background else "no turn to answer")
        body = raw
    flow = Flow(trace_id(now), began, caller, adapter, destination, requester, context, plan, body, in_ledger)
    flow.warnings = warnings
    _commit(flow)
    flow.assembly_seconds = time.perf_counter() - began
    return flow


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


def _ledger_scope(caller: Caller) -> str:
    """Returns what keeps a caller's conversations apart from others with the same words."""
    # Each provider has its own prompt cache and signatures, even where two take the same key, or none.
    scope = f"{caller.provider.name}\n{caller.key}" if caller.provider else caller.key
    # What a shadow run would have sent was never sent, so no real conversation may replay it.
    return f"shadow {scope}" if caller.tenant.settings.server.shadow else scope


def _written(context: RequestContext, adapter: Adapter, plan: Plan) -> tuple[Plan, bytes]:
    """Returns the final plan and its bytes. However it was planned, its system prompt loses any withheld line here."""
    request, conversation = context.profiled.request, plan.conversation
    planned = conversation.bootstrap.instructions or request.instructions
    instructions = context.tenant.erased.to_send(planned)
    if instructions != planned and _may_withhold(context, plan):
        bootstrap = replace(conversation.bootstrap, instructions=instructions)
        entry = replace(conversation.entry, bootstrap=bootstrap_id(bootstrap))
        plan = replace(plan, conversation=replace(conversation, bootstrap=bootstrap, entry=entry))
    if context.settings.server.shadow:
        return plan, request.raw
    return plan, adapter.write(request, edits_for(plan.conversation, context.profiled, context.match))


def _may_withhold(context: RequestContext, plan: Plan) -> bool:
    """Returns whether the system prompt is this workspace's, and no signed reasoning binds it."""
    request = context.profiled.request
    if not (context.workspace or context.access.is_guest) or request.inherits_prefix:
        return False
    return not (context.signed_positions or (request.thinking and plan.conversation.edits_of(Splice)))


def as_it_came(tenant: Tenant, adapter: Adapter, request: Request) -> bytes:
    """Returns the bytes of a request that goes without a plan. They too lose any withheld line."""
    instructions = tenant.erased.to_send(request.instructions)
    return request.raw if instructions == request.instructions else adapter.write(request, Edits(instructions))


def _commit(flow: Flow, *, notes_recalls: bool = True) -> None:
    """Records the plan in the ledger before sending, so that any replica can serve the next turn. Sets the guard."""
    context, plan, failure = flow.context, flow.plan, flow.context.match.failure
    if flow.in_ledger and not plan.is_retry:
        try:
            flow.tenant.ledger.add(plan.conversation, context.match, context.access.person, context.profiled)
        except StateError as error:
            failure = str(error)
        if notes_recalls and not flow.is_shadow:
            _note_recalls(context, plan)
    if failure:
        degraded("the ledger (only this process can replay these turns)", failure)
        flow.warnings += (f"the ledger is degraded: {failure}",)
    if flow.in_ledger and not flow.is_shadow:
        flow.guard = guard_for(context, plan.conversation, _real_name(flow.tenant.settings.workspace))


@lru_cache(maxsize=1024)
def _real_name(folder: Path | None) -> str:
    return Path(folder).resolve().name if folder else ""


def _note_recalls(context: RequestContext, plan: Plan) -> None:
    parent, profiled, recalls = context.match.parent, context.profiled, context.tenant.recalls
    if parent and parent.last_recall and context.is_human_turn and not profiled.is_automated:
        note_reaction(
            recalls, parent.last_recall.recalled, parent.last_recall.recall_block, profiled.prompt, context.now
        )
    if plan.injection.recall:
        note_recall(recalls, plan.injection.recall, context.now)


@dataclass(frozen=True, slots=True)
class Preview:
    flow: Flow
    trace: Trace
    diffs: Mapping[str, str]


def preview(caller: Caller, raw: bytes, adapter: Adapter | None = None) -> Preview:
    """Rewrites a request as a new conversation, ignoring shadow mode."""
    settings = caller.tenant.settings
    tenant = caller.tenant.with_settings(server=settings.server.model_copy(update={"shadow": False}))
    # No real request has this key, so the ledger knows no conversation under it.
    stranger = replace(caller, tenant=tenant, headers={**caller.headers, OWN_KEY_HEADER: "\0"})
    flow = rewrite_request(stranger, adapter or adapter_for_body(raw), raw, dry=True)
    trace, diffs = trace_of(flow.context, flow.plan, "preview", settings.traces.model_copy(update={"text": True}))
    return Preview(flow, replace(trace, warnings=(*trace.warnings, *flow.warnings)), diffs)


# Further tries, after a refusal.


def may_be_caused_by_edits(first: Flow, status: int, error: bytes, *, after_round: bool) -> bool:
    """Returns False for an error that the client must get. `after_round` says that a hidden round has run."""
    if first.is_shadow:
        return False
    has_hidden_calls = after_round or bool(first.plan.conversation.edits_of(Splice))
    is_about_edits = first.adapter.names_tools(error) or first.adapter.refuses_reasoning(error)
    if first.request.tool_names and not (has_hidden_calls or is_about_edits):
        return False  # a model that takes the client's tools has no unspoken reason to refuse a few more
    return status not in _NOT_ABOUT_THE_REQUEST or first.adapter.refuses_tools(error)


def further_tries(first: Flow, status: int, error: bytes) -> Iterator[Flow]:
    """Yields the requests to try in turn. Take the next only if the upstream refused the one before."""
    has_history = any(turn.role == "assistant" for turn in first.request.turns)
    if status == 400 and has_history and first.adapter.refuses_reasoning(error):
        yield from _tries_for_reasoning(first)
        if not first.adapter.refuses_tools(error):
            return
    if not first.request.inherits_prefix:
        yield from _tries_for_tools(first, status, error)


def _tries_for_reasoning(first: Flow) -> Iterator[Flow]:
    """Yields tries even for an unedited request, whose reasoning may be signed over edits that the ledger has lost."""
    adapter, cause = first.adapter, "the earlier reasoning"
    # Reasoning may not be taken from a turn that awaits a tool result, but the provider can be asked to skip it.
    if first.profiled.in_tool_loop and (lenient := adapter.ignoring_stale_reasoning(first.body)):
        body, beta = lenient
        yield _warned(replace(first, body=body, beta=beta), cause, "with leave to skip it")
    if any(adapter.without_reasoning(turn.raw) != turn.raw for turn in adapter.read(first.body).turns):
        plan, body = _written(first.context, adapter, without_reasoning(first.context, first.plan))
        again = replace(first, plan=plan, body=body)
        _commit(again, notes_recalls=False)  # the first try has noted them
        yield _warned(again, cause, "without it")
    elif first.body != first.request.raw:
        yield _warned(_unedited(first), cause, "as it came")


def _tries_for_tools(first: Flow, status: int, error: bytes) -> Iterator[Flow]:
    """Yields tries whatever the error says, since only a try can show that the gateway's tools are its cause."""
    may_pass = status >= 500 and not first.adapter.refuses_tools(error)
    if first.hidden_tools:
        if may_pass:  # a request with other tools would lose its cache
            yield _warned(first, "the first try", "unchanged")
        again = rewrite_request(first.caller, first.adapter, first.request.raw, offers_tools=False)
        yield _warned(again, "the gateway's tools", "without them")
    if first.in_ledger and first.plan.conversation.edits_of(Splice) and not may_pass:
        yield _warned(_unedited(first), "the earlier calls of the gateway's tools", "as it came")


def _unedited(first: Flow) -> Flow:
    body = as_it_came(first.tenant, first.adapter, first.request)
    return replace(first, plan=untouched(first.context, "recovery"), body=body, in_ledger=False, guard=None)


def _warned(again: Flow, cause: str, how: str) -> Flow:
    warning = f"the upstream refused {cause}, so the request was sent again {how}"
    log.warning("Recovered: %s.", warning)
    return replace(again, warnings=(*again.warnings, warning))


def note_outcome(first: Flow, error: bytes, answered: Flow) -> None:
    """Spares the next requests a refusal, if `first` failed with `error` only because of the gateway's tools."""
    if not first.hidden_tools or answered.hidden_tools:
        return
    parent = first.context.match.parent
    took_them_before = parent is not None and first.hidden_tools <= set(parent.bootstrap.tools)
    if first.adapter.refuses_tools(error) or not took_them_before:
        key = _tools_key(first.destination, first.request)
        _refusing_tools_until.put(key, time.monotonic() + TOOL_REFUSAL_SECONDS, 0)


def _refuses_tools(destination: Destination, request: Request) -> bool:
    return time.monotonic() < (_refusing_tools_until.get(_tools_key(destination, request)) or 0)


def _tools_key(destination: Destination, request: Request) -> tuple[object, ...]:
    return destination.url, digest(request.api, request.model), request.tools_digest, request.structured
