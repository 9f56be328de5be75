import datetime as dt
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.language.markdown import MAX_CHUNK_LENGTH, chunk_markdown

NOTE = """\
# Home

- The key is with Mr Abara,
  in cottage 4C.
- Mum
  - turns 70 in April

A paragraph that is
wrapped.

| Service | Cost |
|---|---|
| Gym | 42 |

```sh
# not a heading
```

## 8 May, 2023

1. Ran a race.
"""


def outline(text, path="MEMORY.md"):
    return [(chunk.start, chunk.end, chunk.lead, chunk.text) for chunk in chunk_markdown(path, text)]


def test_bullets_paragraphs_rows_and_code_keep_their_lines_and_leads():
    assert outline(NOTE) == [
        (3, 4, "", "The key is with Mr Abara,\nin cottage 4C."),
        (5, 5, "", "Mum"),
        (6, 6, "Mum", "turns 70 in April"),
        (8, 9, "", "A paragraph that is\nwrapped."),
        (11, 11, "", "| Service | Cost |"),
        (13, 13, "| Service | Cost |", "| Gym | 42 |"),
        (15, 17, "", "```sh\n# not a heading\n```"),
        (21, 21, "", "Ran a race."),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + NOTE,
        NOTE.replace("\n", "\r\n"),
        NOTE.replace("\n", "\r"),
        NOTE.replace("- ", "* "),
        NOTE.rstrip(),
        NOTE.replace(" ", "\xa0"),
    ],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    assert chunk_markdown("MEMORY.md", saved) == chunk_markdown("MEMORY.md", NOTE)


def test_one_note_a_line_with_no_bullets_is_one_chunk_a_line():
    text = "Sober since 2019.\nPills: lisinopril\n• Likes jazz\n貓叫豆花。\n"
    assert [row[3] for row in outline(text)] == ["Sober since 2019.", "Pills: lisinopril", "Likes jazz", "貓叫豆花。"]


def test_a_label_leads_the_list_below_it_and_no_further():
    assert [row[2] for row in outline("**Theo**\n- trombone\n\nPlain.\n\n- other\n")] == ["", "**Theo**", "", ""]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("memory/2023-05-08.md", "- x"),
        ("memory/2020-01-01.md", "## May 8, 2023\n### Later\n- x"),
        ("trip.md", "---\ndate: 2023-05-08\n---\n- x"),
        ("log.md", "- 2023-05-08: x"),
    ],
)
def test_the_nearest_date_dates_a_chunk(path, text):
    assert chunk_markdown(path, text)[-1].date == dt.date(2023, 5, 8)


def test_a_heading_with_nothing_under_it_is_a_note():
    assert outline("## The alarm code changed in June\n## Other\n- x")[0][3] == "The alarm code changed in June"


@pytest.mark.parametrize("sentence", ["This is sentence number 7. ", "這是一個很長的句子。", "x"])
def test_a_long_line_is_cut_into_pieces_that_lose_nothing(sentence):
    chunks = chunk_markdown("a.md", sentence * 2000)
    assert "".join(chunk.text for chunk in chunks).replace(" ", "") == sentence.replace(" ", "") * 2000
    assert all(
        len(chunk.text.encode()) <= MAX_CHUNK_LENGTH and chunk.text[-1] == sentence.strip()[-1] for chunk in chunks
    )


def test_a_key_survives_a_move_but_not_an_edit():
    before, moved, edited = (chunk_markdown("a.md", text)[-1].key for text in ("- a", "- b\n- a", "- a!"))
    assert before == moved != edited


OPENINGS = ["", "- ", "  - ", "\t* ", "1. ", "> ", "    ", "| ", "```", "<div>", "[x]: ", "> " * 30, "- " * 30]


@given(st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(["", "\n", "\n|---|", " |", "\n```"]))))
def test_every_word_lands_in_one_chunk_with_its_line(lines):
    text = "\n".join(f"{opening}w{number}x{ending}" for number, (opening, ending) in enumerate(lines))
    source, seen = text.split("\n"), []
    for chunk in chunk_markdown("a.md", text):
        for word in re.findall(r"w\d+x", chunk.text):
            assert word in "".join(source[chunk.start - 1 : chunk.end])
            seen.append(word)
    assert seen == re.findall(r"w\d+x", text)
