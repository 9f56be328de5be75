"""Acts on a plain "forget…" before its turn is assembled, and finds out whether a plain "remember…" will be met."""

import logging
from collections.abc import Callable
from dataclasses import replace

from gateway.assemble.bootstrap import offered_tools
from gateway.assemble.context import RequestContext
from gateway.digest import digest
from gateway.errors import GatewayError
from gateway.language.prompt import to_forget
from gateway.memory.store import Memory
from gateway.memory.tools import RECORDING_TOOL
from gateway.memory.write.decider import requested_texts, why_declined
from gateway.memory.write.editor import NOTICES
from gateway.memory.write.forget_request import ForgetRequest, Outcome, forget_on_request
from gateway.memory.write.recorder import RETRACTED, admitted
from gateway.state.locations import with_own_commands

log = logging.getLogger(__name__)


def with_plain_request(context: RequestContext, wait_for_recording: Callable[[], object]) -> RequestContext:
    """Returns the context with what became of the owner's plain request, if the newest turn is one."""
    if context.tenant.is_read_only or not (context.is_human_turn and context.takes_requests):
        return context
    words = context.profiled.own_words
    if (subject := to_forget(words)) is not None:
        wait_for_recording()  # the memory may still be on its way to the store
        outcome = _forget(context, subject)
        told = tuple(with_own_commands(line, context.tenant.name) for line in outcome.told)
        return replace(context, plain_request=replace(outcome, told=told))
    if context.is_recorded and (wanted := requested_texts(words, context.previous_reply)):
        return replace(context, plain_request=_remember(context, wanted))
    return context


def said_before(context: RequestContext) -> str:
    """Returns what the user said on the turn before the newest."""
    if context.profiled.earlier:
        return context.profiled.asked
    stored_by_provider = context.earlier_messages
    return stored_by_provider[0] if stored_by_provider else ""


def _forget(context: RequestContext, subject: str) -> Outcome:
    profiled, parent = context.profiled, context.match.parent
    turn = digest(profiled.request.continues, *profiled.identities[: (profiled.human or 0) + 1])[:24]
    request = ForgetRequest(subject, context.now, turn, said_before(context), parent.entry.created if parent else None)
    try:
        return forget_on_request(context.tenant.editor, request)
    except Exception as error:  # boundary: forgetting must not fail the request
        log.warning("A request to forget failed: %s", error, exc_info=not isinstance(error, GatewayError | OSError))
        return Outcome((NOTICES["failed"],), warnings=("a request to forget failed",))


def _remember(context: RequestContext, wanted: list[str]) -> Outcome:
    words = context.profiled.own_words
    memories = [Memory(time=context.now, text=text, situation=words) for text in wanted]
    reason = why_declined(words, wanted)
    if not reason and len(admitted(context.tenant.store, memories)) < len(memories):
        reason = RETRACTED
    if reason:
        log.warning("A request to remember is not recorded in full: %s.", reason)
        return Outcome(
            (NOTICES["declined"].format(reason=reason),),
            warnings=(f"a request to remember is not recorded in full: {reason}",),
        )
    return Outcome((NOTICES["saving"],)) if RECORDING_TOOL in offered_tools(context) else Outcome()
