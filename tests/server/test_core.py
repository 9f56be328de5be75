"""The core, as a model receives it."""

import pytest

from gateway import tokens
from gateway.memory.api import Memories
from gateway.memory.core import selection
from gateway.memory.core.condense import document_of
from gateway.memory.index.judge import Judgement
from gateway.resources import BUNDLED
from tests.agent import APIS, Agent, body, sample_files
from tests.rig import eventually

LOG = "## Deliveries\n" + "".join(
    f"- 2026-03-{n % 28 + 1:02}: Order {n} of rye came on pallet {n}.\n" for n in range(90)
)
RULE = "## Shop website\n- **Comments:** Always keep them closed."
MEMORY = f"# MEMORY.md\n\n{RULE}\n\n{LOG}"
TASK = "What is the capital of Peru?"


def agent(memory=MEMORY, api="chat"):
    return Agent(api, sample_files() | {"MEMORY.md": memory.strip()})


def prompt_of(sent):
    return sent.body["messages"][0]["content"]


def profile(count):
    return "## About me\n" + "".join(f"- I am a baker, and I live in flat {n} in Utrecht.\n" for n in range(count))


def judge_by_meaning(monkeypatch, words):
    """Stands in for a model that has finished loading, and takes only the lines with these words for profile."""

    def judged(text, *_):
        kept, rejected = Judgement(0.6, "profile", True), Judgement(0.1, "reference", True)
        return [kept if words in chunk.text else rejected for chunk in document_of(text).chunks]

    monkeypatch.setattr(selection, "ready_encoder", lambda corpora: type("Model", (), {"name": words}))
    monkeypatch.setattr(selection, "judged", judged)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("prompt", [TASK, "[cron:7 digest] Send the digest."])
def test_tasks_and_scheduled_turns_carry_a_rule_under_its_heading(serve, api, prompt):
    sent = serve().send(agent(api=api).say(prompt), api)
    assert RULE.replace("\n", "\\n") in sent.text
    assert "pallet 40" not in sent.text


def test_rules_of_many_shapes_added_to_a_real_file_go_with_a_task_and_promoted_chat_does_not(serve):
    added = [
        "- **语言**：平时默认说中文",
        '- Avoid the word "synergy".',
        "- All outgoing mail must be approved by Noor first.",
        "- Do *not* post on her behalf.",
        "- **Health:** Asthma (since 2019)",
        "## 🔒 Safety Rules (2026-03-01)\n- Payments need a yes from Noor",
        "## 操作安全规则\n- 付款要店长批准",
        "## Bakery website\n- **Reviews:** Always switch them off.",
    ]
    chat = "- - Candidate: Assistant: Build is running. Don't close the laptop. [score=0.842 recalls=3]"
    memory = "\n".join([sample_files()["MEMORY.md"], *added, chat])
    sent = prompt_of(serve().send(agent(memory).say(TASK)))
    assert [line for line in added if line not in sent] == []
    assert chat not in sent


@pytest.mark.parametrize("memory", [MEMORY + profile(2), profile(200) + LOG[:900]], ids=["replaced", "whole"])
def test_a_conversation_keeps_its_prefix_when_the_model_finishes_loading(serve, monkeypatch, memory):
    gateway, talk = serve(), agent(memory)
    first = prompt_of(gateway.send(talk.say(TASK)))
    judge_by_meaning(monkeypatch, "flat 1 ")
    talk.hear()
    later = gateway.send(talk.say("And that of Chile?"))
    assert prompt_of(later) == first
    assert "standing_rules" not in later.text
    assert "flat 0 " in first
    assert "flat 0 " not in prompt_of(gateway.send(agent(memory).say("And that of Chad?")))


def test_a_rule_written_later_arrives_with_a_turn_and_with_its_heading(serve):
    gateway, talk = serve(), agent()
    first = prompt_of(gateway.send(talk.say(TASK)))
    talk.hear()
    talk.files["MEMORY.md"] += "\n## Van\n- Never leave it unlocked."
    later = gateway.send(talk.say("And that of Chile?"))
    assert prompt_of(later) == first
    assert "- Van: Never leave it unlocked." in later.text


@pytest.mark.parametrize("marker", ["-", "1."])
@pytest.mark.parametrize("hook", ["index_memory", "drop_memory"])
def test_a_profile_line_reaches_the_model_once_whether_or_not_the_prefix_has_it(serve, monkeypatch, hook, marker):
    judge_by_meaning(monkeypatch, "unicycle")
    gateway = serve(settings={"bootstrap": {"hooks": [hook]}})
    sent = gateway.send(agent(f"## About me\n{marker} I ride a unicycle.\n{MEMORY}").say("Who rides a unicycle?"))
    assert sent.text.count("I ride a unicycle.") == 1
    assert ("I ride" in prompt_of(sent)) == (hook == "index_memory")
    assert RULE in prompt_of(sent)


