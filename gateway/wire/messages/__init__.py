"""Adapts the Anthropic Messages API."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gateway.wire.adapter import Adapter
from gateway.wire.content import (
    Piece,
    argument_pieces,
    attachments_of,
    blocks_of,
    content_pieces,
    texts_of,
    with_first_block,
)
from gateway.wire.messages.replies import THINKING, MessagesReplies, calls_of
from gateway.wire.rawjson import (
    Json,
    as_array,
    as_object,
    dump,
    load,
    members,
    object_of,
    objects_of,
    text_of,
    with_member,
    without_keys,
)
from gateway.wire.request import Role, Tool, Turn

_BINDING_BETA = "thinking-binding-controls-2026-08-01"
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
}


class Messages(Adapter):
    name = "messages"
    vendor = "anthropic"
    turns_field = "messages"
    system_field = "system"
    no_tool_choice = b'{"type":"none"}'
    replies = MessagesReplies()

    def _turn(self, raw: bytes, message: Json) -> Turn:
        content = message.get("content")
        blocks = objects_of(content)
        results = tuple("".join(texts_of(b.get("content"))) for b in blocks if b.get("type") == "tool_result")
        role: Role = "tool"
        if message.get("role") in ("system", "user", "assistant") and not results:
            role = message["role"]
        attachments = attachments_of(content, ("tool_use", "tool_result", *THINKING))
        signed = any(block.get("type") in THINKING for block in blocks)
        is_users = message.get("role") == "user"
        pieces = tuple(content_pieces(content, ("content",), "text") if is_users else _argument_pieces(content))
        return Turn(raw, role, texts_of(content), calls_of(blocks), results, attachments, signed, pieces)

    def _options(self, options: Json) -> dict[str, Any]:
        user = object_of(options.get("metadata")).get("user_id")
        thread = object_of(options.get("thread"))
        return {
            "tool_forced": object_of(options.get("tool_choice")).get("type") in ("any", "tool"),
            "structured": bool(options.get("output_format") or object_of(options.get("output_config")).get("format")),
            "thinking": object_of(options.get("thinking")).get("type") not in (None, "disabled"),
            "users": () if user in (None, "") else (str(user),),
            "continues": text_of(thread.get("previous_message_id")),
            "stored": bool(thread),
            "fixes_prefix": bool(thread),
        }

    def _continuing(self, fields: Mapping[str, bytes], reply_id: str) -> dict[str, bytes]:
        return {"thread": dump({"type": "continue", "previous_message_id": reply_id})}

    def continued(
        self, body: bytes, reply_id: str, said: Sequence[bytes], answers: Sequence[bytes], *, last: bool
    ) -> bytes:
        fields = members(body)
        if not fields.get("thread", b"").startswith(b"{"):
            return super().continued(body, reply_id, said, answers, last=last)
        # A reply in a thread can be continued only once, and `tool_choice` may not change even in the last round.
        kept = without_keys(fields, "system", "tools")
        return as_object(kept | self._continuing(fields, reply_id) | {"messages": as_array(answers)})

    def ignoring_stale_reasoning(self, body: bytes) -> tuple[bytes, str] | None:
        thinking = object_of(load(members(body).get("thinking", b"null"))) or {"type": "adaptive"}
        if thinking.get("type") not in ("adaptive", "enabled"):
            return None
        lenient = thinking | {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        return with_member(body, "thinking", dump(lenient)), _BINDING_BETA

    def _prefaced(self, content: bytes, preface: str) -> bytes:
        return with_first_block(content, preface, "text")

    def _tool(self, tool: Tool) -> Json:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}

    def result(self, call_id: str, text: str, *, failed: bool) -> bytes:
        return dump({"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed})

    def result_turns(self, results: Sequence[bytes]) -> list[bytes]:
        return [self.user_turn(results)]

    def _with_results(self, turn: bytes, results: Sequence[bytes]) -> list[bytes]:
        if self.turn(turn).role != "tool":
            return [*self.result_turns(results), turn]
        return [with_member(turn, "content", as_array([*results, *_blocks(turn)]))]

    def without_reasoning(self, turn: bytes) -> bytes | None:
        if not self.turn(turn).signed:
            return turn
        kept = [block for block in _blocks(turn) if object_of(load(block)).get("type") not in THINKING]
        return with_member(turn, "content", as_array(kept)) if kept else None

    def key_header(self, key: str) -> tuple[str, str]:
        return "x-api-key", key

    def error(self, status: int, message: str) -> Json:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}


def _argument_pieces(content: object) -> Iterator[Piece]:
    for number, block in enumerate(map(object_of, content) if isinstance(content, list) else ()):
        if block.get("type") == "tool_use":
            yield from argument_pieces(block.get("input"), ("content", number, "input"), text_of(block.get("id")))


def _blocks(turn: bytes) -> list[bytes]:
    return blocks_of(members(turn).get("content", b"null"), "text")
