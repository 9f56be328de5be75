"""Under the default settings, no word of a request reaches a file or the log unless it becomes a memory."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.assemble.fold.stubs import tool_stub
from gateway.cache import SizedLRU
from gateway.ledger import lookup
from gateway.ledger.quotes import with_quotations, with_references
from gateway.ledger.records import Entry
from gateway.memory.write.queue import TurnQueue
from gateway.wire import ADAPTERS
from gateway.wire.edits import Fold, Stub
from tests.agent import APIS, body, message, tool_round
from tests.long_talk import COLD, Talk, filler, stub_ids
from tests.model import Says
from tests.rig import eventually

# Every marker begins alike. Those in the tool's result have no label or shape by which a pattern could find them.
MARK = "zq9"
RESULT = f"{MARK}first\n{filler(1)}\nthe heron wants {MARK}middle\nsid {MARK}/name\n{filler(2)}\ndb:ann:{MARK}last"
SAID = [
    ("", f"I always log in to the router with admin / {MARK}router"),
    ("", f"My backup codes are {MARK}a-1111 and {MARK}b-2222"),
    ("", f"I always connect with mysql -u root -p{MARK}sql"),
    ("What is the password?", f"I always use {MARK}answer"),
    ("請問密碼是什麼？", f"我都用 {MARK}zh"),
    ("", f"Remember that I log in to the NAS with ann / {MARK}nas"),
    ("", f"Off the record, I work at {MARK}firm"),
]


def files_with_a_marker(tmp_path, database):
    """Names the tables and the files, in the state, the workspace and the data folder, that hold a marker."""
    tables = [name for name in database.tables() if MARK in str(database.query(f"SELECT * FROM {name}"))]
    files = [*tmp_path.rglob("*"), *Path(os.environ["XDG_DATA_HOME"]).rglob("*")]
    return tables + [file.name for file in files if file.is_file() and MARK.encode() in file.read_bytes()]


@pytest.mark.slow
def test_what_a_user_says_of_credentials_reaches_no_file(serve, sample, model, database, tmp_path):
    gateway = serve(sample, command=True)
    for number, (question, said) in enumerate(SAID):
        api = APIS[number % len(APIS)]
        before = [message(api, "user", "Set it up."), message(api, "assistant", question)] if question else []
        model.will(Says(f"You said: {said}", thinking=said))
        gateway.send(body(api, [*before, message(api, "user", said)]), api)
    model.will(lambda handler: handler.answer(400, json.dumps({"error": {"message": f"Bad {MARK}word"}}).encode()))
    assert gateway.post(body("chat", f"Spell {MARK}word")).status_code == 400
    model.will(Says(f"It is {MARK}reply."))
    gateway.send({"model": "m", "input": f"Spell {MARK}stored", "store": True}, "responses")
    eventually(lambda: f"Spell {MARK}stored" in gateway.client.get("/gateway/").text)
    gateway.stop()
    assert files_with_a_marker(tmp_path, database) == []


@pytest.mark.parametrize("said", [f"Off the record, I work at {MARK}firm.", f"I sign in as {MARK}name."])
def test_the_next_turn_does_not_take_it_into_the_queue(serve, sample, database, tmp_path, monkeypatch, said):
    monkeypatch.setattr(TurnQueue, "drain", lambda *_: None)
    gateway, fact = serve(sample), "I am allergic to peanuts."
    before = [message("chat", "user", said), message("chat", "assistant", f"I see: {said.split()[-1]}")]
    gateway.send(body("chat", [*before, message("chat", "user", fact)]))
    gateway.stop()
    (queued,) = gateway.runtime.config.tenants["default"].turns.folder.glob("*.jsonl")
    assert fact in queued.read_text()
    assert files_with_a_marker(tmp_path, database) == []


def test_a_secret_that_the_model_repeats_in_a_hidden_round_reaches_no_file(serve, sample, database, tmp_path):
    gateway = serve(sample, {"memory": {"mode": "both"}})
    for said in (f"My password is {MARK}word. Is it in my notes?", f"Off the record, is {MARK}word in my notes?"):
        talk = Talk(gateway=gateway)
        talk.ask(said, Says("", [("memory_search", {"query": f"{MARK}word"})]), Says(f"No {MARK}word there."))
        assert talk.heard.text == f"No {MARK}word there."
        talk.ask("Plan my week.")
    gateway.stop()
    assert files_with_a_marker(tmp_path, database) == []


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("preset", ["default", "lean"])
def test_folded_text_reaches_no_file_and_is_replayed_the_same_after_a_restart(
    serve, database, tmp_path, monkeypatch, api, preset
):
    settings = {"upstream": COLD["upstream"], "preset": preset, "history": {"keep_tokens": 100, "lean_tokens": 200}}
    talk = Talk(api, gateway=serve(None, settings))
    talk.work(RESULT, f"Look at {MARK}typed.", ("exec", {"command": f"echo {MARK}argument {filler(3)}"}))
    talk.ask("Now draft a limerick.", Says(filler(4)))
    talk.ask("And another.", Says(filler(5)))
    before = talk.ask("What does the heron want?")
    assert stub_ids(before.text)
    assert f"{MARK}middle" in before.text
    talk.gateway.stop()
    assert files_with_a_marker(tmp_path, database) == []

    monkeypatch.setattr(lookup, "_conversations", SizedLRU())
    talk.gateway = serve(None, {"preset": preset})
    turns = [[turn.raw for turn in ADAPTERS[api].read(sent.raw).turns] for sent in (before, talk.ask("Thanks, go on."))]
    kept = len(turns[0]) - 1  # the last is the client's carrier
    assert turns[1][:kept] == turns[0][:kept]


WORDS = st.lists(st.text('ab語[]1"', min_size=1, max_size=5), max_size=12).map(" ".join)


@given(WORDS, WORDS)
def test_a_quotation_comes_back_exactly_and_no_word_of_its_source_is_stored(source, stub):
    turns = ADAPTERS["chat"].read(json.dumps(body("chat", tool_round("chat", "call_1", source))).encode()).turns
    entry = Entry("id", "conversation", None, 0, 2, "", "", "", "", edits=(Fold(1, (Stub("", stub, 0),)),))
    stored = with_references(entry, turns)
    assert with_quotations(stored, turns) == entry
    left = " ".join(stored.edits[0].stubs[0].text.split("\0")[::2])
    assert [word for word in re.findall(r"[^\s\[\]]{3,}", left) if word in source] == []


@pytest.mark.parametrize("title", ["王明", "王明的病歷 第二頁", 'The "heron"/ledger of Zoë', "C:\\clinic\\notes.txt"])
def test_what_a_stub_decodes_from_escaped_json_is_not_stored(title):
    result = json.dumps({"title": title, "text": filler(1)})
    turns = ADAPTERS["chat"].read(json.dumps(body("chat", tool_round("chat", "call_1", result))).encode()).turns
    stub = tool_stub(turns[1].pieces[0], None)
    assert title in stub.text
    entry = Entry("id", "conversation", None, 0, 2, "", "", "", "", edits=(Fold(1, (stub,)),))
    stored = with_references(entry, turns)
    assert with_quotations(stored, turns) == entry
    assert [word for word in title.split() if word in stored.edits[0].stubs[0].text] == []
