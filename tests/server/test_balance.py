"""A conversation that would lose money is edited less, through a running gateway."""

import json
from random import Random

import pytest

from gateway import tokens
from tests.long_talk import Talk, filler, restores, results_in, stub_ids
from tests.model import Says

READ, WRITE = 0.1, 1.25
NOTHING_ELSE_SAVED = {"bootstrap": {"hooks": []}, "memory": {"mode": "static_control", "record": False}}


def settings(keep_tokens, **prices):
    return NOTHING_ELSE_SAVED | {"upstream": {"prices": prices}, "history": {"keep_tokens": keep_tokens}}


def running_bills(bodies):
    """Yields the bill so far after each request, from a provider whose prefix cache never expires."""
    cached, bill = set(), 0
    for body in bodies:
        prefix = ""
        for part in map(json.dumps, (body["tools"], *body["messages"])):
            prefix = hash((prefix, part))
            bill += (READ if prefix in cached else WRITE) * tokens.count(
                json.dumps(json.loads(part), ensure_ascii=False)
            )
            cached.add(prefix)
        yield bill


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_warm_conversation_with_no_other_saving_risks_little_on_its_first_fold(serve, seed):
    gateway, dice = serve(None, settings(3000, lifetime=3600, read=READ, write=WRITE)), Random(seed)
    talk, direct, reasons = Talk(gateway=gateway), [], []
    for number in range(60):
        talk.say(f"Check shelf {number}.")
        for reply in (Says("", [("exec", {"command": f"check {number}"})]), Says("Checked.")):
            direct.append(json.loads(json.dumps(talk.request())))
            reasons.append(gateway.trace(talk.send(reply).reply).fold_reason)
            if talk.heard.calls:
                talk.give(filler(number, dice.choice([5, 30, 90])))
    sent = [each.body for each in gateway.model.seen]
    shares = [paid / whole for paid, whole in zip(running_bills(sent), running_bills(direct), strict=True)]
    first_fold = next(number for number, body in enumerate(sent) if stub_ids(json.dumps(body["messages"])))
    assert any("more than the conversation has saved" in reason for reason in reasons)
    assert max(shares[first_fold:]) < 1.05
    assert shares[-1] < 0.9


def test_what_the_model_restored_stays_while_the_conversation_is_losing(serve):
    talk, report = Talk(gateway=serve(None, settings(100, read=1, write=1))), filler(1, 12)
    talk.work(report)
    (fold_id,) = stub_ids(talk.ask("Draft a limerick.").text)
    talk.ask("Go on.", restores(fold_id), Says(filler(2, 12)))
    talk.ask("Draft another.", Says(filler(3, 12)))
    assert report in results_in("chat", talk.ask("And one more.").raw)


@pytest.mark.parametrize(("hooks", "is_losing"), [({"hooks": []}, True), ({}, False)])
def test_a_losing_conversation_gets_no_unprompted_recall(serve, hooks, is_losing):
    with_tools = {"preset": "cautious", "memory": {"mode": "both"}, "recall": {"enabled": True}}
    gateway = serve(None, with_tools | {"bootstrap": hooks})
    talk = Talk(gateway=gateway)
    talk.ask("Draft a limerick.")
    recall = gateway.trace(talk.ask("Draft another.").reply).recall
    assert ("has cost more than going direct" in recall.reason) == is_losing
