"""Casual or task, and which bootstrap follows from that."""

from dataclasses import replace

from gateway.assemble.bootstrap import Built, as_it_came, full_bootstrap, light_bootstrap
from gateway.assemble.classify import Verdict, classify
from gateway.assemble.cost import light_pays
from gateway.assemble.light import names_in
from gateway.assemble.situation import Situation

# Where the provider holds turns that the gateway never saw, the assistant may well have asked something.
_UNSEEN_REPLY = "Shall I?"


def previous_words(situation: Situation) -> tuple[str, tuple[str, ...]]:
    """What the assistant said last, and the last few things that anyone said."""
    view, held = situation.view, situation.known.held
    if view.earlier or not view.request.continues:
        return view.previous, view.earlier
    return (held.ending[-1], held.ending) if held and held.ending else (_UNSEEN_REPLY, ())


def judge_prompt(situation: Situation) -> Verdict:
    view = situation.view
    if view.in_tool_loop:
        return Verdict("task", "a tool result")
    if view.human != len(view.chain) - 1:
        return Verdict("task", "no new words from the human")
    if any(view.turn(position).attachments for position in range(situation.known.length, len(view.chain))):
        return Verdict("task", "an attachment")
    if view.is_automated:
        return Verdict("task", "a heartbeat or scheduled job")
    if situation.texts.get("BOOTSTRAP.md", "").strip():
        return Verdict("task", "BOOTSTRAP.md is present")
    names = names_in(situation.texts.get("IDENTITY.md", ""))
    return classify(view.prompt, previous_words(situation)[0], situation.settings.bootstrap, names)


def signed_positions(situation: Situation) -> list[int]:
    """The turns whose reasoning is bound to the prefix, less those from which it is already left out."""
    view, parent = situation.view, situation.known.parent
    dropped = parent.unsigned if parent else frozenset()
    return [n for n in range(len(view.chain)) if view.turn(n).signed and n not in dropped]


def choose_bootstrap(situation: Situation, verdict: Verdict) -> tuple[Built, str]:
    """The bootstrap for this request, and why it is that one."""
    view, parent = situation.view, situation.known.parent
    is_signed = bool(signed_positions(situation))
    if parent.bootstrap.untouchable if parent else is_signed:
        reason = "first met with signed reasoning in it, so its prefix stays as it is"
        return Built(replace(as_it_came(view.request, reason), untouchable=True)), reason
    if parent and not parent.bootstrap.light and not situation.known.fresh_start:
        if is_signed and parent.entry.client == view.client.digest:
            return Built(parent.bootstrap), "signed reasoning binds the prefix"
        if not situation.is_human_turn and parent.entry.head == situation.head:
            return Built(parent.bootstrap), "as on the turn before"
    reason = "a task" if verdict.kind == "task" else _against_light(situation, is_signed=is_signed)
    if not reason:
        light = light_bootstrap(situation)
        pays, reason = light_pays(situation, light.bootstrap)
        if pays:
            return light, reason
    return full_bootstrap(situation, verdict.kind), reason


def _against_light(situation: Situation, *, is_signed: bool) -> str:
    view, request, known = situation.view, situation.view.request, situation.known
    embedded, layout = view.client.embedded, view.client.profile.light
    has_calls = any(turn.calls or turn.results for turn in request.turns)
    has_hidden_calls = (known.parent and known.parent.splices) or (known.answer and known.answer.splice)
    needs_tools = layout and any(pattern.search(view.client.own_text) for pattern in layout.unless)
    obstacles = (
        (not situation.settings.bootstrap.casual_light, "bootstrap.casual_light is off"),
        (not situation.texts, "there are no bootstrap files"),
        (situation.access.source == "none", "a group chat or sub-agent"),
        (request.tool_forced, "a tool is forced"),
        (has_calls or has_hidden_calls, "the history holds tool calls"),
        (is_signed or request.thinking, "signed reasoning would bind the conversation to the light prefix"),
        (request.continues, "the provider holds the earlier turns"),
        (request.stored and embedded and embedded.slot, "the provider would keep the light prompt for later turns"),
        (needs_tools, "the client's prompt needs its tools for any reply"),
    )
    return next((reason for stands, reason in obstacles if stands), "")
