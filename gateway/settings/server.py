"""Settings of the listening server and of who may use it."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from gateway.settings.section import LocalPath, Section, Strings, VariableName
from gateway.settings.upstream import UpstreamSettings


class ServerSettings(Section):
    host: str = "127.0.0.1"
    """The address to listen on. Beyond loopback it needs access_key_env, tenants or open_access."""
    port: int = Field(8787, ge=1, le=65535)
    """The port to listen on."""
    workers: int = Field(1, ge=1, le=256)
    """How many processes serve."""
    allowed_hosts: Strings = ()
    """Names besides localhost that may stand in a Host or Origin header, such as host.docker.internal."""
    access_key_env: VariableName | None = None
    """The environment variable with a key that every client must present."""
    open_access: bool = False
    """Listen beyond loopback with no key. Whoever reaches the port can then read your memory."""
    shadow: bool = False
    """Forward every request unchanged, and only report what would have been saved."""
    shutdown_seconds: int = Field(600, ge=0)
    """How long a shutdown waits for streams to finish."""
    log_format: Literal["text", "json"] = "text"
    """text or json."""


KeyHash = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]
TenantName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,63}$")]


class TenantSettings(Section):
    key_hashes: tuple[KeyHash, ...] = Field(min_length=1)
    """Hashes of the tenant's gateway keys, from `gateway key`."""
    workspace: LocalPath | None = None
    owner: Strings = ()
    upstream: UpstreamSettings | None = None
    """Without one, the top-level upstream serves."""
    requests_per_minute: int | None = Field(None, ge=1)
