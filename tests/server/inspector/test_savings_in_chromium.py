import json
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gateway.billing.spending import label_of
from gateway.cli.spending import stats_command
from gateway.server.inspector.page_request import MAX_SCANNED
from gateway.server.inspector.rendering import dollars, moment
from gateway.wire import CHAT
from tests.agent import KEY_QUESTION, Agent
from tests.model import Says, chat_events
from tests.scene import ask

pytestmark = pytest.mark.browser


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, browser):
    with browser.new_context(viewport={"width": request.param, "height": 800}) as context:
        yield context.new_page()


def visit(page, gateway, path=""):
    page.goto(f"{gateway.url}/gateway/{path}")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_turn_that_cost_more_than_direct_shows_its_loss_though_its_tokens_fell(serve, sample, page):
    gateway = serve(sample, {"memory": {"mode": "both"}})
    search = Says("", [("memory_search", {"query": "key"})], tokens=(4000, 5, 0))
    gateway.model.will(search, search, Says(tokens=(4200, 9, 0)))
    trace = gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
    assert trace.tokens_after < trace.tokens_before
    loss = dollars(trace.bill.total_sent - trace.bill.total_direct)
    for path in ("", f"requests/{trace.id}", "savings"):
        visit(page, gateway, path)
        expect(page.locator(".delta.loss").first).to_contain_text(loss)
        expect(page.locator(".delta.less")).to_have_count(0)


def test_a_turn_that_failed_shows_no_saving(serve, page):
    def broken(handler):
        handler.start_stream()
        for event in (next(chat_events(Says())), {"error": {"message": "Overloaded"}}):
            handler.chunk(f"data: {json.dumps(event)}\n\n".encode())
        handler.chunk(b"")

    gateway = serve()
    gateway.model.will(lambda handler: handler.answer(429, b"{}"), broken)
    traces = [gateway.trace(gateway.post(Agent().say(KEY_QUESTION, stream=stream))) for stream in (False, True)]
    for path in ("", *(f"requests/{trace.id}" for trace in traces)):
        visit(page, gateway, path)
        expect(page.locator(".delta.quiet").first).to_have_text("no saving")
        expect(page.locator(".delta.less")).to_have_count(0)
    visit(page, gateway, "savings")
    expect(page.locator(".empty")).to_contain_text("No request was answered")
    ask(gateway, KEY_QUESTION)
    visit(page, gateway)
    expect(page.locator(".delta.less")).to_have_count(1)


def test_after_a_restart_with_a_workspace_everything_stays_and_agrees_with_stats(serve, sample, state, page):
    bare = serve(settings={"traces": {"on_disk": True}})
    early = ask(bare, KEY_QUESTION)
    old = [replace(early, id=f"{n:024x}", created=time.time() - days * 86400) for n, days in enumerate((6.99, 7.1))]
    bare.runtime.config.tenants["default"].traces.add(old)
    bare.stop()
    gateway = serve(sample)
    ask(gateway, "Read HEARTBEAT.md if it exists.")
    visit(page, gateway)
    expect(page.locator(".request")).to_have_count(4)
    page.locator(f"#request-{early.id}").click()
    expect(page.locator("h1")).to_have_text(KEY_QUESTION)

    visit(page, gateway, "savings")
    for flags in ([], ["--workspace", str(sample)]):
        stats = json.loads(
            CliRunner().invoke(stats_command, ["--state", state, "--days", "7", "--json", *flags]).output
        )
        assert stats["requests"] == 3
        expect(page.locator(".tiles .big").first).to_have_text(dollars(round(stats["dollars_saved"], 6)))
        expect(page.locator(".sources strong")).to_have_text([label_of(row["source"]) for row in stats["sources"]])
        lists = {".sources li": "sources", ".conversations li": "conversations", ".models tbody tr": "models"}
        shown = {selector: stats[name] for selector, name in lists.items()} | {".periods tbody tr": stats["days"][::-1]}
        for selector, rows in shown.items():
            expect(page.locator(selector)).to_have_count(len(rows))
            expect(page.locator(selector)).to_contain_text([dollars(row["total_sent"]) for row in rows])
    expect(page.locator(".sources li", has_text="Heartbeats")).to_contain_text("Run heartbeats less often")
    page.locator(".conversations a").first.click()
    expect(page.locator(".request")).to_have_count(3)


