"""Reads Hermes's state.db, which has each conversation's system prompt, messages, models and total usage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway.replay.readers.files import ChatReader, Store, parsed
from gateway.replay.transcript import (
    Loader,
    ModelCall,
    Record,
    Transcript,
    amount_of,
    channel_of,
    name_of,
    time_of,
    usage_of,
)
from gateway.resources import load_data
from gateway.wire.rawjson import Json, text_of

NEWEST_VERSION = 33
_SUMMARIES = tuple(load_data("replay")["hermes"]["summaries"])
_JSON_CONTENT = "\0json:"
# A compaction writes its rows in one transaction.
_SAME_WRITE_SECONDS = 0.25
_USAGE = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def version_of(store: Store) -> object:
    if "schema_version" not in store.tables:
        return None
    (row,) = store.rows("SELECT max(version) AS version FROM schema_version")
    return row["version"]


def in_database(store: Store) -> list[Loader]:
    def load(session_id: str) -> Transcript | None:
        for session in store.where("sessions", "id", session_id):
            for row in store.where("system_prompts", "hash", session.get("system_prompt_hash")):
                session["system_prompt"] = row.get("prompt")
            rows = list(store.rows("SELECT * FROM messages WHERE session_id = ? ORDER BY id", session_id))
            return read(session, rows, store.where("session_model_usage", "session_id", session_id))
        return None

    return [partial(load, row["id"]) for row in store.rows("SELECT id FROM sessions")]


def read(session: Json, rows: Sequence[Json], by_model: Sequence[Json] = ()) -> Transcript:
    transcript = Transcript(
        "hermes",
        name_of(session.get("id")),
        system_prompt=text_of(session.get("system_prompt")),
        channel=channel_of(session.get("source")),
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
    if "_branched_from" in text_of(session.get("model_config")):  # a branch begins with copies, at new times
        del transcript.calls[: max(0, len(transcript.calls) - int(amount_of(session.get("api_call_count"))))]
    # A row with a task counts side calls, such as titles, which have no messages.
    models = [row for row in by_model if not row.get("task")]
    transcript.calls = _with_models(transcript.calls, models)
    if usage := usage_of(*map(session.get, _USAGE)):
        record = Record(usage, _dollars(session) or sum(map(_dollars, models)), len(transcript.calls))
        transcript.calls = [replace(call, record=record) for call in transcript.calls]
    return transcript


def _dollars(row: Json) -> float:
    return amount_of(row.get("actual_cost_usd")) or amount_of(row.get("estimated_cost_usd"))


def _with_models(calls: list[ModelCall], rows: list[Json]) -> list[ModelCall]:
    """Gives each call the model that was last taken into use and has calls left. Hermes keeps only those counts."""
    if not rows:
        return calls
    rows = sorted(rows, key=lambda row: amount_of(row.get("first_seen")))
    left = [amount_of(row.get("api_call_count")) for row in rows]
    named = []
    for call in calls:
        unused = [at for at in range(len(rows)) if left[at] > 0] or [len(rows) - 1]
        at = max((at for at in unused if amount_of(rows[at].get("first_seen")) <= call.at), default=unused[0])
        left[at] -= 1
        model, provider = name_of(rows[at].get("model")), name_of(rows[at].get("billing_provider"))
        named.append(replace(call, model=model or call.model, provider=provider))
    return named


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
