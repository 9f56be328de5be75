import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.terms import chinese_share, fold, terms


def test_english_is_stemmed_and_loses_its_stop_words():
    assert terms("The children were running, and I've bought Mom's tickets") == [
        *("child", "run", "buy", "mother", "ticket")
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("成語接龍", "成语接龙"),
        ("ＲＥＤＩＳ", "redis"),
        ("café", "cafe"),
        ("cafe\u0301", "café"),
        ("1,260", "1260"),
        ("Kao’s", "Kao"),
        ("favourite colour", "favorite color"),
    ],
)
def test_spellings_of_one_text_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("text", "shared"),
    [("軟體", "软件"), ("软体", "软件"), ("滑鼠", "鼠标"), ("捷運", "地铁"), ("星期二", "周二"), ("鳳梨", "菠萝")],
)
def test_a_regional_word_also_gives_the_common_one(text, shared):
    assert shared in terms(text)
    assert fold(text)[:2] in terms(text)


def test_latin_inside_chinese_is_a_word_of_its_own():
    assert {"redi", "缓存"} <= set(terms("用Redis做缓存"))


def test_no_pair_spans_a_chinese_stop_word():
    assert terms("我的貓") == ["猫"]


@pytest.mark.parametrize(("note", "query"), [("東京タワーに行った", "タワー"), ("서울에서 만났다", "서울")])
def test_japanese_and_korean_match_by_pairs(note, query):
    assert set() < set(terms(query)) <= set(terms(note))


def test_a_model_number_is_found_by_its_digits():
    assert terms("DH1635") == ["dh1635", "1635"]


def test_a_word_counts_as_two_characters_in_the_share_of_chinese():
    assert [chinese_share(text) for text in ("cache", "快取", "Redis 快取")] == [0, 1, 0.5]


@given(st.text(st.characters() | st.sampled_from("語軟體的 '\0\ud83d")))
def test_any_text_gives_terms_with_no_blanks(text):
    assert all(term and term.split() == [term] for term in terms(text))


def test_a_word_of_taiwans_finds_the_mainlands_in_either_script():
    assert terms("記憶體") == terms("记忆体")
    assert "内存" in terms("记忆体")
