"""What the search pass sends beyond a direct answer. No embedding model is used, so this is the least that it does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway import tokens
from gateway.memory.index import features as tags
from gateway.memory.index.question import read_question
from tests.agent import body, message, sample_files, system_prompt
from tests.assemble.test_search_pass import NOW, corpus_of, search

MEMORY = """\
# MEMORY.md
## 👤 About Noor (updated 2026-03-01)
- Runs a bakery in Ghent.
- Born in 1988.
## Shorthand
- "ship it" means push the branch and open a pull request.
- 「老规矩」指两箱低筋粉。
## Contacts
- **Wim Claes** - delivers on Mondays.
- The spare key is with the florist.
- 妹妹的护照放在保险柜。
- 孙倩：负责送货。
## Server
- 9 cron jobs are running, which is the limit.
- Restarting the oven controller wipes its timers.
## Active projects
### Webshop
- Checkout is half built.
### Second van
- Waiting for a quote.
## Fixed costs
| Item | Euro |
|---|---|
| Lease | 900 |
| Electricity | 410 |
| Laundry | 55 |
## Misc
- [ ] Descale the steamer by 12 January
- [x] Repaint the sign
- [ ] 给会计寄发票
- The restaurant inspector liked the cellar.
- The acountant is called Lotte.
- The beagle next door barks.
"""
FILES = {
    "MEMORY.md": MEMORY,
    "memory/2026-01-20.md": "- Snow closed the shop.",
    "memory/2026-12-15.md": "- Tried a rye starter.\n- The permit must be filed by Jan 8.",
    "memory/2026-12-19.md": "- Sold out of stollen.",
    "memory/2026-12-24.md": "- Closed at noon.",
}


@pytest.mark.parametrize(
    ("prompt", "wanted", "unwanted"),
    [
        ("Summarise last week", ["rye", "permit", "stollen"], "noon"),
        ("總結一下上週", ["rye", "permit", "stollen"], "noon"),
        ("a rundown of the previous week", ["rye", "stollen"], "noon"),
        ("總結上一周", ["rye", "stollen"], "noon"),
        ("過去半個月幹了啥", ["rye", "stollen", "noon"], "Snow"),
        ("summarise the week of Dec 14", ["rye", "stollen"], "Snow"),
        ("recap everything since 14 December", ["rye", "stollen", "noon"], "Snow"),
        ("recap from 14 December to 20 December", ["rye", "stollen"], "Snow"),
        ("recap yesterday", ["noon"], "Snow"),
        ("anything due in January?", ["Descale", "permit"], "Repaint"),
        ("一月有什么安排", ["Descale", "permit"], "Snow"),
        ("show my todos", ["Descale", "寄发票"], "Repaint"),
        ("還有什麼沒做？", ["Descale", "寄发票"], "Repaint"),
        ("What do you know about me?", ["Ghent", "1988", "Checkout"], "Snow"),
        ("你了解我多少", ["Ghent", "1988"], "Snow"),
        ("what am I working on", ["Checkout", "quote"], "Snow"),
        ("Total up the fixed costs", ["900", "410", "55"], "Snow"),
        ("Is electricity my biggest bill?", ["900", "410", "55"], "Snow"),
    ],
)
def test_a_broad_request_gets_whole_units(prompt, wanted, unwanted):
    block = search(prompt, FILES, 1000).block
    assert [text for text in wanted if text not in block] == [] and unwanted not in block


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("ship it", "pull request"),
        ("Looks fine, SHIP IT!", "pull request"),
        ("按老規矩下單", "低筋粉"),
        ("text wim a thank-you poem", "Mondays"),
        ("給孫倩寫張賀卡", "送货"),
        ("Sketch a logo for the webshop", "Checkout"),
    ],
)
def test_what_a_prompt_names_is_sent_whatever_the_gate_says(prompt, wanted):
    assert wanted in search(prompt, FILES, settings={"threshold": 1}).block


@pytest.mark.parametrize(
    "prompt",
    [
        "why didn't that work? I changed nothing",
        "ok, open the second one and send it to me",
        "Can you check if my last message went through?",
        "这个任务先放一下，我等会再看",
        "检查一下文件，有问题告诉我",
    ],
)
def test_sharing_common_words_with_a_note_is_no_reason_to_send_it(prompt):
    notes = """## Work
