"""Reads Chat Completions replies, whole or streamed, and merges several rounds into one."""

from collections.abc import Collection, Iterable, Sequence

from gateway.wire.chat.choices import ChoicesMerger, choice_without, message_without
from gateway.wire.chat.deltas import SIGNED_FIELDS, Handover, Numbering, call_of, calls_of, gap, is_signed, joined
from gateway.wire.chat.holdback import ChatHoldback
from gateway.wire.content import texts_of
from gateway.wire.errors import error_in_reply
from gateway.wire.holdback import Verdicts
from gateway.wire.replies import Replies, StreamMerger, usage_for_client, with_valid_arguments
from gateway.wire.reply import Reply, Usage
from gateway.wire.shapes import Json, number_of, object_of, objects_of, text_of
from gateway.wire.sse import Event, encode_event

_REASONING = ("reasoning_content", "reasoning")
# Where providers count cached tokens: OpenAI and most others, then DeepSeek, then Kimi.
_CACHED = (("prompt_tokens_details", "cached_tokens"), ("prompt_cache_hit_tokens",), ("cached_tokens",))
# Where they count tokens written to the cache: OpenAI and OpenRouter, then Qwen.
_WRITTEN = (("prompt_tokens_details", "cache_write_tokens"), ("prompt_tokens_details", "cache_creation_input_tokens"))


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
