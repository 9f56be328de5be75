import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.sentences import clauses, cut, sentences, share
from gateway.memory.store import Thought
from gateway.memory.upkeep.details import details, missing
from gateway.memory.upkeep.merging import compress_thoughts, condense

PIECES = [
    "Ann",
    "met",
    "the",
    "on",
    "3",
    "May",
    "$1,200.50",
    "7B",
    ". ",
    "。",
    "王小明",
    "三個",
    "週五",
    "去了",
    "\n",
    "(",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join)


@pytest.mark.parametrize(
    ("text", "room", "expected"),
    [
        ("The kiln is hot. It must cool overnight.", 30, "The kiln is hot."),
        ("Yes. The kiln must cool down overnight.", 25, "Yes. The kiln must cool…"),
        ("Ask Dr. Lee about the dose of 2.5 mg", 12, "Ask Dr. Lee…"),
        ("窯還很燙。要放一整晚才能打開。", 9, "窯還很燙。"),
        ("報表系統用Redis做快取", 8, "報表系統用…"),
        ("Supercalifragilistic", 5, ""),
        ("Short.", 6, "Short."),
    ],
)
def test_a_cut_falls_where_a_sentence_or_a_word_ends(text, room, expected):
    assert cut(text, room) == expected


@given(st.text() | TEXTS, st.integers(0, 60))
def test_a_cut_fits_its_room_and_adds_nothing(text, room):
    kept = cut(text, room)
    assert len(kept) <= room
    assert text.strip().startswith(kept.removesuffix("…"))


def test_sentences_end_in_both_scripts_but_not_at_a_title():
    assert sentences("Mrs. Kao has it. 真的嗎？對。") == ["Mrs. Kao has it.", "真的嗎？", "對。"]


def test_room_follows_weight_and_what_is_not_needed_goes_to_the_others():
    assert share(200, [3, 1], [500, 500]) == [150, 50]
    assert share(200, [3, 1], [20, 500]) == [20, 180]
    assert share(200, [0, 0], [500, 500]) == [100, 100]


def test_thoughts_share_200_characters_by_weight_heaviest_first():
    thoughts = [Thought("字" * 300, 0.2), Thought("noise", 0.09), Thought("文" * 300, 0.6)]
    assert [(each.weight, len(each.content)) for each in compress_thoughts(thoughts, 200)] == [(0.6, 150), (0.2, 50)]


def test_a_thought_of_weight_exactly_a_tenth_stays():
    assert compress_thoughts([Thought("Check the dose.", 0.1)], 200) == (Thought("Check the dose.", 0.1),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I owe Zhihao $1,200.50 by 5 May.", {"Zhihao", "$1,200.50", "5", "May"}),
        ("The plate is MQT-5821; call at 9:30 pm tomorrow", {"MQT-5821", "9:30 pm", "tomorrow"}),
        ("We may need twenty, at -5 °C, next week", {"twenty", "-5 °C", "next week"}),
        ("Mail ann@example.org about Ann's iPhone", {"Mail", "ann@example.org", "Ann", "iPhone"}),
        ("下週三和陳志豪一起去「月見庵」，訂了兩間", {"下週三", "陳志豪", "「月見庵」", "兩間"}),
        ("謝謝，我一直都喜歡喝茶", set()),
    ],
)
def test_names_numbers_and_dates_are_found_as_written(text, expected):
    assert {detail.written for detail in details(text)} == expected


def test_a_detail_is_not_found_inside_another():
    assert [each.written for each in missing(details("I gave Ann 17"), "I gave Anna 417")] == ["Ann", "17"]
    assert missing(details("和陳志豪約週五"), "周五和陈志豪见面") == []


def test_details_that_a_cut_would_lose_follow_in_brackets():
    text = "The heater in the back room was replaced after a long wait by Vaillant on 3 March for $420."
    assert condense(text, 60, details(text)) == "The heater in the back room was… (Vaillant, 3, March, $420)"


def test_a_sentence_with_a_detail_is_kept_before_one_without():
    text = "The heater broke. It was a nuisance all round. The part costs $420."
    assert condense(text, 45, details(text)) == "The heater broke. The part costs $420."


@given(TEXTS, st.integers(0, 120))
def test_condensing_loses_no_detail_and_never_lengthens(text, room):
    shorter = condense(text, room, details(text))
    assert len(shorter) <= len(text)
    assert all(detail.written in shorter or not missing([detail], shorter) for detail in details(text))


def test_no_clause_ends_inside_a_quotation():
    found = clauses('I said "no, thanks" and I left. 好，走吧')
    assert found == [
        'I said "no, thanks" ',
        "and I left.",
        " 好，",
        "走吧",
    ]


@given(st.text(st.characters() | st.sampled_from(',，。. "“”ßﬁ我')))
def test_clauses_join_back_into_the_text(text):
    assert "".join(clauses(text)) == text
