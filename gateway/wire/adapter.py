"""Implements what the three APIs share: reading a request's turns, and writing edits back into its bytes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, ClassVar, Literal, assert_never

from gateway import tokens
from gateway.cache import SizedLRU
from gateway.digest import digest
from gateway.errors import RequestError
from gateway.resources import load_data
from gateway.wire.content import CACHE_MARKERS, value_at, with_texts, with_value_at, without_markers
from gateway.wire.edits import DropReasoning, Edits, Fold, Omit, Preface, Splice, in_order
from gateway.wire.rawjson import (
    Json,
    PrefixCache,
    as_array,
    as_object,
    dump,
    items,
    load,
    members,
    object_of,
    objects_of,
    text_of,
    without_keys,
)
from gateway.wire.replies import Replies
from gateway.wire.request import HiddenToolTurns, Request, Tool, ToolCall, Turn

Quirk = Literal[
    "tools_exclude_reasoning",
    "reasons_by_default",
    "needs_reasoning_content",
    "needs_closed_schemas",
    "unbound_reasoning",
]

_QUIRKS = load_data("quirks")
_MAX_MODEL_NAME = 200
MAX_TOOLS: int = _QUIRKS["max_tools"]

MAX_TURNS = 50_000
_REFUSED_REASONING = re.compile(
    rb"(?i)signature|encrypted[ _]content|thinking\W{0,3}block|prefix.mismatch|provided without its required"
)
_NAMES_TOOLS = re.compile(rb"(?i)tool|function")
_REFUSED_TOOLS = re.compile(rb"(?i)support|enable|--jinja|too (?:many|long)|maximum|schema|declaration")
_TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls", "max_tool_calls", "functions", "function_call")


def has_quirk(model: str, quirk: Quirk) -> bool:
    return bool(re.search(_QUIRKS[quirk], model[:_MAX_MODEL_NAME].lower()))


def tool_for(model: str, tool: Tool) -> Tool:
    """Returns the tool with a schema that the model accepts."""
    if not has_quirk(model, "needs_closed_schemas"):
        return tool
    return replace(tool, parameters=_closed(tool.parameters) or {})


def _closed(schema: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """Returns the schema without its free-form objects, or None if it cannot do without one."""
    if "additionalProperties" in schema:
        return None
    if "items" in schema:
        items = _closed(schema["items"])
        return None if items is None else {**schema, "items": items}
    if "properties" not in schema:
        return schema
    kept = {name: closed for name, each in schema["properties"].items() if (closed := _closed(each))}
    return {**schema, "properties": kept} if kept.keys() >= set(schema.get("required", ())) else None


@dataclass(frozen=True, slots=True)
class _Tools:
    count: int
    names: frozenset[str]
    tokens: int
    digest: str


class Adapter(ABC):
    """Reads and writes one API's requests. It caches turns, so each is parsed, hashed and counted only once."""

    name: ClassVar[str]
    vendor: ClassVar[str] = "openai"
    """Who defined the API."""
    replies: ClassVar[Replies]
    turns_field: ClassVar[str]
    system_field: ClassVar[str | None] = None
    text_type: ClassVar[str] = "text"
    no_tool_choice: ClassVar[bytes] = b'"none"'

    def __init__(self) -> None:
        self._turns: SizedLRU[tuple[bool, bytes], Turn] = SizedLRU()
        self._histories: PrefixCache[Turn] = PrefixCache()
        self._tools: SizedLRU[tuple[bool, bytes], _Tools] = SizedLRU()
        self._written: SizedLRU[tuple[object, ...], bytes] = SizedLRU()

    def read(self, raw: bytes) -> Request:
        """Parses a request. Raises `RequestError` if it is not a JSON object, or exceeds a limit."""
        fields = members(raw)
        large = (self.turns_field, self.system_field, "tools")
        options = {key: load(value, 1) for key, value in fields.items() if key not in large}
        every = self._read_turns(fields.get(self.turns_field, b"null"))
        leading = tuple(takewhile(lambda turn: turn.role == "system", every))
        opening = (*self._system_turn(fields), *leading)
        instructions = tuple(text for turn in opening for text in turn.texts) or ("",)
        tools = self._read_tools(fields.get("tools", b"null"))
        common: dict[str, Any] = {
            "open_slot": len(instructions) - 1,
            "model": text_of(options.get("model")),
            "stream": options.get("stream") is True,
            "tool_names": tools.names,
            "tool_tokens": tools.tokens,
            "tools_digest": tools.digest,
        }
        common |= self._options(options)
        if has_quirk(common["model"], "unbound_reasoning"):
            common |= {"thinking": False, "binds_reasoning": False}
        if common.get("takes_tools", True) and (tools.count or self._allows_a_first_tool(options)):
            common["tool_room"] = max(0, MAX_TOOLS - tools.count)
        return Request(self.name, raw, fields, opening, every[len(leading) :], instructions, **common)

    def _allows_a_first_tool(self, options: Json) -> bool:
        """Returns whether a request with these options and no tools would still be valid with one."""
        return True

    def _read_turns(self, value: bytes) -> tuple[Turn, ...]:
        return self._histories.parse(self._turns_array(value), self._new_turns, tokens.is_exact())

    def _turns_array(self, value: bytes) -> bytes:
        """Returns the value of the turns field as an array, which is empty if the value is something else."""
        if value.startswith(b"["):
            return value
        load(value, 1)
        return b"[]"

    def _new_turns(self, raws: list[bytes], earlier: int) -> tuple[Turn, ...]:
        if earlier + len(raws) > MAX_TURNS:
            raise RequestError(413, f"The request has more than {MAX_TURNS:,} turns.")
        return tuple(map(self.turn, raws))

    def turn(self, raw: bytes) -> Turn:
        key = (tokens.is_exact(), raw)
        return self._turns.fetch(key, 4 * len(raw), lambda: self._turn(raw, object_of(load(raw, 2))))

    def _system_turn(self, fields: Mapping[str, bytes]) -> tuple[Turn, ...]:
        """Returns a system prompt that has its own field as if it were the first turn."""
        if self.system_field is None:
            return ()
        content = fields.get(self.system_field, b"null")
        turn = self.turn(b'{"role":"system","content":%b}' % content)
        return (turn if turn.texts else self.turn(b'{"role":"system","content":""}'),)

    def _read_tools(self, raw: bytes) -> _Tools:
        def read() -> _Tools:
            tools = [without_markers(tool) for tool in objects_of(load(raw, 1))]
            in_namespaces = [inner for tool in tools for inner in objects_of(tool.get("tools"))]
            named = (object_of(tool.get("function") or tool.get("custom")) or tool for tool in tools + in_namespaces)
            names = frozenset(text_of(tool.get("name") or tool.get("type")) for tool in named)
            return _Tools(len(tools), names, tokens.count(dump(tools).decode()) if tools else 0, digest(dump(tools)))

        return self._tools.fetch((tokens.is_exact(), raw), len(raw), read)

    def write(self, request: Request, edits: Edits) -> bytes:
        """Returns the edited request. If nothing changes, it returns the original bytes."""
        fields = dict(request.fields)
        opening = [turn.raw for turn in request.opening]
        if edits.instructions is not None and edits.instructions != request.instructions:
            opening = self._rewritten_opening(request, edits.instructions)
            if self.system_field and opening[0] != request.opening[0].raw:
                fields[self.system_field] = opening[0].removeprefix(b'{"role":"system","content":')[:-1]
        skipped = 1 if self.system_field else 0
        turns = opening[skipped:] + self._edit_turns(request.turns, edits)
        if edits.added_tools and not request.tool_names:
            turns = self.beside_tools(turns, request.model)
        if turns != [turn.raw for turn in request.opening[skipped:] + request.turns]:
            fields[self.turns_field] = as_array(turns)
        if edits.without_tools:
            fields = without_keys(fields, *_TOOL_FIELDS)
        if edits.added_tools:
            fields["tools"] = self._with_tools(fields.get("tools", b""), edits.added_tools, request.model)
        if edits.continues:
            fields |= self._continuing(fields, edits.continues)
        return request.raw if fields == request.fields else as_object(fields)

    def _with_tools(self, own: bytes, added: Sequence[Tool], model: str) -> bytes:
        def join() -> bytes:
            written = (dump(self._tool(tool_for(model, tool))) for tool in added)
            return as_array([*(items(own) if own.startswith(b"[") else []), *written])

        key = (own, model, *(tool.name + tool.description for tool in added))
        return self._written.fetch(key, 2 * len(own) + len(model) + 4000 * len(added), join)

    def _continuing(self, fields: Mapping[str, bytes], reply_id: str) -> dict[str, bytes]:
        """Returns the fields that make a continuation follow this stored reply instead of the one that it names."""
        return {}

    def beside_tools(self, turns: list[bytes], model: str) -> list[bytes]:
        """Returns the turns with what the model requires of them in a request that has tools."""
        return turns

    def _rewritten_opening(self, request: Request, instructions: tuple[str, ...]) -> list[bytes]:
        if not any(turn.texts for turn in request.opening):
            return [dump({"role": "system", "content": instructions[0]}), *(turn.raw for turn in request.opening)]
        opening, start = [], 0
        for turn in request.opening:
            texts = instructions[start : start + len(turn.texts)]
            start += len(texts)
            opening.append(turn.raw if texts == turn.texts else self._edited(turn.raw, _retexted, texts))
        return opening

    def _edit_turns(self, turns: Sequence[Turn], edits: Edits) -> list[bytes]:
        # A turn may become several or none, so each has a slot of its own until all edits are made.
        slots = [[turn.raw] for turn in turns]
        owed = {0: edits.owed}
        outlines: dict[int, str] = {}
        for edit in in_order(edits.turns):
            index = edits.chain[edit.at]
            match edit:
                case Splice():
                    start, end = _reply_start(turns, index), _reply_end(turns, index)
                    slots[start:end] = [_spliced(edit.turns, turns[start:end]), *([] for _ in range(start + 1, end))]
                    owed[end] = edit.turns.owed
                case Fold():
                    index = _last_filled(slots, index)  # a splice puts its whole reply in the first slot
                    slots[index] = [self._folded(raw, edit) for raw in slots[index]]
                case Preface():
                    slots[index] = [self._edited(raw, self._prefaced, edit.text) for raw in slots[index]]
                case DropReasoning():
                    for each in range(_reply_start(turns, index), index + 1):
                        slots[each] = [bare for raw in slots[each] if (bare := self.without_reasoning(raw))]
                case Omit():
                    for each in range(edits.chain[edit.at - 1] + 1 if edit.at else 0, edits.chain[edit.end - 1] + 1):
                        if turns[each].role != "system" or "".join(turns[each].texts).startswith(edits.carriers):
                            slots[each] = []
                    outlines[index] = edit.text
                case _:
                    assert_never(edit)
        waiting = []
        for index in edits.chain if outlines else ():
            if index in outlines:
                waiting.append(outlines[index])
            elif waiting and slots[index] and turns[index].role == "user":
                slots[index] = [self._edited(raw, self._prefaced, "\n\n".join(waiting)) for raw in slots[index]]
                waiting = []
        for start, results in owed.items():
            if results and (slot := next(filter(None, slots[start:]), None)):
                slot[:1] = self._with_results(slot[0], [result.encode() for result in results])
        return [raw for slot in slots for raw in slot]

    def _edited(self, turn: bytes, edit: Callable[[bytes, Any], bytes], argument: object) -> bytes:
        def apply() -> bytes:
            fields = members(turn)
            return as_object(fields | {"content": edit(fields.get("content", b"null"), argument)})

        size = 4 * len(turn) + 4 * sum(map(len, argument if isinstance(argument, tuple) else [str(argument)]))
        return self._written.fetch((turn, argument), size, apply)

    def _folded(self, turn: bytes, fold: Fold) -> bytes:
        def apply() -> bytes:
            folded, stubs = turn, {stub.digest: stub.text for stub in fold.stubs}
            for piece in self.turn(turn).pieces:
                if stub := stubs.get(piece.digest):
                    value = self._in_place_of(value_at(turn, piece.path), stub) if piece.kind == "image" else dump(stub)
                    folded = with_value_at(folded, piece.path, value)
            return folded

        return self._written.fetch((turn, fold.stubs), 2 * len(turn), apply)

    def _in_place_of(self, image: bytes, stub: str) -> bytes:
        """Returns a text block that keeps the image block's cache marker."""
        markers = {key: value for key, value in members(image).items() if key in CACHE_MARKERS}
        return as_object(members(self.text_block(stub)) | markers)

    def text_block(self, text: str) -> bytes:
        return dump({"type": self.text_type, "text": text})

    def user_turn(self, blocks: Sequence[bytes]) -> bytes:
        return b'{"role":"user","content":%b}' % as_array(blocks)

    def continued(
        self, body: bytes, reply_id: str, said: Sequence[bytes], answers: Sequence[bytes], *, last: bool
    ) -> bytes:
        """Extends a forwarded request by a hidden round: the turns that the model `said`, and the `answers` to them."""
        fields = members(body)
        earlier = items(self._turns_array(fields[self.turns_field]))
        fields[self.turns_field] = as_array([*earlier, *said, *answers])
        return as_object(fields | ({"tool_choice": self.no_tool_choice} if last else {}))

    def refusal(self, call: ToolCall, text: str) -> bytes:
        """Returns the failed result for a call of one of the client's tools."""
        return self.result(call.id, text, failed=True)

    def result_turns(self, results: Sequence[bytes]) -> list[bytes]:
        return list(results)

    def _with_results(self, turn: bytes, results: Sequence[bytes]) -> list[bytes]:
        """Returns the turn that follows a reply, preceded by the results of the gateway's calls in that reply."""
        return [*results, turn]

    def key_header(self, key: str) -> tuple[str, str]:
        """Returns the name and value of the header that carries an API key."""
        return "authorization", f"Bearer {key}"

    def refuses_reasoning(self, error: bytes) -> bool:
        """Tells whether an error's body blames signed or encrypted reasoning."""
        return bool(_REFUSED_REASONING.search(error))

    def names_tools(self, error: bytes) -> bool:
        return bool(_NAMES_TOOLS.search(error))

    def refuses_tools(self, error: bytes) -> bool:
        """Returns whether an error's body blames the presence, number or schemas of tools."""
        return self.names_tools(error) and bool(_REFUSED_TOOLS.search(error))

    def ignoring_stale_reasoning(self, body: bytes) -> tuple[bytes, str] | None:
        """Returns a request that lets the provider skip reasoning it cannot verify, and the beta that this needs."""
        return None

    def with_beta(self, headers: list[tuple[str, str]], beta: str) -> list[tuple[str, str]]:
        """Returns the headers with one more of the vendor's beta features turned on."""
        name = f"{self.vendor}-beta"
        betas = [*(value for key, value in headers if key == name), beta]
        return [*(header for header in headers if header[0] != name), (name, ",".join(betas))]

    def error(self, status: int, message: str) -> Json:
        """Returns the body of an error in this API's shape."""
        kind = "invalid_request_error"
        if status >= 500:
            kind = "server_error"
        elif status == 429:
            kind = "rate_limit_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    @abstractmethod
    def result(self, call_id: str, text: str, *, failed: bool) -> bytes: ...

    @abstractmethod
    def without_reasoning(self, turn: bytes) -> bytes | None:
        """Returns the turn without reasoning that the provider verifies, or None if nothing else is in it."""

    @abstractmethod
    def _turn(self, raw: bytes, message: Json) -> Turn: ...

    @abstractmethod
    def _options(self, options: Json) -> dict[str, Any]:
        """Returns the fields of `Request` that each API spells in its own way."""

    @abstractmethod
    def _prefaced(self, content: bytes, preface: str) -> bytes: ...

    @abstractmethod
    def _tool(self, tool: Tool) -> Json: ...


