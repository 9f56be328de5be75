import datetime as dt
import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gateway.memory.store import Memory, Thought
from gateway.memory.upkeep.compression import Compressor, Summariser
from gateway.memory.upkeep.details import decayed_weight, details, missing
from gateway.memory.write.model import Model
from gateway.settings.memory import ForgetSettings, ModelSettings

NOW = dt.datetime(2026, 6, 1, 12, tzinfo=dt.UTC)
PROSE = "There is a good deal more that could be said about this. " * 20
SIMILAR = ["My locker at the Harbour pool is number 417.", "Locker number 417 is mine at the Harbour pool."]


def memory(text, days=0, **fields):
    return Memory(time=NOW - dt.timedelta(days=days), text=text, **fields)


def plan(memories, target=None, summariser=None):
    return list(Compressor(ForgetSettings(), NOW, summariser).plan(memories, target))


@pytest.mark.parametrize(
    "texts",
    [
        ["My locker is number 417.", "Remember that my locker is number 417!"],
        ["我的置物櫃是 52 號。", "请记住，我的置物柜是 52 号"],
    ],
)
def test_duplicates_become_one_memory_that_links_to_them(texts):
    older, newer = memory(texts[0], 9, importance=0.6), memory(texts[1], 2)
    (change,) = plan([older, newer])
    assert (change.result.text, change.result.importance) == (texts[1], 0.6)
    assert change.result.links == (older.id, newer.id)
    assert change.reason == "2 duplicates"


@pytest.mark.parametrize(
    "texts",
    [
        ["My locker at the gym is number 417.", "My locker at the gym is number 471."],
        ["The spare key is with the neighbour Anna.", "The spare key is with the neighbour Ann."],
        ["The report on the bridge is due in March.", "The report on the bridge is due in April."],
        ["The dose of the thyroid pill is 5 mg.", "The dose of the thyroid pill is 5 g."],
        ["The freezer in the garage runs at -5.", "The freezer in the garage runs at 5."],
        ["The code of the garage door is aB3x.", "The code of the garage door is Ab3X."],
        ["The wedding is to follow plan A.", "The wedding is to follow plan B."],
        ["貓每天早上要吃兩顆甲狀腺的藥", "貓每天早上要吃三顆甲狀腺的藥"],
        ["備用鑰匙放在鄰居陳志豪那裡", "備用鑰匙放在鄰居陳志明那裡"],
        ["The interview at the museum is tomorrow.", "The interview at the museum is tomorrow."],
    ],
)
def test_memories_that_differ_in_a_name_number_or_date_stay_apart(texts):
    assert plan([memory(texts[0], 30), memory(texts[1], 2)]) == []


@pytest.mark.parametrize(
    "texts",
    [
        ["I like strong black coffee.", "I don't like strong black coffee."],
        ["Ann owes Bob 50.", "Bob owes Ann 50."],
        ["I prefer tea to coffee.", "I prefer coffee to tea."],
        ["我不能吃花生和腰果", "我妹妹不能吃花生和腰果"],
        ["The build uses C++ throughout.", "The build uses C throughout."],
    ],
)
def test_similar_memories_that_mean_different_things_both_keep_their_words_and_dates(texts):
    memories = [memory(texts[0], 30), memory(texts[1], 2)]
    for change in plan(memories):
        assert change.result.text == f"2026-05-02: {texts[0]}\n2026-05-30: {texts[1]}"


def test_a_memory_whose_sentences_another_has_is_said_once():
    full = "The locker at the gym is number 417. It sticks."
    (change,) = plan([memory(full, 9), memory("The locker at the gym is number 417.", 2)])
    assert change.result.text == full


def test_history_is_never_merged_with_what_is_current():
    memories = [memory("I live in Leeds.", 9, superseded_by="x"), memory("I live in Leeds.", 2)]
    assert plan(memories, target=1) == []


def test_merged_memories_get_room_in_proportion_to_their_weights():
    (change,) = plan([memory("文" * 900, compression_weight=2), memory("字" * 900)], target=1)
    assert sorted(len(line) for line in change.result.text.split("\n")) == [100, 200]
    assert change.result.text.count("文") == 199


def test_an_important_text_is_not_cut_by_a_merge():
    (change,) = plan([memory(PROSE.strip(), importance=0.9), memory("字" * 900)], target=1)
    assert PROSE.strip() in change.result.text


