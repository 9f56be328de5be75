"""Answers the calls that a model makes to the memory tools while it replies to a request."""

from gateway.assemble.context import RequestContext
from gateway.language.terms import letters
from gateway.memory.tools import TOOLS, ToolResult
from gateway.memory.write.editor import NOTICES
from gateway.runtime.rewrite import RewrittenRequest
from gateway.state.codec import strings_in

NO_MORE_CALLS = ToolResult("No more memory calls for now. Answer with what you have.", is_error=True)
_WRITING = frozenset(tool.name for tool in TOOLS if tool.writes)


def answer_memory_call(
    rewritten: RewrittenRequest, name: str, arguments: str, *, follows_result: bool = False
) -> ToolResult:
    """Runs the memory tool `name` on the caller's own memory, and returns what the model is told.

    `follows_result` says that the model has been given a tool's output during this reply.
    """
    context = rewritten.context
    if not context.corpora:
        return NO_MORE_CALLS
    if name in _WRITING and not context.profiled.own_words:
        return ToolResult(NOTICES["not_owner"], is_error=True)
    if name in _WRITING and (follows_result or _may_come_from_result(context, arguments)):
        return ToolResult(NOTICES["after_result"], is_error=True)
    return rewritten.caller.tenant.call_tool(name, arguments, context.now, context.corpora[0])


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
