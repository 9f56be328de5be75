"""The bills of a replay. At a price of a dollar a token, dollars are fresh tokens."""

import datetime as dt
import json

import pytest

from gateway.replay.play import Gateways, play, survey
from gateway.replay.requests import Openings
from gateway.replay.transcript import Transcript
from gateway.settings import Settings
from gateway.wire import CHAT
from gateway.wire.profiles import ClientProfiles
from tests.agent import KEY_LINE
from tests.transcripts import START, Session, chat_messages, hermes_database, log_of, nanobot_database, work

PRICES = {"per_million": 1e6, "output_per_million": 5e6, "read": 0.1, "write": 1.25, "minimum": 1024, "lifetime": 300}
FIRST = (10_000, 10, 0, 0)


@pytest.fixture
def replay(tmp_path_factory):
    def run(*sessions, since=0, **settings):
        folder = tmp_path_factory.mktemp("sessions")
        for session in sessions:
            session.save(folder)
        return play(survey([folder], since), Settings.model_validate({"upstream": {"prices": PRICES}} | settings))

    return run


def direct(report):
    return report.total.dollars["direct"]


def test_the_first_usage_sizes_the_prompt_and_later_ones_do_not(replay):
    reports = [
        replay(Session().user("Plan my week.").reply(usage=FIRST).user("And the next.").reply(usage=(later, 10)))
        for later in (10_020, 90_000)
    ]
    assert direct(reports[0]) == direct(reports[1]) == pytest.approx(12_500 + 50 + 1000 + 50, rel=0.005)
    assert [report.input.recorded for report in reports] == [20_020, 100_000]


def test_a_break_longer_than_the_caches_lifetime_is_charged_to_cold_caches(replay):
    warm, cold = (
        replay(Session().user("Plan it.").reply(usage=FIRST).user("Go on.", wait).reply()) for wait in (280, 320)
    )
    assert "cold_cache" not in warm.total.sources
    assert cold.total.sources["cold_cache"] == pytest.approx(direct(cold) - direct(warm), rel=0.01)
    assert cold.total.sources["cold_cache"] == pytest.approx(11_500, rel=0.01)


def test_conversations_run_on_one_clock_and_share_the_cached_prompt(replay):
    def bill(start):
        long = Session("long").user("Plan it.").reply(usage=FIRST).user("Go on.", 9000).reply()
        return direct(replay(long, Session("short", now=START + start).user("Book a train.").reply(usage=(10_040, 10))))

    assert bill(60) == pytest.approx(bill(8900), rel=0.005)
    assert bill(4000) - bill(60) == pytest.approx(11_500, rel=0.01)


@pytest.mark.slow
def test_folding_and_lean_lower_the_bill_and_every_split_adds_up(replay, sample):
    session = work(Session(cwd=str(sample)), tasks=8)
    session.user("[OpenClaw heartbeat poll]", 1800).reply("NO_REPLY")
    report = replay(session, Session("job", now=START + 86400, model="gpt-4o").user("[cron:1 news] 新聞").reply())
    assert report.share("lean") < report.share("default") < report.share("cautious") < 0.75
    sources = {row.name: row.dollars for row in report.sources()}
    assert {"heartbeats", "scheduled", "cold_cache", "memory", "instructions", "output"} < set(sources)
    assert sources["tool_results"]["default"] < sources["tool_results"]["direct"]
    assert sources["output"]["default"] == sources["output"]["direct"]
    for rows in (report.sources(), report.days(), report.models(), report.conversations()):
        for side, dollars in report.total.dollars.items():
            assert sum(row.dollars[side] for row in rows) == pytest.approx(dollars)
    assert replay(session, history={"fold": False}).share("default") > 0.85


@pytest.mark.slow
def test_a_replay_forwards_the_same_bytes_as_a_running_gateway(replay, serve, sample, monkeypatch):
    seen, rewrite = [], Gateways.rewrite
    monkeypatch.setattr(Gateways, "rewrite", lambda *given: seen.append(rewrite(*given)) or seen[-1])
    settings = {"upstream": {"prices": PRICES | {"read": 1, "write": 1}}, "recall": {"enabled": False}}
    replay(work(Session(cwd=str(sample))), **settings)
    gateway = serve(sample, settings)
    seen = [rewritten for rewritten in seen if rewritten.context.settings.preset == "default"]
    for rewritten in seen:
        assert gateway.send(rewritten.request.raw).raw == rewritten.body
    assert b"[folded " in seen[-1].body


def test_a_call_that_needs_a_folded_path_is_charged_an_extra_round(replay):
    def bill(path):
        listing = "".join(f"/srv/data/export-{n:04}/part-{n * 7:05}.csv\n" for n in range(600))
        session = work(Session().user("List it.").tool(listing, FIRST).reply("Listed."), tasks=3)
        return replay(session.user("Open it.", 900).tool("ok", path=path)).total.dollars

    known, new = bill("/srv/data/export-0300/part-02100.csv"), bill("/srv/data/export-0300/part-02101.csv")
    assert known["direct"] == new["direct"]
    assert known["default"] > new["default"] + 5000


