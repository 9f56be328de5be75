"""Holds a conversation's turns, with the folds that were already made to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from gateway import tokens
from gateway.cache import MEGABYTE, SizedLRU
from gateway.ledger.records import injected_by
from gateway.wire.adapter import FEW_TURNS
from gateway.wire.edits import Fold, Omit, Stub, TurnEdit
from gateway.wire.pieces import Piece
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Turn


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


_Folds = tuple[dict[int, dict[str, Stub]], set[int], list[int], int, int]
_folds: SizedLRU[tuple[object, ...], _Folds] = SizedLRU(8 * MEGABYTE)


def history_of(profiled: ProfiledRequest, edits: Sequence[TurnEdit]) -> History:
    """Returns the turns with these edits. The edited turns are the same all through a tool loop, so they are cached."""
    every = profiled.request.turns
    turns = [every[index] for index in profiled.chain]
    end = max([edit.end if isinstance(edit, Omit) else edit.at + 1 for edit in edits], default=0)
    if end <= FEW_TURNS:
        folds = _applied(turns[:end], edits)
    else:
        head = profiled.request.raw_turns[: profiled.chain[end - 1] + 1]
        key = (tokens.is_exact(), tuple(edits), head, profiled.chain[:end])
        folds = _folds.fetch(key, sum(map(len, head)) + 1000 * len(edits), lambda: _applied(turns[:end], edits))
    stubs, omitted, sizes, saved, images = folds
    return History(profiled, edits, turns, stubs, omitted, sizes + [turn.tokens for turn in turns[end:]], saved, images)


def _applied(turns: Sequence[Turn], edits: Sequence[TurnEdit]) -> _Folds:
    """Returns the fields of `History` from `stubs` on."""
    sizes, stubs, omitted = [turn.tokens for turn in turns], dict[int, dict[str, Stub]](), set[int]()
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
    return stubs, omitted, sizes, saved, images
