import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import BootstrapFile, tokens
from gateway.assemble.light_prompt import light_files, names_in, user_name
from gateway.resources import BUNDLED

SAMPLE = BUNDLED / "workspace_sample"
FILLER = "".join(f"Paragraph {n} goes on about the garden.\n\n" for n in range(80))


def trimmed(content, name="USER.md"):
    return light_files([BootstrapFile(name, "", content)])[0].content


def test_only_identity_and_user_stay_and_the_originals_are_untouched():
    files = [BootstrapFile(file.name, str(file), file.read_text("utf-8")) for file in sorted(SAMPLE.glob("*.md"))]
    identity, user = light_files(files)
    assert identity == files[1]
    assert identity is not files[1]
    assert all(fact in user.content for fact in ("Shen Nora", "Europe/London", "English and Chinese", "she/her"))
    assert "whippet" not in user.content
    assert "whippet" in files[-1].content


@pytest.mark.parametrize(
    "facts",
    [
        "- **Name:** Ana\n- **Time zone:** CET\n- **Language:** Czech",
        "\ufeffNAME: Ana\r\nTZ: CET\r\nLANGUAGES: Czech\r\n",
        "| Name | Ana |\n|---|---|\n| Timezone | CET |\n| Language | Czech |",
        "## Name\n\nAna\n\n## Timezone\n\nCET\n\n## Language\n\nCzech",
        "- **Name:**\n  Ana\n- **Timezone:**\n  CET\n- **Language:**\n  Czech",
        "- 姓名：Ana\n- 時區：CET\n- 語言：Czech",
        "Her name is Ana. She speaks Czech at home. Her time zone is CET.",
    ],
)
def test_name_language_and_time_zone_survive_any_layout(facts):
    for content in (f"{facts}\n\n{FILLER}", f"{FILLER}{facts.lstrip(chr(0xFEFF))}"):
        assert all(fact in trimmed(content) for fact in ("Ana", "CET", "Czech"))
        assert "garden" not in trimmed(content)
        assert user_name(content) == "Ana"


def test_a_labelled_line_beats_an_earlier_mention():
    assert "Czech" in trimmed("Name: Ana\nShe teaches English.\nLanguage: Czech")


@pytest.mark.parametrize("content", ["", "- **Name:**\n- **Timezone:** CET", "- Name: _(optional)_", "Dog's name: Rex"])
def test_an_unfilled_template_names_nobody(content):
    assert user_name(content) is None


def test_each_form_of_a_name_is_found():
    assert names_in("Name: Shen Nora（沈若涵）\nCall me: Nora\nName: Rex") == ("Shen Nora", "沈若涵", "Nora")


def test_a_long_identity_keeps_its_name():
    identity = trimmed(f"{FILLER}Name: Juniper", "IDENTITY.md")
    assert "Juniper" in identity
    assert tokens.count(identity) <= 160


@given(
    st.lists(st.sampled_from(["name: ", "language", "UTC", "語", "word ", "\n", "# ", "\ud83d"])), st.integers(1, 400)
)
def test_the_light_files_are_bounded(pieces, times):
    for name in ("USER.md", "IDENTITY.md"):
        assert tokens.count(trimmed("".join(pieces) * times, name)) < 600
