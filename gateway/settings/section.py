"""What every group of settings has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A group of keys. Each field's docstring becomes its comment in `config/gateway.yaml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path.expanduser()


def _plugin_beside_the_file(name: str, info: ValidationInfo) -> str:
    return str(_beside_the_file(Path(name), info)) if name.lower().endswith(".py") else name


LocalPath = Annotated[Path, AfterValidator(_beside_the_file)]
"""A path; a relative one starts at the folder of the settings file."""

PluginName = Annotated[str, AfterValidator(_plugin_beside_the_file)]
"""A built-in name, an entry-point name, or the path of a .py file."""
