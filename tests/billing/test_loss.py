"""A week that lost money, for each cause. A provider's cache, modelled apart from the gateway, bills both sides."""

import json
import re
import time
from dataclasses import replace

import pytest
import time_machine
import yaml
from click.testing import CliRunner

from benchmarks.billing.cache import Cache, Provider
from benchmarks.billing.talks import scenarios
from gateway.cli.setup import doctor_command
from gateway.cli.spending import stats_command
from gateway.resources import load_data
from gateway.runtime.config import key_hash
from tests.agent import Agent, body, sample_files, tool_round
from tests.long_talk import filler, restores, stub_ids
from tests.model import Says

CHEAP_CACHE = Provider("cheap cache", "m", "chat", read=0.02, write=1, minimum=64, lifetime=3600)
NO_CACHE = replace(CHEAP_CACHE, read=1)
QUESTIONS = [turn.say for turn in scenarios(sample_files()["MEMORY.md"])["60 memory-heavy turns"][0]]
LONGER = "def on_bootstrap(context):\n    context.bootstrap_files[0].content += ' Be brief.' * 500\n"
HEADLINE = "In the last 7 days the gateway cost $"


class Week:
    """Plays requests through a gateway, and keeps what the provider charged with it and would have without."""

    def __init__(self, gateway, provider, **headers):
        self.gateway, self.headers, self.direct, self.sent = gateway, headers, 0, 0
        self._caches = Cache(provider), Cache(provider)

    def send(self, request, calls=lambda forwarded: None):
        def answer(handler):
            charge = self._caches[1].charge(handler.seen.body, 0)
            self.sent += charge.cost
            says = calls(handler.seen) or Says()
            handler.say(replace(says, tokens=(charge.tokens, 2, charge.read)))

        self.gateway.model.default = answer
        self.direct += self._caches[0].charge(request, 0).cost
        reply = self.gateway.send(request, **self.headers).reply
        if "x_gateway_bypass" not in self.headers:
            self.gateway.trace(reply, self.headers.get("x_gateway_key", "default"))


def short_conversations(week, opening=""):
    for question in QUESTIONS[:40]:
        week.send(Agent().say(opening + question))


def scheduled_jobs(week):
    short_conversations(week, "[cron:1f notes] ")


def a_model_that_searches(week):
    def search(forwarded):
        is_offered = "memory_search" in json.dumps(forwarded.body["tools"])
        if is_offered and forwarded.text.count('"role": "tool"') < 2:
            return Says("", [("memory_search", {"query": "bicycle key"})])
        return None

    for number in range(3):
        week.send(Agent().say(f"Write limerick {number}."), search)


def a_model_that_restores(week):
    def restore(forwarded):
        folds = stub_ids(forwarded.text)
        return restores(folds[0]) if folds and forwarded.body["messages"][-1]["role"] != "tool" else None

    for number in range(3):
        agent = Agent(files=sample_files() | {"MEMORY.md": "- Likes tea."})
        week.send(agent.say(f"Read report {number}."))
        agent.turns += tool_round("chat", "report", filler(number, 200))
        week.send(agent.request())
        agent.hear(filler(9, 20))
        week.send(agent.say("Now quote all of it."), restore)


def a_long_tool_loop(week):
    agent = Agent()
    week.send(agent.say("Tidy the folder."))
    for _ in range(12):
        week.send(agent.use_tool())


def plain_questions(week):
    for question in QUESTIONS[:3]:
        week.send(body("chat", question))


@pytest.fixture
def start(serve, sample):
    def week(provider, settings=None, headers=None, **flags):
        prices = {"per_million": 30, "read": provider.read, "write": 1, "minimum": provider.minimum}
        gateway = serve(sample, {"upstream": {"prices": prices}} | (settings or {}), **flags)
        return Week(gateway, provider, **(headers or {}))

    return week


@pytest.fixture
def told(monkeypatch):
    """Returns what `stats`, `doctor` and a page of the inspector say of a gateway's week."""
    monkeypatch.setattr("gateway.doctor.clients.AGENTS", {})

    def ask(gateway, page=""):
        flags = ["--config", str(gateway.config)]
        flags += [f"--{name}={gateway.runtime.launch.flags[name]}" for name in ("state", "workspace")]
        gateway.model.default = None
        loss = json.loads(CliRunner().invoke(stats_command, [*flags, "--json"]).stdout)["loss"]
        printed = CliRunner().invoke(stats_command, flags).stdout
        rows = json.loads(CliRunner().invoke(doctor_command, [*flags, "--json"]).stdout)
        found = [(row["verdict"], row["message"]) for row in rows if row["check"] == "bill"]
        assert (HEADLINE in printed) == bool(loss)
        assert not loss or f"{loss['headline']} {loss['why']} {loss['cure']}" in printed
        return loss, found, HEADLINE in gateway.client.get(f"/gateway/{page}").raise_for_status().text

    return ask


