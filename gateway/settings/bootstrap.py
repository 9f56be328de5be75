"""Settings of classification, the core, the light bootstrap and hooks."""

from typing import Any

from pydantic import Field

from gateway.settings.section import PluginName, Section


class BootstrapSettings(Section):
    casual_light: bool = True
    """Send a casual turn with the light bootstrap, where that is cheaper. When off, every turn is full."""
    hooks: tuple[PluginName, ...] = ("index_memory",)
    """Built-in names, entry-point names or paths to .py files, run in order."""
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Options for each hook, by its name or its file's stem."""
    hook_seconds: float = Field(2.0, gt=0)
    """How long one hook may run before its edits are discarded."""
    core: bool = True
    """Send the rules, preferences and profile in memory with every task. When off, only what you pin or mark."""
    core_tokens: int | None = Field(None, ge=0)
    """The cap on the core. By default about half of MEMORY.md, and as much more as the rules need."""
    core_always: tuple[str, ...] = ()
    """Headings in MEMORY.md, or words from its lines, that are always sent. `gateway audit` shows the result."""
    core_on_demand: tuple[str, ...] = ()
    """Headings, or words from lines, that are sent only when a search finds them."""
    rules_tokens: int = Field(250, ge=0)
    """The cap on the rules and style that a light turn carries. It does not limit the core."""
    casual_phrases: tuple[str, ...] = ()
    """More phrases that count as casual."""
    task_phrases: tuple[str, ...] = ()
    """Phrases that always make a turn a task."""
