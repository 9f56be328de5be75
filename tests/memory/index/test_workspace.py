import datetime as dt
import time
from contextlib import ExitStack, closing

import pytest
from pydantic import ValidationError

from gateway.assemble.search_pass import Query, search_pass
from gateway.errors import PluginError, StateError, WorkspaceError
from gateway.memory.index import registry as sources
from gateway.memory.index import workspace as workspace_module
from gateway.memory.index.ranking import rank
from gateway.memory.index.registry import CorpusRegistry
from gateway.resources import BUNDLED
from gateway.settings.clients import Profile
from gateway.settings.memory import SearchSettings

NOW = dt.datetime(2026, 12, 25, tzinfo=dt.UTC)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def paths(workspace, query):
    return {snippet.chunk.path for snippet in rank(workspace.corpus, query, NOW, 99)}


def injected(workspace, prompt):
    return search_pass([workspace.corpus], Query(prompt, NOW, 500), SearchSettings()).block


@pytest.fixture
def opened(folder):
    with ExitStack() as stack:

        def open_with(files, extras=True, watch=False, **settings):
            write(folder.root, files)
            registry = stack.enter_context(closing(CorpusRegistry(SearchSettings(meaning=False, **settings), None)))
            workspace = stack.enter_context(closing(registry.workspace(folder, "default", extras=extras)))
            (workspace.start if watch else workspace.load)()
            assert workspace.ready.wait(20)
            return workspace

        yield open_with


def test_only_memory_files_outside_hidden_folders_are_searched(opened):
    searched = ["memory.md", "MEMORY_FULL.md", "memory/a.md", "memory/deep/B.MD"]
    others = ["USER.md", "notes.md", "memory/.dreams/a.md", "memory/a.txt", "other/a.md"]
    assert paths(opened(dict.fromkeys(searched + others, "- kiln")), "kiln") == set(searched)


def test_the_end_of_a_long_memory_file_is_found(opened):
    workspace = opened({"MEMORY.md": "- An ordinary line of filler text.\n" * 3000 + "- The kiln key is in the urn.\n"})
    assert "3001 The kiln key is in the urn." in injected(workspace, "Where is the kiln key?")


def test_bootstrap_files_come_in_order_under_their_usual_names(opened):
    workspace = opened({"memory.md": "m", "User.md": b"\xef\xbb\xbfa\r\nb", "AGENTS.md": "x", "README.md": "no"})
    assert list(workspace.bootstrap_files().items()) == [("AGENTS.md", "x"), ("USER.md", "a\nb"), ("MEMORY.md", "m")]


def test_refresh_picks_up_new_changed_renamed_and_removed_files(opened, folder):
    workspace = opened({"memory.md": "- kiln", "memory/a.md": "- kiln", "memory/b.md": "- kiln", "SOUL.md": "s"})
    write(folder.root, {"memory/a.md": "- wheel", "memory/c.md": "- kiln"})
    (folder.root / "memory/b.md").unlink()
    (folder.root / "SOUL.md").unlink()
    (folder.root / "memory.md").rename(folder.root / "MEMORY.md")
    workspace.refresh()
    assert paths(workspace, "kiln") == {"MEMORY.md", "memory/c.md"}
    assert workspace.bootstrap_files() == {"MEMORY.md": "- kiln"}


def test_an_edit_is_picked_up_while_running(opened, folder):
    workspace = opened({}, watch=True)
    write(folder.root, {"memory/new.md": "- kiln"})
    deadline = time.monotonic() + 20
    while not paths(workspace, "kiln") and time.monotonic() < deadline:
        time.sleep(0.02)
    assert paths(workspace, "kiln") == {"memory/new.md"}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["- kiln\n", "- 你好\n"])
def test_utf_16_with_no_byte_order_mark_is_named_but_a_zeroed_tail_does_no_harm(opened, encoding, text):
    workspace = opened({"memory/a.md": b"- kiln\n\0\0\0\0", "memory/b.md": text.encode(encoding)})
    assert list(workspace.problems) == ["memory/b.md"]
    assert paths(workspace, "kiln") == {"memory/a.md"}


def test_an_unfit_file_is_named_once_and_the_rest_serve(opened, folder, caplog, monkeypatch):
    monkeypatch.setattr(workspace_module, "LARGEST_FILE", 100)
    workspace = opened({"memory/a.md": "- kiln", "memory/b.md": "- 窯".encode("big5"), "memory/c.md": "- kiln\n" * 99})
    workspace.refresh()
    assert paths(workspace, "kiln") == {"memory/a.md"}
    assert "UTF-8" in workspace.problems["memory/b.md"]
    assert "Split it" in workspace.problems["memory/c.md"]
    assert caplog.text.count("memory/b.md") == 1
    write(folder.root, {"memory/b.md": "- kiln"})
    workspace.refresh()
    assert list(workspace.problems) == ["memory/c.md"]


@pytest.mark.parametrize(("method", "error"), [("read", OSError(5, "I/O error")), ("stamps", StateError("down"))])
def test_what_is_in_memory_serves_while_the_files_fail(opened, folder, monkeypatch, method, error):
    def fail(*_, **__):
        raise error

    workspace = opened({"MEMORY.md": "- kiln"})
    with monkeypatch.context() as failing:
        failing.setattr(folder, method, fail)
        write(folder.root, {"MEMORY.md": "- wheel"})
        workspace.refresh()
        assert paths(workspace, "kiln") and workspace.problems
    workspace.refresh()
    assert paths(workspace, "wheel") and not workspace.problems


