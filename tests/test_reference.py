"""The generated reference says what the commands and the settings do today."""

from pathlib import Path

from scripts.reference import reference

MAX_WORDS = 2500


def test_the_reference_is_current_and_short():
    page = (Path(__file__).parent.parent / "docs/reference.md").read_text(encoding="utf-8")
    assert page == reference(), "Run `python -m scripts.reference > docs/reference.md`."
    assert len(page.split()) < MAX_WORDS
