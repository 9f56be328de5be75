"""Defines the result of assembly: edits to a request, each with its reason."""

from dataclasses import dataclass, field

from gateway.assemble.bootstrap import tool_definitions
from gateway.assemble.classify import Verdict
from gateway.assemble.fold.planning import Folding
from gateway.assemble.fold.restore import RESTORE, with_restored_text
from gateway.assemble.hooks import HookRun
from gateway.assemble.injection import Injection
from gateway.assemble.prompt_cache import CachedTokens
from gateway.ledger.records import Bootstrap, Conversation, LedgerMatch
from gateway.wire.edits import Edits
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.request import Request


@dataclass(frozen=True, slots=True)
class Plan:
    conversation: Conversation
    """The conversation as it will stand once this request is forwarded."""
    verdict: Verdict
    reason: str
    """Why the bootstrap is light or full."""
    cached_tokens: CachedTokens = field(default_factory=CachedTokens)
    hook_runs: tuple[HookRun, ...] = ()
    injection: Injection = field(default_factory=Injection)
    is_retry: bool = False
    notes: tuple[str, ...] = ()
    folding: Folding = field(default_factory=Folding)
    unchanged_tokens: int = 0
    """How many leading tokens are the same as in the conversation's previous request."""
    unreported_tokens: int = 0
    """What to add to the usage that the client is told, so that it compacts in time."""


def hidden_tools(bootstrap: Bootstrap, request: Request) -> list[str]:
    """Returns the conversation's own tools that this request can have. If room is short, the newest stay."""
    names = [name for name in bootstrap.tools if name not in request.tool_names]
    return names[max(0, len(names) - request.tool_room) :]


def edits_for(conversation: Conversation, profiled: ProfiledRequest, match: LedgerMatch) -> Edits:
    """Returns everything that the adapter must change to turn this request into the conversation as planned."""
    bootstrap, request = conversation.bootstrap, profiled.request
    tools = () if request.inherits_prefix else hidden_tools(bootstrap, request)
    definitions = {**tool_definitions(bootstrap.tools), RESTORE.name: RESTORE}
    stored = match.provider_stored
    return Edits(
        instructions=bootstrap.instructions,
        without_tools=bootstrap.without_tools,
        added_tools=[definitions[name] for name in tools],
        turns=with_restored_text(conversation.edits, profiled),
        chain=profiled.chain,
        owed=stored.splice.owed if stored and stored.splice else (),
        continues=stored.last_id if stored else "",
    )
