"""Defines the public API of bootstrap hooks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from gateway.memory.core.condense import Condenser

Kind = Literal["casual", "task"]


@dataclass
class BootstrapFile:
    """Holds one file of the system prompt. A hook may change its `content`, or create a new one."""

    name: str
    path: str = ""
    content: str = ""


@dataclass(frozen=True)
class MemoryView:
    """Gives a hook the memory that this request may see. It is empty in a group chat."""

    searchable: bool = False
    """Whether lines taken out of MEMORY.md can come back. When not, a hook should leave the file whole."""
    rules: tuple[str, ...] = ()
    """The lines of the core, each after its heading. On a light turn, only the rules that it carries."""
    search: Callable[[str], list[str]] = lambda query: []
    """The text of the memories that best match a query."""
    read: Callable[[str], str | None] = lambda path: None
    """The text of a Markdown file in the workspace, or None."""
    condenser: "Condenser | None" = field(default=None, repr=False)
    """Set by the gateway, for the methods below. Each takes the content of MEMORY.md as the hook has it."""

    def core(self, content: str, *, rules_only: bool = False) -> str:
        """Returns the lines that apply to every task, under their headings. `rules_only` omits the user's profile."""
        return self._condenser().core(content, rules_only=rules_only)

    def index(self, content: str, *, characters: int | None = None, latest: int = 2) -> str:
        """Returns the headings with their lines and keywords, and the `latest` entries, in at most `characters`."""
        return self._condenser().index(content, characters, latest)

    def worth_replacing(self, content: str, replacement: str) -> bool:
        """Tells whether the replacement saves enough tokens to pay for the searches that it needs."""
        return self._condenser().worth_replacing(content, replacement)

    def _condenser(self) -> "Condenser":
        # Imported here, so that `import gateway` stays quick.
        from gateway.memory.core.condense import Condenser, Core

        return self.condenser or Condenser(Core(others=self.rules))


@dataclass
class BootstrapContext:
    """Is passed to `on_bootstrap`. Only changes to `bootstrap_files` and its files take effect."""

    bootstrap_files: list[BootstrapFile]
    prompt: str = ""
    """The human's newest words, without the client's envelope."""
    kind: Kind = "task"
    model: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    """This hook's entry under `bootstrap.options`."""
    memory: MemoryView = field(default_factory=MemoryView)
