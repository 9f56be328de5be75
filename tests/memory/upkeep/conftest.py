import datetime as dt
from types import SimpleNamespace

import psutil
import pytest

from gateway.memory.store import Memory, MemoryStore
from gateway.memory.upkeep.operations import Upkeep
from gateway.settings import Settings
from tests.leftovers import files_that_hold


@pytest.fixture(autouse=True)
def ram(monkeypatch):
    """How full this machine's RAM is must not decide a test."""
    state = SimpleNamespace(percent=10)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: state)
    return state


@pytest.fixture
def now():
    return dt.datetime(2026, 6, 1, 12, tzinfo=dt.UTC)


@pytest.fixture
def store(folder):
    return MemoryStore(folder)


@pytest.fixture
def add(store, now):
    def add(text, days=200, **fields):
        memory = Memory(time=now - dt.timedelta(days=days), text=text, **fields)
        store.add(memory)
        return memory

    return add


@pytest.fixture
def configured(store, database):
    def configured(**forget):
        return Upkeep(store, database, "default", Settings.model_validate({"forget": forget}))

    return configured


@pytest.fixture
def forgetting(configured):
    return configured()


@pytest.fixture
def on_disk(folder):
    """The bytes of each Markdown file."""
    return lambda: {path.name: path.read_bytes() for path in folder.root.rglob("*.md")}


@pytest.fixture
def holders(tmp_path):
    return lambda word: files_that_hold(word.decode(), tmp_path)
