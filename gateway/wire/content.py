"""Reads and edits a message's `content`, and finds its bulky parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gateway import tokens
from gateway.digest import digest
from gateway.errors import RequestError
from gateway.wire.rawjson import (
    Json,
    as_array,
    dump,
    items,
    load,
    members,
    object_of,
    objects_of,
    text_of,
    with_member,
    without_keys,
)

_TEXT_TYPES = ("text", "input_text", "output_text")
CACHE_MARKERS = ("cache_control", "prompt_cache_breakpoint")

MIN_PIECE_LENGTH = 120
"""No stub is shorter than a text of this many characters."""
IMAGE_TOKENS = 1000
"""A rough price for an image. Providers bill between a few hundred and a few thousand tokens."""
_IMAGE_TYPES = ("image", "image_url", "input_image")

Kind = Literal["result", "argument", "text", "image"]
Path = tuple[str | int | None, ...]
"""The keys and indexes that lead to a value in a turn. None steps into JSON that is held in a string."""


def without_markers(block: Json) -> Json:
    """Returns a block without its cache marker, which clients move from one request to the next."""
    return without_keys(block, *CACHE_MARKERS)


def is_text(block: Json) -> bool:
    return block.get("type") in _TEXT_TYPES and isinstance(block.get("text"), str)


def texts_of(content: object) -> tuple[str, ...]:
    if isinstance(content, str):
        return (content,)
    return tuple(block["text"] for block in objects_of(content) if is_text(block))


def attachments_of(content: object, known: Sequence[str] = ()) -> tuple[str, ...]:
    """Returns a digest of each block that is neither text nor of a `known` type."""
    others = (block for block in objects_of(content) if not is_text(block) and block.get("type") not in known)
    return tuple(digest(dump(without_markers(block))) for block in others)


def blocks_of(content: bytes, text_type: str) -> list[bytes]:
    """Returns the content as blocks, even if it came as a string."""
    if content.startswith(b"["):
        return items(content)
    is_words = content.startswith(b'"') and content != b'""'
    return [b'{"type":"%b","text":%b}' % (text_type.encode(), content)] if is_words else []


def with_texts(content: bytes, texts: Iterator[str]) -> bytes:
    """Returns the content with each text replaced by the next of `texts`. A block that becomes empty is left out."""
    if not content.startswith(b"["):
        return dump(next(texts)) if content.startswith(b'"') else content
    blocks = []
    for raw in items(content):
        block = object_of(load(raw))
        if not is_text(block) or (text := next(texts)) == block["text"]:
            blocks.append(raw)
        elif text:
            blocks.append(with_member(raw, "text", dump(text)))
    return as_array(blocks)


def with_first_block(content: bytes, text: str, text_type: str) -> bytes:
    """Returns the content with `text` as a block of its own, before everything but tool results."""
    blocks = blocks_of(content, text_type)
    results = [n for n, raw in enumerate(blocks, 1) if object_of(load(raw)).get("type") == "tool_result"]
    blocks.insert(max(results, default=0), dump({"type": text_type, "text": text}))
    return as_array(blocks)


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Kind
    path: Path
    text: str
    """Empty for an image."""
    digest: str
    tokens: int
    call: str = ""
    """The id of the tool call that the piece is a result or an argument of."""
    is_error: bool = False
    """Whether the client marks this result as that of a failed call."""


def _text_piece(text: str, path: Path, kind: Kind, call: str) -> Iterator[Piece]:
    if len(text) >= MIN_PIECE_LENGTH or kind == "result":
        yield Piece(kind, path, text, digest(text), tokens.count(text), call)


def content_pieces(content: object, path: Path, kind: Kind, call: str = "") -> Iterator[Piece]:
    """Yields the results, long texts and images of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        yield from _text_piece(content, path, kind, call)
    for number, block in enumerate(map(object_of, content) if isinstance(content, list) else ()):
        if is_text(block):
            yield from _text_piece(block["text"], (*path, number, "text"), kind, call)
        elif block.get("type") in _IMAGE_TYPES:
            image = dump(without_markers(block))
            yield Piece("image", (*path, number), "", digest(image), IMAGE_TOKENS, call)
        elif block.get("type") == "tool_result":
            inner = (*path, number, "content")
            pieces = content_pieces(block.get("content"), inner, "result", text_of(block.get("tool_use_id")))
            yield from (replace(piece, is_error=block.get("is_error") is True) for piece in pieces)


def argument_pieces(value: object, path: Path, call: str) -> Iterator[Piece]:
    """Yields the long strings in a call's arguments. Their keys and all short values stay, so a schema still fits."""
    if isinstance(value, str):
        yield from _text_piece(value, path, "argument", call)
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from argument_pieces(child, (*path, key), call)


def encoded_argument_pieces(arguments: object, path: Path, call: str) -> Iterator[Piece]:
    """Yields the long strings in arguments that are JSON text. Arguments that do not parse have none."""
    if not isinstance(arguments, str) or len(arguments) < MIN_PIECE_LENGTH:
        return
    try:
        value = load(_inner(arguments))
    except RequestError:
        return
    yield from argument_pieces(value, (*path, None), call)


def _inner(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace").strip()


def value_at(raw: bytes, path: Path) -> bytes:
    """Returns the JSON at `path`, as it was written."""
    for step in path:
        if step is None:
            raw = _inner(load(raw))
        elif isinstance(step, int):
            raw = items(raw)[step]
        else:
            raw = members(raw)[step]
    return raw


def with_value_at(raw: bytes, path: Path, value: bytes) -> bytes:
    """Returns the JSON with `value` at `path`. Every other value keeps its bytes."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if step is None:
        return dump(with_value_at(_inner(load(raw)), rest, value).decode())
    if isinstance(step, str):
        return with_member(raw, step, with_value_at(members(raw)[step], rest, value))
    values = items(raw)
    values[step] = with_value_at(values[step], rest, value)
    return as_array(values)
