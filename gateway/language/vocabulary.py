"""Reads the word lists and patterns of `data/`, in which `@name` stands for a list of `vocabulary.yaml`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from gateway.patterns import deferred
from gateway.resources import load_data

_LISTS: dict[str, str] = load_data("vocabulary")
_NAME = re.compile(r"(?<!\w)@([a-z_]+)", re.ASCII)


def listed(text: str) -> list[str]:
    """Returns the words of a list, in order. Spaces separate them, and an underscore stands for a space."""
    return [word.replace("_", " ") for word in _expanded(text).split()]


@cache
def word_lists(name: str) -> Any:
    """Returns the contents of `data/<name>.yaml`, with each `@name` replaced by its words."""
    return _expanded(load_data(name))


def pattern(source: str, flags: int = re.ASCII) -> re.Pattern[str]:
    r"""Returns a pattern that matches any line of the source, each of which is a regular expression.

    An indented line continues the one above. By default `\b` is ASCII, so that it also falls beside Chinese.
    """
    lines = re.sub(r"\n +", "", source).splitlines()
    return deferred(_NAME.sub(lambda name: any_word(name[0]), "|".join(lines)), flags)


def patterns(sources: Mapping[str, str], flags: int = re.ASCII) -> dict[str, re.Pattern[str]]:
    """Returns a pattern for each source, under the same name."""
    return {name: pattern(source, flags) for name, source in sources.items()}


def any_word(text: str) -> str:
    """Returns a regular expression for any word of a list. An English word matches only as a whole."""
    longest_first = sorted(listed(text), key=len, reverse=True)
    choices = [re.escape(word) for word in longest_first if not word.isascii()]
    if english := [re.escape(word) for word in longest_first if word.isascii()]:
        choices.append(rf"\b(?:{'|'.join(english)})\b")
    return f"(?:{'|'.join(choices)})"


def _expanded(value: Any) -> Any:
    if isinstance(value, str):
        return _NAME.sub(lambda name: _expanded(_LISTS[name[1]]), value)
    if isinstance(value, dict):
        return {key: _expanded(each) for key, each in value.items()}
    return value
