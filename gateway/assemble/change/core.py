"""Finds what a conversation's system prompt still shows of memory that has changed."""

from gateway.assemble.change.corrections import is_shown
from gateway.assemble.context import RequestContext
from gateway.cache import MEGABYTE, SizedLRU
from gateway.ledger.records import Bootstrap
from gateway.memory.core.quote import with_context
from gateway.memory.core.source import document_of, keys_of
from gateway.memory.text.chunk import Chunk
from gateway.memory.text.terms import terms

_outdated: SizedLRU[tuple[object, ...], bool] = SizedLRU(16 * MEGABYTE)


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
