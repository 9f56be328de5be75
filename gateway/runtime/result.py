"""Collects the outcome of a forwarded request."""

import datetime as dt
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from gateway.assemble.bill import bill_of
from gateway.errors import StateError
from gateway.language.chunk import Chunk
from gateway.language.secrets import is_off_the_record, redact, secrets_in, without_known
from gateway.ledger.lookup import reply_key, stored_reply_key
from gateway.ledger.quotes import hold_ending
from gateway.ledger.records import StoredReply
from gateway.logs import degraded
from gateway.memory.write.queue import Reservation
from gateway.runtime.rewrite import RewrittenRequest
from gateway.state.codec import with_strings_changed
from gateway.state.trace import Bill
from gateway.wire.replies import error_in_body
from gateway.wire.request import HiddenToolTurns, Reply, Usage

MAX_KEPT = 32 << 20
"""Bytes of a reply beyond this limit are relayed, but not parsed."""
MAX_ERROR_LENGTH = 2000
_ENDING = 300

ReplyRow = tuple[str, str, float, StoredReply]


def trace_id(now: dt.datetime) -> str:
    """Returns a new id. Ids sort by time."""
    return first_trace_id(now.timestamp()) + secrets.token_hex(5)


def first_trace_id(since: float) -> str:
    """Returns a string that sorts just before the id of any request from that time on."""
    return f"{int(since * 1e6):014x}"


@dataclass(frozen=True, slots=True)
class HiddenRound:
    turns: Sequence[bytes]
    """What the model said, and the gateway's answers."""
    usage: Usage | None


@dataclass
class RequestResult:
    rewritten: RewrittenRequest
    id: str
    began: float
    status: int = 0
    ending: str = ""
    """`failed` or `abandoned`, if the reply was cut short."""
    problem: str = ""
    first_byte: float | None = None
    seconds: float = 0
    streamed: bool = False
    pieces: list[bytes] = field(default_factory=list)
    size: int = 0
    shown: Reply | None = None
    """The reply as the client received it. The tool loop sets it directly."""
    usages: list[Usage] = field(default_factory=list)
    splice: HiddenToolTurns | None = None
    reply_ids: list[str] = field(default_factory=list)
    tool_calls: list[str] = field(default_factory=list)
    blocked_calls: list[str] = field(default_factory=list)
    tool_chunks: list[Chunk] = field(default_factory=list)
    reservation: Reservation | None = None
    """The turn's place in the recording queue, if it asks to remember something."""
    rounds: list[HiddenRound] = field(default_factory=list)
    upstream_error: str = ""
    """What the upstream said when it refused the request, or one of its rounds."""
    _bill: Bill | None = None
    _reading: threading.RLock = field(default_factory=threading.RLock)
    """The trace and the daily limits may ask for the reply at the same time."""

    @property
    def upstream(self) -> str:
        return urlsplit(self.rewritten.destination.url or "").netloc

    def keep(self, piece: bytes) -> None:
        self.size += len(piece)
        if self.size <= MAX_KEPT:
            self.pieces.append(piece)

    def reply(self) -> Reply:
        """Parses the reply, once."""
        with self._reading:
            if self.shown is None:
                body, self.pieces = b"".join(self.pieces), []
                if self.status != 200:
                    body, self.upstream_error = b"", self.upstream_error or error_in_body(body)
                self.shown = self.rewritten.adapter.replies.read(body, streamed=self.streamed)
                self.usages += [self.shown.usage] if self.shown.usage else []
            return self.shown

    def bill(self) -> Bill:
        """Works out the bill, once."""
        with self._reading:
            if self._bill is None:
                rewritten, reply, rounds = self.rewritten, self.reply(), max(1, len(self.reply_ids))
                self._bill = bill_of(
                    rewritten.context,
                    rewritten.plan,
                    self.usages,
                    shadow=rewritten.is_shadow,
                    rounds=rounds,
                    reply=reply,
                )
            return self._bill

    def dollars(self) -> float:
        """Returns what the request counts against a daily limit.

        A provider also bills a request that the client gave up on, and the rounds before one that it refused.
        """
        if not (self.status == 200 or self.usages or self.ending == "abandoned"):
            return 0
        bill = self.bill()
        return bill.total_direct if self.rewritten.is_shadow else bill.total_sent

    def note_now(self, reply: Reply) -> None:
        """Records a reply in the ledger immediately, because the client's next request depends on it. It blocks."""
        try:
            self.rewritten.caller.tenant.ledger.add_replies(self.ledger_rows(reply))
        except StateError as error:
            degraded("the ledger (hidden tool rounds and provider-stored replies are not replayed)", str(error))

    def ledger_rows(self, reply: Reply) -> list[ReplyRow]:
        """Returns the reply's ledger rows: one keyed by its content, and one for each id that the provider stores."""
        rewritten = self.rewritten
        context, request = rewritten.context, rewritten.context.profiled.request
        entry, now = rewritten.plan.conversation.entry.id, context.now.timestamp() + time.perf_counter() - self.began
        splice = self._storable_splice()
        rows = [(reply_key(context.match.link, reply), entry, now, StoredReply(splice))] if reply.complete else []
        ids = [name for name in self.reply_ids or [reply.id] if name]
        if request.stored and ids:
            answer = self._with_ending(StoredReply(splice, ids[-1]), reply)
            conversation = [request.continues] if request.continues_by_same_name else []
            rows += [
                (stored_reply_key(rewritten.requester, name), entry, now, answer) for name in (*ids, *conversation)
            ]
        return rows if rewritten.in_ledger else []

    def _storable_splice(self) -> HiddenToolTurns | None:
        """Returns the hidden rounds without the prompt's secrets, which the model may have repeated in them."""
        splice, profiled = self.splice, self.rewritten.context.profiled
        if splice is None:
            return None
        is_needed = splice.owed or splice.restored
        if not is_needed and is_off_the_record(profiled.prompt):
            return None
        known = secrets_in(profiled.prompt, profiled.previous)
        return with_strings_changed(splice, partial(without_known, known=known)) if known else splice

    def _with_ending(self, answer: StoredReply, reply: Reply) -> StoredReply:
        """Adds the exchange's last words, which the next request of a provider-stored conversation will not have."""
        context, erased = self.rewritten.context, self.rewritten.caller.tenant.erased
        prompt = context.profiled.prompt
        if not reply.complete or is_off_the_record(prompt) or erased.are_in(context.profiled.request):
            return answer
        ending = tuple(redact(text[-4 * _ENDING :])[-_ENDING:] for text in (prompt, reply.text))
        if context.settings.traces.on_disk:
            return replace(answer, ending=ending)
        return replace(answer, held_ending=hold_ending(ending))
