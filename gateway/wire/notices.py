"""Writes a reply that holds the gateway's own words, in each API, as a whole or as a stream."""

import secrets
import time
from collections.abc import Callable, Mapping

from gateway.wire.rawjson import Json, dump
from gateway.wire.request import Request
from gateway.wire.responses.replies import NOTICE_ID, message_events, message_item
from gateway.wire.sse import encode_event


def notice_for(request: Request, text: str) -> bytes:
    """Returns the body of a finished reply to `request` that says `text` and used no tokens."""
    whole, events = _WRITERS[request.api](request, text, secrets.token_hex(12))
    if not request.stream:
        return dump(whole)
    stream = b"".join(encode_event(event, named="type" in event) for event in events)
    return stream + b"data: [DONE]\n\n" if request.api == "chat" else stream


def _chat(request: Request, text: str, name: str) -> tuple[Json, list[Json]]:
    head = {"id": f"chatcmpl-{name}", "object": "chat.completion", "created": int(time.time()), "model": request.model}
    message, usage = {"role": "assistant", "content": text}, {"prompt_tokens": 0, "completion_tokens": 0}
    end = {"usage": usage | {"total_tokens": 0}}
    chunk = head | {"object": "chat.completion.chunk"}
    return head | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]} | end, [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]} | end,
    ]


def _messages(request: Request, text: str, name: str) -> tuple[Json, list[Json]]:
    usage, stop = {"input_tokens": 0, "output_tokens": 0}, {"stop_reason": "end_turn", "stop_sequence": None}
    head = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": request.model, "usage": usage}
    return head | {"content": [{"type": "text", "text": text}]} | stop, [
        {"type": "message_start", "message": head | {"content": []} | dict.fromkeys(stop)},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(request: Request, text: str, name: str) -> tuple[Json, list[Json]]:
    head: Json = {"id": NOTICE_ID + name, "object": "response", "created_at": int(time.time()), "model": request.model}
    head |= {"store": False, "tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "error": None}
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0} | details
    item = message_item(head, text)
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    events: list[Json] = [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        *message_events(item, 0),
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


_WRITERS: Mapping[str, Callable[[Request, str, str], tuple[Json, list[Json]]]] = {
    "chat": _chat,
    "messages": _messages,
    "responses": _responses,
}
