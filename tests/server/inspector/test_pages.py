import html
import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.digest import digest
from gateway.runtime.config import key_hash
from gateway.server.inspector.page_request import LARGEST_FORM, MAX_SCANNED
from gateway.server.inspector.rendering import change, dollars
from gateway.state.trace import Bill
from tests.agent import KEY_LINE, KEY_QUESTION, Agent, body
from tests.rig import eventually
from tests.scene import ask, remember

CAT = "若涵的貓生病了，她很擔心。"


@pytest.fixture
def gateway(serve, sample):
    running = serve(sample)
    running.store = remember(running).store
    running.traces = running.runtime.config.tenants["default"].traces
    return running


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def look(gateway, path, **headers):
    return gateway.client.get(f"/gateway/{path}", headers=headers, follow_redirects=True)


def submit(gateway, path, headers=None, **fields):
    headers = {"origin": gateway.url} if headers is None else headers
    return gateway.client.post(f"/gateway/{path}", content=urlencode(fields), headers=headers)


def test_the_audit_shows_each_line_and_a_pin_over_the_cap_says_so_wherever_it_is_shown(serve, sample):
    running = serve(sample, {"bootstrap": {"core_tokens": 22}})
    remember(running)
    submit(running, "memories/cello/pin", pinned="yes")
    assert "pinned left out by the cap" in words(look(running, "memories"))
    assert "The core is full" in words(look(running, "memories/cello"))
    assert "always Milo is allergic to sesame" in words(look(running, "audit"))
    left_out = words(look(running, "audit?show=left+out"))
    assert "you pinned it, but is over the cap" in left_out
    assert KEY_LINE not in left_out
    assert KEY_LINE in words(look(running, "audit?show=on+demand"))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"sec-fetch-site": "same-origin", "origin": "https://localhost"}, 303),  # behind a proxy
    ],
)
def test_a_change_needs_the_same_origin(gateway, headers, status):
    assert submit(gateway, "memories/cat/pin", headers, pinned="yes").status_code == status
    assert gateway.store.get("cat").pinned == (status == 303)


def test_a_link_changes_nothing(gateway):
    assert look(gateway, "memories/cat/forget").status_code == 404
    assert gateway.store.get("cat")


def test_an_edit_loses_its_secrets_and_a_refused_one_keeps_what_was_typed(gateway):
    secret = "sk-" + "a1B2" * 12
    saved = submit(
        gateway, "memories/cat/edit", text=f"The vet's portal\r\ntakes the key {secret}", version=digest(CAT)
    )
    assert saved.status_code == 303
    stored = gateway.store.get("cat").text
    assert stored.startswith("The vet's portal\ntakes")
    assert secret not in stored

    stale = submit(gateway, "memories/cat/edit", text="From an older tab.", version=digest(CAT))
    assert stale.status_code == 409
    assert "From an older tab." in stale.text
    assert "needs some text" in submit(gateway, "memories/cat/edit", text=" ", version=digest(stored)).text
    assert gateway.store.get("cat").text == stored


