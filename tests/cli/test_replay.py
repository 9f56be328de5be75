import json
import re
import tempfile

import pytest
from click.testing import CliRunner

from gateway.cli import main
from gateway.replay.report import money
from tests.transcripts import (
    START,
    Session,
    chat_messages,
    hermes_database,
    nanobot_database,
    nanobot_lines,
    openclaw_database,
    work,
)

MARKUP = "<script>document.title='taken'</script><img src=x>"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("OPENCLAW_STATE_DIR", "OPENCLAW_HOME", "OPENCLAW_PROFILE", "HERMES_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def replay(*arguments, status=0):
    result = CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else " ".join(result.output.split())


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_with_no_path_it_finds_every_agent_and_changes_nothing(home, sample, tmp_path, monkeypatch):
    agent = home / ".openclaw/agents/main"
    openclaw_database(agent / "agent/openclaw-agent.sqlite", {"agent:main:main": work(Session(), tasks=2)})
    sample.rename(home / ".openclaw/workspace")
    Session("old", now=START - 9e5).user("Remember that my cat is Mochi.").reply().save(agent / "sessions")
    Session("older", now=START - 2e6).user("Hi").reply().save(home / ".clawdbot/agents/main/sessions")
    (home / ".nanobot/sessions/ab").mkdir(parents=True)
    (home / ".nanobot/sessions/ab/a.jsonl").write_text(nanobot_lines(chat_messages()), encoding="utf-8")
    hermes_database(home / ".hermes/state.db", chat_messages(START + 100))
    hermes_database(home / ".hermes/profiles/office/state.db", chat_messages(START + 200), source="slack")
    nanobot_database(home / ".nanobot/sessions/cd/sessions.sqlite3", {"cli:direct": chat_messages(START + 300)})
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    before = contents(tmp_path)
    figures = replay("--json")
    assert contents(tmp_path) == before
    assert figures["agents"] == ["OpenClaw", "nanobot", "Hermes"]
    assert (figures["requests"], figures["conversation_count"], figures["without_workspace"]) == (14, 6, 5)
    assert figures["dollars"]["lean"] < figures["dollars"]["default"] < figures["dollars"]["direct"]
    assert figures["unknown_models"] == ["(not recorded)"]
    assert replay("--json") == figures
    assert not replay("--json", "--model", "gpt-5")["estimate"]


@pytest.mark.parametrize("said", ["Forget where the spare bicycle key is kept.", "忘掉除濕機濾網的事"])
def test_a_past_request_to_forget_is_not_carried_out_again(home, sample, tmp_path, said):
    file = Session(cwd=str(sample)).user(said).reply().user("Thanks").reply().save(tmp_path / "sessions")
    before = contents(sample)
    assert replay(file, "--json")["without_workspace"] == 0
    assert contents(sample) == before


def test_with_nothing_to_read_it_says_where_it_looked(home):
    text = replay(status=1)
    assert all(str(home / place) in text for place in (".openclaw/agents", ".nanobot/sessions", ".hermes/state.db"))
    assert f"{home / 'typo'} does not exist" in replay(home / "typo", status=1)
    file = work(Session(now=1.5e9), tasks=1).save(home)
    assert "All 2 requests in the transcripts are older" in replay(file, "--days", "1", status=1)
    assert "does not exist" in replay(file, "--workspace", home / "typo", status=1)


def test_it_prints_the_four_bills_what_spent_them_and_what_it_skipped(tmp_path):
    file = work(Session(), wait=100_000).save(tmp_path)
    file.write_bytes(file.read_bytes() + b'{"type": "mess')
    text, figures = replay(file), replay(file, "--json")
    assert f"Direct {money(figures['dollars']['direct'])}" in text
    assert f"({1 - figures['shares']['default']:.0%}) With lean" in text
    assert "- Cold caches: After a break" in text
    assert "Skipped: 1 cut-off or foreign line." in text
    assert figures["skipped"]["lines"] == 1
    assert "~" not in text


def test_a_small_saving_ends_with_not_worth_it_and_no_advice_to_set_up(tmp_path):
    text = replay(hermes_database(tmp_path / "state.db", chat_messages(), {"schema_version": [{"version": 99}]}))
    assert f"{tmp_path / 'state.db'} is of an unknown version, 99." in text
    assert "report.html. Not worth it for you:" in text
    assert "gateway setup" not in text


def test_an_unknown_model_is_named_and_only_its_figures_are_estimates(tmp_path):
    Session("a", model="mystery-9\x1b[2J").user("Plan it.").reply().save(tmp_path)
    Session("b", now=START + 60).user("Plan that.").reply().save(tmp_path)
    text = replay(tmp_path)
    assert re.search(r"No price is known for mystery-9\[2J, so \d+% of this bill is a guess.* Direct ~", text)
    assert "Direct ~$" in text
    assert {row["model"]: row["estimate"] for row in replay(tmp_path, "--json")["models"]} == {
        "mystery-9[2J": True,
        "gpt-5": False,
    }


def test_a_report_does_not_overwrite_a_transcript(tmp_path):
    file = work(Session(), tasks=1).save(tmp_path)
    before = file.read_bytes()
    assert "would overwrite" in replay("--html", file, tmp_path, status=1)
    assert file.read_bytes() == before


@pytest.fixture
def report(tmp_path, sample):
    folder = tmp_path / "sessions"
    work(Session(cwd=str(sample)), wait=100_000).save(folder)
    Session(MARKUP, model=MARKUP).user("My PIN is 90417.").reply("Noted: 90417.").save(folder, "b.jsonl")
    figures = replay(folder, "--json", "--html", tmp_path / "report.html")
    return tmp_path / "report.html", figures


def test_a_report_holds_no_text_of_a_conversation_or_of_memory(report, tmp_path):
    for text in (report[0].read_text(encoding="utf-8"), json.dumps(report[1], ensure_ascii=False)):
        for private in ("PIN is", "Noted", "日誌", "out of disk", "without any warning", "teapot", str(tmp_path)):
            assert private not in text


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
def test_a_report_is_one_file_with_charts_in_which_names_stay_text(report, browser, width):
    (file, figures), loaded = report, []
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(file.as_uri())
        assert loaded == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.locator("script, img").count()
        assert MARKUP in page.locator("#models").inner_text()
        assert page.locator("#days rect").count() == 4 * len(figures["days"])
        bars = [bar.bounding_box()["width"] for bar in page.locator("#sources li").first.locator("rect").all()]
        dollars = figures["sources"][0]["dollars"]
        assert bars[2] / bars[0] == pytest.approx(dollars["default"] / dollars["direct"], abs=0.01)