CASES = {
    "snippets": (short_conversations, CHEAP_CACHE, {}),
    "timers": (scheduled_jobs, CHEAP_CACHE, {}),
    "memory_tools": (a_model_that_searches, NO_CACHE, {"memory.mode": "both"}),
    "folding": (a_model_that_restores, NO_CACHE, {"history.keep_tokens": 100}),
    "too_short": (a_long_tool_loop, replace(CHEAP_CACHE, minimum=4096), {}),
    "system_prompt": (a_long_tool_loop, NO_CACHE, {"bootstrap.hooks": ["longer.py"]}),
}


@pytest.mark.slow
@pytest.mark.parametrize("cause", load_data("spending")["losses"])
def test_a_loss_is_told_with_its_cause_and_its_cure_ends_it(start, told, tmp_path, cause):
    play, provider, settings = CASES[cause]
    (tmp_path / "longer.py").write_text(LONGER)
    play(week := start(provider, settings))
    loss, found, is_shown = told(week.gateway)
    assert week.sent > 1.05 * week.direct
    assert loss["dollars"] == pytest.approx((week.sent - week.direct) * 30e-6, rel=0.25)
    assert (loss["cause"], is_shown) == (cause, True)
    assert found == [("warning", f"{loss['headline']} {loss['why']} {loss['cure']}")]
    week.gateway.stop()

    cured = settings | yaml.safe_load("\n".join(re.findall("`(.*?)`", loss["cure"])))
    same_books = start(provider, cured).gateway
    loss, found, is_shown = told(same_books)
    assert (found[0][0], loss["cure"], is_shown) == ("ok", "The settings against this are already in place.", False)
    same_books.stop()

    play(week := start(provider, cured, state=tmp_path / "next week"))
    assert week.sent <= 1.02 * week.direct
    assert told(week.gateway, "savings") == (None, [], False)


def test_memory_that_a_plain_client_was_given_is_named_but_is_no_warning(start, told):
    plain_questions(week := start(NO_CACHE))
    loss, found, is_shown = told(week.gateway, "savings")
    assert (loss["cause"], found[0][0], is_shown) == ("given_memory", "ok", True)
    assert HEADLINE not in week.gateway.client.get("/gateway/").text
    name, value = re.findall("`(.*?): (.*?)`", loss["cure"])[0]
    plain_questions(week := Week(week.gateway, NO_CACHE, **{name.replace("-", "_"): value}))
    assert week.sent == week.direct


def test_a_week_that_saved_says_nothing(start, told):
    short_conversations(week := start(NO_CACHE))
    assert week.sent < week.direct
    assert told(week.gateway, "savings") == (None, [], False)


def test_shadow_requests_lose_nothing(start, told):
    short_conversations(week := start(CHEAP_CACHE, {"server": {"shadow": True}}))
    assert told(week.gateway, "savings") == (None, [], False)


def test_a_loss_is_told_for_seven_days(start, told):
    short_conversations(week := start(CHEAP_CACHE))
    for days, is_told in ((6.9, True), (7.1, False)):
        with time_machine.travel(time.time() + days * 86400):
            assert list(map(bool, told(week.gateway))) == [is_told] * 3


def test_a_loss_that_was_not_split_by_source_is_given_no_cause(start, told, database):
    short_conversations(week := start(CHEAP_CACHE))
    database.execute("DELETE FROM source_totals")
    assert told(week.gateway)[0]["why"].startswith("Its cause is not known")


def test_a_tenant_sees_only_its_own_loss(start, told, state):
    tenants = {name: {"key_hashes": [key_hash(name)]} for name in ("ann", "bob")}
    short_conversations(week := start(CHEAP_CACHE, {"tenants": tenants}, {"x_gateway_key": "ann"}))
    gateway = week.gateway
    for name, is_told in (("ann", True), ("bob", False)):
        page = gateway.client.get("/gateway/savings", headers={"x-gateway-key": name}).raise_for_status()
        printed = CliRunner().invoke(
            stats_command, [f"--config={gateway.config}", f"--state={state}", f"--tenant={name}"]
        )
        assert (HEADLINE in page.text, HEADLINE in printed.stdout, printed.exit_code) == (is_told, is_told, 0)
    gateway.client.headers["x-gateway-key"] = "bob"
    loss, [(_, message)], _ = told(gateway)
    assert loss is None
    assert message.startswith(f"Tenant ann: {HEADLINE}")


@pytest.mark.browser
def test_the_banner_gives_a_cure_that_can_be_pasted_into_the_settings(start, browser):
    from playwright.sync_api import expect  # here, so that a run without a browser does not pay for it

    short_conversations(week := start(CHEAP_CACHE))
    gateway = week.gateway
    with browser.new_context(viewport={"width": 360, "height": 800}) as context:
        page = context.new_page()
        page.goto(f"{gateway.url}/gateway/")
        banner = page.locator("#notices .notice", has_text=HEADLINE)
        expect(banner).to_contain_text("is snippets of memory")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        settings = yaml.safe_dump(json.loads(gateway.config.read_text(encoding="utf-8")))
        gateway.config.write_text(settings + "\n".join(banner.locator("code").all_inner_texts()), encoding="utf-8")
        expect(banner).to_have_count(0, timeout=30_000)
        page.goto(f"{gateway.url}/gateway/savings")
        expect(banner).to_contain_text("already in place")
