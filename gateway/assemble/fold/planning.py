"""Decides which folds one request adds to its conversation.

An exchange is a human turn with all the replies and tool results that follow it.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft, Folding
from gateway.assemble.fold.history import History, break_even, followed_reads, working_reads
from gateway.assemble.fold.restore import RESTORE, refolded, restored_tokens
from gateway.assemble.fold.stubs import USUAL_STUB_TOKENS, Names, range_id, start_of, stub_for, transcript
from gateway.ledger.records import Bootstrap
from gateway.resources import load_data
from gateway.state.trace import Part
from gateway.wire.content import Piece
from gateway.wire.edits import DropReasoning, Fold, Omit, Splice, TurnEdit
from gateway.wire.rawjson import dump
from gateway.wire.request import Turn
from gateway.wire.senders import words_of

MIN_TOKENS = {"result": 100, "argument": 80, "text": 600, "image": 0}
"""The smallest piece of each kind that is folded. A user's shorter text is their own words, not something pasted."""

OUTLINE_TOKENS = (40, 16)
"""How much of the human's words, and of the last reply, an outline quotes for each exchange."""
OUTLINE_LINE_TOKENS = sum(OUTLINE_TOKENS) + 10
MAX_OUTLINE_LINES = 60

_READ_ONLY_TOOLS = frozenset(load_data("fold")["read_only_tools"])
_TIME = re.compile(r"\b(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?")
_ENVELOPE_LENGTH = 400

MIN_SAVING_FOR_REASONING = 2000
"""Signed reasoning cannot be put back once it is dropped, so a fold that drops it must save this many tokens."""
CHECK_EVERY_TURNS = 12
"""In a tool loop with a warm cache, the break-even is worked out this often, since it reads every turn."""


@dataclass(frozen=True, slots=True)
class Foldable:
    """Describes something that could be folded now."""

    at: int
    saving: int
    """About how many tokens folding it would take off each request."""
    piece: Piece | None = None
    """None for text that `context_restore` brought back in a hidden round."""


def foldable_end(history: History, keep_tokens: int) -> int:
    """Returns the first position that must stay: the newest human turn, or the start of the last `keep_tokens`."""
    after = history.tokens_from()
    newest = max(history.humans(), default=0)
    return next((at for at in range(newest) if after[at + 1] < keep_tokens), newest)


def piece_candidates(history: History, end: int) -> Iterator[Foldable]:
    profile, in_use = history.profiled.client.profile, None
    for at, turn in enumerate(history.turns[:end]):
        if not turn.pieces or at in history.omitted:
            continue
        folded = history.stubs.get(at, ())
        for piece in turn.pieces:
            if piece.tokens < MIN_TOKENS[piece.kind] or piece.digest in folded:
                continue
            if piece.kind == "text" and (
                piece.text.startswith(profile.carriers)
                or any(each.search(piece.text[:400]) for each in profile.summaries)
            ):
                continue
            in_use = {*followed_reads(history), *working_reads(history)} if in_use is None else in_use
            if piece.kind != "result" or piece.call not in in_use:
                yield Foldable(at, piece.tokens - USUAL_STUB_TOKENS, piece)


def idle_runs(history: History) -> Iterator[range]:
    """Yields each run of idle heartbeats that has one still in view. A run includes those left out before."""
    if not history.profiled.client.profile.idle:
        return
    outlined = {at for omit in history.omits() if not omit.is_idle for at in range(omit.at, omit.end)}
    exchanges = [range(start, end) for start, end in pairwise(history.humans())]
    for is_idle, group in groupby(exchanges, lambda each: each.start not in outlined and _is_idle(history, each)):
        run = list(group)
        if is_idle and any(each.start not in history.omitted for each in run):
            yield range(run[0].start, run[-1].stop)


def _is_idle(history: History, exchange: range) -> bool:
    profile, last = history.profiled.client.profile, history.turns[exchange[-1]]
    if last.role != "assistant" or last.calls or not any(idle.fullmatch("".join(last.texts)) for idle in profile.idle):
        return False
    turns = history.turns[exchange.start : exchange.stop]
    prompts = (words_of(turn, profile) for turn in turns if turn.role == "user")
    if not all(any(automated.match(prompt) for automated in profile.automated) for prompt in prompts):
        return False
    return not any(_is_summary(history, turn) for turn in turns) and all(
        call.name in _READ_ONLY_TOOLS for turn in turns for call in turn.calls
    )


def _is_summary(history: History, turn: Turn) -> bool:
    summaries = history.profiled.client.profile.summaries
    return turn.role == "user" and any(
        each.search(text[:_ENVELOPE_LENGTH]) for each in summaries for text in turn.texts
    )


