"""Reads Hermes's state.db, which has each conversation's system prompt, messages and total usage."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gateway.replay.readers.files import ChatReader, parsed, rows_in
from gateway.replay.transcript import Loader, Transcript, name_of, time_of, usage_of
from gateway.resources import load_data
from gateway.wire.rawjson import Json, text_of

_SUMMARIES = tuple(load_data("replay")["hermes"]["summaries"])
_JSON_CONTENT = "\0json:"
# A compaction writes its rows in one transaction.
_SAME_WRITE_SECONDS = 0.25
_USAGE = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def in_database(file: Path) -> list[Loader]:
    def load(session_id: str) -> Transcript | None:
        messages = list(rows_in(file, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", (session_id,)))
        sessions = list(rows_in(file, "SELECT * FROM sessions WHERE id = ?", (session_id,)))
        return read(sessions[0], messages) if sessions else None

    return [partial(load, row["id"]) for row in rows_in(file, "SELECT id FROM sessions")]


def read(session: Json, rows: Sequence[Json]) -> Transcript:
    transcript = Transcript(
        "hermes",
        name_of(session.get("id")),
        system_prompt=text_of(session.get("system_prompt")),
        usage=usage_of(*map(session.get, _USAGE)),
    )
    reader = ChatReader(transcript, name_of(session.get("model")), time_of(session.get("started_at")))
    copied = _compactions(rows)
    starts, copies = {each.start for each in copied}, {at for each in copied for at in each}
    for at, row in enumerate(rows):
        if at in starts:
            reader.start_again()
        content = text_of(row.get("api_content")) or text_of(row.get("content"))
        message = {
            "content": parsed(content.removeprefix(_JSON_CONTENT)) if content.startswith(_JSON_CONTENT) else content,
            "tool_calls": parsed(row.get("tool_calls")),
        }
        if row.get("role") != "session_meta":
            reader.add(row | message, is_call=at not in copies)
    return transcript


def _compactions(rows: Sequence[Json]) -> list[range]:
    """Returns the rows that each compaction wrote: copies of the first messages, the summary, and copies of the last.

    A copy has the time of its original, or else that of the summary.
    """
    times, found = [time_of(row.get("timestamp")) or 0 for row in rows], list[range]()
    for at, row in enumerate(rows):
        floor = found[-1].stop if found else 0
        if at >= floor and any(mark in text_of(row.get("content"))[:4000] for mark in _SUMMARIES):
            start, end = at, at + 1
            while start > floor and times[at] - times[start - 1] < _SAME_WRITE_SECONDS:
                start -= 1
            start = next((n for n in range(start - 1, max(floor, 1) - 1, -1) if times[n] == times[0]), start)
            while end < len(rows) and times[end] - times[at] < _SAME_WRITE_SECONDS:
                end += 1
            found.append(range(start, end))
    return found
