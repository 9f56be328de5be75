"""Conversations that put every kind of edit into the ledger, each stopped one request short.

A release holds them and stores its ledger. A later release is then sent the request that was left over.
"""

import json
from dataclasses import dataclass, field

from tests.agent import APIS, KEY_LINE, KEY_QUESTION, SKILLS, Agent, message, tool_round
from tests.long_talk import COLD, filler
from tests.model import Says

SETTINGS = {
    # Without a prompt cache, a greeting goes light whatever other conversations have sent.
    "default": {"recall": {"enabled": True}, "upstream": {"prices": {"read": 1, "write": 1}}},
    "tools": {"memory": {"mode": "agent_control"}},
    "folding": COLD,
    "outlining": COLD | {"history": {"keep_tokens": 100, "outline_tokens": 200}},
    "lean": {"preset": "lean", "lean": {"files": ["tools.md"]}},
}
SEARCH, READ = ("memory_search", {"query": "spare bicycle key"}), ("read", {"path": "a.txt"})
FILTER_QUESTION, FORECAST = "除濕機的濾網多久洗一次？", "What is the forecast for Hualien?"
TOOLS_FILE = "# Tools\n\n" + "".join(f"## Device {n}\n\n- It is reset by holding button {n}.\n\n" for n in range(30))
REFUSAL = b'{"error":{"message":"Invalid `signature` in `thinking` block."}}'
SIGNED = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}


@dataclass
class Next:
    """The request that is left over."""

    request: dict
    keeps_system_prompt: bool = False
    """Whether the stored system prompt must be sent again, rather than a new one built."""
    counted: tuple = ()
    """Texts that the model already has, and must not be sent a second time."""


@dataclass
class Talk:
    """Plays the client: it sends each reply back as part of the next request."""

    gateway: object
    agent: Agent
    headers: dict = field(default_factory=lambda: {"x_gateway_recall": "off"})

    def send(self, request, *replies, **headers):
        self.gateway.model.will(*replies)
        return self.gateway.send(request, self.agent.api, **self.headers | headers).reply

    def say(self, text, *replies, **headers):
        reply = self.send(self.agent.say(text), *replies, **headers)
        whole = reply.json()
        match self.agent.api:
            case "chat":
                self.agent.turns.append(whole["choices"][0]["message"])
            case "messages":
                self.agent.turns.append({"role": "assistant", "content": whole["content"]})
            case "responses":
                self.agent.turns += whole["output"]
        return reply

    def say_and_get_reasoning(self, text, **headers):
        reply = self.say(text, Says(thinking="Hm."), **headers)
        if self.agent.api == "chat":
            self.agent.turns[-1]["thinking_blocks"] = [SIGNED]
        return reply

    def held(self, turns, *replies, previous=None):
        """Sends turns for the provider to store, and returns the id of its reply."""
        return self.send(held_request(turns, previous), *replies).json()["id"]


def held_request(turns, previous):
    turns = [message("responses", "user", turn) if isinstance(turn, str) else turn for turn in turns]
    return {"model": "m", "input": turns} | ({"previous_response_id": previous} if previous else {})


def snippets(talk):
    talk.say(KEY_QUESTION)
    talk.say(FILTER_QUESTION)
    return Next(talk.agent.say(KEY_QUESTION), counted=(KEY_LINE,))


def tool_loop(talk):
    talk.send(talk.agent.say(KEY_QUESTION))
    talk.send(talk.agent.use_tool())
    return Next(talk.agent.use_tool(), keeps_system_prompt=True)


def recall(talk):
    reply = talk.say("Tell me a joke.", x_gateway_recall="force")
    text = talk.gateway.trace(reply, "ann").recall.snippets[0].text
    return Next(talk.agent.say(f"Is this still so? {text[:-4]}"), counted=(text,))


def light_turn_then_task(talk):
    assert talk.say_and_get_reasoning("hi").headers["x-gateway-bootstrap"] == "light"
    return Next(talk.agent.say("Tell me a joke."))


def reasoning_dropped_after_light_turn(talk):
    assert talk.say_and_get_reasoning("hi").headers["x-gateway-bootstrap"] == "light"
    talk.say_and_get_reasoning(KEY_QUESTION)
    return Next(talk.agent.say("Tell me a joke."), keeps_system_prompt=talk.agent.api != "responses")


def reasoning_dropped_after_refusal(talk):
    talk.say_and_get_reasoning(KEY_QUESTION)
    talk.say("Tell me a joke.", lambda handler: handler.answer(400, REFUSAL))
    return Next(talk.agent.say("Tell me another."))


def first_met_with_signed_reasoning(talk):
    talk.say_and_get_reasoning("Tell me a joke.", x_gateway_bypass="1")
    talk.say(KEY_QUESTION)
    return Next(talk.agent.say("Tell me another."), keeps_system_prompt=True)


