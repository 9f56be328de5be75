"""The memory pages with 3,000 memories, at a desktop's width and a phone's."""

import datetime as dt
import os
import re

import pytest
from playwright.sync_api import expect

from gateway.memory.store import Memory
from gateway.memory.store.review import Review
from tests.agent import body
from tests.leftovers import files_that_hold
from tests.rig import eventually
from tests.scene import SCRIPT

pytestmark = pytest.mark.browser

COUNT = 3000
FIRST_DAY = dt.datetime(2026, 1, 1, 12).astimezone()
TEXTS = (
    "Glaze batch {} needs another firing before the spring fair.",
    "第{}窯的茶碗已經寄給若涵。",
    "Invoice {} was paid.",
)


@pytest.fixture
def gateway(serve, sample):
    """Has fifty memories a day, of which `m2999` is the newest."""
    running = serve(sample, {"forget": {"compress_after_days": None}})
    memory = running.runtime.config.tenants["default"]
    running.store, running.refresh = memory.store, memory.workspace.refresh
    times = (FIRST_DAY + dt.timedelta(days=n // 50, minutes=n % 50) for n in range(COUNT))
    running.store.add(*(Memory(id=f"m{n}", time=time, text=TEXTS[n % 3].format(n)) for n, time in enumerate(times)))
    running.refresh()
    return running


@pytest.fixture(params=[1200, 360], ids=["desktop", "phone"])
def page(request, browser, gateway):
    faults, viewport = [], {"width": request.param, "height": 800}
    with browser.new_context(base_url=f"{gateway.url}/gateway/", viewport=viewport) as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        yield opened
    assert not faults


def fits(page, name):
    """Checks the page's width. GATEWAY_TEST_SCREENSHOTS names a folder for a picture of it."""
    width = page.viewport_size["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width, name
    if folder := os.environ.get("GATEWAY_TEST_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-{width}.png")


def press(page, name):
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).first.press("Enter")


def test_every_memory_is_reached_by_page_date_and_search_and_many_change_at_once(gateway, page):
    rows, heading = page.locator(".ticked > li"), page.locator("h2.part").first
    page.goto("memories")
    expect(heading).to_contain_text("1–50 of 3,000")
    page.get_by_role("link", name="Page 60").click()
    expect(rows.last).to_contain_text("Glaze batch 0 ")
    page.get_by_label("Go to page").fill("30")
    press(page, "Go")
    expect(heading).to_contain_text("1,451–1,500 of 3,000")
    page.get_by_role("link", name="Next").scroll_into_view_if_needed()
    fits(page, "pager")

    page.get_by_label("From", exact=True).fill("2026-01-03")
    page.get_by_label("To", exact=True).fill("2026-01-05")
    press(page, "Search")
    page.get_by_role("link", name="Next").click()
    expect(heading).to_contain_text("51–100 of 150, among 3,000")
    page.wait_for_load_state()
    rows.nth(0).get_by_role("checkbox").click()
    rows.nth(3).get_by_role("checkbox").click(modifiers=["Shift"])
    expect(page.locator("#selected")).to_have_text("4 selected")
    fits(page, "list")
    press(page, "Forget")
    expect(heading).to_contain_text("51–100 of 146, among 2,996")
    assert [bool(gateway.store.get(f"m{n}")) for n in range(195, 201)] == [True, False, False, False, False, True]
    fits(page, "forgotten")
    press(page, "Undo for all 4")
    expect(heading).to_contain_text("51–100 of 150, among 3,000")

    rows.first.get_by_role("link").click()
    press(page, "Forget")
    expect(heading).to_contain_text("51–100 of 149")
    page.get_by_label("Select all on this page").check()
    press(page, "Pin")
    expect(page.get_by_role("status")).to_contain_text("Pinned")
    assert sum(memory.pinned for memory in gateway.store.all()) == 50

    page.goto("memories?q=茶碗")
    expect(heading).to_contain_text(re.compile(r"1–50 of (999|1,0\d\d)"))
    fits(page, "matches")
    page.get_by_role("link", name="Page 2", exact=True).click()
    expect(heading).to_contain_text("51–100 of")
    page.goto("memories?q=nvoice+299")
    expect(page.locator(".ticked")).to_contain_text("Invoice 2999 ")
    page.goto("changes?q=forgotten")
    page.get_by_label("Select all on this page").check()
    fits(page, "changes")
    press(page, "Undo selected")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert len(gateway.store.all()) == COUNT


def test_a_memory_leads_to_its_requests_keeps_its_history_and_is_erased(gateway, page, sample, tmp_path):
    said = "Remember that the safe is behind the zanzibar map."
    trace = gateway.trace(gateway.post(body("chat", said)))
    eventually(lambda: len(gateway.store.all()) > COUNT)
    gateway.refresh()
    gateway.trace(gateway.post(body("chat", "Where is the zanzibar map?")))
    page.goto(f"requests/{trace.id}")
    page.locator("#its-memories").get_by_role("link", name="zanzibar").click()
    page.locator("#its-requests").get_by_role("link", name="Where is").click()
    expect(page.locator("#its-memories")).to_contain_text("Sent")
    page.locator("#its-memories").get_by_role("link", name="zanzibar").click()
    expect(page.locator("#its-requests").get_by_role("link", name=said)).to_have_attribute(
        "href", f"/gateway/requests/{trace.id}"
    )

    page.get_by_label("Wording").fill(typed := f"The safe is in Timbuktu. {SCRIPT}")
    press(page, "Pin")
    expect(page.locator("h1")).to_have_text(typed)
    press(page, "Unpin")
    expect(page.get_by_role("status")).to_have_text("Unpinned.")
    expect(page.locator("#history")).to_contain_text("zanzibar")
    page.locator("#history").scroll_into_view_if_needed()
    fits(page, "memory")
    page.locator("#history li", has_text="Edited").get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("h1")).to_contain_text("zanzibar")
    expect(page.locator("#history")).to_contain_text(typed)

    page.wait_for_load_state()
    page.get_by_label("Wording").press_sequentially("Not saved. ")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("link", name="Erase").click()
    assert asked.value.type == "beforeunload"
    expect(page.locator("h1")).to_have_text("Erase 1 memory for good?")
    fits(page, "erase")
    press(page, "Erase for good")
    expect(page.locator("#unreached")).to_contain_text("the provider")
    expect(page.locator("h1")).to_have_text("Erased 1 memory for good")
    assert files_that_hold("zanzibar", tmp_path) + files_that_hold("Timbuktu", tmp_path) == []
    assert len(gateway.store.all()) == COUNT


def test_a_double_click_confirms_one_memory(gateway, page):
    Review(gateway.store.files).ask({f"m{n}": "unused for a year" for n in range(0, 15, 3)})
    page.goto("review?done=kept")  # so that the rows are where they will be after the first click
    box = page.get_by_role("button", name="Forget").first.bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.get_by_role("listitem")).to_have_count(4)  # the next row's button is now under the pointer
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    page.reload()
    expect(page.get_by_role("listitem")).to_have_count(4)
