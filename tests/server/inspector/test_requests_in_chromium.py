"""What the inspector says happened to a request, at a desktop's width and a phone's."""

import gzip
import json
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from gateway import tokens
from gateway.runtime.config import key_hash
from gateway.server.inspector.page_request import MAX_SCANNED
from tests.agent import APIS, CARRIER, KEY_LINE, KEY_QUESTION, Agent, body, message, tool_list
from tests.long_talk import COLD, Talk, filler
from tests.model import Says, stream_of
from tests.rig import eventually, write_settings
from tests.scene import CHINESE_QUESTION, SCRIPT, ask
from tests.server.inspector.test_in_chromium import LOWEST_CONTRAST

pytestmark = pytest.mark.browser


@pytest.fixture(params=[(1200, "light"), (360, "dark")], ids=["desktop", "phone"])
def page(browser, request):
    """Fails its test on a script error, or if the last page overflows, is hard to read or has run a user's markup."""
    (width, scheme), faults = request.param, []
    with browser.new_context(viewport={"width": width, "height": 760}, color_scheme=scheme) as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        yield opened
        if folder := os.environ.get("GATEWAY_TEST_SCREENSHOTS"):
            opened.screenshot(path=f"{folder}/{request.node.name}.png", full_page=True)
        assert opened.evaluate("document.documentElement.scrollWidth") <= width
        assert opened.evaluate(LOWEST_CONTRAST) >= 4.5
        assert opened.locator("main script, main img").count() == 0
    assert not faults


@pytest.fixture
def gateway(serve, sample):
    return serve(sample)


def visit(page, gateway, path=""):
    return page.goto(f"{gateway.url}/gateway/{path}")


def open_request(page, gateway, reply):
    visit(page, gateway, f"requests/{gateway.trace(reply).id}")


def part(page, title):
    """Opens one part of the comparison."""
    found = page.locator(".compared", has=page.locator("summary strong", has_text=title)).first
    if found.get_attribute("open") is None:
        found.locator("summary").first.click()
    return found


def answering(status, message):
    return lambda handler: handler.answer(status, json.dumps({"error": {"message": message}}).encode())


def test_a_task_shows_what_was_cut_beside_what_was_added(gateway, page):
    open_request(page, gateway, gateway.post(Agent().say(f"{KEY_QUESTION} {SCRIPT}")))
    expect(part(page, "System prompt").locator(".received", has_text=KEY_LINE)).to_be_visible()
    expect(part(page, "Turn 1").locator(".forwarded", has_text=KEY_LINE)).to_be_visible()
    expect(part(page, "Turn 1")).to_contain_text(SCRIPT)
    both = page.locator(".sides:has(.received):has(.forwarded)").first
    left, right = (both.locator(side).bounding_box() for side in (".received", ".forwarded"))
    assert (right["x"] > left["x"]) == (page.viewport_size["width"] > 1000)
    assert page.request.get(page.url + "/sent").json() == gateway.model.last.body


def test_a_light_turn_shows_the_files_and_tools_that_it_left_out(gateway, page):
    open_request(page, gateway, gateway.post(Agent().say("早安")))
    expect(part(page, "System prompt").locator(".received", has_text="available_skills")).to_be_visible()
    expect(part(page, "Tools")).to_contain_text("left out")
    expect(part(page, "Tools").locator(".received")).to_contain_text("Run a shell command")


def test_a_fold_shows_its_text_beside_its_stub_on_later_requests_too(serve, page):
    gateway = serve(None, COLD)
    talk = Talk(gateway=gateway)
    for number in range(4):
        last = talk.work(f"Report {number}\n{filler(number, 200)}")
    open_request(page, gateway, last.reply)
    folded = page.locator(".compared.edited", has_text="Report 0")
    folded.locator("summary").first.click()
    expect(folded.locator(".forwarded", has_text="[folded")).to_be_visible()
    expect(folded.locator(".received", has_text=filler(0, 200).splitlines()[100])).to_be_visible()


