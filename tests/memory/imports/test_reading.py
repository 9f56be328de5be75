"""Reads the items of an export's JSON, and the conversations in them."""

import datetime as dt
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.memory.imports import archive as items
from gateway.memory.imports.archive import ExportError
from gateway.memory.imports.formats import read_conversation
from tests.exports import NOON, chatgpt, claude

ROOT = "00000000-0000-4000-8000-000000000000"
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers() | st.text('a"\\語😀],'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=8,
)


def read(data, block=items.BLOCK):
    return list(items.items_of("file", io.BytesIO(data), block))


def said(conversation):
    return [(each.speaker, each.text) for each in read_conversation(conversation).messages if each.text]


@given(st.lists(VALUES, max_size=4), st.integers(1, 20), st.sampled_from([None, 2]), st.booleans())
def test_items_are_the_same_wherever_the_blocks_end(values, block, indent, is_ascii):
    assert read(json.dumps(values, indent=indent, ensure_ascii=is_ascii).encode(), block) == values


@given(st.lists(VALUES, max_size=3), st.data())
def test_an_array_that_is_cut_anywhere_is_refused(values, data):
    text = json.dumps(values).encode()
    with pytest.raises(ExportError):
        read(text[: data.draw(st.integers(0, len(text) - 1))], 5)


def test_an_item_past_the_limit_is_refused_without_reading_the_rest(monkeypatch):
    monkeypatch.setattr(items, "MAX_ITEM_LENGTH", 1000)
    with pytest.raises(ExportError, match="Conversation 2 of file is over the limit"):
        read(b'[1, "' + b"a" * 100_000, 10)


def test_only_the_branch_that_chatgpt_last_showed_is_read():
    chat = chatgpt("Plan a trip.", "To Rome?")
    again = chatgpt("Plan a trip.", "To Oslo?", id="d", time=NOON + dt.timedelta(minutes=1))["mapping"]["d-1"]
    chat["mapping"]["d-1"] = again | {"parent": "c-0"}
    assert said(chat)[-1] == ("Assistant", "To Rome?")
    assert said(chat | {"current_node": None}) == [("User", "Plan a trip."), ("Assistant", "To Oslo?")]


def test_a_loop_of_parents_ends():
    chat = chatgpt("One.", "Two.")
    chat["mapping"]["c-0"]["parent"] = "c-1"
    assert len(said(chat)) == 2


def test_chatgpts_typed_and_spoken_parts_are_read_and_its_own_workings_are_not():
    parts = [{"content_type": "image_asset_pointer"}, "Look.", {"content_type": "audio_transcription", "text": "看"}]
    text = {"content": {"parts": ["no"]}}
    cited = 'Try \ue200entity\ue202["city","Oslo","Norway"]\ue201.\ue200cite\ue202turn0search1\ue201【3†source】'
    chat = chatgpt(
        {"content": {"content_type": "multimodal_text", "parts": parts}},
        {"content": {"content_type": "thoughts", "thoughts": [{"content": "no"}]}},
        {"content": {"content_type": "user_editable_context", "user_instructions": "no"}},
        text | {"recipient": "python"},
        text | {"metadata": {"is_visually_hidden_from_conversation": True}},
        text | {"author": {"role": "tool"}},
        {"content": None, "metadata": None},
        cited,
    )
    assert said(chat) == [("User", "Look.\n看"), ("Assistant", "Try Oslo.")]


def test_claudes_text_blocks_are_read_and_an_older_export_has_only_text():
    blocks = [
        {"type": "thinking", "thinking": "no"},
        {"type": "tool_use", "input": {}},
        {"type": "text", "text": "Yes."},
    ]
    assert said(claude({"text": "Old."}, {"text": "no", "content": blocks})) == [
        ("User", "Old."),
        ("Assistant", "Yes."),
    ]


@pytest.mark.parametrize(
    ("parents", "kept"),
    [
        ((ROOT, "c-0", "c-1", "c-1"), "013"),
        ((ROOT, "c-0", ROOT, "c-2"), "23"),
        ((ROOT,) * 4, "0123"),
        ((None,) * 4, "0123"),
    ],
)
def test_only_claudes_newest_branch_is_read(parents, kept):
    chat = claude(*({"text": str(n), "parent_message_uuid": parent} for n, parent in enumerate(parents)))
    assert "".join(text for _, text in said(chat)) == kept


@pytest.mark.parametrize(
    "time", [None, 0, 1e30, "soon", NOON.timestamp() * 1000, str(NOON.timestamp()), NOON.isoformat()]
)
def test_a_message_has_its_own_day_or_else_its_conversations(time):
    chat = chatgpt({"create_time": time, "content": {"parts": ["Hello."]}})
    assert read_conversation(chat).messages[0].day == NOON.date()
