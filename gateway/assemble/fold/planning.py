"""Decides which folds one request adds to its conversation.

A fold rewrites the provider's cache from that turn on. While the cache is warm, nobody knows how long the conversation
will go on, so the rule is that of ski rental: fold once carrying the text has cost as much as the rewrite will.
The conversation must also have saved enough to pay for the rewrite, so that it loses nothing if it ends right there.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from gateway import tokens
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import Draft, Folding
from gateway.assemble.fold.history import (
    History,
    followed_reads,
    is_unchanged,
    messages_in,
    reads_a_file,
    rereads,
    working_reads,
)
from gateway.assemble.fold.outline import (
    annotated,
    can_outline,
    can_shorten,
    idle_line,
    is_automated,
    is_idle,
    outline,
    without_erased,
)
from gateway.assemble.fold.restore import RESTORE, refolded, restored_tokens
from gateway.assemble.fold.stubs import (
    PASTE_TOKENS,
    RESULT_END_TOKENS,
    USUAL_STUB_TOKENS,
    ends_stub,
    is_paste,
    paste_stub,
    pointer_stub,
    stub_of,
    tool_stub,
    used_names,
    words_in,
)
from gateway.ledger.records import Bootstrap
from gateway.state.trace import Part
from gateway.wire.content import Piece
from gateway.wire.edits import DropReasoning, Fold, Omit, Preface, Splice, Stub, TurnEdit
from gateway.wire.rawjson import dump

MIN_TOKENS = {"result": 100, "argument": 80, "text": PASTE_TOKENS, "image": 0}
"""The smallest piece of each kind that is folded."""
MIN_SAVING = 30
"""A stub or an outline that saves fewer tokens is not made."""
LOOP_REPLIES = 8
"""In the newest exchange, a result stays until so many replies have followed it."""
LARGE_RESULT_TOKENS = 8000
MIN_SAVING_FOR_REASONING = 2000
"""Signed reasoning cannot be put back once it is dropped, so a fold that drops it must save this many tokens."""
CHECK_EVERY_TURNS = 6
"""In a tool loop with a warm cache, the break-even is worked out this often, since it reads every turn."""

# The model was told these once, and would not know to ask for them again.
_LASTING_NOTICE = re.compile(r"(?m)^<(?:standing_rules|corrections|memory_update)>$")


class _Foldable(NamedTuple):
    """Describes something that could be folded now."""

    at: int
    saving: int
    """About how many tokens folding it would take off each request."""
    since: int
    """How many turns the conversation had when it could first be folded."""
    what: Piece | TurnEdit
    """A piece that needs a stub, or the edit that folds something else."""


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
    folds = _Folds(context, context.history_with(edits))
    chosen, reason = _due(folds, signed, 0 if had_tool else bootstrap.tokens, is_warm=is_warm)
    new = folds.edits(chosen)
    offers_tool = had_tool or is_free or any(not isinstance(edit, Preface) for edit in new)
    if new:
        new += map(DropReasoning, signed)
    if offers_tool:
        new += folds.of_new_results(new)
    return Folding(reason, tuple(new), offers_tool)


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


def _due(folds: "_Folds", signed: Sequence[int], prefix_tokens: int, *, is_warm: bool) -> tuple[list[_Foldable], str]:
    """Returns what to fold now, and the reason. `prefix_tokens` is what adding the tool rewrites."""
    context = folds.context
    if context.match.keeps_breaking:
        return [], "the conversation does not continue, so every fold would rewrite the cache"
    if signed and not _is_fresh_human_turn(context):
        return [], "signed reasoning allows a fold only at a human turn"
    if is_warm and context.profiled.in_tool_loop and not _is_time_to_check(context):
        return [], "the cache is warm, and no fold paid a few turns ago"
    chosen, reason = folds.candidates(), "the cache is cold, so a fold is free"
    if not chosen:
        return [], "nothing is old and large enough"
    if is_warm:
        # With cache markers, a provider finds an earlier prefix only at a marker: in practice, the system prompt's.
        rewritten_from = 0 if context.prices.needs_markers or prefix_tokens else min(signed, default=None)
        chosen, reason = _paying(folds, chosen, rewritten_from, prefix_tokens)
    if signed and chosen and sum(each.saving for each in chosen) < MIN_SAVING_FOR_REASONING:
        return [], "too little would be saved to drop the signed reasoning"
    return chosen, reason


def _paying(
    folds: "_Folds", candidates: Sequence[_Foldable], rewritten_from: int | None, prefix_tokens: int
) -> tuple[list[_Foldable], str]:
    """Returns the candidates from the position on where a fold pays best, if it pays anywhere, and the reason.

    `rewritten_from` is the position from which any fold rewrites the cache, where that is earlier than the fold itself.
    """
    history, prices, spare = folds.history, folds.context.prices, folds.context.match.balance.spare
    first, margin, carried, saved = len(history.turns), 0.0, 0.0, 0
    reason = f"the cache is warm, and folding {sum(each.saving for each in candidates)} tokens does not pay yet"
    cached_end = history.before[max(history.replies, default=0)]
    for each in sorted(candidates, key=lambda each: -each.at):
        requests = 1 + len(history.replies) - bisect_left(history.replies, each.since)
        carried += prices.read * each.saving * requests
        saved += each.saving
        start = each.at if rewritten_from is None else min(each.at, rewritten_from)
        rewrite = (prices.write - prices.read) * max(0, prefix_tokens + cached_end - history.before[start] - saved)
        if carried - rewrite < margin:
            continue
        if rewrite <= spare + prices.read * saved:
            first, margin = each.at, carried - rewrite
            reason = f"carrying the text has cost {carried:.0f} tokens, and the rewrite costs {rewrite:.0f}"
        elif first == len(history.turns):
            reason = f"the rewrite would cost {rewrite:.0f} tokens, more than the conversation has saved"
    return [each for each in candidates if each.at >= first], reason


class _Folds:
    """Finds what could be folded in one request, and makes the edits for it."""

    def __init__(self, context: RequestContext, history: History) -> None:
        self.context, self.history = context, history
        self._profile = context.profiled.client.profile
        self._is_cautious = context.settings.preset == "cautious"
        self._keep_tokens, self._outline_tokens = context.settings.history.windows(context.settings.preset)

    def candidates(self) -> list[_Foldable]:
        found = [*self._pieces(), *self._restored()]
        omits: list[tuple[Omit, int]] = []
        if _is_fresh_human_turn(self.context):  # only then can a search send snippets again
            found += self._prefaces()
            omits += self._idle_runs()
        if not self._is_cautious:
            omits += self._outlines()
        return [*found, *self._with_savings(omits, found)]

    def _foldable_since(self, at: int, window: int, *, in_loop: bool = False) -> int:
        """Returns how many turns it takes to put a position before the last `window` tokens and the newest exchange."""
        history, never = self.history, len(self.history.turns) + 1
        following = bisect_right(history.humans, at)
        finished = history.humans[following] + 1 if following < len(history.humans) else never
        late_reply = bisect_right(history.replies, at) + LOOP_REPLIES - 1
        if in_loop and late_reply < len(history.replies):
            finished = min(finished, history.replies[late_reply] + 1)
        return max(finished, bisect_left(history.before, history.before[at + 1] + window))

    @cached_property
    def _in_use(self) -> set[tuple[int, str]]:
        """Returns the position and the call's id of each result that the model may need without knowing to ask."""
        history = self.history
        steps = [*followed_reads(history), *working_reads(history), *(read for _, read in rereads(history))]
        return {(step.at, step.result.call) for step in steps}

    def _pieces(self) -> Iterator[_Foldable]:
        history = self.history
        newest = history.profiled.chain[history.humans[-1]] if history.humans else 0
        is_sealed = any(turn.seals_exchange for turn in history.profiled.request.turns[newest:])
        in_loop = not (self._is_cautious or is_sealed)
        for at, turn in enumerate(history.turns):
            for piece in () if at in history.omitted else turn.pieces:
                stub = history.stubs.get(at, {}).get(piece.digest)
                size = piece.tokens - stub.saved if stub else piece.tokens
                if size < MIN_TOKENS[piece.kind] or (stub and (piece.kind != "result" or size < RESULT_END_TOKENS)):
                    continue
                since = self._foldable_since(at, self._keep_tokens, in_loop=in_loop and bool(piece.call))
                if since <= len(history.turns) and self._may_fold(at, piece):
                    kept = self._stub(at, piece).text if piece.kind == "text" else words_in(piece)
                    saving = size - USUAL_STUB_TOKENS - tokens.count(kept)
                    if saving >= (RESULT_END_TOKENS if stub else MIN_SAVING):
                        yield _Foldable(at, saving, since, piece)

    def _may_fold(self, at: int, piece: Piece) -> bool:
        if piece.kind == "result":
            return (at, piece.call) not in self._in_use
        if piece.kind != "text":
            return True
        if self._is_cautious or not can_shorten(self.history.turns[at], self._profile):
            return False
        texts = (piece.text,)
        return any(is_paste(message.words, texts, self._profile) for message in messages_in(texts, self._profile))

    def _restored(self) -> Iterator[_Foldable]:
        """Yields the hidden rounds that hold what `context_restore` brought back, unless the conversation is losing."""
        history = self.history
        for edit in () if self.context.match.balance.is_losing else history.edits:
            if isinstance(edit, Splice) and edit.turns.restored:
                since = self._foldable_since(edit.at, self._keep_tokens)
                if since <= len(history.turns):
                    saving = restored_tokens(edit, history.profiled)
                    yield _Foldable(edit.at, saving, since, refolded(edit, history.profiled))

    def _prefaces(self) -> Iterator[_Foldable]:
        """Yields what the gateway injected, which a later search can find again."""
        for edit in () if self._is_cautious else self.history.edits:
            if isinstance(edit, Preface) and not _LASTING_NOTICE.search(edit.text):
                since = self._foldable_since(edit.at, self._keep_tokens)
                if since <= len(self.history.turns):
                    yield _Foldable(edit.at, tokens.count(edit.text), since, Preface(edit.at, ""))

    def _with_savings(self, omits: Sequence[tuple[Omit, int]], smaller: Sequence[_Foldable]) -> Iterator[_Foldable]:
        """Yields the omissions that are worth making. Each saves what the `smaller` folds within it would leave."""
        left = [end - start for start, end in pairwise(self.history.before)]
        for each in smaller:
            left[each.at] -= each.saving
        for edit, since in omits:
            saving = sum(left[edit.at : edit.end]) - tokens.count(edit.text)
            if saving >= MIN_SAVING or edit.is_idle:
                yield _Foldable(edit.at, max(0, saving), since, edit)

    @cached_property
    def _lasting(self) -> set[int]:
        """Returns the positions that an annotation needs, or that tell of a new rule, a correction or a retraction."""
        prefaces = (edit for edit in self.history.edits if isinstance(edit, Preface))
        return {*annotated(self.history), *(each.at for each in prefaces if _LASTING_NOTICE.search(each.text))}

    def _is_idle(self, exchange: range) -> bool:
        return self._lasting.isdisjoint(exchange) and is_idle(self.history, exchange)

    def _idle_runs(self) -> Iterator[tuple[Omit, int]]:
        """Yields each run of idle heartbeats that has one still in view. A run includes those left out before."""
        history = self.history
        left_out = {at for omit in history.omits() if omit.is_idle for at in range(omit.at, omit.end)}

        def is_in_run(exchange: range) -> bool:
            return exchange.start in left_out if exchange.start in history.omitted else self._is_idle(exchange)

        for are_idle, group in groupby(history.exchanges, is_in_run):
            run = list(group)
            if are_idle and (shown := [each for each in run if each.start not in history.omitted]):
                yield idle_line(range(run[0].start, run[-1].stop), len(run)), shown[-1].stop + 1

    def _outlines(self) -> Iterator[tuple[Omit, int]]:
        """Yields the outline of each old exchange or, where a part of one must stay, of the old rounds around it."""
        history = self.history
        staying = self._staying()

        def may_leave(turns: range) -> bool:
            if turns.start in history.omitted or not staying.isdisjoint(turns):
                return False
            is_old = self._foldable_since(turns[-1], self._outline_tokens) <= len(history.turns)
            return is_old and all(can_outline(history.turns[at], self._profile) for at in turns)

        runs = []
        for exchange in history.exchanges:
            if exchange.start in history.omitted or self._is_idle(exchange):
                continue
            if may_leave(exchange):
                runs.append(exchange)
                continue
            for leaves, group in groupby(history.rounds_in(exchange), may_leave):
                rounds = list(group)
                if leaves:
                    runs.append(range(rounds[0].start, rounds[-1].stop))
        for run in runs:
            since = self._foldable_since(run[-1], self._outline_tokens)
            yield without_erased(outline(history, run), self.context.tenant.erased), since

    def _staying(self) -> set[int]:
        """Returns the positions that no outline may take, among them the previous human turn and a person's last."""
        history = self.history
        staying = {*self._lasting, *history.humans[-2:], *(at for at, _ in self._in_use)}
        for exchange in reversed(history.exchanges):
            if not is_automated(history, exchange):
                staying.add(exchange.start)
                break
        if not _is_fresh_human_turn(self.context):
            staying.update(edit.at for edit in history.edits if isinstance(edit, Preface))
        return staying

    def edits(self, chosen: Sequence[_Foldable]) -> list[TurnEdit]:
        omits = [each.what for each in chosen if isinstance(each.what, Omit)]
        leaving = {at for omit in omits for at in range(omit.at, omit.end)}
        edits: list[TurnEdit] = []
        for at, _, _, what in chosen:
            if at not in leaving:
                edits.append(Fold(at, (self._stub(at, what),)) if isinstance(what, Piece) else what)
        if _is_fresh_human_turn(self.context):  # what was erased since an outline was made leaves it, at any price
            for old in self.history.omits():
                if old.at not in leaving and (cleaned := without_erased(old, self.context.tenant.erased)) != old:
                    omits.append(cleaned)
        return [*edits, *omits]

    @cached_property
    def _used_names(self) -> set[str]:
        return used_names(self.history)

    def _stub(self, at: int, piece: Piece) -> Stub:
        if piece.kind == "image":
            return stub_of(piece)
        if piece.kind == "text":
            return paste_stub(piece, self._profile)
        return tool_stub(piece, self.history.call_of(at, piece), self._used_names)

    def of_new_results(self, new: Sequence[TurnEdit]) -> list[Fold]:
        """Returns the edits to results that no model has seen yet. They rewrite no cache and no signed prefix."""
        history = self.history
        first = max(self.context.match.length, max(history.replies, default=0))
        results = (piece for turn in history.turns[first:] for piece in turn.pieces if piece.kind == "result")
        if not any(piece.tokens > LARGE_RESULT_TOKENS or is_unchanged(piece) for piece in results):
            return []
        folds, folded = [], self.context.history_with([*history.edits, *new])
        for again, read in rereads(history):
            if again.at >= first and folded.is_hidden(read.at, read.result):
                folds.append(Fold(again.at, (pointer_stub(again.result, read.result),)))
        for call, at, result in () if self._is_cautious else history.steps:
            if at >= first and result.tokens > LARGE_RESULT_TOKENS and not (reads_a_file(call) or words_in(result)):
                folds.append(Fold(at, (ends_stub(result),)))
        return folds


def with_restore_tool(bootstrap: Bootstrap) -> Bootstrap:
    """Returns the bootstrap with `context_restore` after all other tools."""
    if RESTORE.name in bootstrap.tools:
        return bootstrap
    size = tokens.count(dump([RESTORE.name, RESTORE.description, RESTORE.parameters]).decode())
    part = Part(RESTORE.name, 0, size, "the tool that gives folded history back")
    return replace(bootstrap, tools=(*bootstrap.tools, RESTORE.name), parts=(*bootstrap.parts, part))
