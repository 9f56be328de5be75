"""Random conversations, with retries, branches, restarts and lost ledgers, in front of a strict provider."""

import copy
import hashlib
import json
import os
from random import Random

import pytest
import time_machine

from gateway.wire import ADAPTERS
from tests.agent import APIS, CARRIER
from tests.long_talk import HEARTBEAT, Talk, filler, restores, results_in, stub_ids
from tests.model import Says

SEEDS = int(os.environ.get("GATEWAY_TEST_SEEDS", "2"))
STEPS = 22


def turns_of(request):
    """Returns the turns without the client's carrier, which moves with every request."""
    return [
        turn for turn in request.get("messages") or request["input"] if CARRIER not in str(turn).replace("\\n", "\n")
    ]


def blocks_of(turn, *kinds):
    content = turn.get("content")
    return [block for block in content if block["type"] in kinds] if isinstance(content, list) else []


def signature(request, turns):
    """Binds thinking to the system prompt, the tools and every turn before it, as Anthropic's newest models do."""
    bare = [
        turn | {"content": [block for block in turn["content"] if block["type"] != "thinking"]}
        if isinstance(turn["content"], list)
        else turn
        for turn in turns
    ]
    prefix = json.dumps([request.get("system"), request.get("tools"), bare], sort_keys=True)
    return hashlib.sha256(prefix.encode()).hexdigest()


def check_pairs(api, turns):
    """Every call has its result before anything else is said, and no result lacks its call."""
    waiting = []
    for turn in turns:
        if api == "responses":
            calls = [turn] if turn.get("type") == "function_call" else []
            made = [(call["call_id"], call["arguments"]) for call in calls]
            answered = [turn["call_id"]] if turn.get("type") == "function_call_output" else []
        elif api == "chat":
            made = [(call["id"], call["function"]["arguments"]) for call in turn.get("tool_calls", ())]
            answered = [turn["tool_call_id"]] if turn["role"] == "tool" else []
        else:
            made = [(block["id"], json.dumps(block["input"])) for block in blocks_of(turn, "tool_use")]
            answered = [block["tool_use_id"] for block in blocks_of(turn, "tool_result")]
            assert turn["content"], "a turn is empty"
            assert all(block["type"] == "tool_result" for block in turn["content"][: len(answered)])
            assert sorted(answered) == sorted(waiting)
        assert answered or not waiting or (api == "responses" and made)
        for key in answered:
            waiting.remove(key)
        assert all(isinstance(json.loads(arguments), dict) for _, arguments in made)
        waiting += [key for key, _ in made]
    assert not waiting


def check_signatures(request, turns):
    replies = [(at, blocks_of(turn, "thinking")) for at, turn in enumerate(turns) if turn["role"] == "assistant"]
    for at, thoughts in replies:
        assert all(thought["signature"] == signature(request, turns[:at]) for thought in thoughts)
    kept = [bool(thoughts) for _, thoughts in replies]
    assert kept == sorted(kept), "thinking was taken from the middle"
    assert not blocks_of(turns[-1], "tool_result") or kept[-1], "the turn that awaits a result lost its thinking"


