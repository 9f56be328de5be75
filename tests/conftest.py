"""Fixtures for every test. GATEWAY_TEST_POSTGRESQL names a server; GATEWAY_TEST_STORE=postgresql runs all on it."""

import gc
import itertools
import os
import shutil
import sys
import uuid
from contextlib import ExitStack, suppress
from functools import lru_cache
from urllib.parse import urlsplit

import pytest
import watchfiles
from hypothesis import HealthCheck, settings

from gateway import tokens
from gateway.language.markdown import parse_markdown
from gateway.memory.api import Memories
from gateway.memory.index.features import describe
from gateway.memory.index.kind import with_kinds
from gateway.runtime import after_reply
from gateway.state import open_database
from gateway.state.files import Folder
from gateway.state.locations import open_files
from tests import rig
from tests.agent import SAMPLE
from tests.model import Model

RAM_FOLDER = "/dev/shm"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    """Keeps the tests' folders in RAM where there is room, because each new database is synced several times."""
    with suppress(AttributeError, OSError):  # the system has no such folder
        ram = os.statvfs(RAM_FOLDER)
        if ram.f_bavail * ram.f_frsize > 2e9 and not ram.f_flag & (os.ST_NOEXEC | os.ST_RDONLY):
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", RAM_FOLDER)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One worker more than there are cores covers the waiting. Each takes seconds to import and collect the tests."""
    return min((os.cpu_count() or 1) + 1, 12)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, so the garbage collector need not walk it again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "state" in item.fixturenames:
            item.add_marker("state")


@pytest.fixture(scope="session", autouse=True)
def _settled_token_counts():
    """The vocabulary must not arrive in the middle of a test."""
    tokens.load_vocabulary(wait=60)


@pytest.fixture(scope="session", autouse=True)
def _shared_analyses():
    """Hundreds of tests start from the same sample files, so each worker parses and analyses a file only once."""

    @lru_cache(256)
    def described(chunks, first_slot, _is_exact):
        return list(describe(chunks, first_slot))

    with pytest.MonkeyPatch.context() as patch:
        _replace(patch, parse_markdown, lru_cache(256)(parse_markdown))
        _replace(patch, with_kinds, lru_cache(256)(with_kinds))
        _replace(patch, describe, lambda chunks, slot: described(tuple(chunks), slot, tokens.is_exact()))
        yield


def _replace(patch, function, replacement):
    """Replaces a function in every module of the package that has defined or imported it."""
    for name, module in list(sys.modules.items()):
        if name.startswith("gateway.") and vars(module).get(function.__name__) is function:
            patch.setattr(module, function.__name__, replacement)


@pytest.fixture(scope="session", autouse=True)
def _short_pauses():
    """Most tests wait for a trace, or for a watcher to stop. A gateway run as a command keeps the real pauses."""
    watch = watchfiles.watch
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(after_reply, "GATHER_SECONDS", 0.002)
        patch.setattr(watchfiles, "watch", lambda *paths, **options: watch(*paths, **options | {"step": 10}))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_real_data_folder(tmp_path_factory):
    """A gateway that a wider fixture starts must not leave its record in the real home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("shared-data")))
        yield


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path_factory, monkeypatch):
    # Not `mktemp`, which lists the folders of all earlier tests to find a free number.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / "data" / uuid.uuid4().hex))
    monkeypatch.delenv("GATEWAY_CONFIG", raising=False)
    monkeypatch.delenv("GATEWAY_STATE", raising=False)


@pytest.fixture(scope="session")
def need():
    """Skips a test whose program is missing, except in CI, where everything must be there."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("GATEWAY_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="module")
def browser(need):
    from playwright.sync_api import sync_playwright  # here, so that a run without a browser does not pay for it

    chromium = need(shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def postgresql_url(need):
    import psycopg  # here, so that a run without PostgreSQL does not pay for it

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


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample workspace."""
    return shutil.copytree(SAMPLE, tmp_path / "sample")


@pytest.fixture
def memories(database, sample):
    """The Python API on the sample workspace, wherever the state keeps its recorded memories."""
    return Memories(open_files(database, "default", sample))


@pytest.fixture
def model():
    server = Model()
    yield server
    server.close()


@pytest.fixture
def serve(model, state, tmp_path):
    """Starts a gateway in front of `model`: `serve(workspace, settings, command=False, **flags)`. See tests/rig.py."""
    numbers = itertools.count()
    with ExitStack() as everything:

        def start(workspace=None, settings=None, *, command=False, **flags):
            config = tmp_path / f"gateway-{next(numbers)}.yaml"
            rig.write_settings(config, settings or {})
            flags = {"upstream": model.url, "workspace": workspace, "state": state} | flags
            running = everything.enter_context(ExitStack())
            gateway = running.enter_context((rig.as_command if command else rig.in_thread)(model, config, flags))
            gateway.stop = running.close
            return gateway

        yield start
