"""Reads Anthropic Messages replies, whole or streamed, and merges several rounds into one."""

from collections.abc import Collection, Iterable, Sequence

from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, dump, number_of, object_of, objects_of, text_of, without_keys
from gateway.wire.replies import (
    OTHER_TEXT,
    Holdback,
    Replies,
    StreamMerger,
    Verdicts,
    error_in_reply,
    usage_for_client,
    usage_of,
)
from gateway.wire.request import Reply, ToolCall
from gateway.wire.sse import Event, encode_event, parse_arguments

THINKING = ("thinking", "redacted_thinking")
_CACHE_COUNTS = ("cache_read_input_tokens", "cache_creation_input_tokens")


class MessagesHoldback(Holdback[int]):
    """Identifies a call by the index of its content block."""

    def _track(self, value: Json) -> None:
        index = number_of(value.get("index"))
        match value.get("type"):
            case "content_block_start" if object_of(value.get("content_block")).get("type") == "tool_use":
                self._open[index] = [value["content_block"]]
            case "content_block_delta" if index in self._open:
                self._open[index].append(object_of(value.get("delta")))
            case "content_block_stop":
                self._close(index)
            case "message_delta" | "error":
                self._close(*self._open)

    def _call(self, pieces: list[Json]) -> ToolCall:
        block, *deltas = pieces
        arguments = _arguments(deltas) or dump(block.get("input")).decode()
        return ToolCall(text_of(block.get("id")), text_of(block.get("name")), arguments)

    def empty_event(self) -> bytes:
        return encode_event({"type": "ping"}, named=True)


class MessagesMerger(StreamMerger):
    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._positions: dict[int, int | None] = {}
        self._shown = 0
        self._usage: Json = {}
        self._shows_thinking = True

    def next_round(self, ended: Json, *, last: bool) -> None:
        super().next_round(ended, last=last)
        self._shows_thinking = not self._shown

    def pass_on(self, event: Event, value: Json) -> bytes:
        match value.get("type"):
            case "message_start":
                self._usage = object_of(object_of(value.get("message")).get("usage"))
                return b"" if self.earlier else event.raw
            case "content_block_start" | "content_block_delta" | "content_block_stop":
                return self._block_event(event, value)
            case "message_delta" | "message_stop" if self._goes_on:
                return b""
            case "message_delta" if not self.is_plain:
                delta = dict(object_of(value.get("delta")))
                if delta.get("stop_reason") == "tool_use" and not self._showed:
                    delta["stop_reason"] = "end_turn"
                ending = value | {"delta": delta, "usage": self._final_usage(value.get("usage"))}
                apology = _text_events(self._apology, self._shown) if self._apology else []
                return b"".join(encode_event(each, named=True) for each in (*apology, ending))
            case _:
                return event.raw

    def _final_usage(self, update: object) -> Json:
        usage = usage_for_client([*self.earlier, {"usage": _updated(self._usage, update)}])
        # A client keeps the counts of `message_start` unless they are given again.
        opening = object_of(self.earlier[0].get("usage")) if self.earlier else {}
        return _updated({key: 0 for key in _CACHE_COUNTS if opening.get(key)}, usage)

    def _block_event(self, event: Event, value: Json) -> bytes:
        index = number_of(value.get("index"))
        if value["type"] == "content_block_start":
            block = object_of(value.get("content_block"))
            if block.get("type") == "tool_use":
                hidden = self._hides(block.get("name"), index)
            else:
                hidden = block.get("type") in THINKING and not self._shows_thinking
            self._positions[index] = None if hidden else self._shown
            self._shown += not hidden
        position = self._positions.get(index, index)
        if position is None:
            return b""
        if position == index or self.is_plain:
            return event.raw
        return encode_event(value | {"index": position}, named=True)


