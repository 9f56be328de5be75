"""Reads nanobot's transcripts: JSON Lines, with a line of metadata and then messages. They record no usage."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gateway.digest import digest
from gateway.replay.readers.files import ChatReader, Entry, parsed
from gateway.replay.transcript import Transcript, name_of
from gateway.resources import load_data
from gateway.wire.rawjson import Json, object_of, text_of

_CHECKPOINT = load_data("replay")["nanobot"]["checkpoint"]


def is_own(entry: Json) -> bool:
    return entry.get("_type") == "metadata" or (entry.get("role") == "user" and "timestamp" in entry)


def read(entries: Iterable[Entry], file: Path) -> Transcript | None:
    # The file's name holds the id of a chat, which may be a phone number.
    transcript = Transcript("nanobot", f"nanobot-{digest(file.name)[:8]}", workspace=_workspace(file))
    reader, summary = ChatReader(transcript, _model(file), None), ""
    for entry in entries:
        if entry is None:
            transcript.skipped += 1
        elif entry.get("role") == "session_meta":  # an older Hermes wrote these copies of what its database holds
            return None
        elif "_type" in entry:
            summary = text_of(object_of(object_of(entry.get("metadata")).get("_last_summary")).get("text")) or summary
        elif entry.get("content") == _CHECKPOINT:
            # Only the last summary is kept, so it stands in for the earlier ones.
            reader.start_again()
            reader.add(entry | {"content": f"{_CHECKPOINT}\n{summary}"})
        elif not entry.get("_command"):
            reader.add(entry, is_call=not entry.get("_channel_delivery"))
    return transcript


def _text_of(file: Path) -> str:
    with suppress(OSError, ValueError):
        return file.read_text(encoding="utf-8-sig")
    return ""


def _workspace(file: Path) -> Path | None:
    """Returns the folder that the marker beside the file names. Older versions keep sessions/ in the workspace."""
    folder = file.absolute().parent
    named = Path(_text_of(folder / ".workspace").strip())
    return next((each for each in (named, folder.parent) if each.is_absolute() and _text_of(each / "AGENTS.md")), None)


def _model(file: Path) -> str:
    """Returns the model in nanobot's config, because a transcript does not name one."""
    for folder in file.absolute().parents[1:3]:
        config = object_of(parsed(_text_of(folder / "config.json")))
        defaults = object_of(object_of(config.get("agents")).get("defaults"))
        presets = object_of(config.get("modelPresets") or config.get("model_presets"))
        preset = object_of(presets.get(text_of(defaults.get("modelPreset") or defaults.get("model_preset"))))
        if model := name_of(preset.get("model") or defaults.get("model")):
            return model
    return ""
