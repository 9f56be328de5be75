"""Adapts the OpenAI Responses API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gateway.wire.adapter import Adapter
from gateway.wire.chat import ROLES, is_forced, named_users
from gateway.wire.content import (
    Piece,
    argument_pieces,
    attachments_of,
    content_pieces,
    encoded_argument_pieces,
    texts_of,
    with_first_block,
)
from gateway.wire.rawjson import Json, as_object, dump, load, members, object_of, text_of, without_keys
from gateway.wire.request import Request, Tool, ToolCall, Turn
from gateway.wire.responses.replies import NOTICE_ID, ResponsesReplies, calls_of


def _pieces(item: Json) -> Iterable[Piece]:
    call_id = text_of(item.get("call_id"))
    match item.get("type"):
        case "function_call":
            return encoded_argument_pieces(item.get("arguments"), ("arguments",), call_id)
        case "custom_tool_call":
            return argument_pieces(item.get("input"), ("input",), call_id)
        case "function_call_output" | "custom_tool_call_output":
            return content_pieces(item.get("output"), ("output",), "result", call_id)
    return content_pieces(item.get("content"), ("content",), "text") if item.get("role") == "user" else ()


class Responses(Adapter):
    name = "responses"
    turns_field = "input"
    system_field = "instructions"
    text_type = "input_text"
    replies = ResponsesReplies()

    def read(self, raw: bytes) -> Request:
        """Parses a request. One that continues a reply of the gateway's own starts afresh, as no provider has that."""
        request = super().read(raw)
        if not request.continues.startswith(NOTICE_ID):
            return request
        return super().read(as_object(without_keys(request.fields, "previous_response_id")))

    def _turns_array(self, value: bytes) -> bytes:
        return b'[{"role":"user","content":%b}]' % value if value.startswith(b'"') else super()._turns_array(value)

    def _turn(self, raw: bytes, message: Json) -> Turn:
        kind, content = text_of(message.get("type")), message.get("content")
        pieces = tuple(_pieces(message))
        if role := ROLES.get(text_of(message.get("role"))):
            return Turn(raw, role, texts_of(content), attachments=attachments_of(content), pieces=pieces)
        if kind == "reasoning":
            return Turn(raw, "assistant", seals_exchange=True)
        if kind.endswith(("_output", "_response")):
            return Turn(raw, "tool", results=("".join(texts_of(message.get("output"))),), pieces=pieces)
        calls = calls_of([message])
        return Turn(raw, "assistant", calls=calls, attachments=() if calls else (kind,), pieces=pieces)

    def _options(self, options: Json) -> dict[str, Any]:
        conversation = options.get("conversation")
        stored_as = options.get("previous_response_id") or object_of(conversation).get("id") or conversation
        return {
            # `instructions` is the one place that the provider does not carry forward, so files are never doubled.
            "open_slot": 0,
            "tool_forced": is_forced(options.get("tool_choice")),
            "takes_tools": not options.get("background") and "prompt" not in options,
            "structured": object_of(object_of(options.get("text")).get("format")).get("type") not in (None, "text"),
            "users": named_users(options),
            "continues": text_of(stored_as),
            "continues_by_same_name": bool(conversation),
            "stored": options.get("store") is not False or bool(conversation),
        }

    def _prefaced(self, content: bytes, preface: str) -> bytes:
        return with_first_block(content, preface, "input_text")

    def _tool(self, tool: Tool) -> Json:
        # `strict` defaults to true, which would make every optional argument required.
        function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        return {"type": "function", **function, "strict": False}

    def result(self, call_id: str, text: str, *, failed: bool) -> bytes:
        return dump({"type": "function_call_output", "call_id": call_id, "output": text})

    def refusal(self, call: ToolCall, text: str) -> bytes:
        shell_output = {"stdout": "", "stderr": text, "outcome": {"type": "exit", "exit_code": 1}}
        outputs: dict[str, Json] = {
            "custom_tool_call": {"output": text},
            "apply_patch_call": {"status": "failed", "output": text},
            "shell_call": {"output": [shell_output]},
        }
        if call.kind not in outputs:
            return super().refusal(call, text)
        return dump({"type": f"{call.kind}_output", "call_id": call.id} | outputs[call.kind])

    def _continuing(self, fields: Mapping[str, bytes], reply_id: str) -> dict[str, bytes]:
        names_a_reply = fields.get("previous_response_id", b"null") != b"null"
        return {"previous_response_id": dump(reply_id)} if names_a_reply else {}

    def continued(
        self, body: bytes, reply_id: str, said: Sequence[bytes], answers: Sequence[bytes], *, last: bool
    ) -> bytes:
        fields = members(body)
        if fields.get("conversation", b"null") != b"null":  # it already holds the input and what was said
            return super().continued(as_object(fields | {"input": b"[]"}), reply_id, (), answers, last=last)
        return super().continued(body, reply_id, said, answers, last=last)

    def without_reasoning(self, turn: bytes) -> bytes | None:
        item = object_of(load(turn))
        if item.get("type") == "reasoning":
            return None
        if "id" in item and item.get("type") in ("message", "function_call"):
            # With an id, the provider would look for the reasoning item that went with it.
            return as_object(without_keys(members(turn), "id"))
        return turn
