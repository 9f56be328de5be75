"""Proposes splitting a long MEMORY.md into a short index and a MEMORY_FULL.md that holds all of it."""

import sys
from dataclasses import dataclass

from gateway.errors import WorkspaceError
from gateway.memory.core.condense import Condenser
from gateway.memory.core.selection import select
from gateway.memory.index.workspace import LARGEST_FILE
from gateway.settings.memory import BootstrapSettings
from gateway.state.files import Files

INDEX, FULL = "MEMORY.md", "MEMORY_FULL.md"
_OPENING = f"# {INDEX}\n\nAn index. The entries are in {FULL}: read them there, and add new ones there."


@dataclass(frozen=True)
class Split:
    original: str
    index: str
    full: bytes
    """Holds the bytes of any existing MEMORY_FULL.md, followed by those of MEMORY.md."""


def propose_split(files: Files, characters: int) -> Split:
    """Returns an index with the whole core, and at most `characters` about the sections."""
    original = _read(files, INDEX)
    if not original.decode("utf-8-sig").strip():
        raise WorkspaceError(f"The workspace has no {INDEX}, or an empty one, so there is nothing to split.")
    earlier = _read(files, FULL)
    full = earlier + b"\n\n" + original.decode("utf-8-sig").encode() if earlier else original
    text = full.decode("utf-8-sig")
    condenser = Condenser(select(text, (), BootstrapSettings(core_tokens=sys.maxsize)).core, text)
    sections = condenser.index(text, characters, latest=0).splitlines()
    parts = [_OPENING, condenser.core(text), _listed(f"Sections and lines of {FULL}", sections)]
    return Split(original.decode("utf-8-sig"), "\n\n".join(filter(None, parts)) + "\n", full)


def _listed(heading: str, items: list[str]) -> str:
    return "\n".join([f"## {heading}", "", *(f"- {item}" for item in items)]) if items else ""


def _read(files: Files, name: str) -> bytes:
    path = min((path for path in files.stamps(deep=False) if path.lower() == name.lower()), default=None)
    try:
        data = files.read(path) if path else b""
        data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WorkspaceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise WorkspaceError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > LARGEST_FILE:
        raise WorkspaceError(f"{path} is over {LARGEST_FILE >> 20} MB. Move some of it to files under memory/.")
    return data