def omit_idle(history: History, run: range) -> Omit:
    count = sum(start in run for start in history.humans())
    about = "1 scheduled check" if count == 1 else f"{count} scheduled checks"
    return Omit(run.start, run.stop, f"[folded {range_id(run)}: {about} with nothing to report]", is_idle=True)


def old_runs(history: History, keep_tokens: int) -> Iterator[range]:
    """Yields each run of exchanges beyond the last `keep_tokens` that may go behind an outline.

    The exchange before the newest always stays, and so do the client's summary and a skill that is being followed.
    """
    after, kept = history.tokens_from(), set(followed_reads(history).values())
    kept.update(at for omit in history.omits() if not omit.is_idle for at in range(omit.at, omit.end))
    kept.update(at for at, turn in enumerate(history.turns) if _is_summary(history, turn))
    starts = [
        at for at in history.humans()[:-1] if at not in history.omitted or any(o.at == at for o in history.omits())
    ]
    exchanges = [range(start, end) for start, end in pairwise(starts) if after[end] >= keep_tokens]
    for stays, group in groupby(exchanges, lambda exchange: not kept.isdisjoint(exchange)):
        if not stays:
            run = list(group)
            yield range(run[0].start, run[-1].stop)


def omit_old(history: History, run: range, names: Names, now: dt.datetime) -> Omit:
    starts = [at for at in history.humans() if at in run]
    exchanges = [range(start, end) for start, end in pairwise([*starts, run.stop])]
    busy = [exchange for exchange in exchanges if not _is_idle(history, exchange)]
    lines = [_outline_line(history, exchange) for exchange in busy[-MAX_OUTLINE_LINES:]]
    count = f"{len(exchanges)} earlier exchanges"
    if len(busy) > len(lines):
        count += f", the last {len(lines)} of them"
    size = sum(turn.tokens for turn in history.turns[run.start : run.stop])
    mentions = names.take(transcript(history.turns[run.start : run.stop]), size)
    heading = f"[folded {range_id(run)}: {count}, from before {now:%Y-%m-%d %H:%M}, in outline."
    return Omit(run.start, run.stop, "\n".join([heading, *lines, f"{mentions.strip()}]"]))


def _outline_line(history: History, exchange: range) -> str:
    turns: Sequence[Turn] = history.turns[exchange.start : exchange.stop]
    profile, (asked_size, answered_size) = history.profiled.client.profile, OUTLINE_TOKENS
    time = _TIME.search("".join(turns[0].texts)[:_ENVELOPE_LENGTH])
    asked = start_of(" ".join(words_of(turn, profile) for turn in turns if turn.role == "user"), asked_size)
    answer = next((text for turn in reversed(turns) if turn.role == "assistant" for text in turn.texts), "")
    words = (time[0] if time else "", f"User: {asked}", f"| You: {start_of(answer, answered_size)}" if answer else "")
    return f"- {range_id(exchange)} " + " ".join(filter(None, words))