@pytest.mark.parametrize("path", ["../secret.md", "memory/../USER.md", "USER.md", "memory/link.md", "memory/.a/b.md"])
def test_reading_is_for_memory_files_only(opened, folder, path):
    write(folder.root.parent, {"secret.md": "- secret"})
    (folder.root / "memory").mkdir()
    (folder.root / "memory/link.md").symlink_to(folder.root.parent / "secret.md")
    workspace = opened({"USER.md": "u", "memory/.a/b.md": "b", "memory/a.md": "a\r\n"})
    assert workspace.read("memory/a.md") == "a\n"
    assert not paths(workspace, "secret")
    with pytest.raises(WorkspaceError):
        workspace.read(path)


def test_extra_folders_are_searched_by_title_too_and_only_for_their_tenant(opened, tmp_path):
    page = "Glazes 0123456789abcdef0123456789abcdef.md"
    write(tmp_path, {f"a/vault/{page}": "Fire slowly.", "a/vault/.obsidian/x.md": "glazes", "b/vault/y.md": "glazes"})
    folders = (tmp_path / "a/vault", tmp_path / "b/vault")
    workspace = opened({}, folders=folders)
    assert paths(workspace, "glaze") == {f"vault/{page}", "vault+/y.md"}
    assert workspace.read(f"vault/{page}") == "Fire slowly."
    assert not paths(opened({}, extras=False, folders=folders), "glaze")


def test_a_missing_folder_or_source_stops_the_start(opened, tmp_path):
    with pytest.raises(WorkspaceError, match=r"search\.folders"):
        opened({}, folders=(tmp_path / "gone",))
    with pytest.raises(PluginError):
        opened({}, sources=(str(tmp_path / "gone.py"),))


def test_the_example_source_answers_from_an_address_book(opened, tmp_path, monkeypatch):
    write(tmp_path, {"book.csv": "name,phone\nAda Quill,555-0142\nBo Reed,555-0177\n"})
    monkeypatch.setenv("CONTACTS_CSV", str(tmp_path / "book.csv"))
    source = (str(BUNDLED / "hooks/examples/contacts_source.py"),)
    block = injected(opened({}, sources=source), "What is Ada's phone number?")
    assert "555-0142" in block and "555-0177" not in block
    assert injected(opened({}, extras=False, sources=source), "What is Ada's phone number?") == ""


@pytest.mark.parametrize(
    ("body", "logged"),
    [("1 / 0", "line 2"), ("return ['text']", "must return a dict"), ("import time; time.sleep(1.5)", "took over")],
)
def test_a_source_that_fails_is_logged_and_memory_still_serves(opened, tmp_path, caplog, monkeypatch, body, logged):
    monkeypatch.setattr(sources, "SECONDS_ALLOWED", 0.7)
    write(tmp_path, {"source.py": f"async def on_search(query):\n    {body}\n"})
    workspace = opened({"MEMORY.md": "- The kiln key is in the urn."}, sources=(str(tmp_path / "source.py"),))
    assert "urn" in injected(workspace, "Where is the kiln key?")
    assert logged in caplog.text


def test_an_agents_scratch_files_are_not_memory(opened, folder):
    scratch = ["memory/dreaming/light/2026-12-20.md", "memory/Dreaming/a.md", "memory/DREAMS.md", "DREAMS.md"]
    workspace = opened(dict.fromkeys([*scratch, "memory/dreaming-of-kilns.md"], "- kiln"))
    write(folder.root, {"memory/dreaming/rem/new.md": "- kiln"})
    workspace.refresh("memory/dreaming")
    assert set(workspace.corpus.documents()) == {"memory/dreaming-of-kilns.md"}
    with pytest.raises(WorkspaceError, match="not a memory file"):
        workspace.read(scratch[0])


def test_the_settings_exclude_more_files_but_no_bootstrap_file(opened, tmp_path):
    write(tmp_path / "vault", {"Templates/day.md": "- kiln", "glaze.md": "- kiln"})
    files = ["MEMORY.md", "MEMORY_FULL.md", "USER.md", "memory/草稿/a.md", "memory/x/a.tmp.md", "memory/a.md"]
    exclude = ["./memory/草稿", "*.TMP.md", "vault/templates/", "MEMORY_FULL.md", "USER.md"]
    workspace = opened(dict.fromkeys(files, "- kiln"), folders=[tmp_path / "vault"], exclude=exclude)
    assert paths(workspace, "kiln") == {"MEMORY.md", "memory/a.md", "vault/glaze.md"}
    assert "USER.md" in workspace.bootstrap_files()


def test_a_profile_of_the_users_own_names_scratch_files_too(folder):
    write(folder.root, {"memory/chat/a.md": "- kiln", "memory/a.md": "- kiln"})
    registry = CorpusRegistry(SearchSettings(meaning=False), None, {"mine": Profile(scratch=("memory/chat/**",))})
    workspace = registry.workspace(folder, "default")
    workspace.load()
    assert paths(workspace, "kiln") == {"memory/a.md"}


@pytest.mark.parametrize(
    "glob", ["", "/home/a/memory/x", "~/x", "C:/x", "../x", "memory\\x", "memory/[a", "[z-a].md", "{a,b}", "#x", "*.md"]
)
def test_a_bad_glob_is_named(glob):
    with pytest.raises(ValidationError) as raised:
        SearchSettings(exclude=["memory/fine/**", glob])
    assert f"the glob {glob!r}" in raised.value.errors()[0]["msg"]
