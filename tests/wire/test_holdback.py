"""Holding back and removing calls in a stream, however the stream is cut into chunks."""

import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.wire import ADAPTERS, CHAT
from gateway.wire.replies import Verdicts
from gateway.wire.sse import EventReader, encode_event, read_events
from tests.agent import APIS
from tests.model import Says, stream_of


def relayed(replies, chunks):
    """Returns what the client gets after each chunk, and at the end."""
    merger, reader = replies.merger(()), EventReader()
    merger.verdicts, merger.last = Verdicts(lambda call: "bad" * ("DOOM" in call.arguments), "Sorry."), True
    holdback = replies.holdback(merger.verdicts)

    def woven(events):
        return b"".join(merger.pass_on(*pair) for event in events for pair in holdback.feed(event, event.json()))

    sent = [woven(reader.feed(chunk)) for chunk in chunks]
    return [*sent, woven(reader.finish()) + b"".join(merger.pass_on(*pair) for pair in holdback.finish())]


@pytest.mark.parametrize("api", APIS)
@settings(max_examples=60)
@given(st.lists(st.booleans(), max_size=4), st.sampled_from([b"\n", b"\r\n"]), st.integers())
def test_only_blocked_calls_are_removed_wherever_the_chunks_end(api, are_bad, newline, seed):
    calls = [("write", {"n": n, "text": "DOOM" if is_bad else "語\u2028"}) for n, is_bad in enumerate(are_bad)]
    stream, replies = (
        b"".join(stream_of(api, Says("好的", calls, "Hm."))).replace(b"\n", newline),
        ADAPTERS[api].replies,
    )
    stream = stream.replace(b"\\u597d", "好".encode())
    cuts = sorted(Random(seed).sample(range(len(stream)), 30))
    sent = b"".join(relayed(replies, [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]))
    reply = replies.read(sent, streamed=True)
    assert [json.loads(call.arguments)["n"] for call in reply.calls] == [n for n, bad in enumerate(are_bad) if not bad]
    assert (reply.complete, reply.reasoning, b"DOOM" in sent) == (True, "Hm.", False)
    assert reply.text.endswith("Sorry.") == (bool(are_bad) and all(are_bad))
    assert (sent == stream) == (not any(are_bad))


@pytest.mark.parametrize("api", APIS)
def test_a_reply_without_a_call_is_never_held(api):
    events = stream_of(api, Says("Here you are.", thinking="" if api == "responses" else "Hm."))
    assert relayed(ADAPTERS[api].replies, events) == [*events, b""]


def chunks(*deltas):
    return [encode_event({"choices": [{"index": 0, "delta": delta}]}, named=False) for delta in deltas]


def test_text_after_a_complete_chat_call_releases_it():
    events = chunks({"tool_calls": [{"id": "a", "function": {"name": "w", "arguments": '{"a":1}'}}]}, {"content": "So"})
    assert relayed(CHAT.replies, events) == [b"", b"".join(events), b""]


def test_interleaved_unnamed_and_custom_chat_calls_are_told_apart():
    def piece(index, **custom):
        return {"tool_calls": [{"index": index, "custom": custom}]}

    events = chunks(piece(0, input="DO"), piece(1, name="b", input="fi"), piece(0, name="a"), piece(1, input="ne"))
    assert b"".join(relayed(CHAT.replies, events)) == b"".join(events)
    sent = b"".join(relayed(CHAT.replies, [*events, *chunks(piece(0, input="OM"))]))
    assert [(call.name, call.arguments) for call in CHAT.replies.read(sent, streamed=True).calls] == [("b", "fine")]
    assert {event.json()["choices"][0]["delta"]["tool_calls"][0]["index"] for event in read_events(sent)} == {0}