@dataclass(frozen=True, slots=True)
class _FoldChoice:
    """Holds the pieces and the runs of whole turns that could be folded."""

    pieces: Sequence[Foldable]
    idle: Sequence[range]
    old: Sequence[range]

    def savings(self, history: History) -> list[tuple[int, int]]:
        humans = history.humans() if self.old else []
        stubs = [(run, USUAL_STUB_TOKENS * (run.start not in history.omitted) // 2) for run in self.idle]
        stubs += [(run, OUTLINE_LINE_TOKENS * sum(at in run for at in humans)) for run in self.old]
        runs = [(run.start, sum(history.sizes[run.start : run.stop]) - size) for run, size in stubs]
        return [*runs, *((each.at, each.saving) for each in self.pieces)]

    def starting_at(self, start: int) -> "_FoldChoice":
        idle, old = ([run for run in runs if run.start >= start] for runs in (self.idle, self.old))
        return _FoldChoice([each for each in self.pieces if each.at >= start], idle, old)


def fold_history(draft: Draft) -> None:
    """Decides on new folds. Between folds it adds nothing, so that each request begins with the one before."""
    draft.folding = _folding(draft)


def offer_restore_tool(draft: Draft) -> None:
    """Adds the tool that gives folded turns back, if folding needs it now or may need it later."""
    if draft.folding.offers_tool:
        draft.bootstrap = with_restore_tool(draft.bootstrap)


def _folding(draft: Draft) -> Folding:
    context, bootstrap = draft.context, draft.bootstrap
    parent = None if context.match.fresh_start else draft.earlier
    edits, had_tool = parent.edits if parent else (), bool(parent and RESTORE.name in parent.bootstrap.tools)
    signed = _signed(draft, edits)
    if obstacle := _against_folding(context, bootstrap):
        return _without_folding(context, obstacle, signed, had_tool=had_tool and not bootstrap.light)
    is_warm = _is_warm(context, with_restore_tool(bootstrap) if had_tool else bootstrap)
    # Adding the tool rewrites the whole cache, so it comes early where that is free. A request that the gateway
    # otherwise leaves alone gets it only with its first fold.
    is_first_task = parent is None or parent.bootstrap.light
    is_free = not (is_warm or signed) and bootstrap.instructions is not None
    is_free = is_free and (is_first_task or _is_fresh_human_turn(context))
    waiting = Folding(offers_tool=had_tool or is_free)
    if context.match.keeps_breaking:
        return replace(waiting, reason="the conversation does not continue, so every fold would rewrite the cache")
    if signed and not _is_fresh_human_turn(context):
        return replace(waiting, reason="signed reasoning allows a fold only at a human turn")
    if is_warm and context.profiled.in_tool_loop and not _is_time_to_check(context):
        return replace(waiting, reason="the cache is warm, and no fold paid a few turns ago")
    history = context.history_with(edits)
    choice, reason = _due(context, history, signed, 0 if had_tool else bootstrap.tokens, is_warm=is_warm)
    new = tuple(_edits(context, history, choice)) if choice else ()
    if not new:
        return replace(waiting, reason=reason)
    return Folding(reason, (*new, *map(DropReasoning, signed)), offers_tool=True)


def _without_folding(context: RequestContext, reason: str, signed: Sequence[int], *, had_tool: bool) -> Folding:
    """Keeps the folds that were made, and their tool. If the user turned folding off, a human turn undoes them."""
    parent = context.match.parent
    if parent and parent.has_folds and context.settings.history.fold is False and _is_fresh_human_turn(context):
        return Folding(reason, tuple(map(DropReasoning, signed)), offers_tool=had_tool, unfolds=True)
    return Folding(reason, offers_tool=had_tool)


def _against_folding(context: RequestContext, bootstrap: Bootstrap) -> str:
    request, wanted = context.profiled.request, context.settings.history.fold
    is_auto = wanted == "auto"
    obstacles = (
        (not wanted, "history.fold is off"),
        (is_auto and not context.profiled.client.profile.fold, "this client folds only with history.fold: true"),
        (bootstrap.light, "a light turn"),
        (request.continues, "the provider stores the earlier turns"),
        (is_auto and request.stored, "the provider stores this request, and a later one may not resend the originals"),
        (is_auto and not request.tool_names, "the request has no tools, so the model may not be able to call one"),
        (not request.takes_tools or request.tool_forced, "the model could not call context_restore"),
        (RESTORE.name in request.tool_names, "the client has a tool named context_restore"),
        (len({*bootstrap.tools, RESTORE.name}) > request.tool_room, "there is no room for one more tool"),
    )
    return next((reason for applies, reason in obstacles if applies), "")


def _is_fresh_human_turn(context: RequestContext) -> bool:
    profiled = context.profiled
    return context.is_human_turn and profiled.human == len(profiled.chain) - 1 and not profiled.in_tool_loop


def _is_time_to_check(context: RequestContext) -> bool:
    return len(context.profiled.chain) // CHECK_EVERY_TURNS != context.match.length // CHECK_EVERY_TURNS


def _signed(draft: Draft, edits: Sequence[TurnEdit]) -> list[int]:
    """Returns the positions of reasoning that is signed over everything before it, hidden rounds included."""
    context = draft.context
    dropped = {edit.at for edit in edits if isinstance(edit, DropReasoning)}
    hidden = {edit.at for edit in edits if isinstance(edit, Splice)}
    if draft.hidden_round:
        hidden.add(context.match.length)
    return sorted({*context.signed_positions, *(hidden if context.profiled.request.thinking else ())} - dropped)


def _is_warm(context: RequestContext, bootstrap: Bootstrap) -> bool:
    """Returns whether the provider probably still has this conversation's turns in its cache."""
    parent, prices = context.match.parent, context.prices
    if parent is None or not prices.caches(parent.entry.tokens_after):
        return False
    before = parent.bootstrap
    # The client's own prompt may change, with a new line in MEMORY.md, while the one that is forwarded does not.
    is_same = (before.instructions, before.tools) == (bootstrap.instructions, bootstrap.tools) and (
        bootstrap.instructions is not None or parent.entry.head == context.head
    )
    return is_same and context.now.timestamp() - parent.entry.created < prices.lifetime


def _due(
    context: RequestContext, history: History, signed: Sequence[int], prefix_tokens: int, *, is_warm: bool
) -> tuple[_FoldChoice | None, str]:
    """Returns what to fold now, if anything, and the reason. `prefix_tokens` is what adding the tool rewrites."""
    choice, keep_tokens = _candidates(context, history), context.settings.history.keep_tokens
    savings, reason = choice.savings(history), "the cache is cold, so a fold is free"
    if not savings:
        return None, "nothing is old and large enough"
    if is_warm:
        # With cache markers, a provider finds an earlier prefix only at a marker: in practice, the system prompt's.
        rewritten_from = 0 if context.prices.needs_markers or prefix_tokens else min(signed, default=None)
        due = break_even(history, savings, context.prices, keep_tokens, rewritten_from, prefix_tokens)
        if due is None:
            return None, f"the cache is warm, and folding {sum(size for _, size in savings)} tokens does not pay yet"
        choice, reason = choice.starting_at(due[0]), due[1]
    if signed and sum(size for _, size in choice.savings(history)) < MIN_SAVING_FOR_REASONING:
        return None, "too little would be saved to drop the signed reasoning"
    return choice, reason


def _candidates(context: RequestContext, history: History) -> _FoldChoice:
    settings, idle, old = context.settings.history, list[range](), list[range]()
    # Snippets leave with their turns, and only a human turn can send them again.
    if _is_fresh_human_turn(context):
        old = list(old_runs(history, settings.lean_tokens)) if context.settings.preset == "lean" else []
        idle = [run for run in idle_runs(history) if all(run.start >= o.stop or run.stop <= o.start for o in old)]
    leaving, end = {at for run in (*idle, *old) for at in run}, foldable_end(history, settings.keep_tokens)
    restored = (edit for edit in history.edits if isinstance(edit, Splice) and edit.turns.restored and edit.at < end)
    pieces = [
        *piece_candidates(history, end),
        *(Foldable(e.at, restored_tokens(e, history.profiled)) for e in restored),
    ]
    return _FoldChoice([each for each in pieces if each.at not in leaving], idle, old)


def _edits(context: RequestContext, history: History, choice: _FoldChoice) -> Iterator[TurnEdit]:
    """Yields the chosen folds, newest first, so that a name is listed in the newest stub that hides it."""
    names = Names(_texts_in_view(history, choice))
    for at, group in groupby(sorted(choice.pieces, key=lambda each: -each.at), key=lambda each: each.at):
        candidates = list(group)
        pieces = {each.piece.digest: each.piece for each in candidates if each.piece}
        if pieces:
            yield Fold(at, tuple(stub_for(piece, names) for piece in pieces.values()))
        if not all(each.piece for each in candidates):
            yield from (refolded(e, history.profiled) for e in history.edits if isinstance(e, Splice) and e.at == at)
    yield from (omit_idle(history, run) for run in choice.idle)
    yield from (omit_old(history, run, names, context.now) for run in reversed(choice.old))


def _texts_in_view(history: History, choice: _FoldChoice) -> Iterator[str]:
    """Yields the texts that will be in view for good or, like the newest turns, get stubs of their own later."""
    leaving = history.omitted.union(*choice.idle, *choice.old)
    hidden = {each.piece.text for each in choice.pieces if each.piece} | {p.text for p in history.folded_pieces()}
    yield from (omit.text for omit in history.omits())
    for at, turn in enumerate(history.turns):
        if at not in leaving:
            yield from (stub.text for stub in history.stubs.get(at, {}).values())
            yield from (
                text
                for text in (*turn.texts, *turn.results)
                if not any(p.text in hidden and p.text in text for p in turn.pieces)
            )
            folded_calls = {piece.call for piece in turn.pieces if piece.text in hidden}
            yield from (call.arguments for call in turn.calls if call.id not in folded_calls)


def with_restore_tool(bootstrap: Bootstrap) -> Bootstrap:
    """Returns the bootstrap with `context_restore` after all other tools."""
    if RESTORE.name in bootstrap.tools:
        return bootstrap
    size = tokens.count(dump([RESTORE.name, RESTORE.description, RESTORE.parameters]).decode())
    part = Part(RESTORE.name, 0, size, "the tool that gives folded history back")
    return replace(bootstrap, tools=(*bootstrap.tools, RESTORE.name), parts=(*bootstrap.parts, part))
