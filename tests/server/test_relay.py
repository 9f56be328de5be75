"""What the gateway does not mean to change arrives unchanged, both ways."""

import gzip
import json
import socket
import threading
from contextlib import contextmanager
from itertools import accumulate

import httpx
import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_sockets

from gateway.server.proxy.downstream import MAX_BODY, zstd
from gateway.settings import Settings
from tests.agent import APIS, KEY_LINE, KEY_QUESTION, ROUTES, Agent, body, tool_list
from tests.model import Says, stream_of
from tests.rig import eventually, free_port

CHAT = ROUTES["chat"]
STREAMED = body("chat", "Count to three.", stream=True)
EVENT = 'data: {"choices":[{"index":0,"delta":{"content":"語\u2028\u0085"}}]}\r\n\r\n'.encode()


@pytest.fixture
def gateway(serve):
    return serve()


@pytest.mark.parametrize("api", APIS)
def test_with_nothing_to_edit_the_bytes_are_the_same(gateway, api):
    raw = json.dumps(body(api, "你好", "Be brief."), indent=3).encode()
    assert gateway.send(raw, api).raw == raw


def test_unknown_fields_numbers_and_key_order_survive_an_edit(gateway):
    odd = '{"z":1.0,"a":12345678901234567890123,"e":1E2,"deep":{"k":[null,"\\ud83d"]}}'
    request = Agent().say(KEY_QUESTION, vendor="ODD")
    for turn in request["messages"]:
        turn["vendor"] = "ODD"
    sent = gateway.send(json.dumps(request).replace('"ODD"', odd).encode())
    assert KEY_LINE in sent.text
    assert sent.raw.count(odd.encode()) == 4
    assert list(sent.body) == list(request)


@pytest.mark.parametrize("text", ["a\ud83d b", "<|endoftext|>", " " * 10**6 + "x", "\0"], ids=range(4))
def test_odd_text_is_forwarded_counted_and_stored(serve, sample, text):
    gateway = serve(sample)
    agent = Agent()
    agent.files["MEMORY.md"] += f"\n- The spare bicycle key {text[:20]} is bent."
    sent = gateway.send(agent.say(f"{KEY_QUESTION} {text}", model=text[:20]))
    assert text in sent.body["messages"][1]["content"]
    assert (gateway.trace(sent.reply).outcome, gateway.trace(sent.reply).warnings) == ("complete", ())
    assert all(value.isascii() for value in sent.reply.headers.values())


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_a_compressed_request_is_assembled_and_limited_by_its_decoded_size(gateway, encoding, pack):
    sent = gateway.send(pack(json.dumps(Agent().say(KEY_QUESTION)).encode()), content_encoding=encoding)
    assert KEY_LINE in sent.text
    assert "content-encoding" not in sent.headers
    assert gateway.post(pack(b" " * (MAX_BODY + 1), 1), content_encoding=encoding).status_code == 413
    assert gateway.post(b"not packed", content_encoding=encoding).status_code == 400


@contextmanager
def raw_request(gateway, payload, length=None):
    with socket.create_connection(("127.0.0.1", httpx.URL(gateway.url).port), timeout=30) as connection:
        head = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(payload)}\r\n\r\n"
        connection.sendall(head.encode() + payload)
        yield connection