def test_the_default_cap_cuts_only_profile_lines_which_stay_findable(serve, monkeypatch):
    judge_by_meaning(monkeypatch, "baker")
    gateway = serve()
    sent = gateway.send(agent(profile(180) + MEMORY).say("Do I live in flat 177 in Utrecht?"))
    assert RULE in prompt_of(sent)
    assert "Left out for length" in prompt_of(sent)
    assert "I live in flat 177 in Utrecht." in sent.text
    assert "flat 177" not in prompt_of(sent)
    assert "core_tokens leaves" in gateway.trace(sent.reply).notes[0]


def test_without_the_model_the_default_cap_cuts_nothing(serve):
    sent = prompt_of(serve().send(agent(profile(180) + MEMORY).say(TASK)))
    assert all(f"flat {n} " in sent for n in range(180))
    assert "pallet 60." not in sent


def test_a_file_that_is_nearly_all_core_goes_whole(serve):
    memory = profile(400) + MEMORY
    assert memory.strip() in prompt_of(serve().send(agent(memory).say(TASK)))


@pytest.mark.parametrize("memory", ["", "- Gate 4.", "".join(f"- Never use oven {n} for fish.\n" for n in range(300))])
def test_an_empty_a_small_and_an_all_rules_file_go_as_they_came(serve, memory):
    request = agent(memory).say(TASK)
    assert prompt_of(serve().send(request)) == request["messages"][0]["content"]


def test_a_file_without_headings_gets_a_core(serve):
    sent = prompt_of(serve().send(agent("Never guess a price.\n" + LOG.partition("\n")[2]).say(TASK)))
    assert "\n\nNever guess a price.\n\nSections and lines:\nNotes 2-91" in sent


@pytest.mark.parametrize("hooks", [["index_memory"], []])
@pytest.mark.slow
def test_rules_that_the_client_cut_from_a_huge_file_come_from_the_workspace(serve, sample, hooks):
    orders = "".join(f"- 2026-03-02: Order {n} of rye came on pallet {n} at the side gate.\n" for n in range(3000))
    whole = f"## Deliveries\n{orders}\n{RULE}\n"
    assert len(whole) > 200_000
    (sample / "MEMORY.md").write_text(whole, encoding="utf-8")
    gateway = serve(sample, {"bootstrap": {"hooks": hooks, "hook_seconds": 60}})
    sent = prompt_of(gateway.send(agent(whole[:20_000] + "\n[...truncated, read MEMORY.md...]").say(TASK)))
    assert RULE in sent
    assert ("Shop website 3003-3004" in sent) == bool(hooks)
    assert "pallet 2000 " not in sent


def test_a_section_that_an_earlier_hook_hides_is_not_in_the_core(serve):
    hooks = [str(BUNDLED / "hooks/examples/hide_sections.py"), "index_memory"]
    gateway = serve(settings={"bootstrap": {"hooks": hooks, "options": {"hide_sections": {"headings": ["Van"]}}}})
    sent = gateway.send(agent(f"{MEMORY}## Van\n- Never lend it.").say(TASK))
    assert RULE in prompt_of(sent)
    assert "Never lend it" not in sent.text


def test_ten_long_pins_go_with_a_task_and_a_greeting_says_which_it_lacks(serve, sample):
    words = "the spare parts for the old mixer are in a green crate behind the flour bins in the"
    pins = [Memories(sample).add(f"{name}: {words} {name} room", pinned=True).text for name in "ABCDEFGHIJ"]
    gateway = serve(sample, {"bootstrap": {"rules_tokens": 200}})
    task = prompt_of(gateway.send(body("chat", TASK)))
    assert all(pin in task for pin in pins)
    greeting = gateway.send(Agent().say("hi"))
    assert "left out of this short turn" in greeting.text
    assert "rules_tokens leaves" in gateway.trace(greeting.reply).notes[0]
    assert tokens.count(prompt_of(greeting)) < 600


def test_a_phrase_in_the_settings_that_names_nothing_is_logged_with_its_line(serve, sample, caplog):
    gateway = serve(sample, {"bootstrap": {"core_always": ["Famly"]}})
    eventually(lambda: f"{gateway.config}, line 1: item 1 of bootstrap.core_always" in caplog.text)
    assert "Did you mean “Family”?" in caplog.text