def test_hidden_rounds_show_each_call_and_its_answer(serve, sample, model, page):
    gateway = serve(sample, {"memory": {"mode": "agent_control"}})
    model.will(Says(SCRIPT, [("memory_search", {"query": "spare bicycle key"})], tokens=(1234, 56, 0)))
    open_request(page, gateway, gateway.post(body("chat", KEY_QUESTION, tools=tool_list("chat"), stream=True)))
    for text in ("Round 1", "1,234 tokens in, 56 out", "calls memory_search", KEY_LINE, SCRIPT):
        expect(page.locator("#rounds")).to_contain_text(text)


def test_the_upstreams_refusal_shows_its_message_and_who_refused(gateway, model, page):
    for status in (401, 429, 500):
        model.will(answering(status, said := f"額度不足 {status} {SCRIPT}"))
        gateway.trace(gateway.post(Agent().say(KEY_QUESTION)))
        visit(page, gateway)
        expect(page.locator(".request").first).to_contain_text(f"refused {status} by the upstream")
        page.get_by_role("link", name=said).click()
        expect(page.locator("#outcome")).to_contain_text(f"The upstream 127.0.0.1:{model.server_port} refused")
        expect(page.locator("#outcome pre")).to_have_text(said)


def test_an_error_event_in_a_stream_shows_its_message(gateway, model, page):
    for api in APIS:
        error = {"message": f"Overloaded {SCRIPT}"}
        event = {"type": "error"} | (error if api == "responses" else {"error": error})

        def breaks(handler, api=api, event=event):
            handler.start_stream()
            for piece in (stream_of(api, Says())[0], f"data: {json.dumps(event)}\n\n".encode(), b""):
                handler.chunk(piece)

        for request in (Agent(api).say(KEY_QUESTION, stream=True), body(api, "Hi", stream=True)):
            model.will(breaks)
            open_request(page, gateway, gateway.post(request, api))
            expect(page.locator("#outcome")).to_contain_text("began its reply, and then reported an error")
            expect(page.locator("#outcome pre")).to_have_text(error["message"])


def test_the_gateways_own_refusals_each_get_a_row(serve, page, monkeypatch):
    monkeypatch.setenv("ACCESS", "test-key")
    tenants = {"ben": {"key_hashes": [key_hash("bens-key")], "requests_per_minute": 1}}
    gateway = serve(None, {"server": {"access_key_env": "ACCESS"}, "tenants": tenants})
    page.set_extra_http_headers({"x-gateway-key": "bens-key"})
    visit(page, gateway)
    assert [gateway.post(body("chat", "Hi"), x_gateway_key="bens-key").status_code for _ in range(2)] == [200, 429]
    expect(page.locator(".request", has_text="refused 429 by the gateway")).to_contain_text("1 requests a minute")

    page.set_extra_http_headers({"x-gateway-key": "test-key"})
    visit(page, gateway)
    gateway.post(b'{"model": ')
    gateway.post(body("chat", "A stranger's words"), authorization="Bearer sk-wrong-key")
    gateway.client.post("/providers/nowhere/chat/completions", json={})
    for status, why in ((400, "not valid JSON"), (401, "needs its own key"), (404, "no provider named")):
        expect(page.locator(".request", has_text=f"refused {status} by the gateway")).to_contain_text(why)
    expect(page.locator(".request")).to_have_count(3)
    page.get_by_role("link", name="needs its own key").click()
    expect(page.locator("#outcome")).to_contain_text("The gateway refused this request, with status 401")
    expect(page.locator("main")).not_to_contain_text("stranger")


def test_an_upstream_that_hangs_has_a_row_until_its_reply_replaces_it(gateway, model, page):
    released = threading.Event()
    model.will(lambda handler: released.wait(60) and handler.say(Says()))
    visit(page, gateway)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(gateway.post, Agent().say(KEY_QUESTION))
        try:
            page.get_by_role("link", name="waiting").click()
            expect(page.locator("#outcome")).to_contain_text("has not finished its reply")
            expect(part(page, "Turn 1")).to_contain_text(KEY_LINE)
        finally:
            released.set()
    gateway.trace(reply.result())
    visit(page, gateway)
    expect(page.locator(".request")).to_have_count(1)
    expect(page.locator(".request")).not_to_contain_text("waiting")


