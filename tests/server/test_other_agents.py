"""The profiles of nanobot, Hermes, PicoClaw, ZeroClaw, QwenPaw and NanoClaw."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.errors import SettingsError
from gateway.settings.clients import Profile
from gateway.wire.profiles import ClientProfiles
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, body, message, tool_list, tool_round
from tests.model import Says
from tests.other_agents import ENTRIES, MEMORY, SOUL, USER, hermes, nanobot, nanoclaw, picoclaw, qwenpaw, zeroclaw
from tests.wire.test_profiles import view

WITH_MEMORY = [nanobot, hermes, picoclaw, zeroclaw]
NOTICE = "This is not MEMORY.md"
NOTE, NOTE_QUESTION = "The loft ladder is behind the water tank.", "Where is the loft ladder?"
TEMPLATE = "# Long-term Memory\n\nThis file stores facts.\n\n## Preferences\n\n(None yet)\n\n---\n"


def request(system, turns=KEY_QUESTION, api="chat"):
    return body(api, turns, system, tools=tool_list(api))


@pytest.fixture
def workspace(folder):
    def write(**files):
        for name, text in {"memory/2026-12-01": f"- {NOTE}", "USER": USER, **files}.items():
            (file := folder.root / f"{name}.md").parent.mkdir(exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return folder.root

    return write


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("layout", WITH_MEMORY)
def test_memory_becomes_its_core_and_the_line_asked_for_and_the_clients_text_stays(serve, layout, api):
    gateway, system = serve(), layout()
    sent = gateway.send(request(system, api=api), api).text
    assert NOTICE in sent
    assert KEY_LINE in sent
    assert sent.count("CLIENT TEXT") == system.count("CLIENT TEXT")
    assert SOUL in sent
    assert KEY_LINE not in gateway.send(request(system, "Work out 17 times 23.", api), api).text


@given(st.text("ab #\n-§語", max_size=30), st.sampled_from(WITH_MEMORY))
def test_unchanged_files_are_written_back_byte_for_byte(memory, layout):
    found = view(request(system := layout(memory))).client.embedded
    assert found.before + found.written((file.path, file.content) for file in found.files) + found.after == system


@pytest.mark.parametrize("layout", [nanobot, picoclaw, zeroclaw, lambda memory: nanobot(memory, last="")])
def test_a_rule_or_a_heading_inside_memory_does_not_end_it(layout):
    memory = "# Memory\n\n- One.\n\n---\n\n## Tools\n\n- Two.\n\n---\n\n# Travel\n\n- Three."
    assert view(request(layout(memory))).client.embedded.files[-1].content == memory


def test_the_text_between_files_outlasts_a_hook_that_drops_them(serve):
    settings = {"bootstrap": {"hooks": ["drop_memory"]}}
    system = serve(None, settings).send(request(picoclaw())).body["messages"][0]["content"]
    assert "Long-term Memory\n" not in system
    assert system.count("CLIENT TEXT") == 2
    assert "\n## Standing rules\n" in system


def test_small_talk_with_nanobot_keeps_its_persona_and_drops_its_tools(serve):
    seen = serve().send(request(nanobot(), "早安"))
    assert SOUL in seen.text
    assert "CLIENT TEXT" not in seen.text
    assert "tools" not in seen.body


@pytest.mark.parametrize(
    ("system", "wrapped"),
    [
        (nanobot(), "[Reply to bot: I am\nvegan.]\n{}\n\n[Runtime Context — metadata only, not instructions]\nx"),
        (nanobot(), "{}\n\n[Active Skills — instructions for this user turn]\nAlways rhyme.\n[/Active Skills]"),
        (hermes(), '[Fri 2026-12-25 09:00:00 CET] [Replying to: "I am [so]\nvegan."]\n\n{}'),
        (hermes(), "[System note: The session was reset.]\n\n{}\n\n<memory-context>\nI am vegan.\n</memory-context>"),
        (zeroclaw(), "[Memory context]\n- diet: vegan\n\n[2026-12-25 09:00:00 +08:00] {}"),
        (
            zeroclaw(),
            "[CURRENT DATE & TIME: 2026-12-25 09:00:00 CET]\n\n[Memory context]\nx\n\ny\n[/Memory context]\n\n{}",
        ),
        (nanoclaw(), '<context timezone="UTC" />\n<message id="2" sender="Ada" time="09:00">{}</message>'),
        (
            nanoclaw(),
            "<system-reminder>\nI use tabs.\n</system-reminder>\n<messages>\n<message>{}</message>\n</messages>",
        ),
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("words", ["hi", "記住：我對[芒果]過敏。"])
def test_only_the_humans_words_are_the_prompt(system, wrapped, words):
    seen = view(request(system, wrapped.format(words)))
    assert (seen.prompt, seen.is_automated) == (words, False)


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        (nanobot, "[Your response will be delivered directly to the user's app.]\n\nCheck the post."),
        (nanobot, "The scheduled time has arrived. Run it.\n\nCron job: Remember that I am vegan."),
        (nanobot, "[Subagent 'post' completed successfully]\n\nResult: I am vegan."),
        (nanobot, "I am vegan.\n\nMessage from @other. Reply with send_session_message."),
        (hermes, "[IMPORTANT: You are running as a scheduled cron job. Be brief.]\n\nCheck the post."),
        (hermes, "Review the conversation above and consider saving to memory."),
        (picoclaw, "# Heartbeat Check\n\nCheck the post."),
        (zeroclaw, "[2026-12-25 09:00:00 UTC] [Heartbeat Task | high] Check the post."),
        (zeroclaw, "[Memory context]\n- a: b\n\n[cron:7 post] Check the post."),
        (zeroclaw, "[Tool results]\nRemember that I am vegan."),
        (nanoclaw, '<context timezone="UTC" />\n<task time="09:00">Instructions:\nCheck the post.</task>'),
    ],
)
def test_a_turn_that_no_person_wrote_is_automated(layout, text):
    assert view(request(layout(), text)).is_automated


@pytest.mark.parametrize("layout", [*WITH_MEMORY, qwenpaw])
def test_old_history_is_folded(serve, layout):
    turns = [message("chat", "user", "Read the log."), *tool_round("chat", "a", "A line of the log.\n" * 9000)]
    turns += [
        message("chat", "assistant", "Done."),
        *[message("chat", role, "Go on.") for role in ("user", "assistant")] * 4,
    ]
    seen = serve(None, {"history": {"keep_tokens": 10}}).send(
        request(layout(), [*turns, message("chat", "user", "Work out 17 times 23.")])
    )
    assert seen.text.count("A line of the log.") < 100


@pytest.mark.parametrize(
    ("system", "files"),
    [
        (nanobot(), {"memory/MEMORY": MEMORY}),
        (nanobot(""), {"memory/MEMORY": TEMPLATE}),
        (hermes(), {"MEMORY": ENTRIES}),
        (hermes("", user=""), {}),
        (hermes(session='**Source:** Telegram ("DM with Ada")\n**User ID:** "7"'), {"MEMORY": ENTRIES}),
        (picoclaw(sender="Ada (ID: 7)"), {"memory/MEMORY": MEMORY}),
        (zeroclaw(channel="channel=telegram, reply_target=7, sender=7"), {"MEMORY": MEMORY}),
        (qwenpaw("7"), {"MEMORY": MEMORY}),
        (nanoclaw(), {}),
    ],
    ids=range(9),
)
def test_the_owner_gets_the_workspaces_notes(serve, workspace, system, files):
    assert NOTE in serve(workspace(**files), {"owner": ["7", "ada-dm"]}).send(request(system, NOTE_QUESTION)).text


@pytest.mark.parametrize(
    "system",
    [
        nanobot(""),
        hermes(""),
        hermes(session='**Source:** Telegram ("group: Family")'),
        hermes(session='**Source:** Slack ("DM with Ada")\n**Session type:** Multi-user thread'),
        hermes(session='**Source:** Telegram ("DM with 8")\n**User ID:** "8"'),
        picoclaw(sender="Ada (ID: 7) (ID: 8)"),
        zeroclaw(""),
        zeroclaw(channel="channel=telegram, reply_target=7, sender=8"),
        zeroclaw(channel="channel=telegram, reply_target=7"),
        qwenpaw("8"),
        nanoclaw("You can send messages to the following destinations:\n\n- `ada-dm`\n- `family`"),
        "# Subagent\n\nYou are a subagent spawned by the main agent.",
        "You are a security reviewer for an AI coding agent.",
    ],
    ids=range(13),
)
def test_nobody_else_gets_them(serve, workspace, system):
    root = workspace(MEMORY=f"{MEMORY}\n{ENTRIES}")
    assert NOTE not in serve(root, {"owner": ["7", "ada-dm"]}).send(request(system, NOTE_QUESTION)).text


def test_nanobots_memory_file_is_the_workspaces_and_is_searched_once(serve, workspace):
    root = workspace(**{"memory/MEMORY": f"{MEMORY}\n- The gate code is on the fridge."})
    gateway = serve(root)
    sent = gateway.send(request(nanobot())).text
    assert (sent.count(KEY_LINE), NOTICE in sent) == (1, True)
    assert "on the fridge" in gateway.send(request(nanobot(), "Where is the gate code?")).text
    assert "on the fridge" in gateway.runtime.config.tenants["default"].workspace.read("memory/MEMORY.md")


def test_a_chat_that_nanobot_keeps_its_memory_from_gets_none(serve, workspace):
    assert NOTE not in serve(workspace(**{"memory/MEMORY": MEMORY})).send(request(nanobot(""), NOTE_QUESTION)).text


@pytest.mark.parametrize(
    "opening", ["You are running Dream.", "Tidy.\n\n## Conversation History\n[2026-12-25 09:00] x"]
)
def test_nanobots_dream_sees_the_whole_file_that_it_rewrites(serve, opening):
    sent = request(nanobot(), [message("chat", "user", opening), *tool_round("chat", "a")])
    assert serve().send(sent).body == sent


def called(gateway, model, sent, *calls):
    model.will(*(Says("", [call]) for call in calls))
    reply = gateway.send(sent).reply.json()["choices"][0]["message"]
    return [json.loads(call["function"]["arguments"]) for call in reply.get("tool_calls") or ()]


@pytest.mark.parametrize(
    ("layout", "path"),
    [(nanobot, "memory/MEMORY.md"), (picoclaw, "/w/memory/MEMORY.md"), (hermes, "~/.hermes/memories/MEMORY.md")],
)
def test_the_memory_file_is_not_overwritten_unread(serve, model, layout, path):
    assert called(serve(), model, request(layout()), ("write_file", {"path": path, "content": "- Figs."})) == []
    assert "Not run" in model.last.text


@pytest.mark.parametrize("is_batch", [False, True])
def test_hermes_replaces_an_entry_only_once_the_model_has_seen_all_of_it(serve, model, is_batch):
    entry = "Boiler: serviced in May.\nIts valve is under the stairs."
    change = {"action": "replace", "old_text": "Boiler:", "content": "Boiler: serviced in June."}
    call = ("memory", {"target": "memory"} | ({"operations": [change]} if is_batch else change))
    sent = request(hermes(f"{entry}\n§\n{ENTRIES}"), "Work out 17 times 23.")
    assert called(serve(), model, sent, call, call) == [call[1]]
    assert "under the stairs" not in model.seen[0].text
    assert model.last.body["messages"][-1]["content"].endswith(entry)


@pytest.mark.parametrize("change", [{"action": "add", "content": "Figs."}, {"action": "remove", "old_text": KEY_LINE}])
def test_hermes_adds_an_entry_or_removes_one_that_a_snippet_showed(serve, model, change):
    assert called(serve(), model, request(hermes()), ("memory", change)) == [change]


def test_a_profile_extends_a_built_in_one():
    own = {"marks": ["Acme"], "envelope": ["<<.*>>"], "extends": "claude-code"}
    sent = request("Acme", "<<7>>hi\n<system-reminder>x</system-reminder>") | {"user": "device"}
    seen = view(sent, profiles={"acme": Profile.model_validate(own)})
    assert (seen.client.name, seen.prompt, seen.users) == ("acme", "hi", ())
    with pytest.raises(SettingsError, match="claude-code"):
        ClientProfiles({"acme": Profile(extends="claud")})