def _retexted(content: bytes, texts: tuple[str, ...]) -> bytes:
    return with_texts(content, iter(texts))


def _reply_start(turns: Sequence[Turn], index: int) -> int:
    """Returns where the reply at `index` starts. Bare reasoning is not in the hash chain, but leads its reply."""
    while index and turns[index - 1].role == "assistant" and not turns[index - 1].identity:
        index -= 1
    return index


def _last_filled(slots: Sequence[list[bytes]], index: int) -> int:
    return next((each for each in range(index, 0, -1) if slots[each]), 0)


def _reply_end(turns: Sequence[Turn], index: int) -> int:
    """Returns the index after the reply at `index`, which in the Responses API may be several items."""
    return next((end for end in range(index + 1, len(turns)) if turns[end].role != "assistant"), len(turns))


def _spliced(splice: HiddenToolTurns, shown: Sequence[Turn]) -> list[bytes]:
    """Returns the model's real turns, with call ids changed to those that the client now uses."""
    said = [turn.encode() for turn in splice.said]
    for given, call in zip(splice.client_calls, (call for turn in shown for call in turn.calls), strict=False):
        holders = [n for n, turn in enumerate(said) if dump(given) in turn]
        if given != call.id and holders:
            said[holders[-1]] = said[holders[-1]].replace(dump(given), dump(call.id))
    return said
