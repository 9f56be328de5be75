"""Defines the flow, which holds one request from its assembly until its trace is written."""

import datetime as dt
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from gateway.assemble.context import RequestContext
from gateway.assemble.guard.checks import Guard
from gateway.assemble.plan import Plan, hidden_tools
from gateway.assemble.sizes import sizes_of
from gateway.assemble.tenant import Tenant
from gateway.billing.bill import Round, bill_of, is_billed
from gateway.billing.prices import note_cost, prices_of_reply
from gateway.errors import StateError
from gateway.language.chunk import Chunk
from gateway.language.secrets import is_off_the_record, redact, secrets_in, without_known
from gateway.ledger.lookup import reply_key, stored_reply_key
from gateway.ledger.quotes import hold_ending
from gateway.ledger.records import StoredReply
from gateway.logs import degraded
from gateway.memory.write.queue import Reservation
from gateway.runtime.auth import Caller
from gateway.settings.server import Destination
from gateway.state.database import with_strings_changed
from gateway.state.trace import Bill
from gateway.state.traces import id_at
from gateway.wire.adapter import Adapter
from gateway.wire.profiles import ProfiledRequest
from gateway.wire.replies import error_in_body
from gateway.wire.request import HiddenToolTurns, Reply, Request, Usage

MAX_KEPT = 32 << 20
"""Bytes of a reply beyond this limit are relayed, but not parsed."""
_ENDING = 300


def trace_id(now: dt.datetime) -> str:
    """Returns a new id. Ids sort by time."""
    return id_at(now.timestamp()) + secrets.token_hex(5)


@dataclass(frozen=True, slots=True)
class HiddenRound:
    turns: Sequence[bytes]
    """What the model said, and the gateway's answers."""
    usage: Usage | None


