"""Keeps an open conversation up to date with memory that was changed, corrected or forgotten.

Where it can, it rewrites what was sent, at the price of a cache miss. Where signed reasoning or the provider holds the
old text, it sends a retraction with the next human turn instead. A correction is sent with the line that it corrects.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gateway import tokens
from gateway.assemble import on_demand
from gateway.assemble.context import RequestContext
from gateway.assemble.draft import ChangeNotice, Draft
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.language.chunk import Chunk, without_marks
from gateway.language.sentences import cut
from gateway.language.terms import terms
from gateway.ledger.records import Bootstrap, Conversation, Revision
from gateway.memory.core.condense import document_of, keys_of
from gateway.memory.core.standing import with_context
from gateway.memory.index import block
from gateway.memory.index.lines import is_current, recorded_memories, sharing_terms, with_key
from gateway.memory.write.editor import NOTICES, Correction, corrections_in, place_of
from gateway.wire.edits import Preface, Splice

_outdated: SizedLRU[tuple[object, ...], bool] = SizedLRU()

SAME_LINE = 0.5
"""A line in the user's files counts as an edit of an old line if the two have this share of their terms in common."""
_COMPARED_LENGTH = 60
_MEMORY_BLOCK = re.compile(r"(?ms)^<(memory|standing_rules|proactive_recall|corrections|memory_update)>$(.*?)^</\1>$")
_LISTED_LINE = re.compile(r"(?:- \([^()\n]*\) |- \S+:\d+ |- |(?:Memory|Linked|  newer) \(.*?\): )(.*)")

UPDATE_TAG = "memory_update"
MAX_RETRACTED = 30
"""More lines than this are retracted over several turns."""
_QUOTED_LENGTH = 200
_RETRACTED = "retracted:"

_CORRECTIONS_TAG = "corrections"
_OLD_LENGTH, _NEW_LENGTH = 100, 600


@dataclass(frozen=True, slots=True)
class _MemoryUpdate:
    """Holds the edits that bring a conversation up to date with memory."""

    revision: Revision | None = None
    bootstrap: Bootstrap | None = None
    """Holds the conversation's bootstrap without its outdated core, or None if the core is still current."""
    retraction: ChangeNotice = field(default_factory=ChangeNotice)


def update_memory(draft: Draft) -> None:
    """Takes back what the conversation was sent of memory that has since been changed or forgotten."""
    context, earlier = draft.context, draft.earlier
    if not context.is_human_turn and (earlier is None or earlier.entry.memory == context.memory_state):
        return  # in a tool loop, the same memory was checked on the turn before
    update = _plan_update(draft, earlier)
    if earlier and update.bootstrap:
        draft.earlier = replace(earlier, bootstrap=update.bootstrap)
        draft.is_core_outdated = True
        draft.notes.append("memory has changed, so the core is chosen again")
    draft.take_back(update.revision)
    if update.revision and (count := len(update.revision.withdrawn)):
        draft.notes.append(f"memory has changed, so what was added to {count} earlier turn(s) is revised")
    draft.retraction = update.retraction
    if update.retraction.text:
        draft.notes.append(
            "memory has changed, and signed reasoning or the provider holds the old text, so it is retracted"
        )


def is_outdated(draft: Draft, conversation: Conversation) -> bool:
    """Returns whether a conversation shows memory that has since changed."""
    update = _plan_update(draft, conversation)
    return bool(update.revision or update.bootstrap or update.retraction.text)


def drop_outdated_memory(draft: Draft, conversation: Conversation) -> None:
    """Drops whatever quotes a line that is gone, and puts nothing in its place. It serves when assembly has failed."""
    if not _is_indexed(draft.context):
        return
    prefaces = conversation.edits_of(Preface)
    quoting = _rounds(draft, conversation) | {each.at: each.lines for each in prefaces}
    if withdrawn := _with_gone_keys(draft.context, quoting):
        released = tuple(key for each in prefaces if each.at in withdrawn for key in each.keys)
        draft.take_back(Revision(withdrawn, released=released))


