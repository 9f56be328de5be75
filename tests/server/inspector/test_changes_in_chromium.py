"""The ordinary jobs on memory, and undoing them, at a desktop's width and a phone's."""

import datetime as dt

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from gateway.cli import main
from gateway.memory.api import Memories
from gateway.memory.store import Memory
from gateway.memory.upkeep.maintenance import MaintenanceJob
from gateway.memory.upkeep.operations import Upkeep
from gateway.memory.upkeep.round import Round
from tests.agent import body, tool_list
from tests.model import Says
from tests.scene import SCRIPT
from tests.server.inspector.test_memories_in_chromium import fits, page, press  # noqa: F401

pytestmark = pytest.mark.browser
# ruff: noqa: F811

NOTES = "# Notes\n\n- Has a motorcycle\n- Jonas owes me €300.\n- 每週四去看許醫師\n"
DAY = dt.datetime(2025, 3, 2, 12).astimezone()


@pytest.fixture
def gateway(serve, folder, monkeypatch):
    monkeypatch.setattr(MaintenanceJob, "run", lambda *_: None)  # only a test may sweep
    (folder.root / "MEMORY.md").write_text(NOTES, encoding="utf-8")
    running = serve(folder.root, {"forget": {"max_memories": 3}, "traces": {"on_disk": True}})
    tenant = running.runtime.config.tenants["default"]
    running.store, running.memories = tenant.store, Memories(tenant.files)
    running.upkeep = Upkeep(tenant.store, running.runtime.database, tenant.row_key, tenant.settings)
    running.refresh = tenant.workspace.refresh
    return running


def store(gateway, *texts, time=DAY, **fields):
    memories = [Memory(time=time, text=text, **fields) for text in texts]
    gateway.store.add(*memories)
    gateway.refresh()
    return memories


def texts(gateway):
    return sorted(memory.text for memory in gateway.store.all())


def sent(gateway, prompt):
    return gateway.send(body("chat", prompt)).text


def row(page, *words):
    found = page.locator("#changes > li")
    for word in words:
        found = found.filter(has_text=word)
    return found.first


def press_in(place, name):
    place.get_by_role("button", name=name, exact=True).press("Enter")


def test_a_line_forgotten_in_chat_and_a_correction_are_listed_with_their_authors_and_undone(gateway, page):
    sent(gateway, "Forget my motorcycle.")
    gateway.memories.update("MEMORY.md:4", f"Jonas has paid. {SCRIPT}")
    gateway.refresh()
    page.goto("changes")
    expect(row(page, "Has a motorcycle")).to_contain_text("Forgotten by you, in chat")
    expect(row(page, "Jonas owes", SCRIPT)).to_contain_text("Corrected by a Python program")
    fits(page, "changes-lines")
    assert "Has a motorcycle" not in sent(gateway, "What do I ride?")
    press_in(row(page, "Has a motorcycle"), "Undo")
    expect(row(page, "sent again")).to_contain_text("by you, in the inspector")
    assert "Has a motorcycle" in sent(gateway, "Which motorcycle do I ride?")

    assert "<corrections>" in sent(gateway, "What does Jonas owe?")
    press_in(row(page, "Corrected"), "Unlink")
    expect(page.get_by_role("status")).to_contain_text("Unlinked")
    assert "<corrections>" not in sent(gateway, "How much does Jonas owe?")
    press_in(row(page, "Corrected by"), "Undo")
    expect(row(page, "Corrected by")).to_contain_text("undone")
    fits(page, "changes-undone")
    assert texts(gateway) == []


def test_changes_by_chat_tool_command_page_and_sweep_are_in_one_list_and_each_is_undone(gateway, page, folder, state):
    (stall,) = store(gateway, "The stall is 23.", pinned=True)
    (skating,) = store(gateway, "Went skating.", type="event")
    sent(gateway, "Forget my motorcycle.")
    gateway.model.will(Says("", [("update_memory", {"memory": "Jonas owes", "content": "Jonas has paid."})]))
    gateway.send(body("chat", "Jonas paid me back today.", tools=tool_list("chat")))
    for words in (["add", "鑰匙在門後。", "--pin"], ["forget", "MEMORY.md:5"]):
        flags = ["--workspace", str(folder.root), "--state", state]
        assert CliRunner().invoke(main, ["memory", *words, *flags]).exit_code == 0
    page.goto(f"memories/{stall.id}")
    page.get_by_role("textbox").fill("The stall is 32.")
    press(page, "Save")
    expect(page.locator("#history")).to_contain_text("Edited")
    sweep = Round.at(dt.datetime.now().astimezone(), gateway.runtime.database, "default", gateway.upkeep.settings)
    assert sweep.run(gateway.store, lambda: False, daily=False).forgotten == 1
    expected = {
        "Has a motorcycle": "Forgotten by you, in chat",
        "Jonas has paid.": "Corrected by the model, with a tool",
        "鑰匙在門後。": "Added by you, with a command",
        "每週四去看許醫師": "Forgotten by you, with a command",
        "The stall is 32.": "Edited by you, in the inspector",
        skating.text: "Forgotten by automatic upkeep",
    }
    page.goto("changes")
    expect(page.locator("#changes > li")).to_contain_text([*reversed(expected.values())])
    fits(page, "changes-authors")
    for text, heading in expected.items():
        press_in(row(page, text, heading), "Undo")
        expect(row(page, text, heading)).to_contain_text("undone")
    fits(page, "changes-authors-undone")
    assert (set(gateway.store.all()), gateway.memories.withheld()) == ({stall, skating}, ())


