"""Defines the base class and the field types that all groups of settings share."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo


class Section(BaseModel):
    """Holds a group of keys. Each field's docstring becomes its comment in `config/gateway.yaml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def beside_the_file(path: Path | str, info: ValidationInfo) -> Path:
    """Resolves a path against the folder of the settings file."""
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path.expanduser raises on ~nobody


def _plugin_beside_the_file(name: str, info: ValidationInfo) -> str:
    return str(beside_the_file(name, info)) if name.lower().endswith(".py") else name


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
