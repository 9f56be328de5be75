"""A model server on loopback that speaks the three APIs, streamed and not, and keeps what it was sent."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count(1)


@dataclass
class Says:
    """One scripted reply. `calls` are (tool name, arguments) pairs."""

    text: str = "Noted."
    calls: tuple = ()
    thinking: str = ""
    signature: str = "signed"
    tokens: tuple = (100, 10, 0)
    """Input, output and cached."""
    number: int = field(default_factory=lambda: next(_ids))

    def numbered_calls(self):
        for n, (name, arguments) in enumerate(self.calls):
            yield f"call_{self.number}_{n}", name, arguments if isinstance(arguments, str) else json.dumps(arguments)


def halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def chat_reply(says):
    calls = [
        {"id": i, "type": "function", "function": {"name": n, "arguments": a}} for i, n, a in says.numbered_calls()
    ]
    message = {"role": "assistant", "content": says.text or None} | ({"tool_calls": calls} if calls else {})
    message |= {"reasoning_content": says.thinking} if says.thinking else {}
    sent, made, cached = says.tokens
    usage = {"prompt_tokens": sent, "completion_tokens": made, "total_tokens": sent + made}
    return {
        "id": f"chat_{says.number}",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": cached}},
    }


def chat_events(says):
    whole = chat_reply(says)
    choice, head = whole["choices"][0], whole | {"object": "chat.completion.chunk", "usage": None}
    deltas = [{"role": "assistant"}, *({"reasoning_content": half} for half in halves(says.thinking))]
    deltas += [{"content": half} for half in halves(says.text)]
    for n, (call_id, name, arguments) in enumerate(says.numbered_calls()):
        opening = {"index": n, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        pieces = [opening, *({"index": n, "function": {"arguments": half}} for half in halves(arguments))]
        deltas += [{"tool_calls": [piece]} for piece in pieces]
    yield from (head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas)
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield head | {"choices": [], "usage": whole["usage"]}


def messages_reply(says):
    blocks = [{"type": "thinking", "thinking": says.thinking, "signature": says.signature}] * bool(says.thinking)
    blocks += [{"type": "text", "text": says.text}] * bool(says.text)
    blocks += [{"type": "tool_use", "id": i, "name": n, "input": json.loads(a)} for i, n, a in says.numbered_calls()]
    sent, made, cached = says.tokens
    return {
        "id": f"msg_{says.number}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": blocks,
        "stop_reason": "tool_use" if says.calls else "end_turn",
        "usage": {"input_tokens": sent - cached, "output_tokens": made, "cache_read_input_tokens": cached},
    }


def messages_events(says):
    whole = messages_reply(says)
    opening = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(whole["content"]):
        if block["type"] == "tool_use":
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(block["input"]))]
        else:
            kind = block["type"]
            empty = {kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            deltas = [{"type": f"{kind}_delta", kind: half} for half in halves(block[kind])]
            deltas += [{"type": "signature_delta", "signature": says.signature}] * (kind == "thinking")
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": says.tokens[1]}
    yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def responses_reply(says):
    summary = [{"type": "summary_text", "text": says.thinking}]
    thought = {"type": "reasoning", "id": f"rs_{says.number}", "summary": summary, "encrypted_content": says.signature}
    part = {"type": "output_text", "text": says.text, "annotations": []}
    words = {"type": "message", "id": f"m_{says.number}", "role": "assistant", "status": "completed", "content": [part]}
    output = [thought] * bool(says.thinking) + [words] * bool(says.text)
    for call_id, name, arguments in says.numbered_calls():
        output.append(
            {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": arguments}
        )
    sent, made, cached = says.tokens
    usage = {"input_tokens": sent, "output_tokens": made, "total_tokens": sent + made}
    usage["input_tokens_details"] = {"cached_tokens": cached}
    return {"id": f"resp_{says.number}", "object": "response", "status": "completed", "output": output, "usage": usage}


def responses_events(says):
    whole = responses_reply(says)
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}}]
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        if item["type"] == "message":
            at["content_index"] = 0
            events.append({"type": "response.content_part.added", **at, "part": item["content"][0] | {"text": ""}})
            events += [
                {"type": "response.output_text.delta", **at, "delta": h, "logprobs": []} for h in halves(says.text)
            ]
        elif item["type"] == "function_call":
            events += [
                {"type": "response.function_call_arguments.delta", **at, "delta": h} for h in halves(item["arguments"])
            ]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": whole})
    return [event | {"sequence_number": n} for n, event in enumerate(events)]


REPLIES = {"chat": chat_reply, "messages": messages_reply, "responses": responses_reply}
EVENTS = {"chat": chat_events, "messages": messages_events, "responses": responses_events}


def stream_of(api, says):
    """The reply's events, as bytes."""
    name = (lambda event: "") if api == "chat" else (lambda event: f"event: {event['type']}\n")
    events = [f"{name(event)}data: {json.dumps(event)}\n\n".encode() for event in EVENTS[api](says)]
    return events + [b"data: [DONE]\n\n"] * (api == "chat")


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def text(self):
        """The whole request, with no character escaped but line breaks and quotes."""
        return json.dumps(self.body, ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def read_body(self):
        if "chunked" not in self.headers.get("transfer-encoding", ""):
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(pieces)

    def do_POST(self):
        self.seen = Seen(self.command, self.path, self.headers, self.read_body())
        self.server.seen.append(self.seen)
        step = self.server.script.popleft() if self.server.script else self.server.default or Says()
        if callable(step):
            step(self)
        else:
            self.say(step)

    do_GET = do_HEAD = do_DELETE = do_PUT = do_POST

    def say(self, says):
        api = next((api for api in ("messages", "responses") if f"/{api}" in self.path), "chat")
        if b'"stream":true' not in self.seen.raw.replace(b" ", b""):
            return self.answer(200, json.dumps(REPLIES[api](says)).encode())
        self.start_stream()
        for event in stream_of(api, says):
            self.chunk(event)
        return self.chunk(b"")

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in [("content-type", "application/json"), ("content-length", len(body)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def start_stream(self, headers=()):
        self.send_response(200)
        for name, value in [("content-type", "text/event-stream"), ("transfer-encoding", "chunked"), *headers]:
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


class Model(ThreadingHTTPServer):
    """Answers with the next step of `script`, or else `default`: a `Says`, or a function of the handler."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.seen, self.script, self.default = [], deque(), None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._is_open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self):
        while self._is_open:
            self.handle_request()

    @property
    def last(self):
        return self.seen[-1]

    def will(self, *steps):
        self.script.extend(steps)

    def close(self):
        """Wakes the accepting thread with a connection, which is quicker than `shutdown` and its polling."""
        if self._is_open:
            self._is_open = False
            socket.create_connection(self.server_address).close()
            self._thread.join()
            self.server_close()
