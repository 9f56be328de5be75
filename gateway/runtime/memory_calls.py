"""Answers the calls that a model makes to the memory tools while it replies to a request, or over MCP."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from gateway.assemble.context import RequestContext
from gateway.assemble.tenant import Tenant
from gateway.errors import WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.terms import letters
from gateway.memory.index.corpus import Corpus
from gateway.memory.store.journal import Author
from gateway.memory.tools import TOOLS, MemoryTools, ToolResult
from gateway.memory.write.editor import NOTICES
from gateway.state.database import strings_in
from gateway.state.locations import with_own_commands

NO_MORE_CALLS = ToolResult("No more memory calls for now. Answer with what you have.", is_error=True)
_WRITING = frozenset(tool.name for tool in TOOLS if tool.writes)


def call_tool(
    tenant: Tenant, name: str, arguments: object, now: dt.datetime, corpus: Corpus | None = None
) -> ToolResult:
    """Runs a memory tool on the workspace, or on `corpus` if that is all that a request may see. MCP gives none."""
    workspace, budget = tenant.workspace, tenant.settings.search.budget_tokens
    if workspace and corpus in (None, workspace.corpus):
        recorder = tenant.recorder if tenant.settings.memory.record else None
        by: Author = "mcp" if corpus is None else "tool"
        tools = MemoryTools(workspace.corpus, workspace.read, recorder, budget, workspace, by)
    elif corpus is not None:
        tools = MemoryTools(corpus, partial(_text_of, corpus), None, budget)
    else:
        return ToolResult("There is no memory: the gateway was started without --workspace.", is_error=True)
    result = tools.call(name, arguments, now)
    return replace(result, text=with_own_commands(result.text, tenant.name)) if name in _WRITING else result


def _text_of(corpus: Corpus, path: str) -> str:
    """Rebuilds an embedded file from its chunks, with each at its original line number."""
    lines = {chunk.start: " ".join(chunk.text.split()) for chunk in corpus.documents().get(path, ())}
    if not lines:
        raise WorkspaceError(f"{path!r} is not a memory file. Give a path that a search returned.")
    return "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))


def recorded_ids(chunks: Iterable[Chunk]) -> tuple[str, ...]:
    return tuple(chunk.traits.id for chunk in chunks if chunk.traits and chunk.traits.id)


def answer_memory_call(
    context: RequestContext, name: str, arguments: str, *, follows_result: bool = False
) -> ToolResult:
    """Runs the memory tool `name` on the caller's own memory, and returns what the model is told.

    `follows_result` says that the model has been given a tool's output during this reply.
    """
    if not context.corpora:
        return NO_MORE_CALLS
    if name in _WRITING and not context.profiled.own_words:
        return ToolResult(NOTICES["not_owner"], is_error=True)
    if name in _WRITING and (follows_result or _may_come_from_result(context, arguments)):
        return ToolResult(NOTICES["after_result"], is_error=True)
    return call_tool(context.tenant, name, arguments, context.now, context.corpora[0])


def _may_come_from_result(context: RequestContext, arguments: str) -> bool:
    """Returns whether a tool's output, and not the owner, may have prompted a call.

    That is so if a result has come since the assistant last answered the owner, or if the call copies an earlier result
    and the two of them have not just spoken of it.
    """
    profiled, turns = context.profiled, context.profiled.request.turns
    if any(turn.results for turn in turns[profiled.chain[max(0, (profiled.human or 0) - 1)] :]):
        return True
    spoken = letters(f"{profiled.asked} {profiled.previous} {profiled.prompt}")
    unspoken = [text for text in map(letters, strings_in(arguments)) if text not in spoken]
    results = (letters(text) for turn in turns for result in turn.results for text in strings_in(result))
    return bool(unspoken) and any(text in result for result in results for text in unspoken)
