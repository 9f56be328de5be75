"""Settings of the model servers that requests go to."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from gateway.settings.section import Section, Strings, VariableName


def _with_version(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a URL such as https://api.openai.com/v1")
    if parts.username or parts.password:
        raise ValueError("leave the key out of the URL, and name its variable in api_key_env")
    return parts._replace(path=parts.path.rstrip("/") or "/v1").geturl()


UpstreamUrl = Annotated[str, AfterValidator(_with_version)]


class PriceSettings(Section):
    per_million: float | None = Field(None, ge=0)
    """Dollars for a million fresh input tokens."""
    read: float | None = Field(None, ge=0, le=1)
    """What a cached token costs, as a share of a fresh one: 1 for no caching, 0 for a local model."""
    write: float | None = Field(None, ge=1)
    """What a token costs when it is written to the cache."""
    minimum: int | None = Field(None, ge=0)
    """The shortest prompt that is cached, in tokens."""
    lifetime: float | None = Field(None, gt=0)
    """Seconds that an unused prefix stays cached."""


class Destination(Section):
    url: UpstreamUrl | None = None
    """The model server, with its version path. A bare host gets /v1."""
    api_key_env: VariableName | None = None
    """The environment variable with the key to send. Without it, the client's key is passed on."""
    timeout_seconds: float = Field(900, gt=0)
    """How long the model server may stay silent."""
    prices: PriceSettings = Field(default_factory=PriceSettings)
    """What is left null comes from the built-in table, by model name and host."""


class Route(Destination):
    url: UpstreamUrl
    models: Strings
    """Model names, in which * stands for anything."""


class UpstreamSettings(Destination):
    routes: tuple[Route, ...] = ()
    """Other model servers, each with `models` (such as ["claude-*"]) and the keys above. The first match wins."""
