"""Targets for the transcripts that `gateway replay` reads."""

import json
from pathlib import Path

from fuzz.target import target, text_in
from gateway.replay.readers import hermes, nanobot, openclaw
from gateway.replay.readers.files import entries_of, parsed
from gateway.wire import CHAT
from gateway.wire.rawjson import objects_of
from tests.transcripts import Session, chat_messages

FILE = Path("/nowhere/sessions/a.jsonl")


def _seeds():
    session = Session().user("[cron:1] 新聞").tool([{"type": "image", "data": "QQ=="}], (9, 1, 2, 3), path="a").reply()
    session.add("compaction", summary="Earlier.", firstKeptEntryId="e1").user("More").reply()
    yield session.text
    yield json.dumps(session.entries)
    yield json.dumps([*chat_messages(), {"role": "user", "content": "[CONTEXT SUMMARY]"}, *chat_messages()])


@target(_seeds(), "replay/transcript.py", "replay/readers/*.py", "data/replay.yaml", is_json=True)
def transcripts(data):
    # An array stands for the lines of a file, so that a mutation can change one value and leave valid JSON.
    entries = objects_of(parsed(text_in(data))) or list(entries_of(data, is_compressed=False))
    rows = list(filter(None, entries))
    for transcript in (openclaw.read(entries, FILE), nanobot.read(entries, FILE), hermes.read({}, rows)):
        if transcript:
            assert len(transcript.calls) + transcript.skipped <= len(entries)
            assert transcript.id.isprintable()
            for call in transcript.calls:
                *history, reply = (CHAT.turn(message.raw) for message in call.reply.history())
                assert history
                assert reply.role == "assistant"
                assert call.model.isprintable()
                assert call.usage is None or (call.usage.cached or 0) + call.usage.written <= call.usage.input
