"""Keeps fingerprints of what was purged, so that a client that sends the words again cannot store them again.

The file has one line for each purged memory. It is in the workspace, so it outlasts the state folder.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from gateway.language.phrases import Fingerprint, Phrases, fingerprint
from gateway.state.files import OWN_FOLDER, Files

PATH = f"{OWN_FOLDER}/erased.txt"

_FINGERPRINT = re.compile(rb"\b(\d{1,9}):(\d{1,9}):([0-9a-f]{16})\b")


def read_erased(files: Files) -> Phrases:
    """Returns the purged phrases. It is the same object for as long as the file is unchanged."""
    return _parsed(_read(files))


def add_erased(files: Files, groups: Iterable[Collection[str]]) -> None:
    """Adds one line for each group of phrases."""
    new = (" ".join(sorted({"{}:{}:{}".format(*fingerprint(text)) for text in group})).encode() for group in groups)
    with files.lock():
        _write(files, [*_read(files).splitlines(), *new])


def lift_erased(files: Files, text: str) -> None:
    """Removes the fingerprints that block this text, because the user has asked to store it again."""
    with files.lock():
        if read_erased(files).occur_in(text):
            _write(files, [line for line in _read(files).splitlines() if not _phrases(line).occur_in(text)])


def _phrases(data: bytes) -> Phrases:
    found = _FINGERPRINT.findall(data)
    return Phrases(Fingerprint(int(anchor), int(length), digest.decode()) for anchor, length, digest in found)


_parsed = lru_cache(64)(_phrases)


def _read(files: Files) -> bytes:
    try:
        return files.read(PATH)
    except (FileNotFoundError, NotADirectoryError):
        return b""


def _write(files: Files, lines: Iterable[bytes]) -> None:
    if data := b"".join(line + b"\n" for line in dict.fromkeys(lines) if line):
        files.write(PATH, data)
    else:
        files.delete(PATH)
