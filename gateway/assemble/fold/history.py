"""Holds a conversation's turns with the folds already made, and decides when another pays.

A fold rewrites the provider's cache from that turn on. While the cache is warm, nobody knows how long the conversation
will go on, so the rule is that of ski rental: fold once carrying the text has cost as much as the rewrite will.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PureWindowsPath

from gateway import tokens
from gateway.billing.prices import Prices
from gateway.ledger.records import injected_by
from gateway.resources import load_data
from gateway.wire.content import IMAGE_TOKENS, Piece
from gateway.wire.edits import Fold, Omit, Stub, TurnEdit
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Turn

NEAR_WINDOW = 0.65
"""Clients compact at 80% to 90% of the window, and a provider's tokenizer may count a third more than the gateway's."""

FOLLOWED_EXCHANGES = 8
"""An instruction file counts as followed for this many exchanges after it was read, or after its folder was used."""
WORKING_EXCHANGES = 12
WORKING_TOKENS = 6000
"""An edit must quote its file exactly, so this much of the files touched in the last few exchanges stays in view."""

_DATA = load_data("fold")
_INSTRUCTION_FILE = re.compile(_DATA["instruction_files"])
_PATH_ARGUMENT = re.compile(_DATA["path_argument"])
_EDIT_TOOL = re.compile(_DATA["edit_tools"])
_MAX_READ_ARGUMENTS_LENGTH = 500
_OWN_WORDS_LENGTH = 1000


@dataclass(frozen=True, slots=True)
class History:
    """Holds the turns and their folds. Every sequence is indexed by position in the hash chain."""

    profiled: ProfiledRequest
    edits: Sequence[TurnEdit]
    turns: Sequence[Turn]
    stubs: dict[int, dict[str, Stub]]
    """The stubs that apply to this request, by position and by the digest of their piece."""
    omitted: set[int]
    sizes: Sequence[int]
    """The tokens of each turn as it is forwarded."""
    saved: int
    """How many tokens the folds take off the request."""
    images: int
    """How many images are folded. They are not counted in `saved`."""

    def tokens_from(self) -> list[int]:
        """Returns, for each position and for the end, the forwarded tokens from there on."""
        return list(accumulate(reversed(self.sizes), initial=0))[::-1]

    def humans(self) -> list[int]:
        """Returns the positions at which a human, or a schedule, started a new exchange."""
        turns = self.turns
        return [at for at, turn in enumerate(turns) if turn.role == "user" and (not at or turns[at - 1].role != "user")]

    def folded_pieces(self) -> Iterator[Piece]:
        for at, stubs in self.stubs.items():
            yield from (piece for piece in self.turns[at].pieces if piece.digest in stubs)

    def omits(self) -> list[Omit]:
        return [edit for edit in self.edits if isinstance(edit, Omit)]


def history_of(profiled: ProfiledRequest, edits: Sequence[TurnEdit]) -> History:
    """Returns the turns with these edits."""
    turns = profiled.turns
    sizes = [turn.tokens for turn in turns]
    stubs: dict[int, dict[str, Stub]] = {}
    omitted: set[int] = set()
    saved = images = 0
    for edit in edits:
        if isinstance(edit, Fold):
            by_digest = stubs.setdefault(edit.at, {})
            for stub in edit.stubs:
                by_digest[stub.digest] = stub
        elif isinstance(edit, Omit):
            omitted.update(range(edit.at, edit.end))
            size = tokens.count(edit.text)
            saved += sum(sizes[edit.at : edit.end]) - size
            sizes[edit.at : edit.end] = [size] + [0] * (edit.end - edit.at - 1)
        else:
            sizes[edit.at] += injected_by(edit)
    for at, by_digest in stubs.items():
        for piece in turns[at].pieces:
            if stub_of_piece := by_digest.get(piece.digest):
                sizes[at] -= stub_of_piece.saved
                saved += stub_of_piece.saved
                images += piece.kind == "image"
    return History(profiled, edits, turns, stubs, omitted, sizes, saved, images)


def unreported_tokens(history: History, window: int) -> int:
    """Returns how many tokens to add to the reply's usage: all that is folded once the window is near, else none."""
    is_near = history.profiled.request.tokens + IMAGE_TOKENS * history.images >= NEAR_WINDOW * window
    return max(0, history.saved + IMAGE_TOKENS * history.images) if is_near else 0


