"""Reads Chat Completions replies, whole or streamed, and merges several rounds into one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from gateway.wire.chat.deltas import (
    SIGNED_FIELDS,
    Handover,
    Numbering,
    call_of,
    call_parts,
    calls_of,
    gap,
    is_signed,
    joined,
)
from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, number_of, object_of, objects_of, text_of
from gateway.wire.replies import (
    Holdback,
    Replies,
    StreamMerger,
    Verdicts,
    error_in_reply,
    usage_for_client,
    with_valid_arguments,
)
from gateway.wire.request import Reply, ToolCall, Usage
from gateway.wire.sse import Event, encode_event, parse_object

_TEXTS = ("content", "reasoning", "reasoning_content")

_CALL_FIELDS = ("tool_calls", "function_call")

_REASONING = ("reasoning_content", "reasoning")
# Where providers count cached tokens: OpenAI and most others, then DeepSeek, then Kimi.
_CACHED = (("prompt_tokens_details", "cached_tokens"), ("prompt_cache_hit_tokens",), ("cached_tokens",))
# Where they count tokens written to the cache: OpenAI and OpenRouter, then Qwen.
_WRITTEN = (("prompt_tokens_details", "cache_write_tokens"), ("prompt_tokens_details", "cache_creation_input_tokens"))


class ChatHoldback(Holdback[tuple[int, int]]):
    """Identifies a call by its choice and its number in that choice.

    No event marks the end of a call. It ends with its choice, or when text follows arguments that are complete.
    """

    def __init__(self, verdicts: Verdicts) -> None:
        super().__init__(verdicts)
        self._numberings: defaultdict[int, Numbering] = defaultdict(Numbering)
        self._pieces: dict[tuple[int, int], list[Json]] = {}
        self._latest: Json = {}

    def _track(self, value: Json) -> None:
        for choice in objects_of(value.get("choices")):
            self._latest = value
            index, delta = number_of(choice.get("index")), object_of(choice.get("delta"))
            parts = call_parts(delta)
            for part in parts:
                position = (index, self._numberings[index](part))
                self._open[position] = self._pieces.setdefault(position, [])
                self._open[position].append(part)
            if self._open and choice.get("finish_reason"):
                self._close(*(position for position in self._open if position[0] == index))
            elif self._open and not parts and any(delta.get(key) for key in _TEXTS):
                self._close(*(position for position in self._open if position[0] == index and self._is_whole(position)))

    def _is_whole(self, position: tuple[int, int]) -> bool:
        pieces = self._open[position]
        if not call_of(pieces[-1]).arguments.rstrip().endswith("}"):
            return False
        return bool(parse_object(self._call(pieces).arguments.encode("utf-8", "backslashreplace")))

    def _call(self, pieces: list[Json]) -> ToolCall:
        return call_of(joined(pieces))

    def empty_event(self) -> bytes:
        head = {key: self._latest[key] for key in ("id", "object", "created", "model") if key in self._latest}
        return encode_event(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": None}]}, named=False)


def _with_calls(message: Json, calls: list[Json]) -> Json:
    if calls and not message.get("tool_calls"):
        return message  # a legacy call, which is the only one
    rest = {key: value for key, value in message.items() if key not in _CALL_FIELDS}
    return rest | {"tool_calls": calls} if calls else rest


def _stopped(choice: Json) -> Json:
    return choice | {"finish_reason": "stop"} if choice.get("finish_reason") in _CALL_FIELDS else choice


def message_without(message: Json, is_hidden: Callable[[ToolCall], object]) -> Json:
    """Returns the message of a whole reply without the calls that the client must not see."""
    handover, calls, kept = Handover(), call_parts(message), []
    for call in calls:
        if is_hidden(call_of(call)):
            handover.hide(call)
        else:
            kept.append(handover.show(call))
    if len(kept) == len(calls):
        return message
    return handover.with_details(_with_calls(message, kept))


def choice_without(choice: Json, verdicts: Verdicts, *, last: bool) -> Json:
    """Returns a choice of a whole reply without its blocked calls."""
    came = object_of(choice.get("message"))
    message = message_without(came, verdicts.settled)
    if message is came:
        return choice
    if call_parts(message) or not last:
        return choice | {"message": message}
    text = "".join(texts_of(message.get("content")))
    return _stopped(choice) | {"message": message | {"content": text + gap(text, verdicts.apology) + verdicts.apology}}


class ChoicesMerger(StreamMerger):
    """Filters a stream that no hidden round can follow, such as one with several choices."""

    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._numberings: defaultdict[int, Numbering] = defaultdict(Numbering)
        self._handovers: defaultdict[int, Handover] = defaultdict(Handover)
        self._shown: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._text_ends: defaultdict[int, str] = defaultdict(str)

    def pass_on(self, event: Event, value: Json) -> bytes:
        came = objects_of(value.get("choices"))
        choices = [self._visible(choice) for choice in came]
        return event.raw if choices == came else encode_event(value | {"choices": choices}, named=False)

    def _visible(self, choice: Json) -> Json:
        index, delta = number_of(choice.get("index")), object_of(choice.get("delta"))
        shown, kept, text = self._shown[index], [], text_of(delta.get("content"))
        self._text_ends[index] = text[-1:] or self._text_ends[index]
        for part in call_parts(delta):
            number = self._numberings[index](part)
            if (index, number) in self.verdicts.positions:
                self._handovers[index].hide(part)
            else:
                kept.append(self._handovers[index].show(part) | {"index": shown.setdefault(number, len(shown))})
        if not any(isinstance(position, tuple) and position[0] == index for position in self.verdicts.positions):
            return choice
        delta, apology = self._handovers[index].with_details(_with_calls(delta, kept)), self.verdicts.apology
        if shown or not choice.get("finish_reason"):
            return choice | {"delta": delta}
        return _stopped(choice) | {"delta": delta | {"content": text + gap(self._text_ends[index], apology) + apology}}

    def failure(self, error: Json) -> bytes:
        return encode_event(error, named=False)


def _choice(reply: Json) -> Json:
    for choice in choices if isinstance(choices := reply.get("choices"), list) else ():
        if isinstance(choice, dict) and not choice.get("index"):
            return choice
    return {}


def _message(reply: Json) -> Json:
    return object_of(_choice(reply).get("message"))


def _usage_in(reply: Json) -> Json:
    """Returns the usage of a reply or chunk. Kimi's streams have it inside the choice."""
    return object_of(reply.get("usage") or _choice(reply).get("usage"))


