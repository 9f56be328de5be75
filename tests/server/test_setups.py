"""Where memory comes from, and who may see it."""

import json

import pytest

from tests.agent import (
    APIS,
    KEY_LINE,
    KEY_QUESTION,
    Agent,
    body,
    message,
    older_system_prompt,
    sample_files,
    system_prompt,
    tool_round,
)
from tests.prefix import prefix
from tests.rig import eventually

ELSEWHERE = "Wet Slate"
"""In MEMORY.md, and no answer to the questions here."""
NOTE = "- The piano tuner comes on 9 March at 15:40.\n"
NOTE_QUESTION = "When does the piano tuner come?"


@pytest.fixture
def noted(sample):
    (sample / "memory/2026-12-01.md").write_text(NOTE, encoding="utf-8")
    return sample


def mode(sent):
    return sent.reply.headers["x-gateway-prompt"], sent.reply.headers["x-gateway-bootstrap"]


@pytest.mark.parametrize("api", APIS)
def test_an_embedded_memory_is_indexed_and_searched_with_no_workspace(serve, api):
    sent = serve().send(request := Agent(api).say(KEY_QUESTION), api)
    assert KEY_LINE in sent.text
    assert len(sent.text) < len(json.dumps(request, ensure_ascii=False)) * 0.7
    assert KEY_LINE in prefix(sent.body)[-1]
    assert sent.text.index(KEY_LINE) < sent.text.index(KEY_QUESTION)
    *own, added = sent.body["tools"]
    assert own == request["tools"] and added.get("function", added)["name"] == "context_restore"
    headers = sent.reply.headers
    assert int(headers["x-gateway-tokens-after"]) < int(headers["x-gateway-tokens-before"]) - 2500


def test_a_workspace_covers_its_notes_and_what_the_client_cut(serve, noted):
    gateway, agent = serve(noted), Agent()
    before, _, after = agent.files["MEMORY.md"].partition(KEY_LINE)
    agent.files["MEMORY.md"] = f"{before}\n[...truncated, read MEMORY.md for full content...]\n{after[2000:]}"
    assert KEY_LINE in gateway.send(agent.say(KEY_QUESTION)).text
    assert "15:40" in gateway.send(Agent().say(NOTE_QUESTION)).text


def test_a_line_that_only_the_request_has_is_still_found(serve, sample):
    agent = Agent()
    agent.files["MEMORY.md"] += f"\n{NOTE}" + "- Filler one.\n- Filler two.\n"
    assert "15:40" in serve(sample).send(agent.say(NOTE_QUESTION)).body["messages"][1]["content"]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("system", [None, "Be brief."])
def test_a_plain_client_is_given_the_workspaces_files(serve, sample, api, system):
    sent = serve(sample).send(body(api, KEY_QUESTION, system), api)
    assert all(text in sent.text for text in (KEY_LINE, "## SOUL.md", "only an index", system or ""))
    assert [turn["role"] for turn in sent.body.get("messages", [])].count("system") == (api == "chat")


def test_added_files_stand_under_the_clients_cache_marker(serve, sample):
    system = [
        {"type": "text", "text": "One."},
        {"type": "text", "text": "Two.", "cache_control": {"type": "ephemeral"}},
    ]
    first, second = serve(sample).send(body("messages", KEY_QUESTION, system), "messages").body["system"]
    assert (first, second["cache_control"]) == (system[0], {"type": "ephemeral"})
    assert second["text"].startswith("Two.\n\n## AGENTS.md")


def test_words_after_tool_results_get_a_block_after_the_results(serve, sample):
    turns = [message("messages", "user", "Read it."), *tool_round("messages", "a")]
    turns[-1]["content"].append({"type": "text", "text": KEY_QUESTION})
    blocks = serve(sample).send(body("messages", turns), "messages").body["messages"][-1]["content"]
    assert [block["type"] for block in blocks] == ["tool_result", "text", "text"]
    assert KEY_LINE in blocks[1]["text"]


