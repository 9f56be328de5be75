"""Folding old history, and getting it back, through a running gateway."""

import json

import pytest
import time_machine

from gateway.assemble import pipeline
from tests.agent import APIS, body, tool_list
from tests.long_talk import COLD, HEARTBEAT, PICTURE, Talk, filler, restores, results_in, stub_ids
from tests.model import Says
from tests.rig import eventually

MIDDLE = "The invoice is at /srv/books/inv-2291.pdf\n钥匙放在蓝色花盆下面"
REPORT = f"Kiln report\n{filler(1)}\n{MIDDLE}\n{filler(2)}\nEnd of report"
OUTLINED = {"history": {"keep_tokens": 100, "outline_tokens": 300}}
each_api = pytest.mark.parametrize("api", APIS)


def folded_talk(gateway, api="chat", result=REPORT, **options):
    """Returns a conversation whose first tool result is folded, the request that folded it, and the stub's id."""
    talk = Talk(api, gateway=gateway, **options)
    talk.work(result)
    sent = talk.ask("Now draft a limerick.")
    return talk, sent, stub_ids(sent.text)[0]


@each_api
def test_an_old_result_becomes_a_stub_that_says_what_it_hides(serve, api):
    gateway = serve(None, COLD)
    _, sent, fold_id = folded_talk(gateway, api)
    (stub,) = results_in(api, sent.raw)
    assert stub.startswith(f"[folded {fold_id}: 124 lines, ")
    assert stub.endswith(" tokens from exec. Kiln report]")
    assert "context_restore" in json.dumps(sent.body["tools"][-1])
    trace = gateway.trace(sent.reply)
    assert [(fold.id, fold.kind) for fold in trace.folds] == [(fold_id, "result")]
    assert trace.tokens_folded == trace.folds[0].before - trace.folds[0].after > 1000
    assert sum(part.after for part in trace.parts) == trace.tokens_after
    for page in (f"requests/{trace.id}", "savings"):
        assert "the cache is cold" in gateway.client.get(f"/gateway/{page}").text


@each_api
@pytest.mark.parametrize("stream", [False, True])
def test_the_model_gets_the_original_back_and_it_folds_again(serve, api, stream):
    gateway = serve(None, COLD)
    talk, _, fold_id = folded_talk(gateway, api, stream=stream)
    talk.ask("Go on.", restores(fold_id), Says("", [("exec", {"command": "ls"})]))
    assert results_in(api, gateway.model.last.raw)[-1] == REPORT
    assert [call.name for call in talk.heard.calls] == ["exec"]
    talk.give("ok")
    assert REPORT in results_in(api, talk.send(Says(filler(3, 20))).raw)
    assert f"[folded {fold_id}: restored here earlier]" in results_in(api, talk.ask("Next job.").raw)
    stored = gateway.runtime.database.query("SELECT body FROM ledger_entries UNION SELECT body FROM ledger_replies")
    assert not any("花盆" in text or "\\u82b1" in text for (text,) in stored)


@each_api
def test_an_image_folds_and_comes_back(serve, api):
    gateway = serve(None, COLD)
    talk = Talk(api, gateway=gateway)
    talk.ask("Describe this photo.", Says(filler(1, 20)), image=True)
    sent = talk.ask("Write a caption.")
    (fold_id,) = stub_ids(sent.text)
    assert PICTURE not in sent.text
    talk.ask("Look again.", restores(fold_id), Says("", [("exec", {"command": "ls"})]))
    assert PICTURE in gateway.model.last.text
    talk.give("ok")
    assert PICTURE in talk.send().text


def test_arguments_and_pasted_text_fold_and_arguments_stay_valid(serve):
    talk = Talk(gateway=serve(None, COLD))
    talk.work("saved", f"Save this:\n{filler(1, 80)}", ("write", {"path": "notes/kiln.txt", "content": filler(2)}))
    pasted, call = talk.ask("Now draft a limerick.").body["messages"][1:3]
    arguments = json.loads(call["tool_calls"][0]["function"]["arguments"])
    assert (arguments["path"], arguments["content"][:8]) == ("notes/kiln.txt", "[folded ")
    assert "Save this:" in pasted["content"]
    assert len(stub_ids(pasted["content"])) == 1


@pytest.mark.parametrize("prompt", ["Where is the invoice pdf under books?", "鑰匙放在哪個花盆下面？"])
def test_a_new_turn_is_searched_against_the_folded_text(serve, prompt):
    talk, _, fold_id = folded_talk(serve(None, COLD))
    newest = talk.ask(prompt).body["messages"][-2]["content"]
    assert f"{fold_id}:6" in newest
    assert "蓝色花盆" in newest


