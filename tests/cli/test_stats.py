import json

import pytest
from click.testing import CliRunner

from gateway.cli.spending import stats_command
from gateway.state.traces import Traces
from tests.agent import KEY_QUESTION, Agent, body
from tests.model import Says, chat_reply


@pytest.fixture
def stats(state):
    def run(*arguments):
        result = CliRunner().invoke(stats_command, ["--state", state, *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.output) if "--json" in arguments else " ".join(result.output.split())

    return run


def answered(gateway, request, step):
    gateway.model.will(step)
    return gateway.trace(gateway.send(request).reply)


def test_with_no_requests_it_says_so(stats):
    assert "No request has been answered yet" in stats()
    assert stats("--json")["requests"] == 0


def test_a_saving_is_added_up_by_model_at_that_models_price(serve, stats):
    gateway = serve()
    for model in ("gpt-4o", "gpt-5"):
        reply = json.dumps(chat_reply(Says(tokens=(4000, 1, 2000))) | {"model": model}).encode()
        seen = answered(gateway, Agent().say(KEY_QUESTION, model=model), lambda to, reply=reply: to.answer(200, reply))
    figures = stats("--json", "--days", "inf")
    assert {row["model"]: row["dollars_sent"] for row in figures["models"]} == pytest.approx(
        {"gpt-4o": (2000 + 0.5 * 2000) * 2.5e-6, "gpt-5": (2000 + 0.1 * 2000) * 1.25e-6}
    )
    assert figures["tokens_saved"] == 2 * (seen.bill.tokens_direct - 4000) > 0
    assert {"dollars_direct", "dollars_saved"} <= set(figures["estimates"])
    assert "dollars_sent" not in figures["estimates"]
    text = stats()
    assert "saved $" in text
    assert "direct figures are estimates" in text
    assert "provider's own for 2 of 2" in text
    assert "price is estimated" not in text


def test_a_loss_shows_as_a_loss_beside_the_cost_of_the_files_whole(serve, sample, stats):
    answered(serve(sample), body("chat", KEY_QUESTION), Says(tokens=(1500, 1, 0)))
    assert stats("--json")["dollars_saved"] < 0
    assert "LOSS of $" in stats()
    assert "Against sending the files whole: saved $" in stats()


def test_a_bare_proxy_changes_nothing_and_its_estimates_are_named(serve, stats):
    without_usage = json.dumps(chat_reply(Says()) | {"usage": None}).encode()
    answered(serve(), body("chat", "What is a tide?"), lambda handler: handler.answer(200, without_usage))
    text = stats()
    assert "no change" in text
    assert "provider's own for 0 of 1" in text
    assert "price is estimated" in text
    assert {"tokens_sent", "dollars_sent"} <= set(stats("--json")["estimates"])


def test_shadow_savings_stay_apart_from_real_ones(serve, stats):
    answered(serve(settings={"server": {"shadow": True}}), Agent().say(KEY_QUESTION), Says(tokens=(6000, 1, 0)))
    figures = stats("--json")
    assert figures["dollars_saved"] == 0
    assert [(row["shadow"], row["tokens_direct"]) for row in figures["models"]] == [(True, 6000)]
    assert "would have been saved" in stats()


def test_a_refused_request_costs_nothing(serve, stats):
    gateway = serve()
    gateway.model.will(lambda handler: handler.answer(429, b"{}"))
    gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    assert stats("--json")["requests"] == 0


def test_days_sources_models_and_conversations_each_add_up_to_the_bill(serve, stats):
    gateway, agent = serve(), Agent()
    beat = answered(gateway, Agent().say("Read HEARTBEAT.md now.", model="gpt-5"), Says(tokens=(90_000, 100, 0)))
    answered(gateway, agent.say(KEY_QUESTION, model="gpt-4o"), Says(tokens=(2000, 1000, 0)))
    answered(gateway, agent.use_tool(model="gpt-4o"), Says(tokens=(2100, 1000, 2000)))
    figures = stats("--json")
    assert (figures["tokens_output"], figures["dollars_output"]) == (2100, pytest.approx(2100 * 10e-6))
    assert figures["total_sent"] == pytest.approx(figures["dollars_sent"] + figures["dollars_output"])
    for split in ("days", "sources", "models", "conversations"):
        for side in ("total_direct", "total_sent"):
            assert sum(row[side] for row in figures[split]) == pytest.approx(figures[side]), split
    assert [row["requests"] for row in figures["conversations"]] == [1, 2]
    assert figures["conversations"][0]["conversation"] == beat.conversation
    assert figures["conversations"][0]["remedy"].startswith("Heartbeats spent most of this.")
    assert [row["source"] for row in figures["sources"] if row["remedy"]] == ["heartbeats", "output"]
    assert "- Heartbeats: Run heartbeats less often" in stats()


def test_totals_from_before_the_split_are_listed_so_that_the_sources_still_add_up(serve, database, stats):
    answered(serve(), Agent().say(KEY_QUESTION), Says(tokens=(2000, 10, 0)))
    database.execute("DELETE FROM source_totals")
    figures = stats("--json")
    assert [(row["source"], row["total_sent"]) for row in figures["sources"]] == [("other", figures["total_sent"])]


def test_conversations_go_with_their_traces_and_sources_stay(serve, stats):
    gateway = serve()
    seen = answered(gateway, Agent().say(KEY_QUESTION), Says())
    gateway.runtime.config.tenants["default"].traces.trim(seen.created + 3600, 1e9)
    figures = stats("--json")
    assert figures["conversations"] == []
    assert "memory" in {row["source"] for row in figures["sources"]}


def test_requests_from_before_a_workspace_stay_and_can_still_be_erased(serve, sample, stats):
    bare = serve(None, {"traces": {"on_disk": True}})
    early = answered(bare, Agent().say(KEY_QUESTION), Says())
    bare.stop()
    gateway = serve(sample)
    late = answered(gateway, Agent().say("Write a limerick."), Says())
    traces = gateway.runtime.config.tenants["default"].traces
    assert [trace.id for trace in traces.newest(5)] == [late.id, early.id]
    assert stats("--json", "--workspace", str(sample))["requests"] == stats("--json")["requests"] == 2
    row_key = gateway.runtime.config.tenants["default"].row_key
    Traces(gateway.runtime.database, row_key).erase(lambda text: KEY_QUESTION in text, lambda text: False)
    assert [trace.id for trace in traces.newest(5)] == [late.id]
