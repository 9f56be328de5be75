"""Targets for what clients and model servers send."""

import gzip
import json
import zlib
from contextlib import suppress

from fuzz.target import target, text_in
from gateway.assemble.fold.restore import restore
from gateway.assemble.fold.stubs import id_of, tool_stub
from gateway.assemble.light_prompt import kept_sections
from gateway.assemble.on_demand import listed_by, shrunk_catalogues
from gateway.errors import RequestError
from gateway.network import is_loopback
from gateway.runtime.auth import host_of, key_in
from gateway.runtime.bodies import Cleaner, copy_in
from gateway.server.inspector.comparison import compare
from gateway.server.proxy.downstream import decoded
from gateway.wire import ADAPTERS, CHAT, MESSAGES
from gateway.wire.edits import DropReasoning, Edits, Fold, Preface
from gateway.wire.profiles import ClientProfiles
from gateway.wire.rawjson import as_object, dump, load, members
from gateway.wire.replies import error_in_body
from gateway.wire.request import Tool
from gateway.wire.sse import EventReader, encode_event, read_events
from tests.agent import APIS, CARRIER, body, message, older_system_prompt, system_prompt, tool_list, tool_round
from tests.model import EVENTS, REPLIES, Says, stream_of

CLIENTS = ClientProfiles({})
HIDDEN = frozenset({"memory_search"})
FILES = {"USER.md": "- Name: 小明", "MEMORY.md": "# Notes\n- The key is in the teapot."}
PREFACE = "<memory>語\n</memory>"
ANSWERS = [
    Says("好 then", thinking="Hm.", number=1),
    Says("", (("memory_search", {"query": "key"}),), number=2),
    Says("Both", (("memory_search", {}), ("read", {"path": "a"})), "Hm.", number=3),
]


def _requests():
    for api in APIS:
        turns = [message(api, "user", "Hi"), *tool_round(api, "c1"), message(api, "user", "\ud83d 鑰匙?")]
        yield json.dumps(body(api, turns, "Be brief.", tools=tool_list(api, {"read": "Read."}), user="ann"))
    yield json.dumps(body("responses", [], input="Hi", instructions="Be brief.", previous_response_id="r"))
    yield json.dumps(body("messages", [message("messages", "assistant", REPLIES["messages"](ANSWERS[2])["content"])]))


def _canonical(raw):
    """Compares JSON as text, so that key order counts and 1.0 is not 1."""
    return json.dumps(json.loads(raw))


@target(_requests(), "wire/*.py", "wire/*/__init__.py", is_json=True)
def requests(data):
    for adapter in ADAPTERS.values():
        try:
            request = adapter.read(data)
        except RequestError:
            continue
        assert adapter.write(request, Edits()) == data
        assert _canonical(as_object(members(data))) == _canonical(data)
        _check_edits(adapter, request, CLIENTS.profile(request, {}))


def _check_edits(adapter, request, view):
    if not view.chain:
        return
    prefaces = [] if view.human is None else [Preface(view.human, PREFACE)]
    prefaced = {view.chain[edit.at] for edit in prefaces}
    instructions = tuple(f"{text}!" for text in request.instructions)
    edits = Edits(instructions, added_tools=[Tool("memory_search", "Search.", {})], turns=prefaces, chain=view.chain)
    again = adapter.read(adapter.write(request, edits))
    assert again.instructions == instructions
    assert "memory_search" in again.tool_names
    for index, (before, after) in enumerate(zip(request.turns, again.turns, strict=True)):
        assert PREFACE in "".join(after.texts) if index in prefaced else after.raw == before.raw
    for name in request.fields.keys() - {adapter.turns_field, adapter.system_field, "tools"}:
        assert again.fields[name] == request.fields[name]
    every = range(len(request.turns))
    dropped = Edits(without_tools=True, turns=[DropReasoning(at) for at in every], chain=every)
    adapter.read(adapter.write(request, dropped))


@target([b"".join(stream_of(api, ANSWERS[0])) for api in APIS] + [b": hi\r\n\r\ndata: 1\rdata:2\r\r"], "wire/sse.py")
def events(data):
    whole, reader, size = read_events(data), EventReader(), 1 + len(data) % 7
    cut = [event for start in range(0, len(data), size) for event in reader.feed(data[start : start + size])]
    assert cut + reader.finish() == whole
    assert b"".join(event.raw for event in whole) == data
    for event in whole:
        (again,) = read_events(encode_event(event.json(), named=True))
        assert dump(again.json()) == dump(event.json())


def _replies():
    for api in APIS:
        yield from (json.dumps([REPLIES[api](says)]) for says in ANSWERS)
        yield from (json.dumps(list(EVENTS[api](says))) for says in ANSWERS)


