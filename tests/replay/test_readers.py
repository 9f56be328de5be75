import json
import shutil
import subprocess
import sys
import zlib
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.errors import TranscriptError
from gateway.replay.play import survey
from gateway.replay.readers import files, loaders_of, openclaw
from gateway.replay.transcript import time_of
from gateway.wire.request import Usage
from tests.transcripts import (
    START,
    Session,
    chat_messages,
    hermes_database,
    lines_of,
    nanobot_database,
    nanobot_lines,
    openclaw_database,
    save_tables,
    work,
)


def read(file):
    (load,) = loaders_of(file)
    return load()


def sent(call):
    """The content of each message in a call's request."""
    return [json.loads(message.raw)["content"] for message in call.reply.history()[:-1]]


def shape(transcript):
    return [(call.at, call.model, call.usage, sent(call)) for call in transcript.calls]


def test_a_call_has_its_history_its_usage_and_the_time_at_which_it_began(tmp_path):
    session = Session().user("Hi").reply("Hello", (3, 7, 100, 20), timestamp=(START + 2.5) * 1000).user("Bye").reply()
    first, second = read(session.save(tmp_path)).calls
    assert (first.at, first.usage, sent(first)) == (START + 2.5, Usage(123, 7, 100, 20), ["Hi"])
    assert (second.usage, sent(second)) == (None, ["Hi", "Hello", "Bye"])


def test_every_store_of_openclaw_gives_the_same_calls(tmp_path):
    session, other = work(Session()), Session("other").user("Hi")
    expected = shape(read(session.save(tmp_path)))
    assert len(expected) == 8
    (tmp_path / "cold.jsonl.zst").write_bytes(session.cold_archive())
    archive = {"session_id": session.id, "archive_name": "a"}
    plain = archive | {"archive_blob": session.text.encode(), "encoding": "identity"}
    cold = archive | {"archive_blob": session.cold_archive()}
    stores = [
        session.save(tmp_path, "s.jsonl.reset.2026-11-03T00-00-00.000Z"),
        session.save(tmp_path, "s.jsonl.deleted.2026-11-03T00-00-00.000Z.zst"),
        tmp_path / "cold.jsonl.zst",
        openclaw_database(tmp_path / "live.sqlite", {"agent:main:main": session}),
        openclaw_database(tmp_path / "reset.sqlite", {"k": other}, session_transcript_archives=[plain]),
        openclaw_database(tmp_path / "cold.sqlite", {"k": other}, session_transcript_cold_archives=[cold]),
    ]
    for file in stores:
        transcript = loaders_of(file)[-1]()
        assert (shape(transcript), transcript.skipped, transcript.id) == (expected, 0, session.id), file
    assert survey([tmp_path]).requests == 8


