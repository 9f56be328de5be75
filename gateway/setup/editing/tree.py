"""Describes where each value stands in a JSON5 or YAML text, and splices values in and out."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

_COMMA = re.compile(r"(?:\s|//[^\n]*+|/\*(?s:.*?)\*/|#[^\n]*+)*+,")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*\r?\n")


@dataclass
class Node:
    """Holds a value's place in the text. A parser fills it in as it goes."""

    start: int
    end: int
    is_block: bool = False
    """Is true for a YAML collection that is laid out by indentation, with no brackets, and for an omitted value."""
    members: "list[Member]" = field(default_factory=list)

    def member(self, key: str | int) -> "Member":
        """Returns the member with this key or index. Of two with one key, the later one counts."""
        return {member.key: member for member in self.members}[key]


@dataclass(frozen=True)
class Member:
    key: str | int
    start: int
    """Gives the offset of the key, or of a list's item with its dash."""
    key_end: int
    value: Node


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def inline(value: Any) -> str:
    """Returns a value on one line, in a form that JSON, JSON5 and YAML all read."""
    return json.dumps(value, ensure_ascii=False)


def span_of(text: str, member: Member) -> tuple[int, int]:
    """Returns the span to overwrite to change a member's value. A block or a missing value starts after the colon."""
    node = member.value
    # YAML counts the line breaks after a `>` or `|` text as part of it, and the next key needs them.
    end = node.start + len(text[node.start : node.end].rstrip())
    if isinstance(member.key, str) and node.is_block:
        return (colon := text.index(":", member.key_end) + 1), max(colon, end)
    return node.start, end


def replaced(text: str, member: Member, source: str) -> str:
    start, end = span_of(text, member)
    needs_space = text[start - 1 : start] == ":" and not member.value.start == start < end and source[:1].strip()
    return text[:start] + (" " if needs_space else "") + source + text[end:]


def inserted(text: str, node: Node, key: str | None, value: Any, *, first: bool) -> str:
    """Returns the text with a member added to a collection. `key` is None for a list."""
    if node.is_block:
        return _inserted_in_block(text, node, [value] if key is None else {key: value}, first=first)
    label = "" if key is None else f"{inline(key)}: "
    if not node.members:
        return _at(text, node.start + 1, label + inline(value))
    beside = node.members[0 if first else -1]
    indent = _indent_at(text, beside.start)
    newline = newline_of(text) + indent
    is_on_lines = (
        "\n" in text[node.start : node.members[0].start] and "\n" in text[node.members[-1].value.end : node.end]
    )
    if is_on_lines:
        step = indent.removeprefix(_indent_at(text, node.start)) or "  "
        source = label + json.dumps(value, ensure_ascii=False, indent=step).replace("\n", newline)
    else:
        source, newline = label + inline(value), " "
    if first:
        return _at(text, beside.start, f"{source},{newline}")
    comma = _COMMA.match(text, beside.value.end)
    end = len(text[: node.end - 1].rstrip()) if is_on_lines else comma.end() if comma else beside.value.end
    if comma:
        return _at(text, end, f"{newline}{source},")
    return _at(_at(text, end, newline + source), beside.value.end, ",")


def removed(text: str, node: Node, member: Member) -> str:
    """Returns the text without a member of a collection. It takes out exactly what `inserted` puts in."""
    position = node.members.index(member)
    start, end = member.start, member.value.end
    if node.is_block:
        if text[_line_start(text, start) : start].strip():  # it shares its line with a dash
            return text[:start] + text[node.members[position + 1].start :]
        start, end = _line_start(text, start), _line_end(text, end)
        if end == len(text):
            return text[:start].removesuffix("\n").removesuffix("\r")
        return text[:start] + text[text.index("\n", end) + 1 :]
    if comma := _COMMA.match(text, end):
        text = _without(text, comma.end() - 1, comma.end())
        if position == 0 and len(node.members) > 1:
            return text[:start] + text[end:].lstrip()
    # The line break before the member may be what ends a comment, so it goes only if another follows.
    before = text[:start].rstrip(None if _BLANK_TO_LINE_END.match(text, end) else " \t")
    text = before + text[end:]
    if not comma and position and (comma := _COMMA.match(text, node.members[position - 1].value.end)):
        return _without(text, comma.end() - 1, comma.end())
    return text


def _inserted_in_block(text: str, node: Node, entry: Any, *, first: bool) -> str:
    start = node.members[0].start if node.members else len(text)
    newline = newline_of(text) + " " * (start - _line_start(text, start) if node.members else 0)
    source = newline.join(block_lines(entry))
    if not node.members:
        return text + (newline if text and not text.endswith("\n") else "") + source + newline
    if first:
        return _at(text, start, source + newline)
    return _at(text, _line_end(text, node.end), newline + source)


def block_lines(value: Any) -> Iterator[str]:
    yield from yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1 << 20).rstrip("\n").split("\n")


def _at(text: str, offset: int, addition: str) -> str:
    return text[:offset] + addition + text[offset:]


def _without(text: str, start: int, end: int) -> str:
    return text[:start] + text[end:]


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _line_end(text: str, offset: int) -> int:
    """Returns where the line that holds a value's last character ends, before its line break."""
    end = text.find("\n", offset - 1)
    return len(text) if end < 0 else end - (text[end - 1] == "\r")


def _indent_at(text: str, offset: int) -> str:
    line = text[_line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]
