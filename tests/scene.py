"""Something on every page of the inspector, from the sample workspace.

`python -m tests.scene docs/inspector.png` takes the README's screenshot.
"""

import datetime as dt
import json
import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gateway import tokens
from gateway.memory.store import EmotionChange, Memory, Thought
from gateway.memory.store.review import Review
from tests import rig
from tests.agent import KEY_QUESTION, SAMPLE, Agent
from tests.model import Model, Says

SCRIPT = "<script>document.title='taken'</script><img src=x onerror=\"document.title='taken'\">"
CHINESE_QUESTION = "除濕機的濾網多久洗一次？"


def memories(now):
    def felt(id, days, text, trigger, happiness, feeling, **more):
        change = EmotionChange(trigger, {"happiness": 0.5}, {"happiness": happiness, feeling: 0.6})
        return Memory(id=id, time=now - dt.timedelta(days), text=text, emotion_changes=(change,), **more)

    thought = Thought("He practised for months, so this matters to her.", 0.8)
    return [
        felt("cello", 2, "Milo passed his cello exam.", "Milo", 0.9, "pride", links=("tutor",), thoughts=(thought,)),
        felt("cat", 9, "若涵的貓生病了，她很擔心。", "若涵", 0.2, "worry"),
        felt("tutor", 20, "Milo's cello tutor moved away.", "Milo", 0.3, "sadness"),
        Memory(id="deposit", time=now - dt.timedelta(400), text="The old flat's deposit was £900.", importance=0.9),
        Memory(id="lease", time=now - dt.timedelta(500), text="The studio's lease ran to May.", importance=0.9),
    ]


def remember(gateway, *more):
    tenant = gateway.runtime.config.tenants["default"]
    tenant.store.add(*memories(dt.datetime.now().astimezone()), *more)
    Review(tenant.files).ask(dict.fromkeys(("deposit", "lease"), "unused for a year"))
    tenant.workspace.refresh()
    return tenant


def ask(gateway, question, agent=None, cached=0, **headers):
    """The trace of one turn, to which the model reports about the tokens that it was sent."""

    def answer(handler):
        sent = tokens.count(json.dumps(handler.seen.body, ensure_ascii=False).replace("\\n", "\n"))
        handler.say(Says(tokens=(sent, 10, min(sent, cached))))

    gateway.model.will(answer)
    return gateway.trace(gateway.post((agent or Agent()).say(question, model="gpt-4.1"), **headers))


def backdate(gateway, trace, days):
    """Copies of a trace on each of some earlier days."""
    copies = [
        replace(trace, id=f"{day:012x}{n:012x}", created=trace.created - day * 86400)
        for day in range(1, days + 1)
        for n in range(3 + day * 7 % 5)
    ]
    gateway.runtime.config.tenants["default"].traces.add(copies)


def screenshot(file):
    from playwright.sync_api import sync_playwright  # here, so that tests without a browser do not load it

    tokens.load_vocabulary(wait=60)
    with tempfile.TemporaryDirectory() as name, closing(Model()) as model, sync_playwright() as playwright:
        folder = Path(name)
        rig.write_settings(folder / "gateway.yaml", {"recall": {"enabled": True}})
        flags = {"upstream": model.url, "workspace": shutil.copytree(SAMPLE, folder / "sample"), "state": folder}
        with rig.in_thread(model, folder / "gateway.yaml", flags) as gateway:
            trace = ask(gateway, KEY_QUESTION)
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1120, "height": 832})
            page.goto(f"{gateway.url}/gateway/requests/{trace.id}")
            page.screenshot(path=file)


if __name__ == "__main__":
    screenshot(sys.argv[1])
