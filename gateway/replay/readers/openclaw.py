"""Reads OpenClaw's transcripts: a tree of entries, kept in SQLite or, by older versions and archives, in JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from gateway.replay.readers.files import Entry, Store, entries_of, entry_of, parsed, text_in
from gateway.replay.transcript import (
    LinkedTurn,
    Loader,
    ModelCall,
    Record,
    Transcript,
    amount_of,
    channel_of,
    name_of,
    reply_turn,
    result_turn,
    time_of,
    usage_of,
    user_turn,
)
from gateway.resources import load_data
from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, dump, object_of, objects_of, text_of
from gateway.wire.request import ToolCall

_FORMAT = load_data("replay")["openclaw"]
_KINDS = {kind: re.compile(pattern) for kind, pattern in _FORMAT["kinds"].items()}
_CHANNELS = [re.compile(pattern) for pattern in _FORMAT["channels"]]
_ARCHIVES = ("session_transcript_archives", "session_transcript_cold_archives")


def is_own(entry: Json) -> bool:
    is_message = entry.get("type") == "message" and "role" in object_of(entry.get("message"))
    return is_message or "event_json" in object_of(entry.get("row"))


def in_database(store: Store) -> list[Loader]:
    """Returns a loader for each conversation, and for each archive that the database itself holds."""

    def window(session: str) -> Json:
        return next(iter(store.where("session_windows", "session_id", session)), {})

    def live(session: str) -> Transcript:
        rows = store.rows("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", session)
        return read((entry for row in rows for entry in _event_in(row)), store.file, window(session))

    def archived(table: str, name: str) -> Transcript | None:
        for row in store.where(table, "archive_name", name):
            entries = entries_of(row["archive_blob"], is_compressed=row.get("encoding") != "identity")
            return read(entries, store.file, window(row["session_id"]) or row)
        return None

    sessions = store.rows("SELECT DISTINCT session_id FROM transcript_events")
    loaders: list[Loader] = [partial(live, row["session_id"]) for row in sessions]
    for table in (table for table in _ARCHIVES if table in store.tables):
        names = store.rows(f"SELECT archive_name FROM {table} WHERE archive_blob IS NOT NULL")
        loaders += [partial(archived, table, row["archive_name"]) for row in names]
    return loaders


def _event_in(row: Json) -> Iterable[Entry]:
    if row.get("event_json") is None:
        return entries_of(row.get("event_zstd"), is_compressed=True)
    return [entry_of(row["event_json"])]


@lru_cache(maxsize=1)
def _index_in(folder: Path) -> dict[str, Json]:
    """Returns the key and channel of each session that an older version lists beside its files."""
    index = {}
    for key, value in object_of(parsed(text_in(folder / "sessions.json"))).items():
        session = object_of(value)
        index[text_of(session.get("sessionId"))] = {"session_key": key, "channel": session.get("lastChannel")}
    return index


def read(entries: Iterable[Entry], file: Path, window: Json | None = None) -> Transcript:
    """Reads a conversation. `window` is what the database knows of it."""
    name = name_of(file.name.partition(".")[0])
    window = window or _index_in(file.parent).get(name, {})
    transcript = Transcript("openclaw", name, channel=channel_of(window.get("channel")))
    reader = _EventReader(transcript, text_of(window.get("session_key")))
    for entry in _unwrapped(entries):
        try:
            is_read = entry is not None and reader.add(entry)
        except RecursionError:
            is_read = False
        reader.transcript.skipped += not is_read
    reader.transcript.workspace = _workspace(reader.folder, file)
    return reader.transcript


def _unwrapped(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Extracts the transcript's events from a cold archive, which also holds rows of other tables."""
    for entry in entries:
        if entry is None or "type" in entry or entry.get("kind") not in _FORMAT["archive_rows"]:
            yield entry
        elif entry["kind"] == "event":
            yield entry_of(object_of(entry.get("row")).get("event_json"))


def _workspace(recorded: str, file: Path) -> Path | None:
    """Returns the folder that the agent ran in or, if the files were moved, the workspace beside them."""
    folders = [Path(recorded)] if recorded else []
    for agent in (parent for parent in file.absolute().parents if parent.parent.name == "agents"):
        folders += [agent.parent.parent / name for name in (f"workspace-{agent.name}", "workspace")]
    return next((each for each in folders if _is_workspace(each)), None)


def _is_workspace(folder: Path) -> bool:
    try:
        return folder.is_absolute() and any((folder / name).is_file() for name in _FORMAT["files"]["main"])
    except (OSError, ValueError):
        return False


