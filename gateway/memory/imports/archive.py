"""Finds the conversation files of an export, and reads them one conversation at a time.

The standard library parses each item. Unlike ijson, it accepts the lone surrogates that exports contain.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from gateway.errors import GatewayError

MAX_BYTES = 8 << 30
"""Limits the conversation files together, once unpacked. Images and other files are never read."""
MAX_RATIO = 200
"""Limits how many times a file may grow when it is unpacked. Real conversations grow about tenfold."""
_RATIO_FROM = 64 << 20
_ENCRYPTED = 0x1

# A browser adds " (1)" to the name of a second download, and a large export is split into numbered files.
_CONVERSATIONS = re.compile(r"conversations(?:[-_]\d+)?(?: ?\(\d+\))?\.json", re.IGNORECASE)
# OpenAI's privacy portal and Claude's larger exports put the conversations in archives of their own.
_INNER_ARCHIVE = re.compile(r"conversations.*\.zip", re.IGNORECASE)
_MAX_MANIFEST_BYTES = 4 << 20

MAX_ITEM_LENGTH = 32_000_000
"""Limits the characters of JSON in one item."""
BLOCK = 1 << 18
# A block may end inside `false` or an escaped surrogate pair, and the error is then placed at its start.
_LONGEST_TOKEN = 12
_VISIBLE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)


class ExportError(GatewayError):
    """An export is missing, broken or past a limit."""


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns a failure to read or unpack the named file into an `ExportError`."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ExportError(f"{name} is damaged or cut short ({error}). Download the export again.") from error
    except NotImplementedError as error:
        raise ExportError(f"{name} cannot be unpacked ({error}). Unzip it, and give the folder.") from error
    except OSError as error:
        raise ExportError(f"{name} cannot be read: {error.strerror or error}.") from error


@contextmanager
def open_export(path: Path) -> Iterator[list[ExportFile]]:
    """Yields the export's conversation files, after checking their sizes. Nothing is unpacked to disk."""
    with ExitStack() as opened:
        files: list[ExportFile] = []
        with reading(path):
            if not path.is_dir() and (advice := missing_parts(path)):
                raise ExportError(f"{path} is a manifest. {advice}")
            for each in _conversation_files(path) if path.is_dir() else [path]:
                files += _in_file(each, opened)
        if not files:
            advice = "Give a data export of ChatGPT or Claude. If it came in parts, give conversations-000.zip."
            raise ExportError(f"{path} has no conversations.json. {missing_parts(path) or advice}")
        if (size := sum(file.size for file in files)) > MAX_BYTES:
            raise ExportError(
                f"The conversations in {path} take {size / (1 << 30):.1f} GB, and the limit is {MAX_BYTES >> 30} GB. "
                "If they are in several files, import one at a time."
            )
        yield files


class _Part(msgspec.Struct):
    filename: str | None = None
    path: str | None = None
    category: str | None = None


class _Manifest(msgspec.Struct):
    data_files: list[_Part] = []
    """Lists the archives of a Claude export, each with a link to download it."""
    export_files: list[_Part] = []
    """Lists the files inside the archive of a ChatGPT export."""


def _listed_in(file: Path) -> tuple[list[str], str]:
    """Returns the conversation files that a manifest lists, and how to get them. Any other file lists none."""
    manifest, names = _Manifest(), []
    with suppress(OSError, ValueError, RecursionError):
        if file.stat().st_size <= _MAX_MANIFEST_BYTES:
            manifest = msgspec.convert(json.loads(file.read_bytes()), _Manifest)
    for part in (*manifest.data_files, *manifest.export_files):
        name = part.filename or part.path or ""
        base = PurePosixPath(name).name
        if name and (part.category == "conversations" or _INNER_ARCHIVE.match(base) or _CONVERSATIONS.match(base)):
            names.append(base)
    if manifest.data_files:
        return names, f"Download {', '.join(names)} by the export_url in {file.name}, which works only once"
    return names, f"Take {', '.join(names)} from the archive that {file.name} came in"


def missing_parts(path: Path) -> str:
    """Says which conversation files to get, if `path` is an export's manifest, or a folder that lacks some of them."""
    if not path.is_dir():
        names, advice = _listed_in(path)
        if names and all((path.parent / name).exists() for name in names):
            return f"It only lists the export's files. Import {', '.join(names)}, in the same folder."
        return f"It only lists the export's files. {advice}, and import that." if names else ""
    # A browser may have unpacked an archive, or numbered a second download of it.
    present = len(list(_conversation_files(path)))
    for file in sorted(path.glob("*[Mm]anifest*")):
        names, advice = _listed_in(file)
        if len(names) > present:
            return f"The folder has {present} of the export's {len(names)} files of conversations. {advice}."
    return ""


