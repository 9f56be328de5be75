"""Changes another program's config file in place, and takes the change back even after later edits."""

import codecs
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gateway.errors import SetupError
from gateway.setup import formats
from gateway.setup.formats import DOTENV, JSON5, YAML, Format, FormatError, Node

MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class ListItem:
    """Names a list's item by its value, or by some of its keys, since its index may change."""

    like: Any

    def matches(self, value: Any) -> bool:
        if isinstance(self.like, dict) and isinstance(value, dict):
            return all(value.get(key) == wanted for key, wanted in self.like.items())
        return bool(value == self.like)


Step = str | ListItem


@dataclass(frozen=True)
class Change:
    """Sets the value at a path, and creates whatever is missing on the way."""

    path: tuple[Step, ...]
    value: Any
    first: bool = False
    """Puts a new item at the front of its list."""
    owned: bool = False
    """Marks an entry that is of no use without the gateway, so that undoing removes it even if it was edited."""

    def __str__(self) -> str:
        names = (f".{step}" if isinstance(step, str) else f"[{_label(step.like)}]" for step in self.path)
        return "".join(names).removeprefix(".")


@dataclass(frozen=True)
class Applied:
    change: Change
    depth: int
    """Counts the steps of the path down to the outermost value that was written."""
    old_source: str | None
    """Holds the text that was overwritten, or None if the value was added."""


def _label(like: Any) -> str:
    """Returns what names a list's item in a message. Any other of its values may be a key."""
    if not isinstance(like, dict):
        return str(like) if isinstance(like, str) and "://" not in like else ""
    return next((str(like[key]) for key in ("id", "name", "provider") if key in like), "")


def strings_in(value: Any, path: tuple[Step, ...] = ()) -> Iterator[tuple[tuple[Step, ...], str]]:
    """Yields every string among the values, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings_in(item, (*path, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, (*path, ListItem(item)))


def at(values: Any, *path: Step) -> Any:
    """Returns the value at a path, or None."""
    keys, found = _follow(values, path)
    return found[-1] if len(keys) == len(path) else None


def _follow(values: Any, path: Sequence[Step]) -> tuple[list[Any], list[Any]]:
    """Returns the keys and indexes of as much of the path as exists, and the values from the root along it."""
    keys, found = list[Any](), [values]
    for step in path:
        here = found[-1]
        matching: list[Any] = []
        if isinstance(step, ListItem) and isinstance(here, list):
            matching = [index for index, item in enumerate(here) if step.matches(item)]
        elif isinstance(step, str) and isinstance(here, dict) and step in here:
            matching = [step]
        if not matching:
            break
        keys.append(matching[0])
        found.append(here[matching[0]])
    return keys, found


def _nested(path: Sequence[Step], value: Any) -> Any:
    for step in reversed(path):
        value = [value] if isinstance(step, ListItem) else {step: value}
    return value


def _node_at(form: Format, text: str, keys: Sequence[Any]) -> Node:
    node = form.locate(text)
    for key in keys:
        node = node.member(key).value
    return node


def apply(form: Format, text: str, change: Change) -> tuple[str, Applied | None]:
    """Returns the changed text and how to take the change back, or the same text and None if it is already so."""
    values = form.load(text)
    keys, found = _follow(values, change.path)
    rest, here = change.path[len(keys) :], found[-1]
    if not rest and here == change.value:
        return text, None
    if re.search("[\ud800-\udfff]", f"{change}{formats.inline(change.value)}"):
        raise FormatError(f"{str(change)!a} would hold half of a character, such as \\ud83d alone")
    if rest and here is not None and not isinstance(here, list if isinstance(rest[0], ListItem) else dict):
        raise FormatError(f"{Change(change.path[: len(keys)], None)} does not have the usual form")
    try:
        if rest and here is not None:
            key = rest[0] if isinstance(rest[0], str) else None
            value = _nested(rest[1:], change.value)
            edited = form.insert(text, _node_at(form, text, keys), key, value, first=change.first and key is None)
            applied = Applied(change, len(keys) + 1, None)
            if key is None:
                here.insert(0 if change.first else len(here), value)
            else:
                here[key] = value
        else:
            member, value = _node_at(form, text, keys[:-1]).member(keys[-1]), _nested(rest, change.value)
            edited = formats.replaced(text, member, formats.inline(value))
            applied = Applied(change, len(keys), text[slice(*formats.span_of(text, member))])
            found[-2][keys[-1]] = value
    except (LookupError, ValueError):
        raise _cannot_change(change, text) from None
    return _checked(form, edited, values, change), applied


def revert(form: Format, text: str, applied: Applied) -> str | None:
    """Returns the text without the change, or None if someone has since put a value of their own there."""
    change, values = applied.change, form.load(text)
    keys, found = _follow(values, change.path)
    if len(keys) < len(change.path):
        return text
    if found[-1] != change.value and not change.owned:
        return None
    # A collection that was created for the change is removed too, unless it has since gained other members.
    while len(keys) > applied.depth and len(found[-2]) == 1:
        del keys[-1], found[-1]
    try:
        parent = _node_at(form, text, keys[:-1])
        if len(keys) == applied.depth and applied.old_source is not None:
            edited = _restored(text, parent.member(keys[-1]), applied.old_source)
            found[-2][keys[-1]] = _follow(form.load(edited), change.path[: len(keys) - 1])[1][-1][keys[-1]]
        else:
            del found[-2][keys[-1]]
            if parent.is_block and not found[-2] and keys[:-1]:  # a block cannot be empty
                holder = _node_at(form, text, keys[:-2]).member(keys[-2])
                edited = formats.replaced(text, holder, formats.inline(found[-2]))
            else:
                edited = formats.removed(text, parent, parent.member(keys[-1]))
    except (LookupError, ValueError):
        raise _cannot_change(change, text) from None
    return _checked(form, edited, values, change)


def _restored(text: str, member: formats.Member, old_source: str) -> str:
    """Puts old text back. A YAML block or omitted value was taken from just after its colon, with its own spacing."""
    if old_source[:1].strip():
        return formats.replaced(text, member, old_source)
    start, end = formats.span_of(text, member)
    return text[:start].removesuffix(" ") + old_source + text[end:]


def _checked(form: Format, edited: str, expected: Any, change: Change) -> str:
    """Returns the edited text once reading it back has shown that nothing else changed."""
    try:
        if form.load(edited) == expected:
            return edited
    except FormatError:
        pass
    raise _cannot_change(change, edited)


def _cannot_change(change: Change, text: str) -> FormatError:
    """Returns the error for a change that could not be made without altering another value."""
    if re.search(r"\r(?!\n)", text):
        return FormatError("it has lines that end in a carriage return (CR) alone. Save it with LF or CRLF line ends")
    return FormatError(f"{change} cannot be changed on its own, as when a YAML anchor shares it. Write it out in full")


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
                if applied:
                    record.append(applied)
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
    form: Format = JSON5
    if path.name == ".env":
        form = DOTENV
    elif path.suffix.lower() in (".yaml", ".yml"):
        form = YAML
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
