"""Deletes the stored requests that hold a purged wording."""

import json
from collections.abc import Callable, Iterator

from gateway.state.codec import strings_in
from gateway.state.database import Database
from gateway.state.ledger import LedgerTables
from gateway.state.locations import readable_row_keys
from gateway.state.request_texts import HeldTexts, RequestTexts

Test = Callable[[str], bool]

_BATCH = 200
_TRACE_TEXT_TABLES = ("trace_diffs",)


def erase_requests(database: Database, tenant: str, is_quoted_in: Test, is_repeated_in: Test) -> None:
    """Deletes each trace and ledger conversation that quotes a wording.

    A conversation in which a wording was said or injected loses all its traces, since its other turns may speak of it.
    The texts of all requests go, in RAM too, because conversations share their parts.
    """

    def quotes(body: str) -> bool:
        return is_quoted_in("\n".join(strings_in(json.loads(body))))

    RequestTexts(database, tenant).clear()
    HeldTexts(database, tenant).catch_up()
    for key in readable_row_keys(tenant):
        LedgerTables(database, key).erase(quotes)
        _erase_traces(database, key, quotes, is_repeated_in)


def _erase_traces(database: Database, tenant: str, quotes: Test, is_repeated_in: Test) -> None:
    conversations, unwanted, kept = set[str](), list[str](), dict[str, str]()
    for id, body in _rows(database, tenant, "traces"):
        trace = json.loads(body)
        said = [trace.get("prompt", ""), *strings_in([trace.get("snippets"), trace.get("recall")])]
        if is_said := is_repeated_in("\n".join(said)):
            conversations.add(trace.get("conversation") or id)
        if is_said or quotes(body):
            unwanted.append(id)
        else:
            kept[id] = trace.get("conversation", "")
    unwanted += [id for id, conversation in kept.items() if conversation in conversations]
    _delete(database, tenant, "traces", unwanted)
    for table in _TRACE_TEXT_TABLES:
        _delete(database, tenant, table, [id for id, body in _rows(database, tenant, table) if quotes(body)])


def _rows(database: Database, tenant: str, table: str) -> Iterator[tuple[str, str]]:
    sql, after = f"SELECT id, body FROM {table} WHERE tenant = ? AND id > ? ORDER BY id LIMIT {_BATCH}", ""
    while rows := database.query(sql, (tenant, after)):
        yield from rows
        after = rows[-1][0]


def _delete(database: Database, tenant: str, table: str, ids: list[str]) -> None:
    for start in range(0, len(ids), _BATCH):  # short transactions let requests write in between
        rows = [(tenant, id) for id in ids[start : start + _BATCH]]
        database.execute_many(f"DELETE FROM {table} WHERE tenant = ? AND id = ?", rows)
