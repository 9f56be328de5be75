"""Stores traces, limited by age and size, and the hourly totals that are kept after the traces are deleted."""

import datetime as dt
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gateway.state.database import Database, decode, encode, strings_in
from gateway.state.ledger import LedgerTables
from gateway.state.locations import readable_row_keys
from gateway.state.request_texts import HeldTexts, RequestTexts
from gateway.state.spending import HOUR as HOUR
from gateway.state.spending import add_spending, adding, balances, hour_of, start_of, trim_conversations
from gateway.state.trace import INTERRUPTED, Trace

RENEWAL_SECONDS = 2
"""A process renews the traces of its requests in flight this often. One that misses several has lost its process."""
_ABSENT_SECONDS = 4 * RENEWAL_SECONDS
_ANY_WAIT = 2**31 - 1
_OPENING_REQUESTS = 4

# A memory's time is stored to the millisecond.
_MEMORY_PRECISION = 0.0011
_LONGEST_REQUEST_SECONDS = 900
_MAX_ORIGINS = 50
_MAX_MODEL_NAME = 100
_ID = re.compile(r"[0-9a-f]{24}")


def is_trace_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


class Totals(NamedTuple):
    """Sums the token counts and costs of a set of requests."""

    requests: int = 0
    light: int = 0
    measured: int = 0
    """Counts the requests for which the provider reported usage."""
    assumed: int = 0
    """Counts the requests that were priced with a fallback, because the model's price is unknown."""
    tokens_direct: int = 0
    tokens_sent: int = 0
    tokens_cached: int = 0
    dollars_direct: float = 0
    dollars_whole: float = 0
    dollars_sent: float = 0
    tokens_folded: int = 0
    tokens_output: int = 0
    dollars_output: float = 0
    dollars_output_direct: float = 0
    """These two are for output, and the other dollars are for input."""

    @property
    def total_direct(self) -> float:
        return self.dollars_direct + self.dollars_output_direct

    @property
    def total_whole(self) -> float:
        return self.dollars_whole + self.dollars_output_direct

    @property
    def total_sent(self) -> float:
        return self.dollars_sent + self.dollars_output

    @classmethod
    def sum_of(cls, group: Sequence["Totals"]) -> "Totals":
        return cls._make(map(sum, zip(*group, strict=True)))


class Hour(NamedTuple):
    """Holds the totals of one model for one hour."""

    start: int
    model: str
    shadow: bool
    totals: Totals


_ADD_TOTALS = adding("totals", ("tenant", "hour", "model", "shadow"), Totals._fields)


