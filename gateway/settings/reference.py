"""Generates `config/gateway.yaml`, which lists every key with its default and a comment.

After changing a setting, run `python -m gateway.settings.reference > config/gateway.yaml`.
"""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from pydantic import BaseModel

from gateway.settings import Settings
from gateway.settings.section import Section

_TITLE = "# Every setting, at its default. A flag wins over this file, and edits take effect while the gateway runs."


def reference() -> str:
    return "\n".join([_TITLE, *_lines(Settings(), "")]) + "\n"


def _lines(section: BaseModel, indent: str) -> Iterator[str]:
    defaults, comments = section.model_dump(mode="json"), _docstrings(type(section))
    for name in type(section).model_fields:
        if not indent:
            yield ""
        yield from textwrap.wrap(
            comments.get(name, ""), 120, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
        )
        if isinstance(value := getattr(section, name), BaseModel):
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{name}: " + json.dumps(defaults[name]).replace('"', "")


def _docstrings(section: type[BaseModel]) -> dict[str, str]:
    """Returns each field's docstring. Pydantic can do this too, but it would read the source at every start."""
    sources = (inspect.getsource(each) for each in reversed(section.__mro__) if issubclass(each, Section))
    definitions = ast.parse("".join(sources)).body
    found = {}
    for pair in pairwise(node for each in definitions for node in ast.iter_child_nodes(each)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found


if __name__ == "__main__":
    print(reference(), end="")
