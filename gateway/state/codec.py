"""Records as ASCII JSON, which both stores take whatever text is in them."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from gateway.errors import StateError

T = TypeVar("T")

_ENCODER = json.JSONEncoder(separators=(",", ":"))
_NOT_LETTERS = re.compile(r"[\W_]+")
# A block may hold only the start of a long memory.
_OPENING_LETTERS = 40


def encode(record: object) -> str:
    return _ENCODER.encode(msgspec.to_builtins(record))


def decode(body: str, kind: type[T]) -> T:
    """Fields that an older release did not write take their defaults."""
    try:
        return msgspec.convert(json.loads(body), kind, str_keys=True)
    except ValueError as error:
        raise StateError(f"A stored {kind.__name__} cannot be read: {error}") from error


class Mentions:
    """Tells whether a stored record holds any of some texts, however it escapes, wraps or shortens them."""

    def __init__(self, texts: Sequence[str]) -> None:
        lines = (line for text in texts for line in (text, *(part for part in text.splitlines() if len(part) > 12)))
        self._wanted = {letters[:_OPENING_LETTERS] for line in lines if (letters := _letters(line))}

    def __call__(self, body: str) -> bool:
        held = "\0".join(map(_letters, _strings(json.loads(body))))
        return any(wanted in held for wanted in self._wanted)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", html.unescape(text).casefold())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)
    elif isinstance(value, str):
        yield value
        if value.startswith("{"):  # a hidden tool round is JSON within JSON
            with suppress(ValueError):
                yield from _strings(json.loads(value))