class Traces:
    """Reads and writes one tenant's traces, diffs and totals.

    The traces from before the tenant was given a workspace are read, trimmed and erased along with its own.
    """

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant
        self._keys = readable_row_keys(tenant)
        self.stored_texts = RequestTexts(database, tenant)
        self.held_texts = HeldTexts(database, tenant)

    def texts(self, *, on_disk: bool) -> RequestTexts | HeldTexts:
        return self.stored_texts if on_disk else self.held_texts

    def add_waiting(self, trace: Trace) -> None:
        """Stores the trace of a request in flight, unless its final trace came first."""
        self._hold_words([trace])
        body = encode(_without_words(trace))
        sql = "INSERT INTO traces VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT DO NOTHING"
        self._database.execute(sql, (self._tenant, trace.id, trace.created, len(body), body))

    def renew_waiting(self, waits: Mapping[str, float]) -> None:
        """Notes for how many seconds each request in flight has waited so far, by id."""
        sql = "UPDATE traces SET waiting = ? WHERE tenant = ? AND id = ? AND waiting > 0"
        rows = [(max(1, round(seconds)), self._tenant, id) for id, seconds in sorted(waits.items())]
        self._database.execute_many(sql, rows)

    def add(self, traces: Sequence[Trace], diffs: Mapping[str, str] | None = None) -> None:
        self._hold_words(traces)
        bodies = [(trace, encode(_without_words(trace))) for trace in traces]
        with self._database.transaction():
            rows = [(self._tenant, trace.id, trace.created, len(body), body) for trace, body in bodies]
            self._database.execute_many(
                "INSERT INTO traces VALUES (?, ?, ?, ?, ?, 0) "
                "ON CONFLICT (tenant, id) DO UPDATE SET size = excluded.size, body = excluded.body, waiting = 0",
                rows,
            )
            self._database.execute_many(_ADD_TOTALS, [(self._tenant, *key, *sums) for key, sums in _by_hour(traces)])
            add_spending(self._database, self._tenant, traces)
            for key, text in sorted((diffs or {}).items()):
                self._database.execute(
                    "INSERT INTO trace_diffs VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (tenant, id) DO UPDATE SET used = excluded.used",
                    (self._tenant, key, traces[-1].created, encode(text)),
                )

    def get(self, trace_id: str, *, waiting: bool = False) -> Trace | None:
        """Returns a trace. That of a request in flight is returned only with `waiting`."""
        traces = self._select("id = ?", (trace_id,), 1, waiting=waiting)
        return traces[0] if traces else None

    def newest(self, limit: int, *, before: str = "g", after: str = "", waiting: bool = False) -> list[Trace]:
        """Returns the traces between two ids, newest first. The default `before` sorts after every hex id."""
        return self._select("id < ? AND id > ?", (before, after), limit, waiting=waiting)

    def named(self, part: str, limit: int, before: str) -> list[Trace]:
        """Returns the newest traces that have these hex digits in their id, or at the start of their conversation's."""
        wanted = (before, f"%{part}%", f'%"conversation":"{part}%')
        return self._select("id < ? AND (id LIKE ? OR body LIKE ?)", wanted, limit, waiting=True)

    def with_folds(self, limit: int, since: float) -> list[Trace]:
        """Returns the newest traces that made a fold."""
        return self._select("id > ? AND body LIKE ?", (id_at(since), '%"folds":[{%'), limit)

    def opening(self, conversation: str) -> list[Trace]:
        """Returns the first few traces of a conversation, oldest first, as far as they are from its first hour."""
        start = start_of(conversation)
        wanted = (id_at(start - _MEMORY_PRECISION), id_at(start + HOUR), f'%"conversation":"{conversation}"%')
        return self._select("id > ? AND id < ? AND body LIKE ?", wanted, _OPENING_REQUESTS, order="ASC")

    def _select(
        self, condition: str, values: Sequence[str], limit: int, *, waiting: bool = False, order: str = "DESC"
    ) -> list[Trace]:
        sql = f"SELECT id, body, waiting FROM traces WHERE tenant = ? AND {condition} AND waiting <= ?"
        rows = []
        for key in self._keys:
            wanted = (key, *values, _ANY_WAIT if waiting else 0, limit)
            rows += self._database.query(f"{sql} ORDER BY id {order} LIMIT ?", wanted)
        rows = sorted(rows, reverse=order == "DESC")[:limit]
        traces = self._with_words([decode(body, Trace) for _, body, _ in rows])
        return [_having_waited(trace, waited) for trace, (_, _, waited) in zip(traces, rows, strict=True)]

    def _hold_words(self, traces: Sequence[Trace]) -> None:
        """Puts in RAM the prompts and errors that may not be stored."""
        words = {_words_id(trace): encode([trace.prompt, trace.error]) for trace in traces if trace.texts_in == "ram"}
        if words:
            self.held_texts.add(words, traces[-1].created)

    def _with_words(self, traces: list[Trace]) -> list[Trace]:
        held = self.held_texts.get([_words_id(trace) for trace in traces])
        for index, trace in enumerate(traces):
            if words := held.get(_words_id(trace)):
                prompt, error = json.loads(words)
                traces[index] = replace(trace, prompt=prompt, error=error)
        return traces

    def page(
        self, is_wanted: Callable[[Trace], bool], size: int, max_scanned: int, before: str = ""
    ) -> tuple[list[Trace], str]:
        """Returns the newest matching traces, and the `before` cursor of the next page (empty on the last page)."""
        found: list[Trace] = []
        scanned, before = 0, before or "g"
        while batch := self.newest(size + 1, before=before, waiting=True):
            for trace in batch:
                if len(found) == size or scanned == max_scanned:
                    return found, before
                scanned, before = scanned + 1, trace.id
                if is_wanted(trace):
                    found.append(trace)
        return found, ""

    def diff(self, diff_id: str) -> str | None:
        rows = self._database.query(
            "SELECT body FROM trace_diffs WHERE tenant IN (?) AND id = ?", (self._keys, diff_id)
        )
        return str(json.loads(rows[0][0])) if rows else None

    def hours(self, since: float = 0) -> list[Hour]:
        """Returns the totals under this tenant's own key, from the hour that holds `since`."""
        sql = f"SELECT hour, model, shadow, {', '.join(Totals._fields)} FROM totals WHERE tenant = ? AND hour > ?"
        rows = self._database.query(f"{sql} ORDER BY hour", (self._tenant, since - HOUR))
        return [Hour(hour, model, bool(shadow), Totals(*sums)) for hour, model, shadow, *sums in rows]

    def balances(self, traces: Iterable[Trace]) -> dict[str, tuple[float, float]]:
        """Returns what the traces' conversations have cost so far, direct and sent, by their ids."""
        return balances(self._database, self._keys, {trace.conversation for trace in traces if trace.conversation})

    def trim(self, oldest: float, max_bytes: float) -> None:
        """Deletes the traces and diffs from before `oldest`, then the oldest of the rest until they fit `max_bytes`."""
        # Requests' bodies may take half of the room, so that they never crowd out the traces.
        max_bytes -= self.stored_texts.trim(oldest, max_bytes / 2)
        for key in self._keys:
            trim_conversations(self._database, key, oldest)
        # A diff's last-used time is refreshed at most once an hour, so it gets an extra hour.
        ((first_over,),) = self._database.query(
            "SELECT MAX(created) FROM (SELECT created, SUM(size) OVER (ORDER BY created DESC) AS total FROM ("
            f"SELECT created, size FROM traces WHERE tenant IN (?) "
            f"UNION ALL SELECT used + {HOUR}, LENGTH(body) FROM trace_diffs WHERE tenant IN (?)"
            ") sizes) totals WHERE total > ?",
            (self._keys, self._keys, max_bytes),
        )
        oldest = max(oldest, first_over or oldest)
        for key in self._keys:
            old = self._database.query("SELECT id FROM traces WHERE tenant = ? AND created <= ?", (key, oldest))
            self._database.delete("traces", key, "id", (id for (id,) in old))
            self._database.execute(f"DELETE FROM trace_diffs WHERE tenant = ? AND used + {HOUR} <= ?", (key, oldest))

    def origin_of(self, recorded: dt.datetime) -> Trace | None:
        """Returns the trace of the request that recorded a memory at this time, if there was one and it is kept."""
        before = id_at(recorded.timestamp() + _MEMORY_PRECISION)
        after = id_at(recorded.timestamp() - _LONGEST_REQUEST_SECONDS)
        candidates = self.newest(_MAX_ORIGINS, before=before, after=after)
        return next((trace for trace in candidates if is_origin(trace, recorded)), None)

    def erase(self, is_quoted_in: Callable[[str], bool], is_repeated_in: Callable[[str], bool]) -> None:
        """Deletes each trace and ledger conversation that quotes a purged wording.

        A conversation in which it was said or injected loses all its traces, since its other turns may speak of it.
        The texts of all requests go, in RAM too, because conversations share their parts.
        """
        database, quotes = self._database, partial(_quotes, is_quoted_in)
        self.stored_texts.clear()
        self.held_texts.catch_up()
        for key in self._keys:
            LedgerTables(database, key).erase(quotes)
            database.delete("traces", key, "id", self._giving_away(key, quotes, is_repeated_in))
            diffs = [id for id, body in database.scan("trace_diffs", key) if quotes(body)]
            database.delete("trace_diffs", key, "id", diffs)

    def count_erased(self, is_quoted_in: Callable[[str], bool], is_repeated_in: Callable[[str], bool]) -> int:
        """Returns how many traces `erase` would delete."""
        return sum(len(self._giving_away(key, partial(_quotes, is_quoted_in), is_repeated_in)) for key in self._keys)

    def _giving_away(self, key: str, quotes: Callable[[str], bool], is_repeated_in: Callable[[str], bool]) -> set[str]:
        by_conversation = defaultdict(list)
        speaking_of_it, found = set(), set()
        for id, body in self._database.scan("traces", key):
            trace = json.loads(body)
            conversation = trace.get("conversation") or id
            by_conversation[conversation].append(id)
            said = [trace.get("prompt", ""), *strings_in([trace.get("snippets"), trace.get("recall")])]
            if is_repeated_in("\n".join(said)):
                speaking_of_it.add(conversation)
            elif quotes(body):
                found.add(id)
        for conversation in speaking_of_it:
            found.update(by_conversation[conversation])
        return found


