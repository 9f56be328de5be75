import json

import pytest
from click.testing import CliRunner

from gateway import tokens
from gateway.cli import main
from gateway.language.chunk import without_marks
from gateway.resources import BUNDLED
from tests.agent import body
from tests.rig import write_settings


@pytest.fixture
def run(sample, state, tmp_path):
    config = tmp_path / "audit.yaml"

    def invoke(*arguments, settings=None, workspace=sample, code=0):
        if isinstance(settings, str):
            config.write_text(settings, encoding="utf-8")
        else:
            write_settings(config, settings or {})
        flags = [f"--config={config}", f"--state={state}", *[f"--workspace={workspace}"] * bool(workspace)]
        result = CliRunner().invoke(main, [*arguments, *flags], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return invoke


@pytest.mark.parametrize(
    "bootstrap",
    [{}, {"core_tokens": 40}, {"core": False}, {"hooks": ["drop_memory"]}, {"hooks": []}, {"core_always": ["House"]}],
    ids=str,
)
def test_the_audit_agrees_with_what_a_real_request_carries(run, serve, sample, bootstrap):
    (sample / "memory/2026-12-23.md").write_text("- From now on, quote prices in pounds.\n", encoding="utf-8")
    settings = {"bootstrap": bootstrap}
    rows = run("audit", "--json", settings=settings)["rows"]
    prompt = without_marks(serve(sample, settings).send(body("chat", "Add 2 and 2.")).body["messages"][0]["content"])
    assert rows[-1]["path"] == "memory/2026-12-23.md"
    assert [row["status"] == "always" for row in rows] == [without_marks(row["text"]) in prompt for row in rows]


def test_each_line_has_its_status_reason_tokens_and_remedy(run):
    printed = " ".join(run("audit", settings={"bootstrap": {"core_tokens": 22}}).split())
    line = "- Milo is allergic to sesame, and carries an adrenaline pen."
    assert f"7 always * {tokens.count(line) + 1} Milo is allergic" in printed
    assert "5 left out" in printed
    assert all(words in printed for words in ("over the cap", "bootstrap.core_tokens", "add [core]"))


def test_a_setting_that_names_nothing_is_reported_with_its_line(run):
    settings = "search: {meaning: off}\nbootstrap:\n  Core-Always:\n    - House\n    - Famly\n"
    (problem,) = run("audit", "--json", settings=settings)["problems"]
    assert "audit.yaml, line 5: item 2 of bootstrap.core_always" in problem


def test_with_no_workspace_a_saved_request_is_audited(run):
    assert "Give --workspace" in run("audit", workspace=None, code=1)
    assert run("audit", str(BUNDLED / "config/request.json"), "--json", workspace=None)["rows"][0]["status"] == "always"


def test_the_memory_commands_say_when_a_pin_is_left_out(run):
    tight = {"bootstrap": {"core_tokens": 22}}
    id, _, warning = run("memory", "add", "--pin", "The gate sticks in wet weather.", settings=tight).partition("\n")
    for printed in (warning, *(run("memory", *each, settings=tight) for each in (["pin", id], ["show", id], ["list"]))):
        assert "left out of the core" in printed
    assert "left out" not in run("memory", "list")