@contextmanager
def agent_running(file, script):
    """Runs SQL in another process, which then keeps the database open."""
    program = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); print(); input()"
    command = [sys.executable, "-u", "-c", program, file, script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        assert agent.stdout.readline()
        try:
            yield agent
        finally:
            agent.kill()


def contents(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


@pytest.mark.parametrize("state", ["running", "killed", "without its index"])
def test_rows_in_a_write_ahead_log_are_read_and_no_file_changes(tmp_path, state):
    file = hermes_database(tmp_path / "state.db", chat_messages())
    more = "INSERT INTO messages (id, session_id, role, content, timestamp) VALUES (9, 'h1', 'assistant', 'P.S.', 2e9)"
    with agent_running(file, more) as agent:
        if state != "running":
            agent.kill()
            agent.wait()
        if state == "without its index":
            (tmp_path / "state.db-shm").unlink()
        before = contents(tmp_path)
        assert len(read(file).calls) == 3
        assert contents(tmp_path) == before


def test_a_closed_database_gets_no_side_files(tmp_path):
    file = hermes_database(tmp_path / "state.db", chat_messages())
    before = contents(tmp_path)
    assert len(read(file).calls) == 2
    assert contents(tmp_path) == before


def test_a_locked_database_is_named_and_the_others_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_LOCK_SECONDS", 0.01)
    file = hermes_database(tmp_path / "state.db", chat_messages())
    work(Session()).save(tmp_path)
    with agent_running(file, "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM messages"):
        before = contents(tmp_path)
        found = survey([tmp_path])
        assert contents(tmp_path) == before
    assert found.requests == 8
    assert found.gaps.problems[0].startswith(f"{file} cannot be read: database is locked.")


def test_a_store_of_an_unknown_version_is_named_and_read_if_it_can_be(tmp_path):
    newer = [
        nanobot_database(tmp_path / "a/sessions.sqlite3", {"cli:direct": chat_messages()}, version=99),
        hermes_database(tmp_path / "b/state.db", chat_messages(START + 99), {"schema_version": [{"version": 99}]}),
    ]
    unreadable = [
        save_tables(tmp_path / "c/sessions.sqlite3", chats=[{"id": 1}]),
        save_tables(tmp_path / "d/state.db", sessions=[{"uuid": 1}], messages=[{"body": ""}]),
    ]
    save_tables(tmp_path / "e/memory.sqlite", chunks=[{"id": 1}])
    found = survey([tmp_path])
    assert (found.requests, found.gaps.other_files) == (4, 1)
    for files_named, texts in ((newer, found.gaps.warnings), (unreadable, found.gaps.problems)):
        assert [text.partition(" ")[0] for text in texts] == list(map(str, files_named))
        assert all("unknown version" in text for text in texts)


def test_compactions_resets_and_branches_decide_what_was_sent(tmp_path):
    session = Session().user("one").reply("1")
    fork = session.last
    session.user("wrong").reply("oops")
    two = session.user("two", parentId=fork).last
    three = session.reply("2").user("three").last
    session.reply("3").add("compaction", summary="first summary", firstKeptEntryId=two).user("four").reply("4")
    session.add("compaction", summary="second summary", firstKeptEntryId=three).user("five").reply("5")
    session.add("reset").user("six").reply("6")
    requests = [[text.rpartition("\n")[2] for text in sent(call)] for call in read(session.save(tmp_path)).calls]
    assert requests[2] == ["one", "1", "two"]
    assert requests[4:] == [
        ["first summary", "two", "2", "three", "3", "four"],
        ["second summary", "three", "3", "four", "4", "five"],
        ["six"],
    ]


def test_only_replies_that_a_model_made_are_calls(tmp_path):
    session = Session().user("Hi").reply("", stopReason="error").reply("Sent", model="delivery-mirror")
    session.reply("Half", (50, 1), stopReason="aborted").user("Again").reply("Hello")
    transcript = read(session.save(tmp_path))
    assert ([sent(call) for call in transcript.calls], transcript.skipped) == ([["Hi"], ["Hi", "Again"]], 0)


@pytest.mark.parametrize(
    ("key", "first", "kind"),
    [
        ("agent:main:main", "What is a cron: job?", "main"),
        ("agent:main:cron:7", "News", "cron"),
        ("", "[cron:7 news] News", "cron"),
        ("agent:main:subagent:7", "Look", "subagent"),
        ("agent:main:telegram:group:7", "Hi", "group"),
    ],
)
def test_the_kind_of_a_conversation_comes_from_its_key_or_first_message(tmp_path, key, first, kind):
    assert read(openclaw_database(tmp_path / "a.sqlite", {key: Session().user(first).reply()})).kind == kind


def test_cut_off_foreign_and_overlong_lines_are_skipped_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 200_000)
    clean = work(Session()).save(tmp_path)
    lines = clean.read_text(encoding="utf-8").splitlines()
    noise = ['{"type":"message","mess', "[1, 2]", '{"level": "info"}', "[" * 100_000, f'"{"x" * 500_000}"']
    (tmp_path / "noisy.jsonl").write_text("\n".join([*lines[:3], *noise, *lines[3:], lines[4][:50]]), encoding="utf-8")
    transcript = read(tmp_path / "noisy.jsonl")
    assert (shape(transcript), transcript.skipped) == (shape(read(clean)), 6)


def test_a_file_with_a_bom_crlf_and_blank_lines_reads_like_a_clean_one(tmp_path):
    session = work(Session()).user("a\u2028b \ud83d").tool("ok", command="\ud83d")
    text = "\ufeff" + session.text.replace("\n", " \r\n\r\n")
    (tmp_path / "COPY.JSONL").write_bytes(text.encode("utf-8", "backslashreplace"))
    transcript = read(tmp_path / "COPY.JSONL")
    assert (shape(transcript), transcript.skipped) == (shape(read(session.save(tmp_path))), 0)


def test_an_archive_that_was_cut_off_and_a_broken_database_do_not_stop_the_rest(tmp_path):
    work(Session("good")).save(tmp_path)
    archive = work(Session("cut", now=START + 9), tasks=60).save(tmp_path, "cut.jsonl.zst")
    archive.write_bytes(archive.read_bytes()[:-20])
    (tmp_path / "broken.sqlite").write_bytes(b"not a database" * 100)
    (tmp_path / "runs.jsonl").write_text('{"ts": 1, "jobId": "a"}\n', encoding="utf-8")
    found = survey([tmp_path])
    assert 8 < found.requests < 128
    assert found.gaps.lines > 0
    assert (found.gaps.other_files, [problem.partition(" ")[0] for problem in found.gaps.problems]) == (
        1,
        [str(tmp_path / "broken.sqlite")],
    )


def test_a_folder_without_transcripts_is_named(tmp_path):
    with pytest.raises(TranscriptError, match=f"(?s)searched:\n  {tmp_path}\n.*gateway replay PATH"):
        survey([tmp_path])


@pytest.mark.parametrize(
    "value", [START, START * 1000, str(int(START)), "2026-11-02T12:00:00Z", " 2026-11-02 20:00:00.000+08:00"]
)
def test_a_time_is_read_in_each_spelling(value):
    assert time_of(value) == START


@pytest.mark.parametrize("value", [None, True, 0, -1, 10**400, float("nan"), "soon", "0001-01-01", "9" * 400, []])
def test_what_cannot_be_a_time_is_not_one(value):
    assert time_of(value) is None


def test_nanobot_starts_again_at_a_checkpoint_and_takes_its_model_from_its_config(tmp_path):
    checkpoint = {"role": "user", "content": "Continue the active task from the working-memory checkpoint above."}
    command = {"role": "assistant", "content": "Help", "_command": True}
    messages = [*chat_messages(), *(each | {"timestamp": START + 50} for each in (checkpoint, command))]
    file = tmp_path / "sessions" / "ab12" / "whatsapp_15550100.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(nanobot_lines([*messages, *chat_messages(START + 60)]), encoding="utf-8")
    (tmp_path / "config.json").write_text('{"agents": {"defaults": {"model": "openai/gpt-5"}}}', encoding="utf-8")
    transcript = read(file)
    assert [(call.at - START, call.model, len(sent(call))) for call in transcript.calls] == [
        (at, "openai/gpt-5", turns) for at, turns in ((5, 1), (15, 3), (65, 2), (75, 4))
    ]
    assert sent(transcript.calls[-1])[0].endswith("A summary.")
    assert "15550100" not in transcript.id


@pytest.mark.parametrize("encode", [str, lambda text: zlib.compress(text.encode())], ids=["live", "archived"])
def test_nanobots_database_gives_the_same_calls_as_the_files_that_it_replaced(tmp_path, encode):
    folder = tmp_path / "sessions/ab12"
    store = nanobot_database(folder / "sessions.sqlite3", {"whatsapp:15550100": chat_messages()}, encode=encode)
    old = folder / "whatsapp_15550100.jsonl"
    old.write_text(nanobot_lines(chat_messages()), encoding="utf-8")
    shutil.copytree(folder, folder / "jsonl-backup", ignore=shutil.ignore_patterns("*.sqlite3"))
    assert shape(read(store)) == shape(read(old))
    assert (read(store).id, read(store).channel) == (read(old).id, "whatsapp")
    assert survey([tmp_path]).requests == 2


def test_nanobot_takes_the_workspace_from_its_marker_and_the_model_from_the_conversations_preset(tmp_path, sample):
    preset = {"_nanobot_session_preset": {"base_preset": "deep"}}
    store = nanobot_database(tmp_path / "sessions/ab/sessions.sqlite3", {"cli:a": chat_messages()}, metadata=preset)
    store.with_name(".workspace").write_text(f"{sample}\n", encoding="utf-8")
    config = {"agents": {"defaults": {"model": "gpt-5"}}, "modelPresets": {"deep": {"model": "o3"}}}
    (tmp_path / "config.json").write_text(json.dumps(config), encoding="utf-8")
    assert (read(store).workspace, read(store).calls[0].model) == (sample, "o3")


@pytest.mark.parametrize(("last", "starts"), [(0, [0]), (238, [0, 10, 35, 60]), (9999, [0]), ("?", [0])])
def test_an_early_nanobot_did_not_send_the_messages_that_it_had_archived(tmp_path, last, starts):
    messages = [message for task in range(70) for message in chat_messages(START + 60 * task)]
    (tmp_path / "a.jsonl").write_text(nanobot_lines(messages, last_consolidated=last), encoding="utf-8")
    calls = read(tmp_path / "a.jsonl").calls
    assert [task for task, call in enumerate(calls[::2]) if len(sent(call)) == 1] == starts


def test_hermes_finds_a_prompt_that_is_kept_by_its_hash(tmp_path):
    prompts = {"system_prompts": [{"hash": "a", "prompt": "Other."}, {"hash": "b", "prompt": "You are Hermes."}]}
    file = hermes_database(tmp_path / "state.db", chat_messages(), prompts, system_prompt_hash="b", source="telegram")
    assert (read(file).system_prompt, read(file).channel) == ("You are Hermes.", "telegram")


@pytest.mark.parametrize(("own", "lengths"), [(0, []), (2, [5, 7])])
def test_hermes_does_not_bill_the_copies_that_a_branch_begins_with(tmp_path, own, lengths):
    branch = {"model_config": '{"_branched_from": "h0"}', "api_call_count": own}
    file = hermes_database(tmp_path / "state.db", [*chat_messages(), *chat_messages(START + 60)], **branch)
    assert [len(sent(call)) for call in read(file).calls] == lengths


def test_hermes_gives_each_call_its_own_model_after_a_switch_and_back(tmp_path):
    rows = [
        {"session_id": "h1", "model": model, "task": task, "api_call_count": count, "first_seen": START + first}
        for model, task, count, first in (("b", "", 2, 104), ("a", "", 4, 4), ("small", "title_generation", 1, 6))
    ]
    messages = [message for task in range(3) for message in chat_messages(START + 100 * task)]
    calls = read(hermes_database(tmp_path / "state.db", messages, {"session_model_usage": rows})).calls
    assert "".join(call.model for call in calls) == "aabbaa"


@pytest.mark.parametrize(
    ("listed", "first", "channel"),
    [
        ({"agent:main:main": {"lastChannel": "feishu"}}, "你好", "feishu"),
        ({"agent:main:discord:channel:7": {}}, "Hi", "discord"),
        ({"agent:main:direct:15550100": {}}, "[Alice wrote] Hi", ""),
        ({"agent:main:cron:7": {"lastChannel": "telegram"}}, "News", "cron"),
        ({}, "[Telegram Ann id:7 2026-11-02 12:00 UTC] Hi", "telegram"),
    ],
)
def test_openclaws_channel_comes_from_its_list_of_sessions_or_the_first_message(tmp_path, listed, first, channel):
    index = {key: fields | {"sessionId": "s"} for key, fields in listed.items()}
    (tmp_path / "sessions.json").write_text(json.dumps(index), encoding="utf-8")
    assert read(Session("s").user(first).reply().save(tmp_path)).channel == channel


@pytest.mark.parametrize("keeps_times", [True, False])
def test_hermes_does_not_bill_the_copies_that_a_compaction_writes(tmp_path, keeps_times):
    old = [*chat_messages(), *chat_messages(START + 100)]
    summary = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] Files.", "timestamp": START + 200}
    copies = [each if keeps_times else each | {"timestamp": START + 200} for each in (*old[:3], summary, old[-1])]
    messages = [*old, *copies, *chat_messages(START + 300)]
    usage = {"input_tokens": 5, "output_tokens": 6, "cache_read_tokens": 7}
    transcript = read(hermes_database(tmp_path / "state.db", messages, system_prompt="You are Hermes.", **usage))
    assert [len(sent(call)) for call in transcript.calls] == [1, 3, 5, 7, 6, 8]
    assert (transcript.system_prompt, transcript.calls[0].record.usage) == ("You are Hermes.", Usage(12, 6, 7, 0))


def test_the_copies_that_an_older_hermes_wrote_beside_its_database_are_not_taken_for_nanobots(tmp_path):
    (tmp_path / "h1.jsonl").write_text(lines_of([{"role": "session_meta"}, *chat_messages()]), encoding="utf-8")
    assert read(tmp_path / "h1.jsonl") is None


@given(st.sets(st.integers(0, 16)))
def test_losing_lines_loses_only_their_own_calls(tmp_path_factory, lost):
    entries = work(Session()).entries
    transcript = openclaw.read(
        (None if n in lost else entry for n, entry in enumerate(entries)), tmp_path_factory.getbasetemp()
    )
    kept = [entry["message"]["role"] for n, entry in enumerate(entries) if n and n not in lost]
    assert transcript.skipped == len(lost)
    assert len(transcript.calls) == kept[1:].count("assistant")