def test_a_turn_past_the_limit_has_a_banner_a_row_and_can_be_tried(serve, sample, page):
    gateway = serve(sample, {"limits": {"daily_dollars": 0}})
    visit(page, gateway)
    expect(page.locator("#notices")).to_contain_text("Turns are refused")
    gateway.post(Agent().say(KEY_QUESTION))
    page.get_by_role("link", name="refused by a limit").click()
    expect(page.locator("#outcome")).to_contain_text("It reached no provider")
    page.get_by_role("link", name="Try it in the playground").click()
    expect(page.locator("#snippets")).to_contain_text(KEY_LINE)


def test_a_retry_says_that_its_snippets_were_sent_again(gateway, page):
    request = Agent().say(KEY_QUESTION)
    gateway.post(request)
    retry = gateway.send(request)
    assert KEY_LINE in retry.text
    open_request(page, gateway, retry.reply)
    expect(page.locator("#snippets")).to_contain_text("Sent again")
    expect(page.locator("#snippets li", has_text=KEY_LINE)).to_be_visible()
    expect(page.locator("#snippets")).not_to_contain_text("None injected")


def test_a_standing_rule_that_ranked_low_is_shown_as_sent(serve, sample, page):
    gateway = serve(sample, {"search": {"threshold": 1}})
    sent = gateway.send(Agent().say("Is sesame oil good for frying?"))
    assert "allergic to sesame" in sent.text
    open_request(page, gateway, sent.reply)
    expect(page.locator(".seen li", has_text="allergic to sesame")).to_contain_text("It is in the system prompt")
    expect(page.locator(".missed li", has_text="allergic to sesame")).to_have_count(0)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"threshold": 1}, "set search.threshold below it"),
        ({"budget_tokens": 10}, "It did not fit. Raise search.budget_tokens"),
        ({"max_undated": 0, "max_dated": 0}, "Raise search.max_dated or search.max_undated"),
    ],
    ids=["gate", "budget", "cap"],
)
def test_a_miss_says_why_and_names_the_setting_on_one_scale(serve, sample, page, settings, advice):
    gateway = serve(sample, {"search": settings})
    visit(page, gateway, f"requests/{ask(gateway, 'Any idea about my bicycle?').id}")
    expect(page.locator(".missed li", has_text=KEY_LINE)).to_be_visible()
    expect(page.locator("#snippets")).to_contain_text(advice)
    assert all(mark.isdecimal() for mark in page.locator("#snippets .score").all_inner_texts())


def test_back_from_a_source_link_returns_to_the_playground(gateway, page):
    for path, typed in (("playground", KEY_QUESTION), ("playground?as=request", json.dumps(Agent().say(KEY_QUESTION)))):
        visit(page, gateway, path)
        page.locator("#text").fill(typed)
        page.get_by_role("button", name="Show what would be sent").click()
        page.locator("#snippets li", has_text=KEY_LINE).get_by_role("link").click()
        expect(page.locator(".marked")).to_contain_text(KEY_LINE)
        page.go_back()
        expect(page.locator("#snippets")).to_contain_text(KEY_LINE)
        expect(page.locator("#text")).to_have_value(typed)


def test_the_playgrounds_api_can_be_chosen(gateway, page):
    visit(page, gateway, "playground?as=request")
    page.locator("#text").fill(json.dumps(body("messages", KEY_QUESTION)))
    page.get_by_label("API", exact=True).select_option("messages")
    page.get_by_role("button", name="Show what would be sent").click()
    expect(page.locator("#sent h2")).to_contain_text("Anthropic Messages")
    expect(page.get_by_label("API", exact=True)).to_have_value("messages")
    assert "system" in json.loads(page.locator("#sent pre").last.text_content())


