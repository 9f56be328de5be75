"""Records what this release offers and writes, for later ones to be tested against.

Run `python -m tests.releases.make NAME` once for each release. It writes the folder tests/releases/NAME.
"""

import datetime as dt
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner
from markdown_it import MarkdownIt

from gateway import tokens
from gateway.cli import main
from gateway.memory.write.turn import CompletedTurn
from gateway.resources import BUNDLED
from tests.agent import KEY_QUESTION, body, message
from tests.releases import surface
from tests.releases.conversations import hold_all
from tests.releases.installation import Installation

TOLD = ("Please remember: my locker at the gym is number 417.", "幫我記住：管理室的分機是 5178。")
FORGOTTEN = "My desk is number 12."
WAITING = "the shed's padlock is on the hook by the door."
QUEUED = "the spare fuses are in the biscuit tin."
PURGED = "My therapist is Dr Quillfeather."
CORRECTED, CORRECTION, WITHHELD = "Jonas owes me €300.", "Jonas paid me back", "My lucky number is 7731."
AGENT_CONFIG = ".hermes/config.yaml", "model: deepseek/deepseek-v4-pro  # mine\n"
HOME = "<home>"
"""Stands for the home folder in the recorded files of `gateway setup`."""
_LOCKS = shutil.ignore_patterns(".lock", ".drain", ".write")


def _write_json(file, value):
    file.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def _keep_as_text(source, target):
    """Adds `.txt` to every name, so that no formatter or refactoring tool takes the copies for source."""
    for file in source.rglob("*"):
        if file.suffix in (".py", ".yaml"):
            copy = target / f"{file.relative_to(source)}.txt"
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def examples_in(docs):
    """Returns the manual's programs, its entries for MCP clients and its settings, under their page and line."""
    examples = {}
    for page in sorted(docs.glob("*.md")):
        for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
            if block.info in ("python", "yaml") or (block.info == "json" and "mcpServers" in block.content):
                examples[f"{page.name}:{block.map[0] + 1}"] = {"language": block.info, "text": block.content}
    return examples


def _remember_and_forget(site):
    with site.serving() as gateway:
        for said in TOLD:
            gateway.send(body("chat", said))
        turns = [message("chat", "user", KEY_QUESTION)]
        sent = gateway.send(body("chat", turns))
    site.run("memory", "add", FORGOTTEN)
    ids = site.memories()
    site.run("memory", "forget", forgotten := ids.pop(FORGOTTEN))
    facts = {"turns": turns, "forwarded": sent.body["messages"][1:], "trace": sent.reply.headers["x-gateway-trace"]}
    return facts | {"memories": ids, "forgotten": forgotten}


def _leave_a_memory_waiting(site):
    # A file where the folder should be makes the workspace unwritable, even for root.
    (site.workspace / "memory/gateway").touch()
    with site.serving() as gateway:
        gateway.send(body("chat", f"Please remember: {WAITING}"))
    return site.state / "waiting"


def _leave_a_turn_queued(site, folder):
    with site.serving() as gateway:
        queue = gateway.runtime.config.tenants["ann"].turns
    queue.add(CompletedTurn(f"Please remember: {QUEUED}", "Noted.", dt.datetime.now().astimezone()))
    shutil.copytree(queue.folder, folder / queue.folder.name, ignore=_LOCKS)


def _correct_withhold_and_purge(site):
    (site.workspace / "MEMORY.md").write_text(f"- {CORRECTED}\n- {WITHHELD}\n", encoding="utf-8")
    site.run("memory", "update", "MEMORY.md:1", CORRECTION)
    with site.serving() as gateway:
        gateway.send(body("chat", "Forget my lucky number."))
    site.run("memory", "forget", site.run("memory", "add", PURGED).strip(), "--purge", "--yes")
    return site.workspace


def _set_up_an_agent(home):
    """Returns the files in a home folder after `gateway setup`, which finds no service manager there."""
    name, text = AGENT_CONFIG
    (home / name).parent.mkdir()
    (home / name).write_text(text, encoding="utf-8")
    environment = {"HOME": str(home), "PATH": str(home), "OPENROUTER_API_KEY": "k"}
    subprocess.run([sys.executable, "-m", "gateway", "setup", "--yes"], env=environment, check=True)
    files = (file for file in home.rglob("*") if file.is_file() and not file.name.startswith("gateway.db"))
    return {file.relative_to(home).as_posix(): file.read_text("utf-8").replace(str(home), HOME) for file in files}


def go_on(site, conversation):
    """Returns what is forwarded for the request that was left over.

    The hooks are changed, so that a system prompt that is built anew differs from the stored one.
    """
    with site.serving(conversation["settings"] | {"bootstrap": {"hooks": ["drop_memory"]}}) as gateway:
        return gateway.send(conversation["request"], conversation["api"], x_gateway_recall="off").body


def make(kept, new_folder):
    site = Installation.new(new_folder())
    facts = _remember_and_forget(site)
    conversations = hold_all(site)
    shutil.copytree(site.workspace, kept / "workspace", ignore=_LOCKS)
    _write_json(kept / "facts.json", facts)
    (kept / "gateway.sql").write_text(site.dump(), encoding="utf-8")

    with (kept / "conversations.jsonl").open("w", encoding="utf-8") as file:
        for name, conversation in conversations.items():
            forwarded = go_on(Installation.left_by(kept, new_folder()), conversation)
            print(json.dumps({"name": name} | conversation | {"forwarded": forwarded}, ensure_ascii=False), file=file)

    shutil.copytree(_leave_a_memory_waiting(Installation.new(new_folder())), kept / "waiting", ignore=_LOCKS)
    _leave_a_turn_queued(Installation.new(new_folder()), kept / "queued")
    shutil.copytree(_correct_withhold_and_purge(Installation.new(new_folder())), kept / "changed", ignore=_LOCKS)
    _write_json(kept / "setup.json", _set_up_an_agent(new_folder()))
    _keep_as_text(BUNDLED / "hooks", kept / "hooks")
    _write_json(kept / "examples.json", examples_in(Path(__file__).parents[2] / "docs"))
    CliRunner().invoke(main, ["init", str(initial := new_folder())], catch_exceptions=False)
    _keep_as_text(initial, kept / "init")
    lines = {name: sorted(set(part(Installation.new(new_folder())))) for name, part in surface.PARTS.items()}
    _write_json(kept / "surface.json", lines)


if __name__ == "__main__":
    tokens.load_vocabulary(wait=60)
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(__file__).parent / sys.argv[1], lambda: Path(tempfile.mkdtemp(dir=scratch)))
