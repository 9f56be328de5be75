"""What a bootstrap hook is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["casual", "task"]


@dataclass
class BootstrapFile:
    """A file in the system prompt. A hook may change its `content`, or make a new one."""

    name: str
    path: str = ""
    content: str = ""


@dataclass(frozen=True)
class MemoryView:
    """The memory that this request may see. It is empty in a group chat."""

    searchable: bool = False
    """Whether lines taken out of MEMORY.md can come back. When not, a hook should leave the file whole."""
    rules: tuple[str, ...] = ()
    """The standing rules, within their budget."""
    search: Callable[[str], list[str]] = lambda query: []
    """The text of the memories that best match a query."""
    read: Callable[[str], str | None] = lambda path: None
    """The text of a Markdown file in the workspace, or None."""


@dataclass
class BootstrapContext:
    """The argument of `on_bootstrap`. Only changes to `bootstrap_files` and its files take effect."""

    bootstrap_files: list[BootstrapFile]
    prompt: str = ""
    """The human's newest words, without the client's envelope."""
    kind: Kind = "task"
    model: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    """This hook's entry under `bootstrap.options`."""
    memory: MemoryView = field(default_factory=MemoryView)