def _conversation_files(folder: Path) -> Iterator[Path]:
    for path in sorted([*folder.glob("*"), *folder.glob("*/*"), *folder.glob("*/*/*")]):
        if (_CONVERSATIONS.fullmatch(path.name) or _INNER_ARCHIVE.fullmatch(path.name)) and path.is_file():
            yield path


def _in_file(path: Path, opened: ExitStack) -> Iterator[ExportFile]:
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    if is_archive or path.suffix.lower() == ".zip":
        yield from _in_archive(str(path), path, opened, is_inner=False)
    else:
        yield ExportFile(str(path), path.stat().st_size, lambda: path.open("rb"))


def _in_archive(name: str, source: Path | IO[bytes], opened: ExitStack, *, is_inner: bool) -> Iterator[ExportFile]:
    with reading(name):
        archive = opened.enter_context(zipfile.ZipFile(source))
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        base, label = PurePosixPath(member.filename.replace("\\", "/")).name, f"{member.filename} in {name}"
        if _CONVERSATIONS.fullmatch(base):
            _check(label, member)
            yield ExportFile(label, member.file_size, partial(archive.open, member))
        elif _INNER_ARCHIVE.fullmatch(base) and not is_inner:
            _check(label, member)
            yield from _in_archive(label, opened.enter_context(archive.open(member)), opened, is_inner=True)


def _check(label: str, member: zipfile.ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED:
        raise ExportError(f"{label} is protected by a password. Unzip it, and give the folder.")
    if member.file_size > max(_RATIO_FROM, MAX_RATIO * member.compress_size):
        raise ExportError(f"{label} would grow over {MAX_RATIO} times when unpacked, which no real export does.")


def items_of(name: str, stream: IO[bytes], block: int = BLOCK) -> Iterator[object]:
    """Yields the items of the file's array or, if it holds some other value, that value."""
    with io.TextIOWrapper(stream, "utf-8-sig") as text:
        yield from _items(name, _Reader(name, text, block))


def _items(name: str, reader: "_Reader") -> Iterator[object]:
    if not reader.peek():
        raise ExportError(f"{name} is empty. Download the export again.")
    if not reader.take("["):
        yield reader.value()
    elif not reader.take("]"):
        yield reader.value()
        while reader.take(","):
            yield reader.value()
        if not reader.take("]"):
            raise reader.broken("Expecting ',' or ']'" if reader.peek() else "")
    if reader.peek():
        raise reader.broken("Extra data")


class _Reader:
    def __init__(self, name: str, text: IO[str], block: int) -> None:
        self._name, self._text, self._block = name, text, block
        self._buffer, self._at, self._lines, self._items = "", 0, 0, 0

    def peek(self) -> str:
        """Skips white space, and returns the next character or, at the end, an empty string."""
        while not (found := _VISIBLE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self._at += is_next
        return is_next

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_at_end = error.msg.startswith("Unterminated") or error.pos >= len(self._buffer) - _LONGEST_TOKEN
                if is_at_end and self._read_more():
                    continue
                self._at = min(error.pos, len(self._buffer))
                is_cut = is_at_end and self._items and self._buffer[self._at :].strip() != "]"
                raise self.broken("" if is_cut else error.msg) from error
            except (RecursionError, ValueError) as error:
                raise self.broken("A value is nested too deeply, or a number is too long") from error
            # A number may go on in the next block.
            if not isinstance(value, int | float) or end < len(self._buffer) - _LONGEST_TOKEN or not self._read_more():
                self._at, self._items = end, self._items + 1
                return value

    def broken(self, cause: str) -> ExportError:
        """Returns the error for the current place. With no cause, the file ends too early."""
        line = self._lines + self._buffer.count("\n", 0, self._at) + 1
        problem = f"is not valid JSON at line {line} ({cause})" if cause else "is cut short"
        return ExportError(
            f"{self._name} {problem}, after {self._items:,} conversations. Give the export as it was downloaded."
        )

    def _read_more(self) -> bool:
        """Doubles the unread part of the buffer, so that a long item is parsed only a few times."""
        pending = len(self._buffer) - self._at
        if pending >= MAX_ITEM_LENGTH:
            raise ExportError(
                f"Conversation {self._items + 1:,} of {self._name} is over the limit of {MAX_ITEM_LENGTH:,} characters."
            )
        try:
            more = self._text.read(min(max(self._block, pending), MAX_ITEM_LENGTH - pending))
        except UnicodeDecodeError as error:
            raise ExportError(f"{self._name} is not UTF-8 text. Give the export as it was downloaded.") from error
        if more:
            self._lines += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
