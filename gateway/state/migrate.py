"""Applies the files in `migrations/` once each, and copies the tables from SQLite to PostgreSQL.

Never edit a released migration. `{blob}`, `{real}` and `{vector}` stand for each database's own column type.
"""

import json
import re
from array import array
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from gateway.errors import StateError
from gateway.state.database import BATCH, Database

MIGRATIONS = Path(__file__).parent / "migrations"

_NOT_COPIED = ("migrations", "files")


def migrate(database: Database, folder: Path = MIGRATIONS) -> None:
    steps: dict[str, Callable[[Database], None]] = {"150_ledger_edits": _list_ledger_edits}
    steps |= {file.stem: partial(_run_script, file) for file in folder.glob("*.sql")}
    if "migrations" in database.tables() and _applied(database) == steps.keys():
        return  # without the write lock, which another program may hold
    with database.transaction(lock="migrations"):
        database.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
        applied = _applied(database)
        if unknown := sorted(applied - steps.keys()):
            raise StateError(f"{database.name} was written by a newer gateway (migration {unknown[0]}). Upgrade.")
        if database.dialect == "postgresql" and not applied:
            database.execute("CREATE EXTENSION IF NOT EXISTS vector")
        for name in sorted(steps.keys() - applied):
            steps[name](database)
            database.execute("INSERT INTO migrations VALUES (?)", (name,))


def _run_script(file: Path, database: Database) -> None:
    script = re.sub(r"--.*", "", file.read_text(encoding="utf-8")).format_map(database.types)
    for statement in filter(str.strip, script.split(";")):
        database.execute(statement)


def _list_ledger_edits(database: Database) -> None:
    """Converts the ledger's entries that have a field for each kind of edit into entries with one list of edits."""
    rows = database.query("SELECT tenant, id, body FROM ledger_entries WHERE body LIKE ?", ('%"unsigned":%',))
    for tenant, entry_id, body in rows:
        entry = json.loads(body)
        edits = entry.setdefault("edits", [])
        if splice := entry.pop("splice", None):
            edits.append({"kind": "splice", "at": splice[0], "turns": splice[1]})
        if text := entry.pop("preface", ""):
            found = [*entry["snippets"], *entry["recalled"]]
            rules = [key for key in entry["loaded"] if key in entry["rules"]]
            keys = {"keys": found + entry["loaded"], "lines": found + rules}
            edits.append({"kind": "preface", "at": entry["at"], "text": text, **keys})
        edits += [{"kind": "drop_reasoning", "at": at} for at in entry.pop("unsigned", ())]
        sql = "UPDATE ledger_entries SET body = ? WHERE tenant = ? AND id = ?"
        database.execute(sql, (json.dumps(entry, separators=(",", ":")), tenant, entry_id))


def _applied(database: Database) -> set[str]:
    return {name for (name,) in database.query("SELECT name FROM migrations")}


def _tables(database: Database) -> list[str]:
    return [table for table in database.tables() if table not in _NOT_COPIED and not table.startswith("sqlite_")]


def tenant_keys(database: Database) -> set[str]:
    """Returns the distinct values of the `tenant` column."""
    return {owner for table in _tables(database) for (owner,) in database.query(f"SELECT DISTINCT tenant FROM {table}")}


def copy_rows(source: Database, target: Database, owners: Mapping[str, str]) -> dict[str, int]:
    """Copies each tenant's rows, renaming the tenant as `owners` maps it.

    Existing rows are never replaced. Returns the number of rows added to each table.
    """
    added = {}
    for table in _tables(source):
        count = f"SELECT COUNT(*) FROM {table}"
        before = target.query(count)[0][0]
        for old, new in owners.items():
            _copy_table(source, target, table, old, new)
        added[table] = target.query(count)[0][0] - before
    return added


def _copy_table(source: Database, target: Database, table: str, old: str, new: str) -> None:
    columns = target.query(
        "SELECT column_name, udt_name FROM information_schema.columns "
        "WHERE table_schema = current_schema() AND table_name = ? AND column_name <> 'tenant'",
        (table,),
    )
    names, kinds = ", ".join(name for name, _ in columns), [kind for _, kind in columns]
    # The unary plus stops SQLite from using the tenant index, which would make it sort all rows for each batch.
    select = f"SELECT rowid, {names} FROM {table} WHERE +tenant = ? AND rowid > ? ORDER BY rowid LIMIT {BATCH}"
    insert = f"INSERT INTO {table} (tenant, {names}) VALUES (?{', ?' * len(columns)}) ON CONFLICT DO NOTHING"
    last = 0
    while rows := source.query(select, (old, last)):
        target.execute_many(insert, [(new, *map(_converted, row[1:], kinds)) for row in rows])
        last = rows[-1][0]


def _converted(value: object, kind: str) -> object:
    """Converts a SQLite vector (one signed byte per dimension) to pgvector's text form. Other values are unchanged."""
    return str(array("b", value).tolist()) if kind == "vector" and isinstance(value, bytes) else value
