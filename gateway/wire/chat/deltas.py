"""Joins the deltas of a Chat Completions stream, and reads the tool calls in them."""

from collections.abc import Sequence
from typing import Any

from gateway.wire.rawjson import Json, dump, number_of, object_of, objects_of, text_of
from gateway.wire.request import ToolCall

# The strings that arrive in pieces. Any other value of a delta replaces the one before.
_PIECED = frozenset(
    {"content", "refusal", "reasoning", "reasoning_content", "arguments", "input", "text", "thinking", "summary"}
)
SIGNED_FIELDS = ("thinking_blocks", "reasoning_details")
"""Where routers put signed or encrypted reasoning when they serve it through this API."""
_CALL_SIGNATURES = ("extra_content", "provider_specific_fields", "thought_signature")
"""Where Gemini, and the routers in front of it, put a call's thought signature."""


def call_parts(message: Json) -> list[Json]:
    """Returns the calls of a message or delta, with a legacy `function_call` in the shape of a tool call."""
    legacy = object_of(message.get("function_call"))
    return objects_of(message.get("tool_calls")) or ([{"function": legacy}] if legacy else [])


def call_of(part: Json) -> ToolCall:
    tool = object_of(part.get("function") or part.get("custom"))
    arguments = tool.get("arguments") or tool.get("input")
    # Some local servers send the arguments as an object.
    text = dump(arguments).decode() if isinstance(arguments, dict) else text_of(arguments)
    return ToolCall(text_of(part.get("id")), text_of(tool.get("name")), text)


def calls_of(message: Json) -> tuple[ToolCall, ...]:
    return tuple(map(call_of, call_parts(message)))


def is_signed(message: Json) -> bool:
    """Tells whether a message or delta holds one of Anthropic's signed thinking blocks."""
    return any(block.get("signature") for field in SIGNED_FIELDS for block in objects_of(message.get(field)))


def gap(before: str, after: str) -> str:
    """Returns what keeps the texts of two rounds from running together."""
    return "\n\n" if before[-1:].strip() and after[:1].strip() else ""


class Numbering:
    """Tells which call a delta belongs to.

    Some servers send no index, or the same for every call. Some give no id, or a new one to every delta.
    """

    def __init__(self) -> None:
        self._latest: dict[int, tuple[int, ToolCall]] = {}
        self._count = 0

    def __call__(self, delta: Json) -> int:
        index, call = number_of(delta.get("index")), call_of(delta)
        if index not in self._latest or _is_another(call, self._latest[index][1]):
            self._latest[index] = (self._count, call)
            self._count += 1
        return self._latest[index][0]


def _is_another(call: ToolCall, known: ToolCall) -> bool:
    if not (call.name and known.name):
        return False
    if call.id and known.id:
        return call.id != known.id
    return call.name != known.name


class Handover:
    """Passes the thought signature of a reply's hidden calls to the first call that the client is shown.

    Gemini signs only the first call of a reply, and refuses a history in which that call has no signature.
    """

    def __init__(self) -> None:
        self._signature: Json = {}
        self._hidden_ids: set[str] = set()
        self._details: list[Json] = []
        self._heir: str | None = None

    def hide(self, part: Json) -> None:
        self._signature = {key: part[key] for key in _CALL_SIGNATURES if part.get(key)} | self._signature
        if call_id := text_of(part.get("id")):
            self._hidden_ids.add(call_id)

    def show(self, part: Json) -> Json:
        if self._heir is not None:
            return part
        self._heir = text_of(part.get("id"))
        return part | {key: value for key, value in self._signature.items() if not part.get(key)}

    def with_details(self, message: Json) -> Json:
        """Does the same for OpenRouter, which keeps a signature beside the calls, under the id of its call."""
        if not self._hidden_ids:
            return message
        kept = []
        for detail in objects_of(message.get("reasoning_details")):
            if text_of(detail.get("id")) in self._hidden_ids:
                self._details.append(detail)
            else:
                kept.append(detail)
        if self._heir:
            kept += [detail | {"id": self._heir} for detail in self._details]
            self._details = []
        if kept or message.get("reasoning_details"):
            return message | {"reasoning_details": kept}
        return message


def joined(deltas: Sequence[Json]) -> Json:
    values: dict[str, list[Any]] = {}
    for delta in deltas:
        for key, value in delta.items():
            if value is not None:
                values.setdefault(key, []).append(value)
    return {key: _joined_value(key, pieces) for key, pieces in values.items()}


def _joined_value(key: str, pieces: list[Any]) -> Any:
    if key in _PIECED and all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if key in _PIECED and any(isinstance(piece, list) for piece in pieces):  # Mistral streams its thinking as blocks
        lists = ([{"type": "text", "text": piece}] if isinstance(piece, str) else piece for piece in pieces if piece)
        return _joined_blocks([block for blocks in lists for block in objects_of(blocks)])
    if key in ("function", "custom", "function_call"):
        return joined(objects_of(pieces))
    if key in SIGNED_FIELDS:
        return _joined_blocks([delta for piece in pieces for delta in objects_of(piece)])
    if key == "tool_calls":
        numbering, groups = Numbering(), dict[int, list[Json]]()
        for delta in (delta for piece in pieces for delta in objects_of(piece)):
            groups.setdefault(numbering(delta), []).append(delta)
        return [joined(group) for group in groups.values()]
    return next((piece for piece in reversed(pieces) if piece), pieces[-1])


def written_in(value: object) -> str:
    """Returns all that the model wrote in a message, or in a list of messages or blocks, without ids and signatures."""
    written, waiting = [], [("", value)]
    for key, each in waiting:
        if isinstance(each, dict):
            waiting += each.items()
        elif isinstance(each, list):
            waiting += [(key, item) for item in each]
        elif isinstance(each, str) and key in _PIECED:
            written.append(each)
    return "".join(written)


def _joined_blocks(deltas: Sequence[Json]) -> list[Json]:
    """Joins the pieces of reasoning. Blocks of different types may share an index, or have none."""
    groups: list[list[Json]] = []
    for delta in deltas:
        if groups and _continues(groups[-1], delta):
            groups[-1].append(delta)
        else:
            groups.append([delta])
    return [joined(group) for group in groups]


def _continues(block: Sequence[Json], delta: Json) -> bool:
    if block[-1].get("signature") or block[-1].get("data"):
        return False
    return all(delta.get(key) in (None, block[0].get(key)) for key in ("type", "index"))
