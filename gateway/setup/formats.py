"""Reads the values of a JSON5, YAML or .env text with their places, and splices values in and out."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyjson5
import yaml
from dotenv.parser import parse_stream

_COMMA = re.compile(r"(?:\s|//[^\n]*+|/\*(?s:.*?)\*/|#[^\n]*+)*+,")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*\r?\n")

MAX_DEPTH = 64
MAX_VALUES = 200_000

_JSON5_TOKEN = re.compile(
    r"""//[^\n\r\u2028\u2029]*|/\*.*?\*/|("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[][{}]|[^][{}\s\ufeff:,/]+)""", re.S
)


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
    end = comma.end() if comma else beside.value.end
    if is_on_lines:
        end = len(text[: node.end - 1].rstrip())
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


class FormatError(ValueError):
    """Says what is wrong with a text and where. It never quotes the text, which may hold a key."""


class Format(Protocol):
    def load(self, text: str) -> Any:
        """Returns the text's values, or raises `FormatError`."""

    def locate(self, text: str) -> Node:
        """Returns the place of each value in a text that `load` accepts."""

    def insert(self, text: str, node: Node, key: str | None, value: Any, *, first: bool) -> str:
        return inserted(text, node, key, value, first=first)


class Json5(Format):
    """Covers plain JSON too, with or without comments and trailing commas."""

    def load(self, text: str) -> Any:
        try:
            return pyjson5.decode(text, MAX_DEPTH)
        except pyjson5.Json5NestingTooDeep:
            raise FormatError(f"it is nested more than {MAX_DEPTH} levels deep") from None
        except pyjson5.Json5Exception as error:
            near = re.search(r"near (\d+)", str(error.message))
            line = text.count("\n", 0, int(near[1]) if near else 0) + 1
            cause = "a character is out of place"
            if not text.strip():
                cause = "it is empty"
            elif isinstance(error, pyjson5.Json5EOF):
                cause = "something is never closed"
            raise FormatError(f"it is not valid JSON at line {line}: {cause}") from None

    def locate(self, text: str) -> Node:
        tokens = (token for token in _JSON5_TOKEN.finditer(text) if token[1])
        return self._node(next(tokens), tokens)

    def _node(self, opening: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
        node = Node(*opening.span())
        if opening[1] not in ("{", "["):
            return node
        while (token := next(tokens))[1] not in ("}", "]"):
            if opening[1] == "{":
                (key,) = pyjson5.decode(f"{{{token[1]}: 0}}")
                node.members.append(Member(key, *token.span(), self._node(next(tokens), tokens)))
            else:
                node.members.append(Member(len(node.members), token.start(), token.start(), self._node(token, tokens)))
        node.end = token.end()
        return node


class Yaml(Format):
    def load(self, text: str) -> Any:
        try:
            values = yaml.safe_load(text)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = " (indent with spaces, not tabs)" if "\\t" in str(error.problem) else ""
            raise FormatError(f"it is not valid YAML at line {line}{hint}") from None
        except RecursionError:
            raise FormatError(f"it is nested more than {MAX_DEPTH} levels deep") from None
        except (yaml.YAMLError, ValueError, LookupError, AttributeError):  # a tagged value fails in its own way
            raise FormatError("it has a character or a value that YAML does not allow") from None
        return {} if values is None else _unshared(values, 0, iter(range(MAX_VALUES)))

    def locate(self, text: str) -> Node:
        events = (event for event in yaml.parse(text, yaml.SafeLoader) if isinstance(event, _YAML_STRUCTURE))
        first = next(events, None)
        return self._node(text, first, events) if isinstance(first, yaml.MappingStartEvent) else Node(0, 0, True)

    def _node(self, text: str, opening: Any, events: Iterator[Any]) -> Node:
        start, end = opening.start_mark.index, opening.end_mark.index
        node = Node(start, end, is_block=start == end)
        if not isinstance(opening, yaml.CollectionStartEvent):
            return node
        node.is_block = not opening.flow_style
        if opening.flow_style:
            node.start = node.end - 1  # after any anchor
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            head = self._node(text, event, events)
            if isinstance(opening, yaml.MappingStartEvent):
                key = getattr(event, "value", "")
                node.members.append(Member(key, head.start, head.end, self._node(text, next(events), events)))
            else:
                start = text.rindex("-", 0, head.start) if node.is_block else head.start
                node.members.append(Member(len(node.members), start, start, head))
        closing: Any = event
        node.end = node.members[-1].value.end if node.is_block else closing.end_mark.index
        return node


_YAML_STRUCTURE = (yaml.NodeEvent, yaml.CollectionEndEvent)


def _unshared(value: Any, depth: int, allowance: Iterator[int]) -> Any:
    """Returns a copy in which no two places share a value, as YAML's aliases do."""
    if depth > MAX_DEPTH or next(allowance, None) is None:
        raise FormatError(f"it has more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
    if isinstance(value, dict):
        return {key: _unshared(item, depth + 1, allowance) for key, item in value.items()}
    return [_unshared(item, depth + 1, allowance) for item in value] if isinstance(value, list) else value


class DotEnv(Format):
    def load(self, text: str) -> Any:
        return {line.key: line.value for line in parse_stream(io.StringIO(text)) if line.key}

    def locate(self, text: str) -> Node:
        root, offset = Node(0, len(text), is_block=True), 0
        for line in parse_stream(io.StringIO(text)):
            source = line.original.string
            if line.key:
                start, end = offset + len(source) - len(source.lstrip()), offset + len(source.rstrip())
                value_start = min(end, offset + len(source.partition("=")[0]) + 1)
                root.members.append(Member(line.key, start, value_start, Node(value_start, end)))
            offset += len(source)
        return root

    def insert(self, text: str, node: Node, key: str | None, value: Any, *, first: bool) -> str:
        newline, line = newline_of(text), f"{key}={inline(value)}"
        return text + newline + line if text and not text.endswith("\n") else text + line + newline


JSON5, YAML, DOTENV = Json5(), Yaml(), DotEnv()