def _plan_update(draft: Draft, conversation: Conversation | None) -> _MemoryUpdate:
    context, request = draft.context, draft.context.profiled.request
    if not _is_indexed(context):
        return _MemoryUpdate()
    is_signed = bool(context.signed_positions)
    if conversation is None:
        lines = _gone_lines(context, Bootstrap()) if is_signed else []
        return _MemoryUpdate(retraction=_retraction({_marker(line): line for line in lines}, frozenset()))
    bootstrap = conversation.bootstrap
    prefaces = [each for each in (*conversation.stored, *conversation.edits_of(Preface)) if _gone_keys(context, each)]
    rounds = _rounds(draft, conversation)
    has_reasoning = is_signed or (request.thinking and bool(rounds))
    is_bound = bootstrap.untouchable or (has_reasoning and not bootstrap.light)
    if is_bound or request.continues:
        if not context.is_human_turn:
            return _MemoryUpdate()
        return _retracted(draft, conversation, prefaces, [*rounds.values()], is_bound=is_bound)
    revision = None
    if withdrawn := (*(each.at for each in prefaces), *_with_gone_keys(context, rounds)):
        replacements = tuple(new for old in prefaces if (new := _reworded(draft, old)))
        revision = Revision(withdrawn, replacements, tuple(key for each in prefaces for key in each.keys))
    return _MemoryUpdate(revision, _renewed(context, bootstrap))


def _is_indexed(context: RequestContext) -> bool:
    """Returns whether there is an index to ask. Until it is built, every line would seem to be gone."""
    return bool(context.corpora) and (context.workspace is None or context.workspace.indexed.is_set())


def _rounds(draft: Draft, conversation: Conversation) -> dict[int, tuple[str, ...]]:
    """Maps the position of each hidden round to the keys of the lines that it quotes."""
    rounds = {each.at: each.turns.keys for each in conversation.edits_of(Splice)}
    if conversation is draft.earlier and draft.hidden_round:
        rounds[draft.context.match.length] = draft.hidden_round.keys
    return rounds


def _with_gone_keys(context: RequestContext, quoted: Mapping[int, Sequence[str]]) -> tuple[int, ...]:
    """Returns the positions that quote a line which memory no longer has."""
    return tuple(at for at, keys in quoted.items() if not all(is_live(context, key) for key in keys))


def _shows_gone_lines(context: RequestContext, bootstrap: Bootstrap) -> bool:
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


def _gone_lines(context: RequestContext, bootstrap: Bootstrap) -> list[str]:
    """Returns the lines of the user's files that the system prompt shows, and that were since changed or withheld."""
    instructions, sent = bootstrap.instructions or context.profiled.request.instructions, _core_keys(bootstrap)
    withheld = context.workspace.withheld_lines() if context.workspace else ()
    gone = [*_gone(context, bootstrap), *(line.chunk for line in withheld)]
    shown = [chunk.text for chunk in gone if chunk.key in sent or is_shown(chunk, instructions)]
    # A line that is still in the file has only moved.
    current = {chunk.text for chunk in document_of(context.memory_text).chunks} if shown else set()
    return [text for text in dict.fromkeys(shown) if text not in current]


def _gone_rules(context: RequestContext, bootstrap: Bootstrap) -> list[str]:
    """Returns the core's rules and pins from other files that were edited, forgotten or unpinned."""
    if not (bootstrap.core and bootstrap.core.others):
        return []
    current = {with_context(line.chunk) for line in context.selection.others}
    return [rule for rule in bootstrap.core.others if rule not in current]


def _current_lines(context: RequestContext) -> list[str]:
    """Returns every line that a system prompt may show, worded as `_gone_lines` and `_gone_rules` would give it."""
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


def _gone_keys(context: RequestContext, preface: Preface) -> list[str]:
    """Returns the keys of the preface's lines that have changed, or are no longer rules."""
    gone = [key for key in preface.lines if not is_live(context, key)]
    if not preface.rules:
        return gone
    rules = {line.chunk.key for line in (*context.selection.own, *context.selection.others)}
    return [*gone, *(key for key in preface.rules if key not in rules)]


def _outdated_lines(draft: Draft, preface: Preface) -> list[str]:
    """Returns the lines of memory in a preface's text that have since changed or been removed."""
    openings = [_opening(chunk.text) for chunk in (*_standing(draft.context, preface), *draft.rules)]
    lines = _memory_lines(preface.text)
    return [line for line in lines if not any(_is_same(without_marks(line), each) for each in openings)]


def _memory_lines(text: str) -> Iterator[str]:
    """Yields the first line of each memory that the blocks in a text quote."""
    for _, content in _MEMORY_BLOCK.findall(text):
        for line in content.split("\n"):
            if (entry := block.text_of_entry(line)) is not None:
                yield entry
            elif listed := _LISTED_LINE.match(line):
                yield listed[1]


