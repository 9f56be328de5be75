import json

from hypothesis import given
from hypothesis import strategies as st

from gateway.server.inspector import comparison
from gateway.server.inspector.comparison import compare
from gateway.wire import CHAT
from tests.agent import body, message

TEXTS = st.lists(st.lists(st.sampled_from(["one", "two", "三", "four"]), min_size=1).map("\n".join), max_size=8)


def raw(texts):
    return json.dumps(body("chat", [message("chat", "user", text) for text in texts])).encode()


@given(TEXTS, TEXTS)
def test_each_side_holds_every_line_of_its_request_in_order(received, sent):
    turns = compare(CHAT, raw(received), raw(sent), {})[:-1]
    for side, texts in (("before", received), ("after", sent)):
        shown = [word for section in turns for passage in section.passages for word in getattr(passage, side).split()]
        assert shown == [word for text in texts for word in ("[user]", *text.split())]
    assert any(section.is_changed for section in turns) == (received != sent)


def test_a_page_that_would_be_too_long_keeps_the_newest_turns(monkeypatch):
    monkeypatch.setattr(comparison, "MAX_SHOWN", 100)
    old, new, _ = compare(CHAT, raw(["old " * 100, "new"]), raw(["old " * 100, "newer"]), {})
    assert (bool(old.passages), bool(new.passages), new.is_open) == (False, True, True)
