"""Invented transcripts, stored as OpenClaw, nanobot and Hermes store theirs."""

import datetime as dt
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

from gateway.replay.readers.files import zstd

START = dt.datetime(2026, 11, 2, 12, tzinfo=dt.UTC).timestamp()


def log_of(name, lines=300):
    return "".join(f"step {n} of {name} finished without any warning\n" for n in range(lines))


@dataclass
class Session:
    """One OpenClaw conversation. Each method adds entries, and moves the clock."""

    id: str = "session-1"
    now: float = START
    model: str = "gpt-5"
    cwd: str = "/nowhere"
    entries: list = field(default_factory=list)

    def __post_init__(self):
        self.entries.append({"type": "session", "version": 4, "id": self.id, "timestamp": self.stamp, "cwd": self.cwd})

    @property
    def stamp(self):
        return dt.datetime.fromtimestamp(self.now, dt.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    @property
    def last(self):
        return self.entries[-1]["id"]

    def add(self, kind, **fields):
        self.now += 2
        head = {"type": kind, "id": f"e{len(self.entries)}", "parentId": self.last, "timestamp": self.stamp}
        self.entries.append(head | fields)
        return self

    def user(self, text, wait=0, **fields):
        self.now += wait
        return self.add("message", message={"role": "user", "content": text}, **fields)

    def reply(self, text="Done.", usage=(), calls=(), cost=0, **more):
        """`usage` is the fresh input, the output, and the tokens read from and written to the cache."""
        content = [{"type": "text", "text": text}] * bool(text) + list(calls)
        recorded = dict(zip(("input", "output", "cacheRead", "cacheWrite"), usage, strict=False))
        recorded["cost"] = {"total": cost}
        message = {"role": "assistant", "content": content, "model": self.model, "usage": recorded}
        return self.add("message", message=message | more)

    def tool(self, result, usage=(), **arguments):
        call = {"type": "toolCall", "id": f"call{len(self.entries)}", "name": "exec", "arguments": arguments}
        content = [{"type": "text", "text": result}] if isinstance(result, str) else result
        self.reply("", usage, [call])
        return self.add("message", message={"role": "toolResult", "toolCallId": call["id"], "content": content})

    @property
    def text(self):
        return lines_of(self.entries)

    def save(self, folder, name=""):
        folder.mkdir(parents=True, exist_ok=True)
        file, data = folder / (name or f"{self.id}.jsonl"), self.text.encode("utf-8", "backslashreplace")
        file.write_bytes(zstd.compress(data) if name.endswith(".zst") else data)
        return file

    def cold_archive(self):
        events = [{"kind": "event", "row": {"event_json": json.dumps(entry)}} for entry in self.entries]
        return zstd.compress(lines_of([{"kind": "header"}, *events, {"kind": "fts", "row": {}}]).encode())


def lines_of(entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


def work(session, tasks=4, wait=900):
    """Adds tasks that each read a long log, with a break before each."""
    for task in range(tasks):
        session.user(f"Why did build {task} fail? 請看一下日誌。", wait)
        session.tool(log_of(f"{session.id} build {task}"), () if task else (9000, 30, 0, 0), command=f"cat {task}.log")
        session.reply(f"Build {task} ran out of disk.")
    return session


def save_tables(file, **tables):
    """Writes a database in WAL mode. Each table is a list of rows."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        for name, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            values = [[row.get(column) for column in columns] for row in rows]
            database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)
    return file


def openclaw_database(file, sessions, **tables):
    """`sessions` are by their key. Long events are compressed."""
    events = [
        {"session_id": session.id, "seq": seq}
        | ({"event_zstd": zstd.compress(text.encode())} if len(text) > 1000 else {"event_json": text})
        for session in sessions.values()
        for seq, text in enumerate(map(json.dumps, session.entries))
    ]
    windows = [{"session_id": session.id, "session_key": key} for key, session in sessions.items()]
    return save_tables(file, transcript_events=events, session_windows=windows, **tables)


def chat_messages(start=START):
    """A task with one tool call, as nanobot and Hermes keep it."""
    call = {"id": "c1", "type": "function", "function": {"name": "exec", "arguments": '{"command": "ls"}'}}
    messages = [
        {"role": "user", "content": "列出檔案"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": log_of("listing", 20)},
        {"role": "assistant", "content": "There are twenty."},
    ]
    return [message | {"timestamp": start + 5 * n} for n, message in enumerate(messages)]


def _dated(messages):
    return [each | {"timestamp": dt.datetime.fromtimestamp(each["timestamp"]).isoformat()} for each in messages]


def nanobot_lines(messages, **header):
    metadata = {"_type": "metadata", "key": "whatsapp:15550100", "metadata": {"_last_summary": {"text": "A summary."}}}
    return lines_of([metadata | header, *_dated(messages)])


def nanobot_database(file, sessions, version=7, metadata=None, encode=lambda text: text):
    """`sessions` are lists of messages, by their key."""
    heads = [{"key": key, "metadata": json.dumps(metadata or {}), "last_archived": 0} for key in sessions]
    rows = [
        {"session_key": key, "position": position, "record": encode(json.dumps(message))}
        for key, messages in sessions.items()
        for position, message in enumerate(_dated(messages))
    ]
    save_tables(file, storage_meta=[{"key": "a", "value": "b"}], sessions=heads, messages=rows[::-1])
    with closing(sqlite3.connect(file)) as database:
        database.execute(f"PRAGMA user_version = {version}")
    return file


def hermes_database(file, messages, tables=None, **session):
    rows = [
        each | {"id": n, "session_id": "h1", "tool_calls": json.dumps(each.get("tool_calls"))}
        for n, each in enumerate(messages)
    ]
    sessions = [{"id": "h1", "model": "gpt-5", "started_at": START} | session]
    return save_tables(file, sessions=sessions, messages=rows, **(tables or {}))
