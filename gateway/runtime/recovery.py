"""Finds other ways to send a request that the upstream refused, if the gateway's edits may be the cause."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from gateway.runtime.rewrite import (
    RewrittenRequest,
    note_tool_refusal,
    rewrite_request,
    unedited,
    with_reasoning_dropped,
)
from gateway.wire.edits import Splice

log = logging.getLogger(__name__)

_NOT_ABOUT_THE_REQUEST = frozenset((401, 402, 408, 429, *range(503, 600)))
"""The statuses that speak of the key, the account or the server's load. Servers refuse a request with any other."""


def may_be_caused_by_edits(first: RewrittenRequest, status: int, error: bytes, *, after_round: bool) -> bool:
    """Returns False for an error that the client must get. `after_round` says that a hidden round has run."""
    if first.is_shadow:
        return False
    has_hidden_calls = after_round or bool(first.plan.conversation.edits_of(Splice))
    is_about_edits = first.adapter.names_tools(error) or first.adapter.refuses_reasoning(error)
    if first.request.tool_names and not (has_hidden_calls or is_about_edits):
        return False  # a model that takes the client's tools has no unspoken reason to refuse a few more
    return status not in _NOT_ABOUT_THE_REQUEST or first.adapter.refuses_tools(error)


def further_tries(first: RewrittenRequest, status: int, error: bytes) -> Iterator[RewrittenRequest]:
    """Yields the requests to try in turn. Take the next only if the upstream refused the one before. Blocks."""
    has_history = any(turn.role == "assistant" for turn in first.request.turns)
    if status == 400 and has_history and first.adapter.refuses_reasoning(error):
        yield from _for_reasoning(first)
        if not first.adapter.refuses_tools(error):
            return
    if not first.request.inherits_prefix:
        yield from _for_tools(first, status, error)


def _for_tools(first: RewrittenRequest, status: int, error: bytes) -> Iterator[RewrittenRequest]:
    """Yields tries whatever the error says, since only a try can show that the gateway's tools are its cause."""
    if first.hidden_tools:
        if status >= 500 and not first.adapter.refuses_tools(error):
            # The failure may be a passing one, and a request with other tools would lose its cache.
            yield _warned(first, "the first try", "unchanged")
        again = rewrite_request(first.caller, first.adapter, first.request.raw, offers_tools=False)
        yield _warned(again, "the gateway's tools", "without them")
    has_hidden_calls = first.in_ledger and first.plan.conversation.edits_of(Splice)
    if has_hidden_calls and (status < 500 or first.adapter.refuses_tools(error)):
        yield _warned(unedited(first), "the earlier calls of the gateway's tools", "as it came")


def note_outcome(first: RewrittenRequest, error: bytes, answered: RewrittenRequest) -> None:
    """Spares the next requests a refusal, if `first` failed with `error` only because of the gateway's tools."""
    if not first.hidden_tools or answered.hidden_tools:
        return
    parent = first.context.match.parent
    took_them_before = parent is not None and first.hidden_tools <= set(parent.bootstrap.tools)
    if first.adapter.refuses_tools(error) or not took_them_before:
        note_tool_refusal(first)


def _for_reasoning(first: RewrittenRequest) -> Iterator[RewrittenRequest]:
    """Yields tries even for an unedited request, whose reasoning may be signed over edits that the ledger has lost."""
    cause = "the earlier reasoning"
    # Reasoning may not be taken from a turn that awaits a tool result, but the provider can be asked to skip it.
    lenient = first.adapter.ignoring_stale_reasoning(first.body) if first.context.profiled.in_tool_loop else None
    if lenient:
        yield _warned(replace(first, body=lenient[0], beta=lenient[1]), cause, "with leave to skip it")
    if dropped := with_reasoning_dropped(first):
        yield _warned(dropped, cause, "without it")
    elif first.body != first.request.raw:
        yield _warned(unedited(first), cause, "as it came")


def _warned(again: RewrittenRequest, cause: str, how: str) -> RewrittenRequest:
    warning = f"the upstream refused {cause}, so the request was sent again {how}"
    log.warning("Recovered: %s.", warning)
    return replace(again, warnings=(*again.warnings, warning))