def test_a_full_disk_is_explained_and_the_edit_stays_in_its_form(gateway, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(gateway.store.files, "write", full)
    reply = submit(gateway, "memories/cat/edit", text="The cat is well.", version=digest(CAT))
    assert reply.status_code == 503
    assert "No space left on device" in reply.text
    assert "The cat is well." in reply.text


def test_wrong_addresses_and_forms_get_a_clear_answer(gateway):
    statuses = {
        "requests/%00": 404,
        f"requests/{'0' * 24}": 404,
        "?before=%00": 400,
        "?show=other": 400,
        "memories/unknown": 404,
        "memories?skip=-1": 200,
        "memories?q=%00%ff": 200,
        "savings/": 200,
        "savings?span=never": 200,
        "source?path=AGENTS.md": 404,
        "source?path=MEMORY.md&start=999999&end=x": 200,
        "static/visit.py": 404,
    }
    assert {path: look(gateway, path).status_code for path in statuses} == statuses
    assert gateway.client.get("/gateway").headers["location"] == "/gateway/"
    assert submit(gateway, "review").status_code == 400
    assert submit(gateway, "backups", key="unknown").status_code == 400
    assert submit(gateway, "playground", text=b"\xff").status_code == 400
    assert submit(gateway, "playground", text="a" * LARGEST_FORM).status_code == 413


def test_half_a_surrogate_pair_does_not_break_a_page(gateway):
    trace = gateway.trace(gateway.post(body("chat", "Cut short \ud83d", model="m\ud83d")))
    for path in ("", f"requests/{trace.id}", "?q=short"):
        assert "Cut short" in look(gateway, path).text


def test_paging_through_a_filter_finds_each_match_once(gateway):
    trace = ask(gateway, KEY_QUESTION)
    wanted = {*range(120), MAX_SCANNED + 400}
    gateway.traces.add(
        [
            replace(trace, id=f"{n:024x}", outcome="failed" if n in wanted else "complete")
            for n in range(MAX_SCANNED + 500)
        ]
    )
    found, path = [], ["?show=problems"]
    while path:
        text = look(gateway, html.unescape(path[0])).text
        found += [int(id, 16) for id in re.findall(r'id="request-(\w+)"', text)]
        path = re.findall(r'id="older" href="/gateway/([^"]+)"', text)
    assert found == sorted(wanted, reverse=True)
    assert look(gateway, f"?q={trace.id}").url.path.endswith(f"requests/{trace.id}")


def test_savings_keep_periods_and_shadow_apart_and_show_a_loss_as_a_loss(gateway):
    gateway.model.will(lambda handler: handler.answer(500, b"{}"))  # so that it has no bill of its own
    trace = gateway.trace(gateway.post(body("chat", "Hi")))

    def billed(number, days, direct, sent, **more):
        bill = Bill(1000, 400, 100, 0, direct, direct, sent, measured=True, assumed=False)
        return replace(trace, id=f"{number:024x}", created=trace.created - days * 86400, bill=bill, **more)

    gateway.traces.add([billed(1, 0, 2, 3), billed(2, 20, 9, 1), billed(3, 0, 5, 1, shadow=True)])
    real, _, shadow = words(look(gateway, "savings")).partition("Shadow mode")
    assert "Money lost $1.00" in real
    assert "Tokens saved 600" in real
    assert "Cache hits 25%" in real
    assert "Fewer tokens cost more" in real
    assert "Money saved $4.00" in shadow
    assert "Money saved $7.00" in words(look(gateway, "savings?span=month"))


def test_shadow_mode_and_a_refused_reload_are_said(serve, sample):
    gateway = serve(sample, {"server": {"shadow": True}})
    assert "went out unchanged" in look(gateway, f"requests/{ask(gateway, KEY_QUESTION).id}").text
    gateway.config.write_text("serch: {}", encoding="utf-8")
    eventually(lambda: gateway.runtime.reload_problem)
    page = words(look(gateway, ""))
    assert "Shadow mode." in page
    assert "serch is not a setting" in page


def test_a_trace_without_text_shows_figures_only(serve, sample):
    gateway = serve(sample, {"traces": {"text": False}})
    page = words(look(gateway, f"requests/{ask(gateway, KEY_QUESTION).id}"))
    assert "MEMORY.md:" in page
    assert "bicycle" not in page


def test_without_a_workspace_a_snippet_links_nowhere_and_memories_say_why(serve):
    gateway = serve()
    page = look(gateway, f"requests/{ask(gateway, KEY_QUESTION).id}").text
    assert KEY_LINE in page
    assert "/gateway/source" not in page
    assert "--workspace" in look(gateway, "memories").text


def test_a_tenant_sees_and_changes_only_its_own(serve, sample, folder, monkeypatch):
    monkeypatch.setenv("ACCESS", "test-key")
    tenants = {"ben": {"key_hashes": [key_hash("bens-key")], "workspace": folder.root}}
    gateway = serve(sample, {"server": {"access_key_env": "ACCESS"}, "tenants": tenants})
    store, ben = remember(gateway).store, {"authorization": "Bearer bens-key"}
    trace = gateway.trace(gateway.post(Agent().say(KEY_QUESTION, model="private-model")))
    submit(gateway, "memories/tutor/forget")
    gateway.runtime.reload_problem = "a fault in another's folder"
    private = {
        "": "bicycle",
        "?show=": "another&#39;s folder",
        f"requests/{trace.id}": KEY_LINE,
        "savings": "private-model",
        "memories": CAT,
        "memories?q=bicycle": KEY_LINE,
        "memories/cat": CAT,
        "source?path=MEMORY.md": KEY_LINE,
        "emotions": CAT,
        "review": "deposit",
        "changes": "tutor",
    }
    for path, text in private.items():
        assert text in look(gateway, path).text
        assert text not in look(gateway, path, **ben).text
        assert look(gateway, path, authorization="").status_code == 401
    ben["origin"] = gateway.url
    assert KEY_LINE not in submit(gateway, "playground", ben, text=KEY_QUESTION).text
    assert submit(gateway, "memories/cat/forget", ben).status_code == 404
    assert store.get("cat")
    (change,) = re.findall(r'name="key" value="(change-\w+)"', look(gateway, "changes").text)
    assert [submit(gateway, "changes", ben, key=key).status_code for key in (change, "tutor")] == [400, 400]
    assert not store.get("tutor")


@given(st.floats(1e-6, 1e7))
def test_a_cost_is_never_rounded_to_nothing(amount):
    assert float(dollars(amount)[1:].replace(",", "")) == pytest.approx(amount, rel=0.01, abs=5e-7)


def test_a_change_is_not_all_unless_nothing_is_left():
    assert [change(1000, 1), change(1000, 0), change(0, 5), change(10, 15)] == ["−99%", "−100%", "+5", "+50%"]
