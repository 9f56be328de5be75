"""The result of assembly: edits to a request, each with its reason."""

from dataclasses import dataclass, field

from gateway.assemble.bootstrap import TOOLS_BY_NAME
from gateway.assemble.classify import Verdict
from gateway.assemble.cost import Warmth
from gateway.assemble.hooks import HookRun
from gateway.assemble.inject import Injection
from gateway.assemble.thread import Known, Thread
from gateway.wire.request import Edits
from gateway.wire.view import View


@dataclass(frozen=True, slots=True)
class Plan:
    thread: Thread
    """The conversation as it will stand once this request is forwarded."""
    verdict: Verdict
    reason: str
    """Why the bootstrap is light or full."""
    warmth: Warmth = field(default_factory=Warmth)
    hook_runs: tuple[HookRun, ...] = ()
    injection: Injection = field(default_factory=Injection)
    is_retry: bool = False
    notes: tuple[str, ...] = ()


def edits_for(thread: Thread, view: View, known: Known) -> Edits:
    """The thread's edits, by the indexes that its turns have in this request."""
    bootstrap, request = thread.bootstrap, view.request
    tools = (name for name in bootstrap.tools if request.takes_tools and name not in request.tool_names)
    held = known.held
    return Edits(
        instructions=bootstrap.instructions,
        without_tools=bootstrap.without_tools,
        added_tools=[TOOLS_BY_NAME[name] for name in tools],
        prefaces={view.chain[position]: text for position, text in thread.prefaces.items()},
        splices={_reply_start(view, position): splice for position, splice in thread.splices.items()},
        unsigned=frozenset(index for position in thread.unsigned for index in _with_reasoning(view, position)),
        owed=held.splice.owed if held and held.splice else (),
        continues=held.last_id if held else "",
    )


def _reply_start(view: View, position: int) -> int:
    """Bare reasoning is no part of the chain, but it is part of the reply that it leads."""
    index = view.chain[position]
    while index and view.request.turns[index - 1].role == "assistant" and not view.request.turns[index - 1].identity:
        index -= 1
    return index


def _with_reasoning(view: View, position: int) -> range:
    return range(_reply_start(view, position), view.chain[position] + 1)
