"""Reads Chat Completions replies, whole or streamed, and merges several rounds into one."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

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
    written_in,
)
from gateway.wire.content import texts_of
from gateway.wire.rawjson import Json, number_of, object_of, objects_of, text_of, without_keys
from gateway.wire.replies import (
    OTHER_TEXT,
    Holdback,
    Replies,
    StreamMerger,
    Verdicts,
    error_in_reply,
    usage_for_client,
    usage_of,
    with_valid_arguments,
)
from gateway.wire.request import Reply, ToolCall
from gateway.wire.sse import Event, encode_event, parse_arguments

_REASONING = ("reasoning_content", "reasoning")
_TEXTS = ("content", *_REASONING)
_CALL_FIELDS = ("tool_calls", "function_call")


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
        return bool(parse_arguments(self._call(pieces).arguments))

    def _call(self, pieces: list[Json]) -> ToolCall:
        return call_of(joined(pieces))

    def empty_event(self) -> bytes:
        head = {key: self._latest[key] for key in ("id", "object", "created", "model") if key in self._latest}
        return encode_event(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": None}]}, named=False)


@dataclass(slots=True)
class _StreamedChoice:
    """Holds what one round has streamed of one choice's calls."""

    numbering: Numbering = field(default_factory=Numbering)
    handover: Handover = field(default_factory=Handover)
    places: dict[int, int | None] = field(default_factory=dict)
    """Maps the number of each call to the index that the client knows it by, or to None if it is hidden."""
    unnamed: dict[int, list[Json]] = field(default_factory=dict)
    """The pieces of calls whose name has not come yet."""
    has_text: bool = False

    @property
    def shown(self) -> int:
        """Returns how many calls the client has been shown."""
        return sum(place is not None for place in self.places.values())


class ChatMerger(StreamMerger):
    names_events = False

    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._choices: defaultdict[int, _StreamedChoice] = defaultdict(_StreamedChoice)
        self._last_letters: defaultdict[int, str] = defaultdict(str)

    def next_round(self, ended: Json, *, last: bool) -> None:
        super().next_round(ended, last=last)
        self._choices.clear()

    def pass_on(self, event: Event, value: Json) -> bytes:
        if "choices" not in value and "usage" not in value:
            return b"" if self._goes_on and event.data().strip() == b"[DONE]" else event.raw
        came = objects_of(value.get("choices"))
        choices = [self._visible(choice) for choice in came]
        if self.is_plain and choices == came:
            return event.raw
        choices = [self._with_usage(self._with_ending(choice)) for choice in choices]
        chunk = self._with_usage(value) | {"choices": choices}
        if self.earlier and "id" in self.earlier[0]:
            chunk["id"] = self.earlier[0]["id"]
        has_news = any(choice.get(key) for choice in choices for key in ("delta", "finish_reason", "usage"))
        return encode_event(chunk, named=False) if has_news or chunk.get("usage") else b""

    def _visible(self, choice: Json) -> Json:
        """Returns a choice whose delta lacks what the client must not see, or has already been sent."""
        index, came = number_of(choice.get("index")), object_of(choice.get("delta"))
        streamed = self._choices[index]
        delta = without_keys(came, "role") if self.earlier else dict(came)
        if text := text_of(delta.get("content")):
            if not streamed.has_text:
                delta["content"] = gap(self._last_letters[index], text) + text
            streamed.has_text = True
            self._last_letters[index] = text[-1]
        pieces = call_parts(delta)
        visible = [shown for piece in pieces if (shown := self._visible_call(index, piece)) is not None]
        if visible != pieces:
            delta = _with_calls(delta, visible)
        if any(is_signed(_message(reply)) for reply in self.earlier):
            delta = without_keys(delta, *SIGNED_FIELDS)
        else:
            delta = streamed.handover.with_details(delta)
        return choice if delta == came else choice | {"delta": delta}

    def _visible_call(self, index: int, piece: Json) -> Json | None:
        """Renumbers the client's calls from 0 without gaps, because SDKs use the index as a list position."""
        streamed = self._choices[index]
        number = streamed.numbering(piece)
        if number not in streamed.places:
            name = call_of(piece).name
            if self.hidden and not name:
                streamed.unnamed.setdefault(number, []).append(piece)
                return None
            streamed.places[number] = None if self._hides(name, (index, number)) else streamed.shown
            if number in streamed.unnamed:
                piece = joined([*streamed.unnamed.pop(number), piece])
        place = streamed.places[number]
        if place is None:
            streamed.handover.hide(piece)
            return None
        piece = streamed.handover.show(piece)
        return piece if self.is_plain else piece | {"index": place}

    def _with_ending(self, choice: Json) -> Json:
        """Keeps a choice open if another round follows. One that ends with only blocked calls gets the apology."""
        index, delta = number_of(choice.get("index")), object_of(choice.get("delta"))
        choice = choice | {"delta": delta}
        if self._goes_on:
            return choice | {"finish_reason": None}
        streamed = self._choices[index]
        if streamed.shown or not choice.get("finish_reason"):
            return choice
        if self.last and any((index, number) in self.verdicts.positions for number in streamed.places):
            apology = gap(self._last_letters[index], self.verdicts.apology) + self.verdicts.apology
            choice["delta"] = delta | {"content": text_of(delta.get("content")) + apology}
        return _stopped(choice)

    def _with_usage(self, holder: Json) -> Json:
        """Returns a chunk or a choice whose usage, if it has any, is that of all rounds."""
        if not holder.get("usage"):
            return holder
        return holder | {"usage": None if self._goes_on else usage_for_client([*self.earlier, holder])}