class MessagesReplies(Replies):
    holdback = MessagesHoldback
    merger = MessagesMerger
    envelope = "message"

    def _cached_input(self, usage: Json, tokens: int) -> Json:
        # A later event's count replaces an earlier one, so only an event that has the count may be given a new one.
        counts_input = any(usage.get(key) is not None for key in ("input_tokens", "cache_read_input_tokens"))
        return {"cache_read_input_tokens": tokens} if counts_input else {}

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, tuple[Json, list[Json]]] = {}
        for event in events:
            index = number_of(event.get("index"))
            match event.get("type"):
                case "message_start":
                    reply = dict(object_of(event.get("message")))
                    # This count is from before the reply was written.
                    reply["usage"] = without_keys(object_of(reply.get("usage")), "output_tokens")
                case "content_block_start":
                    blocks[index] = (object_of(event.get("content_block")), [])
                case "content_block_delta" if index in blocks:
                    blocks[index][1].append(object_of(event.get("delta")))
                case "message_delta":
                    reply |= object_of(event.get("delta")) | {"usage": _updated(reply.get("usage"), event.get("usage"))}
                case "error":
                    reply["error"] = event.get("error") or True
        for _, deltas in blocks.values():
            if (arguments := _arguments(deltas)) and not reply.get("stop_reason") and not parse_arguments(arguments):
                reply[OTHER_TEXT] = arguments
        return reply | {"content": [_completed(block, deltas) for block, deltas in blocks.values()]}

    def is_ending(self, event: Json) -> bool:
        return event.get("type") == "message_delta"

    def summary(self, reply: Json) -> Reply:
        blocks = objects_of(reply.get("content"))
        return Reply(
            id=text_of(reply.get("id")),
            text="".join(texts_of(blocks)),
            reasoning="\n".join(text_of(block["thinking"]) for block in blocks if "thinking" in block),
            calls=calls_of(blocks),
            usage=usage_of(object_of(reply.get("usage"))),
            complete=bool(reply.get("stop_reason")) and not reply.get("error"),
            error=error_in_reply(reply),
            model=text_of(reply.get("model")),
            other_text=text_of(reply.get(OTHER_TEXT)),
        )

    def ran_providers_tool(self, reply: Json) -> bool:
        return any(text_of(block.get("type")).endswith("_tool_result") for block in objects_of(reply.get("content")))

    def said(self, reply: Json) -> list[Json]:
        # The API may send an empty text block, but does not take one back.
        blocks = [block for block in objects_of(reply.get("content")) if block.get("text") != ""]
        return [{"role": "assistant", "content": blocks}] if blocks else []

    def merged(self, rounds: Sequence[Json], hidden: Collection[str]) -> Json:
        shown: list[Json] = []
        for each in rounds:
            # Thinking must open its turn, and come back as one reply gave it. So only the opening round's is shown.
            left_out = THINKING if shown else ()
            for block in objects_of(each.get("content")):
                is_hidden = block.get("type") == "tool_use" and text_of(block.get("name")) in hidden
                if not is_hidden and block.get("type") not in left_out:
                    shown.append(block)
        reply = rounds[-1] | {"content": shown, "usage": usage_for_client(rounds)}
        if reply.get("stop_reason") == "tool_use" and not calls_of(shown):
            reply["stop_reason"] = "end_turn"
        return reply

    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        blocks = objects_of(reply.get("content"))
        kept = [block for block in blocks if not any(map(verdicts.settled, calls_of([block])))]
        if last and verdicts.blocked and not calls_of(kept):
            kept.append({"type": "text", "text": verdicts.apology})
        return reply | {"content": kept}

    def _notice(self, model: str, text: str, name: str) -> tuple[Json, list[Json]]:
        usage = {"input_tokens": 0, "output_tokens": 0}
        stop = {"stop_reason": "end_turn", "stop_sequence": None}
        head = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": model, "usage": usage}
        return head | {"content": [{"type": "text", "text": text}]} | stop, [
            {"type": "message_start", "message": head | {"content": []} | dict.fromkeys(stop)},
            *_text_events(text, 0),
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]


def calls_of(blocks: Iterable[Json]) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(text_of(block.get("id")), text_of(block.get("name")), dump(block.get("input")).decode())
        for block in blocks
        if block.get("type") == "tool_use"
    )


def _arguments(deltas: Sequence[Json]) -> str:
    return "".join(text_of(delta.get("partial_json")) for delta in deltas)


def _completed(block: Json, deltas: Sequence[Json]) -> Json:
    block = dict(block)
    for key in ("text", "thinking", "signature"):
        if pieces := [text_of(delta[key]) for delta in deltas if key in delta]:
            block[key] = text_of(block.get(key)) + "".join(pieces)
    if arguments := _arguments(deltas):
        block["input"] = parse_arguments(arguments)
    if citations := [delta["citation"] for delta in deltas if "citation" in delta]:
        block["citations"] = citations
    for delta in deltas:
        if delta.get("type") == "compaction_delta":  # it holds the whole summary, not a piece
            block |= without_keys(delta, "type")
    return block


def _updated(usage: object, update: object) -> Json:
    """Applies a usage update. A stream's counts are running totals, so the later one wins."""
    return object_of(usage) | {key: value for key, value in object_of(update).items() if value is not None}


def _text_events(text: str, index: int) -> list[Json]:
    return [
        {"type": "content_block_start", "index": index, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": index},
    ]
