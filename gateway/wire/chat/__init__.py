"""Adapts the OpenAI Chat Completions API."""

import re
from collections.abc import Iterator
from typing import Any

from gateway.wire.adapter import Adapter, has_quirk
from gateway.wire.chat.deltas import SIGNED_FIELDS, calls_of, is_signed
from gateway.wire.chat.replies import ChatReplies
from gateway.wire.content import (
    Piece,
    argument_pieces,
    attachments_of,
    content_pieces,
    encoded_argument_pieces,
    texts_of,
    with_first_block,
    with_texts,
)
from gateway.wire.rawjson import Json, as_object, dump, load, members, object_of, text_of, with_member, without_keys
from gateway.wire.request import Role, Tool, Turn

ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_OPAQUE_REASONING = re.compile(rb'"(?:thought_signatures?|reasoning\.encrypted)"')


def is_forced(choice: object) -> bool:
    return choice not in (None, "auto", "none")


def named_users(options: Json) -> tuple[str, ...]:
    return tuple(str(options[key]) for key in ("user", "safety_identifier") if options.get(key) not in (None, ""))


def _argument_pieces(message: Json) -> Iterator[Piece]:
    calls = message.get("tool_calls")
    for number, call in enumerate(map(object_of, calls) if isinstance(calls, list) else ()):
        path, call_id = ("tool_calls", number), text_of(call.get("id"))
        arguments = object_of(call.get("function")).get("arguments")
        yield from encoded_argument_pieces(arguments, (*path, "function", "arguments"), call_id)
        yield from argument_pieces(object_of(call.get("custom")).get("input"), (*path, "custom", "input"), call_id)


def _with_reasoning_content(turn: bytes) -> bytes:
    is_missing = members(turn).get("reasoning_content", b"null") == b"null"
    return with_member(turn, "reasoning_content", b'""') if is_missing else turn


class Chat(Adapter):
    name = "chat"
    turns_field = "messages"
    replies = ChatReplies()

    def _turn(self, raw: bytes, message: Json) -> Turn:
        role, content = ROLES.get(text_of(message.get("role"))), message.get("content")
        if role is None:
            pieces = tuple(content_pieces(content, ("content",), "result", text_of(message.get("tool_call_id"))))
            results = ("".join(texts_of(content)),) if "content" in message else ()
            return Turn(raw, "tool", results=results, pieces=pieces)
        signed = is_signed(message)
        pieces = tuple(content_pieces(content, ("content",), "text") if role == "user" else _argument_pieces(message))
        sealed = role == "assistant" and bool(_OPAQUE_REASONING.search(raw))
        texts, attachments = texts_of(content), attachments_of(content)
        return Turn(raw, role, texts, calls_of(message), (), attachments, signed, pieces, sealed)

    def _options(self, options: Json) -> dict[str, Any]:
        is_plain = options.get("n") in (None, 1) and "functions" not in options and "audio" not in options
        return {
            "tool_forced": is_forced(options.get("tool_choice")) or is_forced(options.get("function_call")),
            "takes_tools": is_plain,
            "takes_rounds": is_plain,
            "structured": object_of(options.get("response_format")).get("type") not in (None, "text"),
            "thinking": object_of(options.get("thinking")).get("type") not in (None, "disabled"),
            "users": named_users(options),
        }

    def _allows_a_first_tool(self, options: Json) -> bool:
        model, effort = text_of(options.get("model")), options.get("reasoning_effort")
        reasons = has_quirk(model, "reasons_by_default") if effort is None else effort != "none"
        return not (reasons and has_quirk(model, "tools_exclude_reasoning"))

    def beside_tools(self, turns: list[bytes], model: str) -> list[bytes]:
        if not has_quirk(model, "needs_reasoning_content"):
            return turns
        return [_with_reasoning_content(turn) if self.turn(turn).role == "assistant" else turn for turn in turns]

    def _prefaced(self, content: bytes, preface: str) -> bytes:
        # Joined to the first text, since many servers take only strings and a client may resend a list as one.
        texts = texts_of(load(content))
        if not texts:
            return with_first_block(content, preface, "text")
        return with_texts(content, iter((f"{preface}\n\n{texts[0]}", *texts[1:])))

    def _tool(self, tool: Tool) -> Json:
        function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        return {"type": "function", "function": function}

    def result(self, call_id: str, text: str, *, failed: bool) -> bytes:
        return dump({"role": "tool", "tool_call_id": call_id, "content": text})

    def without_reasoning(self, turn: bytes) -> bytes | None:
        if not self.turn(turn).signed:
            return turn
        return as_object(without_keys(members(turn), *SIGNED_FIELDS))
