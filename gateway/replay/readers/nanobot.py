"""Reads nanobot's transcripts: SQLite or, before 0.5, JSON Lines that begin with metadata. They record no usage."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from gateway.digest import digest
from gateway.replay.readers.files import MAX_LINE, ChatReader, Entry, Store, entry_of, parsed, text_in
from gateway.replay.transcript import Loader, Transcript, amount_of, channel_of, name_of
from gateway.resources import load_data
from gateway.wire.rawjson import Json, object_of, text_of

NEWEST_VERSION = 7
_FORMAT = load_data("replay")["nanobot"]


def is_own(entry: Json) -> bool:
    return entry.get("_type") == "metadata" or (entry.get("role") == "user" and "timestamp" in entry)


def version_of(store: Store) -> object:
    (row,) = store.rows("PRAGMA user_version")
    return row["user_version"]


def in_database(store: Store) -> list[Loader]:
    def load(session: Json) -> Transcript | None:
        header = session | {"_type": "metadata", "metadata": _record_of(session["metadata"])}
        rows = store.rows("SELECT record FROM messages WHERE session_key = ? ORDER BY position", session["key"])
        return read([header, *(_record_of(row["record"]) for row in rows)], store.file)

    return [partial(load, row) for row in store.rows("SELECT key, metadata, last_archived FROM sessions")]


def _record_of(value: object) -> Entry:
    """Decodes a stored record. Those of an archived conversation are compressed."""
    if isinstance(value, bytes):
        with suppress(zlib.error):
            return entry_of(zlib.decompressobj().decompress(value, MAX_LINE).decode(errors="replace"))
    return entry_of(value)


def read(entries: Iterable[Entry], file: Path) -> Transcript | None:
    header: Json = {}
    messages: list[Entry] = []
    for entry in entries:
        if entry and "_type" in entry:
            header |= entry
        elif entry and entry.get("role") == "session_meta":  # an older Hermes wrote these beside its database
            return None
        else:
            messages.append(entry)
    key, metadata = text_of(header.get("key")) or file.stem.replace("_", ":", 1), object_of(header.get("metadata"))
    # The key holds the id of a chat, which may be a phone number.
    name = f"nanobot-{digest(file.absolute().parent.name, key)[:8]}"
    transcript = Transcript("nanobot", name, workspace=_workspace(file), channel=channel_of(key))
    if transcript.channel in ("dream", "subagent"):  # the gateway leaves the prompts of these as they are
        transcript.kind = "subagent"
    reader = ChatReader(transcript, _model(file, metadata), None)
    summary = text_of(object_of(metadata.get("_last_summary")).get("text"))
    archives, is_archived = _unmarked_archives(header, messages), False
    for position, message in enumerate(messages):
        is_archived |= position in archives
        if message is None:
            transcript.skipped += 1
        elif _is_checkpoint(message):
            # Only the last summary is kept, so it stands in for the earlier ones.
            reader.start_again()
            reader.add(message | {"content": f"{message['content']}\n{summary}"})
        elif not message.get("_command"):
            if is_archived and message.get("role") == "user":
                reader.start_again()
                is_archived = False
            reader.add(message, is_call=not message.get("_channel_delivery"))
    return transcript


def _is_checkpoint(message: Entry) -> bool:
    return message is not None and message.get("content") == _FORMAT["checkpoint"]


def _unmarked_archives(header: Json, messages: list[Entry]) -> range:
    """Returns the positions before which history was archived, for a version that notes only the last of them."""
    last = int(amount_of(header.get("last_archived") or header.get("last_consolidated")))
    if last > len(messages) or any(map(_is_checkpoint, messages)):
        return range(0)
    return range(last, 0, -_FORMAT["archived_every"])


def _workspace(file: Path) -> Path | None:
    """Returns the folder that a marker above the file names. Older versions keep sessions/ in the workspace."""
    folders = file.absolute().parents[:2]
    named = [Path(text_in(folder / ".workspace").strip()) for folder in folders]
    # If the files were moved, the workspace may have moved with them.
    for folder in (*named, *folders[1:], *(each / "workspace" for each in file.absolute().parents[2:3])):
        if folder.is_absolute() and text_in(folder / "AGENTS.md"):
            return folder
    return None


def _model(file: Path, metadata: Json) -> str:
    """Returns the model that nanobot's config gives the conversation, because a message does not name one."""
    chosen = object_of(metadata.get("_nanobot_session_preset")).get("base_preset")
    for folder in file.absolute().parents[1:4]:
        config = object_of(parsed(text_in(folder / "config.json")))
        defaults = object_of(object_of(config.get("agents")).get("defaults"))
        presets = object_of(config.get("modelPresets") or config.get("model_presets"))
        names = (chosen, metadata.get("_nanobot_model_preset"), *map(defaults.get, ("modelPreset", "model_preset")))
        for choice in (*(object_of(presets.get(text_of(name))) for name in names), defaults):
            if model := name_of(choice.get("model")):
                return model
    return ""
