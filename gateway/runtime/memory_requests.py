"""Carries out what is asked of memory: the owner's plain "forget…" or "remember…", and a model's or MCP's call."""

import datetime as dt
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from gateway.assemble.bootstrap import offered_tools
from gateway.assemble.context import RequestContext
from gateway.assemble.tenant import Tenant
from gateway.digest import digest
from gateway.errors import GatewayError, WorkspaceError
from gateway.language.chunk import Chunk
from gateway.language.prompt import to_forget
from gateway.language.terms import letters
from gateway.memory.index.corpus import Corpus
from gateway.memory.store import Memory
from gateway.memory.store.journal import Author
from gateway.memory.tools import RECORDING_TOOL, TOOLS, MemoryTools, ToolResult
from gateway.memory.write.decider import requested_texts, why_declined
from gateway.memory.write.editor import NOTICES
from gateway.memory.write.forget_request import ForgetRequest, Outcome, forget_on_request
from gateway.memory.write.recorder import RETRACTED, admitted
from gateway.state.database import strings_in
from gateway.state.locations import with_own_commands

log = logging.getLogger(__name__)

NO_MORE_CALLS = ToolResult("No more memory calls for now. Answer with what you have.", is_error=True)
_WRITING = frozenset(tool.name for tool in TOOLS if tool.writes)


def with_plain_request(context: RequestContext, wait_for_recording: Callable[[], object]) -> RequestContext:
    """Returns the context with what became of the owner's plain request, if the newest turn is one."""
    if context.tenant.is_read_only or not (context.is_human_turn and context.takes_requests):
        return context
    words = context.profiled.own_words
    if (subject := to_forget(words)) is not None:
        wait_for_recording()  # the memory may still be on its way to the store
        outcome = _forget(context, subject)
        told = tuple(with_own_commands(line, context.tenant.name) for line in outcome.told)
        return replace(context, plain_request=replace(outcome, told=told))
    if context.is_recorded and (wanted := requested_texts(words, context.previous_reply)):
        return replace(context, plain_request=_remember(context, wanted))
    return context


def said_before(context: RequestContext) -> str:
    """Returns what the user said on the turn before the newest."""
    if context.profiled.earlier:
        return context.profiled.asked
    stored_by_provider = context.earlier_messages
    return stored_by_provider[0] if stored_by_provider else ""


def _forget(context: RequestContext, subject: str) -> Outcome:
    profiled, parent = context.profiled, context.match.parent
    turn = digest(profiled.request.continues, *profiled.identities[: (profiled.human or 0) + 1])[:24]
    request = ForgetRequest(subject, context.now, turn, said_before(context), parent.entry.created if parent else None)
    try:
        return forget_on_request(context.tenant.editor, request)
    except Exception as error:  # boundary: forgetting must not fail the request
        log.warning("A request to forget failed: %s", error, exc_info=not isinstance(error, GatewayError | OSError))
        return Outcome((NOTICES["failed"],), warnings=("a request to forget failed",))


def _remember(context: RequestContext, wanted: list[str]) -> Outcome:
    words = context.profiled.own_words
    memories = [Memory(time=context.now, text=text, situation=words) for text in wanted]
    reason = why_declined(words, wanted)
    if not reason and len(admitted(context.tenant.store, memories)) < len(memories):
        reason = RETRACTED
    if reason:
        log.warning("A request to remember is not recorded in full: %s.", reason)
        return Outcome(
            (NOTICES["declined"].format(reason=reason),),
            warnings=(f"a request to remember is not recorded in full: {reason}",),
        )
    return Outcome((NOTICES["saving"],)) if RECORDING_TOOL in offered_tools(context) else Outcome()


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
