"""A target for the reading of ChatGPT's and Claude's data exports."""

import io
import json
from contextlib import suppress

from fuzz.target import target
from gateway.memory.imports.archive import ExportError, items_of
from gateway.memory.imports.formats import read_conversation
from gateway.memory.imports.importer import sections_of
from gateway.memory.index.kind import is_standing
from gateway.memory.store.page import chunk_memories
from gateway.state.files import IMPORTED_FOLDER
from tests.exports import chatgpt, claude

SEEDS = (json.dumps([service("Never lie. [pinned]", "## 好\n- password: a1b2c3")]) for service in (chatgpt, claude))


def conversations_in(data):
    with suppress(ExportError):
        for item in items_of("export", io.BytesIO(data), 64):
            with suppress(ValueError):
                yield read_conversation(item)


@target(tuple(SEEDS), "memory/imports/*.py")
def exports(data):
    """Every note can be saved, has no heading but its title, and holds no rule or recorded memory."""
    for conversation in filter(None, conversations_in(data)):
        for section in sections_of(conversation, (), whole=False):
            chunks = chunk_memories(f"{IMPORTED_FOLDER}/chat/{section.day}.md", section.text.encode().decode())
            assert chunks
            assert all(len(each.headings) <= 1 and not each.traits and not is_standing(each) for each in chunks)