def hidden_tool_turns(talk):
    talk.say(KEY_QUESTION, Says("Looking. ", [SEARCH]), Says("In the teapot."))
    talk.say(FILTER_QUESTION, Says("", [("memory_search", {"query": "除濕機"})]), Says("兩個星期一次。"))
    return Next(talk.agent.say("Tell me a joke."))


def _rewritten_call(talk):
    """The model calls a tool of the gateway's and one of the client's, and the client changes the call's id."""
    says = Says("", [SEARCH, READ])
    talk.say(KEY_QUESTION, says)
    turns = json.dumps(talk.agent.turns).replace(f'"call_{says.number}_1"', '"c1"')
    talk.agent.turns = [*json.loads(turns), tool_round(talk.agent.api, "c1")[-1]]


def hidden_result_still_owed(talk):
    _rewritten_call(talk)
    return Next(talk.agent.request(), keeps_system_prompt=True)


def hidden_result_already_sent(talk):
    _rewritten_call(talk)
    talk.send(talk.agent.request())
    return Next(talk.agent.use_tool(), keeps_system_prompt=True)


def lean_entries(talk):
    talk.agent.files["TOOLS.md"] = TOOLS_FILE
    talk.say(FORECAST)
    return Next(talk.agent.say("And the forecast for Taipei?"), counted=(SKILLS["weather"],))


def lean_tool_loop(talk):
    talk.agent.files["TOOLS.md"] = TOOLS_FILE
    talk.send(talk.agent.say(FORECAST))
    return Next(talk.agent.use_tool(), keeps_system_prompt=True)


def folded_result(talk, mark="[folded "):
    talk.send(talk.agent.say("Read the kiln's log."))
    talk.agent.turns += tool_round(talk.agent.api, "c1", filler(1))
    talk.agent.turns.append(message(talk.agent.api, "assistant", "It is in order."))
    for number in range(3):
        talk.say(f"Write verse {number}.", Says(filler(number + 2, 4)))
    talk.send(talk.agent.say("Tell me a joke."))
    assert mark in json.dumps(talk.gateway.send(talk.agent.use_tool(), talk.agent.api).body)
    return Next(talk.agent.use_tool(), keeps_system_prompt=True)


def outlined_exchanges(talk):
    talk.say(KEY_QUESTION)
    return folded_result(talk, mark=": outline")


def held_snippets(talk):
    return Next(held_request([KEY_QUESTION], talk.held([KEY_QUESTION])), counted=(KEY_LINE,))


def held_then_extended(talk):
    first = talk.held([FILTER_QUESTION])
    talk.held(["Tell me a joke."], previous=first)
    return Next(held_request(["Tell me a joke.", *tool_round("responses", "c1")], first))


def held_hidden_tool_turns(talk):
    """A streaming client knows the reply by the id of its first round."""
    first, last = Says("", [SEARCH]), Says("", [SEARCH, READ])
    talk.send(held_request(["Which pot is the key in?"], None) | {"stream": True}, first, last)
    return Next(held_request(tool_round("responses", f"call_{last.number}_1")[-1:], f"resp_{first.number}"))


_SIGNING = ("chat", "messages")
SCRIPTS = {
    "default": [
        (snippets, APIS),
        (tool_loop, APIS),
        (recall, APIS),
        (light_turn_then_task, APIS),
        (reasoning_dropped_after_light_turn, APIS),
        (reasoning_dropped_after_refusal, _SIGNING),
        (first_met_with_signed_reasoning, _SIGNING),
        (held_snippets, ["responses"]),
        (held_then_extended, ["responses"]),
    ],
    "tools": [
        (hidden_tool_turns, APIS),
        (hidden_result_still_owed, APIS),
        (hidden_result_already_sent, APIS),
        (held_hidden_tool_turns, ["responses"]),
    ],
    "lean": [(lean_entries, APIS), (lean_tool_loop, APIS)],
    "folding": [(folded_result, APIS)],
    "outlining": [(outlined_exchanges, APIS)],
}


def hold_all(site):
    """Holds every conversation, and returns what is needed to go on with each, by name."""
    left_over = {}
    for month, (kind, scripts) in enumerate(SCRIPTS.items(), 1):
        # Nothing is recorded, so that all conversations see the same memory.
        settings = SETTINGS[kind] | {"memory": SETTINGS[kind].get("memory", {}) | {"record": False}}
        with site.serving(settings) as gateway:
            for day, (script, apis) in enumerate(scripts, 1):
                for api in apis:
                    # Each has a date of its own, so that no two begin alike.
                    agent = Agent(api, site.bootstrap_files(), date=f"2026-{month:02}-{day:02}")
                    ending = script(Talk(gateway, agent))
                    left_over[f"{script.__name__}-{api}"] = {"api": api, "settings": settings} | vars(ending)
    return left_over
