"""Defines the records that the ledger stores about a conversation.

`Bootstrap`, `Entry` and `StoredReply` are stored as JSON and read back by field name. A renamed field would silently
take its default, so fields are only added, or converted by a migration in `state/migrate.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from gateway import tokens
from gateway.memory.core.condense import Core
from gateway.state.trace import Part
from gateway.wire.edits import DropReasoning, Fold, Omit, Preface, Splice, TurnEdit
from gateway.wire.request import HiddenToolTurns

Source = Literal["none", "embedded", "workspace"]
_BREAKS_IN_A_ROW = 3
_STAKE = 0.05
"""A conversation may risk this share of its direct bill on a fold. Without it, one with no saving would never fold."""
E = TypeVar("E", bound=TurnEdit)


@dataclass(frozen=True, slots=True)
class Bootstrap:
    """Holds everything that was forwarded before the first turn."""

    instructions: tuple[str, ...] | None = None
    """None where the client's own went unchanged."""
    light: bool = False
    without_tools: bool = False
    tools: tuple[str, ...] = ()
    """The gateway's tools that were added."""
    frozen: str | None = None
    """MEMORY.md as it was when it was first replaced, so that its index stays the same."""
    rules: tuple[str, ...] = ()
    """The text of each standing rule that the conversation began with."""
    lean: bool = False
    """Whether catalogues or files may have been shortened, so that a turn is searched against them."""
    shelved: tuple[tuple[str, str], ...] = ()
    """The files that are loaded on demand, by name, as the hooks left them."""
    untouchable: bool = False
    """Whether the gateway first saw the conversation with signed reasoning in it, so its prefix must not change."""
    parts: tuple[Part, ...] = ()
    core: Core | None = None
    """The core as it was chosen for the conversation's first full turn."""
    left_out: int = 0
    """How many lines a cap kept out of this bootstrap."""

    @property
    def tokens(self) -> int:
        return sum(part.after for part in self.parts)


@dataclass(frozen=True, slots=True)
class Revision:
    """Takes back what a conversation was sent of memory that has since been changed or forgotten."""

    withdrawn: tuple[int, ...] = ()
    """The positions whose preface or hidden tool round is no longer replayed."""
    prefaces: tuple[Preface, ...] = ()
    """What is sent in place of the withdrawn prefaces."""
    released: tuple[str, ...] = ()
    """The keys that no longer count as in view."""


@dataclass(frozen=True, slots=True)
class Balance:
    """Estimates what a conversation's input has cost so far, and would have cost going direct, in uncached tokens."""

    direct: float = 0
    sent: float = 0

    @property
    def is_losing(self) -> bool:
        return self.sent > self.direct

    @property
    def spare(self) -> float:
        """Returns what may be risked on rewriting the cache: what has been saved, or else a small share of the bill."""
        saved = self.direct - self.sent
        return max(0, saved, _STAKE * self.direct + min(0, saved))


@dataclass(slots=True)
class Entry:
    """Records one forwarded request, and the edits that it added to those of the previous one.

    It never changes once its plan is made.
    """

    id: str
    conversation: str
    parent: str | None
    created: float
    length: int
    """How many turns of the hash chain the request had."""
    bootstrap: str
    client: str
    head: str
    inputs: str
    """These three are digests: of the client's system prompt, `RequestContext.head` and `RequestContext.inputs`."""
    tokens_before: int = 0
    tokens_after: int = 0
    balance: Balance = field(default_factory=Balance)
    source: Source = "none"
    adds_files: bool = False
    is_human: bool = False
    memory: str = ""
    """The version of memory."""
    rules: tuple[str, ...] = ()
    """On a human turn, the keys of the standing rules."""
    edits: tuple[TurnEdit, ...] = ()
    """The edits that this request added to those of its parent."""
    snippets: tuple[str, ...] = ()
    recalled: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()
    """The keys of the chunks in the preface: found by search, recalled, and sent for another reason."""
    recall_block: str = ""
    injected: int = 0
    unfolds: bool = False
    """Whether folding was turned off, so that this request sends everything that was folded whole again."""
    fresh_start: bool = False
    """Whether the provider stores the earlier turns with their edits, so that those edits are not replayed."""
    revision: Revision | None = None
    stored_results: tuple[str, ...] = ()
    """The keys of the memory in hidden tool results that the provider has stored since the previous request."""