@target(_replies(), "wire/*/replies.py", is_json=True)
def replies(data):
    """Treats a list of objects as a stream's events, and its first item as a whole reply."""
    try:
        values = load(data)
    except RequestError:
        return
    if not (isinstance(values, list) and values):
        return
    stream = b"".join(b"data: %b\n\n" % dump(value) for value in values)
    for adapter in ADAPTERS.values():
        reading = adapter.replies
        rounds = [reading.whole(dump(values[0]), streamed=False), reading.whole(stream, streamed=True)]
        for whole in rounds:
            reading.summary(whole)
            dump(reading.said(whole))
        reading.summary(json.loads(dump(reading.merged(rounds, HIDDEN))))
        _check_weaving(reading, stream)


def _check_weaving(reading, stream):
    def merged(merger):
        pairs = [(event, event.json()) for event in read_events(stream)]
        sent = b"".join(merger.pass_on(event, value) for event, value in pairs) + merger.release()
        for _, value in pairs:
            reading.is_ending(value)
        merger.next_round(reading.gathered(value for _, value in pairs), last=False)
        return sent

    # With nothing to hide, a stream changes only to hold back a call with no name yet, or to renumber its blocks.
    may_change = {CHAT.replies: b'"tool_calls":[', MESSAGES.replies: b'"content_block_start"'}.get(reading)
    assert merged(reading.merger(())) == stream or (may_change and may_change in stream)
    merger = reading.merger(HIDDEN)
    reading.read(merged(merger) + merged(merger) + merger.failure(CHAT.error(502, "Gone.")), streamed=True)


@target(
    [
        f"{system_prompt(FILES)}\f[Fri 2026-12-25 09:00 UTC] Hi\n{CARRIER}",
        f"{older_system_prompt(FILES)}\fSender (untrusted metadata):\n```json\n{{}}\n```\nHi\n[message_id: 1]",
        "\f### Task: Respond to the user query <context>a</context><user_query>Hi</user_query>",
    ],
    "data/clients.yaml",
    "wire/embedded.py",
)
def embedded(data):
    """Splits the input at a form feed into the system prompt and the human's turn."""
    system, _, said = text_in(data).partition("\f")
    client = CLIENTS.profile(CHAT.read(json.dumps(body("chat", said, system)).encode()), {}).client
    listed_by(client)
    shrunk_catalogues(system, client.profile.catalogues)
    kept_sections(system, {"Safety": "all", "Runtime": 1})
    if found := client.embedded:
        framed = "".join(file.before + file.content + file.after for file in found.files)
        assert found.before + framed + found.after == json.loads(json.dumps(system))
        written = found.written((file.path, file.content) for file in found.files)
        assert all(file.content in written for file in found.files)


@target(
    [
        "Bearer gw-1",
        "Basic YTpi",
        "http://[::1]:80",
        "a.localhost.",
        gzip.compress(b"{}", mtime=0),
        zlib.compress(b"1"),
    ],
    "runtime/auth.py",
)
def headers(data):
    value = data.decode("latin-1")
    key_in(value)
    if is_loopback(host := host_of(value)):
        assert "localhost" in host or host.startswith("127.") or ":" in host
    for encoding in ("gzip", "zstd", "deflate", value):
        with suppress(RequestError):
            decoded(data, encoding)


def _bulky_requests():
    for api in APIS:
        turns = [message(api, "user", "鑰匙 " * 60), *tool_round(api, "c1", "/srv/a.txt\n\ud83d line\n" * 12)]
        yield json.dumps(body(api, [*turns, message(api, "user", "Go on.")]))


@target(_bulky_requests(), "wire/content.py", "assemble/fold/*.py", is_json=True)
def folds(data):
    for adapter in ADAPTERS.values():
        try:
            profiled = CLIENTS.profile(adapter.read(data), {})
        except RequestError:
            continue
        pieces = {at: profiled.turn(at).pieces for at in range(len(profiled.chain))}
        edits = [Fold(at, tuple(tool_stub(piece, None) for piece in found)) for at, found in pieces.items()]
        folded = adapter.read(adapter.write(profiled.request, Edits(turns=edits, chain=profiled.chain)))
        assert [[call.id for call in turn.calls] for turn in folded.turns] == [
            [call.id for call in turn.calls] for turn in profiled.request.turns
        ]
        for piece in (piece for found in pieces.values() for piece in found if piece.text):
            assert restore(profiled, json.dumps({"id": id_of(piece)})).text == piece.text
            assert restore(profiled, json.dumps({"id": id_of(piece), "query": piece.text[:20]})).text


_ERRORS = ('{"error": {"message": "No", "code": "x", "metadata": {"raw": "y"}}}', 'data: {"error": "No"}\n\n')


@target([*_requests(), *_ERRORS], "runtime/bodies.py", "wire/replies.py", is_json=True)
def stored_bodies(data):
    """A body that the gateway accepts can be stored without its key, read back, and laid beside another."""
    assert len(error_in_body(data)) <= 8 * len(data) + 100
    for adapter in ADAPTERS.values():
        try:
            request = adapter.read(data)
        except RequestError:
            continue
        cleaned, _ = copy_in(json.dumps(Cleaner(["Be brief"]).clean(as_object(request.fields))))
        assert not any("Be brief" in text for text in adapter.read(cleaned).instructions)
        compare(adapter, data, cleaned, {})