@pytest.mark.slow
def test_a_private_chats_sender_is_taken_for_the_owner_unless_the_settings_name_one(replay, sample):
    said = 'Conversation info (untrusted metadata):\n```json\n{"sender_id": "42"}\n```\n\nWrite a limerick.'
    session = Session(cwd=str(sample)).user(said).reply()
    unlisted, listed, guest = (replay(session, owner=owner).share("default") for owner in ([], ["42"], ["7"]))
    assert unlisted == listed < 0.7 < guest


def test_a_fork_is_billed_only_for_its_own_requests(replay):
    parent, fork = work(Session()), work(Session())
    fork.id = fork.entries[0]["id"] = "z-fork"
    assert replay(parent, fork.user("And now?").reply()).total.requests == 9


def test_a_recent_period_keeps_the_history_from_before_it(replay):
    session = work(Session())
    report = replay(session, since=session.now - 1)
    assert report.total.requests == 1
    assert report.total.tokens > 9000 + 4 * 3000


def test_a_history_that_outgrows_the_window_is_cut_as_an_agent_would(replay):
    session = Session()
    for task in range(12):
        session.user(f"Task {task}").tool(log_of(task)).reply()
    report = replay(session, upstream={"context_window": 25_000})
    assert report.total.requests == 24
    assert report.total.tokens / 24 < 21_000 < replay(session).total.tokens / 24


@pytest.mark.parametrize(
    ("usage", "wait", "second"),
    [
        ({"cacheWrite": 12_000}, 60, 1200),
        ({"cacheWrite": 12_000}, 600, 15_000),
        ({"cacheWrite": 12_000, "cacheWrite1h": 12_000}, 600, 1200),
        ({"input": 12_000}, 60, 12_000),
    ],
)
def test_claude_is_cached_as_its_first_usage_shows(replay, usage, wait, second):
    session = Session(model="claude-sonnet-4-5").user("Plan it.").reply()
    session.entries[-1]["message"]["usage"] = usage
    first = direct(replay(session, upstream={}))
    both = direct(replay(session.user("Go on.", wait).reply(), upstream={}))
    assert (both - first) / 3e-6 == pytest.approx(second, rel=0.06)


def test_an_image_costs_a_flat_size_however_long_its_data_is(replay):
    def size(*blocks):
        return replay(Session().user("Look.").tool(list(blocks)).reply()).total.tokens

    assert size({"type": "image", "data": "QUJD" * 100_000}) - size() == 1000


def two_turns(usage=(), wait=5, costs=(0, 0), **session):
    first = Session(**session).user("Plan it.").reply(usage=(0, 0, 0, 10_000), cost=costs[0])
    return first.user("Go.", wait).reply(usage=usage, cost=costs[1])


@pytest.mark.parametrize(
    ("costs", "recorded", "said"),
    [
        ((11, 0.26), 11.26, "record $11.26, and"),
        ((0, "0.26"), 0.26, "record $0.26 for 1 of the requests"),
        ((0, 0), None, "record no cost"),
        ((-1, float("nan")), None, "record no cost"),
    ],
)
def test_the_recorded_cost_is_the_transcripts_own_or_none(replay, costs, recorded, said):
    report = replay(two_turns((0, 0, 10_000, 12), costs=costs))
    assert (report.as_json()["recorded"] or {}).get("dollars") == pytest.approx(recorded)
    assert said in report.nearness()


def test_an_unexpected_miss_is_a_source_that_every_side_pays(replay):
    hit, miss, unsaid = (replay(two_turns(usage)) for usage in ((0, 0, 10_000, 12), (0, 0, 0, 10_012), (10_012, 0)))
    assert "cache_misses" not in hit.total.sources | unsaid.total.sources
    (row,) = (row for row in miss.sources() if row.label == "Unexpected cache misses")
    assert row.dollars["direct"] == pytest.approx(11_500, rel=0.01)
    for side, dollars in row.dollars.items():
        assert 0 < dollars == pytest.approx(miss.total.dollars[side] - hit.total.dollars[side])


def test_a_cache_that_outlived_its_lifetime_is_mentioned(replay):
    assert "outlived" not in replay(two_turns((0, 0, 10_000, 12))).nearness()
    assert "outlived its listed lifetime on 1 request" in replay(two_turns((0, 0, 10_000, 12), 900)).nearness()


def played(file):
    return play(survey([file]), Settings.model_validate({"upstream": {"prices": PRICES}}))