def test_the_first_task_after_a_light_turn_shows_the_balance_of_its_conversation(serve, sample, page):
    gateway, agent = serve(sample, {"upstream": {"prices": {"minimum": 0}}}), Agent()
    gateway.model.default = lambda handler: handler.say(Says(tokens=(CHAT.read(handler.seen.raw).tokens, 5, 0)))
    greeting = gateway.trace(gateway.post(agent.say("hi")))
    agent.hear()
    task = gateway.trace(gateway.post(agent.say(KEY_QUESTION)))
    assert task.bill.total_sent > task.bill.total_direct
    saved = sum(trace.bill.total_direct - trace.bill.total_sent for trace in (greeting, task))
    assert saved > 0
    for path in ("", f"requests/{task.id}"):
        visit(page, gateway, path)
        expect(page.locator(".balance")).to_have_text(f"{dollars(saved)} saved in this conversation")
        expect(page.locator(".delta.loss")).to_have_count(0)
    expect(page.locator("#dearer")).to_contain_text("the light turn before it")


def test_every_cost_is_in_view_without_scrolling_sideways(serve, sample, page):
    gateway = serve(sample)
    gateway.model.will(Says(tokens=(912_345_678, 12_345_678, 1_000_000)))
    gateway.trace(gateway.post(Agent().say(KEY_QUESTION, model="openrouter/a-provider/a-model-with-a-long-name")))
    for width in (page.viewport_size["width"], 768):
        page.set_viewport_size({"width": width, "height": 800})
        visit(page, gateway, "savings")
        costs = page.locator(".totals td", has_text="$").all()
        assert len(costs) == 6
        for cost in costs:
            box = cost.bounding_box()
            assert box["x"] + box["width"] <= width
            assert cost.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


def test_conversations_are_told_apart_by_their_start_channel_and_first_words(serve, sample, page):
    gateway, starts = serve(sample), {}
    openings = {
        "telegram": ["hi", "Plan the trip to Porto", "And back?"],
        "feishu": ["帮我查一下明天的天气"],
        "slack": ["Off the record: I am leaving my job"],
        "signal": ["Log in to the router, my password is hunter2secret"],
    }
    for channel, prompts in openings.items():
        agent = Agent()
        for prompt in prompts:
            runtime = "" if agent.turns else f"\n\nRuntime: agent=main | channel={channel} | thinking=off"
            starts.setdefault(channel, gateway.trace(gateway.post(agent.say(prompt + runtime))).created)
            agent.hear()
    visit(page, gateway, "savings")
    rows = {channel: page.locator(".conversations li", has_text=channel) for channel in openings}
    expect(rows["telegram"].locator(".line")).to_have_text("hi · Plan the trip to Porto")
    expect(rows["feishu"].locator(".line")).to_have_text("帮我查一下明天的天气")
    expect(rows["slack"].locator(".line")).to_have_text("Off the record")
    expect(rows["signal"]).to_contain_text("Log in to the router")
    expect(rows["signal"]).not_to_contain_text("hunter2")

    gateway.stop()
    visit(page, serve(sample), "savings")
    for channel, row in rows.items():
        expect(row).to_contain_text(f"From {moment(starts[channel], '%d %b %H:%M:%S')}")
    expect(page.locator(".conversations")).not_to_contain_text("Porto")


def test_a_conversations_link_finds_all_its_requests_however_many_came_since(serve, page):
    gateway, agent, own = serve(), Agent(), []
    for prompt in ("Plan the trip.", "And back?"):
        own.append(gateway.trace(gateway.post(agent.say(prompt))))
        agent.hear()
    ids = (f"{int(own[0].id, 16) + 1 + n:024x}" for n in range(MAX_SCANNED))
    between = [replace(own[0], id=id, conversation="", bill=None) for id in ids]
    gateway.runtime.config.tenants["default"].traces.add(between)
    visit(page, gateway, "savings")
    page.locator(".conversations a").click()
    expect(page.locator(".request .line")).to_have_text(["And back?", "Plan the trip."])
