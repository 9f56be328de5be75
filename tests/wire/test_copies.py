import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.wire.recognition import find_copies

LINES = [f"- 第{number}條: the fact that has the number {number}." for number in range(60)]
MEMORY = "# Memory\n\n" + "\n\n".join(LINES)


def found(text, files=None):
    return {copy.name: text[copy.start : copy.end] for copy in find_copies(text, files or {"MEMORY.md": MEMORY})}


@pytest.mark.parametrize("saved", [MEMORY, "\ufeff" + MEMORY + "\n\n", MEMORY.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    "sent",
    [
        MEMORY,
        MEMORY.replace("\n\n", "\n"),
        MEMORY.replace("\n", "\r\n"),
        MEMORY.replace(LINES[7], "- Edited."),
        "\n".join(["# Memory", *LINES[:20], "[truncated]", *LINES[-5:]]),
    ],
)
def test_a_copy_is_found_from_its_first_line_to_its_last(saved, sent):
    assert found(f"Intro.\n{sent}\nOutro.", {"MEMORY.md": saved}) == {"MEMORY.md": sent}
    assert found(f"Intro.\n<file>{sent}</file>", {"MEMORY.md": saved}) == {"MEMORY.md": sent}


def test_a_line_that_also_stands_far_away_does_not_pull_the_clients_text_into_the_copy():
    copy = "\n".join(LINES[:-1])
    own = "\n".join(f"The client's rule number {number}." for number in range(9))
    assert found(f"{copy}\n{own}\n{LINES[-1]}") == {"MEMORY.md": copy}


def test_a_few_shared_lines_are_no_copy():
    assert found("\n".join(LINES[:5])) == {}


def test_memory_is_not_found_in_another_file_that_repeats_it():
    user = "\n".join(LINES[:6])
    assert found(user, {"MEMORY.md": "\n".join(LINES[:8]), "USER.md": user}) == {"USER.md": user}
    assert found(user, {"MEMORY.md": user, "USER.md": user}) == {"USER.md": user}


@pytest.mark.parametrize(
    ("content", "text", "is_found"),
    [
        ("", "Anything.", False),
        ("# Memory", "# Memory\nThe client's own section.", False),
        ("# Memory", "=== MEMORY.md ===\n# Memory\n", True),
        ("# MEMORY.md", "### MEMORY.md\nIt is left out in groups.", False),
        ("Likes tea", "Ask whether Ada Likes tea\n", False),
        ("Likes tea", "Notes:\nLikes tea\n", True),
    ],
)
def test_a_tiny_file_needs_its_name_or_a_line_of_its_own(content, text, is_found):
    assert bool(found(text, {"MEMORY.md": content})) == is_found


_TEXTS = st.lists(st.sampled_from([*LINES[:6], "", "---", "# A", "\0", "\ud83d"]), max_size=12).map("\n".join)


@given(_TEXTS, _TEXTS, _TEXTS)
def test_copies_never_overlap(text, user, memory):
    copies = find_copies(text, {"USER.md": user, "MEMORY.md": memory})
    edges = [edge for copy in copies for edge in (copy.start, copy.end)]
    assert edges == sorted(edges)