def test_hermes_is_played_with_its_own_prompt_and_compared_with_its_totals(tmp_path):
    def report(name, **session):
        return played(hermes_database(tmp_path / f"{name}.db", chat_messages(), **{"input_tokens": 777} | session))

    short = report("short", system_prompt="Be brief.", estimated_cost_usd=2.5, output_tokens=900)
    long = report("long", system_prompt="Be brief." + " word" * 1000, estimated_cost_usd=2.5, actual_cost_usd=3)
    assert long.total.tokens - short.total.tokens == pytest.approx(2000, abs=10)
    assert (short.cost.requests, short.cost.recorded, long.cost.recorded, short.input.recorded) == (2, 2.5, 3, 777)
    assert short.total.sources["output"] == pytest.approx(5 * 900)
    assert "cache_misses" not in report("cached", cache_read_tokens=777).total.sources
    assert report("uncached", cache_read_tokens=0).total.sources["cache_misses"] > 10_000


@pytest.mark.parametrize(("key", "source"), [("cron:1a2b", "scheduled"), ("heartbeat", "heartbeats")])
def test_a_timers_own_conversation_is_charged_to_it(tmp_path, key, source):
    assert list(played(nanobot_database(tmp_path / "a.db", {key: chat_messages()})).total.sources) == [source]


def test_conversations_are_told_apart_by_their_real_start_and_channel(replay):
    chat = Session("a").user("[Telegram Ann 12:00] Plan it.").reply().user("Go on.", 7200).reply()
    jobs = [Session(name, now=START + 4020).user(f"[cron:{name}] News").reply() for name in "bc"]
    noon, later = (f"{dt.datetime.fromtimestamp(START + seconds):%Y-%m-%d %H:%M}" for seconds in (0, 4020))
    labels = {row.label for row in replay(chat, *jobs, since=START + 3600).conversations()}
    assert labels == {f"{noon}, telegram", f"{later}, cron (b)", f"{later}, cron (c)"}


@pytest.mark.parametrize(
    ("days", "bills", "verdict"),
    [
        (
            30,
            (100, 50, 40),
            "Worth it for you: the gateway would have saved 50% ($50.00). To start, run `gateway setup`.",
        ),
        (30, (100, 98, 60), "Worth it for you only with `preset: lean`, which would have saved 40% ($40.00)."),
        (30, (100, 98, 60, 80), "Worth it for you only with `preset: cautious`, which would have saved 20% ($20.00)."),
        (30, (1000, 980, 970), "Not worth it for you: the gateway would have saved only 2% ($20.00)."),
        (90, (8, 4, 3), "only 50% ($4.00), which is under $2 a month."),
        (0.001, (0.2, 0.1, 0.1), "Too early to tell: the gateway would have saved 50% ($0.10)."),
        (30, (100, 114, 101), "Not worth it for you: the gateway would have cost 14% ($14.00) more"),
        (30, (100, 100, 100), "Not worth it for you: the bill would have been about the same."),
        (30, (0, 0, 0), "Not worth it for you: these models are free"),
    ],
)
def test_the_verdict_weighs_the_share_and_the_dollars(replay, days, bills, verdict):
    report = replay(two_turns(wait=days * 86400))
    report.total.dollars = {"cautious": bills[0]} | dict(
        zip(("direct", "default", "lean", "cautious"), bills, strict=False)
    )
    assert verdict in report.verdict()
    assert report.as_json()["worth_it"] == verdict.startswith("Worth")
    assert ("gateway setup" in report.verdict()) == ("gateway setup" in verdict)


@pytest.mark.parametrize("size", [None, 1500, 9000, 40_000])
@pytest.mark.parametrize(("agent", "kind"), [("openclaw", "main"), ("openclaw", "cron"), ("nanobot", "main")])
def test_the_stand_in_prompt_has_the_size_asked_for_and_the_agents_own_layout(sample, agent, kind, size):
    (sample / "memory/MEMORY.md").write_bytes((sample / "MEMORY.md").read_bytes())
    opening = Openings().of(Transcript(agent, "id", kind=kind), sample, size)
    body = {"messages": [json.loads(opening.system)], "tools": json.loads(opening.tools)}
    request = CHAT.read(json.dumps(body).encode())
    client = ClientProfiles({}).profile(request, {}).client
    assert request.tokens == pytest.approx(size or opening.tokens, rel=0.03)
    assert client.name == agent
    files = {file.name: file.content for file in client.embedded.files}
    assert ("MEMORY.md" in files) == (kind == "main")
    assert kind != "main" or size == 1500 or KEY_LINE in files["MEMORY.md"]


@pytest.mark.slow
def test_ten_times_the_requests_parse_at_most_twelve_times_the_turns(replay, monkeypatch):
    parsed, parse = [], type(CHAT)._turn
    monkeypatch.setattr(type(CHAT), "_turn", lambda *given: parsed.append(None) or parse(*given))

    def turns_parsed(tasks):
        parsed.clear()
        session = Session(f"{tasks} tasks")
        for task in range(tasks):
            session.user(f"Why did build {task} of {tasks} fail?", 900)
            session.tool(log_of(f"{task} of {tasks}", 150), command=f"cat {task}.log").reply(f"{task} of {tasks}.")
        replay(session)
        return len(parsed)

    assert turns_parsed(100) <= 12 * turns_parsed(10)