@dataclass(frozen=True, slots=True)
class StoredReply:
    """Holds what later requests need to know about a reply."""

    splice: HiddenToolTurns | None = None
    last_id: str = ""
    """The provider's id for the last round, which the client may know under the first one's."""
    ending: tuple[str, ...] = ()
    """The last words of the human and the assistant, if the provider stores the turns and `traces.on_disk` is on."""
    held_ending: str = ""
    """Otherwise the key under which one process holds them."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """Holds an entry with every edit made up to it. Turns are identified by their position in the hash chain."""

    entry: Entry
    bootstrap: Bootstrap
    edits: tuple[TurnEdit, ...] = ()
    keys: frozenset[str] = frozenset()
    injected: int = 0
    introduced: bool = False
    """Whether a block of snippets has been sent."""
    last_full: Entry | None = None
    last_recall: Entry | None = None
    """The entry of the newest human turn, if that turn had a recall."""
    stored: tuple[Preface, ...] = ()
    stored_results: tuple[str, ...] = ()
    """The prefaces that the provider stores, and the keys of the memory in the hidden tool results that it stores."""

    @property
    def has_folds(self) -> bool:
        return any(isinstance(edit, Fold | Omit) for edit in self.edits)

    def edits_of(self, kind: type[E]) -> list[E]:
        """Returns the edits of one kind."""
        return [edit for edit in self.edits if isinstance(edit, kind)]


def extended(conversation: Conversation | None, entry: Entry, bootstrap: Bootstrap) -> Conversation:
    """Returns the conversation with one more request in it."""
    conversation = conversation or Conversation(entry, bootstrap)
    if entry.fresh_start:
        conversation = replace(conversation, edits=(), stored=(*conversation.stored, *conversation.edits_of(Preface)))
    if entry.revision:
        conversation = revised(conversation, entry.revision)
    if entry.unfolds:
        conversation = unfolded(conversation)
    conversation = with_edits(conversation, entry.edits)
    keys = (*entry.snippets, *entry.recalled, *entry.loaded)
    last_recall = conversation.last_recall
    if entry.recalled:
        last_recall = entry
    elif entry.is_human:
        last_recall = None
    return Conversation(
        entry,
        bootstrap,
        conversation.edits,
        conversation.keys.union(keys) if keys else conversation.keys,
        conversation.injected + entry.injected,
        conversation.introduced or bool(entry.snippets),
        conversation.last_full if bootstrap.light else entry,
        last_recall,
        conversation.stored,
        (*conversation.stored_results, *entry.stored_results),
    )


def revised(conversation: Conversation, revision: Revision) -> Conversation:
    """Returns the conversation without what the revision takes back. Applying it again changes nothing."""
    void = [e for e in conversation.edits if isinstance(e, Preface | Splice) and e.at in revision.withdrawn]
    change = sum(map(injected_by, revision.prefaces)) - sum(map(injected_by, void))
    return replace(
        conversation,
        edits=(*(edit for edit in conversation.edits if edit not in void), *revision.prefaces),
        keys=conversation.keys.difference(revision.released).union(*(each.keys for each in revision.prefaces)),
        injected=max(0, conversation.injected + change),
        introduced=conversation.introduced and not void,
    )


def unfolded(conversation: Conversation) -> Conversation:
    return replace(conversation, edits=tuple(edit for edit in conversation.edits if not isinstance(edit, Fold | Omit)))


def with_edits(conversation: Conversation, new: Sequence[TurnEdit]) -> Conversation:
    """Returns the conversation with new edits, and without those that they make void.

    Snippets that are folded or left out are no longer in view, so they may be sent again.
    """
    if not new:
        return conversation
    omitted = {at for edit in new if isinstance(edit, Omit) for at in range(edit.at, edit.end)}
    replaced = {(type(edit), edit.at) for edit in new if isinstance(edit, Splice | Preface)}
    # Dropped reasoning may never be put back, so that edit outlasts its turn.
    revocable = (edit for edit in conversation.edits if not isinstance(edit, DropReasoning))
    void = [e for e in revocable if e.at in omitted or (type(e), e.at) in replaced]
    new = [edit for edit in new if not (isinstance(edit, Splice) and edit.at in omitted)]
    new = [edit for edit in new if not isinstance(edit, Preface) or edit.text]
    if void:
        gone = [edit for edit in void if edit.at in omitted or isinstance(edit, Preface)]
        kept = [edit for edit in conversation.edits if edit not in void]
        prefaces = [edit for edit in void if isinstance(edit, Preface)]
        conversation = replace(
            conversation,
            edits=tuple(kept),
            keys=conversation.keys.difference(*(preface.keys for preface in prefaces)),
            injected=max(0, conversation.injected - sum(map(injected_by, gone))),
            introduced=conversation.introduced and not prefaces,
        )
    return replace(conversation, edits=tuple(dict.fromkeys((*conversation.edits, *new))))


def injected_by(edit: TurnEdit) -> int:
    """Returns how many tokens of the gateway's own an edit adds to each request."""
    if isinstance(edit, Splice):
        return sum(map(tokens.count, (*edit.turns.said[:-1], *edit.turns.owed)))
    return tokens.count(edit.text) if isinstance(edit, Preface) else 0


@dataclass(frozen=True, slots=True)
class LedgerMatch:
    """Holds what the ledger has for one request."""

    link: str = ""
    prefix: str = ""
    parent: Conversation | None = None
    """The longest earlier request that this one extends."""
    reply: StoredReply | None = None
    """The reply to `parent`, if the client sent it back as it was."""
    provider_stored: StoredReply | None = None
    """The reply that this request continues, if the provider stores the turns."""
    fresh_start: bool = False
    retry: Conversation | None = None
    """A recent request with the same turns."""
    full_used: float | None = None
    light_used: float | None = None
    """When any conversation last sent this prefix, full and light."""
    failure: str = ""
    breaks: int = 0
    """How many of the conversation's requests in a row, up to this one, did not continue from the one before."""

    @property
    def keeps_breaking(self) -> bool:
        """One or two breaks have plain causes: a compaction, a guest's turn, or a start without the gateway."""
        return self.breaks >= _BREAKS_IN_A_ROW

    @property
    def balance(self) -> Balance:
        """Returns the conversation's balance before this request."""
        return self.parent.entry.balance if self.parent else Balance()

    @property
    def length(self) -> int:
        """Returns how many of the request's turns have been forwarded before."""
        return self.parent.entry.length if self.parent and not self.fresh_start else 0
