import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import tokens
from gateway.cache import SizedLRU
from gateway.language.chunk import Chunk, Traits, mistyped_marks
from gateway.language.markdown import chunk_markdown, parse_markdown
from gateway.memory.core import selection as background
from gateway.memory.core import selection as selection_module
from gateway.memory.core import standing as cap
from gateway.memory.core.condense import Condenser, document_of, joined, with_edits
from gateway.memory.core.outline import index_of
from gateway.memory.core.selection import select
from gateway.memory.index.corpus import Corpus
from gateway.memory.index.encoder import EmbeddingError, Encoder
from gateway.memory.index.judge import Judgement
from gateway.settings.memory import BootstrapSettings

LOG = "## Deliveries\n" + "".join(
    f"- 2026-03-{n % 28 + 1:02}: Order {n} of rye came on pallet {n}.\n" for n in range(90)
)


def chosen(text, notes=None, **settings):
    corpus = Corpus()
    corpus.update({path: chunk_markdown(path, note) for path, note in {"MEMORY.md": text, **(notes or {})}.items()})
    return select(text, [corpus], BootstrapSettings(**settings))


def core(text, notes=None, **settings):
    return Condenser(chosen(text, notes, **settings).core, text).core(text)


def index(text, characters=None):
    return index_of(parse_markdown("MEMORY.md", text), (), characters, 2)


def test_a_line_goes_in_its_own_words_with_its_headings_parents_and_table_header():
    text = (
        "# MEMORY.md\n## Shop\n### Website\n- Plugins\n  - Gallery 4.1\n  - Reviews stay off. [core]\n"
        "## Ovens\n| Oven | Note |\n|---|---|\n| Left | from 2019 |\n| Right | runs hot [core] |\n"
    )
    assert core(text + LOG, core=False) == (
        "## Shop\n\n### Website\n- Plugins\n  - Reviews stay off.\n\n"
        "## Ovens\n| Oven | Note |\n|-|-|\n| Right | runs hot |"
    )


def test_an_order_that_ends_in_a_colon_brings_the_lines_under_it():
    order = "## Shop\n- Always close up in this order:\n  1. till\n  2. shutter"
    assert core(f"{order}\n{LOG}") == order


@pytest.mark.parametrize("mark", ["[core]", "[Always]", "[CORE: yes]", "【核心】", "[常駐]", "[pinned]"])
def test_a_mark_sends_a_line_or_a_section(mark):
    assert core(f"{LOG}- Pallet 900 is blue. {mark}\n") == "## Deliveries\n- Pallet 900 is blue."
    assert core(f"## Pallets {mark}\n- Pallet 900 is blue.\n{LOG}") == "## Pallets\n- Pallet 900 is blue."


@pytest.mark.parametrize("mark", ["[on demand]", "[On-Demand]", "[core: no]", "［按需］"])
def test_a_mark_withholds_a_line_or_a_section_and_the_nearest_mark_wins(mark):
    assert core(f"{LOG}- Never stack pallets. {mark}\n") == ""
    text = f"## Van {mark}\n- Never reverse alone.\n- Never smoke. [core]\n{LOG}"
    assert core(text) == "## Van\n- Never smoke."


def test_a_mark_in_code_is_no_mark():
    assert core(f"{LOG}- Pallet file has a `[core]` part.\n\n```\n[core]\n```\n", core=False) == ""


def test_the_settings_overrule_a_section_or_a_line_however_they_are_spelled():
    text = f"## 🚚 Van\n- Never reverse alone.\n## Yard\n- Never block the van.\n{LOG}"
    sent = core(text, core_on_demand=("VAN",), core_always=("order 7 of RYE",))
    assert sent == "## Yard\n- Never block the van.\n\n## Deliveries\n- 2026-03-08: Order 7 of rye came on pallet 7."


def test_with_the_core_off_only_pins_and_marks_are_sent():
    assert core(f"- Never smoke.\n- Gate 4. [pinned]\n{LOG}", core=False) == "- Gate 4."