@pytest.mark.parametrize("target", [1, 7, 29])
def test_a_target_count_is_met_exactly_and_every_detail_survives(target):
    things = ["kiln", "scooter", "heater", "drone", "passport"]
    memories = [memory(f"The {things[n % 5]} invoice from Vendor{n} came to ${n}00. {PROSE}", n) for n in range(30)]
    merges = [change for change in plan(memories, target) if len(change.originals) > 1]
    assert len(memories) - sum(len(change.originals) - 1 for change in merges) == target
    for change in merges:
        wanted = [each for original in change.originals for each in details(original.text)]
        assert missing(wanted, change.result.text) == []


def test_a_target_merges_the_most_alike_first():
    kilns = [memory("The kiln glaze firing takes 9 hours."), memory("The kiln glaze firing costs 300.")]
    (change,) = plan([kilns[0], memory("Her passport is in the drawer."), kilns[1]], target=2)
    assert set(change.originals) == set(kilns)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("I ran {} km.", "I ran 8 km. Also on 2026-05-29 (5 km); 2026-05-30 (6 km)."),
        ("今天跑了 {} 公里。", "今天跑了 8 公里。另有：2026-05-29 (5)；2026-05-30 (6)。"),
    ],
)
def test_a_recurring_event_becomes_one_memory_with_each_day_and_figure(form, expected):
    runs = [memory(form.format(far), days, type="event") for far, days in [(5, 3), (6, 2), (8, 1)]]
    (change,) = plan(runs)
    assert change.result.text == expected
    assert change.result.links == tuple(run.id for run in runs)
    assert plan(runs[:2]) == []


def test_weights_halve_in_180_days_down_to_a_quarter():
    weights = [decayed_weight(memory("x", days, compression_weight=2), NOW) for days in (0, 180, 360, 3000)]
    assert weights == [2, 1, 0.5, 0.5]


def test_an_older_memory_keeps_less_context_and_all_of_its_text():
    new, old = (plan([memory(PROSE, days, output="字" * 900)])[0].result for days in (0, 180))
    assert (len(new.output), len(old.output)) == (200, 100)
    assert new.text == old.text == PROSE


def test_compressing_twice_changes_nothing_more():
    rich = {
        "situation": f"{PROSE} Ask Mr Kao for 30.",
        "output": PROSE,
        "thoughts": (Thought(PROSE), Thought(PROSE * 2)),
    }
    results = [change.result for change in plan([memory(text, 50, **rich) for text in [*SIMILAR, "Clay is dear."]])]
    assert len(results) == 2
    assert all("Kao" in result.situation and "30" in result.situation for result in results)
    assert plan(results) == []


def test_one_memory_is_compressed_alone_to_a_length():
    long = memory(f"{PROSE} The stall is number 23.", thoughts=(Thought(PROSE),))
    shorter = Compressor(ForgetSettings(), NOW).alone(long, 90).result
    assert shorter.text == "There is a good deal more that could be said about this. The stall is number 23."
    assert len(shorter.thoughts[0].content) <= 90
    assert replace(shorter, text=long.text, thoughts=long.thoughts) == long


@pytest.fixture
def summariser_that_says():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200 if server.answer else 500)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": server.answer}}]}).encode())

        def log_message(self, *_):
            pass

    def make(answer):
        server.answer = answer
        return Summariser(Model(ModelSettings(url=f"http://127.0.0.1:{server.server_port}/v1", name="m")))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield make
        server.shutdown()


@pytest.mark.parametrize(
    ("answer", "remark"),
    [
        ("My Harbour pool locker is 417.", "worded by the model"),
        ("My pool locker is 417.", "it drops a name"),
        ("My Harbour pool locker is 41.", "it drops a number"),
        ("My Harbour pool locker is 417, since May.", "it adds a date"),
        (None, "could not be asked"),
    ],
)
def test_a_model_summary_is_taken_only_if_it_keeps_every_detail(summariser_that_says, answer, remark):
    (change,) = plan([memory(text) for text in SIMILAR], summariser=summariser_that_says(answer))
    assert change.reason.endswith(remark)
    assert change.result.text == (answer if remark.startswith("worded") else "\n".join(SIMILAR))
