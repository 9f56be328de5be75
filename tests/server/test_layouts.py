"""An agent whose layout changes loses some savings at most, and the gateway says so."""

import json
import shutil
from random import Random

import pytest

from benchmarks import layouts
from tests import other_agents
from tests.agent import (
    CARRIER,
    KEY_LINE,
    KEY_QUESTION,
    Agent,
    body,
    older_system_prompt,
    sample_files,
    system_prompt,
    tool_list,
)

FILES = sample_files()
NOTE_QUESTION, NOTE = "When does the piano tuner come?", "- The piano tuner comes at 15:40.\n"
PROMPTS = {
    "openclaw": system_prompt(FILES),
    "older openclaw": older_system_prompt(FILES),
    "nanobot": other_agents.nanobot(),
    "nanobot 0.5": other_agents.nanobot_05(),
    "hermes": other_agents.hermes(),
}


@pytest.fixture
def noted(sample):
    (sample / "memory" / "2026-12-22.md").write_text(NOTE, encoding="utf-8")
    return sample


def framed(files, frame="=== {name} ===\n{text}"):
    return "You are Pip.\n\n" + "\n\n".join(frame.format(name=name, text=text) for name, text in files.items())


def as_agent(name, system=PROMPTS["openclaw"]):
    return body("chat", f"{NOTE_QUESTION}\n\nRuntime: agent={name} | host=box", system)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "api"),
    [*((name, "chat") for name in PROMPTS), ("openclaw", "responses"), ("openclaw", "messages")],
)
def test_no_variation_gets_a_file_twice_or_memory_that_it_did_not_embed_or_a_higher_bill(name, api):
    original = layouts.Original.of(api, body(api, "hi", PROMPTS[name], tools=tool_list(api)))
    with layouts.serving(original) as config:
        for seed in range(8):  # benchmarks.layouts tries many more, in CI
            variation = layouts.varied(original, Random(f"{name} {api} {seed}"))
            assert list(layouts.faults(config, variation, f"key {seed}")) == [], seed


def test_an_unknown_agents_memory_is_replaced_where_it_stands_and_the_trace_says_what_it_costs(serve, noted):
    gateway, system = serve(noted), framed(FILES) + "\n\n=== End ===\nBe brief."
    sent = gateway.send(body("chat", NOTE_QUESTION, system))
    forwarded = sent.body["messages"][0]["content"]
    assert forwarded.startswith(system.partition(FILES["MEMORY.md"])[0])
    assert forwarded.endswith("\n\n=== End ===\nBe brief.")
    assert KEY_LINE not in forwarded
    assert "15:40" in sent.text
    assert "found by their content: small talk is sent" in gateway.trace(sent.reply).warnings[0]


@pytest.mark.parametrize(
    "system",
    [
        framed(sample_files("MEMORY.md")),
        framed({"SOUL.md": FILES["SOUL.md"]}),
        json.dumps(FILES),
        framed({name: "> " + text.replace("\n", "\n> ") for name, text in FILES.items()}),
        other_agents.nanobot_05(temporary=True),
        other_agents.nanobot_05(temporary=True).replace("This is a temporary session.", "Keep nothing."),
    ],
    ids=["no memory", "one file", "as JSON", "quoted", "temporary", "temporary, reworded"],
)
def test_a_request_whose_memory_is_left_out_or_cannot_be_cut_out_is_forwarded_as_it_came(serve, noted, system):
    request = body("chat", NOTE_QUESTION, system)
    assert serve(noted).send(request).body == request


def test_a_file_that_the_user_pastes_stays_the_users_text(serve, noted):
    pasted = f"{FILES['SOUL.md']}\n\n{NOTE_QUESTION}"
    system, turn = serve(noted).send(body("chat", pasted)).body["messages"]
    assert turn["content"].endswith(pasted)
    assert FILES["USER.md"] in system["content"]


def test_a_tiny_file_in_a_plain_clients_prompt_is_not_added_again_and_costs_it_no_memory(serve, noted):
    (noted / "SOUL.md").write_text("You are a helpful assistant.\n", encoding="utf-8")
    sent = serve(noted).send(body("chat", NOTE_QUESTION, "You are a helpful assistant."))
    assert sent.text.count("You are a helpful assistant.") == 1
    assert "15:40" in sent.text


def test_a_section_just_added_to_the_requests_memory_still_arrives(serve, sample):
    agent = Agent(files=FILES | {"MEMORY.md": f"{FILES['MEMORY.md']}\n\n## Music\n{NOTE}"})
    assert serve(sample).send(agent.say(NOTE_QUESTION)).text.count("15:40") == 1


def test_nanobots_memory_without_a_header_is_replaced_with_no_workspace(serve):
    sent = serve().send(body("chat", KEY_QUESTION, PROMPTS["nanobot 0.5"]))
    system, turn = (message["content"] for message in sent.body["messages"])
    assert (KEY_LINE in system, KEY_LINE in turn, system.count("CLIENT TEXT")) == (False, True, 2)


@pytest.mark.parametrize("system", [PROMPTS["openclaw"], framed(FILES), "You are Pip."], ids=["known", "new", "bare"])
def test_another_agent_gets_no_notes_however_alike_its_files(serve, noted, system):
    gateway = serve(noted)
    sent = gateway.send(as_agent("shop", system))
    assert "15:40" not in sent.text
    assert gateway.trace(sent.reply).warnings or sent.body == as_agent("shop", system)
    assert "15:40" in gateway.send(as_agent("main")).text


def test_a_copied_agent_that_gives_no_id_and_has_an_empty_memory_gets_no_notes(serve, noted):
    assert "15:40" not in serve(noted).send(Agent(files=FILES | {"MEMORY.md": "# Memory"}).say(NOTE_QUESTION)).text


def test_an_only_agent_keeps_its_workspace_under_any_name(serve, noted, tmp_path):
    assert "15:40" in serve(noted).send(as_agent("pip", system_prompt(FILES, root=str(noted)))).text
    assert "15:40" in serve(shutil.copytree(noted, tmp_path / "workspace-pip")).send(as_agent("pip")).text
    listed = serve(noted, {"agent_ids": ["Pip"]})
    assert "15:40" in listed.send(as_agent("pip")).text
    assert "15:40" not in listed.send(as_agent("main")).text


def test_the_main_agent_does_not_get_the_workspace_next_to_its_own(serve, noted):
    request = as_agent("main", system_prompt(FILES, root=str(noted.with_name("workspace"))))
    assert "15:40" not in serve(noted).send(request).text


def test_an_unnamed_sender_may_be_made_a_guest(serve, noted):
    gateway = serve(noted, {"unnamed_sender": "guest", "owner": ["7"]})
    assert "15:40" not in gateway.send(body("chat", NOTE_QUESTION, PROMPTS["nanobot 0.5"])).text
    assert KEY_LINE in gateway.send(body("chat", KEY_QUESTION, PROMPTS["nanobot 0.5"])).text
    assert "15:40" in gateway.send(body("chat", NOTE_QUESTION, PROMPTS["nanobot 0.5"], user="7")).text


@pytest.mark.parametrize(("carrier", "is_reported"), [(CARRIER, False), ("<state>\nIdle.\n</state>", True)])
def test_conversations_that_stop_continuing_are_reported(serve, carrier, is_reported):
    gateway, agent = serve(), Agent()
    for number in range(4):
        request = agent.say(f"Do step {number}.")
        request["messages"][-1]["content"] = carrier
        trace = gateway.trace(gateway.post(request))
        agent.hear(f"Step {number} is done.")
    assert any("do not continue from one request to the next" in each for each in trace.warnings) == is_reported
