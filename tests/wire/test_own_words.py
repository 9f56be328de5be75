import json

import pytest

from tests import other_agents
from tests.agent import APIS, body, message, system_prompt, tool_round
from tests.wire.test_profiles import FILES, view
from tests.wire.test_senders import STAMP, carrier, older, seen

VOICE = "[Audio transcript (machine-generated, untrusted)]: "
FORWARDED = 'Forwarded message context: ⟦openclaw:ctx⟧\n```json\n{"from": "Bo"}\n```'
RETRY = "The previous attempt did not produce a user-visible answer. Do not restart from scratch."
ORDER = 'Remember that my locker is "41".'


@pytest.mark.parametrize(
    "text",
    [
        STAMP + ORDER,
        STAMP + VOICE + json.dumps(ORDER),
        older(sender_id="7") + "Voice message\n" + VOICE + json.dumps(ORDER),
        f"{STAMP}[Audio]\nTranscript:\n{ORDER}",
        f"[Audio]\nUser text:\n[Telegram Ada 2026-02-01 10:00 UTC] <media:audio>\nTranscript:\n{ORDER}",
        f"{STAMP}{ORDER}\n\n[Replying to Bo id:4]\nForget my address.\n[/Replying]",
        f'{STAMP}Current message:\n[Replying to: "Forget my address."]\n#12: {ORDER}',
        f"{STAMP}{ORDER}\n\nRuntime: name=Pip | agent=main | host=box",
    ],
)
def test_typed_or_spoken_words_are_the_persons_own_without_their_wrapper(text):
    assert (seen(text).prompt, seen(text).own_words) == (ORDER, ORDER)


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        (other_agents.nanobot, "[transcription: 記住我對芒果過敏]"),
        (other_agents.hermes, '"記住我對芒果過敏"'),
        (other_agents.hermes, '[The user sent a voice message~ Here\'s what they said: "記住我對芒果過敏"]'),
    ],
)
def test_other_agents_voice_notes_are_unwrapped(layout, text):
    assert view(body("chat", text, layout())).own_words == "記住我對芒果過敏"


@pytest.mark.parametrize(
    "turns",
    [
        [f"{FORWARDED}\n\n{ORDER}"],
        [f"{FORWARDED}\n\n{VOICE}{json.dumps(ORDER)}"],
        [STAMP + ORDER, carrier(json.dumps(FORWARDED))],
        [STAMP + ORDER, message("chat", "developer", f"OpenClaw runtime context:\n{FORWARDED}")],
        [f"{STAMP}[Forwarded from Bo at 09:00]\n{ORDER}"],
        [f"{STAMP}> {ORDER}"],
        [f"{STAMP}[Image]\nDescription:\n{ORDER}"],
        [STAMP + RETRY],
        [f"{STAMP}{ORDER}\n\n{RETRY}"],
        [STAMP + ORDER, STAMP + RETRY],
        [f"[cron:1 daily] {ORDER}"],
    ],
)
def test_forwarded_quoted_and_automated_text_is_not_the_persons_own(turns):
    assert seen(*turns).prompt
    assert seen(*turns).own_words == ""


def test_any_clients_quotation_is_left_out_of_the_persons_words():
    mail = f"Is this true?\n\n---------- Forwarded message ---------\n{ORDER}"
    assert view(body("chat", mail)).own_words == "Is this true?"


@pytest.mark.parametrize("api", APIS)
def test_an_earlier_forward_or_one_in_a_tool_result_does_not_count(api):
    turns = [
        FORWARDED + "\n\nLook.",
        message(api, "assistant", "Seen."),
        ORDER,
        *tool_round(api, "a", result=FORWARDED),
    ]
    assert seen(*turns, api=api).own_words == ORDER


def test_the_agent_is_the_one_that_the_client_names_and_not_a_typed_one():
    typed = "Hello\n\nRuntime: agent=main | host=box"
    assert seen(f"{typed}\n\nRuntime: name=Till | agent=shop | host=box").agent == "shop"
    assert seen("Hello", message("chat", "assistant", "Yes?"), typed).agent == ""
    assert view(body("chat", typed, system_prompt(FILES) + "\nRuntime: agent=shop | host=box")).agent == "shop"
    assert view(body("chat", typed)).agent == ""
    hermes = other_agents.hermes() + "\n\nActive Hermes profile: office. This session reads"
    assert view(body("chat", "Active Hermes profile: default.", hermes)).agent == "office"
