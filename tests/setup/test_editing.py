"""A change touches only its own bytes, and comes out again without a trace."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.setup.editing import Change, ListItem, apply, at, revert
from gateway.setup.formats import DOTENV, JSON5, YAML, FormatError

TEXTS = [
    (JSON5, '{"a": {"url": "old", "list": ["x"]}}'),
    (JSON5, "{a:{url:'old',list:[],},}"),
    (
        JSON5,
        "// a, {b}\n{\n\ta: { // one\n\t\turl: 'old', /* url: \"no\" */\n"
        "\t\tlist: [\n\t\t\t'x', // y, z\n\t\t],\n\t},\n}\n",
    ),
    (JSON5, '{\n  "a": {\n    "list": null,\n    "url": "http://x/*y*/" // 旧的, 地址\n  }\n}'),
    (JSON5, '{"a": {"url": "first"}, "a": {"url": "old", "list": [ "x" // last\n]}}'),
    (YAML, "# top\na:\n  url: old # why\n  list:\n  - x\n\n# end\nb: 1\n"),
    (YAML, "---\na:\n    list:\n        - x # one\n    url: 'old'\n    text: |\n        two\n        lines\n\n# end\n"),
    (YAML, "a:\n  url:\n  list: # none yet\n"),
    (YAML, "a: {url: old, list: [x]}  # 中文\nb:\n- name: n\n  k: v"),
    (YAML, "base: &b {k: 1}\na:\n  <<: *b\n  list: []\n  other: *b\n"),
    (YAML, "# only a comment\n"),
]
CHANGES = [
    Change(("a", "url"), "http://127.0.0.1:1/providers/新"),
    Change(("a", "list", ListItem("first")), "first", first=True),
    Change(("a", "list", ListItem({"id": "m"})), {"id": "m", "flags": {"on": True}}),
    Change(("a", "list", ListItem({"id": "m"}), "flags", "more"), "no"),
    Change(("new", "deep", "key"), 'a "quoted" # value'),
    Change(("new", "other"), [1, 2]),
]


def round_trip(form, text, changes):
    edited, record = text, []
    for change in changes:
        edited, applied = apply(form, edited, change)
        assert at(form.load(edited), *change.path) == change.value
        assert apply(form, edited, change) == (edited, None)
        record += [applied] if applied else []
    changed = edited
    for applied in reversed(record):
        edited = revert(form, edited, applied)
    assert edited == text
    return changed


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("form", "text"), TEXTS)
def test_changes_come_out_again_byte_for_byte(form, text, newline):
    changed = round_trip(form, text.replace("\n", newline), CHANGES)
    if "\n" in text:
        assert "\n" not in changed.replace(newline, "")


KEYS = st.text("ab語 #:,'\"/{-", min_size=1, max_size=3)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=60)
@given(
    st.dictionaries(KEYS, VALUES, max_size=3),
    st.dictionaries(KEYS, VALUES, max_size=3),
    VALUES,
    st.sampled_from([None, 2, 4]),
)
def test_any_document_takes_a_change_and_gives_it_back(outer, inner, value, indent):
    values = outer | {"here": inner}
    changes = [Change(("here", "new"), value), *(Change(("here", key), "changed") for key in inner)]
    round_trip(JSON5, json.dumps(values, indent=indent, ensure_ascii=False), changes)
    round_trip(YAML, yaml.safe_dump(values, indent=indent, allow_unicode=True), changes)


@pytest.mark.parametrize("text", ["", "KEY=k", "# c\r\nKEY='k'\r\n\r\n", "export URL=old # mine\nKEY=k\n", "URL=\n"])
def test_a_variable_is_set_in_a_dotenv_file(text):
    assert DOTENV.load(round_trip(DOTENV, text, [Change(("URL",), "http://x")]))["URL"] == "http://x"


def test_a_value_that_was_edited_since_stays_and_so_does_what_moved_in_beside_ours():
    text, first = apply(JSON5, "{}", Change(("a", "url"), "ours"))
    assert revert(JSON5, text.replace("ours", "theirs"), first) is None
    assert revert(JSON5, text.replace('"ours"', '"ours", "key": 1'), first) == '{"a": {"key": 1}}'


def test_a_change_is_found_again_after_the_file_was_saved_in_another_layout():
    text, applied = apply(YAML, "list: []\n", Change(("list", ListItem({"id": "m"})), {"id": "m", "k": 1}))
    assert revert(YAML, yaml.safe_dump(YAML.load(text) | {"z": 1}), applied) == "list: []\nz: 1\n"


def test_a_value_that_an_anchor_shares_is_refused():
    with pytest.raises(FormatError, match="anchor"):
        apply(YAML, "a: &x\n  url: old\nb: *x\n", Change(("a", "url"), "new"))


def test_yaml_whose_lines_end_in_a_carriage_return_alone_is_refused_for_that():
    with pytest.raises(FormatError, match=r"carriage return \(CR\) alone"):
        apply(YAML, "a:\r  url: old\r  list: []\rb: 1\r", Change(("a", "key"), "new"))


def test_a_document_that_multiplies_through_aliases_is_refused():
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))
    with pytest.raises(FormatError, match="more than"):
        YAML.load("l0: &l0 x\n" + levels)
