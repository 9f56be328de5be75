"""Compares a preface (the text injected into an earlier turn) with current memory, and rewrites it to match."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gateway.assemble import lean
from gateway.assemble.context import RequestContext
from gateway.memory.change.lines import is_current, recorded_memories, sharing_terms, with_key
from gateway.memory.search import block
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.marks import without_marks
from gateway.memory.text.terms import terms
from gateway.wire.edits import Preface

SAME_LINE = 0.5
"""A line in the user's files counts as an edit of an old line if the two have this share of their terms in common."""
_COMPARED_LENGTH = 60
_MEMORY_BLOCK = re.compile(r"(?ms)^<(memory|standing_rules|proactive_recall|corrections|memory_update)>$(.*?)^</\1>$")
_MEMORY_LINE = re.compile(
    r"(?m)^(?:\d+(?:-\d+)?(?:@\d\d:\d\d)? (?:\[superseded] )?"
    r"|- \([^()\n]*\) |- \S+:\d+ |- |(?:Memory|Linked|  newer) \(.*?\): )(.*)"
)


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
