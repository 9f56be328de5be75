"""Reads and writes a config file, keeping its byte order mark, line ends, permissions and links."""

import codecs
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gateway.errors import SetupError
from gateway.setup.editing.changes import Applied, Change, Step, apply, revert, strings_in
from gateway.setup.editing.formats import DOTENV, JSON5, YAML, Format, FormatError

MAX_BYTES = 1 << 20
PRIVATE = 0o600


@dataclass(frozen=True)
class ConfigFile:
    path: Path
    data: bytes
    """Holds the file's bytes, and is empty if there is no file."""
    form: Format

    @property
    def text(self) -> str:
        with self._naming_the_file():
            return self.data.decode("utf-8-sig")

    @cached_property
    def values(self) -> dict[str, Any]:
        with self._naming_the_file():
            values = self.form.load(self.text)
            if not isinstance(values, dict):
                raise FormatError("it does not hold keys and values")
        return values

    def mentions(self, text: str) -> bool:
        return bool(self.data) and any(value == text for _, value in strings_in(self.values))

    def changed(self, changes: Iterable[Change]) -> "tuple[ConfigFile, tuple[Applied, ...]]":
        """Returns the file with the changes made, and the record of those that altered it. Nothing is written."""
        text, record = self.text, []
        with self._naming_the_file():
            for change in changes:
                text, applied = apply(self.form, text, change)
                record += [applied] if applied else []
        return self.with_text(text), tuple(record)

    def reverted(self, record: Sequence[Applied]) -> "tuple[ConfigFile, tuple[Change, ...]]":
        """Returns the file without the changes, and those that stay because of an edit since."""
        text, kept = self.text, []
        for applied in reversed(record):
            try:
                without = revert(self.form, text, applied)
            except FormatError:
                without = None
            if without is None:
                kept.append(applied.change)
            else:
                text = without
        return self.with_text(text), tuple(kept)

    def without(self, paths: Iterable[tuple[Step, ...]]) -> "ConfigFile":
        """Returns the file with the values at these paths taken out."""
        return self.reverted([Applied(Change(path, None, owned=True), len(path), None) for path in paths])[0]

    def with_text(self, text: str) -> "ConfigFile":
        encoding = "utf-8-sig" if self.data.startswith(codecs.BOM_UTF8) else "utf-8"
        return replace(self, data=text.encode(encoding))

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise SetupError(f"{self.path} is not in UTF-8. Save it as UTF-8, and run this again.") from None
        except FormatError as error:
            raise SetupError(f"{self.path} cannot be used: {error}. Nothing was changed.") from None


def read_config(path: Path) -> ConfigFile:
    """Returns a file in the format that its name shows. One that is missing has no data."""
    form = DOTENV if path.name == ".env" else YAML if path.suffix.lower() in (".yaml", ".yml") else JSON5
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        data = b""
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise SetupError(f"{path} is larger than 1 MB, the most that the gateway will edit.")
    if b"\0" in data:
        raise SetupError(f"{path} is not in UTF-8. Save it as UTF-8, and run this again.")
    return ConfigFile(path, data, form)


def check_writable(path: Path) -> None:
    """Raises `SetupError` for a file that is read-only, even for root, or that cannot be replaced in its folder."""
    real = path.resolve()
    if real.exists() and not (real.stat().st_mode & stat.S_IWUSR and os.access(real, os.W_OK)):
        raise SetupError(f"{path} is read-only. Make it writable, and run this again. Nothing was changed.")
    folder = next(parent for parent in real.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise SetupError(f"{path} cannot be written: {folder} is read-only, or not a folder. Nothing was changed.")


def write_file(path: Path, data: bytes, mode: int = PRIVATE) -> None:
    """Replaces a file in one step, through any link to it. `mode` is for a new file."""
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=real.parent, prefix=f".{real.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if real.exists():
            old = real.stat()
            mode = stat.S_IMODE(old.st_mode)
            with suppress(PermissionError, AttributeError):  # only root can keep another's file theirs
                os.chown(draft, old.st_uid, old.st_gid)
        draft.chmod(mode)
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)