def test_any_request_can_be_tried_again_as_it_was(gateway, model, page):
    requests = [(api, Agent(api).say(CHINESE_QUESTION), {}) for api in APIS]
    requests += [("chat", body("chat", KEY_QUESTION), {"x_openwebui_user_id": "someone"})]
    requests += [("messages", body("messages", KEY_QUESTION), {})]
    for api, request, headers in requests:
        sent = gateway.send(request, api, **headers)
        open_request(page, gateway, sent.reply)
        page.get_by_role("link", name="Try it in the playground").click()
        assert json.loads(page.locator("#sent pre").last.text_content()) == sent.body
        page.get_by_role("button", name="Show what would be sent").click()
        page.wait_for_load_state()
        assert json.loads(page.locator("#sent pre").last.text_content()) == sent.body
    assert len(model.seen) == len(requests)


def test_a_snippets_link_follows_its_fact_or_says_that_it_is_gone(gateway, sample, page):
    open_request(page, gateway, gateway.post(Agent().say(KEY_QUESTION)))
    file = sample / "MEMORY.md"
    file.write_text("# New\n- One.\n- Two.\n- Three.\n\n" + file.read_text(encoding="utf-8"), encoding="utf-8")
    page.locator("#snippets li", has_text=KEY_LINE).get_by_role("link").click()
    expect(page.locator(".marked")).to_contain_text(KEY_LINE)
    file.write_text(file.read_text(encoding="utf-8").replace(KEY_LINE, "green coffee tin"), encoding="utf-8")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("no longer in this file")
    expect(page.locator(".marked")).to_have_count(0)


def test_the_root_address_leads_to_the_inspector(gateway, model, page):
    page.goto(gateway.url)
    expect(page.locator("h1")).to_have_text("Requests")
    assert not model.seen


@pytest.fixture
def keyed(serve):
    return serve(None, {"tenants": {"ben": {"key_hashes": [key_hash("bens-key")]}}})


def cancel_password_prompts(page):
    """Answers the browser's prompt as a user who presses Cancel. Returns the addresses that asked."""
    session, asked = page.context.new_cdp_session(page), []

    def cancel(event):
        asked.append(event["request"]["url"])
        answer = {"response": "CancelAuth"}
        session.send("Fetch.continueWithAuth", {"requestId": event["requestId"], "authChallengeResponse": answer})

    session.on("Fetch.requestPaused", lambda e: session.send("Fetch.continueRequest", {"requestId": e["requestId"]}))
    session.on("Fetch.authRequired", cancel)
    session.send("Fetch.enable", {"handleAuthRequests": True})
    return asked


def sign_in(page, gateway, key):
    page.goto(gateway.url.replace("//", f"//me:{key}@") + "/gateway/savings")


def test_a_missing_or_wrong_key_gets_a_page_that_says_what_to_do(keyed, page):
    asked = cancel_password_prompts(page)
    assert visit(page, keyed).status == 401
    expect(page.locator("h1")).to_have_text("This gateway needs a key")
    assert asked
    sign_in(page, keyed, "wrong")
    expect(page.locator("h1")).to_contain_text("wrong, or has been revoked")
    expect(page.locator("main")).to_contain_text("give your gateway key as the password")


def test_a_key_that_is_revoked_while_the_list_is_open_is_said_to_be(keyed, page):
    cancel_password_prompts(page)
    sign_in(page, keyed, "bens-key")
    visit(page, keyed)
    write_settings(keyed.config, {"tenants": {"ben": {"key_hashes": [key_hash("a-new-key")]}}})
    expect(page.locator("#pulse")).to_have_text("Key refused", timeout=20_000)
    page.get_by_role("link", name="Sign in again").click()
    expect(page.locator("main")).to_contain_text("give your gateway key as the password")


def test_signing_out_makes_the_browser_forget_the_key(keyed, page):
    asked = cancel_password_prompts(page)
    sign_in(page, keyed, "bens-key")
    assert visit(page, keyed, "playground").status == 200
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("Signed out")
    assert not asked
    page.get_by_role("link", name="Sign in").click()
    expect(page.locator("h1")).to_have_text("This gateway needs a key")


