import gateway
from gateway import tokens


def test_hook_authors_get_these_names():
    assert gateway.__all__ == ["BootstrapContext", "BootstrapFile", "MemoryView"]


def test_token_counts_grow_with_the_text_past_what_is_counted():
    line = "The kiln was fired again on Friday.\n窯在星期五又燒了一次。\n"
    assert 15 <= tokens.count(line) <= 25
    assert 0.99 < tokens.count(line * 50_000) / (50_000 * tokens.count(line)) < 1.01
