"""Reads OpenAI Responses replies, whole or streamed, and merges several rounds into one."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from gateway.digest import digest
from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, dump, number_of, object_of, objects_of, text_of, without_keys
from gateway.wire.replies import (
    OTHER_TEXT,
    Holdback,
    Parsed,
    Replies,
    StreamMerger,
    Verdicts,
    error_in_reply,
    usage_for_client,
    usage_of,
    with_valid_arguments,
)
from gateway.wire.request import Reply, ToolCall
from gateway.wire.sse import Event, encode_event

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
# Function calls, custom tools, the shell tools and the patch tool each have their own field for their arguments.
_ARGUMENTS = ("arguments", "input", "action", "operation")
_REASONING_FORMS = ("encrypted_content", "content")

NOTICE_ID = "resp_gateway"
"""Begins the id of a reply that the gateway wrote itself, which no provider knows."""
_OPENINGS = ("response.created", "response.queued", "response.in_progress")


class ResponsesHoldback(Holdback[int | str]):
    _sequence = 0

    def _track(self, value: Json) -> None:
        kind, position = value.get("type"), _position_of(value)
        if calls_of([object_of(value.get("item"))]):
            self._open.setdefault(position, [])
        if position in self._open:
            self._open[position].append(value)
        if not self._open:
            self._sequence = max(self._sequence, number_of(value.get("sequence_number")))
        if kind == "response.output_item.done":
            self._close(position)
        elif kind in (*_ENDINGS, "error"):
            self._close(*self._open)
            for call in calls_of(objects_of(object_of(value.get("response")).get("output"))):
                self._verdicts.settled(call)

    def _call(self, pieces: list[Json]) -> ToolCall:
        call = _call_of([piece["item"] for piece in pieces if object_of(piece.get("item"))][-1])
        streamed = text_of(pieces[-1].get("arguments")) or "".join(text_of(piece.get("delta")) for piece in pieces)
        is_done = pieces[-1].get("type") == "response.output_item.done"
        return call if (is_done and call.arguments) or not streamed else replace(call, arguments=streamed)

    def empty_event(self) -> bytes:
        return encode_event({"type": "keepalive", "sequence_number": self._sequence}, named=True)


class ResponsesMerger(StreamMerger):
    """Also hides the reasoning that led only to hidden calls, which a client may not send back without them.

    What follows a reasoning item is not known when it opens. So its opening and closing wait for any other event.
    """

    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._replies = ResponsesReplies()
        self._positions: dict[object, int | None] = {}
        self._shown = 0
        self._sequence = 0
        self._done: list[Json] = []
        """The items that this round has completed."""
        self._waiting: list[Parsed] = []
        """The events of a reasoning item that the client has not yet heard of."""
        self._waiting_led_to_hidden = False
        self._sent_reasoning: dict[int, Json] = {}
        """The reasoning items that the client was sent, by their place in its output."""

    def next_round(self, ended: Json, *, last: bool) -> None:
        super().next_round(ended, last=last)
        self._positions, self._done = {}, []

    def pass_on(self, event: Event, value: Json) -> bytes:
        kind, item = value.get("type"), object_of(value.get("item"))
        if not kind:
            return (b"" if self._waiting_led_to_hidden else self.release()) + event.raw
        if kind in _ENDINGS:
            return self._ending(event, value)
        if kind in _OPENINGS and self.earlier:
            return b""
        if kind == "response.output_item.done":
            self._done.append(item)
        opens_reasoning = _is_reasoning(item) and _position_of(value) not in self._positions
        released = self.release() if opens_reasoning else b""
        shown = self._visible(value)
        if shown is None:
            self._waiting_led_to_hidden = bool(self._waiting)
            return b""
        if opens_reasoning or (self._waiting and _is_reasoning(item)):
            self._waiting.append((event, shown))
            return released
        if self._waiting_led_to_hidden and not item:
            return self._written(event, shown)
        self._waiting_led_to_hidden = False
        return self.release() + self._written(event, shown)

    def release(self) -> bytes:
        waiting, self._waiting = self._waiting, []
        if waiting and self._waiting_led_to_hidden:
            waiting = []
            self._shown -= 1
        self._waiting_led_to_hidden = False
        return b"".join(self._written(event, shown) for event, shown in waiting)

    def _visible(self, value: Json) -> Json | None:
        item, key = object_of(value.get("item")), _position_of(value)
        if item and key not in self._positions:
            name = item.get("name") if _is_hidden(item, self.hidden) else None
            hidden = bool(calls_of([item])) and self._hides(name, key)
            self._positions[key] = None if hidden else self._shown
            self._shown += not hidden
        if key not in self._positions:
            return value
        return None if self._positions[key] is None else value | {"output_index": self._positions[key]}

    def _ending(self, event: Event, value: Json) -> bytes:
        response, has_failed = object_of(value.get("response")), value["type"] == "response.failed"
        output = objects_of(response.get("output")) or self._done
        if not self._hid and (self.verdicts.blocked or any(_is_hidden(item, self.hidden) for item in output)):
            # Some servers send a call only in the last event.
            self._hid = self._waiting_led_to_hidden = True
        sent = self.release()
        if self.is_plain:
            return sent + self._written(event, value)
        if self._goes_on and not has_failed:
            return sent
        if self._apology and not has_failed:
            sent += b"".join(map(self._numbered, _message_events(_message_item(response, self._apology), self._shown)))
        ended = self._replies.without_blocked(response | {"output": output}, self.verdicts, last=not has_failed)
        rounds = [*self.earlier, ended]
        merged = self._replies.merged(rounds, self.hidden)
        # A stream may not change its id. The ledger knows which round that id stands for.
        merged |= {"id": rounds[0].get("id"), "output": self._with_sent_reasoning(merged["output"])}
        return sent + self._numbered(value | {"response": merged})

    def _with_sent_reasoning(self, output: list[Json]) -> list[Json]:
        """Puts back the reasoning that was streamed before its call was hidden, as clients match items by place.

        It goes without its id, by which the provider would look for that call.
        """
        listed = [item.get("id") for item in output]
        for position, item in self._sent_reasoning.items():
            if item.get("id") not in listed:
                output.insert(position, without_keys(item, "id"))
        return output

    def _written(self, event: Event, shown: Json) -> bytes:
        if _is_reasoning(item := object_of(shown.get("item"))):
            self._sent_reasoning[number_of(shown.get("output_index"))] = item
        if not self.is_plain:
            return self._numbered(shown)
        self._sequence = max(self._sequence, number_of(shown.get("sequence_number")) + 1)
        return event.raw

    def _numbered(self, value: Json) -> bytes:
        self._sequence += 1
        return encode_event(value | {"sequence_number": self._sequence - 1}, named=True)

    def failure(self, error: Json) -> bytes:
        detail = object_of(error.get("error"))
        return self._numbered({"type": "error", "code": detail.get("type"), "message": detail.get("message")} | error)


class ResponsesReplies(Replies):
    holdback = ResponsesHoldback
    merger = ResponsesMerger
    envelope = "response"

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        done = []
        unfinished: defaultdict[int | str, list[str]] = defaultdict(list)
        for event in events:
            reply = object_of(event.get("response")) or reply
            if event.get("type") == "response.output_item.done":
                done.append(event.get("item"))
                unfinished.pop(_position_of(event), None)
            elif delta := text_of(event.get("delta")):
                unfinished[_position_of(event)].append(delta)
            elif event.get("type") == "error":
                reply = reply | {"error": event.get("error") or {key: event.get(key) for key in ("code", "message")}}
        if reply.get("output"):
            return reply
        if unfinished:
            reply = reply | {OTHER_TEXT: "".join(map("".join, unfinished.values()))}
        return reply | {"output": done}

    def is_ending(self, event: Json) -> bool:
        return event.get("type") in _ENDINGS

    def summary(self, reply: Json) -> Reply:
        output = objects_of(reply.get("output"))
        thoughts = (item for item in output if _is_reasoning(item))
        parts = (part for item in thoughts for part in objects_of(item.get("summary") or item.get("content")))
        searches = sum(item.get("type") == "web_search_call" for item in output)
        return Reply(
            id=text_of(reply.get("id")),
            text="".join(text for item in output for text in texts_of(item.get("content"))),
            reasoning="\n".join(text_of(part.get("text")) for part in parts),
            calls=calls_of(output),
            usage=usage_of(object_of(reply.get("usage")), reply.get("service_tier"), searches),
            complete=reply.get("status") in ("completed", "incomplete"),
            error=error_in_reply(reply),
            model=text_of(reply.get("model")),
            other_text=text_of(reply.get(OTHER_TEXT)),
        )

    def ran_providers_tool(self, reply: Json) -> bool:
        output = objects_of(reply.get("output"))
        return any(text_of(item.get("type")).endswith("_call") and "call_id" not in item for item in output)

    def said(self, reply: Json) -> list[Json]:
        output = [with_valid_arguments(item) for item in objects_of(reply.get("output"))]
        if reply.get("store") is not False:
            return output
        # Unstored reasoning can be sent back only in its encrypted or plain form, and an id points at nothing.
        lost = [item for item in output if _is_reasoning(item) and not any(map(item.get, _REASONING_FORMS))]
        if not lost:
            return output
        return [without_keys(item, "id") for item in output if item not in lost]

    def merged(self, rounds: Sequence[Json], hidden: Collection[str]) -> Json:
        output = [item for reply in rounds for item in _output_without(reply, lambda item: _is_hidden(item, hidden))]
        reply = rounds[-1] | {"output": output, "usage": usage_for_client(rounds) or None}
        if "tools" in reply:
            reply["tools"] = [tool for tool in objects_of(reply["tools"]) if text_of(tool.get("name")) not in hidden]
        return reply

    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        kept = _output_without(reply, lambda item: any(map(verdicts.settled, calls_of([item]))))
        if last and verdicts.blocked and not calls_of(kept):
            kept.append(_message_item(reply, verdicts.apology))
        return reply | {"output": kept}

    def _notice(self, model: str, text: str, name: str) -> tuple[Json, list[Json]]:
        head: Json = {"id": NOTICE_ID + name, "object": "response", "created_at": int(time.time()), "model": model}
        head |= {"store": False, "tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "error": None}
        details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
        usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0} | details
        item = _message_item(head, text)
        whole = head | {"status": "completed", "output": [item], "usage": usage}
        events: list[Json] = [
            {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
            *_message_events(item, 0),
            {"type": "response.completed", "response": whole},
        ]
        return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _is_hidden(item: Json, hidden: Collection[str]) -> bool:
    return item.get("type") == "function_call" and text_of(item.get("name")) in hidden


def _output_without(reply: Json, is_removed: Callable[[Json], bool]) -> list[Json]:
    """Returns the output without some calls, and without the reasoning that led only to them.

    The provider refuses a history in which reasoning is not followed by a call or message of the same reply.
    """
    kept: list[Json] = []
    follows_removed = False
    for item in objects_of(reply.get("output")):
        if follows_removed and _is_reasoning(item):
            _drop_last_reasoning(kept)
        follows_removed = is_removed(item)
        if not follows_removed:
            kept.append(item)
    if follows_removed:
        _drop_last_reasoning(kept)
    return kept


def _drop_last_reasoning(output: list[Json]) -> None:
    while output and _is_reasoning(output[-1]):
        output.pop()


def _is_reasoning(item: Json) -> bool:
    return item.get("type") == "reasoning"


def calls_of(output: Iterable[Json]) -> tuple[ToolCall, ...]:
    """Returns the calls that a client must answer. The provider runs those without a `call_id` itself."""
    return tuple(
        _call_of(item) for item in output if "call_id" in item and not text_of(item.get("type")).endswith("_output")
    )


def _call_of(item: Json) -> ToolCall:
    kind = text_of(item.get("type"))
    arguments = next((item[key] for key in _ARGUMENTS if item.get(key)), "")
    text = arguments if isinstance(arguments, str) else dump(arguments).decode()
    own_kind = "" if kind == "function_call" else kind
    return ToolCall(text_of(item.get("call_id")), text_of(item.get("name")) or kind, text, own_kind)


def _position_of(event: Json) -> int | str:
    """Returns the index of the item that an event belongs to, or its id, since not every server numbers its items."""
    if "output_index" in event:
        return number_of(event["output_index"])
    item = object_of(event.get("item"))
    return text_of(event.get("item_id") or item.get("id") or item.get("call_id"))


def _message_item(reply: Json, text: str) -> Json:
    part = {"type": "output_text", "text": text, "annotations": []}
    name = f"msg_{digest(text_of(reply.get('id')), text)}"
    return {"type": "message", "id": name, "role": "assistant", "status": "completed", "content": [part]}


def _message_events(item: Json, index: int) -> list[Json]:
    (part,) = item["content"]
    at = {"item_id": item["id"], "output_index": index, "content_index": 0}
    opened = item | {"status": "in_progress", "content": []}
    return [
        {"type": "response.output_item.added", "output_index": index, "item": opened},
        {"type": "response.content_part.added", **at, "part": part | {"text": ""}},
        {"type": "response.output_text.delta", **at, "delta": part["text"], "logprobs": []},
        {"type": "response.output_text.done", **at, "text": part["text"], "logprobs": []},
        {"type": "response.content_part.done", **at, "part": part},
        {"type": "response.output_item.done", "output_index": index, "item": item},
    ]
