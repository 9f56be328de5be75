"""Fixtures for every test. GATEWAY_TEST_POSTGRESQL names a server; GATEWAY_TEST_STORE=postgresql runs all on it."""

import os
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from gateway.state import open_database
from gateway.state.folder import Folder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("GATEWAY_CONFIG", raising=False)


@pytest.fixture(scope="session")
def need():
    """Skips a test whose program is missing, except in CI, where everything must be there."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("GATEWAY_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture
def postgresql_url(need):
    server = need(os.environ.get("GATEWAY_TEST_POSTGRESQL"), "a PostgreSQL server at GATEWAY_TEST_POSTGRESQL")
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def state(request, tmp_path):
    """What to give as --state."""
    if os.environ.get("GATEWAY_TEST_STORE") == "postgresql":
        return request.getfixturevalue("postgresql_url")
    return str(tmp_path / "state")


@pytest.fixture
def database(state):
    with open_database(state) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    """An empty workspace."""
    (tmp_path / "workspace").mkdir()
    return Folder(tmp_path / "workspace")