def _successors(draft: Draft, preface: Preface) -> Iterator[Chunk]:
    """Yields the new wording of each of the preface's lines that was edited or moved."""
    context = draft.context
    if workspace := context.workspace:
        recorded = recorded_memories(workspace.corpus)
        for chunk in (recorded[id] for id in preface.memories if id in recorded):
            if chunk.key not in preface.lines and is_current(chunk):
                yield chunk
    for line in _outdated_lines(draft, preface):
        old = set(terms(line))
        alike = (chunk for corpus in context.corpora for chunk in sharing_terms(corpus, old) if not chunk.traits)
        shares = {}
        for chunk in alike:
            new = set(terms(chunk.text))
            shares[chunk] = len(old & new) / len(old | new)
        if shares and max(shares.values()) >= SAME_LINE:
            yield max(shares, key=shares.__getitem__)


def _reworded(draft: Draft, preface: Preface) -> Preface | None:
    """Returns the preface with its lines as they are now, or None if nothing is left of it."""
    context = draft.context
    current = {chunk.key: chunk for chunk in (*_standing(context, preface), *_successors(draft, preface))}
    rules = [rule for rule in draft.rules if rule.key in current and preface.rules]
    snippets = [chunk for key, chunk in current.items() if key not in _keys(rules)]
    blocks = (
        on_demand.block("standing_rules", [f"- {without_marks(rule.text)}" for rule in rules]),
        block.render(snippets, introduced=False) if snippets else "",
        _MEMORY_BLOCK.sub("", preface.text).strip(),
    )
    text = "\n\n".join(filter(None, blocks))
    return preface_of(preface.at, text, list(current), list(current.values()), rules) if text else None


def _keys(chunks: Iterable[Chunk]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chunk.key for chunk in chunks))


def _standing(context: RequestContext, preface: Preface) -> list[Chunk]:
    """Returns the preface's lines that are unchanged in memory."""
    gone = _gone_keys(context, preface)
    keys = (key for key in preface.lines if key not in gone)
    return [chunk for key in keys for corpus in context.corpora if (chunk := with_key(corpus, key))]


def _opening(text: str) -> str:
    return " ".join(without_marks(text.partition("\n")[0]).split())


def _is_same(shown: str, current: str) -> bool:
    """Returns whether a line that was shown is a current one, perhaps under its heading or cut short."""
    shown = " ".join(shown.removesuffix("…").removesuffix(" [cut short]").split())
    return shown.endswith(current) or (len(shown) >= _COMPARED_LENGTH and current.startswith(shown))


def _renewed(context: RequestContext, bootstrap: Bootstrap) -> Bootstrap | None:
    rules = _gone_rules(context, bootstrap)
    if not context.texts:  # the provider stores the files, so only the rules beside them can be sent anew
        if not (bootstrap.core and rules):
            return None
        kept = tuple(rule for rule in bootstrap.core.others if rule not in rules)
        return replace(bootstrap, core=replace(bootstrap.core, others=kept))
    if rules or _shows_gone_lines(context, bootstrap):
        return replace(bootstrap, core=None, frozen=None, rules=())
    return None


def _retracted(
    draft: Draft,
    conversation: Conversation,
    prefaces: Sequence[Preface],
    rounds: Sequence[Sequence[str]],
    *,
    is_bound: bool,
) -> _MemoryUpdate:
    """Returns the update for text that cannot be edited, which tells the model what no longer holds."""
    context, stored = draft.context, draft.context.match.provider_stored
    bootstrap, told = conversation.bootstrap, conversation.keys
    # A provider stores a system message with the turns, but not the `instructions` field.
    embedded = context.profiled.client.embedded
    is_held = is_bound or not context.texts or bool(embedded and embedded.slot)
    in_core = [*_gone_lines(context, bootstrap), *_gone_rules(context, bootstrap)] if is_held else []
    lines = {_marker(line): line for line in in_core}
    lines |= {digest(each.text, line): line for each in prefaces for line in _outdated_lines(draft, each)}
    newest = stored.splice.keys if stored and stored.splice else ()
    results = (key for keys in (*rounds, conversation.stored_results, newest) for key in keys)
    lines |= {digest(UPDATE_TAG, key): "" for key in results if not is_live(context, key)}
    new = {chunk.key: chunk for each in prefaces for chunk in _successors(draft, each) if chunk.key not in told}
    is_retracting = any(key.startswith(_RETRACTED) for key in told)
    restored = [line for line in _current_lines(context) if _marker(line) in told] if is_retracting else []
    retraction = _retraction(lines, told, [*new.values()], restored)
    gone = (key for each in prefaces for key in _gone_keys(context, each) if key in told)
    released = (*gone, *map(_marker, restored))
    revision = Revision(released=released) if retraction.text and released else None
    return _MemoryUpdate(revision, None if is_bound else _renewed(context, bootstrap), retraction)


