"""A change to memory, made anywhere, reaches conversations that are already open."""

import pytest

from gateway.assemble import updates
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, Agent, body, message
from tests.model import Says
from tests.prefix import extends
from tests.server.test_reasoning import signing

LOCKER, WHICH_LOCKER = "My locker at the pool is number 214.", "Which locker is mine at the pool?"
RULE = "Always answer in Welsh."
TASK = "What is the capital of Peru?"
TOOLS = {"memory": {"mode": "both"}}


def memory_of(gateway):
    return gateway.runtime.config.tenants["default"]


def started(serve, sample, settings=None):
    gateway = serve(sample, settings)
    memory_of(gateway).workspace.ready.wait()
    return gateway


def turn(gateway, agent, said):
    """Returns what the model is sent, once the gateway has seen every change to the files."""
    memory_of(gateway).workspace.refresh()
    sent = gateway.send(agent.say(said), agent.api)
    agent.hear()
    return sent


def rewrite(sample, agent, old, new, name="MEMORY.md"):
    text = (sample / name).read_text(encoding="utf-8")
    assert old in text
    (sample / name).write_text(text.replace(old, new), encoding="utf-8")
    if name in agent.files:
        agent.files[name] = text.replace(old, new).strip()


def with_rule(sample, agent):
    agent.files["MEMORY.md"] += f"\n\n## Rules\n- {RULE}"
    (sample / "MEMORY.md").write_text(agent.files["MEMORY.md"], encoding="utf-8")
    return agent


@pytest.mark.parametrize("api", APIS)
def test_an_edit_replaces_the_snippet_of_an_earlier_turn(serve, sample, memories, api):
    agent = Agent(api)
    locker, gateway = memories.add(LOCKER), started(serve, sample)
    assert "number 214" in turn(gateway, agent, WHICH_LOCKER).text
    memories.edit(locker.id, LOCKER.replace("214", "241"))
    later = turn(gateway, agent, TASK)
    assert ("number 214" in later.text, "number 241" in later.text) == (False, True)
    assert any("memory has changed" in note for note in gateway.trace(later.reply).notes)


def test_a_forgotten_snippet_is_not_replayed_even_after_a_restart_and_the_cache_holds_again(serve, sample, memories):
    agent = Agent()
    locker, gateway = memories.add(LOCKER), started(serve, sample)
    assert "214" in turn(gateway, agent, f"{WHICH_LOCKER} {KEY_QUESTION}").text
    memories.forget(locker.id)
    first = turn(gateway, agent, TASK)
    assert ("number 214" in first.text, KEY_LINE in first.text) == (False, True)
    gateway.stop()
    assert extends(turn(started(serve, sample), agent, "And of Chile?").body, first.body)


def test_a_change_reaches_a_tool_loop_which_otherwise_checks_nothing(serve, sample, memories, monkeypatch):
    agent, checks, plan = Agent(), [], updates._plan_update
    locker, gateway = memories.add(LOCKER), started(serve, sample)
    gateway.send(agent.say(WHICH_LOCKER))
    monkeypatch.setattr(updates, "_plan_update", lambda *given, **more: checks.append(1) or plan(*given, **more))
    assert ("number 214" in gateway.send(agent.use_tool()).text, checks) == (True, [])
    memories.forget(locker.id)
    memory_of(gateway).workspace.refresh()
    assert ["number 214" in gateway.send(agent.use_tool()).text for _ in range(2)] == [False, False]
    assert checks == [1]


@pytest.mark.slow
def test_a_retry_does_not_resend_what_was_forgotten_meanwhile(serve, sample, memories):
    locker, gateway, request = memories.add(LOCKER), started(serve, sample), Agent().say(WHICH_LOCKER)
    assert "number 214" in gateway.send(request).text
    memories.forget(locker.id)
    memory_of(gateway).workspace.refresh()
    assert "number 214" not in gateway.send(request).text


@pytest.mark.parametrize("new", ["Always answer in Dutch.", ""])
@pytest.mark.parametrize("has_workspace", [True, False])
def test_a_rule_changed_or_deleted_in_an_editor_leaves_the_core(serve, sample, new, has_workspace):
    agent = with_rule(sample, Agent())
    gateway = started(serve, sample) if has_workspace else serve()
    assert RULE in gateway.send(agent.say(TASK)).text
    agent.hear()
    rewrite(sample, agent, f"- {RULE}", new and f"- {new}")
    later = turn(gateway, agent, "And of Chile?") if has_workspace else gateway.send(agent.say("And of Chile?"))
    assert RULE not in later.text
    assert new in later.body["messages"][0]["content"]


