"""Makes a part of a request fit to keep: no API keys, no images or other binary data, and a bounded size."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from gateway.memory.record.secrets import without_api_keys

MAX_STRING = 100_000
"""A longer string loses its middle."""
MAX_NEW = 2_000_000
"""No more than about this many characters are stored for one request."""
NOT_KEPT = "[not kept]"
NO_ROOM = object()

_VALUE_COST = 50
# Cleaning reads this far past a cut, so that a key which spans the cut is still recognised.
_MARGIN = 200
_DATA_URL = re.compile(r"(data:[\w.+/-]{0,100}(?:;[\w=-]{1,40}){0,3};base64,)[A-Za-z0-9+/=_-]{16,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/=_\r\n-]{16,}")
_BINARY_FIELDS = frozenset(("data", "file_data", "result", "signature", "thought_signature", "encrypted_content"))
_LONG_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}=*")


class Cleaner:
    """Cleans the new parts of one request, until `MAX_NEW` is spent."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._room = MAX_NEW

    def clean(self, raw: bytes) -> object:
        """Returns a JSON value as it may be stored, or `NO_ROOM`."""
        if self._room > 0:
            with suppress(_NoRoomError):
                return self._value(json.loads(raw), "")
        return NO_ROOM

    def text(self, text: str) -> str:
        """Returns a text without API keys, the request's own among them."""
        if ";base64," in text:
            text = _DATA_URL.sub(lambda found: found[1] + _left_out(found[0]), text)
        if len(text) > MAX_STRING:
            half = MAX_STRING // 2
            head, tail = self._without_keys(text[: half + _MARGIN]), self._without_keys(text[-half - _MARGIN :])
            return f"{head[:-_MARGIN]}\n[about {len(text) - MAX_STRING:,} characters not kept]\n{tail[_MARGIN:]}"
        return self._without_keys(text)

    def _without_keys(self, text: str) -> str:
        return without_api_keys(_LONG_BASE64.sub(lambda found: _left_out(found[0]), text), self._keys)

    def _value(self, value: object, name: str) -> object:
        self._room -= _VALUE_COST + (min(len(value), MAX_STRING) if isinstance(value, str) else 0)
        if self._room < 0:
            raise _NoRoomError
        if isinstance(value, dict):
            return {self.text(key): self._value(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [self._value(child, name) for child in value]
        if not isinstance(value, str):
            return value
        if name in _BINARY_FIELDS and _BASE64.fullmatch(value):
            return _left_out(value)
        return self.text(value)


class _NoRoomError(Exception):
    pass


def _left_out(data: str) -> str:
    return f"[{len(data) * 3 // 4:,} bytes not kept]"