def test_a_body_past_the_limit_is_refused_before_it_is_read(gateway):
    with raw_request(gateway, b"{", MAX_BODY + 1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("raw", [b'{"messages": [', b"[]", b'{"x":' + b"[" * 300 + b"]" * 300 + b"}"], ids=range(3))
def test_bad_json_gets_a_400_in_the_apis_shape(gateway, api, raw):
    reply = gateway.post(raw, api)
    assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error")
    assert (reply.json().get("type") == "error") == (api == "messages")
    assert not gateway.model.seen


@pytest.mark.parametrize("path", [CHAT, "/v1/files"])
def test_a_gzip_reply_is_decoded_once(gateway, path):
    gateway.model.will(lambda h: h.answer(200, gzip.compress('{"a":"語"}'.encode()), [("content-encoding", "gzip")]))
    assert gateway.client.post(path, json=body("chat", "Say a word.")).json() == {"a": "語"}


def test_headers_and_query_pass_and_hop_by_hop_ones_do_not(gateway):
    gateway.model.will(
        lambda h: h.answer(200, b"{}", [("set-cookie", "a=1"), ("set-cookie", "b=2"), ("keep-alive", "x")])
    )
    kept = {"anthropic-beta": "a,b", "openai-organization": "org", "authorization": "Bearer test-key"}
    dropped = {"connection": "x-hop", "x-hop": "1", "te": "trailers", "x-gateway-recall": "off"}
    reply = gateway.client.post(f"{CHAT}?v=1%2F2&v=3", json=body("chat", "Go."), headers=kept | dropped)
    seen = gateway.model.last
    assert seen.path == f"{CHAT}?v=1%2F2&v=3"
    assert {name: seen.headers[name] for name in kept | dropped} == kept | dict.fromkeys(dropped)
    assert (reply.headers.get_list("set-cookie"), reply.headers.get("keep-alive")) == (["a=1", "b=2"], None)
    gateway.client.cookies.clear()
    assert "cookie" not in gateway.send(body("chat", "Again.")).headers


@pytest.mark.parametrize("status", [307, 400, 401, 429, 500])
def test_the_upstreams_refusal_passes_unchanged(gateway, status):
    gateway.model.will(lambda h: h.answer(status, b'{"error": "no"}', [("retry-after", "7"), ("location", "/x")]))
    reply = gateway.post(Agent().say(KEY_QUESTION, stream=True))
    assert (reply.status_code, reply.content, reply.headers["retry-after"]) == (status, b'{"error": "no"}', "7")
    assert (len(gateway.model.seen), gateway.trace(reply).outcome) == (1, "refused")


def test_a_stream_is_relayed_byte_for_byte_as_it_arrives(gateway):
    arrived, waited = threading.Event(), []

    def trickle(handler):
        handler.start_stream()
        for byte in EVENT:
            handler.chunk(bytes([byte]))
        waited.append(arrived.wait(20))
        handler.chunk(b"data: [DONE]\n\n")
        handler.chunk(b"")

    gateway.model.will(trickle)
    with gateway.client.stream("POST", CHAT, json=STREAMED) as reply:
        received = b"".join(arrived.set() or piece for piece in reply.iter_raw())
    assert (received, waited) == (EVENT + b"data: [DONE]\n\n", [True])


@pytest.mark.parametrize("api", APIS)
def test_usage_is_read_from_a_stream_without_changing_it(gateway, api):
    says = Says(tokens=(2000, 9, 1500))
    gateway.model.will(says)
    sent = gateway.send(body(api, "Go.", stream=True), api)
    bill = gateway.trace(sent.reply).bill
    assert sent.reply.content == b"".join(stream_of(api, says))
    assert (bill.tokens_sent, bill.tokens_cached, bill.tokens_output) == (2000, 1500, 9)


@pytest.mark.parametrize("moment", ["before the headers", "mid-stream", "plain call"])
def test_a_client_that_leaves_closes_the_upstream_call_and_nothing_is_recorded(serve, sample, moment):
    gateway, closed = serve(sample), threading.Event()

    def wait_for_close(handler):
        if moment == "mid-stream":
            handler.start_stream()
            handler.chunk(EVENT)
        handler.rfile.read(1)
        closed.set()

    gateway.model.will(wait_for_close)
    request = body("chat", "Remember that my locker is number 417.", stream=moment != "plain call")
    with raw_request(gateway, json.dumps(request).encode()) as connection:
        eventually(lambda: gateway.model.seen)
        assert moment != "mid-stream" or connection.recv(1000)
    assert closed.wait(20)
    (trace,) = eventually(lambda: gateway.runtime.config.tenants["default"].traces.newest(5))
    assert trace.outcome == "abandoned"
    assert not gateway.runtime.config.tenants["default"].store.all()


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("has_tools", [False, True])
def test_a_client_that_leaves_at_a_streams_last_event_has_had_its_reply(serve, sample, api, has_tools):
    gateway, events = serve(sample), stream_of(api, Says())

    def slow_to_close(handler):
        handler.start_stream()
        for event in events:
            handler.chunk(event)
        handler.rfile.read(1)

    gateway.model.will(slow_to_close)
    tools = {"tools": tool_list(api)} if has_tools else {}
    request = body(api, "Remember that my locker is number 417.", stream=True, **tools)
    with gateway.client.stream("POST", ROUTES[api], json=request) as reply:
        received = accumulate(reply.iter_bytes())
        assert any(so_far.endswith(events[-1]) for so_far in received)
    tenant = gateway.runtime.config.tenants["default"]
    (trace,) = eventually(lambda: [trace for trace in tenant.traces.newest(5) if trace.outcome != "waiting"])
    assert (trace.outcome, trace.bill.tokens_output) == ("complete", 10)
    assert "417" in eventually(tenant.store.all)[0].text


@pytest.mark.parametrize("api", APIS)
def test_a_refused_connection_is_a_502(serve, api):
    reply = serve(upstream=f"http://127.0.0.1:{free_port()}").post(body(api, "Go.", stream=True), api)
    assert reply.status_code == 502
    assert "cannot be reached" in reply.json()["error"]["message"]


def test_a_stalled_upstream_is_a_504_and_the_default_wait_is_over_ten_minutes(serve):
    gateway = serve(settings={"upstream": {"timeout_seconds": 0.2}})
    gateway.model.will(lambda handler: handler.rfile.read(1))
    reply = gateway.post(STREAMED)
    assert (reply.status_code, "timeout_seconds" in reply.json()["error"]["message"]) == (504, True)
    assert Settings().upstream.timeout_seconds > 600


@pytest.mark.parametrize("path", [CHAT, "/v1/completions"])
def test_a_stream_that_breaks_does_not_look_finished(gateway, path):
    def die(handler):
        handler.start_stream()
        handler.chunk(EVENT)
        handler.close_connection = True

    gateway.model.will(die)
    with pytest.raises(httpx.RemoteProtocolError):
        gateway.client.post(path, json=STREAMED)


def test_a_large_image_is_not_counted_as_text_and_makes_a_task(serve, sample):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 10**7}}
    sent = serve(sample).send(body("chat", [{"role": "user", "content": [{"type": "text", "text": "hi"}, image]}]))
    assert sent.body["messages"][-1]["content"][-1] == image
    assert (int(sent.reply.headers["x-gateway-tokens-before"]) < 10, sent.reply.headers["x-gateway-prompt"]) == (
        True,
        "task",
    )


