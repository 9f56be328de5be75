import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.phrases import Phrases, fingerprint


@pytest.mark.parametrize(
    ("phrase", "text", "left"),
    [
        ("I'm taking sertraline.", "Hi! Note that I’M  TAKING **sertraline**. Bye.", "Hi! [erased] Bye."),
        ("Tom & I use Redis", "- Tom &amp; I use redis\n- Rent", "[erased]\n- Rent"),
        ("我用Redis做缓存", "早安。我用 redis 做緩存！再见", "早安。[erased]！再见"),
        ("green tea", "green\ntea, wrapped", "[erased]"),
        ("green tea", "the green team", "the green team"),
        ("?!", "Anything?!", "Anything?!"),
    ],
)
def test_the_sentence_with_a_phrase_is_blanked(phrase, text, left):
    assert Phrases([fingerprint(phrase)]).blanked(text) == left


@given(st.text(), st.text(st.sampled_from("ab 語.'\n"), min_size=1), st.text())
def test_a_blanked_text_never_holds_the_phrase(before, phrase, after):
    phrases = Phrases([fingerprint(phrase)])
    text = f"{before} {phrase} {after}"
    assert phrases.occur_in(text) == bool(phrases)
    assert not phrases.occur_in(phrases.blanked(text))
