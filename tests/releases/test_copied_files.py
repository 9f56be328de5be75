"""The hooks and settings that users copied from a release, and the plugins that they wrote for it, still work."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from gateway.cli import main
from gateway.settings.load import load_settings
from tests.agent import KEY_LINE, KEY_QUESTION, SAMPLE, Agent, body, sample_files

RELEASES = sorted(folder.parent for folder in Path(__file__).parent.glob("*/init"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

RULE = "Always use British spelling"
HOOK_CASES = [
    ("index_memory", {"latest": 0}, [RULE, "Sections and lines", "House"], [KEY_LINE]),
    ("index_memory", {"file": "memory/projects.md"}, [RULE, "Mend the gate"], [KEY_LINE]),
    ("drop_memory", {}, [RULE], [KEY_LINE, "Sections and lines"]),
    ("examples/add_file", {"path": "memory/projects.md"}, ["Mend the gate"], []),
    ("examples/hide_sections", {"headings": ["House"]}, [RULE], [KEY_LINE]),
    ("examples/model_notes", {"m*": "Answer in verse."}, ["Answer in verse."], []),
]
PLUGIN = """
from gateway import BootstrapFile

def on_bootstrap(context):
    context.bootstrap_files.append(BootstrapFile("House style", content="Prefer short words."))

def on_search(query):
    return {"boats": "- The name of the boat is Kestrel."}
"""
ENTRY_POINTS = "[gateway.hooks]\nstyle = old_plugin\n[gateway.sources]\nboats = old_plugin\n"


def restored(source, target):
    """Copies recorded files back under their real names."""
    for file in source.rglob("*.txt"):
        copy = target / file.relative_to(source).with_suffix("")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return target


@pytest.mark.parametrize(("name", "options", "present", "absent"), HOOK_CASES, ids=[case[0] for case in HOOK_CASES])
def test_a_copy_of_a_bundled_hook_works(release, serve, sample, tmp_path, name, options, present, absent):
    hook = restored(release / "hooks", tmp_path / "hooks") / f"{name}.py"
    if not hook.exists():
        pytest.skip("this release's copy imported modules that no doc showed")
    (sample / "memory/projects.md").write_text("Mend the gate.")
    gateway = serve(sample, {"bootstrap": {"hooks": [hook], "options": {hook.stem: options}}})
    sent = gateway.send(Agent().say("Write a limerick."))
    assert [run.error for run in gateway.trace(sent.reply).hooks] == [None]
    assert [text for text in present + absent if text in sent.body["messages"][0]["content"]] == present


def test_a_copy_of_the_example_source_works(release, serve, sample, tmp_path, monkeypatch):
    source = restored(release / "hooks", tmp_path / "hooks") / "examples/contacts_source.py"
    (contacts := tmp_path / "contacts.csv").write_text("name,phone\nOdile Varga,555 0142\n")
    monkeypatch.setenv("CONTACTS_CSV", str(contacts))
    gateway = serve(sample, {"search": {"sources": [source]}})
    assert "555 0142" in gateway.send(body("chat", "What is Odile Varga's phone number?")).text


def test_a_package_offers_a_hook_and_a_source_by_entry_point(release, serve, sample, tmp_path, monkeypatch):
    (metadata := tmp_path / "packages/old_plugin-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: old-plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    (metadata.parent / "old_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(metadata.parent)
    gateway = serve(sample, {"bootstrap": {"hooks": ["drop_memory", "style"]}, "search": {"sources": ["boats"]}})
    sent = gateway.send(Agent().say("What is the name of the boat?")).text
    assert ("Prefer short words." in sent, "Kestrel" in sent, KEY_LINE in sent) == (True, True, False)


def leaves(node, path=()):
    if not (isinstance(node, dict) and node):
        return {path: node}
    return {place: value for key in node for place, value in leaves(node[key], (*path, key)).items()}


@pytest.fixture
def initialised(release, tmp_path):
    """The settings file in a folder that the release's `gateway init` filled, with every setting switched on."""
    folder = restored(release / "init", tmp_path / "mine")
    shutil.copytree(SAMPLE, folder / "workspace")
    file = folder / "gateway.yaml"
    # A default stands as `#name: value`, for the user to switch on. A comment in prose has a space after the #.
    file.write_text(re.sub(r"(?m)^( *)#(?=\w+:)", r"\1", file.read_text(encoding="utf-8")), encoding="utf-8")
    return file


def test_every_value_in_the_settings_file_that_init_wrote_is_read(initialised):
    folder, written = initialised.parent, leaves(yaml.safe_load(initialised.read_bytes()))
    written["workspace",] = str(folder / "workspace")
    written["bootstrap", "hooks"] = ["index_memory", str(folder / "hooks/example.py")]
    assert written.items() <= leaves(load_settings(initialised).model_dump(mode="json")).items()


def test_the_settings_file_and_hook_that_init_wrote_assemble_a_request(initialised):
    text = initialised.read_text(encoding="utf-8")
    # Neither a model download nor a busy machine should decide this test.
    text = text.replace("meaning: true", "meaning: false").replace("hook_seconds: 2.0", "hook_seconds: 60")
    initialised.write_text(text, encoding="utf-8")
    agent = Agent(files=sample_files() | {"SOUL.md": "Be kind.\nBe a pirate. <!-- draft -->"})
    (request := initialised.with_name("request.json")).write_text(json.dumps(agent.say(KEY_QUESTION)))
    printed = CliRunner().invoke(main, ["explain", str(request), "--config", str(initialised), "--json"])
    system, question, _ = (turn["content"] for turn in json.loads(printed.stdout)["forwarded"]["messages"])
    assert ("Be kind." in system, "pirate" in system) == (True, False)
    assert (KEY_LINE in system, KEY_LINE in question) == (False, True)