def test_a_search_for_a_status_a_failure_or_part_of_an_id_finds_the_requests_meant(gateway, model, page):
    model.will(answering(429, "Slow down."), answering(500, "It broke."))
    limited, broken, plain = (
        gateway.trace(gateway.post(body("chat", prompt))) for prompt in ("One", "Two", "Room 429's lock has failed")
    )
    old = replace(plain, id="0" * 14 + "abcdef1234", prompt="Long ago")
    others = [replace(plain, id=f"01{n:022d}", prompt="Filler", conversation="a429") for n in range(MAX_SCANNED)]
    gateway.runtime.config.tenants["default"].traces.add([old, *others])
    meant = {
        "429": [limited],
        "Failed": [broken, limited],
        "5xx broke": [broken],
        '"429"': [plain],
        limited.id[-6:]: [limited],
        broken.id[8:20].upper(): [broken],
        "abcdef12": [old],
    }
    visit(page, gateway)
    for query, traces in meant.items():
        page.get_by_role("searchbox").fill(query)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        found = [row.get_attribute("id") for row in page.locator(".request").all()]
        assert found == [f"request-{trace.id}" for trace in traces], query


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page.locator(".request .line:not(.failure)").all_inner_texts()


def test_a_word_that_names_an_outcome_is_also_found_in_the_text(gateway, page):
    prompts = ["Why the build error?", "這個編譯錯誤怎麼修", "The lock of room 404 has failed", "Build a shelf"]
    for prompt in prompts:
        ask(gateway, prompt)
    visit(page, gateway)
    queries = {
        0: ("build error", "Error  BUILD", "“build error”"),
        1: ("编译 错误", "编译错误", "錯誤"),
        2: ("404", "lock failed"),
    }
    for meant, each in queries.items():
        for query in each:
            assert search(page, query) == [prompts[meant]], query


@pytest.mark.parametrize("api", APIS)
def test_a_request_in_shadow_mode_shows_what_would_have_been_sent(serve, sample, page, api):
    gateway, request = serve(sample, {"server": {"shadow": True}}), Agent(api).say(KEY_QUESTION)
    sent = gateway.send(request, api)
    assert sent.body == request
    open_request(page, gateway, sent.reply)
    expect(page.locator("#comparison h2")).to_contain_text("would have been sent")
    expect(part(page, "System prompt").locator(".received", has_text=KEY_LINE)).to_be_visible()
    expect(part(page, "Turn 1").get_by_label("Would be sent").filter(has_text=KEY_LINE)).to_be_visible()
    assert page.request.get(page.url + "/sent").json() == serve(sample).send(request, api).body


def open_problem(page, gateway, text):
    """Opens the row under Problems that has this text, once there is one."""
    row = page.locator(".request", has_text=text)
    eventually(lambda: visit(page, gateway, "?show=problems") and row.count())
    row.first.click()
    return page.locator("#outcome")


def test_hanging_requests_are_problems_and_say_so_once_their_gateway_is_killed(serve, model, page):
    released = threading.Event()

    def hang(handler):
        released.wait(120)
        handler.close_connection = True

    model.default = hang
    doomed, other = serve(command=True), serve()
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(doomed.post, body("chat", "Hangs"))
            pool.submit(doomed.post, body("chat", "Hangs too"), x_gateway_bypass="1")
            pool.submit(other.post, body("chat", "Still waits"))
            expect(open_problem(page, doomed, "Hangs")).to_contain_text("has not finished its reply")
            expect(open_problem(page, doomed, "unedited")).to_contain_text("has not finished its reply")
            doomed.process.kill()
            stopped = page.locator(".request", has_text="The gateway stopped before the reply ended")
            eventually(lambda: visit(page, other, "?show=problems") and stopped.count() == 2)
            expect(page.locator(".request", has_text="Still waits")).to_contain_text("waiting")
            stopped.first.click()
            expect(page.locator("#outcome")).to_contain_text(f"s for 127.0.0.1:{model.server_port}")
        finally:
            released.set()


