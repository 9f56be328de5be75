"""Removes hidden and blocked calls from each choice of a Chat Completions reply."""

from collections import defaultdict
from collections.abc import Callable, Collection

from gateway.wire.chat.deltas import Handover, Numbering, call_of, call_parts, gap
from gateway.wire.content import texts_of
from gateway.wire.holdback import Verdicts
from gateway.wire.replies import StreamMerger
from gateway.wire.request import ToolCall
from gateway.wire.shapes import Json, number_of, object_of, objects_of, text_of
from gateway.wire.sse import Event, encode_event

_CALL_FIELDS = ("tool_calls", "function_call")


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
