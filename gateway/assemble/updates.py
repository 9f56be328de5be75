"""Takes changed and forgotten memory out of an open conversation.

Where it can, it rewrites what was sent, at the price of a cache miss. Where signed reasoning or the provider holds the
old text, it sends a retraction with the next human turn instead.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gateway.assemble import lean
from gateway.assemble.context import RequestContext
from gateway.assemble.corrections import Block, is_shown
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.language.chunk import Chunk, without_marks
from gateway.language.sentences import cut
from gateway.language.terms import terms
from gateway.ledger.records import Bootstrap, Conversation, Revision, revised
from gateway.memory.core.source import document_of, keys_of
from gateway.memory.core.standing import with_context
from gateway.memory.index import block
from gateway.memory.index.lines import is_current, recorded_memories, sharing_terms, with_key
from gateway.memory.write.editor import NOTICES
from gateway.wire.edits import Preface, Splice

_outdated: SizedLRU[tuple[object, ...], bool] = SizedLRU()

SAME_LINE = 0.5
"""A line in the user's files counts as an edit of an old line if the two have this share of their terms in common."""
_COMPARED_LENGTH = 60
_MEMORY_BLOCK = re.compile(r"(?ms)^<(memory|standing_rules|proactive_recall|corrections|memory_update)>$(.*?)^</\1>$")
_MEMORY_LINE = re.compile(
    r"(?m)^(?:\d+(?:-\d+)?(?:@\d\d:\d\d)? (?:\[superseded] )?"
    r"|- \([^()\n]*\) |- \S+:\d+ |- |(?:Memory|Linked|  newer) \(.*?\): )(.*)"
)

TAG = "memory_update"
MAX_RETRACTED = 30
"""More lines than this are retracted over several turns."""
_QUOTED_LENGTH = 200
_RETRACTED = "retracted:"


def shows_gone_lines(context: RequestContext, bootstrap: Bootstrap) -> bool:
    """Returns whether the core or the index has any wording of a line that MEMORY.md no longer has.

    A new line, or a change to a line of which nothing is shown, leaves the cache as it is.
    """
    gone = _gone(context, bootstrap)
    if not gone or bootstrap.light or bootstrap.instructions is None:
        return bool(gone)
    instructions, text = bootstrap.instructions, context.memory_text

    def compare() -> bool:
        sent = _core_keys(bootstrap)
        if any(chunk.key in sent or is_shown(chunk, instructions) for chunk in gone):
            return True
        # The index names a line by a few of its words.
        given = set("\n".join([*context.profiled.request.instructions, *context.texts.values()]).split("\n"))
        written = "\n".join(line for each in instructions for line in each.split("\n") if line not in given)
        lost = {term for chunk in gone for term in terms(chunk.text) if not term.isdigit()}.difference(terms(text))
        return not lost.isdisjoint(terms(written))

    return _outdated.fetch((instructions, text), 2 * (len(text) + sum(map(len, instructions))), compare)


def gone_lines(context: RequestContext, bootstrap: Bootstrap) -> list[str]:
    """Returns the lines of the user's files that the system prompt shows, and that were since changed or withheld."""
    instructions, sent = bootstrap.instructions or context.profiled.request.instructions, _core_keys(bootstrap)
    withheld = context.workspace.withheld_lines() if context.workspace else ()
    gone = [*_gone(context, bootstrap), *(line.chunk for line in withheld)]
    shown = [chunk.text for chunk in gone if chunk.key in sent or is_shown(chunk, instructions)]
    # A line that is still in the file has only moved.
    current = {chunk.text for chunk in document_of(context.memory_text).chunks} if shown else set()
    return [text for text in dict.fromkeys(shown) if text not in current]


def gone_rules(context: RequestContext, bootstrap: Bootstrap) -> list[str]:
    """Returns the core's rules and pins from other files that were edited, forgotten or unpinned."""
    if not (bootstrap.core and bootstrap.core.others):
        return []
    current = {with_context(line.chunk) for line in context.selection.others}
    return [rule for rule in bootstrap.core.others if rule not in current]


def current_lines(context: RequestContext) -> list[str]:
    """Returns every line that a system prompt may show, worded as `gone_lines` and `gone_rules` would give it."""
    own = (chunk.text for text in (context.memory_text, *context.texts.values()) for chunk in document_of(text).chunks)
    return [*dict.fromkeys(own), *(with_context(line.chunk) for line in context.selection.others)]