@dataclass(slots=True)
class Flow:
    # What came in.
    id: str
    began: float
    """When the request arrived, by `time.perf_counter`."""
    caller: Caller
    adapter: Adapter
    destination: Destination
    requester: str

    # What is forwarded. Another try replaces these.
    context: RequestContext
    plan: Plan
    body: bytes
    in_ledger: bool
    """Whether the ledger records this request. It does not for a token count or a background call."""
    guard: Guard | None = None
    """Checks the reply's tool calls. None if the model was sent every file whole."""
    beta: str = ""
    """A beta feature of the API that `body` needs, beyond those that the client asked for."""
    warnings: tuple[str, ...] = ()
    assembly_seconds: float = 0

    # What came back.
    status: int = 0
    ending: str = ""
    """`failed`, `abandoned` or `interrupted`, if the reply was cut short."""
    problem: str = ""
    upstream_error: str = ""
    """What the upstream said when it refused the request, or one of its rounds."""
    opening: bytes | None = None
    """The first bytes that the client was sent, if they can be read."""
    first_byte_seconds: float | None = None
    seconds: float = 0
    streamed: bool = False
    received: bytearray = field(default_factory=bytearray)
    """The bytes of a reply that was relayed without being parsed."""
    shown: Reply | None = None
    """The reply as the client received it, once it has been parsed."""
    replies: list[Reply] = field(default_factory=list)
    """What the upstream sent in each round, also in one that was cut short."""
    reply_ids: list[str] = field(default_factory=list)
    rounds: list[HiddenRound] = field(default_factory=list)
    splice: HiddenToolTurns | None = None
    tool_calls: list[str] = field(default_factory=list)
    blocked_calls: list[str] = field(default_factory=list)
    tool_chunks: list[Chunk] = field(default_factory=list)
    remark: str = ""
    """Words of the gateway's own that the client may be shown after the model's."""
    reservation: Reservation | None = None
    """The turn's place in the recording queue, if it asks to remember something."""
    _bill: Bill | None = None
    _reading: threading.RLock = field(default_factory=threading.RLock)
    """The trace and the daily limits may ask for the reply at the same time."""

    @property
    def tenant(self) -> Tenant:
        return self.caller.tenant

    @property
    def profiled(self) -> ProfiledRequest:
        return self.context.profiled

    @property
    def request(self) -> Request:
        """Returns the request as the client sent it."""
        return self.profiled.request

    @property
    def is_shadow(self) -> bool:
        return self.tenant.settings.server.shadow

    @property
    def hidden_tools(self) -> frozenset[str]:
        """Returns the tools that the gateway added to this request, and must run itself."""
        if self.is_shadow or not self.in_ledger:
            return frozenset()
        return frozenset(hidden_tools(self.plan.conversation.bootstrap, self.request))

    @property
    def may_keep_text(self) -> bool:
        """Returns whether the conversation's words may be stored, which they may not if they repeat a purged one."""
        return not self.tenant.erased.are_in(self.request)

    @property
    def memory_shown(self) -> list[Chunk]:
        """Returns the memory that this request added for the model, or that the model looked up."""
        injection = self.plan.injection
        searched = [snippet.chunk for snippet in injection.found.snippets]
        recalled = injection.recall.chunks if injection.recall else ()
        return [*searched, *recalled, *injection.corrections.chunks, *self.tool_chunks]

    def switch_to(self, other: "Flow") -> None:
        """Takes over what another try of the same request forwards."""
        self.context = other.context
        self.plan = other.plan
        self.body = other.body
        self.in_ledger = other.in_ledger
        self.guard = other.guard
        self.beta = other.beta
        self.warnings = other.warnings

    def keep(self, piece: bytes) -> None:
        if len(self.received) <= MAX_KEPT:
            self.received += piece

    def reply(self) -> Reply:
        """Parses the reply, once."""
        with self._reading:
            if self.shown is None:
                body = bytes(self.received)
                self.received.clear()
                if self.status != 200:
                    self.upstream_error = self.upstream_error or error_in_body(body)
                    body = b""
                self.shown = self.adapter.replies.read(body, streamed=self.streamed)
                self.replies.append(self.shown)
            return self.shown

    def bill(self) -> Bill | None:
        """Works out the bill, once. There is none if the model never began a reply."""
        with self._reading:
            is_complete = self.reply().complete
            if self._bill is None and (rounds := self._billed_rounds()):
                sizes = sizes_of(self.context, self.plan)
                self._bill = bill_of(sizes, rounds, shadow=self.is_shadow, is_complete=is_complete)
                if is_complete:
                    note_cost(self.destination, self.request.model, self._bill.total_sent)
            return self._bill

    def _billed_rounds(self) -> list[Round]:
        """A provider also bills the rounds before one that it refused, and one that the client did not wait for."""
        billed = list(filter(is_billed, self.replies))
        was_waiting = self.ending == "abandoned" and self.status in (0, 200) and len(billed) <= len(self.rounds)
        if was_waiting and not any(reply.error for reply in self.replies):
            billed.append(Reply())
        prices = partial(prices_of_reply, self.destination, self.request.model, self.request.raw, self.context.now)
        return [Round(reply, prices(reply)) for reply in billed]

    def dollars(self) -> float:
        """Returns what the request counts against a limit."""
        bill = self.bill()
        if bill is None:
            return 0
        return bill.total_direct if self.is_shadow else bill.total_sent

    def note_now(self, reply: Reply) -> None:
        """Records a reply in the ledger immediately, because the client's next request depends on it. It blocks."""
        try:
            self.tenant.ledger.add_replies(self.ledger_rows(reply))
        except StateError as error:
            degraded("the ledger (hidden tool rounds and provider-stored replies are not replayed)", str(error))

    def ledger_rows(self, reply: Reply) -> list[tuple[str, str, float, StoredReply]]:
        """Returns the reply's ledger rows: one keyed by its content, and one for each id that the provider stores."""
        if not self.in_ledger:
            return []
        entry = self.plan.conversation.entry.id
        now = self.context.now.timestamp() + time.perf_counter() - self.began
        splice = self._storable_splice()
        rows = []
        if reply.complete:
            for text in {reply.text, reply.text + self.remark}:
                key = reply_key(self.context.match.link, replace(reply, text=text))
                rows.append((key, entry, now, StoredReply(splice)))
        names = [name for name in self.reply_ids or [reply.id] if name]
        if self.request.stored and names:
            answer = self._with_ending(StoredReply(splice, names[-1]), reply)
            if self.request.continues_by_same_name:
                names.append(self.request.continues)
            rows += [(stored_reply_key(self.requester, name), entry, now, answer) for name in names]
        return rows

    def _storable_splice(self) -> HiddenToolTurns | None:
        """Returns the hidden rounds without the prompt's secrets, which the model may have repeated in them."""
        splice, profiled = self.splice, self.profiled
        if splice is None:
            return None
        is_needed = splice.owed or splice.restored
        if not is_needed and is_off_the_record(profiled.prompt):
            return None
        known = secrets_in(profiled.prompt, profiled.previous)
        return with_strings_changed(splice, partial(without_known, known=known)) if known else splice

    def _with_ending(self, answer: StoredReply, reply: Reply) -> StoredReply:
        """Adds the exchange's last words, which the next request of a provider-stored conversation will not have."""
        prompt = self.profiled.prompt
        if not reply.complete or is_off_the_record(prompt) or not self.may_keep_text:
            return answer
        ending = tuple(redact(text[-4 * _ENDING :])[-_ENDING:] for text in (prompt, reply.text))
        if self.tenant.settings.traces.on_disk:
            return replace(answer, ending=ending)
        return replace(answer, held_ending=hold_ending(ending))
