"""Settings of classification, the light bootstrap and hooks."""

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
    rules_tokens: int = Field(200, ge=0)
    """The budget for standing rules, which are sent on every turn."""
    casual_phrases: tuple[str, ...] = ()
    """More phrases that count as casual."""
    task_phrases: tuple[str, ...] = ()
    """Phrases that always make a turn a task."""
