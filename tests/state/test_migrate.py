import shutil

import pytest

from gateway.errors import StateError
from gateway.state import open_database
from gateway.state.migrate import MIGRATIONS, migrate


@pytest.fixture
def later(tmp_path):
    return shutil.copytree(MIGRATIONS, tmp_path / "migrations")


def test_a_new_migration_runs_once_and_an_older_release_then_refuses_the_database(database, state, later):
    (later / "999_later.sql").write_text("-- A note; no statement.\nCREATE TABLE later (tenant TEXT, data {blob});")
    migrate(database, later)
    migrate(database, later)
    assert "later" in database.tables()
    with pytest.raises(StateError, match=r"newer gateway \(migration 999_later\)"):
        open_database(state)


def test_a_migration_that_fails_leaves_nothing_behind(database, later):
    before = database.tables()
    (later / "999_later.sql").write_text("CREATE TABLE later (tenant TEXT); NOT SQL;")
    with pytest.raises(StateError):
        migrate(database, later)
    assert database.tables() == before


def test_every_table_is_keyed_by_tenant(database):
    for table in set(database.tables()) - {"migrations"}:
        assert database.query(f"SELECT tenant FROM {table}") == []