def test_bad_calls_are_tool_errors_and_queries_and_ranges_are_bounded(serve):
    gateway = serve(None, COLD)
    talk, _, fold_id = folded_talk(gateway, "messages")
    asked = [{"id": "nothing"}, {"id": fold_id, "start_line": 900}, {}]
    asked += [{"id": fold_id, "query": "花盆"}, {"id": fold_id, "start_line": 62, "end_line": 62}]
    talk.ask("Go on.", Says("", [("context_restore", arguments) for arguments in asked]))
    results = gateway.model.last.body["messages"][-1]["content"]
    assert [bool(result.get("is_error")) for result in results] == [True, True, True, False, False]
    assert "lines 1 to 124" in results[1]["content"]
    assert "63: 钥匙放在蓝色花盆下面" in results[3]["content"]
    assert results[4]["content"] == "[Lines 62-62 of 124.]\nThe invoice is at /srv/books/inv-2291.pdf\n"


@pytest.mark.parametrize("junk", ["\ud83d", "\0\x1b\x7f\ufffd\u2028\r"], ids=["surrogate", "binary"])
def test_junk_folds_and_comes_back_intact(serve, junk):
    gateway, original = serve(None, COLD), f"{junk} {filler(1)} {junk}"
    talk, _, fold_id = folded_talk(gateway, result=original)
    talk.ask("Go on.", restores(fold_id))
    assert gateway.model.last.body["messages"][-1]["content"] == original


@pytest.mark.slow
def test_a_result_of_ten_megabytes_folds_and_is_read_in_ranges(serve):
    gateway, original = serve(None, COLD), "one more line of a very long log file\n" * 270_000 + "the last line"
    talk, sent, fold_id = folded_talk(gateway, result=original)
    assert len(sent.raw) < 50_000
    talk.ask("Go on.", restores(fold_id), restores(fold_id, start_line=270_001))
    first, last = results_in("chat", gateway.model.last.raw)[-2:]
    assert "Go on with start_line" in first[:100]
    assert original.startswith(first.partition("\n")[2])
    assert last.endswith("]\nthe last line")


def test_a_users_own_stub_stays_text_and_a_real_one_is_never_written(serve):
    gateway, own = serve(None, COLD), "[folded 0badf00d: 12 lines, 400 tokens. laundry]"
    talk, _, fold_id = folded_talk(gateway)
    assert own in talk.ask(f"Save {own}", Says("", [("write", {"path": "a.txt", "content": own})])).text
    assert own in talk.heard.calls[0].arguments
    talk.give("saved")
    for stub in (f"[folded {fold_id}: a report]", "[folded 12345678: 80 lines, 900 tokens. Kiln]"):
        talk.send(Says("", [("write", {"path": "b.txt", "content": stub})]), Says("I will restore it."))
        assert talk.heard.calls == ()
        assert "context_restore" in results_in("chat", gateway.model.last.raw)[-1]
        talk.say("Try again.")


def test_idle_heartbeats_leave_and_one_that_acted_stays(serve):
    talk = Talk(gateway=serve(None, COLD))
    talk.ask("Watch the kiln.")
    for answer in ("HEARTBEAT_OK", "HEARTBEAT_OK", "The kiln is too hot!", "HEARTBEAT_OK"):
        talk.ask(HEARTBEAT, Says(answer))
    sent = talk.ask("Anything new?")
    assert "2 scheduled checks with nothing to report" in sent.text
    assert (sent.text.count(HEARTBEAT), "too hot" in sent.text) == (1, True)


@each_api
def test_old_exchanges_go_behind_a_dated_outline(serve, api):
    gateway = serve(None, COLD | OUTLINED)
    talk = Talk(api, gateway=gateway)
    talk.ask("Plan the kiln firing.", Says(f"{filler(1, 20)} Fire at dawn. {filler(2, 20)}"))
    for number in range(2):
        talk.ask(f"Write verse {number}.", Says(filler(number + 3, 40)))
    sent = talk.ask("Write another verse.", restores("t0-2"))
    assert "outline, 2026-12-25 09:00]\\n<user>Plan the kiln firing.</user>" in sent.text
    assert "Fire at dawn" not in sent.text
    assert "Fire at dawn" in results_in(api, gateway.model.last.raw)[-1]


