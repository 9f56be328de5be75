"""Settings of recording and of the memory tools."""

from typing import Literal

from pydantic import Field

from gateway.settings.section import Section


class ModelSettings(Section):
    url: str = Field(pattern=r"^https?://[^\s/]+\S*$")
    """An OpenAI-compatible endpoint with its version path, such as http://127.0.0.1:8080/v1."""
    name: str
    """The model to ask for."""
    api_key_env: str | None = None
    """The environment variable that holds its key."""


class MemorySettings(Section):
    mode: Literal["static_control", "agent_control", "both"] = "static_control"
    """static_control: the gateway searches and records. agent_control: the model does, with tools. Or both."""
    record: bool = True
    """Write what is worth keeping to memory/gateway/. Needs a workspace."""
    print_hint: bool = False
    """Print what was retrieved to the console."""
    threshold: float = Field(default=0.5, ge=0, le=1)
    """The weight that an exchange needs to be recorded. It rises by up to 0.1 as the store fills."""
    keywords: tuple[str, ...] = ()
    """Words of your own that make a statement worth recording, such as a project's name."""
    model: ModelSettings | None = None
    """A model that decides what to record, in place of the rules: {url, name, api_key_env}."""
