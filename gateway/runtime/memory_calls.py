"""Answers the calls that a model makes to the memory tools while it replies to a request."""

import datetime as dt

from gateway.memory.change.wording import NOTICES
from gateway.memory.tools import TOOLS, ToolResult
from gateway.runtime.forgetting import owner_asks_for_change
from gateway.runtime.rewrite import RewrittenRequest

NO_MORE_CALLS = ToolResult("No more memory calls for now. Answer with what you have.", is_error=True)
_DESTRUCTIVE = frozenset(tool.name for tool in TOOLS if tool.destroys)


def answer_memory_call(rewritten: RewrittenRequest, name: str, arguments: str) -> ToolResult:
    """Runs the memory tool `name` on the caller's own memory, and returns what the model is told."""
    if not (corpora := rewritten.context.corpora):
        return NO_MORE_CALLS
    if name in _DESTRUCTIVE and not owner_asks_for_change(rewritten.context):
        return ToolResult(NOTICES["not_asked"], is_error=True)
    return rewritten.caller.tenant.call_tool(name, arguments, dt.datetime.now().astimezone(), corpora[0])
