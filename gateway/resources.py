"""Reads the files that ship with the package: data, word lists and patterns.

In a word list, spaces separate the words, and an underscore stands for a space. A pattern has a regular expression on
each line. In both, `@name` stands for a list of `data/vocabulary.yaml`.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml

_PACKAGE = Path(__file__).parent
# The wheel keeps hooks/, config/ and workspace_sample/ inside the package; a checkout keeps them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
DATA = _PACKAGE / "data"
# These files are read at every start, and libyaml is several times quicker. A PyYAML built from source may lack it.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NAME = re.compile(r"(?<!\w)@([a-z_]+)", re.ASCII)

_waiting: list["_Deferred"] = []


@cache
def load_data(name: str) -> Any:
    """Returns the parsed contents of `data/<name>.yaml`. All callers share the result, so none may change it."""
    return yaml.load((DATA / f"{name}.yaml").read_bytes(), _LOADER)


def listed(text: str) -> list[str]:
    """Returns the words of a list, in order."""
    return [word.replace("_", " ") for word in _expanded(text).split()]


def word_lists(name: str) -> Any:
    """Returns the contents of `data/<name>.yaml`, with each `@name` replaced by its words."""
    return _expanded(load_data(name))


def _expanded(value: Any) -> Any:
    if isinstance(value, str):
        return _NAME.sub(lambda name: _expanded(load_data("vocabulary")[name[1]]), value)
    if isinstance(value, dict):
        return {key: _expanded(each) for key, each in value.items()}
    return value


def any_word(text: str) -> str:
    """Returns a regular expression for any word of a list. An English word matches only as a whole."""
    longest_first = sorted(listed(text), key=len, reverse=True)
    choices = [re.escape(word) for word in longest_first if not word.isascii()]
    if english := [re.escape(word) for word in longest_first if word.isascii()]:
        choices.append(rf"\b(?:{'|'.join(english)})\b")
    return f"(?:{'|'.join(choices)})"


def any_line(source: str) -> str:
    """Returns a regular expression for any line of a pattern's source. An indented line continues the one above."""
    lines = re.sub(r"\n +", "", source).splitlines()
    return _NAME.sub(lambda name: any_word(name[0]), "|".join(lines))


def pattern(source: str, flags: int = re.ASCII) -> re.Pattern[str]:
    r"""Returns the pattern of `any_line`. By default `\b` is ASCII, so that it also falls beside Chinese."""
    return deferred(any_line(source), flags)


def patterns(sources: Mapping[str, str], flags: int = re.ASCII) -> dict[str, re.Pattern[str]]:
    """Returns a pattern for each source, under the same name."""
    return {name: pattern(source, flags) for name, source in sources.items()}


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a pattern that is compiled on first use. The functions of `re` do not accept it.

    Compiling them all would add a quarter to the imports of a command such as `memory add`: 0.12 s of CPU to 0.50.
    """
    waiting = _Deferred(source, flags)
    _waiting.append(waiting)
    return cast("re.Pattern[str]", waiting)


def compile_deferred() -> None:
    """Compiles every pattern that is still waiting, so that no request has to."""
    while _waiting:
        _waiting.pop().compiled()


class _Deferred:
    """Stands in for a compiled pattern, and takes on each of its attributes when that is first asked for."""

    def __init__(self, source: str, flags: int) -> None:
        self.compiled = cache(lambda: re.compile(source, flags))

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.compiled(), name)
        setattr(self, name, value)
        return value
