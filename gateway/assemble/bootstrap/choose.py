"""Classifies the turn as casual or a task, and chooses the bootstrap for it."""

from dataclasses import replace

from gateway.assemble.bootstrap.build import BootstrapResult, as_it_came, full_bootstrap, light_bootstrap
from gateway.assemble.bootstrap.light import names_in
from gateway.assemble.classify.classifier import Verdict, classify
from gateway.assemble.context import RequestContext
from gateway.assemble.cost.cache import light_pays
from gateway.ledger.quotes import ending_of
from gateway.ledger.records import Bootstrap
from gateway.wire.edits import DropReasoning, Splice

# If the provider stores turns that the gateway never saw, assume that the assistant asked a question.
_UNSEEN_REPLY = "Shall I?"
_INHERITED = "the provider keeps the system prompt and tools of the first request"


def previous_words(context: RequestContext) -> tuple[str, tuple[str, ...]]:
    """Returns the assistant's last message, and the last few messages from either side."""
    profiled, stored = context.profiled, context.match.provider_stored
    if profiled.earlier or not profiled.request.continues:
        return profiled.previous, profiled.earlier
    if stored and (ending := ending_of(stored)):
        return ending[-1], ending
    return _UNSEEN_REPLY, ()


def classify_turn(context: RequestContext) -> Verdict:
    profiled = context.profiled
    if profiled.in_tool_loop:
        return Verdict("task", "a tool result")
    if profiled.human != len(profiled.chain) - 1:
        return Verdict("task", "no new words from the human")
    if any(profiled.turn(position).attachments for position in range(context.match.length, len(profiled.chain))):
        return Verdict("task", "an attachment")
    if profiled.is_automated:
        return Verdict("task", "a heartbeat or scheduled job")
    if context.texts.get("BOOTSTRAP.md", "").strip():
        return Verdict("task", "BOOTSTRAP.md is present")
    names = names_in(context.texts.get("IDENTITY.md", ""))
    return classify(profiled.prompt, previous_words(context)[0], context.settings.bootstrap, names)


def signed_positions(context: RequestContext) -> list[int]:
    """Returns the positions of the turns whose signed reasoning has not already been dropped."""
    profiled, parent = context.profiled, context.match.parent
    if not any(turn.signed for turn in profiled.request.turns):
        return []
    dropped = {edit.at for edit in parent.edits_of(DropReasoning)} if parent else set()
    return [n for n in range(len(profiled.chain)) if profiled.turn(n).signed and n not in dropped]


def _inherited(context: RequestContext) -> Bootstrap:
    """Returns the bootstrap of a request that has none of its own: nothing to write, but the same tools and core."""
    own, parent = as_it_came(context.profiled.request, _INHERITED), context.match.parent
    return replace(parent.bootstrap, instructions=None, parts=own.parts) if parent else own


def choose_bootstrap(
    context: RequestContext, verdict: Verdict, *, is_outdated: bool = False
) -> tuple[BootstrapResult, str]:
    """Returns the bootstrap for this request, and the reason for choosing it.

    `is_outdated` says that the previous request's shows memory which has since changed.
    """
    profiled, parent = context.profiled, context.match.parent
    if profiled.request.inherits_prefix:
        return BootstrapResult(_inherited(context)), _INHERITED
    is_signed = bool(signed_positions(context))
    if parent.bootstrap.untouchable if parent else is_signed:
        reason = "first met with signed reasoning in it, so its prefix stays as it is"
        return BootstrapResult(replace(as_it_came(profiled.request, reason), untouchable=True)), reason
    if parent and not parent.bootstrap.light and not context.match.fresh_start:
        if is_signed and parent.entry.client == profiled.client.digest:
            return BootstrapResult(parent.bootstrap), "signed reasoning binds the prefix"
        if not (context.is_human_turn or is_outdated) and parent.entry.head == context.head:
            return BootstrapResult(parent.bootstrap), "as on the turn before"
    reason = "a task" if verdict.kind == "task" else _against_light(context, is_signed=is_signed)
    if not reason:
        light = light_bootstrap(context)
        pays, reason = light_pays(context, light.bootstrap)
        if pays:
            return light, reason
    return full_bootstrap(context, verdict.kind), reason


def _against_light(context: RequestContext, *, is_signed: bool) -> str:
    profiled, request, match = context.profiled, context.profiled.request, context.match
    embedded, layout = profiled.client.embedded, profiled.client.profile.light
    has_calls = any(turn.calls or turn.results for turn in request.turns)
    has_hidden_calls = (match.parent and match.parent.edits_of(Splice)) or (match.reply and match.reply.splice)
    needs_tools = layout and any(pattern.search(profiled.client.own_text) for pattern in layout.unless)
    keeps_prompt = request.fixes_prefix or (request.stored and embedded and embedded.slot)
    obstacles = (
        (not context.settings.bootstrap.casual_light, "bootstrap.casual_light is off"),
        (not context.texts, "there are no bootstrap files"),
        (context.access.source == "none", "a group chat or sub-agent"),
        (request.tool_forced, "a tool is forced"),
        (has_calls or has_hidden_calls, "the history holds tool calls"),
        (match.parent and match.parent.has_folds, "folded history needs the tool that restores it"),
        (is_signed or request.thinking, "signed reasoning would bind the conversation to the light prefix"),
        (request.continues, "the provider holds the earlier turns"),
        (keeps_prompt, "the provider would keep the light prompt for later turns"),
        (needs_tools, "the client's prompt needs its tools for any reply"),
    )
    return next((reason for stands, reason in obstacles if stands), "")
