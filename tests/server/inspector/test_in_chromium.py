import datetime as dt

import pytest
from playwright.sync_api import expect

from gateway.memory.store import EmotionChange, Memory
from tests.agent import KEY_LINE, KEY_QUESTION, Agent
from tests.scene import CHINESE_QUESTION, SCRIPT, ask, backdate, remember

pytestmark = pytest.mark.browser

# The lowest contrast between any visible text and what is behind it, by WCAG's formula.
LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => channels(colour).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return channels(colour)[3] === 0 ? behind(node.parentElement) : colour;
  };
  const written = [...document.querySelectorAll("body *:not(svg *)")]
    .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()));
  return Math.min(...written.map((node) => {
    const [a, b] = [light(getComputedStyle(node).color), light(behind(node))];
    return Math.max(a / b, b / a);
  }));
}"""


@pytest.fixture
def gateway(serve, sample):
    running = serve(sample, {"recall": {"enabled": True}})
    change = EmotionChange(SCRIPT, {}, {"happiness": 0.9})
    script = Memory(id="script", time=dt.datetime.now(), text=SCRIPT, links=("cello",), emotion_changes=(change,))
    running.store = remember(running, script).store
    return running


@pytest.fixture
def page(browser, gateway):
    """Fails its test on a script error, a breach of the policy, or a request that leaves the gateway."""
    faults = []
    with browser.new_context(base_url=f"{gateway.url}/gateway/") as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
        opened.on("request", lambda request: request.url.startswith(gateway.url) or faults.append(request.url))
        yield opened
    assert not faults


def every_page(gateway):
    trace = ask(gateway, f"{KEY_QUESTION} {CHINESE_QUESTION} {'x' * 300}", x_gateway_recall="force")
    backdate(gateway, trace, 3)
    gateway.client.post("/gateway/memories/tutor/forget", headers={"origin": gateway.url})
    memories = ["memories", "audit", "memories?q=貓", "memories/cello", "source?path=MEMORY.md&start=12"]
    return ["", f"requests/{trace.id}", "savings", "playground", *memories, "emotions", "review", "changes", "nowhere"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 340)])
def test_every_page_is_legible_and_fits_its_screen(gateway, page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    for path in every_page(gateway):
        assert page.goto(path).status == (404 if path == "nowhere" else 200)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5, path
        red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
        assert (red < 128) == (scheme == "dark")


def test_a_request_arrives_live_and_shows_each_edit(gateway, page):
    page.goto("")
    expect(page.get_by_text("No request yet")).to_be_visible()
    trace = ask(gateway, KEY_QUESTION, cached=1100, x_gateway_recall="force")
    page.get_by_role("link", name=KEY_QUESTION).click()

    expect(page.locator("#decisions")).to_contain_text(f"task: {trace.kind_reason}")
    before, after = (bar.bounding_box()["width"] for bar in page.locator(".large rect.memory").all())
    part = next(part for part in trace.parts if part.name == "MEMORY.md")
    assert after / before == pytest.approx(part.after / part.before, rel=0.05)
    expect(page.locator("#cost")).to_contain_text("1,100 of")
    expect(page.locator("#recall")).to_contain_text(f"Score{trace.recall.score:.2f}")
    expect(page.locator(".missed li")).to_have_count(len(trace.near_misses))
    page.get_by_text("changed MEMORY.md").click()
    expect(page.locator(".diff .removed", has_text=KEY_LINE)).to_be_visible()
    page.locator("#snippets li", has_text=KEY_LINE).get_by_role("link").click()
    expect(page.locator(".marked")).to_contain_text(KEY_LINE)


def test_the_live_list_can_be_paused_and_says_when_the_gateway_is_gone(gateway, page):
    page.clock.install()
    page.goto("")
    page.get_by_role("button", name="Pause").click()
    ask(gateway, KEY_QUESTION)
    page.clock.run_for(5000)
    page.wait_for_timeout(300)
    expect(page.locator(".request")).to_have_count(0)
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".request")).to_have_count(1)
    gateway.stop()
    expect(page.locator("#pulse")).to_have_text("Not answering")


def test_the_keyboard_alone_filters_and_opens_a_request(gateway, page):
    ask(gateway, CHINESE_QUESTION)
    ask(gateway, KEY_QUESTION)
    page.goto("")
    for key in ("/", "Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    ask(gateway, "Good morning!")
    expect(page.locator(".request")).to_have_count(3)
    expect(page.locator(":focus")).to_contain_text(CHINESE_QUESTION)
    page.keyboard.press("/")
    page.keyboard.insert_text("除湿机")  # the other script
    page.keyboard.press("Enter")
    expect(page.locator(".request")).to_have_count(1)
    page.locator(".request").press("Enter")
    expect(page.locator("h1")).to_have_text(CHINESE_QUESTION)


def test_the_playground_shows_what_would_be_sent_and_sends_nothing(gateway, page, model):
    page.goto("playground")
    page.get_by_label("A prompt").fill(CHINESE_QUESTION)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#sent pre").first).to_contain_text("每兩個星期")
    page.get_by_role("link", name="A whole request").click()
    page.get_by_role("button", name="Show what would be sent").click()
    expect(page.locator("#snippets")).to_contain_text(KEY_LINE)
    page.locator("#text").fill('{"model": ')
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    assert not model.seen
    assert not gateway.runtime.config.tenants["default"].traces.newest(1)


def test_a_memory_is_found_edited_pinned_and_then_reaches_the_model(gateway, page):
    page.goto("memories")
    page.get_by_role("searchbox").fill("猫生病")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Open to edit or pin").first.click()
    page.get_by_label("Wording").fill("若涵的貓已經康復了。")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("若涵的貓已經康復了。")
    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    assert "已經康復" in gateway.send(Agent().say("Write a limerick about trains.")).text
    page.get_by_role("button", name="Unpin").click()
    expect(page.get_by_role("status")).to_have_text("Unpinned.")
    assert not gateway.store.get("cat").pinned


def test_the_emotion_timeline_leads_to_a_memory_and_its_links(page):
    page.goto("emotions")
    expect(page.locator("rect.fall")).to_have_count(2)
    page.get_by_role("link", name="passed his cello exam").click()
    page.locator("#links").get_by_role("link", name="tutor moved away").click()
    expect(page.locator("#links")).to_contain_text("Linked from")


def test_the_queue_keeps_and_forgets_and_a_change_is_undone(gateway, page):
    before = gateway.store.get("deposit")
    page.goto("review")
    page.get_by_role("listitem").filter(has_text="lease").get_by_role("button", name="Keep").click()
    expect(page.get_by_role("status")).to_contain_text("Kept")
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Nothing waits")).to_be_visible()
    assert gateway.store.get("lease")
    assert not gateway.store.get("deposit")
    page.get_by_role("link", name="Changes").click()
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert gateway.store.get("deposit") == before


def test_a_script_tag_stays_text_on_every_page(gateway, page):
    def shows_it():
        expect(page.locator("main")).to_contain_text(SCRIPT)
        expect(page.locator("main script, main img")).to_have_count(0)
        assert page.title() != "taken"

    trace = gateway.trace(gateway.post(Agent().say(SCRIPT, model=SCRIPT)))
    for path in ("", f"requests/{trace.id}", "savings", "memories", "memories/cello", "emotions", "memories/script"):
        page.goto(path)
        shows_it()
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_role("button", name="Undo", exact=True).first).to_be_visible()
    shows_it()
    page.goto("playground")
    page.locator("#text").fill(f"</textarea>{SCRIPT}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#sent")).to_be_visible()
    shows_it()


def test_the_policy_stops_a_script_even_if_one_got_into_the_page(gateway, browser):
    def unescaped(route):
        reply = route.fetch()
        route.fulfill(response=reply, body=reply.text().replace("</main>", f"{SCRIPT}</main>"))

    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/memories", unescaped)
        page.goto(f"{gateway.url}/gateway/memories")
        expect(page.locator("main script")).to_have_count(1)
        assert page.title() != "taken"


def test_a_form_on_another_local_port_changes_nothing(gateway, browser, model):
    form = f'<form method=post action="{gateway.url}/gateway/memories/cat/forget"><button>Go</button></form>'.encode()

    def other_site(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ncontent-length: %d\r\n\r\n" % len(form))
        handler.wfile.write(form)

    model.default = other_site
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(model.url)
        page.get_by_role("button").click()
        expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    assert gateway.store.get("cat")
