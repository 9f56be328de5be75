"""Finds transcripts in files and folders, and reads each agent's format."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from gateway.errors import TranscriptError
from gateway.replay.readers import hermes, nanobot, openclaw
from gateway.replay.readers.files import Store, entries_in
from gateway.replay.transcript import Loader, Transcript, amount_of
from gateway.setup.agents import AGENTS
from gateway.setup.agents.openclaw.installation import state_folder

_DATABASES = (".sqlite", ".sqlite3", ".db")
_STORE_NAMES = ("openclaw-agent.sqlite", "sessions.sqlite3", "state.db")
_SKIPPED_FOLDERS = {"node_modules", ".git", ".venv"}
_LINES_TO_RECOGNISE = 200


def usual_places() -> list[Path]:
    """Returns where the agents keep transcripts. OpenClaw was once called Clawdbot, and then Moltbot."""
    home = Path.home()
    openclaws = (state_folder(), home / ".clawdbot", home / ".moltbot")
    hermes_home = AGENTS["hermes"].config_path().parent
    return [
        *(folder / name for folder in openclaws for name in ("agents", "sessions")),
        *(home / ".nanobot" / name for name in ("sessions", "workspace/sessions")),
        *sorted(home.glob(".nanobot-*/sessions")),
        hermes_home / "state.db",
        *sorted(hermes_home.glob("profiles/*/state.db")),
    ]


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Returns the files that were named, and those under the named folders that may be transcripts, each once."""
    found = (file for path in paths for file in (_walk(path) if path.is_dir() else [path] * path.exists()))
    return list({file.resolve(): file for file in found}.values())


def _walk(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - _SKIPPED_FOLDERS)
        for name in sorted(names):
            # An archive adds to the name, as in ID.jsonl.reset.TIME.zst. A trajectory is a trace of the same run.
            is_lines = ".jsonl" in name.lower() and not name.lower().endswith((".trajectory.jsonl", ".lock"))
            if (is_lines or name.lower().endswith(_DATABASES)) and Path(folder, name).is_file():
                yield Path(folder, name)


def loaders_of(file: Path, warn: Callable[[str], None] = lambda _: None) -> list[Loader]:
    """Returns a loader for each transcript in a file. It raises `TranscriptError` if the file cannot be read."""
    if file.suffix.lower() not in _DATABASES:
        return [partial(_from_lines, file)]
    store = Store(file)
    if "transcript_events" in store.tables:
        return openclaw.in_database(store)
    if not {"sessions", "messages"} <= store.tables:
        if store.tables and file.name.lower() in _STORE_NAMES:
            raise TranscriptError(f"{file} cannot be read: it is of an unknown version.")
        return []
    reader = nanobot if "storage_meta" in store.tables else hermes
    version = amount_of(reader.version_of(store))
    if version > reader.NEWEST_VERSION:
        warn(f"{file} is of an unknown version, {version:.0f}. It is read as version {reader.NEWEST_VERSION}.")
    loaders: list[Loader] = reader.in_database(store)
    return loaders


def _from_lines(file: Path) -> Transcript | None:
    entries = entries_in(file)
    first = list(islice(entries, _LINES_TO_RECOGNISE))
    for reader in (openclaw, nanobot):
        if any(entry and reader.is_own(entry) for entry in first):
            transcript: Transcript | None = reader.read(chain(first, entries), file)
            return transcript
    return None