def _first_count(usage: Json, paths: Sequence[tuple[str, ...]]) -> int | None:
    for *parents, key in paths:
        holder = object_of(usage.get(parents[0])) if parents else usage
        if holder.get(key) is not None:
            return number_of(holder[key])
    return None


class ChatReplies(Replies):
    def with_more_input(self, value: Json, tokens: int) -> Json:
        raised, choice = super().with_more_input(value, tokens), _choice(value)
        raised_choice = super().with_more_input(choice, tokens)
        return raised if raised_choice is choice else raised | {"choices": [raised_choice]}

    def _cached_input(self, usage: Json, tokens: int) -> Json:
        totals = ("prompt_tokens", "total_tokens", "prompt_cache_hit_tokens", "cached_tokens")
        counts = {key: tokens for key in totals if key in usage}
        return counts | {"prompt_tokens_details": {"cached_tokens": tokens}} if "prompt_tokens" in usage else {}

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        deltas, finish = [], None
        for event in events:
            for key in ("id", "error"):
                if value := event.get(key):
                    reply[key] = value
            if usage := _usage_in(event):
                reply["usage"] = usage
            choice = _choice(event)
            deltas.append(object_of(choice.get("delta")))
            finish = choice.get("finish_reason") or finish
        message = {"role": "assistant", "content": None} | joined(deltas)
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
            usage=_usage(_usage_in(reply)),
            complete=bool(_choice(reply).get("finish_reason")) and not reply.get("error"),
            error=error_in_reply(reply),
        )

    def ran_providers_tool(self, reply: Json) -> bool:
        return bool(_message(reply).get("annotations") or reply.get("citations"))

    def said(self, reply: Json) -> list[Json]:
        # DeepSeek wants its `reasoning_content` back even when it is empty.
        kept = (item for item in _message(reply).items() if item[1] or item == ("reasoning_content", ""))
        message = {key: value for key, value in kept if key != "annotations"}
        if calls := objects_of(message.get("tool_calls")):
            message["tool_calls"] = [_as_history(call) for call in calls]
        elif not message.get("content") and not message.get("refusal"):
            return []  # a model may add nothing after a tool's result, but many servers refuse an empty turn
        return [{"role": "assistant", "content": None if calls else ""} | message]

    def merged(self, rounds: Sequence[Json], hidden: Collection[str]) -> Json:
        message = dict(message_without(_message(rounds[-1]), lambda call: call.name in hidden))
        choice = dict(_choice(rounds[-1]))
        # Signed thinking must come back as one reply gave it, so the client gets that of one round.
        signed = next(filter(is_signed, map(_message, rounds[:-1])), {})
        message |= {key: signed[key] for key in SIGNED_FIELDS if key in signed}
        for key in ("content", *_REASONING):
            text = ""
            for piece in ("".join(texts_of(_message(reply).get(key))) for reply in rounds):
                text += gap(text, piece) + piece
            message |= {key: text} if text else {}
        if choice.get("finish_reason") == "tool_calls" and not calls_of(message):
            choice["finish_reason"] = "stop"
        usage = usage_for_client(rounds)
        return rounds[-1] | {"choices": [choice | {"message": message}]} | ({"usage": usage} if usage else {})

    def merger(self, hidden: Collection[str]) -> StreamMerger:
        return _ChatMerger(hidden)

    def single_round_merger(self) -> StreamMerger:
        return ChoicesMerger(())

    def holdback(self, verdicts: Verdicts) -> ChatHoldback:
        return ChatHoldback(verdicts)

    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        choices = objects_of(reply.get("choices"))
        return reply | {"choices": [choice_without(choice, verdicts, last=last) for choice in choices]}


