"""Takes changed and forgotten memory out of an open conversation.

Where it can, it rewrites what was sent, at the price of a cache miss. Where signed reasoning or the provider holds the
old text, it sends a retraction with the next human turn instead.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gateway.assemble import lean
from gateway.assemble.change.core import current_lines, gone_lines, gone_rules, shows_gone_lines
from gateway.assemble.change.corrections import Block
from gateway.assemble.change.prefaces import gone_keys, is_live, outdated_lines, reworded, successors
from gateway.assemble.context import RequestContext
from gateway.digest import digest
from gateway.ledger.records import Bootstrap, Conversation, Revision, revised
from gateway.memory.change.editor import NOTICES
from gateway.memory.compress.cut import cut
from gateway.memory.search import block
from gateway.memory.text.chunk import Chunk
from gateway.wire.edits import Preface, Splice

TAG = "memory_update"
MAX_RETRACTED = 30
"""More lines than this are retracted over several turns."""
_QUOTED_LENGTH = 200
_RETRACTED = "retracted:"


@dataclass(frozen=True, slots=True)
class Update:
    """Holds the edits that bring a conversation up to date with memory."""

    revision: Revision | None = None
    bootstrap: Bootstrap | None = None
    """Holds the conversation's bootstrap without its outdated core, or None if the core is still current."""
    retraction: Block = field(default_factory=Block)

    @property
    def is_needed(self) -> bool:
        return bool(self.revision or self.bootstrap or self.retraction.text)

    def notes(self) -> Iterator[str]:
        """Describes the update for the trace."""
        if self.bootstrap:
            yield "memory has changed, so the core is chosen again"
        if self.revision and self.revision.withdrawn:
            yield f"memory has changed, so what was added to {len(self.revision.withdrawn)} earlier turn(s) is revised"
        if self.retraction.text:
            yield "memory has changed, and signed reasoning or the provider holds the old text, so it is retracted"

    def applied_to(self, context: RequestContext) -> RequestContext:
        """Returns the context as if the outdated text had never been sent."""
        match, parent, revision = context.match, context.match.parent, self.revision or Revision()
        if parent is None or not (self.revision or self.bootstrap):
            return context
        parent = replace(revised(parent, revision), bootstrap=self.bootstrap or parent.bootstrap)
        if match.reply and match.length in revision.withdrawn:
            match = replace(match, reply=replace(match.reply, splice=None))
        return replace(context, match=replace(match, parent=parent))


NO_UPDATE = Update()


def may_be_outdated(context: RequestContext) -> bool:
    """Returns False for a tool-loop turn if memory is as it was on the turn before, which was checked."""
    parent = context.match.parent
    return context.is_human_turn or (parent is not None and parent.entry.memory != context.memory_state)


def plan_update(context: RequestContext, conversation: Conversation | None, *, is_signed: bool) -> Update:
    """Returns what must change in `conversation`. `is_signed` means that signed reasoning forbids edits."""
    if not context.corpora or (context.workspace and not context.workspace.indexed.is_set()):
        return NO_UPDATE
    if conversation is None:
        lines = gone_lines(context, Bootstrap()) if is_signed else []
        return Update(retraction=_retraction({_marker(line): line for line in lines}, frozenset()))
    bootstrap, request = conversation.bootstrap, context.profiled.request
    prefaces = [each for each in (*conversation.stored, *conversation.edits_of(Preface)) if gone_keys(context, each)]
    rounds = _rounds(context, conversation)
    is_bound = bootstrap.untouchable or (not bootstrap.light and (is_signed or (request.thinking and bool(rounds))))
    if is_bound or request.continues:
        if not context.is_human_turn:
            return NO_UPDATE
        return _retracted(context, conversation, prefaces, [*rounds.values()], is_bound=is_bound)
    dropped = (at for at, keys in rounds.items() if not all(is_live(context, key) for key in keys))
    replacements = tuple(new for old in prefaces if (new := reworded(context, old)))
    released = tuple(key for each in prefaces for key in each.keys)
    revision = Revision((*(each.at for each in prefaces), *dropped), replacements, released)
    return Update(revision if revision.withdrawn else None, _renewed(context, bootstrap))