def test_a_relayed_requests_failure_is_a_problem_and_its_success_is_not(gateway, model, page):
    error = json.dumps({"error": {"message": f"服务器坏了 test-key {SCRIPT}"}}).encode()
    model.will(Says(), lambda handler: handler.answer(500, gzip.compress(error), [("content-encoding", "gzip")]))
    statuses = [gateway.post(body("chat", "Hi"), x_gateway_bypass="1").status_code for _ in range(2)]
    assert statuses == [200, 500]
    outcome = open_problem(page, gateway, "refused 500 by the upstream")
    expect(outcome).to_contain_text("服务器坏了")
    expect(outcome).not_to_contain_text("test-key")
    expect(page.locator("#unedited")).to_contain_text("the client asked for a bypass")
    model.will(answering(404, "No such route."), answering(429, "Slow down."))
    gateway.client.get("/v1/props")
    gateway.client.post("/v1/embeddings", json={})
    expect(open_problem(page, gateway, "POST /v1/embeddings")).to_contain_text("Slow down.")
    for path, count in (("?show=problems", 2), ("", 3)):
        visit(page, gateway, path)
        expect(page.locator(".request")).to_have_count(count)


def test_a_200_that_holds_no_reply_is_a_problem_that_says_what_came(serve, sample, model, page):
    gateway = serve(sample)
    html = f"<!doctype html><title>Sign in to the Wi-Fi</title>{SCRIPT}"
    answers = {html: "an HTML page", "": "an empty body", "OK": "something that is no reply"}
    requests = [(api, Agent(api).say(KEY_QUESTION, stream=True), {}) for api in APIS]
    requests += [("chat", body("chat", "Hi"), {}), ("chat", body("chat", "Hi"), {"x_gateway_bypass": "1"})]
    for text, described in answers.items():
        model.default = lambda handler, text=text: handler.answer(200, text.encode())
        for api, request, headers in requests:
            assert gateway.post(request, api, **headers).text == text
        rows = page.locator(".request", has_text=f"Status 200, but {described}")
        eventually(lambda rows=rows: visit(page, gateway, "?show=problems") and rows.count() == len(requests))
    outcome = open_problem(page, gateway, "an HTML page")
    expect(outcome).to_contain_text("answered with status 200, but sent an HTML page")
    expect(outcome.locator("pre")).to_have_text(html)


@pytest.mark.parametrize("api", APIS)
def test_a_new_fold_has_the_number_of_the_turn_that_it_changed(serve, page, api):
    gateway = serve(None, COLD)
    talk = Talk(api, gateway=gateway, turns=[message(api, "user", CARRIER)])
    talk.ask(f"Pasted report\n{filler(0, 200)}")
    for number in range(4):
        talk.work(f"Report {number}\n{filler(number, 200)}")
    traces = gateway.runtime.config.tenants["default"].traces
    first = eventually(lambda: [trace for trace in traces.newest(20) if trace.folds])[-1]
    visit(page, gateway, f"requests/{first.id}")
    folded = page.locator(".compared.edited summary strong", has_text="Turn")
    number = page.locator("#folds tbody td.number").first.inner_text()
    assert re.match(rf"Turns? {number}\b", folded.first.inner_text())


@pytest.mark.parametrize("kind", ["lines", "one word"])
def test_a_very_long_message_shows_its_real_tokens_and_no_cut_that_was_not_made(gateway, page, kind):
    pasted = filler(1, 7000)[:300_000] if kind == "lines" else "Zm9v" * 75_000
    request = body("chat", f"{KEY_QUESTION}\n{pasted}", f"Be brief.\n{filler(2, 3000)}")
    system, turn = (tokens.count(each["content"]) for each in request["messages"])
    sent = gateway.send(request)
    open_request(page, gateway, sent.reply)
    after = tokens.count(sent.body["messages"][-1]["content"])
    expect(part(page, "Turn 1").locator("summary").first).to_contain_text(f"{turn:,}")
    expect(part(page, "Turn 1").locator("summary").first).to_contain_text(f"{after:,} tokens")
    expect(part(page, "Turn 1").locator(".received", has_text="kiln")).to_have_count(0)
    expect(part(page, "System prompt").locator("summary").first).to_contain_text(f"{system:,}")
