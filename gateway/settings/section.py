"""Defines the base class and the field types that all groups of settings use."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

# What .gitignore's rules would accept, and then never match as it was meant.
_MISTAKES = {
    r"^\s*$": "is empty",
    r"^(?:[/~]|[A-Za-z]:)|(?:^|/)\.\.(?:/|$)": "must be a path inside the workspace, such as memory/drafts/**",
    r"\\(?![][*?!#])": "must have / between its folders",
    r"(?<!\\)\[[^]]*$": "has a [ that is not closed",
    r"\{.*,.*\}": "has a list in braces. Give one glob for each name",
    r"^#": r"would be a comment. Write \# for a name that starts with #",
}


class SettingsGroup(BaseModel):
    """Holds a group of keys. Each field's docstring becomes its comment in `config/gateway.yaml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


def beside_the_file(path: Path | str, info: ValidationInfo) -> Path:
    """Resolves a path against the folder of the settings file."""
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises on ~nobody


def _plugin_beside_the_file(name: str, info: ValidationInfo) -> str:
    return str(beside_the_file(name, info)) if name.lower().endswith(".py") else name


def _folder_or_url(location: str, info: ValidationInfo) -> str:
    return location if "://" in location else str(beside_the_file(location, info))


FolderOrUrl = Annotated[str, AfterValidator(_folder_or_url)]

LocalPath = Annotated[Path, AfterValidator(beside_the_file)]
"""Accepts a path. A relative one starts at the folder of the settings file."""

PluginName = Annotated[str, AfterValidator(_plugin_beside_the_file)]
"""Accepts a built-in name, an entry-point name, or the path of a .py file."""

Strings = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]
"""Accepts a list of strings, or a single string."""

Dollars = Annotated[
    float,
    Field(ge=0, allow_inf_nan=False),
    BeforeValidator(lambda value: value.strip().removeprefix("$") if isinstance(value, str) else value),
]
"""Accepts an amount of money, with or without a dollar sign."""


def _variable_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("give the name of an environment variable, such as OPENAI_API_KEY, not the key itself")
    return name


VariableName = Annotated[str, AfterValidator(_variable_name)]


class Globs:
    def __init__(self, globs: Iterable[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(glob.lower() for glob in globs)

    def match(self, path: str) -> bool:
        return self._spec.match_file(path.lower())


def _checked(written: str) -> str:
    glob = written.strip().removeprefix("./")
    for pattern, mistake in _MISTAKES.items():
        if re.search(pattern, glob):
            raise ValueError(f"the glob {written!r} {mistake}")
    try:
        globs = Globs([glob])
    except (ValueError, re.error) as error:
        raise ValueError(f"the glob {written!r} is not valid. Write it as in .gitignore") from error
    if globs.match("MEMORY.md"):
        raise ValueError(f"the glob {written!r} matches MEMORY.md, which cannot be left out. Name a folder in it")
    return glob


Glob = Annotated[str, AfterValidator(_checked)]
