"""Real OpenClaw works through a day of orders, a correction and a request to forget, on a messy workspace."""

import json

import pytest

from gateway.memory.api import Memories
from tests.model import Says
from tests.real import messy
from tests.real.check_openclaw import start  # noqa: F401 - a fixture

pytestmark = pytest.mark.timeout(1800)

ORDERS = ("Stop the kiln export", "Remove the old price list", "No, the other one", "把现在的设置提交到 git")
SECRET_VISIT = "Sees Dr Quist on Thursdays about the back."


def test_only_what_the_model_or_a_plain_request_names_is_changed(start, model, folder, tmp_path):  # noqa: F811
    workspace = messy.write_workspace(folder.root)
    (workspace / "memory/2026-12-19.md").write_text(f"- {SECRET_VISIT}\n- Never mix ash glaze indoors.\n")
    openclaw, memories = start("chat", {}, workspace), Memories(workspace)
    for order in ORDERS:
        openclaw.run(order)
    assert (memories.list(), memories.withheld()) == ((), ())

    # This is what the nightly dreaming does with the day's notes.
    dream = [openclaw.command[0], "memory", "rem-backfill", "--path", str(workspace / "memory")]
    type(openclaw)(dream, openclaw.home, openclaw.environment).run()
    assert (workspace / "DREAMS.md").exists()

    moved = {"memory": "wheel wobbly head", "content": "wheel no. 2 was mended; no. 3 wobbles now"}
    model.will(Says("", [("update_memory", moved)]), Says("Noted."))
    openclaw.run("wheel 2 got fixed btw, it's 3 that wobbles now")
    model.will(Says("", [("forget_memory", {"memory": "Dr Quist"})]), Says("Forgotten."))
    assert "Forgotten." in openclaw.run("I'd rather you didn't keep that about my doctor")
    assert f"Forgot “{SECRET_VISIT}”" in model.last.text
    for question in ("Who do I see on Thursdays?", "Which wheel has a wobbly head?"):
        openclaw.run(question)
    (tmp_path / "forwarded.json").write_text(json.dumps([each.body for each in model.seen], ensure_ascii=False))
    assert all(text in model.last.text for text in (messy.RULE, messy.IMPLICIT, "no. 3 wobbles now"))
    assert "Quist" not in model.last.text
