"""A purge beside a running gateway, whose client goes on sending the conversation."""

import datetime as dt
import json
import threading
from dataclasses import replace

import psycopg
import pytest

from gateway.memory.api import Memories
from gateway.memory.store import MemoryStore
from gateway.memory.store.journal import Journal
from gateway.memory.upkeep.operations import Upkeep
from gateway.state import is_postgresql
from gateway.state.locations import open_files
from tests import long_talk
from tests.agent import APIS, Agent
from tests.leftovers import data_files_that_hold, files_that_hold, rows_that_hold
from tests.model import Says
from tests.rig import eventually

SAID = "I'm taking sertraline for anxiety."
ENGLISH = (
    "Remember that I'm taking sertraline for anxiety.",
    "sertraline",
    "citalopram",
    "What am I taking for my anxiety?",
)
CHINESE = ("记住：我每天早上吃舍曲林。", "舍曲林", "氟西汀", "我每天早上吃什么？")


class Talk:
    """A client and its owner. The owner's changes come through a store of their own, as a command's do."""

    def __init__(self, serve, folder, state, database, tmp_path):
        (folder.root / "MEMORY.md").write_text("".join(f"- Crate {n} holds spare glaze.\n" for n in range(400)))
        self.start = lambda: serve(folder.root, {"forget": {"cold_storage": str(tmp_path / "cold")}})
        self.gateway, self.state, self.tmp_path, self.sent = self.start(), state, tmp_path, []
        context = self.gateway.runtime.config.tenants["default"]
        self.store = MemoryStore(open_files(database, "default", folder.root))
        self.memories = Memories(self.store.files)
        self.forgetting = Upkeep(self.store, database, context.row_key, context.settings)

    def say(self, history, prompt, answer="Noted."):
        history.append({"role": "user", "content": prompt})
        self.sent.append(({"model": "m", "messages": list(history)}, answer))
        history.append({"role": "assistant", "content": answer})
        return self.send(*self.sent[-1])

    def send(self, body, answer):
        self.gateway.model.will(Says(answer))
        sent = self.gateway.send(body)
        self.gateway.trace(sent.reply)
        return json.dumps(json.loads(sent.raw), ensure_ascii=False)

    def holders(self, *words):
        searches = ((files_that_hold, self.tmp_path), (rows_that_hold, self.state), (data_files_that_hold, self.state))
        return {(word, name) for word in words for search, place in searches for name in search(word, place)}

    def recorded(self, word):
        memory = eventually(lambda: next((each for each in self.store.all() if word in each.text), None))
        self.gateway.runtime.config.tenants["default"].workspace.refresh()
        return memory


@pytest.fixture
def talk(serve, folder, state, database, tmp_path):
    return Talk(serve, folder, state, database, tmp_path)


@pytest.mark.parametrize(("said", "first", "second", "question"), [ENGLISH, CHINESE])
@pytest.mark.slow
def test_no_wording_is_left_after_edits_a_compression_a_purge_and_a_resend(
    talk, database, said, first, second, question
):
    history = []
    talk.say(history, said, f"Noted: {first}, every day.")
    memory = talk.recorded(first)
    talk.say(history, "Remember that my locker is number 41.", f"Locker 41. And take your {first}!")
    assert first in talk.say([], question, f"It is {first}.")
    talk.memories.edit(memory.id, memory.text.replace(first, second))
    talk.recorded(second), talk.recorded("41")
    assert second in talk.say([], f"{question} ", "Let me see.")
    later = dt.datetime.now().astimezone() + dt.timedelta(days=400)
    assert talk.forgetting.compress(later, target=1)
    Journal(talk.store.files, str(talk.tmp_path / "cold")).move_to_cold(dt.date.max)
    database.execute("ANALYZE")
    assert (second, "ledger_entries") in talk.holders(second)

    talk.forgetting.purge(memory.id)
    assert talk.holders(first, second) == set()
    assert second not in talk.say([], f"{question}  ", "I do not know.")
    for body, answer in talk.sent[:2]:
        assert first in talk.send(body, answer)  # the client's own words still arrive
    talk.say(history, "Remember that my bike is green.", f"Green. Mind the {first}.")
    talk.recorded("green")
    talk.gateway.stop()
    assert talk.holders(first, second) == set()
    assert sorted("41" in each.text for each in talk.store.all()) == [False, True]

    talk.gateway = talk.start()
    talk.send(*talk.sent[0])
    talk.gateway.stop()
    assert talk.holders(first) == set()


@pytest.mark.parametrize(("gone", "kept"), [("peanuts", "Tromsø"), ("Tromsø", "peanuts")])
def test_of_two_facts_in_one_turn_only_the_other_stays(talk, gone, kept):
    talk.say([], "I'm allergic to peanuts. My sister lives in Tromsø.", "Noted: peanuts, and Tromsø.")
    memory, other = talk.recorded(gone), talk.recorded(kept)
    talk.memories.forget(memory.id)
    talk.forgetting.purge(memory.id)
    talk.send(*talk.sent[0])
    talk.gateway.stop()
    assert (talk.holders(gone), [each.text for each in talk.store.all()]) == (set(), [other.text])


def test_the_report_warns_that_a_clients_own_file_is_stored_again(serve, sample, database):
    memories, gateway = Memories(files := open_files(database, "default", sample)), serve(sample)
    context = gateway.runtime.config.tenants["default"]
    report = Upkeep(MemoryStore(files), database, context.row_key, context.settings).purge(memories.add(SAID).id)
    agent = Agent()
    agent.files["USER.md"] += f"\n- {SAID}"
    gateway.trace(gateway.send(agent.say("Draft a limerick about the allotment.")).reply)
    assert "sertraline" in str(database.query("SELECT body FROM ledger_bootstraps"))
    assert any("USER.md" in line and "ledger" in line for line in report.unreached)


