"""Defines the changes that assembly may ask an adapter to make to a request.

To add a kind of edit, add its class to `TurnEdit` and its case to `Adapter._edit_turns`. The ledger stores and replays
every kind alike. Stored edits are read back by their tags and field names, so those never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import msgspec

from gateway.wire.request import HiddenToolTurns, Tool


class _Edit(msgspec.Struct, frozen=True, tag_field="kind", omit_defaults=True, cache_hash=True):
    at: int
    """The position of the edited turn in the conversation's hash chain."""


class Splice(_Edit, frozen=True, tag="splice"):
    """Replaces the reply that the client saw with what the model really said, hidden tool calls included."""

    turns: HiddenToolTurns


class Stub(msgspec.Struct, frozen=True, array_like=True):
    """Holds the short text that stands in for one piece of a turn."""

    digest: str
    """The digest of the piece. If the client has since pruned the piece, nothing matches, and its version is sent."""
    text: str
    saved: int
    """How many tokens shorter the stub is. Images are not counted in a request's tokens, so theirs is negative."""


class Fold(_Edit, frozen=True, tag="fold"):
    """Replaces large tool results, arguments, images or pasted text in a turn with stubs."""

    stubs: tuple[Stub, ...]


class Preface(_Edit, frozen=True, tag="preface"):
    """Puts text, such as snippets, before the human's words. One without text takes the earlier one away."""

    text: str
    keys: tuple[str, ...] = ()
    """The keys of the memory lines in the text, which are not sent again while it is in view."""
    lines: tuple[str, ...] = ()
    """The keys of the lines that come from the user's memory, and so can go out of date."""
    rules: tuple[str, ...] = ()
    """The keys of the lines that the text calls standing rules."""
    memories: tuple[str, ...] = ()
    """The ids of the recorded memories in the text, by which an edited one is found again."""


class Omit(_Edit, frozen=True, tag="omit"):
    """Leaves out whole exchanges or rounds, and puts their outline before the next human turn."""

    end: int
    """The position of the first turn that stays."""
    text: str
    is_idle: bool = False
    """Whether the turns are heartbeats that did nothing."""


class DropReasoning(_Edit, frozen=True, tag="drop_reasoning"):
    """Leaves out a reply's reasoning, because the provider can no longer verify its signature."""


TurnEdit = Splice | Fold | Preface | DropReasoning | Omit
"""One change to one turn. Edits to the same turn are made in the order in which their kinds stand here."""

_ORDER = {kind: rank for rank, kind in enumerate(get_args(TurnEdit))}


def in_order(edits: Sequence[TurnEdit]) -> list[TurnEdit]:
    """Returns the edits in the order in which they must be made: by kind, and the newest turn first.

    A turn's folds become one, in which a piece's latest stub counts.
    """
    folds: dict[int, Fold] = {}
    for edit in edits:
        if isinstance(edit, Fold):
            folds[edit.at] = Fold(edit.at, folds[edit.at].stubs + edit.stubs) if edit.at in folds else edit
    others = (edit for edit in edits if not isinstance(edit, Fold))
    return sorted((*others, *folds.values()), key=lambda edit: (_ORDER[type(edit)], -edit.at))


@dataclass(frozen=True, slots=True)
class Edits:
    """Holds everything that changes in one request."""

    instructions: tuple[str, ...] | None = None
    """The new system prompt, or None to keep the client's."""
    without_tools: bool = False
    added_tools: Sequence[Tool] = ()
    turns: Sequence[TurnEdit] = ()
    chain: Sequence[int] = ()
    """Maps each position that `turns` names to an index in `Request.turns`."""
    carriers: tuple[str, ...] = ()
    """How the client's carriers begin. They are the only turns in the system's role that leave with an exchange."""
    owed: tuple[str, ...] = ()
    """Results of hidden tool calls that a conversation stored by the provider is still waiting for."""
    continues: str = ""
    """The id of the reply that really came last in such a conversation."""