def _as_history(call: Json) -> Json:
    call = {key: value for key, value in call.items() if key != "index"}
    return call | {"function": with_valid_arguments(object_of(call["function"]))} if "function" in call else call


def _usage(usage: Json) -> Usage | None:
    if "prompt_tokens" not in usage:
        return None
    cached, written = _first_count(usage, _CACHED), _first_count(usage, _WRITTEN)
    return Usage(number_of(usage["prompt_tokens"]), number_of(usage.get("completion_tokens")), cached, written)


class _ChatMerger(StreamMerger):
    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._numbering = Numbering()
        self._shown: dict[int, int | None] = {}
        self._unnamed: dict[int, list[Json]] = {}
        self._handover = Handover()
        self._text_end = ""
        self._needs_gap = False

    def next_round(self, ended: Json, *, last: bool) -> None:
        super().next_round(ended, last=last)
        self._numbering, self._shown, self._unnamed, self._needs_gap = Numbering(), {}, {}, True
        self._handover = Handover()

    def pass_on(self, event: Event, value: Json) -> bytes:
        if "choices" not in value and "usage" not in value:
            return b"" if self._goes_on and event.data().strip() == b"[DONE]" else event.raw
        choice = dict(_choice(value))
        came = object_of(choice.get("delta"))
        delta = self._visible(came)
        if self.is_plain and delta == came:
            return event.raw
        if self._goes_on:
            choice["finish_reason"] = None
        elif choice.get("finish_reason") == "tool_calls" and not self._showed:
            choice["finish_reason"] = "stop"
        if choice.get("finish_reason") and (apology := self._apology):
            delta["content"] = text_of(delta.get("content")) + gap(self._text_end, apology) + apology
        if choice.get("usage"):
            choice["usage"] = None if self._goes_on else usage_for_client([*self.earlier, choice])
        chunk = value | {"choices": [choice | {"delta": delta}] if _choice(value) else []}
        if self.earlier and "id" in self.earlier[0]:
            chunk["id"] = self.earlier[0]["id"]
        if value.get("usage"):
            chunk["usage"] = None if self._goes_on else usage_for_client([*self.earlier, value])
        has_news = delta or choice.get("finish_reason") or choice.get("usage") or chunk.get("usage")
        return encode_event(chunk, named=False) if has_news else b""

    def _visible(self, came: Json) -> Json:
        delta = {key: value for key, value in came.items() if key != "role" or not self.earlier}
        if text := text_of(delta.get("content")):
            delta["content"] = (gap(self._text_end, text) if self._needs_gap else "") + text
            self._text_end, self._needs_gap = text[-1], False
        if pieces := objects_of(delta.get("tool_calls")):
            delta["tool_calls"] = [shown for piece in pieces for shown in self._visible_call(piece)]
            if not delta["tool_calls"]:
                del delta["tool_calls"]
        if any(is_signed(_message(reply)) for reply in self.earlier):
            return {key: value for key, value in delta.items() if key not in SIGNED_FIELDS}
        return self._handover.with_details(delta)

    def _visible_call(self, piece: Json) -> list[Json]:
        """Renumbers the client's calls from 0 without gaps, because SDKs use the index as a list position."""
        number = self._numbering(piece)
        if number not in self._shown:
            if self.hidden and not call_of(piece).name:
                self._unnamed.setdefault(number, []).append(piece)
                return []
            taken = sum(index is not None for index in self._shown.values())
            self._shown[number] = None if self._hides(call_of(piece).name, (0, number)) else taken
            piece = joined([*self._unnamed.pop(number), piece]) if number in self._unnamed else piece
        index = self._shown[number]
        if index is None:
            self._handover.hide(piece)
            return []
        piece = self._handover.show(piece)
        return [piece if self.is_plain else piece | {"index": index}]

    def failure(self, error: Json) -> bytes:
        return encode_event(error, named=False)
