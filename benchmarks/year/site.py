"""Writes a simulated year to a real workspace and database."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from gateway.memory.store import MemoryStore
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.value import UsageTracker
from gateway.settings import Settings
from gateway.state import open_database
from gateway.state.files import Folder


@contextmanager
def lived(memories, uses=()):
    """Yields an `Upkeep` with the default settings."""
    with tempfile.TemporaryDirectory() as workspace, tempfile.TemporaryDirectory() as state:
        store = MemoryStore(Folder(Path(workspace)))
        store.add(*memories)
        with open_database(state) as database:
            UsageTracker(database, "default").note(uses)
            yield Upkeep(store, database, "default", Settings())
