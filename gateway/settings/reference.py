"""Generates `config/gateway.yaml`, which explains every key and shows its default as a comment.

After changing a setting, run `python -m gateway.settings.reference > config/gateway.yaml`.
"""

import ast
import inspect
import math
import textwrap
from collections.abc import Iterator, Mapping
from itertools import pairwise

import yaml
from pydantic import BaseModel

from gateway.settings import Settings
from gateway.settings.section import SettingsGroup

_TITLE = """\
# Every setting, with its default. To change one, delete the # before its name. The rest follow each new release.
# A flag wins over this file, and edits take effect while the gateway runs. Relative paths start at its folder."""


def reference(chosen: Mapping[str, object] | None = None) -> str:
    """Returns a settings file that sets only the `chosen` keys, which are named like `search.enabled`."""
    return "\n".join([_TITLE, *_lines(Settings(), "", chosen or {})]) + "\n"


def _lines(section: BaseModel, path: str, chosen: Mapping[str, object]) -> Iterator[str]:
    defaults, comments = section.model_dump(mode="json"), docstrings_of(type(section))
    indent = "  " * path.count(".")
    for name in type(section).model_fields:
        if not indent:
            yield ""
        yield from textwrap.wrap(
            comments.get(name, ""), 120, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
        )
        if isinstance(value := getattr(section, name), BaseModel):
            yield f"{indent}{name}:"
            yield from _lines(value, f"{path}{name}.", chosen)
        elif path + name in chosen:
            yield f"{indent}{name}: {on_one_line(chosen[path + name])}"
        else:
            # No space follows the #, so deleting it cannot leave the key wrongly indented.
            yield f"{indent}#{name}: {on_one_line(defaults[name])}"


def on_one_line(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=math.inf).splitlines()[0]


def docstrings_of(section: type[BaseModel]) -> dict[str, str]:
    """Returns each field's docstring. Pydantic can do this too, but it would read the source at every start."""
    sources = (inspect.getsource(each) for each in reversed(section.__mro__) if issubclass(each, SettingsGroup))
    definitions = ast.parse("".join(sources)).body
    found = {}
    for pair in pairwise(node for each in definitions for node in ast.iter_child_nodes(each)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found


if __name__ == "__main__":
    print(reference(), end="")
