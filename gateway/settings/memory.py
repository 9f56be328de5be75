"""Defines the settings for recording and for the memory tools."""

from typing import Literal

from pydantic import Field

from gateway.settings.section import Section


class ModelSettings(Section):
    url: str = Field(pattern=r"^https?://[^\s/]+\S*$")
    """Gives an OpenAI-compatible endpoint with its version path, such as http://127.0.0.1:8080/v1."""
    name: str
    """Names the model to request."""
    api_key_env: str | None = None
    """Names the environment variable that holds the API key."""


class MemorySettings(Section):
    mode: Literal["auto", "static_control", "agent_control", "both"] = "auto"
    """With auto, the gateway searches and the model changes memory with tools. With static_control the model gets no
    tools, with agent_control it does everything with them, and with both it gets all of them beside the gateway's work.
    """
    record: Literal["auto"] | bool = "auto"
    """Writes facts worth keeping to memory/gateway/, which needs a workspace. With auto, an agent that keeps its own
    memory is left to do so; true records for it too, and false records nothing.
    """
    print_hint: bool = False
    """Prints what was retrieved to the console."""
    threshold: float = Field(default=0.5, ge=0, le=1)
    """Sets the weight that a turn needs to be recorded. It rises by up to 0.1 as the store fills."""
    keywords: tuple[str, ...] = ()
    """Lists your own words that make a statement worth recording, such as a project's name."""
    model: ModelSettings | None = None
    """Configures a model that records, corrects and forgets for a client without tools: {url, name, api_key_env}."""
