import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.chunk import Chunk, Traits, read_marks, without_marks
from gateway.language.traits import derive, traits_of


def traits(text, stored=None):
    return traits_of(Chunk("MEMORY.md", 1, 1, text, traits=stored))


@pytest.mark.parametrize(
    ("type_", "texts"),
    [
        ("decision", ["We decided on the oak floor.", "決定用橡木地板。"]),
        ("plan", ["The plumber comes tomorrow.", "打算明年去日本。"]),
        ("preference", ["She prefers tea.", "他不喜欢香菜。"]),
        ("event", ["Bought a new kettle.", "昨天去了動物園。"]),
        ("feeling", ["So lonely here.", "好寂寞。"]),
        ("fact", ["The gate is green.", "門是綠色的。"]),
    ],
)
def test_the_type_follows_the_words(type_, texts):
    assert [derive(text).type for text in texts] == [type_] * 2


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Ana told Dr Rahman about it on Friday.", ("Ana", "Rahman")),
        ("Lunch with Priya Nair in Leeds, near the Town Hall.", ("Priya Nair",)),
        ("Drone permits take ten days.", ()),
        ("Mum's hip is better.", ("mother",)),
        ("怡君說外婆去看了陳醫生。", ("怡君", "陳醫生", "grandmother")),
        ("跟小晴玩了兩個小時。", ("小晴",)),
        ("今天決定早點睡，聽說會下雨。", ()),
    ],
)
def test_people_are_names_and_relatives_but_not_places(text, people):
    assert derive(text).people == people


@pytest.mark.parametrize(
    "text", ["She is not worried.", "Not too worried.", "Happy to help.", "她不太擔心。", "這裡不安全。"]
)
def test_a_denied_or_idiomatic_feeling_is_none(text):
    assert (derive(text).feelings, derive(text).emotion) == ((), 0)


def test_weights_add_up_alike_in_both_languages():
    for text in ("Very worried about the surgery.", "很擔心手術。", "很担心手术。"):
        found = derive(text)
        assert (found.feelings, found.emotion, found.importance) == (("worry",), 0.75, 0.9)
    assert derive("不開心").feelings == ("sadness",)


@pytest.mark.parametrize(
    "marks",
    [
        "[pinned] [importance: 0.9] [type: Plan] [people: Ana, Bo]",
        "[pin] [Importance:: high] [TYPE:plan] [people: Ana;Bo]",
        "【置頂】【重要性：0,9】【類型：plan】【人物：Ana、Bo】",
    ],
)
def test_inline_marks_override_what_is_derived(marks):
    text = f"The gate is green. {marks}"
    assert traits(text) == Traits(type="plan", people=("Ana", "Bo"), importance=0.9, pinned=True)
    assert without_marks(text) == "The gate is green."


@pytest.mark.parametrize(
    "text", ["[pin](https://example.com)", "[importance: 9]", "[importance: nan]", "[pin: 4821]", "[x]"]
)
def test_other_brackets_stay_text(text):
    assert (read_marks(text), without_marks(text)) == ({}, text)


def test_dates_in_marks_are_read_as_people_write_them():
    assert read_marks("[date: 8 May 2026] [due: 2026年6月1日]") == {
        "date": dt.date(2026, 5, 8),
        "due": dt.date(2026, 6, 1),
    }


def test_stored_traits_are_not_overridden_by_recorded_words():
    stored = Traits(id="a", importance=0.2)
    assert traits("[pinned] [importance: 1]", stored) is stored


@given(
    st.lists(st.sampled_from(["sad ", "手術", "Ana ", "[emotion: ", "1", "]", "\ud83d", "important ", "ﬃ", "小晴說"]))
)
def test_weights_stay_in_range(pieces):
    found = traits("".join(pieces))
    assert 0 <= found.importance <= 1
    assert 0 <= found.emotion <= 1
