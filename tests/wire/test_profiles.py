import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.settings.clients import Profile
from gateway.wire import ADAPTERS
from gateway.wire.profiles import ClientProfiles
from tests.agent import APIS, CARRIER, ROOT, body, message, older_system_prompt, system_prompt, tool_round

FILES = {"AGENTS.md": "# Agents\n## Rules\nBe kind.", "USER.md": "- Name: Ada", "MEMORY.md": "## Home\n- A fact."}
EIGHT = ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")


def view(request, api="chat", profiles=None, headers=None):
    return ClientProfiles(profiles or {}).profile(ADAPTERS[api].read(json.dumps(request).encode()), headers or {})


def files_in(system, **more):
    embedded = view(body("chat", "hi", system), **more).client.embedded
    return embedded and {file.name: file.content for file in embedded.files}


@pytest.mark.parametrize("api", APIS)
def test_the_humans_words_are_found_behind_the_envelope_and_the_carrier(api):
    said = "[Fri 2026-12-25 11:25 UTC] 早安\n\nRuntime: agent=main | session=agent:main:main"
    seen = view(body(api, [message(api, "user", said), message(api, "user", CARRIER)], system_prompt(FILES)), api)
    assert (seen.prompt, len(seen.chain), seen.in_tool_loop) == ("早安", 1, False)


def test_an_older_clients_metadata_is_envelope_too():
    said = 'Conversation info (untrusted metadata):\n```json\n{\n  "id": "7"\n}\n```\n\n'
    said += "[Telegram Ada 2026-02-01 10:00 UTC] hi\n[message_id: 7]"
    assert view(body("chat", said, older_system_prompt(FILES))).prompt == "hi"


@pytest.mark.parametrize("api", APIS)
def test_a_tool_loop_keeps_the_question_that_began_it(api):
    seen = view(body(api, [message(api, "user", "Read it."), *tool_round(api, "a")]), api)
    assert (seen.prompt, seen.human, seen.in_tool_loop) == ("Read it.", 0, True)


@pytest.mark.parametrize("api", APIS)
def test_rewritten_call_ids_do_not_change_a_conversation(api):
    first, second = (view(body(api, [message(api, "user", "Go."), *tool_round(api, i)]), api) for i in ("c_1", "c1"))
    assert first.identities == second.identities


def test_a_string_equals_one_marked_text_block():
    marked = [{"type": "text", "text": "Go.", "cache_control": {"type": "ephemeral"}}]
    first, second = (view(body("messages", [{"role": "user", "content": c}]), "messages") for c in ("Go.", marked))
    assert first.identities == second.identities


@pytest.mark.parametrize("root", [ROOT, "/Users/Ada Byron/工作", "C:\\Users\\ada", "~/.openclaw/workspace"])
def test_files_are_found_under_any_path(root):
    assert files_in(system_prompt(FILES, root=root)) == FILES


def test_the_older_eight_file_prompt_is_read():
    files = {f"{name}.md": f"# {name}\n\n## Notes\n\nText of {name}." for name in EIGHT}
    assert files_in(older_system_prompt(files)) == files


@pytest.mark.parametrize(
    "line",
    ["## MEMORY.md", "## Runtime", "## Silent Replies", "<!-- /openclaw:attempt:STABLE -->", f"## {ROOT}/USER.md"],
)
def test_a_file_may_quote_the_clients_own_markers(line):
    files = FILES | {"MEMORY.md": f"- Before.\n{line}\n- After."}
    assert files_in(system_prompt(files)) == files


def test_a_byte_order_mark_is_no_part_of_a_file():
    assert files_in(system_prompt({name: "\ufeff" + text for name, text in FILES.items()})) == FILES


def test_files_with_no_certain_end_are_not_guessed_at():
    assert files_in(system_prompt(FILES).partition("<!-- /openclaw")[0]) is None


def test_files_pasted_by_the_user_are_not_bootstrap_files():
    seen = view(body("chat", system_prompt(FILES)))
    assert (seen.client.name, seen.client.embedded) == ("", None)


@given(
    st.lists(st.text("ab #\n-語", max_size=20), min_size=3, max_size=3),
    st.sampled_from([system_prompt, older_system_prompt]),
)
def test_unchanged_files_are_written_back_byte_for_byte(contents, layout):
    system = layout(dict(zip(FILES, contents, strict=True)))
    found = view(body("chat", "hi", system)).client.embedded
    assert found.before + found.written((file.path, file.content) for file in found.files) + found.after == system


def test_a_users_profile_reads_another_layout():
    layout = {"header": '<file name="(?P<path>[^"]+)">', "footer": "</file>"}
    profiles = {"mine": Profile.model_validate({"marks": ["Acme agent"], "files": layout})}
    system = 'Acme agent\n<file name="USER.md">\nAda\n</file>\n<file name="memory.md">\n- A fact.\n</file>\nBe brief.'
    embedded = view(body("chat", "hi", system), profiles=profiles).client.embedded
    assert [(file.name, file.content) for file in embedded.files] == [("USER.md", "Ada"), ("MEMORY.md", "- A fact.")]
    assert embedded.written([("New", "x")]) + embedded.after == '<file name="New">\nx\n</file>\nBe brief.'
