"""Finds transcripts in files and folders, and reads each agent's format."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from gateway.replay.readers import hermes, nanobot, openclaw
from gateway.replay.readers.files import entries_in, tables_in
from gateway.replay.transcript import Loader, Transcript
from gateway.setup.agents import AGENTS
from gateway.setup.agents.openclaw.installation import state_folder

_DATABASES = (".sqlite", ".db")
_SKIPPED_FOLDERS = {"node_modules", ".git", ".venv"}
_LINES_TO_RECOGNISE = 200


def usual_places() -> list[Path]:
    """Returns where the agents keep transcripts. OpenClaw was once called Clawdbot, and then Moltbot."""
    home = Path.home()
    openclaws = (state_folder(), home / ".clawdbot", home / ".moltbot")
    return [
        *(folder / name for folder in openclaws for name in ("agents", "sessions")),
        *(home / ".nanobot" / name for name in ("sessions", "workspace/sessions")),
        AGENTS["hermes"].config_path().with_name("state.db"),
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


def loaders_of(file: Path) -> list[Loader]:
    """Returns a loader for each transcript in a file. It raises `TranscriptError` if the file cannot be read."""
    if file.suffix.lower() not in _DATABASES:
        return [partial(_from_lines, file)]
    tables = tables_in(file)
    if "transcript_events" in tables:
        return openclaw.in_database(file, tables)
    return hermes.in_database(file) if {"sessions", "messages"} <= tables else []


def _from_lines(file: Path) -> Transcript | None:
    entries = entries_in(file)
    first = list(islice(entries, _LINES_TO_RECOGNISE))
    for reader in (openclaw, nanobot):
        if any(entry and reader.is_own(entry) for entry in first):
            transcript: Transcript | None = reader.read(chain(first, entries), file)
            return transcript
    return None