@pytest.mark.parametrize(
    "turns",
    [
        [],
        None,
        "text",
        [7, None, {"role": ["user"]}],
        [{"role": "system", "content": "Only this."}],
        [{"role": "developer", "content": [{"type": "text", "text": "Be brief."}]}, {"role": "user", "content": None}],
        [{"role": "system", "content": None}, {"role": "user", "content": KEY_QUESTION}],
        [{"role": "user", "content": KEY_QUESTION}, {"role": "assistant", "content": "It is"}],
    ],
)
def test_unusual_turns_reach_the_upstream(serve, sample, turns):
    gateway = serve(sample)
    sent = gateway.send({"model": "m", "messages": turns})
    assert gateway.trace(sent.reply).warnings == ()
    assert (KEY_LINE in sent.text) == (KEY_QUESTION in str(turns))
    assert KEY_QUESTION in str(turns) or sent.body["messages"] == turns


def test_other_routes_and_a_bypass_are_relayed_untouched(serve, sample):
    gateway = serve(sample)
    upload = bytes(range(256)) * 5000
    assert gateway.client.put("/v1/files/a%2Fb", content=iter([upload, upload])).is_success
    assert (gateway.model.last.method, gateway.model.last.path, gateway.model.last.raw) == (
        "PUT",
        "/v1/files/a%2Fb",
        upload * 2,
    )
    assert gateway.client.get("/props").is_success
    assert gateway.model.last.path == "/props"
    raw = json.dumps(Agent().say("hi")).encode()
    assert gateway.send(raw, x_gateway_bypass="1").raw == raw


def test_the_upstreams_own_version_path_replaces_v1(serve, model):
    gateway = serve(upstream=model.url.replace("/v1", "/v1beta/openai/"))
    assert gateway.send(body("chat", "Go.")).path == "/v1beta/openai/chat/completions"


def test_a_websocket_is_relayed(serve):
    def echo(connection):
        connection.send(f"{connection.request.path} {connection.request.headers['authorization']}")
        connection.send(connection.recv())
        connection.close(4000)

    with serve_sockets(echo, "127.0.0.1", 0) as far:
        threading.Thread(target=far.serve_forever, daemon=True).start()
        gateway = serve(upstream=f"http://127.0.0.1:{far.socket.getsockname()[1]}")
        url = gateway.url.replace("http", "ws") + "/v1/realtime?model=m"
        with connect(url, additional_headers={"authorization": "Bearer k"}, proxy=None) as near:
            near.send(b"\xff")
            assert [near.recv(20), near.recv(20)] == ["/v1/realtime?model=m Bearer k", b"\xff"]
            assert eventually(lambda: near.close_code) == 4000
