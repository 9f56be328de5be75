"""Defines a transcript independently of the agent that wrote it. Messages are held as Chat Completions JSON."""

import datetime as dt
import re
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
_CHANNEL = re.compile(r"[a-z][a-z_-]{0,23}")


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


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """Holds what an agent itself noted about one call or, if it keeps only totals, about several."""

    usage: Usage
    dollars: float
    """Is 0 if the agent noted no cost."""
    calls: int = 1


@dataclass(frozen=True, slots=True)
class ModelCall:
    """Holds one request that the agent made: `reply`, and the messages before it."""

    at: float
    model: str
    reply: LinkedTurn
    record: Record | None = None
    provider: str = ""
    is_cached_for_an_hour: bool = False

    @property
    def usage(self) -> Usage | None:
        """Returns the usage that was recorded for this call alone."""
        return self.record.usage if self.record and self.record.calls == 1 else None

    @property
    def key(self) -> int:
        """Returns a number that is the same for the copies of this call in a fork, a backup or an archive."""
        return hash((self.at, self.reply.raw, self.reply.previous and self.reply.previous.raw))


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
    channel: str = ""
    """Says where the conversation took place, such as telegram, cli or cron."""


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


def amount_of(value: object) -> float:
    """Returns a recorded number of tokens or dollars, or 0 if the value cannot be one."""
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value
    return value if isinstance(value, int | float) and 0 < value < _LARGEST_COUNT else 0


def usage_of(fresh: object, output: object, read: object, written: object) -> Usage | None:
    """Returns a usage whose `fresh` input leaves out the tokens read from and written to the cache."""
    new, out, hit, stored = (int(amount_of(each)) for each in (fresh, output, read, written))
    if not new + hit + stored:
        return None
    return Usage(new + hit + stored, out, None if read is None else hit, stored)


def channel_of(key: object) -> str:
    """Returns the word before the first colon of a key. What follows names a chat, and may be a phone number."""
    word = name_of(key).partition(":")[0].lower()
    return word if _CHANNEL.fullmatch(word) else ""


def name_of(value: object) -> str:
    """Returns a model's name or a conversation's id, made safe to print."""
    return "".join(filter(str.isprintable, value[:_MAX_NAME])).strip() if isinstance(value, str) else ""