class World:
    def __init__(self, serve, api, seed, clock):
        self.dice, self.api, self.clock = Random(f"{api} {seed}"), api, clock
        self.signs = api == "messages" and seed % 4 != 3
        settings = {"history": {"keep_tokens": 300, "lean_tokens": 1500, "outline_tokens": 3000}} | (
            {"preset": "lean"} if seed % 2 else {}
        )
        self.serve = lambda: serve(None, settings)
        thinking = {"thinking": {"type": "enabled", "budget_tokens": 1024}} if self.signs else {}
        self.talk = Talk(api, gateway=self.serve(), stream=seed % 3 == 0, extra=thinking)
        self.originals, self.faults, self.before, self.starts = set(), [], None, []
        self.stubs_seen = 0
        self.typed = {}

    def bulk(self):
        text = filler(self.dice.random(), self.dice.choice([1, 15, 90, 200]))
        self.originals.add(text)
        return text

    def reply(self, says):
        """Returns a step of the model's script, which checks the request before it answers."""

        def step(handler):
            request = handler.seen.body
            turns = turns_of(request)
            try:
                check_pairs(self.api, turns)
                if self.signs:
                    check_signatures(request, turns)
            except (AssertionError, ValueError) as fault:
                self.faults.append(fault)
            said = says(stub_ids(handler.seen.text)) if callable(says) else says
            if self.signs:
                said.thinking, said.signature = "Hm.", signature(request, turns)
            handler.say(said)

        return step

    def send(self, *script):
        talk, model = self.talk, self.talk.gateway.model
        self.clock.shift(self.dice.choice([1, 1, 20, 400]))
        first = len(model.seen)
        sent = talk.send(*map(self.reply, script))
        model.script.clear()
        assert not self.faults
        trace, request = talk.gateway.trace(sent.reply), sent.body
        assert not trace.warnings
        assert all(words in sent.text for at, words in self.typed.items() if at < len(talk.turns))
        now = [request.get("system"), request.get("tools"), *turns_of(request)]
        if self.before and not trace.folds:
            assert now[: len(self.before)] == self.before
        self.before = now
        self.stubs_seen += len(trace.folds)
        for following in model.seen[first + 1 :]:
            self.check_restored(following)
        return sent

    def check_restored(self, seen):
        turns = ADAPTERS[self.api].read(seen.raw).turns
        asked = [call for turn in turns for call in turn.calls if call.name == "context_restore"][-1]
        text = results_in(self.api, seen.raw)[-1]
        if json.loads(asked.arguments)["id"].startswith("t"):
            assert "User: " in text or "Tool call: " in text
        elif text != "The image follows.":
            assert text in self.originals or any(text in str(turn).replace("\\n", "\n") for turn in self.talk.turns)

    def maybe_restore(self, *beside):
        def says(ids):
            return restores(self.dice.choice(ids), *beside) if ids else Says("" if beside else "Ok.", beside)

        return says

    def exchange(self):
        talk, dice = self.talk, self.dice
        self.starts.append(len(talk.turns))
        self.typed = {at: words for at, words in self.typed.items() if at < len(talk.turns)}
        if dice.random() < 0.2:
            talk.say(HEARTBEAT)
            self.send(Says("HEARTBEAT_OK"))
            return
        words = self.typed[len(talk.turns)] = f"Sort out job {dice.random()}."
        talk.say(words + (f"\n{self.bulk()}" if dice.random() < 0.2 else ""))
        for _ in range(11 if dice.random() < 0.04 else dice.randrange(3)):
            calls = [("exec", {"command": self.bulk()}) for _ in range(dice.randint(1, 2))]
            if dice.random() < 0.1:
                calls[0] = ("skill_view", {"name": f"skill {dice.random()}"})
            self.send(self.maybe_restore(*calls) if dice.random() < 0.3 else Says(dice.choice(["", "On it."]), calls))
            talk.give(*(self.bulk() for _ in calls))
        length = len(talk.turns)
        sent = self.send(*[self.maybe_restore()] * (dice.random() < 0.5), Says(f"Done {dice.random()}."))
        if dice.random() < 0.15:
            del talk.turns[length:]
            self.clock.shift(-19)
            again = self.send(Says("Done again."))
            assert turns_of(again.body) == turns_of(sent.body) or talk.gateway.trace(again.reply).folds

    def upset(self):
        talk, roll = self.talk, self.dice.random()
        if roll < 0.08:
            talk.gateway.stop()
            talk.gateway = self.serve()
        elif roll < 0.16 and len(self.starts) > 3:
            kept = self.dice.randrange(len(self.starts) - 3, len(self.starts))
            talk.turns, self.starts, self.before = (
                copy.deepcopy(talk.turns[: self.starts[kept]]),
                self.starts[:kept],
                None,
            )
        elif roll < 0.2 and (self.stubs_seen or not self.signs):  # with nothing to fold, only a refusal drops thinking
            talk.key, self.before = f"key-{roll}", None


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("api", APIS)
@pytest.mark.slow
def test_every_request_is_valid_and_every_stub_restores(serve, api, seed):
    with time_machine.travel(1_800_000_000) as clock:
        world = World(serve, api, seed, clock)
        for _ in range(STEPS):
            world.exchange()
            world.upset()
    assert world.stubs_seen > 5