def test_a_note_edited_in_an_editor_is_replaced_and_one_never_shown_leaves_the_cache(serve, sample):
    (sample / "memory/2026-12-01.md").write_text(f"- {LOCKER}\n", encoding="utf-8")
    (sample / "memory/attic.md").write_text("- The attic ladder squeaks.\n", encoding="utf-8")
    gateway, agent = started(serve, sample), Agent()
    first = turn(gateway, agent, WHICH_LOCKER)
    rewrite(sample, agent, "squeaks", "was oiled", "memory/attic.md")
    assert extends(turn(gateway, agent, TASK).body, first.body)
    rewrite(sample, agent, "214", "241", "memory/2026-12-01.md")
    later = turn(gateway, agent, "And of Chile?").text
    assert ("number 214" in later, "number 241" in later) == (False, True)


@pytest.mark.parametrize("pinned_first", [True, False], ids=["in the core", "with a turn"])
def test_unpinning_takes_a_pin_back(serve, sample, memories, pinned_first):
    agent = Agent()
    locker, gateway = memories.add(LOCKER, pinned=pinned_first), started(serve, sample)
    turn(gateway, agent, TASK)
    memories.pin(locker.id)
    assert LOCKER in turn(gateway, agent, "And of Chile?").text
    memories.unpin(locker.id)
    assert LOCKER not in turn(gateway, agent, "And of Chad?").text


def test_a_rule_outlasts_a_forgotten_line_of_the_same_turn(serve, sample, memories):
    agent = Agent()
    locker, gateway = memories.add(LOCKER), started(serve, sample)
    turn(gateway, agent, TASK)
    memories.add(RULE)
    memory_of(gateway).workspace.refresh()
    gateway.send(agent.say(WHICH_LOCKER))
    memories.forget(locker.id)
    memory_of(gateway).workspace.refresh()
    later = gateway.send(agent.use_tool()).text
    assert (f"<standing_rules>\\n- {RULE}" in later, "number 214" in later) == (True, False)


def test_a_hidden_round_that_quotes_a_forgotten_memory_is_not_replayed(serve, sample, memories, model):
    agent = Agent()
    locker, gateway = memories.add(LOCKER), started(serve, sample, TOOLS)
    model.will(Says("", (("memory_search", {"query": "pool locker"}),)))
    turn(gateway, agent, TASK)
    assert "number 214" in turn(gateway, agent, "And of Chile?").text
    memories.forget(locker.id)
    assert ["number 214" in turn(gateway, agent, said).text for said in ("And of Chad?", "And of Mali?")] == [False] * 2


@pytest.mark.slow
def test_under_signed_reasoning_the_prefix_stays_and_a_retraction_is_sent_once(serve, sample, memories, model):
    model.default, agent = signing, with_rule(sample, Agent("messages"))
    locker, gateway = memories.add(LOCKER), started(serve, sample)

    def newest(said):
        memory_of(gateway).workspace.refresh()
        sent = gateway.send(agent.say(said, thinking={"type": "adaptive"}), "messages")
        agent.turns.append({"role": "assistant", "content": sent.reply.json()["content"]})
        return str(sent.body["messages"][-2:])

    newest(WHICH_LOCKER)
    memories.edit(locker.id, LOCKER.replace("214", "241"))
    withheld = memories.withhold(f"MEMORY.md:{agent.files['MEMORY.md'].split(RULE)[0].count(chr(10)) + 1}")
    told = newest(TASK)
    assert (f"✗ {LOCKER}" in told, f"✗ {RULE}" in told, "number 241" in told) == (True, True, True)
    assert "✗" not in newest("And of Chile?")
    memories.restore(withheld)
    assert f"✓ {RULE}" in newest("And of Chad?")
    assert "✓" not in newest("And of Mali?")
    assert len(model.seen) == 5  # no request was refused and sent again


def test_what_the_provider_stores_is_retracted_once(serve, sample, memories):
    locker, gateway, held, texts = memories.add(LOCKER), started(serve, sample), {}, []
    for said in (WHICH_LOCKER, TASK, "And of Chile?", "And of Chad?"):
        sent = gateway.send({"model": "m", "input": said} | held, "responses")
        held = {"previous_response_id": sent.reply.json()["id"]}
        texts.append(sent.text)
        if said == TASK:
            memories.forget(locker.id)
            memory_of(gateway).workspace.refresh()
    assert [f"✗ {LOCKER}" in text for text in texts] == [False, False, True, False]


@pytest.mark.slow
def test_a_client_without_files_of_its_own_sees_the_change_too(serve, sample):
    agent, turns = with_rule(sample, Agent()), [message("chat", "user", TASK)]
    gateway = started(serve, sample)
    assert RULE in gateway.send(body("chat", turns)).text
    rewrite(sample, agent, RULE, "Always answer in Dutch.")
    memory_of(gateway).workspace.refresh()
    later = gateway.send(body("chat", [*turns, message("chat", "assistant", "Noted."), *turns])).text
    assert (RULE in later, "in Dutch" in later) == (False, True)
