"""Word lists and patterns share one vocabulary."""

import pytest

from gateway.resources import listed, pattern


def test_a_list_takes_in_the_lists_that_it_names():
    assert listed("last_night @week") == ["last night", "周", "星期", "礼拜"]
    assert {"one", "ten", "dozen"} <= set(listed("@number"))


@pytest.mark.parametrize(
    ("text", "found"), [("my son is", True), ("我儿子", True), ("带son去", True), ("a person", False), ("sonar", False)]
)
def test_an_english_word_of_a_list_matches_only_as_a_whole(text, found):
    assert bool(pattern("@kin").search(text)) == found


def test_each_line_is_an_alternative_unless_it_is_indented():
    either = pattern("^a(?:b\n  |c)$\n^d$\n")
    assert [text for text in ("ab", "ac", "c", "d", "") if either.search(text)] == ["ab", "ac", "d"]


def test_an_unknown_list_is_an_error():
    with pytest.raises(KeyError):
        pattern("@weekdays")