def _quotes(is_quoted_in: Callable[[str], bool], body: str) -> bool:
    return is_quoted_in("\n".join(strings_in(json.loads(body))))


def _having_waited(trace: Trace, seconds: int) -> Trace:
    """Returns the trace of a request in flight with its wait, and as interrupted if no process renews it."""
    if not seconds:
        return trace
    if time.time() > trace.created + seconds + _ABSENT_SECONDS:
        return replace(trace, seconds=seconds, outcome=INTERRUPTED)
    return replace(trace, seconds=seconds)


def is_origin(trace: Trace, recorded: dt.datetime) -> bool:
    """Returns whether a memory of this time has the request's own time, or the model recorded it in the request."""
    delay = recorded.timestamp() - trace.created
    return abs(delay) < _MEMORY_PRECISION or ("record_to_memory" in trace.tool_calls and 0 < delay <= trace.seconds)


def id_at(timestamp: float) -> str:
    """Returns how the id of a request from that time begins, which sorts just before it."""
    return f"{max(0, int(timestamp * 1e6)):014x}"


def _words_id(trace: Trace) -> str:
    return f"{trace.id} {trace.outcome}"


def _without_words(trace: Trace) -> Trace:
    """Returns a trace as it is stored. The upstream's error may quote the request, and the gateway's own does not."""
    if trace.texts_in == "disk":
        return trace
    return replace(trace, prompt="", error="" if trace.error_by == "upstream" else trace.error)


def _by_hour(traces: Iterable[Trace]) -> list[tuple[tuple[int, str, int], Totals]]:
    groups: defaultdict[tuple[int, str, int], list[Totals]] = defaultdict(list)
    for trace in traces:
        if bill := trace.bill:
            model = "".join(filter(str.isprintable, trace.model[:_MAX_MODEL_NAME]))
            key = (hour_of(trace), model, int(trace.shadow))
            counts = (1, int(trace.bootstrap == "light"), int(bill.measured), int(bill.assumed))
            sizes = (bill.tokens_direct, bill.tokens_sent, bill.tokens_cached)
            dollars = (bill.dollars_direct, bill.dollars_whole, bill.dollars_sent)
            output = (bill.tokens_output, bill.dollars_output, bill.dollars_output_direct)
            groups[key].append(Totals(*counts, *sizes, *dollars, trace.tokens_folded, *output))
    return [(key, Totals.sum_of(group)) for key, group in sorted(groups.items())]


def tenants_with_totals(database: Database) -> list[str]:
    return [tenant for (tenant,) in database.query("SELECT DISTINCT tenant FROM totals")]