@pytest.mark.slow
def test_a_warm_cache_is_rewritten_only_once_carrying_has_cost_as_much(serve):
    gateway = serve(
        None,
        COLD
        | {"upstream": {"prices": {"lifetime": 3600, "read": 0.1, "write": 1.25}}, "history": {"keep_tokens": 1600}},
    )
    talk = Talk(gateway=gateway)
    talk.ask("Look through the report.", Says("", [("exec", {"command": "report"})]))
    talk.give(REPORT)
    talk.send(Says(filler(3, 90)))
    sent = [talk.ask(f"Write verse {number}.", Says("Ok.")) for number in range(28)]
    first = next(number for number, each in enumerate(sent) if stub_ids(each.text))
    assert first > 0
    assert "does not pay yet" in gateway.trace(sent[first - 1].reply).fold_reason
    assert "carrying the text has cost" in gateway.trace(sent[first].reply).fold_reason


@pytest.mark.slow
def test_a_cache_lifetime_is_learned_from_usage_and_outlives_a_restart(serve):
    def reasons(gateway, key, turns):
        talk = Talk(gateway=gateway, key=key)
        talk.work(REPORT)
        for number in range(turns):
            clock.shift(1500)
            sent = talk.ask(f"Write verse {number}.", Says("Ok.", tokens=(9000, 5, 8950)))
            yield gateway.trace(sent.reply).fold_reason

    with time_machine.travel(1_800_000_000) as clock:
        gateway = serve(None, {"history": {"keep_tokens": 100}})
        assert "cold" in next(iter(list(reasons(gateway, "first", 5))))
        gateway.stop()
        assert "carrying the text" in next(reasons(serve(None, {"history": {"keep_tokens": 100}}), "second", 1))


@each_api
@pytest.mark.parametrize("stream", [False, True])
def test_near_the_window_the_client_is_told_the_unfolded_usage(serve, api, stream):
    for window, is_near in ((1_000_000, False), (8000, True)):
        gateway = serve(None, COLD | {"upstream": COLD["upstream"] | {"context_window": window}})
        talk, sent, _ = folded_talk(gateway, api, stream=stream, key=str(window))
        trace = gateway.trace(sent.reply)
        assert talk.heard.usage.input == 100 + (trace.tokens_folded if is_near else 0)
        assert trace.bill.tokens_sent == 100


@pytest.mark.parametrize(
    ("settings", "folds"), [({}, False), ({"history": {"fold": True, "keep_tokens": 100}}, True)], ids=["auto", "on"]
)
def test_a_plain_client_folds_only_if_asked(serve, settings, folds):
    talk = Talk(gateway=serve(None, COLD | settings))
    talk.request = lambda: body("chat", talk.turns, tools=tool_list("chat"))
    talk.work(REPORT)
    assert bool(stub_ids(talk.ask("Now draft a limerick.").text)) == folds


def test_turning_folding_off_sends_the_originals_again(serve):
    gateway = serve(None, COLD)
    talk, _, _ = folded_talk(gateway)
    gateway.stop()
    talk.gateway = serve(None, COLD | {"history": {"fold": False}})
    assert results_in("chat", talk.ask("Go on.").raw) == [REPORT]


def test_shadow_mode_prices_a_fold_without_making_it(serve):
    gateway = serve(None, COLD | {"server": {"shadow": True}})
    talk = Talk(gateway=gateway)
    talk.work(REPORT)
    sent = talk.ask("Now draft a limerick.")
    trace = gateway.trace(sent.reply)
    assert (results_in("chat", sent.raw), len(trace.folds)) == ([REPORT], 1)
    assert trace.bill.dollars_sent < trace.bill.dollars_direct
    totals = eventually(gateway.runtime.config.tenants["default"].traces.hours)
    assert sum(hour.totals.tokens_folded for hour in totals) == trace.tokens_folded


def test_if_folding_fails_the_request_goes_with_the_edits_already_made(serve, monkeypatch):
    talk, _, fold_id = folded_talk(serve(None, COLD))
    talk.work(filler(5))
    monkeypatch.setattr(pipeline, "STAGES", [lambda draft: 1 / 0])
    sent = talk.ask("Go on.")
    assert (stub_ids(sent.text), results_in("chat", sent.raw)[1]) == ([fold_id], filler(5))
    assert "context_restore" in json.dumps(sent.body["tools"])


def test_a_skill_that_is_being_followed_stays(serve):
    talk = Talk(gateway=serve(None, COLD))
    talk.work(REPORT, call=("read", {"path": "/opt/skills/invoice-maker/SKILL.md"}))
    assert results_in("chat", talk.ask("Now the next step.").raw) == [REPORT]


def test_a_result_that_the_client_prunes_is_the_same_conversation(serve):
    gateway = serve(None, COLD)
    talk, before, _ = folded_talk(gateway)
    talk.turns[2]["content"] = "[Old tool result content cleared]"
    after = talk.ask("Go on.")
    assert gateway.trace(after.reply).conversation == gateway.trace(before.reply).conversation
    assert results_in("chat", after.raw) == ["[Old tool result content cleared]"]
