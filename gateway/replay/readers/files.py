"""Reads JSON Lines files, SQLite databases and Chat Completions messages, without changing them."""

import io
import json
import shutil
import sqlite3
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from gateway.errors import TranscriptError
from gateway.replay.transcript import LinkedTurn, ModelCall, Transcript, reply_turn, result_turn, time_of, user_turn
from gateway.wire.chat.deltas import calls_of
from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, objects_of, text_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE = 32 << 20
"""A line of more characters than this is skipped."""
_LOCK_SECONDS = 2
# At this offset, the header of a database says whether it has a write-ahead log.
_LOG_FLAG = 18

Entry = Json | None
"""One line of a transcript, or None if it is not a JSON object."""


def parsed(text: object) -> Any:
    """Returns the value in a JSON text, or None if it is not one."""
    try:
        return json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return None


def entry_of(text: object) -> Entry:
    return value if isinstance(value := parsed(text), dict) else None


def text_in(file: Path) -> str:
    """Returns the text of a file that need not exist."""
    with suppress(OSError, ValueError):
        return file.read_text(encoding="utf-8-sig")
    return ""


def entries_in(file: Path) -> Iterator[Entry]:
    try:
        with file.open("rb") as stream:
            yield from _entries(stream, is_compressed=file.suffix.lower() == ".zst")
    except OSError as error:
        raise TranscriptError(f"{file} cannot be read: {error.strerror or error}.") from error


def entries_of(data: object, *, is_compressed: bool) -> Iterator[Entry]:
    return _entries(io.BytesIO(data), is_compressed=is_compressed) if isinstance(data, bytes) else iter([None])


def _entries(stream: IO[bytes], *, is_compressed: bool) -> Iterator[Entry]:
    with io.TextIOWrapper(zstd.ZstdFile(stream) if is_compressed else stream, "utf-8-sig", "replace") as lines:
        try:
            while line := lines.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    while line and not line.endswith("\n"):
                        line = lines.readline(MAX_LINE)
                    yield None
                elif line.strip():
                    yield entry_of(line)
        except (EOFError, zstd.ZstdError):  # the rest of an archive that was cut off
            yield None


class Store:
    """Reads an agent's SQLite database, and neither changes nor creates a file beside it."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._source = file.resolve()
        self.tables = {row["name"] for row in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def rows(self, sql: str, *parameters: object) -> Iterator[Json]:
        """Yields rows by column name, so that a column which an older version lacks is simply absent."""
        try:
            with closing(self._connect()) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.row_factory = sqlite3.Row
                yield from map(dict, connection.execute(sql, parameters))
        except (sqlite3.Error, OSError) as error:
            advice = ""
            if "locked" in str(error):
                advice = " Stop the program that holds it, and try again."
            elif str(error).startswith("no such"):
                advice = " It is of an unknown version."
            raise TranscriptError(f"{self.file} cannot be read: {error}.{advice}") from error

    def where(self, table: str, column: str, value: object) -> list[Json]:
        """Returns the rows that have a value, from a table which an older version may lack."""
        return list(self.rows(f"SELECT * FROM {table} WHERE {column} = ?", value)) if table in self.tables else []

    def _connect(self) -> sqlite3.Connection:
        log = Path(f"{self._source}-wal")
        mode = "mode=ro&readonly_shm=1"
        if not log.exists():
            # Even a read-only connection would create the log. Without one, no agent has the database open.
            with self._source.open("rb") as stream:
                if stream.read(_LOG_FLAG + 1)[_LOG_FLAG:] == b"\2":
                    mode = "immutable=1"
        elif not Path(f"{self._source}-shm").exists():
            # SQLite reads a log only through an index, which it would create. It may do that beside a copy.
            folder = tempfile.mkdtemp(prefix="gateway-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            for part in (self._source, log):
                shutil.copyfile(part, Path(folder, part.name))
            self._source = Path(folder, self._source.name)
            Path(f"{self._source}-shm").touch()
        return sqlite3.connect(f"{self._source.as_uri()}?{mode}", timeout=_LOCK_SECONDS, uri=True)


class ChatReader:
    """Adds one conversation's messages to its transcript, in order."""

    def __init__(self, transcript: Transcript, model: str, start: float | None) -> None:
        self.transcript = transcript
        self._model = model
        self._time = start
        self._last: LinkedTurn | None = None

    def start_again(self) -> None:
        """Empties the history, as a compaction does."""
        self._last = None

    def add(self, message: Json, *, is_call: bool = True) -> None:
        """Adds a message, or counts it as skipped. A reply is billed only if `is_call` is true."""
        role, content = message.get("role"), message.get("content")
        text, calls = "\n".join(texts_of(content)), calls_of(message)
        images = [block.get("image_url") for block in objects_of(content) if block.get("type") == "image_url"]
        self._time = time_of(message.get("timestamp")) or self._time
        if role == "user":
            self._last = LinkedTurn(user_turn(text, images), self._last)
        elif role == "tool":
            self._last = LinkedTurn(result_turn(text_of(message.get("tool_call_id")), text, images), self._last)
        elif role != "assistant" or self._time is None:
            self.transcript.skipped += role != "system"
        elif text or calls:
            self._last = LinkedTurn(reply_turn(text, calls), self._last)
            if is_call and self._last.previous:
                self.transcript.calls.append(ModelCall(self._time, self._model, self._last))
