import json
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gateway.billing.spending import label_of
from gateway.cli.spending import stats_command
from gateway.server.inspector.rendering import dollars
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
    for path in ("", *(f"requests/{trace.id}" for trace in traces), "savings"):
        visit(page, gateway, path)
        expect(page.locator(".delta.quiet").first).to_have_text("no change" if path == "savings" else "no saving")
        expect(page.locator(".delta.less")).to_have_count(0)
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
