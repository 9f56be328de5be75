"""Keep what this release writes, for later ones to open: `python -m tests.releases.make`, once for each release."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from gateway.server.edition import key_hash
from tests import rig
from tests.agent import KEY_QUESTION, SAMPLE, body, message
from tests.model import Model

TOLD = ("Please remember: my locker at the gym is number 417.", "幫我記住：管理室的分機是 5178。")
FORGOTTEN = "My desk is number 12."
_FOREVER = {"max_days": 36_500}


def settings_for(workspace):
    """A named tenant, since the default one's rows go by the workspace's path."""
    tenant = {"key_hashes": key_hash("test-key"), "workspace": workspace}
    return {
        "tenants": {"ann": tenant},
        "ledger": _FOREVER,
        "traces": _FOREVER,
        "forget": {"compress_after_days": 36_500},
    }


def _converse(config, state):
    with closing(Model()) as model, rig.in_thread(model, config, {"upstream": model.url, "state": state}) as gateway:
        for said in TOLD:
            gateway.send(body("chat", said))
        turns = [message("chat", "user", KEY_QUESTION)]
        sent = gateway.send(body("chat", turns))
    return {"turns": turns, "forwarded": sent.body["messages"][1:], "trace": sent.reply.headers["x-gateway-trace"]}


def make(kept, scratch):
    workspace, config, state = scratch / "workspace", scratch / "gateway.yaml", scratch / "state"
    shutil.copytree(SAMPLE, workspace)
    rig.write_settings(config, settings_for(workspace))

    def memory(*words):
        site = ["--config", config, "--state", state, "--tenant", "ann"]
        return subprocess.check_output([sys.executable, "-m", "gateway", "memory", *words, *site])

    facts = _converse(config, state)
    memory("add", FORGOTTEN)
    ids = {each["text"]: each["id"] for each in json.loads(memory("list", "--json"))}
    memory("forget", forgotten := ids.pop(FORGOTTEN))
    facts |= {"memories": ids, "forgotten": forgotten}
    shutil.copytree(workspace, kept / "workspace", ignore=shutil.ignore_patterns(".lock"))
    (kept / "facts.json").write_text(json.dumps(facts, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    with closing(sqlite3.connect(state / "gateway.db")) as database:
        (kept / "gateway.sql").write_text("".join(f"{line}\n" for line in database.iterdump()), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(__file__).parent / version("context-gateway"), Path(folder))