class _EventReader:
    def __init__(self, transcript: Transcript, session_key: str) -> None:
        self.transcript = transcript
        self.folder = ""
        self._session_key = session_key
        self._last: LinkedTurn | None = None
        self._before: dict[str, LinkedTurn | None] = {}
        self._after: dict[str, LinkedTurn | None] = {}
        """Holds the history after each entry, by the entry's id. `_before` holds the history before it."""
        self._time: float | None = None
        self._model = ""

    def add(self, entry: Json) -> bool:
        """Adds an entry to the transcript, and returns whether it is one of OpenClaw's."""
        kind, entry_id = text_of(entry.get("type")), text_of(entry.get("id"))
        if kind not in _FORMAT["entries"] and not (kind and entry_id and "parentId" in entry):
            return False
        # If the parent's line was cut off, the entry follows the last one that could be read.
        before = self._last = self._after.get(text_of(entry.get("parentId")), self._last)
        self._time = time_of(entry.get("timestamp")) or self._time
        self._model = name_of(entry.get("modelId")) or self._model
        is_read = True
        if kind == "session":
            self.transcript.id, self.folder = name_of(entry_id) or self.transcript.id, text_of(entry.get("cwd"))
        elif kind == "message":
            is_read = self._add_message(object_of(entry.get("message")))
        elif kind in ("compaction", "reset"):
            self._start_again(entry)
        elif kind in ("custom_message", "branch_summary"):
            self._add_words(entry.get("content") or entry.get("summary"))
        if entry_id:
            self._before[entry_id], self._after[entry_id] = before, self._last
        return is_read

    def _start_again(self, entry: Json) -> None:
        """Replaces the history with the summary, if there is one, and the messages that were kept."""
        first_kept, summary = text_of(entry.get("firstKeptEntryId")), text_of(entry.get("summary"))
        kept = self._last.history(after=self._before[first_kept]) if self._last and first_kept in self._before else []
        self._last = LinkedTurn(user_turn(_FORMAT["summary"] + summary), None) if summary else None
        # A later compaction may start at one of the kept entries, so they must lead to the new messages.
        moved = {kept[0].previous: self._last} if kept else {}
        for message in kept:
            self._last = moved[message] = LinkedTurn(message.raw, self._last)
        self._before = {name: moved[message] for name, message in self._before.items() if message in moved}

    def _add_words(self, content: object) -> None:
        text, images = _text(content), _images(content)
        if self._last is None and not self.transcript.calls:
            signs = f"{self._session_key}\n{text[:2000]}"
            kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(signs)), "main")
            named = next((found[1] for pattern in _CHANNELS if (found := pattern.search(signs))), "")
            self.transcript.kind = kind
            if kind in ("cron", "subagent"):
                self.transcript.channel = kind
            self.transcript.channel = self.transcript.channel or named.lower()
        if text or images:
            self._last = LinkedTurn(user_turn(text, images), self._last)

    def _add_message(self, message: Json) -> bool:
        role, content = text_of(message.get("role")), message.get("content")
        # The entry is dated when the reply ends, and its message when the request begins.
        self._time = time_of(message.get("timestamp")) or self._time
        if role == "assistant":
            return self._add_reply(message)
        if role == "toolResult":
            call_id = text_of(message.get("toolCallId"))
            self._last = LinkedTurn(result_turn(call_id, _text(content), _images(content)), self._last)
        elif role in ("user", "custom", "bashExecution"):
            self._add_words(content or message.get("output"))
        else:
            return False
        return True

    def _add_reply(self, message: Json) -> bool:
        blocks, model = objects_of(message.get("content")), name_of(message.get("model")) or self._model
        text, recorded = _text(message.get("content")), object_of(message.get("usage"))
        usage = usage_of(*map(recorded.get, ("input", "output", "cacheRead", "cacheWrite")))
        calls = [
            ToolCall(text_of(block.get("id")), text_of(block.get("name")), dump(block.get("arguments", {})).decode())
            for block in blocks
            if block.get("type") == "toolCall"
        ]
        has_failed = message.get("stopReason") in ("error", "aborted")
        if model in _FORMAT["not_models"] or not (usage or ((text or calls) and not has_failed)):
            return True
        if self._time is None:
            return False
        signatures = (text_of(block.get("thinkingSignature")) for block in blocks)
        signature = "".join(signatures) if message.get("api") == "anthropic-messages" else ""
        reply = LinkedTurn(reply_turn(text, calls, signature), self._last)
        if self._last:
            provider, is_long = name_of(message.get("provider")), amount_of(recorded.get("cacheWrite1h")) > 0
            record = Record(usage, amount_of(object_of(recorded.get("cost")).get("total"))) if usage else None
            self.transcript.calls.append(ModelCall(self._time, model, reply, record, provider, is_long))
        # A reply that failed is billed, but OpenClaw does not send it back.
        if (text or calls) and not has_failed:
            self._last = reply
        return True


def _text(content: object) -> str:
    return "\n".join(texts_of(content))


def _images(content: object) -> list[Json]:
    return [block for block in objects_of(content) if block.get("type") == "image"]
