"""Chat Completions replies: whole, streamed, and woven from several rounds."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from gateway.wire.content import texts_of
from gateway.wire.replies import Replies, Weaver, total_usage
from gateway.wire.reply import Reply, Usage
from gateway.wire.request import Call
from gateway.wire.shapes import Json, number_of, object_of, objects_of, text_of
from gateway.wire.sse import Event, encode_event

# The strings that arrive in pieces. Any other value of a delta replaces the one before.
_PIECED = frozenset(
    {"content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "thinking", "summary"}
)
_REASONING = ("reasoning_content", "reasoning")


def calls_of(message: Json) -> tuple[Call, ...]:
    calls = objects_of(message.get("tool_calls"))
    if legacy := object_of(message.get("function_call")):
        calls = [{"function": legacy}]
    return tuple(Call(text_of(call.get("id")), _name(call), _arguments(call)) for call in calls)


def _name(call: Json) -> str:
    return text_of(object_of(call.get("function") or call.get("custom")).get("name"))


def _arguments(call: Json) -> str:
    return text_of(object_of(call.get("function")).get("arguments"))


def _choice(reply: Json) -> Json:
    for choice in choices if isinstance(choices := reply.get("choices"), list) else ():
        if isinstance(choice, dict) and not choice.get("index"):
            return choice
    return {}


def _message(reply: Json) -> Json:
    return object_of(_choice(reply).get("message"))


def _gap(before: str, after: str) -> str:
    """What keeps the texts of two rounds from running together."""
    return "\n\n" if before[-1:].strip() and after[:1].strip() else ""


class _Numbering:
    """Tells which call a delta belongs to. Some servers send no index, or the same for every call."""

    def __init__(self) -> None:
        self._latest: dict[int, tuple[int, str]] = {}
        self._count = 0

    def __call__(self, delta: Json) -> int:
        index, call_id = number_of(delta.get("index")), text_of(delta.get("id"))
        known = self._latest.get(index)
        if known is None or (call_id and known[1] and call_id != known[1]):
            known = self._latest[index] = (self._count, call_id)
            self._count += 1
        return known[0]


def _joined(deltas: Sequence[Json]) -> Json:
    values: dict[str, list[Any]] = {}
    for delta in deltas:
        for key, value in delta.items():
            if value is not None:
                values.setdefault(key, []).append(value)
    return {key: _joined_value(key, pieces) for key, pieces in values.items()}


def _joined_value(key: str, pieces: list[Any]) -> Any:
    if key in _PIECED and all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if key == "function":
        return _joined(objects_of(pieces))
    if key in ("tool_calls", "reasoning_details", "thinking_blocks"):
        numbering, groups = _Numbering(), dict[int, list[Json]]()
        for delta in (delta for piece in pieces for delta in objects_of(piece)):
            groups.setdefault(numbering(delta), []).append(delta)
        return [_joined(group) for group in groups.values()]
    return next((piece for piece in reversed(pieces) if piece), pieces[-1])


class ChatReplies(Replies):
    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        deltas, finish = [], None
        for event in events:
            for key in ("id", "usage", "error"):
                if value := event.get(key):
                    reply[key] = value
            choice = _choice(event)
            deltas.append(object_of(choice.get("delta")))
            finish = choice.get("finish_reason") or finish
        message = {"role": "assistant", "content": None} | _joined(deltas)
        return reply | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}

    def is_ending(self, event: Json) -> bool:
        return bool(_choice(event).get("finish_reason"))

    def summary(self, reply: Json) -> Reply:
        message = _message(reply)
        return Reply(
            id=text_of(reply.get("id")),
            text="".join(texts_of(message.get("content"))),
            reasoning=next((text for key in _REASONING if (text := text_of(message.get(key)))), ""),
            calls=calls_of(message),
            usage=_usage(object_of(reply.get("usage"))),
            complete=bool(_choice(reply).get("finish_reason")) and not reply.get("error"),
        )

    def said(self, reply: Json) -> list[Json]:
        message = {key: value for key, value in _message(reply).items() if value and key != "annotations"}
        if calls := objects_of(message.get("tool_calls")):
            message["tool_calls"] = [{key: value for key, value in call.items() if key != "index"} for call in calls]
        return [{"role": "assistant", "content": None if calls else ""} | message]

    def merged(self, rounds: Sequence[Json], hidden: Collection[str]) -> Json:
        message, choice = dict(_message(rounds[-1])), dict(_choice(rounds[-1]))
        for key in ("content", *_REASONING):
            text = ""
            for piece in ("".join(texts_of(_message(reply).get(key))) for reply in rounds):
                text += _gap(text, piece) + piece
            message |= {key: text} if text else {}
        if calls := [call for call in objects_of(message.pop("tool_calls", None)) if _name(call) not in hidden]:
            message["tool_calls"] = calls
        elif choice.get("finish_reason") == "tool_calls":
            choice["finish_reason"] = "stop"
        usage = total_usage(rounds)
        return rounds[-1] | {"choices": [choice | {"message": message}]} | ({"usage": usage} if usage else {})

    def weaver(self, hidden: Collection[str]) -> Weaver:
        return _ChatWeaver(hidden)


def _usage(usage: Json) -> Usage | None:
    if "prompt_tokens" not in usage:
        return None
    details = object_of(usage.get("prompt_tokens_details"))
    cached = details.get("cached_tokens", usage.get("prompt_cache_hit_tokens"))
    written = details.get("cache_write_tokens")
    return Usage(
        number_of(usage["prompt_tokens"]),
        number_of(usage.get("completion_tokens")),
        None if cached is None else number_of(cached),
        None if written is None else number_of(written),
    )


class _ChatWeaver(Weaver):
    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._numbering = _Numbering()
        self._shown: dict[int, int | None] = {}
        self._unnamed: dict[int, list[Json]] = {}
        self._text_end = ""
        self._needs_gap = False

    def next_round(self, ended: Json, *, last: bool) -> None:
        super().next_round(ended, last=last)
        self._numbering, self._shown, self._unnamed, self._needs_gap = _Numbering(), {}, {}, True

    def pass_on(self, event: Event, value: Json) -> bytes:
        if "choices" not in value and "usage" not in value:
            return b"" if self._goes_on and event.data().strip() == b"[DONE]" else event.raw
        choice = dict(_choice(value))
        came = object_of(choice.get("delta"))
        delta = self._visible(came)
        if self._is_plain and delta == came:
            return event.raw
        if self._goes_on:
            choice["finish_reason"] = None
        elif choice.get("finish_reason") == "tool_calls" and not self._showed:
            choice["finish_reason"] = "stop"
        chunk = value | {"choices": [choice | {"delta": delta}] if _choice(value) else []}
        if self.earlier and "id" in self.earlier[0]:
            chunk["id"] = self.earlier[0]["id"]
        if value.get("usage"):
            chunk["usage"] = None if self._goes_on else total_usage([*self.earlier, value])
        has_news = delta or choice.get("finish_reason") or chunk.get("usage")
        return encode_event(chunk, named=False) if has_news else b""

    def _visible(self, came: Json) -> Json:
        delta = {key: value for key, value in came.items() if key != "role" or not self.earlier}
        if text := text_of(delta.get("content")):
            delta["content"] = (_gap(self._text_end, text) if self._needs_gap else "") + text
            self._text_end, self._needs_gap = text[-1], False
        if pieces := objects_of(delta.get("tool_calls")):
            delta["tool_calls"] = [shown for piece in pieces for shown in self._visible_call(piece)]
            if not delta["tool_calls"]:
                del delta["tool_calls"]
        return delta

    def _visible_call(self, piece: Json) -> list[Json]:
        """The client's calls are numbered from 0 without gaps, as SDKs use the index as a position."""
        number = self._numbering(piece)
        if number not in self._shown:
            if not _name(piece):
                self._unnamed.setdefault(number, []).append(piece)
                return []
            taken = sum(index is not None for index in self._shown.values())
            self._shown[number] = None if self._hides(_name(piece)) else taken
            piece = _joined([*self._unnamed.pop(number), piece]) if number in self._unnamed else piece
        index = self._shown[number]
        return [] if index is None else [piece if self._is_plain else piece | {"index": index}]

    def failure(self, error: Json) -> bytes:
        return encode_event(error, named=False)
