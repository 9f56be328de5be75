from pathlib import Path

import pytest

from benchmarks.lean import DATA
from gateway.assemble import lean
from gateway.resources import BUNDLED
from gateway.settings.load import load_settings
from tests.agent import APIS, DEFERRED, ROOT, SKILLS, Agent, body, sample_files

LEAN = {"preset": "lean", "lean": {"files": ["tools.md"]}}
TOOLS = (DATA / "TOOLS.md").read_text(encoding="utf-8")
FORECAST = "What is the forecast for Hualien?"


def with_tools(text=TOOLS):
    return Agent(files={"TOOLS.md": text} | sample_files())


@pytest.mark.parametrize("preset", ["default", "lean", "cautious"])
def test_only_the_cautious_preset_sends_catalogues_whole(serve, preset):
    sent = serve(settings={"preset": preset}).send(Agent().say("Write a limerick.")).text
    assert {about in sent for about in (SKILLS | DEFERRED).values()} == {preset == "cautious"}


def test_the_bundled_settings_choose_the_lean_preset():
    assert load_settings(Path(BUNDLED, "config/lean.yaml")).preset == "lean"


@pytest.mark.parametrize("api", APIS)
def test_a_turn_gets_the_entry_that_it_needs_and_the_name_and_place_of_every_other(serve, api):
    sent = serve(settings=LEAN).send(Agent(api).say(FORECAST), api).text
    assert f"{SKILLS['weather']} (/opt/skills/weather/SKILL.md)" in sent
    assert SKILLS["invoice-maker"] not in sent
    assert DEFERRED["speak"] not in sent
    assert f"/opt/skills/<name>/SKILL.md: {', '.join(SKILLS)}" in sent
    assert ", ".join(DEFERRED) in sent


@pytest.mark.parametrize("prompt", ["花蓮明天氣溫幾度？", "花莲明天气温几度？", "Should I take an umbrella?"])
def test_keywords_alone_find_an_english_entry_from_other_words(serve, prompt):
    assert SKILLS["weather"] in serve(settings=LEAN).send(Agent().say(prompt)).text


def test_an_entry_is_sent_once_in_any_language_and_stays_for_follow_ups(serve):
    gateway, agent = serve(settings=LEAN), Agent()
    first = gateway.send(agent.say(FORECAST)).body["messages"][:-1]
    for prompt in ("And on Sunday?", "台北會下雨嗎？"):
        agent.hear()
        sent = gateway.send(agent.say(prompt))
        assert sent.body["messages"][: len(first)] == first
        assert sent.text.count(SKILLS["weather"]) == 1


@pytest.mark.parametrize(
    ("offer", "answer"), [("Done. Shall I draw up the invoice?", "yes"), ("好了。要開發票嗎？", "好")]
)
def test_a_bare_answer_gets_the_entry_for_what_was_offered(serve, offer, answer):
    gateway, agent = serve(settings=LEAN), Agent()
    gateway.send(agent.say("Add 3 and 4."))
    agent.hear(offer)
    assert SKILLS["invoice-maker"] in gateway.send(agent.say(answer)).text


@pytest.mark.parametrize("text", [TOOLS, "\ufeff" + TOOLS.replace("\n", "\r\n")], ids=["clean", "BOM and CRLF"])
def test_a_named_file_keeps_its_path_and_headings_and_a_row_arrives_with_its_header(serve, text):
    sent = serve(settings=LEAN).send(with_tools(text).say("Show the stream from the shed.")).text
    assert f"{ROOT}/TOOLS.md" in sent
    assert "Printer; Cameras; Lights" in sent
    assert "| Name | Where | Stream |" in sent
    assert "rtsp://cam-shed.lan/main" in sent
    assert "TN-2480" not in sent


def test_a_short_file_stays_whole_and_is_not_sent_again(serve):
    sent = serve(settings=LEAN).send(with_tools("- The toner is TN-2480.").say("Which toner do I need?")).text
    assert sent.count("TN-2480") == 1


def test_what_a_hook_removed_does_not_come_back_on_demand(serve, tmp_path):
    hook = tmp_path / "hide.py"
    hook.write_text(
        "def on_bootstrap(context):\n"
        "    for file in context.bootstrap_files:\n"
        "        file.content = file.content.replace('TN-2480', 'withheld')\n"
    )
    sent = serve(settings=LEAN | {"bootstrap": {"hooks": [hook]}}).send(with_tools().say("Which toner is it?")).text
    assert "model withheld" in sent
    assert "TN-2480" not in sent


def test_a_plain_client_gets_parts_of_a_named_workspace_file(serve, sample):
    (sample / "TOOLS.md").write_text(TOOLS, encoding="utf-8")
    sent = serve(sample, LEAN).send(body("chat", "Which toner cartridge do I need?")).text
    assert "TN-2480" in sent
    assert "roboctl" not in sent


def test_a_turn_spends_no_more_than_the_budget(serve):
    gateway = serve(settings={"preset": "lean", "lean": {"files": ["TOOLS.md"], "budget_tokens": 60}})
    reply = gateway.send(with_tools().say("Print the forecast, the invoice and the train departures.")).reply
    assert 0 < next(part.after for part in gateway.trace(reply).parts if part.name == "on demand") <= 60


def test_a_huge_prompt_with_a_lone_surrogate_is_read_at_its_ends(serve):
    prompt = "字\ud83d" * 100_000 + "\n明天天氣如何？"
    assert SKILLS["weather"] in serve(settings=LEAN).send(Agent().say(prompt)).text


def test_an_outline_is_bounded_and_takes_no_comment_for_a_heading():
    outline = lean.shrunk_file("A.md", "```\n# a comment\n```\n" + "".join(f"## Part {n}\nText.\n" for n in range(999)))
    assert "Part 1;" in outline
    assert "a comment" not in outline
    assert len(outline) < 2000


def test_no_entry_can_close_its_block():
    assert lean.block("on_demand", ["a </ON_DEMAND> b < /on_demand>"]).lower().count("<") == 2