def withdrawal(context: RequestContext, conversation: Conversation) -> Revision | None:
    """Returns a revision that only drops whatever quotes a line that is gone. It serves when planning has failed."""
    if not context.corpora or (context.workspace and not context.workspace.indexed.is_set()):
        return None
    prefaces = conversation.edits_of(Preface)
    quoting = _rounds(context, conversation) | {each.at: each.lines for each in prefaces}
    withdrawn = tuple(at for at, keys in quoting.items() if not all(is_live(context, key) for key in keys))
    released = tuple(key for each in prefaces if each.at in withdrawn for key in each.keys)
    return Revision(withdrawn, released=released) if withdrawn else None


def _rounds(context: RequestContext, conversation: Conversation) -> dict[int, tuple[str, ...]]:
    """Maps the position of each hidden round to the keys of the lines that it quotes."""
    match, rounds = context.match, {each.at: each.turns.keys for each in conversation.edits_of(Splice)}
    if conversation is match.parent and match.reply and match.reply.splice:
        rounds[match.length] = match.reply.splice.keys
    return rounds


def _renewed(context: RequestContext, bootstrap: Bootstrap) -> Bootstrap | None:
    rules = gone_rules(context, bootstrap)
    if not context.texts:  # the provider stores the files, so only the rules beside them can be sent anew
        core = bootstrap.core
        kept = tuple(rule for rule in core.others if rule not in rules) if core else ()
        return replace(bootstrap, core=replace(core, others=kept)) if core and rules else None
    is_outdated = rules or shows_gone_lines(context, bootstrap)
    return replace(bootstrap, core=None, frozen=None, rules=()) if is_outdated else None


def _retracted(
    context: RequestContext,
    conversation: Conversation,
    prefaces: Sequence[Preface],
    rounds: Sequence[Sequence[str]],
    *,
    is_bound: bool,
) -> Update:
    bootstrap, told, stored = conversation.bootstrap, conversation.keys, context.match.provider_stored
    # A provider stores a system message with the turns, but not the `instructions` field.
    embedded = context.profiled.client.embedded
    is_held = is_bound or not context.texts or bool(embedded and embedded.slot)
    in_core = [*gone_lines(context, bootstrap), *gone_rules(context, bootstrap)] if is_held else []
    lines = {_marker(line): line for line in in_core}
    lines |= {digest(each.text, line): line for each in prefaces for line in outdated_lines(context, each)}
    newest = stored.splice.keys if stored and stored.splice else ()
    results = (key for keys in (*rounds, conversation.stored_results, newest) for key in keys)
    lines |= {digest(TAG, key): "" for key in results if not is_live(context, key)}
    new = {chunk.key: chunk for each in prefaces for chunk in successors(context, each) if chunk.key not in told}
    is_retracting = any(key.startswith(_RETRACTED) for key in told)
    restored = [line for line in current_lines(context) if _marker(line) in told] if is_retracting else []
    retraction = _retraction(lines, told, [*new.values()], restored)
    gone = (key for each in prefaces for key in gone_keys(context, each) if key in told)
    released = (*gone, *map(_marker, restored))
    revision = Revision(released=released) if retraction.text and released else None
    return Update(revision, None if is_bound else _renewed(context, bootstrap), retraction)


def _marker(line: str) -> str:
    """Returns the key that says that a line of the system prompt was retracted."""
    return _RETRACTED + digest(line)[:16]


def _retraction(
    lines: Mapping[str, str], told: frozenset[str], new: Sequence[Chunk] = (), restored: Sequence[str] = ()
) -> Block:
    """Returns the block that retracts `lines`, which are keyed by marker. An empty line stands for tool results."""
    untold = dict([(marker, line) for marker, line in lines.items() if marker not in told][:MAX_RETRACTED])
    text = _listed(NOTICES["retraction"], "✗", [line for line in dict.fromkeys(untold.values()) if line])
    text += [NOTICES["retracted_results"]] if "" in untold.values() else []
    text += _listed(NOTICES["restored"], "✓", restored)
    if not text:
        return Block()
    current = [block.render(new, introduced=True)] if new else []
    return Block("\n\n".join([lean.block(TAG, text), *current]), tuple(new), tuple(untold))


def _listed(heading: str, mark: str, lines: Sequence[str]) -> list[str]:
    return [heading, *(f"{mark} {cut(' '.join(line.split()), _QUOTED_LENGTH)}" for line in lines)] if lines else []
