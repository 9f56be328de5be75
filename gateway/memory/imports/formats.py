"""Reads one conversation of a ChatGPT or Claude export. The formats are undocumented, so most fields are optional."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from gateway.digest import digest

USER, ASSISTANT = "User", "Assistant"
ID_LENGTH = 12

_SPEAKERS = {"user": USER, "human": USER, "assistant": ASSISTANT}
_CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"
# No time in seconds is this large, so it is in milliseconds.
_MILLISECONDS_FROM = 1e11
_YEARS = range(2000, 2200)
# ChatGPT wraps citations and names in private-use characters, and older citations in these brackets.
_NAMED = re.compile('\ue200entity\ue202\\["[^"]{0,100}", ?"([^"]{1,200})"[^\ue200\ue201]{0,1000}\ue201')
_CITATION = re.compile("\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue206]|【[\\d:]{1,10}†[^【】]{0,200}】")
_CLAUDE_PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"

Key = TypeVar("Key")
_Time = float | str | None


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    """Identifies the message, and is the same in every export that has it."""
    speaker: str
    text: str
    day: dt.date | None


@dataclass(frozen=True, slots=True)
class ExportedChat:
    source: str
    title: str
    messages: tuple[Message, ...]
    is_private: bool = False
    """Says whether the user told the service not to remember the conversation."""


class _Author(Struct):
    role: str | None = None


class _Content(Struct):
    parts: list[Any] | None = None


class _ChatGptMessage(Struct):
    id: str | None = None
    author: _Author | None = None
    content: _Content | None = None
    create_time: _Time = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(Struct):
    parent: str | None = None
    message: _ChatGptMessage | None = None


class _ChatGpt(Struct):
    mapping: dict[str, _Node]
    id: str | None = None
    title: str | None = None
    create_time: _Time = None
    current_node: str | None = None
    is_do_not_remember: bool | None = None


class _ClaudeMessage(Struct):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    sender: str | None = None
    text: str | None = None
    content: list[dict[str, Any]] | None = None
    created_at: _Time = None


class _Claude(Struct):
    chat_messages: list[_ClaudeMessage]
    uuid: str | None = None
    name: str | None = None
    created_at: _Time = None


def read_conversation(item: object) -> ExportedChat | None:
    """Returns the branch that the user last saw, or None if the item is something else, such as a folder.

    Raises `ValueError` if a field has an unexpected type.
    """
    try:
        if isinstance(item, dict) and item.get("mapping") is not None:
            return _chatgpt(msgspec.convert(item, _ChatGpt))
        if isinstance(item, dict) and item.get("chat_messages") is not None:
            return _claude(msgspec.convert(item, _Claude))
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from error
    return None


def _chatgpt(chat: _ChatGpt) -> ExportedChat:
    nodes = chat.mapping
    messages = []
    day = _day(chat.create_time)
    last = chat.current_node if chat.current_node in nodes else _newest_leaf(nodes)
    for key in _branch(last, lambda key: parent if (parent := nodes[key].parent) in nodes else None):
        if not (message := nodes[key].message):
            continue
        day = _day(message.create_time) or day
        role = message.author.role if message.author else None
        speaker = _SPEAKERS.get(role or "")
        is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
        # A message to any other recipient is a tool call.
        if speaker and message.recipient in (None, "all") and not is_hidden:
            text = _CITATION.sub("", _NAMED.sub(r"\1", "\n".join(_texts(message.content))))
            messages.append(Message(_id(message.id or f"{chat.id} {key}", text), speaker, text, day))
    return ExportedChat("ChatGPT", chat.title or "", tuple(messages), bool(chat.is_do_not_remember))


def _texts(content: _Content | None) -> Iterator[str]:
    """Yields a message's typed and spoken parts. Reasoning, code and custom instructions have no `parts`."""
    for part in (content and content.parts) or ():
        text = part.get("text") if isinstance(part, dict) else part
        if isinstance(text, str):
            yield text


def _newest_leaf(nodes: dict[str, _Node]) -> str | None:
    parents = {node.parent for node in nodes.values()}
    times = {key: _time(node.message.create_time) if node.message else None for key, node in nodes.items()}
    leaves = (key for key in reversed(nodes) if key not in parents)
    return max(leaves, key=lambda key: time.timestamp() if (time := times[key]) else 0, default=None)


def _claude(chat: _Claude) -> ExportedChat:
    listed = chat.chat_messages
    messages = []
    day = _day(chat.created_at)
    places = {message.uuid: place for place, message in enumerate(listed) if message.uuid}
    has_branches = any(message.parent_message_uuid in places for message in listed)

    def parent_of(place: int) -> int | None:
        parent = listed[place].parent_message_uuid or ""
        is_first = place == 0 or (has_branches and parent == _CLAUDE_ROOT)
        return places.get(parent, None if is_first else place - 1)

    for place in _branch(len(listed) - 1 if listed else None, parent_of):
        message = listed[place]
        day = _day(message.created_at) or day
        sender = (message.sender or "").strip().lower()
        if sender not in (*_SPEAKERS, "system"):
            raise ValueError(f"message {place + 1} has the unknown sender {sender[:40]!r}")
        if speaker := _SPEAKERS.get(sender):
            text = _claude_text(message)
            messages.append(Message(_id(message.uuid or f"{chat.uuid} {place}", text), speaker, text, day))
    return ExportedChat("Claude", chat.name or "", tuple(messages))


def _claude_text(message: _ClaudeMessage) -> str:
    """Returns the text blocks. Where there are blocks, `text` also has the reasoning and placeholders for tools."""
    if not message.content:
        return (message.text or "").replace(_CLAUDE_PLACEHOLDER, "")
    texts = (block.get("text") for block in message.content if block.get("type") in ("text", "voice_note"))
    return "\n".join(text for text in texts if isinstance(text, str))


def _branch(last: Key | None, parent_of: Callable[[Key], Key | None]) -> list[Key]:
    """Returns the path from the first message to `last`. A loop of parents ends it."""
    path: dict[Key, None] = {}
    while last is not None and last not in path:
        path[last] = None
        last = parent_of(last)
    return list(reversed(path))


def _id(own: str, text: str) -> str:
    return digest(own, text)[:ID_LENGTH]


def _time(value: _Time) -> dt.datetime | None:
    """Returns the local time for an ISO 8601 string or a Unix time, or None if it is neither."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str) and ":" in value:
            time = dt.datetime.fromisoformat(value.strip()).astimezone()
        else:
            seconds = float(value or 0)
            time = dt.datetime.fromtimestamp(seconds / 1000 if seconds > _MILLISECONDS_FROM else seconds).astimezone()
        return time if time.year in _YEARS else None
    return None


def _day(value: _Time) -> dt.date | None:
    return time.date() if (time := _time(value)) else None
