"""Tells the owner that a limit is near, in a few words at the end of a reply that they will read.

The words extend the reply's last text. A new block, item or id could be one that the provider does not take back.
"""

from collections.abc import Awaitable, Callable, Sequence

from gateway.assemble.access import decide_access
from gateway.assemble.context import RequestContext
from gateway.billing.limits import is_for_a_program
from gateway.billing.spending import timer_of
from gateway.runtime.flow import Flow
from gateway.wire.rawjson import Json, dump, number_of, object_of, objects_of, text_of
from gateway.wire.replies import Parsed
from gateway.wire.sse import EventReader, encode_event, parse_object

_TEXTS = ("text", "output_text", "response.output_text.done")
_MORE_CONTENT = ("content_block_start", "content_block_delta", ".added", ".delta")
_CLOSINGS = (
    "content_block_stop",
    "response.output_text.done",
    "response.content_part.done",
    "response.output_item.done",
)
_CUT_OFF = ("length", "max_tokens", "pause_turn", "incomplete")
# A text that ends like this may be JSON, or a tool call in tags, which a program is waiting to parse.
_ENDS_OF_DATA = ("}", "]", ">", "```")


def is_owners_chat(context: RequestContext) -> bool:
    """Returns whether the owner wrote the turn, in private, and will read its answer."""
    profiled, settings = context.profiled, context.settings
    if not profiled.request.takes_rounds or profiled.is_automated or timer_of(profiled) or is_for_a_program(profiled):
        return False
    if context.tenant.workspace:
        return context.access.source == "workspace"
    # Without a workspace, the owner is whoever would be given one.
    as_main_agent = settings.model_copy(update={"agent_ids": (profiled.agent.lower(),)})
    return decide_access(profiled, {}, settings.owner or profiled.audience.senders, as_main_agent).source == "workspace"


class Remark:
    """Adds `flow.remark` to the reply on its way to the client, if the reply suits it and `claim` allows it."""

    def __init__(self, flow: Flow, claim: Callable[[], Awaitable[bool]]) -> None:
        self._flow = flow
        self._replies = flow.adapter.replies
        self._claim = claim
        self._reader = EventReader()
        self._values: list[Json] = []
        self._held: list[Parsed] = []
        """The events from the end of a text on. They wait until it is known whether that text is the last."""
        self._has_ended = False

    async def in_whole(self, body: bytes) -> bytes:
        whole = parse_object(body)
        return dump(_extended(whole, self._flow.remark)) if await self._is_due(whole) else body

    async def in_stream(self, data: bytes, *, last: bool) -> bytes:
        """Takes the next bytes of a stream, and returns those that may go on."""
        ready = []
        for event in self._reader.feed(data) + (self._reader.finish() if last else []):
            value = event.json()
            self._values.append(value)
            self._held.append((event, value))
            if self._replies.is_ending(value) and not self._has_ended:
                self._has_ended = True
                whole = self._replies.gathered(self._values)
                if await self._is_due(whole):
                    ready.append(self._ending(whole))
            is_after_text = self._held and self._held[0][1].get("type") in _CLOSINGS
            if self._has_ended or not is_after_text or text_of(value.get("type")).endswith(_MORE_CONTENT):
                ready.append(self._released())
        return b"".join(ready) + (self._released() if last else b"")

    async def _is_due(self, whole: Json) -> bool:
        reply = self._replies.summary(whole)
        text = reply.text.strip()
        if not (reply.complete and text) or reply.calls or text.endswith(_ENDS_OF_DATA):
            return False
        is_silent = any(idle.fullmatch(text) for idle in self._flow.profiled.client.profile.idle)
        endings = [choice.get("finish_reason") for choice in objects_of(whole.get("choices"))]
        is_cut_off = any(reason in _CUT_OFF for reason in (*endings, whole.get("stop_reason"), whole.get("status")))
        ends_with_text = _extended(whole, self._flow.remark) != whole
        return ends_with_text and not (is_silent or is_cut_off) and await self._claim()

    def _released(self) -> bytes:
        held, self._held = self._held, []
        return b"".join(event.raw for event, _ in held)

    def _ending(self, whole: Json) -> bytes:
        """Returns the held events with the remark among them."""
        text, (_, first) = self._flow.remark, self._held[0]
        if "choices" in whole:
            self._held = []
            choice = objects_of(first["choices"])[0]
            delta = object_of(choice.get("delta"))
            choice = choice | {"delta": delta | {"content": text_of(delta.get("content")) + text}}
            return encode_event(first | {"choices": [choice]}, named=False)
        if "output" in whole:
            held, self._held = self._held, []
            return _responses_ending(whole, held, text)
        index, delta = len(whole["content"]) - 1, {"type": "text_delta", "text": text}
        return encode_event({"type": "content_block_delta", "index": index, "delta": delta}, named=True)


def _responses_ending(whole: Json, held: Sequence[Parsed], text: str) -> bytes:
    """Returns one more delta, and the closing events, each of which repeats the whole text."""
    output = objects_of(whole["output"])
    place = {"item_id": output[-1].get("id"), "output_index": len(output) - 1}
    place["content_index"] = len(objects_of(output[-1].get("content"))) - 1
    events: list[Json] = [{"type": "response.output_text.delta", **place, "delta": text, "logprobs": []}]
    events += [_extended(value, text) for _, value in held if value]
    first = number_of(held[0][1].get("sequence_number"))
    return b"".join(encode_event(each | {"sequence_number": n}, named=True) for n, each in enumerate(events, first))


def _extended(value: Json, text: str) -> Json:
    """Returns a reply of any API, or a part of one, with `text` after its last part, if that part is text."""
    if value.get("type") in _TEXTS:
        return value | {"text": text_of(value.get("text")) + text}
    if isinstance(value.get("content"), str):
        return value | {"content": value["content"] + text}
    for key in ("response", "item", "part", "message"):
        if inner := object_of(value.get(key)):
            return value | {key: _extended(inner, text)}
    for key in ("choices", "output", "content"):
        if parts := objects_of(value.get(key)):
            return value | {key: [*parts[:-1], _extended(parts[-1], text)]}
    return value