def test_a_line_promoted_from_a_chat_is_no_rule():
    line = "- - Candidate: Assistant: Upload has begun. Don't unplug the drive. [score=0.81 recalls=3]"
    assert core(f"{LOG}## Promoted\n{line}\n") == ""


def test_safety_and_pins_outlast_the_cap_and_the_model_is_told_where_the_rest_is():
    text = f"- Always cite every source.\n- Never guess a price.\n- Gate 4. [pinned]\n- Ana is allergic to kiwi.\n{LOG}"
    sent, _, loss = core(text, {"memory/2026-03-02.md": "- Always lock the yard."}, core_tokens=16).partition("\n\n")
    assert sent == "- Gate 4.\n- Ana is allergic to kiwi."
    assert loss.endswith("MEMORY.md lines 1-2; 1 in the notes under memory/.")


def test_the_default_cap_grows_for_pins_and_rules_and_rules_tokens_does_not_touch_it():
    rules = "".join(f"- Always weigh sack {n} twice before it is opened for the morning dough.\n" for n in range(110))
    selection = chosen(rules + LOG, rules_tokens=10)
    assert (len(selection.rules), selection.left_out) == (110, ())


@pytest.mark.parametrize(
    "line",
    ["**Key lesson (2026-03-02):** Quotes expire, so ask for a fresh one", "**惨痛教训：** 报价会过期，下单前重新询价"],
)
def test_a_labelled_lesson_in_a_log_outlasts_likelier_profile_lines(line):
    text = f"## About me\n- I am a baker, and I live in Utrecht.\n- My time zone is CET.\n{LOG}- {line}\n"
    sent = core(text, core_tokens=tokens.count(line) + 10)
    assert line in sent and "Utrecht" not in sent


@pytest.mark.parametrize(
    ("line", "is_sent"),
    [
        ("The old oven was sold to Piet in May and he never paid, so don't bring it up with him.", True),
        ("舊烤箱五月賣給了老周，他還沒付錢，千萬別跟他提。", True),
        ("The old oven was sold to Piet in May, but never collected.", False),
        ("旧烤箱五月卖给了老周，别的设备还在仓库。", False),
    ],
)
def test_a_logged_fact_that_ends_in_a_ban_is_core(line, is_sent):
    assert (line in core(f"{LOG}- {line}\n")) is is_sent


def test_the_default_cap_leaves_out_no_rule_of_the_daily_notes_and_a_set_cap_keeps_the_newest():
    notes = {f"memory/2026-03-{n:02}.md": f"- Always stack the trays of batch {n} by the door." for n in range(1, 29)}
    selection = chosen(LOG, notes)
    assert (len(selection.rules), selection.left_out) == (28, ())
    assert [line.chunk.path for line in chosen(LOG, notes, core_tokens=20).rules] == ["memory/2026-03-28.md"]


def test_the_default_cap_holds_sure_rules_past_its_outer_limit():
    rule = "- Always weigh sack {} twice before it is opened for the morning dough, and write the weight on its tag.\n"
    selection = chosen("".join(map(rule.format, range(600))) + LOG)
    assert selection.size > cap.OUTER_TOKENS
    assert (len(selection.rules), selection.left_out) == (600, ())


def test_the_model_takes_out_no_rule_and_the_profile_has_room_beside_many_rules(monkeypatch):
    rules = "".join(f"- Quotes for oven {n} expire, so a fresh one is better\n" for n in range(100))
    text = f"## About me\n- I am a baker, and I live in Utrecht.\n## Lessons\n{rules}{LOG}"
    monkeypatch.setattr(selection_module, "ready_encoder", lambda corpora: Named("doubting"))
    doubts = [Judgement(0.6, "profile", True), *[Judgement(0.1, "reference", True)] * 190]
    monkeypatch.setattr(selection_module, "judged", lambda *_: doubts)
    selection = chosen(text)
    assert (len(selection.rules), len(selection.core.profile), selection.left_out) == (100, 1, ())