def test_a_first_wording_that_has_no_backup_is_found_through_its_request(talk, serve, folder):
    said, first, second, question = ENGLISH
    talk.gateway = serve(folder.root, {"traces": {"on_disk": True}})
    talk.say([], said)
    memory = talk.recorded(first)
    assert first in talk.say([], question)
    talk.store.replace(replace(memory, text=f"I'm on {second}.", situation=""))  # as a text editor does
    talk.forgetting.purge(memory.id)
    assert talk.holders(first, second) == set()


def test_the_stub_of_a_folded_result_is_stored_without_the_wording(serve, folder, database):
    memories = Memories(files := open_files(database, "default", folder.root))
    gateway = serve(folder.root, long_talk.COLD)
    context = gateway.runtime.config.tenants["default"]
    Upkeep(MemoryStore(files), database, context.row_key, context.settings).purge(memories.add(SAID).id)
    talk = long_talk.Talk("chat", gateway=gateway)
    talk.work(f"{SAID}\n{long_talk.filler(1)}\n{long_talk.filler(2)}")
    (stub,) = long_talk.results_in("chat", talk.ask("Now draft a limerick.").raw)
    assert stub.startswith("[folded") and "sertraline" in stub
    stored = str(database.query("SELECT body FROM ledger_entries"))
    assert ("[erased]" in stored, "sertraline" in stored) == (True, False)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.slow
def test_a_fact_that_was_recorded_by_a_tool_corrected_and_forgotten_in_chat_leaves_nothing(serve, sample, state, api):
    gateway, agent, requests = serve(sample, {"memory": {"mode": "both"}}), Agent(api), []
    tenant = gateway.runtime.config.tenants["default"]
    store, stored = tenant.store, {"store": True} if api == "responses" else {}

    def say(prompt, answer, *calls):
        requests.append((agent.say(prompt, **stored), [*(Says("", [call]) for call in calls), Says(answer)]))
        send(*requests[-1])
        agent.hear(answer)

    def send(request, replies):
        gateway.model.will(*replies)
        gateway.trace(gateway.send(request, api).reply)
        gateway.runtime.after_reply.wait_for_recording()

    note = ("record_to_memory", {"content": "Her therapist is Dr Zielinska."})
    say("Long day. The session with Zielinska ran over.", "I will note Dr Zielinska.", note)
    say("Who is my therapist?", "Dr Zielinska.", ("memory_search", {"query": "therapist"}))
    say("No, my therapist is Dr Abubakar now.", "Changed to Dr Abubakar.")
    ids = [memory.id for memory in store.all()]
    say("Forget that my therapist is Dr Abubakar.", "Done.")
    assert len(store.all()) < len(ids) == 2
    Upkeep(store, gateway.runtime.database, tenant.row_key, tenant.settings).purge(*ids)
    for request, replies in requests:
        send(request, replies[-1:])
    gateway.stop()
    for word in ("Zielinska", "Abubakar"):
        assert (files_that_hold(word, sample.parent), rows_that_hold(word, state)) == ([], set()), word


def test_adding_it_on_purpose_records_it_again(talk):
    _, first, _, question = ENGLISH
    talk.forgetting.purge(talk.memories.add(SAID).id)
    talk.memories.add(SAID)
    talk.recorded(first)
    assert first in talk.say([], question)
    assert any(table.startswith("ledger_") for _, table in talk.holders(first))


def test_a_purge_reaches_corrections_retractions_and_candidates(talk):
    (talk.tmp_path / "workspace/memory").mkdir(exist_ok=True)
    (talk.tmp_path / "workspace/memory/health.md").write_text("- The evening tablet is a vitamin.\n")
    correction = talk.memories.update("memory/health.md:1", "The evening tablet is sertraline.")
    talk.memories.add("The morning tablet is iron.")
    talk.recorded("iron")
    history, stored = [], {"model": "m", "input": "What is the evening tablet?"}
    assert "newer" in talk.say(history, "Which vitamin is the evening tablet?")
    assert "sertraline" in talk.say([], "Forget my tablets.").partition("no single memory")[2]
    first = talk.gateway.send(stored, "responses").reply.json()["id"]
    talk.memories.edit(correction.id, "The evening tablet is citalopram.")
    talk.recorded("citalopram")
    later = talk.gateway.send(stored | {"input": "Thanks, and the other?", "previous_response_id": first}, "responses")
    assert "✗ The evening tablet is sertraline." in later.text
    talk.gateway.trace(later.reply)
    assert "citalopram" in talk.say(history, "Is that all?")
    talk.forgetting.purge(correction.id)
    assert talk.holders("sertraline", "citalopram") == set()


def test_a_purge_outwaits_an_older_transaction_that_would_keep_its_rows_on_disk(talk, state):
    if not is_postgresql(state):
        pytest.skip("only PostgreSQL keeps deleted rows for other transactions")
    talk.say([], ENGLISH[0])
    memory = talk.recorded("sertraline")
    with psycopg.connect(state) as other:
        other.execute("SELECT pg_current_xact_id()")
        threading.Timer(2, other.commit).start()
        talk.forgetting.purge(memory.id)
    assert talk.holders("sertraline") == set()
