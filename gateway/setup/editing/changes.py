"""Makes a change to a text's values, and takes it back even after the text was edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gateway.setup.editing import tree
from gateway.setup.editing.formats import Format, FormatError
from gateway.setup.editing.tree import Node


@dataclass(frozen=True)
class Item:
    """Names a list's item by its value, or by some of its keys, since its index may change."""

    like: Any

    def matches(self, value: Any) -> bool:
        if isinstance(self.like, dict) and isinstance(value, dict):
            return all(value.get(key) == wanted for key, wanted in self.like.items())
        return bool(value == self.like)


Step = str | Item


@dataclass(frozen=True)
class Change:
    """Sets the value at a path, and creates whatever is missing on the way."""

    path: tuple[Step, ...]
    value: Any
    first: bool = False
    """Puts a new item at the front of its list."""
    owned: bool = False
    """Marks an entry that is of no use without the gateway, so that undoing removes it even if it was edited."""

    def __str__(self) -> str:
        names = (f".{step}" if isinstance(step, str) else f"[{_label(step.like)}]" for step in self.path)
        return "".join(names).removeprefix(".")


@dataclass(frozen=True)
class Applied:
    change: Change
    depth: int
    """Counts the steps of the path down to the outermost value that was written."""
    old_source: str | None
    """Holds the text that was overwritten, or None if the value was added."""


def _label(like: Any) -> str:
    """Returns what names a list's item in a message. Any other of its values may be a key."""
    if not isinstance(like, dict):
        return str(like) if isinstance(like, str) and "://" not in like else ""
    return next((str(like[key]) for key in ("id", "name", "provider") if key in like), "")


def strings_in(value: Any, path: tuple[Step, ...] = ()) -> Iterator[tuple[tuple[Step, ...], str]]:
    """Yields every string among the values, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings_in(item, (*path, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, (*path, Item(item)))


def at(values: Any, *path: Step) -> Any:
    """Returns the value at a path, or None."""
    keys, found = _follow(values, path)
    return found[-1] if len(keys) == len(path) else None


def _follow(values: Any, path: Sequence[Step]) -> tuple[list[Any], list[Any]]:
    """Returns the keys and indexes of as much of the path as exists, and the values from the root along it."""
    keys, found = list[Any](), [values]
    for step in path:
        here = found[-1]
        matching: list[Any] = []
        if isinstance(step, Item) and isinstance(here, list):
            matching = [index for index, item in enumerate(here) if step.matches(item)]
        elif isinstance(step, str) and isinstance(here, dict) and step in here:
            matching = [step]
        if not matching:
            break
        keys.append(matching[0])
        found.append(here[matching[0]])
    return keys, found


def _nested(path: Sequence[Step], value: Any) -> Any:
    for step in reversed(path):
        value = [value] if isinstance(step, Item) else {step: value}
    return value


def _node_at(form: Format, text: str, keys: Sequence[Any]) -> Node:
    node = form.locate(text)
    for key in keys:
        node = node.member(key).value
    return node


def apply(form: Format, text: str, change: Change) -> tuple[str, Applied | None]:
    """Returns the changed text and how to take the change back, or the same text and None if it is already so."""
    values = form.load(text)
    keys, found = _follow(values, change.path)
    rest, here = change.path[len(keys) :], found[-1]
    if not rest and here == change.value:
        return text, None
    if re.search("[\ud800-\udfff]", f"{change}{tree.inline(change.value)}"):
        raise FormatError(f"{str(change)!a} would hold half of a character, such as \\ud83d alone")
    if rest and here is not None and not isinstance(here, list if isinstance(rest[0], Item) else dict):
        raise FormatError(f"{Change(change.path[: len(keys)], None)} does not have the usual form")
    try:
        if rest and here is not None:
            key, value = rest[0] if isinstance(rest[0], str) else None, _nested(rest[1:], change.value)
            edited = form.insert(text, _node_at(form, text, keys), key, value, first=change.first and key is None)
            applied = Applied(change, len(keys) + 1, None)
            if key is None:
                here.insert(0 if change.first else len(here), value)
            else:
                here[key] = value
        else:
            member, value = _node_at(form, text, keys[:-1]).member(keys[-1]), _nested(rest, change.value)
            edited = tree.replaced(text, member, tree.inline(value))
            applied = Applied(change, len(keys), text[slice(*tree.span_of(text, member))])
            found[-2][keys[-1]] = value
    except (LookupError, ValueError):
        raise _cannot_change(change, text) from None
    return _checked(form, edited, values, change), applied


def revert(form: Format, text: str, applied: Applied) -> str | None:
    """Returns the text without the change, or None if someone has since put a value of their own there."""
    change, values = applied.change, form.load(text)
    keys, found = _follow(values, change.path)
    if len(keys) < len(change.path):
        return text
    if found[-1] != change.value and not change.owned:
        return None
    # A collection that was created for the change is removed too, unless it has since gained other members.
    while len(keys) > applied.depth and len(found[-2]) == 1:
        del keys[-1], found[-1]
    try:
        parent = _node_at(form, text, keys[:-1])
        if len(keys) == applied.depth and applied.old_source is not None:
            edited = _restored(text, parent.member(keys[-1]), applied.old_source)
            found[-2][keys[-1]] = _follow(form.load(edited), change.path[: len(keys) - 1])[1][-1][keys[-1]]
        else:
            del found[-2][keys[-1]]
            if parent.is_block and not found[-2] and keys[:-1]:  # a block cannot be empty
                holder = _node_at(form, text, keys[:-2]).member(keys[-2])
                edited = tree.replaced(text, holder, tree.inline(found[-2]))
            else:
                edited = tree.removed(text, parent, parent.member(keys[-1]))
    except (LookupError, ValueError):
        raise _cannot_change(change, text) from None
    return _checked(form, edited, values, change)


def _restored(text: str, member: tree.Member, old_source: str) -> str:
    """Puts old text back. A YAML block or omitted value was taken from just after its colon, with its own spacing."""
    if old_source[:1].strip():
        return tree.replaced(text, member, old_source)
    start, end = tree.span_of(text, member)
    return text[:start].removesuffix(" ") + old_source + text[end:]


def _checked(form: Format, edited: str, expected: Any, change: Change) -> str:
    """Returns the edited text once reading it back has shown that nothing else changed."""
    try:
        if form.load(edited) == expected:
            return edited
    except FormatError:
        pass
    raise _cannot_change(change, edited)


def _cannot_change(change: Change, text: str) -> FormatError:
    """Returns the error for a change that could not be made without altering another value."""
    if re.search(r"\r(?!\n)", text):
        return FormatError("it has lines that end in a carriage return (CR) alone. Save it with LF or CRLF line ends")
    return FormatError(f"{change} cannot be changed on its own, as when a YAML anchor shares it. Write it out in full")
