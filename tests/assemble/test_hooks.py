import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway import BootstrapContext, BootstrapFile
from gateway.assemble.hooks import load_hooks, run_hooks
from gateway.errors import PluginError
from gateway.plugins import MAX_OVERDUE
from gateway.settings.memory import BootstrapSettings

APPEND = "def on_bootstrap(context):\n    context.bootstrap_files[0].content += '+'\n"
EDIT_THEN = "def on_bootstrap(context):\n    context.bootstrap_files[0].content = 'lost'\n    "


@pytest.fixture
def load(tmp_path):
    def load(*sources, **settings):
        files = [tmp_path / f"hook{n}.py" for n in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.write_text(source, encoding="utf-8")
        return load_hooks(BootstrapSettings(hooks=tuple(map(str, files)), **settings))

    return load


def run(hooks, **context):
    given = BootstrapContext([BootstrapFile("SOUL.md", "/w/SOUL.md", "soul")], **context)
    files, runs = run_hooks(hooks, given)
    assert given.bootstrap_files[0].content == "soul"
    return files[0].content, runs


def test_plain_and_async_hooks_run_in_order_and_each_edit_is_kept(load, tmp_path):
    hooks = load(APPEND, "async " + APPEND.replace("+'", "!'"))
    content, runs = run(hooks)
    assert content == "soul+!"
    assert [(each.name, each.before[0].content, each.after[0].content, each.error) for each in runs] == [
        ("hook0", "soul", "soul+", None),
        ("hook1", "soul+", "soul+!", None),
    ]
    assert hooks[0].file == tmp_path / "hook0.py"


def test_a_hook_gets_a_fresh_copy_of_its_own_options(load, caplog):
    source = "def on_bootstrap(c):\n    c.bootstrap_files[0].content = c.options['words'].pop()\n"
    hooks = load(source, options={"hook0": {"words": ["mine"]}, "hok0": {}})
    assert [run(hooks)[0], run(hooks)[0]] == ["mine", "mine"]
    assert "bootstrap.options.hok0" in caplog.text


@pytest.mark.parametrize("prefix", ["", "async "])
@pytest.mark.parametrize("statement", ["1 / 0", "raise SystemExit(3)", "raise KeyboardInterrupt"])
def test_a_hook_that_raises_is_named_with_its_line_and_loses_its_edits(load, caplog, prefix, statement):
    hooks = load(prefix + EDIT_THEN + statement, APPEND)
    for _ in range(2):
        content, runs = run(hooks)
        assert content == "soul+"
        assert "hook0.py, line 3" in runs[0].error
    assert "Hook hook0 failed" in caplog.text


@pytest.mark.parametrize(
    "statement",
    [
        "context.bootstrap_files = None",
        "context.bootstrap_files = 'text'",
        "context.bootstrap_files.append({'name': 'x'})",
        "context.bootstrap_files[0].content = b'bytes'",
        "del context.bootstrap_files",
        "return []",
    ],
)
def test_a_result_of_the_wrong_type_is_discarded(load, statement):
    content, runs = run(load(EDIT_THEN + statement))
    assert (content, bool(runs[0].error)) == ("soul", True)


def test_a_hung_hook_holds_few_threads_and_is_used_again_when_it_recovers(load):
    source = "def on_bootstrap(context):\n    context.prompt.wait()\n    context.bootstrap_files[0].content = 'late'"
    hooks, gate, threads = load(source, hook_seconds=0.2), threading.Event(), threading.active_count()
    results = [run(hooks, prompt=gate) for _ in range(30)]
    assert threading.active_count() <= threads + MAX_OVERDUE
    assert "hook0.py, line 2" in results[0][1][0].error
    assert "skipped" in results[-1][1][0].error
    gate.set()
    while run(hooks, prompt=gate)[0] != "late":
        time.sleep(0.01)
    assert {runs[0].after[0].content for _, runs in results} == {"soul"}


def test_an_async_hook_that_overruns_is_cancelled(load):
    source = """import asyncio
async def on_bootstrap(context):
    try:
        await asyncio.sleep(600)
    finally:
        context.prompt.set()
"""
    cancelled = threading.Event()
    assert "still running after 0.3 s" in run(load(source, hook_seconds=0.3), prompt=cancelled)[1][0].error
    assert cancelled.wait(10)


def test_an_async_hook_keeps_one_event_loop(load):
    source = """import asyncio
loops = set()
async def on_bootstrap(context):
    loops.add(asyncio.get_running_loop())
    context.bootstrap_files[0].content = str(len(loops))
"""
    hooks = load(source)
    assert [run(hooks)[0] for _ in range(3)] == ["1"] * 3


def test_concurrent_requests_keep_their_own_edits_and_leave_no_threads(load):
    hooks = load("def on_bootstrap(c):\n    c.bootstrap_files[0].content = c.prompt\n", hook_seconds=60)
    prompts, threads = [str(n) for n in range(300)], threading.active_count()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda prompt: run(hooks, prompt=prompt)[0], prompts)) == prompts
    assert threading.active_count() <= threads + 8


@pytest.mark.slow
def test_a_hung_hook_does_not_block_exit(tmp_path):
    (tmp_path / "hang.py").write_text("import time\ndef on_bootstrap(context):\n    time.sleep(600)\n")
    script = f"""
from gateway.assemble.hooks import load_hooks, run_hooks
from gateway.hook_api import BootstrapContext
from gateway.settings.memory import BootstrapSettings
run_hooks(load_hooks(BootstrapSettings(hooks=[{str(tmp_path / "hang.py")!r}], hook_seconds=0.05)), BootstrapContext([]))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert "still running" in ended.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def on_bootstrap(:", "SyntaxError"),
        ("\nimport no_such_module", "line 2"),
        ("def on_boot(context): pass", "no function named on_bootstrap"),
        ("def on_bootstrap(): pass", "one argument"),
        ("def on_bootstrap(context): yield", "must not yield"),
    ],
)
def test_a_hook_that_cannot_be_loaded_stops_start_up(load, source, message):
    with pytest.raises(PluginError, match=message):
        load(source)


@pytest.mark.parametrize(("name", "message"), [("index_memroy", "Did you mean index_memory"), ("no.py", "no.py")])
def test_an_unknown_hook_is_named(name, message):
    with pytest.raises(PluginError, match=message):
        load_hooks(BootstrapSettings(hooks=(name,)))


def test_a_hook_saved_on_windows_loads(load):
    assert run(load("\ufeff" + APPEND.replace("\n", "\r\n")))[0] == "soul+"


@pytest.mark.parametrize("target", ["packaged_hook", "packaged_hook:on_bootstrap"])
def test_an_installed_package_offers_a_hook_by_entry_point(tmp_path, monkeypatch, target):
    (tmp_path / "packaged_hook.py").write_text(APPEND)
    (info := tmp_path / "packaged-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: packaged\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[gateway.hooks]\nplus = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    hooks = load_hooks(BootstrapSettings(hooks=("plus",)))
    assert (run(hooks)[0], hooks[0].name, hooks[0].file.name) == ("soul+", "plus", "packaged_hook.py")
