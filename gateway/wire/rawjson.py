"""Splits, reads and joins JSON as bytes, so that unedited values are never encoded again."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import msgspec

from gateway.cache import SizedLRU
from gateway.errors import RequestError

MAX_DEPTH = 200
MAX_VALUES = 1_000_000
"""Limits the values in a request, since a parsed one takes up to a hundred times its bytes."""
_BLOCK = 1 << 20
_BEFORE_A_VALUE = (b",", b"[", b"{")

_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
_SEPARATOR = re.compile(r"[\s,:]*")
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')

Json = dict[str, Any]

T = TypeVar("T")

_STEP = 16 << 10
_STEPS_BACK = 8
_SAMPLE = 512
_UNSETTLED = 4
"""This many last items are not cached, since a client may still change them, as by moving a cache marker."""


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def check_values(raw: bytes) -> None:
    """Refuses JSON with more than about `MAX_VALUES` values, without parsing it."""
    if len(raw) <= MAX_VALUES or sum(map(raw.count, _BEFORE_A_VALUE)) <= MAX_VALUES:
        return
    unescaped = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    count = in_string = 0
    for start in range(0, len(unescaped), _BLOCK):
        parts = unescaped[start : start + _BLOCK].split(b'"')
        count += sum(map(b"".join(parts[in_string::2]).count, _BEFORE_A_VALUE))
        in_string = (in_string + len(parts) - 1) % 2
        if count > MAX_VALUES:
            raise RequestError(413, f"The request's JSON has more than {MAX_VALUES:,} values.")


def members(raw: bytes) -> dict[str, bytes]:
    """Returns the members of an object, in order, each value still as its bytes."""
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        return {key: bytes(value) for key, value in _MEMBERS.decode(raw).items()}
    except (ValueError, RecursionError):
        parts = _split_slowly(raw, dict)
        return {load(key): value for key, value in zip(parts[::2], parts[1::2], strict=True)}


def items(raw: bytes) -> list[bytes]:
    """Returns the items of an array, each still as its bytes."""
    try:
        return [bytes(value) for value in _ITEMS.decode(raw)]
    except (ValueError, RecursionError):
        return _split_slowly(raw, list)


def _split_slowly(raw: bytes, kind: type) -> list[bytes]:
    """Splits with the standard library, because msgspec rejects the lone surrogates that JavaScript clients send."""
    if not isinstance(load(raw), kind):
        raise RequestError(400, f"The request body must be a JSON {'object' if kind is dict else 'array'}.")
    text = raw.decode().strip()
    parts = []
    end = 1
    while (start := _SEPARATOR.match(text, end).end()) < len(text) - 1:  # type: ignore[union-attr]
        end = _DECODER.raw_decode(text, start)[1]
        parts.append(text[start:end].encode())
    return parts


def load(raw: bytes, depth: int = 0) -> Any:
    """Parses JSON that is nested `depth` levels deep in its document, enforcing `MAX_DEPTH`."""
    too_deep = f"The request's JSON is nested more than {MAX_DEPTH} levels deep."
    try:
        value = _DECODER.decode(raw.decode())
    except RecursionError:
        raise RequestError(400, too_deep) from None
    except ValueError as error:
        raise RequestError(400, f"The request body is not valid JSON: {error}") from None
    if raw.count(b"[") + raw.count(b"{") > MAX_DEPTH - depth and _is_deeper(value, MAX_DEPTH - depth):
        raise RequestError(400, too_deep)
    return value


def _is_deeper(value: Any, limit: int) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limit):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def dump(value: object) -> bytes:
    # A lone surrogate cannot be UTF-8; its backslash form is the JSON escape for it.
    return _ENCODER.encode(value).encode("utf-8", "backslashreplace")


def as_object(fields: Mapping[str, bytes]) -> bytes:
    parts = [part for key, value in fields.items() for part in (b",", dump(key), b":", value)]
    return b"".join([b"{", *parts[1:], b"}"])


def as_array(values: Iterable[bytes]) -> bytes:
    return b"[%b]" % b",".join(values)


def with_member(raw: bytes, key: str, value: bytes) -> bytes:
    return as_object(members(raw) | {key: value})


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def object_of(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def objects_of(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def number_of(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 1 << 40 else 0


def value_in(value: object, path: str) -> object:
    """Returns the value at a path of keys that dots separate, or None."""
    for key in path.split("."):
        value = object_of(value).get(key)
    return value


def without_keys(fields: Mapping[str, T], *keys: str) -> dict[str, T]:
    return {key: value for key, value in fields.items() if key not in keys}


def summed(earlier: Json, later: Json) -> Json:
    """Adds two usage objects. Counts are summed at any depth, and other values come from the later one."""
    total = earlier | {key: value for key, value in later.items() if value is not None or key not in earlier}
    for key in earlier.keys() & later.keys():
        first, second = earlier[key], later[key]
        if isinstance(first, dict) and isinstance(second, dict):
            total[key] = summed(first, second)
        elif type(first) in (int, float) and type(second) in (int, float):
            total[key] = first + second
    return total


class PrefixCache(Generic[T]):
    """Remembers the parsed items of recent arrays, with the bytes that they came from."""

    def __init__(self) -> None:
        self._known: SizedLRU[tuple[object, int, bytes], tuple[bytes, tuple[T, ...]]] = SizedLRU()

    def parse(self, array: bytes, parse: Callable[[list[bytes], int], tuple[T, ...]], variant: object) -> tuple[T, ...]:
        """Returns the parsed items of a valid array.

        `parse` gets the items that are new, and the number before them. Results are shared within one `variant`.
        """
        prefix, known = self._longest(array, variant)
        new = items(b"[" + array[len(prefix) :] if prefix else array)
        parsed = known + parse(new, len(known))
        # Saving copies the array, so it is done only once several new items have been added.
        if len(new) >= 3 * _UNSETTLED and len(array) > _STEP:
            end = len(array)
            for item in reversed(new[-_UNSETTLED:]):
                end = array.rindex(item, 0, end)
            self._known.put(_key(array, end, variant), (array[:end], parsed[:-_UNSETTLED]), 4 * end)
        return parsed

    def _longest(self, array: bytes, variant: object) -> tuple[bytes, tuple[T, ...]]:
        for end in range(len(array), 0, -_STEP)[:_STEPS_BACK]:
            found = self._known.get(_key(array, end, variant))
            if found and array.startswith(found[0]):
                return found
        return b"", ()


def _key(array: bytes, end: int, variant: object) -> tuple[object, int, bytes]:
    """Returns a key that a longer array also yields: the bytes before the last multiple of `_STEP` up to `end`."""
    offset = end - end % _STEP
    return variant, offset, array[max(0, offset - _SAMPLE) : offset]


def unescaped(text: str) -> str:
    """Returns a text with its JSON escapes decoded. The text need not be JSON, and a bad escape stays as it is."""
    return _ESCAPE.sub(lambda run: json.loads(f'"{run[0]}"'), text) if "\\" in text else text