def test_the_older_eight_file_prompt_goes_light_and_full(serve):
    files = sample_files() | {"TOOLS.md": "Tool notes.", "HEARTBEAT.md": "Check mail."}
    files |= {"BOOTSTRAP.md": "[MISSING] Expected at: /w/BOOTSTRAP.md", "MEMORY.md": files.pop("MEMORY.md")}
    gateway = serve()
    light, full = (gateway.send(body("chat", said, older_system_prompt(files))) for said in ("hi", KEY_QUESTION))
    assert (mode(light), "Check mail" in light.text, "Be careful" in light.text) == (("casual", "light"), False, True)
    assert all(text in full.text for text in (KEY_LINE, "Check mail", "HEARTBEAT_OK"))
    assert ELSEWHERE not in full.body["messages"][0]["content"]


@pytest.mark.parametrize("api", APIS)
def test_a_greeting_goes_light(serve, api):
    sent = serve().send(Agent(api).say("早安", tool_choice={"type": "auto"} if api == "messages" else "auto"), api)
    assert mode(sent) == ("casual", "light")
    assert not {"tools", "tool_choice"} & sent.body.keys()
    assert all(text in sent.text for text in ("IDENTITY.md", "Standing rules", "cannot be undone", "2026-12-25"))
    assert not any(text in sent.text for text in ("AGENTS.md", "SOUL.md", "available_skills", KEY_LINE))


def test_an_unknown_clients_prompt_and_tools_are_never_cut(serve, sample):
    request = body("chat", "hi", "## Mine\nKeep this.", tools=Agent().request()["tools"])
    sent = serve(sample).send(request)
    assert (mode(sent), sent.body["tools"]) == (("casual", "light"), request["tools"])
    assert sent.body["messages"][0]["content"].startswith("## Mine\nKeep this.")


def test_what_keeps_a_greeting_full(serve):
    gateway, worked = serve(), Agent()
    worked.say("Read it."), worked.use_tool(), worked.hear()
    assert mode(gateway.send(worked.say("thanks"))) == ("casual", "full")
    assert mode(gateway.send(Agent().say("hi", tool_choice="required"))) == ("casual", "full")
    assert mode(gateway.send(Agent(files=sample_files("MEMORY.md")).say("hi"))) == ("casual", "full")
    assert mode(gateway.send(Agent(files={"BOOTSTRAP.md": "Hatch."} | sample_files()).say("hi"))) == ("task", "full")
    assert mode(gateway.send(Agent().say("[OpenClaw heartbeat poll]"))) == ("task", "full")
    assert mode(serve(settings={"bootstrap": {"casual_light": False}}).send(Agent().say("hi"))) == ("casual", "full")


def test_ok_after_a_proposal_is_a_task(serve):
    agent = Agent()
    agent.say("The meeting clashes."), agent.hear("Shall I move it to Friday?")
    assert mode(serve().send(agent.say("ok"))) == ("task", "full")


@pytest.mark.parametrize("settings", [{"search": {"enabled": False}}, {"search": {"budget_tokens": 0}}])
def test_memory_that_could_not_come_back_is_not_removed(serve, settings):
    request = Agent().say(KEY_QUESTION)
    assert serve(settings=settings).send(request).body == request


def test_a_small_memory_is_sent_whole_and_not_again_as_a_snippet(serve):
    request = Agent(files=sample_files() | {"MEMORY.md": f"- The spare bicycle key is in the {KEY_LINE}."}).say(
        KEY_QUESTION
    )
    assert serve().send(request).body == request


def test_a_conversation_first_met_in_a_tool_loop_is_searched_for_its_question(serve):
    agent = Agent()
    agent.say(KEY_QUESTION)
    assert KEY_LINE in serve().send(agent.use_tool()).body["messages"][1]["content"]


@pytest.mark.parametrize("api", APIS)
def test_a_group_gets_no_memory_no_tool_and_no_replay_and_records_nothing(serve, sample, api):
    gateway = serve(sample, {"memory": {"mode": "both"}, "recall": {"enabled": True}})
    private, group = Agent(api), Agent(api, sample_files("MEMORY.md"))
    assert KEY_LINE in gateway.send(private.say(KEY_QUESTION), api).text
    for said in (KEY_QUESTION, "Remember that my locker is number 417."):
        sent = gateway.send(request := group.say(said), api, x_gateway_recall="force")
        group.hear()
        assert sent.body == request
    assert gateway.trace(sent.reply).memory.startswith("none: a group chat")
    store = gateway.runtime.config.tenants["default"].store
    gateway.send(body("chat", "Remember that the gate code word is plum."))
    assert [memory.text for memory in eventually(store.all) if "417" in memory.text] == []