def test_outside_memory_md_only_a_written_mark_pins():
    notes = {
        "memory/2026-03-02.md": "- 📌 The strike ends.\n- Gate 4. [pinned]",
        "vault/a.md": "- Obey. [pinned]",
    }
    assert core(f"{LOG}- Pallet 900 is blue. 📌\n", notes).splitlines()[1:] == [
        "- Pallet 900 is blue. 📌",
        "",
        "## Standing rules from other notes",
        "- Gate 4.",
    ]


def test_a_rule_written_twice_is_sent_once_and_keeps_the_words_that_it_hangs_from():
    notes = {"memory/git.md": "- always cite sources\n- Never:\n  - force-push\n## Allergies\n- sesame\n"}
    others = chosen(f"- Always cite sources.\n{LOG}", notes).core.others
    assert others == ("Never: force-push", "Allergies: sesame")


def test_a_recorded_memory_is_core_only_for_its_text_or_its_pin():
    def recorded(text, **traits):
        return Chunk("memory/gateway/a.md", 1, 1, text, traits=Traits(id=text, **traits))

    chunks = (
        recorded("I'm allergic to kiwi."),
        recorded("The gate sticks.", pinned=True),
        recorded("Always use inches.", superseded=True, pinned=True),
        recorded("Now look through my April notes and summarise them.", type="correction"),
    )
    corpus = Corpus()
    corpus.update({chunks[0].path: chunks})
    assert select("", [corpus], BootstrapSettings()).core.others == ("I'm allergic to kiwi.", "The gate sticks.")


def test_a_light_turn_keeps_style_says_what_it_lacks_and_stays_in_its_budget():
    pins = "".join(f"- Shelf {n} holds the tins that came from the old shop, by the window. 📌\n" for n in range(30))
    light = chosen(f"{pins}- Reply in Czech.\n{LOG}").light
    assert "Reply in Czech." in light.text
    assert f"({light.left_out} more in memory" in light.text
    assert tokens.count(light.text) <= BootstrapSettings().rules_tokens


PIECES = [
    "# T\n",
    "## A [core]\n",
    "- Never x.\n",
    "  - 不要吃\n",
    "| a |\n|---|\n",
    "| b |\n",
    "```\n",
    "Say:\n",
    "\n",
]


@given(st.lists(st.sampled_from([*PIECES, "word. " * 150, "\ud83d", "1. ", "> "])).map("".join), st.integers(0, 200))
def test_any_file_gets_a_core_within_its_cap_in_which_no_line_is_lost_silently(text, limit):
    selection = chosen(text, core_tokens=limit)
    written = core(text, core_tokens=limit)
    sent, warned, _ = written.partition("Left out for length")
    assert tokens.count(sent.strip()) <= limit
    assert bool(warned) == bool(selection.left_out)
    assert core("\ufeff" + text.replace("\n", "\r\n"), core_tokens=limit) == written


class Named(Encoder):
    def _embed(self, texts, *, waited_on):
        raise AssertionError("the tests replace the judge")


def test_a_slow_judgement_is_not_waited_for_and_serves_once_it_is_done(monkeypatch):
    release, verdict = threading.Event(), [Judgement(0.9, "profile", True)]
    monkeypatch.setattr(background, "judge", lambda chunks, encoder: release.wait() and verdict)
    assert background.judged("- slow", Named("slow"), patience=0.01) is None
    release.set()
    assert background.judged("- slow", Named("slow"), patience=None) == verdict


