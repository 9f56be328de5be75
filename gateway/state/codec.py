"""Encodes records as ASCII JSON, which both databases accept whatever text the records contain."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec

from gateway.errors import StateError

T = TypeVar("T")

_ENCODER = json.JSONEncoder(separators=(",", ":"))
_IDENTIFIER = re.compile(r"[a-z0-9_]*")
# In these fields, a single word is no id or tag.
_PROSE = ("query", "content", "text")


def encode(record: object) -> str:
    return _ENCODER.encode(msgspec.to_builtins(record))


def decode(body: str, kind: type[T]) -> T:
    """Decodes a stored record. Fields that an older release did not write take their defaults."""
    try:
        return msgspec.convert(json.loads(body), kind, str_keys=True)
    except ValueError as error:
        raise StateError(f"A stored {kind.__name__} cannot be read: {error}") from error


def strings_in(value: object) -> Iterator[str]:
    """Yields every string in a JSON value."""
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)
    elif isinstance(value, str):
        inner = _nested(value)
        yield from [value] if inner is None else strings_in(inner)


def with_strings_changed(record: T, change: Callable[[str], str]) -> T:
    """Returns the record with `change` applied to each string in it, apart from ids and tags."""
    before = json.loads(encode(record))
    after = _changed(before, change)
    return record if after == before else msgspec.convert(after, type(record), str_keys=True)


def _changed(value: object, change: Callable[[str], str], field: str = "") -> object:
    if isinstance(value, dict):
        return {key: _changed(child, change, key) for key, child in value.items()}
    if isinstance(value, list):
        return [_changed(child, change) for child in value]
    if not isinstance(value, str) or (field not in _PROSE and _IDENTIFIER.fullmatch(value)):
        return value
    if (inner := _nested(value)) is None:
        return change(value)
    changed = _changed(inner, change)
    return value if changed == inner else json.dumps(changed, ensure_ascii=False)


def _nested(text: str) -> object:
    """Returns the JSON inside a string, as in a stored tool call, or None if it holds none."""
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith(("{", "[")) else None
    return None