def break_even(
    history: History,
    savings: Sequence[tuple[int, int]],
    prices: Prices,
    keep_tokens: int,
    rewritten_from: int | None,
    prefix_tokens: int,
) -> tuple[int, str] | None:
    """Returns the position from which to fold and the reason, or None if no fold pays yet.

    `savings` holds each candidate's position and the tokens that it would save. `rewritten_from` is the position
    from which any fold rewrites the cache, where that is earlier than the fold itself. `prefix_tokens` counts
    the tokens before the first turn that it rewrites too.
    """
    after, waits = history.tokens_from(), _Waits(history, keep_tokens)
    best, carried, saved = None, 0.0, 0
    margin = 0.0
    for at, saving in sorted(savings, reverse=True):
        carried += prices.read * saving * waits.requests_since_foldable(at)
        saved += saving
        start = at if rewritten_from is None else min(at, rewritten_from)
        cached = prefix_tokens + after[start] - after[waits.newest_reply] - saved
        rewrite = (prices.write - prices.read) * max(0, cached)
        if carried - rewrite >= margin:
            margin = carried - rewrite
            best = at, f"carrying the text has cost {carried:.0f} tokens, and the rewrite costs {rewrite:.0f}"
    return best


class _Waits:
    """Counts the requests that have carried a turn since it could first be folded, from the turns alone."""

    def __init__(self, history: History, keep_tokens: int) -> None:
        turns = history.turns
        self._keep_tokens = keep_tokens
        self._humans = history.humans()
        self._before = list(accumulate(history.sizes, initial=0))
        self._replies = [
            at for at in range(1, len(turns)) if turns[at].role == "assistant" and turns[at - 1].role != "assistant"
        ]
        self.newest_reply = self._replies[-1] if self._replies else 0

    def requests_since_foldable(self, at: int) -> int:
        next_human = self._humans[min(bisect_right(self._humans, at), len(self._humans) - 1)]
        out_of_tail = bisect_left(self._before, self._before[at + 1] + self._keep_tokens)
        return 1 + len(self._replies) - bisect_left(self._replies, max(next_human + 1, out_of_tail))


def followed_reads(history: History) -> dict[str, int]:
    """Returns the calls, by id and with their positions, that last read each instruction file still being followed."""
    reads: dict[str, tuple[str, int, str]] = {}
    for at, turn in enumerate(history.turns):
        for call in turn.calls:
            if len(call.arguments) <= _MAX_READ_ARGUMENTS_LENGTH and ".md" in call.arguments.lower():
                reads |= {hit[0]: (call.id, at, hit[1] or "") for hit in _INSTRUCTION_FILE.finditer(call.arguments)}
    if not reads:
        return {}
    humans = history.humans()
    recent = humans[-FOLLOWED_EXCHANGES:][0] if humans else 0
    calls = [call.arguments for turn in history.turns[recent:] for call in turn.calls]
    return {
        call_id: at
        for call_id, at, folder in reads.values()
        if len(humans) - bisect_right(humans, at) < FOLLOWED_EXCHANGES or (folder and any(folder in c for c in calls))
    }


def working_reads(history: History) -> Iterator[str]:
    """Yields the ids of the calls that read the files which the agent is likely to edit, the latest file first.

    In a conversation that edits files, those are the files that it has edited, and those that the user named.
    """
    reads, edited, touched = dict[str, list[str]](), set[str](), dict[str, int]()
    for at, turn in enumerate(history.turns):
        for call in turn.calls:
            if path := _PATH_ARGUMENT.search(call.arguments, 0, _MAX_READ_ARGUMENTS_LENGTH):
                touched.pop(path[1], None)
                touched[path[1]] = at
                if _EDIT_TOOL.search(call.name):
                    edited.add(path[1])
                else:
                    reads.setdefault(path[1], []).append(call.id)
    if not edited:
        return
    sizes = {piece.call: piece.tokens for turn in history.turns for piece in turn.pieces if piece.kind == "result"}
    said = "\n".join(text[:_OWN_WORDS_LENGTH] for turn in history.turns if turn.role == "user" for text in turn.texts)
    recent, room = min(history.humans()[-WORKING_EXCHANGES:], default=0), WORKING_TOKENS
    for file in reversed(touched):
        if touched[file] >= recent and file in reads and (file in edited or PureWindowsPath(file).name in said):
            fullest = max(reversed(reads[file]), key=lambda call_id: sizes.get(call_id, 0))
            if sizes.get(fullest, 0) <= room:
                room -= sizes.get(fullest, 0)
                yield fullest