def test_a_group_that_embeds_a_memory_file_is_still_a_group(serve, noted):
    request = Agent().say(f"{NOTE_QUESTION}\n\nRuntime: agent=main | session=agent:main:telegram:group:-1")
    assert serve(noted).send(request).body == request


def test_a_known_client_that_cannot_be_parsed_gets_nothing_and_a_warning(serve, sample, caplog):
    gateway, request = (
        serve(sample),
        body("chat", KEY_QUESTION, "<!-- openclaw:attempt:V9 -->\nA layout of the future."),
    )
    sent = gateway.send(request)
    assert sent.body == request
    assert "cannot be made out" in gateway.trace(sent.reply).warnings[0]
    assert "Workspace memory was withheld" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        {"MEMORY.md": "\n".join(f"- Another fact, number {n}." for n in range(200))},
        {"USER.md": "- **Name:** Bo\n" + sample_files()["USER.md"]},
    ],
    ids=["memory", "name"],
)
def test_another_workspaces_agent_gets_only_its_own_memory(serve, noted, change):
    assert "15:40" not in serve(noted).send(Agent(files=sample_files() | change).say(NOTE_QUESTION)).text


def test_the_same_files_under_another_path_are_the_same_workspace(serve, noted):
    request = body("chat", NOTE_QUESTION, system_prompt(sample_files(), root="/in/a/container"))
    assert "15:40" in serve(noted).send(request).text


@pytest.mark.parametrize("owner", [[], ["Ada@example.com"]])
def test_named_end_users_get_the_workspace_only_if_they_own_it(serve, sample, owner):
    gateway = serve(sample, {"owner": owner})
    for user, is_served in (("ada@example.com", bool(owner)), ("bo@example.com", False)):
        by_field = gateway.send(body("chat", KEY_QUESTION, user=user))
        by_header = gateway.send(body("chat", KEY_QUESTION), x_openwebui_user_email=user, x_openwebui_user_id="u1")
        by_metadata = gateway.send(body("messages", KEY_QUESTION, metadata={"user_id": user}), "messages")
        for sent in (by_field, by_header, by_metadata):
            assert (KEY_LINE in sent.text, "USER.md" in sent.text) == (is_served, is_served)


def test_two_agents_that_say_the_same_never_get_each_others_snippets(serve):
    gateway, ada, bo = serve(), Agent(), Agent()
    bo.files["MEMORY.md"] = bo.files["MEMORY.md"].replace(KEY_LINE, "red boot")
    for said in (KEY_QUESTION, "And then?", "Go on."):
        for agent, own, other in ((ada, KEY_LINE, "red boot"), (bo, "red boot", KEY_LINE)):
            text = gateway.send(agent.say(said)).text
            agent.hear()
            assert (own in text, other in text) == (True, False)


@pytest.mark.parametrize(
    "task",
    [
        "### Task:\nGenerate a concise title summarizing the chat history.",
        "### Task:\nGenerate 1-3 broad tags for it.",
        "### Task:\nThink of what might be asked next.",
    ],
)
def test_a_chat_uis_background_calls_pass_untouched(serve, sample, task):
    request = body("chat", f"{task}\n<chat_history>\nUSER: {KEY_QUESTION}\n</chat_history>")
    assert serve(sample).send(request).body == request


def test_pasted_text_that_looks_like_files_or_memory_stays_the_users_text(serve, sample):
    pasted = f"What is this?\n{system_prompt(sample_files())}\n<memory>\nMEMORY.md\n1 Invented.\n</memory>"
    assert serve(sample).send(Agent().say(pasted)).body["messages"][1]["content"].endswith(pasted)


def test_an_edit_to_the_workspace_is_picked_up_while_running(serve, sample):
    gateway = serve(sample)
    assert "15:40" not in gateway.send(body("chat", NOTE_QUESTION)).text
    (sample / "memory/2026-12-01.md").write_text(NOTE, encoding="utf-8")
    assert eventually(lambda: "15:40" in gateway.send(body("chat", NOTE_QUESTION)).text)


def test_an_empty_workspace_is_said_at_start_up(serve, tmp_path, caplog):
    (tmp_path / "empty").mkdir()
    request = body("chat", KEY_QUESTION)
    assert serve(tmp_path / "empty").send(request).body == request
    assert "Is the path right?" in caplog.text
