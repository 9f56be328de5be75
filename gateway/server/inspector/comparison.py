"""Lays a request as it was received beside the request as it was sent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from gateway.wire.adapter import Adapter
from gateway.wire.rawjson import dump, load
from gateway.wire.request import Request, Turn

MAX_SHOWN = 1_000_000
"""A page shows about this many characters. Past that, the oldest turns are listed without their text."""
_MAX_COMPARISONS = 4_000_000


@dataclass(frozen=True, slots=True)
class Passage:
    """Holds some lines as received and as sent."""

    before: str
    after: str

    @property
    def is_changed(self) -> bool:
        return self.before != self.after

    @property
    def lines(self) -> int:
        return self.before.count("\n") + 1


@dataclass(frozen=True, slots=True)
class ComparedPart:
    """Compares one part of a request: its system prompt, its tools, its other fields, or a run of turns."""

    title: str
    is_changed: bool
    passages: tuple[Passage, ...]
    before: int = 0
    after: int = 0
    """Counts the part's tokens as sent. `before` counts them as received."""
    is_open: bool = False

    @property
    def change(self) -> str:
        if not self.is_changed:
            return "unchanged"
        if self.after < self.before:
            return "cut" if self.after else "left out"
        if self.after == self.before:
            return "edited"
        return "added to" if self.before else "added"


def compare(adapter: Adapter, received: bytes, sent: bytes, lost: Mapping[bytes, int]) -> list[ComparedPart]:
    """Compares two bodies. `lost` gives the tokens that were cut out of a kept part, which still count."""
    old, new = adapter.read(received), adapter.read(sent)
    prompts, tools = [], []
    for request in (old, new):
        copies = {request.fields.get(adapter.system_field or "", b""), *(turn.raw for turn in request.opening)}
        prompts.append(request.opening_tokens + sum(lost.get(copy, 0) for copy in copies))
        tools.append(request.tool_tokens + lost.get(request.fields.get("tools", b""), 0))
    head = [
        _section("System prompt", "\n\n".join(old.instructions), "\n\n".join(new.instructions), *prompts),
        _section("Tools", _tools(old), _tools(new), *tools),
    ]
    turns = list(_turn_sections(old.turns, new.turns, lost))
    newest = max((at for at, section in enumerate(turns) if section.is_changed), default=None)
    if newest is not None:
        turns[newest] = replace(turns[newest], is_open=True)
    rest = _section("Other fields", _options(adapter, old), _options(adapter, new), 0, 0)
    return [*(section for section in head if section.passages), *_within_limit(turns), rest]


def turn_text(turn: Turn) -> str:
    """Returns a turn as a person would read it, under its role."""
    calls = (f"calls {call.name} {call.arguments}" for call in turn.calls)
    images = max(len(turn.attachments), sum(piece.kind == "image" for piece in turn.pieces))
    said = [*turn.results, *turn.texts, *calls, *["[an image or file]"] * images]
    return "\n".join([f"[{turn.role}]", *(said or ["[no text]"])])


def _turn_sections(old: Sequence[Turn], new: Sequence[Turn], lost: Mapping[bytes, int]) -> Iterator[ComparedPart]:
    for tag, start, end, new_start, new_end in _differences([turn.raw for turn in old], [turn.raw for turn in new]):
        sides = (old[start:end], new[new_start:new_end])
        before, after = ("\n\n".join(map(turn_text, turns)) for turns in sides)
        if before == after and tag != "equal":  # only reasoning or a cache marker differs
            before, after = ("\n".join(_indented(turn.raw) for turn in turns) for turns in sides)
        if end == start:
            title = f"After turn {end}"
        elif end == start + 1:
            title = f"Turn {end}"
        else:
            title = f"Turns {start + 1}–{end}"
        sizes = (sum(turn.tokens + lost.get(turn.raw, 0) for turn in turns) for turns in sides)
        yield _section(title, before, after, *sizes)


def _section(title: str, before: str, after: str, tokens_before: int = 0, tokens_after: int = 0) -> ComparedPart:
    old, new = (text.split("\n") if text else [] for text in (before, after))
    passages: list[Passage] = []
    for _, start, end, new_start, new_end in _differences(old, new):
        passage = Passage("\n".join(old[start:end]), "\n".join(new[new_start:new_end]))
        if not (passage.before + passage.after).strip():
            continue
        if passages and passage.is_changed and passages[-1].is_changed:  # only blank lines were between them
            earlier = passages.pop()
            sides = ((earlier.before, passage.before), (earlier.after, passage.after))
            passage = Passage(*("\n\n".join(filter(None, side)) for side in sides))
        passages.append(passage)
    return ComparedPart(title, before != after, tuple(passages), tokens_before, tokens_after)


def _differences(old: Sequence[object], new: Sequence[object]) -> list[tuple[str, int, int, int, int]]:
    """Returns difflib's opcodes. A middle that is too long to search quickly counts as one change."""
    shorter = min(len(old), len(new))
    start = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - start) if old[-1 - at] != new[-1 - at]), shorter - start)
    end, new_end = len(old) - tail, len(new) - tail
    middle: list[tuple[str, int, int, int, int]] = [("replace", start, end, start, new_end)]
    if (end - start) * (new_end - start) <= _MAX_COMPARISONS:
        found = SequenceMatcher(None, old[start:end], new[start:new_end]).get_opcodes()
        middle = [(tag, a + start, b + start, c + start, d + start) for tag, a, b, c, d in found]
    every = [("equal", 0, start, 0, start), *middle, ("equal", end, len(old), new_end, len(new))]
    return [each for each in every if each[1] < each[2] or each[3] < each[4]]


def _within_limit(sections: Sequence[ComparedPart]) -> list[ComparedPart]:
    room, kept = MAX_SHOWN, []
    for section in reversed(sections):
        size = sum(len(each.before) + (len(each.after) if each.is_changed else 0) for each in section.passages)
        if size <= room:
            kept.append(section)
            room -= size
        else:
            kept.append(replace(section, passages=()))
    return kept[::-1]


def _tools(request: Request) -> str:
    tools = load(request.fields.get("tools", b"null"))
    return "\n".join(dump(tool).decode() for tool in tools) if isinstance(tools, list) else ""


def _options(adapter: Adapter, request: Request) -> str:
    compared = (adapter.turns_field, adapter.system_field, "tools")
    return "\n".join(f"{name}: {value.decode()}" for name, value in request.fields.items() if name not in compared)


def _indented(raw: bytes) -> str:
    return json.dumps(load(raw), ensure_ascii=False, indent=1)
