"""Defines a transcript independently of the agent that wrote it. Messages are held as Chat Completions JSON."""

import datetime as dt
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gateway.digest import digest
from gateway.wire.rawjson import dump
from gateway.wire.request import ToolCall, Usage

_EARLIEST, _LATEST = 1e9, 4e9
_LARGEST_COUNT = 10**12
_MAX_NAME = 100


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class LinkedTurn:
    """Holds one turn, linked to the turn before it, so that the branches of a conversation share their start."""

    raw: bytes
    previous: "LinkedTurn | None"

    def history(self, after: "LinkedTurn | None" = None) -> list["LinkedTurn"]:
        """Returns the messages that lead to this one, itself included, oldest first."""
        messages: list[LinkedTurn] = []
        message: LinkedTurn | None = self
        while message and message is not after:
            messages.append(message)
            message = message.previous
        return messages[::-1]


@dataclass(frozen=True, slots=True)
class ModelCall:
    """Holds one request that the agent made: `reply`, and the messages before it."""

    at: float
    model: str
    reply: LinkedTurn
    usage: Usage | None = None
    provider: str = ""
    is_cached_for_an_hour: bool = False

    @property
    def key(self) -> int:
        """Returns a number that is the same for the copies of this call in a fork, a backup or an archive."""
        return hash((self.at, self.reply.raw))


@dataclass
class Transcript:
    agent: str
    """Names the agent: openclaw, nanobot or hermes."""
    id: str
    calls: list[ModelCall] = field(default_factory=list)
    skipped: int = 0
    """Counts the lines that were cut off, or were not this agent's."""
    kind: str = "main"
    """Names the kind of conversation: main, group, cron or subagent. It decides the system prompt's files."""
    workspace: Path | None = None
    system_prompt: str = ""
    """Holds the system prompt if the agent stores it, as Hermes does."""
    usage: Usage | None = None
    """Holds the usage of all calls together, if the agent records only that."""


Loader = Callable[[], Transcript | None]
"""Reads one transcript, each time that it is called. It returns None if the file is not a transcript."""


def user_turn(text: str, images: Sequence[object] = ()) -> bytes:
    return dump({"role": "user", "content": _content(text, images)})


def result_turn(call_id: str, text: str, images: Sequence[object] = ()) -> bytes:
    return dump({"role": "tool", "tool_call_id": call_id, "content": _content(text, images)})


def reply_turn(text: str, calls: Sequence[ToolCall], signature: str = "") -> bytes:
    """Returns an assistant's turn. Of its reasoning, only the `signature` is kept, because it delays a fold."""
    turn: dict[str, object] = {"role": "assistant", "content": text or None}
    if calls:
        turn["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in calls
        ]
    if signature:
        turn["thinking_blocks"] = [{"type": "thinking", "signature": digest(signature)}]
    return dump(turn)


def _content(text: str, images: Sequence[object]) -> object:
    """Replaces each image with its digest, because an image is billed at a flat size."""
    blocks = [{"type": "image_url", "image_url": {"url": f"data:,{digest(repr(image))}"}} for image in images]
    return [{"type": "text", "text": text}, *blocks] if blocks else text


def time_of(value: object) -> float | None:
    """Returns a Unix time, from seconds, milliseconds or ISO 8601. A time with no zone is local."""
    if isinstance(value, str):
        with suppress(ValueError, OverflowError, OSError):
            return time_of(float(value) if value.strip().isdecimal() else _iso(value))
    elif isinstance(value, int | float):
        return next((value / unit for unit in (1, 1000) if _EARLIEST * unit < value < _LATEST * unit), None)
    return None


def _iso(text: str) -> float:
    return dt.datetime.fromisoformat(text.strip().upper()).timestamp()


def count_of(value: object) -> int:
    """Returns a recorded count of tokens, or 0 if the value cannot be one."""
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value
    return int(value) if isinstance(value, int | float) and 0 < value < _LARGEST_COUNT else 0


def usage_of(fresh: object, output: object, read: object, written: object) -> Usage | None:
    """Returns a usage whose `fresh` input leaves out the tokens read from and written to the cache."""
    total = count_of(fresh) + count_of(read) + count_of(written)
    return Usage(total, count_of(output), count_of(read), count_of(written)) if total else None


def name_of(value: object) -> str:
    """Returns a model's name or a conversation's id, made safe to print."""
    return "".join(filter(str.isprintable, value[:_MAX_NAME])).strip() if isinstance(value, str) else ""
