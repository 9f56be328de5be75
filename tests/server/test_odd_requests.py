"""A request that the gateway cannot prepare is forwarded as it came, or refused at once."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.errors import RequestError
from gateway.runtime import rewrite
from gateway.wire import rawjson
from tests.agent import KEY_QUESTION, Agent, body


@pytest.mark.parametrize("settings", [{}, {"upstream": {"routes": [{"models": "other", "url": "http://127.0.0.1:1"}]}}])
def test_a_failure_before_assembly_forwards_the_request_as_it_came(serve, model, monkeypatch, caplog, settings):
    gateway, raw = serve(None, settings), json.dumps(Agent().say(KEY_QUESTION)).encode()
    monkeypatch.setattr(rewrite, "prepare", None)
    assert gateway.send(raw).raw == raw
    gateway.post(packed := gzip.compress(raw), content_encoding="gzip")
    assert (model.last.raw, model.last.headers["content-encoding"]) == (packed, "gzip")
    assert "goes as it came" in caplog.text


def test_a_body_of_very_many_values_is_refused_and_a_text_of_as_many_commas_is_not(serve, model):
    gateway, many = serve(), rawjson.MAX_VALUES
    reply = gateway.post(b'{"model": "m", "extra": [%b[]]}' % (b"[]," * many))
    assert (reply.status_code, "values" in reply.text, model.seen) == (413, True, [])
    assert gateway.post(body("chat", "hi", extra='"[],' * many)).status_code == 200


@given(st.lists(st.text('\\",[{a'), min_size=1, max_size=8), st.integers(1, 9))
def test_only_values_outside_strings_are_counted(texts, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rawjson, "_BLOCK", block)
        patch.setattr(rawjson, "MAX_VALUES", len(texts))
        rawjson.check_values(json.dumps(texts).encode())
        with pytest.raises(RequestError):
            rawjson.check_values(json.dumps([*texts, 1]).encode())


@pytest.mark.parametrize(("text", "encoding"), [("café", "latin-1"), ("café 語", "utf-8")])
def test_a_headers_text_arrives_as_utf_8(serve, model, text, encoding):
    value = text.encode(encoding)
    serve().client.post("/v1/chat/completions", json=body("chat", "Count."), headers={b"x-title": value})
    assert model.last.headers["x-title"].encode("latin-1") == text.encode()
