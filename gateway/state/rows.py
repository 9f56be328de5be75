"""Copying every table from SQLite to PostgreSQL."""

from array import array
from collections.abc import Mapping

from gateway.state.database import Database, marks

_BATCH = 500
_NOT_COPIED = ("migrations", "files")


def _tables(database: Database) -> list[str]:
    return [table for table in database.tables() if table not in _NOT_COPIED and not table.startswith("sqlite_")]


def owners_in(database: Database) -> set[str]:
    """Each value of the `tenant` column."""
    return {owner for table in _tables(database) for (owner,) in database.query(f"SELECT DISTINCT tenant FROM {table}")}


def copy_rows(source: Database, target: Database, owners: Mapping[str, str]) -> dict[str, int]:
    """Copy the rows of `owners` under their new names, and count those that each table gained. None is replaced."""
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
    # The plus keeps SQLite from the tenant's index, with which it would sort every row again for each batch.
    select = f"SELECT rowid, {names} FROM {table} WHERE +tenant = ? AND rowid > ? ORDER BY rowid LIMIT {_BATCH}"
    insert = f"INSERT INTO {table} (tenant, {names}) VALUES (?, {marks(columns)}) ON CONFLICT DO NOTHING"
    last = 0
    while rows := source.query(select, (old, last)):
        target.execute_many(insert, [(new, *map(_converted, row[1:], kinds)) for row in rows])
        last = rows[-1][0]


def _converted(value: object, kind: str) -> object:
    """SQLite holds a vector as one signed byte for each dimension."""
    return str(array("b", value).tolist()) if kind == "vector" and isinstance(value, bytes) else value