def _core_keys(bootstrap: Bootstrap) -> set[str]:
    return {*bootstrap.core.rules, *bootstrap.core.profile} if bootstrap.core else set()


def _gone(context: RequestContext, bootstrap: Bootstrap) -> list[Chunk]:
    """Returns the lines that MEMORY.md had when the conversation began, and has no longer."""
    text = bootstrap.core.text if bootstrap.core else bootstrap.frozen
    if not text or text == context.memory_text:
        return []
    current = keys_of(context.memory_text)
    return [chunk for chunk in document_of(text).chunks if chunk.key not in current]


def preface_of(at: int, text: str, keys: Sequence[str], lines: Sequence[Chunk], rules: Sequence[Chunk]) -> Preface:
    """Returns a preface that records which `lines` of memory it shows, and which of them it shows as `rules`."""
    ids = (chunk.traits.id for chunk in lines if chunk.traits and chunk.traits.id)
    return Preface(at, text, tuple(keys), _keys(lines), _keys(rules), tuple(dict.fromkeys(ids)))


def is_live(context: RequestContext, key: str) -> bool:
    """Returns whether memory still has the line with this key."""
    return any(corpus.holds(key) for corpus in context.corpora)


def gone_keys(context: RequestContext, preface: Preface) -> list[str]:
    """Returns the keys of the preface's lines that have changed, or are no longer rules."""
    gone = [key for key in preface.lines if not is_live(context, key)]
    if not preface.rules:
        return gone
    rules = {line.chunk.key for line in (*context.selection.own, *context.selection.others)}
    return [*gone, *(key for key in preface.rules if key not in rules)]


def outdated_lines(context: RequestContext, preface: Preface) -> list[str]:
    """Returns the lines of memory in a preface's text that have since changed or been removed."""
    openings = [_opening(chunk.text) for chunk in (*_standing(context, preface), *context.rules)]
    lines = (line for _, text in _MEMORY_BLOCK.findall(preface.text) for line in _MEMORY_LINE.findall(text))
    return [line for line in lines if not any(_is_same(without_marks(line), each) for each in openings)]


def successors(context: RequestContext, preface: Preface) -> Iterator[Chunk]:
    """Yields the new wording of each of the preface's lines that was edited or moved."""
    if workspace := context.workspace:
        recorded = recorded_memories(workspace.corpus)
        for chunk in (recorded[id] for id in preface.memories if id in recorded):
            if chunk.key not in preface.lines and is_current(chunk):
                yield chunk
    for line in outdated_lines(context, preface):
        old = set(terms(line))
        alike = (chunk for corpus in context.corpora for chunk in sharing_terms(corpus, old) if not chunk.traits)
        shares = {chunk: len(old & (new := set(terms(chunk.text)))) / len(old | new) for chunk in alike}
        if shares and max(shares.values()) >= SAME_LINE:
            yield max(shares, key=shares.__getitem__)


def reworded(context: RequestContext, preface: Preface) -> Preface | None:
    """Returns the preface with its lines as they are now, or None if nothing is left of it."""
    current = {chunk.key: chunk for chunk in (*_standing(context, preface), *successors(context, preface))}
    rules = [rule for rule in context.rules if rule.key in current and preface.rules]
    snippets = [chunk for key, chunk in current.items() if key not in _keys(rules)]
    blocks = (
        lean.block("standing_rules", [f"- {without_marks(rule.text)}" for rule in rules]),
        block.render(snippets, introduced=False) if snippets else "",
        _MEMORY_BLOCK.sub("", preface.text).strip(),
    )
    text = "\n\n".join(filter(None, blocks))
    return preface_of(preface.at, text, list(current), list(current.values()), rules) if text else None


def _keys(chunks: Iterable[Chunk]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chunk.key for chunk in chunks))


def _standing(context: RequestContext, preface: Preface) -> list[Chunk]:
    """Returns the preface's lines that are unchanged in memory."""
    gone = gone_keys(context, preface)
    keys = (key for key in preface.lines if key not in gone)
    return [chunk for key in keys for corpus in context.corpora if (chunk := with_key(corpus, key))]


def _opening(text: str) -> str:
    return " ".join(without_marks(text.partition("\n")[0]).split())


def _is_same(shown: str, current: str) -> bool:
    """Returns whether a line that was shown is a current one, perhaps under its heading or cut short."""
    shown = " ".join(shown.removesuffix("…").removesuffix(" [cut short]").split())
    return shown.endswith(current) or (len(shown) >= _COMPARED_LENGTH and current.startswith(shown))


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
