"""Finds what a model copies and cannot guess: paths, ids, addresses and identifiers."""

import re
from collections import Counter

from gateway.cache import MEGABYTE, SizedLRU
from gateway.memory.record.secrets import redact

MAX_SCANNED_LENGTH = 200_000
"""Of a longer text, only the start and the end are read."""

_WORD = re.compile(r"(?:[a-z]{2,8}://|~?/|[A-Za-z]:\\)?[\w@][\w./\\@%+=?&#:~-]{4,200}", re.ASCII)
_NOT_A_PLAIN_WORD = re.compile(r"[\d/\\_@]|\w\.\w")
# A file name in any script, such as 报销单-三月.xlsx.
_FILE_NAME = re.compile(r"[\w./~-]{0,80}[^\W\x00-\x7f][\w./-]{0,80}\.[a-z][a-z0-9]{1,4}\b")
_ADDRESS = re.compile(r"[/\\@]|\.[a-z][a-z0-9]{0,4}$|\d[\w-]*\d[\w-]*\d")
_LINE_NUMBER = re.compile(r"(?<=[A-Za-z]):\d+\b.*|[.:=?&#-]+$")

_names: SizedLRU[str, tuple[str, ...]] = SizedLRU(8 * MEGABYTE)


def names_in(text: str) -> tuple[str, ...]:
    """Returns the names in a text, the likeliest to be copied first. Secrets are left out."""
    return _names.fetch(text, 3 * len(text), lambda: _ranked(_ends_of(text)))


def _ends_of(text: str) -> str:
    half = MAX_SCANNED_LENGTH // 2
    return text if len(text) <= MAX_SCANNED_LENGTH else f"{text[:half]}\n{text[-half:]}"


def _ranked(text: str) -> tuple[str, ...]:
    text = redact(text)
    words = (_LINE_NUMBER.sub("", word) for word in _WORD.findall(text) if not word.isalpha())
    counts = Counter(word for word in words if len(word) > 4 and _NOT_A_PLAIN_WORD.search(word))
    if not text.isascii():
        counts.update(name for word in text.split() if "." in word for name in _FILE_NAME.findall(word[:400]))
    return tuple(sorted(counts, key=lambda name: (not _ADDRESS.search(name), -counts[name])))