def _marker(line: str) -> str:
    """Returns the key that says that a line of the system prompt was retracted."""
    return _RETRACTED + digest(line)[:16]


def _retraction(
    lines: Mapping[str, str], told: frozenset[str], new: Sequence[Chunk] = (), restored: Sequence[str] = ()
) -> ChangeNotice:
    """Returns the block that retracts `lines`, which are keyed by marker. An empty line stands for tool results."""
    untold = dict([(marker, line) for marker, line in lines.items() if marker not in told][:MAX_RETRACTED])
    text = _listed(NOTICES["retraction"], "✗", [line for line in dict.fromkeys(untold.values()) if line])
    text += [NOTICES["retracted_results"]] if "" in untold.values() else []
    text += _listed(NOTICES["restored"], "✓", restored)
    if not text:
        return ChangeNotice()
    current = [block.render(new, introduced=True)] if new else []
    return ChangeNotice("\n\n".join([on_demand.block(UPDATE_TAG, text), *current]), tuple(new), tuple(untold))


def _listed(heading: str, mark: str, lines: Sequence[str]) -> list[str]:
    return [heading, *(f"{mark} {cut(' '.join(line.split()), _QUOTED_LENGTH)}" for line in lines)] if lines else []


def corrected_keys(context: RequestContext) -> set[str]:
    """Returns the key of the older side of each correction: its line or, after an edit of that line, itself."""
    return {_older_side(each).key for each in _corrections(context)}


def corrections_due(context: RequestContext, instructions: Sequence[str], in_view: frozenset[str]) -> list[Correction]:
    """Returns the corrections whose outdated side the model can see, and which it has not been told about."""
    untold = (each for each in _corrections(context) if _correction_marker(each) not in in_view)
    return [each for each in untold if _older_side(each).key in in_view or is_shown(_older_side(each), instructions)]


def is_shown(chunk: Chunk, instructions: Iterable[str]) -> bool:
    """Returns whether the system prompt quotes a line, in the core or as an entry of the index."""
    opening = without_marks(chunk.text.partition("\n")[0])[:_OLD_LENGTH]
    return bool(opening) and any(opening in text for text in instructions)


def corrections_block(corrections: Sequence[Correction], budget: int) -> ChangeNotice:
    """Returns as many of the corrections as fit `budget` tokens. The others are due again on the next turn."""
    lines, sent = [NOTICES["corrections"]], list[Correction]()
    for each in corrections:
        own = _correction_lines(each, min(_NEW_LENGTH, budget // 2))
        if tokens.count(on_demand.block(_CORRECTIONS_TAG, [*lines, *own])) + 2 <= budget:
            lines += own
            sent.append(each)
    if not sent:
        return ChangeNotice()
    chunks = tuple(chunk for each in sent for chunk in (each.line, each.memory) if chunk)
    return ChangeNotice(on_demand.block(_CORRECTIONS_TAG, lines), chunks, tuple(map(_correction_marker, sent)))


def _corrections(context: RequestContext) -> Sequence[Correction]:
    return corrections_in(context.workspace) if context.workspace else ()


def _older_side(correction: Correction) -> Chunk:
    """Returns the older of a correction and its line."""
    if correction.line is None or correction.is_outranked:
        return correction.memory
    return correction.line


def _correction_lines(correction: Correction, length: int) -> list[str]:
    old, new = _older_side(correction), correction.memory
    lines = [f"- {place_of(old)} {_shortened(old, _OLD_LENGTH)}"]
    if old is not new:
        return [*lines, f"  newer ({new.date}): {_shortened(new, length)}"]
    if correction.line:
        return [*lines, f"  newer ({place_of(correction.line)}): {_shortened(correction.line, length)}"]
    return [*lines, f"  {NOTICES['outranked'].format(path=correction.path)}"]


def _shortened(chunk: Chunk, length: int) -> str:
    return cut(" ".join(chunk.text.split()), length)


def _correction_marker(correction: Correction) -> str:
    return digest(_CORRECTIONS_TAG, correction.line.key if correction.line else "", correction.memory.key)[:16]
