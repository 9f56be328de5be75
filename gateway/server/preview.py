"""What would be forwarded for a request, without sending it or leaving any mark."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gateway.assemble.tracing import trace_of
from gateway.server.forwarding import Forwarding, forward
from gateway.server.gate import Visitor
from gateway.state.trace import Trace
from gateway.wire import CHAT, MESSAGES, RESPONSES
from gateway.wire.adapter import Adapter
from gateway.wire.rawjson import members

_ANTHROPIC_SIGNS = (b'"input_schema"', b'"tool_use"', b'"tool_result"')


@dataclass(frozen=True, slots=True)
class Preview:
    forwarding: Forwarding
    trace: Trace
    diffs: Mapping[str, str]


def adapter_for(raw: bytes) -> Adapter:
    """The API that a saved request is most likely in."""
    fields = members(raw)
    if "input" in fields:
        return RESPONSES
    return MESSAGES if "system" in fields or any(sign in raw for sign in _ANTHROPIC_SIGNS) else CHAT


def preview(visitor: Visitor, raw: bytes, adapter: Adapter | None = None) -> Preview:
    """Blocks. The request is taken for the first that the gateway sees, and shadow mode is set aside."""
    settings = visitor.tenant.means.settings
    showing = {
        "server": settings.server.model_copy(update={"shadow": False}),
        "traces": settings.traces.model_copy(update={"text": True}),
    }
    means = replace(visitor.tenant.means, settings=settings.model_copy(update=showing))
    # No real request has this key, so the ledger knows no conversation under it.
    stranger = replace(
        visitor, tenant=replace(visitor.tenant, means=means), headers={**visitor.headers, "x-gateway-key": "\0"}
    )
    forwarding = forward(stranger, adapter or adapter_for(raw), raw, dry=True)
    trace, diffs = trace_of(forwarding.situation, forwarding.plan, "preview")
    return Preview(forwarding, replace(trace, warnings=(*trace.warnings, *forwarding.warnings)), diffs)