- Never send the last order without a second check.
- The message from Ivo said "open".
## 任务
- 检查文件有没有问题。
"""
    assert search(prompt, {"MEMORY.md": notes}).block == ""


OPEN_ITEMS = {
    "memory/2026-12-14.md": "## Oven\n- Swapped the seal.\n### Next steps\n- Order a spare fan",
    "memory/2026-12-16.md": "Waiting on a quote.\n\n- Follow-ups:\n  - Chase the glazier\n- ✅ Paid, was pending",
    "memory/2026-12-18.md": "- 对完了账。\n- 待处理：寄发票",
}


@pytest.mark.parametrize(
    "prompt", ["what is still open?", "list the loose ends for Wim's handover", "把待辦按輕重排一下"]
)
def test_open_items_are_found_however_an_agent_wrote_them(prompt):
    block = search(prompt, OPEN_ITEMS, 1000).block
    assert [text for text in ("spare fan", "quote", "glazier", "寄发票") if text not in block] == []
    assert "Paid" not in block


@pytest.mark.parametrize(
    "prompt", ["what did I do last week?", "draft a recap of last week for Wim", "根据上周写份周报"]
)
def test_a_week_that_does_not_fit_gives_the_opening_of_every_section(prompt):
    def section(name):
        details = "".join(f"- Step {n} of {name}.\n" for n in range(12))
        return f"## {name}\nSpent some hours on the {name}, and wrote down each of the steps below.\n{details}"

    files = {f"memory/2026-12-{day}.md": section(f"oven{day}") + section(f"van{day}") for day in range(14, 19)}
    assert search(prompt, files, 600).block.count("Spent some hours") == 10


def test_each_sentence_of_a_scheduled_job_is_searched():
    job = (
        "Check the oven controller. " + "Then think it over with care, and be brief. " * 5 + "Look at the cellar. Done?"
    )
    block = search(job, FILES, is_scheduled=True).block
    assert "wipes its timers" in block and "liked the cellar" in block


def test_a_job_far_down_a_checklist_is_searched():
    checklist = (*["Keep this file small."] * 10, "Is the oven controller up?")
    assert "wipes its timers" in search("[heartbeat]", FILES, checklist=checklist, is_scheduled=True).block


def test_a_heading_that_every_note_has_names_nothing():
    files = {f"memory/2026-03-{day:02}.md": f"- Baked.\n## Weather\n- Sky {day}." for day in range(1, 20)}
    assert not search("Explain weather fronts", files, settings={"threshold": 1}).block


@pytest.mark.parametrize("reply", ["yes", "ok", "Sure, go ahead", "do it", "好", "好的，麻煩了"])
def test_a_bare_yes_is_searched_with_the_offer_at_the_end_of_the_reply(reply):
    offer = "There are a few things that could cause that. " * 12 + "Shall I restart the oven controller?"
    assert "wipes its timers" in search(reply, FILES, earlier=("It is acting up.", offer)).block
    assert not search(reply, FILES).block


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("备用钥匙在谁那里？", "florist"),
        ("備用鑰匙在誰那裡？", "florist"),
        ("Where is my sister's passport?", "保险柜"),
        ("What did the resturant inpsector think?", "cellar"),
        ("Who is my accountant?", "Lotte"),
    ],
)
def test_another_language_or_a_typo_finds_the_note(prompt, wanted):
    assert wanted in search(prompt, FILES).snippets[0].chunk.text


@pytest.mark.parametrize("prompt", ["Which painters did you recommend?", "你給我推薦過哪些畫家？"])
def test_a_question_about_an_earlier_conversation_counts_as_personal(prompt):
    assert read_question(prompt, NOW.date()).is_personal


def test_a_month_is_the_coming_one_only_when_the_prompt_looks_ahead():
    assert "Snow" in search("What did I do in January?", FILES, 1000).block
    assert "Snow" not in search("What is due in January?", FILES, 1000).block


def test_a_general_word_finds_a_particular_one():
    files = {"MEMORY.md": "- Lease is due.\n- Started on the cello.\n- The van is blue."}
    assert "cello" in search("Which instrument is mine?", files).snippets[0].chunk.text


def test_a_speaker_in_lower_case_is_known_and_chatter_ranks_last():
    turns = ["ana: haha wow", "ana: got a flat in porto", "Ben: lol", "Ben: i got a flat too", "Ben: ok", "ana: yay"]
    found = search("What did Ana get?", {"log.md": "".join(f"- {turn}\n" for turn in turns)})
    assert found.snippets[0].chunk.text == "ana: got a flat in porto"


def test_matching_notes_fill_the_budget_however_small_the_memory():
    files = {"memory/log.md": "".join(f"- Loaf trial {n} rose well.\n- Swept up.\n" for n in range(90))}
    assert tokens.count(search("How did my loaf trials go?", files, 700).block) > 650


def test_lines_in_the_system_prompt_take_none_of_the_budget():
    corpus = corpus_of({"MEMORY.md": "".join(f"- [ ] Fix shelf {n}\n" for n in range(20))})
    shown = frozenset(snippet.chunk.key for snippet in search("my todos", corpus, 100).snippets)
    assert not search("my todos", corpus, 100, exclude=shown).block
    assert "Fix shelf" in search("my todos", corpus, 100, exclude=shown, in_prefix=shown).block


@pytest.mark.parametrize("is_embedded", [True, False])
def test_a_heartbeat_is_searched_with_its_checklist(serve, sample, is_embedded):
    (sample / "memory" / "2026-03-02.md").write_text("- The greenhouse humidity sensor reads ten points high.\n")
    checklist = "# Checks\n- Check the greenhouse humidity sensor\n"
    (sample / "HEARTBEAT.md").write_text(checklist)
    files = sample_files() | {"HEARTBEAT.md": checklist}
    if not is_embedded:
        del files["HEARTBEAT.md"]
    gateway = serve(sample, {"search": {"meaning": False}})
    request = body("chat", [message("chat", "user", "[OpenClaw heartbeat poll]")], system_prompt(files))
    assert "ten points high" in str(gateway.send(request))


@given(
    st.sampled_from(['"{}" means go', "「{}」指出发", "**{}** - the usual", "| {} | 3 |"]),
    st.lists(st.sampled_from(["ship", "Kiln", "老規矩", "下单", "v2"]), min_size=1, max_size=2),
    st.sampled_from([str.upper, str.lower]),
)
def test_any_phrase_that_a_note_defines_is_recognised_in_a_prompt(layout, words, case):
    phrase = " ".join(words)
    index = corpus_of({"MEMORY.md": f"- {layout.format(phrase)}"}).snapshot.index
    assert index.among(tags.phrases(case(f"Fine, {phrase}!")))


@given(st.text('ab "“」|*-[]x月12/（ ', max_size=60), st.text("ab 月12/.上周?", max_size=30), st.integers(0, 200))
@pytest.mark.slow
def test_any_note_and_prompt_stay_within_the_budget(note, prompt, budget):
    found = search(prompt, FILES | {"memory/odd.md": f"## {note}\n- {note}"}, budget)
    assert not found.block or tokens.count(found.block) <= budget


@pytest.mark.parametrize(
    ("text", "asks"), [("我会不会游泳", True), ("我喜歡不喜歡辣", True), ("我不会游泳", False), ("不不不", False)]
)
def test_a_repeated_chinese_verb_makes_a_question(text, asks):
    assert read_question(text, NOW.date()).asks is asks


@pytest.mark.parametrize("title", ["MEMORY.md - Long-Term Memory", "🧠 MEMORY.md — 長期記憶", "Memory (notes)"])
def test_a_generic_title_is_neither_searched_nor_shown(title):
    files = {"MEMORY.md": f"# {title}\n## Home\n- The spare key is with the florist.\n"}
    assert "\nMEMORY.md > Home\n" in search("Who has my spare key?", files).block
    assert search("How does long-term memory work? 长期记忆", files).block == ""
