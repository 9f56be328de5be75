import json
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from gateway.wire.sse import EventReader, read_events, read_values


@given(
    st.lists(st.text("a語\u2028\u0085\x0b\n :", max_size=6), max_size=5),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.integers(0, 200), max_size=30),
)
def test_events_are_the_same_wherever_the_stream_is_cut(texts, newline, cuts):
    values = [{"text": text} for text in texts]
    lines = (f"event: x{newline}data: {json.dumps(value, ensure_ascii=False)}{newline * 2}" for value in values)
    stream, reader = "".join(lines).encode(), EventReader()
    pieces = (stream[start:end] for start, end in pairwise([0, *sorted(cuts), len(stream) + 200]))
    events = [event for piece in pieces for event in reader.feed(piece)] + reader.finish()
    assert [event.json() for event in events] == values == read_values(stream)
    assert b"".join(event.raw for event in events) == stream


def test_comments_and_data_on_several_lines():
    events = read_events(b': ping\n\ndata:{"a":\ndata: 1}\n\ndata: [DONE]')
    assert [event.json() for event in events] == [{}, {"a": 1}, {}]