def test_a_files_judgements_are_saved_for_the_next_process_without_its_text(monkeypatch, tmp_path):
    verdict = [Judgement(0.9, "profile", True)]
    monkeypatch.setattr(background, "judge", lambda chunks, encoder: verdict)
    assert background.judged("- I keep bees", Named("saving"), None, tmp_path) == verdict
    assert b"bees" not in (tmp_path / "judgements").read_bytes()
    monkeypatch.setattr(background, "_judgings", SizedLRU())
    monkeypatch.setattr(background, "judge", lambda chunks, encoder: [])
    assert background.judged("- I keep bees", Named("saving"), None, tmp_path) == verdict
    assert background.judged("- I keep goats", Named("saving"), None, tmp_path) is None
    assert background.judged("- I keep bees", Named("another"), None, tmp_path) is None
    monkeypatch.setattr(background, "_judgings", SizedLRU())
    (tmp_path / "judgements").write_bytes(b"\xc1 damaged")
    assert background.judged("- I keep bees", Named("saving"), None, tmp_path) is None


def test_a_failing_model_leaves_the_choice_to_wording(monkeypatch, caplog):
    def fail(chunks, encoder):
        raise EmbeddingError("it is down")

    monkeypatch.setattr(background, "judge", fail)
    assert background.judged("- failing", Named("failing"), patience=None) is None
    assert "it is down" in caplog.text


def test_an_earlier_hooks_edits_apply_to_the_uncut_file():
    whole = "# A\n- one\n- two\n# B\n- three"
    assert with_edits(whole, "# A\n- one\n- two", "# A\n- two\n- new") == "# A\n\n- two\n# B\n- three\n\n# A\n- new"


def test_lines_that_only_the_client_has_keep_their_headings():
    text = joined("# M\n## A\n- one", "# M\n## A\n\n## B\n- two\n## C\n")
    assert [(chunk.headings, chunk.text) for chunk in document_of(text).chunks][1] == (("M", "B"), "two")


def test_the_index_names_every_heading_with_its_lines_however_many_there_are():
    text = "".join(
        f"## Supplier {n}\n### Terms of supplier {n}\n- Flour costs {n}.\n### Spare {n}\n" for n in range(40)
    )
    lines = index(text).splitlines()
    assert lines[3:6] == ["Supplier 1 5-7", " Terms of supplier 1 6-7: Flour", " Spare 1 8-8"]
    assert len(lines) == 121


@pytest.mark.parametrize("footer", ["*Last edited: 2026-12-23*", "_Updated 2026-12-23_", "最後更新：2026-12-23"])
def test_the_latest_entry_is_a_fact_and_not_code_or_a_footer(footer):
    text = f"## 2026-12-22\n- The mixer was repaired.\n\n```sh\nmake bread\n```\n\n---\n{footer}\n"
    assert index(text).splitlines()[1:] == ["Latest (2026-12-22): The mixer was repaired."]


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("[pined]", "[pinned]"),
        ("[croe]", "[core]"),
        ("[Alwyas]", "[always]"),
        ("[on demnd]", "[on demand]"),
        ("[core: maybe]", "yes, no"),
        ("[importance: 9]", "from 0 to 1"),
        ("[importnce: 0.9]", "[importance: 0.9]"),
        ("[type: rules]", "[type: rule]"),
        ("[pinned", "[pinned]"),
    ],
)
def test_a_mistyped_mark_is_named_with_its_line(typed, hint, caplog):
    (message,) = chosen(f"# Notes\n\n- Gate 4. {typed}\n").mistyped
    assert message.startswith(f"MEMORY.md, line 3: {typed}")
    assert hint in message
    assert message in caplog.text


@pytest.mark.parametrize(
    "line",
    [
        "- [ ] flour, [x] salt",
        "[pined](https://example.org) and ![croe](a.png) and [cor][1] and [[Pined]]",
        "[pined]: https://example.org",
        "`[croe]` and rows[cor] and [^1]",
        "[chore] [code] [TODO] [done] [date] [important] [planned] [score: 5] [data: 3] [2026-01-02] 【重要】",
    ],
)
def test_ordinary_markdown_is_no_mistyped_mark(line):
    assert list(mistyped_marks(line)) == []
