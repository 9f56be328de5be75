"""Reads and writes server-sent events. Only CR and LF end a line, and a chunk may end anywhere."""

import json
import re
from dataclasses import dataclass

import msgspec

from gateway.wire.rawjson import Json, dump, object_of

_BLANK_LINE = re.compile(rb"(?>\r\n|\r|\n){2}")


@dataclass(frozen=True, slots=True)
class Event:
    raw: bytes
    """The event as it came, with the blank line that ends it."""

    def data(self) -> bytes:
        lines = self.raw.splitlines()
        if len(lines) == 2 and not lines[1] and lines[0].startswith(b"data: "):
            return lines[0][6:]
        return b"\n".join(line[5:].removeprefix(b" ") for line in lines if line.startswith(b"data:"))

    def json(self) -> Json:
        """Returns the event's JSON object. It is empty for a comment, `[DONE]` or anything else."""
        return parse_object(self.data())


def parse_object(data: bytes) -> Json:
    """Returns the JSON object in `data`, or an empty one if there is none."""
    if not data.lstrip().startswith(b"{"):
        return {}
    # msgspec is several times quicker, but refuses the lone surrogate that a cut-off token can leave.
    for parse in (msgspec.json.decode, json.loads):
        try:
            return object_of(parse(data))
        except (ValueError, RecursionError):
            continue
    return {}


def parse_arguments(text: str) -> Json:
    """Returns the arguments of a tool call, or an empty object if they are cut off or no object."""
    return parse_object(text.encode("utf-8", "backslashreplace"))


def encode_event(value: Json, *, named: bool) -> bytes:
    name = b"event: %b\n" % dump(value.get("type", ""))[1:-1] if named else b""
    return b"%bdata: %b\n\n" % (name, dump(value))


class EventReader:
    """Splits a stream into events without dropping any byte."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, chunk: bytes) -> list[Event]:
        if not self._pending and b"\r" not in chunk:  # the usual case, which needs no pattern
            *whole, rest = chunk.split(b"\n\n")
            self._pending += rest
            return [Event(raw + b"\n\n") for raw in whole]
        searched = max(0, len(self._pending) - 3)
        self._pending += chunk
        events, start = [], 0
        for blank in _BLANK_LINE.finditer(self._pending, searched):
            # A last CR may be half of a CRLF.
            if blank.end() < len(self._pending) or not self._pending.endswith(b"\r"):
                events.append(Event(bytes(self._pending[start : blank.end()])))
                start = blank.end()
        self._pending = self._pending[start:] if start else self._pending
        return events

    def finish(self) -> list[Event]:
        rest, self._pending = bytes(self._pending), bytearray()
        return [Event(rest)] if rest else []


def read_events(stream: bytes) -> list[Event]:
    reader = EventReader()
    return reader.feed(stream) + reader.finish()


def read_values(stream: bytes) -> list[Json]:
    """Returns the object of each event of a whole stream."""
    return [event.json() for event in read_events(stream)]
