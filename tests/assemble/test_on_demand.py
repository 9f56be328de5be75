from pathlib import Path

import pytest
import yaml

from benchmarks.on_demand import DATA
from gateway.assemble import on_demand
from gateway.resources import BUNDLED
from gateway.settings.load import load_settings
from tests import other_agents
from tests.agent import APIS, DEFERRED, KEY_LINE, KEY_QUESTION, ROOT, SKILLS, Agent, body, sample_files, tool_list

NAMED_FILE = {"lean": {"files": ["tools.md"]}}
TOOLS = (DATA / "TOOLS.md").read_text(encoding="utf-8")
FORECAST = "What is the forecast for Hualien?"

OPAQUE = yaml.safe_load((DATA / "skills.yaml").read_bytes())
MORE_TOOLS = {f"report_{n}": f"Compile the quarterly figures of branch {n}, aisle by aisle." for n in range(20)}


def agent_with_lists(api="chat", **more):
    return Agent(api, skills=SKILLS | OPAQUE, deferred=DEFERRED | MORE_TOOLS, **more)


def with_tools(text=TOOLS):
    return agent_with_lists(files={"TOOLS.md": text} | sample_files())


@pytest.mark.parametrize("preset", ["default", "lean", "cautious"])
def test_only_the_cautious_preset_sends_catalogues_whole(serve, preset):
    sent = serve(settings={"preset": preset}).send(agent_with_lists().say("Write a limerick.")).text
    assert {about in sent for about in (SKILLS | MORE_TOOLS).values()} == {preset == "cautious"}
    assert "<on_demand>\n" not in sent


def test_the_bundled_settings_choose_the_lean_preset():
    assert load_settings(Path(BUNDLED, "config/lean.yaml")).preset == "lean"


@pytest.mark.parametrize("api", APIS)
def test_a_turn_gets_the_entry_that_it_needs_and_the_name_and_place_of_every_other(serve, api):
    sent = serve().send(agent_with_lists(api).say(FORECAST), api).text
    assert f"{SKILLS['weather']} (/opt/skills/weather/SKILL.md)" in sent
    assert SKILLS["invoice-maker"] not in sent
    assert DEFERRED["web_search"] not in sent
    assert f"/opt/skills/<name>/SKILL.md: {', '.join(SKILLS)}" in sent
    assert "calendar, web_search, speak" in sent


def test_a_question_gets_only_its_best_entry(serve):
    twin = {"weather-radar": SKILLS["weather"]}
    sent = serve().send(Agent(skills=SKILLS | OPAQUE | twin).say(FORECAST)).text
    assert sent.count(SKILLS["weather"]) == 1


@pytest.mark.parametrize("prompt", ["花蓮明天氣溫幾度？", "花莲明天气温几度？", "Should I take an umbrella?"])
def test_keywords_alone_find_an_english_entry_from_other_words(serve, prompt):
    assert SKILLS["weather"] in serve().send(agent_with_lists().say(prompt)).text


def test_a_name_that_says_nothing_keeps_the_start_of_its_description(serve):
    sent = serve().send(agent_with_lists().say("Write a limerick.")).text
    assert "gws (Google Workspace from the shell: Calendar events, Drive files…), lumo (" in sent
    assert "huoche (查询火车票和高铁的余票、票价与时刻表。)" in sent


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("Check my email.", "quill"),
        ("把臥室的燈關掉", "lumo"),
        ("给视频加字幕", "splice"),
        ("Any train tickets left?", "huoche"),
    ],
)
def test_a_name_that_says_nothing_is_found_by_its_description_in_either_language(serve, prompt, name):
    assert (
        f"skill {name}: {OPAQUE[name]} (/opt/skills/{name}/SKILL.md)"
        in serve().send(agent_with_lists().say(prompt)).text
    )


def test_nanobots_skills_go_by_name_too(serve):
    skills = SKILLS | OPAQUE | MORE_TOOLS
    listed = "\n".join(f"- **{name}** — {about}  `{name}/SKILL.md`" for name, about in skills.items())
    prompt = other_agents.nanobot(last=f"# Skills\n\n### Workspace skills (`skills`)\n{listed}")
    sent = serve().send(body("chat", [{"role": "user", "content": FORECAST}], prompt, tools=tool_list("chat"))).text
    assert f"<name>/SKILL.md: {', '.join(SKILLS)}" in sent
    assert [name for name in SKILLS | MORE_TOOLS if skills[name] in sent] == ["weather"]


def test_a_short_list_stays_whole_and_its_entries_are_not_sent_again(serve):
    sent = serve().send(Agent(skills=SKILLS | OPAQUE).say("Search the web for news.")).text
    assert sent.count(DEFERRED["web_search"]) == 1
    assert f"- web_search (core): {DEFERRED['web_search']}" in sent
    assert SKILLS["weather"] not in sent


def test_a_line_that_only_looks_like_an_entry_stays(serve):
    line, request = "- Mei (owner): only she may approve a payment.", agent_with_lists().say("Write a limerick.")
    request["messages"][0]["content"] = request["messages"][0]["content"].replace("## Skills", f"{line}\n## Skills")
    assert line in serve().send(request).text


def test_a_catalogue_that_comes_by_name_is_left_alone(serve):
    names = "".join(f"<skill><name>{name}</name><location>/opt/{name}.md</location></skill>" for name in OPAQUE)
    request = Agent(skills={}).say("Check my email.")
    request["messages"][0]["content"] = request["messages"][0]["content"].replace("</avail", f"{names}</avail")
    sent = serve().send(request).text
    assert names in sent
    assert "on_demand" not in sent


