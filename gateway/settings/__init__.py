"""YAML to typed settings."""

from pydantic import Field

from gateway.settings.bootstrap import BootstrapSettings
from gateway.settings.forget import ForgetSettings
from gateway.settings.memory import MemorySettings
from gateway.settings.recall import RecallSettings
from gateway.settings.search import SearchSettings
from gateway.settings.section import LocalPath, Section


class Settings(Section):
    workspace: LocalPath | None = None
    """The folder with MEMORY.md and memory/."""
    bootstrap: BootstrapSettings = Field(default_factory=BootstrapSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    recall: RecallSettings = Field(default_factory=RecallSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    forget: ForgetSettings = Field(default_factory=ForgetSettings)
