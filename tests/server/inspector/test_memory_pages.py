import datetime as dt
import re

import pytest

from gateway.digest import digest
from tests.scene import remember
from tests.server.inspector.test_pages import CAT, look, submit, words


@pytest.fixture
def gateway(serve, sample):
    running = serve(sample)
    running.store = remember(running).store
    return running


def test_dates_are_read_as_people_type_them(gateway):
    day = dt.date.today() - dt.timedelta(9)
    for spelling in (f"{day}", f"{day:%d %B %Y}", f"{day.year}年{day.month}月{day.day}日", f"{day:%Y/%m/%d}"):
        page = words(look(gateway, f"memories?from={spelling}&to={spelling}"))
        assert (CAT in page, "1, among 5" in page) == (True, True), spelling
    assert "YYYY-MM-DD" in words(look(gateway, "memories?from=soon"))
    assert CAT in words(look(gateway, "memories?page=99"))


def test_a_selection_with_a_pinned_or_unknown_memory_changes_nothing(gateway):
    submit(gateway, "memories/cello/pin", pinned="yes")
    before = gateway.store.all()
    for action, other, status in (("forget", "cello", 409), ("forget", "nope", 404), ("pin", "nope", 404)):
        ticks = {"select:cat": "on", f"select:{other}": "on"}
        assert submit(gateway, "memories", action=action, **ticks).status_code == status
    assert look(gateway, "erase?ids=cat+cello").status_code == 409
    assert gateway.store.all() == before


def test_a_form_returns_only_to_one_of_the_lists(gateway):
    def location(back):
        return submit(gateway, "memories", action="unpin", back=back, **{"select:cat": "on"}).headers["location"]

    assert location("memories?q=貓&skip=50&done=x") == "/gateway/memories?q=%E8%B2%93&skip=50&done=unpinned"
    assert location("../elsewhere") == "/gateway/memories?done=unpinned"


def test_erasing_asks_again_if_the_memory_changed_since_it_was_shown(gateway):
    def version():
        return re.search(r'name="version" value="(\w+)"', look(gateway, "erase?ids=cat").text)[1]

    shown = version()
    submit(gateway, "memories/cat/edit", text="The cat is well.", version=digest(CAT))
    assert submit(gateway, "erase", ids="cat", version=shown).status_code == 409
    assert gateway.store.get("cat")
    assert "Erased 1 memory" in submit(gateway, "erase", ids="cat", version=version()).text
    listed = words(look(gateway, "changes"))
    assert ("Erased for good" in listed, "cat is well" in listed, CAT in listed) == (True, False, False)


def test_what_was_typed_outlasts_forgetting_here_or_in_another_tab(gateway):
    submit(gateway, "memories/cat/forget", text="The cat is well.", version=digest(CAT))
    assert "The cat is well." in look(gateway, "changes?q=CAT+well").text
    assert "Typed too late." in submit(gateway, "memories/cat/edit", text="Typed too late.", version=digest(CAT)).text
