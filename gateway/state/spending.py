"""Stores each hour's cost, each day's spending, and the lifts and warnings of limits. No row holds text.

Each process writes its own running totals instead of adding to a shared one, so a write can safely be repeated.
"""

import datetime as dt
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from gateway.state.database import Database
from gateway.state.trace import Trace

HOUR = 3600

_DAYS_KEPT = 40
_PERIOD = "tenant IN (?) AND hour > ? AND shadow = ?"


class ConversationTotals(NamedTuple):
    """Sums the requests of one conversation. The dollars include output."""

    id: str
    requests: int
    tokens: int
    """Counts the input tokens that were sent."""
    direct: float
    sent: float
    heartbeats: float
    scheduled: float
    """Gives the part of `sent` that scheduled jobs spent, as `heartbeats` does for heartbeats."""

    @property
    def start(self) -> float:
        return start_of(self.id)


def start_of(conversation: str) -> float:
    """Returns when a conversation began, which the first twelve digits of its id give in milliseconds."""
    return int(conversation[:12] or "0", 16) / 1000


def hour_of(trace: Trace) -> int:
    return int(trace.created // HOUR * HOUR)


def add_spending(database: Database, tenant: str, traces: Iterable[Trace]) -> None:
    """Adds the traces' bills. Rows are written in order, so that two replicas cannot deadlock."""
    sources, conversations = [], []
    for trace in traces:
        if bill := trace.bill:
            key = (tenant, hour_of(trace), int(trace.shadow))
            sources += [
                (*key, name, bill.sources_direct.get(name, 0), bill.sources_sent.get(name, 0))
                for name in {*bill.sources_direct, *bill.sources_sent}
            ]
            figures = (1, bill.tokens_sent, bill.total_direct, bill.total_sent)
            conversations.append((*key, trace.conversation, bill.timer, *figures))
    database.execute_many(_ADD_SOURCE, sorted(sources))
    database.execute_many(_ADD_CONVERSATION, sorted(conversations))


def adding(table: str, key: Sequence[str], figures: Sequence[str]) -> str:
    """Returns the SQL that inserts a row, or adds its figures to the row that has the same key."""
    columns = (*key, *figures)
    sums = (f"{name} = {table}.{name} + excluded.{name}" for name in figures)
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(sums)}"
    )


_ADD_SOURCE = adding("source_totals", ("tenant", "hour", "shadow", "source"), ("direct", "sent"))
_ADD_CONVERSATION = adding(
    "conversation_totals",
    ("tenant", "hour", "shadow", "conversation", "timer"),
    ("requests", "tokens", "direct", "sent"),
)


def by_source(
    database: Database, tenants: Sequence[str], since: float, *, shadow: bool
) -> dict[str, tuple[float, float]]:
    """Returns each source's dollars, direct and sent, from the hour that holds `since`."""
    sql = f"SELECT source, SUM(direct), SUM(sent) FROM source_totals WHERE {_PERIOD} GROUP BY source"
    rows = database.query(sql, (list(tenants), since - HOUR, int(shadow)))
    return {name: (direct, sent) for name, direct, sent in rows}


def costliest_conversations(
    database: Database, tenants: Sequence[str], since: float, limit: int, *, shadow: bool
) -> list[ConversationTotals]:
    timers = ", ".join(f"SUM(CASE WHEN timer = '{name}' THEN sent ELSE 0 END)" for name in ("heartbeats", "scheduled"))
    rows = database.query(
        f"SELECT conversation, SUM(requests), SUM(tokens), SUM(direct), SUM(sent), {timers} "
        f"FROM conversation_totals WHERE {_PERIOD} GROUP BY conversation ORDER BY 5 DESC, 1 LIMIT ?",
        (list(tenants), since - HOUR, int(shadow), limit),
    )
    # PostgreSQL sums integers as decimals.
    return [ConversationTotals(name, int(count), int(size), *rest) for name, count, size, *rest in rows]


def balances(database: Database, tenants: Sequence[str], ids: Collection[str]) -> dict[str, tuple[float, float]]:
    """Returns each conversation's dollars so far, direct and sent."""
    if not ids:
        return {}
    rows = database.query(
        "SELECT conversation, SUM(direct), SUM(sent) FROM conversation_totals "
        "WHERE tenant IN (?) AND hour > ? AND conversation IN (?) GROUP BY conversation",
        (list(tenants), min(map(start_of, ids)) - HOUR, list(ids)),
    )
    return {name: (direct, sent) for name, direct, sent in rows}


def trim_conversations(database: Database, tenant: str, oldest: float) -> None:
    database.execute(f"DELETE FROM conversation_totals WHERE tenant = ? AND hour + {HOUR} <= ?", (tenant, oldest))


class Account(NamedTuple):
    """Names whose spending is meant: a tenant's, a key's, or everyone's if both are empty."""

    tenant: str = ""
    key: str = ""

    def includes(self, spender: "Account") -> bool:
        return spender.key == self.key and self.tenant in ("", spender.tenant)


def save_totals(database: Database, process: str, totals: Mapping[tuple[dt.date, Account], float]) -> None:
    database.execute_many(
        "INSERT INTO daily_spend VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (day, tenant, key_name, process) DO UPDATE SET dollars = excluded.dollars",
        [(account.tenant, str(day), account.key, process, dollars) for (day, account), dollars in totals.items()],
    )


def spent(
    database: Database, account: Account, first: dt.date, last: dt.date, leaving_out: tuple[str, dt.date] | None = None
) -> float:
    """Returns the dollars that an account spent on some days. `leaving_out` names a process, from a day on."""
    process, since = leaving_out or ("", last)
    rows = database.query(
        "SELECT SUM(dollars) FROM daily_spend "
        "WHERE day BETWEEN ? AND ? AND key_name = ? AND ? IN ('', tenant) AND (process <> ? OR day < ?)",
        (str(first), str(last), account.key, account.tenant, process, str(since)),
    )
    return float(rows[0][0] or 0)


def lift(database: Database, limit: tuple[str, str], dollars: float) -> None:
    """Raises a limit, named with its period, in place of any earlier lift. Infinity removes it."""
    database.execute(
        "INSERT INTO limit_lifts VALUES (?, ?, ?) ON CONFLICT (day, tenant) DO UPDATE SET dollars = excluded.dollars",
        (*limit, None if math.isinf(dollars) else dollars),
    )


def lifted_by(database: Database, limit: tuple[str, str]) -> float:
    rows = database.query("SELECT dollars FROM limit_lifts WHERE tenant = ? AND day = ?", limit)
    return sum(math.inf if dollars is None else float(dollars) for (dollars,) in rows)


def was_warned(database: Database, limit: tuple[str, str], dollars: float) -> bool:
    sql = "SELECT 1 FROM limit_warnings WHERE tenant = ? AND day = ? AND dollars = ?"
    return bool(database.query(sql, (*limit, dollars)))


def note_warning(database: Database, limit: tuple[str, str], dollars: float) -> bool:
    """Returns False if it had been noted already. A limit that is set to another amount is warned of again."""
    return database.execute("INSERT INTO limit_warnings VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (*limit, dollars)) > 0


def trim_days(database: Database, today: dt.date) -> None:
    """Deletes old rows. A month's name sorts just before its first day."""
    for table in ("daily_spend", "limit_lifts", "limit_warnings"):
        database.execute(f"DELETE FROM {table} WHERE day < ?", (str(today - dt.timedelta(_DAYS_KEPT)),))