@pytest.mark.parametrize("start", ["memories", "changes"])
def test_forget_undo_back_undo_changes_nothing_more(gateway, page, start):
    (memory,) = store(gateway, "Ella is 7.")
    gateway.memories.edit(memory.id, "Ella is 9.")
    page.goto(f"memories/{memory.id}?back={start}")
    press(page, "Forget")
    press(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    steps = gateway.upkeep.journal.steps()
    page.go_back()
    press(page, "Undo")
    expect(page.get_by_role("status")).to_contain_text("already undone")
    assert (texts(gateway), gateway.upkeep.journal.steps()) == (["Ella is 9."], steps)


def test_an_undo_that_would_overwrite_a_later_change_is_refused_with_the_reason(gateway, page):
    (memory,) = store(gateway, "Ella is 7.")
    gateway.memories.edit(memory.id, "Ella is 8.")
    page.goto("changes")
    gateway.memories.edit(memory.id, "Ella is 9.")
    press(page, "Undo")
    expect(page.get_by_role("alert")).to_contain_text("overwrite a later change (Edited")
    page.goto("changes")
    expect(row(page, "Ella is 7.")).to_contain_text("Undo that one first")
    fits(page, "changes-refused")
    assert texts(gateway) == ["Ella is 9."]


@pytest.mark.parametrize(
    ("typed", "holding", "near"),
    [
        ("art", ["The Art fair is on day {}."], ["The party starts at {}.", "Arts council grant {}."]),
        ("kiln wood", ["Wood for kiln {}."], ["Kiln {} is electric.", "Wood shelf {}."]),
        ("茶碗", ["第{}窯的茶碗寄出了。", "第{}个茶碗很好。"], ["第{}包茶叶到了。", "第{}個飯碗破了，喝茶。"]),
        ("会议", ["第{}次會議改期。", "第{}次会议取消。"], ["第{}個建議會考慮。"]),
        ("會議", ["第{}次會議改期。", "第{}次会议取消。"], ["第{}个建议会考虑。"]),
    ],
)
def test_exact_matches_stand_apart_and_only_they_are_selected(gateway, page, typed, holding, near):
    store(gateway, *(holding[n % len(holding)].format(n) for n in range(30)))
    others = store(gateway, *(near[n % len(near)].format(n) for n in range(24)))
    page.goto("memories")
    page.get_by_role("searchbox").fill(typed)
    press(page, "Search")
    expect(page.locator("#exact > li")).to_have_count(30)
    expect(page.locator("#related > li").first).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("Select all on this page").check()
    expect(page.locator("#selected")).to_have_text("30 selected")
    page.locator("#related > li").first.scroll_into_view_if_needed()
    fits(page, "exact")
    press(page, "Forget")
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    expect(page.get_by_label("Select all on this page")).to_be_disabled()
    assert set(gateway.store.all()) == set(others)


@pytest.mark.parametrize(
    ("secret", "copy"), [("My salary is 8400.", "8900, not 8,400."), ("我的工資是8400元。", "是8900，不是8400。")]
)
def test_the_erase_confirmation_lists_copies_and_what_happens_to_the_requests(gateway, page, secret, copy):
    store(gateway, copy, "The kettle is new.")
    for prompt in (f"Remember this: {secret}", "How dense is xylene?"):
        gateway.trace(gateway.post(body("chat", prompt)))
    gateway.runtime.after_reply.wait_for_recording()
    (memory,) = (each for each in gateway.store.all() if "8400" in each.text and each.text != copy)
    page.goto(f"erase?ids={memory.id}")
    expect(page.locator("#copies li")).to_have_text([f"{copy} Erase too"], use_inner_text=True)
    expect(page.locator("#requests")).to_contain_text("1 request leaves the list")
    fits(page, "erase-copies")
    page.get_by_role("link", name="Erase too").click()
    press(page, "Erase for good")
    expect(page.locator("h1")).to_have_text("Erased 2 memories for good")
    page.goto("changes")
    expect(page.locator("#changes > li")).to_contain_text(["Erased for good by you, in the inspector"])
    expect(page.locator("main")).not_to_contain_text("8400")
    traces, _ = gateway.runtime.config.tenants["default"].traces.page(lambda _: True, 9, 9)
    assert (texts(gateway), len(traces)) == (["The kettle is new."], 1)


def test_the_erase_confirmation_names_the_outdated_facts_that_become_current(gateway, page):
    (bristol,) = store(gateway, "I live in Bristol.")
    store(gateway, "I live in Leeds.", superseded_by=bristol.id)
    correction = gateway.memories.update("MEMORY.md:5", "改成周五了")
    page.goto(f"erase?ids={bristol.id}+{correction.id}")
    expect(page.locator("#effects dt")).to_have_text(["Becomes current"] * 2)
    expect(page.locator("#effects dd")).to_contain_text(["I live in Leeds.", "每週四去看許醫師"])
    fits(page, "erase-effects")


def test_a_merged_memory_is_found_by_each_of_its_dates(gateway, page):
    for days in (0, 40, 80):
        store(gateway, "The stall is 23.", time=DAY + dt.timedelta(days))
    gateway.upkeep.compress(DAY + dt.timedelta(100))
    gateway.refresh()
    assert texts(gateway) == ["The stall is 23."]
    for days, count in ((0, 1), (40, 1), (80, 1), (41, 0)):
        day = (DAY + dt.timedelta(days)).date()
        for query in (f"from={day}&to={day}", f"q=stall&from={day}&to={day}", f"q={day}"):
            page.goto(f"memories?{query}")
            expect(page.locator(".ticked:not(#related) > li", has_text="stall")).to_have_count(count)
    page.goto("changes")
    fits(page, "changes-merge")
    press(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert len(texts(gateway)) == 3


def test_a_pinned_superseded_memory_is_said_not_to_be_in_the_core_until_it_is_made_current(gateway, page):
    (bristol,) = store(gateway, "I live in Bristol.")
    (leeds,) = store(gateway, "I live in Leeds.", superseded_by=bristol.id)
    page.goto(f"memories/{leeds.id}")
    press(page, "Pin")
    expect(page.locator("main")).to_contain_text("not in the core, although it is pinned")
    expect(page.get_by_role("status")).not_to_contain_text("core")
    fits(page, "superseded")
    assert "Leeds" not in sent(gateway, "Convert 3 miles to kilometres.")
    press(page, "Make it current")
    expect(page.locator("main")).to_contain_text("It is in the core")
    assert "Leeds" in sent(gateway, "Convert 4 miles to kilometres.")


def test_a_store_past_its_limit_shows_the_count_and_is_checked_on_request(gateway, page):
    store(gateway, *(f"Went skating on lake {n}." for n in range(2)), type="event")
    store(gateway, *(f"Went to wedding {n}." for n in range(3)), type="event", importance=0.9)
    store(gateway, *(f"Crate {n} is fragile." for n in range(4)), pinned=True)
    page.goto("review")
    expect(page.locator("#size")).to_contain_text("9 memories, 6 over the limit of 3")
    expect(page.get_by_text("Nothing waits")).to_have_count(0)
    press(page, "Check now")
    expect(page.get_by_role("status")).to_contain_text("It forgot 2")
    expect(page.locator("#size")).to_contain_text("7 memories, 4 over the limit of 3 No more can go")
    expect(page.get_by_role("button", name="Keep")).to_have_count(3)
    fits(page, "checked")


def test_a_memory_is_added_and_the_users_own_lines_are_corrected_and_forgotten(gateway, page, folder):
    page.goto("memories")
    page.get_by_text("Add a memory", exact=True).click()
    page.get_by_label("The new memory").fill(" ")
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("needs some text")
    page.get_by_label("The new memory").fill("鑰匙在門後。")
    fits(page, "add")
    press(page, "Add")
    expect(page.locator("#history")).to_contain_text("Added by you, in the inspector")

    page.goto("memories")
    page.get_by_role("link", name="MEMORY.md").click()
    fits(page, "source")
    page.get_by_role("link", name="Jonas owes").click()
    page.get_by_label("Correction").fill("Jonas has paid.")
    (folder.root / "MEMORY.md").write_text(NOTES.replace("- Has", "- Likes tea\n- Has"), encoding="utf-8")
    press(page, "Correct")
    expect(page.get_by_role("alert")).to_contain_text("changed meanwhile")
    expect(page.get_by_label("Correction")).to_have_value("Jonas has paid.")
    fits(page, "line")
    assert texts(gateway) == ["鑰匙在門後。"]

    page.goto("memories?q=jonas")
    page.get_by_role("link", name="Correct or forget").click()
    page.get_by_label("Correction").fill("Jonas has paid.")
    press(page, "Correct")
    expect(page.locator("main")).to_contain_text("This corrects Jonas owes me €300.")
    fits(page, "correction")
    page.locator("form.notice").get_by_role("link").click()
    press(page, "Forget")
    expect(page.get_by_role("status")).to_contain_text("stays in your file")
    assert "Jonas" not in sent(gateway, "Who owes me money?")
    press(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert "Jonas has paid." in sent(gateway, "Who owes me anything?")
