import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.errors import RequestError
from gateway.wire.rawjson import MAX_DEPTH, as_array, as_object, dump, items, load, members

texts = st.text(st.characters(exclude_categories=()) | st.sampled_from('"\\,:]}\ud83d '), max_size=8)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4))


@given(st.dictionaries(texts, values, max_size=5), st.sampled_from([None, 2]))
def test_an_object_taken_apart_and_put_together_is_the_same(value, indent):
    raw = json.dumps(value, indent=indent).encode()
    assert list(json.loads(as_object(members(raw))).items()) == list(json.loads(raw).items())


@given(st.lists(values, max_size=5))
def test_items_keep_their_bytes(value):
    parts = [json.dumps(item).encode() for item in value]
    assert items(b"[ " + b" ,\n".join(parts) + b" ]") == parts
    assert items(as_array(parts)) == parts


@pytest.mark.parametrize("other", [b'"x"', b'"\\ud83d"'])
def test_numbers_keep_their_spelling(other):
    raw = b'{"a":1.10,"b":1E400,"c":-0,"d":123456789012345678901234567890,"e":%b}' % other
    assert as_object(members(raw)) == raw


def test_a_lone_surrogate_is_written_as_its_escape():
    assert dump("語\ud83d") == '"語\\ud83d"'.encode()


@pytest.mark.parametrize("raw", [b"", b"{", b"[1]", b'{"a":NaN}', b'{"a":1}x', b'{"\xff":1}', b'{"a":1,}'])
def test_what_is_not_a_json_object_is_refused(raw):
    with pytest.raises(RequestError) as refusal:
        members(raw)
    assert refusal.value.status == 400


def test_nesting_is_refused_just_past_the_limit():
    assert load(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)
    for depth in (MAX_DEPTH + 1, 1_000_000):
        with pytest.raises(RequestError, match=f"more than {MAX_DEPTH} levels"):
            load(b"[" * depth + b"]" * depth)