class ChatReplies(Replies):
    holdback = ChatHoldback
    merger = ChatMerger
    stream_end = b"data: [DONE]\n\n"
    input_key = "prompt_tokens"

    def with_more_input(self, value: Json, tokens: int) -> Json:
        raised, choice = super().with_more_input(value, tokens), _choice(value)
        raised_choice = super().with_more_input(choice, tokens)
        return raised if raised_choice is choice else raised | {"choices": [raised_choice]}

    def gathered(self, events: Iterable[Json]) -> Json:
        reply: Json = {}
        deltas, finish, further = [], None, []
        for event in events:
            for key in ("id", "error", "model", "service_tier"):
                if value := event.get(key):
                    reply[key] = value
            if usage := _usage_in(event):
                reply["usage"] = usage
            choice = _choice(event)
            deltas.append(object_of(choice.get("delta")))
            finish = choice.get("finish_reason") or finish
            further += [each.get("delta") for each in _further_choices(event)]
        if further:
            reply[OTHER_TEXT] = written_in(further)
        message = {"role": "assistant", "content": None} | joined(deltas)
        return reply | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}

    def is_ending(self, event: Json) -> bool:
        return bool(_choice(event).get("finish_reason"))

    def summary(self, reply: Json) -> Reply:
        message, streamed = _message(reply), text_of(reply.get(OTHER_TEXT))
        further = [choice.get("message") for choice in _further_choices(reply)]
        return Reply(
            id=text_of(reply.get("id")),
            text="".join(texts_of(message.get("content"))),
            reasoning=_reasoning_in(message),
            calls=calls_of(message),
            usage=usage_of(_usage_in(reply), reply.get("service_tier")),
            complete=bool(_choice(reply).get("finish_reason")) and not reply.get("error"),
            error=error_in_reply(reply),
            model=text_of(reply.get("model")),
            other_text=text_of(message.get("refusal")) + written_in(further) + streamed,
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
        message = dict(_message_without(_message(rounds[-1]), lambda call: call.name in hidden))
        # Signed thinking must come back as one reply gave it, so the client gets that of one round.
        signed = next(filter(is_signed, map(_message, rounds[:-1])), {})
        message |= {key: signed[key] for key in SIGNED_FIELDS if key in signed}
        for key in ("content", *_REASONING):
            text = ""
            for piece in ("".join(texts_of(_message(reply).get(key))) for reply in rounds):
                text += gap(text, piece) + piece
            if text:
                message[key] = text
        choice = _choice(rounds[-1]) | {"message": message}
        merged = rounds[-1] | {"choices": [choice if calls_of(message) else _stopped(choice)]}
        if usage := usage_for_client(rounds):
            merged["usage"] = usage
        return merged

    def without_blocked(self, reply: Json, verdicts: Verdicts, *, last: bool) -> Json:
        choices = objects_of(reply.get("choices"))
        return reply | {"choices": [_choice_without(choice, verdicts, last=last) for choice in choices]}

    def _notice(self, model: str, text: str, name: str) -> tuple[Json, list[Json]]:
        head = {"id": f"chatcmpl-{name}", "object": "chat.completion", "created": int(time.time()), "model": model}
        message = {"role": "assistant", "content": text}
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        whole = head | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}
        chunk = head | {"object": "chat.completion.chunk"}
        return whole, [
            chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage},
        ]


def _with_calls(message: Json, calls: list[Json]) -> Json:
    if calls and not message.get("tool_calls"):
        return message  # a legacy call, which is the only one
    rest = without_keys(message, *_CALL_FIELDS)
    return rest | {"tool_calls": calls} if calls else rest


def _stopped(choice: Json) -> Json:
    return choice | {"finish_reason": "stop"} if choice.get("finish_reason") in _CALL_FIELDS else choice


def _choice(reply: Json) -> Json:
    """Returns the first choice, which is the only one that the gateway reads."""
    for choice in objects_of(reply.get("choices")):
        if not choice.get("index"):
            return choice
    return {}


def _message(reply: Json) -> Json:
    return object_of(_choice(reply).get("message"))


def _further_choices(reply: Json) -> list[Json]:
    return [choice for choice in objects_of(reply.get("choices")) if choice.get("index")]


def _reasoning_in(message: Json) -> str:
    """Returns the reasoning from the first place that has it, since routers give it in several."""
    texts = [text_of(message.get(key)) for key in _REASONING]
    thoughts = [block for block in objects_of(message.get("content")) if block.get("type") == "thinking"]
    texts += map(written_in, (*map(message.get, SIGNED_FIELDS), thoughts))
    return next(filter(None, texts), "")


def _usage_in(reply: Json) -> Json:
    """Returns the usage of a reply or chunk. Kimi's streams have it inside the choice."""
    return object_of(reply.get("usage") or _choice(reply).get("usage"))


def _message_without(message: Json, is_hidden: Callable[[ToolCall], object]) -> Json:
    """Returns the message of a whole reply without the calls that the client must not see."""
    handover, calls = Handover(), call_parts(message)
    kept = []
    for call in calls:
        if is_hidden(call_of(call)):
            handover.hide(call)
        else:
            kept.append(handover.show(call))
    if len(kept) == len(calls):
        return message
    return handover.with_details(_with_calls(message, kept))


def _choice_without(choice: Json, verdicts: Verdicts, *, last: bool) -> Json:
    """Returns a choice of a whole reply without its blocked calls."""
    came = object_of(choice.get("message"))
    message = _message_without(came, verdicts.settled)
    if message is came:
        return choice
    if call_parts(message) or not last:
        return choice | {"message": message}
    text = "".join(texts_of(message.get("content")))
    return _stopped(choice) | {"message": message | {"content": text + gap(text, verdicts.apology) + verdicts.apology}}


def _as_history(call: Json) -> Json:
    call = without_keys(call, "index")
    return call | {"function": with_valid_arguments(object_of(call["function"]))} if "function" in call else call