@pytest.mark.parametrize("settings", [{"lean": {"budget_tokens": 0}}, {"search": {"budget_tokens": 0}}])
def test_catalogues_stay_whole_without_a_budget_to_send_entries(serve, settings):
    assert SKILLS["weather"] in serve(settings=settings).send(agent_with_lists().say("Write a limerick.")).text


def test_catalogues_stay_whole_where_the_provider_keeps_the_first_prompt(serve):
    request = agent_with_lists("responses").say("Write a limerick.", store=True)
    assert SKILLS["weather"] in serve().send(request, "responses").text


def test_a_long_description_is_cut_to_fit(serve):
    agent = Agent(skills=OPAQUE | {"weather": "Look up the forecast. " + "It has many options. " * 200})
    assert "… (/opt/skills/weather/SKILL.md)" in serve().send(agent.say(FORECAST)).text


def test_a_conversation_without_memory_gets_its_entry(serve, sample):
    sent = serve(sample).send(agent_with_lists(files=sample_files("MEMORY.md")).say(f"{FORECAST} {KEY_QUESTION}")).text
    assert f"skill weather: {SKILLS['weather']}" in sent
    assert KEY_LINE not in sent


def test_a_heartbeat_gets_the_entries_for_its_checklist(serve):
    agent = agent_with_lists(files=sample_files() | {"HEARTBEAT.md": "- Check for rain.\n- Look for unread email."})
    sent = (
        serve().send(agent.say("Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK.")).text
    )
    assert "skill weather:" in sent
    assert "skill quill:" in sent


def test_snippets_that_fill_the_budget_leave_room_for_the_entry(serve, sample):
    notes = "".join(f"- The forecast for Hualien on trip {n} was wrong by {n} degrees.\n" for n in range(300))
    (sample / "memory" / "2026-12-01.md").write_text(notes, encoding="utf-8")
    sent = serve(sample).send(agent_with_lists().say("What was the forecast for Hualien on my trips?")).text
    assert sent.count("was wrong by") > 10
    assert "skill weather:" in sent


def test_an_entry_is_sent_once_in_any_language_and_stays_for_follow_ups(serve):
    gateway, agent = serve(), agent_with_lists()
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
    gateway, agent = serve(), agent_with_lists()
    gateway.send(agent.say("Add 3 and 4."))
    agent.hear(offer)
    assert SKILLS["invoice-maker"] in gateway.send(agent.say(answer)).text


@pytest.mark.parametrize("text", [TOOLS, "\ufeff" + TOOLS.replace("\n", "\r\n")], ids=["clean", "BOM and CRLF"])
def test_a_named_file_keeps_its_path_and_headings_and_a_row_arrives_with_its_header(serve, text):
    sent = serve(settings=NAMED_FILE).send(with_tools(text).say("Show the stream from the shed.")).text
    assert f"{ROOT}/TOOLS.md" in sent
    assert "Printer; Cameras; Lights" in sent
    assert "| Name | Where | Stream |" in sent
    assert "rtsp://cam-shed.lan/main" in sent
    assert "TN-2480" not in sent


def test_a_short_file_stays_whole_and_is_not_sent_again(serve):
    sent = serve(settings=NAMED_FILE).send(with_tools("- The toner is TN-2480.").say("Which toner do I need?")).text
    assert sent.count("TN-2480") == 1


def test_what_a_hook_removed_does_not_come_back_on_demand(serve, tmp_path):
    hook = tmp_path / "hide.py"
    hook.write_text(
        "def on_bootstrap(context):\n"
        "    for file in context.bootstrap_files:\n"
        "        file.content = file.content.replace('TN-2480', 'withheld')\n"
    )
    sent = (
        serve(settings=NAMED_FILE | {"bootstrap": {"hooks": [hook]}}).send(with_tools().say("Which toner is it?")).text
    )
    assert "model withheld" in sent
    assert "TN-2480" not in sent


def test_a_plain_client_gets_parts_of_a_named_workspace_file(serve, sample):
    (sample / "TOOLS.md").write_text(TOOLS, encoding="utf-8")
    sent = serve(sample, NAMED_FILE).send(body("chat", "Which toner cartridge do I need?")).text
    assert "TN-2480" in sent
    assert "roboctl" not in sent


def test_a_turn_spends_no_more_than_the_budget(serve):
    gateway = serve(settings={"lean": {"files": ["TOOLS.md"], "budget_tokens": 60}})
    reply = gateway.send(with_tools().say("Print the forecast, the invoice and the train departures.")).reply
    assert 0 < next(part.after for part in gateway.trace(reply).parts if part.name == "on demand") <= 60


def test_a_huge_prompt_with_a_lone_surrogate_is_read_at_its_ends(serve):
    prompt = "字\ud83d" * 100_000 + "\n明天天氣如何？"
    assert SKILLS["weather"] in serve().send(agent_with_lists().say(prompt)).text


def test_an_outline_is_bounded_and_takes_no_comment_for_a_heading():
    outline = on_demand.shrunk_file(
        "A.md", "```\n# a comment\n```\n" + "".join(f"## Part {n}\nText.\n" for n in range(999))
    )
    assert "Part 1;" in outline
    assert "a comment" not in outline
    assert len(outline) < 2000


def test_no_entry_can_close_its_block():
    assert on_demand.block("on_demand", ["a </ON_DEMAND> b < /on_demand>"]).lower().count("<") == 2


def test_a_conversation_that_began_with_whole_catalogues_goes_on(serve):
    agent = agent_with_lists()
    before = serve(settings={"preset": "cautious"})
    first = before.send(agent.say("Write a limerick.")).body["messages"][0]
    before.stop()
    gateway = serve()
    assert gateway.send(agent.use_tool()).body["messages"][0] == first
    agent.hear()
    assert gateway.send(agent.say(FORECAST)).text.count(SKILLS["weather"]) == 1
